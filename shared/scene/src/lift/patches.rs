//! The flat squares of a depth image, and the large planes that they form.

use glam::DVec3;

use super::camera::{DepthView, depth_noise};
use super::plane::Plane;

/// Patches across the image.
const PATCHES_ACROSS: usize = 40;
/// A large plane has at least this many patches, which is about 2% of the image.
const MIN_PLANE_PATCHES: usize = 25;
const MAX_PLANES: usize = 8;
/// Patches that are tried as the seed of each plane.
const SEEDS: usize = 60;
/// The cosine within which a patch's own, noisy normal agrees with its plane's.
const MIN_AGREEMENT: f64 = 0.9;

#[derive(Clone, Copy)]
pub(super) struct Patch {
    pub center: DVec3,
    pub normal: DVec3,
}

/// A plane that many patches lie in.
pub(super) struct LargePlane {
    pub normal: DVec3,
    pub patches: usize,
    /// The deviation of its patches along the direction in which it is narrowest.
    pub spread: f64,
}

/// The squares of the image that are flat.
pub(super) fn patches(view: &DepthView) -> Vec<Patch> {
    let side = (view.columns.max(view.grid.len() / view.columns) / PATCHES_ACROSS).max(3);
    let rows = view.grid.len() / view.columns;
    let corners = (0..rows / side).flat_map(|y| (0..view.columns / side).map(move |x| (y * view.columns + x) * side));
    let patch = |corner: usize| {
        let lines = (0..side).flat_map(|line| &view.grid[corner + line * view.columns..][..side]);
        let points: Vec<DVec3> = lines.flatten().copied().collect();
        let plane = Plane::fit(&points, None).filter(|_| 4 * points.len() >= 3 * side * side)?;
        let center = points.iter().sum::<DVec3>() / points.len() as f64;
        (plane.roughness(&points) < 1.5 * depth_noise(center.z)).then_some(Patch { center, normal: plane.normal })
    };
    corners.filter_map(patch).collect()
}

/// Sequential RANSAC with local refits: takes the plane that holds the most patches, and repeats on the rest.
pub(super) fn large_planes(patches: &[Patch]) -> Vec<LargePlane> {
    let holds = |plane: Plane, patch: &Patch| {
        plane.height(patch.center).abs() < 0.006 + depth_noise(patch.center.z)
            && plane.normal.dot(patch.normal) > MIN_AGREEMENT
    };
    let mut rest = patches.to_vec();
    let mut planes = Vec::new();
    while planes.len() < MAX_PLANES && rest.len() >= MIN_PLANE_PATCHES {
        let inliers = |plane| rest.iter().filter(|patch| holds(plane, patch)).map(|it| it.center).collect::<Vec<_>>();
        let grown = rest.iter().step_by(rest.len().div_ceil(SEEDS)).filter_map(|seed| {
            let start = Plane::through(seed.center, seed.normal);
            let plane = (0..4).try_fold(start, |plane, _| Plane::fit(&inliers(plane), None))?;
            Some((plane, inliers(plane)))
        });
        let best = grown.max_by_key(|(_, centers)| centers.len());
        let Some((plane, centers)) = best.filter(|(_, centers)| centers.len() >= MIN_PLANE_PATCHES) else { break };
        rest.retain(|patch| !holds(plane, patch));
        planes.push(LargePlane {
            normal: plane.normal,
            patches: centers.len(),
            spread: least_spread(&centers, plane.normal),
        });
    }
    planes
}

/// The root of the smaller eigenvalue of the points' covariance within their plane.
fn least_spread(points: &[DVec3], normal: DVec3) -> f64 {
    let count = points.len() as f64;
    let (u, v) = normal.any_orthonormal_pair();
    let mean = points.iter().sum::<DVec3>() / count;
    let covariance = |a, b| points.iter().map(|&it| (it - mean).dot(a) * (it - mean).dot(b)).sum::<f64>() / count;
    let (uu, vv, uv) = (covariance(u, u), covariance(v, v), covariance(u, v));
    ((uu + vv) / 2.0 - ((uu - vv) / 2.0).hypot(uv)).max(0.0).sqrt()
}
