//! A URDF's links as a tree, and where its joints put them. A link and the joint above it share one index, a *node*.

use std::ops::{Index, Range};

use glam::{Affine3A, DVec3, EulerRot, Quat, Vec3};
use urdf_rs::{Joint, JointType, Link, Robot};

use super::error::UrdfError;

/// The most links that a file may have.
const MAX_LINKS: usize = 1000;
/// No joint is farther from its parent, in metres.
const MAX_OFFSET: f32 = 20.0;

/// The nodes in depth-first order, from the root at 0.
pub struct Tree<'a> {
    nodes: Vec<Node<'a>>,
}

pub struct Node<'a> {
    pub link: &'a Link,
    /// `None` at the root.
    pub joint: Option<&'a Joint>,
    /// The root is its own.
    pub parent: usize,
    /// The joint's frame in the parent.
    pub origin: Affine3A,
    /// `None` unless the joint moves along or about one axis.
    pub motion: Option<Motion>,
    /// One past the last node that hangs from it.
    end: usize,
}

/// A joint is at `gain * position + offset`, where the position is its leader's.
#[derive(Clone, Copy)]
pub struct Motion {
    pub axis: Vec3,
    pub slides: bool,
    /// The node whose joint it follows in the end, which may be its own.
    pub leader: usize,
    pub gain: f32,
    pub offset: f32,
    /// The tighter of its own limits and its controller's. They are infinite for a continuous joint.
    pub limits: [f32; 2],
}

/// A URDF's `origin`.
pub fn placement(xyz: [f64; 3], rpy: [f64; 3]) -> Affine3A {
    let [roll, pitch, yaw] = rpy.map(|angle| angle as f32);
    Affine3A::from_rotation_translation(Quat::from_euler(EulerRot::ZYX, yaw, pitch, roll), DVec3::from(xyz).as_vec3())
}

impl<'a> Index<usize> for Tree<'a> {
    type Output = Node<'a>;

    fn index(&self, node: usize) -> &Node<'a> {
        &self.nodes[node]
    }
}

impl Node<'_> {
    /// Empty at the root.
    pub fn joint_name(&self) -> &str {
        self.joint.map_or("", |joint| &joint.name)
    }

    /// Whether its link's or its joint's name holds one of these lower-case words.
    pub fn is_called(&self, words: &[&str]) -> bool {
        let names = format!("{} {}", self.link.name, self.joint_name()).to_lowercase();
        words.iter().any(|word| names.contains(word))
    }

    /// Whether one of these lower-case words is a whole word of its link's name.
    pub fn has_word(&self, words: &[&str]) -> bool {
        self.link.name.to_lowercase().split(|letter: char| !letter.is_alphabetic()).any(|word| words.contains(&word))
    }

    /// Whether its joint is planar, floating or spherical.
    pub fn has_several_axes(&self) -> bool {
        self.joint
            .is_some_and(|it| matches!(it.joint_type, JointType::Planar | JointType::Floating | JointType::Spherical))
    }

    /// Its joint's limits, which are zero if it doesn't move.
    pub fn limits(&self) -> [f32; 2] {
        self.motion.map_or([0.0; 2], |motion| motion.limits)
    }

    /// Its link's frame in its parent's. `positions` has one for each node, of which the leaders' count.
    pub fn in_parent(&self, positions: &[f32]) -> Affine3A {
        let Some(Motion { axis, slides, leader, gain, offset, .. }) = self.motion else { return self.origin };
        let by = gain * positions[leader] + offset;
        self.origin * if slides { Affine3A::from_translation(axis * by) } else { Affine3A::from_axis_angle(axis, by) }
    }
}

impl<'a> Tree<'a> {
    pub fn new(urdf: &'a Robot) -> Result<Self, UrdfError> {
        let mut tree = Self { nodes: Vec::new() };
        tree.grow(urdf, root(urdf)?, None, 0)?;
        if tree.nodes.len() != urdf.links.len() {
            return Err(UrdfError::Loop);
        }
        for node in tree.all() {
            tree.nodes[node].motion = tree.motion(node)?;
        }
        Ok(tree)
    }

    fn grow(
        &mut self,
        urdf: &'a Robot,
        link: &'a Link,
        joint: Option<&'a Joint>,
        parent: usize,
    ) -> Result<(), UrdfError> {
        let node = self.nodes.len();
        let origin = joint.map_or(Affine3A::IDENTITY, |joint| placement(joint.origin.xyz.0, joint.origin.rpy.0));
        self.nodes.push(Node { link, joint, parent, origin, motion: None, end: 0 });
        if !origin.is_finite() || origin.translation.length() > MAX_OFFSET {
            return Err(UrdfError::FarJoint { joint: self[node].joint_name().into() });
        }
        for joint in urdf.joints.iter().filter(|joint| joint.parent.link == link.name) {
            for child in urdf.links.iter().filter(|child| child.name == joint.child.link) {
                self.grow(urdf, child, Some(joint), node)?;
            }
        }
        self.nodes[node].end = self.nodes.len();
        Ok(())
    }

    fn motion(&self, node: usize) -> Result<Option<Motion>, UrdfError> {
        let has_one_axis = |joint: &&Joint| {
            matches!(joint.joint_type, JointType::Revolute | JointType::Continuous | JointType::Prismatic)
        };
        let Some(joint) = self[node].joint.filter(has_one_axis) else { return Ok(None) };
        let axis = DVec3::from(joint.axis.xyz.0).as_vec3().try_normalize();
        let axis = axis.ok_or_else(|| UrdfError::NoAxis { joint: joint.name.clone() })?;
        let slides = joint.joint_type == JointType::Prismatic;
        let mut motion = Motion { axis, slides, leader: node, gain: 1.0, offset: 0.0, limits: limits(joint) };
        let mut followed = 0;
        while let Some(mimic) = self[motion.leader].joint.and_then(|joint| joint.mimic.as_ref()) {
            followed += 1;
            motion.offset += motion.gain * mimic.offset.unwrap_or(0.0) as f32;
            motion.gain *= mimic.multiplier.unwrap_or(1.0) as f32;
            let is_sound = followed <= self.nodes.len() && (motion.gain + motion.offset).is_finite();
            let leader = self.joint_called(&mimic.joint).filter(|_| is_sound);
            motion.leader =
                leader.ok_or_else(|| UrdfError::BadMimic { joint: joint.name.clone(), leader: mimic.joint.clone() })?;
        }
        Ok(Some(motion))
    }

    pub fn all(&self) -> Range<usize> {
        0..self.nodes.len()
    }

    /// The node and all that hang from it.
    pub fn below(&self, node: usize) -> Range<usize> {
        node..self[node].end
    }

    /// The node and those above it, up to the root.
    pub fn above(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| (node > 0).then(|| self[node].parent))
    }

    /// The moving joints from the root to this node.
    pub fn joints_to(&self, node: usize) -> Vec<usize> {
        let mut joints: Vec<usize> = self.above(node).filter(|&node| self[node].motion.is_some()).collect();
        joints.reverse();
        joints
    }

    /// The first of the links that move as one with this one.
    pub fn body(&self, node: usize) -> usize {
        self.above(node).find(|&node| self[node].motion.is_some()).unwrap_or(0)
    }

    /// The links that move as one with this one.
    pub fn rigid_with(&self, node: usize) -> impl Iterator<Item = usize> {
        let body = self.body(node);
        self.below(body).filter(move |&other| self.body(other) == body)
    }

    /// The moving joints that hang from those links.
    pub fn branches(&self, node: usize) -> impl Iterator<Item = usize> {
        let body = self.body(node);
        self.below(body).skip(1).filter(move |&it| self[it].motion.is_some() && self.body(self[it].parent) == body)
    }

    /// Whether its joint moves, and follows no other.
    pub fn leads(&self, node: usize) -> bool {
        self[node].motion.is_some_and(|motion| motion.leader == node)
    }

    /// The moving joints that those among these nodes follow, each once.
    pub fn leaders(&self, nodes: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut leaders = Vec::new();
        for Motion { leader, .. } in nodes.into_iter().filter_map(|node| self[node].motion) {
            if self.leads(leader) && !leaders.contains(&leader) {
                leaders.push(leader);
            }
        }
        leaders
    }

    pub fn link_called(&self, name: &str) -> Option<usize> {
        self.all().find(|&node| self[node].link.name == name)
    }

    pub fn joint_called(&self, name: &str) -> Option<usize> {
        self.all().skip(1).find(|&node| self[node].joint_name() == name)
    }

    /// Each joint as near to zero as its limits allow.
    pub fn neutral(&self) -> Vec<f32> {
        self.nodes.iter().map(|node| 0_f32.max(node.limits()[0]).min(node.limits()[1])).collect()
    }

    /// Each link's frame in the root's.
    pub fn frames(&self, positions: &[f32]) -> Vec<Affine3A> {
        self.frames_in(0, positions)
    }

    /// The frames of the links below `top`, in its own. The others are the identity.
    pub fn frames_in(&self, top: usize, positions: &[f32]) -> Vec<Affine3A> {
        let mut frames = vec![Affine3A::IDENTITY; self.nodes.len()];
        for node in self.below(top).skip(1) {
            frames[node] = frames[self[node].parent] * self[node].in_parent(positions);
        }
        frames
    }
}

/// The one link with no parent, if each other has one.
fn root(urdf: &Robot) -> Result<&Link, UrdfError> {
    if urdf.links.is_empty() {
        return Err(UrdfError::NoLinks);
    }
    if urdf.links.len().max(urdf.joints.len()) > MAX_LINKS {
        return Err(UrdfError::TooManyLinks { most: MAX_LINKS });
    }
    for (place, joint) in urdf.joints.iter().enumerate() {
        if urdf.joints[..place].iter().any(|other| other.name == joint.name) {
            return Err(UrdfError::RepeatedJoint { joint: joint.name.clone() });
        }
        for name in [&joint.parent.link, &joint.child.link] {
            let count = urdf.links.iter().filter(|link| link.name == *name).count();
            if count != 1 {
                return Err(UrdfError::UnknownLink { joint: joint.name.clone(), link: name.clone(), count });
            }
        }
    }
    let parents = |link: &Link| urdf.joints.iter().filter(|joint| joint.child.link == link.name).count();
    if let Some(link) = urdf.links.iter().find(|link| parents(link) > 1) {
        return Err(UrdfError::SeveralParents { link: link.name.clone() });
    }
    match Vec::from_iter(urdf.links.iter().filter(|link| parents(link) == 0))[..] {
        [root] => Ok(root),
        [] => Err(UrdfError::Loop),
        ref roots => Err(UrdfError::NotOneTree { roots: roots.iter().map(|link| link.name.clone()).collect() }),
    }
}

/// A joint whose limits leave it no position stays at zero.
fn limits(joint: &Joint) -> [f32; 2] {
    if joint.joint_type == JointType::Continuous {
        return [f32::NEG_INFINITY, f32::INFINITY];
    }
    let mut limits = [joint.limit.lower, joint.limit.upper];
    if let Some(soft) = joint.safety_controller.as_ref().filter(|soft| soft.soft_lower_limit < soft.soft_upper_limit) {
        limits = [limits[0].max(soft.soft_lower_limit), limits[1].min(soft.soft_upper_limit)];
    }
    if limits[0] <= limits[1] { limits.map(|limit| limit as f32) } else { [0.0; 2] }
}
