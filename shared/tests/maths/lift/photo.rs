//! Plain photos of simulated fronts, taken with a camera model of the test's own.

mod coverage;

use glam::{DQuat, DVec2, DVec3, dvec2, dvec3};
use leeway_shared::core::bbox::BBox;
use leeway_shared::core::message::{Explain, Skin};
use leeway_shared::scene::lift::{
    Ground, Intrinsics, Length, Lens, Outline, Photo, Sighting, Sightings, corrected, lift_photo, outline,
};
use leeway_shared::scene::{FloorSource, Kind, KindSource, NoteCode, Part, Scene};

const BARE: Photo = Photo {
    off_center: false,
    size: [1200, 900],
    lens: Lens::Unknown,
    ground: Ground::Search,
    front_width: None,
    front_height: None,
    corners_px: None,
    handle_px: None,
};

/// A front in x = 0, about y = 0, and a camera before it.
struct Truth {
    width: f64,
    bottom: f64,
    top: f64,
    handle: DVec3,
    eye: DVec3,
    /// The camera's heading, pitch and roll.
    angles: [f64; 3],
    focal_mm: f64,
}

const DOOR: Truth = Truth {
    width: 0.5,
    bottom: 0.12,
    top: 0.85,
    handle: dvec3(0.04, 0.2, 0.7),
    eye: dvec3(1.4, -0.7, 1.35),
    angles: [2.75, 0.5, 0.03],
    focal_mm: 28.0,
};

impl Truth {
    fn lens(&self) -> Lens {
        let focal = self.focal_mm / 34.6 * 1200.0;
        Lens::Calibrated(Intrinsics([focal, focal, 599.5, 449.5]))
    }

    fn pixel(&self, point: DVec3) -> [f32; 2] {
        let [heading, pitch, roll] = self.angles;
        let ahead = DQuat::from_euler(glam::EulerRot::ZYX, heading, pitch, roll).inverse() * (point - self.eye);
        (dvec2(600.0, 450.0) - dvec2(ahead.y, ahead.z) / ahead.x * self.focal_mm / 34.6 * 1200.0).as_vec2().into()
    }

    fn outline(&self) -> Outline {
        let corners = [(-0.5, self.top), (0.5, self.top), (0.5, self.bottom), (-0.5, self.bottom)];
        Outline {
            corners_px: corners.map(|(y, z)| self.pixel(dvec3(0.0, y * self.width, z))),
            handle_px: self.pixel(self.handle),
        }
    }

    /// As a perfect detector finds it, after it is moved this far to the right.
    fn sightings(&self, shift: f64) -> Sightings {
        let level = (self.bottom + self.top) / 2.0;
        let middles = [(-0.5, level), (0.0, self.top), (0.5, level), (0.0, self.bottom)];
        let edge = |n: usize| self.pixel(dvec3(0.0, middles[n].0 * self.width + shift, middles[n].1))[n % 2];
        let bar = BBox::from_center(self.pixel(self.handle + DVec3::Y * shift), [8.0, 40.0]);
        let sighting = |bbox, scale_px| vec![Sighting { bbox, score: 0.9, risk: 0.1, scale_px, shape: None }];
        Sightings { handles: sighting(bar, [3.0; 2]), panels: sighting(BBox([0, 1, 2, 3].map(edge)), [20.0; 2]) }
    }

    /// The errors out, right and up, of the yaw, and of the hinge's distance, in the world under the camera.
    fn errors(&self, part: &Part) -> [f64; 5] {
        let heading = self.angles[0];
        let handle = DQuat::from_rotation_z(-heading) * (self.handle - self.eye.with_z(0.0));
        let miss = part.closed().affine().inverse().transform_point3(handle);
        let yaw = DVec2::from_angle(part.yaw).angle_to(DVec2::from_angle(-heading));
        let (left, right) = (self.width / 2.0 + self.handle.y, self.width / 2.0 - self.handle.y);
        [miss.x, miss.y, miss.z, yaw, if left > right { left - part.panel.left } else { right - part.panel.right }]
    }
}

fn sigmas(part: &Part) -> [f64; 5] {
    let sigma = part.sigma.unwrap();
    [sigma.out, sigma.right, sigma.up, sigma.yaw, sigma.radius]
}

fn measured_door() -> Scene {
    let (ground, corners_px) = (Ground::CameraHeight(DOOR.eye.z), Some(DOOR.outline().corners_px));
    let photo = Photo { lens: DOOR.lens(), ground, front_width: Some(DOOR.width), corners_px, ..BARE };
    lift_photo(&DOOR.sightings(0.0), &photo, None).unwrap()
}

#[test]
fn exact_corners_give_the_front_with_units_behind_it_and_no_clear_floor() {
    let scene = measured_door();
    let [part] = &scene.parts[..] else { panic!("{scene:?}") };
    assert!(DOOR.errors(part).iter().all(|error| error.abs() < 0.015), "{:?}", DOOR.errors(part));
    assert!((part.panel.left + part.panel.right - DOOR.width).abs() < 2e-4, "{part:?}");
    assert_eq!(
        (part.kind, part.kind_source, scene.floor.source),
        (Kind::LeftHinged, KindSource::Inferred, FloorSource::Given)
    );
    assert!(scene.is_plain_photo() && scene.check().is_ok() && scene.floor.free.as_ref().unwrap().cells.is_empty());
    let units = part.closed().affine().inverse().transform_point3(scene.boxes[0].center.into());
    assert!((units.x + scene.boxes[0].size[0] / 2.0 + 0.06).abs() < 1e-3 && scene.boxes[0].yaw == part.yaw);
}

#[test]
fn dragging_a_first_guess_narrows_it_and_leaving_it_alone_does_not() {
    let (mut sightings, beside) = (DOOR.sightings(0.5), DOOR.sightings(0.0));
    sightings.handles.extend(beside.handles);
    sightings.panels.extend(beside.panels);
    let guess = lift_photo(&sightings, &BARE, Some(Kind::LeftHinged)).unwrap();
    assert!(guess.floor.source == FloorSource::Unknown && guess.note_codes.contains(&NoteCode::NoLength));
    assert_eq!(
        guess.parts[0].picture.unwrap().handle_px,
        sightings.handles[1].bbox.center(),
        "the middle one is first"
    );

    let untouched = corrected(&guess, 0, &outline(&guess, 0).unwrap(), None).unwrap();
    assert!(
        sigmas(&untouched.parts[0])
            .iter()
            .zip(sigmas(&guess.parts[0]))
            .all(|(now, before)| (now / before - 1.0).abs() < 0.02)
    );

    let drag = |scene: &Scene| corrected(scene, 0, &DOOR.outline(), Some(Length::FrontWidth(DOOR.width))).unwrap();
    let dragged = drag(&guess);
    let (part, next) = (&dragged.parts[0], &dragged.parts[1]);
    assert!(DOOR.errors(part)[3].abs() < 0.05 && sigmas(part)[3] < 0.3 * sigmas(&guess.parts[0])[3], "{part:?}");
    assert!(
        (DVec3::from(next.handle).distance(part.handle.into()) - 0.5).abs() < 0.03 && sigmas(next)[3] > sigmas(part)[3]
    );
    assert!(part.kind_source == KindSource::Given && !dragged.note_codes.contains(&NoteCode::NoLength));
    assert_eq!(drag(&dragged), dragged, "the result doesn't depend on the drags before");
    let drawn = outline(&dragged, 0).unwrap();
    assert!(
        drawn
            .corners_px
            .as_flattened()
            .iter()
            .zip(DOOR.outline().corners_px.as_flattened())
            .all(|(a, b)| (a - b).abs() < 2.0)
    );
    let with_height = corrected(&dragged, 0, &drawn, Some(Length::CameraHeight(1.35))).unwrap();
    assert!(with_height.floor.source == FloorSource::Given && sigmas(&with_height.parts[0])[3] < 0.2);

    let empty = lift_photo(&Sightings::default(), &BARE, None).unwrap();
    assert!(empty.parts.is_empty() && empty.is_plain_photo() && empty.note_codes[0] == NoteCode::NoFront);
    assert_eq!(drag(&empty).parts[0].handle, part.handle);
}

#[test]
fn a_given_pose_is_kept() {
    let [heading, pitch, roll] = DOOR.angles;
    let turn = glam::DMat3::from_euler(glam::EulerRot::ZYX, heading, pitch, roll);
    let pose = glam::DAffine3::from_cols(-turn.y_axis, -turn.z_axis, turn.x_axis, DOOR.eye);
    let photo = Photo {
        lens: DOOR.lens(),
        ground: Ground::CameraPose(pose),
        corners_px: Some(DOOR.outline().corners_px),
        front_width: Some(0.5),
        ..BARE
    };
    let part = lift_photo(&DOOR.sightings(0.0), &photo, None).unwrap().parts.remove(0);
    assert!(DOOR.handle.distance(part.handle.into()) < 0.01 && part.yaw.abs() < 0.01, "{part:?}");
}

#[test]
fn outlines_and_lengths_that_no_front_has_are_refused() {
    let (scene, Outline { corners_px: [a, b, c, d], handle_px }) = (measured_door(), DOOR.outline());
    let drag = |part, corners_px, handle_px, length| {
        corrected(&scene, part, &Outline { corners_px, handle_px }, length).unwrap_err().sentence(Skin::Command)
    };
    let no_handle = Photo { corners_px: Some([a, b, c, d]), ..BARE };
    for (message, cause) in [
        (drag(0, [a, b, d, c], handle_px, None), "crossed"),
        (drag(0, [a, d, c, b], handle_px, None), "mirrored"),
        (drag(0, [c, d, a, b], handle_px, None), "upside down"),
        (drag(0, [a, b, b, a], handle_px, None), "too small"),
        (drag(0, [a, b, c, [f32::NAN; 2]], handle_px, None), "outside the picture"),
        (drag(0, [a, b, c, d], [50.0, 50.0], None), "--handle"),
        (drag(0, [a, b, c, d], handle_px, Some(Length::FrontWidth(500.0))), "--front-width"),
        (drag(0, [a, b, c, d], handle_px, Some(Length::CameraHeight(140.0))), "--camera-height"),
        (drag(2, [a, b, c, d], handle_px, None), "no part 2"),
        (lift_photo(&Sightings::default(), &no_handle, None).unwrap_err().sentence(Skin::Command), "--handle"),
    ] {
        assert!(message.contains(cause), "{cause}: {message}");
    }
}
