//! Random truths: what the part may really be, and where the robot may really stand.

use glam::Vec2;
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

/// The uses of random numbers. Each has its own, so that no stated odds come from draws that a choice was made on.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Ranking,
    Scoring,
    Map,
    Search,
    PairedRollouts,
}

/// Multiples of the sigmas.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Errors {
    /// Out, right, up, yaw and radius.
    pub part: [f64; 5],
    /// Along the floor, twice, and the heading.
    pub parking: [f64; 3],
}

impl Errors {
    /// One sigma of each.
    pub const ONE: Self = Self { part: [1.0; 5], parking: [1.0; 3] };
}

/// One truth, ready to decode for.
#[derive(Clone, Debug)]
pub(crate) struct Draw {
    pub motion: Motion,
    /// Where the base really stands, if not as planned.
    pub displacement: Option<Displacement>,
    /// The share of its motion at which the part itself meets an obstacle, if it does.
    pub stop: Option<f64>,
    /// How many plain draws it stands for.
    pub weight: f64,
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
        Errors { part: self.part.errors(random), parking: std::array::from_fn(|_| random.sample(StandardNormal)) }
    }

    /// The parking error in metres and radians. A fixed base has none.
    pub(crate) fn parking(&self, errors: &Errors) -> [f64; 3] {
        let [x, y, yaw] = errors.parking;
        let moves = f64::from(self.robot.column().is_some());
        [x * self.options.parking_sigma, y * self.options.parking_sigma, yaw * self.options.parking_yaw_sigma]
            .map(|error| error * moves)
    }

    /// The truth that these errors make.
    pub(crate) fn draw(&self, errors: &Errors) -> Draw {
        let (draw, part) = self.unstopped_draw(errors);
        Draw { stop: self.sweep.stop(&self.world, &part).map(|(opened, _)| opened), ..draw }
    }

    /// A draw whose part's own way is taken to be clear, and that part.
    ///
    /// A plain photo's obstacles were placed by the part, so they are wrong with it. Moving both one way is the same
    /// as moving the base the other way.
    pub(crate) fn unstopped_draw(&self, errors: &Errors) -> (Draw, Part) {
        let [out, right, up, yaw, radius] = errors.part;
        let sigma = self.sigma();
        let (own, room) = match self.obstacles_follow {
            true => ([0.0, 0.0, up, 0.0, radius], [out * sigma.out, right * sigma.right, yaw * sigma.yaw]),
            false => (errors.part, [0.0; 3]),
        };
        let part = self.part.shifted(own);
        let [x, y, turn] = self.parking(errors);
        let [turn, orbit] = [turn, -room[2]].map(|angle| Vec2::from_angle(angle as f32));
        let shift = Vec2::new((x - room[0]) as f32, (y - room[1]) as f32);
        let draw = Draw {
            motion: Motion::new(&self.world, &part),
            displacement: ([shift, turn, orbit] != [Vec2::ZERO, Vec2::X, Vec2::X]).then_some(Displacement {
                shift,
                turn,
                orbit,
            }),
            stop: None,
            weight: 1.0,
        };
        (draw, part)
    }

    /// Importance sampling of the full error, by thinning.
    /// Small errors tell strategies apart least, so most are dropped, and each that
    /// stays is weighted by one over its chance to stay: weighted shares are still those of the full error.
    pub(crate) fn importance_samples(&self, random: &mut impl Rng, count: usize) -> Vec<Draw> {
        let always_kept = ALWAYS_KEPT_SIGMAS * self.size(&Errors::ONE).max(f64::MIN_POSITIVE);
        let thinned = std::iter::repeat_with(|| {
            let errors = self.errors(random);
            let chance = (self.size(&errors) / always_kept).powi(2).clamp(MIN_CHANCE, 1.0);
            (random.random::<f64>() < chance).then(|| Draw { weight: chance.recip(), ..self.draw(&errors) })
        });
        thinned.flatten().take(count).collect()
    }

    /// The part's sigma, less the radius of a drawer, which has no hinge.
    pub(crate) fn sigma(&self) -> Sigma {
        let sigma = self.part.sigma.unwrap_or_default();
        if self.part.kind == Kind::Drawer { Sigma { radius: 0.0, ..sigma } } else { sigma }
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
