//! A locality-sensitive hash of a frame's boxes, by which two frames of one scene are known.

use serde::{Deserialize, Serialize};

use super::SeenBox;

/// Weak boxes flicker from frame to frame, so only this many of the strongest count...
const MAX_BOXES: usize = 8;
/// ...and only those with this share of the top score.
const MIN_SHARE_OF_TOP_SCORE: f32 = 0.5;
/// Two boxes share a cell in fewer of these shifted grids the more they differ in size, place and score.
const GRIDS: u32 = 8;
/// A cell spans an octave of size, one box's side in each direction, and this much score.
const SCORE_PER_CELL: f32 = 0.5;
const WORDS: usize = 32;

/// One bit for each box's cell in each grid, as in a Bloom filter.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Layout {
    words: [u64; WORDS],
    /// How many are set.
    bits: u32,
}

impl Layout {
    /// The boxes are by falling score.
    pub fn of(frame: &[SeenBox]) -> Self {
        let is_strong = |item: &&SeenBox| item.score >= MIN_SHARE_OF_TOP_SCORE * frame[0].score;
        let mut words = [0_u64; WORDS];
        for item in frame.iter().take(MAX_BOXES).take_while(is_strong) {
            for grid in 0..GRIDS {
                let bit = hash(cell(item, grid)) % (64 * WORDS);
                words[bit / 64] |= 1 << (bit % 64);
            }
        }
        Self { words, bits: words.iter().map(|word| word.count_ones()).sum() }
    }

    /// From about 0 for unrelated frames to 1 for equal ones.
    pub fn resemblance(&self, other: &Self) -> f32 {
        let common: u32 = self.words.iter().zip(&other.words).map(|(own, theirs)| (own & theirs).count_ones()).sum();
        common as f32 / self.bits.max(other.bits) as f32
    }
}

fn cell(item: &SeenBox, grid: u32) -> [i64; 6] {
    // Each axis takes the shifts in another order, as in a Latin hypercube.
    let [size_shift, x_shift, y_shift, score_shift] =
        [1, 3, 5, 7].map(|step| ((grid * step % GRIDS) as f32 + 0.5) / GRIDS as f32);
    let octave = (item.bbox.area().max(1.0).sqrt().log2() + size_shift).floor();
    let side = (octave - size_shift + 0.5).exp2();
    let [x, y] = item.bbox.center();
    let places = [x / side + x_shift, y / side + y_shift, item.score / SCORE_PER_CELL + score_shift];
    let [column, row, level] = places.map(|place| place.floor() as i64);
    [grid.into(), item.class as i64, octave as i64, column, row, level]
}

/// Multiply-shift hashing, whose high bits are the well-mixed ones.
fn hash(cell: [i64; 6]) -> usize {
    let mix = |hash: u64, part: i64| (hash.rotate_left(29) ^ part as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (cell.into_iter().fold(1, mix) >> 40) as usize
}
