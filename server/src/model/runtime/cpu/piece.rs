//! A small graph that a node of a larger one runs on each piece of its input.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use tract_linalg::multithread::{Executor, current_executor_threads, multithread_tract_scope};
use tract_onnx::tract_core::internal::*;

/// Gives the small graph's one output.
pub type Run<'a> = &'a mut dyn FnMut(TVec<TValue>) -> TractResult<TValue>;

#[derive(Clone, Debug)]
pub struct Piece(Arc<TypedSimplePlan>);

impl PartialEq for Piece {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Piece {}

impl Piece {
    /// The model must be optimised.
    pub fn of(model: TypedModel) -> TractResult<Self> {
        Ok(Self(model.into_runnable()?))
    }

    /// Calls `work` on each thread that the network may use, with the pieces that fall to it. A piece keeps to one thread.
    pub fn share<T>(
        &self,
        pieces: impl Iterator<Item = T> + Send,
        work: impl Fn(Run<'_>, &mut dyn Iterator<Item = T>) -> TractResult<()> + Sync,
    ) -> TractResult<()> {
        let pieces = Mutex::new(pieces);
        let next = || pieces.lock().unwrap_or_else(PoisonError::into_inner).next();
        let worker = |_| {
            multithread_tract_scope(Executor::SingleThread, || {
                let mut state = self.0.spawn()?;
                work(&mut |inputs| Ok(state.run(inputs)?.remove(0)), &mut std::iter::from_fn(next))
            })
        };
        match current_executor_threads() {
            1 => worker(0),
            threads => (0..threads).into_par_iter().try_for_each(worker),
        }
    }
}
