//! What the page and its stage say to each other. Places are in CSS pixels from the stage's top left corner.

use serde::{Deserialize, Serialize};

/// What has happened since the last report.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tick {
    /// In order.
    pub inputs: Vec<Input>,
    /// On any clock.
    pub now_ms: f64,
    /// The stage's width and height.
    pub size: [f32; 2],
    /// The screen's pixels for each CSS pixel.
    pub density: f32,
    /// Whether the visitor asks for reduced motion.
    pub wants_stillness: bool,
    /// Whether any of the stage is on screen.
    pub is_in_sight: bool,
}

/// One thing that the visitor does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    /// A mouse or a finger, by its number, and where it is.
    Pointer(Phase, i32, [f32; 2]),
    /// Comes closer by a factor, about a place or else the middle.
    Zoom(f32, Option<[f32; 2]>),
    /// An arrow key's direction, on a grip or else on the picture.
    Arrow(Option<Grip>, [f32; 2]),
    /// Enter on the picture, which puts a new front in its middle.
    Enter,
    /// Ends a drag without its effect, the drawing of a front, or the wait for a second look's front.
    Escape,
    /// Shows the 3D room, or the photo.
    Room(bool),
    /// Goes to another mode.
    Mode(Mode),
    /// Plays or pauses.
    Play,
    /// Shows the front open by this share.
    Scrub(f32),
    /// Picks a front, or with none, the one that it opened on.
    Pick(Option<usize>),
    /// Starts or stops drawing a front.
    Add,
    /// Deletes the picked front.
    Remove,
    /// Takes back the last correction.
    Undo,
    /// Goes back to before the last look was added.
    DropLook,
    /// Chooses how the picked front opens, by its place in [`Panel::kinds`].
    Kind(usize),
    /// A length as it was typed while this front was picked. A blank one is withdrawn.
    Length(usize, Measure, String),
    /// There is no plan any more.
    Unplan,
}

/// What a pointer does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the DOM's pointer events")]
pub enum Phase {
    Down,
    Move,
    Up,
    Cancel,
}

/// What a front is corrected by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grip {
    /// Clockwise from the top left one, which is 0.
    Corner(usize),
    /// Its handle.
    Handle,
    /// All of it.
    Front,
}

impl Grip {
    /// In the order of [`Overlay::grips`].
    pub const ALL: [Self; 6] =
        [Self::Corner(0), Self::Corner(1), Self::Corner(2), Self::Corner(3), Self::Handle, Self::Front];
}

/// What a length is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Measure {
    FrontWidth,
    FrontHeight,
    WorktopHeight,
    CameraHeight,
}

impl Measure {
    /// In the order of [`Panel::lengths`].
    pub const ALL: [Self; 4] = [Self::FrontWidth, Self::FrontHeight, Self::WorktopHeight, Self::CameraHeight];
}

/// What the stage is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    /// The robot opens the picked front.
    #[default]
    Watch,
    /// The fronts can be dragged.
    Correct,
    /// Two plans meet the same truths, side by side.
    Compare,
}

/// The answer to a [`Tick`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    /// If it has changed.
    pub panel: Option<Panel>,
    /// If it has changed.
    pub overlay: Option<Overlay>,
    /// The share by which the front is open.
    pub opened: f32,
    /// Whether it wants another tick even with no input.
    pub is_moving: bool,
}

/// What the page's controls show.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    /// Changes whenever there is something else to plan for.
    pub revision: u32,
    /// Whether there is a front to plan for.
    pub can_plan: bool,
    /// What the stage is for.
    pub mode: Mode,
    /// The stage's width over its height.
    pub shape: f32,
    /// Whether there is a photo, and whether the room is shown in its place.
    pub has_photo: bool,
    /// See `has_photo`.
    pub is_room: bool,
    /// Whether the scene has a camera, which corrections need.
    pub can_correct: bool,
    /// Whether a finger's upright drag is the stage's, and doesn't scroll the page.
    pub takes_swipes: bool,
    /// Whether the motion is playing.
    pub is_playing: bool,
    /// Whether the next drag draws a front.
    pub is_adding: bool,
    /// Whether the scene differs from the one that was opened.
    pub is_corrected: bool,
    /// Whether there is a correction to take back.
    pub can_undo: bool,
    /// What can be done on the stage now.
    pub hint: String,
    /// Why the last correction was refused, if it was.
    pub refusal: String,
    /// What became of a second look, if there is one.
    pub looks: String,
    /// What the picture didn't settle.
    pub notes: String,
    /// Each front's name.
    pub fronts: Vec<String>,
    /// A place among those.
    pub picked: usize,
    /// The places of those that the view might open on, best first.
    pub shortlist: Vec<usize>,
    /// The picked front's size and errors.
    pub about: String,
    /// The ways in which it may open. The first is as it was seen.
    pub kinds: Vec<String>,
    /// A place among those.
    pub kind: usize,
    /// For a plain photo, the lengths that were given, each blank if it wasn't.
    pub lengths: Option<[String; 4]>,
    /// Two, once a trial has been run.
    pub trial: Vec<TrialSide>,
}

/// How one plan does in the trial.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrialSide {
    /// How many truths it opens.
    pub count: String,
    /// Whether it opens each of the first of them.
    pub ticks: Vec<bool>,
    /// What becomes of the one that is being played.
    pub outcome: String,
}

/// What is drawn over the picture.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overlay {
    /// Those that lie before the eye.
    pub fronts: Vec<FrontMark>,
    /// None, or one for each [`Grip`] of the picked front.
    pub grips: Vec<[f32; 2]>,
    /// The ends of a drag that gives no front yet.
    pub stroke: Option<[[f32; 2]; 2]>,
}

/// Where a closed front is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrontMark {
    /// Its place in the scene.
    pub index: usize,
    /// Clockwise from the top left one.
    pub corners: [[f32; 2]; 4],
    /// Its grasp point.
    pub handle: [f32; 2],
    /// Whether it is the one that is planned for.
    pub is_picked: bool,
    /// Whether the robot or an open front is before the handle.
    pub is_covered: bool,
}
