//! All that the networks see in an upright picture.

use anyhow::Result;
use image::RgbImage;
use leeway_shared::gate::candidate::{Candidate, Candidates};
use leeway_shared::gate::decode::parts::{HANDLE, PANEL};
use leeway_shared::gate::profile::{Assessment, Profile};
use leeway_shared::scene::lift::{MIN_HANDLE_SCORE, Sighting, Sightings};

use crate::model::cache::OutputCache;
use crate::model::parts::Features;
use crate::model::{Detector, geometry};

/// Runs the detector and, if it is a parts model, the other heads on its backbone's features. `searched` are
/// places that may hold a handle though the detector sees none.
pub(super) fn look(
    detector: &dyn Detector,
    profile: &Profile,
    picture: &RgbImage,
    features: Option<Features>,
    searched: Vec<Sighting>,
    cache: &OutputCache,
) -> Result<Sightings> {
    let look_again = |found| detector.look_again(profile.second_look.as_ref(), picture, found, cache);
    let Some((parts, features)) = detector.as_parts().zip(features) else {
        let (found, _) = look_again(detector.detect(picture, cache)?)?;
        return Ok(sightings(&found, &profile.assess(&found)));
    };
    let (found, _) = look_again(parts.candidates(&features, picture.dimensions().into()))?;
    let assessments = profile.assess(&found);
    let mut sightings = sightings(&found, &assessments);
    sightings.handles = parts.handles.refine(picture, &[searched, of_class(HANDLE, &found, &assessments)].concat())?;
    sightings.relief = Some(geometry::relief(&features)?);
    let (appearance, appliances) = parts.kinds.look(&features, picture.dimensions().into())?;
    sightings.appearance = Some(appearance);
    sightings.panels.extend(appliances);
    Ok(sightings)
}

/// The parts model's candidates that are worth lifting.
pub fn sightings(found: &Candidates, assessments: &[Assessment]) -> Sightings {
    let mut handles = of_class(HANDLE, found, assessments);
    handles.retain(|handle| handle.score >= MIN_HANDLE_SCORE);
    Sightings { handles, panels: of_class(PANEL, found, assessments), ..Sightings::default() }
}

/// All of one class's candidates, by falling score.
fn of_class(class: usize, found: &Candidates, assessments: &[Assessment]) -> Vec<Sighting> {
    let sighting = |(item, assessment): (&Candidate, &Assessment)| {
        let [left, top, right, bottom] = assessment.sigma_px;
        let of_center = assessment.center_scale_px.filter(|_| class == HANDLE);
        let scale_px = of_center.unwrap_or([left.max(right), top.max(bottom)]);
        Sighting { bbox: item.bbox, score: item.score, risk: assessment.risk, scale_px, shape: None }
    };
    found.items.iter().zip(assessments).filter(|(item, _)| item.class == class).map(sighting).collect()
}
