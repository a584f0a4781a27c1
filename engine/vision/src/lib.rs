//! From an image file to an ONNX detector's candidates. The server and the browser's detector run this same code, so
//! one profile holds for both.

pub mod network;
pub mod picture;
pub mod pixels;
pub mod plans;
pub mod portable;
mod rare_tiff;
pub mod runner;
pub mod tiff_limits;
