//! The camera and the upright rectangle that one front's outline in a plain photo stands for.
//!
//! The outline leaves much open: any size fits at some distance, and a box says next to nothing of the heading. What
//! is usual in a kitchen fills the gaps, as Gaussian priors. Each usual sort of front is fitted at each of several
//! headings, and weighed by Laplace's approximation of its evidence. Errors are the spread of that mixture.

use std::f64::consts::PI;

use glam::{DAffine3, DMat3, DVec2, DVec3, Vec2};
use leeway_core::bbox::BBox;
use leeway_core::pose::Pose;

use super::camera::Intrinsics;
use super::gauss_newton::{Quadratic, minimum};
use super::wall::Wall;

/// A mean and a deviation.
type Gaussian = (f64, f64);

/// A sort of front. Widths and heights err by a share of themselves.
struct FrontPrior {
    share: f64,
    width: Gaussian,
    height: Gaussian,
    /// Of its middle above the floor.
    level: Gaussian,
    /// The share of its height that lies under its handle.
    grip: Gaussian,
}

/// A base unit's door, a drawer, a wall unit's door, and anything else.
const FRONT_PRIORS: [FrontPrior; 4] = [
    FrontPrior { share: 0.35, width: (0.47, 0.25), height: (0.65, 0.15), level: (0.47, 0.07), grip: (0.82, 0.13) },
    FrontPrior { share: 0.35, width: (0.55, 0.3), height: (0.2, 0.4), level: (0.6, 0.2), grip: (0.58, 0.18) },
    FrontPrior { share: 0.2, width: (0.42, 0.25), height: (0.72, 0.25), level: (1.8, 0.15), grip: (0.18, 0.13) },
    FrontPrior { share: 0.1, width: (0.55, 0.6), height: (0.6, 0.7), level: (0.9, 0.5), grip: (0.55, 0.3) },
];
/// How a person holds a camera: its angles down and about its axis, and its height.
const PITCH: Gaussian = (0.25, 0.4);
const ROLL: Gaussian = (0.0, 0.06);
const HEIGHT: Gaussian = (1.4, 0.2);
/// From the camera to the front, which errs by a share of itself.
const RANGE: Gaussian = (1.8, 0.6);
/// The deviation of the heading about that of a front that faces the camera.
const YAW_SIGMA: f64 = 0.6;
/// The mixture's headings are this far apart.
const YAW_STEP: f64 = 0.33;
/// The errors of what the user measured: a share of a front's side, an angle, and the camera's height in metres.
const SIDE_SIGMA: f64 = 0.01;
const TILT_SIGMA: f64 = 0.01;
const HEIGHT_SIGMA: f64 = 0.02;
/// The estimate takes what was given as exact, by shrinking its error to this share. The spread counts all of it.
const PINNED: f64 = 1e-4;
/// A sound fit's cost is about this. One that costs more has its errors widened in step.
const USUAL_COST: f64 = 8.0;

/// The camera's pitch, roll, zoom and height; the front's yaw; its middle's place across and down the picture, in focal
/// lengths; and its range, width and height. The zoom and the last three are logarithms.
type Unknowns = [f64; 10];

/// What the picture shows of the front, in pixels.
pub(super) enum Observation {
    /// From the top left, clockwise, and their error.
    Corners([DVec2; 4], f64),
    /// A box through the middles of its sides, and each edge's error.
    Box(BBox, [f64; 4]),
}

/// What is known beside the picture.
pub(super) struct Known {
    pub lens: Intrinsics,
    /// As a share of the focal length.
    pub focal_sigma: f64,
    /// Whether the focal length is more than a guess.
    pub has_focal: bool,
    /// The camera's place on the floor and its heading.
    pub stand: Pose,
    /// The camera's pitch and roll.
    pub tilt: Option<[f64; 2]>,
    pub camera_height: Option<f64>,
    /// The front's width and height.
    pub size: [Option<f64>; 2],
}

/// A front's plane with the origin at its middle, and its left, top, right and bottom.
pub(super) type Placed = (Wall, [f64; 4]);

/// The likeliest guess, and how far others lie from it.
pub(super) struct Fit {
    pub best: Placed,
    /// The sum of its squared residuals.
    pub cost: f64,
    /// The variance of any quantity is the weighted sum of its squared differences between these.
    pairs: Vec<(f64, Placed, Placed)>,
}

impl Fit {
    /// The root mean square error of each quantity.
    pub fn spread<const N: usize>(&self, quantities: impl Fn(&Placed) -> [f64; N]) -> [f64; N] {
        let mut variances = [0.0; N];
        for (weight, one, other) in &self.pairs {
            let (one, other) = (quantities(one), quantities(other));
            (0..N).for_each(|n| variances[n] += weight * (one[n] - other[n]).powi(2));
        }
        variances.map(f64::sqrt)
    }
}

impl Known {
    /// The camera as it is usually held, for a picture with no front.
    pub fn usual(&self) -> Wall {
        self.place(&self.priors(&FRONT_PRIORS[0], (0.0, YAW_SIGMA), 1.0).map(|prior| prior.0)).0
    }

    /// `grip` is the share of the front's height that lies under its handle.
    pub fn fit(&self, shape: &Observation, grip: f64) -> Fit {
        let middle = self.lens.ray(match shape {
            Observation::Corners(corners, _) => corners.iter().sum::<DVec2>() / 4.0,
            Observation::Box(bbox, _) => Vec2::from(bbox.center()).as_dvec2(),
        });
        let mut mixture = Vec::new();
        for sort in &FRONT_PRIORS {
            for step in -4..=4 {
                let yaw = (f64::from(step) * YAW_STEP, 0.6 * YAW_STEP);
                let mut start = self.priors(sort, yaw, 1.0).map(|prior| prior.0);
                [start[5], start[6]] = [middle.x, middle.y];
                let residuals = |guess: &Unknowns| self.residuals(guess, shape, sort, yaw, 1.0);
                let guess = minimum(start, &residuals);
                let near = Quadratic::at(guess, &residuals);
                let prior = sort.share / (sort.width.1 * sort.height.1 * sort.level.1 * sort.grip.1);
                let cost = near.cost + (yaw.0 / YAW_SIGMA).powi(2) + ((grip - sort.grip.0) / sort.grip.1).powi(2);
                let evidence = prior.ln() + near.log_volume - cost / 2.0;
                mixture.push((evidence, sort, guess, near));
            }
        }
        let (most, sort, start, near) = mixture.iter().fold(&mixture[0], |a, b| if b.0 > a.0 { b } else { a });
        let best = minimum(*start, &|guess| self.residuals(guess, shape, sort, (0.0, YAW_SIGMA), PINNED));
        let total: f64 = mixture.iter().map(|component| (component.0 - most).exp()).sum();
        let mut pairs = Vec::new();
        for (evidence, _, guess, near) in mixture.iter().filter(|component| component.0 > most - 7.0) {
            let weight = (evidence - most).exp() / total;
            pairs.push((weight, self.place(guess), self.place(&best)));
            for error in near.errors {
                let [more, less] =
                    [0.5, -0.5].map(|half| self.place(&std::array::from_fn(|n| guess[n] + half * error[n])));
                pairs.push((weight * (near.cost / USUAL_COST).max(1.0), more, less));
            }
        }
        Fit { best: self.place(&best), cost: near.cost, pairs }
    }

    fn place(&self, guess: &Unknowns) -> Placed {
        let [pitch, roll, zoom, camera_height, yaw, across, down, range, width, height] = *guess;
        let [fx, fy, cx, cy] = self.lens.0;
        let zoom = zoom.exp();
        let level = DMat3::from_cols(DVec3::NEG_Y, DVec3::NEG_Z, DVec3::X);
        let turn = DMat3::from_rotation_y(pitch) * level * DMat3::from_rotation_z(roll);
        let camera = self.stand.affine() * DAffine3::from_mat3_translation(turn, DVec3::Z * camera_height);
        let middle = camera.transform_point3(DVec3::new(across, down, zoom).normalize() * range.exp());
        let pose = Pose { position: middle.into(), yaw: self.stand.yaw + PI + yaw };
        let (right, top) = (width.exp() / 2.0, height.exp() / 2.0);
        (Wall::new(Intrinsics([fx * zoom, fy * zoom, cx, cy]), camera, pose), [-right, top, right, -top])
    }

    /// The prior of each unknown. `slack` scales the errors of what was given.
    fn priors(&self, sort: &FrontPrior, yaw: Gaussian, slack: f64) -> [Gaussian; 10] {
        let given =
            |value: Option<f64>, sigma: f64, usual: Gaussian| value.map_or(usual, |value| (value, sigma * slack));
        let logarithm = |(mean, share): Gaussian| (mean.ln(), share);
        [
            given(self.tilt.map(|tilt| tilt[0]), TILT_SIGMA, PITCH),
            given(self.tilt.map(|tilt| tilt[1]), TILT_SIGMA, ROLL),
            (0.0, self.focal_sigma * if self.has_focal { slack } else { 1.0 }),
            given(self.camera_height, HEIGHT_SIGMA, HEIGHT),
            yaw,
            (0.0, 10.0),
            (0.0, 10.0),
            logarithm(RANGE),
            logarithm(given(self.size[0], SIDE_SIGMA, sort.width)),
            logarithm(given(self.size[1], SIDE_SIGMA, sort.height)),
        ]
    }

    fn residuals(
        &self,
        guess: &Unknowns,
        shape: &Observation,
        sort: &FrontPrior,
        yaw: Gaussian,
        slack: f64,
    ) -> Vec<f64> {
        let (wall, [left, top, right, bottom]) = self.place(guess);
        let pixel = |(y, z): (f64, f64)| wall.pixel(DVec3::new(0.0, y, z)).unwrap_or(DVec2::splat(1e6));
        let mut residuals = Vec::with_capacity(21);
        residuals.extend(guess.iter().zip(self.priors(sort, yaw, slack)).map(|(x, (mean, sigma))| (x - mean) / sigma));
        residuals.push((wall.pose.position[2] - sort.level.0) / sort.level.1);
        // A given side has replaced its prior, and still tells which sort of front this is.
        for (given, (mean, share)) in self.size.iter().zip([sort.width, sort.height]) {
            residuals.extend(given.map(|side| (side / mean).ln() / share));
        }
        for n in 0..4 {
            match shape {
                Observation::Corners(corners, sigma) => {
                    let corner = pixel([(left, top), (right, top), (right, bottom), (left, bottom)][n]);
                    residuals.extend(((corner - corners[n]) / sigma).to_array());
                }
                Observation::Box(bbox, sigma) => {
                    let middle = pixel([(left, 0.0), (0.0, top), (right, 0.0), (0.0, bottom)][n]);
                    residuals.push((middle[n % 2] - f64::from(bbox.0[n])) / sigma[n]);
                }
            }
        }
        residuals
    }
}
