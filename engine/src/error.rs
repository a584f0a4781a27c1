//! Words a chain of errors for one skin.
//!
//! The engine's functions return [`anyhow::Error`]. Its context says which file was being read, and its typed cause has
//! the code and the sentence.

use std::error::Error;
use std::sync::OnceLock;

use leeway_shared::core::message::{Explain, Skin};
use leeway_shared::{calibrate, gate, plan, scene};

/// Finds a typed error in one link of a chain, as each crate's `explained` does.
pub type ErrorFinder = for<'a> fn(&'a (dyn Error + 'static)) -> Option<&'a dyn Explain>;

static LOG_SKIN: OnceLock<Skin> = OnceLock::new();

/// The link as a typed error, if it is one of this crate or of a crate below it.
pub fn recognise<'a>(link: &'a (dyn Error + 'static)) -> Option<&'a dyn Explain> {
    let crates: [ErrorFinder; 8] = [
        leeway_shared::core::explained,
        gate::explained,
        calibrate::explained,
        scene::explained,
        plan::explained,
        leeway_dataset::explained,
        leeway_vision::explained,
        crate::explained,
    ];
    crates.into_iter().find_map(|find| find(link))
}

/// The error with all of its context, in one line.
pub fn sentence(error: &anyhow::Error, skin: Skin) -> String {
    sentence_with(recognise, error, skin)
}

/// As [`sentence`], for a caller that has typed errors of its own.
pub fn sentence_with(recognise: ErrorFinder, error: &anyhow::Error, skin: Skin) -> String {
    let links = error.chain().map(|link| recognise(link).map_or_else(|| link.to_string(), |own| own.sentence(skin)));
    links.collect::<Vec<_>>().join(": ")
}

/// Says who reads this process's log. Only the first call counts.
pub fn set_log_skin(skin: Skin) {
    LOG_SKIN.get_or_init(|| skin);
}

/// The skin in which the engine words what it logs: [`Skin::Rust`] unless [`set_log_skin`] was called.
pub fn log_skin() -> Skin {
    LOG_SKIN.get().copied().unwrap_or(Skin::Rust)
}
