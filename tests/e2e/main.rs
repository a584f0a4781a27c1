//! End to end: the real binary, the real models and a real browser.

#![allow(clippy::unwrap_used)]

mod api;
mod back_ends;
mod browser;
mod bundle;
mod calibrate;
mod detect;
mod experiments;
mod fitting;
mod labels;
mod onnx;
mod oracles;
mod peers;
mod referee;
mod results;
mod robot;
mod scenes;
mod simulated;
mod stored;
mod support;
mod urdf;
mod webdriver;
mod weights;
