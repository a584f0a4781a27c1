//! Scenes with error bars, and lifting them from depth or a photo.

mod format;
pub mod lift;

pub use self::format::*;

leeway_core::explained_errors!();
