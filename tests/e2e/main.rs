//! End to end: the real binary, the real models and a real browser.

#![allow(clippy::unwrap_used)]

mod api;
mod back_ends;
mod bases;
mod calibrate;
mod defaults;
mod detect;
mod docs;
mod experiments;
mod export;
mod fitting;
#[cfg(all(target_os = "linux", feature = "cuda-13"))]
mod gpu;
mod hub;
mod images;
mod interrupted;
mod labels;
mod library;
mod limits;
mod looks;
mod onnx;
mod oracles;
mod page;
mod peers;
mod physics;
mod real_robots;
mod referee;
mod results;
mod robot;
mod scenes;
mod service;
mod shards;
mod simulated;
mod stored;
mod support;
mod toy;
mod urdf;
mod views;
mod webdriver;
mod weights;
