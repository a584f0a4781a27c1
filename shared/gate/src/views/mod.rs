//! A second look: the detector also sees the mirrored picture and tiles of it, and what it proposes there moves each
//! box and adds to its signals.
//!
//! [`SecondLook::take`] chooses the views from the first pass alone, and never from a budget. Calibration and detection
//! both call it, so a profile's evidence is of the very rule that is deployed, whatever budget is asked for later.
//! Stored profiles depend on all of this module.

mod average;
mod support;
mod view;

use leeway_core::bbox::BBox;
use serde::{Deserialize, Serialize};

use self::support::Seen;
pub use self::view::View;
use crate::candidate::{Candidate, Candidates};

/// What a detector sees beside the picture itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Views {
    /// The mirrored picture.
    Mirror,
    /// That, and four overlapping tiles.
    Tiles,
}

impl Views {
    /// As an option spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Mirror => "mirror",
            Self::Tiles => "tiles",
        }
    }
}

/// A box that a detector proposes in a view, before any suppression and below its score floor too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vote {
    /// Its place in the detector's class names.
    pub class: usize,
    /// The detector's confidence.
    pub score: f32,
    /// In pixels of the view.
    pub bbox: BBox,
}

impl Vote {
    /// One for each candidate.
    pub fn of(found: &Candidates) -> Vec<Self> {
        found.items.iter().map(|&Candidate { class, score, bbox, .. }| Self { class, score, bbox }).collect()
    }
}

/// Which views a profile spends, and on which pictures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SecondLook {
    /// The most that a picture gets.
    pub views: Views,
    /// A box that scores more is sure, and asks for no view.
    pub sure_above: f32,
    /// The classes that get no verdict, whose boxes ask for none either.
    pub unjudged: Vec<usize>,
}

impl SecondLook {
    /// The views that hold a box in doubt.
    pub fn views_for(&self, found: &Candidates) -> Vec<View> {
        let is_in_doubt = |item: &&Candidate| item.score <= self.sure_above && !self.unjudged.contains(&item.class);
        let mut views = found.size.map_or(Vec::new(), |size| View::all(self.views, size));
        views.retain(|view| found.items.iter().filter(is_in_doubt).any(|item| view.weight(item.bbox) > 0.0));
        views
    }

    /// The first pass's candidates, in their order and with their scores, after [their views](Self::views_for). `votes`
    /// runs the detector on one. Each candidate gains the same number of signals, even if no view is run.
    pub fn take<E>(
        &self,
        mut found: Candidates,
        mut votes: impl FnMut(View) -> Result<Vec<Vote>, E>,
    ) -> Result<Candidates, E> {
        let look = |view: View| Ok(Seen::new(view, votes(view)?));
        let seen: Vec<Seen> = self.views_for(&found).into_iter().map(look).collect::<Result<_, E>>()?;
        let averages = average::boxes(&found, &seen);
        for (item, average) in found.items.iter_mut().zip(averages) {
            item.bbox = average.bbox;
            item.signals.extend(average.signals);
        }
        let supports = support::signals(&found, &seen, self.views);
        found.items.iter_mut().zip(supports).for_each(|(item, signals)| item.signals.extend(signals));
        Ok(found)
    }
}
