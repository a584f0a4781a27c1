//! Auto-labelling: which images' boxes can stand as labels, and how often that is wrong.

use leeway_core::estimate_set;

use super::bound::Proportion;
use super::{Evidence, Gate, HeldOutBox};

/// An image is accepted when all of its judged boxes pass the gate. One with none is not, since nothing vouches for it.
/// A box that isn't judged is of a class outside the labels, and has no say.
pub fn accepts(keeps: impl IntoIterator<Item = Option<bool>>) -> bool {
    keeps.into_iter().flatten().reduce(|all, keep| all && keep).unwrap_or(false)
}

estimate_set! {
    /// What [`accepts`] does on labelled images, at the strictest of a gate's IoU levels.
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

impl Evidence {
    /// On the held-out images; `None` if [`Self::objects_by_image`] was left out.
    pub fn acceptance(&self, gate: &Gate) -> Option<Acceptance> {
        let level = gate.iou.indices().last().filter(|_| self.has_object_counts())?;
        let accepted = self.rows.chunk_by(|a, b| a.image == b.image).filter_map(|rows| {
            let count = |kind: bool| rows.iter().filter(|row| row.is_correct(level) == Some(kind)).count() as f64;
            let counts = [count(true), count(false), self.objects_by_image[rows[0].image as usize] as f64];
            let keep = |row: &HeldOutBox| {
                self.judges(row.class as usize).then(|| gate.keeps(&self.classes[row.class as usize], row.risk))
            };
            accepts(rows.iter().map(keep)).then_some((self.group(&rows[0]), counts))
        });
        let accepted: Vec<(usize, [f64; 3])> = accepted.collect();
        let share = |of: fn(f64, f64, f64) -> (f64, f64)| {
            let counts =
                accepted.iter().map(|&(group, [correct, wrong, objects])| (group, of(correct, wrong, objects)));
            Proportion::of(self.images, counts.map(|(group, (hits, trials))| (group, hits, trials))).with_interval()
        };
        let all = (0..self.images).map(|image| (self.groups.get(image).copied().unwrap_or(image), 0.0, 1.0));
        Some(Acceptance {
            accepted: Proportion::of(self.images, all.chain(accepted.iter().map(|&(group, _)| (group, 1.0, 0.0))))
                .with_interval(),
            error_rate: share(|correct, wrong, objects| (f64::from(wrong > 0.0 || correct < objects), 1.0)),
            with_false_box: share(|_, wrong, _| (f64::from(wrong > 0.0), 1.0)),
            with_missed_object: share(|correct, _, objects| (f64::from(correct < objects), 1.0)),
            precision: share(|correct, wrong, _| (correct, correct + wrong)),
            recall: share(|correct, _, objects| (correct, objects)),
        })
    }
}
