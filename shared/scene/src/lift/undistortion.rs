//! The pinhole picture that lies within a distorted one.
//!
//! It has the same focal length, and is as large as it can be with no pixel from outside the distorted picture. So its
//! border cuts a front off just as a real border does.

use glam::{DMat2, DVec2, UVec2};

use super::camera::Intrinsics;
use crate::Distortion;

/// A model is followed outwards until it squeezes the picture to this share, in steps of this length at depth 1, and
/// to at most this radius. A fitted polynomial soon folds back beyond the corners of its picture.
const MIN_SLOPE: f64 = 0.1;
const RADIUS_STEP: f64 = 0.02;
const MAX_RADIUS: f64 = 3.0;
/// From its principal point to each side, the pinhole picture is between these multiples of the distorted one.
const MAX_GROWTH: f64 = 1.5;
const MIN_GROWTH: f64 = 0.5;
const SHRINK_STEP: f64 = 0.997;
/// Each side of it is tested at so many steps.
const SIDE_STEPS: u32 = 16;
const NEWTON_STEPS: usize = 20;

/// Between a distorted picture and its pinhole picture. Places are measured from each one's corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Undistortion {
    /// Of the pinhole picture.
    pub size: [u32; 2],
    /// How far its principal point lies to the right of the distorted picture's and below it, in pixels.
    pub(super) shift: DVec2,
    lens: Intrinsics,
    distortion: Distortion,
    /// Beyond this radius at depth 1 the map goes on evenly, so that every place has a counterpart.
    reach: f64,
}

impl Undistortion {
    /// Of a picture with this size and lens. `None` if the model folds it over, as no lens does.
    pub fn new(size: [u32; 2], lens: Intrinsics, distortion: Distortion) -> Option<Self> {
        let radial = |radius: f64| (distortion.bend(DVec2::X * radius) - distortion.bend(DVec2::X * -radius)).x / 2.0;
        let radii = (1..=(MAX_RADIUS / RADIUS_STEP) as u32).map(|step| f64::from(step) * RADIUS_STEP);
        let reach = radii.take_while(|&it| radial(it) - radial(it - RADIUS_STEP) > MIN_SLOPE * RADIUS_STEP).last()?;
        let unshifted = Self { size, shift: DVec2::ZERO, lens, distortion, reach };
        let sides = UVec2::from(size).as_dvec2();
        let middle = unshifted.to_pinhole(sides / 2.0);
        let half_side = |axis: usize, sign: f64| {
            let side = unshifted.to_pinhole(sides / 2.0 + sign * DVec2::AXES[axis] * sides / 2.0);
            (side - middle)[axis].abs().min(MAX_GROWTH * sides[axis] / 2.0)
        };
        let [before, after] = [-1.0, 1.0].map(|sign| DVec2::new(half_side(0, sign), half_side(1, sign)));
        let shares = std::iter::successors(Some(1.0), |share| Some(share * SHRINK_STEP));
        let corners = shares.map(|share| [(middle - before * share).ceil(), (middle + after * share).floor()]);
        let [low, high] = corners
            .take_while(|[low, high]| (high - low).cmpgt(MIN_GROWTH * sides).all())
            .find(|&[low, high]| unshifted.shows(low, high))?;
        Some(Self { size: (high - low).as_uvec2().into(), shift: -low, ..unshifted })
    }

    /// Whether the distorted picture holds all of this box of the pinhole picture.
    fn shows(&self, low: DVec2, high: DVec2) -> bool {
        let sides = UVec2::from(self.size).as_dvec2();
        let along = (0..=SIDE_STEPS).map(|step| low.lerp(high, f64::from(step) / f64::from(SIDE_STEPS)));
        let mut border =
            along.flat_map(|at| [at.with_x(low.x), at.with_x(high.x), at.with_y(low.y), at.with_y(high.y)]);
        border.all(|place| {
            let taken = self.to_distorted(place);
            self.lens.ray(place).truncate().length() <= self.reach
                && taken.cmpge(DVec2::ZERO).all()
                && taken.cmple(sides).all()
        })
    }

    /// Where the distorted picture shows a place of the pinhole picture.
    pub fn to_distorted(&self, place: DVec2) -> DVec2 {
        let ideal = self.lens.ray(place - self.shift).truncate();
        let beyond = if ideal.length_squared() > self.reach.powi(2) { ideal.length() / self.reach } else { 1.0 };
        self.lens.project((self.distortion.bend(ideal / beyond) * beyond).extend(1.0))
    }

    /// The reverse, by Newton's method.
    pub fn to_pinhole(&self, taken: DVec2) -> DVec2 {
        const NUDGE: f64 = 1e-3;
        (0..NEWTON_STEPS).fold(taken + self.shift, |place, _| {
            let here = self.to_distorted(place);
            let [x, y] = DVec2::AXES.map(|axis| (self.to_distorted(place + axis * NUDGE) - here) / NUDGE);
            place + DMat2::from_cols(x, y).inverse() * (taken - here)
        })
    }
}
