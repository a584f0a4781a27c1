//! A depth camera's surfaces, with the geometry head's where it has holes or gives a poor fit.

use glam::{DAffine3, DVec2, DVec3};
use leeway_core::bbox::BBox;
use leeway_core::pose::Pose;

use super::alignment::ColorImage;
use super::camera::DepthView;
use super::face::{Face, Surfaces};
use super::front::Front;
use super::lines::Prior;
use super::predicted::{Drawing, Predicted};
use super::relief::{Relief, Seen};
use super::sensed::Sensed;
use super::wall::Wall;

/// A cell with a smaller share of its readings is a hole.
const MIN_RETURNS: f64 = 0.2;
/// A front with no plane in the depth gets the predicted one if this share of it is holes.
const MIN_HOLES: f64 = 0.4;
/// A fit whose heading errs by more than this is poor.
const MAX_SOUND_YAW_SIGMA: f64 = 0.05;
/// A measured cell corrects a hole's depth a quarter as much from this many cells away, or from a surface whose depth
/// differs by this share.
const REACH_CELLS: f64 = 2.0;
const REACH_IN_DEPTH: f64 = 0.1;
/// Holes become obstacles where the head's own error is under this share of their distance.
const MAX_OBSTACLE_SIGMA: f32 = 0.08;
/// The deviations of a depth frame's up and of its focal length.
const UP_SIGMA: f64 = 0.02;
const FOCAL_SIGMA: f64 = 0.01;

pub(super) struct Steadied<'a> {
    sensed: &'a Sensed<'a>,
    /// At the depth camera's scale.
    predicted: Predicted<'a>,
    is_hole: Vec<bool>,
}

impl<'a> Steadied<'a> {
    pub fn new(
        sensed: &'a Sensed<'a>,
        view: &DepthView,
        relief: &'a Relief,
        color: Option<ColorImage<'_>>,
        world_from_camera: &DAffine3,
    ) -> Self {
        let seen = Seen { relief, size: view.color_size, lens: view.color };
        // Each cell's count of readings, and the sum of their depths.
        let mut sums = vec![DVec2::ZERO; relief.cells.len()];
        for &point in &view.readings {
            if let Some(cell) = seen.cell_at(view.pixel(point)) {
                sums[cell] += DVec2::new(1.0, point.z - view.color_origin.z);
            }
        }
        let min_count = MIN_RETURNS * seen.cell_px().element_product() / view.pixels_per_reading;
        let is_hole: Vec<bool> = sums.iter().map(|sum| sum.x < min_count.max(1.0)).collect();
        let place = |cell: usize| {
            (seen.pixel(cell) / seen.cell_px() / REACH_CELLS).extend(seen.point(cell).z.ln() / REACH_IN_DEPTH)
        };
        let ratio = |cell: usize| sums[cell].y / sums[cell].x / seen.point(cell).z;
        let measured: Vec<(DVec3, f64)> =
            (0..sums.len()).filter(|&cell| !is_hole[cell]).map(|cell| (place(cell), ratio(cell).ln())).collect();
        // Shepard's interpolation of the measured cells' ratios.
        let factor = |cell: usize| {
            if !is_hole[cell] {
                return ratio(cell);
            }
            let here = place(cell);
            let votes = measured
                .iter()
                .map(|(there, ratio)| DVec2::new(1.0, *ratio) / (1.0 + here.distance_squared(*there)).powi(2));
            let sum: DVec2 = votes.sum();
            (sum.y / sum.x.max(f64::MIN_POSITIVE)).exp()
        };
        let up = world_from_camera.matrix3.transpose() * DVec3::Z;
        let drawing =
            Drawing::of(color, seen.size, &Prior { up, up_sigma: UP_SIGMA, lens: seen.lens, focal_sigma: FOCAL_SIGMA });
        let predicted = Predicted::new(seen, drawing, view.color_pose(world_from_camera), factor);
        Self { sensed, predicted, is_hole }
    }

    /// Obstacles in the holes. They don't count as seen.
    pub fn filling(&self, fronts: &[Front]) -> Vec<[f32; 3]> {
        let cells = &self.predicted.seen.relief.cells;
        self.predicted.obstacles(fronts, |cell| self.is_hole[cell] && cells[cell].range_sigma < MAX_OBSTACLE_SIGMA)
    }

    fn is_mostly_holes(&self, panel: BBox) -> bool {
        let (holes, all) = self.predicted.within(panel).fold((0.0, 0.0), |(holes, all), (share, surfel)| {
            (holes + share * f64::from(self.is_hole[surfel.index]), all + share)
        });
        holes > MIN_HOLES * all
    }
}

impl Surfaces for Steadied<'_> {
    fn size(&self) -> [u32; 2] {
        self.sensed.size()
    }

    fn face(&self, panel: BBox, handle: BBox) -> Option<Face> {
        let Some(measured) = self.sensed.face(panel, handle) else {
            return self.is_mostly_holes(panel).then(|| self.predicted.face(panel, handle)).flatten();
        };
        let is_poor = measured.yaw_sigma > MAX_SOUND_YAW_SIGMA;
        let Some(predicted) = is_poor.then(|| self.predicted.face(panel, handle)).flatten() else {
            return Some(measured);
        };
        let Wall { pose, lens, world_from_camera, .. } = measured.wall;
        let apart = DVec2::from_angle(predicted.wall.pose.yaw - pose.yaw).to_angle();
        let both = measured.yaw_sigma.hypot(predicted.yaw_sigma);
        let yaw = pose.yaw + apart * (measured.yaw_sigma / both).powi(2);
        // Two estimates that disagree narrow nothing.
        let yaw_sigma = measured.yaw_sigma * predicted.yaw_sigma / both * (apart.abs() / both).max(1.0);
        Some(Face { wall: Wall::new(lens, world_from_camera, Pose { yaw, ..pose }), yaw_sigma, ..measured })
    }

    fn points(&self, within: BBox) -> Vec<DVec3> {
        self.sensed.points(within)
    }
}
