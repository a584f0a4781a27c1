//! An image's chance that its kept boxes, as labels, have a false box or miss an object.
//!
//! Independent boxes would be all right with probability `exp(-hazard)`, where each kept box adds to the hazard by its
//! chance of being false, and each rejected one by its chance of being correct. A ridge logistic regression corrects that
//! for dependence, and for the objects that get no box. Those go with the number of boxes, and with their classes.

use leeway_core::adam::Adam;
use leeway_core::probability::{logit, sigmoid};
use leeway_gate::profile::risk::Platt;
use leeway_gate::{Evidence, KeptLabels};

use crate::split::FOLDS;

/// How many of an image's features aren't classes. The first is the constant.
const SIGNALS: usize = 8;
/// The precision of each weight's Gaussian prior.
const RIDGE: f32 = 1.0;
/// Keeps the logarithm of an empty sum finite.
const MIN_HAZARD: f32 = 0.01;
/// Chances stay this far from 0 and 1, since a chance of 1 means that nothing is known.
const MIN_CHANCE: f32 = 1e-5;
const STEPS: usize = 300;
const PEAK_RATE: f32 = 0.2;

/// What is read of one judged box.
#[derive(Clone, Copy, Debug)]
pub(super) struct GatedBox {
    pub class: usize,
    pub score: f32,
    pub risk: f32,
    pub is_kept: bool,
}

/// The fitted model.
#[derive(Clone, Debug)]
pub(super) struct ErrorModel {
    /// From a box's risk to its chance of being false at the gate's level.
    at_level: Platt,
    /// For the signals, and then for each class.
    weights: Vec<f32>,
    /// The chance that an image with no box holds an object.
    blank: f32,
}

struct Features {
    /// The log-odds before any correction.
    baseline: f32,
    signals: [f32; SIGNALS],
    /// The places of the weights of the classes that have a box.
    classes: Vec<usize>,
}

impl ErrorModel {
    /// Also gives each image's chance by a fit that didn't see its group. `images` and `labels` are those of `evidence`.
    pub fn cross_fit(
        evidence: &Evidence,
        level: isize,
        images: &[Vec<GatedBox>],
        labels: &[KeptLabels],
    ) -> (Self, Vec<f32>) {
        let verdicts =
            evidence.judged_rows().filter_map(|row| Some((logit(row.risk), f64::from(!row.is_correct(level)?))));
        let at_level = Platt::fit(&verdicts.collect::<Vec<_>>());
        let features: Vec<Option<Features>> = images.iter().map(|boxes| Features::of(boxes, at_level)).collect();

        // Blank images share one chance in every fold, so that they are accepted together, as new ones will be. One more
        // image that is wrong makes that chance 1 where none was labelled.
        let blanks = || features.iter().zip(labels).filter(|(own, _)| own.is_none());
        let blank = (blanks().filter(|(_, own)| own.have_error()).count() + 1) as f32 / (blanks().count() + 1) as f32;

        let fold = |image: usize| evidence.group_of_image(image) % FOLDS;
        let width = SIGNALS + evidence.classes.len();
        let fits: [Vec<f32>; FOLDS] = std::array::from_fn(|left_out| {
            let seen = (0..images.len()).filter(|&image| fold(image) != left_out);
            let rows = seen.filter_map(|image| Some((features[image].as_ref()?, labels[image].have_error())));
            fit(&rows.collect::<Vec<_>>(), width)
        });
        let held_out = features
            .iter()
            .enumerate()
            .map(|(image, own)| own.as_ref().map_or(blank, |own| own.chance(&fits[fold(image)])));
        // A fit on all the images would be more confident than the folds', on which the threshold is set.
        let weights = (0..width).map(|place| fits.iter().map(|own| own[place]).sum::<f32>() / FOLDS as f32);
        (Self { at_level, weights: weights.collect(), blank }, held_out.collect())
    }

    /// Of an image with these boxes.
    pub fn chance(&self, boxes: &[GatedBox]) -> f32 {
        Features::of(boxes, self.at_level).map_or(self.blank, |own| own.chance(&self.weights))
    }
}

impl Features {
    /// `None` of an image with no box.
    fn of(boxes: &[GatedBox], at_level: Platt) -> Option<Self> {
        let mut hazards = [0.0_f32; 2];
        let mut counts = [0.0_f32; 2];
        let mut kept_doubt = 0.0;
        for own in boxes {
            let chance_false = at_level.risk(logit(own.risk));
            let chance_right = if own.is_kept { 1.0 - chance_false } else { chance_false };
            hazards[usize::from(own.is_kept)] -= chance_right.ln();
            counts[usize::from(own.is_kept)] += 1.0;
            kept_doubt += f32::from(own.is_kept) * (1.0 - own.score).max(0.0);
        }
        let log = |sum: f32| (sum + MIN_HAZARD).ln();
        let baseline = log(hazards[0] + hazards[1]);
        let [rejected, kept] = counts;
        let signals = [
            1.0,
            baseline,
            log(hazards[0]),
            log(hazards[1]),
            log(kept_doubt),
            rejected.ln_1p(),
            kept.ln_1p(),
            f32::from(kept == 0.0),
        ];
        let mut classes: Vec<usize> = boxes.iter().map(|own| SIGNALS + own.class).collect();
        classes.sort_unstable();
        classes.dedup();
        (!boxes.is_empty()).then_some(Self { baseline, signals, classes })
    }

    fn chance(&self, weights: &[f32]) -> f32 {
        let of_signals: f32 = self.signals.iter().zip(weights).map(|(signal, weight)| signal * weight).sum();
        let of_classes: f32 = self.classes.iter().map(|&place| weights[place]).sum();
        sigmoid(self.baseline + of_signals + of_classes).clamp(MIN_CHANCE, 1.0 - MIN_CHANCE)
    }
}

/// The weights of greatest posterior, by full-batch Adam. A row is an image, and whether it has an error.
fn fit(rows: &[(&Features, bool)], width: usize) -> Vec<f32> {
    let mut weights = vec![0.0; width];
    let mut gradient = vec![0.0; width];
    let mut adam = Adam::new(width, STEPS, PEAK_RATE, 0.0);
    for _ in 0..STEPS {
        // The constant has no prior.
        gradient.iter_mut().zip(&weights).skip(1).for_each(|(slope, weight)| *slope = RIDGE * weight);
        for &(features, has_error) in rows {
            let residual = features.chance(&weights) - f32::from(has_error);
            gradient.iter_mut().zip(features.signals).for_each(|(slope, signal)| *slope += residual * signal);
            features.classes.iter().for_each(|&place| gradient[place] += residual);
        }
        adam.update(&mut weights, &mut gradient);
    }
    weights
}
