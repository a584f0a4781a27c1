//! A photo's lens and tilt.

use glam::DVec3;

use super::{Lens, Photo};
use crate::lift::alignment::ColorImage;
use crate::lift::camera::{Intrinsics, MAX_OFFSET};
use crate::lift::floor::Ground;
use crate::lift::lines::Prior;
use crate::lift::predicted::{Drawing, T_PER_NORMAL};
use crate::lift::relief::{Relief, Seen};
use crate::{FocalSource, SceneError};

/// The longer side of the frame that "35 mm equivalent" means: 34.6 mm for a 4:3 sensor, and 36 for 3:2.
const FRAME_MM: f64 = 35.0;
/// The focal length's deviation, as a share of itself: of a calibration, of EXIF's and of the head's.
const CALIBRATED_SIGMA: f64 = 0.005;
const EXIF_SIGMA: f64 = 0.045;
const PREDICTED_SIGMA: f64 = 0.22;
/// The deviation of the head's up, and of a given pose's.
const PREDICTED_TILT_SIGMA: f64 = 0.05;
const GIVEN_TILT_SIGMA: f64 = 0.005;

/// Its errors are the scales of a scene's Student t.
pub(super) struct Viewpoint {
    pub lens: Intrinsics,
    pub focal_source: FocalSource,
    pub focal_sigma: f64,
    /// In the camera's frame.
    pub up: DVec3,
    pub tilt_sigma: f64,
    pub drawing: Drawing,
}

pub(super) fn viewpoint(
    photo: &Photo,
    relief: &Relief,
    color: Option<ColorImage<'_>>,
) -> Result<Viewpoint, SceneError> {
    let [width, height] = photo.size.map(f64::from);
    let centered = |share: f64| {
        let focal = share * width.max(height);
        Intrinsics([focal, focal, (width - 1.0) / 2.0, (height - 1.0) / 2.0])
    };
    let (lens, focal_source, focal_sigma) = match photo.lens {
        Lens::Calibrated(lens) => {
            let max_offset = (!photo.off_center).then_some(MAX_OFFSET);
            (lens.check("intrinsics", photo.size, max_offset)?, FocalSource::Given, CALIBRATED_SIGMA)
        }
        Lens::Equivalent(mm) => (centered(mm / FRAME_MM), FocalSource::Exif, EXIF_SIGMA),
        Lens::Unknown => (centered(f64::from(relief.log_focal).exp()), FocalSource::Estimated, PREDICTED_SIGMA),
    };
    let (up, tilt_sigma) = match photo.ground {
        Ground::CameraPose(pose) if pose.y_axis.z > -0.2 => return Err(SceneError::CameraNotUpright),
        Ground::CameraPose(pose) => (pose.matrix3.transpose() * DVec3::Z, GIVEN_TILT_SIGMA),
        _ => (Seen { relief, size: photo.size, lens }.up(), PREDICTED_TILT_SIGMA),
    };
    let prior = Prior { up, up_sigma: tilt_sigma, lens, focal_sigma };
    let drawing = Drawing::of(color, photo.size, &prior);
    let found = &drawing.perspective;
    // What the user gave stands as it is.
    let (lens, focal_sigma) =
        if focal_source == FocalSource::Estimated { (found.lens, found.focal_sigma) } else { (lens, focal_sigma) };
    let is_posed = matches!(photo.ground, Ground::CameraPose(_));
    let (up, tilt_sigma) =
        if is_posed { (up, tilt_sigma) } else { (found.up, found.pitch_sigma.max(found.roll_sigma)) };
    let [focal_sigma, tilt_sigma] = [focal_sigma, tilt_sigma].map(|sigma| sigma * T_PER_NORMAL);
    Ok(Viewpoint { lens, focal_source, focal_sigma, up, tilt_sigma, drawing })
}
