//! Under default settings: the right result, or a refusal that names the cause.

mod files;
mod frames;
mod leaks;
mod networks;
mod promises;
mod video;
