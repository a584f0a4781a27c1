//! The steps from a URDF's tree to a robot.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::{Affine3A, EulerRot, Quat};
use leeway_shared::plan::robot::assemble::Chain;
use leeway_shared::plan::robot::{Description, Mount, NamedPosture, Robot};

use super::arms::Limbs;
use super::base::Base;
use super::chain::{Driven, telescopes};
use super::clash::HeldArm;
use super::error::UrdfError;
use super::hand::{Closing, Hand};
use super::meshes::Meshes;
use super::options::{Hold, RobotOptions, ToolPoint};
use super::pieces::{Cluster, Layout, covered};
use super::shapes::Shapes;
use super::srdf::Srdf;
use super::tree::Tree;
use super::tuck::Tuck;
use super::{controllers, xml};
use crate::files;

/// The user's gripper may open this much wider than the measured one, in metres.
const OPENING_TOLERANCE: f64 = 0.003;

struct Reader<'a> {
    options: &'a RobotOptions,
    tree: &'a Tree<'a>,
    shapes: &'a Shapes,
    srdf: Srdf,
    base: Base,
    limbs: Limbs,
}

/// The robot of the URDF at `path`, the shapes that its spheres cover, and how far its fingers close.
pub fn read(text: &str, path: &Path, options: &RobotOptions) -> Result<(Robot, Vec<Cluster>, Option<Closing>)> {
    let document = xml::parse(text)?;
    let tree = &Tree::new(&document.urdf)?;
    let read_srdf =
        |path: &Path| Srdf::parse(&files::read_xml(path)?, tree).with_context(|| path.display().to_string());
    let srdf = options.srdf.as_deref().map(read_srdf).transpose()?.unwrap_or_default();
    let meshes = Meshes::new(path, &options.package_path)?;
    let shapes = &Shapes::read(tree, &meshes)?;
    let base = Base::find(tree, shapes, &meshes, &document.plugins);
    let limbs = Limbs::find(tree, shapes, &base.owns);
    Reader { options, tree, shapes, srdf, base, limbs }.robot(&document)
}

impl Reader<'_> {
    fn robot(&self, document: &xml::Document) -> Result<(Robot, Vec<Cluster>, Option<Closing>)> {
        let Self { tree, shapes, options, .. } = *self;
        let hand = self.hand()?;
        let palm = tree.below(tree.body(hand.tip));
        let is_other = |end: &usize| !palm.contains(end) && !tree.below(*end).contains(&hand.tip);
        let limbs: Vec<usize> = self.limbs.ends.iter().copied().filter(is_other).collect();
        ensure!(options.mount.is_some() || !self.limbs.has_legs || self.base.has_wheels(), UrdfError::Legs);
        let mount = options.mount.map_or_else(|| self.base.mount(tree, shapes, options.drive), Ok);
        let mount = mount.map_err(UrdfError::WhichBase)?;
        self.check_gripper(&hand)?;
        let held = self.held(&hand, &limbs)?;
        let driven = Driven::new(tree, hand.tip, &self.base.owns, &held, &limbs)?;
        let joints = driven.joints()?;

        let mut positions = tree.neutral();
        hand.working.iter().copied().chain(held.clone()).for_each(|(joint, position)| positions[joint] = position);
        let idle_arms = self.tuck_idle_arms(&hand, &driven, &held, mount, &mut positions)?;
        let frames = driven.frames(&positions);
        let axes = driven.planner_axes(&frames);

        let lacking = options.gripper.filter(|_| hand.gripper.is_none());
        let tip = tree[hand.tip].link.name.clone();
        ensure!(lacking.is_none() || options.tool.is_some(), UrdfError::GripperNeedsTool { tip });
        let added = lacking.map(|gripper| hand.described_shapes(gripper)).unwrap_or_default();
        let layout =
            Layout { tree, shapes, driven: &driven, positions: &positions, idle_arms: &idle_arms, limbs: &limbs };
        let clusters = layout.clusters(added.iter().map(|shape| shape.moved(frames[hand.tip])).collect())?;

        let described = Description {
            tip,
            tool: origin(hand.tip_from_tool),
            held: self.stated(&hand, &driven, &held, &positions),
            telescopes: telescopes(&joints, &axes),
            controllers: controllers::find(tree, &driven.leaders, &self.srdf, &document.hardware, &limbs),
            fingers: hand.fingers.clone(),
            postures: self.postures(&driven),
        };
        let chain = Chain {
            name: document.urdf.name.clone(),
            joints,
            axes,
            last_from_tool: frames[hand.tip] * hand.tip_from_tool,
            gripper: options.gripper.or(hand.gripper),
            described,
        };
        let pieces = covered(&clusters, chain.last_from_tool.z_axis.into(), &self.srdf);
        Ok((chain.mounted(&pieces, mount), clusters, hand.closing))
    }

    /// The hand that the options name, with the user's tool frame if there is one.
    fn hand(&self) -> Result<Hand, UrdfError> {
        let Self { tree, options, .. } = *self;
        let given = options.tool.map(ToolPoint::tip_from_tool);
        let tip = match &options.tip {
            Some(name) => tree.link_called(name).ok_or_else(|| UrdfError::UnknownTip {
                name: name.clone(),
                links: Vec::from_iter(tree.all().map(|node| tree[node].link.name.as_str())).join(", "),
            })?,
            None if self.limbs.arms.is_empty() => {
                let moving = || tree.all().filter(|&node| tree[node].motion.is_some() && !self.base.owns[node]);
                let bare = moving().next().filter(|_| moving().all(|node| !self.shapes.any(tree.below(node))));
                return Err(
                    bare.map_or(UrdfError::NoArm, |node| UrdfError::NoShape { link: tree[node].link.name.clone() })
                );
            }
            None => match self.limbs.choose(tree, &self.srdf, options.arm.as_deref())? {
                found if given.is_none() => return Ok(found.clone()),
                found => found.tip,
            },
        };
        let has_as_finger =
            |arm: &&Hand| arm.fingers.is_some() && arm.finger_roots.len() > 1 && is_finger(tree, arm, tip);
        if let Some(arm) = self.limbs.arms.iter().find(has_as_finger) {
            let [name, hand] = [tip, arm.tip].map(|node| tree[node].link.name.clone());
            return Err(UrdfError::TipIsFinger { name, hand });
        }
        Ok(Hand::find(tree, self.shapes, tip, given))
    }

    /// The file's fingers can hold a bar, and the user's tool point and gripper agree with them.
    fn check_gripper(&self, hand: &Hand) -> Result<(), UrdfError> {
        let Self { tree, shapes, options, .. } = *self;
        if let Some(gap) = hand.closing.and_then(Closing::excessive_gap) {
            return Err(UrdfError::FingersStayOpen { gap });
        }
        if options.tool.is_some() && hand.gripper.is_none() {
            let own = Hand::find(tree, shapes, hand.tip, None);
            if own.gripper.is_some() {
                let tip = tree[hand.tip].link.name.clone();
                return Err(UrdfError::ToolOutsideFingers { tip, found: origin(own.tip_from_tool) });
            }
        }
        match options.gripper.zip(hand.gripper.filter(|_| hand.closing != Some(Closing::Assumed))) {
            Some((given, measured)) if given.opening > measured.opening + OPENING_TOLERANCE => {
                Err(UrdfError::OpeningOverstated { given: given.opening, measured: measured.opening })
            }
            _ => Ok(()),
        }
    }

    /// The joints that the user holds, and those of the arm that are outside the SRDF's group which names it.
    fn held(&self, hand: &Hand, limbs: &[usize]) -> Result<BTreeMap<usize, f32>, UrdfError> {
        let tree = self.tree;
        let chain = tree.leaders(tree.joints_to(hand.tip));
        let is_shared = |joint: usize| limbs.iter().any(|end| tree.below(joint).contains(end));
        let mut held = BTreeMap::new();
        let group = self.options.arm.as_deref().and_then(|name| self.srdf.group(name));
        if let Some(group) = group.filter(|group| chain.iter().any(|joint| group.contains(joint))) {
            held.extend(
                chain.iter().filter(|joint| !group.contains(joint)).map(|&joint| (joint, tree.neutral()[joint])),
            );
        }
        for hold in &self.options.hold {
            match hold {
                Hold::Joint(name, position) => {
                    let joint = tree.joint_called(name).filter(|&joint| tree.leads(joint)).ok_or_else(|| {
                        let joints = tree.all().filter(|&joint| tree.leads(joint));
                        UrdfError::UnknownHold {
                            name: name.clone(),
                            choices: joints.map(|it| tree[it].joint_name().into()).collect(),
                        }
                    })?;
                    if hand.working.iter().any(|(finger, _)| *finger == joint) {
                        return Err(UrdfError::HeldFinger { joint: name.clone() });
                    }
                    let limits = tree[joint].limits();
                    if !(limits[0]..=limits[1]).contains(position) {
                        return Err(UrdfError::HoldOutOfRange { joint: name.clone(), limits });
                    }
                    held.insert(joint, *position);
                }
                Hold::Posture(name) => {
                    let named = || self.srdf.postures.iter().filter(|(called, _)| called == name);
                    if named().next().is_none() {
                        let choices = self.srdf.postures.iter().map(|(name, _)| name.clone()).collect();
                        return Err(UrdfError::UnknownHold { name: name.clone(), choices });
                    }
                    let is_working =
                        |joint: usize| chain.contains(&joint) && !is_shared(joint) || is_finger(tree, hand, joint);
                    held.extend(
                        named().flat_map(|(_, positions)| positions).copied().filter(|(joint, _)| !is_working(*joint)),
                    );
                }
            }
        }
        Ok(held)
    }

    /// Folds each other arm by its joints that aren't `held`, and gives their first joints.
    fn tuck_idle_arms(
        &self,
        hand: &Hand,
        driven: &Driven,
        held: &BTreeMap<usize, f32>,
        mount: Mount,
        positions: &mut [f32],
    ) -> Result<Vec<usize>, UrdfError> {
        let tree = self.tree;
        let named: Vec<&[(usize, f32)]> = self.srdf.postures.iter().map(|(_, positions)| &positions[..]).collect();
        let mut shoulders = Vec::new();
        for arm in &self.limbs.arms {
            let own: Vec<usize> =
                tree.joints_to(arm.tip).into_iter().filter(|&it| !tree.below(it).contains(&hand.tip)).collect();
            let (carriers, working): (Vec<usize>, Vec<usize>) =
                driven.axes.iter().partition(|&&it| tree.below(it).contains(&arm.tip));
            let (Some(&shoulder), Some(&other_shoulder)) = (own.first(), working.first()) else { continue };
            let is_free = |joint: &usize| tree.leads(*joint) && !held.contains_key(joint) && !self.base.owns[*joint];
            let is_held = own.iter().any(|joint| held.contains_key(joint));
            let joints: Vec<usize> = own.into_iter().filter(is_free).collect();
            if !joints.is_empty() {
                Tuck { tree, shapes: self.shapes, shoulder, joints, other_shoulder, carriers }.fold(positions, &named);
            }
            if is_held {
                HeldArm { tree, shapes: self.shapes, shoulder, other_shoulder }.check(positions, mount)?;
            }
            shoulders.push(shoulder);
        }
        Ok(shoulders)
    }

    /// The joints whose positions the user's robot must match: those that are `held`, and all others that move a shape
    /// but belong to neither the chain, the base nor the gripper.
    fn stated(
        &self,
        hand: &Hand,
        driven: &Driven,
        held: &BTreeMap<usize, f32>,
        positions: &[f32],
    ) -> BTreeMap<String, f32> {
        let tree = self.tree;
        let is_commanded = |joint: usize| hand.working.iter().any(|(finger, _)| *finger == joint);
        let is_idle =
            |&joint: &usize| !driven.leaders.contains(&joint) && !self.base.owns[joint] && !is_commanded(joint);
        let moving_shapes = tree.leaders(tree.all().filter(|&node| self.shapes.any(tree.below(node))));
        let joints = moving_shapes.into_iter().filter(is_idle).chain(held.keys().copied());
        joints.map(|joint| (tree[joint].joint_name().into(), positions[joint])).collect()
    }

    /// The SRDF's postures that set most of the arm's joints. The others are at neutral.
    fn postures(&self, driven: &Driven) -> Vec<NamedPosture> {
        let neutral = self.tree.neutral();
        let posture = |(name, set): &(String, Vec<(usize, f32)>)| {
            let of = |joint: usize| set.iter().find(|(it, _)| *it == joint).map(|(_, position)| *position);
            let is_of_arm = 2 * driven.leaders.iter().filter_map(|&joint| of(joint)).count() > driven.leaders.len();
            let positions = driven.leaders.iter().map(|&joint| of(joint).unwrap_or(neutral[joint])).collect();
            is_of_arm.then(|| NamedPosture { name: name.clone(), positions })
        };
        self.srdf.postures.iter().filter_map(posture).collect()
    }
}

fn is_finger(tree: &Tree, hand: &Hand, joint: usize) -> bool {
    hand.finger_roots.iter().any(|&root| tree.below(root).contains(&joint))
}

/// A frame as a URDF's `origin` gives it, to four decimals.
fn origin(frame: Affine3A) -> [f32; 6] {
    let (yaw, pitch, roll) = Quat::from_mat3a(&frame.matrix3).as_dquat().normalize().to_euler(EulerRot::ZYX);
    let [x, y, z] = frame.translation.to_array();
    [x, y, z, roll as f32, pitch as f32, yaw as f32].map(|number| (number * 1e4).round() / 1e4 + 0.0)
}
