//! Reads a results file.

use std::collections::{BTreeMap, BTreeSet};

use leeway_core::bbox::BBox;
use leeway_core::json_scalar::Id;
use leeway_core::probability::entropy_bits;
use leeway_core::runner::{Quietly, Runner};
use leeway_gate::candidate::Candidate;
use leeway_gate::profile::results_kind::ModelTag;

use super::coverage::MissingResults;
use super::document::Document;
use super::provenance::{Provenance, Sources};
use super::rows::{self, Row};
use crate::error::{BoxFormat, InputName, ResultsError, RowFault};
use crate::labels::coco::CocoImage;
use crate::labels::{LabelError, MAX_IN_AN_IMAGE, are_shares, stem};
use crate::notes::InputNote;
use crate::numbering::Numbering;

/// The most categories that a results file may have, and the labels that it is paired with.
pub(super) const MAX_CATEGORIES: usize = 5_000;

/// No row with a box is shorter. Counting only longer ones keeps the memory for rows in proportion to the file.
const MIN_WHOLE_ROW_BYTES: usize = r#"{"bbox":[0,0,1,1],"score":1}"#.len();

/// A results file's rows, checked.
#[derive(Clone, Debug)]
pub struct Results {
    pub(super) images: Vec<ResultImage>,
    pub(super) categories: Vec<ResultCategory>,
    pub(super) rows: Vec<ParsedRow>,
    /// How many class scores each row has; 0 for none.
    pub(super) class_scores: usize,
    /// Whether each row has deviations.
    pub(super) deviations: bool,
    /// Whether the boxes are still in shares of their images.
    pub(super) in_shares: bool,
    /// Whether `images` has every image that the detector saw, and not only those with rows.
    pub(super) lists_all_images: bool,
    pub(super) sources: Sources,
    pub(super) missing: Option<MissingResults>,
    pub(super) notes: Vec<InputNote>,
}

#[derive(Clone, Debug)]
pub(super) struct ResultImage {
    pub id: Option<Id>,
    pub file: Option<String>,
    /// If the file states it.
    pub size: Option<[u32; 2]>,
    pub rows: usize,
}

#[derive(Clone, Debug)]
pub(super) struct ResultCategory {
    pub id: Id,
    pub name: Option<String>,
}

#[derive(Clone, Debug)]
pub(super) struct ParsedRow {
    /// Its place in [`Results::images`].
    pub image: usize,
    /// Its class is its place in [`Results::categories`].
    pub candidate: Candidate,
}

impl ResultImage {
    /// What messages call it.
    pub fn name(&self) -> String {
        self.id.as_ref().map(Id::to_string).or(self.file.clone()).unwrap_or_default()
    }
}

impl ParsedRow {
    /// From shares of an image of this size to its pixels, to a hundredth.
    pub fn scale(&mut self, size: [u32; 2]) {
        let factors = size.map(|side| side as f32);
        let item = &mut self.candidate;
        // Shares are saved to about six digits. Rounding gives back the boxes of the detector's other formats.
        item.bbox = BBox(item.bbox.scaled(factors).0.map(|edge| (edge * 100.0).round() / 100.0));
        item.deviation_px = item.deviation_px.map(|own| BBox(own).scaled(factors).0);
    }
}

impl Results {
    /// Reads a list of rows, one row a line, an object with them as its `annotations`, or MegaDetector's output.
    #[cfg_attr(target_family = "wasm", inline)]
    pub fn parse(json: &str) -> Result<Self, LabelError> {
        Self::parse_on(json, &Quietly)
    }

    /// The same, with the rows spread over a runner.
    pub(crate) fn parse_on(json: &str, runner: &impl Runner) -> Result<Self, LabelError> {
        Ok(Self::of(&Document::parse(json)?, &runner.inner())?)
    }

    /// Reads files, each given by its name and its text, as one. A shard may be empty, but no image may be in two.
    pub fn of_shards(shards: &[(&str, &str)], runner: &impl Runner) -> Result<Self, LabelError> {
        let runner = &runner.inner();
        let mut whole = Document::default();
        let mut holders = BTreeMap::new();
        let mut models = Sources::default();
        // What each image id stands for, and each category id.
        let mut meanings: [BTreeMap<Id, String>; 2] = Default::default();
        for (place, &(name, json)) in shards.iter().enumerate() {
            let named = |why: ResultsError| LabelError::from(why).within(InputName::File(name.into()));
            let shard = Document::parse(json).map_err(named)?;
            if shards.len() == 1 {
                return Self::of(&shard, runner).map_err(named);
            }
            let Self { images, categories, sources, .. } = Self::of(&shard, runner).map_err(named)?;
            if sources.model.is_some() || !images.is_empty() {
                let provenance = sources.model.map(|model| Provenance { model, shard: None });
                models.add(provenance.as_ref()).map_err(named)?;
            }
            let files = shard.images.iter().filter_map(|image| Some((0, image.id.clone(), image.file_name.clone()?)));
            for (list, id, meaning) in files.chain(categories.into_iter().filter_map(|it| Some((1, it.id, it.name?)))) {
                if let Some(other) =
                    meanings[list].insert(id.clone(), meaning.clone()).filter(|other| *other != meaning)
                {
                    return Err(named(ResultsError::ShardsDisagree { id, name: meaning, other }));
                }
            }
            for ResultImage { id, file, .. } in images {
                let image = file.clone().or(id.as_ref().map(Id::to_string)).unwrap_or_default();
                if let Some(other) = holders.insert((id, file), name) {
                    return Err(
                        ResultsError::ImageInTwoShards { image, first: other.into(), second: name.into() }.into()
                    );
                }
            }
            match (&mut whole.listed, shard.listed) {
                (Some(all), Some(own)) => all.extend(own),
                (None, own) if own.is_none() || place == 0 => whole.listed = own,
                _ => return Err(named(ResultsError::MixedFormats)),
            }
            whole.annotations.extend(shard.annotations);
            whole.placeholders.extend(shard.placeholders);
            whole.images.extend(shard.images);
            let known: BTreeSet<Id> = whole.categories.iter().map(|category| category.id.clone()).collect();
            whole.categories.extend(shard.categories.into_iter().filter(|category| !known.contains(&category.id)));
        }
        Ok(Self::of(&whole, runner)?)
    }

    /// Says what a labelled image with no row means. With `None` its objects count as missed, unless so many images have
    /// no row that the detector seems not to have been run on them, which is refused.
    pub fn with_missing(self, missing: Option<MissingResults>) -> Self {
        Self { missing, ..self }
    }

    /// The detector that the rows name, as Leeway's own do.
    pub fn model(&self) -> Option<&ModelTag> {
        self.sources.model.as_ref()
    }

    #[cfg_attr(target_family = "wasm", inline)]
    pub(super) fn of(document: &Document<'_>, runner: &impl Runner) -> Result<Self, ResultsError> {
        let mut sources = Sources::default();
        document.placeholders.iter().try_for_each(|provenance| sources.add(Some(provenance)))?;
        let known: BTreeMap<&Id, &CocoImage> = document.images.iter().map(|image| (&image.id, image)).collect();
        let listed = document
            .categories
            .iter()
            .map(|listed| ResultCategory { id: listed.id.clone(), name: Some(listed.name.clone()) });
        let mut categories: Vec<ResultCategory> = listed.collect();
        let mut images = Vec::new();
        let mut image_places = BTreeMap::new();
        let seen = || document.listed.iter().flatten().filter_map(|image| Some((image, image.rows?)));
        for (image, _) in seen() {
            if image_places.insert((None, Some(image.file.clone())), images.len()).is_some() {
                return Err(ResultsError::NotMegaDetector { reason: format!("{} is listed twice", image.file) });
            }
            images.push(ResultImage { id: None, file: Some(image.file.replace('\\', "/")), size: image.size, rows: 0 });
        }
        let mut in_shares = None;
        let mut category_places: BTreeMap<Id, usize> =
            categories.iter().enumerate().map(|(place, category)| (category.id.clone(), place)).collect();
        let mut rows = Vec::with_capacity(
            document.annotations.iter().filter(|raw| raw.get().len() >= MIN_WHOLE_ROW_BYTES).count(),
        );
        for (place, row) in rows::read(document, runner).enumerate() {
            let fault = |image, cause| ResultsError::AtRow { row: place + 1, image, cause };
            let Row { image: key, category_id, category_name, provenance, is_in_shares, candidate } =
                row.map_err(|cause| fault(None, cause))?;
            sources.add(provenance.as_deref())?;
            let name = || key.0.as_ref().map(Id::to_string).or(key.1.clone());
            if matches!(key, (None, None)) {
                return Err(fault(None, RowFault::NoImageId));
            }
            let mut candidate = candidate.map_err(|cause| fault(name(), cause))?;
            if *in_shares.get_or_insert(is_in_shares) != is_in_shares {
                return Err(ResultsError::MixedFormats);
            }
            let image = *image_places.entry(key).or_insert_with_key(|(id, file)| {
                let known = id.as_ref().and_then(|id| known.get(id));
                let file = file.as_ref().or_else(|| known?.file_name.as_ref()).map(|file| file.replace('\\', "/"));
                images.push(ResultImage {
                    id: id.clone(),
                    file,
                    size: known.and_then(|it| it.units().size()),
                    rows: 0,
                });
                images.len() - 1
            });
            images[image].rows += 1;
            if images[image].rows > MAX_IN_AN_IMAGE {
                return Err(ResultsError::TooManyRows { image: images[image].name(), max: MAX_IN_AN_IMAGE });
            }
            let id = category_id.or_else(|| Some(category_name.as_deref()?.into()));
            candidate.class = *category_places
                .entry(id.ok_or_else(|| fault(None, RowFault::NoCategoryId))?)
                .or_insert_with_key(|id| {
                    // An id that is a word is a name.
                    categories.push(ResultCategory {
                        id: id.clone(),
                        name: category_name.or_else(|| matches!(id, Id::Text(_)).then(|| id.to_string())),
                    });
                    categories.len() - 1
                });
            rows.push(ParsedRow { image, candidate });
        }
        if categories.len() > MAX_CATEGORIES {
            return Err(ResultsError::TooManyCategories { categories: categories.len(), max: MAX_CATEGORIES });
        }
        let in_shares = in_shares == Some(true);
        if !in_shares && are_shares(rows.iter().map(|row| row.candidate.bbox)) {
            return Err(ResultsError::ResultsBoxFormat { found: BoxFormat::Normalised });
        }
        let failed = document.listed.iter().flatten().filter(|image| image.rows.is_none()).count();
        Ok(Self {
            images,
            categories,
            rows,
            class_scores: 0,
            deviations: false,
            in_shares,
            lists_all_images: document.listed.is_some(),
            sources,
            missing: None,
            notes: Vec::from_iter((failed > 0).then_some(InputNote::DetectorFailed { count: failed })),
        }
        .with_what_all_rows_have())
    }

    /// How the results number their classes, if they look like Ultralytics'. Its `save_txt` counts from 0. Its
    /// `predictions.json` counts from 1, and gives each row its file's name, with that name's stem as the id.
    pub(super) fn ultralytics_numbering(&self) -> Option<Numbering> {
        let count_from = |first: i64| {
            self.categories.iter().all(|it| it.name.is_none() && matches!(it.id, Id::Whole(id) if id >= first))
        };
        let is_by_stem = |image: &ResultImage| {
            image.file.as_deref().is_some_and(|file| stem(file) != file && image.id == Some(stem(file).into()))
        };
        if self.in_shares {
            (!self.lists_all_images && count_from(0)).then_some(Numbering::From0)
        } else {
            (count_from(1) && self.images.iter().all(is_by_stem)).then_some(Numbering::From1)
        }
    }

    fn with_what_all_rows_have(mut self) -> Self {
        let candidates = || self.rows.iter().map(|row| &row.candidate);
        let length = candidates().next().map_or(0, |item| item.probabilities.len());
        let class_scores = if candidates().all(|item| item.probabilities.len() == length) { length } else { 0 };
        let deviations = candidates().all(|item| item.deviation_px.is_some());
        let partial = [
            (
                InputNote::UnevenClassScores,
                class_scores == 0 && candidates().any(|item| !item.probabilities.is_empty()),
            ),
            (InputNote::UnevenDeviations, !deviations && candidates().any(|item| item.deviation_px.is_some())),
        ];
        let partial = partial.into_iter().filter(|(_, is_partial)| *is_partial);
        self.notes.extend(partial.map(|(note, _)| note));
        self.keep_only(class_scores, deviations);
        self
    }

    /// Drops the class scores if their number is 0, and the deviations if they are not wanted.
    pub(super) fn keep_only(&mut self, class_scores: usize, deviations: bool) {
        self.class_scores = class_scores;
        self.deviations = deviations;
        for ParsedRow { candidate: item, .. } in &mut self.rows {
            item.deviation_px = item.deviation_px.filter(|_| deviations);
            if class_scores == 0 && !item.probabilities.is_empty() {
                (item.probabilities, item.signals) = (Vec::new(), Vec::new());
                item.entropy = entropy_bits(&[item.score, 1.0 - item.score]);
            }
        }
    }
}
