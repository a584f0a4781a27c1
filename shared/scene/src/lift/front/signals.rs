//! What the scorer reads of a possible front. `scorer.json` depends on these lists and their order.

use glam::Vec2;
use leeway_core::bbox::BBox;

use super::candidates::{Line, candidates, lines};
use super::elevation::{inset, outward};
use super::strips::squashed;
use super::traces::Trace;
use super::view::{Handle, Panel, View};

pub(super) const SIDE_SIGNALS: usize = 42;
pub(super) const SHAPE_SIGNALS: usize = 22;
/// Another line is a neighbour of a side between the first two distances, and a frame's edge between the last two.
const BANDS: [f32; 3] = [0.012, 0.04, 0.11];
/// A line is followed this far past a corner.
const PAST_CORNER: f32 = 0.08;
/// Depth is read this far to each side of a line.
const BESIDE: f32 = 0.04;
/// Handles nearer each other than this may be one, or those of a double door.
const MIN_HANDLE_SPACING: f32 = 0.12;

/// The rectangles that may be one handle's front: every choice of one place for each side.
pub(super) struct Choices<'a> {
    view: &'a View,
    handle: &'a Handle,
    lines: [Vec<Line>; 2],
    /// The detected panels that reach the handle.
    panels: Vec<Panel>,
    /// The other handles within reach, and their scores.
    others: Vec<(Vec2, f32)>,
    /// For the left, top, right and bottom.
    pub places: [Vec<f32>; 4],
}

/// A line between two corners.
struct Crossing {
    at: f32,
    strength: f32,
    gap: f32,
}

impl<'a> Choices<'a> {
    pub fn new(view: &'a View, handle: &'a Handle) -> Self {
        let lines = [0, 1].map(|axis| lines(view, handle, axis));
        let panels = view.panels.iter().filter(|panel| inset(panel.rectangle, handle.foot) > -0.08).copied().collect();
        let others = view.handles.iter().filter(|it| !std::ptr::eq(*it, handle) && inset(handle.search, it.foot) > 0.0);
        let others = others.map(|other| (other.foot, other.seed.grip.sighting.score)).collect();
        Self { view, handle, places: candidates(view, handle, &lines), lines, panels, others }
    }

    /// Each choice, as the index of each side's place. The bottom varies fastest.
    pub fn all(&self) -> impl Iterator<Item = [usize; 4]> + use<> {
        let [lefts, tops, rights, bottoms] = self.places.each_ref().map(Vec::len);
        let corners = (0..lefts).flat_map(move |left| (0..tops).map(move |top| (left, top)));
        corners.flat_map(move |(left, top)| {
            (0..rights).flat_map(move |right| (0..bottoms).map(move |bottom| [left, top, right, bottom]))
        })
    }

    pub fn rectangle(&self, choice: [usize; 4]) -> BBox {
        BBox(std::array::from_fn(|edge| self.places[edge][choice[edge]]))
    }

    /// A choice's place in what [`Self::sides`] gives for this edge.
    pub fn side_index(&self, edge: usize, choice: [usize; 4]) -> usize {
        let [start, end] = [1 - edge % 2, 3 - edge % 2];
        (choice[start] * self.places[end].len() + choice[end]) * self.places[edge].len() + choice[edge]
    }

    /// For each edge, `read` of the signals of each of its places between each pair of corners.
    pub fn sides<T>(&self, read: impl Fn([f32; SIDE_SIGNALS]) -> T) -> [Vec<T>; 4] {
        let mut sides = [const { Vec::new() }; 4];
        for axis in 0..2 {
            let ends = |&start: &f32| self.places[3 - axis].iter().map(move |&end| [start, end]);
            for span in self.places[1 - axis].iter().flat_map(ends) {
                let crossing = |line: &Line| {
                    let trace = self.view.traces.along(axis, line.at, span);
                    let off_handle = 1.0 - trace.on_handle;
                    Crossing { at: line.at, strength: trace.strength() * off_handle, gap: trace.valley * off_handle }
                };
                let crossings: Vec<Crossing> = self.lines[axis].iter().map(crossing).collect();
                for edge in [axis, axis + 2] {
                    sides[edge].extend(self.places[edge].iter().map(|&at| read(self.side(edge, at, span, &crossings))));
                }
            }
        }
        sides
    }

    fn side(&self, edge: usize, at: f32, span @ [from, to]: [f32; 2], crossings: &[Crossing]) -> [f32; SIDE_SIGNALS] {
        let axis = edge % 2;
        let out = outward(edge);
        let along = |at: f32, span: [f32; 2]| self.view.traces.along(axis, at, span);
        let trace = along(at, span);
        let end_length = ((to - from) / 3.0).min(PAST_CORNER);
        let ends = [[from, from + end_length], [to - end_length, to]].map(|span| along(at, span).strength());
        let past = [[from - PAST_CORNER, from], [to, to + PAST_CORNER]].map(|span| along(at, span).strength());
        let [outside, inside] = [BESIDE, -BESIDE].map(|step| along(at + out * step, span));
        let reach = out * (at - self.handle.foot[axis]);
        // The strongest lines: near and far outside, near and far inside, and from there to the handle.
        let mut rivals = [0.0_f32; 5];
        let mut inner_gap = 0.0_f32;
        for line in crossings {
            let beyond = out * (line.at - at);
            let band = BANDS.iter().filter(|&&limit| beyond.abs() > limit).count();
            if band > 0 && beyond < BANDS[2] && beyond > -reach {
                let rival = &mut rivals[band - 1 + if beyond > 0.0 { 0 } else { 2 }];
                *rival = rival.max(line.strength);
                inner_gap = inner_gap.max(if beyond < -BANDS[1] { line.gap } else { 0.0 });
            }
        }
        let nearness =
            |panel: &Panel| 1.0 / (1.0 + ((at - panel.rectangle.0[edge]) / (0.01 + panel.scale[axis])).powi(2));
        let own = self.handle.panel;
        let usual = crossings.iter().map(|line| line.strength).sum::<f32>() / (crossings.len() + 1) as f32;
        let log_ratio = |one: f32, other: f32| ((one + 0.03) / (other + 0.03)).ln() / 2.5;
        let front = along(self.handle.foot[axis] - out * BESIDE, span).color;
        let unlike_front = |it: Trace| it.visible.sqrt() * squashed(it.color.distance(front), 1.5);
        [
            f32::from(edge == 1),
            f32::from(edge == 3),
            trace.valley,
            trace.wide_valley,
            out * trace.step,
            trace.step.abs(),
            out * trace.wide_step,
            trace.color_step,
            trace.texture,
            trace.bold_valley,
            trace.bold_step.abs(),
            trace.strength().sqrt(),
            trace.visible,
            trace.on_handle,
            ends[0].min(ends[1]),
            past[0].max(past[1]),
            past[0].min(past[1]),
            along(at, [from - 0.6, to + 0.6]).strength(),
            rivals[0].sqrt(),
            rivals[1].sqrt(),
            rivals[2].sqrt(),
            rivals[3].sqrt(),
            rivals[4].sqrt(),
            inner_gap.sqrt(),
            outside.behind,
            inside.behind,
            outside.visible,
            inside.visible,
            own.as_ref().map_or(0.0, nearness),
            own.map_or(0.0, |panel| (1.0 - panel.risk) * nearness(&panel)),
            own.map_or(0.0, |panel| (out * (at - panel.rectangle.0[edge]) / 0.15).clamp(-1.0, 1.0)),
            self.panels.iter().map(|panel| panel.score * nearness(panel)).sum::<f32>().min(1.5),
            (reach + 0.04).max(0.0).sqrt(),
            (to - from).max(0.0).sqrt(),
            (self.handle.pixel_size[axis] / 0.02).min(1.5),
            inside.texture,
            log_ratio(trace.strength(), rivals[4].max(rivals[3])),
            log_ratio(trace.strength(), usual),
            log_ratio(trace.valley.max(trace.wide_valley).max(0.0), usual),
            unlike_front(inside),
            unlike_front(outside),
            f32::from(axis == 0) * trace.strength().sqrt(),
        ]
    }

    /// Of its size, its handle's place, the other handles on it and the boxes like it.
    pub fn shape(&self, rectangle: BBox) -> [f32; SHAPE_SIGNALS] {
        let foot = self.handle.foot;
        let [left, above, right, below] = [0, 1, 2, 3].map(|edge| outward(edge) * (rectangle.0[edge] - foot[edge % 2]));
        let [width, height] = [rectangle.width(), rectangle.height()].map(|side| side.max(0.02));
        let bell = |miss: f32, scale: f32| 1.0 / (1.0 + (miss / scale).powi(2));
        let (mut twin, mut near, mut strangers) = (0.0_f32, 0.0_f32, 0.0);
        for &(other, score) in self.others.iter().filter(|(other, _)| inset(rectangle, *other) > 0.0) {
            if other.distance(foot) < MIN_HANDLE_SPACING {
                near = near.max(score);
            } else if (other.y - foot.y).abs() < 0.04 {
                twin = twin.max(bell(other.x + foot.x - 2.0 * rectangle.center()[0], 0.04));
            } else {
                strangers += score;
            }
        }
        let (mut like, mut like_trusted) = (0.0_f32, 0.0_f32);
        for panel in &self.panels {
            let iou = panel.rectangle.iou(rectangle);
            like = like.max(iou * iou * panel.score.sqrt());
            like_trusted = like_trusted.max(iou * iou * (1.0 - panel.risk));
        }
        let bar = self.handle.rectangle;
        let is_cut = |axis: usize| {
            [axis, axis + 2].into_iter().any(|edge| {
                let mut place = foot;
                place[axis] = rectangle.0[edge] + outward(edge) * 0.02;
                !self.view.elevation.shows(place)
            })
        };
        [
            (width / 0.4).ln() / 2.0,
            (height / 0.4).ln() / 2.0,
            (left - right).abs() / width.max(left + right),
            bell(left - right, 0.04),
            (above - below) / height.max(above + below),
            bell(above - below, 0.03),
            bell(left.min(right) - 0.04, 0.04),
            bell(above.min(below) - 0.06, 0.06),
            bell(height - 0.15, 0.05),
            bell(height - 0.66, 0.12),
            (bar.width() - bar.height()) / (bar.width() + bar.height() + 0.02),
            (bar.width() / width).max(bar.height() / height).min(1.5),
            twin,
            near,
            f32::min(strangers, 1.5),
            like,
            like_trusted,
            self.handle.panel.map_or(0.0, |panel| panel.rectangle.iou(rectangle)),
            f32::from(is_cut(0)),
            f32::from(is_cut(1)),
            bell(left - right, 0.1) * f32::from(bar.width() > 1.3 * bar.height()),
            1.0 - bar.share_inside(rectangle),
        ]
    }
}
