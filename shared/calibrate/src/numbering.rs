//! The ways in which detectors number their classes.

use serde::{Deserialize, Serialize};

/// What a results file's category ids count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Numbering {
    /// The labels' own ids.
    Labels,
    /// Places in the labels' list of classes, from 0.
    #[serde(rename = "from_0")]
    From0,
    /// The same from 1.
    #[serde(rename = "from_1")]
    From1,
    /// The labels' ids less one, as where their first category is a placeholder, which Roboflow's is.
    #[serde(rename = "less_1")]
    Less1,
    /// COCO's 80 classes, from 0 to 79.
    Coco80,
    /// COCO's own ids, from 1 to 90 with gaps.
    Coco91,
}

impl Numbering {
    /// In the order of preference where several fit equally well.
    pub(crate) const ALL: [Self; 6] = [Self::Labels, Self::From0, Self::From1, Self::Less1, Self::Coco91, Self::Coco80];

    /// As a user spells it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Labels => "labels",
            Self::From0 => "from-0",
            Self::From1 => "from-1",
            Self::Less1 => "less-1",
            Self::Coco80 => "coco80",
            Self::Coco91 => "coco91",
        }
    }

    /// As the page's list has it.
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Labels => "The labels' own",
            Self::From0 => "Counted from 0",
            Self::From1 => "Counted from 1",
            Self::Less1 => "The labels' less one",
            Self::Coco80 => "COCO's 80, from 0",
            Self::Coco91 => "COCO's 91, with gaps",
        }
    }

    /// What it says of ids, to follow "the ids".
    pub(crate) fn meaning(self) -> &'static str {
        match self {
            Self::Labels => "are the labels' own",
            Self::From0 => "count the labels' classes from 0, with no gaps",
            Self::From1 => "count the labels' classes from 1, with no gaps",
            Self::Less1 => "are the labels' less one",
            Self::Coco80 => "count COCO's 80 classes from 0",
            Self::Coco91 => "are COCO's 91 ids, from 1 with gaps",
        }
    }
}
