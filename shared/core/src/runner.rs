//! How a caller spreads long work over its cores, and shows its progress.

use std::sync::Mutex;

/// Runs independent jobs.
pub trait Runner {
    /// `job(0)` to `job(jobs - 1)`, in that order. `what` names them for the user.
    fn run<T: Send>(&self, what: &str, jobs: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T>;

    /// For the jobs within one of its own. It shows no progress.
    fn inner(&self) -> impl Runner + Sync + use<Self> {
        Quietly
    }

    /// `work` on each of up to a hundred runs of the items, with the place of that run's first.
    fn blocks<I: Sync, T: Send>(&self, what: &str, items: &[I], work: impl Fn(usize, &[I]) -> T + Sync) -> Vec<T> {
        let length = items.len().div_ceil(100).max(1);
        let blocks = Vec::from_iter(items.chunks(length));
        self.run(what, blocks.len(), |block| work(block * length, blocks[block]))
    }

    /// `work` on each item, in jobs of many items.
    fn each<I: Sync, T: Send>(&self, what: &str, items: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
        self.blocks(what, items, |_, block| Vec::from_iter(block.iter().map(&work))).into_iter().flatten().collect()
    }

    /// The same, for work that takes its item.
    fn map<I: Send, T: Send>(&self, what: &str, items: Vec<I>, work: impl Fn(I) -> T + Sync) -> Vec<T> {
        let items = Vec::from_iter(items.into_iter().map(|item| Mutex::new(Some(item))));
        self.each(what, &items, |item| item.lock().ok()?.take().map(&work)).into_iter().flatten().collect()
    }

    /// Two jobs of different kinds.
    fn both<A: Send, B: Send>(
        &self,
        what: &str,
        first: impl Fn() -> A + Sync,
        second: impl Fn() -> B + Sync,
    ) -> (A, B) {
        let done = self.run(what, 2, |job| ((job == 0).then(&first), (job == 1).then(&second)));
        let done = done.into_iter().fold((None, None), |all, own| (all.0.or(own.0), all.1.or(own.1)));
        done.0.zip(done.1).expect("a runner runs every job")
    }
}

/// Runs one job after another, and shows nothing.
#[derive(Clone, Copy, Debug)]
pub struct Quietly;

impl Runner for Quietly {
    fn run<T: Send>(&self, _: &str, jobs: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
        (0..jobs).map(job).collect()
    }
}

/// Runs one job after another, and after each calls its function with what they are, how many are done and how many there are.
#[derive(Clone, Copy, Debug)]
pub struct InTurn<F>(pub F);

impl<F: Fn(&str, usize, usize)> Runner for InTurn<F> {
    fn run<T: Send>(&self, what: &str, jobs: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
        (0..jobs).map(|index| (job(index), self.0(what, index + 1, jobs)).0).collect()
    }
}
