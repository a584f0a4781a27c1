//! Scenes with error bars, and lifting them from depth or a photo.
//!
//! - [`Scene`] is what the planner reads: [`Part`]s to open, each of a [`Kind`] and with a [`Sigma`], and obstacles.
//!   [`Scene::from_json`] reads a stored one.
//! - [`lift::lift`] makes one from detections and a depth image, and [`lift::lift_photo`] from a plain photo.
//! - [`lift::traced`] moves or adds a part by what a person has marked, and [`lift::with_length`] rescales a photo's scene.
//! - [`fuse::fuse`] combines the scenes of several looks into one, and a [`Sight`] says what a camera saw to be empty.
//!
//! A new scene has its notes as [`NoteCode`]s, and `leeway-report` adds their sentences. A new kind of part begins in
//! `part/kind.rs`.

mod error;
mod error_for_visitor;
pub mod fuse;
pub mod lift;
mod part;
mod scene;
mod sight;

pub use self::error::{IntrinsicsFault, SceneError, WrongScale};
pub use self::part::{
    Articulation, HandleAxis, HandleShape, Kind, KindCues, KindProbabilities, KindSource, MovingBox, Obstacle, Panel,
    Part, PartInPicture, Sigma, THICKNESS, USUAL_BAR_LENGTH, USUAL_BAR_THICKNESS,
};
pub use self::scene::{
    Camera, DepthImage, Distortion, Finding, Floor, FloorSource, FocalSource, FreeFloor, KnownSide, LeftOut, Level,
    LevelOf, MAX_BOXES, MAX_POINTS, NoteCode, PhotoRecord, SCENE_VERSION, Scene, View,
};
pub use self::sight::{Blind, Sight};

leeway_core::explained_errors!(SceneError);
