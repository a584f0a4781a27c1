//! Moves an arm from one posture to another, clear of what is around it and within its joints' limits.
//!
//! - [`timing::stroke`] gives times, velocities and accelerations to rows of joints, and a [`timing::Timeline`] joins
//!   such strokes.
//! - A [`space::Space`] checks postures, with margins, against the obstacles and the part.
//! - A [`way::Problem`] finds a way through that space, and [`unfold`] the first steps out of a tucked posture.
//! - [`messages`] puts the result in the form that controllers take.
//!
//! `curve` has the polynomials that a controller follows between rows, `envelope` the shapes that margins give to the
//! arm and the part, and `rrt` and `shortcut` the search.

mod curve;
mod envelope;
pub mod messages;
mod rrt;
mod shortcut;
pub mod space;
pub mod timing;
pub mod unfold;
pub mod way;

pub use self::curve::Knot;
pub use self::envelope::{UncertainBox, front_error, handle_radius, levers, part_boxes};

use crate::robot::Joints;

/// The posture at the share `along` of the straight line between two.
pub fn between(from: &Joints, to: &Joints, along: f32) -> Joints {
    std::array::from_fn(|joint| from[joint] + (to[joint] - from[joint]) * along)
}

/// Every run of `N` neighbours.
pub fn windows<T, const N: usize>(items: &[T]) -> impl Iterator<Item = &[T; N]> {
    items.windows(N).filter_map(<[T]>::first_chunk)
}
