//! What is in the way: a scene's obstacles, indexed, against the arm, the moving part and the camera's view.

pub mod arm;
mod cloud;
pub(crate) mod cuboid;
mod distance_field;
pub mod other_parts;
mod polygon;
mod seen_floor;
pub mod sweep;
pub mod visibility;
pub mod world;
