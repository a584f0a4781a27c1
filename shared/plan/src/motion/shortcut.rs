//! Shortens a path of straight lines, and rounds its corners.

use rand::{Rng, RngExt};

use super::rrt::Metric;
use super::{between, windows};
use crate::robot::{Joints, Robot};

/// How many shortcuts between two random places of the path are tried.
const SHORTCUTS: usize = 24;
/// A corner's arc is drawn with this many lines.
const ARC_LINES: u8 = 8;

/// Drops corners, cuts them, and then takes out each joint's own detours (Geraerts and Overmars, 2007).
pub fn shorten(
    robot: &Robot,
    path: &mut Vec<Joints>,
    metric: Metric,
    random: &mut impl Rng,
    is_clear: &dyn Fn(&Joints, &Joints) -> bool,
) {
    drop_corners(path, is_clear);
    for _ in 0..SHORTCUTS {
        let mut lines = [(); 2].map(|()| random.random_range(0..path.len() as u32 - 1) as usize);
        lines.sort_unstable();
        let [from, to] = lines.map(|line| between(&path[line], &path[line + 1], random.random()));
        if lines[0] < lines[1] && is_clear(&from, &to) {
            path.splice(lines[0] + 1..=lines[1], [from, to]);
        }
    }
    drop_corners(path, is_clear);
    for corner in 1..path.len() - 1 {
        let [before, after] = [path[corner - 1], path[corner + 1]];
        let [came, goes] = [before, after].map(|end| metric.distance(&end, &path[corner]));
        let direct = between(&before, &after, came / (came + goes).max(f32::EPSILON));
        for joint in robot.arm() {
            let straightened = |share: f32| {
                let mut posture = path[corner];
                posture[joint] = between(&posture, &direct, share)[joint];
                robot.limited(posture)
            };
            let is_better = |it: &Joints| *it != path[corner] && is_clear(&before, it) && is_clear(it, &after);
            path[corner] = [1.0, 0.5].map(straightened).into_iter().find(is_better).unwrap_or(path[corner]);
        }
    }
    drop_corners(path, is_clear);
}

/// Joins each posture to the farthest that it can reach in a straight line.
fn drop_corners(path: &mut Vec<Joints>, is_clear: &dyn Fn(&Joints, &Joints) -> bool) {
    let mut from = 0;
    while from + 2 < path.len() {
        if let Some(to) = (from + 2..path.len()).rev().find(|&to| is_clear(&path[from], &path[to])) {
            path.drain(from + 1..to);
        }
        from += 1;
    }
}

/// Replaces each corner by a parabola, which takes up this share of the line on either side. At most a half.
pub fn rounded(path: &[Joints], share: f32) -> Vec<Joints> {
    let arcs = windows(path).flat_map(|[before, corner, after]| {
        let [from, to] = [before, after].map(|end| between(corner, end, share));
        let shares = (0..=ARC_LINES).map(|line| f32::from(line) / f32::from(ARC_LINES));
        shares.map(move |along| between(&between(&from, corner, along), &between(corner, &to, along), along))
    });
    path.first().copied().into_iter().chain(arcs).chain(path.last().copied()).collect()
}

/// Rows along a path with its two ends, evenly spaced and at most `spacing` apart, in `min_steps` steps or more.
pub fn resampled(path: &[Joints], metric: Metric, spacing: f32, min_steps: usize) -> Vec<Joints> {
    let mut reached = vec![0.0];
    for [from, to] in windows(path) {
        reached.push(reached[reached.len() - 1] + metric.distance(from, to));
    }
    let length = reached[reached.len() - 1];
    let steps = ((length / spacing).ceil() as usize).max(min_steps);
    let row = |step: usize| {
        let wanted = length * step as f32 / steps as f32;
        let line = reached.partition_point(|&it| it <= wanted).min(path.len() - 1) - 1;
        let along = (wanted - reached[line]) / (reached[line + 1] - reached[line]).max(f32::EPSILON);
        between(&path[line], &path[line + 1], along)
    };
    (0..steps).map(row).chain(path.last().copied()).collect()
}
