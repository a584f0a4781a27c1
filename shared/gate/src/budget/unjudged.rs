//! Classes that a profile's labels lack. None of their boxes was checked, so they get no risk, verdict or error bars.

use super::{Evidence, Gate, HeldOutBox};
use crate::matching::Matching;

impl Evidence {
    /// Whether the labels covered the class at this place. A place past the classes is a category that is new.
    pub fn judges(&self, class: usize) -> bool {
        class < self.classes.len() && self.unjudged.as_ref().is_none_or(|all| all.binary_search(&class).is_err())
    }

    /// The rows of the classes that the labels covered.
    pub fn judged_rows(&self) -> impl Iterator<Item = &HeldOutBox> {
        self.rows.iter().filter(|row| self.judges(row.class as usize))
    }

    /// [`Self::unjudged`] for a profile that doesn't store it: the classes whose every box is ignored at every level.
    pub fn infer_unjudged(&self, matching: Matching) -> Vec<usize> {
        let mut is_ignored = vec![None; self.classes.len()];
        for row in &self.rows {
            *is_ignored[row.class as usize].get_or_insert(true) &= row.ignored == u16::MAX;
        }
        // Labels that lack one class may lack those with no box too. The paper's matching also ignores boxes of
        // labelled classes, so there one ignored class shows nothing of the others.
        let lacks_some = matching == Matching::Coco && is_ignored.contains(&Some(true));
        (0..is_ignored.len()).filter(|&class| is_ignored[class].unwrap_or(lacks_some)).collect()
    }
}

/// What a user is told of the boxes that weren't judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unjudged {
    /// How many there are.
    pub boxes: usize,
    /// Whether the user asked to keep them.
    pub are_kept: bool,
}

impl Gate {
    /// Whether a box with this verdict goes into an output that holds only the kept ones.
    pub fn passes(&self, keep: Option<bool>) -> bool {
        keep.unwrap_or(self.keep_unjudged)
    }

    /// The warning for so many boxes with no verdict; `None` of none.
    pub fn unjudged(&self, boxes: usize) -> Option<Unjudged> {
        (boxes > 0).then_some(Unjudged { boxes, are_kept: self.keep_unjudged })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_rows_show_which_classes_the_labels_lacked() {
        // A class on a crowd, one that is always ignored, one that is at times, and one with no box.
        let rows = [(0, 0x3ff), (1, u16::MAX), (2, u16::MAX), (2, 0)];
        let rows = rows.map(|(class, ignored)| HeldOutBox { image: 0, class, ignored, ..HeldOutBox::default() });
        let mut evidence = Evidence { classes: vec![String::new(); 4], rows: rows.into(), ..Evidence::default() };
        assert_eq!(evidence.infer_unjudged(Matching::Coco), [1, 3]);
        assert_eq!(evidence.infer_unjudged(Matching::Paper), [1]);
        evidence.rows.remove(1);
        assert!(evidence.infer_unjudged(Matching::Coco).is_empty());
    }
}
