//! What an answer carries of its scene: all that a second look may miss and the robot could meet, and little else.

use glam::{DVec2, DVec3, IVec3, Vec3};
use leeway_core::order;
use leeway_core::pose::Pose;
use leeway_scene::{Floor, FreeFloor, Obstacle, Part, SCENE_VERSION, Scene, View};

use super::voxel_set::VoxelSet;
use crate::answer::{MAX_CARRIED_PARTS, Plan};
use crate::planner::Planner;

/// The hand, the base's body and an error of parking reach this far past the arm's reach.
const PAST_REACH: f64 = 0.5;
/// Every point this near the plan's arm or the part's way is kept. Elsewhere one is, in each cube of this side.
const NEAR: f32 = 0.08;
const SPARSE_VOXEL: f32 = 0.05;
/// The part's way is sampled in this many steps.
const WAY_STEPS: u32 = 8;
/// The views that are kept besides the newest, and the longest side of each one's depth.
const MAX_EARLIER_VIEWS: usize = 3;
const MAX_DEPTH_SIDE: u32 = 64;

impl Planner<'_> {
    /// The scene around this plan, with the planner's part first.
    pub(super) fn memory(&self, scene: &Scene, plan: &Plan) -> Scene {
        let index = self.options.part.unwrap_or(0);
        let whole = Part { kind: self.part.kind, kind_source: self.part.kind_source, ..scene.parts[index].clone() };
        let distance = |part: &Part| DVec3::from(part.handle).distance(whole.handle.into());
        let mut others: Vec<&Part> = scene.parts[..index].iter().chain(&scene.parts[index + 1..]).collect();
        others.sort_by_cached_key(|other| order::wide(distance(other)));
        let parts = [&whole].into_iter().chain(others).take(MAX_CARRIED_PARTS);

        let span = f64::from(self.robot.reach) + PAST_REACH;
        let centers = [whole.handle, plan.strategy.base.position].map(|place| DVec2::from_slice(&place));
        let is_in_reach =
            |place: DVec2, radius: f64| centers.iter().any(|center| center.distance(place) < span + radius);
        let is_box_in_reach =
            |it: &&Obstacle| is_in_reach(DVec2::from_slice(&it.center), DVec2::from_slice(&it.size).length() / 2.0);
        let free = scene.floor.free.as_ref().map(|&FreeFloor { cell, ref cells }| {
            let near = cells.iter().filter(|&&[i, j]| is_in_reach(DVec2::new(i.into(), j.into()) * cell, cell));
            FreeFloor { cell, cells: near.copied().collect() }
        });
        let points = scene.points.iter().filter(|&&point| is_in_reach(Vec3::from(point).truncate().into(), 0.0));
        let coarser = |view: &View| View { camera: view.camera, depth: view.depth.coarsened(MAX_DEPTH_SIDE) };
        Scene {
            version: Some(SCENE_VERSION),
            parts: parts.map(|part| Part { picture: None, ..part.clone() }).collect(),
            boxes: scene.boxes.iter().filter(is_box_in_reach).copied().collect(),
            // Any later look replaces a photo's points, and with none the scene still counts as a photo.
            points: if self.is_plain_photo { Vec::new() } else { self.thinned(points.copied(), plan) },
            floor: Floor { source: scene.floor.source, sigma: scene.floor.sigma, free },
            camera: scene.camera,
            seen_depth: scene.seen_depth.as_ref().map(|depth| depth.coarsened(MAX_DEPTH_SIDE)),
            earlier_views: scene.earlier_views.iter().take(MAX_EARLIER_VIEWS).map(coarser).collect(),
            findings: scene.findings.clone(),
            ..Scene::default()
        }
    }

    fn thinned(&self, points: impl Iterator<Item = [f32; 3]>, plan: &Plan) -> Vec<[f32; 3]> {
        let mut points = points.peekable();
        if points.peek().is_none() {
            return Vec::new();
        }
        let voxel = |place: Vec3, side: f32| (place / side).floor().as_ivec3();
        let mut near = VoxelSet::default();
        for (center, radius) in self.swept_balls(plan) {
            let [low, high] = [-1.0, 1.0].map(|sign| voxel(center + sign * (radius + NEAR / 2.0), NEAR));
            for (x, y) in (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |y| (x, y))) {
                for z in low.z..=high.z {
                    near.insert(IVec3::new(x, y, z));
                }
            }
        }
        let mut taken = VoxelSet::default();
        let is_kept = |point: &[f32; 3]| {
            let place = Vec3::from(*point);
            near.contains(voxel(place, NEAR)) || taken.insert(voxel(place, SPARSE_VOXEL))
        };
        points.filter(is_kept).collect()
    }

    /// Balls around the arm at each row of the plan, and at the corners of the front along its way.
    fn swept_balls(&self, plan: &Plan) -> Vec<(Vec3, f32)> {
        let robot = self.robot;
        let mut balls = Vec::new();
        for (row, joints) in plan.joints.iter().enumerate() {
            let base: Pose = plan.bases.as_ref().map_or(plan.strategy.base, |bases| bases[row]);
            let joints = robot.limited(std::iter::repeat_n(0.0, robot.base_joints).chain(joints.iter().copied()));
            let links = robot.posture(&joints).base_from_link.map(|link| base.affine().as_affine3a() * link);
            let bounds = robot
                .groups
                .iter()
                .map(|it| (links[it.link].transform_point3(it.bound.center.into()), it.bound.radius));
            balls.extend(bounds);
        }
        for step in 0..=WAY_STEPS {
            let frame = self.part.frame(f64::from(step) / f64::from(WAY_STEPS));
            balls.extend(self.part.corners().map(|corner| (frame.transform_point3(corner).as_vec3(), NEAR)));
        }
        balls
    }
}
