//! Which groups of spheres must not touch, by sampling postures as MoveIt's setup assistant does.
//!
//! Neighbouring links, and links with only slides between them, are the maker's care. Other links may lie so close that
//! their spheres overlap while their meshes don't. Those get a slack: the deepest overlap seen with the meshes apart.

use std::ops::Range;

use glam::Affine3A;

use super::kinematics::Posture;
use super::spheres::{GroupPair, Sphere, SphereGroup};
use super::triangle_tree::TriangleTree;
use super::{MAX_JOINTS, Robot};

/// How many postures measure the overlaps.
const MEASURED: usize = 1500;
/// Groups whose bounds stay this far apart in every posture can't meet, in metres.
const NEVER_NEAR: f32 = 0.03;
/// Groups that overlap in this share of the postures in which their meshes are apart lie close by design.
const CLOSE_SHARE: f32 = 0.03;
/// Bodies with at most so many joints between them get a slack for any overlap.
const FEW_JOINTS: usize = 3;
/// No maker lets two links of an arm collide in this share of its postures. Their meshes are rough, and only a deep
/// touch counts. They need no check if they touch at rest too, or in the second share.
const ROUGH_SHARE: f32 = 0.35;
const VERY_ROUGH_SHARE: f32 = 0.65;
/// A base or an idle arm may well be in the way that often, but in this share the meshes touch by design.
const BY_DESIGN_SHARE: f32 = 0.9;
/// More than this share of the postures are most of them.
const MOST: f32 = 0.5;
/// A slack passes the overlaps that it allows, and falls short of those that it forbids, by this.
const SLACK_MARGIN: f32 = 0.002;

/// A piece of the robot, with its spheres grouped.
pub struct Body<'a> {
    pub link: usize,
    pub groups: Range<usize>,
    pub mesh: TriangleTree,
    pub is_appendage: bool,
    pub apart_from: &'a [usize],
}

/// How two bodies lie in one posture.
struct Sample {
    /// Whether their meshes cut each other.
    touches: bool,
    /// The overlap of each pair of their groups.
    depths: Vec<f32>,
}

/// `bodies` are by rising link.
pub fn pairs(robot: &Robot, bodies: &[Body], postures: &[Posture]) -> Vec<GroupPair> {
    let mut pairs = Vec::new();
    for (place, near) in bodies.iter().enumerate() {
        for (other, far) in bodies.iter().enumerate().skip(place + 1) {
            if !near.apart_from.contains(&other) && can_meet(robot, near, far) {
                pairs.extend(between(robot, near, far, postures));
            }
        }
    }
    pairs
}

fn can_meet(robot: &Robot, near: &Body, far: &Body) -> bool {
    if near.is_appendage || far.is_appendage {
        return far.link > near.link;
    }
    joints_between(robot, near, far) > 1 && !robot.axes[near.link..far.link].iter().all(|axis| axis.slides)
}

/// The stages of a telescope count as one link, which is the neighbour of what the last stage carries.
fn joints_between(robot: &Robot, near: &Body, far: &Body) -> usize {
    let is_stage = |place: usize| {
        let axis = &robot.axes[place];
        place > 0 && axis.slides && robot.axes[place - 1].slides && axis.origin.z_axis.z.abs() > 0.999
    };
    (near.link..far.link).filter(|&place| !is_stage(place)).count()
}

/// The pairs of two bodies' groups that need a check, with their slacks.
fn between(robot: &Robot, near: &Body, far: &Body, postures: &[Posture]) -> Vec<GroupPair> {
    let groups = &robot.groups;
    let relative = |it: &Posture| it.base_from_link[near.link].inverse() * it.base_from_link[far.link];
    let frames: Vec<Affine3A> = postures.iter().map(relative).collect();
    let comes_near = |pair: &GroupPair| {
        frames.iter().any(|frame| overlap(&groups[pair.near].bound, &groups[pair.far].bound, frame) > -NEVER_NEAR)
    };
    let with = |near| far.groups.clone().map(move |far| GroupPair { near, far, slack: 0.0, only_below: None });
    let mut pairs: Vec<GroupPair> = near.groups.clone().flat_map(with).filter(comes_near).collect();
    let sample = |frame: &Affine3A| {
        let depths: Vec<f32> = pairs.iter().map(|pair| depth(&groups[pair.near], &groups[pair.far], frame)).collect();
        Sample { touches: depths.iter().any(|&depth| depth > 0.0) && near.mesh.cuts(&far.mesh, frame), depths }
    };
    let (touching, apart): (Vec<_>, Vec<_>) = frames.iter().take(MEASURED).map(sample).partition(|it| it.touches);
    let share = touching.len() as f32 / (touching.len() + apart.len()) as f32;
    let is_rough = near.link > 0 && !near.is_appendage && !far.is_appendage && share > ROUGH_SHARE;
    let at_rest = sample(&relative(&robot.posture(&robot.limited([0.0; MAX_JOINTS]))));
    if is_rough && (at_rest.touches || share > VERY_ROUGH_SHARE) {
        return Vec::new();
    }
    if share > BY_DESIGN_SHARE {
        excuse(&mut pairs, &touching, MOST);
        return pairs;
    }
    // With few joints between two bodies, the samples show all the ways in which they can lie.
    excuse(&mut pairs, &apart, if joints_between(robot, near, far) <= FEW_JOINTS { 0.0 } else { CLOSE_SHARE });
    if !is_rough {
        touching.iter().for_each(|sample| catch(&mut pairs, sample, &apart));
    }
    pairs
}

/// Gives each pair that overlaps in over this share of the samples the slack that allows them all.
fn excuse(pairs: &mut [GroupPair], samples: &[Sample], share: f32) {
    for (place, pair) in pairs.iter_mut().enumerate() {
        let overlaps = || samples.iter().map(|sample| sample.depths[place]).filter(|&depth| depth > 0.0);
        if overlaps().count() as f32 > share * samples.len() as f32 {
            pair.slack = overlaps().fold(0.0, f32::max) + SLACK_MARGIN;
        }
    }
}

/// If the slacks would miss this touch, tightens the one that then forbids the fewest samples that are `apart`. None is
/// tightened so far that it forbids most.
fn catch(pairs: &mut [GroupPair], touch: &Sample, apart: &[Sample]) {
    if pairs.iter().zip(&touch.depths).any(|(pair, &depth)| depth > pair.slack) {
        return;
    }
    let tightened = |place: usize| (touch.depths[place] - SLACK_MARGIN).max(0.0);
    let forbidden = |place: usize| apart.iter().filter(|sample| sample.depths[place] > tightened(place)).count();
    let overlapping = (0..pairs.len()).filter(|&place| touch.depths[place] > 0.0);
    let cheapest = overlapping.map(|place| (forbidden(place), place)).min();
    if let Some((_, place)) = cheapest.filter(|(count, _)| (*count as f32) < MOST * apart.len() as f32) {
        pairs[place].slack = tightened(place);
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
