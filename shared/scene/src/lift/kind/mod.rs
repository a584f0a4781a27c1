//! How likely each kind is for a front, and whether that settles it.
//!
//! [`cues`] gathers what the picture says: the front's [`Appearance`] and its neighbours. The [`model`] weighs that with
//! the front's size and its handle. `tools/heads/kinds` fits both.

mod appearance;
pub(super) mod cues;
mod model;
#[cfg(test)]
mod tests;

pub use self::appearance::Appearance;
use self::model::Geometry;
use super::front::Front;
use super::wall::reaches;
use crate::{Kind, KindCues, KindProbabilities, KindSource};

/// A kind is settled from this probability on.
const MIN_SETTLED: f64 = 0.9;

/// What is known of how one front opens.
#[derive(Clone, Copy, Debug)]
pub(super) struct KindEstimate {
    /// The likeliest.
    pub kind: Kind,
    pub source: KindSource,
    pub probabilities: Option<KindProbabilities>,
}

impl KindEstimate {
    pub fn given(kind: Kind) -> Self {
        Self { kind, source: KindSource::Given, probabilities: None }
    }

    /// `cues` are those of the front's first handle. Its other handles share the result.
    pub fn of(front: &Front, cues: &KindCues) -> Self {
        let grip = &front.grips[0];
        let geometry = Geometry {
            reaches: reaches(grip.place, front.sides),
            handle_height: front.face.wall.pose.position[2] + grip.place.z,
            axis: grip.axis,
            shape: grip.shape,
        };
        Self::likeliest(model::probabilities(&geometry, cues))
    }

    fn likeliest(probabilities: KindProbabilities) -> Self {
        let kind = probabilities.likeliest();
        let source = if probabilities.of(kind) >= MIN_SETTLED { KindSource::Inferred } else { KindSource::Ambiguous };
        Self { kind, source, probabilities: Some(probabilities) }
    }

    /// The error of the hinge's edge, from those of the left, top, right and bottom one. A part that may yet be called
    /// another kind keeps the largest error of the hinges that it may have.
    pub fn radius_sigma(&self, [left, top, right, bottom]: [f64; 4]) -> f64 {
        let of = |kind: Kind| match kind {
            Kind::Drawer => left.max(right),
            Kind::LeftHinged => left,
            Kind::RightHinged => right,
            Kind::BottomHinged => bottom,
            Kind::TopHinged => top,
        };
        match self.probabilities.filter(|_| self.source == KindSource::Ambiguous) {
            Some(all) => Kind::ALL.into_iter().filter(|&it| all.is_likely(it)).map(of).fold(left.max(right), f64::max),
            None => of(self.kind),
        }
    }
}
