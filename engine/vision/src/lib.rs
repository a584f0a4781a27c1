//! From an image file to an ONNX detector's candidates. The server and the browser's detector run this same code, so
//! one profile holds for both.
//!
//! - [`picture::decode`] turns a file's bytes into upright RGB pixels.
//! - [`pixels::Planes`] resizes and normalises them for a network.
//! - [`runner::OnnxRunner`] feeds them to any [`network::Network`], and [`plans`] is such a network on tract.
//! - [`widen`] makes float16 and int8 graphs quick there, and [`stepwise`] runs what tract can't compile.
//! - [`views::look_again`] shows a detector the mirrored picture and its tiles.
//! - [`portable::Portable`] joins those into the detector of an exported site.

pub mod error;
#[cfg(feature = "networks")]
mod inputs;
#[cfg(feature = "networks")]
pub mod network;
pub mod picture;
pub mod pixels;
#[cfg(feature = "networks")]
pub mod plans;
#[cfg(feature = "networks")]
pub mod portable;
mod rare_tiff;
#[cfg(feature = "networks")]
pub mod runner;
mod size_limits;
#[cfg(feature = "networks")]
pub mod stepwise;
pub mod tiff_limits;
#[cfg(feature = "networks")]
pub mod views;
#[cfg(feature = "networks")]
pub mod widen;

leeway_core::explained_errors!(error::NetworkError, error::PictureError, error::TiffError);
