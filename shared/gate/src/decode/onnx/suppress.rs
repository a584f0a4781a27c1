//! From proposals to candidates: non-maximum suppression, and what the suppressed boxes say of those that stay.

use leeway_core::probability::{entropy_bits, logit, softmax};

use super::rows::Proposal;
use super::{Layout, Letterbox, Recipe};
use crate::candidate::{Candidate, Candidates, own_first};
use crate::views::Vote;

/// At most this many candidates an image, as in Ultralytics.
const MAX_CANDIDATES: usize = 300;
/// A proposal votes on a candidate that it overlaps this much.
const VOTING_IOU: f32 = 0.5;

impl Recipe {
    /// Every proposal of a view's [`Self::table`].
    pub fn votes(&self, table: &[f32], letterbox: &Letterbox) -> Vec<Vote> {
        let vote = |Proposal { class, score, bbox, .. }| Vote { class, score, bbox: letterbox.to_picture(bbox) };
        self.proposals(table).into_iter().map(vote).collect()
    }

    /// The candidates above the score floor, from a [`Self::table`].
    pub fn candidates(&self, table: &[f32], letterbox: &Letterbox) -> Candidates {
        let mut proposals = self.proposals(table);
        proposals.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut kept: Vec<&Proposal<'_>> = Vec::new();
        for proposal in proposals.iter().take_while(|proposal| proposal.score >= self.score_floor) {
            let is_suppressed = kept
                .iter()
                .any(|better| better.class == proposal.class && better.bbox.iou(proposal.bbox) > self.nms_iou);
            if !is_suppressed && kept.len() < MAX_CANDIDATES {
                kept.push(proposal);
            }
        }
        let candidate = |proposal: &Proposal<'_>| {
            let probabilities = match self.layout {
                _ if proposal.probabilities.len() < 2 => Vec::new(),
                Layout::Detr => own_first(proposal.probabilities.to_vec(), proposal.class),
                // The paper's entropy of a detector that scores each class apart is that of the softmax of its logits.
                _ => own_first(
                    softmax(&proposal.probabilities.iter().map(|&p| logit(p)).collect::<Vec<_>>()),
                    proposal.class,
                ),
            };
            let deviation_px = std::array::from_fn(|edge| proposal.deviation_px[edge] * letterbox.factors()[edge % 2]);
            Candidate {
                class: proposal.class,
                score: proposal.score,
                bbox: letterbox.to_picture(proposal.bbox),
                entropy: if probabilities.is_empty() {
                    entropy_bits(&[proposal.score, 1.0 - proposal.score])
                } else {
                    entropy_bits(&probabilities)
                },
                signals: signals(proposal, &proposals),
                probabilities,
                deviation_px: self.deviations.map(|_| deviation_px),
                ..Candidate::default()
            }
        };
        Candidates {
            size: Some(letterbox.picture),
            items: kept.into_iter().map(candidate).filter(|item| item.bbox.area() > 0.0).collect(),
        }
    }
}

/// The parts of the score, and the votes: how many, how strong, how far each edge spreads among them and how far it
/// lies from their mean, and how strong those for other classes are. Stored profiles depend on this list.
fn signals(this: &Proposal<'_>, proposals: &[Proposal<'_>]) -> Vec<f32> {
    let near: Vec<&Proposal<'_>> = proposals.iter().filter(|other| other.bbox.iou(this.bbox) >= VOTING_IOU).collect();
    let (votes, rivals): (Vec<&Proposal<'_>>, Vec<&Proposal<'_>>) =
        near.into_iter().partition(|other| other.class == this.class);
    let total = votes.iter().map(|vote| vote.score).sum::<f32>().max(this.score);
    let average =
        |of: &dyn Fn(&Proposal<'_>) -> f32| votes.iter().map(|vote| vote.score * of(vote)).sum::<f32>() / total;
    let offset =
        |vote: &Proposal<'_>, edge: usize| (vote.bbox.0[edge] - this.bbox.0[edge]) / this.bbox.edge_scales()[edge];
    let runner_up = this
        .probabilities
        .iter()
        .enumerate()
        .filter(|&(class, _)| class != this.class)
        .map(|(_, &p)| p)
        .fold(0.0, f32::max);
    let log = |x: f32| (x + 0.005).ln();
    let mut signals = vec![
        logit(this.objectness),
        logit(this.score / this.objectness),
        log(runner_up),
        (votes.len() as f32).ln_1p(),
        total.ln(),
    ];
    signals.extend([
        average(&|vote| vote.score) / this.score,
        log(1.0 - average(&|vote| vote.bbox.iou(this.bbox)).min(1.0)),
    ]);
    signals.extend([
        log(rivals.iter().map(|rival| rival.score).sum()),
        votes.get(1).map_or(0.0, |second| second.score / this.score),
    ]);
    signals.extend((0..4).map(|edge| log(average(&|vote| offset(vote, edge).powi(2)).sqrt())));
    signals.extend((0..4).map(|edge| log(average(&|vote| offset(vote, edge)).abs())));
    signals
}
