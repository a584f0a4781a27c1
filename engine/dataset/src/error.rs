//! Why a data set on disk can't be used.

use std::path::PathBuf;

use leeway_calibrate::InputNote;
use leeway_core::message::{Explain, Skin};

/// What is wrong with a data set's files and folders. What is wrong within a label file is a `LabelError`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the sentences say what the fields are")]
pub enum DatasetError {
    /// The images' path isn't a folder.
    ImagesNotAFolder { path: PathBuf },
    /// Nothing says where the images are.
    NoImagesFolder,
    /// A folder has no image.
    EmptyImagesFolder { folder: PathBuf },
    /// Some file names aren't UTF-8.
    FileNamesNotUtf8 { count: usize, example: PathBuf },
    /// One image's label file was given in place of their folder.
    OneLabelFile { path: PathBuf },
    /// A folder has no labels of one file an image. It may have a JSON or XML file.
    NoLabelFiles { folder: PathBuf, file: Option<PathBuf> },
    /// A folder has more than one of CVAT's files.
    SeveralCvatFiles { first: PathBuf, second: PathBuf },
    /// A folder has no text results. It may have a JSON file.
    NoResultFiles { folder: PathBuf, json: Option<PathBuf> },
    /// The labels have no image, perhaps for a reason that the notes give.
    NoLabelledImages { path: PathBuf, notes: Vec<InputNote> },
    /// The folder has none of the labelled images.
    AllImagesAbsent { folder: PathBuf, count: usize, example: String },
    /// No image has a label file.
    AllImagesUnlabelled { count: usize, example: String },
    /// Some images have no label file, and nobody has said what they are.
    UnlabelledImages { count: usize, all: usize, example: String },
    /// Two images have one label file.
    SharedLabelFile { file: PathBuf, image: PathBuf },
    /// A label file's name is nearly an image's.
    MisnamedLabelFile { image: String, file: String },
    /// YOLO labels have no file of class names near them.
    NoClassNames { folder: PathBuf },
    /// Two YAML files near YOLO labels disagree.
    ConflictingClassNames { first: PathBuf, second: PathBuf },
    /// A `data.yaml` has no document.
    EmptyYaml,
    /// A `data.yaml` has no classes.
    YamlWithoutNames,
    /// A `data.yaml` has no `val`.
    NoValSplit,
    /// Its `val` has no image.
    EmptyValSplit,
    /// A split's entry isn't text.
    SplitNotAPath,
    /// A split's path doesn't exist.
    SplitNotFound { entry: String, root: PathBuf },
    /// The images are the `train` split of a `data.yaml` that has another for validation.
    ImagesOfTrainSplit { all: usize },
    /// The model was trained on every image.
    TrainedOnAll { all: usize },
}

impl Explain for DatasetError {
    fn code(&self) -> &'static str {
        match self {
            Self::ImagesNotAFolder { .. } => "images_not_a_folder",
            Self::NoImagesFolder => "no_images_folder",
            Self::EmptyImagesFolder { .. } => "empty_images_folder",
            Self::FileNamesNotUtf8 { .. } => "file_names_not_utf8",
            Self::OneLabelFile { .. } => "one_label_file",
            Self::NoLabelFiles { .. } => "no_label_files",
            Self::SeveralCvatFiles { .. } => "several_cvat_files",
            Self::NoResultFiles { .. } => "no_result_files",
            Self::NoLabelledImages { .. } => "no_labelled_images",
            Self::AllImagesAbsent { .. } => "all_images_absent",
            Self::AllImagesUnlabelled { .. } => "all_images_unlabelled",
            Self::UnlabelledImages { .. } => "unlabelled_images",
            Self::SharedLabelFile { .. } => "shared_label_file",
            Self::MisnamedLabelFile { .. } => "misnamed_label_file",
            Self::NoClassNames { .. } => "no_class_names",
            Self::ConflictingClassNames { .. } => "conflicting_class_names",
            Self::EmptyYaml => "empty_yaml",
            Self::YamlWithoutNames => "yaml_without_names",
            Self::NoValSplit => "no_val_split",
            Self::EmptyValSplit => "empty_val_split",
            Self::SplitNotAPath => "split_not_a_path",
            Self::SplitNotFound { .. } => "split_not_found",
            Self::ImagesOfTrainSplit { .. } => "images_of_train_split",
            Self::TrainedOnAll { .. } => "trained_on_all",
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        match self {
            Self::NoClassNames { .. } if skin == Skin::Page => {
                "YOLO's labels only number their classes; add the data.yaml or classes.txt that names them".into()
            }
            Self::ConflictingClassNames { first, second } if skin == Skin::Page => {
                format!("{} and {} name different classes; drop only the right one", first.display(), second.display())
            }
            Self::ImagesOfTrainSplit { all } if skin == Skin::Page => format!(
                "all {all} of these images are in the training split of data.yaml, so a profile fitted on them would \
                 flatter the detector; drop the validation split, and the results on that"
            ),
            Self::ImagesNotAFolder { path } => format!("{} {} is not a folder", skin.option("images"), path.display()),
            Self::NoImagesFolder => {
                format!("the labels don't say where their images are; add {}", skin.setting("images", "DIR"))
            }
            Self::EmptyImagesFolder { folder } => format!("{} holds no images", folder.display()),
            Self::FileNamesNotUtf8 { count, example } => {
                format!("{count} file names are not valid UTF-8, such as {example:?}; rename them")
            }
            Self::OneLabelFile { path } => format!(
                "{} is one file of many; for YOLO, KITTI and Pascal VOC labels, {} takes their folder",
                path.display(),
                skin.option("labels")
            ),
            Self::NoLabelFiles { folder, file } => {
                let hint = file
                    .as_ref()
                    .map(|it| format!("; for COCO or CVAT labels, name the file, such as {}", it.display()));
                let formats = "YOLO, KITTI, Pascal VOC, LabelMe or CVAT labels";
                format!("{} holds no {formats}{}", folder.display(), hint.unwrap_or_default())
            }
            Self::SeveralCvatFiles { first, second } => {
                format!(
                    "both {} and {} are CVAT's; name one, or export their project",
                    first.display(),
                    second.display()
                )
            }
            Self::NoResultFiles { folder, json } => {
                let hint = json.as_ref().map(|json| format!("; for JSON, name the file, such as {}", json.display()));
                format!("{} holds no results as text files{}", folder.display(), hint.unwrap_or_default())
            }
            Self::NoLabelledImages { path, notes } => {
                let notes: Vec<String> = notes.iter().map(|note| note.sentence(skin)).collect();
                format!("{} labels no images. {}", path.display(), notes.join(" "))
            }
            Self::AllImagesAbsent { folder, count, example } => {
                format!("{} has none of the {count} labelled images, such as {example}", folder.display())
            }
            Self::AllImagesUnlabelled { count, example } => {
                format!("none of the {count} images has a label file, such as {example}")
            }
            Self::UnlabelledImages { count, all, example } => format!(
                "{count} of the {all} images have no label file, such as {example}. If they hold no object, give \
                 {}; if nobody has labelled them, give {}",
                skin.setting("missing-labels", "background"),
                skin.setting("missing-labels", "skip")
            ),
            Self::SharedLabelFile { file, image } => {
                format!("{} labels two images, of which one is {}; rename it", file.display(), image.display())
            }
            Self::MisnamedLabelFile { image, file } => format!(
                "{image} has no label file, but {file} is nearly its name; a label file has its image's name, \
                 with another extension"
            ),
            Self::NoClassNames { folder } => format!(
                "YOLO labels need their class names in classes.txt, a .names file or data.yaml, in or above {}",
                folder.display()
            ),
            Self::ConflictingClassNames { first, second } => format!(
                "{} and {} name different classes; give the right one as {}",
                first.display(),
                second.display(),
                skin.option("labels")
            ),
            Self::EmptyYaml => "the file is empty".into(),
            Self::YamlWithoutNames => "it needs `names` (a list, or a map from 0, 1, ... with no gaps) or `nc`".into(),
            Self::NoValSplit => {
                format!("it has no `val` split; {} names the images to use", skin.setting("images", "DIR"))
            }
            Self::EmptyValSplit => "its `val` split holds no images".into(),
            Self::SplitNotAPath => "it takes a path, or a list of them".into(),
            Self::SplitNotFound { entry, root } => format!(
                "{entry} is not in {}; {} names the images to use",
                root.display(),
                skin.setting("images", "DIR")
            ),
            Self::ImagesOfTrainSplit { all } => format!(
                "all {all} of these images are in the `train` split of data.yaml, so a profile fitted on them \
                 would flatter the detector; leave {} out to use its `val` split. If the detector wasn't trained \
                 on them, take `train` out of the file",
                skin.option("images")
            ),
            Self::TrainedOnAll { all } => format!(
                "the model was trained on all {all} of these images, so a profile fitted on them would flatter \
                 it; label other images, or use the profile that came with the model"
            ),
        }
    }
}
