//! Works out a network's [`Recipe`] from its outputs on a blank picture, its metadata and its description.

use serde::Deserialize;

use super::rows::cells;
use super::{DeviationForm, Layout, Pixels, Recipe, Resize, Rows};
use crate::labels::coco;

/// What a description file says. Each field replaces what would be recognised.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Described {
    /// Of the outputs.
    pub layout: Option<Layout>,
    /// The names, in the network's order.
    pub classes: Option<Vec<String>>,
    /// The input's width and height, where the file leaves them open.
    pub size: Option<[u32; 2]>,
    /// How a picture gets to that size.
    pub resize: Option<Resize>,
    /// What its pixels become.
    pub pixels: Option<Pixels>,
    /// The name of the output that holds the network's own deviations.
    pub deviations: Option<String>,
    /// What they are.
    pub deviation_form: Option<DeviationForm>,
    /// Candidates that score less are dropped.
    pub score_floor: Option<f32>,
    /// The overlap past which a box is suppressed.
    pub nms_iou: Option<f32>,
}

/// One output on a blank picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    /// As the file has it.
    pub name: String,
    /// With the batch.
    pub shape: Vec<usize>,
    /// Row-major.
    pub values: Vec<f32>,
}

impl Output {
    /// As rows of boxes; `None` if it has no such shape.
    pub fn rows(&self, transposed: bool) -> Option<Rows<'_>> {
        Rows::new(&self.values, &self.shape, transposed)
    }

    /// What the name says that it holds, if deviations.
    fn deviation_form(&self) -> Option<DeviationForm> {
        let has = |words: &[&str]| words.iter().any(|word| self.name.to_lowercase().contains(word));
        match (has(&["log"]), has(&["sigma", "std", "deviation"]), has(&["var"])) {
            _ if !self.shape.contains(&4) => None,
            (false, true, _) => Some(DeviationForm::Sigma),
            (true, true, _) => Some(DeviationForm::LogSigma),
            (false, _, true) => Some(DeviationForm::Variance),
            (true, _, true) => Some(DeviationForm::LogVariance),
            _ => None,
        }
    }
}

/// What a network shows of itself.
#[derive(Clone, Debug, Default)]
pub struct Clues {
    /// The size of the blank picture.
    pub input: [u32; 2],
    /// Whether the file, its metadata or its description fixes that size.
    pub is_fixed: bool,
    /// What it gave for that picture.
    pub outputs: Vec<Output>,
    /// The metadata's class names, which Ultralytics writes.
    pub names: Option<Vec<String>>,
    /// The metadata's `task`.
    pub task: Option<String>,
    /// Whether the metadata names RT-DETR.
    pub is_rt_detr: bool,
}

/// The recipe, or what the description must add.
pub fn recognise(clues: &Clues, described: &Described) -> Result<Recipe, String> {
    if let Some(task) = clues.task.as_deref().filter(|task| !["detect", "segment", "pose"].contains(task)) {
        return Err(format!("its task is `{task}`, and Leeway reads only upright boxes"));
    }
    let deviations = deviations(clues, described)?;
    let tables = clues.outputs.iter().enumerate().filter(|(place, _)| deviations.is_none_or(|own| own.0 != *place));
    let tables: Vec<(usize, Rows<'_>)> =
        tables.filter_map(|(place, output)| Some((place, output.rows(false)?))).collect();
    let names = described.classes.as_ref().or(clues.names.as_ref());
    let unknown = |why: &str| {
        let shapes: Vec<String> =
            clues.outputs.iter().map(|output| format!("{} {:?}", output.name, output.shape)).collect();
        format!("its outputs ({}) {why}", shapes.join(", "))
    };
    let queries = query_outputs(clues, &tables).filter(|_| described.layout.is_none_or(Layout::is_detr));
    let (layout, boxes, transposed, logits) = match (queries, tables.first()) {
        (Some((boxes, logits)), _) => {
            let layout = described.layout.or_else(|| has_no_object(logits.1, names).then_some(Layout::Detr));
            let layout = layout.ok_or_else(|| {
                unknown("are DETR's, but with a softmax or a sigmoid? Give \"layout\": \"detr\" or \"detr_sigmoid\"")
            })?;
            (layout, boxes, false, Some(logits))
        }
        (None, Some(&(place, rows))) if !described.layout.is_some_and(Layout::is_detr) => {
            let is_grid = |count: usize| {
                cells(clues.input, count).is_some()
                    || (count.is_multiple_of(3) && cells(clues.input, count / 3).is_some())
            };
            let transposed = !is_grid(rows.shape[0])
                && (is_grid(rows.shape[1])
                    || (rows.shape[1] > 6 && described.layout.is_some() && rows.shape[0] < rows.shape[1]));
            let rows = clues.outputs[place].rows(transposed).unwrap_or(rows);
            let layout = described.layout.map_or_else(|| dense_layout(clues, rows, transposed, names), Ok);
            (layout.map_err(unknown)?, place, transposed, None)
        }
        _ => {
            return Err(unknown(
                "are not those of a detector that Leeway reads: YOLOX, Ultralytics YOLO, or DETR's logits and boxes",
            ));
        }
    };
    let rows = logits
        .map(|logits| logits.1)
        .or(clues.outputs[boxes].rows(transposed))
        .ok_or_else(|| unknown("have no rows"))?;
    if layout == Layout::Yolox && cells(clues.input, rows.shape[0]).is_none() {
        return Err(unknown("don't have a row for each cell of YOLOX's grids"));
    }
    let (resize, pixels, score_floor, nms_iou) = match layout {
        Layout::Yolox => (Resize::PadCorner, Pixels::Bgr255, 0.1, 0.45),
        Layout::Yolov5 => (Resize::PadCenter, Pixels::Rgb, 0.1, 0.45),
        Layout::Yolov8 => (Resize::PadCenter, Pixels::Rgb, 0.1, 0.7),
        Layout::EndToEnd => (Resize::PadCenter, Pixels::Rgb, 0.1, 1.0),
        Layout::RtDetr => (Resize::Stretch, Pixels::Rgb, 0.3, 1.0),
        Layout::Detr | Layout::DetrSigmoid => (Resize::Stretch, Pixels::Imagenet, 0.3, 1.0),
    };
    let [score_floor, nms_iou] = [described.score_floor.unwrap_or(score_floor), described.nms_iou.unwrap_or(nms_iou)];
    if !(0.01..=1.0).contains(&score_floor) || !(0.0..=1.0).contains(&nms_iou) {
        return Err("\"score_floor\" lies between 0.01 and 1, and \"nms_iou\" between 0 and 1".into());
    }
    if !clues.is_fixed && !layout.is_detr() {
        return Err(
            "its input has no fixed size. Give \"size\": [WIDTH, HEIGHT], the size that it was trained at".into()
        );
    }
    Ok(Recipe {
        layout,
        size: clues.is_fixed.then_some(clues.input),
        resize: described.resize.unwrap_or(resize),
        pixels: described.pixels.unwrap_or(pixels),
        boxes,
        transposed,
        logits: logits.map(|logits| logits.0),
        deviations,
        classes: classes(layout, rows.shape[1], names, clues.task.as_deref().is_some_and(|task| task != "detect"))?,
        score_floor,
        nms_iou,
    })
}

fn deviations(clues: &Clues, described: &Described) -> Result<Option<(usize, DeviationForm)>, String> {
    let mut outputs = clues.outputs.iter().enumerate();
    let found = match &described.deviations {
        Some(name) => {
            let named = outputs.find(|(_, output)| output.name == *name && output.shape.contains(&4));
            Some(named.ok_or(format!("it has no output `{name}` of four deviations a box"))?)
        }
        None => outputs.find(|(_, output)| output.deviation_form().is_some()),
    };
    Ok(found.map(|(place, output)| {
        (place, described.deviation_form.or(output.deviation_form()).unwrap_or(DeviationForm::Sigma))
    }))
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

/// Whether the last logit means "no object": it is one past the names or COCO's ids, or it wins on a blank picture.
fn has_no_object(logits: Rows<'_>, names: Option<&Vec<String>>) -> bool {
    let [queries, columns] = logits.shape;
    let wins = (0..queries)
        .filter(|&query| (0..columns - 1).all(|column| logits.at(query, column) < logits.at(query, columns - 1)));
    names.map_or_else(
        || columns == 92 || (columns > 1 && 10 * wins.count() >= 9 * queries),
        |names| names.len() + 1 == columns,
    )
}

fn dense_layout(
    clues: &Clues,
    rows: Rows<'_>,
    transposed: bool,
    names: Option<&Vec<String>>,
) -> Result<Layout, &'static str> {
    let [count, columns] = rows.shape;
    let is_one_a_cell = cells(clues.input, count).is_some();
    // Offsets from a cell stay near 0, where centres in pixels span the input.
    let are_offsets = || (0..count).map(|row| rows.at(row, 0).abs()).sum::<f32>() < 4.0 * count as f32;
    let has_class_column = || (0..count).all(|row| rows.at(row, 5).fract() == 0.0);
    match () {
        () if columns < 5 => Err("have too few columns for a box and a score"),
        () if clues.is_rt_detr && columns == 6 && has_class_column() => Ok(Layout::RtDetr),
        () if clues.is_rt_detr => {
            Err("are those of an early export of RT-DETR; export it again with a current Ultralytics")
        }
        () if transposed && is_one_a_cell => Ok(Layout::Yolov8),
        () if is_one_a_cell && are_offsets() => Ok(Layout::Yolox),
        () if is_one_a_cell && clues.names.is_some() && names.is_some_and(|names| names.len() + 4 == columns) => {
            Ok(Layout::Yolov8)
        }
        () if is_one_a_cell => Err(
            "are decoded boxes, which YOLOX, YOLOv6 and others write alike. Give \"layout\": \"yolov5\" (with objectness) or \
             \"yolov8\" (without), and for YOLOX also \"pixels\": \"bgr255\" and \"resize\": \"pad_corner\"",
        ),
        () if count.is_multiple_of(3) && cells(clues.input, count / 3).is_some() => Ok(Layout::Yolov5),
        () if (columns == 6 || (columns > 6 && clues.task.is_some())) && has_class_column() => Ok(Layout::EndToEnd),
        () => Err(
            "fit no layout that Leeway knows. Give \"layout\": yolox, yolov5, yolov8, end_to_end, rt_detr, detr or detr_sigmoid",
        ),
    }
}

/// With no names, 80 classes are COCO's, and 91 are its ids. `has_extras` allows for columns of masks or key points.
fn classes(
    layout: Layout,
    columns: usize,
    names: Option<&Vec<String>>,
    has_extras: bool,
) -> Result<Vec<(usize, String)>, String> {
    let count = match layout {
        Layout::Yolox | Layout::Yolov5 => Some(columns.saturating_sub(5)),
        Layout::Yolov8 => Some(columns.saturating_sub(4)),
        Layout::Detr => Some(columns.saturating_sub(1)),
        Layout::DetrSigmoid => Some(columns),
        Layout::EndToEnd | Layout::RtDetr if columns < 6 => Some(0),
        Layout::EndToEnd | Layout::RtDetr => None,
    };
    let coco = coco::CLASSES.iter().map(|&(id, name)| (id, name.to_owned()));
    match (names, count) {
        (_, Some(0)) => Err("its output has too few columns for that layout".into()),
        (Some(names), _)
            if !names.is_empty()
                && count.is_none_or(|count| count == names.len() || (has_extras && count > names.len())) =>
        {
            Ok(names.iter().cloned().enumerate().collect())
        }
        (Some(names), count) => Err(format!("it scores {} classes, but has {} names", count.unwrap_or(1), names.len())),
        (None, Some(80)) => Ok(coco.map(|(_, name)| name).enumerate().collect()),
        (None, Some(91)) => Ok(coco.collect()),
        (None, Some(count)) => Ok((0..count).map(|class| (class, class.to_string())).collect()),
        (None, None) => Err("it doesn't name its classes. Give \"classes\": [...]".into()),
    }
}
