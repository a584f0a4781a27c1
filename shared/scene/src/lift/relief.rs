//! What the geometry head predicts from one photo, before the lens is known.

use glam::{DQuat, DVec2, DVec3, UVec2, Vec3};

use super::camera::Intrinsics;

/// A grid of predictions that covers the whole picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Relief {
    /// Columns and rows.
    pub grid: [usize; 2],
    /// Row by row.
    pub cells: Vec<Cell>,
    /// The logarithm of the focal length over the picture's longer side.
    pub log_focal: f32,
    /// The error of the footprints that all cells share, as a share of them.
    pub scale_sigma: f32,
}

/// One cell's predictions. None depends on the lens: directions are in the frame of the cell's own ray (the camera's,
/// after the least turn that takes its axis to that ray). Errors are the scales of a Student t.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    /// The width that the cell covers at its depth, in metres: depth over the focal length in cells.
    pub footprint: f32,
    /// The surface's.
    pub normal: [f32; 3],
    /// Against gravity.
    pub up: [f32; 3],
    /// Above the floor.
    pub height: f32,
    /// The error of its footprint against the other cells', as a share of it.
    pub range_sigma: f32,
    /// The error of its normal, in radians.
    pub normal_sigma: f32,
    /// The error of its height.
    pub height_sigma: f32,
}

/// A relief, seen through a lens.
#[derive(Clone, Copy)]
pub(super) struct Seen<'a> {
    pub relief: &'a Relief,
    pub size: [u32; 2],
    pub lens: Intrinsics,
}

impl Seen<'_> {
    /// A cell's width and height in pixels.
    pub fn cell_px(&self) -> DVec2 {
        UVec2::from(self.size).as_dvec2() / DVec2::from(self.relief.grid.map(|cells| cells as f64))
    }

    /// A cell's middle.
    pub fn pixel(&self, cell: usize) -> DVec2 {
        let columns = self.relief.grid[0];
        (DVec2::new((cell % columns) as f64, (cell / columns) as f64) + 0.5) * self.cell_px()
    }

    /// The cell that holds a pixel.
    pub fn cell_at(&self, pixel: DVec2) -> Option<usize> {
        let [columns, rows] = self.relief.grid;
        let [x, y] = (pixel / self.cell_px()).to_array();
        (x >= 0.0 && y >= 0.0 && (x as usize) < columns && (y as usize) < rows)
            .then(|| y as usize * columns + x as usize)
    }

    /// In the camera's frame.
    pub fn point(&self, cell: usize) -> DVec3 {
        let [fx, fy, ..] = self.lens.0;
        let focal_cells = (fx * fy / self.cell_px().element_product()).sqrt();
        self.lens.ray(self.pixel(cell)) * f64::from(self.relief.cells[cell].footprint) * focal_cells
    }

    /// In the camera's frame.
    pub fn normal(&self, cell: usize) -> DVec3 {
        self.in_camera(cell, self.relief.cells[cell].normal)
    }

    /// The mean of the cells' ups, in the camera's frame.
    pub fn up(&self) -> DVec3 {
        let ups = self.relief.cells.iter().enumerate().map(|(index, cell)| self.in_camera(index, cell.up));
        ups.sum::<DVec3>().normalize_or(DVec3::NEG_Y)
    }

    fn in_camera(&self, cell: usize, direction: [f32; 3]) -> DVec3 {
        let turn = DQuat::from_rotation_arc(DVec3::Z, self.lens.ray(self.pixel(cell)).normalize());
        turn * Vec3::from(direction).as_dvec3().normalize_or_zero()
    }
}
