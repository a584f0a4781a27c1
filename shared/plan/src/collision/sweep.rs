//! Whether the part's own way is clear.
//!
//! Boxes are exact, and meet the whole front. Points are measured, so that they meet a front that is taken a little
//! small, and only where it is clear of the units beside it and their handles.

use glam::{DVec2, DVec3, Vec3};
use leeway_core::pose::Pose;
use leeway_scene::{Kind, Panel, Part};

use crate::collision::polygon::ConvexPolygon;
use crate::collision::world::{Blocker, Solid, World};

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
/// The next front's handle is at least this high, and its bar at most this thick from its middle.
const MIN_HANDLE_HEIGHT: f64 = 0.1;
const MAX_BAR_RADIUS: f64 = 0.015;
/// However large the error, a box counts from this far out of the handle.
const MAX_EXCUSED: f64 = 0.039;

/// An obstacle box, cut down to the portion that can block the part.
#[derive(Clone, Debug)]
struct Prism {
    footprint: ConvexPolygon,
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
        let local_from_scene = world.local_from_scene.affine();
        let frames = (0..=16).map(|step| local_from_scene * part.frame(f64::from(step) / 16.0));
        let corners = frames.flat_map(|frame| part.corners().map(|corner| frame.transform_point3(corner).as_vec3()));
        let (low, high) = corners.fold((Vec3::MAX, Vec3::MIN), |(low, high), it| (low.min(it), high.max(it)));
        let (low, high) = (low - AROUND, high + AROUND);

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
        let way = Way::new(world, part);
        let points = self.points.iter().filter_map(|&it| Some((way.meets_point(it.into())?, Blocker::Point(it))));
        let boxes = self.prisms.iter().filter_map(|it| Some((way.meets_prism(it)?, Blocker::Box(it.number))));
        let floor = way.meets_floor().map(|opened| (opened, Blocker::Floor));
        let all = points.chain(boxes).chain(floor);
        all.filter(|(opened, _)| (0.0..1.0).contains(opened)).min_by(|a, b| a.0.total_cmp(&b.0))
    }
}

/// The volume that a front sweeps: a box for a drawer, and a sector of a cylinder for a door.
///
/// Places are taken from the hinge, or from a drawer's face behind its handle. The section is the plane in which the front
/// moves, with x out of the face, and y to the right or, for a level hinge, up. Each `meets` gives a share of the motion.
struct Way<'a> {
    part: &'a Part,
    origin: DVec3,
    /// Turns the world's axes into the part's.
    back: DVec2,
    /// The front's extent along the section's normal.
    across: [f64; 2],
    /// The sign of the section's y from the hinge to the handle, and the front's length that way. A drawer has neither.
    leaf: Option<(f64, f64)>,
}

impl<'a> Way<'a> {
    fn new(world: &World, part: &'a Part) -> Self {
        let Panel { left, right, below, above } = part.panel;
        let hinge = Pose { position: part.articulation().hinge.into(), yaw: 0.0 };
        let Pose { position, yaw } = world.local_from_scene.then(part.closed()).then(hinge);
        let (across, length) = match part.kind.has_level_hinge() {
            true => ([-left, right], below + above),
            false => ([-below, above], left + right),
        };
        let leaf = part.kind.towards_hinge().map(|towards| (-towards.element_sum(), length));
        Self { part, origin: position.into(), back: DVec2::from_angle(-yaw), across, leaf }
    }

    /// A place on the world's floor, out of the face and to the right.
    fn on_floor(&self, place: DVec2) -> DVec2 {
        self.back.rotate(place - self.origin.truncate())
    }

    /// When the face's plane passes this place of the section.
    fn passes(&self, at: DVec2) -> f64 {
        match self.leaf {
            Some((sign, _)) => at.x.atan2(sign * at.y) / self.part.swing,
            None => at.x / self.part.travel,
        }
    }

    fn meets_point(&self, point: DVec3) -> Option<f64> {
        let [out, right] = self.on_floor(point.truncate()).to_array();
        let up = point.z - self.origin.z;
        let (at, across) = match self.part.kind.has_level_hinge() {
            true => (DVec2::new(out, up), right),
            false => (DVec2::new(out, right), up),
        };
        let is_in_reach = match self.leaf {
            Some((_, length)) => at.length_squared() < (length - INSET).powi(2),
            None => (INSET - self.part.panel.left..self.part.panel.right - INSET).contains(&at.y),
        };
        (is_in_reach && (self.across[0] + INSET..self.across[1] - INSET).contains(&across)).then(|| self.passes(at))
    }

    fn meets_prism(&self, prism: &Prism) -> Option<f64> {
        let ahead = self.section(prism)?.clipped(DVec2::X, 0.0);
        let passes = |at: DVec2| self.passes(at.with_x(at.x.abs()));
        match self.leaf {
            Some((_, length)) => ahead.corners_within(length).map(passes).reduce(f64::min),
            None => {
                ahead.between(-self.part.panel.left, self.part.panel.right).0.into_iter().map(passes).reduce(f64::min)
            }
        }
    }

    /// The outline, in the section, of as much of the prism as is abreast of the front.
    fn section(&self, prism: &Prism) -> Option<ConvexPolygon> {
        let from_above = || ConvexPolygon(prism.footprint.0.iter().map(|&corner| self.on_floor(corner)).collect());
        let [bottom, top] = prism.heights.map(|height| height - self.origin.z);
        let [first, last] = self.across;
        if self.part.kind.has_level_hinge() {
            let [near, far] = from_above().between(first, last).x_range()?;
            Some(ConvexPolygon([(near, bottom), (far, bottom), (far, top), (near, top)].map(DVec2::from).into()))
        } else {
            (bottom < last && top > first.max(-self.origin.z)).then(from_above)
        }
    }

    /// Only a door that drops can meet the floor, and its free edge does so first.
    fn meets_floor(&self) -> Option<f64> {
        let (_, length) = self.leaf.filter(|_| self.part.kind == Kind::BottomHinged)?;
        let height = self.origin.z + CONTACT;
        (height.abs() < length).then(|| (-height / length).acos() / self.part.swing)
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
        let mut footprint = ConvexPolygon::rectangle(center.truncate(), half.truncate(), turn);
        let heights = [center.z - half.z, center.z + half.z];
        if surrounds_estimate(&footprint, heights, part) {
            footprint = footprint.clipped(DVec2::X, MAX_EXCUSED);
        }
        Some(Self { footprint, heights, number })
    }
}

/// Whether a box is of the units around the closed front, such as a worktop, the next unit or its handle, and meets the
/// front no more than the estimate's error explains. If the two overlap, it is then the part that is misplaced. An exact part never is.
fn surrounds_estimate(footprint: &ConvexPolygon, [bottom, top]: [f64; 2], part: &Part) -> bool {
    let Panel { left, right, below, above } = part.panel;
    let margin = f64::from(AROUND);
    let beside_front = footprint.between(-left - margin, right + margin);
    let Some((sigma, [back, front])) = part.sigma.zip(beside_front.x_range()) else { return false };
    let explained_out = EXPLAINED_SIGMAS * sigma.out.hypot(sigma.yaw * (left.max(right) + margin));
    let stands_out = front + part.standoff - explained_out;
    let [radius_right, radius_up] = if part.kind.has_level_hinge() { [0.0, sigma.radius] } else { [sigma.radius, 0.0] };
    let sideways = EXPLAINED_SIGMAS * sigma.right.hypot(radius_right);
    let upwards = EXPLAINED_SIGMAS * sigma.up.hypot(radius_up);
    let only_at_edges = beside_front.between(sideways - left, right - sideways).0.is_empty()
        || bottom > part.handle[2] + above - upwards
        || top < part.handle[2] - below + upwards;
    let grazes = stands_out <= MAX_OVERHANG && only_at_edges;
    if (back + front) / 2.0 < -part.standoff {
        return stands_out <= 0.0 || grazes;
    }
    // A handle hangs on the face, while something that leans on the front stands on the floor.
    grazes && bottom > MIN_HANDLE_HEIGHT && front <= explained_out + MAX_BAR_RADIUS
}

#[cfg(test)]
mod tests {
    use leeway_scene::{Obstacle, Scene};
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::robot::Robot;
    use crate::synthetic::kitchen;

    const STEPS: u32 = 400;

    fn stop(scene: &Scene) -> Option<(f64, Blocker)> {
        let part = &scene.parts[0];
        let world = World::new(scene, part, Robot::panda());
        Sweep::new(&world, part).stop(&world, part)
    }

    /// The first step at which no axis separates the moving solid from the box (the separating axis theorem).
    fn first_overlap(part: &Part, obstacle: &Obstacle) -> Option<f64> {
        let fixed = Pose { position: obstacle.center, yaw: obstacle.yaw }.affine();
        (0..STEPS).map(|step| f64::from(step) / f64::from(STEPS)).find(|&opened| {
            let moving = part.solid(opened);
            let boxes = [(moving.frame, moving.size), (fixed, DVec3::from(obstacle.size) - 2.0 * CONTACT)];
            let [ours, theirs] = boxes.map(|(frame, _)| [frame.x_axis, frame.y_axis, frame.z_axis]);
            let crossed = ours.into_iter().flat_map(|a| theirs.map(|b| a.cross(b)));
            crossed.chain(ours).chain(theirs).all(|axis| {
                let widths = boxes.map(|(frame, size)| (frame.matrix3.transpose() * axis).abs().dot(size));
                2.0 * (moving.frame.translation - fixed.translation).dot(axis).abs() <= widths[0] + widths[1]
            })
        })
    }

    #[test]
    fn every_kind_stops_where_its_solid_first_overlaps_a_box() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(7);
        for kind in Kind::ALL {
            let mut outcomes = [0; 2];
            for _ in 0..300 {
                let part = Part {
                    sigma: None,
                    yaw: random.random_range(-3.0..3.0),
                    ..kitchen(kind, &mut random).parts.remove(0)
                };
                let offset = [0.2..0.6, -0.5..0.5, -0.4..0.4].map(|range| random.random_range(range));
                let obstacle = Obstacle {
                    center: part.closed().affine().transform_point3(offset.into()).into(),
                    size: [(); 3].map(|()| random.random_range(0.03..0.3)),
                    yaw: random.random_range(-3.0..3.0),
                };
                let expected = first_overlap(&part, &obstacle);
                let found = stop(&Scene { parts: vec![part], boxes: vec![obstacle], ..Scene::default() });
                let [expected, found] = [expected, found.map(|it| it.0)].map(|share| share.unwrap_or(1.0));
                assert!((expected - found).abs() < 1.01 / f64::from(STEPS), "{kind:?}: {found} for {expected}");
                outcomes[usize::from(found < 1.0)] += 1;
            }
            assert!(outcomes.iter().all(|&count| count > 20), "{kind:?}: {outcomes:?}");
        }
    }

    #[test]
    fn a_point_stops_every_kind_where_its_face_passes_and_not_beside_its_way() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(8);
        for kind in Kind::ALL {
            let part = Part { yaw: 2.0, ..kitchen(kind, &mut random).parts.remove(0) };
            let corners = part.corners();
            let middle = corners[0].midpoint(corners[2]);
            let with = |on_face: DVec3| {
                let points = vec![part.frame(0.7).transform_point3(on_face).as_vec3().into()];
                stop(&Scene { parts: vec![part.clone()], points, ..Scene::default() })
            };
            assert!((with(middle).unwrap().0 - 0.7).abs() < 1e-4, "{kind:?}");
            for (from, to) in corners.into_iter().zip(corners.into_iter().cycle().skip(1)) {
                assert_eq!(with(middle.lerp(from.midpoint(to), 1.1)), None, "{kind:?}");
            }
        }
    }

    #[test]
    fn the_floor_stops_a_door_that_drops_past_level() {
        let mut part = kitchen(Kind::BottomHinged, &mut Xoshiro256PlusPlus::seed_from_u64(9)).parts.remove(0);
        part.handle[2] = part.panel.below + 0.1;
        let alone = |part: &Part| stop(&Scene { parts: vec![part.clone()], ..Scene::default() });
        assert_eq!(alone(&part), None);
        part.swing = 2.5;
        let (opened, blocker) = alone(&part).unwrap();
        assert_eq!(blocker, Blocker::Floor);
        assert!(part.frame(opened).transform_point3(part.corners()[2]).z.abs() < 2.0 * CONTACT);
    }
}
