//! The report's tables.

use html_escape::encode_text;
use leeway_calibrate::evaluation::{Counts, Effect, Evaluation, Shares};
use leeway_core::estimate::Estimate;
use leeway_core::order;
use leeway_gate::profile::method::RankingMethod;

use crate::numbers::count;

/// The first cell of each row is its heading. Cells are HTML.
fn table(head: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let head: String = head.iter().map(|title| format!("<th>{title}</th>")).collect();
    let row = |cells: Vec<String>| format!("<tr><th>{}</th><td>{}</td></tr>", cells[0], cells[1..].join("</td><td>"));
    let rows: String = rows.into_iter().map(row).collect();
    format!(
        r#"<div class="table" tabindex="0"><table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table></div>"#
    )
}

fn cell(estimate: Option<Estimate>, scale: f64, decimals: usize) -> String {
    estimate.map_or("–".into(), |Estimate { estimate, bounds: [low, high] }| {
        format!(
            "{:.decimals$} <small>{:.decimals$} to {:.decimals$}</small>",
            scale * estimate,
            scale * low,
            scale * high
        )
    })
}

fn points(estimate: Option<Estimate>) -> String {
    cell(estimate, 100.0, 1)
}

const EFFECT: [&str; 6] = ["Correct", "False", "Correct kept, %", "False removed, %", "Precision, %", "Recall, %"];

fn effect(name: String, Effect { counts, shares }: &Effect) -> Vec<String> {
    let shares = [shares.correct_kept, shares.false_removed, shares.precision, shares.recall].map(points);
    [name, count(counts.correct()), count(counts.wrong())].into_iter().chain(shares).collect()
}

pub fn before_and_after(evaluation: &Evaluation) -> String {
    let costs = evaluation.costs;
    let Effect { counts, shares } = evaluation.outcome;
    let row = |name: &str, Effect { counts, shares }: Effect| {
        let missed = counts.missed() + counts.correct_removed;
        let cost = costs.miss_cost * missed + counts.false_kept;
        let blank = counts.images_with_objects - counts.images_with_kept_box;
        let counts = [counts.correct_kept, counts.false_kept, missed, blank, cost].map(count);
        [name.into()]
            .into_iter()
            .chain(counts)
            .chain([shares.precision, shares.recall, shares.f1].map(points))
            .collect()
    };
    let every_box = Effect {
        counts: Counts {
            correct_kept: counts.correct(),
            correct_removed: 0.0,
            false_kept: counts.wrong(),
            images_with_kept_box: counts.images_with_box,
            ..counts
        },
        shares: Shares {
            precision: shares.precision_before,
            recall: shares.recall_before,
            f1: shares.f1_before,
            ..shares
        },
    };
    let current = &evaluation.current_threshold;
    let whose = if current.is_given { "Today" } else { "Before" };
    let rows = [
        Some(row(&format!("{whose}: score ≥ {}", current.threshold), current.outcome)),
        Some(row("The gate", evaluation.outcome)),
        evaluation.score_threshold.as_ref().map(|own| row("Score threshold for this budget", own.outcome)),
        (current.outcome.counts.correct_removed + current.outcome.counts.false_removed > 0.0)
            .then(|| row("Every box", every_box)),
    ];
    let matrix =
        [("Kept", counts.correct_kept, counts.false_kept), ("Removed", counts.correct_removed, counts.false_removed)];
    let checks = [
        ("Recall", "i = 1", costs.recall_holds),
        ("Precision", "1 − i ≤ m", costs.precision_holds),
        ("F1 and accuracy", "(1 − i)(C + F + M) ≤ m F", costs.f1_and_accuracy_hold),
    ];
    format!(
        r#"{}<p>An image is missed if it holds an object and has no box. The cost is {} for each missed object and 1 for each false box.
        The requirements compare the gate with keeping every box: it keeps a share i of the C correct boxes and removes a share m of
        the F false ones, and M objects were missed before it.</p><div class="pair">{}{}</div>"#,
        table(
            &["", "Correct", "False", "Missed", "Images missed", "Cost", "Precision, %", "Recall, %", "F1, %"],
            rows.into_iter().flatten()
        ),
        costs.miss_cost,
        table(
            &["Cost matrix", "Correct", "False"],
            matrix.map(|(name, correct, wrong)| vec![name.into(), count(correct), count(wrong)])
        ),
        table(
            &["Requirement", "Doesn't fall if", "Holds"],
            checks.map(|(name, rule, holds)| [name, rule, if holds { "yes" } else { "no" }].map(String::from).into())
        ),
    )
}

pub fn levels(evaluation: &Evaluation) -> String {
    let rows = evaluation.levels.iter().map(|level| {
        [
            effect(format!("{:.2}", level.iou), &level.effect),
            [level.ranking.fd_at_cd95, level.ranking.score_fd_at_cd95].map(points).into(),
        ]
        .concat()
    });
    table(&[&["IoU"], &EFFECT[..], &["FD@CD95, %", "The score's, %"]].concat(), rows)
}

pub fn classes(evaluation: &Evaluation) -> String {
    let mut classes: Vec<(&String, &Effect)> = evaluation.classes.iter().collect();
    classes.sort_by_cached_key(|(_, effect)| order::falling(effect.counts.correct() as f32));
    let rows = classes.into_iter().map(|(name, own)| {
        let threshold = evaluation.gate.per_class.get(name).unwrap_or(&evaluation.gate.threshold);
        [effect(encode_text(name).into(), own), vec![points(own.shares.recall_before), format!("{threshold:.3}")]]
            .concat()
    });
    table(&[&["Class"], &EFFECT[..], &["Recall with no gate, %", "Threshold"]].concat(), rows)
}

pub fn methods(evaluation: &Evaluation) -> String {
    let rows = evaluation.signals.0.iter().map(|&(method, own)| {
        let name = &method.names()[1];
        let name = if method == RankingMethod::Risk {
            format!("<b>{name} ({})</b>", evaluation.method.row(false).names()[1])
        } else {
            name.clone()
        };
        let gain = own.gain.filter(|_| method != RankingMethod::Score);
        let ratios = [own.auroc, own.balanced_accuracy, own.jensen_shannon].map(|estimate| cell(estimate, 1.0, 3));
        [name].into_iter().chain([own.fd_at_cd95, gain, own.cd_at_fd95].map(points)).chain(ratios).collect()
    });
    let [entropy, aleatoric, spread, class] = evaluation.optimised.weights;
    let dropout = match spread + class > 0.0 {
        true => format!(", and the dropout deviations of box and class by {spread:.3} and {class:.3}"),
        false => String::new(),
    };
    let weights = format!(
        "<p>The optimised sum weighs entropy by {entropy:.3} and the aleatoric deviation by {aleatoric:.3}{dropout}. The paper would \
         deploy the mean of its six thresholds, {:.4}, which carries no guarantee.</p>",
        evaluation.optimised.threshold
    );
    let head =
        ["Method", "FD@CD95, %", "Lead over the score", "CD@FD95, %", "AUROC", "Balanced accuracy", "Jensen-Shannon"];
    table(&head, rows) + &weights
}
