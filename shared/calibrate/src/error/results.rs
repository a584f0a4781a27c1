//! Errors of results files, and of pairing them with labels or a profile.

use leeway_core::json_scalar::Id;
use leeway_core::message::{Explain, Skin};
use leeway_gate::profile::results_kind::ModelTag;
use leeway_gate::profile::score_cut::ScoreCut;

use super::wording::{BoxFormat, JsonFault, list, plain};
use crate::numbering::Numbering;

const NEED_FOLDERS: &str = "both files need each image's file_name with its folder";

/// Why results can't be used.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the sentences say what the fields are")]
pub enum ResultsError {
    /// The JSON isn't COCO results.
    NotCocoResults { fault: JsonFault },
    /// A row, counted from 1, is wrong.
    AtRow { row: usize, image: Option<String>, cause: RowFault },
    /// The JSON lists images with their detections, but not as MegaDetector does.
    NotMegaDetector { reason: String },
    /// Some boxes are in pixels and others in shares, or the shards' formats differ.
    MixedFormats,
    /// The boxes are in shares of an image whose size isn't known.
    NoImageSize { image: String },
    /// There are no rows.
    NoRows,
    /// An image has more rows than the limit.
    TooManyRows { image: String, max: usize },
    /// The results have more categories than the limit.
    TooManyCategories { categories: usize, max: usize },
    /// The labels have more categories than results can be paired with.
    TooManyLabelCategories { categories: usize, max: usize },
    /// The boxes are in another convention.
    ResultsBoxFormat { found: BoxFormat },
    /// A score is over 1, and none is negative.
    ScoreOverOne { row: usize, image: String, score: f32 },
    /// A score is negative, among too many from 0 to 1 for them to be logits.
    StrayNegativeScore { row: usize, image: String, score: f32 },
    /// A score is negative, and the profile's were probabilities.
    NegativeScore { row: usize, image: String, score: f32 },
    /// The scores are probabilities, and the profile's were logits.
    NoLongerLogits,
    /// The rows are of two detectors. The second may be unnamed.
    TwoModels { first: ModelTag, second: Option<ModelTag> },
    /// The rows are of another detector than the profile's.
    OtherModel { fitted: ModelTag, found: ModelTag },
    /// The profile was fitted on a model, not on a results file.
    ProfileOfAModel { model: String },
    /// The rows lack the class scores that the profile reads.
    NoClassScores { expected: usize },
    /// The rows lack the deviations that the profile reads.
    NoDeviations,
    /// The results were cut at a score above which the profile can't back the budget.
    UnbackedAfterCut(Box<ScoreCut>),
    /// A shard is there twice.
    RepeatedShard { index: usize, count: usize },
    /// A shard of the run is missing.
    MissingShard { index: usize, count: usize },
    /// Two shards give one id to different images or categories.
    ShardsDisagree { id: Id, name: String, other: String },
    /// An image has rows in two shards.
    ImageInTwoShards { image: String, first: String, second: String },
    /// No image is in both files. Each side has a few examples.
    NoCommonImage { results: Vec<String>, labels: Vec<String> },
    /// An image of the results could be either of two labelled ones.
    AmbiguousImage { path: String, first: String, second: String },
    /// Two images of the results could be one labelled one.
    ImageClaimedTwice { first: String, second: String, labelled: String },
    /// So many images have no row that the detector seems not to have run on them.
    PartialResults { empty: usize, all: usize, example: String },
    /// Hardly any box lies on a labelled object.
    FewOnObjects { boxes: usize, possible: usize },
    /// Boxes on objects seldom have their class. Each suggested pair is a label and a category.
    ClassesDisagree { agreeing: usize, all: usize, suggested: Vec<[String; 2]> },
    /// Another numbering of the categories fits the labels far better.
    IdsShiftedFromLabels { agreeing: usize, all: usize, best: usize, numbering: Numbering },
    /// The categories are numbered otherwise than the profile's were.
    IdsShiftedFromProfile { outside: usize, all: usize, shift: IdShift },
}

impl Explain for ResultsError {
    fn code(&self) -> &'static str {
        match self {
            Self::NotCocoResults { .. } => "not_coco_results",
            Self::AtRow { cause, .. } => cause.code(),
            Self::NotMegaDetector { .. } => "not_megadetector_results",
            Self::MixedFormats => "mixed_results_formats",
            Self::NoImageSize { .. } => "results_need_image_size",
            Self::NoRows => "no_rows",
            Self::TooManyRows { .. } => "too_many_rows",
            Self::TooManyCategories { .. } => "too_many_categories",
            Self::TooManyLabelCategories { .. } => "too_many_label_categories",
            Self::ResultsBoxFormat { .. } => "results_box_format",
            Self::ScoreOverOne { .. } => "score_over_one",
            Self::StrayNegativeScore { .. } => "stray_negative_score",
            Self::NegativeScore { .. } => "negative_score",
            Self::NoLongerLogits => "no_longer_logits",
            Self::TwoModels { .. } => "two_models",
            Self::OtherModel { .. } => "other_model",
            Self::ProfileOfAModel { .. } => "profile_of_a_model",
            Self::NoClassScores { .. } => "no_class_scores",
            Self::NoDeviations => "no_deviations",
            Self::UnbackedAfterCut(inner) => inner.code(),
            Self::RepeatedShard { .. } => "repeated_shard",
            Self::MissingShard { .. } => "missing_shard",
            Self::ShardsDisagree { .. } => "shards_disagree",
            Self::ImageInTwoShards { .. } => "image_in_two_shards",
            Self::NoCommonImage { .. } => "no_common_image",
            Self::AmbiguousImage { .. } => "ambiguous_image",
            Self::ImageClaimedTwice { .. } => "image_claimed_twice",
            Self::PartialResults { .. } => "partial_results",
            Self::FewOnObjects { .. } => "few_on_objects",
            Self::ClassesDisagree { .. } => "classes_disagree",
            Self::IdsShiftedFromLabels { .. } => "ids_shifted_from_labels",
            Self::IdsShiftedFromProfile { .. } => "ids_shifted_from_profile",
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        match self {
            Self::NotCocoResults { fault } => plain(
                skin,
                format!("not COCO results, a list of rows with image_id, category_id, bbox and score: {fault}"),
            ),
            Self::AtRow { row, image, cause } => {
                let image = image.as_ref().map(|image| format!("(image {image}) ")).unwrap_or_default();
                format!("row {row} {image}{}", cause.sentence(skin))
            }
            Self::NotMegaDetector { reason } => format!("not MegaDetector's results: {}", plain(skin, reason)),
            Self::MixedFormats => "the results are in more than one format; give each one apart".into(),
            Self::NoImageSize { image } => {
                let remedy = match skin {
                    Skin::Command => format!("add {}", skin.setting("images", "DIR")),
                    Skin::Page => "add the folder of images".into(),
                    _ => "give each image its width and height, as MegaDetector's include_image_size does".into(),
                };
                format!("the boxes are in shares of their images, and the size of {image} isn't known; {remedy}")
            }
            Self::NoRows => "the results have no rows: the detector found nothing, or its score cut is too high".into(),
            Self::TooManyRows { image, max } => {
                format!("image {image} has more than {max} results, the most that an image may have")
            }
            Self::TooManyCategories { categories, max } => {
                format!("the results have {categories} categories, and may have {max}")
            }
            Self::TooManyLabelCategories { categories, max } => {
                format!("the labels have {categories} categories, and with results may have {max}")
            }
            Self::ResultsBoxFormat { found } => plain(
                skin,
                format!("the results' boxes look like {found}; COCO's bbox is [left, top, width, height] in pixels"),
            ),
            Self::ScoreOverOne { row, image, score } => format!(
                "row {row} (image {image}) has the score {score}, and no score is negative, so they may be \
                 percentages or logits; save them from 0 to 1"
            ),
            Self::StrayNegativeScore { row, image, score } => format!(
                "row {row} (image {image}) has the score {score}, and nearly all the others lie from 0 to 1, so \
                 they are not logits; mend or remove the rows with a negative score"
            ),
            Self::NegativeScore { row, image, score } => format!(
                "row {row} (image {image}) has the score {score}, and the profile was fitted on scores from 0 to \
                 1"
            ),
            Self::NoLongerLogits => {
                "the profile was fitted on logits, and all of these scores lie from 0 to 1; save them as logits \
                 too"
                .into()
            }
            Self::TwoModels { first, second } => {
                let second = second.as_ref().map_or("a detector that they don't name".into(), ModelTag::to_string);
                format!(
                    "some rows are of {first} and others of {second}; results are of one detector, with the same \
                 weights and settings"
                )
            }
            Self::OtherModel { fitted, found } => format!(
                "the profile was fitted on results of {fitted}, and these are of {found}, whose weights or \
                 settings differ; {} fits one for them",
                if skin == Skin::Command { "`leeway calibrate`" } else { "calibrating with labels" }
            ),
            Self::ProfileOfAModel { model } => {
                let remedy = match skin {
                    Skin::Command => format!("`leeway calibrate {}`", skin.option("detections")),
                    _ => "calibrating with labels".into(),
                };
                format!(
                    "the profile was fitted on {model} itself, and reads what only that model gives; {remedy} fits \
                 one for a results file"
                )
            }
            Self::NoClassScores { expected } => {
                format!("the profile was fitted on rows with {expected} class scores, which these results lack")
            }
            Self::NoDeviations => "the profile was fitted on rows with deviations, which these results lack".into(),
            Self::UnbackedAfterCut(inner) => inner.sentence(skin),
            Self::RepeatedShard { index, count } => {
                format!("shard {index}/{count} is there more than once; give each shard once")
            }
            Self::MissingShard { index, count } => format!(
                "shard {index}/{count} is missing, so the objects in its images would count as missed; give all \
                 {count} shards, made from the same images"
            ),
            Self::ShardsDisagree { id, name, other } => format!(
                "id {id} is {name}, and in another shard {other}; the shards must number their images and \
                 categories as one file would"
            ),
            Self::ImageInTwoShards { image, first, second } => {
                format!("image {image} is in both {first} and {second}; give each shard once")
            }
            Self::NoCommonImage { results, labels } => format!(
                "none of the results' images (such as {}) is among the labels' (such as {})",
                list(results),
                list(labels)
            ),
            Self::AmbiguousImage { path, first, second } => {
                format!("the results' {path} could be the labels' {first} or {second}; {}", plain(skin, NEED_FOLDERS))
            }
            Self::ImageClaimedTwice { first, second, labelled } => {
                format!(
                    "the results' {first} and {second} could both be the labels' {labelled}; {}",
                    plain(skin, NEED_FOLDERS)
                )
            }
            Self::PartialResults { empty, all, example } => format!(
                "{empty} of the {all} labelled images have no result, such as {example}, far more than the other \
                 images' boxes lead one to expect. If the detector wasn't run on them, add their results or give \
                 {}; if it found nothing there, give {}",
                skin.setting("missing-results", "skip"),
                skin.setting("missing-results", "missed")
            ),
            Self::FewOnObjects { boxes, possible } => format!(
                "only {boxes} of the results lie on a labelled object, where {possible} could; they may be of \
                 other images, of resized ones, or one file's boxes may not be [left, top, width, height] in \
                 pixels"
            ),
            Self::ClassesDisagree { agreeing, all, suggested } => {
                let pairs: Vec<String> = suggested.iter().map(|pair| pair.join("=")).collect();
                let map = if skin == Skin::Page { "list for " } else { "" }.to_owned() + &skin.option("class-map");
                format!(
                    "only {agreeing} of {all} boxes that lie on an object have its class, so the results number or \
                 name their classes otherwise; the boxes suggest a {map} that starts \"{}\"",
                    pairs.join(",")
                )
            }
            Self::IdsShiftedFromLabels { agreeing, all, best, numbering } => format!(
                "the results' category ids look shifted against the labels': {agreeing} of {all} boxes that lie \
                 on an object have its class, and {best} would if the ids {}. If they do, {} {}",
                numbering.meaning(),
                if skin == Skin::Page { "choose" } else { "add" },
                skin.setting("category-ids", if skin == Skin::Page { numbering.label() } else { numbering.name() })
            ),
            Self::IdsShiftedFromProfile { outside, all, shift } => {
                let option = skin.option("category-ids");
                let advice = match skin {
                    Skin::Route => String::new(),
                    Skin::Page => format!(", or say how they are numbered under {option}"),
                    _ => format!("; `evaluate` also takes {option}"),
                };
                format!(
                    "{outside} of the {all} rows have a category id that the profile has not seen, and would fit it \
                 if the ids {}. Number them as in the results that it was fitted on, or give each row its \
                 {}{advice}",
                    shift.meaning(),
                    plain(skin, "category_name")
                )
            }
        }
    }
}

/// What is wrong with one row. Its sentence goes on from the row's number.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the sentences say what the fields are")]
pub enum RowFault {
    /// It lacks a field, or has one of a wrong type.
    NotAResult { reason: String },
    /// It names no image.
    NoImageId,
    /// It names no category.
    NoCategoryId,
    /// It has a mask in place of a box.
    OnlyAMask,
    /// Its box should be in shares of the image, and is far too large.
    BoxNotInShares,
    /// Its box isn't four finite numbers.
    BoxNotFinite,
    /// Its box has a negative width or height.
    NegativeSize,
    /// Its score isn't a finite number.
    ScoreNotFinite,
    /// Its class scores aren't probabilities.
    ClassScoresOutOfRange,
    /// A deviation is negative or isn't a number.
    BadDeviation,
}

impl Explain for RowFault {
    fn code(&self) -> &'static str {
        match self {
            Self::NotAResult { .. } => "not_a_result",
            Self::NoImageId => "no_image_id",
            Self::NoCategoryId => "no_category_id",
            Self::OnlyAMask => "only_a_mask",
            Self::BoxNotInShares => "box_not_in_shares",
            Self::BoxNotFinite => "box_not_finite",
            Self::NegativeSize => "negative_size",
            Self::ScoreNotFinite => "score_not_finite",
            Self::ClassScoresOutOfRange => "class_scores_out_of_range",
            Self::BadDeviation => "bad_deviation",
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        let sentence = match self {
            Self::NotAResult { reason } => format!("is not a result: {reason}"),
            Self::NoImageId => "has no image_id".into(),
            Self::NoCategoryId => "has no category_id".into(),
            Self::OnlyAMask => {
                "has a mask and no bbox, as COCO's segmentation results do; give each row its mask's box, which \
                 pycocotools.mask.toBbox works out"
                    .into()
            }
            Self::BoxNotInShares => "has a box in pixels, where this format's are shares of the image".into(),
            Self::BoxNotFinite => "has a bbox that is not four finite numbers".into(),
            Self::NegativeSize => "has a negative size; a bbox is [left, top, width, height]".into(),
            Self::ScoreNotFinite => "has a score that is not a finite number".into(),
            Self::ClassScoresOutOfRange => {
                "has class scores that are not between 0 and 1; logits go in `logits`".into()
            }
            Self::BadDeviation => "has a deviation that is negative or not a number".into(),
        };
        plain(skin, sentence)
    }
}

/// A change of category ids that would make them a profile's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IdShift {
    /// Adding 1.
    Up,
    /// Subtracting 1.
    Down,
    /// From COCO's 80 contiguous classes to its 91 ids.
    ToCoco91,
    /// The reverse.
    ToCoco80,
}

impl IdShift {
    pub(crate) fn meaning(self) -> &'static str {
        match self {
            Self::Up => "were one higher",
            Self::Down => "were one lower",
            Self::ToCoco91 => "were COCO's 91, and not its 80 from 0",
            Self::ToCoco80 => "were COCO's 80 from 0, and not its 91",
        }
    }
}
