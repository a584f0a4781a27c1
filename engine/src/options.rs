//! The options that describe a camera and a scene.

use leeway_shared::scene::lift::{Ground, Intrinsics, Lens, Photo, Rig};
use leeway_shared::scene::{Kind, SceneError};

/// The sensor, and what the user knows of the scene.
#[derive(Clone, Copy, Debug, Default)]
pub struct SceneOptions {
    /// The colour camera's `[fx, fy, cx, cy]` in pixels. Depth needs them; a plain photo falls back on EXIF, or a phone's.
    pub intrinsics: Option<[f64; 4]>,
    /// The depth camera's, where depth is not registered to colour.
    pub depth_intrinsics: Option<[f64; 4]>,
    /// Whether the principal point may be far from the picture's middle, as in a crop.
    pub off_center: bool,
    /// The metres in one unit of the depth file; `None` is 0.001 for whole numbers and 1 for floats.
    pub depth_scale: Option<f64>,
    /// The colour camera's place in the depth camera's frame, in metres: right, down, forward.
    pub color_offset: Option<[f64; 3]>,
    /// The camera's height in metres, in place of the search for the floor.
    pub camera_height: Option<f64>,
    /// The kind of every part; `None` infers each.
    pub kind: Option<Kind>,
    /// In a plain photo, the width in metres of the front at `corners`, else of the one nearest the middle.
    pub front_width: Option<f64>,
    /// That front's height.
    pub front_height: Option<f64>,
    /// A front's top left, top right, bottom right and bottom left corner, in pixels; `None` takes its detected box.
    pub corners: Option<[f64; 8]>,
    /// That front's handle, in pixels; `None` takes the one detected within the corners.
    pub handle: Option<[f64; 2]>,
}

impl SceneOptions {
    /// Refuses options that don't go with a depth image, or with the lack of one.
    pub fn check(&self, has_depth: bool) -> Result<(), SceneError> {
        let options = [
            ("depth-intrinsics", self.depth_intrinsics.is_some(), true),
            ("depth-scale", self.depth_scale.is_some(), true),
            ("color-offset", self.color_offset.is_some(), true),
            ("front-width", self.front_width.is_some(), false),
            ("front-height", self.front_height.is_some(), false),
            ("corners", self.corners.is_some(), false),
        ];
        match options.into_iter().find(|&(_, is_given, for_depth)| is_given && for_depth != has_depth) {
            Some((option, _, true)) => Err(SceneError::OptionNeedsDepth { option }),
            Some((option, _, false)) => Err(SceneError::OptionExcludesDepth { option }),
            None if has_depth && self.intrinsics.is_none() => Err(SceneError::DepthNeedsIntrinsics),
            None => Ok(()),
        }
    }

    /// The RGB-D sensor that took a colour image of this size.
    pub fn rig(&self, color_size: [u32; 2]) -> Result<Rig, SceneError> {
        let color = Intrinsics(self.intrinsics.ok_or(SceneError::DepthNeedsIntrinsics)?);
        let depth = self.depth_intrinsics.map(Intrinsics);
        Ok(Rig {
            color_size,
            color,
            depth,
            color_offset: self.color_offset.unwrap_or_default(),
            off_center: self.off_center,
        })
    }

    /// A plain photo of this size, with the 35 mm equivalent focal length that its file states.
    pub fn photo(&self, size: [u32; 2], focal_mm: Option<f64>, ground: Ground) -> Photo {
        let calibrated = self.intrinsics.map(|intrinsics| Lens::Calibrated(Intrinsics(intrinsics)));
        Photo {
            size,
            lens: calibrated.or(focal_mm.map(Lens::Equivalent)).unwrap_or(Lens::Unknown),
            off_center: self.off_center,
            ground,
            worktop_height: None,
            front_width: self.front_width,
            front_height: self.front_height,
            corners_px: self.corners.map(|all| [0, 2, 4, 6].map(|x| [all[x] as f32, all[x + 1] as f32])),
            handle_px: self.handle.map(|handle| handle.map(|x| x as f32)),
        }
    }
}
