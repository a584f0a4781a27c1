//! The UfC paper's experiments on perception (Gupta, Zhang and Gupta, 2024), and a check of `sigma` on real RGB-D.
//!
//! The handle's errors are real: a head's, on labelled photos that it didn't see. The yaw's come from rendered depth.

mod ablation;
mod agreement;
mod bootstrap;
mod coverage;
mod errors;
mod handles;
mod paper;
mod planning;
mod render;
mod sensor;
mod student;
mod table;
mod widths;
mod yaws;

pub use self::agreement::{Frame, agreement};
pub use self::errors::{HandleError, HeldOutErrors, YawError};
pub use self::handles::{Handles, Photo};
pub use self::paper::{paper_tables, plot};
pub use self::planning::planning_tables;
pub use self::table::{Cell, Row, Table, markdown};
pub use self::yaws::Yaws;

/// Why there is nothing to measure.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ExperimentError(String);
