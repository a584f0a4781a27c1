//! Trains Leeway's parts model, and repeats the papers' experiments.

pub mod experiments;
pub mod sequence;
pub mod train;
