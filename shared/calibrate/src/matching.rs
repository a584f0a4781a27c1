//! Which candidates are correct: by COCO's matching, or by that of the failure-recognition paper.

use leeway_core::bbox::BBox;
use leeway_gate::IouLevels;
use leeway_gate::candidate::{Candidate, Candidates};
use leeway_gate::matching::MatchResult;
use leeway_gate::profile::estimator::long_side;

use crate::labels::{ANY_CLASS, Object, Role};

/// A centre is found when it lies within this share of the image's long side of a true one: 16 px at 640.
pub const CENTER_REACH: f32 = 16.0 / 640.0;

/// COCO's matching: one to one within a class, by falling score, with regions to ignore.
///
/// It judges one image's candidates, which are by falling score and share their class numbers with `objects`.
pub fn judge(candidates: &[Candidate], objects: &[Object]) -> Vec<MatchResult> {
    judge_and_pair(candidates, objects, |_, _, _| ())
}

/// As [`judge`], and calls `on_pair(level, candidate, object)` with the places of each correct box and its object.
pub(crate) fn judge_and_pair(
    candidates: &[Candidate],
    objects: &[Object],
    mut on_pair: impl FnMut(isize, usize, usize),
) -> Vec<MatchResult> {
    let levels = IouLevels::WITH_LOOSE.indices();
    let loosest = IouLevels::iou(levels.start) as f32;
    let mut taken = vec![0_u32; objects.len()];
    let verdict = |(place, candidate): (usize, &Candidate)| {
        let same_class = || objects.iter().enumerate().filter(|(_, object)| object.class == candidate.class);
        let overlaps: Vec<(usize, f32)> = (same_class().filter(|(_, object)| object.is_truth()))
            .map(|(index, object)| (index, candidate.bbox.iou(object.bbox)))
            .filter(|&(_, iou)| iou >= loosest)
            .collect();
        let on_ignored =
            objects.iter().filter(|object| !object.is_truth() && [candidate.class, ANY_CLASS].contains(&object.class));
        let overlap = |object: &Object| match object.role {
            Role::Difficult => candidate.bbox.iou(object.bbox),
            _ => candidate.bbox.share_inside(object.bbox),
        };
        let on_ignored = on_ignored.map(overlap).fold(0.0, f32::max);
        let mut verdict = MatchResult::default();
        let most = overlaps.iter().fold(on_ignored, |most, &(_, iou)| most.max(iou));
        let reached = levels.clone().map(|level| (level, IouLevels::iou(level) as f32));
        for (level, least) in reached.take_while(|&(_, least)| least <= most) {
            let bit = 1 << (level - levels.start);
            let free = overlaps.iter().filter(|&&(index, iou)| iou >= least && taken[index] & bit == 0);
            if let Some(&(index, _)) = free.max_by(|a, b| a.1.total_cmp(&b.1)) {
                taken[index] |= bit;
                verdict.set_correct(level);
                on_pair(level, place, index);
                if level == 0 {
                    verdict.truth = Some(objects[index].bbox);
                }
            } else if on_ignored >= least {
                verdict.set_ignored(level);
            }
        }
        verdict
    };
    candidates.iter().enumerate().map(verdict).collect()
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

/// One image's candidates of the class that is located by its centre, each with the true box within [`CENTER_REACH`].
#[derive(Clone, Debug, Default)]
pub(crate) struct CenterMatches(Vec<(usize, BBox)>);

impl CenterMatches {
    /// There are none without such a class, or without the image's size.
    pub fn new(found: &Candidates, objects: &[Object], center_class: Option<usize>) -> Self {
        let Some((class, size)) = center_class.zip(found.size) else { return Self::default() };
        let own = found.items.iter().enumerate().filter(|(_, item)| item.class == class);
        let (places, boxes): (Vec<usize>, Vec<BBox>) = own.map(|(place, item)| (place, item.bbox)).unzip();
        let truths = objects.iter().filter(|object| object.class == class && object.is_truth());
        let truths: Vec<BBox> = truths.map(|object| object.bbox).collect();
        let nearest = match_centers(&boxes, &truths, CENTER_REACH * long_side(size));
        Self(places.into_iter().zip(nearest).filter_map(|(place, truth)| Some((place, truth?))).collect())
    }

    /// The true box that candidate `index` found.
    pub fn truth(&self, index: usize) -> Option<BBox> {
        self.0.iter().find(|(place, _)| *place == index).map(|&(_, truth)| truth)
    }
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
        let candidate = &candidates[place];
        let verdict = &mut verdicts[place];
        let iou = if candidate.class == object.class { candidate.bbox.iou(object.bbox) } else { 0.0 };
        let before = verdict.correct;
        let reached = IouLevels::WITH_LOOSE.indices().filter(|&level| iou >= IouLevels::iou(level) as f32);
        reached.for_each(|level| verdict.set_correct(level));
        verdict.ignored = 0;
        if verdict.correct > before {
            verdict.truth = Some(object.bbox);
        }
    }
    verdicts
}
