//! An evaluation in words, and as one HTML file that needs no other and runs no script.

mod findings;
mod plots;
mod summary;
mod tables;

use html_escape::{encode_quoted_attribute, encode_text};
use leeway_calibrate::evaluation::{Evaluation, WorstCase};
use leeway_core::bbox::BBox;
use leeway_core::message::{Explain, Message, Skin};
use serde::Serialize;

use crate::numbers::count;
use crate::warnings;

/// Every report holds this near its start, by which an earlier one may be replaced.
pub const MARKER: &str = "leeway_report";
/// The report's style sheet.
pub const STYLE: &str = include_str!("report.css");

/// An evaluation with its sentences: what `calibrate`, `evaluate` and `train` print.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The main findings.
    pub summary: Vec<String>,
    /// The code of each of those.
    pub summary_codes: Vec<&'static str>,
    /// What was set aside or assumed while the files were read.
    pub notes: Vec<String>,
    /// The code of each of those.
    pub note_codes: Vec<&'static str>,
    #[serde(flatten)]
    scope: ReportScope,
    /// The measurements.
    #[serde(flatten)]
    pub evaluation: Evaluation,
    #[serde(skip)]
    skin: Skin,
}

/// What was measured: the fields that open an evaluation's JSON, with its grouping in words.
#[derive(Clone, Debug, Serialize)]
struct ReportScope {
    model: String,
    images: usize,
    groups: usize,
    grouping: Option<String>,
    grouping_code: Option<&'static str>,
}

impl Report {
    /// Words the evaluation for a user of this skin.
    pub fn new(evaluation: Evaluation, notes: Vec<Message>, skin: Skin) -> Self {
        let apart = |message: Message| (message.code, message.text);
        let (summary_codes, summary) = findings::of(&evaluation).iter().map(|item| apart(item.message(skin))).unzip();
        let (note_codes, notes) = notes.into_iter().map(apart).unzip();
        let (grouping_code, grouping) = evaluation.grouping.map(|found| apart(warnings::grouping(found, skin))).unzip();
        let Evaluation { images, groups, .. } = evaluation;
        let scope = ReportScope { model: evaluation.model.clone(), images, groups, grouping, grouping_code };
        Self { summary, summary_codes, notes, note_codes, scope, evaluation, skin }
    }
}

/// A picture of part of an image.
#[derive(Clone, Debug)]
pub struct Crop {
    /// A `data:` URL.
    pub url: String,
    /// The part, in pixels of the image.
    pub area: BBox,
}

/// The report. `crop` gives the picture of a box's [`WorstCase::window`], where the images are at hand.
pub fn html(report: &Report, crop: impl Fn(&WorstCase) -> Option<Crop>) -> String {
    format!(
        include_str!("page.html"),
        marker = MARKER,
        style = STYLE,
        model = encode_text(&report.evaluation.model),
        article = article(report, crop)
    )
}

/// The report as one element, for a shadow tree that has [`STYLE`].
pub fn article(report: &Report, crop: impl Fn(&WorstCase) -> Option<Crop>) -> String {
    let evaluation = &report.evaluation;
    let list = |sentences: &[String]| {
        sentences.iter().map(|sentence| format!("<li>{}</li>", encode_text(sentence))).collect::<String>()
    };
    let gallery = |title: &str, what: &str, worst_cases: &[WorstCase]| {
        let cards: String = worst_cases.iter().map(|worst_case| card(worst_case, crop(worst_case))).collect();
        format!(
            r#"<h2>{title}</h2><p>{}</p><div class="gallery">{cards}</div>"#,
            if worst_cases.is_empty() { "There are none." } else { what }
        )
    };
    let source = match evaluation.images_fitted_on {
        None if !evaluation.thresholds_held_out => "Each box is judged by a fit that didn't see its image.",
        None => "Each box is judged by a fit and a threshold that didn't see its image.",
        Some(_) => "The profile and its threshold were fixed beforehand.",
    };
    let groups = if evaluation.groups < evaluation.images {
        format!(", in {} groups", count(evaluation.groups as f64))
    } else {
        String::new()
    };
    let notes = if report.notes.is_empty() {
        String::new()
    } else {
        format!("<h2>While reading the files</h2><ul>{}</ul>", list(&report.notes))
    };
    format!(
        include_str!("article.html"),
        model = encode_text(&evaluation.model),
        boxes = count(evaluation.detections as f64),
        images = count(evaluation.images as f64) + " images" + &groups,
        source = source,
        summary = list(&report.summary),
        notes = notes,
        request = summary::request(evaluation.gate.request(), report.skin),
        before_and_after = tables::before_and_after(evaluation),
        plots = plots::all(evaluation, report.skin),
        levels = tables::levels(evaluation),
        classes = tables::classes(evaluation),
        methods = tables::methods(evaluation),
        worst_kept = gallery(
            "The worst kept boxes",
            "False boxes that the gate trusts most. Look for missing labels here. The box is solid, and the nearest label dashed.",
            &evaluation.worst_cases.worst_kept
        ),
        best_rejected = gallery(
            "The best rejected boxes",
            "Correct boxes that the gate removes, the best-fitting first.",
            &evaluation.worst_cases.best_rejected
        ),
    )
}

fn card(worst_case: &WorstCase, crop: Option<Crop>) -> String {
    let place = |bbox: BBox| {
        format!(
            r#"x="{:.1}" y="{:.1}" width="{:.1}" height="{:.1}""#,
            bbox.0[0],
            bbox.0[1],
            bbox.width(),
            bbox.height()
        )
    };
    let picture = crop.map(|crop| {
        format!(
            r#"<image href="{}" {} preserveAspectRatio="none"/>"#,
            encode_quoted_attribute(&crop.url),
            place(crop.area)
        )
    });
    let (truth, nearest) =
        worst_case.nearest.as_ref().map_or((String::new(), "no label near".into()), |(label, bbox)| {
            (
                format!(r#"<rect class="truth" {}/>"#, place(*bbox)),
                format!("label: {}, IoU {:.2}", encode_text(label), bbox.iou(worst_case.bbox)),
            )
        });
    let window = worst_case.window();
    format!(
        r#"<figure><svg viewBox="{:.1} {:.1} {side:.1} {side:.1}" role="img" aria-label="The box and the nearest label">{}{truth}<rect {}/></svg>
        <figcaption><b>{}</b><br>score {:.2}, risk {:.2}<br>{nearest}<br>image {}</figcaption></figure>"#,
        window.0[0],
        window.0[1],
        picture.unwrap_or_default(),
        place(worst_case.bbox),
        encode_text(&worst_case.label),
        worst_case.score,
        worst_case.risk,
        encode_text(&worst_case.image),
        side = window.width(),
    )
}
