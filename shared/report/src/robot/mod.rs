//! Words a scene's notes and a plan's reasons.
//!
//! [`word_scene`] and [`word_answer`] fill in the sentences for one skin. [`SceneNote`] and [`AnswerReason`] explain one each.
//! [`describe`] says what was understood of a robot. [`Advice`] is an answer in one sentence, for the page, and [`staging`]
//! is what the page draws of one.

mod advice;
mod description;
mod for_visitor;
mod notes;
mod reasons;
pub mod staging;

pub use self::advice::{Advice, ShownPlan, kind_label};
pub use self::description::describe;
pub use self::notes::{SceneNote, note_sentences, word_scene};
pub use self::reasons::{AnswerReason, word_answer};
