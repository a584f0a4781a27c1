//! A lower bound on the distance to a cloud, for every cell of a fine grid. One byte shows that most balls are clear.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16};
use glam::{UVec3, Vec3};

use crate::robot::simd::{Float, Int, Vector, lesser, positive, splat};

/// A point marks a cube of this many cells a side, so that a row of it is one vector of bytes.
const STAMP: usize = 16;
/// In cells, how far the bound reaches: wherever a point lies in its cell, its cube holds all within this.
const RANGE: f32 = (STAMP - 1) as f32 / 2.0;
/// A squared distance is counted in these parts of a cell's side squared, and `RANGE` fills a byte.
const UNITS: f32 = u8::MAX as f32 / (RANGE * RANGE);
/// A point's place in its cell is known to this many parts a side.
const PARTS: usize = 16;
/// A wider cloud gets larger cells. Single precision counts this far exactly.
const MAX_CELLS: f32 = (1 << 23) as f32;
/// In metres. It covers the rounding of places.
pub const SLACK: f32 = 1e-4;

/// Each cell's nearness: 255 less the squared gap between the cell and the nearest point, or more than that.
#[derive(Clone, Debug)]
pub struct DistanceField {
    low: Vec3,
    cells_a_metre: f32,
    cells: UVec3,
    /// With x fastest.
    nearness: Vec<u8>,
}

impl DistanceField {
    /// For balls of a radius up to `widest`. The points lie between `low` and `high`.
    pub fn new(points: &[[f32; 3]], [low, high]: [Vec3; 2], widest: f32) -> Self {
        let cells = |side: f32| ((high - low) / side).ceil() + (STAMP + 2) as f32;
        let mut side = (widest + 2.0 * SLACK) / RANGE;
        while cells(side).element_product() > MAX_CELLS {
            side *= 1.1;
        }
        let low = low - (RANGE + 1.0) * side;
        let cells = cells(side).as_uvec3();
        let nearness = vec![0; cells.element_product() as usize];
        let mut field = Self { low, cells_a_metre: side.recip(), cells, nearness };
        let gaps = std::array::from_fn(gaps);
        for &point in points {
            dispatch!(Level::baseline(), simd => field.mark(simd, point.into(), &gaps));
        }
        field
    }

    #[inline(always)]
    fn mark<S: Simd>(&mut self, simd: S, point: Vec3, gaps: &[[u8; STAMP]; PARTS]) {
        let corner = (((point - self.low) * self.cells_a_metre - RANGE) * PARTS as f32).as_usizevec3();
        let [x, y, z] = (corner % PARTS).to_array().map(|part| gaps[part]);
        let first = corner / PARTS;
        let width = self.cells.x as usize;
        let depth = self.cells.y as usize;
        let cells = self.nearness.as_mut_slice();
        let along = u8x16::splat(simd, u8::MAX) - u8x16::from_slice(simd, &x);
        let square = y.map(|gap| along.saturating_sub(gap));
        for (layer, gap) in (first.z..).zip(z) {
            let corner = (layer * depth + first.y) * width + first.x;
            let gap = u8x16::splat(simd, gap);
            for (row, nearness) in square.iter().enumerate() {
                let row = &mut cells[corner + row * width..][..STAMP];
                nearness.saturating_sub(gap).max(u8x16::from_slice(simd, row)).store_slice(row);
            }
        }
    }

    /// A bit for each lane whose ball may hold a point. The others hold none.
    #[inline(always)]
    pub fn may_hold<S: Simd>(&self, simd: S, center: Vector<S>, radius: f32) -> u64 {
        let reach = (radius + SLACK) * self.cells_a_metre;
        let least = u8::MAX - (reach * reach * UNITS) as u8;
        let [x, y, z] = [self.cell(simd, center.x, 0), self.cell(simd, center.y, 1), self.cell(simd, center.z, 2)];
        let index = z.mul_add(splat(simd, self.cells.y as f32), y).mul_add(splat(simd, self.cells.x as f32), x);
        let mut nearness = index.to_int::<Int<S>>();
        let last = self.nearness.len() - 1;
        for lane in nearness.as_mut_slice() {
            *lane = self.nearness[last.min(*lane as usize)].into();
        }
        nearness.simd_ge(i32::from(least)).to_bitmask()
    }

    /// A place outside the grid takes the nearest cell, which is no farther from any point.
    #[inline(always)]
    fn cell<S: Simd>(&self, simd: S, place: Float<S>, axis: usize) -> Float<S> {
        let along = positive::<S>((place - self.low[axis]) * self.cells_a_metre);
        lesser::<S>(along, splat(simd, (self.cells[axis] - 1) as f32)).floor()
    }
}

/// Along one axis, the squared gap to each cell of its cube from a point in this part of a cell, rounded down.
fn gaps(part: usize) -> [u8; STAMP] {
    let [from, to] = [part, part + 1].map(|part| RANGE + part as f32 / PARTS as f32);
    std::array::from_fn(|cell| ((cell as f32 - to).max(from - (cell + 1) as f32).max(0.0).powi(2) * UNITS) as u8)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

        #[test]
        fn a_ball_that_holds_a_point_is_in_doubt_and_one_that_is_cells_away_is_not(
            point in prop::array::uniform3(-0.1_f32..0.1),
            center in prop::array::uniform3(-0.2_f32..0.2),
            widest in 0.05_f32..0.3,
        ) {
            let field = DistanceField::new(&[point], [Vec3::splat(-0.1), Vec3::splat(0.1)], widest);
            let may_hold = |radius| {
                dispatch!(Level::new(), simd => field.may_hold(simd, Vector::splat(simd, center), radius)) != 0
            };
            let distance = Vec3::from(point).distance(center.into());
            prop_assert!(may_hold(distance));
            let short = distance.min(widest) - 2.0 / field.cells_a_metre;
            prop_assert!(short < 0.0 || !may_hold(short));
        }
    }
}
