//! Real cameras: their calibration files, and making their frames upright and a pinhole's.

mod borders;
mod error;
pub(crate) mod frame;
mod info;
pub(crate) mod near;

pub use self::error::CameraError;
pub use self::info::CameraInfo;
