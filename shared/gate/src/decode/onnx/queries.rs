//! Recognises the DETR family, which has one output of boxes and one of logits, with a row for each query.

use super::{Clues, Layout, LayoutError, Rows};

/// A DETR has 100 to 1,500 queries. More rows are anchors.
const MAX_QUERIES: usize = 2000;
/// On a blank picture a background logit is above this. A sigmoid's logits start near -4.6, and stay low there.
const MIN_BACKGROUND_LOGIT: f32 = -1.0;

/// A DETR's outputs.
#[derive(Clone, Copy)]
pub(super) struct Queries<'a> {
    /// The place of the boxes.
    pub boxes: usize,
    /// The place of the logits.
    pub logits: usize,
    pub scores: Rows<'a>,
    /// Whether the outputs have the names that RF-DETR's exporter gives them.
    pub is_rf_detr: bool,
}

impl<'a> Queries<'a> {
    /// Four columns may be boxes or logits, so names come first.
    pub fn find(clues: &Clues, tables: &[(usize, Rows<'a>)]) -> Option<Self> {
        let name = |place: usize| clues.outputs[place].name.to_lowercase();
        let are_shares = |place: usize| {
            let values = &clues.outputs[place].values;
            let outside = values.iter().filter(|x| !(-0.5..=1.5).contains(*x)).count();
            // No sigmoid bounds RF-DETR's boxes, so a few may reach far out of the picture.
            outside <= if name(place) == "dets" { values.len() / 10 } else { 0 }
        };
        let &(boxes, rows) = tables
            .iter()
            .filter(|(place, rows)| rows.shape[1] == 4 && are_shares(*place))
            .min_by_key(|(place, _)| !name(*place).contains("box"))?;
        let others = tables.iter().filter(|(place, other)| *place != boxes && other.shape[0] == rows.shape[0]);
        let &(logits, scores) = others.min_by_key(|(place, _)| !name(*place).contains("logit"))?;
        Some(Self { boxes, logits, scores, is_rf_detr: name(boxes) == "dets" && name(logits) == "labels" })
    }

    /// `names` counts the classes, and `given` is the description's layout.
    pub fn layout(&self, clues: &Clues, names: Option<usize>, given: Option<Layout>) -> Result<Layout, LayoutError> {
        let [queries, columns] = self.scores.shape;
        let values = &clues.outputs[self.logits].values;
        // An SSD's outputs have the same shapes, but hold probabilities, with the background first.
        let are_probabilities = values.iter().all(|x| (0.0..=1.0).contains(x)) && values.iter().any(|&x| x > 0.0);
        if are_probabilities || columns == 0 {
            return Err(LayoutError::Foreign);
        }
        // The 92nd logit is the one past COCO's ids.
        let has_no_object =
            names.is_none_or(|names| names + 1 == columns) && (columns == 92 || self.is_background(columns - 1));
        match given {
            Some(layout) => Ok(layout),
            None if self.is_rf_detr => Ok(Layout::DetrSigmoid),
            None if has_no_object => Ok(Layout::Detr),
            None if queries > MAX_QUERIES || self.is_background(0) => Err(LayoutError::Foreign),
            None => Err(LayoutError::SoftmaxOrSigmoid),
        }
    }

    /// Whether this column wins most queries on the blank picture, as a softmax's background does.
    fn is_background(&self, column: usize) -> bool {
        let [queries, columns] = self.scores.shape;
        let wins = |&query: &usize| {
            let own = self.scores.at(query, column);
            own > MIN_BACKGROUND_LOGIT
                && (0..columns).all(|other| other == column || self.scores.at(query, other) < own)
        };
        columns > 1 && 4 * (0..queries).filter(wins).count() >= 3 * queries
    }
}
