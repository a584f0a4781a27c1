//! What a controller follows between two points of a trajectory, in Bézier form.
//!
//! Given velocities it follows a cubic, and given accelerations too, a quintic, as ros2_control's
//! `joint_trajectory_controller` does. A Bézier curve lies between its least and greatest control point, which bounds a
//! joint's position, speed and acceleration at every moment.

use crate::robot::{Joints, MAX_JOINTS};

/// A number for each joint.
pub type Row = [f64; MAX_JOINTS];

/// A bound on a curve is tightened by halving the curve, at most this many times.
const MAX_HALVINGS: u32 = 4;

/// One point of a trajectory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Knot {
    /// In seconds.
    pub time: f64,
    pub positions: Row,
    pub velocities: Row,
    pub accelerations: Row,
}

impl Knot {
    pub fn at_rest(time: f64, positions: Row) -> Self {
        Self { time, positions, velocities: [0.0; MAX_JOINTS], accelerations: [0.0; MAX_JOINTS] }
    }
}

/// One joint between two knots, by its control points. A cubic is raised to the fifth degree.
#[derive(Clone, Copy, Debug)]
pub struct Curve([f64; 6]);

impl Curve {
    /// The cubic and the quintic.
    pub fn both(from: &Knot, to: &Knot, joint: usize) -> [Self; 2] {
        let span = to.time - from.time;
        let [first, last] = [from, to].map(|knot| knot.positions[joint]);
        let [leaving, arriving] = [from, to].map(|knot| knot.velocities[joint] * span / 5.0);
        let given = [from, to].map(|knot| knot.accelerations[joint]);
        [cubic_accelerations(from, to, joint), given].map(|accelerations| {
            let [early, late] = accelerations.map(|acceleration| acceleration * span * span / 20.0);
            Self([
                first,
                first + leaving,
                first + 2.0 * leaving + early,
                last - 2.0 * arriving + late,
                last - arriving,
                last,
            ])
        })
    }

    /// A bound on the speed, were the curve run in one second. It is close unless it is under `harmless`.
    pub fn speed(&self, harmless: f64) -> f64 {
        peak(derivative::<5>(&self.0), harmless, MAX_HALVINGS)
    }

    /// The same for the acceleration.
    pub fn acceleration(&self, harmless: f64) -> f64 {
        peak(derivative::<4>(&derivative::<5>(&self.0)), harmless, MAX_HALVINGS)
    }

    /// The greatest distance from another curve at the same moment, or more.
    pub fn distance(&self, other: &Self) -> f64 {
        self.0.iter().zip(other.0).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
    }
}

/// The posture at the share `u` of a span's time.
pub fn posture(curves: &[Curve; MAX_JOINTS], u: f64) -> Joints {
    let v = 1.0 - u;
    let (u2, v2) = (u * u, v * v);
    let bernstein =
        [v2 * v2 * v, 5.0 * u * v2 * v2, 10.0 * u2 * v2 * v, 10.0 * u2 * u * v2, 5.0 * u2 * u2 * v, u2 * u2 * u];
    curves.map(|curve| curve.0.iter().zip(bernstein).map(|(point, weight)| point * weight).sum::<f64>() as f32)
}

/// The cubic's accelerations at its two ends.
pub fn cubic_accelerations(from: &Knot, to: &Knot, joint: usize) -> [f64; 2] {
    let span = to.time - from.time;
    let mean_velocity = (to.positions[joint] - from.positions[joint]) / span;
    let [leaving, arriving] = [from, to].map(|knot| knot.velocities[joint] - mean_velocity);
    [-(4.0 * leaving + 2.0 * arriving) / span, (2.0 * leaving + 4.0 * arriving) / span]
}

/// The control points of the derivative of a curve of degree `N`.
fn derivative<const N: usize>(points: &[f64]) -> [f64; N] {
    std::array::from_fn(|index| N as f64 * (points[index + 1] - points[index]))
}

/// An upper bound on a curve's magnitude, tightened by de Casteljau's subdivision.
fn peak<const N: usize>(mut points: [f64; N], harmless: f64, halvings: u32) -> f64 {
    let bound = points.iter().map(|point| point.abs()).fold(0.0, f64::max);
    let is_reached = bound <= points[0].abs().max(points[N - 1].abs());
    if bound <= harmless || is_reached || halvings == 0 {
        return bound;
    }
    let mut first_half = points;
    for (round, early) in first_half.iter_mut().enumerate().skip(1) {
        for index in 0..N - round {
            points[index] = (points[index] + points[index + 1]) / 2.0;
        }
        *early = points[0];
    }
    peak(first_half, harmless, halvings - 1).max(peak(points, harmless, halvings - 1))
}
