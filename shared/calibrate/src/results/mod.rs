//! Results formats: a detector known only by its saved boxes, as COCO's rows of an image, a class, a box and a score.
//!
//! [`Results::parse`] reads them, and MegaDetector's. [`text`] turns text files into such rows. [`for_fitting`] and [`for_measuring`] pair them with labels, and [`filter()`] applies a
//! profile to them. [`crate::calibrate_coco`] and its siblings do all of the steps in one call.
//!
//! # Adding a results format
//! - Another name for a row's field, or a new field, goes in `fields.rs`.
//! - Another layout of the file around its rows goes in `Document::of_any_shape`, in `document.rs`.
//!   `megadetector.rs` is an example.
//! - Another kind of text row goes in `text.rs`. All the checks, and `filter`, then apply to it unchanged.
//! - Another way to number classes is a variant of [`Numbering`].
//!
//! Each way in which a file can be wrong is a variant of [`ResultsError`] or [`RowFault`](crate::error::RowFault).

mod conform;
mod coverage;
mod document;
mod fields;
mod file;
mod filter;
mod fingerprint;
mod images;
mod join;
mod megadetector;
mod overlaps;
mod pair;
mod provenance;
mod renumber;
mod rows;
mod scores;
#[cfg(test)]
mod tests;
pub mod text;
mod unlabelled;
mod vocabulary;
mod write;

pub use self::coverage::MissingResults;
pub use self::file::Results;
pub use self::filter::{FilterWarning, Filtered, filter, filter_sized};
pub use self::join::joined;
pub use self::pair::{for_fitting, for_measuring};
pub use self::provenance::{Provenance, Shard};
pub use self::renumber::renumbered;
pub use self::unlabelled::{JudgedBatch, ListedImage, judge_unlabelled};
pub use self::vocabulary::Pairing;
pub use crate::error::ResultsError;
pub use crate::numbering::Numbering;
