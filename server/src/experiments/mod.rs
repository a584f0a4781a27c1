//! Gathers what `leeway experiments` measures from disk.

pub mod sequence;
