//! A measured value with its interval, and the jackknife that gives one.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// The coverage of every estimate's interval, with 5% on each side.
pub const ESTIMATE_LEVEL: f64 = 0.9;
/// The jackknife deals the images into at most this many parts, and leaves out each in turn.
pub const PARTS: usize = 20;

/// An estimate and its interval at [`ESTIMATE_LEVEL`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// What was measured.
    pub estimate: f64,
    /// The least and the most that it is likely to be on more images of the kind.
    pub bounds: [f64; 2],
}

impl Estimate {
    /// The delete-a-group jackknife (Kott, 2001): `without` holds the estimate with each of `g` parts left out, and the
    /// variance is `(g - 1) / g` times their squared scatter. The bounds are kept within `range`.
    pub fn jackknife(estimate: f64, without: impl IntoIterator<Item = f64>, range: [f64; 2]) -> Self {
        let without: Vec<f64> = without.into_iter().collect();
        let parts = without.len() as f64;
        let mean = without.iter().sum::<f64>() / parts;
        let deviation = (without.iter().map(|x| (x - mean).powi(2)).sum::<f64>() * (parts - 1.0) / parts).sqrt();
        let reach = student_quantile(0.5 + ESTIMATE_LEVEL / 2.0, parts - 1.0).map_or(f64::INFINITY, |t| t * deviation);
        Self { estimate, bounds: [(estimate - reach).max(range[0]), (estimate + reach).min(range[1])] }
    }

    /// A share that `measure(left_out)` gives, with that one of `parts` left out or with none.
    pub fn of_share(parts: usize, measure: impl Fn(Option<usize>) -> Option<f64>) -> Option<Self> {
        Some(Self::jackknife(measure(None)?, (0..parts).filter_map(|part| measure(Some(part))), [0.0, 1.0]))
    }
}

/// Of Student's t; `None` with no degree of freedom.
pub fn student_quantile(share: f64, freedom: f64) -> Option<f64> {
    StudentsT::new(0.0, 1.0, freedom).ok().map(|student| student.inverse_cdf(share))
}

/// Defines a struct of estimates, each `None` where it has nothing to rest on. In JSON an estimate `x` is a number, with its
/// interval beside it as `x_bounds`.
#[macro_export]
macro_rules! estimate_set {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: Option<$crate::estimate::Estimate>,)*
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
use serde::ser::{SerializeMap};
                let mut map = serializer.serialize_map(None)?;
                $(
                    map.serialize_entry(stringify!($field), &self.$field.map(|estimate| estimate.estimate))?;
                    map.serialize_entry(concat!(stringify!($field), "_bounds"), &self.$field.map(|estimate| estimate.bounds))?;
                )*
                map.end()
            }
        }
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_jackknife_of_a_mean_is_students_interval() {
        let values = [0.2, 0.5, 0.4, 0.9, 0.5];
        let mean = |left_out| crate::statistics::mean((0..5).filter(|&at| Some(at) != left_out).map(|at| values[at]));
        // scipy.stats.t.interval(0.9, 4, 0.5, scipy.stats.sem(values))
        let [low, high] = Estimate::of_share(5, mean).unwrap().bounds;
        assert!((low - 0.256_932).abs() < 1e-5 && (high - 0.743_068).abs() < 1e-5, "{low} to {high}");
    }
}
