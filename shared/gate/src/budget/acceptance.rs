//! Auto-labelling: which images' boxes can stand as labels, and how often that is wrong.

use leeway_core::{estimate_set, order};

use super::bound::Proportion;
use super::evidence::KEEP_ALL;
use super::{Budget, Evidence, Gate, HeldOutBox, IouLevels};

/// The failure-recognition paper's rule: an image is accepted when all of its judged boxes pass the gate. One with none is
/// not, since nothing vouches for it.
/// A box that isn't judged is of a class outside the labels, and has no say.
pub fn accepts(keeps: impl IntoIterator<Item = Option<bool>>) -> bool {
    keeps.into_iter().flatten().reduce(|all, keep| all && keep).unwrap_or(false)
}

estimate_set! {
    /// What a rule of acceptance does on labelled images, at the strictest of a gate's IoU levels.
    Acceptance {
        /// The share of images that it accepts.
        accepted,
        /// The share of those with a false box or a missed object.
        error_rate,
        /// The share of those with a false box.
        with_false_box,
        /// The share of those with a missed object.
        with_missed_object,
        /// The share of their boxes that are correct.
        precision,
        /// The share of their objects that have a correct box.
        recall,
    }
}

/// What a gate leaves of one labelled image, at the strictest of its IoU levels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KeptLabels {
    /// How many kept boxes are correct.
    pub correct: usize,
    /// How many are false.
    pub wrong: usize,
    /// How many objects the image holds.
    pub objects: usize,
}

impl KeptLabels {
    /// Whether the kept boxes, as labels, have a false box or miss an object.
    pub fn have_error(self) -> bool {
        self.wrong > 0 || self.correct < self.objects
    }
}

impl Evidence {
    /// One for each image; `None` if [`Self::objects_by_image`] was left out.
    pub fn kept_labels(&self, gate: &Gate) -> Option<Vec<KeptLabels>> {
        let counts = self.has_object_counts().then_some(&self.objects_by_image)?;
        let mut images: Vec<KeptLabels> =
            counts.iter().map(|&objects| KeptLabels { objects, ..Default::default() }).collect();
        for row in self.judged_rows().filter(|row| gate.keeps(&self.classes[row.class as usize], row.risk)) {
            let image = &mut images[row.image as usize];
            match row.is_correct(gate.iou.strictest()) {
                Some(true) => image.correct += 1,
                Some(false) => image.wrong += 1,
                None => {}
            }
        }
        Some(images)
    }

    /// How the labels fare of the images that `is_accepted` picks. `labels` are from [`Self::kept_labels`].
    pub fn acceptance(&self, labels: &[KeptLabels], is_accepted: &[bool]) -> Acceptance {
        let images =
            || labels.iter().zip(is_accepted).enumerate().map(|(image, own)| (self.group_of_image(image), own));
        let share = |of: fn(KeptLabels) -> (usize, usize)| {
            let counts = images().filter(|(_, own)| *own.1).map(|(group, own)| (group, of(*own.0)));
            Proportion::of(self.images, counts.map(|(group, (hits, trials))| (group, hits as f64, trials as f64)))
                .with_interval()
        };
        let accepted = images().map(|(group, own)| (group, f64::from(*own.1), 1.0));
        Acceptance {
            accepted: Proportion::of(self.images, accepted).with_interval(),
            error_rate: share(|own| (own.have_error().into(), 1)),
            with_false_box: share(|own| ((own.wrong > 0).into(), 1)),
            with_missed_object: share(|own| ((own.correct < own.objects).into(), 1)),
            precision: share(|own| (own.correct, own.correct + own.wrong)),
            recall: share(|own| (own.correct, own.objects)),
        }
    }

    /// For the first of `rates` that these images back, that rate and the highest chance of an error that may be accepted.
    /// `chances` has each image's, from a fit that didn't see it. An image whose chance is 1 is never accepted.
    ///
    /// It is the bound on precision with images for boxes. The scan starts where the chances themselves make the bound
    /// likeliest to hold, since a handful of images shows nothing and too many hold errors.
    pub fn acceptance_threshold(
        &self,
        chances: &[f32],
        labels: &[KeptLabels],
        rates: impl IntoIterator<Item = f64>,
    ) -> Option<(f64, f32)> {
        let row = |(image, (&risk, own)): (usize, (&f32, &KeptLabels))| HeldOutBox {
            image: image as u32,
            risk,
            correct: (!own.have_error()).into(),
            ..HeldOutBox::default()
        };
        let mut rows: Vec<HeldOutBox> = chances.iter().zip(labels).enumerate().map(row).collect();
        rows.retain(|row| row.risk < KEEP_ALL);
        rows.sort_by_cached_key(|row| order::rising(row.risk));
        let kind = Budget::Precision(1.0);
        let steps = self.steps(&rows, &[], kind, IouLevels::HALF);
        let steps = &steps[1..steps.len() - 1];
        let bound = self.bound(&rows, kind, IouLevels::HALF).of_misses();
        let expected_errors = rows.chunk_by(|a, b| a.risk == b.risk).scan(0.0, |sum, tied| {
            *sum += f64::from(tied[0].risk) * tied.len() as f64;
            Some(*sum)
        });
        let expected_errors: Vec<f64> = expected_errors.collect();
        rates.into_iter().find_map(|rate| {
            // The errors to spare, in units of their deviation. A bound costs about one error even where there is none.
            let headroom = |place: usize| {
                let images = steps[place].levels[0].trials;
                (rate * images - expected_errors[place] - 1.0) / images.sqrt()
            };
            let start = (0..steps.len()).max_by(|&a, &b| headroom(a).total_cmp(&headroom(b)))?;
            let backed = steps[start..].iter().take_while(|step| bound.backs(step.levels[0], 1.0 - rate, 1.0));
            Some((rate, backed.last()?.threshold))
        })
    }
}
