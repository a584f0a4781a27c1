//! The flags that are also the routes' query parameters.

use clap::Args;
use leeway_shared::calibrate::{GateMethod, Settings};
use leeway_shared::gate::{BudgetError, Gate, GateRequest, IouLevels};
use leeway_shared::lift::{Ground, Intrinsics, Lens, Photo, Rig};
use leeway_shared::matching::Matching;
use leeway_shared::paper::{Recipe, Scaling};
use leeway_shared::profile::Profile;
use leeway_shared::scene::Kind;
use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};

/// What the gate must achieve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Args)]
#[command(next_help_heading = "Budget (one of the first four; default: the profile's, or --miss-cost 1)")]
pub struct BudgetOptions {
    /// Keep at least this share of the detector's correct boxes
    #[arg(long, value_name = "SHARE", group = "budget")]
    pub keep: Option<f64>,
    /// Remove at least this share of its false boxes
    #[arg(long, value_name = "SHARE", group = "budget")]
    pub remove: Option<f64>,
    /// At least this share of what is kept is correct
    #[arg(long, value_name = "SHARE", group = "budget")]
    pub precision: Option<f64>,
    /// Least total cost, where a missed object costs this many false boxes
    #[arg(long, value_name = "COST", group = "budget")]
    pub miss_cost: Option<f64>,
    /// The IoU at which a box is correct, or a range such as 0.5:0.75 [default: 0.5]
    #[arg(long, value_name = "T")]
    pub iou: Option<IouLevels>,
    /// Meet the budget in each class, not pooled
    #[arg(long)]
    pub per_class: bool,
}

impl BudgetOptions {
    /// The gate of `profile` for this budget, or for its own if none is given.
    pub fn gate(&self, profile: &Profile) -> Result<Gate, BudgetError> {
        profile.evidence.gate(&self.request(profile.default)?)
    }

    /// The request. With no budget, the parts that aren't given come from `default`.
    pub fn request(&self, default: GateRequest) -> Result<GateRequest, BudgetError> {
        default.changed([self.keep, self.remove, self.precision, self.miss_cost], self.iou, self.per_class)
    }
}

/// How a profile is fitted.
#[derive(Clone, Copy, Debug, Args)]
#[command(next_help_heading = "Method")]
pub struct FitOptions {
    /// score, sum, optimised or learned [default: the score, unless cross-validation shows another to be better]
    #[arg(long, value_name = "METHOD", value_parser = named::<GateMethod>)]
    gate: Option<GateMethod>,
    /// How boxes are judged: coco, or paper, where each object takes its best box and the rest go unjudged
    #[arg(long, value_name = "HOW", value_parser = named::<Matching>, default_value = "coco")]
    pub matching: Matching,
    /// Of the sums' signals: none, temperature, temperature-per-class, isotonic or isotonic-per-class
    #[arg(long, value_name = "HOW", value_parser = named::<Scaling>, default_value = "none")]
    scaling: Scaling,
    /// Leave the sums' deviations in pixels, and don't divide them by the box's size
    #[arg(long, alias = "no-size-normalization")]
    no_size_normalisation: bool,
    /// Give the optimised sum each class's own weights
    #[arg(long)]
    class_weights: bool,
}

impl FitOptions {
    /// With the profile's budget and the seed.
    pub fn settings(self, budget: &BudgetOptions, seed: u64) -> Result<Settings, BudgetError> {
        let recipe =
            Recipe { scaling: self.scaling, in_pixels: self.no_size_normalisation, class_weights: self.class_weights };
        Ok(Settings { default: budget.request(GateRequest::default())?, gate: self.gate, recipe, seed })
    }
}

/// The sensor, and what the user knows of the scene.
#[derive(Clone, Copy, Debug, Default, Args)]
#[command(next_help_heading = "Camera")]
pub struct SceneOptions {
    /// The colour camera's focal lengths and centre, in pixels. Needed with depth [default: from EXIF, else a phone's]
    #[arg(long, value_name = "FX,FY,CX,CY", value_parser = numbers::<4>)]
    pub intrinsics: Option<[f64; 4]>,
    /// The depth camera's, where depth is not registered to colour
    #[arg(long, value_name = "FX,FY,CX,CY", value_parser = numbers::<4>)]
    pub depth_intrinsics: Option<[f64; 4]>,
    /// One unit of the depth file [default: 0.001 for whole numbers, 1 for floats]
    #[arg(long, value_name = "METRES", value_parser = positive)]
    pub depth_scale: Option<f64>,
    /// The colour camera's place in the depth camera's frame: right, down, forward
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<3>, allow_hyphen_values = true)]
    pub color_offset: Option<[f64; 3]>,
    /// The camera's height, in place of the search for the floor
    #[arg(long, value_name = "M", value_parser = positive)]
    pub camera_height: Option<f64>,
    /// The kind of every part: drawer, left_hinged or right_hinged [default: inferred]
    #[arg(long, value_parser = named::<Kind>)]
    pub kind: Option<Kind>,
    /// The width of the front at --corners, else of the one nearest the photo's middle
    #[arg(long, value_name = "M", value_parser = positive, help_heading = PLAIN)]
    pub front_width: Option<f64>,
    /// That front's height
    #[arg(long, value_name = "M", value_parser = positive, help_heading = PLAIN)]
    pub front_height: Option<f64>,
    /// A front's top left, top right, bottom right and bottom left corner, in pixels [default: its detected box]
    #[arg(long, value_name = "X,Y,X,Y,X,Y,X,Y", value_parser = numbers::<8>, allow_hyphen_values = true, help_heading = PLAIN)]
    pub corners: Option<[f64; 8]>,
    /// That front's handle, in pixels [default: the one detected within the corners]
    #[arg(long, value_name = "X,Y", value_parser = numbers::<2>, requires = "corners", help_heading = PLAIN)]
    pub handle: Option<[f64; 2]>,
}

const PLAIN: &str = "A plain photo, with no depth (give one length: either of the first two, or --camera-height)";
const NO_INTRINSICS: &str = "--depth needs --intrinsics FX,FY,CX,CY: the colour camera's, in pixels";

impl SceneOptions {
    /// Refuses flags that don't go with a depth image, or with the lack of one.
    pub fn check(&self, has_depth: bool) -> Result<(), String> {
        let flags = [
            ("--depth-intrinsics", self.depth_intrinsics.is_some(), true),
            ("--depth-scale", self.depth_scale.is_some(), true),
            ("--color-offset", self.color_offset.is_some(), true),
            ("--front-width", self.front_width.is_some(), false),
            ("--front-height", self.front_height.is_some(), false),
            ("--corners", self.corners.is_some(), false),
        ];
        match flags.into_iter().find(|&(_, is_given, for_depth)| is_given && for_depth != has_depth) {
            Some((flag, _, true)) => Err(format!("{flag} describes a depth image, and --depth is missing")),
            Some((flag, _, false)) => Err(format!("{flag} is for a plain photo: leave out either it or --depth")),
            None if has_depth && self.intrinsics.is_none() => Err(NO_INTRINSICS.into()),
            None => Ok(()),
        }
    }

    /// The RGB-D sensor that took a colour image of this size.
    pub fn rig(&self, color_size: [u32; 2]) -> Result<Rig, &'static str> {
        let (color, depth) = (Intrinsics(self.intrinsics.ok_or(NO_INTRINSICS)?), self.depth_intrinsics.map(Intrinsics));
        Ok(Rig { color_size, color, depth, color_offset: self.color_offset.unwrap_or_default() })
    }

    /// A plain photo of this size, with the 35 mm equivalent focal length that its file states.
    pub fn photo(&self, size: [u32; 2], focal_mm: Option<f64>, ground: Ground) -> Photo {
        let calibrated = self.intrinsics.map(|intrinsics| Lens::Calibrated(Intrinsics(intrinsics)));
        Photo {
            size,
            lens: calibrated.or(focal_mm.map(Lens::Equivalent)).unwrap_or(Lens::Unknown),
            ground,
            front_width: self.front_width,
            front_height: self.front_height,
            corners_px: self.corners.map(|all| [0, 2, 4, 6].map(|x| [all[x] as f32, all[x + 1] as f32])),
            handle_px: self.handle.map(|handle| handle.map(|x| x as f32)),
        }
    }
}

/// Exactly `N` finite numbers, with commas between them.
pub(crate) fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let numbers: Option<Vec<f64>> =
        text.split(',').map(|word| word.trim().parse().ok().filter(|x: &f64| x.is_finite())).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or(format!("it takes {N} numbers with commas between them"))
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|x: &f64| x.is_finite() && *x > 0.0).ok_or("it takes a number above 0")
}

/// A choice by the name that it has in JSON. The error lists the valid ones.
pub fn named<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    T::deserialize(StrDeserializer::new(&text.replace('-', "_")))
}
