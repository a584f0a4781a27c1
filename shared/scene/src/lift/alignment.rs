//! Whether depth is registered to colour.
//!
//! Where depth jumps, one object hides another, and the colour nearly always changes too. The depth edges are laid over
//! the colour gradient at each zoom and shift of a grid, as in Levinson and Thrun's check of a camera against a laser
//! (RSS 2013). Depth is misaligned if they fit far better somewhere else than where the calibration puts them.

use glam::{DVec3, UVec2, Vec2, Vec3};

use super::camera::DepthView;
use crate::Finding;

/// The longer side of the image in which edges are compared. Lengths in this file are in its pixels.
const SIDE: u32 = 256;
/// Shifts are tried up to this far each way.
const MAX_SHIFT: usize = 20;
const SHIFTS: usize = 2 * MAX_SHIFT + 1;
/// Zooms are tried in so many steps of this ratio each way, from 0.6 to 1.67.
const ZOOM_STEPS: i32 = 41;
const ZOOM_RATIO: f32 = 1.0125;
/// A real sensor's edges lie this far off even when it is calibrated.
const TOLERANCE: f32 = 3.0;
/// Depth is misaligned if a move of this length multiplies the score by this, and raises it by this.
const MIN_OFFSET: f32 = 7.0;
const MIN_RATIO: f32 = 2.0;
const MIN_GAIN: f32 = 0.05;
/// A depth edge is a step of this share of the distance, and this many times the slope on either side.
const MIN_JUMP: f64 = 0.03;
const MIN_JUMP_OVER_SLOPE: f64 = 3.0;
/// A colour step of this many levels counts half as much as the strongest.
const HALF_CONTRAST: f32 = 20.0;
/// A colour edge counts by how far it stands out from those within this distance.
const SURROUND: usize = 7;
/// Fewer edge pixels than the first can fit by chance, and more than the second add only time.
const MIN_EDGES: usize = 200;
const MAX_EDGES: usize = 1500;

/// A colour image.
#[derive(Clone, Copy, Debug)]
pub struct ColorImage<'a> {
    /// Width and height.
    pub size: [u32; 2],
    /// Red, green and blue, row by row.
    pub rgb: &'a [u8],
}

/// A place where depth jumps along the image's x (`axis` 0) or y (1).
struct Edge {
    place: Vec2,
    axis: usize,
}

/// How well the depth edges fit the colour edges at one zoom and shift.
#[derive(Clone, Copy, Default)]
struct EdgeFit {
    /// The mean strength of the colour edges under them. Chance gives 0.
    score: f32,
    /// The root mean square distance that they were moved.
    moved: f32,
}

/// `None` if the two images agree, or show too few edges to tell.
pub(super) fn check(view: &DepthView, color: ColorImage<'_>) -> Option<Finding> {
    let full = UVec2::from(color.size).as_vec2();
    let scale = (SIDE as f32 / full.max_element()).min(1.0);
    let size = (full * scale).ceil();
    let mut edges = depth_edges(view, scale);
    edges.retain(|edge| edge.place.cmpge(Vec2::ZERO).all() && edge.place.cmplt(size).all());
    if edges.len() < MIN_EDGES {
        return None;
    }
    let edges: Vec<&Edge> = edges.iter().step_by(edges.len().div_ceil(MAX_EDGES)).collect();
    let maps = color_edges(color, scale, size.as_uvec2());
    let middle = size / 2.0;
    let offsets = || edges.iter().map(|edge| edge.place - middle);
    let mean = offsets().sum::<Vec2>() / edges.len() as f32;
    let variance = offsets().map(|offset| offset.distance_squared(mean)).sum::<f32>() / edges.len() as f32;

    let mut given = EdgeFit::default();
    let mut best = EdgeFit::default();
    for zoom in (-ZOOM_STEPS..=ZOOM_STEPS).map(|step| ZOOM_RATIO.powi(step)) {
        let mut sums = [[0.0; SHIFTS]; SHIFTS];
        edges.iter().for_each(|edge| maps[edge.axis].add_window(middle + (edge.place - middle) * zoom, &mut sums));
        for (index, sum) in sums.as_flattened().iter().enumerate() {
            let shift = Vec2::new((index % SHIFTS) as f32, (index / SHIFTS) as f32) - MAX_SHIFT as f32;
            let moved = ((mean * (zoom - 1.0) + shift).length_squared() + variance * (zoom - 1.0).powi(2)).sqrt();
            let leader = if moved <= TOLERANCE { &mut given } else { &mut best };
            let score = sum / edges.len() as f32;
            if score > leader.score {
                *leader = EdgeFit { score, moved };
            }
        }
    }
    (best.moved >= MIN_OFFSET && best.score > (MIN_RATIO * given.score).max(given.score + MIN_GAIN))
        .then(|| Finding::UnalignedDepth { offset_px: f64::from(best.moved / scale).round() })
}

/// The jumps along rows and columns of the depth image, each placed where the colour camera sees its nearer side.
fn depth_edges(view: &DepthView, scale: f32) -> Vec<Edge> {
    let sides = [view.columns, view.grid.len() / view.columns];
    let step = (sides[0].max(sides[1]) as f32 / SIDE as f32).round().max(1.0) as usize;
    // Sensors leave a shadow beside an edge, which is stepped over.
    let max_gap = 8 * step;
    let mut edges = Vec::new();
    for (axis, [along, across]) in [[1, view.columns], [view.columns, 1]].into_iter().enumerate() {
        for line in (0..sides[1 - axis]).step_by(step) {
            let reading = |at: usize| Some((at, view.grid[line * across + at * along]?));
            let known: Vec<(usize, DVec3)> = (0..sides[axis]).step_by(step).filter_map(reading).collect();
            // Inverse depth is linear across a plane.
            let gradient =
                |a: (usize, DVec3), b: (usize, DVec3)| (1.0 / a.1.z - 1.0 / b.1.z).abs() / (b.0 - a.0) as f64;
            for run in known.windows(4) {
                let (first, second) = (run[1], run[2]);
                let (near, far) = if first.1.z < second.1.z { (first.1, second.1) } else { (second.1, first.1) };
                if second.0 - first.0 <= max_gap
                    && far.z - near.z > MIN_JUMP * near.z
                    && gradient(first, second)
                        > MIN_JUMP_OVER_SLOPE * gradient(run[0], first).min(gradient(second, run[3]))
                    && gradient(first, second) >= gradient(run[0], first).max(gradient(second, run[3]))
                {
                    edges.push(Edge { place: view.pixel(near).as_vec2() * scale, axis });
                }
            }
        }
    }
    edges
}

/// One number for each pixel.
struct EdgeMap {
    width: usize,
    values: Vec<f32>,
}

impl EdgeMap {
    /// The mean within `radius` along each axis.
    fn blurred(&self, radius: usize) -> Self {
        let sides = [self.width, self.values.len() / self.width];
        let pass = |values: &[f32], axis: usize| -> Vec<f32> {
            let stride = [1, self.width][axis];
            let last = sides[axis] - 1;
            let mean = |index: usize| {
                let at = index / stride % sides[axis];
                let span = at.saturating_sub(radius)..(at + radius).min(last) + 1;
                span.clone().map(|other| values[index - at * stride + other * stride]).sum::<f32>() / span.len() as f32
            };
            (0..values.len()).map(mean).collect()
        };
        Self { width: self.width, values: pass(&pass(&self.values, 0), 1) }
    }

    /// Adds the value at each shift from `place`. Those outside the map are 0.
    fn add_window(&self, place: Vec2, sums: &mut [[f32; SHIFTS]; SHIFTS]) {
        let corner = place.floor().as_ivec2() - MAX_SHIFT as i32;
        let (from, to) =
            (corner.max(glam::IVec2::ZERO).as_usizevec2(), (-corner).max(glam::IVec2::ZERO).as_usizevec2());
        for (sums, row) in sums.iter_mut().skip(to.y).zip(self.values.chunks_exact(self.width).skip(from.y)) {
            if let (Some(sums), Some(row)) = (sums.get_mut(to.x..), row.get(from.x..)) {
                sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
            }
        }
    }
}

/// How strongly the colour changes along x and along y, less the mean around, so that texture attracts no edge.
fn color_edges(color: ColorImage<'_>, scale: f32, size: UVec2) -> [EdgeMap; 2] {
    let [width, height] = size.to_array().map(|side| side as usize);
    let mut sums = vec![(Vec3::ZERO, 0.0_f32); width * height];
    let shrunk = |at: usize, side: usize| (((at as f32 + 0.5) * scale) as usize).min(side - 1);
    for (y, row) in color.rgb.chunks_exact(3 * color.size[0] as usize).enumerate() {
        for (x, rgb) in row.chunks_exact(3).enumerate() {
            let (sum, count) = &mut sums[shrunk(y, height) * width + shrunk(x, width)];
            (*sum, *count) = (*sum + Vec3::new(rgb[0].into(), rgb[1].into(), rgb[2].into()), *count + 1.0);
        }
    }
    [(1, width), (width, height)].map(|(stride, side)| {
        let strength = |index: usize| {
            // The outermost pixels are left out, since a registered image often has a blank frame.
            if !(3..side.saturating_sub(3)).contains(&(index / stride % side)) {
                return 0.0;
            }
            let [before, after] = [index - stride, index + stride].map(|at| sums[at].0 / sums[at].1.max(1.0));
            before.distance(after) / (before.distance(after) + HALF_CONTRAST)
        };
        let sharp = EdgeMap { width, values: (0..width * height).map(strength).collect() };
        let near = sharp.blurred(1);
        let around = sharp.blurred(SURROUND);
        EdgeMap { width, values: near.values.iter().zip(&around.values).map(|(near, around)| near - around).collect() }
    })
}
