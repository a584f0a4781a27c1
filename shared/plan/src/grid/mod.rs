//! The grid of strategies around a part, and the order in which to try them. It stands in for MPAO's network.
//!
//! The heights, seeds and orders are the built-in robot's. Any other only numbers its own strategies by these places.

use std::f64::consts::{PI, TAU};
use std::sync::LazyLock;

use glam::{DVec2, DVec3};
use leeway_core::pose::{Pose, rounded};
use leeway_scene::{HandleAxis, Kind, Part};
use serde::{Deserialize, Serialize};

use crate::collision::world::World;
pub use crate::robot::panda::Seed;
use crate::robot::panda::{self, WRIST_OFFSET};
use crate::robot::{Column, Robot};
use crate::trial::{Setup, Start};

/// The distance between neighbouring places on the floor, in metres.
pub const SPACING: f64 = 0.05;
/// Places out from the face, starting at the handle.
const OUT: usize = 26;
/// Places along the face, centred on the handle.
const ALONG: usize = 45;
/// The heights of the built-in robot's base above the middle of the wrist's way.
const HEIGHTS: [f64; 6] = [-0.75, -0.6, -0.45, -0.3, -0.15, 0.0];
/// How many stances there are: each place at each height.
pub const STANCES: usize = OUT * ALONG * HEIGHTS.len();

/// What was learned on generated kitchens for one kind of part. `examples/fit_strategies` remakes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prior {
    /// UAP's factor on the deviation.
    pub lambda: f64,
    /// Postures to start the built-in arm from.
    pub seeds: Vec<Seed>,
    /// The strategies to try first, best first, each as `stance * seeds + seed`.
    pub order: Vec<usize>,
}

static PRIORS: LazyLock<[Prior; Kind::ALL.len()]> =
    LazyLock::new(|| serde_json::from_str(include_str!("priors.json")).expect("the built-in priors are valid"));

impl Prior {
    /// The built-in one.
    pub fn of(kind: Kind) -> &'static Self {
        &PRIORS[kind as usize]
    }

    /// Every strategy's number, by seed, height and place. Neighbours in this order solve and collide alike, so that
    /// SIMD lanes seldom wait for each other.
    pub fn by_seed(&self) -> impl Iterator<Item = usize> {
        let seeds = self.seeds.len();
        let places = OUT * ALONG;
        (0..STANCES * seeds).map(move |n| (n % places * HEIGHTS.len() + n % STANCES / places) * seeds + n / STANCES)
    }

    /// Every strategy's number: the learned order, and then the rest.
    pub fn all(&self) -> impl Iterator<Item = usize> {
        let mut listed = vec![false; STANCES * self.seeds.len()];
        self.order.iter().for_each(|&number| listed[number] = true);
        self.order.iter().copied().chain((0..listed.len()).filter(move |&number| !listed[number]))
    }
}

/// Where the robot parks, and how far its first joint turns to face the closed handle.
#[derive(Clone, Copy, Debug)]
pub struct Stance {
    /// In the scene.
    pub base: Pose,
    facing: f64,
}

/// Which place on the floor a stance has. Stances at one place differ in height.
pub fn place(stance: usize) -> usize {
    stance / HEIGHTS.len()
}

/// How many stances share a place.
pub const LAYERS: usize = HEIGHTS.len();

/// The stance of this layer at the place that is nearest a point of a [`World`]'s floor, if the grid reaches there.
pub(crate) fn nearest_stance(point: DVec2, layer: usize) -> Option<usize> {
    let [out, along] = (point / SPACING + DVec2::Y * (ALONG / 2) as f64).round().to_array();
    let is_inside = (0.0..OUT as f64).contains(&out) && (0.0..ALONG as f64).contains(&along);
    is_inside.then(|| (out as usize * ALONG + along as usize) * LAYERS + layer)
}

/// The stances at the same height and up to two places away, each with a weight that falls with its distance.
pub fn neighbours(stance: usize) -> impl Iterator<Item = (usize, f32)> {
    let (out, along) = (place(stance) / ALONG, place(stance) % ALONG);
    let around = |middle: usize, count: usize| middle.saturating_sub(2)..(middle + 3).min(count);
    around(out, OUT).flat_map(move |row| around(along, ALONG).map(move |column| (row, column))).map(
        move |(row, column)| {
            let apart = row.abs_diff(out).pow(2) + column.abs_diff(along).pow(2);
            ((row * ALONG + column) * HEIGHTS.len() + stance % HEIGHTS.len(), 1.0 / (1 + apart * apart) as f32)
        },
    )
}

/// Each stance of the built-in robot, or `None` where the arm is too short for some of the motion, or the column can't have that height or
/// has no room.
pub fn stances(robot: &Robot, column: Column, world: &World, part: &Part) -> Vec<Option<Stance>> {
    let wrists = [0.0, 0.5, 1.0].map(|opened| part.frame(opened).transform_point3(DVec3::X * f64::from(WRIST_OFFSET)));
    let level_with_wrist = wrists[0].z.midpoint(wrists[2].z);
    let height = |level: usize| (level_with_wrist + HEIGHTS[level]).clamp(column.heights[0], column.heights[1]);
    let closed = part.closed().affine();
    let stance = |index: usize| {
        let place = index / HEIGHTS.len();
        let level = index % HEIGHTS.len();
        let offset = DVec3::new((place / ALONG) as f64, (place % ALONG) as f64 - (ALONG / 2) as f64, 0.0) * SPACING;
        let position = closed.transform_point3(offset).with_z(height(level));
        let repeats = level > 0 && height(level) == height(level - 1);
        if repeats
            || wrists
                .iter()
                .any(|wrist| wrist.distance(position + DVec3::Z * f64::from(robot.shoulder)) > robot.reach.into())
        {
            return None;
        }
        let [first, middle] = [0, 1].map(|step| (wrists[step] - position).truncate().to_angle());
        let base = Pose { position: position.to_array().map(rounded), yaw: rounded(middle) };
        let fits = world.column_fits(robot, Start::new(world, Setup { base, seed: Default::default() }).top.into());
        fits.then_some(Stance { base, facing: (first - middle + PI).rem_euclid(TAU) - PI })
    };
    (0..STANCES).map(stance).collect()
}

impl Stance {
    /// This stance with one of a [`Prior`]'s seeds.
    pub fn setup(&self, seed: Seed, axis: HandleAxis) -> Setup {
        Setup { base: self.base, seed: panda::seed_joints(seed, self.facing as f32, axis) }
    }
}
