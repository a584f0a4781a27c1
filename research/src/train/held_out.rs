//! The six heads behind `leeway experiments`, and what they find in photos that they didn't see.

use anyhow::Result;
use leeway_engine::batch::each_image;
use leeway_engine::dataset::Dataset;
use leeway_engine::files::sha256;
use leeway_engine::model::cache::OutputCache;
use leeway_engine::model::dinov2::Dinov2;
use leeway_engine::model::head::{Head, Variant};
use leeway_engine::model::parts::PREPROCESSING;
use leeway_engine::progress::Progress;
use leeway_shared::calibrate::corpus::Origin;
use leeway_shared::calibrate::labels::Object;
use leeway_shared::calibrate::split::{FOLDS, folds};
use leeway_shared::core::bbox::BBox;
use leeway_shared::gate::candidate::Candidates;
use leeway_shared::gate::decode::parts::HANDLE;
use rayon::prelude::*;

use super::fit::{TrainingView, fit};
use super::{Pictures, TEST_FOLD};

/// Cached heads are known by this text. Change it with anything that changes how a head is trained.
const RECIPE: &str = "held-out heads 1";

/// A labelled photo, and what heads that didn't see it find there.
#[derive(Clone, Debug)]
pub struct HeldOutPhoto {
    /// Which it is.
    pub origin: Origin,
    /// The true panels and handles.
    pub objects: Vec<Object>,
    /// Photos of one fold were left out of one head's training together.
    pub fold: usize,
    /// That head's boxes.
    pub found: Candidates,
    /// The handles of each of the ensemble's heads; empty if any of them saw the photo.
    pub ensemble: Vec<Vec<BBox>>,
}

/// A photo's fold, its boxes, and the handles that each of the ensemble's heads finds.
type CachedBoxes = (usize, Candidates, Vec<Vec<BBox>>);

/// One fold is set aside, and the rest is dealt into five. Five heads, seeded apart, each leave one of those out: they
/// judge it, and are the ensemble on the fold set aside. A sixth, trained on all five, judges that fold.
///
/// The heads and their boxes are cached, and `backbone` is loaded only if the boxes aren't.
pub fn held_out(
    dataset: &Dataset<'_>,
    backbone: impl FnOnce() -> Result<Dinov2>,
    cache: &OutputCache,
    epochs: usize,
    seed: u64,
) -> Result<Vec<HeldOutPhoto>> {
    let labels = each_image(dataset.count(), &Progress::new("images", dataset.count() as u64), |index| {
        dataset.sample(index).map(|sample| (sample.origin, sample.objects))
    })?;
    let data: Vec<_> =
        labels.iter().map(|(origin, objects)| (&origin.fingerprint, origin.group.name(), objects)).collect();
    let key = format!("{RECIPE} {PREPROCESSING} {epochs} {seed} {}", sha256(format!("{data:?}").as_bytes()));
    let stored = cache.remember_as(&key, || {
        let pictures = Pictures::prepare(&backbone()?, dataset, cache, seed)?;
        Ok(serde_json::to_vec(&find(&pictures, cache, &key, epochs, seed)?)?)
    })?;
    let found: Vec<CachedBoxes> = serde_json::from_slice(&stored)?;
    let photo = |((origin, objects), (fold, found, ensemble))| HeldOutPhoto { origin, objects, fold, found, ensemble };
    Ok(labels.into_iter().zip(found).map(photo).collect())
}

fn find(pictures: &Pictures, cache: &OutputCache, key: &str, epochs: usize, seed: u64) -> Result<Vec<CachedBoxes>> {
    let rest = pictures.0.iter().filter(|(_, fold)| *fold != TEST_FOLD);
    let mut dealt = folds(rest.map(|(picture, _)| &picture.origin), seed).into_iter();
    let pictures: Vec<_> = (pictures.0.iter())
        .map(|(picture, fold)| (picture, if *fold == TEST_FOLD { FOLDS } else { dealt.next().unwrap_or(0) }))
        .collect();
    let progress = Progress::new("epochs", ((FOLDS + 1) * epochs) as u64);
    let without = |left_out: usize| {
        let seen = pictures.iter().filter(|(_, fold)| ![left_out, FOLDS].contains(fold));
        let seen: Vec<&[TrainingView]> = seen.map(|(picture, _)| &picture.views[..]).collect();
        let train = || fit(&seen, Variant::default(), epochs, seed.wrapping_add(left_out as u64), &progress).to_bytes();
        Head::from_bytes(&cache.remember_as(&format!("{key} without {left_out}"), train)?)
    };
    let heads: Vec<Head> = (0..FOLDS + 1).into_par_iter().with_max_len(1).map(without).collect::<Result<_>>()?;
    let found = pictures.into_par_iter().map(|(picture, fold)| {
        let by = |head: &Head| picture.views[0].features.candidates(head, picture.size);
        let handles = |head| by(head).items.iter().filter(|item| item.class == HANDLE).map(|item| item.bbox).collect();
        (fold, by(&heads[fold]), if fold == FOLDS { heads[..FOLDS].iter().map(handles).collect() } else { Vec::new() })
    });
    Ok(found.collect())
}
