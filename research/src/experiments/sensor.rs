//! A depth sensor's errors. They are even in inverse depth, so in depth they grow with its square (Khoshelham and
//! Elberink, 2012). Each sensor draws its own resolution and levels, around those of a Kinect.

use glam::DVec2;
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

/// In reciprocal metres: each reading's own noise, a ripple a few pixels long, a warp a fifth of the image long, and the steps.
const SPECKLE: f64 = 0.0007;
const RIPPLE: f64 = 0.001;
const WARP: f64 = 0.002;
const STEP: f64 = 0.00285;
/// A [`NoiseField`] repeats after this many cells.
const LATTICE: usize = 64;

/// Smooth noise over an image: Gaussian values on a lattice, interpolated.
struct NoiseField {
    values: Vec<f64>,
    cell_px: f64,
}

impl NoiseField {
    fn new(deviation: f64, cell_px: f64, random: &mut impl Rng) -> Self {
        let values = (0..LATTICE * LATTICE).map(|_| deviation * random.sample::<f64, _>(StandardNormal));
        Self { values: values.collect(), cell_px }
    }

    fn at(&self, pixel: DVec2) -> f64 {
        let place = pixel / self.cell_px;
        let (x, y) = (place.x as usize, place.y as usize);
        let part = place - DVec2::new(x as f64, y as f64);
        let value = |x: usize, y: usize| self.values[y % LATTICE * LATTICE + x % LATTICE];
        let row = |y: usize| value(x, y) + (value(x + 1, y) - value(x, y)) * part.x;
        row(y) + (row(y + 1) - row(y)) * part.y
    }
}

pub struct DepthNoise {
    /// The image's width and height.
    pub size: DVec2,
    pub focal_px: f64,
    speckle: f64,
    step: f64,
    ripple: NoiseField,
    warp: NoiseField,
    /// There is no reading where this passes `hole_level`.
    holes: NoiseField,
    hole_level: f64,
}

impl DepthNoise {
    pub fn new(random: &mut impl Rng) -> Self {
        let width = [256.0, 320.0, 640.0, 640.0][random.random_range(0..4)];
        let [level, warp, steps] = [(); 3].map(|()| 2_f64.powf(random.random_range(-1.5..1.0)));
        Self {
            size: DVec2::new(width, 0.75 * width),
            focal_px: width * random.random_range(0.65..0.95),
            speckle: SPECKLE * level,
            step: STEP * level * steps.min(1.0),
            ripple: NoiseField::new(RIPPLE * level, random.random_range(4.0..16.0), random),
            warp: NoiseField::new(WARP * warp, width * random.random_range(0.1..0.3), random),
            holes: NoiseField::new(1.0, random.random_range(5.0..30.0), random),
            hole_level: random.random_range(0.5..2.5),
        }
    }

    /// What it reads at a pixel whose true depth is `z`.
    pub fn read(&self, pixel: DVec2, z: f64, random: &mut impl Rng) -> Option<f64> {
        let speckle = self.speckle * random.sample::<f64, _>(StandardNormal);
        let inverse = z.recip() + speckle + self.ripple.at(pixel) + self.warp.at(pixel);
        (self.holes.at(pixel) < self.hole_level).then(|| ((inverse / self.step).round() * self.step).recip())
    }
}
