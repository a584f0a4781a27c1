//! The Panda's forward and inverse kinematics, a lane at a time.

use std::f32::consts::FRAC_1_SQRT_2;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::{Affine3A, Vec3};

use super::lanes::{Float, Frame, Mask, Vector, sin_cos, splat};
use super::{JOINTS, Joints, LOWER, UPPER};

/// Each joint's origin in the link before it, and the quarter turns about x that lead to its axis.
const CHAIN: [([f32; 3], i8); JOINTS] = [
    ([0.0, 0.0, 0.333], 0),
    ([0.0, 0.0, 0.0], -1),
    ([0.0, -0.316, 0.0], 1),
    ([0.0825, 0.0, 0.0], 1),
    ([-0.0825, 0.384, 0.0], -1),
    ([0.0, 0.0, 0.0], 1),
    ([0.088, 0.0, 0.0], 1),
];
/// From the last joint to the hand, along its axis.
pub(crate) const FLANGE: f32 = 0.107;
/// The height of the shoulder, where the first three axes meet.
pub(crate) const SHOULDER: f32 = CHAIN[0].0[2];
/// The last joint is never farther than this from the shoulder.
pub(crate) const REACH: f32 = 0.81;

const ITERATIONS: usize = 30;
/// A solve ends when the length of the error, in metres and radians together, is under this.
const TOLERANCE: f32 = 1e-3;
const DAMPING: f32 = 1e-4;
/// No joint moves farther in one step.
const LONGEST_STEP: f32 = 0.5;

/// The frames of links 0 to 7.
pub(crate) type Links<S> = [Frame<S>; JOINTS + 1];

#[inline(always)]
pub(crate) fn forward<S: Simd>(simd: S, base: &Frame<S>, joints: &[Float<S>; JOINTS]) -> Links<S> {
    let mut links = [*base; JOINTS + 1];
    for (joint, (offset, quarter_turns)) in CHAIN.into_iter().enumerate() {
        let parent = &links[joint];
        let (y, z) = match quarter_turns {
            0 => (parent.y, parent.z),
            1 => (parent.z, -parent.y),
            _ => (-parent.z, parent.y),
        };
        let (sin, cos) = sin_cos(simd, joints[joint]);
        links[joint + 1] = Frame { x: parent.x, y, z, origin: parent.place(simd, offset) }.turned(sin, cos);
    }
    links
}

/// The hand's frame: z towards the tool point, y along the fingers' travel.
#[inline(always)]
pub(crate) fn hand<S: Simd>(simd: S, links: &Links<S>) -> Frame<S> {
    let last = &links[JOINTS];
    let flange = Frame { origin: last.z.mul_add(splat(simd, FLANGE), last.origin), ..*last };
    flange.turned(splat(simd, -FRAC_1_SQRT_2), splat(simd, FRAC_1_SQRT_2))
}

/// For each joint, the velocity of the hand's origin and then its angular velocity, in the base's parent frame.
#[inline(always)]
fn jacobian<S: Simd>(links: &Links<S>, hand: &Frame<S>) -> [[Float<S>; 6]; JOINTS] {
    let mut columns = [[hand.origin.x; 6]; JOINTS];
    for (column, link) in columns.iter_mut().zip(&links[1..]) {
        let linear = link.z.cross(hand.origin - link.origin);
        *column = [linear.x, linear.y, linear.z, link.z.x, link.z.y, link.z.z];
    }
    columns
}

/// Moves the `wanted` lanes' joints, within their limits, until the hand is at `goal`, by damped least squares:
/// `dq = J^T (J J^T + damping I)^-1 e`. Gives the lanes that arrived, and the links there.
/// What one lane does never depends on the others.
#[inline(always)]
pub(crate) fn solve<S: Simd>(
    simd: S,
    base: &Frame<S>,
    goal: &Frame<S>,
    joints: &mut [Float<S>; JOINTS],
    wanted: Mask<S>,
) -> (Mask<S>, Links<S>) {
    let (mut moving, mut last_miss, mut iteration) = (wanted, splat(simd, f32::INFINITY), 0);
    loop {
        let links = forward(simd, base, joints);
        let hand = hand(simd, &links);
        let shift = goal.origin - hand.origin;
        // The sum of cross products is 2 sin(angle) along the axis, and 1 + trace is (2 cos(angle / 2))^2.
        let trace = hand.x.dot(goal.x) + hand.y.dot(goal.y) + hand.z.dot(goal.z);
        let turn = (hand.x.cross(goal.x) + hand.y.cross(goal.y) + hand.z.cross(goal.z))
            * (trace + 1.0).max(1e-4).sqrt().recip();
        let miss = shift.length_squared() + turn.length_squared();
        let arrived = miss.simd_lt(TOLERANCE * TOLERANCE) & trace.simd_gt(0.0);
        moving &= !arrived;
        if iteration >= 8 {
            moving &= miss.simd_lt(last_miss * 0.95);
        }
        iteration += 1;
        if iteration == ITERATIONS || !moving.any_true() {
            return (wanted & arrived, links);
        }
        last_miss = miss;
        let steps = least_squares(simd, &jacobian(&links, &hand), [shift.x, shift.y, shift.z, turn.x, turn.y, turn.z]);
        let mut longest = splat(simd, LONGEST_STEP);
        for step in steps {
            longest = longest.max(step.abs());
        }
        let scale = splat(simd, LONGEST_STEP) / longest;
        for joint in 0..JOINTS {
            let moved = steps[joint].mul_add(scale, joints[joint]).max(LOWER[joint]).min(UPPER[joint]);
            joints[joint] = moving.select(moved, joints[joint]);
        }
    }
}

/// `J^T (J J^T + damping I)^-1 error`, by Gaussian elimination on the symmetric matrix's upper half.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "these are matrix indices")]
fn least_squares<S: Simd>(simd: S, columns: &[[Float<S>; 6]; JOINTS], mut error: [Float<S>; 6]) -> [Float<S>; JOINTS] {
    let zero = splat(simd, 0.0);
    let mut matrix = [[zero; 6]; 6];
    for i in 0..6 {
        matrix[i][i] = splat(simd, DAMPING);
        for j in i..6 {
            for column in columns {
                matrix[i][j] = column[i].mul_add(column[j], matrix[i][j]);
            }
        }
    }
    for i in 0..6 {
        matrix[i][i] = matrix[i][i].recip();
        for j in i + 1..6 {
            let factor = -matrix[i][j] * matrix[i][i];
            for k in j..6 {
                matrix[j][k] = factor.mul_add(matrix[i][k], matrix[j][k]);
            }
            error[j] = factor.mul_add(error[i], error[j]);
        }
    }
    let mut steps = [zero; JOINTS];
    for i in (0..6).rev() {
        for j in i + 1..6 {
            error[i] -= matrix[i][j] * error[j];
        }
        error[i] *= matrix[i][i];
        for joint in 0..JOINTS {
            steps[joint] = columns[joint][i].mul_add(error[i], steps[joint]);
        }
    }
    steps
}

/// The arm at one set of joint angles, in the frame of its base.
#[derive(Clone, Copy, Debug)]
pub struct Posture {
    /// Links 0 to 7.
    pub base_from_link: [Affine3A; JOINTS + 1],
    /// The hand: z towards the tool point, y along the fingers' travel.
    pub base_from_hand: Affine3A,
    /// For each joint, the velocity of the hand's origin and then its angular velocity.
    pub jacobian: [[f32; 6]; JOINTS],
}

impl Posture {
    /// By the planner's own code, on one lane.
    pub fn at(joints: &Joints) -> Self {
        dispatch!(Level::baseline(), simd => Self::on(simd, joints))
    }

    fn on<S: Simd>(simd: S, joints: &Joints) -> Self {
        let base = Frame::upright(simd, Vector::splat(simd, [0.0; 3]), splat(simd, 0.0), splat(simd, 1.0));
        let links = forward(simd, &base, &joints.map(|angle| splat(simd, angle)));
        let hand = hand(simd, &links);
        let affine = |frame: Frame<S>| {
            let [x, y, z, origin] =
                [frame.x, frame.y, frame.z, frame.origin].map(|vector| Vec3::from(vector.lane(0)).into());
            Affine3A::from_cols(x, y, z, origin)
        };
        let jacobian = jacobian(&links, &hand).map(|column| column.map(|lanes| lanes.as_slice()[0]));
        Self { base_from_link: links.map(affine), base_from_hand: affine(hand), jacobian }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn joints() -> [std::ops::Range<f32>; JOINTS] {
        std::array::from_fn(|joint| LOWER[joint]..UPPER[joint])
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_jacobian_matches_finite_differences(angles in joints(), joint in 0..JOINTS) {
            let [before, after] = [-5e-3, 5e-3].map(|step| {
                let mut moved = angles;
                moved[joint] += step;
                Posture::at(&moved).base_from_hand
            });
            let (column, turn) = (Posture::at(&angles).jacobian[joint], after.matrix3 * before.matrix3.transpose());
            let linear = Vec3::from(after.translation - before.translation) / 1e-2;
            let angular = Vec3::new(turn.y_axis.z - turn.z_axis.y, turn.z_axis.x - turn.x_axis.z, turn.x_axis.y - turn.y_axis.x) / 2e-2;
            prop_assert!(linear.abs_diff_eq(Vec3::from_slice(&column[..3]), 1e-3));
            prop_assert!(angular.abs_diff_eq(Vec3::from_slice(&column[3..]), 1e-3));
        }

        #[test]
        fn the_wrist_stays_within_reach(angles in joints()) {
            prop_assert!(Posture::at(&angles).base_from_link[JOINTS].translation.distance(glam::Vec3A::Z * SHOULDER) < REACH);
        }
    }
}
