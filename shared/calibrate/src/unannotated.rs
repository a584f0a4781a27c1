//! Finds classes that the labels list but that nobody annotated, as in a subset of a larger set that kept its categories.

use leeway_core::statistics::quantile;

use crate::corpus::{Corpus, Example};
use crate::notes::InputNote;

/// Confident boxes of classes with no object are more than false alarms if there are so many, in so many images,
const MIN_BOXES: usize = 20;
const MIN_IMAGES: usize = 10;
/// and more than one for each so many correct boxes that are as confident.
const CORRECT_PER_BOX: usize = 5;

impl Corpus {
    /// Makes all classes with no object unjudged, if together they hold far too many confident boxes for false alarms.
    /// A confident box scores over the median of the correct ones. Gives the note that it adds.
    pub fn set_aside_unannotated(&mut self) -> Option<InputNote> {
        let mut is_empty = vec![true; self.classes.len()];
        let annotated = self.examples.iter().flat_map(|example| &example.objects).map(|object| object.class);
        for class in annotated.chain(self.unjudged.iter().copied()).filter(|&class| class < self.classes.len()) {
            is_empty[class] = false;
        }
        let is_empty = |class: usize| is_empty.get(class) == Some(&true);

        let judged = self.examples.iter().flat_map(|example| example.found.items.iter().zip(&example.verdicts));
        let correct: Vec<f32> =
            judged.filter(|(_, verdict)| verdict.truth.is_some()).map(|(item, _)| item.score).collect();
        let median = quantile(correct.clone(), 0.5)?;
        // A box on an object of another class is a confusion, and shows nothing missing from the labels.
        let unexplained = |example: &Example| {
            let items = example.found.items.iter().enumerate();
            items
                .filter(|&(index, item)| {
                    is_empty(item.class) && item.score > median && example.nearest(index, 0.5).is_none()
                })
                .count()
        };
        let counts: Vec<usize> = self.examples.iter().map(unexplained).filter(|&count| count > 0).collect();
        let boxes: usize = counts.iter().sum();
        let confident = correct.iter().filter(|&&score| score > median).count();
        if boxes < MIN_BOXES || counts.len() < MIN_IMAGES || CORRECT_PER_BOX * boxes <= confident {
            return None;
        }

        for example in &mut self.examples {
            for (verdict, item) in example.verdicts.iter_mut().zip(&example.found.items) {
                if is_empty(item.class) {
                    verdict.ignored = u16::MAX;
                }
            }
        }
        let empty: Vec<usize> = (0..self.classes.len()).filter(|&class| is_empty(class)).collect();
        let classes = empty.iter().map(|&class| self.classes[class].clone()).collect();
        self.unjudged.extend(empty);
        self.unjudged.sort_unstable();
        let note = InputNote::ClassesNotAnnotated { classes, boxes, images: counts.len() };
        self.notes.push(note.clone());
        Some(note)
    }
}
