//! Runs a detector over many images, one image a core.

use anyhow::Result;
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
