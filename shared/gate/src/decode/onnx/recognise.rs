//! Works out a network's [`Recipe`] from its outputs on a blank picture, its metadata and its description.

use serde::Deserialize;

use super::classes::classes;
use super::layout::{OutputLayout, find};
use super::{DeviationForm, Layout, LayoutError, Pixels, Recipe, RecipeError, Resize, Rows};

/// How many queries RT-DETR and D-FINE have.
const RT_DETR_QUERIES: usize = 300;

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
    /// Whether pictures are shrunk by Pillow's antialiased filter, and not by OpenCV's plain one.
    pub antialias: Option<bool>,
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
pub struct OutputTensor {
    /// As the file has it.
    pub name: String,
    /// With the batch.
    pub shape: Vec<usize>,
    /// Whether its type is of whole numbers.
    pub is_whole: bool,
    /// Row-major.
    pub values: Vec<f32>,
}

impl OutputTensor {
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
    /// The names of its inputs.
    pub inputs: Vec<String>,
    /// What it gave for that picture.
    pub outputs: Vec<OutputTensor>,
    /// The metadata's class names, which Ultralytics writes.
    pub names: Option<Vec<String>>,
    /// The metadata's class names with their numbers, which RF-DETR writes.
    pub numbered_names: Option<Vec<(usize, String)>>,
    /// The metadata's `task`.
    pub task: Option<String>,
    /// Whether the metadata calls the network RT-DETR.
    pub is_rt_detr: bool,
    /// Whether it takes one channel.
    pub is_grey: bool,
    /// Whether it scales its boxes to a size that a second input takes, as D-FINE does.
    pub takes_size: bool,
    /// How many classes it scores, where only the graph shows that.
    pub class_count: Option<usize>,
    /// The overlap of MMDeploy's suppression, if the graph was stopped before it. Its one output then has a column for
    /// each box: four corners, and each class's score.
    pub suppression_iou: Option<f32>,
}

/// The recipe, or what the description must add.
pub fn recognise(clues: &Clues, described: &Described) -> Result<Recipe, RecipeError> {
    if let Some(task) = clues.task.as_deref().filter(|task| !["detect", "segment", "pose"].contains(task)) {
        return Err(RecipeError::Task(task.into()));
    }
    let deviations = deviations(clues, described)?;
    let tables = clues.outputs.iter().enumerate().filter(|(place, _)| deviations.is_none_or(|own| own.0 != *place));
    let tables = tables.filter(|(_, output)| output.shape.len() > 1);
    let tables: Vec<(usize, Rows<'_>)> =
        tables.filter_map(|(place, output)| Some((place, output.rows(false)?))).collect();
    let names = described.classes.as_ref().or(clues.names.as_ref());
    let unknown = |why: LayoutError| {
        let outputs = clues.outputs.iter().map(|output| (output.name.clone(), output.shape.clone())).collect();
        RecipeError::Outputs { outputs, why }
    };
    let found = find(clues, &tables, names.map(Vec::len), described.layout).map_err(unknown)?;
    let OutputLayout { layout, boxes, transposed, corners, logits, labels, .. } = found;
    let is_mmdeploy = clues.suppression_iou.is_some() || (layout == Layout::Finished && logits.is_none());
    let (resize, pixels, score_floor, nms_iou) = match layout {
        Layout::Finished if clues.takes_size => (Resize::Stretch, Pixels::Rgb, 0.3, 1.0),
        _ if is_mmdeploy => (Resize::Stretch, Pixels::Imagenet, 0.1, clues.suppression_iou.unwrap_or(1.0)),
        // torchvision's detectors normalise their own pixels.
        Layout::Finished => (Resize::Stretch, Pixels::Rgb, 0.1, 1.0),
        Layout::Yolox => (Resize::PadCorner, Pixels::Bgr255, 0.1, 0.45),
        Layout::Yolov5 => (Resize::PadCenter, Pixels::Rgb, 0.1, 0.45),
        Layout::Yolov8 => (Resize::PadCenter, Pixels::Rgb, 0.1, 0.7),
        Layout::EndToEnd => (Resize::PadCenter, Pixels::Rgb, 0.1, 1.0),
        Layout::RtDetr | Layout::RtDetrScores => (Resize::Stretch, Pixels::Rgb, 0.3, 1.0),
        Layout::Detr | Layout::DetrSigmoid => (Resize::Stretch, Pixels::Imagenet, 0.3, 1.0),
    };
    let [score_floor, nms_iou] = [described.score_floor.unwrap_or(score_floor), described.nms_iou.unwrap_or(nms_iou)];
    if !(0.01..=1.0).contains(&score_floor) || !(0.0..=1.0).contains(&nms_iou) {
        return Err(RecipeError::Threshold);
    }
    if described.pixels.is_none() && may_be_rt_detr(&found, clues) {
        return Err(RecipeError::NoPixels);
    }
    let pixels = described.pixels.unwrap_or(pixels);
    // DETR's own rule gives a size, but RF-DETR and RT-DETR are trained at one size and don't follow it.
    let follows_detr =
        layout == Layout::Detr || (layout == Layout::DetrSigmoid && !found.is_rf_detr && pixels != Pixels::Rgb);
    // torchvision's detectors resize their own pictures, mostly by that same rule.
    let is_torchvision = layout == Layout::Finished && !clues.takes_size && !is_mmdeploy;
    if !clues.is_fixed && !follows_detr && !is_torchvision {
        return Err(RecipeError::NoSize);
    }
    let classes = classes(&found, clues, described)?;
    if !found.has_probabilities(classes.len()) {
        return Err(unknown(LayoutError::Inconsistent));
    }
    let recipe = Recipe {
        layout,
        corners,
        size: clues.is_fixed.then_some(clues.input),
        resize: described.resize.unwrap_or(resize),
        pixels,
        boxes,
        transposed,
        logits,
        deviations,
        objectness_alone: classes.len() == 1 && found.has_untrained_class(clues),
        labels,
        height_first: false,
        grey: clues.is_grey,
        // D-FINE and its kin are trained on Pillow's filter, and MMDetection's networks on OpenCV's.
        antialias: described.antialias.or((layout == Layout::Finished || is_mmdeploy).then_some(!is_mmdeploy)),
        classes,
        score_floor,
        nms_iou,
    };
    let table = recipe.table(clues.input, |place, transposed| clues.outputs[place].rows(transposed));
    table.map(|_| recipe).ok_or_else(|| unknown(LayoutError::Inconsistent))
}

/// Whether a DETR with a sigmoid could be RT-DETR or D-FINE, which take no ImageNet normalisation and no pixel mask.
fn may_be_rt_detr(found: &OutputLayout<'_>, clues: &Clues) -> bool {
    let takes = |word: &str| clues.inputs.iter().any(|name| name.contains(word));
    let is_alike = !clues.is_fixed || takes("pixel_values") || found.scores.shape[0] == RT_DETR_QUERIES;
    found.layout == Layout::DetrSigmoid && !found.is_rf_detr && !takes("mask") && is_alike
}

fn deviations(clues: &Clues, described: &Described) -> Result<Option<(usize, DeviationForm)>, RecipeError> {
    let mut outputs = clues.outputs.iter().enumerate();
    let found = match &described.deviations {
        Some(name) => {
            let named = outputs.find(|(_, output)| output.name == *name && output.shape.contains(&4));
            Some(named.ok_or_else(|| RecipeError::NoDeviations(name.clone()))?)
        }
        None => outputs.find(|(_, output)| output.deviation_form().is_some()),
    };
    Ok(found.map(|(place, output)| {
        (place, described.deviation_form.or(output.deviation_form()).unwrap_or(DeviationForm::Sigma))
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deviations_that_are_not_four_a_box_are_refused() {
        let detr = |deviations: [usize; 2]| {
            let output = |(name, [rows, columns]): (&str, [usize; 2])| OutputTensor {
                name: name.into(),
                shape: vec![1, rows, columns],
                is_whole: false,
                values: vec![if name == "logits" { -4.0 } else { 0.5 }; rows * columns],
            };
            let outputs = [("logits", [4, 92]), ("boxes", [4, 4]), ("sigma", deviations)].map(output).into();
            recognise(&Clues { input: [32; 2], outputs, ..Clues::default() }, &Described::default())
        };
        assert!(detr([4, 4]).is_ok() && detr([4, 3]).unwrap_err().to_string().contains("don't fit each other"));
    }
}
