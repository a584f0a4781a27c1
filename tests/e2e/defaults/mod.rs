//! Under default settings: the right result, or a refusal that names the cause.

mod exports;
pub mod files;
mod frames;
mod leaks;
mod networks;
mod offline;
mod promises;
mod video;
