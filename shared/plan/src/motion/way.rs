//! A timed way between two postures of a parked robot.
//!
//! The straight line is tried first, and then RRT-Connect, at the widest margin that gives a way. That is shortened,
//! rounded and timed. Last, the very curves that a controller will follow are checked finely, at the next margin down.

use std::f32::consts::PI;

use rand::{Rng, RngExt};

use super::curve::{self, Curve, Knot};
use super::rrt::{self, Metric};
use super::shortcut::{resampled, rounded, shorten};
use super::space::{Leniency, Postures, Query, Space};
use super::timing::{Pace, Timeline, stroke};
use super::windows;
use crate::collision::world::World;
use crate::robot::{Joints, MAX_JOINTS, Robot};
use crate::seq_ik::Cause;
use crate::trial::Start;

/// No part of the arm moves farther than this between two checks of the search, in metres. So it never comes nearer than
/// half of this inside its margin.
const SEARCH_STEP: f32 = 0.03;
/// The same for the check of the controller's curves.
const FINAL_STEP: f32 = 0.01;
/// An end that lacks the margin passes its lack on to postures within this travel of it, so that the arm can leave.
const ESCAPE_TRAVEL: f32 = 0.5;
/// The margin of each attempt, as a [`Leniency::around`]. One that neither end has is replaced by the next.
const ATTEMPTS: [usize; 4] = [0, 1, 2, 2];
/// How many postures an attempt samples.
const SAMPLES: usize = 1500;
/// The first sample allows each joint a detour of one second, and each later one this much more.
const DETOUR_SECONDS_A_SAMPLE: f32 = 0.02;
/// The shares of the lines that a corner's arc may take up, widest first.
const ROUNDINGS: [f32; 3] = [0.5, 0.25, 0.1];
/// Rows are this far apart, in seconds at the joints' top speeds, and a stroke has this many steps at least.
const ROW_SECONDS: f32 = 0.06;
const MIN_STEPS: usize = 6;
/// A quintic this near its cubic, in metres of travel, needs no check of its own.
const SAME_CURVE: f64 = 1e-4;

/// Two postures to join.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    robot: &'a Robot,
    world: &'a World,
    space: &'a Space,
    base: Start,
    ends: [Joints; 2],
    /// Whether the straight line between them has every margin.
    is_direct: bool,
    /// What each end needs.
    needs: [Leniency; 2],
    /// What all other postures get.
    leniency: Leniency,
}

/// An end that touches something.
#[derive(Clone, Copy, Debug)]
pub struct BlockedEnd {
    pub is_first: bool,
    pub cause: Cause,
}

impl<'a> Problem<'a> {
    /// `given` is what is given up in any case.
    pub fn new(
        robot: &'a Robot,
        world: &'a World,
        space: &'a Space,
        base: Start,
        ends: [Joints; 2],
        given: Leniency,
    ) -> Result<Self, BlockedEnd> {
        let need = |end: usize| {
            space.leniency(world, &base, &ends[end], given).map_err(|cause| BlockedEnd { is_first: end == 0, cause })
        };
        let has_margins = |postures| space.contact_of(world, &base, postures, given).is_none();
        let is_direct = has_margins(Self::line(space, &ends[0], &ends[1]));
        let are_roomy = is_direct || has_margins(Postures::List(&ends));
        let needs = if are_roomy { [given; 2] } else { [need(0)?, need(1)?] };
        let itself = needs[0].itself.min(needs[1].itself);
        let around = needs[0].around.min(needs[1].around).min(Leniency::MOST.around - 1);
        Ok(Self { robot, world, space, base, ends, is_direct, needs, leniency: Leniency { around, itself } })
    }

    /// From rest to rest, beginning at time zero.
    pub fn solve(&self, random: &mut impl Rng) -> Option<Vec<Knot>> {
        self.attempts().find_map(|attempt| {
            let mut path = attempt.search(random)?;
            shorten(self.robot, &mut path, Metric(self.space.levers), random, &|from, to| attempt.is_clear(from, to));
            attempt.timed(&path)
        })
    }

    /// The same along this path between the ends, with no search.
    pub fn along(&self, path: &[Joints]) -> Option<Vec<Knot>> {
        self.attempts().find_map(|attempt| attempt.timed(path))
    }

    /// The first path that is found, before any shortcut.
    pub fn first_path(&self, random: &mut impl Rng) -> Option<Vec<Joints>> {
        self.attempts().find_map(|attempt| attempt.search(random))
    }

    /// How many postures the search checks on a straight line.
    pub fn checks(space: &Space, from: &Joints, to: &Joints) -> usize {
        (space.travel(from, to) / SEARCH_STEP).ceil() as usize
    }

    fn attempts(&self) -> impl Iterator<Item = Self> {
        let possible = ATTEMPTS.into_iter().filter(|&around| around >= self.leniency.around);
        possible.enumerate().map(|(number, around)| {
            let itself = self.leniency.itself.max(usize::from(number > 0));
            Self { leniency: Leniency { around, itself }, ..*self }
        })
    }

    fn search(&self, random: &mut impl Rng) -> Option<Vec<Joints>> {
        let is_lenient = self.needs.into_iter().fold(self.leniency, Leniency::max) != Leniency::default();
        if self.is_direct || is_lenient && self.is_clear(&self.ends[0], &self.ends[1]) {
            return Some(self.ends.to_vec());
        }
        let samples = (0..SAMPLES).map(|number| self.sample(1.0 + number as f32 * DETOUR_SECONDS_A_SAMPLE, random));
        rrt::connect(self.ends, Metric(self.space.levers), samples, &|from, to| self.is_clear(from, to))
    }

    /// Any posture within the limits in which no joint passes the ends by half a turn, or by more than it covers in this
    /// time. So a slow joint, such as a torso's lift, makes a detour only if the search needs it.
    fn sample(&self, seconds: f32, random: &mut impl Rng) -> Joints {
        let mut posture = self.ends[0];
        for joint in self.robot.arm() {
            let [from, to] = self.ends.map(|end| end[joint]);
            let [lower, upper] = self.robot.joints[joint].limits;
            let detour = (seconds * self.robot.joints[joint].velocity).min(PI);
            let [low, high] = [lower.max(from.min(to) - detour), upper.min(from.max(to) + detour)];
            posture[joint] = low + (high - low) * random.random::<f32>();
        }
        self.robot.limited(posture)
    }

    fn line<'p>(space: &Space, from: &'p Joints, to: &'p Joints) -> Postures<'p> {
        Postures::Line { from, to, steps: Self::checks(space, from, to) }
    }

    fn is_clear(&self, from: &Joints, to: &Joints) -> bool {
        self.are_clear(Self::line(self.space, from, to))
    }

    fn are_clear(&self, postures: Postures) -> bool {
        let excuse = |posture: &Joints| {
            let near = (0..2).filter(|&end| self.space.travel(&self.ends[end], posture) < ESCAPE_TRAVEL);
            near.map(|end| self.needs[end]).fold(self.leniency, Leniency::max)
        };
        let query = Query { world: self.world, base: &self.base, postures, leniency: self.leniency, excuse: &excuse };
        self.space.contact(query).is_none()
    }

    /// One stroke with round corners, or if none is clear, a stroke for each line.
    fn timed(&self, path: &[Joints]) -> Option<Vec<Knot>> {
        let mut seconds = Joints::default();
        for (seconds, joint) in seconds.iter_mut().zip(&self.robot.joints) {
            *seconds = joint.velocity.recip();
        }
        let stroke_along = |path: &[Joints]| {
            let rows = resampled(path, Metric(seconds), ROW_SECONDS, MIN_STEPS);
            let rows: Vec<Joints> = rows.into_iter().map(|row| self.robot.limited(row)).collect();
            stroke(&self.robot.joints, &rows, Pace::BRISK)
        };
        let with_stops = std::iter::once_with(|| {
            let mut timeline = Timeline::default();
            path.windows(2).for_each(|line| timeline.follow(&stroke_along(line)));
            timeline.knots().to_vec()
        });
        let roundings = ROUNDINGS.into_iter().filter(|_| path.len() > 2);
        let finer = Self { leniency: self.leniency.relaxed(), needs: self.needs.map(Leniency::relaxed), ..*self };
        roundings.map(|share| stroke_along(&rounded(path, share))).chain(with_stops).find(|it| finer.can_follow(it))
    }

    /// Whether both the cubics and the quintics through these knots are clear.
    fn can_follow(&self, knots: &[Knot]) -> bool {
        let travel = |of_joint: &dyn Fn(usize) -> f64| {
            (0..MAX_JOINTS).map(|joint| f64::from(self.space.levers[joint]) * of_joint(joint)).sum::<f64>()
        };
        let mut postures = Vec::new();
        for [from, to] in windows(knots) {
            let both: [_; MAX_JOINTS] = std::array::from_fn(|joint| Curve::both(from, to, joint));
            let differ = travel(&|joint| both[joint][0].distance(&both[joint][1])) > SAME_CURVE;
            for degree in 0..=usize::from(differ) {
                let curves = both.map(|it| it[degree]);
                let count = (travel(&|joint| curves[joint].speed(f64::INFINITY)) / f64::from(FINAL_STEP)).ceil();
                postures.extend((1..=count as u32).map(|step| curve::posture(&curves, f64::from(step) / count)));
            }
        }
        self.are_clear(Postures::List(&postures))
    }
}
