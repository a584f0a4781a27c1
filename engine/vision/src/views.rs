//! A picture's further views, as pixels.

use anyhow::Result;
use image::RgbImage;
use image::imageops::{crop_imm, flip_horizontal};
use leeway_gate::candidate::Candidates;
use leeway_gate::views::{SecondLook, View, Vote};

/// The first pass's candidates after a profile's second look, if it has one, and how many views that took. `votes` runs
/// the detector on a view's pixels.
pub fn look_again(
    second_look: Option<&SecondLook>,
    picture: &RgbImage,
    found: Candidates,
    votes: impl Fn(&RgbImage, View) -> Result<Vec<Vote>>,
) -> Result<(Candidates, Option<usize>)> {
    let Some(second_look) = second_look else { return Ok((found, None)) };
    let mut views = 0;
    let found = second_look.take(found, |view| {
        views += 1;
        votes(&pixels(picture, view), view)
    })?;
    Ok((found, Some(views)))
}

fn pixels(picture: &RgbImage, view: View) -> RgbImage {
    match view {
        View::Mirror { .. } => flip_horizontal(picture),
        View::Tile { origin: [left, top], size: [width, height] } => {
            crop_imm(picture, left, top, width, height).to_image()
        }
    }
}
