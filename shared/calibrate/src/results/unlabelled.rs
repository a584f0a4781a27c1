//! Judges results on images that have no labels, and gathers them image by image, blank ones too.

use std::borrow::Cow;

use leeway_core::json_scalar::Id;
use leeway_core::runner::Runner;
use leeway_gate::boxes::JudgedBox;
use leeway_gate::candidate::Candidate;
use leeway_gate::detection::{Detection, Detections, Interval, Uncertainty};
use leeway_gate::profile::{INTERVAL_LEVEL, Profile};
use leeway_gate::{Evidence, Gate};
use serde::Deserialize;

use super::coverage::MissingResults;
use super::file::{ResultImage, Results};
use super::filter::{FilterWarning, JudgedImages};
use super::images;
use crate::error::without_position;
use crate::labels::coco::CocoImage;
use crate::labels::{LabelledImage, Units};
use crate::notes::InputNote;
use crate::triage::TriageError;

/// Fewer images with no result than this are never taken for a gap in the run.
const MIN_BLANK: usize = 10;
/// A gap has more than this many times the labelled images' odds of being blank.
const MAX_BLANK_ODDS_RATIO: f64 = 3.0;

/// An image that may have no row.
#[derive(Clone, Debug)]
pub struct ListedImage {
    /// COCO's id.
    pub id: Option<Id>,
    /// Its path within its folder; empty if it isn't known.
    pub file: String,
    /// Its width and height.
    pub size: Option<[u32; 2]>,
}

impl ListedImage {
    /// The `images` of a COCO file, whatever else it holds.
    pub fn all_in(json: &str) -> Result<Vec<Self>, TriageError> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object with images")]
        struct ImageInfo {
            images: Vec<CocoImage>,
        }
        let info: ImageInfo =
            serde_json::from_str(json).map_err(|why| TriageError::NoImageList { reason: without_position(&why) })?;
        let listed = |image: CocoImage| Self {
            size: image.units().size(),
            file: image.file_name.unwrap_or_default().replace('\\', "/"),
            id: Some(image.id),
        };
        Ok(info.images.into_iter().map(listed).collect())
    }

    fn of(image: &ResultImage) -> Self {
        Self { id: image.id.clone(), file: image.file.clone().unwrap_or_default(), size: image.size }
    }

    fn as_labelled(&self) -> LabelledImage {
        LabelledImage {
            id: self.id.clone(),
            ..LabelledImage::new(self.file.clone(), Units::Pixels(self.size), Vec::new())
        }
    }
}

/// A results file's images, judged.
pub struct JudgedBatch<'a> {
    /// Each image's boxes, whose scores are from 0 to 1. Its size is 0 by 0 if it isn't known. Rows that score well under
    /// the profile's floor are left out.
    pub images: Vec<Detections>,
    /// Each one's id in the list or in the results.
    pub ids: Vec<Option<Id>>,
    /// The profile that judged them, which a score cut may have changed.
    pub profile: Cow<'a, Profile>,
    /// Its gate, likewise.
    pub gate: Gate,
    /// What the user should know.
    pub warnings: Vec<FilterWarning>,
}

/// Judges the rows as [`filter`](super::filter()) does. With `listed`, the batch is those images, and
/// [`Results::with_missing`] says what one with no row means. Otherwise it is the images that the results name.
pub fn judge_unlabelled<'a>(
    mut results: Results,
    listed: Option<&[ListedImage]>,
    profile: &'a Profile,
    gate: &Gate,
    runner: &impl Runner,
) -> Result<JudgedBatch<'a>, TriageError> {
    let named: Vec<ListedImage> = results.images.iter().map(ListedImage::of).collect();
    let places = match listed {
        Some(listed) if !named.is_empty() => pair(&results.images, listed)?,
        _ => (0..named.len()).map(Some).collect(),
    };
    let listed = listed.unwrap_or(&named);
    let mut sources = vec![None; listed.len()];
    let mut strays = 0;
    for (source, (image, place)) in results.images.iter_mut().zip(places).enumerate() {
        match place {
            Some(place) => {
                image.size = listed[place].size.or(image.size);
                sources[place] = Some(source);
            }
            None => strays += image.rows,
        }
    }
    let all_rows = results.rows.len();
    let missing = results.missing.or(results.lists_all_images.then_some(MissingResults::Skip));
    let absent = sources.iter().filter(|source| source.is_none()).count();
    if absent > 0 && missing != Some(MissingResults::Skip) {
        results.sources.check_complete()?;
    }

    let JudgedImages { images, answers, profile, gate, mut warnings, .. } =
        results.judge(&|_| None, profile, gate, runner)?;
    let notes = [
        (strays > 0).then_some(InputNote::ResultsWithoutImage { count: strays, all: all_rows }),
        (absent > 0 && missing == Some(MissingResults::Skip))
            .then_some(InputNote::UnseenImagesSkipped { count: absent, all: listed.len() }),
    ];
    warnings.extend(notes.into_iter().flatten().map(FilterWarning::Input));
    if let Some(place) = sources.iter().position(Option::is_none).filter(|_| missing.is_none()) {
        check_blank_share(absent, listed, place, &profile.evidence)?;
    }

    let mut batch = JudgedBatch { images: Vec::new(), ids: Vec::new(), profile, gate, warnings };
    for (image, source) in
        listed.iter().zip(sources).filter(|(_, source)| source.is_some() || missing != Some(MissingResults::Skip))
    {
        let own = source.map(|source| &named[source]);
        let rows = source.into_iter().flat_map(|source| images[source].iter().zip(&answers[source]));
        let rows = rows.filter_map(|((_, item), &answer)| detection(item, answer, &batch.profile));
        let [width, height] = image.size.or(own.and_then(|own| own.size)).unwrap_or_default();
        let found = Detections {
            views: None,
            image: Some(image.as_labelled().name()),
            width,
            height,
            model: batch.profile.model.name.clone(),
            device: String::new(),
            gate: Some(batch.gate.clone()),
            detections: rows.collect(),
        };
        batch.images.push(found);
        batch.ids.push(image.id.clone().or_else(|| own?.id.clone()));
    }
    Ok(batch)
}

/// With no labels, no boxes can choose between two ways to pair the images. So one must pair more than any other.
fn pair(images: &[ResultImage], listed: &[ListedImage]) -> Result<images::Places, TriageError> {
    let listed: Vec<LabelledImage> = listed.iter().map(ListedImage::as_labelled).collect();
    let paired = |places: &images::Places| places.iter().flatten().count();
    let mut pairings = images::pairings(images, &listed)?;
    let most = pairings.iter().map(paired).max();
    pairings.retain(|places| Some(paired(places)) == most);
    pairings.dedup();
    pairings.pop().filter(|_| pairings.is_empty()).ok_or(TriageError::AmbiguousIds)
}

/// An image that the detector never saw looks like one in which it found nothing, and must not be accepted as empty.
fn check_blank_share(
    blank: usize,
    listed: &[ListedImage],
    example: usize,
    evidence: &Evidence,
) -> Result<(), TriageError> {
    let with_boxes = evidence.rows.chunk_by(|a, b| a.image == b.image).count();
    let labelled_blank = evidence.images.saturating_sub(with_boxes) as f64;
    let expected = (listed.len() - blank) as f64 * (labelled_blank + 1.0) / with_boxes.max(1) as f64;
    if blank as f64 > MIN_BLANK as f64 + MAX_BLANK_ODDS_RATIO * expected {
        return Err(TriageError::TooManyBlank {
            blank,
            all: listed.len(),
            expected: labelled_blank / evidence.images as f64,
            example: listed[example].as_labelled().name(),
        });
    }
    Ok(())
}

/// `None` under the profile's floor, and for a category that the profile has no name for.
fn detection(item: &Candidate, answer: Option<JudgedBox>, profile: &Profile) -> Option<Detection> {
    Some(Detection {
        label: profile.evidence.classes.get(item.class).filter(|_| profile.covers(item.score))?.clone(),
        score: item.score,
        bbox: item.bbox,
        sigma: answer.map(|own| own.sigma_px),
        interval: answer.map(|own| Interval { level: INTERVAL_LEVEL, margin: own.margin_px }),
        uncertainty: Uncertainty { entropy: item.entropy, aleatoric: None },
        risk: answer.map(|own| own.risk),
        keep: answer.map(|own| own.keep),
    })
}
