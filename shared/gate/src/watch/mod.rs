//! A running check for drift, over a stream of single frames that may never end.
//!
//! [`DriftWatch::observe`] takes each frame, and [`DriftWatch::warnings`] says what holds now. `novelty` counts a frame
//! only if it shows a new scene, `bets` tests the risks of those that count, and `floor` their lowest score. If the counted
//! frames are independent and like the labelled images, the chance of ever warning is under 1%.
//!
//! Its memory is fixed, and holds no box.

mod bets;
mod floor;
mod layout;
mod novelty;

use leeway_core::bbox::BBox;
use serde::{Deserialize, Serialize};

use self::bets::Bets;
use self::floor::Floor;
pub use self::floor::SuspectedCut;
use self::layout::Layout;
use self::novelty::Novelty;
use crate::boxes::JudgedBox;
use crate::budget::{Drift, Evidence};
use crate::candidate::Candidate;

/// A box that a profile covers, with its verdict.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SeenBox {
    /// Its place among the profile's classes.
    pub class: usize,
    /// The detector's confidence, from 0 to 1.
    pub score: f32,
    /// In pixels.
    pub bbox: BBox,
    /// The chance that it is false.
    pub risk: f32,
    /// Whether the gate keeps it.
    pub keep: bool,
}

impl SeenBox {
    /// Those of one image's boxes that are of a judged class, and not under the profile's floor.
    pub fn among<'a>(items: impl IntoIterator<Item = &'a Candidate>, answers: &[Option<JudgedBox>]) -> Vec<Self> {
        let seen = |(item, answer): (&Candidate, &Option<JudgedBox>)| {
            let JudgedBox { risk, keep, .. } = answer.filter(|answer| !answer.is_below_floor)?;
            Some(Self { class: item.class, score: item.score, bbox: item.bbox, risk, keep })
        };
        items.into_iter().zip(answers).filter_map(seen).collect()
    }
}

/// Compares a stream of frames with a profile's labelled images.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DriftWatch {
    novelty: Novelty,
    bets: Bets,
    floor: Floor,
    scenes: u64,
}

impl DriftWatch {
    /// One that has seen no frame.
    pub fn new(evidence: &Evidence) -> Self {
        let bets = Bets::new(evidence);
        Self { novelty: Novelty::new(bets.frames_per_draw), bets, floor: Floor::new(evidence), scenes: 0 }
    }

    /// Takes the next frame's boxes, by falling score. A frame with none says nothing of the risks.
    pub fn observe(&mut self, frame: &[SeenBox]) {
        let Some(weakest) = frame.last() else { return };
        self.floor.observe(weakest.score);
        if self.novelty.is_new(Layout::of(frame)) {
            self.bets.observe(frame, self.scenes);
            self.scenes += 1;
        }
    }

    /// How many frames have counted as a new scene.
    pub fn scenes(&self) -> u64 {
        self.scenes
    }

    /// Where the recent scenes' risks differ most from the calibration's, while that is beyond chance.
    pub fn drift(&self) -> Option<Drift> {
        self.bets.drift()
    }

    /// Set while no box has scored as low as chance would give. `own_score` puts a probability on the detector's scale.
    pub fn suspected_cut(&self, own_score: impl Fn(f32) -> f32) -> Option<SuspectedCut> {
        self.floor.suspected_cut(self.scenes, own_score)
    }
}
