//! An arm as the planner needs it: a chain of axes, spheres around its links, and what it stands on.
//!
//! [`Robot::panda`] is the built-in one, and [`assemble::Chain`] makes any other. A new kind of base goes in `base.rs`.

pub mod assemble;
mod base;
pub mod cover;
mod description;
mod figure;
mod footprint;
mod gait;
mod gripper;
pub(crate) mod ik;
pub mod kinematics;
pub(crate) mod panda;
mod prepared;
mod self_collision;
pub(crate) mod simd;
mod slack;
pub mod spheres;
mod triangle_tree;

use glam::{Affine3A, Mat3A, Vec3A};

use rand::{Rng, RngExt};

pub use self::base::{BaseKind, Column, Drive, Mount, Wheels};
pub use self::description::{Controller, Description, Fingers, NamedPosture};
pub use self::figure::{Figure, Placement};
pub use self::footprint::Footprint;
pub use self::gait::Gait;
pub use self::gripper::Gripper;
pub use self::prepared::RobotError;
pub use self::slack::Slack;
use self::spheres::{Limb, SphereGroup};

/// The most joints that an arm may drive.
pub const MAX_ARM_JOINTS: usize = 9;
/// The most axes between base and tip, with those that mimic others.
pub const MAX_ARM_AXES: usize = 11;
/// The most virtual joints that move a base.
const MAX_BASE_JOINTS: usize = 3;
/// The most joints, with a base's.
pub const MAX_JOINTS: usize = MAX_ARM_JOINTS + MAX_BASE_JOINTS;
/// The most axes, with a base's.
pub const MAX_AXES: usize = MAX_ARM_AXES + MAX_BASE_JOINTS;
/// A joint that has this range or more, in radians or metres, is not scaled.
const WIDE_RANGE: f32 = 3.0;
/// A position for each joint, and then zeros.
pub type Joints = [f32; MAX_JOINTS];

/// An arm on its mount.
#[derive(Clone, Debug)]
pub struct Robot {
    /// What plans call it; `None` for the built-in one.
    pub name: Option<String>,
    /// Those that a plan drives, from base to tip.
    pub joints: Vec<Joint>,
    /// How many of the first `joints` move a wheeled base over the floor. Each is zero where the robot has parked.
    pub base_joints: usize,
    /// How those move it.
    pub gait: Gait,
    /// From base to tip. Link 0 is the base, and link `n + 1` moves with axis `n`.
    pub axes: Vec<Axis>,
    /// The hand: z towards the tool point, y along the fingers' travel.
    pub last_from_hand: Affine3A,
    /// From the hand's origin to the tool point, along its z.
    pub tool_offset: f32,
    /// `None` if the arm has the joints to hold any bar square.
    pub slack: Option<Slack>,
    /// `None` for a bare flange.
    pub gripper: Option<Gripper>,
    /// Its shape, by rising link.
    pub groups: Vec<SphereGroup>,
    /// Those groups link by link, and which of them can meet.
    pub limbs: Vec<Limb>,
    /// The height of the point that the arm reaches out from.
    pub shoulder: f32,
    /// The wrist is never farther than this from there.
    pub reach: f32,
    /// What it stands on.
    pub mount: Mount,
    /// The names by which its user commands it.
    pub described: Description,
}

/// One motor.
#[derive(Clone, Debug, PartialEq)]
pub struct Joint {
    /// As in the URDF.
    pub name: String,
    /// The least and greatest position. Both are infinite for a continuous joint.
    pub limits: [f32; 2],
    /// The greatest speed.
    pub velocity: f32,
    /// The greatest acceleration.
    pub acceleration: f32,
}

impl Joint {
    /// What stands for a radian of it, in its own unit: less than 1 for a joint of short range, as a lift is.
    pub(crate) fn scale(&self) -> f32 {
        ((self.limits[1] - self.limits[0]) / WIDE_RANGE).clamp(f32::MIN_POSITIVE, 1.0)
    }
}

/// A turn about, or a slide along, the z of a frame, by `gain * joint + offset`.
#[derive(Clone, Copy, Debug)]
pub struct Axis {
    /// That frame in the link before.
    pub origin: Affine3A,
    /// Whether it slides.
    pub slides: bool,
    /// The joint that drives it.
    pub joint: usize,
    /// 1, unless it mimics that joint.
    pub gain: f32,
    /// 0, unless it mimics that joint.
    pub offset: f32,
    /// Set where the origin's rotation is this many quarter turns about x, which need no arithmetic.
    quarter_turns: Option<i8>,
}

impl Axis {
    /// One that follows its joint as it is.
    pub fn new(origin: Affine3A, slides: bool, joint: usize) -> Self {
        let quarter_turns = [0, 1, -1].into_iter().find(|&turns| origin.matrix3.abs_diff_eq(about_x(turns), 1e-6));
        Self { origin, slides, joint, gain: 1.0, offset: 0.0, quarter_turns }
    }
}

fn about_x(quarter_turns: i8) -> Mat3A {
    let (sin, cos) = (f32::from(quarter_turns), f32::from(quarter_turns == 0));
    Mat3A::from_cols(Vec3A::X, Vec3A::new(0.0, cos, sin), Vec3A::new(0.0, -sin, cos))
}

impl Robot {
    /// Its column, if it stands on one.
    pub fn column(&self) -> Option<Column> {
        self.mount.column()
    }

    /// The places in `joints` of those that the arm's own motors drive, which plans print.
    pub fn arm(&self) -> std::ops::Range<usize> {
        self.base_joints..self.joints.len()
    }

    /// The tool point and the hand's quaternion in the last link, to a tenth of a millimetre.
    pub fn tool(&self) -> [f32; 7] {
        let [x, y, z] = self.last_from_hand.transform_point3(glam::Vec3::Z * self.tool_offset).into();
        let [i, j, k, w] = glam::Quat::from_mat3a(&self.last_from_hand.matrix3).into();
        [x, y, z, i, j, k, w].map(|number| (number * 1e4).round() / 1e4)
    }

    /// The nearest positions within the limits, with each telescope's stages equal.
    pub fn limited(&self, positions: impl IntoIterator<Item = f32>) -> Joints {
        let mut joints = [0.0; MAX_JOINTS];
        for ((limited, joint), position) in joints.iter_mut().zip(&self.joints).zip(positions) {
            *limited = position.clamp(joint.limits[0], joint.limits[1]);
        }
        for stages in &self.described.telescopes {
            let stages = &mut joints[self.base_joints..][stages.clone()];
            stages.fill((stages.iter().copied().map(f64::from).sum::<f64>() / stages.len() as f64) as f32);
        }
        joints
    }

    /// Any posture within the limits. A joint that can turn more than once stays in its middle turn.
    pub fn any_posture(&self, random: &mut impl Rng) -> Joints {
        let mut joints = [0.0; MAX_JOINTS];
        for (position, Joint { limits: [lower, upper], .. }) in joints.iter_mut().zip(&self.joints) {
            let middle = if (upper - lower).is_finite() { (lower + upper) / 2.0 } else { 0.0 };
            *position = middle + ((upper - lower) / 2.0).min(std::f32::consts::PI) * random.random_range(-1.0..1.0);
        }
        for stages in &self.described.telescopes {
            let stages = &mut joints[self.base_joints..][stages.clone()];
            stages.fill(stages[0]);
        }
        self.limited(joints)
    }

    /// How near any joint of the arm comes to a limit, up to 1.
    pub fn joint_margin(&self, rows: &[Joints]) -> f32 {
        self.margins(rows).map(|(margin, _)| margin).fold(1.0, f32::min)
    }

    /// As [`Self::joint_margin`], with each joint's margin over its scale, so that slides compare with turns.
    pub(crate) fn joint_room(&self, rows: &[Joints]) -> f32 {
        self.margins(rows).map(|(margin, joint)| margin / joint.scale()).fold(1.0, f32::min)
    }

    fn margins(&self, rows: &[Joints]) -> impl Iterator<Item = (f32, &Joint)> {
        self.joints.iter().enumerate().skip(self.base_joints).map(|(place, joint)| {
            let margins = rows.iter().map(|row| (row[place] - joint.limits[0]).min(joint.limits[1] - row[place]));
            (margins.fold(f32::INFINITY, f32::min), joint)
        })
    }

    /// Whether it is the Panda that the priors were fitted for.
    pub fn is_built_in(&self) -> bool {
        self.name.is_none()
    }
}
