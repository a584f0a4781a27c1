//! Why a frame can't be gated.

use leeway_core::message::{Explain, Skin};
use leeway_gate::boxes::BoxesError;
use leeway_gate::profile::score_cut::ScoreCut;

use crate::error::IdShift;

/// What is wrong with a frame, with the frames so far, or with the gate that is asked for.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the sentences say what the fields are")]
pub enum StreamError {
    /// The arrays are faulty, or the profile reads more than they hold.
    Boxes(BoxesError),
    /// A box's risk reads all the others, so the time grows with the square of their number.
    TooManyBoxes { boxes: usize, max: usize },
    /// The boxes are in shares of the image.
    NormalisedBoxes,
    /// The ids would fit the profile under another numbering.
    IdsShifted { outside: usize, all: usize, shift: IdShift },
    /// The score cut is not on the scores' scale.
    BadScoreCut { score: f32 },
    /// The labelled boxes above the score cut can't back the budget.
    UnbackedAfterCut(Box<ScoreCut>),
}

impl From<BoxesError> for StreamError {
    fn from(error: BoxesError) -> Self {
        Self::Boxes(error)
    }
}

impl Explain for StreamError {
    fn code(&self) -> &'static str {
        match self {
            Self::Boxes(inner) => inner.code(),
            Self::TooManyBoxes { .. } => "too_many_boxes",
            Self::NormalisedBoxes => "normalised_boxes",
            Self::IdsShifted { .. } => "ids_shifted_from_profile",
            Self::BadScoreCut { .. } => "bad_score_cut",
            Self::UnbackedAfterCut(cut) => cut.code(),
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        // Only Python's gate converts boxes.
        let conversion = |advice: &'static str| if skin == Skin::Python { advice } else { "" };
        match self {
            Self::Boxes(inner @ BoxesError::BadCorners { .. }) => {
                inner.sentence(skin) + conversion(r#"; for a width and a height, give box_format="xywh" or "cxcywh""#)
            }
            Self::Boxes(inner) => inner.sentence(skin),
            Self::TooManyBoxes { boxes, max } => {
                format!("the frame has {boxes} boxes, and the most is {max}; give those left after suppression")
            }
            Self::NormalisedBoxes => format!(
                "the boxes seem to be in shares of the image, and the gate takes pixels{}",
                conversion("; scale them, or give normalised_to=(width, height)")
            ),
            Self::IdsShifted { outside, all, shift } => format!(
                "{outside} of the {all} boxes so far have a class id that the profile has not seen, and would fit it if \
                 the ids {}. Number them as in the results that it was fitted on, or give the detector's {}",
                shift.meaning(),
                skin.option("class-names")
            ),
            Self::BadScoreCut { score } => {
                format!("{} is not on the scale that the profile was fitted on", skin.setting("score-cut", score))
            }
            Self::UnbackedAfterCut(cut) => cut.sentence(skin),
        }
    }
}
