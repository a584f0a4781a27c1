//! From a URDF's tree to the chain that the planner drives. Links that fixed or held joints join make one body.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{Affine3A, Quat, Vec3};
use leeway_shared::plan::robot::{Axis, Joint, MAX_ARM_AXES, MAX_ARM_JOINTS};

use super::error::UrdfError;
use super::tree::{Motion, Tree};

/// The speed of a joint whose file gives none, in metres or radians a second.
const DEFAULT_SPEED: f32 = 0.25;
/// A joint whose file gives no acceleration takes this long to reach its top speed.
const SECONDS_TO_TOP_SPEED: f32 = 0.5;

/// The joints between the base and the hand that a plan moves.
pub struct Driven<'a> {
    tree: &'a Tree<'a>,
    /// From the base. The `n`th starts the planner's link `n + 1`.
    pub axes: Vec<usize>,
    /// The joints that those follow.
    pub leaders: Vec<usize>,
}

impl<'a> Driven<'a> {
    /// Those up to `tip` that are neither the base's nor `held`. If they are too many, the first ones are left out as
    /// long as they carry another limb too, as a waist does. `limbs` are the ends of the other limbs.
    pub fn new(
        tree: &'a Tree,
        tip: usize,
        of_base: &[bool],
        held: &BTreeMap<usize, f32>,
        limbs: &[usize],
    ) -> Result<Self, UrdfError> {
        if let Some(node) = tree.above(tip).find(|&node| tree[node].has_several_axes() && !of_base[node]) {
            return Err(UrdfError::SeveralAxes { joint: tree[node].joint_name().into() });
        }
        let is_free = |&node: &usize| !of_base[node] && tree.leaders([node]).iter().any(|it| !held.contains_key(it));
        let mut axes: Vec<usize> = tree.joints_to(tip).into_iter().filter(is_free).collect();
        let is_too_long =
            |axes: &[usize]| axes.len() > MAX_ARM_AXES || tree.leaders(axes.iter().copied()).len() > MAX_ARM_JOINTS;
        while is_too_long(&axes) && limbs.iter().any(|end| tree.below(axes[0]).contains(end)) {
            axes.remove(0);
        }
        let leaders = tree.leaders(axes.iter().copied());
        if axes.is_empty() || is_too_long(&axes) {
            return Err(UrdfError::WrongJointCount { count: leaders.len(), tip: tree[tip].link.name.clone() });
        }
        Ok(Self { tree, axes, leaders })
    }

    /// The planner's link that carries a node.
    pub fn link(&self, node: usize) -> usize {
        self.axes.iter().filter(|&&axis| self.tree.below(axis).contains(&node)).count()
    }

    /// Each node's frame in the planner's link that carries it, with the joints off the chain at these positions.
    pub fn frames(&self, positions: &[f32]) -> Vec<Affine3A> {
        let mut frames = vec![Affine3A::IDENTITY];
        for node in self.tree.all().skip(1) {
            let frame = match self.tree[node].motion.filter(|_| self.axes.contains(&node)) {
                Some(motion) => onto_axis(motion).inverse(),
                None => frames[self.tree[node].parent] * self.tree[node].in_parent(positions),
            };
            frames.push(frame);
        }
        frames
    }

    /// `frames` are those of [`Self::frames`].
    pub fn planner_axes(&self, frames: &[Affine3A]) -> Vec<Axis> {
        let axis = |&node: &usize| {
            let motion = self.tree[node].motion?;
            let origin = frames[self.tree[node].parent] * self.tree[node].origin * onto_axis(motion);
            let mut axis = Axis::new(origin, motion.slides, self.leaders.iter().position(|&it| it == motion.leader)?);
            axis.gain = motion.gain;
            axis.offset = motion.offset;
            Some(axis)
        };
        self.axes.iter().filter_map(axis).collect()
    }

    /// Each leader, within the limits and the speed that the joints which mimic it allow.
    pub fn joints(&self) -> Result<Vec<Joint>, UrdfError> {
        self.leaders.iter().map(|&leader| self.joint(leader)).collect()
    }

    fn joint(&self, leader: usize) -> Result<Joint, UrdfError> {
        let tree = self.tree;
        let positive = |limit: f64| Some(limit as f32).filter(|limit| limit.is_normal() && *limit > 0.0);
        let speed = |node: usize| tree[node].joint.and_then(|joint| positive(joint.limit.velocity));
        let mut limits = tree[leader].limits();
        let mut velocity = speed(leader).unwrap_or(DEFAULT_SPEED);
        for node in tree.all().filter(|&node| node != leader) {
            let follows = |motion: &Motion| motion.leader == leader && motion.gain != 0.0;
            let Some(Motion { gain, offset, limits: own, .. }) = tree[node].motion.filter(follows) else { continue };
            if own[0] < own[1] {
                let [a, b] = own.map(|limit| (limit - offset) / gain);
                limits = [limits[0].max(a.min(b)), limits[1].min(a.max(b))];
            }
            velocity = velocity.min(speed(node).map_or(f32::MAX, |speed| speed / gain.abs()));
        }
        let name = tree[leader].joint_name().into();
        if limits[0] >= limits[1] {
            return Err(UrdfError::NoRange { joint: name });
        }
        let stated = tree[leader].joint.and_then(|it| positive(it.limit.acceleration.min(it.limit.deceleration)));
        Ok(Joint { name, limits, velocity, acceleration: stated.unwrap_or(velocity / SECONDS_TO_TOP_SPEED) })
    }
}

/// A frame whose z is the joint's axis.
fn onto_axis(motion: Motion) -> Affine3A {
    Affine3A::from_quat(Quat::from_rotation_arc(Vec3::Z, motion.axis))
}

/// The runs of joints that slide one after another, along one line and by the same range.
pub fn telescopes(joints: &[Joint], axes: &[Axis]) -> Vec<Range<usize>> {
    let is_next_stage = |a: &Axis, b: &Axis| {
        let is_in_line = a.slides && b.slides && b.origin.z_axis.z > 0.9999;
        is_in_line && b.joint == a.joint + 1 && a.gain == b.gain && joints[a.joint].limits == joints[b.joint].limits
    };
    let runs = axes.chunk_by(is_next_stage).filter(|run| run.len() > 1);
    runs.map(|run| run[0].joint..run[0].joint + run.len()).collect()
}
