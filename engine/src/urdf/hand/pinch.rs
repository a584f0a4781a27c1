//! Measures two opposed jaws. Points are in a frame with the tool's axes: z out of the hand, and y from jaw to jaw.

use glam::Vec3;
use leeway_shared::plan::robot::Gripper;
use leeway_shared::plan::robot::cover::bounds;
use leeway_shared::scene::{USUAL_BAR_LENGTH, USUAL_BAR_THICKNESS};

/// A fingertip is the last so much of a finger, in metres.
const PAD_LENGTH: f32 = 0.018;
/// Half the thickness and half the length of a usual handle's bar.
pub const BAR_RADIUS: f32 = USUAL_BAR_THICKNESS as f32 / 2.0;
const BAR_HALF_LENGTH: f32 = USUAL_BAR_LENGTH as f32 / 2.0;
/// Jaws that pinch end within this of each other.
const MAX_UNEVENNESS: f32 = 0.025;
/// A thicker jaw than this is no fingertip.
const MAX_THICKNESS: f32 = 0.05;
/// The palm lies at least this far behind the fingertips.
const MIN_FINGER_LENGTH: f32 = 0.02;
/// A suction cup is at least this wide, and none of it is farther from its axis than this many times its radius.
const MIN_CUP_WIDTH: f32 = 0.015;
const CUP_ROUNDNESS: f32 = 1.08;
/// A deeper hand counts as this deep.
pub const MAX_DEPTH: f32 = 0.15;

/// The fingertips of two jaws, the first on the side of negative y.
#[derive(Clone, Copy)]
pub struct Pinch {
    /// The low and high corners of each one's box.
    tips: [[Vec3; 2]; 2],
}

impl Pinch {
    /// `None` if a jaw has no points.
    pub fn of(jaws: [&[Vec3]; 2]) -> Option<Self> {
        let [first, second] = jaws.map(|jaw| jaw.iter().map(|point| point.z).reduce(f32::max));
        let pads_from = first?.min(second?) - PAD_LENGTH;
        Some(Self { tips: jaws.map(|jaw| bounds(jaw.iter().copied().filter(|point| point.z >= pads_from))) })
    }

    /// Splits one rigid shape at the widest gap across its end.
    pub fn of_fork(points: &[Vec3]) -> Option<Self> {
        let end = points.iter().map(|point| point.z).reduce(f32::max)?;
        let mut last: Vec<Vec3> = points.iter().copied().filter(|point| point.z >= end - PAD_LENGTH).collect();
        last.sort_by(|a, b| a.y.total_cmp(&b.y));
        let gap = |place: &usize| last[*place].y - last[place - 1].y;
        let (first, second) = last.split_at((1..last.len()).max_by(|a, b| gap(a).total_cmp(&gap(b)))?);
        Self::of([first, second])
    }

    /// The y of each one's inner face.
    pub fn faces(&self) -> [f32; 2] {
        [self.tips[0][1].y, self.tips[1][0].y]
    }

    /// Negative where they have crossed.
    pub fn gap(&self) -> f32 {
        self.faces()[1] - self.faces()[0]
    }

    /// The z of the shorter one's end, and of the longer one's.
    pub fn ends(&self) -> [f32; 2] {
        let [first, second] = self.tips.map(|[_, high]| high.z);
        [first.min(second), first.max(second)]
    }

    /// The least and greatest x at which they face each other.
    fn facing(&self) -> [f32; 2] {
        let [[low, high], [other_low, other_high]] = self.tips;
        [low.x.max(other_low.x), high.x.min(other_high.x)]
    }

    /// The point between the inner faces, at this z.
    pub fn middle(&self, z: f32) -> Vec3 {
        Vec3::new(self.facing().iter().sum::<f32>() / 2.0, self.faces().iter().sum::<f32>() / 2.0, z)
    }

    /// The narrower one's size along x.
    pub fn width(&self) -> f32 {
        self.tips.map(|[low, high]| high.x - low.x).into_iter().fold(f32::MAX, f32::min)
    }

    /// The thicker one's size along y.
    pub fn thickness(&self) -> f32 {
        self.tips.map(|[low, high]| high.y - low.y).into_iter().fold(0.0, f32::max)
    }

    /// Whether both are wide and round with flat ends, as suction cups are. `points` are those that they were found in.
    pub fn are_cups(&self, points: &[Vec3]) -> bool {
        self.tips.into_iter().all(|[low, high]| {
            let radius = (high - low).truncate().min_element() / 2.0;
            let from_axis = |point: &Vec3| (*point - (low + high) / 2.0).truncate().length();
            let own = || points.iter().filter(|point| point.cmpge(low).all() && point.cmple(high).all());
            let has_rim = own().any(|point| point.z > high.z - 1e-3 && CUP_ROUNDNESS * from_axis(point) > radius);
            2.0 * radius > MIN_CUP_WIDTH && has_rim && own().all(|point| from_axis(point) < CUP_ROUNDNESS * radius)
        })
    }

    /// Whether a point is between the jaws, and not past their ends.
    pub fn holds(&self, point: Vec3) -> bool {
        let aside = (point - self.middle(point.z)).abs();
        aside.y <= BAR_RADIUS && aside.x <= BAR_RADIUS.max(self.width() / 2.0) && point.z <= self.ends()[1] + 1e-3
    }

    /// The gripper with its tool point here, unless the jaws can't hold a bar there. `hand` are all its points, and
    /// `end` is the z that the fingertips reach as they close.
    pub fn gripper(&self, hand: &[Vec3], tool: Vec3, end: f32, opening: f32) -> Option<Gripper> {
        let half_gap = BAR_RADIUS.min(0.9 * self.gap() / 2.0);
        let middle = self.middle(tool.z);
        let in_the_way = |it: &&Vec3| (it.y - middle.y).abs() < half_gap && (it.x - middle.x).abs() < BAR_HALF_LENGTH;
        let palm = hand.iter().filter(in_the_way).map(|point| point.z).fold(tool.z - MAX_DEPTH, f32::max);
        let [shorter, longer] = self.ends();
        let is_pinch = half_gap > 0.0 && longer - shorter < MAX_UNEVENNESS && shorter - palm >= MIN_FINGER_LENGTH;
        let length = |length: f32| (f64::from(length.max(0.0)) * 1e4).round() / 1e4;
        (is_pinch && self.thickness() < MAX_THICKNESS && self.holds(tool) && tool.z > palm).then(|| Gripper {
            opening: length(opening),
            depth: length(tool.z - palm),
            tip: length(end - tool.z),
            finger_width: length(self.width()),
            finger_thickness: length(self.thickness()),
        })
    }
}
