//! How the hand takes the handle and holds it: how wide to open, how deep to go, where to aim, and how stiff to be.

pub(crate) mod ends;
mod room;
mod window;

use glam::DVec3;
use leeway_core::pose::Pose;
use leeway_scene::{Panel, Part, Sigma};

use self::room::Room;
pub(crate) use self::room::neighbours;
pub(crate) use self::window::{CaptureWindow, HandleError};
use crate::answer::Stiffness;
use crate::collision::other_parts::across;
use crate::collision::world::World;
use crate::robot::{Gripper, Robot};

/// How many depths, openings and sideways aims are tried, beside the plain ones.
const DEPTHS: u32 = 4;
const OPENINGS: u32 = 20;
const AIMS: i32 = 8;
/// A grasp that is deeper, narrower or off centre must raise the chance of landing by more than this.
const MIN_GAIN: f64 = 2e-4;
/// A handle is crowded if less than this share is left of the opening, or of the chance.
const CROWDED: f64 = 0.97;
/// The deviation of the robot's own position, in metres. It keeps a margin even around an exact handle.
const ROBOT_SIGMA: f64 = 0.002;

/// The range of the stiffness along the pull, in N/m. It is raised for a short pull, so that `PULL_FORCE` newtons of
/// friction leave the part short by no more than the share `MAX_LAG`.
const PULL_STIFFNESS: [f64; 2] = [1500.0, 3000.0];
const PULL_FORCE: f64 = 30.0;
const MAX_LAG: f64 = 0.15;
/// Across the pull the hand is so soft that a path which is off by `MISFIT_SIGMAS` loads it with `SIDE_FORCE` newtons.
const SIDE_FORCE: f64 = 20.0;
const MISFIT_SIGMAS: f64 = 4.0;
/// A real hinge is a linkage, whose path is about this far from a circle, in metres.
const HINGE_SIGMA: f64 = 0.01;
/// A softer arm sags under the errors of its own gravity compensation.
const MIN_STIFFNESS: f64 = 150.0;
/// In Nm/rad. The hand turns with the handle.
const ROTATION_STIFFNESS: f64 = 15.0;

/// A grasp that allows for the error of the handle's place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Grasp {
    /// Each finger's distance from the tool's axis on the way in.
    pub opening: f64,
    /// Where the tool point is when the fingers start to close, in the part's frame.
    pub aim: DVec3,
    /// Where it is once they have closed, and the hand has centred itself on the bar.
    pub hold: DVec3,
    pub stiffness: Stiffness,
    /// Where the true handle may lie. `None` for a bare flange.
    pub window: Option<CaptureWindow>,
    /// The chance that the fingers miss the other parts' handles.
    pub clears_neighbours: f64,
    /// Whether something beside the handle narrows the window, or may meet the fingers.
    pub is_crowded: bool,
}

impl Grasp {
    /// The grasp that is likeliest to land, where the errors at the last look are `factor` times the part's and the
    /// neighbours' sigmas.
    pub fn choose(robot: &Robot, world: &World, part: &Part, neighbours: &[Part], factor: f64) -> Self {
        let sigma = scaled(part.sigma.unwrap_or_default(), factor);
        let bare = Self {
            opening: 0.0,
            aim: DVec3::ZERO,
            hold: DVec3::ZERO,
            stiffness: stiffness(part, sigma),
            window: None,
            clears_neighbours: 1.0,
            is_crowded: false,
        };
        let Some(gripper) = robot.gripper else { return bare };
        let error = HandleError::new(sigma).with_floor(ROBOT_SIGMA);
        let room = Room::new(robot, gripper, world, part, neighbours, factor);
        let across = across(part);
        let grasp = |opening: f64, depth: f64, aside: f64| {
            let hold = DVec3::NEG_X * depth;
            let aim = hold + across * aside;
            let window = Some(CaptureWindow::new(gripper, part, opening, aim));
            Self { opening, aim, hold, window, clears_neighbours: room.clears_handles(opening, aside), ..bare }
        };
        let chance = |it: &Self| it.window.map_or(0.0, |window| window.chance(&error)) * it.clears_neighbours;

        let middle = CaptureWindow::new(gripper, part, gripper.opening, DVec3::ZERO).middle().x.max(0.0);
        let mut best = grasp(0.0, 0.0, 0.0);
        let mut best_chance = 0.0;
        for depth in (0..=DEPTHS).map(|step| middle * f64::from(step) / f64::from(DEPTHS)) {
            let free = room.free(depth);
            for (opening, aside) in widest(gripper, free, room.has_handles()) {
                let candidate = grasp(opening, depth, aside);
                let chance = chance(&candidate);
                let gains = chance > best_chance + MIN_GAIN || best_chance == 0.0;
                if gains && (candidate.aim == DVec3::ZERO || room.fits_hand(candidate.aim)) {
                    best = candidate;
                    best_chance = chance;
                }
            }
        }
        let is_crowded = best.opening < CROWDED * gripper.opening || best.clears_neighbours < CROWDED;
        // Centred, the hand may have room only farther out.
        let mut holds = (1..=DEPTHS).rev().map(|step| best.hold * f64::from(step) / f64::from(DEPTHS));
        let hold = holds.find(|&hold| hold == best.aim || room.fits_hand(hold)).unwrap_or_default();
        Self { hold, is_crowded, ..best }
    }

    /// The chance that the handle is between the fingers, if the hand goes by this estimate alone.
    pub fn lands(&self, estimate: &Part) -> f64 {
        self.window.map_or(0.0, |window| window.chance(&HandleError::new(estimate.sigma.unwrap_or_default())))
    }

    /// The part with its grasp point where the approach ends.
    pub fn aimed(&self, part: &Part) -> Part {
        grasped_at(part, self.aim)
    }

    /// The part with its grasp point where the hand holds it.
    pub fn held(&self, part: &Part) -> Part {
        grasped_at(part, self.hold)
    }

    /// The true part as the hand holds it, where its handle lies `miss` from the estimate's. The fingers centre the bar
    /// between them, and take it wherever it lies along and between their pads. Whether they stop short of a nearer
    /// front is for the capture window to say, which is finer than the fingers' spheres.
    pub fn held_off(&self, truth: &Part, miss: DVec3) -> Part {
        let miss = miss.with_x(miss.x.min(0.0));
        grasped_at(truth, self.hold - miss.reject_from_normalized(across(truth)))
    }
}

/// Openings and sideways aims that keep each finger's inner face within `free` of the handle, centred ones first. A
/// narrower opening than fits is of use only against handles whose place is uncertain.
fn widest(gripper: Gripper, free: [f64; 2], tries_narrower: bool) -> impl Iterator<Item = (f64, f64)> {
    let is_clear = free.iter().all(|&side| side >= gripper.opening) && !tries_narrower;
    let steps = if is_clear { 0 } else { AIMS };
    let asides = (0..=2 * steps).map(|turn| if turn % 2 == 0 { turn / 2 } else { -(turn + 1) / 2 });
    asides.flat_map(move |step| {
        let aside = gripper.opening / 2.0 * f64::from(step) / f64::from(AIMS);
        let most = gripper.opening.min(free[0] + aside).min(free[1] - aside);
        let narrowings = 0..if tries_narrower { OPENINGS } else { 1 };
        let openings = narrowings.map(move |step| most - gripper.opening * f64::from(step) / f64::from(OPENINGS));
        openings.filter(move |&opening| opening > aside.abs()).map(move |opening| (opening, aside))
    })
}

/// Stiff along the pull, to overcome friction, and soft across it, so that the hand follows the true joint.
fn stiffness(part: &Part, sigma: Sigma) -> Stiffness {
    let radius = part.radius().map_or(0.0, |_| sigma.radius);
    let errors = [sigma.out, sigma.right, sigma.up, sigma.yaw * path_length(part), radius, HINGE_SIGMA];
    let misfit = errors.into_iter().fold(0.0, f64::hypot);
    let side = (SIDE_FORCE / (MISFIT_SIGMAS * misfit)).max(MIN_STIFFNESS).round();
    let pull = (PULL_FORCE / (MAX_LAG * path_length(part))).clamp(PULL_STIFFNESS[0], PULL_STIFFNESS[1]).round();
    Stiffness { translation: [side, side, pull], rotation: ROTATION_STIFFNESS }
}

/// How far the handle goes, in metres.
pub(crate) fn path_length(part: &Part) -> f64 {
    part.radius().map_or(part.travel, |radius| radius.hypot(part.standoff) * part.swing)
}

fn scaled(sigma: Sigma, factor: f64) -> Sigma {
    let [out, right, up, yaw, radius] =
        [sigma.out, sigma.right, sigma.up, sigma.yaw, sigma.radius].map(|it| factor * it);
    Sigma { out, right, up, yaw, radius, ..sigma }
}

/// The same front and joint, with the grasp point at this place of the part's frame.
pub(crate) fn grasped_at(part: &Part, place: DVec3) -> Part {
    let Panel { left, right, below, above } = part.panel;
    Part {
        handle: part.closed().then(Pose { position: place.into(), yaw: 0.0 }).position,
        panel: Panel { left: left + place.y, right: right - place.y, below: below + place.z, above: above - place.z },
        standoff: part.standoff + place.x,
        ..part.clone()
    }
}
