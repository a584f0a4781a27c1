//! Reads labels and results, fits a profile by cross-fitting, and evaluates one.

pub mod clips;
pub mod corpus;
mod cross_fit;
pub mod evaluation;
pub mod fit;
pub mod labels;
pub mod matching;
mod predictions;
pub mod results;
pub mod split;

pub use self::cross_fit::*;

leeway_core::explained_errors!(CalibrationError);
