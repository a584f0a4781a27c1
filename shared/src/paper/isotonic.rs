//! Isotonic regression: the rising function nearest to some points in least squares.

use serde::{Deserialize, Serialize};

use crate::order;

/// Knots `[x, y]`, joined by lines, and level past the ends.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Isotonic(Vec<[f32; 2]>);

impl Isotonic {
    /// Pools adjacent violators. Points with one `x` count as their mean.
    pub fn fit(points: Vec<[f32; 2]>) -> Self {
        struct Block {
            ends: [f32; 2],
            sum: f64,
            count: f64,
        }
        // One integer holds a point, with `x` in its upper half.
        let pack = |[x, y]: [f32; 2]| i64::from(order::rising(x)) << 32 | i64::from(y.to_bits());
        let mut packed: Vec<i64> = points.into_iter().map(pack).collect();
        packed.sort_unstable();
        let points: Vec<[f32; 2]> = packed
            .into_iter()
            .map(|point| [order::value((point >> 32) as i32), f32::from_bits(point as u32)])
            .collect();
        let mut blocks: Vec<Block> = Vec::new();
        for tied in points.chunk_by(|a, b| a[0] == b[0]) {
            let mut block = Block {
                ends: [tied[0][0]; 2],
                sum: tied.iter().map(|point| f64::from(point[1])).sum(),
                count: tied.len() as f64,
            };
            while let Some(last) = blocks.pop_if(|last| last.sum * block.count >= block.sum * last.count) {
                block = Block {
                    ends: [last.ends[0], block.ends[1]],
                    sum: last.sum + block.sum,
                    count: last.count + block.count,
                };
            }
            blocks.push(block);
        }
        let mut knots: Vec<[f32; 2]> =
            blocks.iter().flat_map(|block| block.ends.map(|x| [x, (block.sum / block.count) as f32])).collect();
        knots.dedup();
        Self(knots)
    }

    /// Its value; `x` itself if it was fitted on no points.
    pub fn at(&self, x: f32) -> f32 {
        let next = self.0.partition_point(|knot| knot[0] < x);
        match (next.checked_sub(1).map(|last| self.0[last]), self.0.get(next)) {
            (Some([x0, y0]), Some(&[x1, y1])) => y0 + (y1 - y0) * (x - x0) / (x1 - x0),
            (Some([_, y]), None) | (None, Some(&[_, y])) => y,
            (None, None) => x,
        }
    }
}
