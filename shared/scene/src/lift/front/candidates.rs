//! The places where each side of a handle's front may lie.

use super::elevation::{CELL, outward};
use super::view::{Handle, View};

/// Lines kept for each side, before the places where no line shows.
const MAX_LINES: usize = 8;
/// Fainter lines are noise.
const MIN_STRENGTH: f32 = 0.8;
/// A line's strength is measured against the mean strength of its span, plus this.
const MIN_CLUTTER: f32 = 0.03;
/// Places nearer each other than this are one.
const MIN_SPACING: f32 = 0.012;
/// A line this much farther from the handle must be e times as strong.
const REACH_SCALE: f32 = 1.2;
/// Lines within this distance may be a frame's or a moulding's. A line must outdo those that lie farther inside it.
const FRAME_WIDTH: f32 = 0.03;

/// A line near a handle.
#[derive(Clone, Copy)]
pub(super) struct Line {
    /// Its x or y.
    pub at: f32,
    strength: f32,
}

/// The peaks of strength along `axis`, over the spans that a side of the handle's front is likely to cover.
pub(super) fn lines(view: &View, handle: &Handle, axis: usize) -> Vec<Line> {
    let foot = handle.foot[1 - axis];
    let near = [0.07, 0.14][axis];
    let mut spans = vec![[foot - near, foot + near], [foot - 0.02, foot + 0.36], [foot - 0.36, foot + 0.02]];
    spans.extend(handle.panel.map(|panel| [panel.rectangle.0[1 - axis], panel.rectangle.0[3 - axis]]));
    let first = (handle.search.0[axis] / CELL).max(0.0) as usize;
    let end = ((handle.search.0[axis + 2] / CELL) as usize).min(view.elevation.size[axis]);
    // The line of a row or a stack may be hidden at this front.
    spans.push([foot - 0.8, foot + 0.8]);
    let mut strengths = vec![0.0_f32; end.saturating_sub(first)];
    for span in spans {
        let traces = (first..end).map(|cell| view.traces.along(axis, (cell as f32 + 0.5) * CELL, span));
        let own: Vec<f32> =
            traces.map(|it| it.strength() * (1.0 - 0.7 * it.on_handle) * (1.0 - 0.5 * it.behind)).collect();
        // A span that runs through clutter counts for less.
        let clutter = own.iter().sum::<f32>() / own.len() as f32 + MIN_CLUTTER;
        strengths.iter_mut().zip(own).for_each(|(sum, own)| *sum += (own / clutter).powi(2));
    }
    strengths.iter_mut().for_each(|sum| *sum = sum.sqrt());
    let peak = |(offset, window): (usize, &[f32])| {
        let [before, strength, after] = [window[1], window[2], window[3]];
        let is_peak = strength > MIN_STRENGTH && strength > before && window.iter().all(|&it| it <= strength);
        // The vertex of the parabola through three strengths.
        let shift = || 0.5 * (before - after) / (before - 2.0 * strength + after);
        is_peak.then(|| Line { at: ((first + offset) as f32 + 2.5 + shift()) * CELL, strength })
    };
    strengths.windows(5).enumerate().filter_map(peak).collect()
}

/// For the left, top, right and bottom side: the likeliest lines, and then the places where a side that shows no line
/// may be. Those are its box's side, the picture's border, the middle of a double door's handles, and the mirror image
/// of the opposite side.
pub(super) fn candidates(view: &View, handle: &Handle, lines: &[Vec<Line>; 2]) -> [Vec<f32>; 4] {
    let reach = |edge: usize, at: f32| outward(edge) * (at - handle.foot[edge % 2]);
    let ranked: [Vec<f32>; 4] = std::array::from_fn(|edge| {
        let merit = |line: &Line| {
            let boxed = handle.panel.map_or(0.0, |panel| {
                let miss = (line.at - panel.rectangle.0[edge]) / (0.03 + 2.0 * panel.scale[edge % 2]);
                1.0 / (1.0 + miss * miss)
            });
            let inner = FRAME_WIDTH..reach(edge, line.at) - FRAME_WIDTH;
            let passed = lines[edge % 2].iter().filter(|other| inner.contains(&reach(edge, other.at)));
            let rival = passed.map(|other| other.strength).fold(2.0 * MIN_STRENGTH, f32::max);
            line.strength.ln() - 0.35 * rival.ln() + 0.6 * boxed - reach(edge, line.at) / REACH_SCALE
        };
        let own = lines[edge % 2].iter().filter(|line| reach(edge, line.at) > -handle.overhang[edge % 2]);
        let mut own: Vec<(f32, f32)> = own.map(|line| (merit(line), line.at)).collect();
        own.sort_by(|a, b| b.0.total_cmp(&a.0));
        own.iter().take(MAX_LINES).map(|&(_, at)| at).collect()
    });
    std::array::from_fn(|edge| {
        let axis = edge % 2;
        let foot = handle.foot[axis];
        let limit = reach(edge, handle.search.0[edge]);
        let mut steps = (1..(limit / CELL) as usize).map(|step| foot + outward(edge) * step as f32 * CELL);
        let border = steps.find(|&at| {
            let mut place = handle.foot;
            place[axis] = at;
            !view.elevation.shows(place)
        });
        let between = view.partner(handle).filter(|_| axis == 0).map(|partner| (partner.x + foot) / 2.0);
        let boxed = handle.panel.map(|panel| panel.rectangle.0[edge]);
        let mirrored = ranked[(edge + 2) % 4].iter().take([2, 0][axis]).map(|opposite| 2.0 * foot - opposite);
        let mut places = ranked[edge].clone();
        for at in border.into_iter().chain(between).chain(boxed).chain(mirrored) {
            if (0.0..=limit).contains(&reach(edge, at)) && places.iter().all(|it| (it - at).abs() > MIN_SPACING) {
                places.push(at);
            }
        }
        if places.is_empty() {
            places.push(foot + outward(edge) * super::MIN_EDGE as f32);
        }
        places
    })
}
