//! The field `leeway` in Leeway's own rows, which says what model and what shard they are of.

use std::collections::BTreeMap;

use leeway_gate::profile::results_kind::{ModelTag, short_hash};
use serde::{Deserialize, Serialize};

use crate::error::ResultsError;

/// One part of a run of `detect` that was split over machines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    index: usize,
    count: usize,
    /// A hash of the names of the whole run's images, which tells its shards from another run's.
    images: String,
    /// How many boxes it has. A shard with none has one placeholder row, to carry this field.
    boxes: usize,
}

impl Shard {
    /// Part `index` of `count`, of a run over images of these names.
    pub fn new<'a>([index, count]: [usize; 2], names: impl Iterator<Item = &'a [u8]>, boxes: usize) -> Self {
        Self { index, count, images: short_hash(names.flat_map(|name| name.iter().copied().chain([0]))), boxes }
    }
}

/// Where a row came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    /// Its detector.
    pub model: ModelTag,
    /// `None` for a whole run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
}

impl Provenance {
    /// Whether its row stands for a shard with no boxes.
    pub(super) fn is_placeholder(&self) -> bool {
        self.shard.as_ref().is_some_and(|shard| shard.boxes == 0)
    }
}

/// What all of a file's rows say of where they came from.
#[derive(Clone, Debug, Default)]
pub(super) struct Sources {
    pub model: Option<ModelTag>,
    /// Each shard's run, count and index, with how many rows it has here.
    shards: BTreeMap<(String, usize, usize), usize>,
    has_untagged: bool,
}

impl Sources {
    /// Takes in one row's field. Refuses a second detector, and more of a shard's rows than it has.
    pub fn add(&mut self, provenance: Option<&Provenance>) -> Result<(), ResultsError> {
        self.has_untagged |= provenance.is_none();
        if let Some(Provenance { model, shard }) = provenance {
            let first = self.model.get_or_insert_with(|| model.clone());
            if !first.is_same(model) {
                return Err(ResultsError::TwoModels { first: first.clone(), second: Some(model.clone()) });
            }
            if let &Some(Shard { index, count, ref images, boxes }) = shard {
                let rows = self.shards.entry((images.clone(), count, index)).or_default();
                *rows += 1;
                if *rows > boxes.max(1) {
                    return Err(ResultsError::RepeatedShard { index, count });
                }
            }
        }
        match &self.model {
            Some(model) if self.has_untagged => Err(ResultsError::TwoModels { first: model.clone(), second: None }),
            _ => Ok(()),
        }
    }

    /// Refuses a run of which a shard is missing.
    pub fn check_complete(&self) -> Result<(), ResultsError> {
        // A run is whole if it has shard 0, and the one after each of its shards.
        let missing = self.shards.keys().find_map(|(run, count, index)| {
            let is_missing = |index: &usize| index < count && !self.shards.contains_key(&(run.clone(), *count, *index));
            [0, index.saturating_add(1)].into_iter().find(is_missing).map(|index| (index, *count))
        });
        missing.map_or(Ok(()), |(index, count)| Err(ResultsError::MissingShard { index, count }))
    }

    /// Refuses rows of another detector than the one that a profile was fitted on, where both are known.
    pub fn check_model(&self, fitted: Option<&ModelTag>) -> Result<(), ResultsError> {
        match fitted.zip(self.model.as_ref()) {
            Some((fitted, found)) if !fitted.is_same(found) => {
                Err(ResultsError::OtherModel { fitted: fitted.clone(), found: found.clone() })
            }
            _ => Ok(()),
        }
    }
}
