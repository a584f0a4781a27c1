//! The surfaces that a depth camera measured.

use glam::{DAffine3, DVec3};
use leeway_core::bbox::BBox;
use leeway_core::pose::Pose;

use super::camera::DepthView;
use super::face::{DepthSource, Face, Surfaces};
use super::surface::Surface;
use super::wall::Wall;
use super::yaw::{REAL_YAW_FACTOR, YawModel};

/// Readings within this share of the picture's longer side from a handle's box count as by the handle.
const BY_HANDLE: f32 = 0.03;
/// A search passes over so many neighbouring readings at once.
const CHUNK: usize = 64;

/// A depth image in its world.
pub(super) struct Sensed<'a> {
    view: &'a DepthView,
    world_from_camera: DAffine3,
    /// Each reading, and where the colour image shows it.
    readings: Vec<(DVec3, [f32; 2])>,
    /// The box that holds each chunk of readings.
    bounds: Vec<BBox>,
}

impl<'a> Sensed<'a> {
    pub fn new(view: &'a DepthView, world_from_camera: DAffine3) -> Self {
        let readings: Vec<(DVec3, [f32; 2])> =
            view.points().map(|point| (point, view.pixel(point).as_vec2().into())).collect();
        let widened = |BBox([left, top, right, bottom]), &(_, [x, y]): &(DVec3, [f32; 2])| {
            BBox([left.min(x), top.min(y), right.max(x), bottom.max(y)])
        };
        let empty = BBox([f32::MAX, f32::MAX, f32::MIN, f32::MIN]);
        let bounds = readings.chunks(CHUNK).map(|chunk| chunk.iter().fold(empty, widened)).collect();
        Self { view, world_from_camera, readings, bounds }
    }

    /// The readings within a box, in the depth camera's frame.
    fn within(&self, BBox([left, top, right, bottom]): BBox) -> impl Iterator<Item = DVec3> {
        let is_within = move |[x, y]: &[f32; 2]| (left..=right).contains(x) && (top..=bottom).contains(y);
        let meets = move |BBox(it): &BBox| it[0] <= right && it[1] <= bottom && it[2] >= left && it[3] >= top;
        let chunks = self.readings.chunks(CHUNK).zip(&self.bounds).filter(move |(_, bounds)| meets(bounds));
        chunks.flat_map(|(chunk, _)| chunk).filter(move |(_, pixel)| is_within(pixel)).map(|(point, _)| *point)
    }
}

impl Surfaces for Sensed<'_> {
    fn size(&self) -> [u32; 2] {
        self.view.color_size
    }

    fn face(&self, panel: BBox, handle: BBox) -> Option<Face> {
        let margin = BY_HANDLE * self.size()[0].max(self.size()[1]) as f32;
        let by_handle = BBox(std::array::from_fn(|edge| {
            if edge < 2 {
                (handle.0[edge] - margin).max(panel.0[edge])
            } else {
                (handle.0[edge] + margin).min(panel.0[edge])
            }
        }));
        let on_panel: Vec<DVec3> = self.within(panel).collect();
        let by_handle: Vec<DVec3> = self.within(by_handle).collect();
        let surface = Surface::fit(&on_panel, &by_handle, self.world_from_camera.matrix3.transpose() * DVec3::Z)?;
        let origin = surface.middle - surface.plane.normal * surface.plane.height(surface.middle);
        let pose = Pose {
            position: self.world_from_camera.transform_point3(origin).into(),
            yaw: self.world_from_camera.transform_vector3(surface.plane.normal).truncate().to_angle(),
        };
        Some(Face {
            wall: Wall::new(self.view.color, self.view.color_pose(&self.world_from_camera), pose),
            out_sigma: surface.offset_sigma(),
            yaw_sigma: REAL_YAW_FACTOR * YawModel::built_in().scale(surface.signals()),
            source: DepthSource::Sensor,
        })
    }

    fn points(&self, within: BBox) -> Vec<DVec3> {
        self.within(within).map(|point| self.world_from_camera.transform_point3(point)).collect()
    }
}
