//! The screens that a planner and its clones have made. None depends on the part's error, so a new sigma repeats none.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use leeway_scene::Part;

use super::screen::{Choice, Screened};
use crate::planner::Planner;
use crate::robot::Gait;

/// Enough for a part's likely kinds and its partial openings. Each takes up to a few megabytes.
const MAX_KEPT: usize = 16;

/// Which strategies were screened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Listing {
    WholeGrid,
    Shortlist,
    SampledGrasps,
    Farthest,
}

/// All that a screen reads, and that differs among a planner's clones.
#[derive(Debug, PartialEq)]
struct Key {
    listing: Listing,
    part: Part,
    gait: Gait,
    prior_address: Option<usize>,
    sampled: Option<Arc<[Choice]>>,
}

type Entry = (Key, Arc<[Screened]>);

/// The latest used is last.
#[derive(Debug, Default)]
pub(crate) struct Memo(Mutex<Vec<Entry>>);

impl Memo {
    fn entries(&self) -> MutexGuard<'_, Vec<Entry>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take(&self, key: &Key) -> Option<Arc<[Screened]>> {
        let mut entries = self.entries();
        let place = entries.iter().position(|entry| entry.0 == *key)?;
        Some(entries.remove(place).1)
    }

    fn put(&self, entry: Entry) {
        let mut entries = self.entries();
        if entries.len() == MAX_KEPT {
            entries.remove(0);
        }
        entries.push(entry);
    }
}

impl Planner<'_> {
    /// What `screen` gives, or gave before.
    pub(crate) fn memoised(&self, listing: Listing, screen: &dyn Fn() -> Vec<Screened>) -> Arc<[Screened]> {
        // The room that a starting posture needs does depend on the error.
        if self.departure.is_some() {
            return screen().into();
        }
        let key = Key {
            listing,
            part: Part { sigma: None, ..self.part.clone() },
            gait: self.robot.gait,
            prior_address: self.prior.map(|prior| std::ptr::from_ref(prior).addr()),
            sampled: self.sampled.clone(),
        };
        let screened = self.memo.take(&key).unwrap_or_else(|| screen().into());
        self.memo.put((key, screened.clone()));
        screened
    }
}
