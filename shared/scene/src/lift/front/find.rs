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
/// A picture that spans less than this at a handle shows too little to tell a front's edges from other lines.
const MIN_FIELD_OF_VIEW: f64 = 0.45;

/// Each front that has a handle, by its best handle's falling score, and how many handles have no front. Without
/// `color`, the boxes give the edges.
pub fn find(sightings: &Sightings, color: Option<ColorImage<'_>>, surfaces: &dyn Surfaces) -> (Vec<Front>, LeftOut) {
    let (seeds, mut left_out) = seeds(sightings, surfaces);
    let handles = seeds.len();
    let (edged, boxed): (Vec<Seed>, Vec<Seed>) =
        seeds.into_iter().partition(|seed| color.is_some_and(|color| field_of_view(seed, color) > MIN_FIELD_OF_VIEW));
    let mut fronts = boxed::fronts(boxed, surfaces);
    if let Some(color) = color {
        for run in runs(edged, surfaces) {
            let view = View::new(&run, &sightings.panels, color, surfaces);
            fronts.extend(layout(&view).iter().filter_map(|placed| edged::front(&view, placed, surfaces)));
        }
    }
    fronts.retain(|front| prune::is_plausible(front) && !prune::is_sliver(front));
    left_out.no_front += handles - fronts.iter().map(|front| front.grips.len()).sum::<usize>();
    (prune::without_duplicates(fronts, surfaces), left_out)
}

/// The length of the picture's longer side at a handle's depth.
fn field_of_view(seed: &Seed, color: ColorImage<'_>) -> f64 {
    let wall = &seed.face.wall;
    wall.in_camera(seed.grip.place).z * f64::from(color.size[0].max(color.size[1])) / wall.lens.0[0]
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
