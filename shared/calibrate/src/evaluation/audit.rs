//! Every box's verdict and every missed object, with the likeliest label errors first.
//!
//! Where a label and the detector disagree, the label is the more suspect the more seldom the detector is wrong in such a
//! case. The causes are those of TIDE (Bolya and others, 2020).

use std::collections::BTreeMap;

use leeway_core::bbox::BBox;
use leeway_core::json_scalar::Id;
use leeway_core::order;
use leeway_gate::IouLevels;
use leeway_gate::matching::Matching;
use leeway_gate::profile::Assessment;
use serde::Serialize;

use crate::corpus::{Corpus, Example};
use crate::matching::{best_boxes, judge_and_pair};

/// Under this IoU, a box and an object have nothing to do with each other.
const MIN_RELATED_IOU: f32 = 0.1;
/// How often a class's objects of one size are seen shrinks towards that of all classes, by this many objects.
const PRIOR_OBJECTS: f32 = 5.0;

/// One box, or one labelled object that has no kept, correct box.
#[derive(Clone, Debug, Serialize)]
pub struct AuditRow {
    /// Its image's file or id.
    pub image: String,
    /// COCO's id of that image.
    pub image_id: Option<Id>,
    /// What it is.
    pub verdict: Verdict,
    /// Why it is false or missed.
    pub cause: Option<Cause>,
    /// From 0 to 1: how sure the detector is of what the labels contradict. It ranks rows, and is no probability.
    pub suspicion: f32,
    /// Its class.
    pub label: String,
    /// Where it is.
    #[serde(rename = "box")]
    pub bbox: BBox,
    /// A box's score, on the detector's own scale.
    pub score: Option<f32>,
    /// A judged box's risk.
    pub risk: Option<f32>,
    /// Whether the gate keeps a judged box.
    pub keep: Option<bool>,
    /// The object that a box matches or is confused with; for an object, that box.
    pub counterpart: Option<Counterpart>,
}

/// What a row is, at the gate's first IoU level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// A box that has an object.
    Correct,
    /// A box that has none.
    False,
    /// A box on a region to ignore, or of a class that the labels lack.
    Ignored,
    /// An object with no kept, correct box.
    Missed,
}

/// Why a box is false, or an object is missed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// No label is there.
    NoLabel,
    /// No box is there.
    NoBox,
    /// The box and the label differ in class.
    WrongClass,
    /// They overlap too little.
    Misplaced,
    /// Another box has the object.
    Duplicate,
    /// The gate rejects the object's box.
    Rejected,
}

/// The other side of a row.
#[derive(Clone, Debug, Serialize)]
pub struct Counterpart {
    /// Its class.
    pub label: String,
    /// Where it is.
    #[serde(rename = "box")]
    pub bbox: BBox,
    /// Its overlap with the row's box.
    pub iou: f32,
}

/// An object's octave of size, and its class or `None` for all classes.
type ObjectKind = (i32, Option<usize>);

/// `assessments` and `kept` have one entry for each of the corpus's boxes. `own_score` puts a score on the detector's scale.
pub(super) fn rows(
    corpus: &Corpus,
    assessments: &[Assessment],
    kept: &[bool],
    level: isize,
    own_score: &dyn Fn(f32) -> f32,
) -> Vec<AuditRow> {
    let mut rows = Vec::new();
    let mut judgements = assessments.iter().zip(kept);
    // For each kind, how many objects the detector saw at all, and how many there are.
    let mut seen: BTreeMap<ObjectKind, [f32; 2]> = BTreeMap::new();
    let mut unseen = Vec::new();
    for example in &corpus.examples {
        let image = ImageAudit::new(corpus, example, level);
        let first = rows.len();
        for (index, (item, (assessment, &is_kept))) in example.found.items.iter().zip(&mut judgements).enumerate() {
            let mut row = AuditRow { score: Some(own_score(item.score)), ..image.of_box(index) };
            if corpus.judges(item.class) {
                row.risk = Some(assessment.risk);
                row.keep = Some(is_kept);
            }
            if row.cause.is_some_and(|cause| cause != Cause::Duplicate) {
                row.suspicion = 1.0 - assessment.risk;
            }
            rows.push(row);
        }
        for (place, object) in example.objects.iter().enumerate().filter(|(_, object)| object.is_truth()) {
            let is_kept = image.box_of[place].is_some_and(|index| rows[first + index].keep == Some(true));
            let row = (!is_kept).then(|| image.of_missed(place));
            let is_unseen = row.as_ref().is_some_and(|row| row.cause == Some(Cause::NoBox));
            let octave = (object.bbox.area().max(1.0).log2() / 2.0) as i32;
            let kinds = [(octave, None), (octave, Some(object.class))];
            for kind in kinds {
                let counts = seen.entry(kind).or_default();
                *counts = [counts[0] + f32::from(!is_unseen), counts[1] + 1.0];
            }
            unseen.extend(is_unseen.then_some((rows.len(), kinds)));
            rows.extend(row);
        }
    }
    for (place, kinds) in unseen {
        let [all, own] = kinds.map(|kind| seen[&kind]);
        rows[place].suspicion = (own[0] + PRIOR_OBJECTS * all[0] / all[1]) / (own[1] + PRIOR_OBJECTS);
    }
    rows.sort_by_cached_key(|row| order::falling(row.suspicion));
    rows
}

/// One image's pairs at one level.
struct ImageAudit<'a> {
    classes: &'a [String],
    example: &'a Example,
    level: isize,
    /// The place of each object's correct box.
    box_of: Vec<Option<usize>>,
}

impl<'a> ImageAudit<'a> {
    fn new(corpus: &'a Corpus, example: &'a Example, level: isize) -> Self {
        let Example { found, objects, .. } = example;
        let mut box_of = vec![None; objects.len()];
        if corpus.matching == Matching::Coco {
            judge_and_pair(&found.items, objects, |own, index, place| {
                if own == level {
                    box_of[place] = Some(index);
                }
            });
        } else {
            for (paired, object) in box_of.iter_mut().zip(objects) {
                let is_correct = |&index: &usize| {
                    let item = &found.items[index];
                    item.class == object.class && item.bbox.iou(object.bbox) >= IouLevels::iou(level) as f32
                };
                let best = best_boxes(&found.items, std::slice::from_ref(object)).next();
                *paired = best.map(|(index, _)| index).filter(is_correct);
            }
        }
        Self { classes: &corpus.classes, example, level, box_of }
    }

    fn of_box(&self, index: usize) -> AuditRow {
        let item = &self.example.found.items[index];
        let own = (item.class, item.bbox);
        let objects = self.example.objects.iter().zip(&self.box_of).filter(|(object, _)| object.is_truth());
        let mut objects = objects.map(|(object, &paired)| ((object.class, object.bbox), paired));
        match self.example.verdicts[index].is_correct(self.level) {
            None => self.row(own, Verdict::Ignored, None, None),
            Some(true) => {
                let object = objects.find(|&(_, paired)| paired == Some(index)).map(|(object, _)| object);
                self.row(own, Verdict::Correct, None, object)
            }
            Some(false) => {
                let confusion = self.confusion(own, &mut objects.map(|(object, paired)| (object, paired.is_some())));
                let is_on_unknown = self.example.unknown.iter().any(|bbox| bbox.iou(item.bbox) >= self.least_iou());
                let otherwise = if is_on_unknown { Cause::WrongClass } else { Cause::NoLabel };
                let (cause, object) = confusion.unzip();
                self.row(own, Verdict::False, cause.or(Some(otherwise)), object)
            }
        }
    }

    fn of_missed(&self, place: usize) -> AuditRow {
        let Example { found, objects, verdicts, .. } = self.example;
        let own = (objects[place].class, objects[place].bbox);
        if let Some(item) = self.box_of[place].map(|index| &found.items[index]) {
            return self.row(own, Verdict::Missed, Some(Cause::Rejected), Some((item.class, item.bbox)));
        }
        let boxes =
            found.items.iter().zip(verdicts).filter(|(_, verdict)| verdict.is_correct(self.level) != Some(true));
        let (cause, item) = self.confusion(own, &mut boxes.map(|(item, _)| ((item.class, item.bbox), false))).unzip();
        self.row(own, Verdict::Missed, cause.or(Some(Cause::NoBox)), item)
    }

    /// The cause that the best-overlapping of `others` gives, if any gives one. Each says whether it is already paired.
    fn confusion(&self, own: Placed, others: &mut dyn Iterator<Item = (Placed, bool)>) -> Option<(Cause, Placed)> {
        let causes = others.filter_map(|(other, is_paired)| {
            let iou = own.1.iou(other.1);
            let cause = match (own.0 == other.0, iou >= self.least_iou()) {
                (true, true) if is_paired => Cause::Duplicate,
                (true, _) if !is_paired && iou >= MIN_RELATED_IOU => Cause::Misplaced,
                (false, true) => Cause::WrongClass,
                _ => return None,
            };
            Some((iou, (cause, other)))
        });
        Some(causes.max_by(|a, b| a.0.total_cmp(&b.0))?.1)
    }

    fn least_iou(&self) -> f32 {
        IouLevels::iou(self.level) as f32
    }

    fn row(&self, (class, bbox): Placed, verdict: Verdict, cause: Option<Cause>, other: Option<Placed>) -> AuditRow {
        let label = |class: usize| self.classes.get(class).cloned().unwrap_or_default();
        AuditRow {
            image: self.example.origin.name.clone(),
            image_id: self.example.origin.id.clone(),
            verdict,
            cause,
            suspicion: 0.0,
            label: label(class),
            bbox,
            score: None,
            risk: None,
            keep: None,
            counterpart: other.map(|(class, own)| Counterpart { label: label(class), bbox: own, iou: own.iou(bbox) }),
        }
    }
}

/// A box's or an object's class, and where it is.
type Placed = (usize, BBox);
