//! A detector known only by its results file: COCO's rows of an image, a class, a box and a score.

mod fields;
mod file;
mod filter;
mod images;
mod numbering;
mod overlaps;

use serde::{Deserialize, Serialize};

use self::file::MOST_CATEGORIES;
pub use self::file::Results;
pub use self::filter::{Filtered, filter};
pub use self::numbering::Numbering;
use self::numbering::Vocabulary;
use self::overlaps::Overlaps;
use crate::calibrate::{Corpus, Example, Origin, Subject};
use crate::candidate::{Candidate, Candidates, ModelIdentity};
use crate::labels::coco::reads_as_corners;
use crate::labels::{ClassMap, ClassMatch, Id, LabelError, Labels, Object};
use crate::matching::Matching;
use crate::order;
use crate::profile::Profile;

/// What a profile must know of the results file that it was fitted on, to read the next one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResultsKind {
    /// Each category id, with its place among the profile's classes.
    pub(crate) category_ids: Vec<(Id, usize)>,
    /// Whether the rows named their classes, which then count for more than ids.
    pub(crate) has_names: bool,
    /// How many class scores a row had; 0 for none.
    pub(crate) class_scores: usize,
    /// Whether the rows had deviations.
    pub(crate) deviations: bool,
    /// Whether all of its boxes were so large that they could pass for corners.
    pub(crate) large_boxes: bool,
}

/// How results are paired with labels.
#[derive(Clone, Debug, Default)]
pub struct Pairing {
    /// What the category ids count; `None` for the labels' own ids.
    pub numbering: Option<Numbering>,
    /// Names that differ.
    pub class_map: ClassMap,
    /// Of boxes with objects.
    pub matching: Matching,
}

/// Judges results against labels, to fit a profile. `sizes` has each labelled image's size, or is empty.
pub fn for_fitting(
    results: Results,
    labels: &Labels,
    sizes: &[[u32; 2]],
    pairing: &Pairing,
) -> Result<(Corpus, Subject), LabelError> {
    let score_floor = results.rows.iter().map(|row| row.candidate.score).fold(1.0, f32::min);
    let (class_scores, deviations) = (results.class_scores, results.deviations);
    let large_boxes = results.rows.iter().all(|row| reads_as_corners(row.candidate.bbox));
    let paired = Paired::new(results, labels, sizes)?;
    let (vocabulary, note) = Vocabulary::choose(&paired.categories, labels, &paired.overlaps, pairing)?;
    let mut corpus = paired.judge(&vocabulary, labels, pairing)?;
    corpus.notes.extend(note);
    let kind = ResultsKind {
        has_names: vocabulary.has_names,
        category_ids: vocabulary.ids.into_iter().collect(),
        class_scores,
        deviations,
        large_boxes,
    };
    let model = ModelIdentity {
        name: "a results file".into(),
        weights: String::new(),
        preprocessing: "results signals 1".into(),
    };
    Ok((corpus, Subject { model, score_floor, passes: 0, results: Some(kind) }))
}

/// Judges results against labels, to measure a profile.
pub fn for_measuring(
    mut results: Results,
    labels: &Labels,
    sizes: &[[u32; 2]],
    pairing: &Pairing,
    profile: &Profile,
) -> Result<Corpus, LabelError> {
    let vocabulary = results.conform(profile)?;
    let all = results.rows.len();
    results.rows.retain(|row| profile.covers(row.candidate.score));
    let below_floor = all - results.rows.len();
    Ok(Corpus { below_floor, ..Paired::new(results, labels, sizes)?.judge(&vocabulary, labels, pairing)? })
}

/// Each labelled image's boxes, whose classes are still places among `categories`, and its objects.
struct Paired {
    categories: Vec<file::Category>,
    images: Vec<(Vec<Candidate>, Vec<Object>)>,
    overlaps: Overlaps,
    notes: Vec<String>,
}

impl Paired {
    fn new(results: Results, labels: &Labels, sizes: &[[u32; 2]]) -> Result<Self, LabelError> {
        if labels.classes.len() > MOST_CATEGORIES {
            let count = labels.classes.len();
            return Err(LabelError(format!(
                "the labels have {count} categories, and with results may have {MOST_CATEGORIES}"
            )));
        }
        let objects = labels
            .images
            .iter()
            .enumerate()
            .map(|(place, image)| Ok((Vec::new(), image.in_pixels(sizes.get(place).copied())?)));
        let mut images: Vec<(Vec<Candidate>, Vec<Object>)> = objects.collect::<Result<_, LabelError>>()?;
        // Numeric file names can pass for ids and ids for them, so the boxes decide.
        let on_objects = |places: &images::Places| {
            let rows = results.rows.iter().filter_map(|row| Some((row.candidate.bbox, &images[places[row.image]?].1)));
            rows.flat_map(|(bbox, objects)| {
                objects.iter().map(|object| f64::from(object.bbox.iou(bbox))).reduce(f64::max)
            })
            .sum::<f64>() as i32
        };
        let mut pairings = images::pairings(&results.images, &labels.images)?;
        pairings.sort_by_cached_key(|places| -on_objects(places));
        let places = pairings.swap_remove(0);
        for (image, place) in results.images.iter().zip(&places) {
            place.iter().for_each(|&place| images[place].0.reserve_exact(image.rows));
        }
        let (mut notes, mut unknown, total) = (results.notes, 0, results.rows.len());
        for row in results.rows {
            match places[row.image] {
                Some(place) => images[place].0.push(row.candidate),
                None => unknown += 1,
            }
        }
        if unknown > 0 {
            notes
                .push(format!("{unknown} of the {total} results name images that the labels lack, and are set aside."));
        }
        let empty = images.iter().filter(|image| image.0.is_empty()).count();
        if 10 * empty > images.len() {
            notes.push(format!(
                "{empty} of the {} labelled images have no result, so all their objects count as missed.",
                images.len()
            ));
        }
        images.iter_mut().for_each(|image| image.0.sort_by_cached_key(|item| order::falling(item.score)));
        Ok(Self { overlaps: Overlaps::count(&images)?, categories: results.categories, images, notes })
    }

    fn judge(mut self, vocabulary: &Vocabulary, labels: &Labels, pairing: &Pairing) -> Result<Corpus, LabelError> {
        let classes = vocabulary.classes.clone();
        let matched = ClassMatch::new(&labels.classes, &classes, |name| vocabulary.class_of(name), &pairing.class_map)?;
        let places = vocabulary.places(&self.categories);
        self.overlaps.check_classes(&places, &matched, &self.categories, labels)?;
        self.notes.extend(matched.notes(&labels.classes, &classes)?);
        let examples = self.images.into_iter().zip(&labels.images).map(|((mut items, objects), image)| {
            let fingerprint = fingerprint(&items, &objects, &image.name());
            items.iter_mut().for_each(|item| item.class = places[item.class]);
            let origin = Origin::new(image, fingerprint);
            Example::new(
                origin,
                Candidates { size: None, items },
                matched.translate(&objects),
                &classes,
                &matched.labelled,
                pairing.matching,
            )
        });
        let mut examples: Vec<Example> = examples.collect();
        // The fit then doesn't depend on the order of either file.
        order::sort_by(&mut examples, |a, b| a.origin.fingerprint.cmp(&b.origin.fingerprint));
        Ok(Corpus {
            examples,
            classes,
            unjudged: matched.unjudged(),
            matching: pairing.matching,
            notes: self.notes,
            below_floor: 0,
        })
    }
}

/// With no pixels, an image is known by its boxes, since ids are often renumbered from 0 in each split. One with no
/// boxes is known by its name and objects. The hash is FNV-1a.
fn fingerprint(items: &[Candidate], objects: &[Object], name: &str) -> String {
    let hash = |bytes: &mut dyn Iterator<Item = u8>| {
        let hash =
            bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        format!("{:012x}", (hash ^ hash << 32) >> 16)
    };
    if items.is_empty() {
        let edges =
            objects.iter().flat_map(|object| object.bbox.0).flat_map(|edge| (edge.round() as i32).to_le_bytes());
        return hash(&mut name.bytes().chain(edges));
    }
    hash(&mut items.iter().flat_map(|item| item.bbox.0.into_iter().chain([item.score])).flat_map(f32::to_le_bytes))
}
