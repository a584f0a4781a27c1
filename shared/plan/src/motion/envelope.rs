//! The shapes that a way is checked with: the arm with its fingers open and a margin around it, and the part with its
//! handle and its error.

use glam::{DVec3, Vec3};
use leeway_core::pose::Pose;
use leeway_scene::{HandleAxis, Panel, Part};

use crate::collision::world::{Solid, World};
use crate::robot::spheres::{Limb, Sphere, SphereGroup};
use crate::robot::{Joints, Mount, Robot};
use crate::trial::Motion;

/// A handle may be this much larger all round than its size says, in metres.
const HANDLE_MARGIN: f64 = 0.002;
/// A bar that wasn't measured may run this far each way from the grasp point, though never past the front's edge.
const MAX_HALF_LENGTH: f64 = 0.2;
/// One that was may be longer by this factor.
const LENGTH_MARGIN: f64 = 1.25;
/// The part may be this many sigmas from its estimate, but no more than this many metres are kept for that.
const ERROR_SIGMAS: f64 = 3.0;
const MAX_ERROR: f64 = 0.05;

/// The robot with spheres around its fingers where they stand at this opening. Its own are for fingers half open.
pub fn with_open_fingers(robot: &Robot, opening: f64) -> Robot {
    let mut robot = robot.clone();
    let Some(gripper) = robot.gripper else { return robot };
    let spacing = gripper.finger_width.max(gripper.finger_thickness);
    let count = ((gripper.depth + gripper.tip) / spacing).ceil().max(1.0);
    let radius = DVec3::new(gripper.finger_width, gripper.finger_thickness, spacing).length() as f32 / 2.0;
    let sphere = |side: f64, step: u32| {
        let along = f64::from(robot.tool_offset) + gripper.tip - (f64::from(step) + 0.5) * spacing;
        let in_hand = DVec3::new(0.0, side * (opening + gripper.finger_thickness / 2.0), along);
        Sphere { center: robot.last_from_hand.transform_point3(in_hand.as_vec3()).into(), radius }
    };
    let spheres: Vec<Sphere> = (0..count as u32).flat_map(|step| [sphere(-1.0, step), sphere(1.0, step)]).collect();
    let link = robot.axes.len();
    let [tip, root] = [spheres[0], spheres[spheres.len() - 1]].map(|sphere| Vec3::from(sphere.center));
    let bound = Sphere { center: tip.midpoint(root).into(), radius: tip.distance(root) / 2.0 + radius };
    robot.limbs.push(Limb { link, bound, groups: robot.groups.len()..robot.groups.len() + 1, meets: Vec::new() });
    robot.groups.push(SphereGroup { link, bound, spheres, rests: false });
    robot
}

/// The robot without its column and the links that stay still while the arm moves.
pub fn moving_links(mut robot: Robot) -> Robot {
    let last_still = robot.axes.iter().take_while(|axis| axis.joint < robot.base_joints).count();
    let is_bolted = !robot.mount.parks();
    robot.mount = Mount::Fixed(Pose { position: [0.0; 3], yaw: 0.0 });
    for group in robot.groups.iter_mut().filter(|group| group.link <= last_still || is_bolted && group.rests) {
        group.spheres.clear();
    }
    robot
}

/// The robot with every sphere larger by this margin.
pub fn padded(robot: &Robot, margin: f32) -> Robot {
    let mut robot = robot.clone();
    let of_groups = robot.groups.iter_mut().flat_map(|group| group.spheres.iter_mut().chain([&mut group.bound]));
    for sphere in of_groups.chain(robot.limbs.iter_mut().map(|limb| &mut limb.bound)) {
        sphere.radius += margin;
    }
    robot
}

/// For each joint, a bound on how far any of the robot moves for each unit that the joint does, in any posture.
pub fn levers(robot: &Robot) -> Joints {
    let mut levers = Joints::default();
    let mut extent = 0.0_f32;
    for (before, axis) in robot.axes.iter().enumerate().rev() {
        let own = robot.groups.iter().filter(|group| group.link == before + 1);
        extent = own.map(|group| Vec3::from(group.bound.center).length() + group.bound.radius).fold(extent, f32::max);
        levers[axis.joint] += axis.gain.abs() * if axis.slides { 1.0 } else { extent };
        if axis.slides {
            let travels = robot.joints[axis.joint].limits.map(|limit| (axis.gain * limit + axis.offset).abs());
            extent += travels[0].max(travels[1]).min(2.0 * robot.reach);
        }
        extent += axis.origin.translation.length();
    }
    // A wheeled base stands still while the arm finds its way.
    levers[..robot.base_joints].fill(0.0);
    levers
}

/// How far from its estimate the part may be, along each of its axes, at this distance to the side of its handle.
pub fn front_error(part: &Part, aside: f64) -> DVec3 {
    let sigma = part.sigma.unwrap_or_default();
    (ERROR_SIGMAS * DVec3::new(sigma.out.hypot(aside * sigma.yaw), sigma.right, sigma.up)).min(DVec3::splat(MAX_ERROR))
}

/// The most that half of the handle's thickness may be.
pub fn handle_radius(part: &Part) -> f64 {
    part.handle_half_size()[1] + HANDLE_MARGIN
}

/// A box of a part.
#[derive(Clone, Copy, Debug)]
pub struct UncertainBox {
    /// As it is estimated.
    least: Solid,
    /// Around wherever it may be, with the same axes.
    most: Solid,
}

impl UncertainBox {
    /// Large enough to allow for this share of the doubt.
    pub fn grown(&self, share: f32) -> Solid {
        let between = |least: [f32; 3], most: [f32; 3]| Vec3::from(least).lerp(most.into(), share).into();
        Solid {
            center: between(self.least.center, self.most.center),
            half: between(self.least.half, self.most.half),
            ..self.least
        }
    }
}

/// The part's moving solid and a box around its handle, when the share `opened` of its motion is done.
pub fn part_boxes(world: &World, part: &Part, opened: f64) -> [UncertainBox; 2] {
    let front = Motion::over(world, part, [opened; 2], 0.0).steps[0].1;
    let Panel { left, right, below, above } = part.panel;
    let radius = handle_radius(part);
    let [least, _] = part.handle_half_size();
    let most = part.handle_shape.map_or(MAX_HALF_LENGTH, |_| LENGTH_MARGIN * least);
    let [short, long] = [least, most].map(|half_length| {
        let reach = match part.handle_axis {
            HandleAxis::Horizontal => DVec3::new(part.standoff, half_length, radius),
            HandleAxis::Vertical => DVec3::new(part.standoff, radius, half_length),
        };
        let low = -reach.min(DVec3::new(part.standoff, left, below));
        let high = reach.min(DVec3::new(radius, right, above));
        let center = (world.local_from_scene.affine() * part.frame(opened)).transform_point3((low + high) / 2.0);
        Solid { center: center.as_vec3().into(), half: ((high - low) / 2.0).as_vec3().into(), ..front }
    });
    // Once it has swung, an error in the hinge's place moves it along any axis.
    let swung = if opened > 0.0 { front_error(part, 0.0).max_element() } else { 0.0 };
    let with_error = |solid: Solid, aside: f64| {
        let error = front_error(part, aside).max(DVec3::splat(swung)).as_vec3();
        Solid { half: (Vec3::from(solid.half) + error).into(), ..solid }
    };
    [
        UncertainBox { least: front, most: with_error(front, left.max(right)) },
        UncertainBox { least: short, most: with_error(long, 0.0) },
    ]
}
