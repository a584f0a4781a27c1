//! Panels and handles: frozen DINOv2-small and a trained head, as a detector.

use anyhow::Result;
use half::f16;
use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};
use image::RgbImage;
use leeway_shared::gate::candidate::{Candidates, ModelIdentity};
use leeway_shared::gate::decode::parts;
use leeway_shared::gate::decode::parts::{CLASSES, LONG_SIDE_CELLS, SCORE_FLOOR};
use leeway_vision::pixels::Planes;
use ndarray::{Array2, s};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use tract_onnx::prelude::Tensor;

use super::cache::OutputCache;
use super::device::Backend;
use super::dinov2::{Dinov2, PATCH, WIDTH};
use super::handles::Handles;
use super::head::{Head, INPUTS};
use super::kinds::Kinds;
use super::runtime::{Network, Runtime};
use super::weights::WeightSource;
use super::{Description, Detector, NetworkDetector};
use crate::files::sha256;

/// Profiles hold this text. Change it with anything that moves the boxes, the signals or the features.
pub const PREPROCESSING: &str = "DINOv2-small at 644 long, bilinear, ImageNet normalisation, parts signals 1";

/// The columns and rows of cells, and the picture at their size.
fn planes(picture: &RgbImage, long_side_cells: usize) -> Result<([usize; 2], Planes)> {
    let grid = parts::grid([picture.width(), picture.height()], long_side_cells);
    Ok((grid, Planes::normalised(picture, grid.map(|cells| (cells * PATCH) as u32))?))
}

/// One picture's frozen features.
pub struct Features {
    /// Columns and rows of cells.
    pub grid: [usize; 2],
    /// `[cells, INPUTS]` as the bits of half floats, so that a training set fits in memory.
    bits: Vec<u16>,
}

impl Features {
    /// Runs DINOv2 on the picture at this many cells along its long side.
    pub fn of(backbone: &Dinov2, picture: &RgbImage, long_side_cells: usize, cache: &OutputCache) -> Result<Self> {
        let (grid, input) = planes(picture, long_side_cells)?;
        let bits = cache.remember(&backbone.cache_key, &input, || {
            Ok(backbone.tokens(&input)?[INPUTS..].iter().map(|&value| f16::from_f32(value).to_bits()).collect())
        })?;
        Ok(Self { grid, bits })
    }

    /// These cells' features, one row each.
    pub fn matrix(&self, cells: impl ExactSizeIterator<Item = usize>) -> Array2<f32> {
        let mut matrix = Array2::zeros((cells.len(), INPUTS));
        for (row, cell) in matrix.rows_mut().into_iter().filter_map(|row| row.into_slice()).zip(cells) {
            self.bits[cell * INPUTS..][..INPUTS].reinterpret_cast::<f16>().convert_to_f32_slice(row);
        }
        matrix
    }

    /// `[1, rows, columns, INPUTS]`, as an [`ExportedHead`](super::exported_head::ExportedHead) takes them.
    pub fn tensor(&self) -> Result<Tensor> {
        let [columns, rows] = self.grid;
        let values = self.bits.reinterpret_cast::<f16>().to_f32_vec();
        Tensor::from_shape(&[1, rows, columns, INPUTS], &values)
    }

    /// What `head` finds in the picture, which is `size` pixels. UfC's appearance is the backbone's own output, so
    /// that it means the same under every fold's head.
    pub fn candidates(&self, head: &Head, size: [u32; 2]) -> Candidates {
        let matrix = self.matrix(0..self.grid[0] * self.grid[1]);
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let pass = |_| head.forward(matrix.view(), self.grid[0], &mut random).outputs.into_iter().collect();
        let passes: Vec<Vec<f32>> = (0..head.variant.passes.max(1)).map(pass).collect();
        parts::candidates(&passes, self.grid, size, |cell| matrix.slice(s![cell, INPUTS - WIDTH..]).to_vec())
    }
}

/// The parts detector.
pub struct Parts {
    description: Description,
    runtime: Runtime,
    backbone: Dinov2,
    head: Head,
    /// Looks again at the handles that it finds.
    pub handles: Handles,
    /// Tells the kinds of front apart in the backbone's features.
    pub kinds: Kinds,
}

impl Parts {
    /// `stored` is a file from `leeway train`.
    pub fn load(name: &str, stored: &[u8], source: &WeightSource, backend: &Backend) -> Result<Self> {
        Self::of(name, stored, backend, || Dinov2::load(source, backend))
    }

    /// The built-in head on a backbone with seeded random weights. It costs what the parts model costs.
    pub fn seeded(seed: u64, backend: &Backend) -> Result<Self> {
        let mut parts = Self::of("parts", leeway_models::PARTS_HEAD, backend, || Dinov2::seeded(seed, backend))?;
        parts.description.identity.weights = format!("random {seed}");
        Ok(parts)
    }

    fn of(name: &str, stored: &[u8], backend: &Backend, backbone: impl FnOnce() -> Result<Dinov2>) -> Result<Self> {
        let head = Head::from_bytes(stored)?;
        let description = Description {
            identity: Self::identity(name, stored),
            classes: CLASSES.map(String::from).into(),
            category_ids: (1..=CLASSES.len()).collect(),
            center_class: Some(parts::HANDLE),
            score_floor: SCORE_FLOOR,
            device: backend.device.clone(),
        };
        Ok(Self {
            description,
            runtime: backend.runtime,
            backbone: backbone()?,
            head,
            handles: Handles::load()?,
            kinds: Kinds::load()?,
        })
    }

    /// The backbone's features of a whole picture.
    pub fn features(&self, picture: &RgbImage, cache: &OutputCache) -> Result<Features> {
        self.features_at(picture, LONG_SIDE_CELLS, cache)
    }

    /// The same at this many cells along its long side.
    pub fn features_at(&self, picture: &RgbImage, long_side_cells: usize, cache: &OutputCache) -> Result<Features> {
        Features::of(&self.backbone, picture, long_side_cells, cache)
    }

    /// What it finds in those features, of a picture of this size.
    pub fn candidates(&self, features: &Features, size: [u32; 2]) -> Candidates {
        features.candidates(&self.head, size)
    }

    /// What a profile of this stored head is tied to.
    pub fn identity(name: &str, stored: &[u8]) -> ModelIdentity {
        ModelIdentity { name: name.into(), weights: sha256(stored), preprocessing: PREPROCESSING.into() }
    }
}

impl Detector for Parts {
    fn description(&self) -> &Description {
        &self.description
    }

    fn class_of(&self, label: &str) -> Option<usize> {
        parts::class_of(label)
    }

    fn detect(&self, picture: &RgbImage, cache: &OutputCache) -> Result<Candidates> {
        Ok(self.candidates(&self.features(picture, cache)?, picture.dimensions().into()))
    }

    fn as_parts(&self) -> Option<&Parts> {
        Some(self)
    }
}

impl NetworkDetector for Parts {
    fn runtime(&self) -> Runtime {
        self.runtime
    }

    fn network(&self) -> &dyn Network {
        &*self.backbone.network
    }

    fn inputs(&self, picture: &RgbImage) -> Result<Vec<Tensor>> {
        self.backbone.tensors(&planes(picture, LONG_SIDE_CELLS)?.1)
    }
}
