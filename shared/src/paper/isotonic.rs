//! Isotonic regression: the rising function nearest to some points in least squares.

use serde::{Deserialize, Serialize};

/// Knots `[x, y]`, joined by lines, and level past the ends.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Isotonic(Vec<[f32; 2]>);

impl Isotonic {
    /// Pools adjacent violators. Points with one `x` count as their mean.
    pub fn fit(mut points: Vec<[f32; 2]>) -> Self {
        struct Block {
            ends: [f32; 2],
            sum: f64,
            count: f64,
        }
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let mut blocks: Vec<Block> = Vec::new();
        for tied in points.chunk_by(|a, b| a[0] == b[0]) {
            let mut block = Block {
                ends: [tied[0][0]; 2],
                sum: tied.iter().map(|point| f64::from(point[1])).sum(),
                count: tied.len() as f64,
            };
            while let Some(last) = blocks.pop_if(|last| last.sum / last.count >= block.sum / block.count) {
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
