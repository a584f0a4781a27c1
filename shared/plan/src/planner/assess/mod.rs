//! What is measured and concluded once strategies are ranked: odds, clearance, a trajectory, and the verdict.

mod clearance;
pub mod departure;
pub mod infeasibility;
pub mod map;
pub mod odds;
mod opens;
pub mod paired_rollouts;
mod rough;
mod route;
mod trajectory;
mod unseen;
pub mod verdict;
pub mod ways;
