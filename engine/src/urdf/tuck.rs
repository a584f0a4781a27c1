//! Folds an idle arm out of the way: close to the robot's middle, on its own side, and touching nothing.

use glam::{Affine3A, Vec3};
use leeway_shared::plan::robot::cover::cover;
use leeway_shared::plan::robot::spheres::Sphere;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::shapes::{Shape, Shapes};
use super::tree::Tree;

/// The excess of the spheres that the search uses, in metres, and the most for a body of the arm and for any other.
const EXCESS: f32 = 0.02;
const ARM_SPHERES: usize = 10;
const OTHER_SPHERES: usize = 40;
/// The search draws so many postures, and then takes so many steps of hill climbing from each of the best few.
const DRAWS: usize = 600;
const CLIMBS: usize = 4;
const CLIMB_STEPS: usize = 400;
/// A joint stays this share of its range from each limit.
const LIMIT_MARGIN: f32 = 0.03;
/// Bodies whose spheres overlap in this share of the postures lie close by design.
const USUAL_SHARE: f32 = 0.85;
/// What a metre over the rest of the robot and a metre of overlap cost, against a metre of sticking out.
const RISING_COST: f32 = 0.4;
const OVERLAP_COST: f32 = 30.0;
/// A named posture is taken unless it costs this much more than the best one found.
const NAMED_BONUS: f32 = 0.05;

/// An idle arm among the rest of its robot.
pub struct Tuck<'a> {
    pub tree: &'a Tree<'a>,
    pub shapes: &'a Shapes,
    /// The idle arm's first joint.
    pub shoulder: usize,
    /// Its joints that may be set.
    pub joints: Vec<usize>,
    /// The working arm's first joint that doesn't carry the idle one.
    pub other_shoulder: usize,
    /// The working arm's joints that do carry it.
    pub carriers: Vec<usize>,
}

/// Links that move as one, by the first of them.
struct Body {
    node: usize,
    spheres: Vec<Sphere>,
}

impl Tuck<'_> {
    /// Sets the arm's joints. `named` are postures of the robot's maker.
    pub fn fold(&self, positions: &mut [f32], named: &[&[(usize, f32)]]) {
        let start = self.lowered(positions);
        let bodies = self.bodies(&start);
        let pairs = self.pairs(&bodies);
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let drawn: Vec<Vec<f32>> = (0..DRAWS).map(|_| self.nudged(&start, None, &mut random)).collect();
        let placed: Vec<Vec<Vec<Sphere>>> = drawn.iter().map(|posture| self.placed(&bodies, posture)).collect();
        let usual = |&[a, b]: &[usize; 2]| {
            let mut depths: Vec<f32> = placed.iter().map(|spheres| depth(&spheres[a], &spheres[b])).collect();
            depths.sort_by(f32::total_cmp);
            if depths[((1.0 - USUAL_SHARE) * DRAWS as f32) as usize] > 0.0 { depths[DRAWS / 2] } else { 0.0 }
        };
        let allowed: Vec<([usize; 2], f32)> = pairs.iter().map(|pair| (*pair, usual(pair))).collect();
        let cost = |posture: &[f32]| self.cost(&bodies, &allowed, posture);
        let mut ranked: Vec<(f32, Vec<f32>)> = drawn.into_iter().map(|posture| (cost(&posture), posture)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked.truncate(CLIMBS);
        for best in &mut ranked {
            for step in 0..CLIMB_STEPS {
                let tried = self.nudged(&best.1, Some(1.0 - step as f32 / CLIMB_STEPS as f32), &mut random);
                let tried_cost = cost(&tried);
                if tried_cost < best.0 {
                    *best = (tried_cost, tried);
                }
            }
        }
        for named in
            named.iter().filter(|named| self.joints.iter().all(|it| named.iter().any(|(joint, _)| joint == it)))
        {
            let mut posture = start.clone();
            named.iter().filter(|(joint, _)| self.joints.contains(joint)).for_each(|&(joint, at)| posture[joint] = at);
            ranked.push((cost(&posture) - NAMED_BONUS, posture));
        }
        if let Some((_, best)) = ranked.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)) {
            self.joints.iter().for_each(|&joint| positions[joint] = best[joint]);
        }
    }

    /// With each lift that carries the arm at its lowest, where the arm is nearest the base and the floor.
    fn lowered(&self, positions: &[f32]) -> Vec<f32> {
        let frames = self.tree.frames(positions);
        let mut lowered = positions.to_vec();
        for &joint in &self.carriers {
            if let Some(motion) = self.tree[joint].motion.filter(|motion| motion.slides && motion.leader == joint) {
                let end = motion.limits[usize::from(frames[joint].transform_vector3(motion.axis).z < 0.0)];
                lowered[joint] = if end.is_finite() { end } else { positions[joint] };
            }
        }
        lowered
    }

    /// The arm's bodies, with its fingers as part of its hand, and all others but the working arm's.
    fn bodies(&self, positions: &[f32]) -> Vec<Body> {
        let tree = self.tree;
        let owner = |node: usize| {
            let moving = tree.above(node).find(|it| self.joints.contains(it) || *it == self.shoulder);
            moving.unwrap_or_else(|| tree.body(node))
        };
        let is_owner = |&node: &usize| owner(node) == node && !tree.below(self.other_shoulder).contains(&node);
        let body = |node: usize| {
            let shapes =
                self.shapes.placed(tree.below(node).filter(|&it| owner(it) == node), &tree.frames_in(node, positions));
            let most = if self.is_of_arm(node) { ARM_SPHERES } else { OTHER_SPHERES };
            Body { node, spheres: cover(&Vec::from_iter(shapes.iter().map(Shape::mesh)), EXCESS, most, None) }
        };
        Vec::from_iter(tree.all().filter(is_owner)).into_par_iter().map(body).collect()
    }

    fn is_of_arm(&self, node: usize) -> bool {
        self.tree.below(self.shoulder).contains(&node)
    }

    /// The places of the bodies that must not touch: each of the arm's, and any that is not its neighbour.
    fn pairs(&self, bodies: &[Body]) -> Vec<[usize; 2]> {
        let parent = |node: usize| self.tree.above(node).skip(1).find(|&it| bodies.iter().any(|body| body.node == it));
        let pairs = (0..bodies.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
        let counts = |&[a, b]: &[usize; 2]| {
            let [a, b] = [bodies[a].node, bodies[b].node];
            (self.is_of_arm(a) || self.is_of_arm(b)) && parent(b) != Some(a)
        };
        pairs.filter(counts).collect()
    }

    /// With the arm's joints anywhere, or some of them moved by up to this share of a radian.
    fn nudged(&self, posture: &[f32], share: Option<f32>, random: &mut Xoshiro256PlusPlus) -> Vec<f32> {
        let mut nudged = posture.to_vec();
        for &joint in &self.joints {
            let [lower, upper] = self.tree[joint].limits();
            let is_bounded = (upper - lower).is_finite();
            let middle = if is_bounded { (lower + upper) / 2.0 } else { 0.0 };
            let half = ((0.5 - LIMIT_MARGIN) * (upper - lower)).min(std::f32::consts::PI);
            let moved = match share {
                None => middle + half * random.random_range(-1.0..1.0),
                Some(share) if random.random_bool(0.4) => posture[joint] + share * random.random_range(-0.7..0.7),
                Some(_) => posture[joint],
            };
            nudged[joint] = ((moved.clamp(middle - half, middle + half) * 100.0).round() / 100.0).clamp(lower, upper);
        }
        nudged
    }

    /// Each body's spheres in the root link.
    fn placed(&self, bodies: &[Body], posture: &[f32]) -> Vec<Vec<Sphere>> {
        let frames = self.tree.frames(posture);
        let place =
            |frame: Affine3A, it: &Sphere| Sphere { center: frame.transform_point3(it.center.into()).into(), ..*it };
        bodies.iter().map(|body| body.spheres.iter().map(|it| place(frames[body.node], it)).collect()).collect()
    }

    /// How far the arm sticks out or up, leans towards the working one, sinks under the base or overlaps what it shouldn't.
    fn cost(&self, bodies: &[Body], allowed: &[([usize; 2], f32)], posture: &[f32]) -> f32 {
        let frames = self.tree.frames(posture);
        let [own, other] =
            [self.shoulder, self.other_shoulder].map(|it| Vec3::from(frames[it].translation).with_z(0.0));
        let placed = self.placed(bodies, posture);
        let of = |is_arm: bool| {
            bodies.iter().zip(&placed).filter(move |(it, _)| self.is_of_arm(it.node) == is_arm).flat_map(|(_, it)| it)
        };
        let lowest = |is_arm: bool| of(is_arm).map(|it| it.center[2] - it.radius).fold(f32::MAX, f32::min);
        let out = |it: &Sphere| Vec3::from(it.center).truncate().length() + it.radius;
        let lean = |it: &Sphere| (Vec3::from(it.center) - own).dot((other - own).normalize_or_zero()).max(0.0);
        let count = of(true).count().max(1) as f32;
        let spread = of(true).map(|it| 0.5 * out(it) + lean(it)).sum::<f32>() / count;
        let overlaps = allowed.iter().map(|&([a, b], usual)| (depth(&placed[a], &placed[b]) - usual).max(0.0));
        let sinking = (lowest(false).min(0.0) + 3.0 * EXCESS - lowest(true)).max(0.0);
        let highest = |is_arm: bool| of(is_arm).map(|it| it.center[2] + it.radius).fold(f32::MIN, f32::max);
        let rising = (highest(true) - highest(false)).max(0.0);
        of(true).map(out).fold(0.0, f32::max)
            + spread
            + RISING_COST * rising
            + OVERLAP_COST * (overlaps.sum::<f32>() + sinking)
    }
}

/// The deepest overlap, or 0.
fn depth(some: &[Sphere], others: &[Sphere]) -> f32 {
    let overlap = |a: &Sphere, b: &Sphere| a.radius + b.radius - Vec3::from(a.center).distance(b.center.into());
    some.iter().flat_map(|a| others.iter().map(move |b| overlap(a, b))).fold(0.0, f32::max)
}
