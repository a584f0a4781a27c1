//! Trains the parts model, and fits its profile on the errors of five heads that each left a fold out.

mod compare;
mod fit;
mod held_out;
mod loss;

use anyhow::{Result, ensure};
use image::imageops::flip_horizontal;
use leeway_engine::batch::each_image;
use leeway_engine::dataset::{Dataset, LabelledPicture};
use leeway_engine::error::log_skin;
use leeway_engine::model::cache::OutputCache;
use leeway_engine::model::dinov2::Dinov2;
use leeway_engine::model::head::{Head, Variant};
use leeway_engine::model::parts::Features;
use leeway_engine::progress::Progress;
use leeway_shared::calibrate::clips;
use leeway_shared::calibrate::clips::Frame;
use leeway_shared::calibrate::corpus::{Example, Origin};
use leeway_shared::calibrate::labels::Object;
use leeway_shared::calibrate::split::{FOLDS, folds};
use leeway_shared::core::bbox::BBox;
use leeway_shared::gate::decode::parts::LONG_SIDE_CELLS;
use leeway_shared::gate::matching::Matching;
use leeway_shared::report::warnings;
use rayon::prelude::*;

pub use self::compare::{Comparison, compare};
use self::fit::{TrainingView, fit};
pub use self::held_out::{HeldOutPhoto, held_out};
use crate::ResearchError;

/// The fold that a comparison's heads don't train on. The head's design was chosen on fold 0.
const TEST_FOLD: usize = 1;
/// The mirrored view is also smaller, which teaches the head a second scale for less work.
const MIRRORED_LONG_SIDE_CELLS: usize = 38;

/// A picture, ready to train on.
struct Prepared {
    origin: Origin,
    size: [u32; 2],
    objects: Vec<Object>,
    unknown: Vec<BBox>,
    /// As it is, then mirrored.
    views: [TrainingView; 2],
}

/// The pictures, each with its fold.
pub struct Pictures(Vec<(Prepared, usize)>);

impl Pictures {
    /// Runs the backbone on each.
    pub fn prepare(backbone: &Dinov2, dataset: &Dataset<'_>, cache: &OutputCache, seed: u64) -> Result<Self> {
        ensure!(
            dataset.count() >= 4 * FOLDS,
            ResearchError::TooFewImages { found: dataset.count(), needed: 4 * FOLDS }
        );
        let mut pictures = each_image(dataset.count(), &Progress::new("features", dataset.count() as u64), |index| {
            prepare(backbone, dataset.sample(index)?, cache)
        })?;
        let frames: Vec<Frame<'_>> =
            pictures.iter().map(|picture| Frame::labelled(&picture.origin, &picture.objects)).collect();
        let (origins, found) = clips::group(&frames);
        found.inspect(|&found| tracing::info!("{}", warnings::grouping(found, log_skin()).text));
        pictures.iter_mut().zip(origins).for_each(|(picture, origin)| picture.origin = origin);
        let folds = folds(pictures.iter().map(|picture| &picture.origin), seed);
        ensure!(folds.iter().any(|&fold| fold != folds[0]), ResearchError::OneGroup);
        Ok(Self(pictures.into_iter().zip(folds).collect()))
    }

    fn without(&self, left_out: usize) -> Vec<&[TrainingView]> {
        self.0.iter().filter(|(_, fold)| *fold != left_out).map(|(picture, _)| &picture.views[..]).collect()
    }
}

/// The head trained on all the images, and each image's boxes from a head that didn't see it.
pub fn train(
    pictures: Pictures,
    dataset: &Dataset<'_>,
    variant: Variant,
    epochs: usize,
    seed: u64,
) -> (Head, Vec<Example>) {
    let progress = Progress::new("epochs", ((FOLDS + 1) * epochs) as u64);
    let without = |left_out: usize| fit(&pictures.without(left_out), variant, epochs, seed, &progress);
    let mut heads: Vec<Head> = (0..FOLDS + 1).into_par_iter().with_max_len(1).map(without).collect();
    let examples = pictures.0.into_par_iter().map(|(picture, fold)| {
        let found = picture.views[0].features.candidates(&heads[fold], picture.size);
        Example::matched(
            picture.origin,
            found,
            (picture.objects, picture.unknown),
            &dataset.classes.labelled,
            Matching::Coco,
        )
    });
    let examples = examples.collect();
    (heads.swap_remove(FOLDS), examples)
}

fn prepare(
    backbone: &Dinov2,
    LabelledPicture { origin, picture, objects, unknown }: LabelledPicture,
    cache: &OutputCache,
) -> Result<Prepared> {
    let size = [picture.width(), picture.height()];
    let view = |features: Features, place: &dyn Fn(BBox) -> BBox| {
        let to_cells = [0, 1].map(|axis| features.grid[axis] as f32 / size[axis] as f32);
        let objects = objects.iter().map(|object| Object { bbox: place(object.bbox).scaled(to_cells), ..*object });
        TrainingView { objects: objects.collect(), features }
    };
    let mirror =
        |BBox([left, top, right, bottom]): BBox| BBox([size[0] as f32 - right, top, size[0] as f32 - left, bottom]);
    let views = [
        view(Features::of(backbone, &picture, LONG_SIDE_CELLS, cache)?, &|bbox| bbox),
        view(Features::of(backbone, &flip_horizontal(&picture), MIRRORED_LONG_SIDE_CELLS, cache)?, &mirror),
    ];
    Ok(Prepared { origin, size, objects, unknown, views })
}
