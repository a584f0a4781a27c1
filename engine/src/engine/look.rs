//! All that the networks see in an upright picture.

use anyhow::Result;
use image::RgbImage;
use leeway_shared::gate::candidate::Candidates;
use leeway_shared::gate::decode::parts::{HANDLE, PANEL};
use leeway_shared::gate::profile::{Assessment, Profile};
use leeway_shared::scene::lift::{MIN_HANDLE_SCORE, Sighting, Sightings};

use crate::model::Detector;
use crate::model::cache::OutputCache;
use crate::model::parts::Features;

/// Runs the detector and, if it is a parts model, the other heads on its backbone's features.
pub(super) fn look(
    detector: &dyn Detector,
    profile: &Profile,
    picture: &RgbImage,
    features: Option<Features>,
    cache: &OutputCache,
) -> Result<Sightings> {
    let Some((parts, features)) = detector.as_parts().zip(features) else {
        let found = detector.detect(picture, cache)?;
        return Ok(sightings(&found, &profile.assess(&found)));
    };
    let found = parts.candidates(&features, picture.dimensions().into());
    let mut sightings = sightings(&found, &profile.assess(&found));
    sightings.relief = Some(parts.geometry.relief(&features)?);
    let (appearance, appliances) = parts.kinds.look(&features, picture.dimensions().into())?;
    sightings.appearance = Some(appearance);
    sightings.panels.extend(appliances);
    Ok(sightings)
}

/// The parts model's candidates that are worth lifting.
pub fn sightings(found: &Candidates, assessments: &[Assessment]) -> Sightings {
    let mut sightings = Sightings::default();
    for (item, assessment) in found.items.iter().zip(assessments) {
        let [left, top, right, bottom] = assessment.sigma_px;
        let edges = Sighting {
            bbox: item.bbox,
            score: item.score,
            risk: assessment.risk,
            scale_px: [left.max(right), top.max(bottom)],
            shape: None,
        };
        if item.class == HANDLE && item.score >= MIN_HANDLE_SCORE {
            sightings
                .handles
                .push(Sighting { scale_px: assessment.center_scale_px.unwrap_or(edges.scale_px), ..edges });
        } else if item.class == PANEL {
            sightings.panels.push(edges);
        }
    }
    sightings
}
