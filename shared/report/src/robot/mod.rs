//! Words a scene's notes and a plan's reasons.
//!
//! [`word_scene`] and [`word_answer`] fill in the sentences for one skin. [`SceneNote`] and [`AnswerReason`] explain one each.
//! [`describe`] says what was understood of a robot.

mod description;
mod notes;
mod reasons;

pub use self::description::describe;
pub use self::notes::{SceneNote, note_sentences, word_scene};
pub use self::reasons::{AnswerReason, word_answer};
