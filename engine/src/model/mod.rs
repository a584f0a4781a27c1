//! The detectors, their weights and the devices that run them.
//!
//! [`choice::ModelChoice::load`] gives a [`Detector`]: [`detr`], [`parts`] or a user's [`onnx`] file. Its [`weights`] come
//! from a folder or a [`hub`], and [`device`] picks the [`runtime`] that runs it.

pub mod agreement;
pub mod benchmark;
pub mod cache;
pub mod choice;
mod detector;
pub mod detr;
pub mod detr_graph;
pub mod device;
pub mod dinov2;
pub mod download;
mod error;
pub mod exported_head;
pub mod geometry;
mod graph;
pub mod handles;
pub mod head;
pub mod hub;
pub mod kinds;
mod network_detector;
pub mod onnx;
pub mod parts;
pub mod runtime;
mod seeded;
pub(crate) mod upright;
pub mod weights;

pub use self::detector::{Description, Detector, MAX_PASSES};
pub use self::error::ModelError;
pub use self::network_detector::NetworkDetector;
