//! Why images can't be triaged.

use leeway_core::message::{Explain, Skin};
use leeway_gate::SamplingUnit;

use crate::error::ResultsError;

/// A refusal of [`Triage::new`](super::Triage::new), or of results on unlabelled images.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the sentences say what the fields are")]
pub enum TriageError {
    /// The error rate is not between 0 and 1.
    RateOutOfRange(f64),
    /// The profile doesn't show which of its labelled images have an error.
    NoImageErrors,
    /// The labelled images can't promise the rate. `best` is the least that they can.
    RateUnbacked { asked: f64, best: Option<f64>, images: usize, unit: SamplingUnit },
    /// So many images have no result that the detector seems not to have been run on them.
    TooManyBlank { blank: usize, all: usize, expected: f64, example: String },
    /// The results' image ids fit both the listed ids and the listed file names.
    AmbiguousIds,
    /// The list of images is not COCO's.
    NoImageList { reason: String },
    /// The results can't be used.
    Results(ResultsError),
}

impl From<ResultsError> for TriageError {
    fn from(why: ResultsError) -> Self {
        Self::Results(why)
    }
}

impl Explain for TriageError {
    fn code(&self) -> &'static str {
        match self {
            Self::RateOutOfRange(_) => "error_rate_out_of_range",
            Self::NoImageErrors => "profile_without_image_errors",
            Self::RateUnbacked { .. } => "error_rate_unbacked",
            Self::TooManyBlank { .. } => "too_many_blank_images",
            Self::AmbiguousIds => "ambiguous_image_ids",
            Self::NoImageList { .. } => "not_an_image_list",
            Self::Results(why) => why.code(),
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        let setting = |rate: &f64| skin.setting("error-rate", rate);
        match self {
            Self::RateOutOfRange(rate) => format!("{} must be a share between 0 and 1, such as 0.05", setting(rate)),
            Self::NoImageErrors => {
                "this profile can't tell which images have an error; calibrate again, with COCO's matching".into()
            }
            Self::RateUnbacked { asked, best, images, unit } => format!(
                "{images} labelled {} can't back {} with 90% confidence; {}. An image is wrong if it has one false box or \
                 one missed object, so a better detector, a lower {} or more labelled images would help",
                unit.plural(),
                setting(asked),
                best.as_ref().map_or("they back no rate".into(), |best| format!(
                    "the best that they can back is {}",
                    setting(best)
                )),
                skin.option("iou")
            ),
            Self::TooManyBlank { blank, all, expected, example } => format!(
                "{blank} of the {all} images have no result, such as {example}, against {:.0}% of the labelled ones. If the \
                 detector wasn't run on them, add their results or give {}; if it found nothing there, give {}",
                100.0 * expected,
                skin.setting("missing-results", "skip"),
                skin.setting("missing-results", "missed")
            ),
            Self::AmbiguousIds => {
                "the results' image ids fit both the listed ids and the listed file names, which pair \
                 them differently; give each row a file_name"
                    .into()
            }
            Self::NoImageList { reason } => format!("not a folder, nor a COCO file with a list of images ({reason})"),
            Self::Results(why) => why.sentence(skin),
        }
    }

    fn is_wrong_call(&self) -> bool {
        match self {
            Self::Results(why) => why.is_wrong_call(),
            _ => matches!(self, Self::RateOutOfRange(_)),
        }
    }
}
