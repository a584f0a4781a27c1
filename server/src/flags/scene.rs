//! The flags that describe a camera and a scene.

use std::path::PathBuf;

use clap::Args;
use leeway_engine::options::SceneOptions;
use leeway_shared::scene::lift::Up;
use leeway_shared::scene::{Distortion, Kind};

use super::{metres, named, numbers};

/// What a flag for a camera's intrinsics takes. A route takes only numbers, so that no query names a file.
pub trait LensFlag: Clone + Send + Sync + 'static {
    /// Reads the flag's value.
    fn parse(text: &str) -> Result<Self, String>;

    /// `[fx, fy, cx, cy]`, if it gave them.
    fn numbers(&self) -> Option<[f64; 4]>;
}

impl LensFlag for [f64; 4] {
    fn parse(text: &str) -> Result<Self, String> {
        numbers(text)
    }

    fn numbers(&self) -> Option<[f64; 4]> {
        Some(*self)
    }
}

/// Intrinsics on the command line.
#[derive(Clone, Debug)]
pub enum NumbersOrFile {
    /// `[fx, fy, cx, cy]`.
    Numbers([f64; 4]),
    /// A ROS `camera_info`.
    File(PathBuf),
}

impl LensFlag for NumbersOrFile {
    fn parse(text: &str) -> Result<Self, String> {
        let is_list = text.split([',', ' ']).next().is_some_and(|first| first.parse::<f64>().is_ok());
        if is_list { numbers(text).map(Self::Numbers) } else { Ok(Self::File(text.into())) }
    }

    fn numbers(&self) -> Option<[f64; 4]> {
        if let Self::Numbers(numbers) = self { Some(*numbers) } else { None }
    }
}

/// Coefficients with commas between them, after a model's name and a colon if it isn't OpenCV's usual one.
fn distortion(text: &str) -> Result<Distortion, &'static str> {
    let (model, list) = text.split_once(':').unwrap_or(("", text));
    let number = |word: &str| word.trim().parse().ok().filter(|x: &f64| x.is_finite());
    let coefficients: Option<Vec<f64>> = list.split(',').map(number).collect();
    let distortion = coefficients.and_then(|coefficients| Distortion::named(model, &coefficients));
    distortion.ok_or("it takes K1,K2,P1,P2,K3 with K4,K5,K6 if there are such, or equidistant:K1,K2,K3,K4")
}

/// The sensor, and what the user knows of the scene.
#[derive(Clone, Copy, Debug, Default, Args)]
#[command(next_help_heading = "Camera")]
pub struct SceneFlags<Lens: LensFlag = [f64; 4]> {
    /// The colour camera's focal lengths and centre, in pixels. Needed with depth [default: from EXIF, else estimated]
    #[arg(long, value_name = "FX,FY,CX,CY", value_parser = Lens::parse)]
    pub(crate) intrinsics: Option<Lens>,
    /// The depth camera's, where depth is not registered to colour
    #[arg(long, value_name = "FX,FY,CX,CY", value_parser = Lens::parse)]
    pub(crate) depth_intrinsics: Option<Lens>,
    /// The colour lens's distortion in OpenCV's order, or equidistant:K1,K2,K3,K4 for a fisheye [default: none]
    #[arg(long, value_name = "K1,K2,P1,P2,K3", value_parser = distortion, allow_hyphen_values = true)]
    distortion: Option<Distortion>,
    /// The depth camera's, where depth is not registered to colour
    #[arg(long, value_name = "K1,K2,P1,P2,K3", value_parser = distortion, allow_hyphen_values = true)]
    depth_distortion: Option<Distortion>,
    /// The images are rectified (image_rect), so a camera_info's P describes them [default: raw, by its K and D]
    #[arg(long)]
    rectified: bool,
    /// The side of the picture that is up in the room: top, right, bottom or left [default: from the pose or the picture]
    #[arg(long, value_name = "SIDE", value_parser = named::<Up>)]
    up: Option<Up>,
    /// The principal point really is far from the picture's middle, as in a crop [default: such intrinsics are refused]
    #[arg(long)]
    off_center: bool,
    /// One unit of the depth file [default: 0.001 for whole numbers, 1 for floats]
    #[arg(long, value_name = "METRES", value_parser = metres)]
    depth_scale: Option<f64>,
    /// The colour camera's place in the depth camera's frame: right, down, forward
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<3>, allow_hyphen_values = true)]
    color_offset: Option<[f64; 3]>,
    /// The camera's height, in place of the search for the floor
    #[arg(long, value_name = "M", value_parser = metres)]
    camera_height: Option<f64>,
    /// The worktop's height, for a plain photo or a frame with no floor [default: a usual one, about 0.9]
    #[arg(long, value_name = "M", value_parser = metres)]
    worktop_height: Option<f64>,
    /// The kind of every part: drawer, left_hinged, right_hinged, bottom_hinged or top_hinged [default: inferred]
    #[arg(long, value_parser = named::<Kind>)]
    kind: Option<Kind>,
    /// The width of the front at --corners, else of the one nearest the photo's middle
    #[arg(long, value_name = "M", value_parser = metres, help_heading = PLAIN)]
    front_width: Option<f64>,
    /// That front's height
    #[arg(long, value_name = "M", value_parser = metres, help_heading = PLAIN)]
    front_height: Option<f64>,
    /// A front's top left, top right, bottom right and bottom left corner, in pixels [default: its detected box]
    #[arg(long, value_name = "X,Y,X,Y,X,Y,X,Y", value_parser = numbers::<8>, allow_hyphen_values = true, help_heading = PLAIN)]
    corners: Option<[f64; 8]>,
    /// That front's handle, in pixels [default: the one detected within the corners]
    #[arg(long, value_name = "X,Y", value_parser = numbers::<2>, requires = "corners", help_heading = PLAIN)]
    handle: Option<[f64; 2]>,
}

const PLAIN: &str =
    "A plain photo, with no depth (each length narrows its scale, as do --camera-height and --worktop-height)";

impl<Lens: LensFlag> SceneFlags<Lens> {
    /// As the engine takes them, without any calibration files.
    pub fn options(self) -> SceneOptions {
        SceneOptions {
            intrinsics: self.intrinsics.as_ref().and_then(Lens::numbers),
            depth_intrinsics: self.depth_intrinsics.as_ref().and_then(Lens::numbers),
            distortion: self.distortion,
            depth_distortion: self.depth_distortion,
            camera_info: None,
            depth_camera_info: None,
            rectified: self.rectified,
            up: self.up,
            worktop_height: self.worktop_height,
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
