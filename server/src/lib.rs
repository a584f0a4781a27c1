//! The models, the command line and the HTTP server behind the `leeway` binary. This library is not a stable API.

pub mod batch;
pub mod calibration;
pub mod cli;
pub mod dataset;
pub mod depth;
pub mod engine;
pub mod experiments;
pub mod files;
pub mod http;
pub mod model;
pub mod nesting;
pub mod options;
pub mod planning;
pub mod progress;
pub mod site;
pub mod train;
pub mod urdf;
