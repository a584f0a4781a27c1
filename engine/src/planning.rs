//! Runs the planner on all cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use leeway_shared::core::runner::Runner;
use leeway_shared::plan::robot::Robot;
use leeway_shared::plan::{Answer, Host, Parked, PlanError, PlanOptions, plan_with};
use leeway_shared::scene::Scene;
use rayon::prelude::*;

/// The current thread pool, with a clock that started at this moment.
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
