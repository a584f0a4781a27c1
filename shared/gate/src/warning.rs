//! What a user should know of a gate's answers. `leeway-report` words these for each skin.

use crate::budget::{Drift, Gate, GateWarning, Unjudged};
use crate::profile::Profile;
use crate::profile::score_cut::ScoreCut;
use crate::watch::{DriftWatch, SuspectedCut};

/// A reason to trust a gate's answers less than its budget says.
#[derive(Clone, Debug, PartialEq)]
pub enum Warning {
    /// The labelled images are too few for the budget.
    Gate(GateWarning),
    /// Some boxes are of classes that the labels lacked.
    Unjudged(Unjudged),
    /// The risks don't look like the calibration's.
    Drift(Drift),
    /// The results were cut at a higher score than the calibration's.
    ScoreCut(ScoreCut),
    /// A stream of frames seems to be.
    SuspectedCut(SuspectedCut),
}

impl From<GateWarning> for Warning {
    fn from(warning: GateWarning) -> Self {
        Self::Gate(warning)
    }
}

impl From<Unjudged> for Warning {
    fn from(unjudged: Unjudged) -> Self {
        Self::Unjudged(unjudged)
    }
}

impl From<Drift> for Warning {
    fn from(drift: Drift) -> Self {
        Self::Drift(drift)
    }
}

impl From<ScoreCut> for Warning {
    fn from(cut: ScoreCut) -> Self {
        Self::ScoreCut(cut)
    }
}

impl Gate {
    /// The warnings for answers among which this many boxes had no verdict.
    pub fn warnings(&self, unjudged_boxes: usize) -> Vec<Warning> {
        let unjudged = self.unjudged(unjudged_boxes).map(Warning::from);
        self.warning().map(Warning::from).into_iter().chain(unjudged).collect()
    }
}

impl DriftWatch {
    /// What holds now of the stream, which this profile judges.
    pub fn warnings(&self, profile: &Profile) -> Vec<Warning> {
        let cut = self.suspected_cut(|score| profile.own_score(score)).map(Warning::SuspectedCut);
        cut.into_iter().chain(self.drift().map(Warning::Drift)).collect()
    }
}
