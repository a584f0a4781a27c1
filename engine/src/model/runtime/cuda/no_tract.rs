//! What stands for `tract.rs` in a build without tract-cuda: on macOS, or with neither feature of CUDA.

use std::path::Path;

use anyhow::{Result, bail};

use super::driver::Gpu;
use crate::model::ModelError;

pub const CUDA: Option<i32> = None;

pub fn kernel_folder() -> Option<&'static Path> {
    None
}

pub fn start(_: &Gpu) -> Result<()> {
    bail!(ModelError::BuiltWithoutCuda)
}

pub fn with_tf32<T>(_: bool, _: impl FnOnce() -> Result<T>) -> Result<T> {
    bail!(ModelError::BuiltWithoutCuda)
}
