//! Spreads work over the cores.

use anyhow::Result;
use leeway_shared::calibrate::Runner;
use rayon::prelude::*;
use tract_linalg::multithread::{Executor, multithread_tract_scope};

use crate::progress::Progress;

/// `work(index)` for each of `count` images, in order. With images to spare, each network keeps to its own core,
/// which is faster than sharing each image out.
pub fn each_image<T: Send>(
    count: usize,
    progress: &Progress,
    work: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let counted = |index: usize| work(index).inspect(|_| progress.advance());
    if 2 * count <= rayon::current_num_threads() {
        return (0..count).map(counted).collect();
    }
    let alone = |index: usize| multithread_tract_scope(Executor::SingleThread, || counted(index));
    (0..count).into_par_iter().with_max_len(1).map(alone).collect()
}

/// Runs the shared crate's jobs on all cores, and shows their progress.
#[derive(Clone, Copy, Debug)]
pub struct Cores;

impl Runner for Cores {
    fn run<T: Send>(&self, what: &str, jobs: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
        let progress = Progress::new(what, jobs as u64);
        (0..jobs).into_par_iter().with_max_len(1).map(|index| (job(index), progress.advance()).0).collect()
    }
}
