//! A front whose edges are those of its detected box.

use glam::{DVec3, Vec2};
use leeway_core::bbox::BBox;

use super::run::Seed;
use super::{Front, MIN_EDGE, UNSEEN_EDGE_SIGMA, unseen_sigma};
use crate::lift::face::{Face, Surfaces};
use crate::lift::grip::Grip;
use crate::lift::sightings::{Sighting, at_border};
use crate::lift::wall::Wall;

/// What hides an edge is looked for in a strip this wide, just past it.
const STRIP_PAST_EDGE: f64 = 0.08;
/// Fronts larger than this, from the handle, are mistakes.
const MAX_EDGE: f64 = 2.5;

/// One front for each panel that holds a handle.
pub(super) fn fronts(seeds: Vec<Seed>, surfaces: &dyn Surfaces) -> Vec<Front> {
    let mut fronts: Vec<Front> = Vec::new();
    for Seed { face, grip, panel } in seeds {
        match fronts.iter_mut().find(|front| Some(front.panel) == panel) {
            Some(front) => front.grips.extend(Grip::on(&front.face, &grip.sighting, surfaces)),
            None => fronts.extend(panel.and_then(|panel| front(face, &panel, grip, surfaces))),
        }
    }
    fronts
}

/// `None` if no front of a likely size fills the box.
fn front(face: Face, panel: &Sighting, grip: Grip, surfaces: &dyn Surfaces) -> Option<Front> {
    let wall = &face.wall;
    let sides = rectangle(wall, grip.place, panel.bbox)?;
    let margin = 0.03 * surfaces.size()[0].max(surfaces.size()[1]) as f32;
    let around = BBox(std::array::from_fn(|edge| panel.bbox.0[edge] + if edge < 2 { -margin } else { margin }));
    let wall_from_world = wall.pose.affine().inverse();
    let nearby: Vec<DVec3> = surfaces.points(around).iter().map(|&it| wall_from_world.transform_point3(it)).collect();
    let is_cut = at_border(panel.bbox, surfaces.size());
    let unseen = std::array::from_fn(|edge| is_cut[edge] || is_hidden(wall, sides, edge, &nearby));
    let side_sigmas = std::array::from_fn(|edge| {
        let mut middle = panel.bbox.center();
        middle[edge % 2] = panel.bbox.0[edge];
        let seen = wall.blur(Vec2::from(middle).as_dvec2(), panel.scale_px)[1 + edge % 2];
        let doubt = if panel.is_trusted() { 0.0 } else { UNSEEN_EDGE_SIGMA };
        seen.max(if unseen[edge] { unseen_sigma(sides, edge) } else { doubt })
    });
    Some(Front { face, panel: *panel, sides, side_sigmas, unseen, grips: vec![grip] })
}

/// The sides of the upright rectangle about `handle` that `bbox` stands for. People box a front that is seen in
/// perspective through the middles of its sides, not around its corners, and the detector learns that. So each side
/// moves until its middle lies on the box's edge.
fn rectangle(wall: &Wall, handle: DVec3, bbox: BBox) -> Option<[f64; 4]> {
    let mut reaches = [MIN_EDGE; 4];
    for edge in (0..4).cycle().take(4 * 30) {
        let [left, top, right, bottom] = reaches;
        let (y, z) = ((right - left) / 2.0, (top - bottom) / 2.0);
        let (y, z) = [(-left, z), (y, top), (right, z), (y, -bottom)][edge];
        let middle = DVec3::new(0.0, handle.y + y, handle.z + z);
        let axis = edge % 2;
        let room_px = (f64::from(bbox.0[edge]) - wall.pixel(middle)?[axis]) * if edge < 2 { -1.0 } else { 1.0 };
        let room = room_px / wall.gradient(middle)?.col(axis)[axis].abs().max(1.0);
        reaches[edge] = (reaches[edge] + 0.3 * room).clamp(MIN_EDGE, MAX_EDGE);
    }
    let [left, top, right, bottom] = reaches;
    (!reaches.contains(&MAX_EDGE)).then_some([handle.y - left, handle.z + top, handle.y + right, handle.z - bottom])
}

/// Whether something stands in front of what lies just past an edge. `nearby` is in the wall's frame.
fn is_hidden(wall: &Wall, [left, top, right, bottom]: [f64; 4], edge: usize, nearby: &[DVec3]) -> bool {
    let eye = wall.eye();
    let mut past = 0;
    let mut hidden = 0;
    for &point in nearby.iter().filter(|point| point.x < eye.x) {
        let behind = eye.lerp(point, eye.x / (eye.x - point.x));
        let outside = [left - behind.y, behind.z - top, behind.y - right, bottom - behind.z];
        if (0..4).all(|other| {
            if other == edge { (0.0..STRIP_PAST_EDGE).contains(&outside[other]) } else { outside[other] < 0.0 }
        }) {
            past += 1;
            hidden += usize::from(point.x > 0.12);
        }
    }
    3 * hidden > past
}
