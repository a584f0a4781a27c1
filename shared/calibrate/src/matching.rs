//! Which candidates are correct: by COCO's matching, or by that of the failure-recognition paper.

use leeway_core::bbox::BBox;
use leeway_gate::IouLevels;
use leeway_gate::candidate::Candidate;
use leeway_gate::matching::MatchResult;

use crate::labels::{ANY_CLASS, Object, Role};

/// COCO's matching: one to one within a class, by falling score, with regions to ignore.
///
/// It judges one image's candidates, which are by falling score and share their class numbers with `objects`.
pub fn judge(candidates: &[Candidate], objects: &[Object]) -> Vec<MatchResult> {
    let mut taken = vec![0_u16; objects.len()];
    let verdict = |candidate: &Candidate| {
        let same_class = || objects.iter().enumerate().filter(|(_, object)| object.class == candidate.class);
        let overlaps: Vec<(usize, f32)> = (same_class().filter(|(_, object)| object.is_truth()))
            .map(|(index, object)| (index, candidate.bbox.iou(object.bbox)))
            .filter(|&(_, iou)| iou >= 0.5)
            .collect();
        let on_ignored =
            objects.iter().filter(|object| !object.is_truth() && [candidate.class, ANY_CLASS].contains(&object.class));
        let overlap = |object: &Object| match object.role {
            Role::Difficult => candidate.bbox.iou(object.bbox),
            _ => candidate.bbox.share_inside(object.bbox),
        };
        let on_ignored = on_ignored.map(overlap).fold(0.0, f32::max);
        let mut verdict = MatchResult::default();
        for level in IouLevels::ALL.indices() {
            let (least, bit) = (IouLevels::iou(level) as f32, 1 << level);
            let free = overlaps.iter().filter(|&&(index, iou)| iou >= least && taken[index] & bit == 0);
            if let Some(&(index, _)) = free.max_by(|a, b| a.1.total_cmp(&b.1)) {
                taken[index] |= bit;
                verdict.correct |= bit;
                if level == 0 {
                    verdict.truth = Some(objects[index].bbox);
                }
            } else if on_ignored >= least {
                verdict.ignored |= bit;
            }
        }
        verdict
    };
    candidates.iter().map(verdict).collect()
}

/// For each box in turn, the nearest true box not yet taken whose centre is within `reach_px` of its own.
pub fn match_centers(boxes: &[BBox], truths: &[BBox], reach_px: f32) -> Vec<Option<BBox>> {
    let mut free = truths.to_vec();
    let nearest = |bbox: &BBox| {
        let distances = free.iter().map(|truth| bbox.center_distance(*truth)).enumerate();
        let (index, _) = distances.filter(|&(_, distance)| distance <= reach_px).min_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(free.remove(index))
    };
    boxes.iter().map(nearest).collect()
}

/// The paper's pairs: each true object with the place of the box that overlaps it best, whatever that box's class.
/// An object that no box overlaps is left out.
pub fn best_boxes<'a>(candidates: &'a [Candidate], objects: &'a [Object]) -> impl Iterator<Item = (usize, &'a Object)> {
    objects.iter().filter(|object| object.is_truth()).filter_map(|object| {
        let overlaps = candidates.iter().map(|candidate| candidate.bbox.iou(object.bbox)).enumerate().rev();
        Some((overlaps.filter(|&(_, iou)| iou > 0.0).max_by(|a, b| a.1.total_cmp(&b.1))?.0, object))
    })
}

/// The paper's matching: only the boxes of [`best_boxes`] are judged, so those on background and duplicates are neither
/// correct nor false. A box that is the best of several objects is correct if it is for any.
pub fn judge_as_the_paper(candidates: &[Candidate], objects: &[Object]) -> Vec<MatchResult> {
    let mut verdicts = vec![MatchResult { ignored: u16::MAX, ..MatchResult::default() }; candidates.len()];
    for (place, object) in best_boxes(candidates, objects) {
        let (candidate, verdict) = (&candidates[place], &mut verdicts[place]);
        let iou = if candidate.class == object.class { candidate.bbox.iou(object.bbox) } else { 0.0 };
        let reached = IouLevels::ALL.indices().filter(|&level| iou >= IouLevels::iou(level) as f32);
        let correct = reached.fold(0, |bits, level| bits | 1 << level);
        verdict.ignored = 0;
        if correct > verdict.correct {
            (verdict.correct, verdict.truth) = (correct, Some(object.bbox));
        }
    }
    verdicts
}
