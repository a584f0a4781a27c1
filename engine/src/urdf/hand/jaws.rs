//! Sorts fingers that move into two opposed jaws, and finds which way each joint closes them.
//!
//! That serves sliding fingers, linkages, one jaw against a fixed one, and a thumb against several fingers.

use glam::{Affine3A, Mat3, Vec3};

use super::palm::{Palm, axes, mean};
use crate::urdf::shapes::points;

/// A finger's joint with no range is taken to turn or to slide this far either way, in radians and in metres.
const ASSUMED_TURN: f32 = 0.3;
const ASSUMED_SLIDE: f32 = 0.02;
/// A measured axis is taken to be one of the palm's within this angle: for like jaws, and for unlike ones.
const NOISE: f32 = 0.05;
const LOPSIDED: f32 = 0.55;
/// So are the knuckles of more than two fingers, which may be splayed, within this one.
const SPLAYED: f32 = 0.37;
/// A joint closes a finger if the cosine between its axis and the knuckles' is over this.
const FLEXES: f32 = 0.5;
/// How many positions of a joint are tried, to bring its finger in line with the others.
const SPREADS: usize = 12;
/// The points within this of a jaw's farthest one are its end.
const END_LENGTH: f32 = 0.01;
/// Knuckles that are nearer each other than this share one pin.
const SAME_PIN: f32 = 0.005;

/// The fingers on a palm, in its frame.
pub struct Jaws<'a> {
    palm: &'a Palm<'a>,
    /// Each finger's first joint.
    roots: &'a [usize],
    /// The link that the first finger hangs from.
    carrier: usize,
    /// Each finger's links that have shapes, with their points in their own frames.
    links: Vec<Vec<(usize, Vec<Vec3>)>>,
    /// The points that don't move.
    pub fixed: Vec<Vec3>,
}

impl<'a> Jaws<'a> {
    pub fn new(palm: &'a Palm, roots: &'a [usize]) -> Self {
        let Palm { tree, shapes, .. } = *palm;
        let shaped = |root: &usize| tree.below(*root).filter(|&node| shapes.any([node]));
        let links =
            roots.iter().map(|root| shaped(root).map(|node| (node, points(shapes.of(node)))).collect()).collect();
        // Beside two moving jaws, a palm may carry cameras or a keep-out box, which say nothing of the grasp.
        let is_palm = |node: &usize| roots.len() == 1 || roots.iter().any(|root| tree.below(*node).contains(root));
        let fixed = palm.points(tree.rigid_with(palm.body).filter(is_palm));
        Self { palm, roots, carrier: tree[roots[0]].parent, links, fixed }
    }

    /// The fingers' joints that move a shape.
    pub fn joints(&self) -> impl Iterator<Item = usize> {
        let Palm { tree, shapes, .. } = *self.palm;
        let nodes = self.roots.iter().flat_map(move |&root| tree.below(root));
        nodes.filter(move |&node| tree[node].motion.is_some() && shapes.any(tree.below(node)))
    }

    fn frames(&self, positions: &[f32]) -> Vec<Affine3A> {
        self.palm.tree.frames_in(self.palm.body, positions)
    }

    fn axis(&self, joint: usize, frames: &[Affine3A]) -> Vec3 {
        self.palm.tree[joint].motion.map_or(Vec3::ZERO, |motion| frames[joint].transform_vector3(motion.axis))
    }

    fn slides(&self, joint: usize) -> bool {
        self.palm.tree[joint].motion.is_some_and(|motion| motion.slides)
    }

    /// A leading joint's limits, or those assumed if the file gives it no range.
    pub fn range(&self, leader: usize) -> [f32; 2] {
        let [lower, upper] = self.palm.tree[leader].limits();
        let assumed = if self.slides(leader) { ASSUMED_SLIDE } else { ASSUMED_TURN };
        let middle = if lower == upper { lower } else { 0.0 };
        if (upper - lower).is_normal() { [lower, upper] } else { [middle - assumed, middle + assumed] }
    }

    /// The direction that most of the fingers' joints turn about.
    fn knuckles(&self) -> Vec3 {
        let turning = self.joints().filter(|&joint| !self.slides(joint));
        let axes: Vec<Vec3> = turning.map(|joint| self.axis(joint, &self.palm.frames)).collect();
        let support = |axis: &Vec3| axes.iter().map(|other| other.dot(*axis).powi(2)).sum::<f32>();
        let best = axes.iter().copied().max_by(|a, b| support(a).total_cmp(&support(b))).unwrap_or(Vec3::X);
        self.palm.snapped(best, self.carrier, if self.roots.len() > 2 { SPLAYED } else { NOISE })
    }

    /// Every joint's position with the fingers in line and otherwise at neutral, and the leading joints that close them.
    pub fn in_line(&self, leaders: &[usize]) -> (Vec<f32>, Vec<usize>) {
        let tree = self.palm.tree;
        let knuckles = self.knuckles();
        let mut positions = tree.neutral();
        let flexes = |joint: usize, frames: &[Affine3A]| {
            self.slides(joint) || self.axis(joint, frames).dot(knuckles).abs() > FLEXES
        };
        // A first joint that doesn't close its finger spreads it, or opposes the thumb.
        for &root in self.roots.iter().filter(|&&root| tree.leads(root) && !flexes(root, &self.palm.frames)) {
            let [lower, upper] = self.range(root);
            let mut best = (f32::MIN, positions[root]);
            let tried = (0..=SPREADS).map(|step| lower + (upper - lower) * step as f32 / SPREADS as f32);
            for position in std::iter::once(positions[root]).chain(tried) {
                positions[root] = position;
                let frames = self.frames(&positions);
                let in_line = tree.below(root).map(|joint| self.axis(joint, &frames).dot(knuckles).abs()).sum::<f32>();
                if in_line > best.0 + 1e-3 {
                    best = (in_line, position);
                }
            }
            positions[root] = best.1;
        }
        let frames = self.frames(&positions);
        let flexing = tree.leaders(self.joints().filter(|&joint| flexes(joint, &frames)));
        (positions, leaders.iter().copied().filter(|leader| flexing.contains(leader)).collect())
    }

    fn points(&self, finger: usize, frames: &[Affine3A]) -> impl Iterator<Item = Vec3> {
        self.links[finger].iter().flat_map(|(node, points)| points.iter().map(|&it| frames[*node].transform_point3(it)))
    }

    /// The tool's axes, by how the fingers move and where they point.
    pub fn axes(&self, half_open: &[f32]) -> Option<Mat3> {
        let frames = self.frames(half_open);
        let fingers = 0..self.roots.len();
        let snapped = |direction: Vec3, angle: f32| self.palm.snapped(direction, self.carrier, angle);
        if let Some(&slide) = self.roots.iter().find(|&&root| self.slides(root)) {
            let y = self.axis(slide, &frames);
            let middle = mean(fingers.flat_map(|finger| self.points(finger, &frames)));
            let carrier = self.palm.points([self.carrier]);
            let palm = mean(if carrier.is_empty() { &self.fixed } else { &carrier }.iter().copied());
            let from_palm = (middle - palm).reject_from_normalized(y);
            let from_wrist = middle.reject_from_normalized(y);
            let out =
                if from_palm.length() > END_LENGTH && from_palm.dot(from_wrist) > 0.0 { from_palm } else { from_wrist };
            return axes(snapped(out, LOPSIDED).reject_from_normalized(y), y);
        }
        let x = self.knuckles();
        let flat = |point: Vec3| point.reject_from_normalized(x);
        let pivot = |finger: usize| flat(frames[self.roots[finger]].translation.into());
        let end = |points: Vec<Vec3>, from: Vec3| {
            let length = points.iter().map(|point| point.distance(from)).fold(0.0, f32::max);
            mean(points.into_iter().filter(|point| point.distance(from) > length - END_LENGTH)) - from
        };
        let (out, angle) = if self.roots.len() == 1 {
            (end(self.fixed.iter().copied().map(flat).collect(), Vec3::ZERO), LOPSIDED)
        } else {
            let mut places: Vec<Vec3> = fingers.clone().map(pivot).collect();
            let share_pin = places.iter().all(|place| place.distance(places[0]) < SAME_PIN);
            if share_pin {
                places = fingers.clone().map(|finger| flat(mean(self.points(finger, &frames)))).collect();
            }
            let pairs = places.iter().flat_map(|a| places.iter().map(move |b| (*a, *b)));
            let (a, b) = pairs.max_by(|(a, b), (c, d)| a.distance(*b).total_cmp(&c.distance(*d)))?;
            let (near, far): (Vec<_>, Vec<_>) =
                fingers.partition(|&it| places[it].distance(a) < places[it].distance(b));
            let pointing = |jaw: &[usize]| {
                let points = jaw.iter().flat_map(|&finger| self.points(finger, &frames)).map(flat);
                end(points.collect(), mean(jaw.iter().map(|&finger| pivot(finger))))
            };
            let out = pointing(&near) + pointing(&far);
            match (near.len() == far.len(), share_pin) {
                // Like jaws mirror each other in the plane between their pins.
                (true, false) => (out.reject_from(b - a), NOISE),
                (true, true) => (out, NOISE),
                (false, _) => (out, LOPSIDED),
            }
        };
        let z = flat(snapped(out, angle));
        axes(z, z.cross(x))
    }

    /// Each finger's jaw: 0 on the side of negative y, and 1 on the other.
    pub fn sides(&self, axes: Mat3, half_open: &[f32]) -> Vec<usize> {
        let frames = self.frames(half_open);
        let across = |point: Vec3| point.dot(axes.y_axis);
        let middles = || (0..self.roots.len()).map(|finger| across(mean(self.points(finger, &frames)))).collect();
        let spread = |places: &[f32]| [f32::min, f32::max].map(|pick| places.iter().copied().fold(places[0], pick));
        let mut places: Vec<f32> = self.roots.iter().map(|&root| across(frames[root].translation.into())).collect();
        if spread(&places)[1] - spread(&places)[0] < SAME_PIN || self.roots.iter().any(|&root| self.slides(root)) {
            places = middles();
        }
        let divide = if self.roots.len() == 1 {
            let end = self.fixed.iter().map(|point| point.dot(axes.z_axis)).fold(f32::MIN, f32::max);
            across(mean(self.fixed.iter().copied().filter(|point| point.dot(axes.z_axis) > end - END_LENGTH)))
        } else {
            spread(&places).iter().sum::<f32>() / 2.0
        };
        places.into_iter().map(|place| usize::from(place > divide)).collect()
    }

    /// A joint's limits, first the one towards which it spreads the jaws. The other joints are `straight`, since the
    /// tip of a curled finger points back.
    pub fn open_and_closed(&self, leader: usize, axes: Mat3, sides: &[usize], straight: &[f32]) -> [f32; 2] {
        let [lower, upper] = self.range(leader);
        let spread = |nudge: f32| {
            let mut positions = straight.to_vec();
            positions[leader] = (lower + upper) / 2.0 + nudge * (upper - lower);
            let frames = self.frames(&positions);
            let outward = |(finger, &side): (usize, &usize)| {
                mean(self.points(finger, &frames)).dot(axes.y_axis) * if side == 1 { 1.0 } else { -1.0 }
            };
            sides.iter().enumerate().map(outward).sum::<f32>()
        };
        if spread(0.1) > spread(-0.1) { [upper, lower] } else { [lower, upper] }
    }

    /// Each jaw's points along the tool's axes. A jaw with no finger is the `fixed` part of the hand.
    pub fn points_at(&self, axes: Mat3, sides: &[usize], positions: &[f32], fixed: &[Vec3]) -> [Vec<Vec3>; 2] {
        let tool_from_palm = Affine3A::from_mat3(axes.transpose());
        let frames: Vec<Affine3A> = self.frames(positions).into_iter().map(|frame| tool_from_palm * frame).collect();
        [0, 1].map(|side| {
            let fingers = (0..sides.len()).filter(|&finger| sides[finger] == side);
            if sides.contains(&side) {
                fingers.flat_map(|it| self.points(it, &frames)).collect()
            } else {
                fixed.to_vec()
            }
        })
    }
}
