//! Times for rows of joints, such that a controller's curves through them keep every joint's limits.
//!
//! 1. A forward and a backward pass find the fastest pace along the rows that uses only a share of each limit, as in
//!    time-optimal path parameterisation.
//! 2. A cubic spline through the rows at those times gives velocities and accelerations. Its acceleration is continuous,
//!    so a controller's cubics and quintics are the same curve, except next to a rest or a joint's stop.
//! 3. If a bound on either curve comes too near a limit, the whole stroke is slowed. That leaves its path as it is.

use leeway_core::pose::rounded;

use super::curve::{Curve, Knot, Row, cubic_accelerations};
use super::windows;
use crate::robot::{Joint, Joints};

/// The share of a joint's top speed that is planned for.
const SPEED_SHARE: f64 = 0.6;
/// The shares of its greatest acceleration that are planned for changes of pace, and for bends of the path.
const RAMP_SHARE: f64 = 0.45;
const BEND_SHARE: f64 = 0.35;
/// No joint ever passes this share of either limit.
const MAX_SHARE: f64 = 0.9;

/// How fast a stroke may go, whatever the joints could do.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// The stroke would take this long at its top speed.
    pub cruise_seconds: f64,
    /// It takes this long to reach that speed, and to stop.
    pub ramp_seconds: f64,
}

impl Pace {
    /// As fast as the joints' limits allow, short of a twitch.
    pub const BRISK: Self = Self { cruise_seconds: 0.2, ramp_seconds: 0.1 };
}

/// A motion from rest to rest through these rows, which lie evenly along a smooth path. It begins at time zero.
pub fn stroke(joints: &[Joint], rows: &[Joints], pace: Pace) -> Vec<Knot> {
    let rows: Vec<Row> = rows.iter().map(|row| row.map(|position| rounded(position.into()))).collect();
    let times = times(joints, &rows, pace);
    let mut knots: Vec<Knot> = times.into_iter().zip(rows).map(|(time, row)| Knot::at_rest(time, row)).collect();
    for (index, joint) in joints.iter().enumerate() {
        fit_spline(&mut knots, index);
        keep_within(&mut knots, index, joint.limits.map(|limit| rounded(limit.into())));
    }
    let factor = slowing(joints, &knots);
    for knot in &mut knots {
        knot.time *= factor;
        knot.velocities = knot.velocities.map(|velocity| velocity / factor);
        knot.accelerations = knot.accelerations.map(|acceleration| acceleration / (factor * factor));
    }
    knots
}

/// How long a joint takes to go this far from rest to rest, on a controller's quintic or cubic.
pub fn seconds_to_cover(joint: &Joint, distance: f64) -> f64 {
    // Over a unit of distance and of time, the quintic peaks at a speed of 15/8 and the cubic at an acceleration of 6.
    let by_speed = 1.875 * distance / (SPEED_SHARE * f64::from(joint.velocity));
    by_speed.max((6.0 * distance / (RAMP_SHARE * f64::from(joint.acceleration))).sqrt())
}

/// With `s` counting rows, a joint's velocity is `q' ds/dt`, and its acceleration `q' d2s/dt2 + q'' (ds/dt)^2`.
fn times(joints: &[Joint], rows: &[Row], pace: Pace) -> Vec<f64> {
    let steps = rows.len().saturating_sub(1);
    let top_rate = steps as f64 / pace.cruise_seconds;
    let least = |most: f64, of_joint: &dyn Fn(usize, &Joint) -> f64| {
        joints.iter().enumerate().map(|(index, joint)| of_joint(index, joint)).fold(most, f64::min)
    };
    let slope = |step: usize, index: usize| rows[step + 1][index] - rows[step][index];
    let ramp = |step: usize| {
        let allowed = |index, joint: &Joint| RAMP_SHARE * f64::from(joint.acceleration) / slope(step, index).abs();
        least(top_rate / pace.ramp_seconds, &allowed)
    };
    let ramps: Vec<f64> = (0..steps).map(ramp).collect();
    let mut squared_rates = vec![0.0; rows.len()];
    for row in 1..steps {
        let allowed = |index, joint: &Joint| {
            let [before, after] = [row - 1, row].map(|step| slope(step, index));
            let by_speed = SPEED_SHARE * f64::from(joint.velocity) / before.abs().max(after.abs());
            by_speed.powi(2).min(BEND_SHARE * f64::from(joint.acceleration) / (after - before).abs())
        };
        squared_rates[row] = least(top_rate.powi(2), &allowed).min(squared_rates[row - 1] + 2.0 * ramps[row - 1]);
    }
    for row in (1..steps).rev() {
        squared_rates[row] = squared_rates[row].min(squared_rates[row + 1] + 2.0 * ramps[row]);
    }
    let mut times = vec![0.0; rows.len()];
    for step in 0..steps {
        // A lone step speeds up to its middle.
        let rates =
            if steps == 1 { ramps[0].sqrt() } else { squared_rates[step].sqrt() + squared_rates[step + 1].sqrt() };
        times[step + 1] = times[step] + 2.0 / rates;
    }
    times
}

/// Gives the inner knots the derivatives of the clamped cubic spline, whose tridiagonal system Thomas's algorithm solves.
fn fit_spline(knots: &mut [Knot], joint: usize) {
    let inner = 1..knots.len().saturating_sub(1);
    let mut upper = vec![0.0; knots.len()];
    for row in inner.clone() {
        let [before, after] = [row - 1, row].map(|from| knots[from + 1].time - knots[from].time);
        let [came, goes] = [row - 1, row].map(|from| knots[from + 1].positions[joint] - knots[from].positions[joint]);
        let pivot = 2.0 * (before + after) - after * upper[row - 1];
        upper[row] = before / pivot;
        let right_side = 3.0 * (came * after / before + goes * before / after);
        knots[row].velocities[joint] = (right_side - after * knots[row - 1].velocities[joint]) / pivot;
    }
    for row in inner.rev() {
        knots[row].velocities[joint] -= upper[row] * knots[row + 1].velocities[joint];
        knots[row].accelerations[joint] = cubic_accelerations(&knots[row], &knots[row + 1], joint)[0];
    }
}

/// Trims the derivatives until no control point is past the joint's stops, which a spline may otherwise overshoot.
fn keep_within(knots: &mut [Knot], joint: usize, limits: [f64; 2]) {
    for row in 1..knots.len().saturating_sub(1) {
        let spans = [row - 1, row + 1].map(|other| knots[other].time - knots[row].time);
        let knot = &mut knots[row];
        let [lower, upper] = limits.map(|limit| limit - knot.positions[joint]);
        let trimmed = |value: f64, weight: f64, used: f64| {
            let [one, other] = [lower, upper].map(|room| (room - used) / weight);
            value.clamp(one.min(other).min(0.0), one.max(other).max(0.0))
        };
        // A quintic's third control point is `q + 2 v h / 5 + a h^2 / 20`. No other of either curve lies farther out.
        for span in spans {
            knot.velocities[joint] = trimmed(knot.velocities[joint], 0.4 * span, 0.0);
        }
        for span in spans {
            let used = 0.4 * span * knot.velocities[joint];
            knot.accelerations[joint] = trimmed(knot.accelerations[joint], span * span / 20.0, used);
        }
    }
}

/// The least factor on the times, from 1, at which both curves keep the limits.
fn slowing(joints: &[Joint], knots: &[Knot]) -> f64 {
    let mut factor = 1.0_f64;
    for [from, to] in windows(knots) {
        let span = to.time - from.time;
        for (index, joint) in joints.iter().enumerate() {
            let speed = MAX_SHARE * f64::from(joint.velocity) * span;
            let acceleration = MAX_SHARE * f64::from(joint.acceleration) * span * span;
            for curve in Curve::both(from, to, index) {
                factor = factor.max(curve.speed(speed) / speed);
                factor = factor.max((curve.acceleration(acceleration) / acceleration).sqrt());
            }
        }
    }
    factor
}

/// Strokes and rests, one after another.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    knots: Vec<Knot>,
    /// When the last of them ends.
    now: f64,
}

impl Timeline {
    pub fn now(&self) -> f64 {
        self.now
    }

    pub fn knots(&self) -> &[Knot] {
        &self.knots
    }

    /// Stays still. Before the first stroke, this only delays it.
    pub fn rest(&mut self, seconds: f64) {
        self.now += seconds;
        self.knots.extend(self.knots.last().map(|last| Knot::at_rest(self.now, last.positions)));
    }

    /// Adds a stroke that begins where the last one ended.
    pub fn follow(&mut self, stroke: &[Knot]) {
        let repeated = usize::from(!self.knots.is_empty());
        self.knots.extend(stroke.iter().skip(repeated).map(|knot| Knot { time: self.now + knot.time, ..*knot }));
        self.now += stroke.last().map_or(0.0, |last| last.time);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::super::between;
    use super::*;
    use crate::robot::Robot;

    /// The coefficients of a span's cubic and quintic in time, by rising power.
    fn polynomials(from: &Knot, to: &Knot, joint: usize) -> [Vec<f64>; 2] {
        let t = to.time - from.time;
        let [(p, v, a), (q, w, b)] =
            [from, to].map(|knot| (knot.positions[joint], knot.velocities[joint], knot.accelerations[joint]));
        let d = q - p;
        let cubic = vec![p, v, (3.0 * d - (2.0 * v + w) * t) / t.powi(2), ((v + w) * t - 2.0 * d) / t.powi(3)];
        let third = (20.0 * d - (12.0 * v + 8.0 * w) * t - (3.0 * a - b) * t * t) / (2.0 * t.powi(3));
        let fourth = (-30.0 * d + (16.0 * v + 14.0 * w) * t + (3.0 * a - 2.0 * b) * t * t) / (2.0 * t.powi(4));
        let fifth = (12.0 * d - 6.0 * (v + w) * t - (a - b) * t * t) / (2.0 * t.powi(5));
        [cubic, vec![p, v, a / 2.0, third, fourth, fifth]]
    }

    /// The position, velocity and acceleration, by Horner's rule.
    fn state(coefficients: &[f64], t: f64) -> [f64; 3] {
        coefficients.iter().rfold([0.0; 3], |[p, v, a], next| [p * t + next, v * t + p, a * t + 2.0 * v])
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 300, ..Default::default() })]

        /// The rows wander, jitter, stand still, and run into the joints' stops.
        #[test]
        fn cubics_and_quintics_keep_every_limit(
            seed: u64,
            count in 2_usize..40,
            length in prop::sample::select(vec![0.0_f32, 0.01, 1.0, 3.0]),
            jitter in prop::sample::select(vec![0.0_f32, 1e-3, 0.3]),
        ) {
            let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
            let mut robot = Robot::panda().clone();
            robot.joints[0].limits = [f32::NEG_INFINITY, f32::INFINITY];
            for joint in &mut robot.joints {
                joint.velocity *= random.random_range(0.05..2.0);
                joint.acceleration *= random.random_range(0.02..2.0);
            }
            let [from, to] = [(); 2].map(|()| robot.any_posture(&mut random));
            let row = |row: usize| {
                let smooth = between(&from, &to, length * row as f32 / count as f32);
                robot.limited(smooth.map(|position| position + jitter * random.random_range(-1.0..1.0)))
            };
            let knots = stroke(&robot.joints, &(0..count).map(row).collect::<Vec<_>>(), Pace::BRISK);
            prop_assert!([knots[0], knots[count - 1]].iter().all(|end| *end == Knot::at_rest(end.time, end.positions)));
            for [from, to] in windows(&knots) {
                prop_assert!(to.time > from.time);
                for (index, joint) in robot.joints.iter().enumerate() {
                    let stops = f64::from(joint.limits[0]) - 1e-6..=f64::from(joint.limits[1]) + 1e-6;
                    for (polynomial, step) in polynomials(from, to, index).iter().flat_map(|it| (0..=50).map(move |step| (it, step))) {
                        let [position, velocity, acceleration] = state(polynomial, (to.time - from.time) * f64::from(step) / 50.0);
                        prop_assert!(stops.contains(&position));
                        prop_assert!(velocity.abs() <= MAX_SHARE * f64::from(joint.velocity) + 1e-6);
                        prop_assert!(acceleration.abs() <= MAX_SHARE * f64::from(joint.acceleration) + 1e-6);
                    }
                }
            }
        }
    }

    #[test]
    fn a_straight_stroke_has_no_jump_in_acceleration_and_takes_under_twice_the_least_time() {
        let robot = Robot::panda();
        let [from, to] = [-1.0, 1.0].map(|position| robot.limited([0.0, position]));
        let rows: Vec<Joints> = (0..=20_u8).map(|row| between(&from, &to, f32::from(row) / 20.0)).collect();
        let knots = stroke(&robot.joints, &rows, Pace::BRISK);
        for [before, knot, after] in windows(&knots) {
            let arriving = state(&polynomials(before, knot, 1)[0], knot.time - before.time)[2];
            let leaving = state(&polynomials(knot, after, 1)[0], 0.0)[2];
            assert!((arriving - leaving).abs() < 1e-6 && (knot.accelerations[1] - leaving).abs() < 1e-6);
        }
        let Joint { velocity, acceleration, .. } = robot.joints[1];
        assert!(knots[20].time < 2.0 * f64::from(2.0 / velocity + velocity / acceleration));
    }
}
