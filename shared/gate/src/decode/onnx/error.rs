//! Why a network is refused.

use leeway_core::message::{Explain, Skin};

/// Why a network's recipe can't be worked out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RecipeError {
    /// The metadata's task gives no upright boxes.
    Task(String),
    /// The outputs can't be read.
    Outputs {
        /// Their names and shapes.
        outputs: Vec<(String, Vec<usize>)>,
        /// What is wrong with them.
        why: LayoutError,
    },
    /// A described threshold is out of range.
    Threshold,
    /// Nothing gives the input's size.
    NoSize,
    /// DETRs with a sigmoid differ in their preprocessing, and their files don't record it.
    NoPixels,
    /// The exporter's notes ask for pixels of a kind that Leeway doesn't make.
    OddPixels,
    /// The described output of deviations isn't there.
    NoDeviations(String),
    /// No column is left for a class.
    NoClasses,
    /// The classes that it scores, and the names that there are.
    NameCount(usize, usize),
    /// RF-DETR scores this many classes, one more than it has names, and the unused one may not be the last.
    UnusedClass(usize),
    /// Its rows hold class numbers, and nothing says how many there are.
    NoNames,
}

/// What is wrong with a network's outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LayoutError {
    /// They are another family's.
    Foreign,
    /// They are DETR's, of either kind.
    SoftmaxOrSigmoid,
    /// They have a row for each cell, in pixels.
    Decoded,
    /// They are one table, of no shape that tells its layout.
    Unknown,
    /// They were described as YOLOX's.
    NoGrid,
    /// Their boxes are from 0 to 1.
    InShares,
    /// What should be scores are not, or the outputs differ in their rows.
    Inconsistent,
}

impl RecipeError {
    /// Whether the description file is where to mend it.
    pub fn needs_description(&self) -> bool {
        use LayoutError::{Foreign, InShares, Inconsistent};
        !matches!(self, Self::Task(_) | Self::Outputs { why: Foreign | InShares | Inconsistent, .. })
    }
}

impl Explain for RecipeError {
    fn code(&self) -> &'static str {
        match self {
            Self::Task(_) => "onnx_unsupported_task",
            Self::Outputs { why, .. } => why.code(),
            Self::Threshold => "onnx_threshold_out_of_range",
            Self::NoSize => "onnx_needs_size",
            Self::NoPixels => "onnx_needs_pixels",
            Self::OddPixels => "onnx_odd_pixels",
            Self::NoDeviations(_) => "onnx_no_such_deviations",
            Self::NoClasses => "onnx_no_class_columns",
            Self::NameCount(..) => "onnx_class_count_mismatch",
            Self::UnusedClass(_) => "onnx_unused_class",
            Self::NoNames => "onnx_needs_classes",
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        match self {
            Self::Task(task) => format!("its task is `{task}`, and Leeway reads only upright boxes"),
            Self::Outputs { outputs, why } => {
                let shapes: Vec<String> = outputs.iter().map(|(name, shape)| format!("{name} {shape:?}")).collect();
                format!("its outputs ({}) {}", shapes.join(", "), why.predicate(skin))
            }
            Self::Threshold => "\"score_floor\" lies between 0.01 and 1, and \"nms_iou\" between 0 and 1".into(),
            Self::NoSize => { "its input has no fixed size. Give \"size\": [WIDTH, HEIGHT], the size that it was trained at".into() }
            Self::NoPixels => "it doesn't say how its pictures are prepared. For RT-DETR or D-FINE give \"pixels\": \"rgb\" and \"size\": \
                 [640, 640], or the size that it was trained at. For Deformable or Conditional DETR give \"pixels\": \"imagenet\"".into(),
            Self::OddPixels => "its exporter's notes normalise pixels by a mean and a deviation that Leeway doesn't have. Export it with \
                 the normalisation inside, and give \"pixels\": \"rgb255\" or \"bgr255\"".into(),
            Self::NoDeviations(name) => format!("it has no output `{name}` of four deviations a box"),
            Self::NoClasses => "its output has too few columns for that layout".into(),
            Self::NameCount(classes, names) => format!("it scores {classes} classes, but has {names} names"),
            Self::UnusedClass(classes) => format!("it scores {classes} classes, one more than it has names, and the unused one may be the first, as Roboflow's \
                 category 0 is. Give all {classes} \"classes\", with any name for the unused one"),
            Self::NoNames => "it doesn't name its classes. Give \"classes\": [...]".into(),
        }
    }
}

impl LayoutError {
    fn code(self) -> &'static str {
        match self {
            Self::Foreign => "onnx_foreign_outputs",
            Self::SoftmaxOrSigmoid => "onnx_softmax_or_sigmoid",
            Self::Decoded => "onnx_decoded_boxes",
            Self::Unknown => "onnx_unknown_layout",
            Self::NoGrid => "onnx_no_grid",
            Self::InShares => "onnx_normalised_boxes",
            Self::Inconsistent => "onnx_inconsistent_outputs",
        }
    }

    /// The words that follow "its outputs".
    fn predicate(self, skin: Skin) -> String {
        match self {
            Self::Foreign => {
                let advice = match skin {
                    Skin::Command => format!("give its COCO results to `leeway calibrate {}`", skin.option("detections")),
                    _ => "calibrate on its COCO results".into(),
                };
                format!(
                    "are not those of a detector that Leeway reads: YOLOX, Ultralytics YOLO, DETR's logits and boxes, or \
                     labels, boxes and scores. \
                     Run it with its own tools, and {advice}"
                )
            }
            Self::SoftmaxOrSigmoid => "are DETR's, but with a softmax or a sigmoid? Give \"layout\": \"detr\" or \"detr_sigmoid\"".into(),
            Self::Decoded => "are decoded boxes, which YOLOX, YOLOv6 and others write alike. Give \"layout\": \"yolov5\" (with objectness) or \
                 \"yolov8\" (without), and for YOLOX also \"pixels\": \"bgr255\" and \"resize\": \"pad_corner\"".into(),
            Self::Unknown => "fit no layout that Leeway recognises. If they are laid out as yolox, yolov5, yolov8, end_to_end, rt_detr or \
                 rt_detr_scores, give that as \"layout\"".into(),
            Self::NoGrid => "don't have a row for each cell of YOLOX's grids".into(),
            Self::InShares => "have boxes in shares of the input, and that layout's are in pixels; export it again with its own tools".into(),
            Self::Inconsistent => "hold scores above 1 or below 0, or don't fit each other. Leeway reads no undecoded head, and reads one with \
                 key points or masks only from an export that has its metadata".into(),
        }
    }
}
