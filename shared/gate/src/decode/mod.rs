//! From each network's output tensors to candidates.
//!
//! [`detr`] and [`parts`] are the built-in models. [`onnx`] reads a user's detector, and is where a new layout goes.

pub mod detr;
pub mod onnx;
pub mod parts;
