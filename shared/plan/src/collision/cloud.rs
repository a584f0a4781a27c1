//! Obstacle points in a grid of buckets.

use glam::{UVec3, Vec3};

use crate::collision::distance_field::DistanceField;

/// Each obstacle point is a ball of this radius.
pub const POINT_RADIUS: f32 = 0.01;
const CELL: f32 = 0.06;

/// Cells that cover the points.
#[derive(Clone, Copy, Debug)]
struct Buckets {
    low: Vec3,
    high: Vec3,
    cells: UVec3,
}

impl Buckets {
    #[inline(always)]
    fn cell(&self, point: Vec3) -> UVec3 {
        ((point - self.low) / CELL).as_uvec3().min(self.cells - 1)
    }

    #[inline(always)]
    fn index(&self, cell: UVec3) -> usize {
        ((cell.z * self.cells.y + cell.y) * self.cells.x + cell.x) as usize
    }
}

/// Points sorted by cell with x fastest, so that a run of cells along x is one slice.
#[derive(Clone, Debug)]
pub struct Cloud {
    buckets: Buckets,
    /// Where each cell's points begin, and where the last cell's end.
    starts: Vec<u32>,
    points: Vec<[f32; 3]>,
    pub field: DistanceField,
}

impl Cloud {
    /// The points must lie within a few metres of each other. `widest` is the greatest radius that will be tested often.
    pub fn new(points: &[[f32; 3]], widest: f32) -> Self {
        let all = || points.iter().copied().map(Vec3::from);
        let (low, high) = (all().reduce(Vec3::min).unwrap_or_default(), all().reduce(Vec3::max).unwrap_or_default());
        let cells = ((high - low) / CELL).as_uvec3() + 1;
        let buckets = Buckets { low, high, cells };
        let mut starts = vec![0; cells.element_product() as usize + 1];
        let indices: Vec<usize> = all().map(|point| buckets.index(buckets.cell(point))).collect();
        indices.iter().for_each(|&index| starts[index] += 1);
        for index in 1..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut sorted = vec![[0.0; 3]; points.len()];
        for (&point, &index) in points.iter().zip(&indices).rev() {
            starts[index] -= 1;
            sorted[starts[index] as usize] = point;
        }
        Self { buckets, starts, field: DistanceField::new(&sorted, [low, high], widest + POINT_RADIUS), points: sorted }
    }

    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    /// Replaces `found` with slices that hold every point of this box, and some around it.
    pub fn near<'a>(&'a self, low: Vec3, high: Vec3, found: &mut Vec<&'a [[f32; 3]]>) {
        found.clear();
        if low.cmpgt(self.buckets.high).any() || high.cmplt(self.buckets.low).any() {
            return;
        }
        let (first, last) = (self.buckets.cell(low), self.buckets.cell(high));
        for z in first.z..last.z + 1 {
            for y in first.y..last.y + 1 {
                let row = self.buckets.index(UVec3::new(0, y, z));
                let (start, end) = (self.starts[row + first.x as usize], self.starts[row + last.x as usize + 1]);
                if start < end {
                    found.push(&self.points[start as usize..end as usize]);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
            #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

            #[test]
            fn no_point_of_a_box_is_missed(
                points in prop::collection::vec(prop::array::uniform3(-0.4_f32..0.4), 0..200),
                center in prop::array::uniform3(-0.6_f32..0.6),
                half in 0.0_f32..0.4,
            ) {
    let cloud = Cloud::new(&points, 0.1);
    let center = Vec3::from(center);
    let mut found = Vec::new();
                cloud.near(center - half, center + half, &mut found);
                let inside = |point: &&[f32; 3]| (Vec3::from(**point) - center).abs().max_element() < half;
                prop_assert_eq!(found.concat().iter().filter(inside).count(), points.iter().filter(inside).count());
            }
        }
}
