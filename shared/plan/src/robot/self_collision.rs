//! Which groups of spheres must not touch, by sampling postures as MoveIt's setup assistant does.
//!
//! Neighbouring links, and links with only slides between them, are the maker's care. Other links may lie so close that
//! their spheres overlap while their meshes don't. Those get a slack: the deepest overlap seen with the meshes apart.

use std::ops::Range;

use glam::{Affine3A, UVec3, Vec3, Vec3A};
use leeway_core::statistics::quantile;

use super::Robot;
use super::cover::bounds;
use super::kinematics::Posture;
use super::spheres::{GroupPair, Sphere, SphereGroup};

/// How many postures measure the overlaps.
const MEASURED: usize = 400;
/// Groups whose bounds stay this far apart in every posture can't meet, in metres.
const NEVER_NEAR: f32 = 0.03;
/// Groups that overlap in this share of the postures in which their meshes are apart lie close by design.
const CLOSE_SHARE: f32 = 0.1;
/// Meshes that are apart in fewer postures than this share touch by design.
const MIN_APART_SHARE: f32 = 0.2;
/// A slack passes the overlaps that it allows, and falls short of those that it forbids, by this.
const SLACK_MARGIN: f32 = 0.002;
/// Meshes touch if they share a voxel. Voxels have this side, or more where a body would span too many.
const VOXEL: f32 = 0.005;
const MAX_VOXELS_ACROSS: f32 = 300.0;

/// A piece of the robot, with its spheres grouped.
pub struct Body<'a> {
    pub link: usize,
    pub groups: Range<usize>,
    pub surface: &'a [Vec3A],
    pub is_appendage: bool,
    pub apart_from: &'a [usize],
}

/// `bodies` are by rising link.
pub fn pairs(robot: &Robot, bodies: &[Body], postures: &[Posture]) -> Vec<GroupPair> {
    let mut pairs = Vec::new();
    for (place, near) in bodies.iter().enumerate() {
        let voxels = Voxels::new(near.surface);
        for (other, far) in bodies.iter().enumerate().skip(place + 1) {
            if near.apart_from.contains(&other) || !can_meet(robot, near, far) {
                continue;
            }
            let relative = |it: &Posture| it.base_from_link[near.link].inverse() * it.base_from_link[far.link];
            let near_from_far: Vec<Affine3A> = postures.iter().map(relative).collect();
            let comes_near = |pair: &GroupPair| {
                let [a, b] = [pair.near, pair.far].map(|group| &robot.groups[group].bound);
                near_from_far.iter().any(|frame| overlap(a, b, frame) > -NEVER_NEAR)
            };
            let with = |near| far.groups.clone().map(move |far| GroupPair { near, far, slack: 0.0, only_below: None });
            let mut between: Vec<GroupPair> = near.groups.clone().flat_map(with).filter(comes_near).collect();
            let touches = |frame: &Affine3A| far.surface.iter().any(|&it| voxels.holds(frame.transform_point3a(it)));
            set_slacks(&mut between, &robot.groups, &near_from_far[..MEASURED.min(postures.len())], touches);
            pairs.extend(between);
        }
    }
    pairs
}

fn can_meet(robot: &Robot, near: &Body, far: &Body) -> bool {
    if near.is_appendage || far.is_appendage {
        return far.link > near.link;
    }
    let between = &robot.axes[near.link..far.link];
    // The stages of a telescope count as one link, which is the neighbour of what the last stage carries.
    let is_stage = |place: usize| {
        let axis = &robot.axes[place];
        place > 0 && axis.slides && robot.axes[place - 1].slides && axis.origin.z_axis.z.abs() > 0.999
    };
    let joints = (near.link..far.link).filter(|&place| !is_stage(place)).count();
    joints > 1 && !between.iter().all(|axis| axis.slides)
}

/// `pairs` are those between two bodies, and `touches` says whether their meshes do.
fn set_slacks(
    pairs: &mut [GroupPair],
    groups: &[SphereGroup],
    frames: &[Affine3A],
    touches: impl Fn(&Affine3A) -> bool,
) {
    let depths_of =
        |pair: &GroupPair| frames.iter().map(|it| depth(&groups[pair.near], &groups[pair.far], it)).collect();
    let depths: Vec<Vec<f32>> = pairs.iter().map(depths_of).collect();
    let is_close =
        |depths: &[f32]| depths.iter().filter(|&&it| it > 0.0).count() as f32 > CLOSE_SHARE * depths.len() as f32;
    if !depths.iter().any(|depths| is_close(depths)) {
        return;
    }
    let is_touching = |&posture: &usize| depths.iter().any(|it| it[posture] > 0.0) && touches(&frames[posture]);
    let (mut touching, mut apart): (Vec<usize>, Vec<usize>) = (0..frames.len()).partition(is_touching);
    // Where the meshes can't tell, only groups that overlap in most postures are excused.
    let by_design = (apart.len() as f32) < MIN_APART_SHARE * frames.len() as f32;
    if by_design {
        apart.append(&mut touching);
    }
    let mut usual = Vec::new();
    for (pair, depths) in pairs.iter_mut().zip(&depths) {
        let allowed: Vec<f32> = apart.iter().map(|&posture| depths[posture]).collect();
        let median = quantile(allowed.clone(), 0.5).unwrap_or(0.0);
        if is_close(&allowed) && (!by_design || median > 0.0) {
            pair.slack = allowed.iter().copied().fold(0.0, f32::max) + SLACK_MARGIN;
        }
        usual.push(if median > 0.0 { median + SLACK_MARGIN } else { 0.0 });
    }
    // A touch that those slacks would miss tightens the one that loses least by catching it.
    for posture in touching {
        let loss = |place: usize| pairs[place].slack - depths[place][posture];
        let can_catch = |&place: &usize| depths[place][posture] - SLACK_MARGIN > usual[place];
        if (0..pairs.len()).all(|place| loss(place) >= 0.0)
            && let Some(place) = (0..pairs.len()).filter(can_catch).min_by(|&a, &b| loss(a).total_cmp(&loss(b)))
        {
            pairs[place].slack = depths[place][posture] - SLACK_MARGIN;
        }
    }
}

fn overlap(near: &Sphere, far: &Sphere, near_from_far: &Affine3A) -> f32 {
    near.radius + far.radius - near_from_far.transform_point3a(far.center.into()).distance(near.center.into())
}

/// The deepest overlap of two groups' spheres, or 0.
fn depth(near: &SphereGroup, far: &SphereGroup, near_from_far: &Affine3A) -> f32 {
    if overlap(&near.bound, &far.bound, near_from_far) <= 0.0 {
        return 0.0;
    }
    let within = far.spheres.iter().filter(|b| overlap(&near.bound, b, near_from_far) > 0.0);
    within.flat_map(|b| near.spheres.iter().map(move |a| overlap(a, b, near_from_far))).fold(0.0, f32::max)
}

/// The voxels that a surface passes through.
struct Voxels {
    low: Vec3,
    side: f32,
    counts: UVec3,
    filled: Vec<bool>,
}

impl Voxels {
    fn new(surface: &[Vec3A]) -> Self {
        let [low, high] = bounds(surface.iter().map(|&point| point.into()));
        let size = (high - low).max(Vec3::ZERO);
        let side = VOXEL.max(size.max_element() / MAX_VOXELS_ACROSS);
        let counts = (size / side).as_uvec3() + 1;
        let mut voxels = Self { low, side, counts, filled: vec![false; counts.element_product() as usize] };
        for &point in surface {
            if let Some(place) = voxels.place(point) {
                voxels.filled[place] = true;
            }
        }
        voxels
    }

    fn place(&self, point: Vec3A) -> Option<usize> {
        let along = (Vec3::from(point) - self.low) / self.side;
        let is_inside = along.min_element() >= 0.0 && along.cmplt(self.counts.as_vec3()).all();
        is_inside.then(|| along.as_uvec3()).map(|it| (it.x + self.counts.x * (it.y + self.counts.y * it.z)) as usize)
    }

    fn holds(&self, point: Vec3A) -> bool {
        self.place(point).is_some_and(|place| self.filled[place])
    }
}
