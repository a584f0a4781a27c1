//! Tells a network's layout by its outputs on a blank picture.

use super::rows::cells;
use super::{Clues, Layout, Rows};

/// Where a network's boxes and scores are.
pub(super) struct Found<'a> {
    pub layout: Layout,
    /// The place of the output with the boxes.
    pub boxes: usize,
    pub transposed: bool,
    pub corners: bool,
    /// The place of DETR's logits.
    pub logits: Option<usize>,
    /// The output with the scores.
    pub scores: Rows<'a>,
}

/// `tables` are the outputs that have rows, by place. `names` counts the classes, and `given` is the description's
/// layout. An error continues the words "its outputs".
pub(super) fn find<'a>(
    clues: &'a Clues,
    tables: &[(usize, Rows<'a>)],
    names: Option<usize>,
    given: Option<Layout>,
) -> Result<Found<'a>, &'static str> {
    const FOREIGN: &str =
        "are not those of a detector that Leeway reads: YOLOX, Ultralytics YOLO, or DETR's logits and boxes";
    if let Some((boxes, (logits, scores))) = query_outputs(clues, tables).filter(|_| given.is_none_or(Layout::is_detr))
    {
        let layout = given.or_else(|| has_no_object(scores, names).then_some(Layout::Detr));
        let layout = layout
            .ok_or("are DETR's, but with a softmax or a sigmoid? Give \"layout\": \"detr\" or \"detr_sigmoid\"")?;
        return Ok(Found { layout, boxes, transposed: false, corners: false, logits: Some(logits), scores });
    }
    let &(boxes, plain) = tables.first().filter(|_| !given.is_some_and(Layout::is_detr)).ok_or(FOREIGN)?;
    if given.is_none() && tables.iter().any(|(_, rows)| rows.shape[1] == 4) {
        return Err(FOREIGN);
    }
    let [first, second] = plain.shape;
    let is_grid = |count: usize| cells(clues.input, count).is_some() || has_anchors(clues, count);
    let fits_names = |columns: usize| names.is_some_and(|names| [4, 5].contains(&columns.wrapping_sub(names)));
    let is_wide = second > 6 && !fits_names(second) && (fits_names(first) || (given.is_some() && first < second));
    let transposed = !is_grid(first) && (is_grid(second) || is_wide);
    let scores = clues.outputs[boxes]
        .rows(transposed)
        .filter(|rows| rows.shape[1] >= 5)
        .ok_or("have too few columns for a box and a score")?;
    let layout = given.map_or_else(|| dense_layout(clues, scores, transposed, names), Ok)?;
    let all = |holds: &dyn Fn(usize) -> bool| (0..scores.shape[0]).all(holds);
    if layout == Layout::Yolox && cells(clues.input, scores.shape[0]).is_none() {
        return Err("don't have a row for each cell of YOLOX's grids");
    }
    if matches!(layout, Layout::Yolov5 | Layout::Yolov8)
        && all(&|row| scores.at(row, 0) <= 1.5)
        && !all(&|row| scores.at(row, 0) == 0.0)
    {
        return Err(
            "have boxes in shares of the input, and that layout's are in pixels; export it again with its own tools",
        );
    }
    // No grid's boxes are all wider than their distance from the left, so such rows are corners, as with `nms=True`.
    let corners = layout == Layout::EndToEnd
        || (layout == Layout::Yolov8 && all(&|row| (0..2).all(|axis| scores.at(row, axis + 2) > scores.at(row, axis))));
    Ok(Found { layout, boxes, transposed, corners, logits: None, scores })
}

/// Whether there are three rows for each cell, as in YOLOv5.
fn has_anchors(clues: &Clues, count: usize) -> bool {
    count.is_multiple_of(3) && cells(clues.input, count / 3).is_some()
}

/// The places of DETR's boxes and logits. Four columns may be either, so names come first.
fn query_outputs<'a>(clues: &Clues, tables: &[(usize, Rows<'a>)]) -> Option<(usize, (usize, Rows<'a>))> {
    let is_named = |place: usize, word: &str| clues.outputs[place].name.to_lowercase().contains(word);
    let are_shares = |place: usize| clues.outputs[place].values.iter().all(|x| (-0.5..=1.5).contains(x));
    let &(boxes, rows) = tables
        .iter()
        .filter(|(place, rows)| rows.shape[1] == 4 && are_shares(*place))
        .min_by_key(|(place, _)| !is_named(*place, "box"))?;
    let others = tables.iter().filter(|(place, other)| *place != boxes && other.shape[0] == rows.shape[0]);
    Some((boxes, *others.min_by_key(|(place, _)| !is_named(*place, "logit"))?))
}

/// Whether the last logit means "no object": it is the one past COCO's ids, or it wins on a blank picture.
fn has_no_object(logits: Rows<'_>, names: Option<usize>) -> bool {
    let [queries, columns] = logits.shape;
    let wins = (0..queries)
        .filter(|&query| (1..columns).all(|column| logits.at(query, column - 1) < logits.at(query, columns - 1)));
    names.is_none_or(|names| names + 1 == columns)
        && (columns == 92 || (columns > 1 && 4 * wins.count() >= 3 * queries))
}

fn dense_layout(clues: &Clues, rows: Rows<'_>, transposed: bool, names: Option<usize>) -> Result<Layout, &'static str> {
    let [count, columns] = rows.shape;
    let is_one_a_cell = cells(clues.input, count).is_some();
    // Offsets from a cell stay near 0, where centres in pixels span the input.
    let are_offsets = || (0..count).map(|row| rows.at(row, 0).abs()).sum::<f32>() < 4.0 * count as f32;
    let has_class_column = || {
        (columns == 6 || (columns > 6 && clues.task.is_some())) && (0..count).all(|row| rows.at(row, 5).fract() == 0.0)
    };
    // Only Ultralytics writes names into the file, so they also say whose preprocessing it takes.
    let beside_names = names.filter(|_| clues.names.is_some()).map(|names| columns.wrapping_sub(names));
    match () {
        () if clues.is_rt_detr => Ok(if has_class_column() { Layout::RtDetr } else { Layout::RtDetrScores }),
        () if transposed && (is_one_a_cell || beside_names == Some(4)) => Ok(Layout::Yolov8),
        () if is_one_a_cell && beside_names == Some(4) => Ok(Layout::Yolov8),
        () if is_one_a_cell && are_offsets() => Ok(Layout::Yolox),
        () if is_one_a_cell => Err(
            "are decoded boxes, which YOLOX, YOLOv6 and others write alike. Give \"layout\": \"yolov5\" (with objectness) or \
             \"yolov8\" (without), and for YOLOX also \"pixels\": \"bgr255\" and \"resize\": \"pad_corner\"",
        ),
        () if has_anchors(clues, count) => Ok(Layout::Yolov5),
        () if has_class_column() => Ok(Layout::EndToEnd),
        () if beside_names == Some(5) => Ok(Layout::Yolov5),
        () => Err(
            "fit no layout that Leeway knows. Give \"layout\": yolox, yolov5, yolov8, end_to_end, rt_detr, detr or detr_sigmoid",
        ),
    }
}
