//! Spreads work over the cores.

use std::collections::BTreeMap;
use std::sync::mpsc;

use anyhow::Result;
use leeway_shared::core::runner::Runner;
use rayon::prelude::*;

use crate::progress::Progress;

/// Few images run one after another on the calling thread, each shared out over all cores. They can't overlap: a thread
/// that waits inside one network would take up another, and tract's scratch memory is one a thread.
fn are_few(count: usize) -> bool {
    2 * count <= rayon::current_num_threads()
}

/// With images to spare, each network keeps to its own core, which is faster than sharing each image out.
fn alone<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(feature = "networks")]
    let work =
        || tract_linalg::multithread::multithread_tract_scope(tract_linalg::multithread::Executor::SingleThread, work);
    work()
}

/// `work(index)` for each of `count` images, in order.
pub fn each_image<T: Send>(
    count: usize,
    progress: &Progress,
    work: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    each_input(count, |index| work(index).inspect(|_| progress.advance()))
}

/// The same with no progress, for any inputs of a network.
pub fn each_input<T: Send>(count: usize, work: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
    if are_few(count) {
        return (0..count).map(work).collect();
    }
    (0..count).into_par_iter().with_max_len(1).map(|index| alone(|| work(index))).collect()
}

/// As [`each_image`], but hands each result to `take` once those before it are there, and stops if that fails.
pub fn stream_images<T: Send>(
    count: usize,
    work: impl Fn(usize) -> T + Sync,
    mut take: impl FnMut(usize, T) -> Result<()>,
) -> Result<()> {
    if are_few(count) {
        return (0..count).try_for_each(|index| take(index, work(index)));
    }
    let (send, results) = mpsc::sync_channel(rayon::current_num_threads());
    let run = |index: usize| (index, alone(|| work(index)));
    std::thread::scope(|scope| {
        scope.spawn(move || (0..count).par_bridge().panic_fuse().try_for_each(|index| send.send(run(index)).ok()));
        let mut early = BTreeMap::new();
        let mut next = 0;
        for (index, result) in results {
            early.insert(index, result);
            while let Some(result) = early.remove(&next) {
                take(next, result)?;
                next += 1;
            }
        }
        Ok(())
    })
}

/// Runs the shared crate's jobs on all cores, and shows their progress.
#[derive(Clone, Copy, Debug)]
pub struct Cores;

impl Runner for Cores {
    fn run<T: Send>(&self, what: &str, jobs: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
        let progress = Progress::new(what, jobs as u64);
        QuietCores.run(what, jobs, |index| (job(index), progress.advance()).0)
    }

    fn inner(&self) -> impl Runner + Sync + use<> {
        QuietCores
    }
}

struct QuietCores;

impl Runner for QuietCores {
    fn run<T: Send>(&self, _: &str, jobs: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
        (0..jobs).into_par_iter().with_max_len(1).map(&job).collect()
    }
}
