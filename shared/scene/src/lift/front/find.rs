//! From the detected boxes to the fronts.

use glam::Vec2;

use super::elevation::grown;
use super::layout::layout;
use super::run::{Seed, runs};
use super::view::View;
use super::{Front, boxed, edged, prune};
use crate::LeftOut;
use crate::lift::alignment::ColorImage;
use crate::lift::face::{Face, Surfaces};
use crate::lift::grip::Grip;
use crate::lift::sightings::{Sighting, Sightings};

/// Without a panel, the plane is fitted within this share of the picture's longer side from the handle's box.
const AROUND_HANDLE: f32 = 0.04;

/// Each front that has a handle, by its best handle's falling score, and how many handles have no front. Without
/// `color`, the boxes give the edges.
pub fn find(sightings: &Sightings, color: Option<ColorImage<'_>>, surfaces: &dyn Surfaces) -> (Vec<Front>, LeftOut) {
    let (seeds, mut left_out) = seeds(sightings, surfaces);
    let handles = seeds.len();
    let mut fronts = match color {
        Some(color) => {
            let views =
                runs(seeds, surfaces).into_iter().map(|run| View::new(&run, &sightings.panels, color, surfaces));
            let of_view = |view: View| -> Vec<Front> {
                layout(&view).iter().filter_map(|placed| edged::front(&view, placed, surfaces)).collect()
            };
            views.flat_map(of_view).collect()
        }
        None => boxed::fronts(seeds, surfaces),
    };
    fronts.retain(prune::is_plausible);
    left_out.no_front += handles - fronts.iter().map(|front| front.grips.len()).sum::<usize>();
    (prune::without_duplicates(fronts, surfaces), left_out)
}

/// Each handle on the plane of its panel, or else on that of what lies around it.
pub(super) fn seeds(sightings: &Sightings, surfaces: &dyn Surfaces) -> (Vec<Seed>, LeftOut) {
    let mut seeds = Vec::new();
    let mut left_out = LeftOut::default();
    let margin = Vec2::splat(AROUND_HANDLE * surfaces.size()[0].max(surfaces.size()[1]) as f32);
    for (handle, panel) in sightings.pairs() {
        let on = |face: Face| Some(Seed { grip: Grip::on(&face, handle, surfaces)?, face, panel: panel.copied() });
        let boxes = panel.map(|panel: &Sighting| panel.bbox).into_iter().chain([grown(handle.bbox, margin)]);
        match boxes.into_iter().find_map(|bbox| on(surfaces.face(bbox, handle.bbox)?)) {
            Some(seed) => seeds.push(seed),
            None if panel.is_some() => left_out.no_plane += 1,
            None => left_out.no_front += 1,
        }
    }
    (seeds, left_out)
}
