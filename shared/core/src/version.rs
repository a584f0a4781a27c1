//! The refusal of a stored file that a later release wrote.

use serde::Deserialize;

use crate::message::{Explain, Skin};

/// A file's format is newer than this release reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NewerVersion {
    /// The kind of file, such as `scene`.
    pub kind: &'static str,
    /// The file's version.
    pub found: u32,
    /// The newest version that this release reads.
    pub newest: u32,
}

impl NewerVersion {
    /// Refuses a version past `newest`.
    pub fn check(kind: &'static str, found: u32, newest: u32) -> Result<(), Self> {
        if found > newest { Err(Self { kind, found, newest }) } else { Ok(()) }
    }
}

impl Explain for NewerVersion {
    fn code(&self) -> &'static str {
        "newer_version"
    }

    fn sentence(&self, _: Skin) -> String {
        let Self { kind, found, newest } = self;
        format!("this is a version {found} {kind}, and this release reads up to version {newest}; update Leeway")
    }
}

/// Refuses JSON of a later release by its `version` field alone, since all else in it may have changed.
pub fn refuse_newer(json: &str, kind: &'static str, newest: u32) -> Result<(), NewerVersion> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    serde_json::from_str(json).map_or(Ok(()), |Versioned { version }| NewerVersion::check(kind, version, newest))
}
