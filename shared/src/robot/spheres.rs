//! An arm's shape, as spheres.

use serde::Deserialize;

/// A ball, stored as `[x, y, z, radius]`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(from = "[f32; 4]")]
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

/// Spheres that lie close together on one link. The hand and fingers belong to the last.
#[derive(Clone, Debug, Deserialize)]
pub struct Group {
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

impl Group {
    /// Whether it can meet what the base stands on.
    pub fn is_free(&self) -> bool {
        self.link > 0 && !self.rests
    }
}

/// Two groups that must not touch.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    /// The one nearer the base.
    pub near: usize,
    /// The other.
    pub far: usize,
    /// How far their spheres overlap when their links don't touch.
    pub slack: f32,
    /// They can touch only while this joint is under this position.
    pub only_below: Option<(usize, f32)>,
}

impl Pair {
    /// Those on links with another between them.
    pub(super) fn all(groups: &[Group]) -> impl Iterator<Item = Self> {
        let pairs = (0..groups.len()).flat_map(|near| (near..groups.len()).map(move |far| (near, far)));
        let apart = pairs.filter(|&(near, far)| groups[far].link > groups[near].link + 1);
        apart.map(|(near, far)| Self { near, far, slack: 0.0, only_below: None })
    }
}
