//! The flags that describe a camera and a scene.

use clap::Args;
use leeway_engine::options::SceneOptions;
use leeway_shared::scene::Kind;

use super::{named, numbers, positive};

/// The sensor, and what the user knows of the scene.
#[derive(Clone, Copy, Debug, Default, Args)]
#[command(next_help_heading = "Camera")]
pub struct SceneFlags {
    /// The colour camera's focal lengths and centre, in pixels. Needed with depth [default: from EXIF, else a phone's]
    #[arg(long, value_name = "FX,FY,CX,CY", value_parser = numbers::<4>)]
    intrinsics: Option<[f64; 4]>,
    /// The depth camera's, where depth is not registered to colour
    #[arg(long, value_name = "FX,FY,CX,CY", value_parser = numbers::<4>)]
    depth_intrinsics: Option<[f64; 4]>,
    /// The principal point really is far from the picture's middle, as in a crop [default: such intrinsics are refused]
    #[arg(long, requires = "intrinsics")]
    off_center: bool,
    /// One unit of the depth file [default: 0.001 for whole numbers, 1 for floats]
    #[arg(long, value_name = "METRES", value_parser = positive)]
    depth_scale: Option<f64>,
    /// The colour camera's place in the depth camera's frame: right, down, forward
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<3>, allow_hyphen_values = true)]
    color_offset: Option<[f64; 3]>,
    /// The camera's height, in place of the search for the floor
    #[arg(long, value_name = "M", value_parser = positive)]
    camera_height: Option<f64>,
    /// The kind of every part: drawer, left_hinged, right_hinged, bottom_hinged or top_hinged [default: inferred]
    #[arg(long, value_parser = named::<Kind>)]
    kind: Option<Kind>,
    /// The width of the front at --corners, else of the one nearest the photo's middle
    #[arg(long, value_name = "M", value_parser = positive, help_heading = PLAIN)]
    front_width: Option<f64>,
    /// That front's height
    #[arg(long, value_name = "M", value_parser = positive, help_heading = PLAIN)]
    front_height: Option<f64>,
    /// A front's top left, top right, bottom right and bottom left corner, in pixels [default: its detected box]
    #[arg(long, value_name = "X,Y,X,Y,X,Y,X,Y", value_parser = numbers::<8>, allow_hyphen_values = true, help_heading = PLAIN)]
    corners: Option<[f64; 8]>,
    /// That front's handle, in pixels [default: the one detected within the corners]
    #[arg(long, value_name = "X,Y", value_parser = numbers::<2>, requires = "corners", help_heading = PLAIN)]
    handle: Option<[f64; 2]>,
}

const PLAIN: &str = "A plain photo, with no depth (give one length: either of the first two, or --camera-height)";

impl SceneFlags {
    /// As the engine takes them.
    pub fn options(self) -> SceneOptions {
        SceneOptions {
            intrinsics: self.intrinsics,
            depth_intrinsics: self.depth_intrinsics,
            off_center: self.off_center,
            depth_scale: self.depth_scale,
            color_offset: self.color_offset,
            camera_height: self.camera_height,
            kind: self.kind,
            front_width: self.front_width,
            front_height: self.front_height,
            corners: self.corners,
            handle: self.handle,
        }
    }
}
