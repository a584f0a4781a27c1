//! Obstacles from predicted depth.

use glam::{DAffine3, DVec2, DVec3, Vec3};

use super::Predicted;
use crate::lift::camera::MAX_DEPTH;
use crate::lift::front::Front;
use crate::lift::wall::Wall;
use crate::{Camera, Panel, Part};

/// Points along each side of a cell.
const POINTS_PER_CELL: usize = 3;
/// Neighbouring cells whose distances differ by more than this share are different surfaces, with nothing between them.
const MAX_STEP: f64 = 0.15;
/// A level surface under this height, or anything under the next, is the floor. Each is for a metre's distance.
const LEVEL_FLOOR_MARGIN: f64 = 0.08;
const FLOOR_MARGIN: f64 = 0.02;
/// A point that lies within this share of its distance from a front's plane is on that plane, within the front's
/// outline and this many metres around it.
const ON_FRONT: f64 = 0.07;
const AROUND_FRONT: f64 = 0.25;

/// A point as it is stored, on the front that it is nearest, if it lies on one. Each plane is the transform from the
/// world to a front's wall, and that front's sides.
fn flattened(point: DVec3, eye: DVec3, planes: &[(DAffine3, [f64; 4])]) -> [f32; 3] {
    let on_planes = planes.iter().filter_map(|&(wall_from_world, [left, top, right, bottom])| {
        let [place, eye] = [point, eye].map(|it| wall_from_world.transform_point3(it));
        let along = eye.x / (eye.x - place.x);
        let met = eye.lerp(place, along);
        let outside = (left - met.y).max(met.y - right).max(bottom - met.z).max(met.z - top);
        let is_on = along > 0.0 && (place.x.abs() < ON_FRONT * eye.length() || outside < 0.0 && place.x < 0.0);
        (is_on && outside < AROUND_FRONT && (outside < 0.0 || place.x > 0.0)).then_some((outside, along))
    });
    let flat = on_planes.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(point, |(_, along)| eye.lerp(point, along));
    ((flat * 1e3).round() / 1e3).as_vec3().into()
}

/// Lays a photo's points flat on a front that was added after they were predicted.
pub(in crate::lift) fn lay_flat(points: &mut [[f32; 3]], part: &Part, camera: &Camera) {
    let Panel { left, right, below, above } = part.panel;
    let plane = (Wall::of(part, camera).pose.affine().inverse(), [-left, above, right, -below]);
    let eye = camera.pose().translation;
    for point in points {
        *point = flattened(Vec3::from(*point).into(), eye, &[plane]);
    }
}

impl Predicted<'_> {
    /// Points of the cells that are `wanted`, without the floor. A front is known better than the points on it, which
    /// would else stand before it by their own error, and so they are laid flat on it.
    pub fn obstacles(&self, fronts: &[Front], wanted: impl Fn(usize) -> bool) -> Vec<[f32; 3]> {
        let planes = Vec::from_iter(fronts.iter().map(|front| (front.face.wall.pose.affine().inverse(), front.sides)));
        let mut points = Vec::new();
        for (index, surfel) in self.surfels.iter().enumerate().filter(|(index, _)| wanted(*index)) {
            let distance = surfel.point.distance(self.eye());
            let floor = distance * if surfel.normal.z > 0.7 { LEVEL_FLOOR_MARGIN } else { FLOOR_MARGIN };
            let above = self.spread(index).filter(|point| point.z > floor.min(0.3) && distance < MAX_DEPTH);
            points.extend(above.map(|point| flattened(point, self.eye(), &planes)));
        }
        points
    }

    /// Points across one cell, with its inverse distance sloping towards that of each neighbour on the same surface.
    fn spread(&self, cell: usize) -> impl Iterator<Item = DVec3> {
        let nearness = |cell: usize| self.surfels[cell].point.distance(self.eye()).recip();
        let middle = self.seen.pixel(cell);
        let slope = move |step: DVec2| {
            let neighbour = self.seen.cell_at(middle + step * self.seen.cell_px());
            neighbour
                .map(|it| nearness(it) / nearness(cell) - 1.0)
                .filter(|change| change.abs() < MAX_STEP)
                .unwrap_or(0.0)
        };
        (0..POINTS_PER_CELL.pow(2)).map(move |point| {
            let place = DVec2::new((point % POINTS_PER_CELL) as f64, (point / POINTS_PER_CELL) as f64);
            let offset = (place + 0.5) / POINTS_PER_CELL as f64 - 0.5;
            let change: f64 =
                DVec2::AXES.iter().map(|&axis| slope(axis * offset.signum()) * offset.dot(axis).abs()).sum();
            let ray = self.seen.lens.ray(middle + offset * self.seen.cell_px()).normalize();
            self.world_from_camera.transform_point3(ray / (nearness(cell) * (1.0 + change)))
        })
    }
}
