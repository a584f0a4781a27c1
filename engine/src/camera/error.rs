//! Why a camera's calibration can't be used.

use leeway_shared::core::message::{Explain, Skin};

/// An `option` is the one that gave the calibration.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the sentences show what each field is")]
pub enum CameraError {
    /// The file is neither YAML nor JSON. `why` is the reader's message.
    Unreadable { why: String },
    /// It holds no camera matrix.
    NoMatrix,
    /// A field is missing, or holds something else than the message has there.
    BadField { field: &'static str },
    /// Its camera matrix is all zeros.
    Uncalibrated,
    /// Its messages differ.
    SeveralCameras,
    /// Its distortion is of a model that Leeway doesn't have.
    UnknownModel { model: String, coefficients: usize },
    /// It has four coefficients and no model, as both a fisheye and a plain lens may.
    UnnamedModel,
    /// The image has another shape than the calibration's.
    OtherShape { option: &'static str, calibrated: [u32; 2], image: [u32; 2] },
    /// The distortion folds the image over.
    Folds { option: &'static str },
    /// Two options say the same thing.
    Both { options: [&'static str; 2] },
    /// The first option means nothing without the second.
    Needs { options: [&'static str; 2] },
}

impl Explain for CameraError {
    fn code(&self) -> &'static str {
        match self {
            Self::Unreadable { .. } | Self::NoMatrix | Self::BadField { .. } => "bad_camera_info",
            Self::Uncalibrated => "camera_uncalibrated",
            Self::SeveralCameras => "several_cameras",
            Self::UnknownModel { .. } | Self::UnnamedModel => "unknown_distortion_model",
            Self::OtherShape { .. } => "camera_info_of_another_shape",
            Self::Folds { .. } => "distortion_folds",
            Self::Both { .. } => "calibration_given_twice",
            Self::Needs { .. } => "option_needs_calibration",
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        match self {
            Self::Unreadable { why } => format!("a camera_info file is YAML or JSON, and this is {why}"),
            Self::NoMatrix => "this is no camera_info: it has no `k`, `K` or `camera_matrix`".into(),
            Self::BadField { field } => format!("the camera_info's {field} is missing, cut off or not numbers"),
            Self::Uncalibrated => "the camera_info's matrix is all zeros, so its camera was never calibrated".into(),
            Self::SeveralCameras => "the file holds differing camera_info messages: keep only this image's".into(),
            Self::UnknownModel { model, coefficients } => format!(
                "the distortion is {model:?} with {coefficients} coefficients, and Leeway knows plumb_bob (5), \
                 rational_polynomial (8) and equidistant (4)"
            ),
            Self::UnnamedModel => "the camera_info has 4 distortion coefficients and no `distortion_model`: add \
                                   `equidistant` for a fisheye, or else `plumb_bob`"
                .into(),
            Self::OtherShape { option, calibrated: [width, height], image } => format!(
                "{} is of a {width}x{height} image, and this one is {}x{}: give {}",
                skin.option(option),
                image[0],
                image[1],
                if (width > height) == (image[0] > image[1]) {
                    "the camera_info of this resolution"
                } else {
                    "the image as the camera took it, which may lie on its side"
                }
            ),
            Self::Folds { option } => format!(
                "the distortion in {} folds the image over, as no lens does: check its model, and that the order is \
                 OpenCV's (k1, k2, p1, p2, k3, ...)",
                skin.option(option)
            ),
            Self::Both { options: [one, other] } => {
                format!("give {} or {}, not both", skin.option(one), skin.option(other))
            }
            Self::Needs { options: [one, other] } => format!("{} needs {}", skin.option(one), skin.option(other)),
        }
    }

    fn is_wrong_call(&self) -> bool {
        matches!(self, Self::Both { .. } | Self::Needs { .. })
    }
}
