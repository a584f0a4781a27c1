//! Handles whose fronts lie side by side in one plane.

use glam::{DVec2, DVec3};
use leeway_core::pose::Pose;

use crate::lift::face::{DepthSource, Face, Surfaces};
use crate::lift::grip::Grip;
use crate::lift::sightings::Sighting;
use crate::lift::wall::Wall;

/// The headings of one run differ by at most this and twice their errors, and never by more than the second.
const HEADING_TOLERANCE: f64 = 0.12;
const MAX_HEADING_DIFFERENCE: f64 = 0.4;
/// A handle joins a run if one of its handles is within this distance.
const MAX_SPACING: f64 = 1.0;
/// A front takes its run's heading if that is within this many sigmas of its own. A door that stands ajar keeps its own.
const MAX_SIGMAS_TO_SHARE: f64 = 2.0;
/// To reach its run's plane, a front in a photo slides along its ray by at most this share of its distance.
const MAX_SLIDE: f64 = 0.1;

/// A handle on its plane, before its front's edges are known.
#[derive(Clone)]
pub(super) struct Seed {
    pub face: Face,
    pub grip: Grip,
    /// The detected box that is likeliest to hold it.
    pub panel: Option<Sighting>,
}

impl Seed {
    /// Where the handle meets its face, in the world.
    pub fn foot(&self) -> DVec3 {
        self.face.wall.pose.affine().transform_point3(self.grip.place.with_x(0.0))
    }

    /// How far the planes of coplanar fronts may seem to lie apart here.
    pub fn plane_tolerance(&self) -> f64 {
        let distance = self.face.wall.in_camera(self.grip.place).z;
        0.03 + distance * if self.face.source == DepthSource::Sensor { 0.01 } else { 0.04 }
    }

    fn is_in_plane_of(&self, other: &Self) -> bool {
        let [own, its] = [self, other].map(|seed| DVec2::from_angle(seed.face.wall.pose.yaw));
        let allowed = HEADING_TOLERANCE + 2.0 * self.face.yaw_sigma.hypot(other.face.yaw_sigma);
        let apart = self.foot() - other.foot();
        let normal = (own / self.face.yaw_sigma.powi(2) + its / other.face.yaw_sigma.powi(2)).normalize_or_zero();
        own.angle_to(its).abs() < allowed.min(MAX_HEADING_DIFFERENCE)
            && apart.length() < MAX_SPACING
            && apart.truncate().dot(normal).abs() < self.plane_tolerance()
    }

    /// Takes its run's heading. A photo's planes differ mostly by their errors, so there it takes the run's place too.
    fn join(&mut self, run: &Wall, surfaces: &dyn Surfaces) {
        let Wall { pose, lens, world_from_camera, .. } = self.face.wall;
        let normal = DVec2::from_angle(run.pose.yaw).extend(0.0);
        let (origin, eye) = (DVec3::from(pose.position), world_from_camera.translation);
        let offset = (DVec3::from(run.pose.position) - origin).dot(normal);
        let slide = offset / (origin - eye).dot(normal);
        let is_moved =
            self.face.source == DepthSource::Photo && offset.abs() < self.plane_tolerance() && slide.abs() < MAX_SLIDE;
        let position = if is_moved { origin + (origin - eye) * slide } else { origin };
        let wall = Wall::new(lens, world_from_camera, Pose { position: position.into(), yaw: run.pose.yaw });
        let face = Face { wall, ..self.face.clone() };
        if DVec2::from_angle(pose.yaw).angle_to(normal.truncate()).abs() < MAX_SIGMAS_TO_SHARE * face.yaw_sigma
            && let Some(grip) = Grip::on(&face, &self.grip.sighting, surfaces)
        {
            self.grip = grip;
            self.face = face;
        }
    }
}

/// Coplanar fronts.
pub(super) struct Run {
    pub wall: Wall,
    pub seeds: Vec<Seed>,
}

/// Groups the seeds by single linkage.
pub(super) fn runs(mut seeds: Vec<Seed>, surfaces: &dyn Surfaces) -> Vec<Run> {
    let mut runs = Vec::new();
    while !seeds.is_empty() {
        let mut members = vec![seeds.remove(0)];
        let mut next = 0;
        while let Some(member) = members.get(next).cloned() {
            let is_parallel = |seed: &Seed| {
                let [own, first] = [seed, &members[0]].map(|seed| DVec2::from_angle(seed.face.wall.pose.yaw));
                own.angle_to(first).abs() < MAX_HEADING_DIFFERENCE
            };
            let joined: Vec<Seed> =
                seeds.extract_if(.., |seed| is_parallel(seed) && seed.is_in_plane_of(&member)).collect();
            members.extend(joined);
            next += 1;
        }
        let wall = shared_wall(&members);
        members.iter_mut().for_each(|seed| seed.join(&wall, surfaces));
        runs.push(Run { wall, seeds: members });
    }
    runs
}

/// The upright plane that fits the seeds' headings and places, by weighted least squares.
fn shared_wall(seeds: &[Seed]) -> Wall {
    let middle = seeds.iter().map(Seed::foot).sum::<DVec3>() / seeds.len() as f64;
    let weight = |seed: &Seed| seed.face.yaw_sigma.powi(-2);
    let normal: DVec2 = seeds.iter().map(|seed| DVec2::from_angle(seed.face.wall.pose.yaw) * weight(seed)).sum();
    let normal = normal.normalize_or(DVec2::X);
    let mut information: f64 = seeds.iter().map(weight).sum();
    let mut pull = 0.0;
    for seed in seeds {
        let offset = (seed.foot() - middle).truncate() / (seed.plane_tolerance() / 3.0);
        information += offset.dot(normal.perp()).powi(2);
        pull -= offset.dot(normal.perp()) * offset.dot(normal);
    }
    let Wall { lens, world_from_camera, .. } = seeds[0].face.wall;
    Wall::new(lens, world_from_camera, Pose { position: middle.into(), yaw: normal.to_angle() + pull / information })
}
