//! The Plan view's state, and the pictures of it. It knows no browser: the `viewer` module runs it in a worker.
//!
//! A [`Stage`] takes a [`Tick`] of the visitor's [`Input`]s, and gives a [`Report`] for the page's controls and a frame
//! to draw. Within it, `editor` holds the scene and its corrections, `viewpoint` the eye, and `set` what is drawn.

mod editor;
mod gestures;
mod messages;
mod overlay;
mod pace;
mod panel;
mod photo;
mod playback;
mod set;
mod stage;
#[cfg(test)]
mod test_kitchen;
mod viewpoint;

pub use self::messages::{FrontMark, Grip, Input, Measure, Mode, Overlay, Panel, Phase, Report, Tick, TrialSide};
pub use self::stage::Stage;
