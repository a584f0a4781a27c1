//! A photo's scale and its camera's height, from all the lengths that are known.
//!
//! The unknowns are a factor `s` on the predicted depth and the height `H`. A level says `H - s drop = height`, and a
//! front's side says `s + l = metres / predicted`, where `l` is that front's own error of range. All is linear, so this
//! is least squares; what was only predicted or usual is reweighted as a Student t, and so gives way to a measurement.
//! Each `l` is then spread over the directions near its front, as in kriging.

use glam::{DMat2, DVec2, DVec3};
use leeway_core::pose::Pose;
use leeway_core::statistics::SCENE_DOF;

use crate::{Camera, KnownSide, Level, LevelOf, Part, PhotoRecord, SceneError, Sigma};

/// The error of a height that the user measured, and of a usual worktop's.
const GIVEN_HEIGHT_SIGMA: f64 = 0.01;
const USUAL_WORKTOP_SIGMA: f64 = 0.025;
/// Two fronts' own errors of range have a correlation of 1/e at this angle between them.
const CORRELATION_ANGLE: f64 = 0.35;
/// The share of the errors of the lens and the tilt that is left in a height above a floor that was seen.
const UNANCHORED: f64 = 0.3;
const REWEIGHTINGS: usize = 8;
/// Beside a measurement, a prediction starts with its variance this many times as large.
const FIRST_DOUBT: f64 = 100.0;
/// No length shrinks the scene to less than this.
const MIN_FACTOR: f64 = 0.02;
/// Lengths are refused if they miss one another by more than this many errors, or miss the predicted scale by that and
/// by more than the factor below.
const MAX_SIGMAS: f64 = 5.0;
const MAX_FACTOR: f64 = 3.0;

/// `row . [s, H] = value`.
struct Equation {
    row: DVec2,
    value: f64,
    sigma: f64,
    is_given: bool,
}

/// The posterior.
pub(super) struct Scaling<'a> {
    record: &'a PhotoRecord,
    /// `[s, H]`.
    mean: DVec2,
    covariance: DMat2,
    /// The largest residual of what was given, in errors.
    conflict: f64,
}

impl<'a> Scaling<'a> {
    pub fn of(record: &'a PhotoRecord) -> Self {
        let level = |level: &Level| {
            let of_height = match level.of {
                _ if level.is_given => GIVEN_HEIGHT_SIGMA,
                LevelOf::Worktop => USUAL_WORKTOP_SIGMA,
                _ => 0.0,
            };
            let sigma = level.sigma.hypot(of_height);
            Equation { row: DVec2::new(-level.drop, 1.0), value: level.height, sigma, is_given: level.is_given }
        };
        let side = |side: &KnownSide| {
            let sigma = ratio(side) * side.edge_sigma.hypot(side.range_sigma);
            Equation { row: DVec2::X, value: ratio(side), sigma, is_given: true }
        };
        let prior = Equation { row: DVec2::X, value: 1.0, sigma: record.scale_sigma, is_given: false };
        let levels = record.levels.iter().map(level);
        let equations: Vec<Equation> = levels.chain(record.sides.iter().map(side)).chain([prior]).collect();
        let mut found = Self { record, mean: DVec2::ZERO, covariance: DMat2::ZERO, conflict: 0.0 };
        // The reweighting finds the nearest optimum, so it starts from what was measured.
        let first_doubt = if equations.iter().any(|it| it.is_given) { FIRST_DOUBT } else { 1.0 };
        for round in 0..=REWEIGHTINGS {
            let mut precision = DMat2::IDENTITY * 1e-9;
            let mut information = DVec2::ZERO;
            for Equation { row, value, sigma, is_given } in &equations {
                let residual = (row.dot(found.mean) - value) / sigma;
                let doubt = if round == 0 {
                    first_doubt
                } else {
                    ((SCENE_DOF + residual.powi(2)) / (SCENE_DOF + 1.0)).max(1.0)
                };
                let weight = (sigma.powi(2) * if *is_given { 1.0 } else { doubt }).recip();
                precision += DMat2::from_cols(row * row.x, row * row.y) * weight;
                information += row * value * weight;
            }
            found.covariance = precision.inverse();
            found.mean = found.covariance * information;
        }
        let given = equations.iter().filter(|it| it.is_given);
        found.conflict = given.map(|it| (it.row.dot(found.mean) - it.value).abs() / it.sigma).fold(0.0, f64::max);
        found.mean.x = found.mean.x.max(MIN_FACTOR);
        found
    }

    /// Refuses lengths that can't all be true of this photo.
    pub fn checked(self) -> Result<Self, SceneError> {
        let factor = self.mean.x;
        if self.conflict > MAX_SIGMAS {
            Err(SceneError::LengthsDisagree)
        } else if factor.ln().abs() > MAX_FACTOR.ln().max(MAX_SIGMAS * self.record.scale_sigma) {
            Err(SceneError::LengthsAgainstPhoto { factor })
        } else {
            Ok(self)
        }
    }

    /// The given one, if there is one.
    pub fn camera_height(&self) -> f64 {
        self.given_height().unwrap_or(self.mean.y)
    }

    fn given_height(&self) -> Option<f64> {
        self.record.levels.iter().find(|level| level.of == LevelOf::Camera).map(|level| level.height)
    }

    /// The error of the whole scene's scale, as a share of it.
    pub fn scale_sigma(&self) -> f64 {
        self.covariance.x_axis.x.sqrt() / self.mean.x
    }

    /// The factor on the predicted depth in one direction.
    pub fn factor(&self, ray: DVec3) -> f64 {
        let pull = self.weights(ray).map(|(weight, _, side)| weight * (ratio(side) - self.mean.x));
        self.mean.x + pull.sum::<f64>()
    }

    /// The share of a front's own error of range that the known sides leave.
    pub fn own_share(&self, ray: DVec3) -> f64 {
        (1.0 - self.weights(ray).map(|(weight, correlation, _)| weight * correlation).sum::<f64>()).sqrt()
    }

    /// Each known side's weight in a direction, and its correlation with it. The weights sum to less than 1.
    fn weights(&self, ray: DVec3) -> impl Iterator<Item = (f64, f64, &KnownSide)> {
        let correlation =
            move |side: &KnownSide| (-(ray.normalize().distance(side.ray.into()) / CORRELATION_ANGLE).powi(2)).exp();
        let odds = move |side: &KnownSide| {
            let gain = correlation(side) / (1.0 + (side.edge_sigma / side.range_sigma).powi(2));
            gain / (1.0 - gain)
        };
        let total = 1.0 + self.record.sides.iter().map(odds).sum::<f64>();
        self.record.sides.iter().map(move |side| (odds(side) / total, correlation(side), side))
    }

    /// The errors that a part shares with the rest of its scene: of the scale, the floor, the focal length and the tilt.
    pub fn shared(&self, part: &Part, camera: &Camera) -> Sigma {
        let pose = camera.pose();
        let ray = DVec3::from(part.handle) - pose.translation;
        let part_from_world = Pose { position: [0.0; 3], yaw: -part.yaw }.affine().matrix3;
        let unpinned = 1.0 - self.weights(ray).map(|(weight, ..)| weight).sum::<f64>();
        let by_scale = part_from_world * ray * unpinned * self.scale_sigma();
        // A longer lens moves a point along the optical axis alone, since its footprint stays.
        let by_focal = part_from_world * ray.project_onto(pose.z_axis) * self.record.focal_sigma;
        let by_tilt = self.record.tilt_sigma * ray.z;
        let row = DVec2::new(unpinned * ray.z / self.mean.x, 1.0);
        // The levels that were seen lie about as far away as the part, and so take up most of its lens's and tilt's error.
        let unanchored = if self.given_height().is_some() { 1.0 } else { UNANCHORED };
        let by_view = by_focal.z.hypot(self.record.tilt_sigma * ray.truncate().length());
        let (sine, cosine) = (pose.z_axis.truncate().to_angle() - part.yaw).sin_cos();
        let by_stretch = (unpinned * self.scale_sigma()).hypot(sine * sine * self.record.focal_sigma);
        Sigma {
            out: by_scale.x.hypot(by_focal.x).hypot(by_tilt),
            right: by_scale.y.hypot(by_focal.y).hypot(by_tilt),
            up: row.dot(self.covariance * row).sqrt().hypot(unanchored * by_view),
            yaw: (sine * cosine * self.record.focal_sigma).abs(),
            radius: part.radius().unwrap_or(part.panel.left.max(part.panel.right)) * by_stretch,
            dof: Some(SCENE_DOF),
        }
    }
}

fn ratio(side: &KnownSide) -> f64 {
    side.metres / side.predicted
}
