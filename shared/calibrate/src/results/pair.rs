//! Pairs results with labels, image by image and class by class, and matches their boxes.

use leeway_core::order;
use leeway_core::runner::Runner;
use leeway_gate::candidate::{Candidate, Candidates, ModelIdentity};
use leeway_gate::profile::Profile;
use leeway_gate::profile::results_kind::{Fingerprints, ResultsKind};

use super::coverage::{self, MissingResults};
use super::file::{MAX_CATEGORIES, ParsedRow, ResultCategory, Results};
use super::fingerprint::Recogniser;
use super::images;
use super::overlaps::ClassOverlaps;
use super::vocabulary::{Pairing, Vocabulary};
use crate::corpus::{Corpus, Example, Origin, Subject};
use crate::error::ResultsError;
use crate::labels::coco::reads_as_corners;
use crate::labels::{ClassMatch, LabelError, LabelledImage, Labels, Object};
use crate::notes::InputNote;
use crate::numbering::Numbering;

/// Judges results against labels, to fit a profile. `sizes` has the labelled images' sizes, as far as they are known.
pub fn for_fitting(
    mut results: Results,
    labels: &Labels,
    sizes: &[[u32; 2]],
    pairing: &Pairing,
    runner: &impl Runner,
) -> Result<(Corpus, Subject), LabelError> {
    let logits = results.read_scores()?;
    let model = results.model().cloned();
    let score_floor = results.rows.iter().map(|row| row.candidate.score).fold(1.0, f32::min);
    let Results { class_scores, deviations, .. } = results;
    let large_boxes = results.rows.iter().all(|row| reads_as_corners(row.candidate.bbox));
    let usual = results.ultralytics_numbering();
    let runner = &runner.inner();
    let paired = Paired::new(results, labels, sizes, runner)?;
    let (mut vocabulary, note) = Vocabulary::choose(&paired.categories, labels, &paired.overlaps, pairing, usual)?;
    if usual == Some(Numbering::From0) {
        vocabulary.count_from_0();
    }
    let image_sizes = || (0..labels.images.len()).map(|place| size_of(place, labels, sizes));
    let image_size = image_sizes().next().flatten().filter(|&first| image_sizes().all(|size| size == Some(first)));
    let (mut corpus, mut fingerprints) =
        paired.judge(&vocabulary, labels, pairing, &|image| image.0.clone(), runner)?;
    fingerprints.sort();
    corpus.notes.extend(note);
    let kind = ResultsKind {
        has_names: vocabulary.has_names,
        category_ids: vocabulary.ids.into_iter().collect(),
        class_scores,
        deviations,
        large_boxes,
        logits,
        model,
        fingerprints,
        image_size,
    };
    let model = ModelIdentity {
        name: "a results file".into(),
        weights: String::new(),
        preprocessing: "results signals 1".into(),
    };
    Ok((corpus, Subject { model, score_floor, passes: 0, second_look: None, results: Some(kind), center_class: None }))
}

/// Judges results against labels, to measure a profile.
pub fn for_measuring(
    mut results: Results,
    labels: &Labels,
    sizes: &[[u32; 2]],
    pairing: &Pairing,
    profile: &Profile,
    runner: &impl Runner,
) -> Result<Corpus, LabelError> {
    let vocabulary = results.conform(profile)?.renumbered(&results, labels, pairing)?;
    let all = results.rows.len();
    results.rows.retain(|row| profile.covers(row.candidate.score));
    let below_floor = all - results.rows.len();
    let fitted = Recogniser::new(profile.results.as_ref().map_or(&[], |kind| &kind.fingerprints));
    let runner = &runner.inner();
    let paired = Paired::new(results, labels, sizes, runner)?;
    let (corpus, _) = paired.judge(&vocabulary, labels, pairing, &|image| fitted.fingerprint(image), runner)?;
    Ok(Corpus { below_floor, ..corpus })
}

impl Results {
    /// Whether any row is of one of the `others`, which are images beside the labelled ones.
    pub fn has_rows_on(&self, others: &[LabelledImage], labelled: &[LabelledImage]) -> bool {
        let is_other = |place: &usize| *place < others.len();
        !others.is_empty()
            && images::pairings(&self.images, &[others, labelled].concat())
                .is_ok_and(|pairings| pairings.iter().all(|places| places.iter().flatten().any(is_other)))
    }
}

/// A labelled image's size, as it is on disk or else as the labels state it.
fn size_of(place: usize, labels: &Labels, sizes: &[[u32; 2]]) -> Option<[u32; 2]> {
    sizes.get(place).copied().or(labels.images[place].units.size())
}

/// Each labelled image's boxes, whose classes are still places among `categories`, and its objects.
struct Paired {
    categories: Vec<ResultCategory>,
    images: Vec<(Vec<Candidate>, Vec<Object>)>,
    overlaps: ClassOverlaps,
    /// For each image, whether it is left out, since the detector wasn't run on it.
    skipped: Vec<bool>,
    notes: Vec<InputNote>,
}

impl Paired {
    fn new(results: Results, labels: &Labels, sizes: &[[u32; 2]], runner: &impl Runner) -> Result<Self, LabelError> {
        if results.rows.is_empty() {
            return Err(ResultsError::NoRows.into());
        }
        if labels.classes.len() > MAX_CATEGORIES {
            return Err(
                ResultsError::TooManyLabelCategories { categories: labels.classes.len(), max: MAX_CATEGORIES }.into()
            );
        }
        let objects = labels
            .images
            .iter()
            .enumerate()
            .map(|(place, image)| Ok((Vec::new(), image.in_pixels(sizes.get(place).copied())?)));
        let mut images: Vec<(Vec<Candidate>, Vec<Object>)> = objects.collect::<Result<_, LabelError>>()?;
        // Numeric file names can pass for ids and ids for them, so the boxes decide.
        let size = |image: usize, place: usize| size_of(place, labels, sizes).or(results.images[image].size);
        let on_objects = |places: &images::Places| {
            let best_iou = |row: &ParsedRow| {
                let place = places[row.image]?;
                let factors = if results.in_shares { size(row.image, place)? } else { [1; 2] };
                let bbox = row.candidate.bbox.scaled(factors.map(|side| side as f32));
                images[place].1.iter().map(|object| f64::from(object.bbox.iou(bbox))).reduce(f64::max)
            };
            results.rows.iter().filter_map(best_iou).sum::<f64>() as i32
        };
        let mut pairings = images::pairings(&results.images, &labels.images)?;
        pairings.sort_by_cached_key(|places| -on_objects(places));
        let places = pairings.swap_remove(0);
        for (image, place) in results.images.iter().zip(&places) {
            place.iter().for_each(|&place| images[place].0.reserve_exact(image.rows));
        }
        let total = results.rows.len();
        let mut unknown = 0;
        let mut notes = results.notes;
        notes.extend_from_slice(&labels.notes);
        for mut row in results.rows {
            let Some(place) = places[row.image] else {
                unknown += 1;
                continue;
            };
            if results.in_shares {
                let unknown_size = || ResultsError::NoImageSize { image: labels.images[place].name() };
                row.scale(size(row.image, place).ok_or_else(unknown_size)?);
            }
            images[place].0.push(row.candidate);
        }
        if unknown > 0 {
            notes.push(InputNote::ResultsWithoutLabels { count: unknown, all: total });
        }
        let images = runner.map("images", images, |(mut items, objects)| {
            items.sort_by_cached_key(|item| order::falling(item.score));
            (items, objects)
        });
        let overlaps = ClassOverlaps::count(&images)?;
        let all = images.len();
        let mut is_missing: Vec<bool> = vec![true; all];
        for &place in places.iter().flatten() {
            is_missing[place] = images[place].0.is_empty() && !results.lists_all_images;
        }
        let empty = is_missing.iter().filter(|&&is_missing| is_missing).count();
        let skips = results.missing.map_or(results.lists_all_images, |missing| missing == MissingResults::Skip);
        if empty > 0 && skips {
            notes.push(InputNote::NoResultsSkipped { count: empty, all });
        } else if empty > 0 {
            results.sources.check_complete()?;
            if results.missing.is_none()
                && let Some(place) = coverage::gap(&images, &overlaps.found_labels())
            {
                return Err(ResultsError::PartialResults { empty, all, example: labels.images[place].name() }.into());
            }
            notes.extend((10 * empty > all).then_some(InputNote::NoResultsMissed { count: empty, all }));
        }
        let skipped = if skips { is_missing } else { vec![false; all] };
        Ok(Self { overlaps, categories: results.categories, images, skipped, notes })
    }

    /// Also gives each image's hashes, of which `choose` takes the one that it goes by.
    fn judge(
        mut self,
        vocabulary: &Vocabulary,
        labels: &Labels,
        pairing: &Pairing,
        choose: &(dyn Fn(&Fingerprints) -> String + Sync),
        runner: &impl Runner,
    ) -> Result<(Corpus, Vec<Fingerprints>), LabelError> {
        let classes = vocabulary.classes.clone();
        let matched = ClassMatch::new(&labels.classes, &classes, vocabulary.class_finder(), &pairing.class_map)?;
        let places = vocabulary.places(&self.categories);
        self.overlaps.check_classes(&places, &matched, &self.categories, labels)?;
        self.notes.extend(matched.notes(&labels.classes, &classes)?);
        let images = self.images.into_iter().zip(&labels.images);
        let images = images.zip(self.skipped).filter(|(_, is_skipped)| !is_skipped).map(|(image, _)| image);
        let judged = runner.map("images", images.collect(), |((mut items, objects), image)| {
            let true_boxes = Vec::from_iter(objects.iter().map(|object| object.bbox));
            let fingerprints = Fingerprints::new(&items, &true_boxes, &image.name());
            items.iter_mut().for_each(|item| item.class = places[item.class]);
            let origin = Origin::new(image, choose(&fingerprints));
            let (found, objects) = (Candidates { size: None, items }, matched.translate(&objects));
            (Example::matched(origin, found, objects, &matched.labelled, pairing.matching), fingerprints)
        });
        let (mut examples, fingerprints): (Vec<Example>, _) = judged.into_iter().unzip();
        // The fit then doesn't depend on the order of either file.
        examples.sort_by(|a, b| a.origin.fingerprint.cmp(&b.origin.fingerprint));
        let mut corpus = Corpus {
            examples,
            classes,
            unjudged: matched.unjudged(),
            matching: pairing.matching,
            notes: self.notes,
            below_floor: 0,
        };
        corpus.set_aside_unannotated();
        Ok((corpus, fingerprints))
    }
}
