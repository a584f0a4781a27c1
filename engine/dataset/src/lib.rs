//! Finds labels and results among files and folders, for native code and wasm. `leeway-calibrate` reads each file.
//!
//! - [`FileTree`] is where the files are: on disk, or dropped on the page.
//! - [`Labelled::read`] recognises the labels' format, and finds their images and their class names.
//! - [`results`] reads results files, their shards, and folders of text results.
//! - [`nesting`] bounds what XML and YAML may cost.

mod error;
mod folder;
mod labelled;
pub mod nesting;
pub mod results;
mod scheme;
pub mod tree;
pub mod ultralytics;
mod whole;
mod yaml;

pub use self::error::DatasetError;
pub use self::folder::is_list;
pub use self::labelled::{Labelled, MissingLabels};
pub use self::scheme::scheme_in;
pub use self::tree::FileTree;

leeway_core::explained_errors!(DatasetError, nesting::NestingError);
