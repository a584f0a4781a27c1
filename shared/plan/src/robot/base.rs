//! What an arm stands on.
//!
//! To add a base, add it to [`Mount`] and say in [`Mount::column`] whether it parks like a column. Then:
//!
//! - `planner/search/screen.rs` lists the places from which the arm may work, and the compiler sends you there. `grid`
//!   lays out those of a column, and `planner/search/refine.rs` moves one off that grid.
//! - A base with a body needs its checks beside the column's: `World::column_fits` for obstacles, and `touches_part` and
//!   `touches_itself` in `collision/arm.rs`.
//! - `planner/draws.rs` gives a parking error to a base that moves, and `Planner::check_robot` refuses an earlier plan
//!   that the base can't follow.
//! - `seq_ik.rs` and `planner/assess/infeasibility.rs` take any base that is no column to be bolted in place.
//! - The server's `flags/robot.rs` makes a [`Mount`] from the command line.

use leeway_core::pose::Pose;

/// What an arm stands on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mount {
    /// A column that parks anywhere.
    Column(Column),
    /// It is bolted here, in the scene's frame.
    Fixed(Pose),
}

impl Default for Mount {
    fn default() -> Self {
        Self::Column(Column::USUAL)
    }
}

/// An upright cylinder from the floor to the arm's base.
#[derive(Clone, Copy, Debug, PartialEq)]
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

impl Mount {
    /// The column, unless the base is fixed.
    pub fn column(&self) -> Option<Column> {
        match *self {
            Self::Column(column) => Some(column),
            Self::Fixed(_) => None,
        }
    }
}
