//! From each network's output tensors to candidates.

pub mod detr;
pub mod onnx;
pub mod parts;
