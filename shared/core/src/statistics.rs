//! Metrics for rankings, intervals and detectors.

use crate::order;

/// The degrees of freedom of the Student t whose scales a scene's `sigma` gives.
pub const SCENE_DOF: f64 = 4.0;

/// The 95th percentile of Student's t with 4 degrees of freedom.
pub const T4_AT_90: f32 = 2.131_847;

/// The value below which `share` of `values` lie, taking the next one up between two. `None` of no values.
pub fn quantile(values: Vec<f32>, share: f64) -> Option<f32> {
    let place = quantile_place(values.len(), share)?;
    let mut keys: Vec<i32> = values.into_iter().map(order::rising).collect();
    Some(order::value(*keys.select_nth_unstable(place).1))
}

/// Where [`quantile`] lies among so many values in rising order.
pub fn quantile_place(count: usize, share: f64) -> Option<usize> {
    ((share * count as f64 - 1e-9).ceil() as usize).max(1).min(count).checked_sub(1)
}

/// The arithmetic mean; `None` of no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// FD@CD: the share of false boxes whose uncertainty is past the threshold that keeps `keep` of the correct ones.
/// A row is a box's uncertainty and whether it is correct.
pub fn false_removed(rows: &[(f32, bool)], keep: f64) -> Option<f64> {
    let threshold = quantile(rows.iter().filter(|row| row.1).map(|row| row.0).collect(), keep)?;
    mean(rows.iter().filter(|row| !row.1).map(|row| f64::from(row.0 > threshold)))
}

/// COCO's average precision: the best precision at or past each of 101 recalls, averaged.
/// A row is a box's score and whether it is correct.
pub fn average_precision(mut rows: Vec<(f32, bool)>, objects: usize) -> Option<f64> {
    rows.sort_by_cached_key(|row| order::falling(row.0));
    let (mut best, mut correct) = ([0.0_f64; 101], 0);
    for (seen, _) in rows.iter().enumerate().filter(|(_, row)| row.1) {
        correct += 1;
        let slot = &mut best[(100 * correct / objects).min(100)];
        *slot = slot.max(correct as f64 / (seen + 1) as f64);
    }
    for recall in (0..100).rev() {
        best[recall] = best[recall].max(best[recall + 1]);
    }
    mean(best).filter(|_| objects > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_threshold_keeps_at_least_the_share() {
        let mut rows: Vec<(f32, bool)> = (1..=20).map(|uncertainty| (uncertainty as f32, true)).collect();
        rows.extend([(18.5, false), (19.0, false), (19.5, false), (30.0, false)]);
        assert_eq!(false_removed(&rows, 0.95), Some(0.5));
    }

    #[test]
    fn average_precision_is_the_area_under_the_envelope() {
        let found = average_precision(vec![(0.9, true), (0.8, false), (0.7, true)], 4).unwrap();
        assert!((found - (26.0 + 25.0 * 2.0 / 3.0) / 101.0).abs() < 1e-12);
    }
}
