//! The codes and sentences of this crate's errors. Those of ONNX networks are beside their reader.

use leeway_core::message::{Explain, Skin};

use crate::boxes::BoxesError;
use crate::budget::{Budget, BudgetError, SamplingUnit};
use crate::profile::ProfileError;
use crate::profile::score_cut::{CutEffect, ScoreCut};

impl SamplingUnit {
    /// Its name after a number.
    pub fn plural(self) -> &'static str {
        match self {
            Self::Image => "images",
            Self::Group => "videos or distinct pictures",
        }
    }
}

impl Explain for BudgetError {
    fn code(&self) -> &'static str {
        match self {
            Self::ShareOutOfRange(_) => "budget_share_out_of_range",
            Self::CostOutOfRange(_) => "budget_cost_out_of_range",
            Self::UnknownIouLevel => "unknown_iou_level",
            Self::SeveralBudgets => "several_budgets",
            Self::NoProfile => "budget_without_profile",
            Self::NoScores => "evidence_without_scores",
            Self::NoLooseLevels => "profile_without_loose_levels",
            Self::NoObjects(_) => "profile_without_objects",
            Self::ScoreOutOfRange(_) => "score_threshold_out_of_range",
            Self::Unreachable { .. } => "budget_unreachable",
            Self::Unbacked { .. } => "budget_unbacked",
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        match self {
            Self::ShareOutOfRange(_) if skin == Skin::Page => {
                "give the budget as a share from 0 to 1, such as 0.95".into()
            }
            Self::CostOutOfRange(_) if skin == Skin::Page => "the cost of a miss must be above 0".into(),
            Self::ShareOutOfRange(budget) => {
                format!("{} must be a share between 0 and 1, such as 0.95", budget.setting(skin))
            }
            Self::CostOutOfRange(budget) => format!("{} must be a number above 0", budget.setting(skin)),
            Self::UnknownIouLevel => {
                format!("{} takes one of 0.1, 0.15, ... 0.95, or a range such as 0.5:0.75", skin.option("iou"))
            }
            Self::SeveralBudgets => {
                let [others @ .., last] = Budget::KINDS.map(|kind| skin.option(kind(1.0).option()));
                format!("give only one of {} and {last}", others.join(", "))
            }
            Self::NoProfile => format!("a budget needs a profile: give this model's with {}", skin.option("profile")),
            Self::NoScores => "this evidence holds no scores".into(),
            Self::NoLooseLevels => format!(
                "this profile's boxes were judged only from IoU 0.5 up; calibrate again for a lower {}",
                skin.option("iou")
            ),
            Self::NoObjects(request) => format!(
                "this profile doesn't record enough of its labelled objects for {}{}; calibrate again",
                request.budget.setting(skin),
                if request.per_class { " in each class" } else { "" }
            ),
            Self::ScoreOutOfRange(score) => {
                format!(
                    "{} must be on the scale of the detector's scores, such as 0.25",
                    skin.setting("current-threshold", score)
                )
            }
            Self::Unreachable { asked, best, reached } => format!(
                "the detector can't reach {}: with every box kept it reaches {:.1}% on the labelled images, so the most \
                 that holds with 90% confidence is {}. For more, lower the detector's own score cut if it has one{}",
                asked.setting(skin),
                100.0 * reached,
                best.setting(skin),
                if let Budget::Recall(_) = asked {
                    format!(", or give a lower {}", skin.option("iou"))
                } else {
                    String::new()
                }
            ),
            Self::Unbacked { asked, best, images, unit, needed } => {
                let unit = unit.plural();
                let advice = needed.map(|images| format!(". It needs about {images} {unit} like these"));
                format!(
                    "{images} labelled {unit} can't back {} with 90% confidence; the best that they can back is {}{}",
                    asked.setting(skin),
                    best.setting(skin),
                    advice.unwrap_or_default()
                )
            }
        }
    }

    fn is_wrong_call(&self) -> bool {
        !matches!(self, Self::Unbacked { .. } | Self::Unreachable { .. } | Self::NoLooseLevels | Self::NoObjects(_))
    }
}

impl Explain for ProfileError {
    fn code(&self) -> &'static str {
        match self {
            Self::Unreadable(_) => "profile_unreadable",
            Self::Inconsistent => "profile_inconsistent",
            Self::Obsolete(_) => "profile_obsolete",
            Self::Newer(newer) => newer.code(),
            Self::OfResults => "profile_of_results",
            Self::OtherWeights { .. } => "profile_of_other_weights",
            Self::OtherPreprocessing(_) => "profile_of_other_preprocessing",
            Self::OtherViews(_) => "profile_of_other_views",
            Self::NotServed { .. } => "profile_of_no_served_model",
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        let maker = if skin == Skin::Page { "calibrating" } else { "`leeway calibrate`" };
        let not_whole = |why: &str| format!("not a whole Leeway profile ({why}); {maker} makes one");
        let fitted_on = |what: &str| format!("the profile was fitted on {what}; {maker} fits one for this model");
        match self {
            Self::Unreadable(_) if skin == Skin::Page => not_whole("it is cut off, or was edited"),
            Self::Unreadable(why) => not_whole(why),
            Self::Inconsistent => not_whole("its parts disagree in size"),
            Self::Obsolete(version) => format!(
                "this is a version {version} profile, from before Leeway's first release; {maker} makes a new one"
            ),
            Self::Newer(newer) => newer.sentence(skin),
            Self::OfResults if skin == Skin::Page => "this profile is of a results file; drop it on Calibrate".into(),
            Self::OfResults => fitted_on("a results file, and is for `leeway filter`"),
            Self::OtherWeights { fitted, given } => {
                fitted_on(&format!("{fitted}, whose weights are not those of {given}"))
            }
            Self::OtherPreprocessing(fitted) => {
                fitted_on(&format!("{} with other preprocessing ({})", fitted.name, fitted.preprocessing))
            }
            Self::OtherViews(asked) => format!(
                "{} needs a profile that was fitted with it, which `leeway calibrate --views {}` makes; only DETR has one \
                 built in, for tiles",
                skin.setting("views", asked.name()),
                asked.name()
            ),
            Self::NotServed { fitted } => {
                fitted_on(&format!("{fitted}, whose weights are those of no {}", skin.option("model")))
            }
        }
    }
}

impl Explain for BoxesError {
    fn code(&self) -> &'static str {
        match self {
            Self::UnequalLengths { .. } => "unequal_array_lengths",
            Self::ProfileOfModel { .. } => "profile_of_model",
            Self::NeedsClassScores => "profile_needs_class_scores",
            Self::NeedsDeviations => "profile_needs_deviations",
            Self::BadCorners { .. } => "bad_corners",
            Self::BadScore { .. } => "bad_score",
        }
    }

    fn sentence(&self, _: Skin) -> String {
        let needs = |what: &str| {
            format!("the profile was fitted on rows with {what}, which arrays lack; give such rows to `filter`")
        };
        match self {
            Self::UnequalLengths { corners, scores, class_ids } => {
                format!(
                    "there are {corners} boxes, {scores} scores and {class_ids} class ids; each box needs one of each"
                )
            }
            Self::ProfileOfModel { fitted } => format!(
                "the profile was fitted on {fitted} itself, and reads what only that model gives; fit one on a results file"
            ),
            Self::NeedsClassScores => needs("class scores"),
            Self::NeedsDeviations => needs("deviations"),
            Self::BadCorners { index } => {
                format!("the box at index {index} is not [left, top, right, bottom] in finite pixels")
            }
            Self::BadScore { index, score } => {
                format!("the score at index {index}, {score}, is not on the scale that the profile was fitted on")
            }
        }
    }
}

/// A cut is an error where it leaves the budget [unbacked](CutEffect::Unbacked), and otherwise a warning that opens with
/// the same words.
impl Explain for ScoreCut {
    fn code(&self) -> &'static str {
        match self.effect {
            CutEffect::Holds => "score_cut",
            CutEffect::KeepsAll => "score_cut_keeps_all",
            CutEffect::Unbacked(_) => "score_cut_unbacked",
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        const ADVICE: &str = "Save the results with the calibration's cut, or calibrate on results with this one.";
        const RERANKED: &str =
            "The profile's method reads the boxes that are gone, so the risks follow the score alone. ";
        let budget = self.budget.setting(skin);
        let effect = match (&self.effect, self.budget) {
            (CutEffect::Holds, kind) if kind.limits_losses() => {
                format!("The threshold is set anew, so that the cut and the gate together meet {budget}.")
            }
            (CutEffect::Holds, _) => {
                format!("The threshold is set anew, to meet {budget} among the boxes that are left.")
            }
            (CutEffect::KeepsAll, _) if skin == Skin::Page => {
                format!("With those lost, no gate can promise {budget}, so this one keeps every box. {ADVICE}")
            }
            (CutEffect::KeepsAll, _) => format!(
                "With those lost, no gate can promise {budget} of all the correct boxes, so this one keeps every box \
                 (with {}, in each class where that is so). {ADVICE}",
                skin.option("per-class")
            ),
            (CutEffect::Unbacked(why), _) => format!("Above the cut, {}. {ADVICE}", why.sentence(skin)),
        };
        format!(
            "These results have a score cut of about {}, which is higher than the calibration's. On the labelled images \
             that cut takes {:.1}% of the correct boxes before any gate, and leaves {:.1}%. {}{effect}",
            self.rounded(),
            100.0 * self.correct_lost,
            100.0 * (1.0 - self.correct_lost),
            if self.is_reranked { RERANKED } else { "" }
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_skin_gets_a_budget_in_its_own_spelling() {
        let why = Budget::MissCost(0.0).checked().unwrap_err();
        assert_eq!(why.sentence(Skin::Command), "--miss-cost 0 must be a number above 0");
        assert_eq!(why.sentence(Skin::JavaScript), "missCost: 0 must be a number above 0");
        assert!(why.is_wrong_call() && crate::explained(&why).is_some());
    }
}
