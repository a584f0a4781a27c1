//! What an arm stands on.
//!
//! To add a base, add it to [`Mount`], and the compiler names each `match` that needs it. Beyond those:
//!
//! - `gait.rs` lists the ways in which a base may move during the pull, each as virtual joints before the arm's.
//! - A body that is not among the robot's spheres needs its checks beside the column's, in `collision/arm.rs`.
//! - The server's `flags/robot.rs` makes a [`Mount`] from the command line, and the engine finds wheels in a URDF.

use leeway_core::pose::Pose;
use serde::{Deserialize, Serialize};

use super::Footprint;

/// What an arm stands on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mount {
    /// A column that parks anywhere.
    Column(Column),
    /// It is bolted here, in the scene's frame.
    Fixed(Pose),
    /// Its own wheels, on the floor.
    Wheeled(Wheels),
}

impl Default for Mount {
    fn default() -> Self {
        Self::Column(Column::USUAL)
    }
}

/// An upright cylinder from the floor to the arm's base.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Column {
    /// Its radius in metres.
    pub radius: f32,
    /// The least and greatest height that it can take.
    pub heights: [f64; 2],
}

impl Column {
    /// The default one.
    pub const USUAL: Self = Self { radius: 0.15, heights: [0.2, 1.2] };
}

/// A wheeled base, in the frame of the robot's root link. Its body is among that link's spheres.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wheels {
    /// How it can move.
    pub drive: Drive,
    /// The root link's height over the floor.
    pub height: f64,
    /// The point that it turns about on the spot: the middle of the driven axle.
    pub center: [f32; 2],
    /// The direction in which it rolls, as an angle from x.
    pub forward: f32,
    /// The floor that it covers.
    pub footprint: Footprint,
}

/// How wheels can move a base.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Drive {
    /// It rolls and turns, but can't move sideways.
    Differential,
    /// It moves in any direction as it turns.
    Omnidirectional,
}

/// The kinds of base that a reason or a picture tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the variants of a mount")]
pub enum BaseKind {
    Column,
    Fixed,
    Wheeled,
}

impl Mount {
    /// Its kind.
    pub fn kind(&self) -> BaseKind {
        match self {
            Self::Column(_) => BaseKind::Column,
            Self::Fixed(_) => BaseKind::Fixed,
            Self::Wheeled(_) => BaseKind::Wheeled,
        }
    }

    /// The column, if it is one.
    pub fn column(&self) -> Option<Column> {
        match *self {
            Self::Column(column) => Some(column),
            Self::Fixed(_) | Self::Wheeled(_) => None,
        }
    }

    /// The wheels, if it has any.
    pub fn wheels(&self) -> Option<&Wheels> {
        match self {
            Self::Wheeled(wheels) => Some(wheels),
            Self::Column(_) | Self::Fixed(_) => None,
        }
    }

    /// Whether a plan chooses its place and heading.
    pub fn parks(&self) -> bool {
        !matches!(self, Self::Fixed(_))
    }

    /// The least and greatest height of the root link.
    pub fn heights(&self) -> [f64; 2] {
        match self {
            Self::Column(column) => column.heights,
            Self::Fixed(pose) => [pose.position[2]; 2],
            Self::Wheeled(wheels) => [wheels.height; 2],
        }
    }

    /// Its type, in one word.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Column(_) => "column",
            Self::Fixed(_) => "fixed",
            Self::Wheeled(Wheels { drive: Drive::Differential, .. }) => "differential",
            Self::Wheeled(Wheels { drive: Drive::Omnidirectional, .. }) => "omnidirectional",
        }
    }
}
