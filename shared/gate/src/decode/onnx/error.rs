//! Why a network is refused.

/// Why a network's recipe can't be worked out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RecipeError {
    /// The metadata's task gives no upright boxes.
    #[error("its task is `{0}`, and Leeway reads only upright boxes")]
    Task(String),
    /// The outputs can't be read.
    #[error("its outputs ({outputs}) {why}")]
    Outputs {
        /// Their names and shapes.
        outputs: String,
        /// What is wrong with them.
        why: LayoutError,
    },
    /// A described threshold is out of range.
    #[error("\"score_floor\" lies between 0.01 and 1, and \"nms_iou\" between 0 and 1")]
    Threshold,
    /// Nothing gives the input's size.
    #[error("its input has no fixed size. Give \"size\": [WIDTH, HEIGHT], the size that it was trained at")]
    NoSize,
    /// DETRs with a sigmoid differ in their preprocessing, and their files don't record it.
    #[error(
        "it doesn't say how its pictures are prepared. For RT-DETR or D-FINE give \"pixels\": \"rgb\" and \"size\": \
         [640, 640], or the size that it was trained at. For Deformable or Conditional DETR give \"pixels\": \"imagenet\""
    )]
    NoPixels,
    /// The described output of deviations isn't there.
    #[error("it has no output `{0}` of four deviations a box")]
    NoDeviations(String),
    /// No column is left for a class.
    #[error("its output has too few columns for that layout")]
    NoClasses,
    /// The classes that it scores, and the names that there are.
    #[error("it scores {0} classes, but has {1} names")]
    NameCount(usize, usize),
    /// RF-DETR scores this many classes, one more than it has names, and the unused one may not be the last.
    #[error(
        "it scores {0} classes, one more than it has names, and the unused one may be the first, as Roboflow's \
         category 0 is. Give all {0} \"classes\", with any name for the unused one"
    )]
    UnusedClass(usize),
    /// Its rows hold class numbers, and nothing says how many there are.
    #[error("it doesn't name its classes. Give \"classes\": [...]")]
    NoNames,
}

/// What is wrong with a network's outputs. Each message continues the words "its outputs".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LayoutError {
    /// They are another family's.
    #[error(
        "are not those of a detector that Leeway reads: YOLOX, Ultralytics YOLO, or DETR's logits and boxes. Run it \
         with its own tools, and give its COCO results to `leeway calibrate --detections`"
    )]
    Foreign,
    /// They are DETR's, of either kind.
    #[error("are DETR's, but with a softmax or a sigmoid? Give \"layout\": \"detr\" or \"detr_sigmoid\"")]
    SoftmaxOrSigmoid,
    /// They have a row for each cell, in pixels.
    #[error(
        "are decoded boxes, which YOLOX, YOLOv6 and others write alike. Give \"layout\": \"yolov5\" (with objectness) or \
         \"yolov8\" (without), and for YOLOX also \"pixels\": \"bgr255\" and \"resize\": \"pad_corner\""
    )]
    Decoded,
    /// They are one table, of no shape that tells its layout.
    #[error(
        "fit no layout that Leeway recognises. If they are laid out as yolox, yolov5, yolov8, end_to_end, rt_detr or \
         rt_detr_scores, give that as \"layout\""
    )]
    Unknown,
    /// They were described as YOLOX's.
    #[error("don't have a row for each cell of YOLOX's grids")]
    NoGrid,
    /// Their boxes are from 0 to 1.
    #[error("have boxes in shares of the input, and that layout's are in pixels; export it again with its own tools")]
    InShares,
    /// What should be scores are not, or the outputs differ in their rows.
    #[error(
        "hold scores above 1 or below 0, or don't fit each other. Leeway reads no undecoded head, and reads one with \
         key points or masks only from an export that has its metadata"
    )]
    Misfit,
}

impl RecipeError {
    /// Whether the description file is where to mend it.
    pub fn needs_description(&self) -> bool {
        use LayoutError::{Foreign, InShares, Misfit};
        !matches!(self, Self::Task(_) | Self::Outputs { why: Foreign | InShares | Misfit, .. })
    }
}
