//! Runs the planner on all cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use clap::Args;
use leeway_shared::core::runner::Runner;
use leeway_shared::plan::robot::Robot;
use leeway_shared::plan::{Answer, Host, Method, Parked, PlanError, PlanOptions, plan_with};
use leeway_shared::scene::{Kind, Scene};
use rayon::prelude::*;

use crate::options::named;

/// How to plan.
#[derive(Clone, Copy, Debug, Args)]
pub struct PlanFlags {
    /// Which of the scene's parts, from 0 [default: 0, or with --from the one nearest that plan's]
    #[arg(long, value_name = "N")]
    part: Option<usize>,
    /// robust searches the whole grid against the full error; uap re-ranks the top 100 on Gaussian samples; mpao trusts
    /// the estimate [default: robust, or uap with --lambda]
    #[arg(long, value_parser = named::<Method>)]
    method: Option<Method>,
    /// Scales the deviation that uap samples [default: the one fitted for the kind]
    #[arg(long, value_name = "X")]
    lambda: Option<f64>,
    /// Replaces the part's kind: drawer, left_hinged or right_hinged
    #[arg(long, value_parser = named::<Kind>)]
    kind: Option<Kind>,
    /// Opens only this share of the part's travel or swing [default: 1, or with --from that plan's]
    #[arg(long, value_name = "SHARE")]
    opening: Option<f64>,
    /// The deviation of where the robot parks, along each axis of the floor
    #[arg(long, value_name = "METRES", default_value_t = 0.0)]
    parking_sigma: f64,
    /// The deviation of its heading
    #[arg(long, value_name = "RADIANS", default_value_t = 0.0)]
    parking_yaw_sigma: f64,
    /// The least lower bound on success for `go`
    #[arg(long, value_name = "CHANCE", default_value_t = PlanOptions::default().min_success)]
    min_success: f64,
    /// Also list every strategy that was ranked
    #[arg(long)]
    strategies: bool,
    /// Also give the best plan as a ROS 2 JointTrajectory, with the approach to the handle
    #[arg(long)]
    trajectory: bool,
}

impl PlanFlags {
    /// With the seed of the samples.
    pub fn options(self, seed: u64) -> PlanOptions {
        PlanOptions {
            part: self.part,
            method: self.method,
            lambda: self.lambda,
            kind: self.kind,
            opening: self.opening,
            min_success: self.min_success,
            parking_sigma: self.parking_sigma,
            parking_yaw_sigma: self.parking_yaw_sigma,
            strategies: self.strategies,
            trajectory: self.trajectory,
            seed,
        }
    }
}

struct Threads(Instant);

impl Host for Threads {
    fn now_ms(&self) -> f64 {
        self.0.elapsed().as_secs_f64() * 1e3
    }

    fn threads(&self) -> usize {
        rayon::current_num_threads()
    }
}

impl Runner for Threads {
    /// Each thread takes the first job that is left, which leaves the small ones to even out the end.
    fn run<T: Send>(&self, _: &str, count: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
        let next = AtomicUsize::new(0);
        let taken = || std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&it| it < count);
        let threads = (0..self.threads().min(count)).into_par_iter().with_max_len(1);
        let mut done: Vec<(usize, T)> = threads.flat_map_iter(|_| taken().map(|it| (it, job(it)))).collect();
        done.sort_unstable_by_key(|(number, _)| *number);
        done.into_iter().map(|(_, result)| result).collect()
    }
}

/// [`plan_with`] on the current thread pool.
pub fn plan(robot: &Robot, scene: &Scene, options: PlanOptions, from: Option<&Parked>) -> Result<Answer, PlanError> {
    let host = Threads(Instant::now());
    // A search is many short rounds, and from inside the pool none of them waits for a thread to wake.
    rayon::scope(|_| plan_with(robot, scene, options, from, &host))
}
