//! Results that were saved with a higher score cut than the calibration's, and the gate that is right for them.

use std::borrow::Cow;
use std::collections::BTreeSet;

use leeway_core::probability::logit;
use leeway_core::statistics::{mean, quantile};
use serde::Serialize;

use crate::budget::evidence::KEEP_ALL;
use crate::budget::{Budget, BudgetError, Evidence, Gate, HeldOutBox};
use crate::candidate::Candidate;
use crate::profile::Profile;
use crate::profile::method::GateMethod;
use crate::profile::risk::{Platt, share_false};

/// Fewer distinct views may all score high by luck.
const MIN_VIEWS: usize = 10;
/// The most chance that images like the calibration's would have no box under the batch's lowest score.
const MAX_CHANCE: f64 = 1e-3;
/// A cut that takes a smaller share of the held-out boxes is where the calibration's own was, near enough.
pub(crate) const MIN_BOXES_LOST: f64 = 0.02;
/// The edge is this lowest share of the held-out boxes above the cut.
const EDGE_SHARE: f64 = 0.1;
/// The batch must be at least this dense at the edge, relative to the held-out boxes.
const MIN_EDGE_DENSITY: f64 = 1.0 / 3.0;
/// Another mix of scenes can thin all the low scores. So a batch with [`MIN_NEAR_BOXES`] in this lowest share may instead
/// be compared within that alone, where it must be [`MIN_NEAR_EDGE_DENSITY`] as dense at the edge.
const NEAR_SHARE: f64 = 0.3;
const MIN_NEAR_BOXES: f64 = 50.0;
const MIN_NEAR_EDGE_DENSITY: f64 = 0.6;

/// A batch's score cut, and what it does to the profile's held-out boxes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ScoreCut {
    /// The batch's lowest score.
    pub score: f32,
    /// The share of the held-out boxes that score less.
    pub boxes_lost: f64,
    /// The same share of the correct ones.
    pub correct_lost: f64,
    /// What became of the gate.
    pub effect: CutEffect,
    /// The budget that the gate was set anew for.
    #[serde(skip)]
    pub budget: Budget,
    /// Whether the risks now follow the score, in place of the profile's own method.
    #[serde(skip)]
    pub is_reranked: bool,
}

/// What a score cut does to a gate.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CutEffect {
    /// A new threshold meets the budget.
    Holds,
    /// The cut alone takes more correct boxes than `keep` allows, overall or in a class, so the gate takes no more.
    KeepsAll,
    /// The held-out boxes above the cut can't back the budget.
    Unbacked(#[serde(skip)] BudgetError),
}

/// A profile and its gate, as they apply to one batch.
pub struct Adapted<'a> {
    /// After a cut it ranks by the score, and holds only the evidence above the cut.
    pub profile: Cow<'a, Profile>,
    /// The given one if there is no cut, or if the budget is [unbacked](CutEffect::Unbacked).
    pub gate: Gate,
    /// The cut, if the batch shows one.
    pub cut: Option<ScoreCut>,
}

impl Profile {
    /// Looks for a cut in a results file's boxes, which are given image by image, and sets `gate` anew if it finds one.
    pub fn adapted<'c>(
        &self,
        gate: &Gate,
        images: impl Iterator<Item = impl Iterator<Item = &'c Candidate>>,
    ) -> Adapted<'_> {
        let judged = images.map(|image| image.filter(|item| self.evidence.judges(item.class)).collect());
        let found = self.results.as_ref().and_then(|_| self.evidence.find_cut(&judged.collect::<Vec<_>>()));
        // With no cut, 0 takes no box.
        self.after_cut(gate, found.unwrap_or(0.0))
    }

    /// Sets `gate` anew for results with no box under this probability, unless that is the calibration's own cut.
    pub fn after_cut(&self, gate: &Gate, score: f32) -> Adapted<'_> {
        let Some(boxes_lost) = self.evidence.boxes_lost(score) else {
            return Adapted { profile: Cow::Borrowed(self), gate: gate.clone(), cut: None };
        };
        let mut profile = self.ranked_by_score();
        let rows = std::mem::take(&mut profile.evidence.rows);
        let scores = &self.evidence.scores;
        let rows = || rows.iter().zip(scores).map(|(&row, &own)| (row, own));
        let is_correct = |row: &HeldOutBox| row.is_correct(gate.iou.indices().start) == Some(true);
        let correct = || rows().filter(|(row, _)| is_correct(row));
        (profile.evidence.rows, profile.evidence.scores) = rows().filter(|row| row.1 >= score).unzip();

        // `keep` is a share of all correct boxes, so those under the cut count as removed by every threshold but the last.
        let is_keep = matches!(gate.budget, Budget::Keep(_));
        let refitted = if is_keep {
            let rows = rows().map(|(row, own)| if own < score { HeldOutBox { risk: KEEP_ALL, ..row } } else { row });
            Evidence { rows: rows.collect(), ..self.evidence.clone() }.gate(&gate.request())
        } else {
            profile.evidence.gate(&gate.request())
        };
        let (gate, effect) = match refitted {
            Ok(new) => {
                let needs_lost = |(row, own): (HeldOutBox, f32)| {
                    own < score && new.keeps(&self.evidence.classes[row.class as usize], KEEP_ALL)
                };
                let effect = if is_keep && correct().any(needs_lost) { CutEffect::KeepsAll } else { CutEffect::Holds };
                (Gate { held_out: profile.evidence.outcome(&new), keep_unjudged: gate.keep_unjudged, ..new }, effect)
            }
            Err(why) => (gate.clone(), CutEffect::Unbacked(why)),
        };
        let correct_lost = mean(correct().map(|row| f64::from(row.1 < score))).unwrap_or_default();
        let is_reranked = self.method != GateMethod::Score;
        let cut = ScoreCut {
            score: self.own_score(score),
            boxes_lost,
            correct_lost,
            effect,
            budget: gate.budget,
            is_reranked,
        };
        Adapted { profile: Cow::Owned(profile), gate, cut: Some(cut) }
    }

    /// The other methods read a box's neighbours, so a cut changes the risks of the boxes that it leaves. A score stays.
    fn ranked_by_score(&self) -> Self {
        let mut profile = Self { method: GateMethod::Score, ..self.clone() };
        if self.method != GateMethod::Score {
            let log_odds = || self.evidence.scores.iter().map(|&score| -logit(score));
            let rows =
                log_odds().zip(&self.evidence.rows).filter_map(|(x, row)| Some((x, share_false(row.verdict())?)));
            let platt = Platt::fit(&rows.collect::<Vec<_>>());
            profile.evidence.rows.iter_mut().zip(log_odds()).for_each(|(row, x)| row.risk = platt.risk(x));
            profile.scaling.platt = platt;
        }
        profile
    }
}

impl Evidence {
    /// The share of the held-out boxes that a cut at this score takes, unless it is trifling.
    fn boxes_lost(&self, cut: f32) -> Option<f64> {
        let held_out = self.rows.iter().zip(&self.scores).filter(|(row, _)| self.judges(row.class as usize));
        mean(held_out.map(|(_, &score)| f64::from(score < cut))).filter(|&share| share >= MIN_BOXES_LOST)
    }

    /// The batch's lowest score, if neither luck nor easier images explain it.
    fn find_cut(&self, batch: &[Vec<&Candidate>]) -> Option<f32> {
        let weakest = || batch.iter().filter_map(|image| image.iter().min_by(|a, b| a.score.total_cmp(&b.score)));
        let lowest = weakest().map(|item| item.score).reduce(f32::min)?;
        let held_out = || self.rows.iter().zip(&self.scores).filter(|(row, _)| self.judges(row.class as usize));
        self.boxes_lost(lowest)?;

        let mut reaches_under = vec![None; self.images];
        held_out().for_each(|(row, &score)| *reaches_under[row.image as usize].get_or_insert(false) |= score < lowest);
        let [lower, images] =
            [reaches_under.iter().filter(|it| **it == Some(true)).count(), reaches_under.iter().flatten().count()];
        let views = weakest().copied().map(view).collect::<BTreeSet<_>>().len();
        let chance = chance_of_no_lower(lower, images, views as f64);

        let above: Vec<f32> = held_out().map(|(_, &score)| score).filter(|&score| score >= lowest).collect();
        let scores: Vec<f32> = batch.iter().flatten().map(|item| item.score).collect();
        (views >= MIN_VIEWS && chance <= MAX_CHANCE && has_sharp_edge(&scores, &above)?).then_some(lowest)
    }
}

/// A rank test on each image's lowest score. It bounds the chance that `lower` of the labelled `images` reach under all
/// of so many new `views`, if those are like them.
pub(crate) fn chance_of_no_lower(lower: usize, images: usize, views: f64) -> f64 {
    (1.0 - lower as f64 / (images as f64 + views)).powf(views)
}

/// A cut leaves a sharp lower edge, where easier images leave a thin tail. `held_out` has no score under the batch's lowest.
fn has_sharp_edge(batch: &[f32], held_out: &[f32]) -> Option<bool> {
    let counts = |share: f64| {
        let top = quantile(held_out.to_vec(), share)?;
        Some([batch, held_out].map(|scores| scores.iter().filter(|&&score| score <= top).count() as f64))
    };
    let edge = counts(EDGE_SHARE)?;
    let near = counts(NEAR_SHARE)?;
    let all = [batch.len() as f64, held_out.len() as f64];
    let density = |within: [f64; 2]| (edge[0] / within[0]) / (edge[1] / within[1]);
    Some(density(all) >= MIN_EDGE_DENSITY || near[0] >= MIN_NEAR_BOXES && density(near) >= MIN_NEAR_EDGE_DENSITY)
}

/// A box's class, size in octaves, and place on a grid of that size. The frames of a video show one object in few views.
fn view(item: &Candidate) -> (usize, i32, [i32; 2]) {
    let octave = item.bbox.width().max(item.bbox.height()).max(1.0).log2().ceil();
    (item.class, octave as i32, item.bbox.center().map(|place| (place / octave.exp2()).floor() as i32))
}

impl ScoreCut {
    /// The lowest score lies a little above the cut, which is mostly a number of two digits.
    pub(crate) fn rounded(&self) -> f64 {
        let scale = 10_f64.powi(1 - f64::from(self.score).abs().max(1e-6).log10().floor() as i32);
        (f64::from(self.score) * scale + 1e-3).floor() / scale
    }
}
