//! Numbers as people read them.

use leeway_core::estimate::Estimate;

/// `95.2%`.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// `95.2%`, or `none` of no estimate.
pub fn share(estimate: Option<Estimate>) -> String {
    estimate.map_or("none".into(), |estimate| percent(estimate.estimate))
}

/// `95.2% (94.6 to 95.8)`.
pub fn bounded(estimate: Option<Estimate>) -> String {
    estimate.map_or("none".into(), |Estimate { estimate, bounds: [low, high] }| {
        format!("{} ({:.1} to {:.1})", percent(estimate), 100.0 * low, 100.0 * high)
    })
}

/// `12,345`.
pub fn count(count: f64) -> String {
    let digits = format!("{:.0}", count.max(0.0));
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}
