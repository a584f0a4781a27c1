//! Whether two meshes cut each other, by trees of boxes around their triangles.

use std::ops::Range;

use glam::{Affine3A, Mat3A, Vec3, Vec3A};

use super::cover::bounds;

/// A box with no more triangles than this is a leaf.
const LEAF_SIZE: usize = 4;

/// A bounding volume hierarchy, with its root last.
pub struct TriangleTree {
    triangles: Vec<[Vec3; 3]>,
    boxes: Vec<Node>,
}

struct Node {
    middle: Vec3A,
    half: Vec3A,
    triangles: Range<usize>,
    children: Option<[usize; 2]>,
}

impl TriangleTree {
    pub fn new(triangles: &[[Vec3; 3]]) -> Self {
        let mut tree = Self { triangles: triangles.to_vec(), boxes: Vec::new() };
        if !triangles.is_empty() {
            tree.split(0..triangles.len());
        }
        tree
    }

    /// Adds the box of these triangles, after those of their halves along its longest side, and gives its place.
    fn split(&mut self, range: Range<usize>) -> usize {
        let triangles = &mut self.triangles[range.clone()];
        let [low, high] = bounds(triangles.as_flattened().iter().copied());
        let mut children = None;
        if triangles.len() > LEAF_SIZE {
            let axis = (high - low).max_position();
            let along = |corners: &[Vec3; 3]| corners.iter().map(|corner| corner[axis]).sum::<f32>();
            triangles.select_nth_unstable_by(range.len() / 2, |a, b| along(a).total_cmp(&along(b)));
            let middle = range.start + range.len() / 2;
            children = Some([self.split(range.start..middle), self.split(middle..range.end)]);
        }
        self.boxes.push(Node {
            middle: ((low + high) / 2.0).into(),
            half: ((high - low) / 2.0).into(),
            triangles: range,
            children,
        });
        self.boxes.len() - 1
    }

    /// Whether a triangle of this one cuts one of `other`, whose frame in this one's is `frame`.
    pub fn cuts(&self, other: &Self, frame: &Affine3A) -> bool {
        let turn = frame.matrix3;
        let spread = Mat3A::from_cols(turn.x_axis.abs(), turn.y_axis.abs(), turn.z_axis.abs());
        let mut open = Vec::from_iter(self.boxes.len().checked_sub(1).zip(other.boxes.len().checked_sub(1)));
        while let Some((place, other_place)) = open.pop() {
            let (a, b) = (&self.boxes[place], &other.boxes[other_place]);
            let offset = frame.transform_point3a(b.middle) - a.middle;
            if offset.abs().cmpgt(a.half + spread * b.half).any()
                || turn.transpose_mul_vec3a(offset).abs().cmpgt(b.half + spread.transpose_mul_vec3a(a.half)).any()
            {
                continue;
            }
            match (a.children, b.children) {
                (Some(halves), None) => open.extend(halves.map(|half| (half, other_place))),
                (Some(halves), _) if a.half.max_element() > b.half.max_element() => {
                    open.extend(halves.map(|half| (half, other_place)));
                }
                (_, Some(halves)) => open.extend(halves.map(|half| (place, half))),
                (None, None) => {
                    let mut moved =
                        other.triangles[b.triangles.clone()].iter().map(|it| it.map(|it| frame.transform_point3(it)));
                    if moved
                        .any(|b| self.triangles[a.triangles.clone()].iter().any(|&a| pierces(a, b) || pierces(b, a)))
                    {
                        return true;
                    }
                }
            }
        }
        false
    }
}

/// Whether a side of one triangle passes through the other, by the signs of volumes.
fn pierces(sides: [Vec3; 3], [a, b, c]: [Vec3; 3]) -> bool {
    let normal = (b - a).cross(c - a);
    (0..3).any(|side| {
        let (from, to) = (sides[side], sides[(side + 1) % 3]);
        let around = || Vec3::from([[a, b], [b, c], [c, a]].map(|[p, q]| (p - from).cross(q - from).dot(to - from)));
        normal.dot(from - a) * normal.dot(to - a) < 0.0
            && (around().min_element() >= 0.0 || around().max_element() <= 0.0)
    })
}

#[cfg(test)]
mod tests {
    use glam::Quat;
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::robot::cover::{cuboid, cylinder, lattice};

    #[test]
    fn a_rod_cuts_a_box_just_when_some_of_its_points_are_inside() {
        let half = Vec3::new(0.05, 0.1, 0.03);
        let rod = cylinder(0.02, 0.3);
        let trees = [&cuboid(2.0 * half), &rod].map(|mesh| TriangleTree::new(mesh));
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut cuts = 0;
        for _ in 0..100 {
            let [turn, place] = [3.0, 0.15].map(|most| Vec3::from([0; 3].map(|_| random.random_range(-most..most))));
            let frame = Affine3A::from_rotation_translation(Quat::from_scaled_axis(turn), place);
            let deepest =
                lattice((frame, &rod), 0.002).map(|point| (half - point.abs()).min_element()).fold(f32::MIN, f32::max);
            let found = trees[0].cuts(&trees[1], &frame);
            assert!(found == (deepest > 0.0) || deepest.abs() < 0.002, "{deepest}");
            cuts += usize::from(found);
        }
        assert!((15..85).contains(&cuts), "{cuts}");
    }
}
