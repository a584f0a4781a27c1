//! Words Leeway's findings, and draws them as HTML and SVG.

pub mod cumulative;
pub mod evaluation;
pub mod numbers;
pub mod plot;
pub mod site;
