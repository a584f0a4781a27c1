//! Chooses the fronts of a run together: they don't overlap, and those of a row or a stack line up.

use glam::Vec2;
use leeway_core::bbox::BBox;

use super::elevation::{grown, inset, outward};
use super::scorer::{Hypothesis, hypotheses, normalised};
use super::signals::Choices;
use super::view::{MIN_OVERHANG, View};

/// Fronts overlap if they still do with each side moved in by this.
const OVERLAP_MARGIN: f32 = 0.012;
/// Sides or widths agree by half if they differ by this.
const AGREEMENT_SCALE: f32 = 0.012;
/// Fronts are neighbours if no more than this lies between them.
const MAX_SPACING: f32 = 0.6;
/// The odds of two handles' rectangles are multiplied by these if they overlap, if they are the same, if they share
/// the lines of a row or a stack, and if they are as wide as each other in a row.
const OVERLAP_ODDS: f32 = 0.15;
const SAME_ODDS: f32 = 1.5;
const ALIGNED_ODDS: f32 = 2.5;
const EQUAL_WIDTH_ODDS: f32 = 2.0;
/// A double door's leaves reach away from each other's handle.
const BEYOND_PARTNER_ODDS: f32 = 0.01;
/// So many of a handle's likeliest rectangles speak to its neighbours.
const MAX_VOTERS: usize = 12;
/// A handle at a chosen front's edge belongs to it, unless the rectangles that are left to it have this chance.
const MIN_CHANCE_OF_OWN: f32 = 0.03;

/// One front of a run.
pub(super) struct Placed {
    pub rectangle: BBox,
    /// What it might have been.
    pub hypotheses: Vec<Hypothesis>,
    /// Its handles' places in the view. The rectangle is the first one's.
    pub handles: Vec<usize>,
}

/// The surest fronts are placed first, and each later one in the room that is left.
pub(super) fn layout(view: &View) -> Vec<Placed> {
    let alone: Vec<Vec<Hypothesis>> = view.handles.iter().map(|it| hypotheses(&Choices::new(view, it))).collect();
    let mut beliefs: Vec<(usize, Vec<Hypothesis>)> =
        (0..alone.len()).map(|handle| (handle, among_neighbours(view, &alone, handle))).collect();
    let sureness = |(handle, own): &(usize, Vec<Hypothesis>)| {
        own.first().map_or(0.0, |best| chance_near(own, best.rectangle))
            * view.handles[*handle].seed.grip.sighting.score
    };
    beliefs.sort_by(|a, b| sureness(b).total_cmp(&sureness(a)));
    let mut placed: Vec<Placed> = Vec::new();
    for (handle, own) in beliefs {
        let foot = view.handles[handle].foot;
        let mut free = own.clone();
        free.retain(|it| placed.iter().all(|other| !overlap(it.rectangle, other.rectangle)));
        let has_room = free.iter().map(|it| it.chance).sum::<f32>() >= MIN_CHANCE_OF_OWN;
        let min_inset = if has_room { MIN_OVERHANG } else { -view.handles[handle].overhang.max_element() };
        let partner = view.partner(&view.handles[handle]).filter(|_| has_room);
        let holds = |front: &&mut Placed| {
            inset(front.rectangle, foot) > min_inset && Some(view.handles[front.handles[0]].foot) != partner
        };
        let holders = placed.iter_mut().filter(holds);
        if let Some(front) = holders.max_by(|a, b| inset(a.rectangle, foot).total_cmp(&inset(b.rectangle, foot))) {
            front.handles.push(handle);
            continue;
        }
        let free = normalised(free);
        let trimmed =
            || Some(placed.iter().fold(own.first()?.rectangle, |it, other| clear_of(it, other.rectangle, foot)));
        if let Some(rectangle) = likeliest(&free).or_else(trimmed) {
            placed.push(Placed { rectangle, hypotheses: if has_room { free } else { own }, handles: vec![handle] });
        }
    }
    for front in 0..placed.len() {
        placed[front].rectangle = completed(view, &placed, placed[front].rectangle);
    }
    placed
}

/// With each unseen side carried on to the line of the nearest front that shares the opposite side, if there is room.
fn completed(view: &View, placed: &[Placed], rectangle: BBox) -> BBox {
    let mut whole = rectangle;
    for edge in (0..4).filter(|&edge| view.is_unseen(rectangle, edge)) {
        let opposite = (edge + 2) % 4;
        let is_model = |other: &BBox| {
            (other.0[opposite] - rectangle.0[opposite]).abs() < 2.0 * AGREEMENT_SCALE
                && outward(edge) * (other.0[edge] - rectangle.0[edge]) > 0.0
                && !view.is_unseen(*other, edge)
        };
        let models = placed.iter().map(|it| it.rectangle).filter(is_model);
        if let Some(model) = models.min_by(|a, b| a.center_distance(rectangle).total_cmp(&b.center_distance(rectangle)))
        {
            let mut longer = whole;
            longer.0[edge] = model.0[edge];
            let has_room = placed.iter().all(|it| it.rectangle == rectangle || !overlap(longer, it.rectangle));
            whole = if has_room { longer } else { whole };
        }
    }
    whole
}

/// One round of belief propagation.
fn among_neighbours(view: &View, alone: &[Vec<Hypothesis>], handle: usize) -> Vec<Hypothesis> {
    let mut own = alone[handle].clone();
    if let Some(partner) = view.partner(&view.handles[handle]) {
        let foot = view.handles[handle].foot;
        let is_beyond = |it: &&mut Hypothesis| (partner.x - foot.x) * (it.rectangle.center()[0] - foot.x) > 0.0;
        own.iter_mut().filter(is_beyond).for_each(|it| it.chance *= BEYOND_PARTNER_ODDS);
    }
    for (other, theirs) in alone.iter().enumerate() {
        if other == handle || inset(view.handles[handle].search, view.handles[other].foot) < 0.0 {
            continue;
        }
        // The other handle may be false, and then it says nothing.
        let trust = view.handles[other].seed.grip.sighting.score.sqrt();
        for it in &mut own {
            let votes =
                theirs.iter().take(MAX_VOTERS).map(|voter| voter.chance * (odds(it.rectangle, voter.rectangle) - 1.0));
            it.chance *= 1.0 + trust * votes.sum::<f32>();
        }
    }
    normalised(own)
}

fn odds(one: BBox, other: BBox) -> f32 {
    let agreement = |difference: f32| 1.0 / (1.0 + (difference / AGREEMENT_SCALE).powi(2));
    let [upright, level] =
        [0, 1].map(|axis| agreement(one.0[axis] - other.0[axis]) * agreement(one.0[axis + 2] - other.0[axis + 2]));
    if overlap(one, other) {
        OVERLAP_ODDS + (SAME_ODDS - OVERLAP_ODDS) * upright * level
    } else if grown(one, Vec2::splat(MAX_SPACING)).intersection(other) > 0.0 {
        let equal = level * agreement(one.width() - other.width());
        1.0 + (ALIGNED_ODDS - 1.0) * upright.max(level) + ALIGNED_ODDS * (EQUAL_WIDTH_ODDS - 1.0) * equal
    } else {
        1.0
    }
}

fn overlap(one: BBox, other: BBox) -> bool {
    let [one, other] = [one, other].map(|it| grown(it, Vec2::splat(-OVERLAP_MARGIN)));
    one.intersection(other) > 0.0
}

/// The one of the likeliest few whose sides are nearest to the others', since many that differ little share a chance.
fn likeliest(hypotheses: &[Hypothesis]) -> Option<BBox> {
    let loss = |rectangle: BBox| {
        let misses =
            |it: &Hypothesis| (0..4).map(|edge| (it.rectangle.0[edge] - rectangle.0[edge]).abs().sqrt()).sum::<f32>();
        hypotheses.iter().map(|it| it.chance * misses(it)).sum::<f32>()
    };
    let few = hypotheses.iter().take(2 * MAX_VOTERS).map(|it| (it.rectangle, loss(it.rectangle)));
    few.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(rectangle, _)| rectangle)
}

/// The chance that the front is much like `rectangle`.
pub(super) fn chance_near(hypotheses: &[Hypothesis], rectangle: BBox) -> f32 {
    hypotheses.iter().filter(|it| it.rectangle.iou(rectangle) > 0.7).map(|it| it.chance).sum()
}

/// `rectangle` with one side moved in, if that is needed to keep it off `taken`. `foot` lies outside `taken`.
fn clear_of(rectangle: BBox, taken: BBox, foot: Vec2) -> BBox {
    let cuts = (0..4).map(|edge| {
        let mut cut = rectangle;
        cut.0[edge] = taken.0[(edge + 2) % 4];
        cut
    });
    let cuts = cuts.filter(|&cut| overlap(rectangle, taken) && inset(cut, foot) > -MIN_OVERHANG);
    cuts.max_by(|a, b| a.area().total_cmp(&b.area())).unwrap_or(rectangle)
}
