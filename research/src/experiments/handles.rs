//! The errors of handles found in labelled photos, in pixels at 640 on the long side.

use leeway_shared::calibrate::matching::{CENTER_REACH, match_centers};
use leeway_shared::calibrate::split::ranks;
use leeway_shared::core::bbox::BBox;
use leeway_shared::core::runner::Runner;
use leeway_shared::gate::candidate::Candidate;
use leeway_shared::gate::decode::parts::{HANDLE, PANEL};
use leeway_shared::gate::profile::estimator::{center_error_px, long_side};
use leeway_shared::gate::profile::signals;
use leeway_shared::scene::lift::MIN_HANDLE_SCORE;

use super::ablation::{ErrorModel, ErrorSample, Study, spread};
use super::table::ResultTable;
use super::widths::widths;
use crate::ResearchError;
use crate::train::HeldOutPhoto;

/// Errors are given as if the image's long side were this.
const LONG_SIDE_PX: f32 = 640.0;
const MIN_HANDLES: usize = 50;
/// A handle's box that is this many times as long as it is wide is a bar's.
const BAR: f32 = 1.5;
/// A door's box that is this many times as tall as it is wide is taken for an oblique view.
const NARROW: f32 = 3.0;
/// A handle that is farther than this share of the way from its front's middle to a side is a door's, unless the front
/// is wide and has two.
const MIN_DOOR_OFF_CENTER: f32 = 0.4;

/// The kinds of view that the handles are split by.
pub(super) const VIEWS: [&str; 6] = [
    "Bar runs across",
    "Bar runs up",
    "Front in full view",
    "Front clipped",
    "Door of usual shape",
    "Door seen narrow",
];

/// Found handles' errors, with each model's predictions.
pub struct HandleStudy {
    pub(super) study: Study<2>,
    /// Each one's front's width and height, in the errors' pixels.
    pub(super) fronts_px: Vec<[f32; 2]>,
    /// How many labelled handles lie on a labelled front, found or not.
    pub(super) labelled: usize,
    pub(super) widths: ResultTable,
}

impl HandleStudy {
    /// Pairs found handles with labelled ones, and fits the models on their errors.
    pub fn measure(photos: &[HeldOutPhoto], seed: u64, runner: &impl Runner) -> Result<Self, ResearchError> {
        let (images, _) = ranks(photos.iter().map(|photo| photo.origin.key()));
        let mut cases = Vec::new();
        let mut fronts_px = Vec::new();
        let mut labelled = 0;
        for (photo, &image) in photos.iter().zip(&images) {
            let Some(size) = photo.found.size else { continue };
            labelled += photo.boxes(HANDLE).filter_map(|handle| photo.front_of(handle)).count();
            for (found, truth) in photo.pairs(CENTER_REACH * long_side(size)) {
                let Some(front) = photo.front_of(truth) else { continue };
                cases.push(photo.case(image, size, found, [truth, front]));
                fronts_px.push([front.width(), front.height()].map(|side| side * LONG_SIDE_PX / long_side(size)));
            }
        }
        if cases.len() < MIN_HANDLES || cases.iter().all(|case| case.fold == cases[0].fold) {
            return Err(ResearchError::TooFewHandles { found: cases.len(), labelled, needed: MIN_HANDLES });
        }
        Ok(Self {
            study: Study::new(cases, ErrorModel::Ufc, seed, runner),
            fronts_px,
            labelled,
            widths: widths(photos, &images, seed),
        })
    }
}

impl HeldOutPhoto {
    fn boxes(&self, class: usize) -> impl Iterator<Item = BBox> {
        self.objects.iter().filter(move |object| object.class == class && object.is_truth()).map(|object| object.bbox)
    }

    /// The smallest labelled front that holds a handle's centre.
    fn front_of(&self, handle: BBox) -> Option<BBox> {
        self.boxes(PANEL).filter(|&front| holds(front, handle)).min_by(|a, b| a.area().total_cmp(&b.area()))
    }

    /// The handles that a scene would lift, each with its true one: first one to one within `reach_px`, as a profile
    /// matches, and then at any distance on the same front, which keeps the error's tail.
    fn pairs(&self, reach_px: f32) -> Vec<(&Candidate, BBox)> {
        let found = self.found.items.iter().filter(|item| item.class == HANDLE && item.score >= MIN_HANDLE_SCORE);
        let mut free: Vec<BBox> = self.boxes(HANDLE).collect();
        let near = match_centers(&found.clone().map(|item| item.bbox).collect::<Vec<_>>(), &free, reach_px);
        free.retain(|truth| !near.contains(&Some(*truth)));
        let mut on_its_front = |found: BBox| {
            let beside = |place: &usize| self.front_of(free[*place]).is_some_and(|front| holds(front, found));
            let distance = |place: &usize| free[*place].center_distance(found);
            let nearest = (0..free.len()).filter(beside).min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
            Some(free.remove(nearest))
        };
        found.zip(near).filter_map(|(item, near)| Some((item, near.or_else(|| on_its_front(item.bbox))?))).collect()
    }

    fn case(&self, image: usize, size: [u32; 2], found: &Candidate, [truth, front]: [BBox; 2]) -> ErrorSample<2> {
        let scale = LONG_SIDE_PX / long_side(size);
        let per_side = size.map(|side| (side as f32).recip());
        let nearest = |handles: &Vec<BBox>| {
            let distance = |handle: &&BBox| handle.center_distance(found.bbox);
            Some(handles.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?.center().map(|px| px * scale))
        };
        let has_two = self.boxes(HANDLE).filter(|&handle| self.front_of(handle) == Some(front)).count() > 1;
        let off_center = 2.0 * (truth.center()[0] - front.center()[0]) / front.width();
        let is_door = off_center.abs() > MIN_DOOR_OFF_CENTER && !(has_two && front.width() > front.height());
        let is_clipped = front.scaled(per_side).0.iter().any(|edge| !(0.01..0.99).contains(edge));
        let is_narrow = front.height() > NARROW * front.width();
        let among = [
            truth.width() > BAR * truth.height(),
            truth.height() > BAR * truth.width(),
            !is_clipped,
            is_clipped,
            is_door && !is_clipped && !is_narrow,
            is_door && !is_clipped && is_narrow,
        ];
        ErrorSample {
            image,
            fold: self.fold,
            is_door,
            error: center_error_px(found.bbox, truth).map(|px| px * scale),
            is_near: found.bbox.center_distance(truth) <= CENTER_REACH * long_side(size),
            location: found.bbox.scaled(per_side).0,
            signals: signals::own(found, Some(size)),
            features: found.features.clone(),
            spread: spread(&self.ensemble.iter().filter_map(nearest).collect::<Vec<_>>()),
            views: VIEWS.into_iter().zip(among).filter_map(|(view, is)| is.then_some(view)).collect(),
        }
    }
}

fn holds(front: BBox, handle: BBox) -> bool {
    (0..2).all(|axis| (front.0[axis]..front.0[axis + 2]).contains(&handle.center()[axis]))
}
