//! Synthetic kitchens, and what a depth camera sees of them: the scenes for priors, tests and experiments.

mod kitchen;
mod view;

pub use self::kitchen::kitchen;
pub use self::view::{Sensor, partial_view};
