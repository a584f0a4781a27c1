//! Whether the part's own way is clear.
//!
//! Boxes are exact, and meet the whole front. Points are measured, so that they meet a front that is taken a little
//! small, and only where it is clear of the units beside it and their handles.

use glam::{DVec2, DVec3, Vec3};
use leeway_core::pose::Pose;
use leeway_scene::{Kind, Panel, Part};

use crate::collision::footprint::Footprint;
use crate::collision::world::{Blocker, Solid, World};
use leeway_scene::Articulation;

/// Taken off each edge of the front, for points.
const INSET: f64 = 0.03;
/// Points count from this far out of the handle.
pub(crate) const CLEAR_OF_UNITS: f32 = 0.05;
/// Obstacles are gathered this far around the estimate's way, for truths that lie beside it.
const AROUND: f32 = 0.15;
/// A box that overlaps the way by less than this only touches it.
const CONTACT: f64 = 1e-3;

/// An overlap of up to this many sigmas between the closed front and a box is put down to the estimate's error.
const EXPLAINED_SIGMAS: f64 = 4.0;
/// A worktop, or the next unit's front, stands out of the face by this at most.
const MAX_OVERHANG: f64 = 0.04;
/// However large the error, a box counts from this far out of the handle.
const MAX_EXCUSED: f64 = 0.039;

/// An obstacle box, cut down to the portion that can block the part.
#[derive(Clone, Debug)]
struct Prism {
    footprint: Footprint,
    heights: [f64; 2],
    /// Its place in the scene's `boxes`.
    number: usize,
}

/// The obstacles that one part may meet, in the world's frame.
#[derive(Clone, Debug)]
pub(crate) struct Sweep {
    points: Vec<Vec3>,
    prisms: Vec<Prism>,
}

impl Sweep {
    pub fn new(world: &World, part: &Part) -> Self {
        let Panel { left, right, below, above } = part.panel;
        let ends = (0..=16).flat_map(|step| [-left, right].map(|side| (f64::from(step) / 16.0, side)));
        let ends = ends.map(|(opened, side)| {
            let end = part.pose(opened).then(Pose { position: [-part.standoff, side, 0.0], yaw: 0.0 });
            DVec3::from(world.local_from_scene.then(end).position).as_vec3()
        });
        let (low, high) = ends.fold((Vec3::MAX, Vec3::MIN), |(low, high), end| (low.min(end), high.max(end)));
        let (low, high) = (low - Vec3::Z * below as f32 - AROUND, high + Vec3::Z * above as f32 + AROUND);

        let clear = low.with_x(CLEAR_OF_UNITS);
        let mut near = Vec::new();
        world.cloud.near(clear, high.max(clear), &mut near);
        let points = near.into_iter().flatten().map(|&point| Vec3::from(point)).filter(|point| point.x > clear.x);

        let (low, high) = (low.as_dvec3(), high.as_dvec3());
        let prisms = world.solids.iter().zip(&world.numbers).filter_map(|(solid, &number)| {
            let Prism { footprint, heights, .. } = Prism::new(solid, number, part)?;
            let footprint = footprint.between(low.y, high.y).clipped(DVec2::X, low.x).clipped(DVec2::NEG_X, -high.x);
            let is_near = !footprint.0.is_empty() && heights[0] < high.z && heights[1] > low.z;
            is_near.then_some(Prism { footprint, heights, number })
        });
        Self { points: points.collect(), prisms: prisms.collect() }
    }

    /// The share of its motion at which the front first meets an obstacle, and that obstacle.
    pub fn stop(&self, world: &World, part: &Part) -> Option<(f64, Blocker)> {
        let Panel { left, right, below, above } = part.panel;
        let Articulation { side, turn, pull } = part.articulation();
        let Pose { position: [x, y, z], yaw } = world.local_from_scene.then(part.closed());
        let back = DVec2::from_angle(-yaw);
        // From the hinge, or from a drawer's face behind its handle.
        let on_face = |place: DVec2| back.rotate(place - DVec2::new(x, y)) + DVec2::new(part.standoff, -side);
        let is_drawer = part.kind == Kind::Drawer;
        let opened = |at: DVec2| if is_drawer { at.x / pull } else { at.x.atan2(-at.y * turn.signum()) / turn.abs() };

        let level = self.points.iter().filter(|point| (z - below + INSET..z + above - INSET).contains(&point.z.into()));
        let points = level.filter_map(|&point| {
            let at = on_face(point.truncate().as_dvec2());
            let is_in_reach = match is_drawer {
                true => (INSET - left..right - INSET).contains(&at.y),
                false => at.length_squared() < (left + right - INSET).powi(2),
            };
            is_in_reach.then(|| (opened(at), Blocker::Point(point)))
        });
        let level = self.prisms.iter().filter(|it| it.heights[0] < z + above && it.heights[1] > (z - below).max(0.0));
        let boxes = level.filter_map(|prism| {
            let ahead = Footprint(prism.footprint.0.iter().copied().map(on_face).collect()).clipped(DVec2::X, 0.0);
            let opened = |at: DVec2| opened(at.with_x(at.x.abs()));
            let first = match is_drawer {
                true => ahead.between(-left, right).0.into_iter().map(opened).reduce(f64::min),
                false => ahead.corners_within(left + right).map(opened).reduce(f64::min),
            };
            Some((first?, Blocker::Box(prism.number)))
        });
        points.chain(boxes).filter(|(opened, _)| (0.0..1.0).contains(opened)).min_by(|a, b| a.0.total_cmp(&b.0))
    }
}

impl Prism {
    /// `None` for the unit that holds the part, which can't be in its way, however askew the estimate.
    fn new(solid: &Solid, number: usize, part: &Part) -> Option<Self> {
        let inside_unit = DVec3::new(-part.standoff, 0.0, part.handle[2]).as_vec3() - Vec3::X * AROUND;
        if solid.distance(inside_unit) == 0.0 {
            return None;
        }
        let center = Vec3::from(solid.center).as_dvec3();
        let half = (Vec3::from(solid.half).as_dvec3() - CONTACT).max(DVec3::ZERO);
        let turn = DVec2::new(solid.cos.into(), solid.sin.into());
        let mut footprint = Footprint::rectangle(center.truncate(), half.truncate(), turn);
        let heights = [center.z - half.z, center.z + half.z];
        if surrounds_estimate(&footprint, heights, part) {
            footprint = footprint.clipped(DVec2::X, MAX_EXCUSED);
        }
        Some(Self { footprint, heights, number })
    }
}

/// Whether a box is of the units around the closed front, such as a worktop or the next unit, and meets the front no more
/// than the estimate's error explains. If the two overlap, it is then the part that is misplaced. An exact part never is.
fn surrounds_estimate(footprint: &Footprint, [bottom, top]: [f64; 2], part: &Part) -> bool {
    let Panel { left, right, below, above } = part.panel;
    let margin = f64::from(AROUND);
    let beside_front = footprint.between(-left - margin, right + margin);
    let Some((sigma, [back, front])) = part.sigma.zip(beside_front.x_range()) else { return false };
    if (back + front) / 2.0 >= -part.standoff {
        return false;
    }
    let explained_out = EXPLAINED_SIGMAS * sigma.out.hypot(sigma.yaw * (left.max(right) + margin));
    let stands_out = front + part.standoff - explained_out;
    let sideways = EXPLAINED_SIGMAS * sigma.right.hypot(sigma.radius);
    let upwards = EXPLAINED_SIGMAS * sigma.up;
    let only_at_edges = beside_front.between(sideways - left, right - sideways).0.is_empty()
        || bottom > part.handle[2] + above - upwards
        || top < part.handle[2] - below + upwards;
    stands_out <= 0.0 || (stands_out <= MAX_OVERHANG && only_at_edges)
}
