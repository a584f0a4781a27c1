//! One execution of a trajectory, for one draw of the errors: whether the grasp lands, and the path that a compliant
//! arm then follows.

use glam::{DVec2, DVec3};
use leeway_core::pose::Pose;

use crate::planner::Planner;
use crate::planner::draws::{Draw, Errors, SECOND_LOOK};
use crate::planner::grasp::{CaptureWindow, path_length};
use crate::trial::Motion;

/// The share of its motion at which a part counts as opened.
const OPENED: f64 = 0.8;
/// The hand closes at the estimate, where it is known to fit, and is on the true path by this share of the motion.
const YIELDED: f64 = 0.1;
/// A hand that meets more force than this stops, in newtons.
const MAX_FORCE: f64 = 80.0;

impl Planner<'_> {
    /// The errors of the part that remain when the hand goes in, in multiples of its sigmas. A look that is still to
    /// come is combined with this one by inverse variances.
    fn remaining(&self, errors: &Errors) -> [f64; 5] {
        if !self.looks_again {
            return errors.part;
        }
        let first = SECOND_LOOK.powi(2) / (1.0 + SECOND_LOOK.powi(2));
        std::array::from_fn(|axis| first * errors.part[axis] + (1.0 - first) * SECOND_LOOK * errors.second_look[axis])
    }

    /// Where the true handle lies from the point that the hand goes to, and how far it is turned.
    fn miss(&self, base: Pose, part: [f64; 5], [x, y, turn]: [f64; 3]) -> (DVec3, f64) {
        let sigma = self.sigma();
        let mut miss = DVec3::from_slice(&part) * DVec3::new(sigma.out, sigma.right, sigma.up);
        if [x, y, turn] != [0.0; 3] {
            let to_handle = -DVec2::from_slice(&self.world.local_from_scene.then(base).position);
            miss -= (DVec2::new(x, y) + DVec2::from_angle(turn).rotate(to_handle) - to_handle).extend(0.0);
        }
        (miss, part[3] * sigma.yaw - turn)
    }

    /// Whether the chosen grasp closes on the true handle. A look from the parked robot removes the error of parking.
    pub(crate) fn lands(&self, base: Pose, errors: &Errors) -> bool {
        let parking = if self.looks_again { [0.0; 3] } else { self.parking(errors) };
        let (miss, askew) = self.miss(base, self.remaining(errors), parking);
        self.grasp.window.is_some_and(|window| window.holds(miss, askew))
    }

    /// Whether the true handle lies between half-open fingers when the arm, parked as it really is, goes to the estimate.
    pub(crate) fn lands_blind(&self, base: Pose, errors: &Errors) -> bool {
        let (miss, askew) = self.miss(base, errors.part, self.parking(errors));
        self.robot.gripper.is_some_and(|gripper| CaptureWindow::blind(gripper, &self.part).holds(miss, askew))
    }

    /// What the arm must do once the grasp has landed.
    ///
    /// Before the last look, it must follow the true part, and also have a trajectory for the estimate that the look
    /// will give. After it, the trajectory is known to be good, and the arm leaves it for the true part's path.
    pub(crate) fn execution(&self, errors: &Errors) -> Draw {
        if self.looks_again {
            let truth = self.draw(errors);
            let estimate = self.next_estimate(errors);
            return Draw { stop: truth.stop.or(estimate.stop), also: Some(Box::new(estimate.motion)), ..truth };
        }
        let (truth, displacement) = self.truth(errors);
        let (miss, _) = self.miss(self.part.closed(), errors.part, [0.0; 3]);
        let stop = self.sweep.stop(&self.world, &truth).map(|(opened, _)| opened);
        let pull = |opened: f64| (1.0 - opened) * path_length(&truth) * self.grasp.stiffness.translation[2];
        Draw {
            stop: stop.filter(|&opened| opened < OPENED || pull(opened) > MAX_FORCE),
            ..Draw::new(
                Motion::over(&self.world, &self.grasp.held_off(&truth, miss), [YIELDED, 1.0], 0.0),
                displacement,
            )
        }
    }

    /// The part as the next look will leave it, held by the chosen grasp. That look will choose a grasp that fits, so this
    /// begins once the part has moved.
    pub(crate) fn next_estimate(&self, errors: &Errors) -> Draw {
        let remaining = self.remaining(errors);
        let part = std::array::from_fn(|axis| errors.part[axis] - remaining[axis]);
        let (estimate, displacement) = self.truth(&Errors { part, ..*errors });
        Draw {
            stop: self.sweep.stop(&self.world, &estimate).map(|(opened, _)| opened),
            ..Draw::new(Motion::over(&self.world, &self.grasp.held(&estimate), [YIELDED, 1.0], 0.0), displacement)
        }
    }
}
