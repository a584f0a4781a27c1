//! The report's six plots.

use leeway_calibrate::evaluation::{CurvePair, Evaluation};
use leeway_core::message::Skin;
use leeway_gate::IouLevels;
use leeway_gate::profile::INTERVAL_LEVEL;

use crate::plot::{Plot, PlotAxis};

const WHOLE: [f64; 2] = [0.0, 1.0];

pub fn all(evaluation: &Evaluation, skin: Skin) -> String {
    let curves = &evaluation.curves;
    let iou = IouLevels::iou(evaluation.gate.iou.indices().start);
    let roc = beside_the_score(&curves.roc, PlotAxis("Correct boxes removed", WHOLE), "False boxes removed");
    let keep =
        beside_the_score(&curves.fd_at_cd, PlotAxis("Budget: correct boxes kept", [0.5, 1.0]), "False boxes removed");
    let remove =
        beside_the_score(&curves.cd_at_fd, PlotAxis("Budget: false boxes removed", [0.5, 1.0]), "Correct boxes kept");
    let budget = |option: &str| if skin == Skin::Page { "budget".into() } else { skin.option(option) };
    [
        histograms(evaluation).finish(
            "Correct and false boxes",
            &format!("At IoU {iou}. Boxes to the right of the threshold are removed."),
        ),
        roc.finish("ROC", &format!("At IoU {iou}. Higher is better.")),
        keep.finish(
            &format!("FD@CD: what each {} buys", budget("keep")),
            "The mean over IoU 0.5 to 0.75, with thresholds set by hindsight.",
        ),
        remove.finish(
            &format!("CD@FD: what each {} costs", budget("remove")),
            "The mean over IoU 0.5 to 0.75, with thresholds set by hindsight.",
        ),
        reliability(evaluation).finish(
            "Reliability of the risk",
            "Ten bins of equal count. A box is false by its share of the IoU levels 0.5 to 0.75.",
        ),
        coverage(evaluation).finish(
            "Coverage of the error bars",
            "Edges of boxes that are correct at IoU 0.5: all, by size, by side, and by verdict.",
        ),
    ]
    .concat()
}

fn beside_the_score(pair: &CurvePair, x: PlotAxis, y: &'static str) -> Plot {
    let mut plot = Plot::new(x, PlotAxis(y, WHOLE));
    plot.curve("gate", "gate", &pair.gate);
    plot.curve("other", "confidence score", &pair.score);
    plot
}

fn histograms(evaluation: &Evaluation) -> Plot {
    let curves = &evaluation.curves;
    let fifth = curves.correct.iter().chain(&curves.wrong).fold(5, |most, &count| most.max(count)) as f64 / 5.0;
    let unit = 10_f64.powf(fifth.log10().floor());
    let top = 5.0 * unit * (fifth / unit).ceil();
    let mut plot = Plot::new(PlotAxis("Risk", WHOLE), PlotAxis("Boxes", [0.0, top]));
    plot.histogram("gate", "correct (CD)", &curves.correct);
    plot.histogram("other", "false (FD)", &curves.wrong);
    plot.line("guide", &[0.0, top].map(|y| [evaluation.gate.threshold.into(), y]));
    plot.legend("guide", if evaluation.gate.per_class.is_empty() { "threshold" } else { "pooled threshold" });
    plot
}

fn reliability(evaluation: &Evaluation) -> Plot {
    let mut plot = Plot::new(PlotAxis("Risk", WHOLE), PlotAxis("Share that is false", WHOLE));
    plot.line("guide", &[[0.0; 2], [1.0; 2]]);
    plot.legend("guide", "as stated");
    evaluation.curves.reliability.iter().for_each(|&(risk, share)| plot.point(risk, share));
    plot
}

fn coverage(evaluation: &Evaluation) -> Plot {
    let subsets = &evaluation.intervals.subsets;
    let lowest = subsets.iter().map(|subset| subset.1.bounds[0]).fold(0.8, f64::min);
    let mut plot = Plot::new(
        PlotAxis("", [0.0, subsets.len().max(1) as f64]),
        PlotAxis("Edges inside their margin", [(lowest * 4.0).floor() / 4.0, 1.0]),
    );
    plot.line("guide", &[0.0, subsets.len() as f64].map(|x| [x, INTERVAL_LEVEL]));
    plot.legend("guide", "as stated");
    for (place, &(name, estimate)) in subsets.iter().enumerate() {
        plot.point(place as f64 + 0.5, estimate);
        plot.tick(place as f64 + 0.5, &format!(r#"<tspan font-size="10">{name}</tspan>"#));
    }
    plot
}
