//! How well a profile does on labelled images: what `calibrate`, `evaluate` and `train` print, and the report shows.
//!
//! [`evaluate`] measures a profile on new images, and [`evaluate_held_out`] on those that it was cross-fitted on.

mod audit;
mod current_threshold;
mod curves;
mod effect;
mod held_out;
mod intervals;
mod measure;
mod new_images;
mod results;
mod roc;
mod separation;
mod table;
mod worst_cases;

pub use self::audit::{AuditRow, Cause, Counterpart, Verdict};
pub use self::current_threshold::CurrentThreshold;
pub use self::curves::{BINS, Curve, CurvePair, Curves};
pub use self::effect::{Costs, Counts, Effect, Shares};
pub use self::held_out::{HeldOutPredictions, evaluate_held_out};
pub use self::intervals::{CenterAccuracy, Intervals};
pub use self::measure::Measures;
pub use self::new_images::evaluate;
pub use self::results::{ByScore, Evaluation, Level, LevelRanking, UnknownObjects};
pub use self::roc::Roc;
pub use self::separation::{Jackknifed, Separation};
pub(crate) use self::table::MethodTable;
pub use self::table::{Ranking, Rankings};
pub use self::worst_cases::{WorstCase, WorstCases};
