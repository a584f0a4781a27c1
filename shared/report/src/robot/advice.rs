//! An answer in one sentence: where to park, and how likely it is to open.

use leeway_core::message::{Explain, Skin};
use leeway_core::pose::Pose;
use leeway_plan::robot::BaseKind;
use leeway_plan::{Answer, Plan, PlanReason, Verdict};
use leeway_scene::{Kind, KindSource, Part};
use serde::{Deserialize, Serialize};

use super::notes::kind_name;
use super::reasons::{AnswerReason, MIN_PERCENT_TO_PARK, percent};

/// A plan that opens less of the way than this is shown only if there is no place to look again from.
const MIN_WORTHWHILE_OPENING: f64 = 0.5;

/// What the page says of an answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Advice {
    /// As JSON spells it.
    pub verdict: String,
    /// A few words.
    pub headline: String,
    /// Where to park, and how often it then opens.
    pub sentence: String,
    /// What that rests on, or what stands in the way.
    pub caveat: String,
    /// Every reason.
    pub reasons: String,
}

/// The one plan of an answer that the page speaks of and draws.
#[derive(Clone, Debug)]
pub struct ShownPlan<'a> {
    /// The plan.
    pub plan: &'a Plan,
    /// The part as that plan opens it.
    pub part: Part,
    /// Whether it opens the estimate, or is only a place to look from.
    pub is_runnable: bool,
}

impl<'a> ShownPlan<'a> {
    /// The best plan, or else one that opens `part` partly or as another kind, or else a place to look from.
    pub fn of(answer: &'a Answer, part: &Part) -> Option<Self> {
        let share = answer.can_open.unwrap_or(0.0);
        let best = answer.plans.first().map(|plan| Self { plan, part: part.clone(), is_runnable: true });
        let partial = answer.partial.as_ref().map(|plan| Self { plan, part: part.opening(share), is_runnable: true });
        let tentative = answer.tentative.as_ref().map(|it| Self {
            plan: &it.plan,
            part: Part { kind: it.part.kind, ..part.clone() },
            is_runnable: it.part.kind != part.kind,
        });
        best.or(if share >= MIN_WORTHWHILE_OPENING { partial.or(tentative) } else { tentative.or(partial) })
    }
}

impl Advice {
    /// The chance that the page states. A plain photo's is `success`, since a depth camera is to measure the part
    /// first; any other is `opens`.
    pub fn chance(plan: &Plan, is_plain_photo: bool) -> f64 {
        if is_plain_photo { plan.success.estimate } else { plan.opens.estimate }
    }

    /// For the answer about this `part`, by a robot with this `base`.
    pub fn new(answer: &Answer, part: &Part, base: BaseKind, is_plain_photo: bool) -> Self {
        let shown = ShownPlan::of(answer, part);
        let is_partial = |shown: &&ShownPlan<'_>| (shown.part.travel, shown.part.swing) != (part.travel, part.swing);
        let extent = shown.as_ref().filter(is_partial).map(|shown| extent(&shown.part));
        let chance = |shown: &ShownPlan<'_>| Self::chance(shown.plan, is_plain_photo);
        let is_unlikely = shown.as_ref().is_some_and(|shown| percent(chance(shown)) < MIN_PERCENT_TO_PARK);
        let headline = match (&extent, answer.verdict) {
            (Some(extent), _) if is_unlikely => format!("At best it opens {extent}"),
            (Some(extent), _) => format!("It opens {extent}, not all the way"),
            (None, Verdict::Go) => "Ready to open it".into(),
            (None, Verdict::LookAgain) if answer.plans.is_empty() => "It takes a closer look to tell".into(),
            (None, Verdict::LookAgain) => "Look again before pulling".into(),
            (None, Verdict::Infeasible) => "This robot can't open it".into(),
        };
        let worded = |reason: &PlanReason| AnswerReason(*reason).sentence(Skin::Page);
        let mut caveats = answer.reasons.iter().filter(|reason| !is_in_sentence(reason)).map(worded);
        let sentence = match &shown {
            Some(shown) => sentence(shown, part, base, chance(shown), extent.is_some()),
            None => caveats.next().unwrap_or_default(),
        };
        let go =
            (answer.verdict == Verdict::Go).then(|| "The robot looks once more after parking, and then pulls.".into());
        let verdict = match answer.verdict {
            Verdict::Go => "go",
            Verdict::LookAgain => "look_again",
            Verdict::Infeasible => "infeasible",
        };
        Self {
            verdict: verdict.into(),
            headline,
            sentence,
            caveat: go.or(caveats.next()).unwrap_or_default(),
            reasons: Vec::from_iter(answer.reasons.iter().map(worded)).join(" "),
        }
    }
}

/// How a part opens, as a choice in a list.
pub fn kind_label(kind: Kind) -> &'static str {
    match kind {
        Kind::Drawer => "Drawer",
        Kind::LeftHinged => "Door, hinged left",
        Kind::RightHinged => "Door, hinged right",
        Kind::BottomHinged => "Oven door, hinged below",
        Kind::TopHinged => "Flap, hinged above",
    }
}

/// Whether the headline and the sentence say it already.
fn is_in_sentence(reason: &PlanReason) -> bool {
    matches!(
        reason,
        PlanReason::ParkAndLook { .. }
            | PlanReason::LowOdds { .. }
            | PlanReason::CanPull { .. }
            | PlanReason::CanSwing { .. }
            | PlanReason::CannotOpen
    )
}

fn sentence(shown: &ShownPlan<'_>, part: &Part, base: BaseKind, chance: f64, is_partial: bool) -> String {
    let times = percent(chance).min(99.0);
    let often = match times {
        0.0 => "less than once in 100".into(),
        1.0 => "once in 100".into(),
        _ => format!("{times:.0} times in 100"),
    };
    let opens = if is_partial { "it opens that far" } else { "it opens" };
    let place = place(shown.plan.strategy.base, part);
    let advice = match base {
        BaseKind::Fixed => format!("From where the arm is mounted, {opens} {often}"),
        _ if times >= MIN_PERCENT_TO_PARK => format!("Park {place}, and {opens} {often}"),
        _ if times == 0.0 => format!("From the best place, {place}, {opens} {often}"),
        _ => format!("From the best place, {place}, {opens} only {often}"),
    };
    match part.kind_source {
        KindSource::Ambiguous => {
            let (initial, rest) = advice.split_at(1);
            format!("If it is {}: {}{rest}.", kind_name(shown.part.kind), initial.to_ascii_lowercase())
        }
        _ => advice + ".",
    }
}

/// From the front's face and its handle, as someone who faces it would say, to a tenth of a metre.
fn place(base: Pose, part: &Part) -> String {
    let [out, right, _] = part.closed().inverse().then(base).position;
    let [out, right] = [out + part.standoff, right].map(|metres| (10.0 * metres).round() / 10.0);
    let depth = match out {
        0.0 => "level with the front".into(),
        ..0.0 => format!("{:.1} m behind the front", -out),
        _ => format!("{out:.1} m out"),
    };
    match right {
        0.0 => format!("{depth}, in line with the handle"),
        ..0.0 => format!("{depth} and {:.1} m to the left of the handle", -right),
        _ => format!("{depth} and {right:.1} m to the right of the handle"),
    }
}

/// How far a part opens.
fn extent(part: &Part) -> String {
    match part.kind {
        Kind::Drawer => format!("by {:.0} cm", 100.0 * part.travel),
        _ => format!("to {:.0}°", part.swing.to_degrees()),
    }
}
