//! Pairs a network's columns of scores with the names of its classes.

use super::layout::OutputLayout;
use super::{Clues, Described, Layout, RecipeError};

/// So many classes are allowed for where finished boxes have class numbers, and nothing says how many there are.
const UNCOUNTED_CLASSES: usize = 100;

/// Each class's number among the network's, and its name. With no names, 80 classes are COCO's, and 91 are its ids.
pub(super) fn classes(
    found: &OutputLayout<'_>,
    clues: &Clues,
    described: &Described,
) -> Result<Vec<(usize, String)>, RecipeError> {
    let columns = found.scores.shape[1];
    let is_unnamed = described.classes.is_none() && clues.names.is_none();
    let count = match found.layout {
        Layout::Yolox | Layout::Yolov5 => Some(columns.saturating_sub(5)),
        Layout::Yolov8 | Layout::RtDetrScores => Some(columns.saturating_sub(4)),
        Layout::Detr => Some(columns.saturating_sub(1)),
        Layout::DetrSigmoid => Some(columns),
        Layout::EndToEnd | Layout::RtDetr if columns < 6 => Some(0),
        Layout::EndToEnd | Layout::RtDetr => None,
        Layout::Finished => clues.class_count.or(is_unnamed.then_some(UNCOUNTED_CLASSES)),
    };
    // Masks and key points take further columns. Masks' prototypes are an output of four dimensions.
    let has_extras = clues.task.as_deref().is_some_and(|task| task != "detect")
        || clues.outputs.iter().any(|output| output.shape.len() == 4);
    // D-FINE is often trained on a few classes with its head of 80 left in place.
    let has_extras = has_extras || found.layout == Layout::Finished;
    let numbered = clues.numbered_names.as_ref().filter(|names| {
        found.is_rf_detr && described.layout.is_none() && !names.is_empty() && names.iter().all(|it| it.0 < columns)
    });
    let coco = crate::class_names::COCO_CLASSES.iter().map(|&(id, name)| (id, name.to_owned()));
    let in_order = |names: &[String]| Ok(names.iter().cloned().enumerate().collect());
    match (described.classes.as_ref().or(clues.names.as_ref()), numbered, count) {
        (_, _, Some(0)) => Err(RecipeError::NoClasses),
        (Some(names), _, count) if names.is_empty() => Err(RecipeError::NameCount(count.unwrap_or(1), 0)),
        (Some(names), _, Some(count)) if found.is_rf_detr && count == names.len() + 1 => {
            // RF-DETR has one logit more than classes. It is the last, unless the labels began with a placeholder.
            // A logit that no object ever raised is the lower of the two.
            let total = |column: usize| found.scores.column(column).sum::<f32>();
            if total(0) < total(count - 1) { Err(RecipeError::UnusedClass(count)) } else { in_order(names) }
        }
        (Some(names), _, Some(count)) if count < names.len() || (count > names.len() && !has_extras) => {
            Err(RecipeError::NameCount(count, names.len()))
        }
        (Some(names), _, Some(count)) if found.layout == Layout::Finished => {
            Ok(names.iter().cloned().chain((names.len()..count).map(|class| class.to_string())).enumerate().collect())
        }
        (Some(names), ..) => in_order(names),
        (None, Some(numbered), _) => Ok(numbered.clone()),
        (None, None, Some(80)) => Ok(coco.map(|(_, name)| name).enumerate().collect()),
        (None, None, Some(91)) => Ok(coco.collect()),
        (None, None, Some(count)) => Ok((0..count).map(|class| (class, class.to_string())).collect()),
        (None, None, None) => Err(RecipeError::NoNames),
    }
}
