//! A front whose edges were found in its elevation, with their errors.

use super::layout::{Placed, chance_near};
use super::view::{Handle, View};
use super::{Front, unseen_sigma};
use crate::lift::face::Surfaces;
use crate::lift::grip::Grip;
use crate::lift::sightings::Sighting;

/// A line of this strength is surely there.
const PLAIN_STRENGTH: f32 = 0.25;
/// The error of a line that was rightly chosen, in metres and in pixels.
const LINE_SIGMA: f32 = 0.005;
const LINE_SIGMA_PX: f32 = 0.6;
/// The scorer is surer than it should be of rooms that it never saw, so chances are raised to this power before a side's
/// expected miss is taken. It is set on NYU's validation frames.
const TEMPERING: f32 = 0.6;
/// A front that no box vouches for must be likelier than this.
const MIN_CHANCE_WITHOUT_BOX: f32 = 0.25;

/// `None` if neither a box nor its edges show a front there, or if some of it would be behind the camera.
pub(super) fn front(view: &View, placed: &Placed, surfaces: &dyn Surfaces) -> Option<Front> {
    let handle = &view.handles[placed.handles[0]];
    let face = handle.seed.face.clone();
    let rectangle = placed.rectangle;
    let traces = [0, 1, 2, 3].map(|edge| view.side(rectangle, edge, 0.0));
    let unseen = [0, 1, 2, 3].map(|edge| view.is_unseen(rectangle, edge));
    let mut sides = [0.0; 4];
    for (edge, side) in sides.iter_mut().enumerate() {
        let mut place = handle.foot;
        place[edge % 2] = rectangle.0[edge];
        *side = face.wall.meet(view.elevation.pixel(place)?.as_dvec2(), 0.0)[1 + edge % 2];
    }
    let side_sigmas = std::array::from_fn(|edge| {
        let sigma = choice_sigma(placed, handle, edge).hypot(plane_sigma(handle, edge, sides[edge]));
        if unseen[edge] { sigma.max(unseen_sigma(sides, edge)) } else { sigma }
    });
    let shown = traces.iter().zip(unseen).map(|(it, unseen)| if unseen { 0.5 } else { it.strength() / PLAIN_STRENGTH });
    let outlined = shown.map(|share| share.min(1.0)).product::<f32>().sqrt();
    let panels = placed.handles.iter().filter_map(|&it| view.handles[it].seed.panel);
    let detected = panels.min_by(|a, b| a.risk.total_cmp(&b.risk));
    let is_real = 1.0 - detected.map_or(1.0, |panel| panel.risk) * (1.0 - outlined);
    let chance = is_real * chance_near(&placed.hypotheses, rectangle);
    if detected.is_none() && chance < MIN_CHANCE_WITHOUT_BOX {
        return None;
    }
    let sigma_px = |axis: usize| {
        let [one, other]: [f64; 2] = [axis, axis + 2].map(|edge| choice_sigma(placed, handle, edge));
        one.max(other) as f32 / handle.pixel_size[axis]
    };
    let panel = Sighting {
        bbox: view.elevation.bbox(rectangle)?,
        risk: 1.0 - chance.min(1.0),
        scale_px: [0, 1].map(sigma_px),
        score: detected.map_or(chance, |panel| panel.score),
        shape: None,
    };
    let mut handles: Vec<&Handle> = placed.handles.iter().map(|&it| &view.handles[it]).collect();
    handles.sort_by(|a, b| b.seed.grip.sighting.score.total_cmp(&a.seed.grip.sighting.score));
    let on_face = |it: &&Handle| {
        if std::ptr::eq(*it, handle) {
            Some(it.seed.grip.clone())
        } else {
            Grip::on(&face, &it.seed.grip.sighting, surfaces)
        }
    };
    let grips = handles.iter().filter_map(on_face).collect();
    Some(Front { face, panel, sides, side_sigmas, unseen, grips })
}

/// The error of a side's line, and of choosing that line.
fn choice_sigma(placed: &Placed, handle: &Handle, edge: usize) -> f64 {
    let weights = placed.hypotheses.iter().map(|it| it.chance.powf(TEMPERING));
    let misses = placed.hypotheses.iter().map(|it| (it.rectangle.0[edge] - placed.rectangle.0[edge]).abs());
    let expected = weights.clone().zip(misses).map(|(weight, miss)| weight * miss).sum::<f32>() / weights.sum::<f32>();
    let line = LINE_SIGMA.hypot(LINE_SIGMA_PX * handle.pixel_size[edge % 2]);
    line.hypot(expected).into()
}

/// How far the plane's errors stretch the distance from the handle to a side.
fn plane_sigma(handle: &Handle, edge: usize, side: f64) -> f64 {
    let (face, place) = (&handle.seed.face, handle.seed.grip.place);
    let eye = face.wall.eye();
    let turned = face.yaw_sigma * [side - eye.y, place.y][edge % 2];
    (side - place[1 + edge % 2]).abs() * face.out_sigma.hypot(turned) / eye.x
}
