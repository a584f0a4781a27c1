//! What the scorer of edges is fitted on.

use super::find::seeds;
use super::run::runs;
use super::signals::Choices;
use super::view::View;
use crate::lift::alignment::ColorImage;
use crate::lift::face::Surfaces;
use crate::lift::sightings::Sightings;

/// The rectangles that one handle's front may be, with all that the scorer reads of them. Places are in metres, in a
/// square-on view of the front's plane with y down.
#[derive(Clone, Debug)]
pub struct EdgeChoices {
    /// The homography to the picture, column by column.
    pub pixel_from_place: [f32; 9],
    /// Where the handle meets the front.
    pub foot: [f32; 2],
    /// Where the left, top, right and bottom side may be.
    pub places: [Vec<f32>; 4],
    /// For each side, as `[start, end, place, signal]`. A side starts and ends at the places of the two that it meets.
    pub side_signals: [Vec<f32>; 4],
    /// As `[left, top, right, bottom, signal]`.
    pub shape_signals: Vec<f32>,
}

pub fn edge_choices(sightings: &Sightings, color: ColorImage<'_>, surfaces: &dyn Surfaces) -> Vec<EdgeChoices> {
    let mut all = Vec::new();
    for run in runs(seeds(sightings, surfaces).0, surfaces) {
        let view = View::new(&run, &sightings.panels, color, surfaces);
        all.extend(view.handles.iter().map(|handle| {
            let choices = Choices::new(&view, handle);
            EdgeChoices {
                pixel_from_place: view.elevation.pixel_from_place().to_cols_array(),
                foot: handle.foot.into(),
                side_signals: choices.sides(|signals| signals).map(Vec::into_flattened),
                shape_signals: choices.all().flat_map(|choice| choices.shape(choices.rectangle(choice))).collect(),
                places: choices.places,
            }
        }));
    }
    all
}
