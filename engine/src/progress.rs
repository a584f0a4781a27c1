//! Progress on standard error: a bar on a terminal, and in a log a line for each tenth, once the work has lasted a second.

use std::sync::atomic::{AtomicU64, Ordering};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A count that any thread can advance.
pub struct Progress {
    bar: ProgressBar,
    done: AtomicU64,
    total: u64,
}

impl Progress {
    /// Starts at 0 of `total`.
    pub fn new(what: &str, total: u64) -> Self {
        let style = ProgressStyle::with_template("{msg} [{bar:30}] {pos}/{len}, {eta} left")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new(total).with_message(what.to_owned()).with_style(style.progress_chars("=> "));
        Self { bar: bar.with_finish(ProgressFinish::AndClear), done: AtomicU64::new(0), total }
    }

    /// Runs `print` with the bar out of its way.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }

    /// Counts one more.
    pub fn advance(&self) {
        self.bar.inc(1);
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        if self.bar.is_hidden()
            && self.bar.elapsed().as_secs() >= 1
            && done * 10 / self.total > (done - 1) * 10 / self.total
        {
            tracing::info!("{}: {done}/{}", self.bar.message(), self.total);
        }
    }
}
