//! The geometry head: depth, normals, up and heights from DINOv2's features. `tools/heads/geometry` trains it.

use anyhow::Result;
use leeway_shared::scene::lift::{Cell, Relief};

use super::exported_head::ExportedHead;
use super::parts::Features;
use super::runtime::floats;

/// A cell's outputs, in the order of `tools/heads/geometry/export.py`.
const OUTPUTS: usize = 13;

/// The built-in one.
pub struct Geometry(ExportedHead);

impl Geometry {
    /// Reads it.
    pub fn load() -> Result<Self> {
        ExportedHead::load(leeway_models::GEOMETRY_HEAD).map(Self)
    }

    /// What it predicts of a whole picture.
    pub fn relief(&self, features: &Features) -> Result<Relief> {
        let outputs = floats(&self.0.run(vec![features.tensor()?])?)?;
        let rows = outputs.as_chunks::<OUTPUTS>().0;
        let cell = |row: &[f32; OUTPUTS]| Cell {
            footprint: row[0].exp(),
            normal: [row[1], row[2], row[3]],
            up: [row[4], row[5], row[6]],
            height: row[7],
            range_sigma: row[9].exp(),
            normal_sigma: row[10].exp(),
            height_sigma: row[11].exp(),
        };
        let mean = |output: usize| rows.iter().map(|row| row[output]).sum::<f32>() / rows.len() as f32;
        Ok(Relief {
            grid: features.grid,
            cells: rows.iter().map(cell).collect(),
            log_focal: mean(8),
            scale_sigma: mean(12).exp(),
        })
    }
}
