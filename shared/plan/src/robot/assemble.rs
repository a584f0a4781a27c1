//! Works out what the planner needs of an arm that it hasn't met: its reach, and which of its links can meet.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3, Vec3A};
use leeway_core::statistics::quantile;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::cover::grouped;
use super::kinematics::Posture;
use super::spheres::{GroupPair, Limb, Sphere, SphereGroup};
use super::{Axis, Gait, Gripper, Joint, Mount, Robot, Slack, TOOL_OFFSET, WRIST_OFFSET};

/// Random postures on which the reach is measured, and how many of them judge the links.
const POSTURES: usize = 4000;
const JUDGED: usize = 200;
/// The farthest of those postures falls short of the true reach by less than this factor.
const REACH_MARGIN: f32 = 1.05;

/// An arm as a file describes it.
#[derive(Clone, Debug)]
pub struct Chain {
    /// What plans call it.
    pub name: String,
    /// Those that a plan drives.
    pub joints: Vec<Joint>,
    /// From base to tip.
    pub axes: Vec<Axis>,
    /// The tool point: z into the face, y along the fingers' travel.
    pub last_from_tool: Affine3A,
    /// `None` for a bare flange.
    pub gripper: Option<Gripper>,
    /// Each link's, from the base.
    pub spheres: Vec<Vec<Sphere>>,
}

impl Chain {
    /// The arm on this mount.
    pub fn mounted(self, mount: Mount) -> Robot {
        let mut robot = Robot {
            name: Some(self.name),
            joints: self.joints,
            base_joints: 0,
            gait: Gait::Parked,
            tool_offset: TOOL_OFFSET,
            slack: None,
            axes: self.axes,
            gripper: self.gripper,
            last_from_hand: self.last_from_tool * Affine3A::from_translation(Vec3::NEG_Z * TOOL_OFFSET),
            groups: Vec::new(),
            limbs: Vec::new(),
            shoulder: 0.0,
            reach: 0.0,
            mount,
        };
        robot.slack = Slack::of(&robot);
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let postures: Vec<Posture> = (0..POSTURES).map(|_| robot.posture(&robot.any_posture(&mut random))).collect();
        let second = robot.axes.len().min(2);
        robot.shoulder =
            postures.iter().map(|it| it.base_from_link[second].translation.z).sum::<f32>() / POSTURES as f32;
        let wrists =
            postures.iter().map(|it| it.base_from_hand.transform_point3(Vec3::Z * (TOOL_OFFSET - WRIST_OFFSET)));
        robot.reach = REACH_MARGIN * wrists.map(|at| at.distance(Vec3::Z * robot.shoulder)).fold(0.0, f32::max);
        for (link, spheres) in self.spheres.into_iter().enumerate() {
            let (mut resting, mut free): (Vec<_>, Vec<_>) =
                spheres.into_iter().partition(|it| link > 0 && rests(it, link, &postures[..JUDGED]));
            robot
                .groups
                .extend(grouped(link, &mut resting).into_iter().map(|group| SphereGroup { rests: true, ..group }));
            robot.groups.extend(grouped(link, &mut free));
        }
        robot.limbs = Limb::all(&robot.groups, &pairs(&robot, &postures[..JUDGED]));
        robot
    }
}

/// Neighbouring links are the maker's care. Two others whose spheres overlap in most postures lie close by design, and
/// touch only when they overlap by more than that.
fn pairs(robot: &Robot, postures: &[Posture]) -> Vec<GroupPair> {
    let links = |pair: &GroupPair| [pair.near, pair.far].map(|group| robot.groups[group].link);
    let mut deepest: BTreeMap<[usize; 2], Vec<f32>> = BTreeMap::new();
    for pair in GroupPair::all(&robot.groups) {
        let depths = deepest.entry(links(&pair)).or_insert_with(|| vec![0.0; postures.len()]);
        for (depth, posture) in depths.iter_mut().zip(postures) {
            let (near, far) = (&robot.groups[pair.near], &robot.groups[pair.far]);
            let near_from_far = posture.base_from_link[near.link].inverse() * posture.base_from_link[far.link];
            let overlap = |a: &Sphere, b: &Sphere| {
                a.radius + b.radius - near_from_far.transform_point3a(b.center.into()).distance(Vec3A::from(a.center))
            };
            if overlap(&near.bound, &far.bound) > *depth {
                *depth =
                    near.spheres.iter().flat_map(|a| far.spheres.iter().map(|b| overlap(a, b))).fold(*depth, f32::max);
            }
        }
    }
    let slack = |pair: &GroupPair| {
        let usual = quantile(deepest[&links(pair)].clone(), 0.6).unwrap_or(0.0);
        if usual > 0.0 { usual + 1e-3 } else { 0.0 }
    };
    GroupPair::all(&robot.groups).map(|pair| GroupPair { slack: slack(&pair), ..pair }).collect()
}

/// Whether a link's sphere cuts the plane that the base stands on in nearly every posture.
fn rests(sphere: &Sphere, link: usize, postures: &[Posture]) -> bool {
    let height = |posture: &Posture| posture.base_from_link[link].transform_point3(sphere.center.into()).z;
    10 * postures.iter().filter(|posture| height(posture).abs() < sphere.radius).count() > 9 * postures.len()
}
