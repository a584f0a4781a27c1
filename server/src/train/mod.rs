//! Trains the parts model, and fits its profile on the errors of five heads that each left a fold out.

mod fit;
mod loss;

use anyhow::{Result, ensure};
use image::imageops::flip_horizontal;
use leeway_shared::bbox::BBox;
use leeway_shared::calibrate::{Example, FOLDS, folds};
use leeway_shared::decode::parts::{CLASSES, LONG_SIDE_CELLS};
use leeway_shared::labels::Object;
use rayon::prelude::*;

use self::fit::{View, fit};
use crate::batch::each_image;
use crate::dataset::{Dataset, Sample};
use crate::model::cache::OutputCache;
use crate::model::dinov2::Dinov2;
use crate::model::head::Head;
use crate::model::parts::Features;
use crate::progress::Progress;

/// The mirrored view is also smaller, which teaches the head a second scale for less work.
const MIRRORED_LONG_SIDE_CELLS: usize = 38;

/// A picture, ready to train on.
struct Prepared {
    fingerprint: String,
    size: [u32; 2],
    objects: Vec<Object>,
    /// As it is, then mirrored.
    views: [View; 2],
}

/// The head trained on all the images, and each image's boxes from a head that didn't see it.
pub fn train(
    backbone: &Dinov2,
    dataset: &Dataset,
    cache: &OutputCache,
    epochs: usize,
    seed: u64,
) -> Result<(Head, Vec<Example>)> {
    ensure!(
        dataset.count() >= 4 * FOLDS,
        "training needs at least {} labelled images, and has {}",
        4 * FOLDS,
        dataset.count()
    );
    let pictures = each_image(dataset.count(), &Progress::new("features", dataset.count() as u64), |index| {
        prepare(backbone, dataset.sample(index)?, cache)
    })?;
    let folds = folds(pictures.iter().map(|picture| picture.fingerprint.as_str()), seed);
    ensure!(folds.contains(&(FOLDS - 1)), "the images are copies of fewer than {FOLDS} pictures");
    let progress = Progress::new("epochs", ((FOLDS + 1) * epochs) as u64);
    let without = |left_out: usize| {
        let seen = pictures.iter().zip(&folds).filter(|&(_, &fold)| fold != left_out);
        fit(&seen.map(|(picture, _)| &picture.views[..]).collect::<Vec<_>>(), epochs, seed, &progress)
    };
    let classes = CLASSES.map(String::from);
    let mut heads: Vec<Head> = (0..FOLDS + 1).into_par_iter().with_max_len(1).map(without).collect();
    let examples = pictures.into_par_iter().zip(folds).map(|(picture, fold)| {
        let found = picture.views[0].features.candidates(&heads[fold], picture.size);
        Example::new(picture.fingerprint, found, picture.objects, &classes, &dataset.labelled)
    });
    let examples = examples.collect();
    Ok((heads.swap_remove(FOLDS), examples))
}

fn prepare(
    backbone: &Dinov2,
    Sample { fingerprint, picture, objects }: Sample,
    cache: &OutputCache,
) -> Result<Prepared> {
    let size = [picture.width(), picture.height()];
    let view = |features: Features, place: &dyn Fn(BBox) -> BBox| {
        let to_cells = [0, 1].map(|axis| features.grid[axis] as f32 / size[axis] as f32);
        let objects = objects.iter().map(|object| Object { bbox: place(object.bbox).scaled(to_cells), ..*object });
        View { objects: objects.collect(), features }
    };
    let mirror =
        |BBox([left, top, right, bottom]): BBox| BBox([size[0] as f32 - right, top, size[0] as f32 - left, bottom]);
    let views = [
        view(Features::of(backbone, &picture, LONG_SIDE_CELLS, cache)?, &|bbox| bbox),
        view(Features::of(backbone, &flip_horizontal(&picture), MIRRORED_LONG_SIDE_CELLS, cache)?, &mirror),
    ];
    Ok(Prepared { fingerprint, size, objects, views })
}
