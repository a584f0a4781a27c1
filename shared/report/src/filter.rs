//! Words the warnings that come with filtered results.

use leeway_calibrate::results::{FilterWarning, Filtered};
use leeway_core::message::{Explain, Message, Skin};

/// Each warning's code and sentence. No sentence holds text of the user's, so each may stand in an HTTP header.
pub fn warnings(filtered: &Filtered<'_>, skin: Skin) -> Vec<Message> {
    filtered.warnings.iter().map(|warning| message(warning, skin)).collect()
}

/// One of them.
pub fn message(warning: &FilterWarning, skin: Skin) -> Message {
    match warning {
        FilterWarning::Input(note) => note.message(skin),
        FilterWarning::Gate(warning) => crate::warnings::message(warning, skin),
        FilterWarning::BelowFloor { rows, floor } => Message {
            code: "below_floor",
            text: format!(
                "{rows} rows score well under {floor}, the lowest score that the profile was fitted on, and are rejected."
            ),
        },
    }
}
