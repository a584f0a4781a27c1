//! Gravity, the focal length and the room's directions, from vanishing points.
//!
//! The fit starts from several guesses. Each maximum is taken with square walls and with walls at any angle, since an
//! open door can pass for a wall at another focal length. A crop can too, so a photo of unknown origin is also fitted
//! with its principal point shifted. The answer has the moments of all these accounts,
//! and of the prior alone, weighted by their evidence.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DVec2, DVec3};

use super::manhattan::{
    Account, FOCAL, HEADING, INDEPENDENCE, Manhattan, Mode, PITCH, Prior, ROLL, SHIFT, SKEW, State, UNKNOWNS,
};
use super::segment::Segment;
use super::vanishing::Ray;
use crate::lift::camera::Intrinsics;

/// Only the longest segments are used, and fewer still to propose vanishing points, in pairs.
const MAX_SEGMENTS: usize = 300;
const MAX_PROPOSERS: usize = 24;
const MAX_VOTERS: usize = 80;
const MAX_STARTS: usize = 10;
const MAX_LEVEL_POINTS: usize = 3;
const MAX_MODES: usize = 3;
/// Starts lie this far apart in the focal length's logarithm, out to so many of the prior's sigmas.
const FOCAL_STEP: f64 = 0.2;
const FOCAL_REACH: f64 = 2.5;
/// States that differ by less than this in each unknown are one.
const MIN_SEPARATION: f64 = 0.04;
/// The slack of the directions in each round from a start, in radians.
const ANNEALING: [f64; 3] = [0.03, 0.012, 0.004];
const SQUARE: Account = Account { skew_sigma: 0.012, shift_sigma: 0.0, share: 0.8 };
const SKEWED: Account = Account { skew_sigma: 0.3, shift_sigma: 0.0, share: 0.2 };
const SHIFTED: Account = Account { skew_sigma: 0.012, shift_sigma: 0.12, share: 0.05 };
/// A picture whose focal length is known better than this is as its camera took it, and is not shifted.
const MIN_SIGMA_TO_SHIFT: f64 = 0.1;
/// A lesser shift, in focal lengths, is not reported.
const MIN_SHIFT: f64 = 0.005;
/// As a share of the height.
const MAX_SHIFT: f64 = 0.3;
/// Headings are voted for in bins of two degrees.
const BINS: usize = 90;
/// A direction is reported if it has this much support.
const MIN_SUPPORT: f64 = 3.0;
/// What the fit doesn't know of: rooms that lean, and lenses that are no polynomial. Fitted on NYU Depth v2.
const INFLATION: f64 = 1.3;
const UP_FLOOR: f64 = 0.014;
const FOCAL_FLOOR: f64 = 0.015;
const HEADING_FLOOR: f64 = 0.012;

/// A level direction that many edges follow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Direction {
    /// In the camera's frame, of length 1 and of either sign. A wall that holds such edges faces across it.
    pub along: DVec3,
    /// Of its heading, in radians.
    pub sigma: f64,
    /// About how many segments follow it.
    pub support: f64,
}

/// What is known of a camera once its lines have been looked at. The prior is part of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Perspective {
    /// In the camera's frame, of length 1.
    pub up: DVec3,
    /// In radians.
    pub pitch_sigma: f64,
    /// In radians.
    pub roll_sigma: f64,
    /// With the prior's principal point, unless the focal length was unknown and the picture shows that it was cropped.
    pub lens: Intrinsics,
    /// Of the focal length's logarithm.
    pub focal_sigma: f64,
    /// The room's two, where they show, with the better supported first.
    pub directions: Vec<Direction>,
}

/// `segments` are those of a picture of this size, longest first.
pub fn perspective(segments: &[Segment], size: [u32; 2], prior: &Prior) -> Perspective {
    let room = Manhattan::new(&segments[..segments.len().min(MAX_SEGMENTS)], size, prior);
    let mut modes = vec![room.prior_mode()];
    let [starts, shifted_starts] = starts(&room, prior);
    for (starts, accounts) in [(starts, &[SQUARE, SKEWED][..]), (shifted_starts, &[SHIFTED])] {
        for state in maxima(&room, starts, accounts[0]) {
            modes.extend(accounts.iter().map(|&it| room.mode(room.refine::<UNKNOWNS>(state, it, &[0.0; 2]), it)));
        }
    }
    let max_shift = MAX_SHIFT * f64::from(size[1]) / prior.lens.0[1];
    modes.retain(|mode| mode.log_evidence.is_finite() && mode.state[SHIFT].abs() < max_shift);
    modes.sort_by(|a, b| b.log_evidence.total_cmp(&a.log_evidence));
    let weights: Vec<f64> = modes.iter().map(|mode| (mode.log_evidence - modes[0].log_evidence).exp()).collect();
    let average = |of: &dyn Fn(&Mode) -> f64| {
        modes.iter().zip(&weights).map(|(mode, weight)| weight * of(mode)).sum::<f64>() / weights.iter().sum::<f64>()
    };
    let mut state = modes[0].state;
    let sigmas = [PITCH, ROLL, FOCAL].map(|n| {
        state[n] = average(&|mode| mode.state[n]);
        average(&|mode| variance(mode, &[n]) + (mode.state[n] - state[n]).powi(2)).sqrt()
    });
    let shift = average(&|mode| mode.state[SHIFT]);
    let widened = |sigma: f64, floor: f64, at_first: f64| (INFLATION * sigma).hypot(floor).min(at_first.max(sigma));
    let [fx, fy, cx, cy] = prior.lens.0;
    let zoom = state[FOCAL].exp();
    let up = room.up(&state);
    let is_clutter = modes[0].state == State::default();
    Perspective {
        up,
        pitch_sigma: widened(sigmas[PITCH], UP_FLOOR, prior.up_sigma),
        roll_sigma: widened(sigmas[ROLL], UP_FLOOR, prior.up_sigma),
        lens: Intrinsics([fx * zoom, fy * zoom, cx, if shift.abs() > MIN_SHIFT { cy + shift * fy } else { cy }]),
        focal_sigma: widened(sigmas[FOCAL], FOCAL_FLOOR, prior.focal_sigma),
        directions: if is_clutter { Vec::new() } else { directions(&room, &modes[0], state[FOCAL], up) },
    }
}

/// Of the sum of some unknowns.
fn variance(mode: &Mode, unknowns: &[usize]) -> f64 {
    mode.errors.iter().map(|error| unknowns.iter().map(|&n| error[n]).sum::<f64>().powi(2)).sum()
}

/// A mode's level directions, with their vanishing points kept and the focal length and up changed.
fn directions(room: &Manhattan, mode: &Mode, focal: f64, up: DVec3) -> Vec<Direction> {
    let mut support = [0.0; 3];
    room.assign(&mode.state, 0.0).for_each(|(which, chance, _)| support[which] += chance);
    let directions = room.directions(&mode.state);
    let direction = |which: usize, unknowns: &[usize]| Direction {
        along: refocused(directions[which], focal - mode.state[FOCAL]).reject_from_normalized(up).normalize(),
        sigma: variance(mode, unknowns).sqrt().hypot(HEADING_FLOOR),
        support: support[which],
    };
    let mut found = vec![direction(1, &[HEADING]), direction(2, &[HEADING, SKEW])];
    found.retain(|direction| direction.support >= MIN_SUPPORT);
    found.sort_by(|a, b| b.support.total_cmp(&a.support));
    found
}

/// The direction with the same vanishing point when the focal length's logarithm grows by `focal`.
fn refocused(direction: DVec3, focal: f64) -> DVec3 {
    direction.with_z(direction.z * focal.exp()).normalize()
}

/// Guesses for a picture as it was taken, and for a shifted one. Upright edges leave the pitch loose, so each level
/// vanishing point gives a guess that puts it on the horizon.
fn starts(room: &Manhattan, prior: &Prior) -> [Vec<State>; 2] {
    let steps = (FOCAL_REACH * prior.focal_sigma / FOCAL_STEP).round().min(4.0) as i32;
    let up = room.up(&State::default());
    let zenith = zenith(room, prior).unwrap_or(up);
    let level_points = level_points(room, zenith, prior);
    let facing = |mut state: State, along: DVec3| {
        let [x, y] = room.level(&state);
        state[HEADING] = along.dot(y).atan2(along.dot(x));
        state
    };
    let mut plain = Vec::new();
    let mut shifted = Vec::new();
    for focal in (-steps..=steps).map(|step| f64::from(step) * FOCAL_STEP) {
        let zenith = refocused(zenith, focal);
        for mut start in [room.state(zenith, focal), room.state(up, focal)] {
            start[HEADING] = commonest_heading(room, &start);
            plain.push(start);
        }
        for &point in &level_points {
            let along = refocused(point, focal);
            let pitched = zenith.with_z(-zenith.truncate().dot(along.truncate()) / along.z).normalize();
            plain.push(facing(room.state(pitched, focal), along));
            let shift = zenith.dot(along) / (zenith.y * along.z);
            let mut start = facing(room.state(zenith, focal), along - DVec3::Y * shift * along.z);
            start[SHIFT] = shift * focal.exp();
            shifted.extend((prior.focal_sigma > MIN_SIGMA_TO_SHIFT).then_some(start));
        }
    }
    [plain, shifted]
}

/// The best distinct maxima of the posterior for a perfect lens, from the most promising starts.
fn maxima(room: &Manhattan, starts: Vec<State>, account: Account) -> Vec<State> {
    let scored = |state: State, slack: f64| (room.posterior(&state, account, slack), state);
    let starts = best_distinct(starts.into_iter().map(|start| scored(start, ANNEALING[0])).collect(), MAX_STARTS);
    let climbed = starts.into_iter().map(|start| scored(room.refine::<{ SHIFT + 1 }>(start, account, &ANNEALING), 0.0));
    best_distinct(climbed.collect(), MAX_MODES)
}

fn best_distinct(mut scored: Vec<(f64, State)>, count: usize) -> Vec<State> {
    let differ = |a: &State, b: &State| {
        let turn = (4.0 * (a[HEADING] - b[HEADING])).sin().atan2((4.0 * (a[HEADING] - b[HEADING])).cos()) / 4.0;
        turn.abs() > MIN_SEPARATION || [PITCH, ROLL, FOCAL].iter().any(|&n| (a[n] - b[n]).abs() > MIN_SEPARATION)
    };
    scored.retain(|(score, _)| score.is_finite());
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut kept: Vec<State> = Vec::new();
    for (_, state) in scored {
        if kept.len() < count && kept.iter().all(|other| differ(other, &state)) {
            kept.push(state);
        }
    }
    kept
}

/// Where the planes of two long segments meet, with how well all the segments point there.
fn meetings(rays: &[&Ray]) -> Vec<(f64, DVec3)> {
    let planes: Vec<DVec3> = rays.iter().take(MAX_PROPOSERS).map(|ray| ray.plane()).collect();
    let pairs = planes.iter().enumerate().flat_map(|(n, a)| planes[..n].iter().map(|b| a.cross(*b)));
    let votes = |point: DVec3| {
        let voters = rays.iter().take(MAX_VOTERS);
        INDEPENDENCE * voters.map(|ray| ray.likelihood_ratio(point, ANNEALING[2]).ln_1p()).sum::<f64>()
    };
    pairs.filter_map(DVec3::try_normalize).map(|point| (votes(point), point)).collect()
}

/// How far from the prior's up, or from its horizon, a vanishing point is looked for, as a sine.
fn reach(prior: &Prior) -> f64 {
    (3.0 * prior.up_sigma + 0.1).min(0.5)
}

/// The best guess of up through the prior's lens.
fn zenith(room: &Manhattan, prior: &Prior) -> Option<DVec3> {
    let up = room.up(&State::default());
    let upright: Vec<&Ray> = room.rays.iter().filter(|ray| ray.plane().dot(up).abs() < reach(prior)).collect();
    let score = |&(votes, point): &(f64, DVec3)| votes + room.log_prior(&room.state(point, 0.0), SQUARE);
    let (_, best) = meetings(&upright).into_iter().max_by(|a, b| score(a).total_cmp(&score(b)))?;
    Some(best * best.dot(up).signum())
}

/// The strongest vanishing points near the horizon. Each takes its segments away from the next.
fn level_points(room: &Manhattan, zenith: DVec3, prior: &Prior) -> Vec<DVec3> {
    let mut rays: Vec<&Ray> = room.rays.iter().collect();
    let next = |taken: &DVec3| {
        rays.retain(|ray| ray.likelihood_ratio(*taken, ANNEALING[2]) < 1.0);
        let level = meetings(&rays).into_iter().filter(|(_, point)| point.dot(zenith).abs() < reach(prior));
        Some(level.max_by(|a, b| a.0.total_cmp(&b.0))?.1)
    };
    std::iter::successors(Some(zenith), next).skip(1).take(MAX_LEVEL_POINTS).collect()
}

/// The heading that most segments would have if they were level, up to quarter turns.
fn commonest_heading(room: &Manhattan, state: &State) -> f64 {
    const QUARTER: usize = BINS / 2;
    let up = room.up(state);
    let [x, y] = room.level(state);
    let mut votes = [0.0; QUARTER];
    for ray in room.rays.iter().map(Manhattan::lens(state)).filter(|ray| ray.likelihood_ratio(up, ANNEALING[1]) < 1.0) {
        let along = ray.plane().cross(up);
        let heading = DVec2::new(along.dot(x), along.dot(y)).to_angle().rem_euclid(FRAC_PI_2);
        // A segment near the horizon says little of its heading.
        votes[(heading / PI * BINS as f64) as usize % QUARTER] += along.length() / ray.sigma.hypot(ANNEALING[1]);
    }
    let around = |bin: usize| -> f64 {
        [1.0, 2.0, 3.0, 2.0, 1.0].iter().zip(bin + QUARTER - 2..).map(|(weight, at)| weight * votes[at % QUARTER]).sum()
    };
    let best = (0..QUARTER).max_by(|&a, &b| around(a).total_cmp(&around(b))).unwrap_or_default();
    (best as f64 + 0.5) * PI / BINS as f64
}
