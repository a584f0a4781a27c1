//! Works out what the planner needs of an arm that it hasn't met: its reach, and which of its links can meet.

use glam::{Affine3A, Vec3};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::cover::grouped;
use super::description::Description;
use super::kinematics::Posture;
use super::self_collision::{self, Body};
use super::spheres::{Limb, Sphere, SphereGroup};
use super::triangle_tree::TriangleTree;
use super::{Axis, Gait, Gripper, Joint, Mount, Robot, Slack};

/// Random postures on which the reach is measured, and how many of them show which spheres rest on the mount.
const POSTURES: usize = 4000;
const JUDGED: usize = 200;
/// The farthest of those postures falls short of the true reach by less than this factor.
const REACH_MARGIN: f32 = 1.05;
/// Spheres are rounded to this many steps a metre, which keeps a prepared robot's file small.
const STEPS_PER_METRE: f32 = 1e4;

/// An arm as a file describes it, without its shape.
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
    /// The names by which it is commanded.
    pub described: Description,
}

/// Shapes that one link carries, in its frame.
#[derive(Clone, Debug)]
pub struct Piece {
    /// From 0, the base.
    pub link: usize,
    /// They enclose it.
    pub spheres: Vec<Sphere>,
    /// Its true shape.
    pub triangles: Vec<[Vec3; 3]>,
    /// Whether it is no part of its link's own body, as an idle arm isn't. Even the next link can then meet it.
    pub is_appendage: bool,
    /// The places of the pieces that it is known never to touch.
    pub apart_from: Vec<usize>,
}

impl Chain {
    /// The arm with this shape, on this mount. `pieces` are by rising link.
    pub fn mounted(self, pieces: &[Piece], mount: Mount) -> Robot {
        let mut robot = self.shapeless(mount);
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let postures: Vec<Posture> = (0..POSTURES).map(|_| robot.posture(&robot.any_posture(&mut random))).collect();
        let second = robot.axes.len().min(2);
        robot.shoulder =
            postures.iter().map(|it| it.base_from_link[second].translation.z).sum::<f32>() / POSTURES as f32;
        let tools = postures.iter().map(|it| Vec3::from(it.base_from_hand.translation));
        robot.reach = REACH_MARGIN * tools.map(|at| at.distance(Vec3::Z * robot.shoulder)).fold(0.0, f32::max);
        let mut bodies = Vec::new();
        for piece @ &Piece { link, .. } in pieces {
            let first = robot.groups.len();
            let is_resting = |sphere: &Sphere| link > 0 && rests(&robot, sphere, link, &postures[..JUDGED]);
            let (mut resting, mut free): (Vec<_>, Vec<_>) = piece.spheres.iter().map(rounded).partition(is_resting);
            let resting = grouped(link, &mut resting);
            robot.groups.extend(resting.into_iter().map(|group| SphereGroup { rests: true, ..group }));
            robot.groups.extend(grouped(link, &mut free));
            bodies.push(Body {
                link,
                groups: first..robot.groups.len(),
                mesh: TriangleTree::new(&piece.triangles),
                is_appendage: piece.is_appendage,
                apart_from: &piece.apart_from,
            });
        }
        robot.limbs = Limb::all(&robot.groups, &self_collision::pairs(&robot, &bodies, &postures));
        robot
    }

    /// With no spheres and no reach.
    pub(super) fn shapeless(self, mount: Mount) -> Robot {
        let robot = Robot {
            name: Some(self.name),
            joints: self.joints,
            base_joints: 0,
            gait: Gait::Parked,
            tool_offset: 0.0,
            slack: None,
            axes: self.axes,
            gripper: self.gripper,
            last_from_hand: self.last_from_tool,
            groups: Vec::new(),
            limbs: Vec::new(),
            shoulder: 0.0,
            reach: 0.0,
            mount,
            described: self.described,
        };
        robot.on(mount)
    }
}

impl Robot {
    /// This robot on another mount.
    pub fn on(mut self, mount: Mount) -> Self {
        self.mount = mount;
        self.slack = Slack::of(&self);
        self
    }
}

/// It encloses the sphere.
fn rounded(sphere: &Sphere) -> Sphere {
    let center = sphere.center.map(|along| (along * STEPS_PER_METRE).round() / STEPS_PER_METRE);
    Sphere { center, radius: ((sphere.radius * STEPS_PER_METRE).ceil() + 1.0) / STEPS_PER_METRE }
}

/// Whether a link's sphere cuts the plane that the base stands on in nearly every posture, or is on a wheeled robot's
/// lift and goes down to the floor with it, as its maker allows.
fn rests(robot: &Robot, sphere: &Sphere, link: usize, postures: &[Posture]) -> bool {
    let heights = || postures.iter().map(|it| it.base_from_link[link].transform_point3(sphere.center.into()).z);
    match robot.mount.wheels() {
        Some(wheels) if robot.axes[..link].iter().all(|axis| axis.slides) => {
            heights().any(|height| height + (wheels.height as f32) < sphere.radius)
        }
        _ => 10 * heights().filter(|height| height.abs() < sphere.radius).count() > 9 * postures.len(),
    }
}
