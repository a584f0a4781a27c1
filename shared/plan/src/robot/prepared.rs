//! A prepared robot: all that the planner needs of it, as one JSON file that names no other.

use glam::Affine3A;
use leeway_core::message::{Explain, Skin};
use leeway_core::version::{NewerVersion, refuse_newer};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::assemble::Chain;
use super::description::Description;
use super::spheres::{GroupPair, Limb, Sphere, SphereGroup};
use super::{Axis, Gripper, Joint, MAX_ARM_AXES, MAX_ARM_JOINTS, Mount, Robot};

/// The format that this release writes, and the newest that it reads.
const ROBOT_VERSION: u32 = 1;
/// The most spheres, groups of them and pairs of groups that a file may have.
const MAX_SPHERES: usize = 10_000;
const MAX_GROUPS: usize = 500;
const MAX_PAIRS: usize = 50_000;
/// No length in a robot is greater, in metres.
const MAX_LENGTH: f32 = 100.0;

/// Why a text is no prepared robot.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the sentences show what each field is")]
pub enum RobotError {
    /// A later release wrote it.
    Newer { cause: NewerVersion },
    /// It is not a prepared robot's JSON. `why` is the parser's message.
    Malformed { why: String },
    /// This field holds what no robot can have.
    Invalid { field: &'static str },
}

impl Explain for RobotError {
    fn code(&self) -> &'static str {
        match self {
            Self::Newer { cause } => cause.code(),
            Self::Malformed { .. } => "not_a_robot",
            Self::Invalid { .. } => "invalid_robot",
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        match self {
            Self::Newer { cause } => cause.sentence(skin),
            Self::Malformed { .. } if skin == Skin::Page => {
                "that is not a prepared robot, which “leeway robot” makes of a URDF".into()
            }
            Self::Invalid { .. } if skin == Skin::Page => {
                "that robot's file was altered; make it again with “leeway robot”".into()
            }
            Self::Malformed { why } => format!("not a prepared robot, which `leeway robot` makes of a URDF: {why}"),
            Self::Invalid { field } => {
                format!("the prepared robot's `{field}` can't be right; make the file again with `leeway robot`")
            }
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: u32,
    name: String,
    mount: Mount,
    gripper: Option<Gripper>,
    description: Description,
    joints: Vec<StoredJoint>,
    axes: Vec<StoredAxis>,
    last_from_tool: Frame,
    shoulder: f32,
    reach: f32,
    groups: Vec<StoredGroup>,
    /// The places of two groups, and their slack.
    pairs: Vec<(usize, usize, f32)>,
}

/// Its three axes and its origin.
type Frame = [[f32; 3]; 4];

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredJoint {
    name: String,
    /// `None` where it has no limit.
    limits: [Option<f32>; 2],
    velocity: f32,
    acceleration: f32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredAxis {
    origin: Frame,
    slides: bool,
    joint: usize,
    gain: f32,
    offset: f32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredGroup {
    link: usize,
    rests: bool,
    spheres: Vec<Sphere>,
}

/// A scene has a `version` too, which must not be taken for a later robot's.
#[derive(Deserialize)]
struct SceneKeys {
    #[serde(rename = "parts")]
    _parts: Vec<IgnoredAny>,
}

impl Robot {
    /// Reads a prepared robot, as `leeway robot` saves it.
    pub fn from_json(json: &str) -> Result<Self, RobotError> {
        let file: File = serde_json::from_str(json).map_err(|why| {
            if serde_json::from_str::<SceneKeys>(json).is_ok() {
                return RobotError::Malformed { why: "it is a scene".into() };
            }
            match refuse_newer(json, "robot", ROBOT_VERSION) {
                Ok(()) => RobotError::Malformed { why: why.to_string() },
                Err(cause) => RobotError::Newer { cause },
            }
        })?;
        NewerVersion::check("robot", file.version, ROBOT_VERSION).map_err(|cause| RobotError::Newer { cause })?;
        match file.checks().into_iter().find(|(_, holds)| !holds) {
            Some((field, _)) => Err(RobotError::Invalid { field }),
            None => Ok(file.robot()),
        }
    }

    /// A robot that [`Chain::mounted`] made, as a prepared robot's file. `None` for the built-in one.
    pub fn to_json(&self) -> Option<String> {
        let joint = |it: &Joint| StoredJoint {
            name: it.name.clone(),
            limits: it.limits.map(|limit| limit.is_finite().then_some(limit)),
            velocity: it.velocity,
            acceleration: it.acceleration,
        };
        let axis = |&Axis { origin, slides, joint, gain, offset, .. }: &Axis| StoredAxis {
            origin: origin.to_cols_array_2d(),
            slides,
            joint,
            gain,
            offset,
        };
        let group = |it: &SphereGroup| StoredGroup { link: it.link, rests: it.rests, spheres: it.spheres.clone() };
        let pairs = self.limbs.iter().flat_map(|limb| &limb.meets).flat_map(|(_, pairs)| pairs);
        let file = File {
            version: ROBOT_VERSION,
            name: self.name.clone()?,
            mount: self.mount,
            gripper: self.gripper,
            description: self.described.clone(),
            joints: self.joints.iter().map(joint).collect(),
            axes: self.axes.iter().map(axis).collect(),
            last_from_tool: self.last_from_hand.to_cols_array_2d(),
            shoulder: self.shoulder,
            reach: self.reach,
            groups: self.groups.iter().map(group).collect(),
            pairs: pairs.map(|pair| (pair.near, pair.far, pair.slack)).collect(),
        };
        serde_json::to_string(&file).ok()
    }
}

impl File {
    /// Each field, and whether it is sound.
    fn checks(&self) -> [(&'static str, bool); 10] {
        let is_joint = |(place, joint): (usize, &StoredJoint)| {
            let [lower, upper] = joint.limits();
            lower <= upper
                && joint.limits.iter().flatten().all(|limit| limit.is_finite())
                && [joint.velocity, joint.acceleration].iter().all(|it| it.is_normal() && *it > 0.0)
                && self.axes.iter().any(|axis| axis.joint == place)
        };
        let is_axis = |axis: &StoredAxis| {
            axis.joint < self.joints.len() && is_rigid(&axis.origin) && is_length(axis.gain) && is_length(axis.offset)
        };
        let is_sphere = |it: &Sphere| it.radius >= 0.0 && <[f32; 4]>::from(*it).into_iter().all(is_length);
        let is_group =
            |it: &StoredGroup| it.link <= self.axes.len() && !it.spheres.is_empty() && it.spheres.iter().all(is_sphere);
        let are_groups = self.groups.len() <= MAX_GROUPS
            && self.groups.iter().map(|group| group.spheres.len()).sum::<usize>() <= MAX_SPHERES
            && self.groups.is_sorted_by_key(|group| group.link)
            && self.groups.last().is_some_and(|group| group.link > 0)
            && self.groups.iter().all(is_group);
        let is_pair = |&(near, far, slack): &(usize, usize, f32)| {
            let links = self.groups.get(near).zip(self.groups.get(far));
            links.is_some_and(|(near, far)| near.link < far.link) && slack >= 0.0 && is_length(slack)
        };
        [
            ("version", self.version > 0),
            ("mount", is_mount(&self.mount)),
            ("gripper", self.gripper.is_none_or(is_gripper)),
            ("axes", self.axes.len() <= MAX_ARM_AXES && self.axes.iter().all(is_axis)),
            (
                "joints",
                (1..=MAX_ARM_JOINTS).contains(&self.joints.len()) && self.joints.iter().enumerate().all(is_joint),
            ),
            ("last_from_tool", is_rigid(&self.last_from_tool)),
            ("reach", is_length(self.shoulder) && is_length(self.reach) && self.reach >= 0.0),
            ("groups", are_groups),
            ("pairs", self.pairs.len() <= MAX_PAIRS && self.pairs.iter().all(is_pair)),
            ("description", self.is_described()),
        ]
    }

    fn is_described(&self) -> bool {
        let Description { telescopes, controllers, fingers, postures, .. } = &self.description;
        let count = self.joints.len();
        let driven = || controllers.iter().flat_map(|controller| &controller.joints);
        let is_shared_out =
            driven().count() == count && self.joints.iter().all(|it| driven().any(|name| *name == it.name));
        let is_telescope =
            |stages: &[StoredJoint]| stages.len() > 1 && stages.iter().all(|it| it.limits == stages[0].limits);
        telescopes.iter().all(|stages| self.joints.get(stages.clone()).is_some_and(is_telescope))
            && (controllers.is_empty() || is_shared_out)
            && postures.iter().all(|it| it.positions.len() == count && it.positions.iter().all(|it| it.is_finite()))
            && fingers.as_ref().is_none_or(|fingers| {
                let mut rows = fingers.steps.iter().map(|(_, positions)| positions).chain([&fingers.closed]);
                !fingers.steps.is_empty()
                    && fingers.steps.is_sorted_by_key(|(opening, _)| *opening)
                    && rows.all(|row| row.len() == fingers.joints.len())
            })
    }

    fn robot(self) -> Robot {
        let joint = |it: StoredJoint| Joint {
            limits: it.limits(),
            name: it.name,
            velocity: it.velocity,
            acceleration: it.acceleration,
        };
        let axis = |it: StoredAxis| Axis {
            gain: it.gain,
            offset: it.offset,
            ..Axis::new(Affine3A::from_cols_array_2d(&it.origin), it.slides, it.joint)
        };
        let chain = Chain {
            name: self.name,
            joints: self.joints.into_iter().map(joint).collect(),
            axes: self.axes.into_iter().map(axis).collect(),
            last_from_tool: Affine3A::from_cols_array_2d(&self.last_from_tool),
            gripper: self.gripper,
            described: self.description,
        };
        let groups: Vec<_> =
            self.groups.into_iter().map(|it| SphereGroup::new(it.link, it.spheres, it.rests)).collect();
        let pair = |&(near, far, slack): &(usize, usize, f32)| GroupPair { near, far, slack, only_below: None };
        Robot {
            limbs: Limb::all(&groups, &self.pairs.iter().map(pair).collect::<Vec<_>>()),
            groups,
            shoulder: self.shoulder,
            reach: self.reach,
            ..chain.shapeless(self.mount)
        }
    }
}

impl StoredJoint {
    fn limits(&self) -> [f32; 2] {
        [self.limits[0].unwrap_or(f32::NEG_INFINITY), self.limits[1].unwrap_or(f32::INFINITY)]
    }
}

fn is_length(length: f32) -> bool {
    length.abs() <= MAX_LENGTH
}

fn is_rigid(frame: &Frame) -> bool {
    let rotation = Affine3A::from_cols_array_2d(frame).matrix3;
    (rotation * rotation.transpose()).abs_diff_eq(glam::Mat3A::IDENTITY, 1e-3)
        && rotation.determinant() > 0.0
        && frame[3].into_iter().all(is_length)
}

fn is_gripper(Gripper { opening, depth, tip, finger_width, finger_thickness }: Gripper) -> bool {
    [opening, depth, tip, finger_width, finger_thickness].iter().all(|length| (0.0..=1.0).contains(length))
}

fn is_mount(mount: &Mount) -> bool {
    let [lowest, highest] = mount.heights().map(|height| height as f32);
    let is_sound = match mount {
        Mount::Column(column) => {
            column.radius > 0.0 && is_length(column.radius) && (0.0..=3.0).contains(&lowest) && highest <= 3.0
        }
        Mount::Fixed(pose) => pose.position.iter().chain([&pose.yaw]).all(|it| (*it as f32).is_finite()),
        Mount::Wheeled(wheels) => {
            let corners = wheels.footprint.corners().into_iter().flat_map(|corner| corner.to_array());
            corners.chain(wheels.center).chain([wheels.forward, lowest]).all(is_length)
        }
    };
    is_sound && lowest <= highest
}
