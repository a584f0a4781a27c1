//! What the planner needs of its surroundings.

use leeway_core::runner::{Quietly, Runner};

/// A [`Runner`] of jobs that also has a clock, and says how many jobs it runs at once.
pub trait Host: Runner {
    /// Milliseconds since any fixed moment.
    fn now_ms(&self) -> f64;

    /// How many jobs it runs at once. This sets the size of jobs, and never changes an answer.
    fn threads(&self) -> usize {
        1
    }
}

/// One thread and no clock.
#[derive(Clone, Copy, Debug)]
pub struct Untimed;

impl Runner for Untimed {
    fn run<T: Send>(&self, what: &str, jobs: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
        Quietly.run(what, jobs, job)
    }
}

impl Host for Untimed {
    fn now_ms(&self) -> f64 {
        0.0
    }
}
