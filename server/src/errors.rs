//! Words an error for the command line or for a route.

use leeway_shared::core::message::{Explain, Skin};
use leeway_shared::{calibrate, gate, plan, scene};

fn explained<'a>(link: &'a (dyn std::error::Error + 'static)) -> Option<&'a dyn Explain> {
    let crates = [gate::explained, calibrate::explained, scene::explained, plan::explained, leeway_engine::explained];
    crates.into_iter().find_map(|find| find(link))
}

/// The typed cause, which has a code. An error with none is no fault of the user's input.
pub fn cause(error: &anyhow::Error) -> Option<&dyn Explain> {
    error.chain().find_map(explained)
}

/// The error with all of its context, in one line.
pub fn sentence(error: &anyhow::Error, skin: Skin) -> String {
    let links = error.chain().map(|link| explained(link).map_or_else(|| link.to_string(), |own| own.sentence(skin)));
    links.collect::<Vec<_>>().join(": ")
}
