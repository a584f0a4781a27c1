//! Applies a profile to a detector's boxes: error bars, risks, and the gate for a budget.

mod budget;
pub mod candidate;
pub mod class_names;
pub mod decode;
pub mod detection;
pub mod export;
pub mod failure_recognition;
pub mod matching;
pub mod profile;

pub use self::budget::*;

leeway_core::explained_errors!();
