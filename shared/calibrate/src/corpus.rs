//! Labelled images with a detector's boxes.

use std::borrow::Cow;

use leeway_core::bbox::BBox;
use leeway_core::json_scalar::Id;
use leeway_core::message::{Explain, Message, Skin};
use leeway_gate::Evidence;
use leeway_gate::candidate::{Candidates, ModelIdentity};
use leeway_gate::matching::{MatchResult, Matching};
use leeway_gate::profile::results_kind::ResultsKind;
use leeway_gate::views::SecondLook;

use crate::labels::{ANY_CLASS, Group, LabelledImage, Object};
use crate::matching::{judge, judge_as_the_paper};
use crate::notes::InputNote;

/// What a profile is fitted or measured on.
#[derive(Clone, Debug, Default)]
pub struct Corpus {
    /// The images.
    pub examples: Vec<Example>,
    /// The detector's class names.
    pub classes: Vec<String>,
    /// The places among those of the classes that the labels lack, in rising order.
    pub unjudged: Vec<usize>,
    /// How the boxes were judged.
    pub matching: Matching,
    /// How many boxes were left out for scoring under a profile's floor.
    pub below_floor: usize,
    /// What was set aside or assumed on the way.
    pub notes: Vec<InputNote>,
}

/// Which image an example is.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// Its file, or its id.
    pub name: String,
    /// A short hash of the picture, by which a profile knows the images that it was fitted on.
    pub fingerprint: String,
    /// The video that it is a frame of.
    pub group: Group,
    /// COCO's id.
    pub id: Option<Id>,
}

impl Origin {
    /// That of a labelled image.
    pub fn new(image: &LabelledImage, fingerprint: String) -> Self {
        Self { name: image.name(), fingerprint, group: image.group.clone(), id: image.id.clone() }
    }

    /// Images with one key are dependent: frames of one video, or copies of one picture.
    pub fn key(&self) -> (bool, &str) {
        (self.group.name().is_some(), self.group.name().unwrap_or(&self.fingerprint))
    }
}

/// One labelled image with a detector's candidates, judged.
#[derive(Clone, Debug)]
pub struct Example {
    /// Which image it is.
    pub origin: Origin,
    /// The candidates.
    pub found: Candidates,
    /// The true objects, in the detector's classes.
    pub objects: Vec<Object>,
    /// The true objects that the detector has no class for.
    pub unknown: Vec<BBox>,
    /// One for each candidate.
    pub verdicts: Vec<MatchResult>,
}

impl Example {
    /// Matches `found` with the objects. Candidates of a class that isn't `labelled` are neither correct nor false.
    pub fn matched(
        origin: Origin,
        found: Candidates,
        (objects, unknown): (Vec<Object>, Vec<BBox>),
        labelled: &[bool],
        matching: Matching,
    ) -> Self {
        let mut verdicts = match matching {
            Matching::Coco => judge(&found.items, &objects),
            Matching::Paper => judge_as_the_paper(&found.items, &objects),
        };
        for (verdict, _) in
            verdicts.iter_mut().zip(&found.items).filter(|(_, item)| labelled.get(item.class) != Some(&true))
        {
            verdict.ignored = u16::MAX;
        }
        Self { origin, found, objects, unknown, verdicts }
    }

    /// How many candidates are correct at IoU 0.5.
    pub(crate) fn correct_boxes(&self) -> usize {
        self.verdicts.iter().filter(|verdict| verdict.truth.is_some()).count()
    }

    /// The true object that candidate `index` overlaps most, whatever its class, if that is at least `least_iou`.
    pub(crate) fn nearest(&self, index: usize, least_iou: f32) -> Option<&Object> {
        let overlaps = self.true_objects().map(|object| (object, object.bbox.iou(self.found.items[index].bbox)));
        Some(overlaps.filter(|pair| pair.1 >= least_iou).max_by(|a, b| a.1.total_cmp(&b.1))?.0)
    }

    /// Whether the true object that candidate `index` lies on has its class.
    pub fn is_on_own_class(&self, index: usize) -> bool {
        self.nearest(index, 0.5).is_some_and(|object| object.class == self.found.items[index].class)
    }

    /// The objects that aren't regions to ignore.
    pub(crate) fn true_objects(&self) -> impl Iterator<Item = &Object> {
        self.objects.iter().filter(|object| object.is_truth())
    }
}

/// The detector that a profile is for.
#[derive(Clone, Debug)]
pub struct Subject {
    /// What ties the profile to it.
    pub model: ModelIdentity,
    /// The least score that it reports.
    pub score_floor: f32,
    /// How many dropout passes it is asked for.
    pub passes: usize,
    /// The further views that its boxes had.
    pub second_look: Option<SecondLook>,
    /// If it is known only by a results file, what that held.
    pub results: Option<ResultsKind>,
    /// The class that is located by its centre, as a keypoint is.
    pub center_class: Option<usize>,
}

impl Corpus {
    /// Its notes, worded for a skin.
    pub fn messages(&self, skin: Skin) -> Vec<Message> {
        self.notes.iter().map(|note| note.message(skin)).collect()
    }

    /// Whether the labels cover the class at this place.
    pub(crate) fn judges(&self, class: usize) -> bool {
        class < self.classes.len() && self.unjudged.binary_search(&class).is_err()
    }

    /// With the boxes and objects of the classes that `evidence` didn't judge set aside, as if these labels lacked them too.
    pub fn within(&self, evidence: &Evidence) -> Cow<'_, Self> {
        let is_lacking = |class: &usize| !evidence.judges(*class) || self.unjudged.binary_search(class).is_ok();
        let unjudged: Vec<usize> = (0..self.classes.len()).filter(is_lacking).collect();
        if unjudged == self.unjudged {
            return Cow::Borrowed(self);
        }
        let mut corpus = Self { unjudged, ..self.clone() };
        for example in &mut corpus.examples {
            example.objects.retain(|object| object.class == ANY_CLASS || evidence.judges(object.class));
            for (verdict, item) in example.verdicts.iter_mut().zip(&example.found.items) {
                if !evidence.judges(item.class) {
                    *verdict = MatchResult { ignored: u16::MAX, ..MatchResult::default() };
                }
            }
        }
        Cow::Owned(corpus)
    }
}
