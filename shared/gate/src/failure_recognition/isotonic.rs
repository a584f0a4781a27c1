//! The rising, piecewise linear function that isotonic regression gives.

use serde::{Deserialize, Serialize};

/// Knots `[x, y]`, joined by lines, and level past the ends.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Isotonic(pub Vec<[f32; 2]>);

impl Isotonic {
    /// Its value; `x` itself if it was fitted on no points.
    pub fn at(&self, x: f32) -> f32 {
        let next = self.0.partition_point(|knot| knot[0] < x);
        match (next.checked_sub(1).map(|last| self.0[last]), self.0.get(next)) {
            (Some([x0, y0]), Some(&[x1, y1])) => y0 + (y1 - y0) * (x - x0) / (x1 - x0),
            (Some([_, y]), None) | (None, Some(&[_, y])) => y,
            (None, None) => x,
        }
    }
}
