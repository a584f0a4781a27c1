//! What the scorer of edges is fitted on.

use glam::DVec3;
use leeway_core::bbox::BBox;
use leeway_core::pose::Pose;

use super::find::seeds;
use super::run::runs;
use super::signals::Choices;
use super::view::View;
use crate::lift::alignment::ColorImage;
use crate::lift::camera::{DepthView, Rig};
use crate::lift::face::{DepthSource, Face, Surfaces};
use crate::lift::floor::{self, Ground};
use crate::lift::patches::patches;
use crate::lift::sensed::Sensed;
use crate::lift::sightings::Sightings;
use crate::lift::wall::Wall;
use crate::{DepthImage, SceneError};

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

/// An error of every plane, as a plain photo leaves.
#[derive(Clone, Copy, Debug)]
pub struct PlaneError {
    /// On its distance from the camera.
    pub factor: f64,
    /// Of its heading.
    pub turn: f64,
}

/// A sensor's planes with an error, and none of its points.
struct Erring<'a>(&'a Sensed<'a>, PlaneError);

impl Surfaces for Erring<'_> {
    fn size(&self) -> [u32; 2] {
        self.0.size()
    }

    fn face(&self, panel: BBox, handle: BBox) -> Option<Face> {
        let face = self.0.face(panel, handle)?;
        let Wall { pose, lens, world_from_camera, .. } = face.wall;
        let position = world_from_camera.translation.lerp(pose.position.into(), self.1.factor).into();
        let wall = Wall::new(lens, world_from_camera, Pose { position, yaw: pose.yaw + self.1.turn });
        Some(Face { wall, yaw_sigma: face.yaw_sigma.hypot(self.1.turn), source: DepthSource::Photo, ..face })
    }

    fn points(&self, _: BBox) -> Vec<DVec3> {
        Vec::new()
    }
}

/// The choices of each handle in an RGB-D frame. With `error`, they are as a plain photo might give them.
pub fn edge_choices(
    sightings: &Sightings,
    color: ColorImage<'_>,
    depth: &DepthImage,
    rig: &Rig,
    error: Option<PlaneError>,
) -> Result<Vec<EdgeChoices>, SceneError> {
    let view = DepthView::new(depth, rig)?;
    let (world_from_camera, _) = floor::locate(&view, &patches(&view), &Ground::Search, &[])?;
    let sensed = Sensed::new(&view, world_from_camera);
    Ok(match error {
        Some(error) => choices(sightings, color, &Erring(&sensed, error)),
        None => choices(sightings, color, &sensed),
    })
}

fn choices(sightings: &Sightings, color: ColorImage<'_>, surfaces: &dyn Surfaces) -> Vec<EdgeChoices> {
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
