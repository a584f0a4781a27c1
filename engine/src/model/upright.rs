//! Which side of a picture is up, by the mean logits of a small probe on each cell. `tools/heads/upright.py` trains it.
//!
//! The features that the detector needs anyway clear nearly every upright picture. One that they leave in doubt is
//! glanced at in all four turns, whose votes cancel whatever the probe likes or dislikes in that one picture.

use std::borrow::Cow;

use anyhow::Result;
use image::RgbImage;
use leeway_shared::scene::lift::Up;

use super::cache::OutputCache;
use super::exported_head::ExportedHead;
use super::parts::{Features, Parts};
use super::runtime::floats;
use crate::camera::frame::upright;

/// A glance has so many cells along its longer side.
const GLANCE_CELLS: usize = 16;
/// A picture that is less likely than this to be upright is in doubt.
const MIN_UPRIGHT_CHANCE: f32 = 0.25;
/// It is turned only if another side's summed logits lead the top's by this.
const MIN_MARGIN: f32 = 4.0;

/// `features` are those of the picture as it lies.
pub(crate) fn up(parts: &Parts, picture: &RgbImage, features: &Features, cache: &OutputCache) -> Result<Up> {
    let probe = ExportedHead::load(leeway_models::UPRIGHT_PROBE)?;
    let logits = |features: &Features| floats(&probe.run(vec![features.tensor()?])?);
    let first = logits(features)?;
    if first.iter().map(|logit| (logit - first[0]).exp()).sum::<f32>().recip() >= MIN_UPRIGHT_CHANCE {
        return Ok(Up::Top);
    }
    let mut votes = [0.0; 4];
    for side in Up::ALL {
        let mut glance = logits(&parts.features_at(&upright(Cow::Borrowed(picture), side), GLANCE_CELLS, cache)?)?;
        glance.rotate_right(side as usize);
        votes.iter_mut().zip(glance).for_each(|(vote, logit)| *vote += logit);
    }
    let best = Up::ALL.into_iter().max_by(|&a, &b| votes[a as usize].total_cmp(&votes[b as usize]));
    Ok(best.filter(|&best| votes[best as usize] > votes[0] + MIN_MARGIN).unwrap_or_default())
}
