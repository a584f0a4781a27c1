//! The options of calibrating, evaluating and filtering, which the command line, the routes and the libraries all fill.

use leeway_gate::failure_recognition::{Scaling, SumOptions};
use leeway_gate::matching::Matching;
use leeway_gate::options::BudgetOptions;
use leeway_gate::profile::Profile;
use leeway_gate::profile::method::GateMethod;
use leeway_gate::views::Views;
use leeway_gate::{BudgetError, Gate, GateRequest, IouLevels};
use serde::{Deserialize, Deserializer};

use crate::cross_fit::CalibrationError;
use crate::evaluation::Measures;
use crate::fit::Settings;
use crate::labels::{ClassMap, GroupBy};
use crate::results::{MissingResults, Numbering, Pairing};

/// What a user may choose. Each job reads the options that bear on it, and ignores the rest.
///
/// Give one of the first six at most. With none, the budget is the profile's own, or for a new profile a `miss_cost` of
/// 1. In JSON the keys are in camel case.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct CalibrationOptions {
    /// Keep at least this share of the detector's correct boxes.
    pub keep: Option<f64>,
    /// Remove at least this share of its false boxes.
    pub remove: Option<f64>,
    /// At least this share of what is kept is correct.
    pub precision: Option<f64>,
    /// At least this share of the labelled objects has a kept, correct box.
    pub recall: Option<f64>,
    /// At least this share of the images that hold an object has a kept box.
    pub image_recall: Option<f64>,
    /// Least total cost, where a missed object costs this many false boxes.
    pub miss_cost: Option<f64>,
    /// The IoU levels at which a box is correct. In JSON it is text, such as `"0.5"` or `"0.5:0.75"`.
    #[serde(deserialize_with = "iou_levels")]
    pub iou: Option<IouLevels>,
    /// Meet the budget in each class, not pooled.
    pub per_class: bool,

    /// What the risk is calibrated from. `None` takes the score, unless cross-validation shows another to be better.
    pub gate: Option<GateMethod>,
    /// How the signals of the plain and the optimised sum are calibrated.
    pub scaling: Scaling,
    /// Leave the sums' deviations in pixels, and don't divide them by the box's size.
    pub no_size_normalisation: bool,
    /// Give the optimised sum each class's own weights.
    pub class_weights: bool,
    /// What a model that is run sees beside each picture. A results file is refused with it.
    pub views: Option<Views>,
    /// Seeds the folds and the networks.
    pub seed: u64,

    /// How boxes are matched with objects. `None` is COCO's way for a new profile, and otherwise the profile's.
    pub matching: Option<Matching>,
    /// The labels' class names with the detector's, where they differ.
    pub class_map: ClassMap,
    /// What the results' category ids count. `None` goes by their names, or else by the labels' ids.
    pub category_ids: Option<Numbering>,
    /// What marks the frames of one video.
    pub group_by: GroupBy,
    /// What a labelled image with no result means. With `None` it is missed, and too many such images are refused.
    pub missing_results: Option<MissingResults>,

    /// The score threshold in use today, which the report compares the gate with. `None` is 0.25, or a higher floor.
    pub current_threshold: Option<f32>,
    /// Add every box's verdict and every missed object to the evaluation, with the likeliest label errors first.
    pub verdicts: bool,

    /// In filtering, count boxes of classes that the profile's labels lack as kept.
    pub keep_unjudged: bool,
    /// In filtering, write only the rows that are kept.
    pub kept_only: bool,
}

fn iou_levels<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<IouLevels>, D::Error> {
    let text = Option::<String>::deserialize(deserializer)?;
    text.as_deref().map(str::parse).transpose().map_err(serde::de::Error::custom)
}

impl From<BudgetOptions> for CalibrationOptions {
    fn from(
        BudgetOptions { keep, remove, precision, recall, image_recall, miss_cost, iou, per_class }: BudgetOptions,
    ) -> Self {
        Self { keep, remove, precision, recall, image_recall, miss_cost, iou, per_class, ..Self::default() }
    }
}

impl CalibrationOptions {
    fn budget(&self) -> BudgetOptions {
        let Self { keep, remove, precision, recall, image_recall, miss_cost, iou, per_class, .. } = *self;
        BudgetOptions { keep, remove, precision, recall, image_recall, miss_cost, iou, per_class }
    }

    /// How a new profile is fitted.
    pub fn settings(&self) -> Result<Settings, BudgetError> {
        let recipe = SumOptions {
            scaling: self.scaling,
            in_pixels: self.no_size_normalisation,
            class_weights: self.class_weights,
        };
        Ok(Settings {
            default: self.budget().request(GateRequest::default())?,
            gate: self.gate,
            recipe,
            seed: self.seed,
            measures: self.measures(),
        })
    }

    /// Refuses what no fit on a results file can do.
    pub fn check_for_results(&self) -> Result<(), CalibrationError> {
        self.views.map_or(Ok(()), |_| Err(CalibrationError::ViewsOfResults))
    }

    /// What an evaluation measures beside the gate.
    pub fn measures(&self) -> Measures {
        Measures { current_threshold: self.current_threshold, verdicts: self.verdicts }
    }

    /// What is asked of an existing profile. It is refused if the profile can't back it.
    pub fn request(&self, profile: &Profile) -> Result<GateRequest, BudgetError> {
        let request = self.budget().request(profile.default)?;
        self.measures().check(profile.results.as_ref())?;
        profile.evidence.gate(&request).map(|_| request)
    }

    /// The gate of an existing profile.
    pub fn gate_of(&self, profile: &Profile) -> Result<Gate, BudgetError> {
        Ok(Gate { keep_unjudged: self.keep_unjudged, ..self.budget().gate(profile)? })
    }

    /// How boxes are paired with labels, to measure `profile` or else to fit a new one.
    pub fn pairing(&self, profile: Option<&Profile>) -> Pairing {
        let matching = self.matching.or(profile.map(|profile| profile.matching)).unwrap_or_default();
        Pairing { numbering: self.category_ids, class_map: self.class_map.clone(), matching }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_fills_the_options_and_a_misspelt_key_is_refused() {
        let json = r#"{"missCost": 2, "iou": "0.5:0.75", "groupBy": " ", "classMap": "Van=car", "matching": "paper",
            "scaling": "isotonic_per_class", "noSizeNormalisation": true}"#;
        let options: CalibrationOptions = serde_json::from_str(json).unwrap();
        let settings = options.settings().unwrap();
        assert_eq!(settings.default.iou, IouLevels::PAPER);
        assert!(settings.recipe.in_pixels && settings.recipe.scaling == Scaling::IsotonicPerClass);
        assert_eq!(options.group_by, GroupBy::Video);
        assert_eq!(options.class_map, ClassMap::parse("Van=car").unwrap());
        assert_eq!(options.pairing(None).matching, Matching::Paper);
        assert!(serde_json::from_str::<CalibrationOptions>(r#"{"kep": 1}"#).unwrap_err().to_string().contains("`kep`"));
    }
}
