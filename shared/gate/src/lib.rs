//! Applies a profile to a detector's boxes: error bars, risks, and the gate for a budget. `leeway-calibrate` fits profiles.
//!
//! 1. [`Profile::from_json`](profile::Profile::from_json) reads a profile.
//! 2. [`Evidence::gate`] turns a [`Budget`] into a [`Gate`], a threshold on the risk.
//! 3. [`Profile::gate_boxes`](profile::Profile::gate_boxes) judges one image's boxes from arrays. For a network that
//!    Leeway runs, [`decode`] turns its outputs into candidates, and [`profile::detections`] judges those,
//!    after any further [`views`].
//! 4. [`watch`] checks a stream of such images for drift.
//! 5. [`export`] writes the answers for labelling and training tools.
//!
//! To add a kind of budget, start at `budget/mod.rs`. To add a detector layout, start at [`decode::onnx`].

pub mod boxes;
mod budget;
pub mod candidate;
pub mod class_names;
pub mod decode;
pub mod detection;
mod error;
pub mod export;
pub mod failure_recognition;
pub mod matching;
pub mod options;
pub mod profile;
pub mod views;
mod warning;
pub mod watch;

pub use self::budget::*;
pub use self::warning::Warning;

leeway_core::explained_errors!(
    BudgetError,
    boxes::BoxesError,
    decode::onnx::RecipeError,
    profile::ProfileError,
    profile::score_cut::ScoreCut,
);
