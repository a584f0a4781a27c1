//! Parses a document's rows on all cores, a batch at a time, so that few are held beside the results that they become.

use leeway_core::json_scalar::Id;
use leeway_core::runner::Runner;
use leeway_gate::candidate::Candidate;

use super::document::Document;
use super::fields::Fields;
use super::provenance::Provenance;
use crate::error::{RowFault, without_position};

const ROWS_IN_A_JOB: usize = 256;
const ROWS_IN_A_BATCH: usize = 32 * ROWS_IN_A_JOB;

/// What a row says, before its image and its class are numbered.
pub(super) struct Row {
    /// Its image's id and file.
    pub image: (Option<Id>, Option<String>),
    pub category_id: Option<Id>,
    pub category_name: Option<String>,
    pub provenance: Option<Box<Provenance>>,
    pub is_in_shares: bool,
    pub candidate: Result<Candidate, RowFault>,
}

/// In the file's order.
pub(super) fn read(document: &Document<'_>, runner: &impl Runner) -> impl Iterator<Item = Result<Row, RowFault>> {
    let listed = document.listed.iter().flatten();
    let owners = Vec::from_iter(listed.flat_map(|image| std::iter::repeat_n(image, image.rows.unwrap_or(0))));
    let count = document.annotations.len();
    let batches = (0..count).step_by(ROWS_IN_A_BATCH).flat_map(move |first| {
        let row = |place: usize| {
            let raw = document.annotations[place];
            let fields = owners.get(place).map_or_else(|| serde_json::from_str(raw.get()), |image| image.fields(raw));
            fields.map(Row::of).map_err(|why| RowFault::NotAResult { reason: without_position(&why) })
        };
        runner.run("rows", (count - first).min(ROWS_IN_A_BATCH).div_ceil(ROWS_IN_A_JOB), |job| {
            let start = first + job * ROWS_IN_A_JOB;
            Vec::from_iter((start..count.min(start + ROWS_IN_A_JOB)).map(row))
        })
    });
    batches.flatten()
}

impl Row {
    fn of(fields: Fields) -> Self {
        Self {
            candidate: fields.candidate(),
            is_in_shares: fields.is_in_shares(),
            image: (fields.image_id, fields.file_name),
            category_id: fields.category_id,
            category_name: fields.category_name,
            provenance: fields.leeway,
        }
    }
}
