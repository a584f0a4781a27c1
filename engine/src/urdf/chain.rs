//! From a URDF's tree to the chain that the planner drives. Links that fixed or held joints join make one body.

use anyhow::{Context, Result, bail, ensure};
use glam::{Affine3A, DVec3, Quat, Vec3};
use leeway_shared::plan::robot::assemble::Chain;
use leeway_shared::plan::robot::{Axis, Joint, MAX_ARM_AXES, MAX_ARM_JOINTS};
use rayon::prelude::*;
use urdf_rs::{JointType, Link};

use super::error::UrdfError;
use super::shapes::{CollisionShape, Meshes};
use super::tool::Finger;
use super::tree::{Tip, Tree, moves};
use super::{placement, tool};

/// How far spheres may pass the last body, the one before it, and the others.
const EXCESS: [f32; 3] = [0.008, 0.012, 0.018];
/// The speed of a joint whose file gives none, in metres or radians a second.
const DEFAULT_SPEED: f32 = 0.25;
/// A URDF gives no acceleration limits, so each joint takes this long to reach its top speed.
const SECONDS_TO_TOP_SPEED: f32 = 0.5;
/// A body that is longer than this needs a shape.
const SHORT_BODY: f32 = 0.15;

/// Links that move as one.
#[derive(Default)]
struct Body<'a> {
    /// Each with its frame in the body's.
    links: Vec<(&'a Link, Affine3A)>,
    /// Its held joints.
    fingers: Vec<Finger>,
}

struct Reader<'a> {
    tree: &'a Tree<'a>,
    tip: &'a Tip<'a>,
    /// The joints that the arm's own follow, from the base.
    driven: Vec<&'a urdf_rs::Joint>,
    joints: Vec<Joint>,
    axes: Vec<Axis>,
    bodies: Vec<Body<'a>>,
}

pub fn read(tree: &Tree, tip: &Tip, tool: Option<Affine3A>, meshes: &Meshes) -> Result<Chain> {
    let mut reader =
        Reader { tree, tip, driven: Vec::new(), joints: Vec::new(), axes: Vec::new(), bodies: vec![Body::default()] };
    for joint in tip.joints.iter().filter(|joint| moves(joint)) {
        let (leader, ..) = reader.leader(joint)?;
        if !reader.driven.iter().any(|driven| driven.name == leader.name) {
            reader.joints.push(Joint {
                name: leader.name.clone(),
                limits: limits(leader)?,
                velocity: speed(leader).unwrap_or(DEFAULT_SPEED),
                acceleration: speed(leader).unwrap_or(DEFAULT_SPEED) / SECONDS_TO_TOP_SPEED,
            });
            reader.driven.push(leader);
        }
    }
    let count = reader.joints.len();
    ensure!(
        (1..=MAX_ARM_JOINTS).contains(&count) && tip.joints.iter().filter(|joint| moves(joint)).count() <= MAX_ARM_AXES,
        UrdfError::WrongJointCount { count, tip: tip.link.name.clone() }
    );
    reader.walk(tree.root, 0, Affine3A::IDENTITY)?;
    let shapes = reader.shapes(meshes)?;

    let last = reader.axes.len();
    let in_last = reader.bodies[last].links.iter().find(|(link, _)| link.name == tip.link.name);
    let last_from_tip = in_last.map(|(_, frame)| *frame).context("the tip is on the last body")?;
    let points = shapes.iter().filter(|(body, _)| *body == last).flat_map(|(_, shape)| shape.points());
    let tool =
        tool.unwrap_or_else(|| tool::guess(last_from_tip, &reader.bodies[last].fingers, points, tip.is_grasp_point));
    if reader.bodies[last].fingers.is_empty() && !tip.is_grasp_point && tool.translation.length() < 0.02 {
        tracing::warn!(
            "this arm seems to have no gripper, so its flange goes to the handle; add the gripper to the URDF"
        );
    }
    let covers: Vec<_> =
        shapes.par_iter().map(|(body, shape)| (*body, shape.spheres(EXCESS[(last - body).min(2)]))).collect();
    let mut spheres = vec![Vec::new(); last + 1];
    covers.into_iter().for_each(|(body, cover)| spheres[body].extend(cover));
    let name = &tree.urdf.name;
    let total = spheres.iter().map(Vec::len).sum::<usize>();
    tracing::info!(
        "{name:?}: {count} joints, {total} spheres, and in {:?} the tool point at {:.4}, with z {:.1} and y {:.1}",
        tip.link.name,
        tool.translation,
        tool.z_axis,
        tool.y_axis
    );
    Ok(Chain {
        name: name.clone(),
        joints: reader.joints,
        axes: reader.axes,
        last_from_tool: last_from_tip * tool,
        gripper: leeway_shared::plan::robot::Robot::panda().gripper,
        spheres,
    })
}

impl<'a> Reader<'a> {
    /// The joint that this one follows in the end, which may be itself, and the gain and offset by which it does.
    fn leader(&self, mut joint: &'a urdf_rs::Joint) -> Result<(&'a urdf_rs::Joint, f32, f32)> {
        let (mut gain, mut offset) = (1.0, 0.0);
        for _ in 0..=self.tree.urdf.joints.len() {
            let Some(mimic) = &joint.mimic else { return Ok((joint, gain as f32, offset as f32)) };
            (gain, offset) = (gain * mimic.multiplier.unwrap_or(1.0), offset + gain * mimic.offset.unwrap_or(0.0));
            let next = self.tree.urdf.joints.iter().find(|other| other.name == mimic.joint && moves(other));
            joint = next.with_context(|| {
                format!("joint `{}` mimics `{}`, which is missing or fixed", joint.name, mimic.joint)
            })?;
        }
        bail!("joint `{}` mimics itself in a loop", joint.name)
    }

    /// Gives a link and all that hang from it their bodies. Joints off the arm, such as fingers, are held half open.
    fn walk(&mut self, link: &'a Link, body: usize, body_from_link: Affine3A) -> Result<()> {
        self.bodies[body].links.push((link, body_from_link));
        for (joint, child) in self.tree.children(link) {
            let origin = body_from_link * placement(joint.origin.xyz.0, joint.origin.rpy.0);
            ensure!(
                origin.translation.length() < 20.0,
                "joint `{}` is over 20 m from its parent; lengths are in metres",
                joint.name
            );
            if !moves(joint) {
                self.walk(child, body, origin)?;
                continue;
            }
            let direction = DVec3::from(joint.axis.xyz.0).as_vec3().try_normalize();
            let direction = direction.with_context(|| format!("joint `{}` has an axis of no length", joint.name))?;
            let onto_axis = Affine3A::from_quat(Quat::from_rotation_arc(Vec3::Z, direction));
            let slides = joint.joint_type == JointType::Prismatic;
            let (leader, gain, offset) = self.leader(joint)?;
            match self.driven.iter().position(|driven| driven.name == leader.name) {
                Some(driver) if self.tip.joints.iter().any(|on_arm| on_arm.name == joint.name) => {
                    self.follow(joint, driver, gain, offset)?;
                    let mut axis = Axis::new(origin * onto_axis, slides, driver);
                    (axis.gain, axis.offset) = (gain, offset);
                    self.axes.push(axis);
                    self.bodies.push(Body::default());
                    self.walk(child, body + 1, onto_axis.inverse())?;
                }
                Some(_) => ensure!(
                    self.tree.below(child).iter().all(|link| link.collision.is_empty()),
                    "link `{}` moves with the arm but is off its chain, which can't be checked; give its collision shapes to a link of the chain",
                    child.name
                ),
                None => {
                    let place = origin.translation.into();
                    let axis = origin.transform_vector3(direction);
                    self.bodies[body].fingers.push(Finger { place, axis, slides });
                    let middle = limits(leader).map_or(0.0, |[lower, upper]| (lower + upper) / 2.0);
                    let held = if middle.is_finite() { gain * middle + offset } else { offset };
                    let by = if slides {
                        Affine3A::from_translation(direction * held)
                    } else {
                        Affine3A::from_axis_angle(direction, held)
                    };
                    self.walk(child, body, origin * by)?;
                }
            }
        }
        Ok(())
    }

    /// Narrows a driver's limits and speed to what a joint that mimics it allows.
    fn follow(&mut self, joint: &urdf_rs::Joint, driver: usize, gain: f32, offset: f32) -> Result<()> {
        let driver = &mut self.joints[driver];
        if joint.mimic.is_some() && gain != 0.0 {
            let [a, b] =
                limits(joint).unwrap_or([f32::NEG_INFINITY, f32::INFINITY]).map(|limit| (limit - offset) / gain);
            driver.limits = [driver.limits[0].max(a.min(b)), driver.limits[1].min(a.max(b))];
            driver.velocity = driver.velocity.min(speed(joint).map_or(f32::MAX, |speed| speed / gain.abs()));
        }
        ensure!(
            driver.limits[0] <= driver.limits[1],
            "joint `{}` has no position within its limits and those of `{}`",
            joint.name,
            driver.name
        );
        Ok(())
    }

    /// Each with its body. No body that has a visible shape or a length may lack one.
    fn shapes(&self, meshes: &Meshes) -> Result<Vec<(usize, CollisionShape)>> {
        let mut shapes = Vec::new();
        for (index, Body { links, .. }) in self.bodies.iter().enumerate() {
            let is_long =
                index > 0 && self.axes.get(index).is_some_and(|next| next.origin.translation.length() > SHORT_BODY);
            ensure!(
                links.iter().any(|(link, _)| !link.collision.is_empty())
                    || !is_long && links.iter().all(|(link, _)| link.visual.is_empty()),
                "link `{}` has no collision shapes; add a <collision> to it, such as a copy of its <visual>",
                links.iter().find(|(link, _)| !link.visual.is_empty()).unwrap_or(&links[0]).0.name
            );
            for (link, frame) in links {
                for collision in &link.collision {
                    shapes.push((
                        index,
                        CollisionShape::new(collision, *frame, meshes)
                            .with_context(|| format!("link `{}`", link.name))?,
                    ));
                }
            }
        }
        ensure!(
            shapes.iter().any(|(body, _)| *body > 0),
            "its arm has no collision shapes; add a <collision> to each link"
        );
        Ok(shapes)
    }
}

/// The tighter of a joint's limits and its controller's. A continuous joint has none, whatever the file says.
fn limits(joint: &urdf_rs::Joint) -> Result<[f32; 2]> {
    let (mut lower, mut upper) = match joint.joint_type {
        JointType::Continuous => return Ok([f32::NEG_INFINITY, f32::INFINITY]),
        JointType::Revolute | JointType::Prismatic => (joint.limit.lower, joint.limit.upper),
        _ => bail!("joint `{}` has several axes, and must be revolute, continuous, prismatic or fixed", joint.name),
    };
    if let Some(soft) = joint.safety_controller.as_ref().filter(|soft| soft.soft_lower_limit < soft.soft_upper_limit) {
        (lower, upper) = (lower.max(soft.soft_lower_limit), upper.min(soft.soft_upper_limit));
    }
    ensure!(
        lower < upper,
        "joint `{}` can't move: give it a <limit> with lower under upper, or make it continuous or fixed",
        joint.name
    );
    Ok([lower as f32, upper as f32])
}

fn speed(joint: &urdf_rs::Joint) -> Option<f32> {
    Some(joint.limit.velocity as f32).filter(|speed| speed.is_normal() && *speed > 0.0)
}
