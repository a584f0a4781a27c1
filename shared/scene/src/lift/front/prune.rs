//! Drops what can't be a front, and what was found twice.

use glam::{DVec2, DVec3};

use super::{Front, MAX_WIDTH, MIN_EDGE};
use crate::lift::face::{Face, Surfaces};
use crate::lift::grip::Grip;
use crate::lift::sightings::Sighting;
use crate::lift::wall::reaches;

/// No handle is higher than this.
const MAX_HANDLE_HEIGHT: f64 = 2.5;
/// Two fronts are one if the picture shows this share of either within the other, and their planes are within this
/// angle and this share of their distance from the camera.
const MIN_SHARE_INSIDE: f32 = 0.6;
const MAX_ANGLE: f64 = 0.6;
const MAX_SHARE_APART: f64 = 0.1;
/// A sliver is narrower than this, in metres and as a share of its height, and is seen from over this angle round.
const MAX_SLIVER_WIDTH: f64 = 0.25;
const MAX_SLIVER_SHARE: f64 = 0.25;
const MIN_SLIVER_ANGLE: f64 = 0.87;

/// Whether its handles are at a handle's height, and it has a front's width.
pub(super) fn is_plausible(front: &Front) -> bool {
    front.grips.iter().all(|grip| {
        let [left, _, right, _] = reaches(grip.place, front.sides).map(|reach| reach.max(MIN_EDGE));
        let height = front.face.wall.pose.position[2] + grip.place.z;
        (0.0..MAX_HANDLE_HEIGHT).contains(&height) && left + right <= MAX_WIDTH.into()
    })
}

/// Whether it is what shows of an open door that points at the camera: its thickness, or its handle's outline.
pub(super) fn is_sliver(front: &Front) -> bool {
    let [left, top, right, bottom] = front.sides;
    let to_eye = front.face.wall.eye() - front.grips[0].place;
    right - left < MAX_SLIVER_WIDTH.min(MAX_SLIVER_SHARE * (top - bottom))
        && !(front.unseen[0] || front.unseen[2])
        && to_eye.y.abs().atan2(to_eye.x) > MIN_SLIVER_ANGLE
}

/// One front can be found in two runs, if depth gave its handles different planes. The likelier is kept, with the
/// handles of both. The result is ordered by each front's best handle.
pub(super) fn without_duplicates(mut fronts: Vec<Front>, surfaces: &dyn Surfaces) -> Vec<Front> {
    fronts.sort_by(|a, b| a.panel.risk.total_cmp(&b.panel.risk));
    let mut kept: Vec<Front> = Vec::new();
    for mut front in fronts {
        for other in kept.iter_mut().filter(|other| is_same_place(&front.panel, &front.face, other)) {
            front.grips.retain(|grip| {
                let moved = Grip::on(&other.face, &grip.sighting, surfaces);
                let moved = moved.filter(|it| reaches(it.place, other.sides).iter().all(|&reach| reach > 0.0));
                moved.map(|grip| other.grips.push(grip)).is_none()
            });
        }
        kept.extend(Some(front).filter(|front| !front.grips.is_empty()));
    }
    kept.iter_mut().for_each(|front| front.grips = distinct(std::mem::take(&mut front.grips)));
    kept.sort_by(|a, b| b.grips[0].sighting.score.total_cmp(&a.grips[0].sighting.score));
    kept
}

fn is_same_place(panel: &Sighting, face: &Face, other: &Front) -> bool {
    let [one, two] = [panel.bbox, other.panel.bbox];
    let [own, its] = [face, &other.face].map(|face| DVec2::from_angle(face.wall.pose.yaw));
    let apart = other.face.wall.pose.affine().inverse().transform_point3(face.wall.pose.position.into()).x;
    one.share_inside(two).max(two.share_inside(one)) > MIN_SHARE_INSIDE
        && own.angle_to(its).abs() < MAX_ANGLE
        && apart.abs() < MAX_SHARE_APART * face.wall.in_camera(DVec3::ZERO).z
}

/// By falling score, without those that are a better one seen again.
fn distinct(mut grips: Vec<Grip>) -> Vec<Grip> {
    grips.sort_by(|a, b| b.sighting.score.total_cmp(&a.sighting.score));
    let mut kept: Vec<Grip> = Vec::new();
    for grip in grips {
        if !kept.iter().any(|other| grip.sighting.repeats(&other.sighting)) {
            kept.push(grip);
        }
    }
    kept
}
