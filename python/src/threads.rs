//! Where long work runs.

use pyo3::Python;
use rayon::ThreadPoolBuilder;

use crate::error::Result;
use crate::options::{Arguments, take};

/// Runs `work` on the arguments, without the GIL, on as many threads as they ask for or else on all cores.
///
/// Each call has a pool of its own. A global one would have no threads in a process that `multiprocessing` forks, and would
/// wait there for ever.
pub fn detached<T: Send>(
    py: Python<'_>,
    mut arguments: Arguments,
    work: impl FnOnce(Arguments) -> Result<T> + Send,
) -> Result<T> {
    let threads: Option<u16> = take(&mut arguments, "threads")?;
    py.detach(|| ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0).into()).build()?.install(|| work(arguments)))
}
