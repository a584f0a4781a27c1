//! Sorts a robot's shapes by the planner's link that carries them, and covers them with spheres: closely at the hand,
//! and coarsely far from it, since a plan's time goes with their number.

use std::collections::BTreeMap;

use glam::{Vec3, Vec3A};
use leeway_shared::plan::robot::assemble::Piece;
use leeway_shared::plan::robot::cover::cover;
use leeway_shared::plan::robot::spheres::Sphere;
use rayon::prelude::*;

use super::chain::Driven;
use super::error::UrdfError;
use super::shapes::{Shape, Shapes, corners};
use super::srdf::Srdf;
use super::tree::Tree;

/// A body that is longer than this needs a shape, in metres.
const SHORT_BODY: f32 = 0.15;
/// One that reaches farther than this from its joint is bulky.
const BULKY_BODY: f32 = 0.7;
/// A link that mimics the arm off its chain is placed at about this many positions, to cover all that it sweeps.
const SWEEP_POSITIONS: f32 = 24.0;

/// What a piece is to the robot.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// The base, or a link that is bulky or carries other limbs too.
    Trunk,
    Link,
    Wrist,
    Hand,
    IdleArm,
    /// Links off the chain that mimic it.
    Follower,
}

impl Role {
    /// How far its spheres may pass it, in metres, unless that takes more than so many of them.
    fn detail(self) -> (f32, usize) {
        match self {
            Self::Trunk => (0.025, 90),
            Self::Link => (0.018, 28),
            Self::Wrist => (0.012, 28),
            Self::Hand => (0.008, 140),
            Self::IdleArm | Self::Follower => (0.03, 32),
        }
    }
}

/// A robot's shapes, and what its joints do with them.
pub struct Layout<'a> {
    pub tree: &'a Tree<'a>,
    pub shapes: &'a Shapes,
    pub driven: &'a Driven<'a>,
    /// Where the joints off the chain are held.
    pub positions: &'a [f32],
    /// The first joints of the idle arms.
    pub idle_arms: &'a [usize],
    /// The ends of the other limbs than the arm.
    pub limbs: &'a [usize],
}

/// Shapes of one role on one of the planner's links, in its frame.
pub struct Cluster {
    pub link: usize,
    pub shapes: Vec<Shape>,
    role: Role,
    nodes: Vec<usize>,
    /// How far the true shapes may stray from these.
    stray: f32,
}

impl Layout<'_> {
    /// By rising link. `added` are more shapes for the hand, in the last link's frame.
    pub fn clusters(&self, added: Vec<Shape>) -> Result<Vec<Cluster>, UrdfError> {
        self.check()?;
        let frames = self.driven.frames(self.positions);
        let mut sorted: BTreeMap<(usize, Role), Vec<usize>> = BTreeMap::new();
        for node in self.tree.all().filter(|&node| self.shapes.any([node])) {
            sorted.entry((self.driven.link(node), self.role(node))).or_default().push(node);
        }
        let cluster = |((link, role), nodes): ((usize, Role), Vec<usize>)| {
            let (shapes, stray) = match role {
                Role::Follower => self.swept(&nodes),
                _ => (self.shapes.placed(nodes.iter().copied(), &frames), 0.0),
            };
            Cluster { link, shapes, role, nodes, stray }
        };
        let mut clusters: Vec<Cluster> = sorted.into_iter().map(cluster).collect();
        if !added.is_empty() {
            clusters.push(Cluster {
                link: self.driven.axes.len(),
                shapes: added,
                role: Role::Hand,
                nodes: Vec::new(),
                stray: 0.0,
            });
        }
        Ok(clusters)
    }

    /// Some body of the arm has a shape, and each long one does.
    fn check(&self) -> Result<(), UrdfError> {
        let Driven { axes, .. } = self.driven;
        let frames = self.driven.frames(self.positions);
        let lengths = self.driven.planner_axes(&frames).into_iter().map(|axis| axis.origin.translation.length());
        let is_bare = |link: usize| !self.shapes.any(self.tree.all().filter(|&node| self.driven.link(node) == link));
        let long = lengths.enumerate().find(|&(link, length)| link > 0 && length > SHORT_BODY && is_bare(link));
        let lacking = long.map(|(link, _)| link).or((1..=axes.len()).all(is_bare).then_some(1));
        lacking.map_or(Ok(()), |link| Err(UrdfError::NoShape { link: self.tree[axes[link - 1]].link.name.clone() }))
    }

    /// The arm's joints that move a node against the link that carries it.
    fn followed(&self, node: usize) -> Vec<usize> {
        let off_chain = self.tree.above(node).take_while(|it| !self.driven.axes.contains(it));
        self.tree.leaders(off_chain).into_iter().filter(|leader| self.driven.leaders.contains(leader)).collect()
    }

    fn role(&self, node: usize) -> Role {
        let link = self.driven.link(node);
        match self.driven.axes.len() - link {
            _ if !self.followed(node).is_empty() => Role::Follower,
            _ if self.idle_arms.iter().any(|&shoulder| self.tree.below(shoulder).contains(&node)) => Role::IdleArm,
            0 => Role::Hand,
            _ if link == 0 || self.limbs.iter().any(|&end| self.driven.link(end) == link) => Role::Trunk,
            _ if self.is_bulky(link) => Role::Trunk,
            1 => Role::Wrist,
            _ => Role::Link,
        }
    }

    /// Whether a link that only slides carry is as large as a torso.
    fn is_bulky(&self, link: usize) -> bool {
        let slides = |&axis: &usize| self.tree[axis].motion.is_some_and(|motion| motion.slides);
        let first = self.driven.axes[link - 1];
        let shapes = || self.shapes.placed(self.tree.rigid_with(first), &self.tree.frames_in(first, self.positions));
        self.driven.axes[..link].iter().all(slides) && corners(&shapes()).any(|corner| corner.length() > BULKY_BODY)
    }

    /// The shapes of these nodes over a grid of the joints that they follow, and half the farthest that one moves from
    /// place to place.
    fn swept(&self, nodes: &[usize]) -> (Vec<Shape>, f32) {
        let mut swept = Vec::new();
        let mut stray = 0_f32;
        for &node in nodes {
            let followed = self.followed(node);
            let count = (SWEEP_POSITIONS.powf(1.0 / followed.len() as f32) as usize).max(2);
            let at = |cell: usize| {
                let mut positions = self.positions.to_vec();
                for (place, &leader) in followed.iter().enumerate() {
                    let [lower, upper] = self.tree[leader].limits();
                    let [lower, upper] =
                        if (upper - lower).is_finite() { [lower, upper] } else { [0.0, std::f32::consts::TAU] };
                    let step = cell / count.pow(place as u32) % count;
                    positions[leader] = lower + (upper - lower) * step as f32 / (count - 1) as f32;
                }
                self.shapes.placed([node], &self.driven.frames(&positions))
            };
            let places: Vec<Vec<Shape>> = (0..count.pow(followed.len() as u32)).map(at).collect();
            let moved = |to: usize| {
                corners(&places[0]).zip(corners(&places[to])).map(|(a, b)| a.distance(b)).fold(0.0, f32::max)
            };
            stray = stray.max((0..followed.len()).map(|place| moved(count.pow(place as u32)) / 2.0).sum());
            swept.extend(places.concat());
        }
        (swept, stray)
    }
}

/// Each cluster with its spheres. They are tightest at the hand's end, which comes within centimetres of a front.
/// `outward` is the tool's z in the last link.
pub fn covered(clusters: &[Cluster], outward: Vec3, srdf: &Srdf) -> Vec<Piece> {
    let is_of_hand = |cluster: &Cluster| cluster.role == Role::Hand;
    let of_hand = clusters.iter().filter(|it| is_of_hand(it)).flat_map(|it| corners(&it.shapes));
    let end = of_hand.map(|corner| corner.dot(outward)).reduce(f32::max);
    let piece = |cluster: &Cluster| Piece {
        link: cluster.link,
        spheres: spheres(cluster, end.filter(|_| is_of_hand(cluster)).map(|end| (outward.into(), end))),
        triangles: cluster.shapes.iter().flat_map(Shape::placed).collect(),
        is_appendage: matches!(cluster.role, Role::IdleArm | Role::Follower),
        apart_from: (0..clusters.len())
            .filter(|&other| srdf.are_apart(&cluster.nodes, &clusters[other].nodes))
            .collect(),
    };
    clusters.par_iter().map(piece).collect()
}

fn spheres(cluster: &Cluster, front: Option<(Vec3A, f32)>) -> Vec<Sphere> {
    let (excess, most) = cluster.role.detail();
    let meshes: Vec<_> = cluster.shapes.iter().filter(|shape| shape.ball.is_none()).map(Shape::mesh).collect();
    let mut spheres = cover(&meshes, excess, most, front);
    for shape in &cluster.shapes {
        let center = Vec3::from(shape.frame.translation);
        let is_inside = |radius: f32| spheres.iter().any(|it| center.distance(it.center.into()) + radius <= it.radius);
        if let Some(radius) = shape.ball.filter(|&radius| !is_inside(radius)) {
            spheres.push(Sphere { center: center.into(), radius });
        }
    }
    spheres.into_iter().map(|sphere| Sphere { radius: sphere.radius + cluster.stray, ..sphere }).collect()
}
