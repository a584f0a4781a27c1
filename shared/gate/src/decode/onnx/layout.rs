//! Tells a network's layout by its outputs on a blank picture.

use super::finished::Finished;
use super::queries::Queries;
use super::rows::cells;
use super::{Clues, Layout, LayoutError, Rows};

/// A box's centre or corner that is given in shares of the input is under this.
const MAX_SHARE: f32 = 1.5;
/// A class score that is always above this leaves the objectness much as it is.
const MIN_NEUTRAL_SCORE: f32 = 0.95;

/// Where a network's boxes and scores are.
pub(super) struct OutputLayout<'a> {
    pub layout: Layout,
    /// The place of the output with the boxes.
    pub boxes: usize,
    pub transposed: bool,
    pub corners: bool,
    /// The place of DETR's logits, or of finished boxes' scores.
    pub logits: Option<usize>,
    /// The place of finished boxes' classes.
    pub labels: Option<usize>,
    /// The output with the scores.
    pub scores: Rows<'a>,
    pub is_rf_detr: bool,
}

/// `tables` are the outputs that have rows, by place. `names` counts the classes, and `given` is the description's
/// layout.
pub(super) fn find<'a>(
    clues: &'a Clues,
    tables: &[(usize, Rows<'a>)],
    names: Option<usize>,
    given: Option<Layout>,
) -> Result<OutputLayout<'a>, LayoutError> {
    if let Some(found) = Finished::find(clues).filter(|_| given.is_none_or(|layout| layout == Layout::Finished)) {
        let rows = clues.outputs[found.boxes].rows(false).ok_or(LayoutError::Foreign)?;
        if are_shares(rows) {
            return Err(LayoutError::InShares);
        }
        let plain = OutputLayout::of_corners(Layout::Finished, found.boxes, rows);
        return Ok(OutputLayout { logits: found.scores, labels: Some(found.labels), ..plain });
    }
    if given == Some(Layout::Finished) {
        return Err(LayoutError::Foreign);
    }
    if clues.suppression_iou.is_some() {
        let rows = clues.outputs.first().and_then(|only| only.rows(true)).ok_or(LayoutError::Foreign)?;
        return Ok(OutputLayout { transposed: true, ..OutputLayout::of_corners(Layout::Yolov8, 0, rows) });
    }
    if let Some(queries) = Queries::find(clues, tables).filter(|_| given.is_none_or(Layout::is_detr)) {
        let Queries { boxes, logits, scores, is_rf_detr } = queries;
        let layout = queries.layout(clues, names, given)?;
        return Ok(OutputLayout {
            layout,
            boxes,
            transposed: false,
            corners: false,
            logits: Some(logits),
            labels: None,
            scores,
            is_rf_detr,
        });
    }
    let &(boxes, plain) = tables.first().filter(|_| !given.is_some_and(Layout::is_detr)).ok_or(LayoutError::Foreign)?;
    // Every other layout has its classes in the rows of its boxes.
    let has_labels = clues.outputs.iter().any(|output| output.name == "labels");
    if has_labels || (given.is_none() && tables.iter().any(|(_, rows)| rows.shape[1] == 4)) {
        return Err(LayoutError::Foreign);
    }
    let [first, second] = plain.shape;
    let fits_names = |columns: usize| names.is_some_and(|names| [4, 5].contains(&columns.wrapping_sub(names)));
    let is_wide = second > 6 && !fits_names(second) && (fits_names(first) || (given.is_some() && first < second));
    let transposed = !is_grid(clues, first) && (is_grid(clues, second) || is_wide);
    let scores = clues.outputs[boxes].rows(transposed).filter(|rows| rows.shape[1] >= 5).ok_or(LayoutError::Foreign)?;
    let layout = match given {
        Some(layout) => layout,
        None => dense_layout(clues, scores, transposed, names).map_err(|why| match why {
            // Every layout that could be described has its boxes and scores in one table.
            LayoutError::Unknown if tables.len() > 1 || first == 0 => LayoutError::Foreign,
            _ => why,
        })?,
    };
    if layout == Layout::Yolox && cells(clues.input, scores.shape[0]).is_none() {
        return Err(LayoutError::NoGrid);
    }
    if matches!(layout, Layout::Yolov5 | Layout::Yolov8 | Layout::EndToEnd) && are_shares(scores) {
        return Err(LayoutError::InShares);
    }
    let corners = layout == Layout::EndToEnd || (layout == Layout::Yolov8 && are_corners(scores));
    Ok(OutputLayout { layout, boxes, transposed, corners, logits: None, labels: None, scores, is_rf_detr: false })
}

impl<'a> OutputLayout<'a> {
    fn of_corners(layout: Layout, boxes: usize, scores: Rows<'a>) -> Self {
        Self { layout, boxes, transposed: false, corners: true, logits: None, labels: None, scores, is_rf_detr: false }
    }

    /// Whether the objectness and these many class scores are probabilities, as an undecoded head's numbers are not.
    pub fn has_probabilities(&self, classes: usize) -> bool {
        let columns = match self.layout {
            Layout::Yolox | Layout::Yolov5 => 4..5 + classes,
            Layout::Yolov8 | Layout::RtDetrScores => 4..4 + classes,
            _ => return true,
        };
        !columns.flat_map(|column| self.scores.column(column)).any(|score| score.abs() > 1.01 || score < -0.01)
    }

    /// For a network of one class: whether its class score means nothing. YOLOv5 and YOLOv7 don't train that score.
    /// YOLOv5's stays near 1, but YOLOv7's decays to 0.5, so its own code takes the objectness alone. YOLOX and YOLOv6,
    /// which have no anchors, do train it.
    pub fn has_untrained_class(&self, clues: &Clues) -> bool {
        let is_neutral = |column: usize| self.scores.column(column).all(|score| score >= MIN_NEUTRAL_SCORE);
        let is_half = || self.scores.column(5).all(|score| (score - 0.5).abs() < 0.1);
        // YOLOv5's exporter writes the names into the file, and YOLOv7's doesn't.
        let is_yolov7 = has_anchors(clues, self.scores.shape[0]) && clues.names.is_none();
        self.layout == Layout::Yolov5 && !is_neutral(4) && !is_neutral(5) && (is_yolov7 || is_half())
    }
}

/// Whether there are three rows for each cell, as in YOLOv5.
fn has_anchors(clues: &Clues, count: usize) -> bool {
    count.is_multiple_of(3) && cells(clues.input, count / 3).is_some()
}

fn is_grid(clues: &Clues, count: usize) -> bool {
    cells(clues.input, count).is_some() || has_anchors(clues, count)
}

fn are_shares(rows: Rows<'_>) -> bool {
    (0..4).flat_map(|column| rows.column(column)).all(|x| x <= 2.0 * MAX_SHARE)
        && rows.column(0).all(|x| x <= MAX_SHARE)
        && rows.column(0).any(|x| x != 0.0)
}

/// No network's boxes are all wider than their distance from the left, so such rows are corners.
fn are_corners(rows: Rows<'_>) -> bool {
    (0..rows.shape[0]).all(|row| (0..2).all(|axis| rows.at(row, axis + 2) > rows.at(row, axis)))
}

fn dense_layout(clues: &Clues, rows: Rows<'_>, transposed: bool, names: Option<usize>) -> Result<Layout, LayoutError> {
    let [count, columns] = rows.shape;
    let is_one_a_cell = cells(clues.input, count).is_some();
    // Offsets from a cell stay near 0, where centres in pixels span the input.
    let are_offsets = || rows.column(0).map(f32::abs).sum::<f32>() < 4.0 * count as f32;
    let has_class_column =
        || (columns == 6 || (columns > 6 && clues.task.is_some())) && rows.column(5).all(|x| x.fract() == 0.0);
    // Only Ultralytics writes names into the file, so they also say whose preprocessing it takes.
    let beside_names = names.filter(|_| clues.names.is_some()).map(|names| columns.wrapping_sub(names));
    // Older exports name no head, but of Ultralytics' networks only RT-DETR has centres in shares and no grid.
    let looks_like_rt_detr = clues.task.is_some() && !is_grid(clues, count) && are_shares(rows) && !are_corners(rows);
    let is_rt_detr =
        !transposed && (looks_like_rt_detr || (clues.is_rt_detr && rows.column(0).all(|x| x <= MAX_SHARE)));
    match () {
        () if is_rt_detr => Ok(if has_class_column() { Layout::RtDetr } else { Layout::RtDetrScores }),
        () if transposed && (is_one_a_cell || beside_names == Some(4)) => Ok(Layout::Yolov8),
        () if is_one_a_cell && beside_names == Some(4) => Ok(Layout::Yolov8),
        () if is_one_a_cell && are_offsets() => Ok(Layout::Yolox),
        () if is_one_a_cell => Err(LayoutError::Decoded),
        () if has_anchors(clues, count) => Ok(Layout::Yolov5),
        () if has_class_column() => Ok(Layout::EndToEnd),
        () if beside_names == Some(5) => Ok(Layout::Yolov5),
        () => Err(LayoutError::Unknown),
    }
}
