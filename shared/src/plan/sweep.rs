//! Whether the part's own way is clear. Its front is taken a little small, and only where it is clear of the units
//! beside it and their handles, so that noise doesn't trip this.

use glam::{DVec2, DVec3, Vec2, Vec3};

use super::motion::{Joint, Pose};
use super::world::{Blocker, World};
use crate::scene::{Kind, Panel, Part};

/// Taken off each edge of the front.
const INSET: f64 = 0.03;
/// Obstacles count from this far out of the handle.
const CLEAR_OF_UNITS: f32 = 0.05;
/// Obstacles are gathered this far around the estimate's way, for truths that lie beside it.
const AROUND: f32 = 0.15;
/// Between the posts that stand for a box.
const SPACING: f32 = 0.015;

/// An upright piece of an obstacle.
#[derive(Clone, Copy, Debug)]
struct Post {
    place: Vec2,
    heights: [f32; 2],
    of: Blocker,
}

/// The obstacles that one part may meet.
#[derive(Clone, Debug)]
pub(super) struct Sweep(Vec<Post>);

impl Sweep {
    pub fn new(world: &World, part: &Part) -> Self {
        let (Panel { left, right, below, above }, mut posts) = (part.panel, Vec::new());
        let ends = (0..=16).flat_map(|step| [-left, right].map(|side| (f64::from(step) / 16.0, side)));
        let ends = ends.map(|(opened, side)| {
            let end = part.pose(opened).then(Pose { position: [-part.standoff, side, 0.0], yaw: 0.0 });
            DVec3::from(world.local_from_scene.then(end).position).as_vec3()
        });
        let (low, high) = ends.fold((Vec3::MAX, Vec3::MIN), |(low, high), end| (low.min(end), high.max(end)));
        let low = (low - Vec3::Z * below as f32 - AROUND).with_x(CLEAR_OF_UNITS);
        let high = high + Vec3::Z * above as f32 + AROUND;

        let mut near = Vec::new();
        world.cloud.near(low, high.max(low), &mut near);
        let points = near.into_iter().flatten().map(|&point| Vec3::from(point)).filter(|point| point.x > low.x);
        posts.extend(points.map(|point| Post {
            place: point.truncate(),
            heights: [point.z; 2],
            of: Blocker::Point(point),
        }));
        // The unit that holds the part can't be in its way, however askew the estimate.
        let inside_unit = DVec3::new(-part.standoff, 0.0, part.handle[2]).as_vec3() - Vec3::X * AROUND;
        let (middle, counts) = ((low + high) / 2.0, ((high - low) / SPACING).as_uvec3() + 1);
        for (solid, &number) in world.solids.iter().zip(&world.numbers) {
            let heights = [-1.0, 1.0].map(|sign| solid.center[2] + sign * solid.half[2]);
            let is_near = solid.distance(middle) < low.distance(middle) && heights[0] < high.z && heights[1] > low.z;
            if is_near && solid.distance(inside_unit) > 0.0 {
                let places = (0..counts.x * counts.y).map(|index| glam::UVec2::new(index % counts.x, index / counts.x));
                let places = places.map(|cell| low.truncate() + cell.as_vec2() * SPACING);
                let inside = places.filter(|&place| solid.distance_from_above(place) < 0.71 * SPACING);
                posts.extend(inside.map(|place| Post { place, heights, of: Blocker::Box(number) }));
            }
        }
        Self(posts)
    }

    /// The share of its motion at which the front first meets an obstacle, and that obstacle.
    pub fn stop(&self, world: &World, part: &Part) -> Option<(f64, Blocker)> {
        let (Panel { left, right, below, above }, Joint { side, turn, pull }) = (part.panel, part.joint());
        let Pose { position: [x, y, z], yaw } = world.local_from_scene.then(part.closed());
        let (back, [bottom, top]) =
            (DVec2::from_angle(-yaw), [z - below + INSET, z + above - INSET].map(|it| it as f32));
        let meeting = |post: &Post| {
            let on_face = back.rotate(post.place.as_dvec2() - DVec2::new(x, y)) + DVec2::new(part.standoff, -side);
            let opened = if part.kind == Kind::Drawer {
                (INSET - left..right - INSET).contains(&on_face.y).then(|| on_face.x / pull)?
            } else {
                let is_in_reach = on_face.length_squared() < (left + right - INSET).powi(2);
                is_in_reach.then(|| on_face.x.atan2(-on_face.y * turn.signum()) / turn.abs())?
            };
            (0.0..1.0).contains(&opened).then_some((opened, post.of))
        };
        let level = self.0.iter().filter(|post| post.heights[0] < top && post.heights[1] > bottom);
        level.filter_map(meeting).min_by(|a, b| a.0.total_cmp(&b.0))
    }
}
