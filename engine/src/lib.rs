//! Leeway's pictures, networks, devices, data sets and URDFs.

pub mod batch;
pub mod calibration;
pub mod dataset;
pub mod depth;
pub mod engine;
pub mod files;
pub mod model;
pub mod nesting;
pub mod options;
pub mod planning;
pub mod progress;
pub mod urdf;

leeway_shared::core::explained_errors!();
