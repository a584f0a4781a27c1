//! Words Leeway's findings for each skin, and draws them as HTML and SVG. It holds no mathematics.
//!
//! With the feature `detection`:
//! - `evaluation::Report` is an evaluation with its summary, and `evaluation::html` its report.
//! - `warnings::message` words a gate's warning.
//!
//! With the feature `robot`, `robot::word_scene` and `robot::word_answer` word a scene's notes and a plan's reasons.
//!
//! With any features, [`numbers`] formats numbers, [`cumulative`] plots distributions, [`site`] is what the page reads,
//! and [`role`] what it knows of a dropped file.

pub mod cumulative;
#[cfg(feature = "detection")]
pub mod evaluation;
#[cfg(feature = "detection")]
pub mod filter;
pub mod numbers;
pub mod plot;
#[cfg(feature = "robot")]
pub mod robot;
pub mod role;
pub mod site;
#[cfg(feature = "detection")]
pub mod warnings;
