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
/// A leg starts no higher than this over the root link, and ends at least this far under it.
const MAX_HIP_HEIGHT: f32 = 0.1;
const MIN_LEG_DROP: f32 = 0.1;
/// A joint rolls the hand if the cosine between its axis and the link before it is over this.
const ROLLS: f32 = 0.7;
/// Two arms whose shoulders are this far apart along y are a left and a right one.
const MIN_SHOULDER_WIDTH: f32 = 0.05;

/// A robot's limbs, each by the first link of its last body.
pub struct Limbs {
    pub ends: Vec<usize>,
    /// Those that may be meant to open things.
    pub arms: Vec<Hand>,
    /// Whether it stands on some of the others.
    pub has_legs: bool,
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
        let long_enough = MIN_ARM_JOINTS.min(ends.iter().map(|&end| search.depth(end)).max().unwrap_or(0));
        let long = ends.iter().filter(|&&end| search.depth(end) >= long_enough);
        let mut arms: Vec<Hand> = long.map(|&end| search.hand(end)).collect();
        let is_leg = |limb: &Hand| limb.fingers.is_none() && search.hangs_low(limb.tip, &ends);
        let has_legs = arms.iter().filter(|limb| is_leg(limb)).count() > 1;
        let are_rotors = long_enough == 1 && arms.len() > 1;
        arms.retain(|limb| !(are_rotors && limb.gripper.is_none() || has_legs && is_leg(limb)));
        let longest = arms.iter().map(|arm| search.depth(arm.tip)).max().unwrap_or(0);
        // Beside a limb with a gripper, only one as long counts. With no gripper, the longest ones do.
        let gripping = arms.iter().filter(|hand| hand.gripper.is_some()).map(|hand| search.depth(hand.tip)).min();
        let least = gripping.unwrap_or(longest.saturating_sub(usize::from(longest > 2 * MIN_ARM_JOINTS)));
        arms.retain(|hand| search.depth(hand.tip) >= least);
        Self { ends, arms, has_legs }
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

    /// `left` and `right` for a pair, by their shoulders' names or else with y to the left as in ROS. Otherwise their
    /// tips' names.
    fn names(&self, tree: &Tree) -> Vec<String> {
        let frames = tree.frames(&tree.neutral());
        let leftness = |joint: usize| {
            let name = tree[joint].joint_name().to_lowercase();
            let says = |side: &str| name.contains(side) || name.split(['_', '-', '/']).any(|word| word == &side[..1]);
            match [says("left"), says("right")] {
                [true, false] => 1.0,
                [false, true] => -1.0,
                _ => frames[joint].translation.y,
            }
        };
        let shoulder = |arm: &Hand| self.own_joints(tree, arm).first().map_or(0.0, |&joint| leftness(joint));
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

    /// Whether a limb hangs from the root as a leg does. `ends` are those of all limbs.
    fn hangs_low(&self, tip: usize, ends: &[usize]) -> bool {
        let tree = self.tree;
        let is_own = |joint: &usize| ends.iter().filter(|end| tree.below(*joint).contains(end)).count() <= 1;
        tree.joints_to(tip).into_iter().find(is_own).is_some_and(|hip| {
            let height = self.frames[hip].translation.z;
            let shapes = self.shapes.placed(tree.below(hip), &self.frames);
            height < MAX_HIP_HEIGHT && corners(&shapes).any(|corner| corner.z < height.min(0.0) - MIN_LEG_DROP)
        })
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
        let onward = match (&solid[..], &bare[..]) {
            ([_, _, ..], _) if is_limb && solid.iter().all(is_short) => Vec::new(),
            ([], [joint]) if !is_called_finger(tree, *joint) => bare,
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

    /// The hand at the end of a limb.
    fn hand(&self, end: usize) -> Hand {
        let tree = self.tree;
        let on = |body: usize| Hand::find(tree, self.shapes, usual_tip(tree, body), None);
        let hand = on(end);
        if hand.gripper.is_some() || self.depth(end) < MIN_ARM_JOINTS {
            return hand;
        }
        if !hand.finger_roots.is_empty() {
            // What branches here may be a short wrist beside a camera's joint, with the fingers farther on.
            let farther = tree.below(end).skip(1).filter(|&it| tree.body(it) == it && tree.branches(it).count() > 1);
            return farther.map(on).find(|hand| hand.gripper.is_some()).unwrap_or(hand);
        }
        // The last joint is a jaw, and no part of the arm, if it closes against the body before it. Where the shapes
        // don't show that, its name may, unless it rolls the hand.
        let before = on(tree.body(tree[end].parent));
        let along_arm = Vec3::from(tree[end].origin.inverse().translation).normalize_or_zero();
        let rolls = tree[end].motion.is_some_and(|it| !it.slides && it.axis.dot(along_arm).abs() > ROLLS);
        if before.fingers.is_some() || is_called_finger(tree, end) && !rolls { before } else { hand }
    }
}

fn is_called_finger(tree: &Tree, joint: usize) -> bool {
    tree[joint].is_called(&["gripper", "jaw", "finger", "knuckle", "claw"])
        && !tree[joint].is_called(&["wrist", "roll", "pitch", "yaw", "rotat"])
}
