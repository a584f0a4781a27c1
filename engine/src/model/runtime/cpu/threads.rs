//! Shares one node's work out among threads.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use tract_linalg::multithread::{Executor, current_executor_threads, multithread_tract_scope};
use tract_onnx::prelude::TractResult;

/// Calls `work` on each thread that the network may use, with the pieces that fall to it. A piece keeps to one thread.
pub fn share<T>(
    pieces: impl Iterator<Item = T> + Send,
    work: impl Fn(&mut dyn Iterator<Item = T>) -> TractResult<()> + Sync,
) -> TractResult<()> {
    let pieces = Mutex::new(pieces);
    let next = || pieces.lock().unwrap_or_else(PoisonError::into_inner).next();
    let worker = |_| multithread_tract_scope(Executor::SingleThread, || work(&mut std::iter::from_fn(next)));
    match current_executor_threads() {
        1 => worker(0),
        threads => (0..threads).into_par_iter().try_for_each(worker),
    }
}
