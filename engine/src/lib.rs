//! Leeway's native side: pictures, networks, devices, data sets on disk and URDFs. The mathematics is in `leeway-shared`.
//!
//! - [`Engine`] is a detector with its profile. It detects, gates, and lifts pictures to scenes.
//! - [`model::choice::ModelChoice`] loads a built-in model or an ONNX file. Implement [`Detector`] to bring your own.
//! - [`dataset`] reads labelled images, and [`calibration`] runs a detector on them.
//! - [`depth`] decodes depth images, [`camera`] reads calibrations, and [`urdf`] loads robots.
//! - [`error`] words an error for a command line, a route or a library.
//!
//! All that runs a network is behind the default feature `networks`, and [`urdf`] behind `urdf`.

pub mod batch;
pub mod calibration;
#[cfg(feature = "networks")]
pub mod camera;
pub mod dataset;
#[cfg(feature = "networks")]
pub mod depth;
#[cfg(feature = "networks")]
pub mod engine;
pub mod error;
pub mod files;
#[cfg(feature = "networks")]
pub mod model;
#[cfg(feature = "networks")]
pub mod options;
pub mod output;
#[cfg(feature = "networks")]
mod panic_guard;
pub mod planning;
#[cfg(feature = "networks")]
pub mod profiled;
pub mod progress;
#[cfg(feature = "urdf")]
pub mod urdf;

pub use leeway_dataset::nesting;
#[cfg(feature = "networks")]
use leeway_dataset::ultralytics;

#[cfg(feature = "networks")]
pub use self::engine::Engine;
#[cfg(feature = "networks")]
pub use self::model::Detector;

leeway_shared::core::explained_errors!(
    #[cfg(feature = "networks")]
    engine::FailedImages,
    #[cfg(feature = "networks")]
    camera::CameraError,
    #[cfg(feature = "networks")]
    depth::DepthError,
    #[cfg(feature = "networks")]
    engine::scene::PartsModelError,
    #[cfg(feature = "urdf")]
    urdf::UrdfError,
    #[cfg(feature = "networks")]
    model::ModelError,
    output::OutputError
);
