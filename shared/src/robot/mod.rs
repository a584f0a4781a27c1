//! The built-in robot: a Franka Panda on a column.

pub mod kinematics;
pub(crate) mod lanes;
pub mod spheres;

/// The arm's joints.
pub const JOINTS: usize = 7;
/// An angle for each.
pub type Joints = [f32; JOINTS];
/// Franka's published lower limits.
pub const LOWER: Joints = [-2.8973, -1.7628, -2.8973, -3.0718, -2.8973, -0.0175, -2.8973];
/// Franka's published upper limits.
pub const UPPER: Joints = [2.8973, 1.7628, 2.8973, -0.0698, 2.8973, 3.7525, 2.8973];
/// From the hand's origin to the tool point, along its z.
pub const TOOL_OFFSET: f32 = 0.1034;
/// Of the column under the arm.
pub const COLUMN_RADIUS: f32 = 0.15;
/// The column's least and greatest height.
pub const COLUMN_HEIGHTS: [f64; 2] = [0.2, 1.2];
