//! The Plan view's sentences.

use leeway_core::message::Skin;
use leeway_plan::seq_ik::Cause;
use leeway_plan::{Failure, Method, PairedRollouts, Verdict};
use leeway_report::robot::note_sentences;
use leeway_scene::{Kind, KindSource, Part, Scene};

use super::answer::AnswerSummary;
use crate::dom::percent;

pub fn kind(kind: Kind) -> &'static str {
    match kind {
        Kind::Drawer => "drawer",
        Kind::LeftHinged => "door, hinged left",
        Kind::RightHinged => "door, hinged right",
        Kind::BottomHinged => "oven door, hinged at the bottom",
        Kind::TopHinged => "flap, hinged at the top",
    }
}

pub fn name(index: usize, part: &Part) -> String {
    let unsure = if part.kind_source == KindSource::Ambiguous { "?" } else { "" };
    let short = match part.kind {
        Kind::Drawer => "drawer",
        Kind::LeftHinged | Kind::RightHinged => "door",
        Kind::BottomHinged => "oven",
        Kind::TopHinged => "flap",
    };
    format!("{index} {short}{unsure}")
}

pub fn kind_as_seen(part: &Part) -> String {
    let grounds = match (part.kind_source, part.kind_probabilities) {
        (KindSource::Ambiguous, Some(all)) => format!("{} likely", percent(all.of(part.kind), 0)),
        (KindSource::Ambiguous, None) => "a guess".into(),
        _ => "as seen".into(),
    };
    format!("{grounds}: {}", kind(part.kind))
}

pub fn describe(part: &Part) -> String {
    let Some(sigma) = part.sigma else { return "This part has no sigma, so its estimate counts as exact.".into() };
    let [out, right, up] = [sigma.out, sigma.right, sigma.up].map(|metres| (metres * 1e3).round());
    format!(
        "The handle is {:.2} m high. Its sigma is {out} mm out, {right} mm across, {up} mm up and {:.1}° in heading.",
        part.handle[2],
        sigma.yaw.to_degrees()
    )
}

/// What the picture didn't settle. A plain photo's many notes come down to what the page's controls can do.
pub fn notes(scene: &Scene) -> String {
    if scene.is_plain_photo() {
        return "The room's size and its obstacles are estimated from the photo. Any length that you know narrows the error."
            .into();
    }
    note_sentences(scene, Skin::Page).join(" ")
}

/// The verdict's name, and a headline with the odds.
pub fn headline(answer: &AnswerSummary) -> (&'static str, String) {
    // Rounded down, as the reason has it.
    let odds = answer
        .plans
        .first()
        .map(|plan| percent((plan.opens.estimate * 1e3 + 1e-9).floor() / 1e3, 1))
        .unwrap_or_default();
    match answer.verdict {
        Verdict::Go => ("go", format!("✓ Go: {odds} that it opens")),
        Verdict::LookAgain if !answer.kinds.is_empty() => {
            let each = answer.kinds.iter().map(|it| format!("{} ({})", kind(it.kind), percent(it.probability, 0)));
            ("look_again", format!("? Look again: {}", each.collect::<Vec<_>>().join(" or ")))
        }
        Verdict::LookAgain if answer.plans.is_empty() => ("look_again", "? Look again: too rough to judge".into()),
        Verdict::LookAgain if answer.reason_codes.iter().any(|code| code == "photo_only") => {
            ("look_again", "? Look again: park here, and measure the depth".into())
        }
        Verdict::LookAgain => ("look_again", format!("? Look again: {odds} that it opens")),
        Verdict::Infeasible => match answer.can_open.filter(|&share| share > 0.0) {
            Some(share) => ("infeasible", format!("✕ It opens only {} of the way", percent(share, 0))),
            None => ("infeasible", "✕ It can't be opened".into()),
        },
    }
}

/// What is gained over trusting the estimate.
pub fn against(answer: &AnswerSummary, PairedRollouts { truths, .. }: &PairedRollouts) -> String {
    let [trusting, own] = [0, 1].map(|side| truths.iter().filter(|truth| truth.opened[side]).count());
    if answer.plans.is_empty() || answer.method == Method::Mpao {
        return String::new();
    }
    format!("In {} random tries it opens {own}. A plan that trusts the estimate opens {trusting}.", truths.len())
}

pub fn details(answer: &AnswerSummary) -> String {
    let blind = answer.plans.first().map(|best| {
        format!(
            "The chance assumes one more look once the robot has parked. With none, a plain grasp would land on the handle {} of the time. ",
            percent(best.blind_success.estimate, 0)
        )
    });
    format!(
        "{}This browser ranked the strategies in {:.0} ms.",
        blind.unwrap_or_default(),
        answer.timing.screen_ms + answer.timing.rank_ms
    )
}

pub fn method(method: Method) -> &'static str {
    match method {
        Method::Robust => "Allows for the error",
        Method::Uap => "Re-ranks by UAP",
        Method::Mpao => "Trusts the estimate",
    }
}

pub fn failure(failure: Failure) -> &'static str {
    let Failure::Motion(cause) = failure else { return "the grasp misses" };
    match cause {
        Cause::Stance => "no room to park",
        Cause::Reach => "can't reach the handle",
        Cause::Flip => "a joint flips",
        Cause::Part => "the part hits the robot",
        Cause::Obstacle => "hits an obstacle",
        Cause::Itself => "the arm hits itself",
    }
}
