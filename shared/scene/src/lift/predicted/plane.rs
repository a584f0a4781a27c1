//! One front's upright plane, from the depth and normals that are predicted in and about its box.

use glam::{DVec2, DVec3, Vec2};
use leeway_core::bbox::BBox;
use leeway_core::pose::Pose;

use super::{Predicted, Surfel, weighted_median};
use crate::lift::face::{DepthSource, Face};
use crate::lift::wall::Wall;

/// A box whose mean normal has a smaller level part than this shows a floor or a worktop.
const MIN_UPRIGHTNESS: f64 = 0.45;
/// Normals that differ by this many radians count half as much towards one plane.
const NORMAL_TOLERANCE: f64 = 0.3;
/// So do points that lie off it by this share of their distance, and those that are this many metres along it.
const OFFSET_TOLERANCE: f64 = 0.04;
const NEIGHBOURHOOD: f64 = 0.4;
/// No front is seen from farther round than this; one that seems so would be metres wide.
const MAX_OBLIQUITY: f64 = 1.35;
/// From the error of a cell's range to that of a whole front. Fitted on rooms that the head didn't see.
const RANGE_FACTOR: f64 = 0.5;
/// A far plane's heading errs by this many more radians for each square metre of its distance. Fitted on NYU Depth v2's
/// training and validation rooms, whose own depth causes some of that.
const FAR_YAW_SIGMA: f64 = 0.008;

/// Cauchy's weight.
fn agreement(residual: f64, tolerance: f64) -> f64 {
    (1.0 + (residual / tolerance).powi(2)).recip()
}

pub(super) fn face(predicted: &Predicted<'_>, panel: BBox, handle: BBox) -> Option<Face> {
    let by_handle = predicted.within(handle).map(|(share, surfel)| (2.0 * share, surfel));
    let own: Vec<(f64, &Surfel)> = predicted.within(panel).chain(by_handle).collect();
    let total: f64 = own.iter().map(|it| it.0).sum();
    let mean = |of: &dyn Fn(&Surfel) -> f64| own.iter().map(|(weight, it)| weight * of(it)).sum::<f64>() / total;
    if own.is_empty() || mean(&|it| it.normal.truncate().length()) < MIN_UPRIGHTNESS {
        return None;
    }
    let eye = predicted.eye();
    let middle = predicted.seen.lens.ray(Vec2::from(panel.center()).as_dvec2());
    let ray = predicted.world_from_camera.transform_vector3(middle).normalize();
    let towards_eye = -ray.truncate().try_normalize()?;

    let normal = facing(heading(&own), towards_eye);
    let origin = eye + ray * range(&own, eye, ray, normal)?;
    // A run of units is one plane, so its other fronts steady this one.
    let kin = |surfel: &Surfel| {
        let apart = surfel.point - origin;
        agreement(surfel.normal.distance(normal), NORMAL_TOLERANCE).powi(2)
            * agreement(apart.dot(normal), OFFSET_TOLERANCE * (eye - origin).dot(normal)).powi(2)
            * agreement(apart.length(), NEIGHBOURHOOD).powi(2)
    };
    let run = predicted.surfels.iter().map(|surfel| (kin(surfel), surfel)).filter(|it| it.0 > 0.02);
    let pooled: Vec<(f64, &Surfel)> = own.iter().copied().chain(run).collect();
    let yaw_sigma = mean(&|it| it.cell.normal_sigma.into());
    let (yaw, yaw_sigma) =
        predicted.drawing.heading(&predicted.world_from_camera, panel, heading(&pooled).to_angle(), yaw_sigma);
    let normal = facing(DVec2::from_angle(yaw), towards_eye);
    let origin = eye + ray * range(&pooled, eye, ray, normal)?;

    let pose = Pose { position: origin.into(), yaw: normal.truncate().to_angle() };
    let distance = (eye - origin).dot(normal);
    Some(Face {
        wall: Wall::new(predicted.seen.lens, predicted.world_from_camera, pose),
        out_sigma: RANGE_FACTOR * mean(&|it| it.cell.range_sigma.into()) * distance,
        yaw_sigma: yaw_sigma.hypot(FAR_YAW_SIGMA * distance * distance),
        source: DepthSource::Photo,
    })
}

/// The level direction that most of these normals agree on.
fn heading(surfels: &[(f64, &Surfel)]) -> DVec2 {
    let level = |weigh: &dyn Fn(&Surfel) -> f64| {
        let votes = surfels.iter().map(|(weight, it)| it.normal.truncate() * weight * weigh(it));
        votes.sum::<DVec2>().normalize_or(DVec2::X)
    };
    let first = level(&|it| f64::from(it.cell.normal_sigma).recip());
    (0..3).fold(first, |so_far, _| {
        level(&|it| {
            agreement(it.normal.distance(so_far.extend(0.0)), NORMAL_TOLERANCE) / f64::from(it.cell.normal_sigma)
        })
    })
}

/// The normal nearest to `heading` that the camera can see.
fn facing(heading: DVec2, towards_eye: DVec2) -> DVec3 {
    let obliquity = towards_eye.angle_to(heading).clamp(-MAX_OBLIQUITY, MAX_OBLIQUITY);
    DVec2::from_angle(obliquity).rotate(towards_eye).extend(0.0)
}

/// How far along `ray` the plane with this normal lies: the mean of the surfels' planes that agree with their median.
fn range(surfels: &[(f64, &Surfel)], eye: DVec3, ray: DVec3, normal: DVec3) -> Option<f64> {
    let ranges = surfels.iter().map(|(weight, it)| {
        let trust = agreement(it.normal.distance(normal), 2.0 * NORMAL_TOLERANCE) / f64::from(it.cell.range_sigma);
        (weight * trust, (it.point - eye).dot(normal) / ray.dot(normal))
    });
    let median = weighted_median(ranges.clone()).filter(|&range| range > 0.0)?;
    let weighed = ranges
        .map(|(weight, range)| DVec2::new(range, 1.0) * weight * agreement(range / median - 1.0, OFFSET_TOLERANCE));
    let sums: DVec2 = weighed.sum();
    Some(sums.x / sums.y)
}
