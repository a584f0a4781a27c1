//! Held-out errors with their stated scales, for simulations to draw from.

use leeway_shared::core::statistics::SCENE_DOF;
use serde::{Deserialize, Serialize};

use super::ablation::{ErrorModel, Study};
use super::handles::HandleStudy;
use super::yaws::YawStudy;

/// Every scale is that of a Student t whose 90% interval covers that share of the other folds' errors, and comes from
/// a fit that didn't see its image. Every error is the estimate less the truth.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldOutErrors {
    /// The t's degrees of freedom, as in a scene.
    pub dof: f64,
    /// Real ones; empty without labelled photos.
    pub handles: Vec<HandleError>,
    /// Those on rendered depth.
    pub yaws: Vec<YawError>,
}

/// To the right and up, as shares of the width that the labelled front has in the picture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HandleError {
    /// The photo's number.
    pub image: usize,
    /// By where the labelled handle sits.
    pub is_door: bool,
    /// The estimate less the truth.
    pub error: [f64; 2],
    /// UfC's scale.
    pub sigma: [f64; 2],
    /// The scale with no input, which is constant in pixels.
    pub constant: [f64; 2],
}

/// In radians.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct YawError {
    /// Whether the front was a door's.
    pub is_door: bool,
    /// The estimate less the truth.
    pub error: f64,
    /// UfC's scale.
    pub sigma: f64,
    /// The scale with no input.
    pub constant: f64,
}

impl HeldOutErrors {
    /// Of every case that was measured.
    pub fn new(handles: Option<&HandleStudy>, yaws: &YawStudy) -> Self {
        let handles = handles.into_iter().flat_map(|HandleStudy { study, fronts_px, .. }| {
            study.cases.iter().zip(fronts_px).enumerate().filter_map(|(index, (case, &[width, _]))| {
                let shares = |px: [f32; 2]| px.map(|px| f64::from(px / width));
                let [right, down] = shares(case.error);
                let [sigma, constant] = scales(study, index)?.map(shares);

                Some(HandleError { image: case.image, is_door: case.is_door, error: [right, -down], sigma, constant })
            })
        });
        let yaws = yaws.study.cases.iter().enumerate().filter_map(|(index, case)| {
            let [sigma, constant] = scales(&yaws.study, index)?.map(|[scale]| scale.into());
            Some(YawError { is_door: case.is_door, error: case.error[0].into(), sigma, constant })
        });
        Self { dof: SCENE_DOF, handles: handles.collect(), yaws: yaws.collect() }
    }
}

fn scales<const N: usize>(study: &Study<N>, index: usize) -> Option<[[f32; N]; 2]> {
    Some([study.prediction(study.deployed, index)?.scale?, study.prediction(ErrorModel::NoInput, index)?.scale?])
}
