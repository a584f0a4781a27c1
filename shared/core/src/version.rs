//! The version of a stored scene or plan.

use serde::Deserialize;

/// Refuses a file of a later release by its `version` alone, since all else in it may have changed.
pub fn check(json: &str, kind: &str, newest: u32) -> Result<(), String> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    match serde_json::from_str(json) {
        Ok(Header { version }) if version > newest => Err(format!(
            "this is a version {version} {kind}, and this release reads up to version {newest}; update Leeway"
        )),
        _ => Ok(()),
    }
}
