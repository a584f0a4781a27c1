//! Obstacle points in a grid of buckets.

use glam::{UVec3, Vec3};

/// Of each point.
pub const POINT_RADIUS: f32 = 0.01;
const CELL: f32 = 0.06;

/// Points sorted by cell with x fastest, so that a run of cells along x is one slice.
#[derive(Clone, Debug)]
pub struct Cloud {
    low: Vec3,
    high: Vec3,
    cells: UVec3,
    /// Where each cell's points begin, and where the last cell's end.
    starts: Vec<u32>,
    points: Vec<[f32; 3]>,
}

impl Cloud {
    /// The points must lie within a few metres of each other.
    pub fn new(mut points: Vec<[f32; 3]>) -> Self {
        let all = || points.iter().copied().map(Vec3::from);
        let (low, high) = (all().reduce(Vec3::min).unwrap_or_default(), all().reduce(Vec3::max).unwrap_or_default());
        let cells = ((high - low) / CELL).as_uvec3() + 1;
        let mut cloud =
            Self { low, high, cells, starts: vec![0; cells.element_product() as usize + 1], points: Vec::new() };
        points.sort_by_cached_key(|&point| cloud.index(cloud.cell(point.into())));
        for &point in &points {
            let index = cloud.index(cloud.cell(point.into()));
            cloud.starts[index + 1] += 1;
        }
        for index in 1..cloud.starts.len() {
            cloud.starts[index] += cloud.starts[index - 1];
        }
        Self { points, ..cloud }
    }

    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    #[inline(always)]
    fn cell(&self, point: Vec3) -> UVec3 {
        ((point - self.low) / CELL).as_uvec3().min(self.cells - 1)
    }

    #[inline(always)]
    fn index(&self, cell: UVec3) -> usize {
        ((cell.z * self.cells.y + cell.y) * self.cells.x + cell.x) as usize
    }

    /// Replaces `found` with slices that hold every point of this box, and some around it.
    pub fn near<'a>(&'a self, low: Vec3, high: Vec3, found: &mut Vec<&'a [[f32; 3]]>) {
        found.clear();
        if low.cmpgt(self.high).any() || high.cmplt(self.low).any() {
            return;
        }
        let (first, last) = (self.cell(low), self.cell(high));
        for z in first.z..last.z + 1 {
            for y in first.y..last.y + 1 {
                let row = self.index(UVec3::new(0, y, z));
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
            let (cloud, center, mut found) = (Cloud::new(points.clone()), Vec3::from(center), Vec::new());
            cloud.near(center - half, center + half, &mut found);
            let inside = |point: &&[f32; 3]| (Vec3::from(**point) - center).abs().max_element() < half;
            prop_assert_eq!(found.concat().iter().filter(inside).count(), points.iter().filter(inside).count());
        }
    }
}
