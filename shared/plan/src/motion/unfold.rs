//! Takes a tucked arm out of its own spheres.
//!
//! Spheres stand out of their links, so those of a stowed arm often overlap its body's while the links themselves don't
//! touch. No collision check can then tell a safe move from an unsafe one. Gradient descent on the squared overlaps
//! moves those links straight apart, and the way is planned from where that ends.

use glam::Vec3;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::robot::spheres::{GroupPair, Sphere};
use crate::robot::{Joints, Robot};

/// A deeper overlap than this, in metres, is a collision. The built-in robot's spheres were fitted closely.
const MAX_OVERLAP: f32 = 0.02;
/// The same for a robot from a file, whose spheres also fill the hollows of its body.
const MAX_OVERLAP_OF_HULLS: f32 = 0.08;
/// The descent ends with the spheres this far apart.
const GAP: f32 = 0.001;
/// The lengths of a step that are tried, in metres of the arm's travel, and how many steps it may take.
const STEP_LENGTHS: [f32; 3] = [0.02, 0.008, 0.003];
const MAX_STEPS: usize = 100;
/// Where the gradient leads nowhere, as in a narrow valley, the best of this many random steps of this length is taken.
const RANDOM_STEPS: usize = 300;
const RANDOM_STEP_LENGTH: f32 = 0.03;
/// The gradient is the central difference over this travel each way.
const DIFFERENCE: f32 = 0.002;

/// Postures from this one to where the descent ends. It is alone if its spheres don't overlap, or overlap too deeply.
/// `levers` are how far each joint moves the arm.
pub fn unfolding(robot: &Robot, levers: &Joints, posture: Joints) -> Vec<Joints> {
    let most = if robot.is_built_in() { MAX_OVERLAP } else { MAX_OVERLAP_OF_HULLS };
    let deepest = overlaps(robot, &posture).into_iter().fold(0.0, f32::max) - GAP;
    if deepest <= 0.0 || deepest > most {
        return vec![posture];
    }
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    std::iter::successors(Some(posture), |last| descend(robot, levers, last, &mut random)).take(MAX_STEPS).collect()
}

/// `None` if no step lessens the overlaps.
fn descend(robot: &Robot, levers: &Joints, posture: &Joints, random: &mut impl Rng) -> Option<Joints> {
    let cost = |posture: &Joints| overlaps(robot, posture).into_iter().map(|overlap| overlap * overlap).sum::<f32>();
    let now = cost(posture);
    if now == 0.0 {
        return None;
    }
    let mut downhill = Joints::default();
    for joint in robot.arm().filter(|&joint| levers[joint] > 0.0) {
        let [before, after] = [-DIFFERENCE, DIFFERENCE].map(|travel| {
            let mut moved = *posture;
            moved[joint] += travel / levers[joint];
            cost(&robot.limited(moved))
        });
        // A joint that can lessen it neither way, as at its stop, takes no share of the step.
        downhill[joint] = if before.min(after) < now { before - after } else { 0.0 };
    }
    let stepped = |direction: &Joints, length: f32| {
        let scale = length / direction.iter().copied().fold(0.0, f32::hypot).max(f32::MIN_POSITIVE.sqrt());
        let step = |joint: usize| scale * direction[joint] / levers[joint].max(f32::EPSILON);
        let next = robot.limited((0..robot.joints.len()).map(|joint| posture[joint] + step(joint)));
        Some((cost(&next), next)).filter(|(cost, _)| *cost < now)
    };
    let mut anywhere = || levers.map(|lever| if lever > 0.0 { random.sample(StandardNormal) } else { 0.0 });
    let best = STEP_LENGTHS.into_iter().find_map(|length| stepped(&downhill, length)).or_else(|| {
        (0..RANDOM_STEPS).filter_map(|_| stepped(&anywhere(), RANDOM_STEP_LENGTH)).min_by(|a, b| a.0.total_cmp(&b.0))
    });
    best.map(|(_, next)| next)
}

/// By how much each two spheres that must stay apart come nearer than [`GAP`], if they do.
fn overlaps(robot: &Robot, posture: &Joints) -> Vec<f32> {
    let links = robot.posture(posture).base_from_link;
    let can_touch = |pair: &&GroupPair| pair.only_below.is_none_or(|(joint, position)| posture[joint] < position);
    let mut overlaps = Vec::new();
    for pair in robot.limbs.iter().flat_map(|limb| &limb.meets).flat_map(|(_, pairs)| pairs).filter(can_touch) {
        let [near, far] = [pair.near, pair.far].map(|group| &robot.groups[group]);
        let near_from_far = links[near.link].inverse() * links[far.link];
        let overlap = |one: &Sphere, other: &Sphere| {
            let distance = Vec3::from(one.center).distance(near_from_far.transform_point3(other.center.into()));
            one.radius + other.radius + GAP - pair.slack - distance
        };
        if overlap(&near.bound, &far.bound) > 0.0 {
            let close = near.spheres.iter().filter(|one| overlap(one, &far.bound) > 0.0);
            let all = close.flat_map(|one| far.spheres.iter().map(|other| overlap(one, other)));
            overlaps.extend(all.filter(|&overlap| overlap > 0.0));
        }
    }
    overlaps
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::Xoshiro256PlusPlus;

    use super::super::envelope::levers;
    use super::*;

    #[test]
    fn a_shallow_overlap_is_left_by_a_short_move_and_a_deep_one_is_not_touched() {
        let robot = Robot::panda();
        let levers = levers(robot);
        let deepest = |posture: &Joints| overlaps(robot, posture).into_iter().fold(0.0, f32::max);
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut counts = [0; 2];
        for posture in std::iter::repeat_with(|| robot.any_posture(&mut random)).take(2000) {
            let path = unfolding(robot, &levers, posture);
            if (2.0 * GAP..MAX_OVERLAP).contains(&deepest(&posture)) {
                assert!(path.iter().all(|step| deepest(step) <= deepest(&posture) + GAP));
                counts[usize::from(deepest(&path[path.len() - 1]) <= GAP)] += 1;
            } else if deepest(&posture) == 0.0 || deepest(&posture) > MAX_OVERLAP + GAP {
                assert_eq!(path, [posture]);
            }
        }
        assert!(counts[1] > 30 && counts[1] > 9 * counts[0], "{counts:?}");
    }
}
