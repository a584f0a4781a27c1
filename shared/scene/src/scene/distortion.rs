//! How a real lens bends the picture, in the models that ROS and OpenCV share.

use glam::DVec2;
use serde::{Deserialize, Serialize};

/// A model and its coefficients, in OpenCV's order.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Distortion {
    /// Brown-Conrady: `[k1, k2, p1, p2, k3]`.
    PlumbBob([f64; 5]),
    /// `[k1, k2, p1, p2, k3, k4, k5, k6]`.
    RationalPolynomial([f64; 8]),
    /// Kannala-Brandt, which is OpenCV's fisheye: `[k1, k2, k3, k4]`.
    Equidistant([f64; 4]),
}

impl Distortion {
    /// By the model's name in ROS, which may be empty for OpenCV's usual one. Missing coefficients are 0. `None` for
    /// another model, or for more coefficients than it has.
    pub fn named(model: &str, coefficients: &[f64]) -> Option<Self> {
        fn padded<const N: usize>(given: &[f64]) -> Option<[f64; N]> {
            let fits = given.iter().skip(N).all(|&extra| extra == 0.0);
            fits.then(|| std::array::from_fn(|n| given.get(n).copied().unwrap_or(0.0)))
        }
        match model {
            "" | "plumb_bob" | "rational_polynomial" => {
                padded(coefficients).map(Self::PlumbBob).or(padded(coefficients).map(Self::RationalPolynomial))
            }
            "equidistant" | "fisheye" => padded(coefficients).map(Self::Equidistant),
            _ => None,
        }
    }

    /// Where the lens shows what a pinhole would show at this point of the plane at depth 1.
    pub fn bend(self, ideal: DVec2) -> DVec2 {
        let series = |x: f64, terms: &[f64]| 1.0 + terms.iter().rev().fold(0.0, |sum, term| (sum + term) * x);
        let square = ideal.length_squared();
        let tangential = |p1: f64, p2: f64| 2.0 * ideal * ideal.dot(DVec2::new(p2, p1)) + DVec2::new(p2, p1) * square;
        match self {
            Self::PlumbBob([k1, k2, p1, p2, k3]) => ideal * series(square, &[k1, k2, k3]) + tangential(p1, p2),
            Self::RationalPolynomial([k1, k2, p1, p2, k3, k4, k5, k6]) => {
                ideal * (series(square, &[k1, k2, k3]) / series(square, &[k4, k5, k6])) + tangential(p1, p2)
            }
            Self::Equidistant(terms) => {
                let angle = square.sqrt().atan();
                ideal.normalize_or_zero() * angle * series(angle * angle, &terms)
            }
        }
    }
}
