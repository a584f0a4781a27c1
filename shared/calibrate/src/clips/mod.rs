//! Finds the images that are frames of one video, where neither the labels nor the user say.
//!
//! Names only give the order, and the places where a clip may end. The evidence is in the boxes: neighbours' boxes
//! overlap more than strangers' do ([`overlap`]), or whole runs of images score apart from the others ([`scores`]).

mod orders;
mod overlap;
mod scores;

use std::ops::Range;

use leeway_core::bbox::BBox;

use self::orders::FrameOrder;
use self::overlap::NeighbourOverlaps;
use crate::corpus::{Example, Origin};
use crate::labels::{FrameName, Group, Object};
use crate::split::FOLDS;

/// So many of an image's objects, and of its best boxes, are compared.
const MAX_COMPARED: usize = 12;

/// What is known of one image.
pub struct Frame<'a> {
    origin: &'a Origin,
    /// Its objects and then its detections, each with its class.
    boxes: Vec<(usize, BBox)>,
    has_objects: bool,
    /// The class and score of each correct detection.
    correct: Vec<(usize, f32)>,
}

impl<'a> Frame<'a> {
    /// From an image's labels alone, as in training, where there are no detections yet.
    pub fn labelled(origin: &'a Origin, objects: &[Object]) -> Self {
        let truths = objects.iter().filter(|object| object.is_truth()).take(MAX_COMPARED);
        let boxes: Vec<(usize, BBox)> = truths.map(|object| (object.class, object.bbox)).collect();
        Self { origin, has_objects: !boxes.is_empty(), boxes, correct: Vec::new() }
    }

    pub(super) fn detected(example: &'a Example) -> Self {
        let mut frame = Self::labelled(&example.origin, &example.objects);
        frame.boxes.extend(example.found.items.iter().take(MAX_COMPARED).map(|item| (item.class, item.bbox)));
        let correct = example.found.items.iter().zip(&example.verdicts).filter(|(_, verdict)| verdict.truth.is_some());
        frame.correct.extend(correct.map(|(item, _)| (item.class, item.score)));
        frame
    }

    fn name(&self) -> FrameName<'a> {
        FrameName::new(&self.origin.name)
    }

    fn is_copy_of(&self, other: &Self) -> bool {
        self.origin.fingerprint == other.origin.fingerprint || (self.name().is_roboflows && self.name() == other.name())
    }
}

/// The groups of dependent images that were found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InferredGroups {
    /// How many clips there are.
    pub clips: usize,
    /// How many images they hold.
    pub frames: usize,
    /// How many other images Roboflow made from a picture that it made more of.
    pub augmented: usize,
}

/// Each frame's origin, with the group that was found for it if it had none, and what was found.
pub fn group(frames: &[Frame<'_>]) -> (Vec<Origin>, Option<InferredGroups>) {
    let mut open: Vec<usize> =
        (0..frames.len()).filter(|&place| frames[place].origin.group == Group::Unknown).collect();
    let names: Vec<FrameName<'_>> = frames.iter().map(Frame::name).collect();
    open.sort_by(|&a, &b| names[a].natural_order(names[b]));
    // Copies are alike too, so one stands for all.
    let pictures: Vec<&[usize]> = open.chunk_by(|&a, &b| frames[a].is_copy_of(&frames[b])).collect();
    let firsts: Vec<&Frame<'_>> = pictures.iter().map(|copies| &frames[copies[0]]).collect();
    let clips = orders::candidates(&firsts).find_map(|FrameOrder { places, sequences }| {
        let ordered: Vec<&Frame<'_>> = places.iter().map(|&place| firsts[place]).collect();
        let members = |clip: Range<usize>| places[clip].iter().flat_map(|&place| pictures[place]).copied().collect();
        Some(Vec::from_iter(clips_in(&ordered, &sequences).into_iter().map(members))).filter(|clips| !clips.is_empty())
    });
    let clips: Vec<Vec<usize>> = clips.unwrap_or_default();

    let mut origins: Vec<Origin> = frames.iter().map(|frame| frame.origin.clone()).collect();
    let mut join = |members: &[usize]| {
        let ungrouped = members.iter().filter(|&&place| origins[place].group == Group::Unknown).count();
        if ungrouped > 0 {
            let group = Group::Named(format!("from {}", frames[members[0]].origin.name));
            members.iter().for_each(|&place| origins[place].group = group.clone());
        }
        ungrouped
    };
    let in_clips = clips.iter().map(|clip| join(clip)).sum();
    let copies = pictures.iter().filter(|copies| copies.len() > 1 && names[copies[0]].is_roboflows);
    let found =
        InferredGroups { clips: clips.len(), frames: in_clips, augmented: copies.map(|copies| join(copies)).sum() };
    (origins, Some(found).filter(|found| *found != InferredGroups::default()))
}

/// Cuts `range` before each place that doesn't continue the one before it.
fn runs(range: Range<usize>, continues: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for place in range {
        match runs.last_mut() {
            Some(run) if continues(place) => run.end = place + 1,
            _ => runs.push(place..place + 1),
        }
    }
    runs
}

/// A few sequences that merely differ from each other, such as photos by day and by night, are strata of one
/// population and no sample of clips. So without motion or near-equal frames, it takes as many as there are folds.
fn clips_in(frames: &[&Frame<'_>], sequences: &[Range<usize>]) -> Vec<Range<usize>> {
    let long: Vec<Range<usize>> = sequences.iter().filter(|sequence| sequence.len() > 1).cloned().collect();
    let overlaps = NeighbourOverlaps::measure(frames, &long);
    let are_many = long.len() >= FOLDS;
    let mut clips = if overlaps.show_motion() || overlaps.show_still_cameras() || (are_many && overlaps.differ()) {
        overlaps.clips()
    } else if are_many {
        if scores::differ(frames, &long) { long } else { Vec::new() }
    } else {
        let pieces: Vec<Range<usize>> = scores::change_points(frames, &long);
        if pieces.len() >= long.len() + FOLDS - 1 { pieces } else { Vec::new() }
    };
    clips.retain(|clip| clip.len() > 1);
    clips
}
