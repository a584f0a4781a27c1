//! Errors in the page's words. Its visitor knows neither the options nor the fields of a scene's file.

use crate::SceneError;

impl SceneError {
    /// `None` where the usual sentence names no option and no field.
    pub(crate) fn for_visitor(&self) -> Option<String> {
        Some(match self {
            Self::Malformed { why } => match why.rsplit_once(" at line ") {
                Some((_, place)) => format!("not a scene: it goes wrong at line {place}"),
                None => "not a scene".into(),
            },
            Self::OutOfRange { value, low, high, .. } => {
                format!("one of its numbers is {value}, and must be {low} to {high}, in metres or radians")
            }
            Self::DofUnderOne { .. } | Self::BadKindProbabilities { .. } => {
                "it gives a front a chance or an error that none can have".into()
            }
            Self::BadSeenDepth { .. } | Self::BadEarlierViews { .. } => "its record of the depth is damaged".into(),
            Self::BoxInWrongUnit { .. } | Self::PointInWrongUnit { .. } | Self::PointFarAway { .. } => {
                "an obstacle seems to be in millimetres or centimetres, and must be in metres".into()
            }
            Self::CameraHeightOutOfRange { height, .. } => {
                format!("the camera can't have been {height} m above the floor: give its height in metres")
            }
            Self::FrontSideOutOfRange { side, .. } => {
                format!("no front measures {side} m: give its size in metres, from 0.05 to 3")
            }
            Self::WorktopHeightOutOfRange { height } => {
                format!("no worktop is {height} m high: give its height in metres, from 0.3 to 1.5")
            }
            Self::NoWorktopInPhoto => "no worktop was found in this photo: give another length".into(),
            Self::OutlineOutsidePicture => "that front lies too far outside the picture".into(),
            Self::OutlineTooSmall => "that is too small or too flat for a front".into(),
            Self::OutlineNotConvex | Self::OutlineNotUpright | Self::NoFrontFits => {
                "no upright front has those corners".into()
            }
            Self::HandleOutsideFront => "the handle must be on its front".into(),
            Self::NoPlaneInOutline | Self::OutlineOffPlane => {
                "there is no upright surface there: mark the front itself, from one corner to the opposite one".into()
            }
            Self::DepthNeedsIntrinsics => "depth needs the camera's intrinsics".into(),
            Self::PhotoNeedsRelief => "this server's model needs a depth image beside the photo".into(),
            _ => return None,
        })
    }
}
