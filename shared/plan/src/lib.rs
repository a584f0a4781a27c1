//! Ranks a robot's strategies for opening a drawer or a door whose estimate may be off.

mod planning;
pub mod robot;

pub use self::planning::study as synthetic;
pub use self::planning::*;

leeway_core::explained_errors!();
