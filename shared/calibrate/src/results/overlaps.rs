//! Which results lie on which objects, whatever their classes. This shows a wrong box format or a shift in class ids.

use std::collections::{BTreeMap, BTreeSet};

use leeway_core::bbox::BBox;
use leeway_gate::candidate::Candidate;

use super::file::ResultCategory;
use crate::error::{BoxFormat, ResultsError};
use crate::labels::{ClassMatch, Labels, Object};

/// About so many objects are sampled, which is enough for both checks.
const ENOUGH_OBJECTS: usize = 20_000;

/// A confusion matrix: for each label and category, on how many such objects the best-scoring box at IoU 0.5 has it.
pub struct ClassOverlaps(BTreeMap<(usize, usize), usize>);

impl ClassOverlaps {
    /// Refuses boxes that would fit far better in another format, or that hardly fit at all. Boxes are by falling score.
    pub fn count(images: &[(Vec<Candidate>, Vec<Object>)]) -> Result<Self, ResultsError> {
        let objects: usize = images.iter().filter(|image| !image.0.is_empty()).map(|image| image.1.len()).sum();
        let sample =
            || images.iter().filter(|image| !image.0.is_empty()).step_by(objects.div_ceil(ENOUGH_OBJECTS).max(1));
        let read_as = |read: fn(BBox) -> BBox| {
            let mut pairs = BTreeMap::new();
            for (items, objects) in sample() {
                for object in objects.iter().filter(|object| object.is_truth()) {
                    if let Some(item) = items.iter().find(|item| read(item.bbox).iou(object.bbox) >= 0.5) {
                        *pairs.entry((object.class, item.class)).or_default() += 1;
                    }
                }
            }
            Self(pairs)
        };
        let given = read_as(|bbox| bbox);
        let truths = |objects: &[Object]| objects.iter().filter(|object| object.is_truth()).count();
        let far_more = 3 * given.total() / 2 + 5;
        let corners: fn(BBox) -> BBox = |bbox| BBox([bbox.0[0], bbox.0[1], bbox.width(), bbox.height()]);
        let others = [
            (BoxFormat::Corners, corners),
            (BoxFormat::Centred, |bbox| BBox::from_center([bbox.0[0], bbox.0[1]], [bbox.width(), bbox.height()])),
        ];
        if sample().map(|(_, objects)| truths(objects)).sum::<usize>() > far_more
            && let Some(&(found, _)) = others.iter().find(|&&(_, read)| read_as(read).total() > far_more)
        {
            return Err(ResultsError::ResultsBoxFormat { found });
        }
        let possible: usize = sample().map(|(items, objects)| items.len().min(truths(objects))).sum();
        if given.total() * 20 < possible {
            return Err(ResultsError::FewOnObjects { boxes: given.total(), possible });
        }
        Ok(given)
    }

    pub fn total(&self) -> usize {
        self.0.values().sum()
    }

    /// The labels on whose objects the boxes mostly lie: those with at least a tenth of the pairs of the commonest.
    pub fn found_labels(&self) -> BTreeSet<usize> {
        let mut counts = BTreeMap::<usize, usize>::new();
        self.0.iter().for_each(|(&(label, _), count)| *counts.entry(label).or_default() += count);
        let max = counts.values().copied().max().unwrap_or_default();
        counts.into_iter().filter(|&(_, count)| 10 * count >= max).map(|(label, _)| label).collect()
    }

    /// Whether most of a label's pairs, and more than a chance few, are with the categories that are marked.
    pub fn lies_under(&self, label: usize, marked: &[bool]) -> bool {
        let pairs = || self.0.range((label, 0)..=(label, usize::MAX));
        let under: usize = pairs().filter(|(pair, _)| marked[pair.1]).map(|(_, count)| count).sum();
        under >= 3 && 2 * under > pairs().map(|(_, count)| count).sum()
    }

    /// How many of the pairs agree in class, where `places` has each category's class.
    pub fn agreeing(&self, places: &[usize], matched: &ClassMatch) -> usize {
        self.0
            .iter()
            .filter(|&(&(label, category), _)| matched.class(label) == Some(places[category]))
            .map(|(_, count)| count)
            .sum()
    }

    /// Whether two classes are in another order: a label's objects nearly all lie under a class that hardly ever agrees,
    /// and its own class, too, lies on other labels. A detector that merely takes one class for another does only the first.
    fn has_a_swap(&self, places: &[usize], matched: &ClassMatch) -> bool {
        let mut by_label = BTreeMap::<usize, usize>::new();
        let mut by_class = BTreeMap::<usize, [usize; 2]>::new();
        for (&(label, category), &count) in &self.0 {
            *by_label.entry(label).or_default() += count;
            by_class.entry(places[category]).or_default()
                [usize::from(matched.class(label) == Some(places[category]))] += count;
        }
        let is_astray =
            |class: usize| by_class.get(&class).is_some_and(|&[others, own]| others >= 3 && 9 * own < others);
        self.0.iter().any(|(&(label, category), &count)| {
            let is_taken = count >= 10
                && 5 * count >= 4 * by_label[&label]
                && matched.labelled.get(places[category]) == Some(&true);
            is_taken && is_astray(places[category]) && matched.class(label).is_some_and(is_astray)
        })
    }

    /// Refuses classes that almost never agree, and names the map that the boxes suggest.
    pub fn check_classes(
        &self,
        places: &[usize],
        matched: &ClassMatch,
        categories: &[ResultCategory],
        labels: &Labels,
    ) -> Result<(), ResultsError> {
        let known: usize =
            self.0.iter().filter(|((label, _), _)| matched.class(*label).is_some()).map(|(_, count)| count).sum();
        let agreeing = self.agreeing(places, matched);
        if self.0.is_empty() || (4 * agreeing > known && !self.has_a_swap(places, matched)) {
            return Ok(());
        }
        let mut pairs: Vec<(&(usize, usize), &usize)> = self.0.iter().collect();
        pairs.sort_by(|a, b| b.1.cmp(a.1));
        let mut named = BTreeSet::new();
        let suggested =
            pairs.iter().filter(|((label, _), _)| named.insert(*label)).take(8).map(|&(&(label, category), _)| {
                let ResultCategory { id, name } = &categories[category];
                [labels.classes[label].clone(), name.clone().unwrap_or_else(|| id.to_string())]
            });
        Err(ResultsError::ClassesDisagree { agreeing, all: self.total(), suggested: suggested.collect() })
    }
}
