//! Evidence of video from scores: frames so far apart that no box stays in place still share their clip's difficulty.

use std::collections::BTreeMap;
use std::ops::Range;

use leeway_core::statistics::mean;

use super::Frame;

/// The F statistic must exceed 1 by this many of its standard deviations under chance.
const MIN_Z_SCORE: f64 = 4.5;
/// The least intraclass correlation of a few sequences, whose differences a threshold would take for the population's...
const MIN_CORRELATION: f64 = 0.1;
/// ...and of many, which must differ more than stills in folders by subject do.
const MIN_CORRELATION_OF_MANY: f64 = 0.25;
const MANY_SEQUENCES: f64 = 20.0;
/// A change point must lower the squared error by this many times the noise's variance and the log of the length.
const CHANGE_PENALTY: f64 = 3.0;
/// The fewest frames with a correct box in a piece, so that one odd image is none.
const MIN_PIECE: f64 = 10.0;

/// Each frame's mean score of correct boxes, less what is usual for their classes.
fn levels(frames: &[&Frame<'_>]) -> Vec<Option<f64>> {
    let mut classes: BTreeMap<usize, [f64; 2]> = BTreeMap::new();
    for &(class, score) in frames.iter().flat_map(|frame| &frame.correct) {
        let [sum, count] = classes.entry(class).or_default();
        *sum += f64::from(score);
        *count += 1.0;
    }
    let residual = |&(class, score): &(usize, f32)| f64::from(score) - classes[&class][0] / classes[&class][1];
    frames.iter().map(|frame| mean(frame.correct.iter().map(residual))).collect()
}

/// A one-way analysis of variance of the frames' levels by sequence.
pub fn differ(frames: &[&Frame<'_>], sequences: &[Range<usize>]) -> bool {
    let levels = levels(frames);
    let own = |sequence: &Range<usize>| levels[sequence.clone()].iter().flatten().copied();
    let Some(center) = mean(sequences.iter().flat_map(own)) else { return false };
    let [mut between, mut within, mut groups, mut count] = [0.0; 4];
    for sequence in sequences {
        let Some(level) = mean(own(sequence)) else { continue };
        groups += 1.0;
        for value in own(sequence) {
            between += (level - center).powi(2);
            within += (value - level).powi(2);
            count += 1.0;
        }
    }
    let (between_freedom, within_freedom): (f64, f64) = (groups - 1.0, count - groups);
    let statistic = (between / between_freedom) / (within / within_freedom);
    let deviation = (2.0 / between_freedom + 2.0 / within_freedom).sqrt();
    let correlation = (statistic - 1.0) / (statistic - 1.0 + count / groups);
    let min_correlation = if groups < MANY_SEQUENCES { MIN_CORRELATION } else { MIN_CORRELATION_OF_MANY };
    statistic > 1.0 + MIN_Z_SCORE * deviation && correlation > min_correlation
}

/// The sequences, cut where their level shifts, by binary segmentation.
pub fn change_points(frames: &[&Frame<'_>], sequences: &[Range<usize>]) -> Vec<Range<usize>> {
    let levels = levels(frames);
    let known: Vec<f64> = levels.iter().flatten().copied().collect();
    let noise = mean(known.windows(2).map(|pair| (pair[1] - pair[0]).powi(2) / 2.0)).unwrap_or(0.0);
    let penalty = CHANGE_PENALTY * noise * (known.len() as f64).ln();
    // The sum and the count of the levels before each place.
    let mut before = vec![[0.0; 2]];
    for level in &levels {
        let [sum, count] = before[before.len() - 1];
        before.push(level.map_or([sum, count], |level| [sum + level, count + 1.0]));
    }
    let count = |start: usize, end: usize| before[end][1] - before[start][1];
    let explained = |start: usize, end: usize| (before[end][0] - before[start][0]).powi(2) / count(start, end);
    let mut open: Vec<Range<usize>> = sequences.iter().rev().cloned().collect();
    let mut pieces = Vec::new();
    while let Some(Range { start, end }) = open.pop() {
        let cuts = (start + 1..end).filter(|&cut| count(start, cut).min(count(cut, end)) >= MIN_PIECE);
        let gains = cuts.map(|cut| (cut, explained(start, cut) + explained(cut, end) - explained(start, end)));
        match gains.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((cut, gain)) if gain > penalty && noise > 0.0 => open.extend([cut..end, start..cut]),
            _ => pieces.push(start..end),
        }
    }
    pieces
}
