//! The geometry head: depth, normals, up and heights from DINOv2's features. `tools/heads/geometry` trains it.

use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use leeway_shared::scene::lift::{Cell, Relief};

use super::exported_head::ExportedHead;
use super::parts::Features;
use super::runtime::floats;

/// A cell's outputs, in the order of `tools/heads/geometry/export.py`.
const OUTPUTS: usize = 13;

/// The built-in one.
static HEAD: LazyLock<Result<ExportedHead>> =
    LazyLock::new(|| ExportedHead::for_all_sizes(leeway_models::GEOMETRY_HEAD));

/// Starts to compile the head on a thread of its own, which the first scene would otherwise wait for. That takes about as
/// long as the backbone takes to load.
pub fn compile_ahead() {
    std::thread::spawn(|| LazyLock::force(&HEAD).is_ok());
}

/// What the head predicts of a whole picture.
pub fn relief(features: &Features) -> Result<Relief> {
    let head = HEAD.as_ref().map_err(|why| anyhow!("{why:#}"))?;
    let outputs = floats(&head.run(vec![features.tensor()?])?)?;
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
