//! Fits a profile by cross-fitting: every risk and deviation that a threshold, a quantile or a figure rests on comes
//! from a fit that didn't see its image.

pub(crate) mod estimator;
mod figures;
mod mlp;
pub(crate) mod risk;
mod signals;
mod ufc;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use self::estimator::{Estimate, Estimator, center_error_px, long_side};
pub use self::figures::{Figures, Ranking};
use self::risk::{Platt, share_false};
use crate::bbox::BBox;
use crate::candidate::{Candidates, ModelIdentity};
use crate::decode::parts::HANDLE_LABEL;
use crate::gate::{BudgetError, Evidence, Gate, GateRequest, Judged};
use crate::labels::Object;
use crate::matching::{Verdict, judge, match_centers};
use crate::metrics::quantile;
use crate::profile::{Assessment, INTERVAL_LEVEL, PROFILE_VERSION, Profile, Scaling};

/// How many parts the images are split into.
pub const FOLDS: usize = 5;
/// A handle is found when a centre lies within this share of the image's long side: 16 px at 640.
pub const HANDLE_REACH: f32 = 16.0 / 640.0;
/// The 95th percentile of Student's t with 4 degrees of freedom.
const T4_AT_90: f32 = 2.131_847;
const LEAST_IMAGES: usize = 2 * FOLDS;
const LEAST_CORRECT: usize = 30;

/// One labelled image with a detector's candidates, judged.
#[derive(Clone, Debug)]
pub struct Example {
    /// A short hash of the picture, by which a profile knows the images that it was fitted on.
    pub fingerprint: String,
    /// The candidates.
    pub found: Candidates,
    /// The true objects, in the detector's classes.
    pub objects: Vec<Object>,
    /// One for each candidate.
    pub verdicts: Vec<Verdict>,
    /// For each candidate that is a handle, the true handle within [`HANDLE_REACH`].
    pub handles: Vec<Option<BBox>>,
}

impl Example {
    /// Judges `found`. Candidates of a class that isn't `labelled` are neither correct nor false.
    pub fn new(
        fingerprint: String,
        found: Candidates,
        objects: Vec<Object>,
        classes: &[String],
        labelled: &[bool],
    ) -> Self {
        let mut verdicts = judge(&found.items, &objects);
        for (verdict, _) in verdicts.iter_mut().zip(&found.items).filter(|(_, item)| !labelled[item.class]) {
            verdict.ignored = u16::MAX;
        }
        let is_handle = |class: usize| classes[class] == HANDLE_LABEL;
        let (places, boxes): (Vec<usize>, Vec<BBox>) = found
            .items
            .iter()
            .enumerate()
            .filter(|(_, item)| is_handle(item.class))
            .map(|(place, item)| (place, item.bbox))
            .unzip();
        let truths: Vec<BBox> = objects
            .iter()
            .filter(|object| is_handle(object.class) && !object.ignore)
            .map(|object| object.bbox)
            .collect();
        let mut handles = vec![None; found.items.len()];
        for (place, truth) in
            places.into_iter().zip(match_centers(&boxes, &truths, HANDLE_REACH * long_side(found.size)))
        {
            handles[place] = truth;
        }
        Self { fingerprint, found, objects, verdicts, handles }
    }
}

/// Each image's fold, at random. Copies of one picture share a fold.
pub fn folds<'a>(fingerprints: impl Iterator<Item = &'a str> + Clone, seed: u64) -> Vec<usize> {
    let mut distinct: Vec<&str> = fingerprints.clone().collect();
    distinct.sort_unstable();
    distinct.dedup();
    let mut folds: Vec<usize> = (0..distinct.len()).map(|place| place % FOLDS).collect();
    folds.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
    fingerprints.map(|fingerprint| folds[distinct.partition_point(|&other| other < fingerprint)]).collect()
}

/// Why no profile was fitted.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CalibrationError {
    /// There is too little to fit on.
    #[error(
        "only {correct} of the detector's {boxes} boxes match a label, in {images} images; a profile needs at least \
         {LEAST_CORRECT} in {LEAST_IMAGES} images. Label more images, or check that these labels belong to them"
    )]
    #[expect(missing_docs, reason = "the message says what they are")]
    TooFew { correct: usize, boxes: usize, images: usize },
    /// The default budget can't be met.
    #[error(transparent)]
    Budget(#[from] BudgetError),
}

/// A calibration in [`Calibration::JOBS`] independent jobs, for the caller to spread over threads.
#[derive(Debug)]
pub struct Calibration<'a> {
    examples: &'a [Example],
    folds: Vec<usize>,
    classes: &'a [String],
    seed: u64,
}

/// The result of one job.
#[derive(Debug)]
pub struct Fit(Estimator);

/// A held-out box.
struct HeldOut<'a> {
    fold: usize,
    example: &'a Example,
    index: usize,
    estimate: Estimate,
    center_sigma_px: Option<[f32; 2]>,
}

impl<'a> Calibration<'a> {
    /// One fit without each fold, and one on all the images.
    pub const JOBS: usize = FOLDS + 1;

    /// Splits the images.
    pub fn new(examples: &'a [Example], classes: &'a [String], seed: u64) -> Result<Self, CalibrationError> {
        let correct_in = |example: &Example| example.verdicts.iter().filter(|verdict| verdict.truth.is_some()).count();
        let correct = examples.iter().map(correct_in).sum();
        let images = examples.iter().filter(|example| correct_in(example) > 0).count();
        let boxes = examples.iter().map(|example| example.verdicts.len()).sum();
        if correct < LEAST_CORRECT || images < LEAST_IMAGES {
            return Err(CalibrationError::TooFew { correct, boxes, images });
        }
        let folds = folds(examples.iter().map(|example| example.fingerprint.as_str()), seed);
        Ok(Self { examples, folds, classes, seed })
    }

    /// Runs one job.
    pub fn fit(&self, job: usize) -> Fit {
        let seen = self.examples.iter().zip(&self.folds).filter(|&(_, &fold)| fold != job).map(|(example, _)| example);
        Fit(Estimator::fit(&seen.collect::<Vec<_>>(), self.classes.len(), self.seed))
    }

    /// The profile and its cross-fitted figures, from every job's fit in order.
    pub fn finish(
        &self,
        fits: &[Fit],
        model: ModelIdentity,
        score_floor: f32,
        default: GateRequest,
    ) -> Result<(Profile, Figures), CalibrationError> {
        let mut held_out = Vec::new();
        for (example, &fold) in self.examples.iter().zip(&self.folds) {
            let Fit(estimator) = &fits[fold];
            held_out.extend(example.found.items.iter().enumerate().map(|(index, candidate)| HeldOut {
                fold,
                example,
                index,
                estimate: estimator.estimate(&example.found, index),
                center_sigma_px: estimator.center_sigma_px(candidate, example.found.size),
            }));
        }
        // A figure would hold by construction under a scaling or threshold that saw its boxes, so each fold takes the others'.
        let without: Vec<Scaling> =
            (0..FOLDS).map(|fold| scaling(held_out.iter().filter(|row| row.fold != fold))).collect();
        let assessed = |scaling: Scaling, row: &HeldOut<'_>| scaling.assess(row.estimate, row.center_sigma_px);
        let blind: Vec<Assessment> = held_out.iter().map(|row| assessed(without[row.fold], row)).collect();
        let scaling = scaling(held_out.iter());
        let evidence = evidence(self.examples, held_out.iter().map(|row| assessed(scaling, row).risk), self.classes);
        let gate = evidence.gate(&default)?;
        let gate_without = |fold: usize| {
            let rows = evidence.rows.iter().filter(|row| self.folds[row.image as usize] != fold).copied().collect();
            Evidence { rows, classes: evidence.classes.clone(), ..evidence }.gate(&default).ok()
        };
        let gates: Option<Vec<Gate>> = (0..FOLDS).map(gate_without).collect();
        let outcome = gates.map(|gates| evidence.outcome_by_image(gate.iou, |image| &gates[self.folds[image]]));
        let figures = Figures { outcome, ..Figures::measure(self.examples, &blind, self.classes, gate) };
        let mut fitted_on: Vec<String> = self.examples.iter().map(|example| example.fingerprint.clone()).collect();
        fitted_on.sort_unstable();
        let estimator = fits[FOLDS].0.clone();
        Ok((
            Profile { version: PROFILE_VERSION, model, score_floor, default, scaling, estimator, fitted_on, evidence },
            figures,
        ))
    }
}

fn scaling<'a>(rows: impl Iterator<Item = &'a HeldOut<'a>>) -> Scaling {
    let (mut risks, mut edges, mut centers) = (Vec::new(), Vec::new(), Vec::new());
    for row in rows {
        let (bbox, verdict) = (row.example.found.items[row.index].bbox, row.example.verdicts[row.index]);
        risks.extend(share_false(verdict).map(|share| (row.estimate.log_odds, share)));
        if let Some(truth) = verdict.truth {
            edges.extend((0..4).map(|edge| (bbox.0[edge] - truth.0[edge]).abs() / row.estimate.sigma_px[edge]));
        }
        if let Some((truth, sigma)) = row.example.handles[row.index].zip(row.center_sigma_px) {
            centers.extend((0..2).map(|axis| center_error_px(bbox, truth)[axis].abs() / sigma[axis]));
        }
    }
    // Split conformal prediction's rank, counting a box's coordinates as one draw.
    let conformal = |ratios: Vec<f32>, per_box: usize| {
        let level = INTERVAL_LEVEL * (1.0 + per_box as f64 / ratios.len() as f64);
        quantile(ratios, level.min(1.0)).unwrap_or(T4_AT_90)
    };
    Scaling {
        platt: Platt::fit(&risks),
        margin_per_sigma: conformal(edges, 4),
        center_scale_per_sigma: conformal(centers, 2) / T4_AT_90,
    }
}

/// `risks` has one entry for each candidate of each example, in order.
fn evidence(examples: &[Example], risks: impl Iterator<Item = f32>, classes: &[String]) -> Evidence {
    let boxes = (0..).zip(examples).flat_map(|(image, example)| {
        example
            .found
            .items
            .iter()
            .zip(&example.verdicts)
            .map(move |(item, verdict)| (image, item.class as u32, verdict))
    });
    let rows = boxes.zip(risks).map(|((image, class, verdict), risk)| Judged {
        image,
        class,
        risk,
        correct: verdict.correct,
        ignored: verdict.ignored,
    });
    let objects = examples.iter().flat_map(|example| &example.objects).filter(|object| !object.ignore).count();
    let rows = rows.filter(|row| row.ignored != u16::MAX).collect();
    Evidence { classes: classes.to_vec(), images: examples.len(), objects, rows }
}
