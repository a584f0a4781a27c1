//! Leeway's native side: pictures, networks, devices, data sets on disk and URDFs. The mathematics is in `leeway-shared`.
//!
//! - [`Engine`] is a detector with its profile. It detects, gates, and lifts pictures to scenes.
//! - [`model::choice::ModelChoice`] loads a built-in model or an ONNX file. Implement [`Detector`] to bring your own.
//! - [`dataset`] reads labelled images, and [`calibration`] runs a detector on them.
//! - [`depth`] decodes depth images, and [`urdf`] loads robots.
//! - [`error`] words an error for a command line, a route or a library.

pub mod batch;
pub mod calibration;
pub mod dataset;
pub mod depth;
pub mod engine;
pub mod error;
pub mod files;
pub mod model;
pub mod nesting;
pub mod options;
pub mod output;
mod panic_guard;
pub mod planning;
pub mod profiled;
pub mod progress;
mod ultralytics;
pub mod urdf;

pub use self::engine::Engine;
pub use self::model::Detector;

leeway_shared::core::explained_errors!(
    engine::FailedImages,
    dataset::DatasetError,
    depth::DepthError,
    engine::scene::PartsModelError,
    urdf::UrdfError,
    nesting::NestingError,
    model::ModelError,
    output::OutputError
);
