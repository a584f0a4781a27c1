//! Why there is nothing to train on or to measure.

use std::path::PathBuf;

use leeway_shared::core::message::{Explain, Skin};

/// Why training or an experiment can't go on.
#[derive(Debug)]
#[expect(missing_docs, reason = "`sentence` says what each variant and field means")]
pub enum ResearchError {
    TooFewImages { found: usize, needed: usize },
    OneGroup,
    TooFewHandles { found: usize, labelled: usize, needed: usize },
    NoPlane { fronts: usize },
    UnreadableSequence { folder: PathBuf, cause: std::io::Error },
    TooFewFrames { folder: PathBuf, poses: usize },
    NoHandleSeenTwice { frames: usize, baseline_m: f64 },
}

impl Explain for ResearchError {
    fn code(&self) -> &'static str {
        match self {
            Self::TooFewImages { .. } => "too_few_training_images",
            Self::OneGroup => "one_training_group",
            Self::TooFewHandles { .. } => "too_few_handles",
            Self::NoPlane { .. } => "no_rendered_plane",
            Self::UnreadableSequence { .. } => "unreadable_sequence",
            Self::TooFewFrames { .. } => "too_few_frames",
            Self::NoHandleSeenTwice { .. } => "no_handle_seen_twice",
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        match self {
            Self::TooFewImages { found, needed } => {
                format!("training needs at least {needed} labelled images, and has {found}")
            }
            Self::OneGroup => format!(
                "the images are all one picture or one video, so a head's errors on new ones can't \
                 be measured. Label more, or give {} if the head is only for footage like this",
                skin.setting("group-by", "none")
            ),
            Self::TooFewHandles { found, labelled, needed } => format!(
                "the heads find {found} of the {labelled} labelled handles that lie on a labelled front, and the \
                 tables need {needed} over several images: label more images, or raise {}",
                skin.option("epochs")
            ),
            Self::NoPlane { fronts } => format!("none of {fronts} rendered fronts shows a plane: render more"),
            Self::UnreadableSequence { folder, cause } => {
                format!("can't read {}: {cause}", skin.setting("rgbd", folder.display()))
            }
            Self::TooFewFrames { folder, poses } => format!(
                "{} takes two or more frames of 7-Scenes, each NAME.color.png, NAME.depth.png and NAME.pose.txt, and \
                 {} holds {poses} poses",
                skin.option("rgbd"),
                folder.display()
            ),
            Self::NoHandleSeenTwice { frames, baseline_m } => {
                format!("no handle is found in two of the {frames} frames that were taken {baseline_m} m or more apart")
            }
        }
    }
}
