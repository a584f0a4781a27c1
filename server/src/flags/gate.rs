//! The flags of budgets and of fitting.

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use leeway_engine::dataset::MissingLabels;
use leeway_shared::calibrate::CalibrationOptions;
use leeway_shared::core::message::{Explain, Skin};
use leeway_shared::gate::failure_recognition::Scaling;
use leeway_shared::gate::matching::Matching;
use leeway_shared::gate::options::BudgetOptions;
use leeway_shared::gate::profile::method::GateMethod;
use leeway_shared::gate::views::Views;
use leeway_shared::gate::{Gate, IouLevels};

use super::named;

/// What the gate must achieve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Args)]
#[command(next_help_heading = "Budget (one of the first six; default: the profile's, or --miss-cost 1)")]
pub struct BudgetFlags {
    /// Keep at least this share of the detector's correct boxes
    #[arg(long, value_name = "SHARE", group = "budget")]
    pub keep: Option<f64>,
    /// Remove at least this share of its false boxes
    #[arg(long, value_name = "SHARE", group = "budget")]
    pub remove: Option<f64>,
    /// At least this share of what is kept is correct
    #[arg(long, value_name = "SHARE", group = "budget")]
    pub precision: Option<f64>,
    /// At least this share of the labelled objects has a kept, correct box
    #[arg(long, value_name = "SHARE", group = "budget")]
    pub recall: Option<f64>,
    /// At least this share of the images that hold an object has a kept box
    #[arg(long, value_name = "SHARE", group = "budget")]
    pub image_recall: Option<f64>,
    /// Least total cost, where a missed object costs this many false boxes
    #[arg(long, value_name = "COST", group = "budget")]
    pub miss_cost: Option<f64>,
    /// The IoU at which a box is correct, from 0.1 to 0.95, or a range such as 0.5:0.75 [default: 0.5]
    #[arg(long, value_name = "T", value_parser = iou_levels)]
    pub iou: Option<IouLevels>,
    /// Meet the budget in each class, not pooled. The confidence is 90% for each class, and not for all at once
    #[arg(long)]
    pub per_class: bool,
}

fn iou_levels(text: &str) -> Result<IouLevels, String> {
    text.parse::<IouLevels>().map_err(|why| why.sentence(Skin::Command))
}

impl From<&BudgetFlags> for BudgetOptions {
    fn from(
        &BudgetFlags { keep, remove, precision, recall, image_recall, miss_cost, iou, per_class }: &BudgetFlags,
    ) -> Self {
        Self { keep, remove, precision, recall, image_recall, miss_cost, iou, per_class }
    }
}

impl BudgetFlags {
    /// The budget that they give.
    pub fn options(&self) -> BudgetOptions {
        self.into()
    }
}

/// What an output of kept boxes does with those that have no verdict.
#[derive(Clone, Copy, Debug, Args)]
pub struct UnjudgedFlag {
    /// Count boxes of classes that the profile's labels lack as kept. The budget says nothing of them
    #[arg(long)]
    pub keep_unjudged: bool,
}

impl UnjudgedFlag {
    /// The gate with this choice.
    pub fn apply(self, gate: Gate) -> Gate {
        Gate { keep_unjudged: self.keep_unjudged, ..gate }
    }
}

/// How a profile is fitted.
#[derive(Clone, Copy, Debug, Args)]
#[command(next_help_heading = "Method")]
pub struct FitFlags {
    /// score, sum, optimised or learned [default: the score, unless cross-validation shows another to be better]
    #[arg(long, value_name = "METHOD", value_parser = named::<GateMethod>)]
    gate: Option<GateMethod>,
    /// How boxes are judged: coco, or paper, where each object takes its best box and the rest go unjudged
    #[arg(long, value_name = "HOW", value_parser = named::<Matching>, default_value = "coco")]
    matching: Matching,
    /// Of the sums' signals: none, temperature, temperature-per-class, isotonic or isotonic-per-class
    #[arg(long, value_name = "HOW", value_parser = named::<Scaling>, default_value = "none")]
    scaling: Scaling,
    /// Leave the sums' deviations in pixels, and don't divide them by the box's size
    #[arg(long, alias = "no-size-normalization")]
    no_size_normalisation: bool,
    /// Give the optimised sum each class's own weights
    #[arg(long)]
    class_weights: bool,
    /// The model also sees the mirrored picture (mirror), or that and four tiles (tiles), where a box is in doubt. The
    /// profile records it [default: one pass]
    #[arg(long, value_name = "WHICH", value_parser = views())]
    views: Option<Views>,
}

impl FitFlags {
    /// These options, with the method that the flags give.
    pub fn fill(self, options: CalibrationOptions) -> CalibrationOptions {
        let Self { gate, matching, scaling, no_size_normalisation, class_weights, views } = self;
        CalibrationOptions {
            gate,
            matching: Some(matching),
            scaling,
            no_size_normalisation,
            class_weights,
            views,
            ..options
        }
    }
}

/// Chooses a profile by its views.
#[derive(Clone, Copy, Debug, Default, Args)]
pub struct ViewsFlag {
    /// Take the profile that was fitted with these views: mirror or tiles. DETR has one with tiles built in, which is
    /// slower and removes more false boxes
    #[arg(long, value_name = "WHICH", value_parser = views())]
    pub views: Option<Views>,
}

/// What the report compares the gate with.
#[derive(Clone, Copy, Debug, Args)]
pub struct MeasureFlags {
    /// The score threshold that you use today, which the report compares the gate with [default: 0.25, or a higher floor]
    #[arg(long, value_name = "SCORE", allow_negative_numbers = true)]
    current_threshold: Option<f32>,
}

impl MeasureFlags {
    /// These options, with that threshold.
    pub fn fill(self, options: CalibrationOptions) -> CalibrationOptions {
        CalibrationOptions { current_threshold: self.current_threshold, ..options }
    }
}

/// What an image with no label file means.
#[derive(Clone, Copy, Debug, Args)]
pub struct MissingLabelsFlag {
    /// What an image with no file in a folder of YOLO or Pascal VOC labels is [default: refused; under data.yaml, background]
    #[arg(long, value_name = "WHAT", value_parser = missing_labels())]
    pub missing_labels: Option<MissingLabels>,
}

fn missing_labels() -> impl TypedValueParser<Value = MissingLabels> {
    let values = [
        PossibleValue::new("background").help("It holds no object, so every box in it is false"),
        PossibleValue::new("skip").help("Nobody has labelled it, so it is left out"),
    ];
    PossibleValuesParser::new(values).try_map(|name| named::<MissingLabels>(&name))
}

fn views() -> impl TypedValueParser<Value = Views> {
    PossibleValuesParser::new([Views::Mirror, Views::Tiles].map(Views::name)).try_map(|name| named::<Views>(&name))
}
