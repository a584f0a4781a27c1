//! Reads a results file.

use std::collections::{BTreeMap, BTreeSet};

use leeway_core::bbox::BBox;
use leeway_core::json_scalar::Id;
use leeway_core::order;
use leeway_core::probability::entropy_bits;
use leeway_gate::candidate::Candidate;
use leeway_gate::profile::Profile;
use leeway_gate::profile::results_kind::ModelTag;

use super::coverage::MissingResults;
pub(super) use super::document::Document;
use super::fields::Fields;
use super::numbering::Vocabulary;
use super::provenance::{Provenance, Sources};
use crate::labels::{LabelError, MAX_IN_AN_IMAGE, are_shares, coco};

/// The most categories that a results file may have, and the labels that it is paired with.
pub(super) const MAX_CATEGORIES: usize = 5_000;

/// A results file's rows, checked.
#[derive(Clone, Debug)]
pub struct Results {
    pub(super) images: Vec<Image>,
    pub(super) categories: Vec<Category>,
    pub(super) rows: Vec<Row>,
    /// How many class scores each row has; 0 for none.
    pub(super) class_scores: usize,
    /// Whether each row has deviations.
    pub(super) deviations: bool,
    pub(super) sources: Sources,
    pub(super) missing: Option<MissingResults>,
    pub(super) notes: Vec<String>,
}

#[derive(Clone, Debug)]
pub(super) struct Image {
    pub id: Option<Id>,
    pub file: Option<String>,
    pub rows: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Category {
    pub id: Id,
    pub name: Option<String>,
}

#[derive(Clone, Debug)]
pub(super) struct Row {
    /// Its place in [`Results::images`].
    pub image: usize,
    /// Its class is its place in [`Results::categories`].
    pub candidate: Candidate,
}

impl Image {
    /// What messages call it.
    pub fn name(&self) -> String {
        self.id.as_ref().map(Id::to_string).or(self.file.clone()).unwrap_or_default()
    }
}

impl Results {
    /// Reads a list of rows, one row a line, or an object with them as its `annotations`.
    #[cfg_attr(target_family = "wasm", inline)]
    pub fn parse(json: &str) -> Result<Self, LabelError> {
        Self::of(&Document::parse(json)?)
    }

    /// Reads files, each given by its name and its text, as one. A shard may be empty, but no image may be in two.
    pub fn of_shards(shards: &[(&str, &str)]) -> Result<Self, LabelError> {
        let (mut whole, mut holders, mut models) = (Document::default(), BTreeMap::new(), Sources::default());
        let mut meanings: [BTreeMap<Id, String>; 2] = Default::default();
        for &(name, json) in shards {
            let named = |LabelError(why)| LabelError(format!("{name}: {why}"));
            let shard = Document::parse(json).map_err(named)?;
            if shards.len() == 1 {
                return Self::of(&shard).map_err(named);
            }
            let Self { images, categories, sources, .. } = Self::of(&shard).map_err(named)?;
            if sources.model.is_some() || !images.is_empty() {
                let provenance = sources.model.map(|model| Provenance { model, shard: None });
                models.add(provenance.as_ref()).map_err(|why| named(why.into()))?;
            }
            let files = shard.images.iter().filter_map(|image| Some((0, image.id.clone(), image.file_name.clone()?)));
            for (list, id, meaning) in files.chain(categories.into_iter().filter_map(|it| Some((1, it.id, it.name?)))) {
                if let Some(other) =
                    meanings[list].insert(id.clone(), meaning.clone()).filter(|other| *other != meaning)
                {
                    let advice = "the shards must number their images and categories as one file would";
                    return Err(named(LabelError(format!(
                        "id {id} is {meaning}, and in another shard {other}; {advice}"
                    ))));
                }
            }
            for Image { id, file, .. } in images {
                let image = file.clone().or(id.as_ref().map(Id::to_string)).unwrap_or_default();
                if let Some(other) = holders.insert((id, file), name) {
                    return Err(LabelError(format!(
                        "image {image} is in both {other} and {name}; give each shard once"
                    )));
                }
            }
            whole.annotations.extend(shard.annotations);
            whole.placeholders.extend(shard.placeholders);
            whole.images.extend(shard.images);
            let known: BTreeSet<Id> = whole.categories.iter().map(|category| category.id.clone()).collect();
            whole.categories.extend(shard.categories.into_iter().filter(|category| !known.contains(&category.id)));
        }
        Self::of(&whole)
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
    pub(super) fn of(document: &Document<'_>) -> Result<Self, LabelError> {
        let mut sources = Sources::default();
        document.placeholders.iter().try_for_each(|provenance| sources.add(Some(provenance)))?;
        let files: BTreeMap<&Id, &String> =
            order::map(document.images.iter().filter_map(|image| Some((&image.id, image.file_name.as_ref()?))));
        let listed = document
            .categories
            .iter()
            .map(|listed| Category { id: listed.id.clone(), name: Some(listed.name.clone()) });
        let (mut images, mut categories, mut image_places) = (Vec::new(), listed.collect::<Vec<_>>(), BTreeMap::new());
        let mut category_places: BTreeMap<Id, usize> =
            order::map(categories.iter().enumerate().map(|(place, category)| (category.id.clone(), place)));
        let mut rows = Vec::with_capacity(document.annotations.iter().filter(|raw| raw.get().contains("bbox")).count());
        for (place, raw) in document.annotations.iter().enumerate() {
            let fault = |what: String| LabelError(format!("row {} {what}", place + 1));
            let fields: Fields = serde_json::from_str(raw.get()).map_err(|why| {
                let why = why.to_string();
                fault(format!("is not a result: {}", why.rsplit_once(" at line ").map_or(&*why, |(what, _)| what)))
            })?;
            sources.add(fields.leeway.as_ref())?;
            let name = fields.image_id.as_ref().map(Id::to_string).or(fields.file_name.clone());
            let name = name.ok_or_else(|| fault("has no image_id".into()))?;
            let mut candidate = fields.candidate().map_err(|what| fault(format!("(image {name}) {what}")))?;
            let image = *image_places.entry((fields.image_id, fields.file_name)).or_insert_with_key(|(id, file)| {
                let file =
                    file.as_ref().or_else(|| files.get(id.as_ref()?).copied()).map(|file| file.replace('\\', "/"));
                images.push(Image { id: id.clone(), file, rows: 0 });
                images.len() - 1
            });
            images[image].rows += 1;
            if images[image].rows > MAX_IN_AN_IMAGE {
                return Err(LabelError(format!(
                    "image {name} has more than {MAX_IN_AN_IMAGE} results, the most that an image may have"
                )));
            }
            let id = fields.category_id.or_else(|| Some(fields.category_name.as_deref()?.into()));
            candidate.class = *category_places
                .entry(id.ok_or_else(|| fault("has no category_id".into()))?)
                .or_insert_with_key(|id| {
                    let name = fields.category_name;
                    // An id that is a word is a name.
                    categories.push(Category {
                        id: id.clone(),
                        name: name.or_else(|| matches!(id, Id::Text(_)).then(|| id.to_string())),
                    });
                    categories.len() - 1
                });
            rows.push(Row { image, candidate });
        }
        if categories.len() > MAX_CATEGORIES {
            return Err(LabelError(format!(
                "the results have {} categories, and may have {MAX_CATEGORIES}",
                categories.len()
            )));
        }
        if are_shares(rows.iter().map(|row| row.candidate.bbox)) {
            return Err(misread("shares of the image, from 0 to 1"));
        }
        Ok(Self {
            images,
            categories,
            rows,
            class_scores: 0,
            deviations: false,
            sources,
            missing: None,
            notes: Vec::new(),
        }
        .with_what_all_rows_have())
    }

    fn with_what_all_rows_have(mut self) -> Self {
        let candidates = || self.rows.iter().map(|row| &row.candidate);
        let length = candidates().next().map_or(0, |item| item.probabilities.len());
        let class_scores = if candidates().all(|item| item.probabilities.len() == length) { length } else { 0 };
        let deviations = candidates().all(|item| item.deviation_px.is_some());
        let partial = [
            ("class scores", class_scores == 0 && candidates().any(|item| !item.probabilities.is_empty())),
            ("deviations", !deviations && candidates().any(|item| item.deviation_px.is_some())),
        ];
        let partial = partial.into_iter().filter(|(_, is_partial)| *is_partial);
        self.notes
            .extend(partial.map(|(what, _)| format!("The rows don't all have the same {what}, so none are used.")));
        self.keep_only(class_scores, deviations);
        self
    }

    fn keep_only(&mut self, class_scores: usize, deviations: bool) {
        (self.class_scores, self.deviations) = (class_scores, deviations);
        for Row { candidate: item, .. } in &mut self.rows {
            item.deviation_px = item.deviation_px.filter(|_| deviations);
            if class_scores == 0 && !item.probabilities.is_empty() {
                (item.probabilities, item.signals) = (Vec::new(), Vec::new());
                item.entropy = entropy_bits(&[item.score, 1.0 - item.score]);
            }
        }
    }

    /// Leaves the rows with just what the profile was fitted on, and gives its classes; or says why they aren't of its kind.
    pub(super) fn conform(&mut self, profile: &Profile) -> Result<Vocabulary, LabelError> {
        let vocabulary = self.conform_but_for_ids(profile)?;
        vocabulary.check_ids(self)?;
        Ok(vocabulary)
    }

    /// The same where the caller may yet renumber the categories.
    pub(super) fn conform_but_for_ids(&mut self, profile: &Profile) -> Result<Vocabulary, LabelError> {
        let Some(kind) = &profile.results else {
            return Err(LabelError(format!(
                "the profile was fitted on {} itself, and reads what only that model gives; `leeway calibrate --detections` fits one for a results file",
                profile.model.name
            )));
        };
        self.sources.check_model(kind.model.as_ref())?;
        self.read_scores_as(kind, &profile.evidence.scores)?;
        let lacking = if kind.class_scores > 0 && kind.class_scores != self.class_scores {
            Some(format!("{} class scores", kind.class_scores))
        } else {
            (kind.deviations && !self.deviations).then(|| "deviations".into())
        };
        if let Some(what) = lacking.filter(|_| !self.rows.is_empty()) {
            return Err(LabelError(format!("the profile was fitted on rows with {what}, which these results lack")));
        }
        match self.rows.len() {
            _ if kind.large_boxes || !self.boxes().all(coco::reads_as_corners) => {}
            ..10 => {}
            10..50 => {
                self.notes.push(format!("Every box could be {CORNERS}; check that each is [left, top, width, height]."))
            }
            50.. => return Err(misread(CORNERS)),
        }
        self.keep_only(kind.class_scores, kind.deviations);
        Ok(Vocabulary {
            has_names: kind.has_names,
            classes: profile.evidence.classes.clone(),
            ids: order::map(kind.category_ids.iter().cloned()),
        })
    }

    fn boxes(&self) -> impl Iterator<Item = BBox> {
        self.rows.iter().map(|row| row.candidate.bbox)
    }
}

pub(super) const CORNERS: &str = "corners, [left, top, right, bottom]";

pub(super) fn misread(cause: &str) -> LabelError {
    LabelError(format!("the results' boxes look like {cause}; COCO's bbox is [left, top, width, height] in pixels"))
}
