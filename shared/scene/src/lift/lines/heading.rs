//! One front's heading, from the level edges in and about its box.
//!
//! The posterior is taken on a grid. Most fronts face along one of the room's directions, so the prior has a peak at
//! each, which the front's own edges can outvote.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::{DAffine3, DVec2, DVec3, Vec2};
use leeway_core::bbox::BBox;

use super::perspective::Perspective;
use super::segment::Segment;
use super::vanishing::Ray;

/// The grid has so many steps each way from the prior's heading, out to so many of its sigmas.
const STEPS: i32 = 120;
const REACH: f64 = 6.0;
/// The share of fronts that follow the room, and how closely, in radians.
const SQUARE_SHARE: f64 = 0.85;
const SQUARE_SIGMA: f64 = 0.012;
/// Edges count out to this share of the box's size around it.
const SURROUND: f64 = 0.25;
/// The share of the edges that are level and in the front's plane, of those that aren't upright.
const LEVEL_SHARE: f64 = 0.6;
/// What an edge within the box counts for, and one around it. All together count for at most the third.
const WITHIN_WEIGHT: f64 = 0.7;
const AROUND_WEIGHT: f64 = 0.25;
const MAX_WEIGHT: f64 = 6.0;
/// How far an edge may seem to tilt through distortion and the error of the roll, in radians.
const SLACK: f64 = 0.007;
const MAX_EDGES: usize = 24;
/// An edge that is this much likelier upright than by chance says nothing of a heading.
const MAX_UPRIGHT_RATIO: f64 = 2.0;
/// The pitch's error is integrated over these multiples of its sigma, with these weights (Gauss-Hermite).
const PITCH_NODES: [(f64, f64); 3] = [(-1.732, 1.0 / 6.0), (0.0, 2.0 / 3.0), (1.732, 1.0 / 6.0)];
/// The half-width of a normal distribution's 90% interval, in sigmas.
const NORMAL_AT_90: f64 = 1.645;
/// What the edges don't show of a heading's error. Fitted on NYU Depth v2.
const INFLATION: f64 = 1.4;
const FLOOR: f64 = 0.036;

/// The direction in which a front faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Heading {
    /// Of its outward normal, about the world's z, in radians.
    pub yaw: f64,
    /// In radians.
    pub sigma: f64,
}

impl Perspective {
    /// The heading of the front in `panel`, with `prior` as part of it. The world has z up, and only gives the yaw its
    /// zero. The sigma holds what the errors of the pitch and of the focal length do to it.
    pub fn heading(&self, segments: &[Segment], world_from_camera: &DAffine3, panel: BBox, prior: Heading) -> Heading {
        let camera_from_world = world_from_camera.matrix3.transpose();
        let along = |yaw: f64, up: DVec3| up.cross(camera_from_world * DVec2::from_angle(yaw).extend(0.0)).normalize();
        let edges = self.edges(segments, panel);
        let forward = DVec3::Z.reject_from_normalized(self.up).normalize_or_zero();
        let ups = PITCH_NODES.map(|(node, weight)| ((self.up + forward * node * self.pitch_sigma).normalize(), weight));
        let step = (REACH * prior.sigma).min(FRAC_PI_2) / f64::from(STEPS);
        let likelihood = |direction: DVec3| {
            let ratio = |ray: &Ray| 1.0 - LEVEL_SHARE + LEVEL_SHARE * ray.likelihood_ratio(direction, SLACK);
            edges.iter().map(|(ray, weight)| weight * ratio(ray).ln()).sum::<f64>().exp()
        };
        let density = |turn: f64| {
            let yaw = prior.yaw + turn;
            // Student's t with 4 degrees of freedom and the prior's 90% interval.
            let scale = prior.sigma * NORMAL_AT_90 / f64::from(leeway_core::statistics::T4_AT_90);
            let believed = (1.0 + (turn / scale).powi(2) / 4.0).powf(-2.5) * self.commonness(along(yaw, self.up), step);
            believed * ups.iter().map(|&(up, weight)| weight * likelihood(along(yaw, up))).sum::<f64>()
        };
        let turns = (-STEPS..=STEPS).map(|n| f64::from(n) * step);
        let mut grid: Vec<(f64, f64)> = turns.map(|turn| (turn, density(turn))).collect();
        if edges.is_empty() && self.directions.is_empty() || !grid.iter().all(|(_, mass)| mass.is_finite()) {
            return prior;
        }
        let turn = quantile(&grid, 0.5);
        grid.iter_mut().for_each(|(other, _)| *other = (*other - turn).abs());
        grid.sort_by(|a, b| a.0.total_cmp(&b.0));
        let sigma = quantile(&grid, 0.9) / NORMAL_AT_90;
        // The tangent of the angle from the optical axis to a vanishing point goes inversely with the focal length.
        let depthward = along(prior.yaw + turn, self.up).z;
        let of_lens = self.focal_sigma * depthward * (1.0 - depthward * depthward).sqrt();
        Heading {
            yaw: prior.yaw + turn,
            sigma: (INFLATION * sigma).hypot(FLOOR).hypot(of_lens).min(prior.sigma.max(sigma)),
        }
    }

    /// The segments about a box that may be level, each with its weight.
    fn edges(&self, segments: &[Segment], BBox([left, top, right, bottom]): BBox) -> Vec<(Ray, f64)> {
        let [fx, fy, cx, cy] = self.lens.0;
        let [low, high] = [Vec2::new(left, top), Vec2::new(right, bottom)].map(|corner| corner.as_dvec2());
        let weighed = |segment: &Segment| {
            let within = share_within(segment, low, high, SURROUND / 5.0);
            let around = share_within(segment, low, high, SURROUND) - within;
            let ray = Ray::of(segment, DVec2::new(fx, fy), DVec2::new(cx, cy) + 0.5);
            let may_be_level = ray.likelihood_ratio(self.up, SLACK) < MAX_UPRIGHT_RATIO;
            (may_be_level && within + around > 0.0).then_some((ray, WITHIN_WEIGHT * within + AROUND_WEIGHT * around))
        };
        let mut edges: Vec<(Ray, f64)> = segments.iter().filter_map(weighed).take(MAX_EDGES).collect();
        let shrink = (MAX_WEIGHT / edges.iter().map(|(_, weight)| weight).sum::<f64>()).min(1.0);
        edges.iter_mut().for_each(|(_, weight)| *weight *= shrink);
        edges
    }

    /// How much more often fronts run along this direction than if they stood anyhow, on a grid of this step.
    fn commonness(&self, along: DVec3, step: f64) -> f64 {
        // Where only one wall shows, others are still square to it.
        let across = self.directions.first().filter(|_| self.directions.len() == 1);
        let across = across.map(|first| (self.up.cross(first.along), first.sigma));
        let peak = |(direction, sigma): (DVec3, f64)| {
            let sigma = sigma.hypot(SQUARE_SIGMA).max(step);
            (-0.5 * direction.cross(along).length_squared() / sigma.powi(2)).exp() / (sigma * TAU.sqrt())
        };
        let peaks: f64 = self.directions.iter().map(|found| (found.along, found.sigma)).chain(across).map(peak).sum();
        1.0 - SQUARE_SHARE + SQUARE_SHARE * PI * peaks / 2.0
    }
}

/// How much of a segment lies in a box that is grown by this share of its size, over the most that could. The clipping
/// is Liang and Barsky's.
fn share_within(segment: &Segment, low: DVec2, high: DVec2, growth: f64) -> f64 {
    let margin = (high - low) * growth;
    let [start, end] = segment.ends;
    let [first, second] = [low - margin, high + margin].map(|corner| (corner - start) / (end - start));
    let share = first.max(second).min_element().min(1.0) - first.min(second).max_element().max(0.0);
    (share * (segment.length() / (high.x - low.x)).max(1.0)).clamp(0.0, 1.0)
}

/// Of rising values with their masses.
fn quantile(masses: &[(f64, f64)], share: f64) -> f64 {
    let mut left = share * masses.iter().map(|(_, mass)| mass).sum::<f64>();
    let reached = masses.iter().find(|(_, mass)| {
        left -= mass;
        left <= 0.0
    });
    reached.map_or(0.0, |(value, _)| *value)
}
