//! Applies a profile to a results file, and writes its rows back.

use std::io;
use std::io::Write;

use leeway_core::order;
use leeway_core::runner::Runner;
use leeway_gate::candidate::{Candidate, Candidates};
use leeway_gate::detection::Interval;
use leeway_gate::profile::score_cut::{Adapted, CutEffect};
use leeway_gate::profile::{Assessment, INTERVAL_LEVEL, Profile};
use leeway_gate::{Gate, GateWarning};
use serde::de::{Deserializer, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::file::{Document, Results};
use crate::labels::LabelError;

/// A results file's rows, each with what the profile and the gate say of it.
pub struct Filtered<'a> {
    rows: Vec<Judged<'a>>,
    /// The other fields of a file that has its rows as an object's `annotations`.
    around: Option<Vec<(String, &'a RawValue)>>,
    gate: Gate,
    /// What the user should know, in sentences that hold none of their text.
    pub warnings: Vec<String>,
}

struct Judged<'a> {
    raw: &'a RawValue,
    /// This and `keep` are `None` for a class that the profile's labels lack.
    assessment: Option<Assessment>,
    keep: Option<bool>,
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
        return Err(LabelError(cut.to_string()));
    }
    let covered = |image: &[(usize, Candidate)]| image.partition_point(|(_, item)| profile.covers(item.score));
    let assessed: Vec<Vec<Assessment>> = runner.each("images", &images, |image| {
        let assess = |rows: &[(usize, Candidate)]| {
            profile.assess(&Candidates { size: None, items: rows.iter().map(|row| row.1.clone()).collect() })
        };
        let mut assessments = assess(&image[..covered(image)]);
        if assessments.len() < image.len() {
            assessments.extend(assess(image).drain(assessments.len()..));
        }
        assessments
    });
    let mut rows: Vec<(usize, Judged<'a>)> = Vec::with_capacity(document.annotations.len());
    let (mut below, mut risks) = (0, vec![Vec::new(); images.len()]);
    for ((image, assessments), risks) in images.iter().zip(&assessed).zip(&mut risks) {
        for ((place, item), &assessment) in image.iter().zip(assessments) {
            let assessment = profile.evidence.judges(item.class).then_some(assessment);
            let is_covered = profile.covers(item.score);
            below += usize::from(assessment.is_some() && !is_covered);
            risks.extend(assessment.filter(|_| is_covered).map(|own| own.risk));
            let keep = assessment.map(|own| is_covered && gate.keeps(&vocabulary.classes[item.class], own.risk));
            rows.push((*place, Judged { raw: document.annotations[*place], assessment, keep }));
        }
    }
    rows.sort_by_cached_key(|row| row.0);
    let mut warnings = results.notes;
    warnings.extend(cut.as_ref().map(ToString::to_string));
    let is_by_cut = |warning: &GateWarning| cut.is_some() && matches!(warning, GateWarning::KeepsAll(_));
    warnings.extend(gate.warning().filter(|warning| !is_by_cut(warning)).map(|warning| warning.to_string()));
    if below > 0 {
        warnings.push(format!(
            "{below} rows score well under {}, the lowest score that the profile was fitted on, and are rejected.",
            profile.own_score(profile.score_floor)
        ));
    }
    let unjudged = rows.iter().filter(|row| row.1.keep.is_none()).count();
    warnings.extend(gate.unjudged(unjudged).map(|unjudged| unjudged.to_string()));
    warnings.extend(profile.evidence.drift(&risks).map(|drift| drift.to_string()));
    let around =
        document.is_object.then(|| serde_json::Deserializer::from_str(json).deserialize_map(InOrder).ok()).flatten();
    Ok(Filtered { around, rows: rows.into_iter().map(|row| row.1).collect(), gate, warnings })
}

impl Filtered<'_> {
    /// How many rows are kept, and how many there are.
    pub fn counts(&self) -> [usize; 2] {
        [self.rows.iter().filter(|row| self.gate.passes(row.keep)).count(), self.rows.len()]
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
        for (place, row) in self.rows.iter().filter(|row| self.gate.passes(row.keep) || !kept_only).enumerate() {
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
        map.serialize_entry("risk", &self.assessment.map(|own| own.risk))?;
        map.serialize_entry("keep", &self.keep)?;
        map.serialize_entry("sigma", &self.assessment.map(|own| own.sigma_px))?;
        let interval = self.assessment.map(|own| Interval { level: INTERVAL_LEVEL, margin: own.margin_px });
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
