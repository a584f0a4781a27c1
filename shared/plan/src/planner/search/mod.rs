//! The methods that choose and rank strategies: `robust`, `uap` and `mpao`, and the steps that they share.

mod gaits;
pub(super) mod memo;
mod mpao;
mod refine;
mod robust;
mod sampled;
pub(super) mod screen;
mod successive_halving;
mod uap;
