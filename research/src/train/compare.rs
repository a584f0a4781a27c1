//! The failure-recognition paper's table of estimation methods, for the parts head.

use std::time::Instant;

use anyhow::Result;
use leeway_engine::dataset::Dataset;
use leeway_engine::model::cache::OutputCache;
use leeway_engine::model::dinov2::Dinov2;
use leeway_engine::model::head::{Head, Variant};
use leeway_engine::model::parts::Features;
use leeway_engine::progress::Progress;
use leeway_shared::calibrate::matching::{best_boxes, judge};
use leeway_shared::core::bbox::BBox;
use leeway_shared::core::estimate::{Estimate, PARTS};
use leeway_shared::core::estimate_set;
use leeway_shared::core::statistics::{average_precision, mean};
use leeway_shared::gate::IouLevels;
use leeway_shared::gate::candidate::Candidate;
use leeway_shared::gate::decode::parts::{CLASSES, LONG_SIDE_CELLS};
use leeway_shared::gate::matching::MatchResult;
use rayon::prelude::*;
use serde::Serialize;

use super::fit::fit;
use super::{Pictures, Prepared, TEST_FOLD};

/// How many pictures the backbone is timed on.
const TIMED: usize = 10;

/// Four heads, trained on the same pictures and measured on the same others.
#[derive(Debug, Serialize)]
pub struct Comparison {
    trained_on: usize,
    measured_on: usize,
    /// The time for one picture, which every method shares.
    backbone_ms: f64,
    methods: Vec<MethodResult>,
}

#[derive(Debug, Serialize)]
struct MethodResult {
    method: &'static str,
    #[serde(flatten)]
    quality: Quality,
    /// The head's time for one picture, with all of its passes and the decoding.
    head_ms: f64,
}

estimate_set! {
    /// How well a head detects.
    Quality {
        /// COCO's average precision, over the classes and IoU 0.50 to 0.95.
        ap,
        /// The same at IoU 0.5.
        ap50,
        /// The share of objects whose best-overlapping box has their class, among those that any box overlaps.
        accuracy,
        /// The mean IoU of those pairs.
        mean_iou,
    }
}

/// Trains the baseline, loss attenuation (LA), dropout (MC) and both.
pub fn compare(
    pictures: &Pictures,
    backbone: &Dinov2,
    dataset: &Dataset<'_>,
    passes: usize,
    epochs: usize,
    seed: u64,
) -> Result<Comparison> {
    let variants = [("baseline", false, 0), ("LA", true, 0), ("MC", false, passes), ("MC+LA", true, passes)];
    let seen = pictures.without(TEST_FOLD);
    let progress = Progress::new("epochs", (variants.len() * epochs) as u64);
    let trained = |(_, attenuation, passes)| fit(&seen, Variant { attenuation, passes }, epochs, seed, &progress);
    let heads: Vec<Head> = variants.into_par_iter().with_max_len(1).map(trained).collect();
    let unseen: Vec<&Prepared> =
        pictures.0.iter().filter(|(_, fold)| *fold == TEST_FOLD).map(|(picture, _)| picture).collect();
    let methods = variants.iter().zip(&heads).map(|(&(method, ..), head)| {
        let start = Instant::now();
        let found: Vec<Vec<Candidate>> =
            unseen.iter().map(|picture| picture.views[0].features.candidates(head, picture.size).items).collect();
        let head_ms = 1e3 * start.elapsed().as_secs_f64() / unseen.len() as f64;
        MethodResult { method, quality: quality(&unseen, &found), head_ms }
    });
    let methods = methods.collect();
    let mut seconds = 0.0;
    for index in 0..TIMED {
        let picture = dataset.sample(index)?.picture;
        let start = Instant::now();
        Features::of(backbone, &picture, LONG_SIDE_CELLS, &OutputCache(None))?;
        seconds += start.elapsed().as_secs_f64();
    }
    Ok(Comparison {
        trained_on: seen.len(),
        measured_on: unseen.len(),
        backbone_ms: 1e3 * seconds / TIMED as f64,
        methods,
    })
}

fn quality(pictures: &[&Prepared], found: &[Vec<Candidate>]) -> Quality {
    let verdicts: Vec<Vec<MatchResult>> =
        pictures.iter().zip(found).map(|(picture, found)| judge(found, &picture.objects)).collect();
    let shown = |left_out: Option<usize>| (0..pictures.len()).filter(move |image| Some(image % PARTS) != left_out);
    let ap = |levels: IouLevels, left_out: Option<usize>| {
        let cases = (0..CLASSES.len()).flat_map(|class| levels.indices().map(move |level| (class, level)));
        mean(cases.filter_map(|(class, level)| {
            let boxes = shown(left_out).flat_map(|image| found[image].iter().zip(&verdicts[image]));
            let rows = boxes.filter(|(item, _)| item.class == class);
            let rows = rows.filter_map(|(item, verdict)| Some((item.score, verdict.is_correct(level)?)));
            let objects = shown(left_out).flat_map(|image| &pictures[image].objects);
            average_precision(
                rows.collect(),
                objects.filter(|object| object.class == class && object.is_truth()).count(),
            )
        }))
    };
    let over_pairs = |left_out: Option<usize>, of: fn(&Candidate, usize, BBox) -> f64| {
        mean(shown(left_out).flat_map(|image| {
            best_boxes(&found[image], &pictures[image].objects)
                .map(move |(place, object)| of(&found[image][place], object.class, object.bbox))
        }))
    };
    let parts = PARTS.min(pictures.len());
    Quality {
        ap: Estimate::of_share(parts, |left_out| ap(IouLevels::ALL, left_out)),
        ap50: Estimate::of_share(parts, |left_out| ap(IouLevels::HALF, left_out)),
        accuracy: Estimate::of_share(parts, |left_out| {
            over_pairs(left_out, |item, class, _| f64::from(item.class == class))
        }),
        mean_iou: Estimate::of_share(parts, |left_out| {
            over_pairs(left_out, |item, _, truth| item.bbox.iou(truth).into())
        }),
    }
}
