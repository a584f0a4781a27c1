//! Isotonic regression: the rising function nearest to some points in least squares.

use leeway_core::order;
use leeway_gate::failure_recognition::Isotonic;

/// Fits points `[x, y]` by pooling adjacent violators. Points with one `x` count as their mean.
pub fn fit(points: Vec<[f32; 2]>) -> Isotonic {
    // One integer holds a point, with `x` in its upper half.
    let pack = |[x, y]: [f32; 2]| i64::from(order::rising(x)) << 32 | i64::from(y.to_bits());
    let mut points: Vec<i64> = points.into_iter().map(pack).collect();
    points.sort_unstable();
    let x = |point: i64| order::value((point >> 32) as i32);
    let mut totals = Vec::with_capacity(points.len() + 1);
    let mut total = [0.0; 2];
    totals.push(total);
    for tied in points.chunk_by(|&a, &b| x(a) == x(b)) {
        let sum: f64 = tied.iter().map(|&point| f64::from(f32::from_bits(point as u32))).sum();
        total = [total[0] + tied.len() as f64, total[1] + sum];
        totals.push(total);
    }
    let mut knots = Vec::new();
    for ends in lower_hull(totals).windows(2) {
        let mean = (ends[1][1] - ends[0][1]) / (ends[1][0] - ends[0][0]);
        knots.extend([ends[0][0], ends[1][0] - 1.0].map(|place| [x(points[place as usize]), mean as f32]));
    }
    knots.dedup();
    Isotonic(knots)
}

/// The corners of the convex hull under running totals `[count, sum]`. Its slopes are the means of the pooled blocks.
fn lower_hull(mut totals: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
    let is_corner =
        |a: [f64; 2], b: [f64; 2], c: [f64; 2]| (b[1] - a[1]) * (c[0] - b[0]) < (c[1] - b[1]) * (b[0] - a[0]);
    // On noisy points the exact loop's branch can't be predicted. Each of these passes drops about half without one.
    for _ in 0..5 {
        let [mut before, mut here, ..] = totals[..] else { break };
        let mut kept = 1;
        for place in 2..totals.len() {
            let next = totals[place];
            totals[kept] = here;
            kept += usize::from(is_corner(before, here, next));
            (before, here) = (here, next);
        }
        totals[kept] = here;
        totals.truncate(kept + 1);
    }
    let mut hull = Vec::new();
    for next in totals {
        while matches!(hull[..], [.., before, here] if !is_corner(before, here, next)) {
            hull.pop();
        }
        hull.push(next);
    }
    hull
}

#[cfg(test)]
mod tests {
    use leeway_core::statistics::mean;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn it_is_the_greatest_of_the_least_means(points in prop::collection::vec([-9_i8..9, -9..9], 0..60)) {
            let isotonic = fit(points.iter().map(|point| point.map(f32::from)).collect());
            let between = |from, to| mean(points.iter().filter(|it| (from..=to).contains(&it[0])).map(|it| it[1].into()));
            for &[x, _] in &points {
                let least = |from| (x..9).filter_map(|to| between(from, to)).fold(f64::MAX, f64::min);
                let expected = (-9..=x).map(least).fold(f64::MIN, f64::max);
                prop_assert!((f64::from(isotonic.at(x.into())) - expected).abs() < 1e-5);
            }
        }
    }
}
