//! RRT-Connect (Kuffner and LaValle, 2000), which always grows the smaller of its two trees.

use super::between;
use crate::robot::{Joints, MAX_JOINTS};

/// The longest edge, by [`Metric::distance`], at first and in the end. Long edges cross open space in few checks, and
/// short ones get through a narrow passage.
const RANGES: [f32; 2] = [2.0, 0.08];
/// The range has halved after this many samples.
const HALVING_SAMPLES: f32 = 40.0;

/// Euclidean distance, with each joint's position scaled by how far it moves the arm.
#[derive(Clone, Copy)]
pub struct Metric(pub Joints);

impl Metric {
    pub fn distance(&self, from: &Joints, to: &Joints) -> f32 {
        self.squared(from, to).sqrt()
    }

    fn squared(&self, from: &Joints, to: &Joints) -> f32 {
        (0..MAX_JOINTS).map(|joint| (self.0[joint] * (to[joint] - from[joint])).powi(2)).sum()
    }
}

/// Postures, each with the place of the one that it was reached from. The first is the root.
struct Tree(Vec<(Joints, usize)>);

impl Tree {
    fn nearest(&self, metric: Metric, target: &Joints) -> usize {
        let distances = self.0.iter().map(|(posture, _)| metric.squared(posture, target)).enumerate();
        distances.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(node, _)| node)
    }

    /// Adds one edge from a node towards the target, if it is clear, and gives the new node.
    fn extend(
        &mut self,
        metric: Metric,
        node: usize,
        target: &Joints,
        range: f32,
        is_clear: &dyn Fn(&Joints, &Joints) -> bool,
    ) -> Option<usize> {
        let from = self.0[node].0;
        let distance = metric.distance(&from, target);
        let to = if distance > range { between(&from, target, range / distance) } else { *target };
        is_clear(&from, &to).then(|| {
            self.0.push((to, node));
            self.0.len() - 1
        })
    }

    /// From a node back to the root.
    fn branch(&self, node: usize) -> Vec<Joints> {
        let nodes = std::iter::successors(Some(node), |&node| (node > 0).then_some(self.0[node].1));
        nodes.map(|node| self.0[node].0).collect()
    }
}

/// Postures from one end to the other, joined by straight lines that are clear. `None` if the samples run out first.
pub fn connect(
    ends: [Joints; 2],
    metric: Metric,
    samples: impl Iterator<Item = Joints>,
    is_clear: &dyn Fn(&Joints, &Joints) -> bool,
) -> Option<Vec<Joints>> {
    let mut trees = ends.map(|end| Tree(vec![(end, 0)]));
    for (turn, sample) in samples.enumerate() {
        let grown = match trees[0].0.len().cmp(&trees[1].0.len()) {
            std::cmp::Ordering::Equal => turn % 2,
            order => usize::from(order.is_gt()),
        };
        let range = (RANGES[0] / (1.0 + turn as f32 / HALVING_SAMPLES)).max(RANGES[1]);
        let nearest = trees[grown].nearest(metric, &sample);
        let Some(new) = trees[grown].extend(metric, nearest, &sample, range, is_clear) else { continue };
        let target = trees[grown].0[new].0;
        let other = &mut trees[1 - grown];
        let mut node = Some(other.nearest(metric, &target));
        while let Some(short) = node.filter(|&node| other.0[node].0 != target) {
            node = other.extend(metric, short, &target, range, is_clear);
        }
        if let Some(met) = node {
            let [first, second] = if grown == 0 { [new, met] } else { [met, new] };
            return Some(
                trees[0].branch(first).into_iter().rev().chain(trees[1].branch(second).into_iter().skip(1)).collect(),
            );
        }
    }
    None
}
