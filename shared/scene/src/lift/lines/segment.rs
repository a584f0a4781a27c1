//! Line segments, grown from the strongest edge points along a running least-squares fit, much as in EDLines (Akinlar
//! and Topal, 2011).

use glam::{DVec2, Vec2};

use super::edgels::{Edgel, Edgels};
use crate::lift::alignment::ColorImage;

// Lengths are in pixels of the reduced picture.
const MIN_LENGTH: f32 = 14.0;
const MAX_GAP: usize = 3;
const MAX_DISTANCE: f32 = 0.9;
/// The cosine between an edge point's normal and its segment's.
const MIN_ALIGNMENT: f32 = 0.9;
/// The share of a segment's pixels that hold an edge point.
const MIN_DENSITY: f32 = 0.75;
/// With fewer points, their gradients give a better direction than their places.
const MIN_POINTS_TO_FIT: usize = 8;
/// The least gradient that starts a segment, in grey levels a pixel.
const MIN_SEED_STRENGTH: f32 = 2.0;
/// Neighbouring edge points share their errors over about this length, and err by at least `MIN_SCATTER`.
const CORRELATION_LENGTH: f64 = 6.0;
const MIN_SCATTER: f64 = 0.08;
/// JPEG leaves steps between its blocks that are weaker than this.
const MAX_BLOCK_STRENGTH: f32 = 5.0;
const JPEG_BLOCK: f64 = 8.0;
const MAX_BLOCK_DISTANCE: f64 = 0.35;

/// A straight edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment {
    /// In pixels from the picture's corner, as boxes are.
    pub ends: [DVec2; 2],
    /// The error of its direction, in radians.
    pub sigma: f64,
}

impl Segment {
    /// In pixels.
    pub fn length(&self) -> f64 {
        self.ends[0].distance(self.ends[1])
    }

    /// In pixels.
    pub fn middle(&self) -> DVec2 {
        self.ends[0].midpoint(self.ends[1])
    }

    fn follows_jpeg_blocks(&self) -> bool {
        let boundary = (self.middle() / JPEG_BLOCK).round() * JPEG_BLOCK;
        let [first, second] = self.ends.map(|end| (end - boundary).abs());
        first.max(second).min_element() < MAX_BLOCK_DISTANCE
    }
}

/// The picture's straight edges, longest first.
pub fn segments(color: ColorImage<'_>) -> Vec<Segment> {
    let edgels = Edgels::of(color);
    let mut seeds: Vec<usize> =
        (0..edgels.all.len()).filter(|&n| edgels.all[n].strength >= MIN_SEED_STRENGTH).collect();
    seeds.sort_by_key(|&n| u8::MAX - edgels.all[n].strength as u8);
    let mut states = vec![State::Free; edgels.all.len()];
    let mut members = Vec::new();
    let mut found = Vec::new();
    for seed in seeds {
        if states[seed] != State::Free {
            continue;
        }
        let line = grow(&edgels, seed, &mut states, &mut members);
        match line.segment(members.iter().map(|&n| edgels.all[n].place), edgels.reduction as f64) {
            Some(segment) if line.strength() < MAX_BLOCK_STRENGTH && segment.follows_jpeg_blocks() => {}
            Some(segment) => found.push(segment),
            None => members.iter().for_each(|&n| states[n] = State::Tried),
        }
    }
    found.sort_by(|a, b| b.length().total_cmp(&a.length()));
    found
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Free,
    /// It starts no segment, but may join one.
    Tried,
    Taken,
}

/// Walks each way from the seed, and leaves the edge points that it took in `members`.
fn grow(edgels: &Edgels, seed: usize, states: &mut [State], members: &mut Vec<usize>) -> Line {
    let mut line = Line::through(edgels.all[seed]);
    states[seed] = State::Taken;
    members.clear();
    members.push(seed);
    let mut tips = [edgels.all[seed].place; 2];
    // The first way is walked again, since the direction is better known by then.
    for way in [0, 1, 0] {
        let mut gap = 0;
        while gap <= MAX_GAP {
            let along = line.normal.perp() * [1.0, -1.0][way];
            let ahead = tips[way] + along * ((gap + 1) as f32 / along.abs().max_element());
            let across = if along.x.abs() > along.y.abs() { Vec2::Y } else { Vec2::X };
            let mut near = [0.0, 1.0, -1.0].into_iter().filter_map(|side| edgels.at(ahead + across * side));
            gap += 1;
            if let Some(next) = near.find(|&n| states[n] != State::Taken && line.admits(edgels.all[n])) {
                line.add(edgels.all[next]);
                states[next] = State::Taken;
                members.push(next);
                tips[way] = edgels.all[next].place;
                gap = 0;
            }
        }
    }
    line
}

/// A total-least-squares line, by Welford's running moments.
struct Line {
    count: usize,
    middle: Vec2,
    normal: Vec2,
    /// The sums of each offset from the middle times its x, and times its y.
    scatter: [Vec2; 2],
    gradient: Vec2,
}

impl Line {
    fn through(Edgel { place, normal, strength }: Edgel) -> Self {
        Self { count: 1, middle: place, normal, scatter: [Vec2::ZERO; 2], gradient: normal * strength }
    }

    fn admits(&self, edgel: Edgel) -> bool {
        edgel.normal.dot(self.normal) > MIN_ALIGNMENT
            && (edgel.place - self.middle).dot(self.normal).abs() < MAX_DISTANCE
    }

    fn add(&mut self, edgel: Edgel) {
        self.count += 1;
        let before = edgel.place - self.middle;
        self.middle += before / self.count as f32;
        let after = edgel.place - self.middle;
        self.scatter[0] += before * after.x;
        self.scatter[1] += before * after.y;
        self.gradient += edgel.normal * edgel.strength;
        // One step of the power method keeps up with the scatter's main axis.
        let normal =
            if self.count < MIN_POINTS_TO_FIT { self.gradient } else { -self.spread(self.normal.perp()).perp() };
        self.normal = normal.normalize_or(self.normal);
    }

    fn spread(&self, direction: Vec2) -> Vec2 {
        self.scatter[0] * direction.x + self.scatter[1] * direction.y
    }

    fn strength(&self) -> f32 {
        self.gradient.length() / self.count as f32
    }

    /// `None` if it is too short or too sparse to be more than chance.
    fn segment(&self, places: impl Iterator<Item = Vec2>, reduction: f64) -> Option<Segment> {
        let along = self.normal.perp();
        let reaches = places.map(|place| (place - self.middle).dot(along));
        let (from, to) = reaches.fold((0.0_f32, 0.0_f32), |(from, to), reach| (from.min(reach), to.max(reach)));
        let length = to - from;
        if length < MIN_LENGTH || (self.count as f32) < MIN_DENSITY * length * along.abs().max_element() {
            return None;
        }
        let variance = f64::from(self.spread(self.normal).dot(self.normal).max(0.0)) / self.count as f64;
        let slope_variance = 12.0 * CORRELATION_LENGTH * (variance + MIN_SCATTER.powi(2)) / f64::from(length).powi(3);
        let ends = [from, to].map(|reach| (self.middle + along * reach).as_dvec2() * reduction);
        Some(Segment { ends, sigma: slope_variance.sqrt() })
    }
}
