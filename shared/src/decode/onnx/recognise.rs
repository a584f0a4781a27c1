//! Works out a network's [`Recipe`] from its outputs on a blank picture, its metadata and its description.

use serde::Deserialize;

use super::layout::{Found, find};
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
    let Found { layout, boxes, transposed, corners, logits, scores } =
        find(clues, &tables, names.map(Vec::len), described.layout).map_err(unknown)?;
    let (resize, pixels, score_floor, nms_iou) = match layout {
        Layout::Yolox => (Resize::PadCorner, Pixels::Bgr255, 0.1, 0.45),
        Layout::Yolov5 => (Resize::PadCenter, Pixels::Rgb, 0.1, 0.45),
        Layout::Yolov8 => (Resize::PadCenter, Pixels::Rgb, 0.1, 0.7),
        Layout::EndToEnd => (Resize::PadCenter, Pixels::Rgb, 0.1, 1.0),
        Layout::RtDetr | Layout::RtDetrScores => (Resize::Stretch, Pixels::Rgb, 0.3, 1.0),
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
    // Masks' prototypes are an output of four dimensions.
    let has_extras = clues.task.as_deref().is_some_and(|task| task != "detect")
        || clues.outputs.iter().any(|output| output.shape.len() == 4);
    let recipe = Recipe {
        layout,
        corners,
        size: clues.is_fixed.then_some(clues.input),
        resize: described.resize.unwrap_or(resize),
        pixels: described.pixels.unwrap_or(pixels),
        boxes,
        transposed,
        logits,
        deviations,
        classes: classes(layout, scores.shape[1], names, has_extras)?,
        score_floor,
        nms_iou,
    };
    let table = recipe.table(clues.input, |place, transposed| clues.outputs[place].rows(transposed));
    table.map(|_| recipe).ok_or_else(|| unknown("hold scores above 1, or don't fit each other. If they have key points or masks too, give \"classes\" and export it with its metadata"))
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

/// With no names, 80 classes are COCO's, and 91 are its ids. `has_extras` allows for columns of masks or key points.
fn classes(
    layout: Layout,
    columns: usize,
    names: Option<&Vec<String>>,
    has_extras: bool,
) -> Result<Vec<(usize, String)>, String> {
    let count = match layout {
        Layout::Yolox | Layout::Yolov5 => Some(columns.saturating_sub(5)),
        Layout::Yolov8 | Layout::RtDetrScores => Some(columns.saturating_sub(4)),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deviations_that_are_not_four_a_box_are_refused() {
        let detr = |deviations: [usize; 2]| {
            let output = |(name, [rows, columns]): (&str, [usize; 2])| Output {
                name: name.into(),
                shape: vec![1, rows, columns],
                values: vec![0.5; rows * columns],
            };
            let outputs = [("logits", [4, 92]), ("boxes", [4, 4]), ("sigma", deviations)].map(output).into();
            recognise(&Clues { input: [32; 2], outputs, ..Clues::default() }, &Described::default())
        };
        assert!(detr([4, 4]).is_ok() && detr([4, 3]).unwrap_err().contains("don't fit each other"));
    }
}
