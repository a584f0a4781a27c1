//! What is said of a results file: why it is refused, and what was assumed.

use std::fmt;

use crate::labels::LabelError;

/// Why results can't be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(super) enum ResultsError {
    #[error("the results have no rows: the detector found nothing, or its score cut is too high")]
    NoRows,
    #[error(
        "row {row} (image {image}) has the score {score}, and no score is negative, so they may be percentages or logits; \
         save them from 0 to 1"
    )]
    ScoreOverOne { row: usize, image: String, score: f32 },
    #[error("row {row} (image {image}) has the score {score}, and the profile was fitted on scores from 0 to 1")]
    NegativeScore { row: usize, image: String, score: f32 },
    #[error("the profile was fitted on logits, and all of these scores lie from 0 to 1; save them as logits too")]
    NoLongerLogits,
    #[error("some rows are of {0} and others of {1}; results are of one detector, with the same weights and settings")]
    TwoModels(String, String),
    #[error(
        "the profile was fitted on results of {fitted}, and these are of {found}, whose weights or settings differ; \
         `leeway calibrate` fits one for them"
    )]
    OtherModel { fitted: String, found: String },
    #[error("shard {index}/{count} is there more than once; give each shard once")]
    RepeatedShard { index: usize, count: usize },
    #[error(
        "shard {index}/{count} is missing, so the objects in its images would count as missed; give all {count} shards, \
         made from the same images"
    )]
    MissingShard { index: usize, count: usize },
    #[error(
        "{empty} of the {all} labelled images have no result, such as {example}, far more than the other images' boxes \
         lead one to expect. If the detector wasn't run on them, add their results or give --missing-results skip; if it \
         found nothing there, give --missing-results missed"
    )]
    Partial { empty: usize, all: usize, example: String },
    #[error(
        "{outside} of the {all} rows have a category id that the profile has not seen, and would fit it if the ids \
         {meaning}. Number them as in the results that it was fitted on, or give each row its category_name; `evaluate` \
         also takes --category-ids"
    )]
    ShiftedIds { outside: usize, all: usize, meaning: &'static str },
}

impl From<ResultsError> for LabelError {
    fn from(why: ResultsError) -> Self {
        Self(why.to_string())
    }
}

/// What was assumed or set aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Note {
    Logits,
    Unlabelled { rows: usize, all: usize },
    Missed { images: usize, all: usize },
    Skipped { images: usize, all: usize },
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Logits => f.write_str("Some scores are negative, so all are read as logits."),
            Self::Unlabelled { rows, all } => {
                write!(f, "{rows} of the {all} results name images that the labels lack, and are set aside.")
            }
            Self::Missed { images, all } => {
                write!(f, "{images} of the {all} labelled images have no result, so all their objects count as missed.")
            }
            Self::Skipped { images, all } => {
                write!(f, "{images} of the {all} labelled images have no result, and are left out.")
            }
        }
    }
}
