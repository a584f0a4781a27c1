//! A user's ONNX detector: what its tensors mean, and its candidates.
//!
//! [`recognise`] works out a [`Recipe`], whose [`table`](Recipe::table) and [`candidates`](Recipe::candidates) decode each
//! picture's outputs. To add a detector layout:
//! 1. Add its variant to [`Layout`], below, and to the methods there that sort layouts into families. List it in `error.rs`.
//! 2. In `layout.rs`, tell it by its outputs on a blank picture (`queries.rs` for the DETR family, and
//!    `finished.rs` for outputs of labels, boxes and scores).
//! 3. Give its usual preprocessing and thresholds in `recognise.rs`, and its count of classes in `classes.rs`.
//! 4. In `rows.rs`, read its scores (`probabilities`) and its boxes (`in_pixels`).

mod classes;
mod error;
mod finished;
mod layout;
mod letterbox;
mod queries;
mod recognise;
mod rows;
mod suppress;

use serde::{Deserialize, Serialize};

pub use self::error::{LayoutError, RecipeError};
pub use self::letterbox::{Letterbox, Resize};
pub use self::recognise::{Clues, Described, OutputTensor, recognise};
pub use self::rows::Rows;
use crate::candidate::ModelIdentity;

/// How a network's outputs are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    /// Rows of offsets from a grid's cells and log sizes, objectness, and class scores.
    Yolox,
    /// Rows of a centre and size in pixels, objectness, and class scores.
    Yolov5,
    /// The same with no objectness.
    Yolov8,
    /// Rows of four corners in pixels, a score and a class, with no suppression left to do.
    EndToEnd,
    /// Rows of a centre and size in shares of the input, a score and a class: Ultralytics' RT-DETR.
    RtDetr,
    /// The same with every class's score in place of the last two, as its earlier exports have.
    RtDetrScores,
    /// One output of logits, the last of which means "no object", and one of centres and sizes in shares.
    Detr,
    /// The same with a sigmoid on each logit and no "no object", as in Deformable DETR and RF-DETR.
    DetrSigmoid,
    /// Outputs of corners in pixels, of classes and of scores, with no suppression left to do.
    Finished,
}

impl Layout {
    fn is_detr(self) -> bool {
        matches!(self, Self::Detr | Self::DetrSigmoid)
    }

    /// Whether a row has only its own class's score.
    fn is_end_to_end(self) -> bool {
        matches!(self, Self::EndToEnd | Self::RtDetr | Self::Finished)
    }

    fn has_objectness(self) -> bool {
        matches!(self, Self::Yolox | Self::Yolov5)
    }
}

/// The numbers that a network takes for a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pixels {
    /// Blue, green and red, from 0 to 255.
    Bgr255,
    /// Red, green and blue, from 0 to 255.
    Rgb255,
    /// Red, green and blue, from 0 to 1.
    Rgb,
    /// Those less ImageNet's mean, over its deviation.
    Imagenet,
    /// The same in the order blue, green and red, as RTMDet takes it.
    BgrImagenet,
    /// Blue, green and red from 0 to 255, less ImageNet's mean.
    Caffe,
}

impl Pixels {
    /// Which of red, green and blue `plane` holds.
    pub fn channel(self, plane: usize) -> usize {
        if matches!(self, Self::Bgr255 | Self::BgrImagenet | Self::Caffe) { 2 - plane } else { plane }
    }

    /// The network's number in `plane` for a level of its channel.
    pub fn value(self, plane: usize, level: u8) -> f32 {
        const IMAGENET_MEAN: [f32; 3] = [0.485, 0.456, 0.406];
        const IMAGENET_DEVIATION: [f32; 3] = [0.229, 0.224, 0.225];
        let channel = self.channel(plane);
        match self {
            Self::Bgr255 | Self::Rgb255 => level.into(),
            Self::Rgb => f32::from(level) / 255.0,
            Self::Imagenet | Self::BgrImagenet => {
                (f32::from(level) / 255.0 - IMAGENET_MEAN[channel]) / IMAGENET_DEVIATION[channel]
            }
            Self::Caffe => f32::from(level) - 255.0 * IMAGENET_MEAN[channel],
        }
    }
}

/// What an output of four deviations a box holds. They are of the box's own four numbers, in their units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeviationForm {
    /// Standard deviations.
    Sigma,
    /// Their squares.
    Variance,
    /// The logarithms of the first.
    LogSigma,
    /// The logarithms of the second.
    LogVariance,
}

/// All that is needed to run a network and read it. A profile is tied to this, as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    /// Of the outputs.
    pub layout: Layout,
    /// The input's width and height; `None` for DETR's own rule, which follows the picture's shape.
    pub size: Option<[u32; 2]>,
    /// How a picture gets to that size.
    pub resize: Resize,
    /// What its pixels become.
    pub pixels: Pixels,
    /// The place among the outputs of the rows, or of DETR's boxes.
    pub boxes: usize,
    /// Whether that output has a column for each box, in place of a row.
    pub transposed: bool,
    /// Whether its boxes are corners, and not centres and sizes.
    pub corners: bool,
    /// The place of DETR's logits, or of finished boxes' scores.
    pub logits: Option<usize>,
    /// The place of the network's own deviations.
    pub deviations: Option<(usize, DeviationForm)>,
    /// For each class, its number among the network's, and its name.
    #[serde(skip)]
    pub classes: Vec<(usize, String)>,
    /// Candidates that score less are dropped.
    pub score_floor: f32,
    /// A box is suppressed by a better one of its class that overlaps it more than this; 1 for never.
    pub nms_iou: f32,
    /// Whether the score is the objectness alone. This and the fields below are left out where they don't apply, which
    /// keeps the text of other networks' profiles.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub objectness_alone: bool,
    /// The place of finished boxes' classes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub labels: Option<usize>,
    /// Whether a second input takes the picture's height before its width.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub height_first: bool,
    /// Whether the network takes one channel.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub grey: bool,
    /// Whether pictures are shrunk by Pillow's antialiased filter and not OpenCV's; `None` for only with `imagenet`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub antialias: Option<bool>,
}

/// How an ONNX file was recognised.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OnnxReading {
    /// What its profiles are tied to.
    pub identity: ModelIdentity,
    /// Without its classes.
    pub recipe: Recipe,
    /// The recipe's.
    pub classes: Vec<(usize, String)>,
}
