//! Applies a profile to a results file, and writes its rows back.

use std::borrow::Cow;
use std::io;
use std::io::Write;

use leeway_core::bbox::BBox;
use leeway_core::order;
use leeway_core::runner::Runner;
use leeway_gate::boxes::JudgedBox;
use leeway_gate::candidate::Candidate;
use leeway_gate::profile::Profile;
use leeway_gate::profile::score_cut::{Adapted, CutEffect};
use leeway_gate::watch::SeenBox;
use leeway_gate::{Gate, GateWarning, Warning};

use super::document::Document;
use super::file::{ResultImage, Results};
use super::write::{Frame, Judged};
use crate::error::{LabelError, ResultsError};
use crate::notes::InputNote;

/// A results file's rows, each with what the profile and the gate say of it.
pub struct Filtered<'a> {
    rows: Vec<Judged<'a>>,
    frame: Frame<'a>,
    /// The boxes of each image that the profile covers, by falling score, for a running check across files.
    pub images: Vec<Vec<SeenBox>>,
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

/// Judges every row. A row that scores well under the profile's floor is rejected, since no labelled box was like it,
/// and it has no bearing on the others. A file that was cut at a higher score gets the [gate for that](Profile::adapted).
pub fn filter<'a>(
    json: &'a str,
    profile: &Profile,
    gate: &Gate,
    runner: &impl Runner,
) -> Result<Filtered<'a>, LabelError> {
    filter_sized(json, &|_| None, profile, gate, runner)
}

/// The same with the size of each image by its file's name, which boxes in shares of their image need. The size in the
/// results comes first, and last the one that all of the profile's images had. Such a box's error bars are in shares too.
#[cfg_attr(target_family = "wasm", inline)]
pub fn filter_sized<'a>(
    json: &'a str,
    size_of: &dyn Fn(&str) -> Option<[u32; 2]>,
    profile: &Profile,
    gate: &Gate,
    runner: &impl Runner,
) -> Result<Filtered<'a>, LabelError> {
    let document = Document::parse(json)?;
    let JudgedImages { images, answers, seen, sizes, gate, warnings, .. } =
        Results::of(&document, &runner.inner())?.judge(size_of, profile, gate, runner)?;
    let mut rows: Vec<Judged<'a>> = document.annotations.iter().map(|&raw| Judged { raw, answer: None }).collect();
    for ((image, answers), size) in images.iter().zip(&answers).zip(sizes) {
        let in_own_units = |edges: [f32; 4]| BBox(edges).scaled(size.map(|side| (side as f32).recip())).0;
        for (&(place, _), answer) in image.iter().zip(answers) {
            rows[place].answer = answer.map(|own| JudgedBox {
                sigma_px: in_own_units(own.sigma_px),
                margin_px: in_own_units(own.margin_px),
                ..own
            });
        }
    }
    Ok(Filtered { frame: Frame::of(json, document), rows, images: seen, gate, warnings })
}

/// A results file's rows, image by image.
pub(super) struct JudgedImages<'p> {
    /// Each row's place in the file and its box, by falling score.
    pub images: Vec<Vec<(usize, Candidate)>>,
    pub answers: Vec<Vec<Option<JudgedBox>>>,
    /// What the check for drift reads of them.
    pub seen: Vec<Vec<SeenBox>>,
    /// The factors by which each image's boxes were brought to pixels.
    pub sizes: Vec<[u32; 2]>,
    /// The profile and the gate, as a score cut leaves them.
    pub profile: Cow<'p, Profile>,
    pub gate: Gate,
    pub warnings: Vec<FilterWarning>,
}

impl Results {
    pub(super) fn judge<'p>(
        mut self,
        size_of: &dyn Fn(&str) -> Option<[u32; 2]>,
        profile: &'p Profile,
        gate: &Gate,
        runner: &impl Runner,
    ) -> Result<JudgedImages<'p>, ResultsError> {
        let vocabulary = self.conform(profile)?;
        vocabulary.check_ids(&self)?;
        let places = vocabulary.places(&self.categories);
        let sizes = self.bring_to_pixels(size_of, profile)?;
        let mut images: Vec<Vec<(usize, Candidate)>> =
            self.images.iter().map(|image| Vec::with_capacity(image.rows)).collect();
        for (place, row) in self.rows.into_iter().enumerate() {
            images[row.image].push((place, Candidate { class: places[row.candidate.class], ..row.candidate }));
        }
        images.iter_mut().for_each(|image| image.sort_by_cached_key(|row| order::falling(row.1.score)));
        let Adapted { profile, gate, cut } =
            profile.adapted(gate, images.iter().map(|image| image.iter().map(|row| &row.1)));
        if let Some(cut) = cut.as_ref().filter(|cut| matches!(cut.effect, CutEffect::Unbacked(_))) {
            return Err(ResultsError::UnbackedAfterCut(Box::new(cut.clone())));
        }
        let answers: Vec<Vec<Option<JudgedBox>>> = runner
            .each("images", &images, |image| profile.judge(&gate, image.iter().map(|row| row.1.clone()).collect()));
        let seen =
            images.iter().zip(&answers).map(|(image, answers)| SeenBox::among(image.iter().map(|row| &row.1), answers));
        let seen: Vec<Vec<SeenBox>> = seen.collect();
        let risks: Vec<Vec<f32>> = seen.iter().map(|image| image.iter().map(|item| item.risk).collect()).collect();
        let below = answers.iter().flatten().flatten().filter(|answer| answer.is_below_floor).count();

        let mut warnings: Vec<FilterWarning> = self.notes.into_iter().map(FilterWarning::Input).collect();
        warnings.extend(cut.clone().map(FilterWarning::of_gate));
        let is_by_cut = |warning: &GateWarning| cut.is_some() && matches!(warning, GateWarning::KeepsAll(_));
        warnings.extend(gate.warning().filter(|warning| !is_by_cut(warning)).map(FilterWarning::of_gate));
        if below > 0 {
            warnings.push(FilterWarning::BelowFloor { rows: below, floor: profile.own_score(profile.score_floor) });
        }
        let unjudged = answers.iter().flatten().filter(|answer| answer.is_none()).count();
        warnings.extend(gate.unjudged(unjudged).map(FilterWarning::of_gate));
        warnings.extend(profile.evidence.drift(&risks).map(FilterWarning::of_gate));
        Ok(JudgedImages { images, answers, seen, sizes, profile, gate, warnings })
    }

    /// Gives the factors by which each image's boxes were scaled, which are 1 where they were in pixels already.
    fn bring_to_pixels(
        &mut self,
        size_of: &dyn Fn(&str) -> Option<[u32; 2]>,
        profile: &Profile,
    ) -> Result<Vec<[u32; 2]>, ResultsError> {
        let fitted = profile.results.as_ref().and_then(|kind| kind.image_size);
        let size = |image: &ResultImage| match self.in_shares && image.rows > 0 {
            true => (image.size.or_else(|| size_of(image.file.as_ref()?)).or(fitted))
                .ok_or_else(|| ResultsError::NoImageSize { image: image.name() }),
            false => Ok([1; 2]),
        };
        let sizes: Vec<[u32; 2]> = self.images.iter().map(size).collect::<Result<_, _>>()?;
        if self.in_shares {
            self.rows.iter_mut().for_each(|row| row.scale(sizes[row.image]));
        }
        Ok(sizes)
    }
}

impl Filtered<'_> {
    /// How many rows are kept, and how many there are.
    pub fn counts(&self) -> [usize; 2] {
        [self.rows.iter().filter(|row| self.gate.passes(row.keep())).count(), self.rows.len()]
    }

    /// Writes the rows in the file's order and in its own shape: a JSON list, within the file's object if it has one.
    pub fn write(&self, out: &mut impl Write, kept_only: bool) -> io::Result<()> {
        let is_written = |row: &Judged<'_>| self.gate.passes(row.keep()) || !kept_only;
        self.frame.write(out, &self.rows, &is_written)
    }
}
