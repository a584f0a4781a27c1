//! Trains Leeway's parts model, and repeats the papers' experiments. Nothing that detects or plans depends on it.
//!
//! - [`train`]: [`train::Pictures::prepare`] runs the frozen backbone, [`train::train`] fits the head, and
//!   [`train::compare`] measures it with and without loss attenuation and dropout.
//! - [`experiments`]: [`experiments::run()`] gives the UfC paper's tables, as Markdown, JSON and a plot.

mod error;
pub mod experiments;
pub mod train;

pub use self::error::ResearchError;

leeway_shared::core::explained_errors!(ResearchError);
