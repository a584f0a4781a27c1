//! A set of voxels that is quick when each one asked for lies near the last.

use std::collections::BTreeMap;

use glam::IVec3;

/// A brick is a cube of 2 to this power voxels a side.
const BRICK_BITS: i32 = 3;
const BRICK_SIDE: usize = 1 << BRICK_BITS;

/// For each z, a bit for each x and y.
type Brick = [u64; BRICK_SIDE];

#[derive(Default)]
pub struct VoxelSet {
    bricks: Vec<Brick>,
    places: BTreeMap<[i32; 3], usize>,
    /// The brick that was used last, and its place.
    last: Option<(IVec3, usize)>,
}

impl VoxelSet {
    /// Whether it was new.
    pub fn insert(&mut self, voxel: IVec3) -> bool {
        let (word, bit) = self.find(voxel);
        std::mem::replace(word, *word | bit) & bit == 0
    }

    pub fn contains(&mut self, voxel: IVec3) -> bool {
        let (word, bit) = self.find(voxel);
        *word & bit != 0
    }

    fn find(&mut self, voxel: IVec3) -> (&mut u64, u64) {
        let brick = voxel >> BRICK_BITS;
        let place = match self.last {
            Some((last, place)) if last == brick => place,
            _ => *self.places.entry(brick.into()).or_insert_with(|| {
                self.bricks.push(Brick::default());
                self.bricks.len() - 1
            }),
        };
        self.last = Some((brick, place));
        let within = voxel - (brick << BRICK_BITS);
        (&mut self.bricks[place][within.z as usize], 1 << (within.y << BRICK_BITS | within.x))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn it_agrees_with_a_plain_set(voxels in prop::collection::vec([-9..9, -1..9, -9..-7], 0..300)) {
            let (mut set, mut plain) = (VoxelSet::default(), BTreeSet::new());
            for voxel in voxels {
                prop_assert_eq!(set.contains(voxel.into()), plain.contains(&voxel));
                prop_assert_eq!(set.insert(voxel.into()), plain.insert(voxel));
            }
        }
    }
}
