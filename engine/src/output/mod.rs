//! Writes results without ever replacing a file that isn't Leeway's own.
//!
//! [`check`] guards a single file, and [`OwnedFolder`] a folder of them.

mod error;
mod file;
mod folder;

pub use self::error::OutputError;
pub use self::file::{MODEL, OutputKind, PROFILE, REPORT, VERDICTS, are_one, check, save};
pub use self::folder::OwnedFolder;
