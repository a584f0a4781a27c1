//! Applies a profile to a results file, and writes its rows back.

use std::io;
use std::io::Write;

use leeway_core::order;
use leeway_core::runner::Runner;
use leeway_gate::boxes::JudgedBox;
use leeway_gate::candidate::Candidate;
use leeway_gate::detection::Interval;
use leeway_gate::profile::score_cut::{Adapted, CutEffect};
use leeway_gate::profile::{INTERVAL_LEVEL, Profile};
use leeway_gate::{Gate, GateWarning, Warning};
use serde::de::{Deserializer, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::document::Document;
use super::file::Results;
use crate::error::{LabelError, ResultsError};
use crate::notes::InputNote;

/// A results file's rows, each with what the profile and the gate say of it.
pub struct Filtered<'a> {
    rows: Vec<Judged<'a>>,
    /// The other fields of a file that has its rows as an object's `annotations`.
    around: Option<Vec<(String, &'a RawValue)>>,
    /// The gate that judged them, which a score cut may have changed.
    pub gate: Gate,
    /// What the user should know.
    pub warnings: Vec<FilterWarning>,
}

/// What a user should know of filtered results. `leeway-report` words it.
#[derive(Clone, Debug, PartialEq)]
pub enum FilterWarning {
    /// Something was assumed while the rows were read.
    Input(InputNote),
    /// The gate's guarantee is affected.
    Gate(Warning),
    /// Rows score well under any box that the profile was fitted on, and are rejected.
    BelowFloor {
        /// How many.
        rows: usize,
        /// The profile's lowest score.
        floor: f32,
    },
}

impl FilterWarning {
    fn of_gate(warning: impl Into<Warning>) -> Self {
        Self::Gate(warning.into())
    }
}

struct Judged<'a> {
    raw: &'a RawValue,
    /// `None` for a class that the profile's labels lack.
    answer: Option<JudgedBox>,
}

impl Judged<'_> {
    fn keep(&self) -> Option<bool> {
        self.answer.map(|answer| answer.keep)
    }
}

/// Judges every row. A row that scores well under the profile's floor is rejected, since no labelled box was like it,
/// and it has no bearing on the others. A file that was cut at a higher score gets the [gate for that](Profile::adapted).
pub fn filter<'a>(
    json: &'a str,
    profile: &Profile,
    gate: &Gate,
    runner: &impl Runner,
) -> Result<Filtered<'a>, LabelError> {
    let document = Document::parse(json)?;
    let mut results = Results::of(&document)?;
    let vocabulary = results.conform(profile)?;
    vocabulary.check_ids(&results)?;
    let places = vocabulary.places(&results.categories);
    let mut images: Vec<Vec<(usize, Candidate)>> =
        results.images.iter().map(|image| Vec::with_capacity(image.rows)).collect();
    for (place, row) in results.rows.into_iter().enumerate() {
        images[row.image].push((place, Candidate { class: places[row.candidate.class], ..row.candidate }));
    }
    images.iter_mut().for_each(|image| image.sort_by_cached_key(|row| order::falling(row.1.score)));
    let Adapted { profile, gate, cut } =
        profile.adapted(gate, images.iter().map(|image| image.iter().map(|row| &row.1)));
    if let Some(cut) = cut.as_ref().filter(|cut| matches!(cut.effect, CutEffect::Unbacked(_))) {
        return Err(ResultsError::UnbackedAfterCut(Box::new(cut.clone())).into());
    }
    let answers: Vec<Vec<Option<JudgedBox>>> =
        runner.each("images", &images, |image| profile.judge(&gate, image.iter().map(|row| row.1.clone()).collect()));
    let mut rows: Vec<Judged<'a>> = document.annotations.iter().map(|&raw| Judged { raw, answer: None }).collect();
    for (image, answers) in images.iter().zip(&answers) {
        image.iter().zip(answers).for_each(|(&(place, _), &answer)| rows[place].answer = answer);
    }
    let risks_of = |answers: &Vec<Option<JudgedBox>>| {
        answers.iter().flatten().filter(|answer| !answer.is_below_floor).map(|answer| answer.risk).collect()
    };
    let risks: Vec<Vec<f32>> = answers.iter().map(risks_of).collect();
    let below = answers.iter().flatten().flatten().filter(|answer| answer.is_below_floor).count();

    let mut warnings: Vec<FilterWarning> = results.notes.into_iter().map(FilterWarning::Input).collect();
    warnings.extend(cut.clone().map(FilterWarning::of_gate));
    let is_by_cut = |warning: &GateWarning| cut.is_some() && matches!(warning, GateWarning::KeepsAll(_));
    warnings.extend(gate.warning().filter(|warning| !is_by_cut(warning)).map(FilterWarning::of_gate));
    if below > 0 {
        warnings.push(FilterWarning::BelowFloor { rows: below, floor: profile.own_score(profile.score_floor) });
    }
    let unjudged = rows.iter().filter(|row| row.answer.is_none()).count();
    warnings.extend(gate.unjudged(unjudged).map(FilterWarning::of_gate));
    warnings.extend(profile.evidence.drift(&risks).map(FilterWarning::of_gate));
    let around =
        document.is_object.then(|| serde_json::Deserializer::from_str(json).deserialize_map(InOrder).ok()).flatten();
    Ok(Filtered { around, rows, gate, warnings })
}

impl Filtered<'_> {
    /// How many rows are kept, and how many there are.
    pub fn counts(&self) -> [usize; 2] {
        [self.rows.iter().filter(|row| self.gate.passes(row.keep())).count(), self.rows.len()]
    }

    /// Writes the rows as a JSON list in the file's order, within the file's own object if it has one.
    pub fn write(&self, out: &mut impl Write, kept_only: bool) -> io::Result<()> {
        if let Some(fields) = &self.around {
            out.write_all(b"{")?;
            for (name, value) in fields.iter().filter(|(name, _)| name != "annotations") {
                write!(out, "{}:{value},", serde_json::Value::from(name.as_str()))?;
            }
            out.write_all(b"\"annotations\":")?;
        }
        out.write_all(b"[")?;
        for (place, row) in self.rows.iter().filter(|row| self.gate.passes(row.keep()) || !kept_only).enumerate() {
            out.write_all(if place == 0 { b"\n" } else { b",\n" })?;
            serde_json::to_writer(&mut *out, row)?;
        }
        out.write_all(if self.around.is_some() { b"\n]}\n" } else { b"\n]\n" })
    }
}

/// The row's own fields stay as they were spelled, and Leeway's follow. A field of the user's that has the name of one
/// of Leeway's moves to `detector_NAME`.
impl Serialize for Judged<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        const OWN: [&str; 4] = ["risk", "keep", "sigma", "interval"];
        let fields = self.raw.deserialize_map(InOrder).map_err(serde::ser::Error::custom)?;
        let was_judged = OWN.iter().all(|own| fields.iter().any(|(name, _)| name == own));
        let mut map = serializer.serialize_map(None)?;
        for (name, value) in &fields {
            if !OWN.contains(&name.as_str()) {
                map.serialize_entry(name, value)?;
            } else if !was_judged {
                map.serialize_entry(&format!("detector_{name}"), value)?;
            }
        }
        map.serialize_entry("risk", &self.answer.map(|own| own.risk))?;
        map.serialize_entry("keep", &self.keep())?;
        map.serialize_entry("sigma", &self.answer.map(|own| own.sigma_px))?;
        let interval = self.answer.map(|own| Interval { level: INTERVAL_LEVEL, margin: own.margin_px });
        map.serialize_entry("interval", &interval)?;
        map.end()
    }
}

struct InOrder;

impl<'de> Visitor<'de> for InOrder {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
