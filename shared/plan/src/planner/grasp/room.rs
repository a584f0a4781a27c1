//! The room that the hand has around a handle, among obstacles and other parts' handles.
//!
//! The arm's spheres are those of a half-open hand at the handle itself. This checks what a grasp changes: the open
//! fingers, and the hand's shift.

use glam::{Affine3A, DVec3, Mat3, Quat, Vec3};
use leeway_scene::{Part, Scene};

use super::window::HandleError;
use super::{ROBOT_SIGMA, scaled};
use crate::collision::other_parts::{SAME_BAR, across, along, bar_half, offset};
use crate::collision::world::World;
use crate::robot::{Gripper, Robot};

/// Other parts' handles count within this distance, in metres, or that much past a measured one's end.
const NEIGHBOURHOOD: f64 = 0.3;
/// Two handles of one look err mostly together, so one that is this many times as far as a finger opens is clear of it.
const FINGER_RANGE: f64 = 2.0;
/// Kept between an open finger and an obstacle.
const FINGER_MARGIN: f64 = 0.002;
/// Sphere tracing ends this near an obstacle.
const CONTACT: f64 = 5e-4;

/// The other parts whose handles are near that of the part at `index`.
pub(crate) fn neighbours(scene: &Scene, index: usize) -> Vec<Part> {
    let handle = DVec3::from(scene.parts[index].handle);
    let is_near = |other: &&Part| {
        let reach = NEIGHBOURHOOD + other.handle_shape.map_or(0.0, |shape| shape.size()[0] / 2.0);
        (SAME_BAR..reach).contains(&handle.distance(other.handle.into()))
    };
    scene.parts.iter().filter(is_near).cloned().collect()
}

/// Another part's bar, in the way of a finger that opens far enough.
struct Handle {
    /// Where its nearest surface lies along the fingers' travel.
    at: f64,
    error: HandleError,
}

pub(super) struct Room<'a> {
    robot: &'a Robot,
    gripper: Gripper,
    world: &'a World,
    part: &'a Part,
    handles: Vec<Handle>,
    /// The rolls at which the hand is clear at the handle itself, as 1 and -1.
    rolls: Vec<f32>,
}

impl<'a> Room<'a> {
    /// `factor` scales the neighbours' sigmas.
    pub fn new(
        robot: &'a Robot,
        gripper: Gripper,
        world: &'a World,
        part: &'a Part,
        neighbours: &[Part],
        factor: f64,
    ) -> Self {
        let in_the_way = |other: &Part| {
            let middle = offset(part, other);
            let half = bar_half(other);
            let is_level = (middle.abs() - half).dot(along(part)) < gripper.finger_width / 2.0 + FINGER_MARGIN;
            let stands_out = middle.x + half.x > -part.standoff;
            let side = middle.dot(across(part));
            // A bar that overlaps this one is the same handle, or one in line with it.
            let gap = side.abs() - half.dot(across(part));
            let sigma = scaled(other.sigma.unwrap_or_default(), factor);
            (is_level
                && stands_out
                && (part.handle_half_size()[1]..FINGER_RANGE * (gripper.opening + gripper.finger_thickness))
                    .contains(&gap))
            .then(|| Handle { at: gap.copysign(side), error: HandleError::new(sigma).with_floor(ROBOT_SIGMA) })
        };
        let handles = neighbours.iter().filter_map(in_the_way).collect();
        let mut room = Self { robot, gripper, world, part, handles, rolls: Vec::new() };
        room.rolls = [1.0, -1.0].into_iter().filter(|&roll| room.is_clear(DVec3::ZERO, roll)).collect();
        room
    }

    pub fn has_handles(&self) -> bool {
        !self.handles.is_empty()
    }

    /// The chance that both fingers stay short of the other handles.
    pub fn clears_handles(&self, opening: f64, aside: f64) -> f64 {
        let axis = across(self.part).max_position();
        let outer = opening + self.gripper.finger_thickness;
        self.handles.iter().map(|it| it.error.below(axis, it.at.abs() - outer - aside * it.at.signum())).product()
    }

    /// How far from the handle a finger's inner face can go on each side, the negative one first, at this depth.
    /// A finger is a row of balls, which sphere tracing moves outwards.
    pub fn free(&self, depth: f64) -> [f64; 2] {
        let Gripper { opening, depth: length, tip, finger_width, finger_thickness } = self.gripper;
        let radius = finger_width.max(finger_thickness) / 2.0 + FINGER_MARGIN;
        let farthest = 1.5 * opening;
        let balls = ((length + tip) / radius).ceil() as u32;
        [-1.0, 1.0].map(|side| {
            let traced = |ball: u32| {
                let out = radius * f64::from(ball + 1) - tip - depth;
                let mut inner = 0.0;
                while inner < farthest {
                    let outer = inner + finger_thickness + FINGER_MARGIN;
                    let center = DVec3::X * out + across(self.part) * side * (outer - radius);
                    let gap = self.gap(center.as_vec3(), radius as f32, (farthest - inner) as f32);
                    if gap < CONTACT {
                        break;
                    }
                    inner += gap;
                }
                inner
            };
            (0..balls).map(traced).fold(farthest, f64::min)
        })
    }

    /// Whether the hand's spheres are clear with the tool point here, at each roll that is clear at the handle itself.
    pub fn fits_hand(&self, aim: DVec3) -> bool {
        self.rolls.iter().all(|&roll| self.is_clear(aim, roll))
    }

    fn is_clear(&self, aim: DVec3, roll: f32) -> bool {
        let [x, y, z, turn @ ..] = self.robot.tool();
        let last_from_tool =
            Affine3A::from_rotation_translation(Quat::from_array(turn).normalize(), Vec3::new(x, y, z));
        let fingers = across(self.part).as_vec3() * roll;
        let axes = Mat3::from_cols(fingers.cross(Vec3::NEG_X), fingers, Vec3::NEG_X);
        let part_from_last = Affine3A::from_mat3_translation(axes, aim.as_vec3()) * last_from_tool.inverse();
        let is_clear = |center: [f32; 3], radius: f32| {
            let center = part_from_last.transform_point3(center.into());
            f64::from(center.x - radius) > -self.part.standoff && self.gap(center, radius, CONTACT as f32) > 0.0
        };
        let mut hand = self.robot.groups.iter().filter(|group| group.link == self.robot.axes.len());
        hand.all(|group| {
            is_clear(group.bound.center, group.bound.radius)
                || group.spheres.iter().all(|it| is_clear(it.center, it.radius))
        })
    }

    /// Between a ball of the part's frame and the nearest obstacle, up to `most`.
    fn gap(&self, center: Vec3, radius: f32, most: f32) -> f64 {
        let place = center + Vec3::Z * self.part.handle[2] as f32;
        self.world.nearest(place, radius + most).map_or(most, |(distance, _)| distance - radius).into()
    }
}
