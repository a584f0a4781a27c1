//! An arm's shape, as spheres.

use std::ops::Range;

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// A limb's bound passes its spheres by this, in metres, to cover rounding.
const LIMB_MARGIN: f32 = 1e-4;
/// A link with a wider bound than this, such as a mobile base, is split into several limbs.
const MAX_LIMB_RADIUS: f32 = 0.4;

/// A ball, stored as `[x, y, z, radius]`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(from = "[f32; 4]", into = "[f32; 4]")]
pub struct Sphere {
    /// In its link's frame.
    pub center: [f32; 3],
    /// In metres.
    pub radius: f32,
}

impl From<[f32; 4]> for Sphere {
    fn from([x, y, z, radius]: [f32; 4]) -> Self {
        Self { center: [x, y, z], radius }
    }
}

impl From<Sphere> for [f32; 4] {
    fn from(Sphere { center: [x, y, z], radius }: Sphere) -> Self {
        [x, y, z, radius]
    }
}

impl Sphere {
    /// The low and high corners of the box that holds these.
    pub(crate) fn corners(spheres: &[Self]) -> [Vec3; 2] {
        let corner = |sign: f32| spheres.iter().map(move |sphere| Vec3::from(sphere.center) + sign * sphere.radius);
        [corner(-1.0).fold(Vec3::MAX, Vec3::min), corner(1.0).fold(Vec3::MIN, Vec3::max)]
    }

    /// One that encloses these, from the middle of their box.
    pub(super) fn around(spheres: &[Self]) -> Self {
        let [low, high] = Self::corners(spheres);
        let middle = (low + high) / 2.0;
        let radius = spheres.iter().map(|it| middle.distance(it.center.into()) + it.radius).fold(0.0, f32::max);
        Self { center: middle.into(), radius }
    }
}

/// Spheres that lie close together on one link. The hand and fingers belong to the last.
#[derive(Clone, Debug, Deserialize)]
pub struct SphereGroup {
    /// From 0, the base.
    pub link: usize,
    /// Encloses the others, and is tested first.
    pub bound: Sphere,
    /// The link's shape.
    pub spheres: Vec<Sphere>,
    /// Whether it turns in the plane that the base stands on, which its spheres pass by their excess.
    #[serde(default)]
    pub rests: bool,
}

impl SphereGroup {
    pub(super) fn new(link: usize, spheres: Vec<Sphere>, rests: bool) -> Self {
        Self { link, bound: Sphere::around(&spheres), spheres, rests }
    }

    /// Whether it can meet what the base stands on.
    pub fn is_free(&self) -> bool {
        self.link > 0 && !self.rests
    }
}

/// Two groups that must not touch.
#[derive(Clone, Copy, Debug)]
pub struct GroupPair {
    /// The one nearer the base.
    pub near: usize,
    /// The other.
    pub far: usize,
    /// How far their spheres overlap when their links don't touch.
    pub slack: f32,
    /// They can touch only while this joint is under this position.
    pub only_below: Option<(usize, f32)>,
}

impl GroupPair {
    /// Those on links with another between them.
    pub(super) fn all(groups: &[SphereGroup]) -> impl Iterator<Item = Self> {
        let pairs = (0..groups.len()).flat_map(|near| (near..groups.len()).map(move |far| (near, far)));
        let apart = pairs.filter(|&(near, far)| groups[far].link > groups[near].link + 1);
        apart.map(|(near, far)| Self { near, far, slack: 0.0, only_below: None })
    }
}

/// One link's groups, or some of a large link's. Its bound is tested before theirs.
#[derive(Clone, Debug)]
pub struct Limb {
    /// From 0, the base.
    pub link: usize,
    /// Encloses the link's spheres.
    pub bound: Sphere,
    /// By their places among the robot's.
    pub groups: Range<usize>,
    /// The farther limbs that it can meet, each by its place and with the pairs of their groups.
    pub meets: Vec<(usize, Vec<GroupPair>)>,
}

impl Limb {
    /// `groups` are by rising link, and `pairs` are those of them that can meet.
    pub(super) fn all(groups: &[SphereGroup], pairs: &[GroupPair]) -> Vec<Self> {
        let mut limbs: Vec<Self> = Vec::new();
        for of_link in groups.chunk_by(|a, b| a.link == b.link) {
            Self::append(of_link, &mut limbs);
        }
        for (near, far) in (0..limbs.len()).flat_map(|far| (0..far).map(move |near| (near, far))) {
            let joins = |it: &&GroupPair| limbs[near].groups.contains(&it.near) && limbs[far].groups.contains(&it.far);
            let between: Vec<GroupPair> = pairs.iter().filter(joins).copied().collect();
            limbs[near].meets.extend((!between.is_empty()).then_some((far, between)));
        }
        limbs
    }

    /// Adds the limbs of these groups, which are on one link and follow those of `limbs`.
    fn append(groups: &[SphereGroup], limbs: &mut Vec<Self>) {
        let spheres: Vec<Sphere> = groups.iter().flat_map(|group| &group.spheres).copied().collect();
        let Sphere { center, radius } = Sphere::around(&spheres);
        if radius > MAX_LIMB_RADIUS && groups.len() > 2 {
            let (first, second) = groups.split_at(groups.len() / 2);
            Self::append(first, limbs);
            return Self::append(second, limbs);
        }
        let first = limbs.last().map_or(0, |last| last.groups.end);
        let bound = Sphere { center, radius: radius + LIMB_MARGIN };
        limbs.push(Self { link: groups[0].link, bound, groups: first..first + groups.len(), meets: Vec::new() });
    }
}
