//! Finds a robot's limbs, which of them are arms, and the one that the user means.

use glam::{Affine3A, Vec3};

use super::error::UrdfError;
use super::hand::{Hand, usual_tip};
use super::shapes::{Shapes, corners};
use super::srdf::Srdf;
use super::tree::Tree;

/// No finger reaches farther from its first joint, in metres.
const MAX_FINGER_LENGTH: f32 = 0.28;
/// A limb with fewer joints is no arm where another has more.
const MIN_ARM_JOINTS: usize = 3;
/// Two arms whose shoulders are this far apart along y are a left and a right one.
const MIN_SHOULDER_WIDTH: f32 = 0.05;

/// A robot's limbs, each by the first link of its last body.
pub struct Limbs {
    pub ends: Vec<usize>,
    /// Those that may be meant to open things.
    pub arms: Vec<Hand>,
}

struct Search<'a> {
    tree: &'a Tree<'a>,
    shapes: &'a Shapes,
    /// Whether each node's joint is the base's.
    of_base: &'a [bool],
    frames: Vec<Affine3A>,
}

impl Limbs {
    /// `of_base` says whether each node's joint is the base's.
    pub fn find(tree: &Tree, shapes: &Shapes, of_base: &[bool]) -> Self {
        let search = Search { tree, shapes, of_base, frames: tree.frames(&tree.neutral()) };
        let mut ends = Vec::new();
        search.ends(0, &mut ends);
        let longest = ends.iter().map(|&end| search.depth(end)).max().unwrap_or(0);
        let long_enough = ends.iter().filter(|&&end| search.depth(end) >= MIN_ARM_JOINTS.min(longest));
        let mut arms: Vec<Hand> = long_enough.map(|&end| search.hand(end)).collect();
        // Beside a limb with a gripper, only one as long counts. With no gripper, the longest ones do.
        let gripping = arms.iter().filter(|hand| hand.gripper.is_some()).map(|hand| search.depth(hand.tip)).min();
        let least = gripping.unwrap_or(longest.saturating_sub(usize::from(longest > 2 * MIN_ARM_JOINTS)));
        arms.retain(|hand| search.depth(hand.tip) >= least);
        Self { ends, arms }
    }

    /// The one arm, or the one that `given` names: by its side, by a group of the SRDF, or by a link or a joint.
    pub fn choose(&self, tree: &Tree, srdf: &Srdf, given: Option<&str>) -> Result<&Hand, UrdfError> {
        let names = self.names(tree);
        let own = |arm: usize| {
            let first = self.own_joints(tree, &self.arms[arm]).first().copied();
            first.map_or(0..0, |first| tree.below(first))
        };
        let Some(given) = given else {
            return if let [only] = &self.arms[..] { Ok(only) } else { Err(self.question(tree, None)) };
        };
        let is_exactly = |arm: usize| {
            let named = [tree.link_called(given), tree.joint_called(given)].into_iter().flatten();
            let mut nodes = named.chain(srdf.group(given).into_iter().flatten().copied());
            names[arm] == given || nodes.any(|node| own(arm).contains(&node))
        };
        let is_partly = |arm: usize| own(arm).any(|node| tree[node].is_called(&[&given.to_lowercase()]));
        let tests: [&dyn Fn(usize) -> bool; 2] = [&is_exactly, &is_partly];
        let matches = tests.map(|test| Vec::from_iter((0..self.arms.len()).filter(|&arm| test(arm))));
        match matches.iter().find(|arms| !arms.is_empty()).map(Vec::as_slice) {
            Some(&[arm]) => Ok(&self.arms[arm]),
            _ => Err(self.question(tree, Some(given))),
        }
    }

    /// An arm's joints that move no other arm.
    pub fn own_joints(&self, tree: &Tree, arm: &Hand) -> Vec<usize> {
        let others = || self.arms.iter().filter(|other| other.tip != arm.tip);
        tree.joints_to(arm.tip)
            .into_iter()
            .filter(|&it| others().all(|other| !tree.below(it).contains(&other.tip)))
            .collect()
    }

    fn question(&self, tree: &Tree, given: Option<&str>) -> UrdfError {
        let tips = self.arms.iter().map(|arm| tree[arm.tip].link.name.clone());
        UrdfError::WhichArm {
            given: given.map(String::from),
            choices: self.names(tree).into_iter().zip(tips).collect(),
        }
    }

    /// `left` and `right` for a pair, with x forward and y to the left as in ROS, and otherwise their tips' names.
    fn names(&self, tree: &Tree) -> Vec<String> {
        let frames = tree.frames(&tree.neutral());
        let shoulder =
            |arm: &Hand| self.own_joints(tree, arm).first().map_or(0.0, |&joint| frames[joint].translation.y);
        match &self.arms[..] {
            [a, b] if shoulder(a) > shoulder(b) + MIN_SHOULDER_WIDTH => vec!["left".into(), "right".into()],
            [a, b] if shoulder(b) > shoulder(a) + MIN_SHOULDER_WIDTH => vec!["right".into(), "left".into()],
            arms => arms.iter().map(|arm| tree[arm.tip].link.name.clone()).collect(),
        }
    }
}

impl Search<'_> {
    /// How many joints that aren't the base's move a link.
    fn depth(&self, node: usize) -> usize {
        self.tree.joints_to(node).into_iter().filter(|&joint| !self.of_base[joint]).count()
    }

    /// Adds the bodies below this one at which a limb ends, or branches into fingers.
    fn ends(&self, body: usize, ends: &mut Vec<usize>) {
        let tree = self.tree;
        let (solid, bare): (Vec<usize>, Vec<usize>) =
            tree.branches(body).partition(|&it| self.shapes.any(tree.below(it)));
        let is_short = |&root: &usize| {
            let pivot = Vec3::from(self.frames[root].translation);
            corners(&self.shapes.placed(tree.below(root), &self.frames))
                .all(|it| it.distance(pivot) < MAX_FINGER_LENGTH)
        };
        let is_limb = self.depth(body) > 0;
        // With no shape to go by, a lone joint is the wrist's unless its name says otherwise.
        let is_wrist = |&joint: &usize| {
            !tree[joint].is_called(&["gripper", "jaw", "finger", "knuckle", "claw"])
                || tree[joint].is_called(&["wrist", "roll", "rotat"])
        };
        let onward = match (&solid[..], &bare[..]) {
            ([_, _, ..], _) if is_limb && solid.iter().all(is_short) => Vec::new(),
            ([], [joint]) if is_wrist(joint) => bare,
            _ => solid,
        };
        // A link that only follows others, as a parallel linkage's does, leads to no end.
        let onward: Vec<usize> = onward
            .into_iter()
            .filter(|&it| tree.below(it).any(|node| tree.leads(node)) || tree.branches(body).count() == 1)
            .collect();
        if onward.is_empty() && is_limb {
            ends.push(body);
        }
        onward.into_iter().for_each(|next| self.ends(next, ends));
    }

    /// The last joint is a jaw, and no part of the arm, if it closes against the body before it.
    fn hand(&self, end: usize) -> Hand {
        let on = |body: usize| Hand::find(self.tree, self.shapes, usual_tip(self.tree, body), None);
        let hand = on(end);
        if hand.gripper.is_some() || !hand.finger_roots.is_empty() || self.depth(end) < MIN_ARM_JOINTS {
            return hand;
        }
        Some(on(self.tree.body(self.tree[end].parent)))
            .filter(|jawed| jawed.gripper.is_some() && jawed.fingers.is_some())
            .unwrap_or(hand)
    }
}
