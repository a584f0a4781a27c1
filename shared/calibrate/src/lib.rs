//! Reads labels and results, fits a profile by cross-fitting, and evaluates one.
//!
//! - [`calibrate_coco`], [`evaluate_coco`] and [`filter_coco`] each do a whole job on COCO text, under one
//!   [`CalibrationOptions`].
//! - [`calibrate`] and [`evaluate`] work on a [`Corpus`](corpus::Corpus): any detector's boxes, matched with labels.
//!   [`cross_fit()`] only fits, and [`evaluation::evaluate_held_out`] then measures.
//! - [`stream`] gates one frame after another, with `filter`'s checks running across them.
//! - [`triage`] accepts unlabelled images' boxes as labels, at an error rate.
//! - [`labels`] has the label formats and [`results`] the results formats. Each says where to add one.
//! - [`evaluation`] has the metrics, [`error`] the refusals, and [`InputNote`] what was assumed on the way.

pub mod clips;
pub mod corpus;
mod cross_fit;
pub mod error;
pub mod evaluation;
pub mod fit;
mod id_shift;
pub mod labels;
pub mod matching;
mod notes;
mod numbering;
mod options;
mod pipeline;
mod predictions;
pub mod results;
pub mod split;
pub mod stream;
pub mod triage;
mod unannotated;

pub use self::cross_fit::{CalibrationError, CrossFit, calibrate, cross_fit};
pub use self::evaluation::evaluate;
pub use self::notes::InputNote;
pub use self::options::CalibrationOptions;
pub use self::pipeline::{
    Measurement, PipelineError, calibrate_coco, calibrate_results, evaluate_coco, evaluate_results, filter_coco,
};

leeway_core::explained_errors!(
    error::LabelError,
    error::ResultsError,
    PipelineError,
    CalibrationError,
    stream::StreamError,
    triage::TriageError
);
