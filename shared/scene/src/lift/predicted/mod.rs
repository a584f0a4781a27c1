//! The surfaces that the geometry head predicts, in a world.

mod cloud;
mod drawing;
mod plane;

use glam::{DAffine3, DVec3};
use leeway_core::bbox::BBox;

pub(super) use self::cloud::lay_flat;
pub(super) use self::drawing::{Drawing, T_PER_NORMAL};
use super::face::{Face, Surfaces};
use super::relief::{Cell, Seen};

/// One cell's surface.
#[derive(Clone, Copy)]
pub(super) struct Surfel {
    pub index: usize,
    pub point: DVec3,
    pub normal: DVec3,
    pub cell: Cell,
}

/// A relief in its world.
pub(super) struct Predicted<'a> {
    pub seen: Seen<'a>,
    pub world_from_camera: DAffine3,
    drawing: Drawing,
    /// One for each cell.
    pub surfels: Vec<Surfel>,
}

impl<'a> Predicted<'a> {
    /// `factor` corrects each cell's depth.
    pub fn new(seen: Seen<'a>, drawing: Drawing, world_from_camera: DAffine3, factor: impl Fn(usize) -> f64) -> Self {
        let surfel = |(index, &cell): (usize, &Cell)| Surfel {
            index,
            point: world_from_camera.transform_point3(seen.point(index) * factor(index)),
            normal: world_from_camera.transform_vector3(seen.normal(index)),
            cell,
        };
        Self { seen, drawing, world_from_camera, surfels: seen.relief.cells.iter().enumerate().map(surfel).collect() }
    }

    /// The surfels that a box overlaps, each with the share of its cell that it covers.
    pub fn within(&self, bbox: BBox) -> impl Iterator<Item = (f64, &Surfel)> {
        let size = self.seen.cell_px().as_vec2().to_array();
        let covered =
            move |index: usize| BBox::from_center(self.seen.pixel(index).as_vec2().into(), size).share_inside(bbox);
        self.surfels.iter().enumerate().map(move |(index, it)| (covered(index).into(), it)).filter(|it| it.0 > 0.0)
    }

    fn eye(&self) -> DVec3 {
        self.world_from_camera.translation
    }
}

impl Surfaces for Predicted<'_> {
    fn size(&self) -> [u32; 2] {
        self.seen.size
    }

    fn face(&self, panel: BBox, handle: BBox) -> Option<Face> {
        plane::face(self, panel, handle)
    }

    fn points(&self, within: BBox) -> Vec<DVec3> {
        self.within(within).filter(|(share, _)| *share > 0.5).map(|(_, surfel)| surfel.point).collect()
    }
}

/// The value with half of the weight on each side. Each pair is a weight and a value.
pub(super) fn weighted_median(pairs: impl IntoIterator<Item = (f64, f64)>) -> Option<f64> {
    let mut pairs: Vec<(f64, f64)> = pairs.into_iter().collect();
    pairs.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut rest = pairs.iter().map(|pair| pair.0).sum::<f64>() / 2.0;
    let passes_half = |(weight, _): &(f64, f64)| {
        rest -= weight;
        rest < 0.0
    };
    pairs.into_iter().find(passes_half).map(|pair| pair.1)
}
