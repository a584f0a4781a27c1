//! Says why a box was kept or rejected, and charts where it falls among the labelled ones.

use leeway_gate::detection::{Detection, Detections};
use leeway_gate::{Gate, RiskPercentile, Risks};

use super::boxes::Verdict;
use crate::dom::{Page, add, percent, set};

const BINS: usize = 25;
/// The chart's width, the height of its axis, and its tallest bar.
const WIDTH: f64 = 360.0;
const AXIS: f64 = 66.0;
const BAR: f64 = 44.0;
/// Boxes that overlap by this much claim the same object.
const SAME_PLACE: f32 = 0.5;

/// A chance in whole percent, which is never rounded to a certainty.
pub fn chance(share: f64) -> String {
    bounded_chance(share, ["under 1%", "over 99%"])
}

/// The same for a table's narrow cell.
pub fn short_chance(share: f64) -> String {
    bounded_chance(share, ["<1%", ">99%"])
}

fn bounded_chance(share: f64, [least, most]: [&str; 2]) -> String {
    match share {
        ..0.01 => least.into(),
        0.99.. => most.into(),
        _ => percent(share, 0),
    }
}

/// `gate` is `None` while the budget can't be met, and `risks` until the labelled boxes have come.
pub fn show(page: &Page, found: &Detections, picked: Option<usize>, gate: Option<&Gate>, risks: Option<&Risks>) {
    page.show("why", picked.is_some());
    let Some(detection @ Detection { label, score, risk, .. }) = picked.map(|it| &found.detections[it]) else {
        return;
    };
    let threshold = gate.map(|gate| gate.per_class.get(label).copied().unwrap_or(gate.threshold));
    let is_unjudged = found.is_unjudged(detection);
    let verdict = Verdict::of(detection);
    let heading = ["Kept", "Rejected", "Not judged"][verdict as usize];
    page.text("why-title", format!("{}{heading}: {label}", verdict.sign()));
    set(&page.get("why-title"), "class", verdict.word());
    let mut words = vec![format!("The detector is {} sure.", chance((*score).into()))];
    words.extend(risk.map(|risk| reason(risk, threshold)));
    if is_unjudged {
        words.push("The labelled photos lack this class, so the box has no risk or error bars, and isn't kept.".into());
    }
    let percentile = risks.zip(*risk).map(|(risks, risk)| risks.percentile(risk));
    words.extend(percentile.map(|RiskPercentile { nearest: [correct, wrong], .. }| {
        format!("Of the {} labelled boxes most like it in risk, {wrong} were false.", correct + wrong)
    }));
    words.extend(rival(detection, &found.detections));
    page.text("why-text", words.join(" "));
    let edges = detection.interval.map(|interval| {
        let margin = (interval.margin.iter().sum::<f32>() / 4.0).ceil();
        format!("If it is correct, each true edge lies in its shaded band, about ±{margin} px, 9 times in 10.")
    });
    let place = percentile.map(|RiskPercentile { safer, .. }| {
        let [correct, wrong] = safer.map(chance);
        format!("It is riskier than {correct} of the correct boxes, and than {wrong} of the false ones. ")
    });
    page.text("why-more", place.unwrap_or_default() + &edges.unwrap_or_default());
    page.show("chart", percentile.is_some());
    risks.zip(*risk).inspect(|&(risks, risk)| chart(page, risks, risk, threshold));
}

fn reason(risk: f32, threshold: Option<f32>) -> String {
    let Some(threshold) = threshold else { return format!("Its risk of being wrong is {}.", chance(risk.into())) };
    let mut percentages = [risk, threshold].map(|share| chance(share.into()));
    if percentages[0] == percentages[1] {
        percentages = [risk, threshold].map(|share| percent(share.into(), 2));
    }
    let [own, most] = percentages;
    match threshold {
        1.0.. => format!("Its risk of being wrong is {own}, but this budget keeps every box."),
        ..=0.0 => format!("Its risk of being wrong is {own}, but this budget can keep no such box."),
        _ if risk <= threshold => format!("Its risk of being wrong is {own}, within the budget's limit of {most}."),
        _ => format!("But its risk of being wrong is {own}, past the budget's limit of {most}."),
    }
}

/// A box that scores higher in the same place.
fn rival(own: &Detection, all: &[Detection]) -> Option<String> {
    let better = all.iter().find(|other| other.score > own.score && other.bbox.iou(own.bbox) >= SAME_PLACE)?;
    Some(match better.label == own.label {
        true => "A surer box already covers the same object.".into(),
        false => format!("A surer box calls the same place “{}”.", better.label),
    })
}

/// Correct boxes rise from the axis and false ones hang from it, each as shares of its own kind.
fn chart(page: &Page, risks: &Risks, risk: f32, threshold: Option<f32>) {
    let marks = page.emptied("chart-marks");
    let x = |share: f32| f64::from(share) * WIDTH;
    if let Some(limit) = threshold.map(x) {
        add(
            &marks,
            "path",
            &[("class", &"beyond"), ("d", &format!("M{limit} 18H{WIDTH}V{}H{limit}Z", AXIS + BAR + 4.0))],
            "",
        );
        add(&marks, "path", &[("class", &"limit"), ("d", &format!("M{limit} 18V{}", AXIS + BAR + 4.0))], "");
    }
    let shares =
        risks.histograms::<BINS>().map(|all| all.map(|it| it as f64 / all.iter().sum::<usize>().max(1) as f64));
    for (shares, (class, way)) in shares.iter().zip([("correct", -1.0), ("false", 1.0)]) {
        let tallest = shares.iter().copied().fold(f64::EPSILON, f64::max);
        let step = WIDTH / BINS as f64;
        let bar = |(share, bin): (&f64, u8)| {
            format!(
                "M{:.1} {}v{:.1}h{}V{}Z",
                f64::from(bin) * step,
                AXIS + way,
                way * BAR * share / tallest,
                step - 1.5,
                AXIS + way
            )
        };
        add(&marks, "path", &[("class", &class), ("d", &String::from_iter(shares.iter().zip(0..).map(bar)))], "");
    }
    let own = x(risk);
    add(&marks, "path", &[("class", &"own"), ("d", &format!("M{own} 21l-4-6h8zV{}", AXIS + BAR + 4.0))], "");
    add(&marks, "text", &[("class", &"own-name"), ("x", &own.clamp(26.0, WIDTH - 26.0)), ("y", &11)], "this box");
}
