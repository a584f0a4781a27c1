//! The budgets on what is missed. Each is `keep` with more trials: the objects, or the images, that no box found.
//!
//! A box's verdict is from matching all of its image's boxes. Removing some can only free objects for the rest, so a kept
//! box that is correct stays so when the kept ones are matched alone. The recall here is thus a lower bound on that one.

use super::{Budget, BudgetError, Evidence, Gate, GateRequest, HeldOutBox};
use crate::matching::LooseLevels;

impl Evidence {
    /// Refuses a request for which a stored profile lacks the evidence.
    pub fn check_covers(&self, request: &GateRequest) -> Result<(), BudgetError> {
        if request.iou.is_loose() && !self.has_loose_levels {
            return Err(BudgetError::NoLooseLevels);
        }
        let has_objects = self.has_object_counts() && (!request.per_class || self.has_object_classes());
        if request.budget.counts_misses() && !has_objects {
            return Err(BudgetError::NoObjects(*request));
        }
        Ok(())
    }

    /// Whether it records how many objects each image holds.
    pub fn has_object_counts(&self) -> bool {
        self.objects_by_image.len() == self.images
    }

    pub(super) fn has_object_classes(&self) -> bool {
        self.objects_by_image.iter().try_fold(self.object_classes.len(), |left, &own| left.checked_sub(own)) == Some(0)
    }

    /// Each true object's image and class.
    pub(super) fn labelled_objects(&self) -> impl Iterator<Item = (usize, usize)> {
        let counts = self.objects_by_image.iter().enumerate();
        counts.flat_map(|(image, &count)| std::iter::repeat_n(image, count)).zip(self.object_classes.iter().copied())
    }

    /// How many things the budget wants found in each image, in one class or in all. Empty if it counts no misses.
    pub(super) fn targets(&self, budget: Budget, class: Option<usize>) -> Vec<usize> {
        let mut targets = if budget.counts_misses() { self.objects_by_image.clone() } else { return Vec::new() };
        if let Some(class) = class {
            targets.fill(0);
            self.labelled_objects().filter(|object| object.1 == class).for_each(|(image, _)| targets[image] += 1);
        }
        if let Budget::ImageRecall(_) = budget {
            targets.iter_mut().for_each(|count| *count = usize::from(*count > 0));
        }
        targets
    }

    /// Of the images that hold an object, the share in which `gate` keeps a box.
    pub(super) fn image_recall(&self, gate: &Gate) -> Option<f64> {
        let mut unfound = self.targets(Budget::ImageRecall(1.0), None);
        let all: usize = unfound.iter().sum();
        if all == 0 {
            return None;
        }
        let kept = self.judged_rows().filter(|row| gate.keeps(&self.classes[row.class as usize], row.risk));
        kept.for_each(|row| unfound[row.image as usize] = 0);
        Some(1.0 - unfound.iter().sum::<usize>() as f64 / all as f64)
    }
}

/// The least risky box of each image that has a target, marked as correct: the image has a kept box just when that one
/// is kept. `rows` are by rising risk.
pub(super) fn first_of_each_image(rows: &[HeldOutBox], targets: &[usize]) -> Vec<HeldOutBox> {
    let mut unfound = targets.to_vec();
    let firsts = rows.iter().filter(|row| std::mem::take(&mut unfound[row.image as usize]) > 0);
    let loose = LooseLevels { correct: u8::MAX, ignored: 0 };
    firsts.map(|&row| HeldOutBox { correct: u16::MAX, ignored: 0, loose, ..row }).collect()
}

/// How many of each image's targets have no correct box among `rows` at this level.
pub(super) fn unfound(rows: &[HeldOutBox], targets: &[usize], level: isize) -> Vec<usize> {
    let mut unfound = targets.to_vec();
    for row in rows.iter().filter(|row| row.is_correct(level) == Some(true)) {
        if let Some(count) = unfound.get_mut(row.image as usize) {
            *count = count.saturating_sub(1);
        }
    }
    unfound
}
