//! The options that describe a camera and a scene.

use leeway_shared::scene::lift::{Ground, Intrinsics, Lens, Photo, Rig, Up};
use leeway_shared::scene::{Distortion, Kind, SceneError};

use crate::camera::{CameraError, CameraInfo};

/// The sensor, and what the user knows of the scene.
#[derive(Clone, Copy, Debug, Default)]
pub struct SceneOptions {
    /// The colour camera's `[fx, fy, cx, cy]` in pixels. Depth needs them; a plain photo falls back on EXIF, or a phone's.
    pub intrinsics: Option<[f64; 4]>,
    /// The depth camera's, where depth is not registered to colour.
    pub depth_intrinsics: Option<[f64; 4]>,
    /// The distortion of the colour camera's lens, and so of depth that is registered to it.
    pub distortion: Option<Distortion>,
    /// That of a depth camera with intrinsics of its own.
    pub depth_distortion: Option<Distortion>,
    /// The colour camera's calibration, in place of `intrinsics` and `distortion`.
    pub camera_info: Option<CameraInfo>,
    /// The depth camera's, in place of `depth_intrinsics` and `depth_distortion`.
    pub depth_camera_info: Option<CameraInfo>,
    /// Whether the images are rectified, so that those calibrations' projection matrices describe them.
    pub rectified: bool,
    /// The side of the picture that is up in the room; `None` takes it from the pose, or else from the picture.
    pub up: Option<Up>,
    /// Whether the principal point may be far from the picture's middle, as in a crop.
    pub off_center: bool,
    /// The metres in one unit of the depth file; `None` is 0.001 for whole numbers and 1 for floats.
    pub depth_scale: Option<f64>,
    /// The colour camera's place in the depth camera's frame, in metres: right, down, forward.
    pub color_offset: Option<[f64; 3]>,
    /// The camera's height in metres, in place of the search for the floor.
    pub camera_height: Option<f64>,
    /// The worktop's height in metres, in place of the usual one.
    pub worktop_height: Option<f64>,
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
    /// Refuses options that don't go with one another, with a depth image, or with the lack of one.
    pub fn check(&self, has_depth: bool) -> anyhow::Result<()> {
        self.check_calibrations()?;
        Ok(self.check_depth(has_depth)?)
    }

    fn check_calibrations(&self) -> Result<(), CameraError> {
        for (options, [has_file, has_lens, has_distortion]) in [
            (
                ["camera-info", "intrinsics", "distortion"],
                [self.camera_info.is_some(), self.intrinsics.is_some(), self.distortion.is_some()],
            ),
            (
                ["depth-camera-info", "depth-intrinsics", "depth-distortion"],
                [self.depth_camera_info.is_some(), self.depth_intrinsics.is_some(), self.depth_distortion.is_some()],
            ),
        ] {
            let [file, lens, distortion] = options;
            if has_file && (has_lens || has_distortion) {
                return Err(CameraError::Both { options: [file, if has_lens { lens } else { distortion }] });
            }
            if has_distortion && !has_lens {
                return Err(CameraError::Needs { options: [distortion, lens] });
            }
        }
        if self.rectified && self.camera_info.or(self.depth_camera_info).is_none() {
            return Err(CameraError::Needs { options: ["rectified", "camera-info"] });
        }
        if self.off_center && self.intrinsics.is_none() && self.camera_info.is_none() {
            return Err(CameraError::Needs { options: ["off-center", "intrinsics"] });
        }
        Ok(())
    }

    /// With the numbers that the calibration files give for images of these sizes.
    pub(crate) fn with_files_read(mut self, color: [u32; 2], depth: Option<[u32; 2]>) -> Result<Self, CameraError> {
        if let Some(info) = self.camera_info.take() {
            let (lens, distortion) = info.lens("camera-info", color, self.rectified)?;
            self.intrinsics = Some(lens);
            self.distortion = distortion;
            self.off_center |= info.is_crop;
        }
        if let Some((info, size)) = self.depth_camera_info.take().zip(depth) {
            let (lens, distortion) = info.lens("depth-camera-info", size, self.rectified)?;
            self.depth_intrinsics = Some(lens);
            self.depth_distortion = distortion;
            self.off_center |= info.is_crop;
        }
        Ok(self)
    }

    fn check_depth(&self, has_depth: bool) -> Result<(), SceneError> {
        let options = [
            ("depth-intrinsics", self.depth_intrinsics.is_some(), true),
            ("depth-camera-info", self.depth_camera_info.is_some(), true),
            ("depth-scale", self.depth_scale.is_some(), true),
            ("color-offset", self.color_offset.is_some(), true),
            ("front-width", self.front_width.is_some(), false),
            ("front-height", self.front_height.is_some(), false),
            ("corners", self.corners.is_some(), false),
        ];
        match options.into_iter().find(|&(_, is_given, for_depth)| is_given && for_depth != has_depth) {
            Some((option, _, true)) => Err(SceneError::OptionNeedsDepth { option }),
            Some((option, _, false)) => Err(SceneError::OptionExcludesDepth { option }),
            None if has_depth && self.intrinsics.is_none() && self.camera_info.is_none() => {
                Err(SceneError::DepthNeedsIntrinsics)
            }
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
            worktop_height: self.worktop_height,
            front_width: self.front_width,
            front_height: self.front_height,
            corners_px: self.corners.map(|all| [0, 2, 4, 6].map(|x| [all[x] as f32, all[x + 1] as f32])),
            handle_px: self.handle.map(|handle| handle.map(|x| x as f32)),
        }
    }
}
