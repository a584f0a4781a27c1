//! Why a scene can't be read, lifted, corrected or fused.

use leeway_core::message::{Explain, Skin};
use leeway_core::version::NewerVersion;

const NOT_METRES: &str = "which looks like millimetres or centimetres: obstacles must be in metres";
const DEPTH_SCALE: &str = "the metres that one unit of the depth image stands for";

const CHECK_LENGTHS: &str = "check that each is in metres, and is of the right thing";

/// What is wrong with a scene, or with what it was to be made from. An `option` is named in kebab case.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the sentences show what each field is")]
pub enum SceneError {
    /// A later release wrote the file.
    NewerScene { cause: NewerVersion },
    /// The text is not a scene's JSON. `why` is the parser's message.
    Malformed { why: String },
    /// A length or an angle is outside its range.
    OutOfRange { field: String, value: f64, low: f64, high: f64 },
    /// A part's Student t has under one degree of freedom.
    DofUnderOne { part: usize },
    /// A part's `kind_probabilities` are no probabilities.
    BadKindProbabilities { part: usize },
    /// It has more boxes or points than these limits.
    TooManyObstacles { boxes: usize, points: usize },
    /// `seen_depth` has the wrong size, or no camera.
    BadSeenDepth { max_side: u32 },
    /// There are too many `earlier_views`, or one has the wrong size.
    BadEarlierViews { limit: usize, max_side: u32 },
    /// No scene was given to fuse.
    NothingToFuse,
    /// There are more scenes than fusing takes.
    TooManyScenes { limit: usize },
    /// There are more parts than fusing takes.
    TooManyParts { limit: usize },
    /// Two parts that were said to be one can't be.
    NotTheSameFront,
    /// One of the scenes to fuse is at fault, by its place from 0.
    InScene { index: usize, cause: Box<SceneError> },
    /// A box seems not to be in metres.
    BoxInWrongUnit { index: usize, center: [f64; 3], size: [f64; 3] },
    /// A point seems not to be in metres.
    PointInWrongUnit { index: usize, height: f32 },
    /// A point lies so far from every part that it seems not to be in metres.
    PointFarAway { index: usize, point: [f32; 3] },
    /// The intrinsics that `option` gave are of another image.
    WrongIntrinsics { option: &'static str, intrinsics: [f64; 4], size: [u32; 2], fault: IntrinsicsFault },
    /// One image is in portrait and the other in landscape.
    DepthOnItsSide,
    /// The two images differ in shape, and depth has no intrinsics of its own.
    DifferentViews { depth: [u32; 2], color: [u32; 2] },
    /// The two cameras would be too far apart for one sensor.
    ColorOffsetTooLarge,
    /// The depth image has no reading.
    EmptyDepth,
    /// The median depth is one that no sensor measures.
    DepthOutOfRange { median: f32 },
    /// The room has a size that no real one has.
    WrongDepthScale { sign: WrongScale },
    /// A word of a pose is not a finite number.
    PoseNotNumbers { word: String },
    /// A pose has neither 12 nor 16 numbers.
    PoseWrongSize { count: usize },
    /// A pose is not a rigid transform.
    PoseNotRigid,
    /// The pose of a plain photo's camera is not upright.
    CameraNotUpright,
    /// The depth contradicts the up that `option` implies.
    RoomNotLevel { option: &'static str },
    /// The depth reaches below the floor that `option` implies.
    RoomUnderFloor { option: &'static str, metres: f64 },
    /// `option` gives the camera a height that none has.
    CameraHeightOutOfRange { option: &'static str, height: f64 },
    /// `option` gives a front a side that none has.
    FrontSideOutOfRange { option: &'static str, side: f64 },
    /// The worktop is given a height that none has.
    WorktopHeightOutOfRange { height: f64 },
    /// The outline lies far outside the picture.
    OutlineOutsidePicture,
    /// The outline is too small or too flat to measure.
    OutlineTooSmall,
    /// The outline is crossed, dented or mirrored.
    OutlineNotConvex,
    /// The outline lies on its side or upside down.
    OutlineNotUpright,
    /// The given handle lies well off the outlined front.
    HandleOutsideFront,
    /// No handle was given, and none was detected within the corners.
    NoHandleInOutline,
    /// No upright rectangle fits the outline and the lengths.
    NoFrontFits,
    /// A scene with no camera can't be corrected.
    NoCamera,
    /// A correction names a part that the scene lacks.
    NoSuchPart { part: usize, count: usize },
    /// A length was given for a scene that isn't of a plain photo.
    LengthNeedsPhoto,
    /// A plain photo was to be lifted with no predicted depth.
    PhotoNeedsRelief,
    /// A worktop's height was given, and the photo shows none.
    NoWorktopInPhoto,
    /// The given lengths would make the room this many times as large as it looks.
    LengthsAgainstPhoto { factor: f64 },
    /// No size of the room fits all the given lengths.
    LengthsDisagree,
    /// No upright plane fits the points within a new outline.
    NoPlaneInOutline,
    /// A corner's ray misses the front's plane.
    OutlineOffPlane,
    /// An option for depth was given with none.
    OptionNeedsDepth { option: &'static str },
    /// An option for a plain photo was given with depth.
    OptionExcludesDepth { option: &'static str },
    /// Depth was given with no intrinsics.
    DepthNeedsIntrinsics,
    /// Both a height and a pose of the camera were given.
    HeightAndPose,
}

impl Explain for SceneError {
    fn code(&self) -> &'static str {
        match self {
            Self::NewerScene { cause } => cause.code(),
            Self::Malformed { .. } => "not_a_scene",
            Self::OutOfRange { .. } => "scene_value_out_of_range",
            Self::DofUnderOne { .. } => "dof_under_one",
            Self::BadKindProbabilities { .. } => "bad_kind_probabilities",
            Self::TooManyObstacles { .. } => "too_many_obstacles",
            Self::BadSeenDepth { .. } => "bad_seen_depth",
            Self::BadEarlierViews { .. } => "bad_earlier_views",
            Self::NothingToFuse => "nothing_to_fuse",
            Self::TooManyScenes { .. } => "too_many_scenes",
            Self::TooManyParts { .. } => "too_many_parts",
            Self::NotTheSameFront => "not_the_same_front",
            Self::InScene { cause, .. } => cause.code(),
            Self::BoxInWrongUnit { .. } => "box_in_wrong_unit",
            Self::PointInWrongUnit { .. } => "point_in_wrong_unit",
            Self::PointFarAway { .. } => "point_far_away",
            Self::WrongIntrinsics { .. } => "wrong_intrinsics",
            Self::DepthOnItsSide => "depth_on_its_side",
            Self::DifferentViews { .. } => "different_views",
            Self::ColorOffsetTooLarge => "color_offset_too_large",
            Self::EmptyDepth => "empty_depth",
            Self::DepthOutOfRange { .. } => "depth_out_of_range",
            Self::WrongDepthScale { .. } => "wrong_depth_scale",
            Self::PoseNotNumbers { .. } => "pose_not_numbers",
            Self::PoseWrongSize { .. } => "pose_wrong_size",
            Self::PoseNotRigid => "pose_not_rigid",
            Self::CameraNotUpright => "camera_not_upright",
            Self::RoomNotLevel { .. } => "room_not_level",
            Self::RoomUnderFloor { .. } => "room_under_floor",
            Self::CameraHeightOutOfRange { .. } => "camera_height_out_of_range",
            Self::FrontSideOutOfRange { .. } => "front_side_out_of_range",
            Self::WorktopHeightOutOfRange { .. } => "worktop_height_out_of_range",
            Self::OutlineOutsidePicture => "outline_outside_picture",
            Self::OutlineTooSmall => "outline_too_small",
            Self::OutlineNotConvex => "outline_not_convex",
            Self::OutlineNotUpright => "outline_not_upright",
            Self::HandleOutsideFront => "handle_outside_front",
            Self::NoHandleInOutline => "no_handle_in_outline",
            Self::NoFrontFits => "no_front_fits",
            Self::NoCamera => "no_camera",
            Self::NoSuchPart { .. } => "no_such_part",
            Self::LengthNeedsPhoto => "length_needs_photo",
            Self::PhotoNeedsRelief => "photo_needs_relief",
            Self::NoWorktopInPhoto => "no_worktop_in_photo",
            Self::LengthsAgainstPhoto { .. } => "lengths_against_photo",
            Self::LengthsDisagree => "lengths_disagree",
            Self::NoPlaneInOutline => "no_plane_in_outline",
            Self::OutlineOffPlane => "outline_off_plane",
            Self::OptionNeedsDepth { .. } => "option_needs_depth",
            Self::OptionExcludesDepth { .. } => "option_excludes_depth",
            Self::DepthNeedsIntrinsics => "depth_needs_intrinsics",
            Self::HeightAndPose => "height_and_pose",
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        if let Some(sentence) = self.for_visitor().filter(|_| skin == Skin::Page) {
            return sentence;
        }
        let name = |option: &str| skin.option(option);
        let bad_pose =
            |why: &str| format!("{} is a 4x4 or 3x4 matrix, row by row, in metres; {why}", name("camera-pose"));
        let bad_outline = |why: &str| {
            format!("{why}: {} are the top left, top right, bottom right and bottom left, in pixels", name("corners"))
        };
        match self {
            Self::NewerScene { cause } => cause.sentence(skin),
            Self::Malformed { why } => format!("not a scene: {why}"),
            Self::OutOfRange { field, value, low, high } => {
                format!("{field} is {value}, and must be {low} to {high}, in metres or radians")
            }
            Self::DofUnderOne { part } => format!("parts[{part}].sigma.dof must be at least 1"),
            Self::BadKindProbabilities { part } => {
                format!("parts[{part}].kind_probabilities must each be 0 to 1, and sum to 1")
            }
            Self::TooManyObstacles { boxes, points } => {
                format!("a scene may have at most {boxes} boxes and {points} points")
            }
            Self::BadSeenDepth { max_side } => {
                format!("seen_depth needs a camera, sides of 1 to {max_side}, and one distance for each pixel")
            }
            Self::BadEarlierViews { limit, max_side } => format!(
                "earlier_views holds at most {limit}, each with sides of 1 to {max_side} and one distance for each pixel"
            ),
            Self::NothingToFuse => "there is no scene to fuse".into(),
            Self::TooManyScenes { limit } => format!("at most {limit} scenes can be fused at once"),
            Self::TooManyParts { limit } => format!("at most {limit} parts can be fused"),
            Self::NotTheSameFront => {
                "that isn't the front of the earlier look: its height, its size or what stands around it differs".into()
            }
            Self::InScene { index, cause } => format!("scene {index}, counting from 0: {}", cause.sentence(skin)),
            Self::BoxInWrongUnit { index, center, size } => {
                format!("boxes[{index}] has its center at {center:?} and the size {size:?}, {NOT_METRES}")
            }
            Self::PointInWrongUnit { index, height } => {
                format!("points[{index}] is {height} above the floor, {NOT_METRES}")
            }
            Self::PointFarAway { index, point } => {
                format!("points[{index}] is at {point:?}, far from every part, {NOT_METRES}")
            }
            Self::WrongIntrinsics { option, intrinsics, size, fault } => format!(
                "{} {intrinsics:?} can't belong to a {}x{} image: it is FX,FY,CX,CY in that image's pixels{}",
                name(option),
                size[0],
                size[1],
                fault.advice(*intrinsics, skin)
            ),
            Self::DepthOnItsSide => {
                "the depth image lies on its side against the colour image, as that is displayed after its EXIF \
                 rotation: turn the depth image and the intrinsics too"
                    .into()
            }
            Self::DifferentViews { depth, color } => format!(
                "the depth image is {}x{} and the colour image {}x{}, so they show different views: give {}",
                depth[0],
                depth[1],
                color[0],
                color[1],
                name("depth-intrinsics")
            ),
            Self::ColorOffsetTooLarge => format!("{} is in metres, and this one is over 0.5", name("color-offset")),
            Self::EmptyDepth => "the depth image holds no distances: every pixel is unknown".into(),
            Self::DepthOutOfRange { median } => {
                format!(
                    "the room comes out {median} m deep; give {}, {DEPTH_SCALE}, such as 0.001 for millimetres",
                    name("depth-scale")
                )
            }
            Self::WrongDepthScale { sign } => format!(
                "{}, so the depth's unit looks wrong: give {}, {DEPTH_SCALE}, such as 0.00025 for quarter millimetres",
                sign.clause(skin),
                name("depth-scale")
            ),
            Self::PoseNotNumbers { word } => bad_pose(&format!("{word} is not a number")),
            Self::PoseWrongSize { count } => bad_pose(&format!("this has {count} numbers")),
            Self::PoseNotRigid => bad_pose("this is not a rotation and a translation"),
            Self::CameraNotUpright => {
                format!("under {} the camera isn't upright; its world must have z up", name("camera-pose"))
            }
            Self::RoomNotLevel { option } => format!(
                "under {} the room's surfaces are neither level nor upright; its world must have z up",
                name(option)
            ),
            Self::RoomUnderFloor { option, metres } => format!(
                "{} puts part of the room {metres:.2} m under the floor; z must be up, with the floor at 0. If that \
                 is so, the depth's unit is wrong: give {}",
                name(option),
                name("depth-scale")
            ),
            Self::CameraHeightOutOfRange { option, height } => format!(
                "{} puts the camera {height} m above the floor; it is in metres, with z up and the floor at 0",
                name(option)
            ),
            Self::FrontSideOutOfRange { option, side } => {
                format!("{} is {side}, and must be 0.05 to 3: it is in metres", name(option))
            }
            Self::WorktopHeightOutOfRange { height } => {
                format!("{} is {height}, and must be 0.3 to 1.5: it is in metres", name("worktop-height"))
            }
            Self::OutlineOutsidePicture => bad_outline("the outline lies far outside the picture"),
            Self::OutlineTooSmall => bad_outline("the outline is too small or too flat to measure"),
            Self::OutlineNotConvex => bad_outline("the outline is crossed, dented or mirrored"),
            Self::OutlineNotUpright => bad_outline("the outline lies on its side or upside down"),
            Self::HandleOutsideFront => {
                format!("the handle lies outside the front: {} must be within {}", name("handle"), name("corners"))
            }
            Self::NoHandleInOutline => format!(
                "no handle was found within {}: give its place with {}",
                name("corners"),
                skin.setting("handle", "X,Y")
            ),
            Self::NoFrontFits => {
                format!("no upright front looks like this: check {} and {}", name("corners"), name("intrinsics"))
            }
            Self::NoCamera => "this scene has no camera, so no outline can be placed in it".into(),
            Self::NoSuchPart { part, count } => format!("there is no part {part}: the scene has {count}"),
            Self::LengthNeedsPhoto => "only a plain photo's scene takes a length, and this one is measured".into(),
            Self::PhotoNeedsRelief => {
                format!("only a parts model predicts a plain photo's depth: with this one, give {}", name("depth"))
            }
            Self::NoWorktopInPhoto => format!(
                "the top of a worktop wasn't found in this photo: give another length than {}",
                name("worktop-height")
            ),
            Self::LengthsAgainstPhoto { factor } => {
                format!("the lengths make the room {factor:.2} times as large as it looks: {CHECK_LENGTHS}")
            }
            Self::LengthsDisagree => format!("in this photo the lengths contradict one another: {CHECK_LENGTHS}"),
            Self::NoPlaneInOutline => "the scene has no upright front within that outline".into(),
            Self::OutlineOffPlane => "the outline runs off the plane that the depth shows for this front".into(),
            Self::OptionNeedsDepth { option } => {
                format!("{} describes a depth image, and {} is missing", name(option), name("depth"))
            }
            Self::OptionExcludesDepth { option } => {
                format!("{} is for a plain photo: leave out either it or {}", name(option), name("depth"))
            }
            Self::DepthNeedsIntrinsics => {
                format!("{} needs {} FX,FY,CX,CY: the colour camera's, in pixels", name("depth"), name("intrinsics"))
            }
            Self::HeightAndPose => format!("give {} or {}, not both", name("camera-height"), name("camera-pose")),
        }
    }

    fn is_wrong_call(&self) -> bool {
        matches!(
            self,
            Self::OptionNeedsDepth { .. }
                | Self::OptionExcludesDepth { .. }
                | Self::DepthNeedsIntrinsics
                | Self::HeightAndPose
        )
    }
}

/// How intrinsics fail to fit their image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntrinsicsFault {
    /// They fit the image before its EXIF rotation.
    Rotated,
    /// No camera has them.
    Implausible,
    /// The principal point is far from the middle, as at another resolution.
    OffCenter,
}

impl IntrinsicsFault {
    fn advice(self, [.., cx, cy]: [f64; 4], skin: Skin) -> String {
        match self {
            Self::Rotated => ", as it is displayed. These fit it on its side, before its EXIF rotation".into(),
            Self::Implausible => String::new(),
            Self::OffCenter => {
                let [width, height] = [cx, cy].map(|center| (center / 5.0).round() * 10.0);
                let remedy = match skin {
                    Skin::Page => "set the principal point to off center".into(),
                    _ => format!("give {}", skin.option("off-center")),
                };
                format!(
                    ". These are of an image of about {width:.0}x{height:.0}, so scale them. If the principal point \
                     really is that far from the middle, as in a crop, {remedy}"
                )
            }
        }
    }
}

/// What shows that depth is in another unit than it was read in. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WrongScale {
    /// The camera's height above the floor.
    CameraHeight(f64),
    /// The median height of the handles.
    HandleHeight(f64),
    /// The median width and height of the fronts.
    FrontSize([f64; 2]),
    /// The length of the shortest handle.
    HandleLength(f64),
}

impl WrongScale {
    fn clause(self, skin: Skin) -> String {
        match self {
            Self::CameraHeight(height) => format!(
                "the camera comes out {height:.1} m above the floor (if it really is, give {})",
                skin.option("camera-height")
            ),
            Self::HandleLength(length) => {
                format!("a handle comes out {length:.1} m long (a RealSense D405's own unit is 0.0001 m)")
            }
            Self::HandleHeight(height) => format!("the handles come out {height:.1} m above the floor"),
            Self::FrontSize([width, height]) => {
                format!("the drawers and doors come out about {width:.2} by {height:.2} m")
            }
        }
    }
}

/// Refuses a field of a scene whose value is outside `low..=high`.
pub(crate) fn within(field: String, value: f64, low: f64, high: f64) -> Result<(), SceneError> {
    if (low..=high).contains(&value) { Ok(()) } else { Err(SceneError::OutOfRange { field, value, low, high }) }
}
