//! Words an error for the command line or for a route.

use leeway_shared::core::message::{Explain, Skin};

fn recognise<'a>(link: &'a (dyn std::error::Error + 'static)) -> Option<&'a dyn Explain> {
    leeway_engine::error::recognise(link).or_else(|| leeway_research::explained(link))
}

/// The typed cause, which has a code. An error with none is no fault of the user's input.
pub fn cause(error: &anyhow::Error) -> Option<&dyn Explain> {
    error.chain().find_map(recognise)
}

/// The error with all of its context, in one line.
pub fn sentence(error: &anyhow::Error, skin: Skin) -> String {
    leeway_engine::error::sentence_with(recognise, error, skin)
}
