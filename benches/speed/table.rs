//! Timing side by side, and the table's rows.

use std::time::Instant;

/// What a row must reach.
#[derive(Clone, Copy)]
pub enum Goal {
    AtLeast(f64),
    AtMost(f64),
    /// The row explains another.
    None,
}

pub fn header() {
    println!("| Case | Leeway | Peer | Result | Goal | |\n|---|---|---|---|---|---|");
}

/// Prints a row. `result` is in `unit`, such as `x` or ` s`.
pub fn row(case: &str, ours: &str, peer: &str, result: f64, unit: &str, goal: Goal) {
    let verdict = |holds: bool| if holds { "holds" } else { "MISSED" };
    let (goal, verdict) = match goal {
        Goal::AtLeast(least) => (format!("at least {least}{unit}"), verdict(result >= least)),
        Goal::AtMost(most) => (format!("at most {most}{unit}"), verdict(result <= most)),
        Goal::None => (String::new(), ""),
    };
    println!("| {case} | {ours} | {peer} | {}{unit} | {goal} | {verdict} |", rounded(result));
}

/// To three figures, or to a whole number.
pub fn rounded(value: f64) -> String {
    format!("{value:.*}", if value == 0.0 { 0 } else { (2.0 - value.abs().log10().floor()).clamp(0.0, 4.0) as usize })
}

/// Seconds, in the unit that suits them.
pub fn time(seconds: f64) -> String {
    if seconds < 1.0 { format!("{} ms", rounded(seconds * 1e3)) } else { format!("{} s", rounded(seconds)) }
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

/// The seconds that `work` takes.
pub fn timed<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    std::hint::black_box(work());
    start.elapsed().as_secs_f64()
}

/// Two measurements that were taken in turn, so that a drift in the machine's speed meets both.
pub struct Paired {
    /// The median of the first.
    pub ours: f64,
    /// The median of the second.
    pub peer: f64,
    /// The median of `ours / peer`, round by round.
    pub ratio: f64,
}

impl Paired {
    /// Each closure takes the round's number and gives its measurement.
    pub fn of(rounds: usize, mut ours: impl FnMut(usize) -> f64, mut peer: impl FnMut(usize) -> f64) -> Self {
        let pairs: Vec<(f64, f64)> = (0..rounds).map(|round| (ours(round), peer(round))).collect();
        Self {
            ours: median(pairs.iter().map(|pair| pair.0)),
            peer: median(pairs.iter().map(|pair| pair.1)),
            ratio: median(pairs.iter().map(|(ours, peer)| ours / peer)),
        }
    }
}

/// A row of medians over the kitchens. `result` turns our time over the peer's into the row's figure.
pub fn compare(case: &str, peer: &str, pairs: &[Paired], result: fn(f64) -> f64, goal: Goal) {
    let results = || pairs.iter().map(|pair| result(pair.ratio));
    let [least, most] = [results().fold(f64::MAX, f64::min), results().fold(0.0, f64::max)].map(rounded);
    row(
        &format!("{case} ({least}x to {most}x in {} kitchens)", pairs.len()),
        &time(median(pairs.iter().map(|pair| pair.ours))),
        &format!("{peer}, {}", time(median(pairs.iter().map(|pair| pair.peer)))),
        median(results()),
        "x",
        goal,
    );
}
