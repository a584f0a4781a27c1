//! A room whose edges are upright or follow one of two level directions, fitted to segments by expectation-maximisation
//! (Coughlan and Yuille, 1999; Schindler and Dellaert, 2004).
//!
//! Distortion, the principal point and the angle between the walls are unknowns too, so that the Laplace covariance
//! holds what they leave open.

use std::f64::consts::FRAC_PI_2;

use glam::{DVec2, DVec3};

use super::segment::Segment;
use super::vanishing::Ray;
use crate::lift::camera::Intrinsics;
use crate::lift::gauss_newton::{Quadratic, minimum};

/// The shares of segments that follow no direction of the room, and each one of the three.
const CLUTTER: f64 = 0.4;
const ALIGNED: f64 = 0.2;
/// The edges of one object share their errors, so each counts as this much of an independent one.
pub(super) const INDEPENDENCE: f64 = 0.25;
/// How far a lens bends the picture's corner, as a share of its distance from the middle.
const DISTORTION_SIGMA: f64 = 0.015;
/// The principal point errs by this share of the focal length's relative error, and by at most the second, in focal
/// lengths.
const PRINCIPAL_PER_FOCAL_SIGMA: f64 = 0.3;
const MAX_PRINCIPAL_SIGMA: f64 = 0.015;
/// A prior that claims less than this is given this.
const MIN_SIGMA: f64 = 1e-4;

// The unknowns. Up is tilted from the prior's by the first two, and the focal length is a logarithm over the prior's.
pub(super) const PITCH: usize = 0;
pub(super) const ROLL: usize = 1;
pub(super) const FOCAL: usize = 2;
pub(super) const HEADING: usize = 3;
/// How far down the principal point lies, in a picture that was cropped or whose uprights were made parallel.
pub(super) const SHIFT: usize = 4;
pub(super) const SKEW: usize = 5;
const DISTORTION: usize = 6;
const PRINCIPAL: [usize; 2] = [7, 8];
pub(super) const UNKNOWNS: usize = 9;
pub(super) type State = [f64; UNKNOWNS];

/// What is known of a camera before its lines are looked at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prior {
    /// In the camera's frame: x right, y down, z forward.
    pub up: DVec3,
    /// About each level axis, in radians.
    pub up_sigma: f64,
    /// The likeliest focal lengths, and the principal point.
    pub lens: Intrinsics,
    /// Of the focal length's logarithm.
    pub focal_sigma: f64,
}

/// One way in which a picture may have come about.
#[derive(Clone, Copy)]
pub(super) struct Account {
    /// The error of the right angle between the level directions.
    pub skew_sigma: f64,
    /// In focal lengths.
    pub shift_sigma: f64,
    /// Of all pictures.
    pub share: f64,
}

/// A picture's segments, as the prior's lens sees them.
pub(super) struct Manhattan {
    pub rays: Vec<Ray>,
    /// The directions in which pitch and roll move up, and up itself.
    axes: [DVec3; 3],
    /// The prior's, but for those that an account sets.
    sigmas: State,
}

/// A local maximum of the posterior.
pub(super) struct Mode {
    pub state: State,
    /// As in [`Quadratic`].
    pub errors: [State; UNKNOWNS],
    /// The logarithm of its marginal likelihood, over that of mere clutter.
    pub log_evidence: f64,
}

impl Manhattan {
    pub fn new(segments: &[Segment], size: [u32; 2], prior: &Prior) -> Self {
        let [fx, fy, cx, cy] = prior.lens.0;
        let focal = DVec2::new(fx, fy);
        let up = prior.up.normalize();
        let sideways = DVec3::Z.cross(up).normalize_or(DVec3::X);
        let corner = glam::UVec2::from(size).as_dvec2() / 2.0 / focal;
        let mut sigmas = [(PRINCIPAL_PER_FOCAL_SIGMA * prior.focal_sigma).min(MAX_PRINCIPAL_SIGMA); UNKNOWNS];
        sigmas[PITCH] = prior.up_sigma;
        sigmas[ROLL] = prior.up_sigma;
        sigmas[FOCAL] = prior.focal_sigma;
        sigmas[HEADING] = FRAC_PI_2;
        sigmas[DISTORTION] = DISTORTION_SIGMA / corner.length_squared();
        Self {
            rays: segments.iter().map(|segment| Ray::of(segment, focal, DVec2::new(cx, cy) + 0.5)).collect(),
            axes: [up.cross(sideways), sideways, up],
            sigmas: sigmas.map(|sigma| sigma.max(MIN_SIGMA)),
        }
    }

    pub fn up(&self, state: &State) -> DVec3 {
        (self.axes[2] + self.axes[0] * state[PITCH] + self.axes[1] * state[ROLL]).normalize()
    }

    /// The state with this up and focal length, and nothing else.
    pub fn state(&self, up: DVec3, focal: f64) -> State {
        let mut state = State::default();
        state[PITCH] = up.dot(self.axes[0]) / up.dot(self.axes[2]);
        state[ROLL] = up.dot(self.axes[1]) / up.dot(self.axes[2]);
        state[FOCAL] = focal;
        state
    }

    /// The level directions of heading 0 and of a quarter turn.
    pub fn level(&self, state: &State) -> [DVec3; 2] {
        let up = self.up(state);
        let first = self.axes[1].reject_from_normalized(up).normalize();
        [first, up.cross(first)]
    }

    /// Up, and the two level directions.
    pub fn directions(&self, state: &State) -> [DVec3; 3] {
        let [x, y] = self.level(state);
        let at = |heading: f64| x * heading.cos() + y * heading.sin();
        [self.up(state), at(state[HEADING]), at(state[HEADING] + FRAC_PI_2 + state[SKEW])]
    }

    /// Maps a ray of the prior's lens to the state's.
    pub fn lens(state: &State) -> impl Fn(&Ray) -> Ray + use<> {
        let shrink = (-state[FOCAL]).exp();
        let shift = DVec2::from(PRINCIPAL.map(|unknown| state[unknown])) + DVec2::Y * state[SHIFT];
        let distortion = state[DISTORTION];
        move |ray| {
            let straight = ray.undistorted(distortion);
            Ray { middle: (straight.middle - shift) * shrink, ..straight }
        }
    }

    /// For each segment: the direction that it most likely follows, the chance that it does, and the likelihood of its
    /// slope over that of clutter.
    pub fn assign(&self, state: &State, slack: f64) -> impl Iterator<Item = (usize, f64, f64)> {
        let directions = self.directions(state);
        self.rays.iter().map(Self::lens(state)).map(move |ray| {
            let ratios = directions.map(|direction| ALIGNED * ray.likelihood_ratio(direction, slack));
            let best = (1..3).fold(0, |best, next| if ratios[next] > ratios[best] { next } else { best });
            let all = CLUTTER + ratios.iter().sum::<f64>();
            (best, ratios[best] / all, all)
        })
    }

    /// Its logarithm, but for a constant.
    pub fn posterior(&self, state: &State, account: Account, slack: f64) -> f64 {
        let likelihood: f64 = self.assign(state, slack).map(|(_, _, ratio)| ratio.ln()).sum();
        INDEPENDENCE * likelihood + self.log_prior(state, account)
    }

    pub fn log_prior(&self, state: &State, account: Account) -> f64 {
        -0.5 * self.prior_residuals(state, account).iter().map(|residual| residual * residual).sum::<f64>()
    }

    /// One round for each slack, in which only the first `N` unknowns move.
    pub fn refine<const N: usize>(&self, mut state: State, account: Account, slacks: &[f64]) -> State {
        for &slack in slacks {
            let residuals = self.residuals(&state, account, slack);
            let whole = |moved: &[f64; N]| std::array::from_fn(|n| moved.get(n).copied().unwrap_or(state[n]));
            state = whole(&minimum(std::array::from_fn(|n| state[n]), &|moved| residuals(&whole(moved))));
        }
        state
    }

    /// Laplace's approximation about a maximum.
    pub fn mode(&self, state: State, account: Account) -> Mode {
        let Quadratic { errors, log_volume, .. } = Quadratic::at(state, &self.residuals(&state, account, 0.0));
        let log_prior_volume: f64 = self.sigmas(account).iter().map(|sigma| sigma.ln()).sum();
        let log_evidence = self.posterior(&state, account, 0.0) + log_volume - log_prior_volume + account.share.ln();
        Mode { state, errors, log_evidence }
    }

    /// What holds if the segments are all clutter.
    pub fn prior_mode(&self) -> Mode {
        let errors = std::array::from_fn(|row| std::array::from_fn(|n| if n == row { self.sigmas[n] } else { 0.0 }));
        Mode { state: State::default(), errors, log_evidence: 0.0 }
    }

    fn sigmas(&self, account: Account) -> State {
        let mut sigmas = self.sigmas;
        sigmas[SKEW] = account.skew_sigma;
        sigmas[SHIFT] = account.shift_sigma.max(MIN_SIGMA);
        sigmas
    }

    fn prior_residuals(&self, state: &State, account: Account) -> State {
        let sigmas = self.sigmas(account);
        std::array::from_fn(|n| if n == HEADING { 0.0 } else { state[n] / sigmas[n] })
    }

    /// The least-squares problem with the assignments and weights of `from`.
    fn residuals(&self, from: &State, account: Account, slack: f64) -> impl Fn(&State) -> Vec<f64> + use<'_> {
        /// A segment that is less likely to follow any direction is left out, for speed.
        const MIN_CHANCE: f64 = 0.1;
        let directions = self.directions(from);
        let lens = Self::lens(from);
        let members: Vec<(Ray, usize, f64)> = (self.rays.iter().zip(self.assign(from, slack)))
            .filter(|(_, (_, chance, _))| *chance > MIN_CHANCE)
            .map(|(ray, (which, chance, _))| {
                (*ray, which, (INDEPENDENCE * chance * lens(ray).weight(directions[which], slack)).sqrt())
            })
            .collect();
        let heading = from[HEADING];
        move |state| {
            let directions = self.directions(state);
            let lens = Self::lens(state);
            let mut prior = self.prior_residuals(state, account);
            // This keeps the problem regular where no segment is level.
            prior[HEADING] = (state[HEADING] - heading) / self.sigmas[HEADING];
            members
                .iter()
                .map(|(ray, which, weight)| weight * lens(ray).miss(directions[*which]))
                .chain(prior)
                .collect()
        }
    }
}
