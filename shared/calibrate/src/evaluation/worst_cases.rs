//! The gate's worst mistakes, for a person to look at.

use leeway_core::bbox::BBox;
use serde::Serialize;

use crate::predictions::Assessed;

/// How many of each kind are shown.
const SHOWN: usize = 12;

/// One box.
#[derive(Clone, Debug, Serialize)]
pub struct WorstCase {
    /// Its image's file or id.
    pub image: String,
    /// Its class.
    pub label: String,
    /// The detector's confidence.
    pub score: f32,
    /// The gate's risk.
    pub risk: f32,
    /// Where it is.
    #[serde(rename = "box")]
    pub bbox: BBox,
    /// The class and box of the true object that it overlaps most, if any does by an IoU of 0.1.
    pub nearest: Option<(String, BBox)>,
}

impl WorstCase {
    /// A square of the image that holds the box and that object, with some room.
    pub fn window(&self) -> BBox {
        let other = self.nearest.as_ref().map_or(self.bbox, |nearest| nearest.1);
        let both = self.bbox.around(other);
        BBox::from_center(both.center(), [(1.3 * both.width().max(both.height())).max(48.0); 2])
    }
}

/// At the gate's first IoU level.
#[derive(Clone, Debug, Serialize)]
pub struct WorstCases {
    /// The false boxes that it keeps with the least risk.
    pub worst_kept: Vec<WorstCase>,
    /// The correct boxes that it rejects, by how well they fit.
    pub best_rejected: Vec<WorstCase>,
}

impl WorstCases {
    pub(super) fn pick<'a>(rows: impl Iterator<Item = Assessed<'a>> + Clone, classes: &[String], level: isize) -> Self {
        let first = |is_correct: bool, rank: fn(&Assessed<'_>) -> f32| {
            let mut best: Vec<Assessed<'_>> = Vec::new();
            for own in rows
                .clone()
                .filter(|own| own.is_kept != is_correct && own.row.verdict.is_correct(level) == Some(is_correct))
            {
                best.insert(best.partition_point(|other| rank(other) <= rank(&own)), own);
                best.truncate(SHOWN);
            }
            let worst_case = |Assessed { row, assessment, .. }: Assessed<'_>| WorstCase {
                image: row.example.origin.name.clone(),
                label: classes[row.candidate.class].clone(),
                score: row.candidate.score,
                risk: assessment.risk,
                bbox: row.candidate.bbox,
                nearest: row.example.nearest(row.index, 0.1).map(|object| (classes[object.class].clone(), object.bbox)),
            };
            best.into_iter().map(worst_case).collect()
        };
        Self {
            worst_kept: first(false, |own| own.assessment.risk),
            best_rejected: first(true, |own| {
                own.row.verdict.truth.map_or(0.0, |truth| -truth.iou(own.row.candidate.bbox))
            }),
        }
    }
}
