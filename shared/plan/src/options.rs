//! How to plan: the one set of options of the command, the route and the libraries.

use leeway_scene::Kind;
use serde::{Deserialize, Serialize};

use crate::error::PlanError;

/// How strategies are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// Screens the whole grid, ranks the best by successive halving on the full error, and refines the leaders.
    #[default]
    Robust,
    /// Re-ranks the top 100 by how many of 20 Gaussian samples of the part they open.
    Uap,
    /// Takes the first good one of the top 100, trusting the estimate.
    Mpao,
}

/// How to plan. Its JSON form is the JavaScript library's options.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct PlanOptions {
    /// Which of the scene's parts, from 0; `None` takes the one that the scene has picked, or else the first.
    pub part: Option<usize>,
    /// How to choose; `None` leaves it to [`Self::chosen_method`].
    pub method: Option<Method>,
    /// The factor on the deviation that `uap` samples; `None` takes the one fitted for the kind.
    pub lambda: Option<f64>,
    /// Replaces the part's kind.
    pub kind: Option<Kind>,
    /// The share of the part's travel or swing to open; `None` is all of it.
    pub opening: Option<f64>,
    /// The least lower bound on `opens` for `go`.
    pub min_success: f64,
    /// The deviation of where the robot parks, along each axis of the floor.
    pub parking_sigma: f64,
    /// The deviation of its heading.
    pub parking_yaw_sigma: f64,
    /// Whether to list every strategy that was ranked.
    pub strategies: bool,
    /// Whether to add the best plan as a timed trajectory.
    pub trajectory: bool,
    /// The arm's posture now. The trajectory begins there.
    pub start: Option<Vec<f64>>,
    /// Whether the trajectory goes on to let go of the handle and back away.
    pub release: bool,
    /// Where the base really stands, as x, y, z and yaw, in place of the earlier plan's.
    pub parked: Option<[f64; 4]>,
    /// Seeds the samples.
    pub seed: u64,
}

impl Default for PlanOptions {
    fn default() -> Self {
        Self {
            part: None,
            method: None,
            lambda: None,
            kind: None,
            opening: None,
            min_success: 0.9,
            parking_sigma: 0.0,
            parking_yaw_sigma: 0.0,
            strategies: false,
            trajectory: false,
            start: None,
            release: false,
            parked: None,
            seed: 0,
        }
    }
}

impl PlanOptions {
    /// The method that was named, or else UAP if its `lambda` was given, or else the default.
    pub fn chosen_method(&self) -> Method {
        self.method.or(self.lambda.map(|_| Method::Uap)).unwrap_or_default()
    }

    /// A starting posture and a release each ask for the trajectory too.
    pub(crate) fn wants_trajectory(&self) -> bool {
        self.trajectory || self.release || self.start.is_some()
    }

    pub(crate) fn check(&self) -> Result<(), PlanError> {
        let ranges = [
            (self.min_success, 0.0..=1.0, PlanError::MinSuccessOutOfRange),
            (self.lambda.unwrap_or(0.0), 0.0..=100.0, PlanError::LambdaOutOfRange),
            (self.opening.unwrap_or(1.0), 0.01..=1.0, PlanError::OpeningOutOfRange),
            (self.parking_sigma, 0.0..=1.0, PlanError::ParkingSigmaOutOfRange),
            (self.parking_yaw_sigma, 0.0..=1.0, PlanError::ParkingYawSigmaOutOfRange),
        ];
        let outside = ranges.into_iter().find(|(value, range, _)| !range.contains(value));
        outside.map_or(Ok(()), |(.., error)| Err(error))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lambda_means_uap_unless_a_method_is_named() {
        let chosen = |method, lambda| PlanOptions { method, lambda, ..PlanOptions::default() }.chosen_method();
        assert_eq!(chosen(None, None), Method::Robust);
        assert_eq!(chosen(None, Some(1.0)), Method::Uap);
        assert_eq!(chosen(Some(Method::Robust), Some(1.0)), Method::Robust);
    }
}
