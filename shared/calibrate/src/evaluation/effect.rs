//! What a gate does to a detector: the paper's cost matrix, its requirements, and the usual shares.

use leeway_core::estimate_set;
use leeway_gate::bound::Proportion;
use leeway_gate::matching::MatchResult;
use leeway_gate::{Budget, IouLevels};
use serde::Serialize;

use crate::corpus::Example;
use crate::labels::Object;
use crate::predictions::PredictionTable;

/// The cost matrix's counts, averaged over some IoU levels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Counts {
    /// Correct boxes that pass.
    pub correct_kept: f64,
    /// Correct boxes that don't, whose objects are then missed.
    pub correct_removed: f64,
    /// False boxes that pass.
    pub false_kept: f64,
    /// False boxes that don't.
    pub false_removed: f64,
    /// True objects.
    pub objects: f64,
    /// Images that hold one.
    pub images_with_objects: f64,
    /// Those of them in which the detector has a box, correct or not.
    pub images_with_box: f64,
    /// Those of them in which a box passes.
    pub images_with_kept_box: f64,
}

impl Counts {
    /// Correct boxes before the gate.
    pub fn correct(self) -> f64 {
        self.correct_kept + self.correct_removed
    }

    /// False boxes before the gate.
    pub fn wrong(self) -> f64 {
        self.false_kept + self.false_removed
    }

    /// Objects with no correct box before the gate.
    pub fn missed(self) -> f64 {
        self.objects - self.correct()
    }

    /// Counts, at each level, an image that holds an object. `kept` has the fate of each of its boxes.
    fn add_image(&mut self, mut kept: impl Iterator<Item = bool>, levels: IouLevels) {
        let has_kept_box = kept.next().map(|first| first || kept.any(|is_kept| is_kept));
        let weight = levels.indices().len() as f64;
        self.images_with_objects += weight;
        self.images_with_box += weight * f64::from(has_kept_box.is_some());
        self.images_with_kept_box += weight * f64::from(has_kept_box == Some(true));
    }

    /// Counts one box at each level.
    fn add_box(&mut self, verdict: MatchResult, is_kept: bool, levels: IouLevels) {
        for is_correct in levels.indices().filter_map(|level| verdict.is_correct(level)) {
            *match (is_correct, is_kept) {
                (true, true) => &mut self.correct_kept,
                (true, false) => &mut self.correct_removed,
                (false, true) => &mut self.false_kept,
                (false, false) => &mut self.false_removed,
            } += 1.0;
        }
    }
}

estimate_set! {
    /// The shares that follow from [`Counts`].
    Shares {
        /// Of correct boxes, those that the gate keeps.
        correct_kept,
        /// Of false boxes, those that it removes.
        false_removed,
        /// Of all boxes, those that are correct.
        precision_before,
        /// Of kept boxes, those that are correct.
        precision,
        /// Of true objects, those with a correct box.
        recall_before,
        /// Of true objects, those with a kept, correct box.
        recall,
        /// Of the images that hold an object, those with a box.
        image_recall_before,
        /// Of those images, the ones with a kept box.
        image_recall,
        /// The harmonic mean of precision and recall, with no gate.
        f1_before,
        /// The same with it.
        f1,
    }
}

/// What a gate does to labelled boxes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Effect {
    /// As numbers.
    pub counts: Counts,
    /// As shares.
    #[serde(flatten)]
    pub shares: Shares,
}

impl Effect {
    /// `kept` has one entry for each of the table's rows.
    pub(super) fn pooled(predictions: &PredictionTable<'_>, kept: &[bool], levels: IouLevels) -> Self {
        let mut groups = vec![Counts::default(); predictions.group_count];
        for image in judged_images(predictions, kept) {
            let counts = &mut groups[image.group];
            let verdicts = image.example.verdicts.iter().zip(image.kept);
            verdicts.for_each(|(&verdict, &is_kept)| counts.add_box(verdict, is_kept, levels));
            let objects = image.example.true_objects().count();
            if objects > 0 {
                counts.objects += (objects * levels.indices().len()) as f64;
                counts.add_image(image.fates(|class| predictions.corpus.judges(class)), levels);
            }
        }
        Self::of(&groups, levels)
    }

    /// One for each of the detector's classes.
    pub(super) fn by_class(predictions: &PredictionTable<'_>, kept: &[bool], levels: IouLevels) -> Vec<Self> {
        let mut images: Vec<JudgedImage<'_>> = judged_images(predictions, kept).collect();
        images.sort_by_cached_key(|image| image.group as i32);
        // Each class's counts in each group that has any, and the last group and the last image that it was counted in.
        let class_count = predictions.corpus.classes.len();
        let mut classes = vec![Vec::new(); class_count];
        let mut last_groups = vec![usize::MAX; class_count];
        let mut last_images = vec![usize::MAX; class_count];
        for (place, image) in images.iter().enumerate() {
            let mut count = |class: usize, add: &mut dyn FnMut(&mut Counts)| {
                if std::mem::replace(&mut last_groups[class], image.group) != image.group {
                    classes[class].push(Counts::default());
                }
                classes[class].last_mut().into_iter().for_each(add);
            };
            let boxes = image.example.found.items.iter().zip(&image.example.verdicts).zip(image.kept);
            for ((item, &verdict), &is_kept) in boxes.filter(|((_, verdict), _)| verdict.ignored != u16::MAX) {
                count(item.class, &mut |counts| counts.add_box(verdict, is_kept, levels));
            }
            for &Object { class, .. } in image.example.true_objects() {
                count(class, &mut |counts| {
                    counts.objects += levels.indices().len() as f64;
                    if std::mem::replace(&mut last_images[class], place) != place {
                        counts.add_image(image.fates(|own| own == class && predictions.corpus.judges(own)), levels);
                    }
                });
            }
        }
        classes.iter().map(|groups| Self::of(groups, levels)).collect()
    }

    /// From each group's counts, summed over the levels. A box is one trial, however many levels it is judged at.
    fn of(groups: &[Counts], levels: IouLevels) -> Self {
        let per_level = (levels.indices().len() as f64).recip();
        let share = |of: fn(Counts) -> (f64, f64)| {
            let (summed, trials) = Proportion::of_clusters(groups.iter().map(|&counts| of(counts).into()));
            Proportion { size: summed.size.min(trials * per_level), ..summed }.with_interval()
        };
        let total = |of: fn(&Counts) -> f64| groups.iter().map(of).sum::<f64>() * per_level;
        Self {
            counts: Counts {
                correct_kept: total(|counts| counts.correct_kept),
                correct_removed: total(|counts| counts.correct_removed),
                false_kept: total(|counts| counts.false_kept),
                false_removed: total(|counts| counts.false_removed),
                objects: total(|counts| counts.objects),
                images_with_objects: total(|counts| counts.images_with_objects),
                images_with_box: total(|counts| counts.images_with_box),
                images_with_kept_box: total(|counts| counts.images_with_kept_box),
            },
            shares: Shares {
                correct_kept: share(|own| (own.correct_kept, own.correct())),
                false_removed: share(|own| (own.false_removed, own.wrong())),
                precision_before: share(|own| (own.correct(), own.correct() + own.wrong())),
                precision: share(|own| (own.correct_kept, own.correct_kept + own.false_kept)),
                recall_before: share(|own| (own.correct(), own.objects)),
                recall: share(|own| (own.correct_kept, own.objects)),
                image_recall_before: share(|own| (own.images_with_box, own.images_with_objects)),
                image_recall: share(|own| (own.images_with_kept_box, own.images_with_objects)),
                f1_before: share(|own| (2.0 * own.correct(), own.correct() + own.wrong() + own.objects)),
                f1: share(|own| (2.0 * own.correct_kept, own.correct_kept + own.false_kept + own.objects)),
            },
        }
    }
}

struct JudgedImage<'a> {
    example: &'a Example,
    group: usize,
    /// For each of its boxes.
    kept: &'a [bool],
}

impl JudgedImage<'_> {
    /// Whether each of its boxes of these classes is kept.
    fn fates(&self, is_counted: impl Fn(usize) -> bool) -> impl Iterator<Item = bool> {
        let boxes = self.example.found.items.iter().zip(self.kept);
        boxes.filter(move |(item, _)| is_counted(item.class)).map(|(_, &is_kept)| is_kept)
    }
}

fn judged_images<'a>(
    predictions: &'a PredictionTable<'_>,
    mut kept: &'a [bool],
) -> impl Iterator<Item = JudgedImage<'a>> {
    predictions.corpus.examples.iter().zip(&predictions.groups).map(move |(example, &group)| {
        let (own, rest) = kept.split_at(example.verdicts.len());
        kept = rest;
        JudgedImage { example, group, kept: own }
    })
}

/// The total cost, `miss_cost * missed objects + false boxes`, and the paper's three requirements. With `C` correct,
/// `F` false and `M` missed, a gate keeps a share `i` of `C` and removes a share `m` of `F`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Costs {
    /// The budget's, or else 1.
    pub miss_cost: f64,
    /// With no gate.
    pub before: f64,
    /// With it.
    pub after: f64,
    /// `i = 1`.
    pub recall_holds: bool,
    /// `1 - i <= m`.
    pub precision_holds: bool,
    /// `(1 - i)(C + F + M) <= m F`.
    pub f1_and_accuracy_hold: bool,
}

impl Costs {
    /// Of a gate with this budget.
    pub fn of(counts: Counts, budget: Budget) -> Self {
        let miss_cost = if let Budget::MissCost(cost) = budget { cost } else { 1.0 };
        let Counts { correct_removed, false_removed, false_kept, .. } = counts;
        Self {
            miss_cost,
            before: miss_cost * counts.missed() + counts.wrong(),
            after: miss_cost * (counts.missed() + correct_removed) + false_kept,
            recall_holds: correct_removed == 0.0,
            precision_holds: correct_removed * counts.wrong() <= false_removed * counts.correct(),
            f1_and_accuracy_hold: correct_removed * (counts.objects + counts.wrong())
                <= false_removed * counts.correct(),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_requirement_holds_just_when_its_metric_does_not_fall(numbers in prop::array::uniform5(1.0..100.0)) {
            let [correct_kept, correct_removed, false_kept, false_removed, missed] = numbers;
            let counts = Counts { correct_kept, correct_removed, false_kept, false_removed, objects: correct_kept + correct_removed + missed, ..Counts::default() };
            let (costs, shares) = (Costs::of(counts, Budget::default()), Effect::of(&[counts], IouLevels::HALF).shares);
            prop_assert_eq!(costs.precision_holds, shares.precision.unwrap().estimate >= shares.precision_before.unwrap().estimate);
            prop_assert_eq!(costs.f1_and_accuracy_hold, shares.f1.unwrap().estimate >= shares.f1_before.unwrap().estimate);
        }
    }
}
