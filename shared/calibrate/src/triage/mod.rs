//! Auto-labelling: which images' kept boxes can stand as labels, and in what order a person should review the rest.
//!
//! [`Triage::new`] fits a rule on a profile's held-out boxes, so it needs no labels and serves any stored profile.
//! [`Triage::sort`] applies it to a batch. [`judge_unlabelled`](crate::results::judge_unlabelled) makes such a batch of a
//! results file.

mod chance;
mod error;

use std::collections::BTreeMap;

use leeway_core::order;
use leeway_core::probability::entropy_bits;
use leeway_core::statistics::mean;
use leeway_gate::detection::{Detection, Detections};
use leeway_gate::matching::Matching;
use leeway_gate::options::BudgetOptions;
use leeway_gate::profile::Profile;
use leeway_gate::{Acceptance, Budget, BudgetError, Evidence, Gate, GateRequest, KeptLabels, accepts};
use serde::Serialize;

use self::chance::{ErrorModel, GatedBox};
pub use self::error::TriageError;

/// A refusal names the least rate that holds, in steps of one over this.
const RATE_STEPS: u32 = 100;

/// A rule that accepts images, fitted for one profile and gate.
#[derive(Clone, Debug)]
pub struct Triage {
    /// The budget on errors. With none, the rule is the paper's, [`accepts`].
    pub budget: Option<ErrorBudget>,
    /// How the rule fares on the profile's labelled images; `None` if the profile can't tell.
    pub measured: Option<Acceptance>,
    model: Option<ErrorModel>,
    classes: BTreeMap<String, usize>,
}

/// An error rate of accepted images, and the limits on their chances that meet it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ErrorBudget {
    /// At most this share of the accepted images has a false box or a missed object, with 90% confidence.
    pub error_rate: f64,
    /// No accepted image has a higher chance of that.
    pub threshold: f32,
    /// Nor is their mean chance higher than this. A batch may lack the easy images that made room for the hard ones.
    pub max_mean_chance: f64,
}

/// What becomes of one image.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ImageVerdict {
    /// Whether its kept boxes stand as labels.
    pub accepted: bool,
    /// The chance that those have a false box or miss an object; `None` if the profile can't tell.
    pub error_chance: Option<f32>,
    /// The entropy in bits of its least certain box's risk, or with no box that of its chance. Review the highest first.
    pub uncertainty: f32,
}

/// The gate that picks an image's labels. A false box and a miss spoil an image alike, so under an error rate the default
/// is a `miss-cost` of 1, whatever the profile's own budget.
pub fn labelling_gate(profile: &Profile, options: BudgetOptions, error_rate: Option<f64>) -> Result<Gate, BudgetError> {
    let balanced = GateRequest { budget: Budget::MissCost(1.0), iou: profile.default.iou, per_class: false };
    profile.evidence.gate(&options.request(if error_rate.is_some() { balanced } else { profile.default })?)
}

impl Triage {
    /// With an `error_rate`, the rule accepts as many images as that allows.
    pub fn new(profile: &Profile, gate: &Gate, error_rate: Option<f64>) -> Result<Self, TriageError> {
        if let Some(rate) = error_rate.filter(|&rate| !(rate > 0.0 && rate < 1.0)) {
            return Err(TriageError::RateOutOfRange(rate));
        }
        let evidence = &profile.evidence;
        // The paper's matching leaves most false boxes unjudged.
        let labels = evidence.kept_labels(gate).filter(|_| profile.matching == Matching::Coco);
        let classes = evidence.classes.iter().cloned().zip(0..).collect();
        let Some(labels) = labels.filter(|_| evidence.scores.len() == evidence.rows.len()) else {
            let unmeasured = Self { budget: None, measured: None, model: None, classes };
            return error_rate.map_or(Ok(unmeasured), |_| Err(TriageError::NoImageErrors));
        };
        let images = held_out_images(evidence, gate);
        let (model, chances) = ErrorModel::cross_fit(evidence, gate.iou.strictest(), &images, &labels);
        let budget = error_rate.map(|rate| ErrorBudget::backed(evidence, &chances, &labels, rate)).transpose()?;
        let accepted = accepted(budget, &images, &chances);
        Ok(Self { budget, measured: Some(evidence.acceptance(&labels, &accepted)), model: Some(model), classes })
    }

    /// One verdict for each image of a batch, whose boxes this rule's profile and gate have judged.
    pub fn sort(&self, batch: &[Detections]) -> Vec<ImageVerdict> {
        let gated = |Detection { label, score, risk, keep, .. }: &Detection| {
            Some(GatedBox { class: *self.classes.get(label)?, score: *score, risk: (*risk)?, is_kept: (*keep)? })
        };
        let images: Vec<Vec<GatedBox>> =
            batch.iter().map(|image| image.detections.iter().filter_map(gated).collect()).collect();
        let chances: Vec<f32> =
            self.model.iter().flat_map(|model| images.iter().map(|boxes| model.chance(boxes))).collect();
        let verdict = |(place, accepted): (usize, bool)| {
            let error_chance = chances.get(place).copied();
            let entropy = |chance: f32| entropy_bits(&[chance, 1.0 - chance]).abs();
            let of_boxes = images[place].iter().map(|own| entropy(own.risk)).reduce(f32::max);
            ImageVerdict { accepted, error_chance, uncertainty: of_boxes.or(error_chance.map(entropy)).unwrap_or(0.0) }
        };
        accepted(self.budget, &images, &chances).into_iter().enumerate().map(verdict).collect()
    }
}

impl ErrorBudget {
    fn backed(evidence: &Evidence, chances: &[f32], labels: &[KeptLabels], asked: f64) -> Result<Self, TriageError> {
        let higher = (1..RATE_STEPS).map(|step| f64::from(step) / f64::from(RATE_STEPS)).filter(|&rate| rate > asked);
        match evidence.acceptance_threshold(chances, labels, [asked].into_iter().chain(higher)) {
            Some((error_rate, threshold)) if error_rate == asked => {
                let accepted = chances.iter().filter(|&&chance| chance <= threshold);
                let mean_chance = mean(accepted.map(|&chance| chance.into())).unwrap_or(0.0);
                Ok(Self { error_rate, threshold, max_mean_chance: mean_chance.max(error_rate) })
            }
            best => Err(TriageError::RateUnbacked {
                asked,
                best: best.map(|(rate, _)| rate),
                images: evidence.group_count(),
                unit: evidence.sampling_unit(),
            }),
        }
    }

    /// The highest of a batch's chances that is accepted. Equal chances are accepted together.
    fn threshold_in(self, chances: &[f32]) -> Option<f32> {
        let mut chances: Vec<f32> = chances.iter().copied().filter(|&chance| chance <= self.threshold).collect();
        chances.sort_by_cached_key(|&chance| order::rising(chance));
        let mut spare = 0.0;
        let affordable = chances.chunk_by(f32::eq).take_while(|tied| {
            spare += (self.max_mean_chance - f64::from(tied[0])) * tied.len() as f64;
            spare >= -1e-9
        });
        affordable.last().map(|tied| tied[0])
    }
}

fn accepted(budget: Option<ErrorBudget>, images: &[Vec<GatedBox>], chances: &[f32]) -> Vec<bool> {
    match budget.map(|budget| budget.threshold_in(chances)) {
        Some(threshold) => chances.iter().map(|&chance| Some(chance) <= threshold).collect(),
        None => images.iter().map(|boxes| accepts(boxes.iter().map(|own| Some(own.is_kept)))).collect(),
    }
}

fn held_out_images(evidence: &Evidence, gate: &Gate) -> Vec<Vec<GatedBox>> {
    let mut images = vec![Vec::new(); evidence.images];
    for (row, &score) in evidence.rows.iter().zip(&evidence.scores) {
        let class = row.class as usize;
        if evidence.judges(class) {
            let is_kept = gate.keeps(&evidence.classes[class], row.risk);
            images[row.image as usize].push(GatedBox { class, score, risk: row.risk, is_kept });
        }
    }
    images
}
