//! Where a handle may lie for the fingers to close on it, and the chance that it does.

use glam::DVec3;
use leeway_scene::{Part, Sigma};
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::collision::other_parts::{across, along};
use crate::robot::Gripper;

/// A stiff arm gives this far when it meets the bar or the front, before the force stops it. In simulation it gave 1
/// to 7 mm.
const GIVE: f64 = 0.003;
/// How far the hand may be turned from square to the front, in radians.
const MAX_ASKEW: f64 = 0.2;
/// The pads' edges hold a knob whose middle is past them by this share of its radius, which is within the friction cone
/// for a coefficient of 0.32. In simulation knobs began to slip at about 0.4.
const KNOB_OVERHANG: f64 = 0.3;
/// `blind_success` keeps the fingers this far from the bar's ends.
const BLIND_END_MARGIN: f64 = 0.01;

/// A box in the estimate's frame. The grasp lands if the true handle's middle is in it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CaptureWindow {
    low: DVec3,
    high: DVec3,
}

impl CaptureWindow {
    /// For fingers at this opening, with the tool point at `aim`. The bar must pass between the fingers and behind
    /// their tips, overlap their pads, and stop short of the palm; and the tips must stop short of the front. A knob
    /// must have its middle at the pads, or their edges squeeze it out.
    pub fn new(gripper: Gripper, part: &Part, opening: f64, aim: DVec3) -> Self {
        let [half_length, radius] = part.handle_half_size();
        let play = if opening > radius { opening - radius + GIVE } else { 0.0 };
        let slide = if part.has_knob() { KNOB_OVERHANG * radius } else { half_length };
        let half = across(part) * play + along(part) * (slide + gripper.finger_width / 2.0);
        let farthest_in = (gripper.depth - radius).min(part.standoff - gripper.tip) + GIVE;
        Self { low: aim - half.with_x(gripper.tip), high: aim + half.with_x(farthest_in.max(-gripper.tip)) }
    }

    /// For `blind_success`: half-open fingers that go to the estimate itself.
    pub fn blind(gripper: Gripper, part: &Part) -> Self {
        let [half_length, radius] = part.handle_half_size();
        let slide = if part.has_knob() { gripper.finger_width / 2.0 } else { half_length - BLIND_END_MARGIN };
        let half = across(part) * (gripper.opening / 2.0 - radius) + along(part) * slide;
        Self { low: -half.with_x(gripper.tip), high: half.with_x(gripper.depth - radius) }
    }

    /// With this much taken off both of its sides along each axis, down to nothing.
    pub fn narrowed(self, by: DVec3) -> Self {
        Self { low: (self.low + by).min(self.middle()), high: (self.high - by).max(self.middle()) }
    }

    pub fn middle(&self) -> DVec3 {
        self.low.midpoint(self.high)
    }

    /// Whether it holds a handle that is `miss` from the estimate, and turned by `askew`.
    pub fn holds(&self, miss: DVec3, askew: f64) -> bool {
        miss.cmpge(self.low).all() && miss.cmplt(self.high).all() && askew.abs() < MAX_ASKEW
    }

    /// The chance that it holds the handle. The heading, which seldom matters, is left out.
    pub fn chance(&self, error: &HandleError) -> f64 {
        (0..3).map(|axis| error.below(axis, self.high[axis]) - error.below(axis, self.low[axis])).product()
    }
}

/// The distribution of a handle's error along each axis of its part's frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HandleError {
    scales: DVec3,
    standard: StudentsT,
}

impl HandleError {
    pub fn new(sigma: Sigma) -> Self {
        let standard = StudentsT::new(0.0, 1.0, sigma.dof.unwrap_or(f64::INFINITY));
        Self {
            scales: DVec3::new(sigma.out, sigma.right, sigma.up),
            standard: standard.expect("a checked part has a positive dof"),
        }
    }

    /// With a further independent error of this deviation along each axis.
    pub fn with_floor(self, deviation: f64) -> Self {
        Self { scales: self.scales.map(|scale| scale.hypot(deviation)), ..self }
    }

    /// The chance that the error along this axis is under `bound`.
    pub fn below(&self, axis: usize, bound: f64) -> f64 {
        match self.scales[axis] {
            0.0 => f64::from(bound > 0.0),
            scale => self.standard.cdf(bound / scale),
        }
    }
}
