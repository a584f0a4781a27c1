//! Which candidates are correct: COCO's matching, one to one, by falling score, with regions to ignore.

use crate::bbox::BBox;
use crate::candidate::Candidate;
use crate::gate::IouLevels;
use crate::labels::Object;

/// One candidate's fate at each of COCO's ten IoU levels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Verdict {
    /// Bit `i` is set if it is correct at level `i`.
    pub correct: u16,
    /// Bit `i` is set if it is neither correct nor false there.
    pub ignored: u16,
    /// The true box that it has at IoU 0.5.
    pub truth: Option<BBox>,
}

impl Verdict {
    /// Whether it is correct at this level; `None` if it is ignored there.
    pub fn is_correct(self, level: usize) -> Option<bool> {
        (self.ignored >> level & 1 == 0).then_some(self.correct >> level & 1 == 1)
    }
}

/// Judges one image's candidates, which are by falling score and share their class numbers with `objects`.
pub fn judge(candidates: &[Candidate], objects: &[Object]) -> Vec<Verdict> {
    let mut taken = vec![0_u16; objects.len()];
    let verdict = |candidate: &Candidate| {
        let same_class = || objects.iter().enumerate().filter(|(_, object)| object.class == candidate.class);
        let overlaps: Vec<(usize, f32)> = (same_class().filter(|(_, object)| !object.ignore))
            .map(|(index, object)| (index, candidate.bbox.iou(object.bbox)))
            .filter(|&(_, iou)| iou >= 0.5)
            .collect();
        let on_ignored = same_class().filter(|(_, object)| object.ignore);
        let on_ignored = on_ignored.map(|(_, object)| candidate.bbox.share_inside(object.bbox)).fold(0.0, f32::max);
        let mut verdict = Verdict::default();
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
