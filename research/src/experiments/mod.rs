//! The UfC paper's experiments on perception (Gupta, Zhang and Gupta, 2024), and a check of `sigma` on real RGB-D.
//!
//! The handle's errors are real: a head's, on labelled photos that it didn't see. The yaw's come from rendered depth.
//! [`run()`] does them all; the other items are its steps.

mod ablation;
mod agreement;
mod bootstrap;
mod coverage;
mod errors;
mod handles;
mod planning;
mod render;
mod run;
mod sensor;
mod seven_scenes;
mod student;
mod table;
mod ufc_tables;
mod widths;
mod yaws;

pub use self::agreement::{LiftedFrame, agreement};
pub use self::errors::{HandleError, HeldOutErrors, YawError};
pub use self::handles::HandleStudy;
pub use self::planning::planning_tables;
pub use self::run::{ExperimentOptions, ExperimentResults, FILES, run};
pub use self::seven_scenes::Sequence;
pub use self::table::{Cell, ResultTable, TableRow, markdown};
pub use self::ufc_tables::{plot, ufc_tables};
pub use self::yaws::YawStudy;
