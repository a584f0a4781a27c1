//! The straight lines of a picture, and what their vanishing points say of the camera and the room.
//!
//! - [`segments`] finds them.
//! - [`perspective`] gives gravity, the focal length and the room's directions.
//! - [`Perspective::heading`] gives one front's heading.
//!
//! Each sigma here is that of a normal distribution with the same 90% interval.

mod edgels;
mod heading;
mod manhattan;
mod perspective;
mod segment;
#[cfg(test)]
mod tests;
mod vanishing;

pub use self::heading::Heading;
pub use self::manhattan::Prior;
pub use self::perspective::{Direction, Perspective, perspective};
pub use self::segment::{Segment, segments};
