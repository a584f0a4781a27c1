//! Random truths: what the part may really be, and where the robot may really stand.

use glam::{DVec3, Vec2, Vec3};
use leeway_scene::{Kind, Part, Sigma};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::planner::Planner;
use crate::trial::{Displacement, Motion};

/// A turn counts as a shift of this many metres a radian when the size of an error is judged.
const LEVER: f64 = 0.4;
/// An error of this many sigmas or more is always kept by the thinning, and no error's chance is under the least.
const ALWAYS_KEPT_SIGMAS: f64 = 3.0;
const MIN_CHANCE: f64 = 0.08;
/// The golden ratio, less 1. Its multiples spread most evenly over the unit interval.
const GOLDEN_STEP: f64 = 0.618_034;

/// Before the robot has parked, its next look is taken to have this share of the first look's errors.
pub(crate) const SECOND_LOOK: f64 = 0.5;

/// The uses of random numbers. Each has its own, so that no stated odds come from draws that a choice was made on.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Ranking,
    Scoring,
    Map,
    Search,
    PairedRollouts,
    SecondLook,
}

/// Multiples of the sigmas.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Errors {
    /// Out, right, up, yaw and radius.
    pub part: [f64; 5],
    /// Along the floor, twice, and the heading.
    pub parking: [f64; 3],
    /// As `part`, for a look that is still to come, in multiples of that look's own sigmas.
    pub second_look: [f64; 5],
}

impl Errors {
    /// One sigma of each.
    pub const ONE: Self = Self { part: [1.0; 5], parking: [1.0; 3], second_look: [1.0; 5] };
    /// None at all.
    pub const ZERO: Self = Self { part: [0.0; 5], parking: [0.0; 3], second_look: [0.0; 5] };

    /// With both looks' errors along each axis of the part multiplied by a factor.
    pub fn scaled(&self, factor: impl Fn(usize) -> f64) -> Self {
        let scaled = |errors: [f64; 5]| std::array::from_fn(|axis| factor(axis) * errors[axis]);
        Self { part: scaled(self.part), second_look: scaled(self.second_look), ..*self }
    }
}

/// One truth, ready to decode for.
#[derive(Clone, Debug)]
pub(crate) struct Draw {
    pub motion: Motion,
    /// A second motion that the arm must follow too.
    pub also: Option<Box<Motion>>,
    /// Where the base really stands, if not as planned.
    pub displacement: Option<Displacement>,
    /// The share of its motion at which the part itself meets an obstacle, if it does.
    pub stop: Option<f64>,
    /// How many plain draws it stands for.
    pub weight: f64,
}

impl Draw {
    /// A plain one, whose part's way is clear.
    pub fn new(motion: Motion, displacement: Option<Displacement>) -> Self {
        Self { motion, also: None, displacement, stop: None, weight: 1.0 }
    }

    pub fn motions(&self) -> impl Iterator<Item = &Motion> {
        std::iter::once(&self.motion).chain(self.also.as_deref())
    }
}

impl Planner<'_> {
    pub(crate) fn random(&self, stream: Stream) -> Xoshiro256PlusPlus {
        Xoshiro256PlusPlus::seed_from_u64(self.options.seed.wrapping_mul(8).wrapping_add(stream as u64))
    }

    /// Whether there is no error to draw.
    pub(crate) fn is_exact(&self) -> bool {
        self.size(&Errors::ONE) == 0.0
    }

    /// Samples the part's errors and those of parking.
    pub(crate) fn errors(&self, random: &mut impl Rng) -> Errors {
        let part = self.part.errors(random);
        Errors { part, parking: std::array::from_fn(|_| random.sample(StandardNormal)), ..Errors::ZERO }
    }

    /// Adds the errors of the look that is still to come, if one is.
    pub(crate) fn with_second_look(&self, errors: Errors, random: &mut impl Rng) -> Errors {
        if self.looks_again { Errors { second_look: self.part.errors(random), ..errors } } else { errors }
    }

    /// The factor on the part's sigmas that remains when the hand goes in.
    pub(crate) fn remaining_factor(looks_again: bool) -> f64 {
        if looks_again { SECOND_LOOK / SECOND_LOOK.hypot(1.0) } else { 1.0 }
    }

    /// The parking error in metres and radians. A fixed base has none.
    pub(crate) fn parking(&self, errors: &Errors) -> [f64; 3] {
        let [x, y, yaw] = errors.parking;
        let moves = f64::from(self.robot.mount.parks());
        [x * self.options.parking_sigma, y * self.options.parking_sigma, yaw * self.options.parking_yaw_sigma]
            .map(|error| error * moves)
    }

    /// The truth that these errors make.
    pub(crate) fn draw(&self, errors: &Errors) -> Draw {
        let (draw, part) = self.unstopped_draw(errors);
        Draw { stop: self.sweep.stop(&self.world, &part).map(|(opened, _)| opened), ..draw }
    }

    /// A draw whose part's own way is taken to be clear, and that part.
    pub(crate) fn unstopped_draw(&self, errors: &Errors) -> (Draw, Part) {
        let (part, displacement) = self.truth(errors);
        (Draw::new(Motion::new(&self.world, &part), displacement), part)
    }

    /// The part that these errors make, and where the base then stands if not as planned.
    ///
    /// A plain photo's obstacles were estimated with the part, so they are wrong with it, and in height by as much as is
    /// shared. Moving both one way is the same as moving the base the other way.
    pub(crate) fn truth(&self, errors: &Errors) -> (Part, Option<Displacement>) {
        let [out, right, up, yaw, radius] = errors.part;
        let sigma = self.sigma();
        let (own, room) = match self.is_plain_photo {
            true => {
                let shared = self.part.shared_sigma.unwrap_or_default().up / sigma.up.max(f64::MIN_POSITIVE);
                let own_up = up * (1.0 - shared.min(1.0).powi(2)).sqrt();
                let room = [out * sigma.out, right * sigma.right, (up - own_up) * sigma.up, yaw * sigma.yaw];
                ([0.0, 0.0, own_up, 0.0, radius], room)
            }
            false => (errors.part, [0.0; 4]),
        };
        let part = self.part.shifted(own);
        let [x, y, turn] = self.parking(errors);
        let [turn, orbit] = [turn, -room[3]].map(|angle| Vec2::from_angle(angle as f32));
        let shift = DVec3::new(x - room[0], y - room[1], -room[2]).as_vec3();
        let is_displaced = shift != Vec3::ZERO || [turn, orbit] != [Vec2::X; 2];
        (part, is_displaced.then_some(Displacement { shift, turn, orbit }))
    }

    /// Importance sampling of the full error, by thinning.
    /// Small errors tell strategies apart least, so most are dropped, and each that
    /// stays is weighted by one over its chance to stay: weighted shares are still those of the full error.
    pub(crate) fn importance_samples(&self, random: &mut impl Rng, count: usize) -> Vec<Draw> {
        let errors = self.thinned_errors(random, count);
        self.of_each_kind(errors, &mut |planner, errors| planner.draw(&errors))
    }

    /// Importance samples of a whole execution. Whether the grasp lands is left out, since all strategies share it.
    pub(crate) fn execution_samples(&self, random: &mut impl Rng, count: usize) -> Vec<Draw> {
        let errors = self.thinned_errors(random, count);
        self.of_each_kind(errors, &mut |planner, errors| planner.execution(&planner.with_second_look(errors, random)))
    }

    /// A draw for each of these weighted errors. The rivals take their shares by a golden-ratio sequence, so that any
    /// run of the draws has each kind in proportion.
    fn of_each_kind(&self, errors: Vec<(Errors, f64)>, draw: &mut dyn FnMut(&Self, Errors) -> Draw) -> Vec<Draw> {
        let rivals: Vec<(Self, f64)> = self.rivals.iter().map(|&(kind, share)| (self.as_kind(kind), share)).collect();
        let of_kind = |(number, (errors, weight))| {
            let mut rest = (number as f64 * GOLDEN_STEP + 0.5).fract();
            let rival = rivals.iter().find(|(_, share)| {
                rest -= share;
                rest < 0.0
            });
            Draw { weight, ..draw(rival.map_or(self, |(planner, _)| planner), errors) }
        };
        errors.into_iter().enumerate().map(of_kind).collect()
    }

    fn thinned_errors(&self, random: &mut impl Rng, count: usize) -> Vec<(Errors, f64)> {
        let always_kept = ALWAYS_KEPT_SIGMAS * self.size(&Errors::ONE).max(f64::MIN_POSITIVE);
        let thinned = std::iter::repeat_with(|| {
            let errors = self.errors(random);
            let chance = (self.size(&errors) / always_kept).powi(2).clamp(MIN_CHANCE, 1.0);
            (random.random::<f64>() < chance).then(|| (errors, chance.recip()))
        });
        thinned.flatten().take(count).collect()
    }

    /// The part's sigma, less the radius of a drawer, which has no hinge.
    pub(crate) fn sigma(&self) -> Sigma {
        let sigma = self.part.sigma.unwrap_or_default();
        if self.part.kind == Kind::Drawer { Sigma { radius: 0.0, ..sigma } } else { sigma }
    }

    /// The size of these errors of the part alone, in metres.
    pub(crate) fn part_error_size(&self, part: [f64; 5]) -> f64 {
        self.size(&Errors { part, ..Errors::ZERO })
    }

    /// The Euclidean norm of the errors, in metres.
    fn size(&self, errors: &Errors) -> f64 {
        let sigma = self.sigma();
        let [x, y, turn] = self.parking(errors);
        let scales = [sigma.out, sigma.right, sigma.up, LEVER * sigma.yaw, sigma.radius];
        let metres = errors.part.iter().zip(scales).map(|(error, scale)| error * scale).chain([x, y, LEVER * turn]);
        metres.map(|metres| metres * metres).sum::<f64>().sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::synthetic::kitchen;
    use crate::{PlanOptions, Untimed};

    #[test]
    fn thinned_draws_give_the_share_that_plain_ones_give() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(101);
        let scene = kitchen(Kind::LeftHinged, &mut random);
        let planner = Planner::new(&scene, PlanOptions { parking_sigma: 0.12, ..PlanOptions::default() }).unwrap();
        let setup = planner.setup(&planner.plan(&Untimed).plans[0].strategy);
        let plain: Vec<Draw> = (0..20_000).map(|_| planner.draw(&planner.errors(&mut random))).collect();
        let thinned = planner.importance_samples(&mut random, 20_000);
        let unweighted: Vec<Draw> = thinned.iter().map(|draw| Draw { weight: 1.0, ..draw.clone() }).collect();
        let [plain, thinned, unweighted] =
            [plain, thinned, unweighted].map(|it| planner.shares(&Untimed, &[setup], &it)[0]);
        assert!((plain - thinned).abs() < 0.012 && plain - unweighted > 0.04, "{plain} {thinned} {unweighted}");
    }
}
