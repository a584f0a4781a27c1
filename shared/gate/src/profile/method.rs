//! The ways to rank boxes by uncertainty.

use serde::{Deserialize, Serialize};

use crate::failure_recognition::Scaling;

/// The ranking that `risk` is calibrated from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum GateMethod {
    /// The detector's confidence.
    Score,
    /// The paper's plain sum.
    Sum,
    /// The paper's optimised sum.
    #[serde(alias = "optimized")]
    Optimised,
    /// Leeway's networks.
    #[default]
    Learned,
}

impl GateMethod {
    /// Its row in the table of methods.
    pub fn row(self, class_weights: bool) -> RankingMethod {
        match self {
            Self::Score => RankingMethod::Score,
            Self::Sum => RankingMethod::Sum,
            Self::Optimised => RankingMethod::Optimised { per_class: class_weights },
            Self::Learned => RankingMethod::Learned,
        }
    }
}

/// A row of the table of methods.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RankingMethod {
    /// The detector's confidence.
    Score,
    /// Of the class probabilities.
    Entropy(Scaling),
    /// The box's deviation, over its size.
    Aleatoric(Scaling),
    /// The same in pixels.
    AleatoricPixels,
    /// The box's deviation over dropout passes, over its size.
    EpistemicBox,
    /// Its class probability's deviation over them.
    EpistemicClass,
    /// The paper's plain sum.
    Sum,
    /// The paper's optimised sum.
    Optimised {
        /// With each class's own weights and threshold.
        per_class: bool,
    },
    /// Leeway's networks.
    Learned,
    /// The profile's `risk`, whichever of these it is calibrated from.
    Risk,
}

impl RankingMethod {
    /// All but [`Self::Risk`] that can be worked out, with or without dropout passes.
    pub fn all(has_passes: bool) -> Vec<Self> {
        let scalings = [
            Scaling::None,
            Scaling::Temperature,
            Scaling::TemperaturePerClass,
            Scaling::Isotonic,
            Scaling::IsotonicPerClass,
        ];
        let scalings = scalings.into_iter();
        let mut all = vec![Self::Score];
        all.extend(
            scalings.clone().map(Self::Entropy).chain(scalings.map(Self::Aleatoric)).chain([Self::AleatoricPixels]),
        );
        all.extend([Self::EpistemicBox, Self::EpistemicClass].into_iter().filter(|_| has_passes).chain([Self::Sum]));
        all.extend([false, true].map(|per_class| Self::Optimised { per_class }));
        all.push(Self::Learned);
        all
    }

    /// Its key in JSON, and its name in words.
    pub fn names(self) -> [String; 2] {
        let (key, title, scaling) = match self {
            Self::Score => ("score", "confidence score", Scaling::None),
            Self::Entropy(scaling) => ("entropy", "entropy", scaling),
            Self::Aleatoric(scaling) => ("aleatoric", "aleatoric deviation", scaling),
            Self::AleatoricPixels => ("aleatoric_pixels", "aleatoric deviation, in pixels", Scaling::None),
            Self::EpistemicBox => ("epistemic_box", "dropout deviation of the box", Scaling::None),
            Self::EpistemicClass => ("epistemic_class", "dropout deviation of the class", Scaling::None),
            Self::Sum => ("sum", "plain sum", Scaling::None),
            Self::Optimised { per_class: false } => ("optimised", "optimised sum", Scaling::None),
            Self::Optimised { per_class: true } => ("optimised_per_class", "optimised sum, per class", Scaling::None),
            Self::Learned => ("learned", "learned risk", Scaling::None),
            Self::Risk => ("risk", "the gate's risk", Scaling::None),
        };
        let scaled = match scaling {
            Scaling::None => return [key.into(), title.into()],
            Scaling::Temperature => "temperature",
            Scaling::TemperaturePerClass => "temperature per class",
            Scaling::Isotonic => "isotonic",
            Scaling::IsotonicPerClass => "isotonic per class",
        };
        [format!("{key}_{}", scaled.replace(' ', "_")), format!("{title}, {scaled}")]
    }
}
