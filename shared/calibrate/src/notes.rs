//! What is assumed, mended or set aside while labels, results and data sets are read.

use leeway_core::message::{Explain, Skin};

use crate::error::{BoxFormat, list};
use crate::numbering::Numbering;

/// One thing that a user should know of how the inputs were read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the sentences say what the fields are")]
pub enum InputNote {
    /// Labelled boxes had a negative width or height.
    BoxesTurnedOver { count: usize },
    /// Annotations had no box.
    AnnotationsWithoutBox { count: usize },
    /// Images had no box of such an annotation's class.
    ClassesIgnoredInImages { count: usize },
    /// The detector has no class for these labels.
    LabelsWithoutClass { labels: Vec<String> },
    /// The labels lack these of the detector's classes.
    ClassesWithoutLabels { classes: Vec<String> },
    /// The labels list these classes, but the detector's boxes show that nobody annotated them.
    ClassesNotAnnotated { classes: Vec<String>, boxes: usize, images: usize },
    /// The results say that the detector couldn't read these images.
    DetectorFailed { count: usize },
    /// The scores are read as logits.
    ScoresAreLogits,
    /// The rows differ in how many class scores they have.
    UnevenClassScores,
    /// Only some rows have deviations.
    UnevenDeviations,
    /// The few boxes could all be in the `xyxy` convention.
    BoxesMayBeCorners,
    /// The results' format and their boxes decided what their class ids mean.
    NumberingInferred { numbering: Numbering },
    /// Rows name images that the labels lack.
    ResultsWithoutLabels { count: usize, all: usize },
    /// Rows name images that aren't among those to be triaged.
    ResultsWithoutImage { count: usize, all: usize },
    /// Images to be triaged have no row, and are left out.
    UnseenImagesSkipped { count: usize, all: usize },
    /// Labelled images have no row, and their objects count as missed.
    NoResultsMissed { count: usize, all: usize },
    /// Labelled images have no row, and are left out.
    NoResultsSkipped { count: usize, all: usize },
    /// Images have no label file, and count as background.
    NoLabelFileBackground { count: usize, example: String },
    /// Images have no label file, and are left out.
    NoLabelFileSkipped { count: usize, example: String },
    /// Label files have no image.
    LabelFilesWithoutImage { count: usize, example: String },
    /// Labelled images aren't in the folder, and are judged by their results.
    AbsentImagesKept { count: usize, all: usize, example: String },
    /// Labelled images aren't in the folder, and are left out.
    AbsentImagesSkipped { count: usize, all: usize, example: String },
    /// Every image is also in the `train` split, and all are kept.
    SplitsIdentical { all: usize },
    /// The images are the `train` split, and are measured all the same.
    TrainSplitMeasured { all: usize },
    /// Some images are also in the `train` split, and are left out.
    SplitsOverlap { count: usize, all: usize, example: String },
    /// The model was trained on some images, which are left out.
    TrainingImagesSkipped { count: usize, all: usize, example: String },
    /// The model was trained on some images, which are measured all the same.
    TrainingImagesKept { count: usize },
}

impl Explain for InputNote {
    fn code(&self) -> &'static str {
        match self {
            Self::BoxesTurnedOver { .. } => "boxes_turned_over",
            Self::AnnotationsWithoutBox { .. } => "annotations_without_box",
            Self::ClassesIgnoredInImages { .. } => "classes_ignored_in_images",
            Self::LabelsWithoutClass { .. } => "labels_without_class",
            Self::ClassesWithoutLabels { .. } => "classes_without_labels",
            Self::ClassesNotAnnotated { .. } => "classes_not_annotated",
            Self::DetectorFailed { .. } => "detector_failed",
            Self::ScoresAreLogits => "scores_are_logits",
            Self::UnevenClassScores => "uneven_class_scores",
            Self::UnevenDeviations => "uneven_deviations",
            Self::BoxesMayBeCorners => "boxes_may_be_corners",
            Self::NumberingInferred { .. } => "numbering_inferred",
            Self::ResultsWithoutLabels { .. } => "results_without_labels",
            Self::ResultsWithoutImage { .. } => "results_without_image",
            Self::UnseenImagesSkipped { .. } => "unseen_images_skipped",
            Self::NoResultsMissed { .. } => "no_results_missed",
            Self::NoResultsSkipped { .. } => "no_results_skipped",
            Self::NoLabelFileBackground { .. } => "no_label_file_background",
            Self::NoLabelFileSkipped { .. } => "no_label_file_skipped",
            Self::LabelFilesWithoutImage { .. } => "label_files_without_image",
            Self::AbsentImagesKept { .. } => "absent_images_kept",
            Self::AbsentImagesSkipped { .. } => "absent_images_skipped",
            Self::SplitsIdentical { .. } => "splits_identical",
            Self::TrainSplitMeasured { .. } => "train_split_measured",
            Self::SplitsOverlap { .. } => "splits_overlap",
            Self::TrainingImagesSkipped { .. } => "training_images_skipped",
            Self::TrainingImagesKept { .. } => "training_images_kept",
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        let [val, train] = if skin == Skin::Page { ["validation", "training"] } else { ["`val`", "`train`"] };
        match self {
            Self::BoxesTurnedOver { count } => {
                format!("{count} of the labels' boxes have a negative width or height, and are turned over.")
            }
            Self::AnnotationsWithoutBox { count } => {
                format!("{count} of the labels' annotations have no box, and are set aside.")
            }
            Self::ClassesIgnoredInImages { count } => format!(
                "{count} of those name a class that has no box in their image, where boxes of that class are \
                 neither correct nor false."
            ),
            Self::LabelsWithoutClass { labels } => format!(
                "The detector has no class for these labels ({} pairs them), which are left out: {}.",
                skin.option("class-map"),
                labels.join(", ")
            ),
            Self::ClassesWithoutLabels { classes } => format!(
                "The labels lack these classes of the detector, whose boxes count as neither correct nor false: \
                 {}.",
                classes.join(", ")
            ),
            Self::ClassesNotAnnotated { classes, boxes, images } => format!(
                "The labels list {} classes that have no object, yet {boxes} confident boxes in {images} images \
                 are of them. They seem not to have been annotated, so their boxes count as neither correct nor \
                 false: {}.",
                classes.len(),
                list(classes)
            ),
            Self::DetectorFailed { count } => {
                format!("The results say that the detector failed on {count} images, so nothing is known of those.")
            }
            Self::ScoresAreLogits => "Some scores are negative, so all are read as logits.".into(),
            Self::UnevenClassScores => "The rows don't all have the same class scores, so none are used.".into(),
            Self::UnevenDeviations => "The rows don't all have the same deviations, so none are used.".into(),
            Self::BoxesMayBeCorners => {
                format!("Every box could be {}; check that each is [left, top, width, height].", BoxFormat::Corners)
            }
            Self::NumberingInferred { numbering } => {
                format!("The boxes show that the results' category ids {}.", numbering.meaning())
            }
            Self::ResultsWithoutLabels { count, all } => {
                format!("{count} of the {all} results name images that the labels lack, and are set aside.")
            }
            Self::ResultsWithoutImage { count, all } => {
                format!("{count} of the {all} results name other images than these, and are set aside.")
            }
            Self::UnseenImagesSkipped { count, all } => {
                format!("{count} of the {all} images have no result, and are left out.")
            }
            Self::NoResultsMissed { count, all } => {
                format!("{count} of the {all} labelled images have no result, so all their objects count as missed.")
            }
            Self::NoResultsSkipped { count, all } => {
                format!("{count} of the {all} labelled images have no result, and are left out.")
            }
            Self::NoLabelFileBackground { count, example } => {
                format!("{count} images have no label file, such as {example}, and count as holding no object.")
            }
            Self::NoLabelFileSkipped { count, example } => {
                format!("{count} images have no label file, such as {example}, and are left out.")
            }
            Self::LabelFilesWithoutImage { count, example } => {
                format!("{count} label files have no image, such as {example}, and are left out.")
            }
            Self::AbsentImagesKept { count, all, example } => format!(
                "The images' folder lacks {count} of the {all} labelled images, such as {example}; they get no \
                 crops."
            ),
            Self::AbsentImagesSkipped { count, all, example } => format!(
                "The images' folder lacks {count} of the {all} labelled images, such as {example}; they are left \
                 out."
            ),
            Self::SplitsIdentical { all } => format!(
                "The {val} and {train} splits of data.yaml overlap in all {all} images. If the detector was \
                 trained on them, the figures flatter it and the budget will not hold on new images: calibrate on \
                 others."
            ),
            Self::TrainSplitMeasured { all } => format!(
                "All {all} images are in the {train} split of data.yaml. If the detector was trained on them, the \
                 figures flatter it: measure on its {val} split."
            ),
            Self::SplitsOverlap { count, all, example } => format!(
                "The {val} and {train} splits of data.yaml overlap in {count} of the {all} images, such as \
                 {example}, which are left out. If the detector wasn't trained on them, take {train} out of the \
                 file."
            ),
            Self::TrainingImagesSkipped { count, all, example } => {
                format!("The model was trained on {count} of the {all} images, such as {example}, which are left out.")
            }
            Self::TrainingImagesKept { count } => {
                format!("The model was trained on {count} of these images, so the figures flatter it.")
            }
        }
    }
}
