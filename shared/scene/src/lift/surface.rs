//! The upright plane of one front, and what its readings say of how well it is known.

use glam::DVec3;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;

use super::camera::depth_noise;
use super::plane::Plane;

/// A front has at least this many readings.
const MIN_POINTS: usize = 40;
/// Sensors smooth their readings, so this many count as one.
const READINGS_PER_DRAW: f64 = 100.0;

/// A front's plane, in the depth camera's frame.
pub struct Surface {
    /// The fitted plane.
    pub plane: Plane,
    /// The mean of the readings that lie on it.
    pub middle: DVec3,
    up: DVec3,
    inliers: Vec<DVec3>,
    /// The share of the panel's readings that those are.
    share: f64,
    /// The sine by which the plane leans when it isn't held upright.
    lean: f64,
}

impl Surface {
    /// RANSAC for the upright plane that holds most of the panel's points and most of those by the handle, which keeps
    /// it off a chair that hides half of the front. `None` if there is no such plane.
    pub fn fit(on_panel: &[DVec3], by_handle: &[DVec3], up: DVec3) -> Option<Self> {
        let by_handle = if by_handle.len() < 10 { on_panel } else { by_handle };
        let holds = |plane: Plane, point: DVec3| plane.height(point).abs() < 0.004 + 1.5 * depth_noise(point.z);
        let share = |plane: Plane, points: &[DVec3]| {
            let sample = points.iter().step_by(points.len().div_ceil(400));
            sample.clone().filter(|&&point| holds(plane, point)).count() as f64 / sample.len() as f64
        };
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let guesses = (0..200).filter_map(|_| {
            let (first, second) = (*by_handle.choose(&mut random)?, *on_panel.choose(&mut random)?);
            let plane = Plane::through(first, up.cross(second - first).try_normalize()?);
            Some((share(plane, on_panel) * share(plane, by_handle), plane))
        });
        let (_, mut plane) = guesses.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let mut inliers = Vec::new();
        for _ in 0..3 {
            inliers = on_panel.iter().copied().filter(|&point| holds(plane, point)).collect();
            plane = Plane::fit(&inliers, Some(up))?;
        }
        let lean = Plane::fit(&inliers, None)?.normal.dot(up).abs();
        let held = share(plane, on_panel);
        let middle = inliers.iter().sum::<DVec3>() / inliers.len() as f64;
        let is_front = lean < 0.35 && inliers.len() >= MIN_POINTS && held > 0.25 && share(plane, by_handle) > 0.3;
        is_front.then_some(Self { plane, middle, up, inliers, share: held, lean })
    }

    /// To the right of someone who faces it.
    pub fn right(&self) -> DVec3 {
        self.up.cross(self.plane.normal)
    }

    /// The error that the readings' scatter leaves in the plane's place, at its middle.
    pub fn offset_sigma(&self) -> f64 {
        self.plane.roughness(&self.inliers) / (self.inliers.len() as f64 / READINGS_PER_DRAW).sqrt()
    }

    /// What the model of the yaw's error reads. `yaw.json` depends on this list and its order.
    pub fn signals(&self) -> Vec<f32> {
        let spread = |axis: DVec3| {
            let squares = self.inliers.iter().map(|&point| (point - self.middle).dot(axis).powi(2));
            (squares.sum::<f64>() / self.inliers.len() as f64).sqrt()
        };
        // How far the headings of the two halves along an axis differ.
        let twist = |axis: DVec3| {
            let halves: (Vec<DVec3>, Vec<DVec3>) =
                self.inliers.iter().partition(|&&point| (point - self.middle).dot(axis) > 0.0);
            let planes = Plane::fit(&halves.0, Some(self.up)).zip(Plane::fit(&halves.1, Some(self.up)));
            planes.map_or(1.0, |(one, other)| one.normal.distance(other.normal))
        };
        let sizes = [
            self.inliers.len() as f64,
            self.middle.z,
            self.plane.roughness(&self.inliers) + 5e-4,
            spread(self.right()) + 1e-3,
            spread(self.up) + 1e-3,
            self.offset_sigma() / (spread(self.right()) + 1e-3) + 1e-4,
            twist(self.right()) + 2e-3,
            twist(self.up) + 2e-3,
            self.lean + 2e-3,
            1.02 - self.share,
        ];
        let sideways = self.middle.normalize().dot(self.right()).abs();
        sizes.map(f64::ln).into_iter().chain([sideways]).map(|signal| signal as f32).collect()
    }
}
