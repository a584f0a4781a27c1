//! Plain photos of simulated fronts, taken with a camera model of the test's own.

mod coverage;

use glam::{DQuat, DVec2, DVec3, dvec2, dvec3};
use leeway_shared::core::bbox::BBox;
use leeway_shared::core::message::{Explain, Skin};
use leeway_shared::scene::lift::{
    Cell, Ground, Intrinsics, Length, Lens, Outline, Photo, Relief, Sighting, Sightings, corrected, lift_photo,
    outline, with_length,
};
use leeway_shared::scene::{FloorSource, Kind, KindSource, NoteCode, Part, Scene};

const BARE: Photo = Photo {
    off_center: false,
    size: [1200, 900],
    lens: Lens::Unknown,
    ground: Ground::Search,
    worktop_height: None,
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

/// A head's errors: of the scale and of the upright surfaces' range, as logarithms; of the heading; of the focal length.
#[derive(Clone, Copy)]
struct Fault {
    scale: f64,
    range: f64,
    yaw: f64,
    focal: f64,
}

const EXACT: Fault = Fault { scale: 0.0, range: 0.0, yaw: 0.0, focal: 0.0 };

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
        let panels = sighting(BBox([0, 1, 2, 3].map(edge)), [20.0; 2]);
        Sightings { handles: sighting(bar, [3.0; 2]), panels, relief: Some(self.relief(EXACT)), ..Sightings::default() }
    }

    /// What a head with these faults predicts of the floor, the fronts' plane up to a worktop, and the wall behind it.
    fn relief(&self, fault: Fault) -> Relief {
        let [heading, pitch, roll] = self.angles;
        let turn = DQuat::from_euler(glam::EulerRot::ZYX, heading, pitch, roll);
        let world_from_camera = turn * DQuat::from_mat3(&glam::DMat3::from_cols(DVec3::NEG_Y, DVec3::NEG_Z, DVec3::X));
        let focal_cells = self.focal_mm / 34.6 * 48.0;
        let cell = |index: usize| {
            let seen = dvec3((index % 48) as f64 - 23.5, (index / 48) as f64 - 17.5, focal_cells) / focal_cells;
            let ray = world_from_camera * seen;
            let surfaces = [(DVec3::Z, 0.0), (DVec3::X, 0.0), (DVec3::Z, 0.91), (DVec3::X, -0.6)];
            let hits = surfaces.iter().filter_map(|&(normal, offset)| {
                let depth = (offset - self.eye.dot(normal)) / ray.dot(normal);
                let point = self.eye + ray * depth;
                let is_real = if offset > 0.0 {
                    point.x < 0.0
                } else {
                    normal.z > 0.0 || offset < 0.0 || point.z < 0.91 || self.top > 1.0
                };
                (depth > 0.0 && is_real).then_some((depth, normal, point))
            });
            let (depth, normal, point) =
                hits.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((20.0, -ray, DVec3::Z * 3.0));
            let own = if normal.x > 0.5 { fault.range } else { 0.0 };
            let to_ray = DQuat::from_rotation_arc(seen.normalize(), DVec3::Z) * world_from_camera.inverse();
            Cell {
                footprint: (depth / focal_cells * (fault.scale + own).exp()) as f32,
                normal: (to_ray * DQuat::from_rotation_z(fault.yaw) * normal).as_vec3().into(),
                up: (to_ray * DVec3::Z).as_vec3().into(),
                height: point.z as f32,
                range_sigma: 0.06,
                normal_sigma: 0.1,
                height_sigma: 0.1,
            }
        };
        let log_focal = ((focal_cells / 48.0).ln() + fault.focal) as f32;
        Relief { grid: [48, 36], cells: (0..48 * 36).map(cell).collect(), log_focal, scale_sigma: 0.08 }
    }

    fn seen_with(&self, fault: Fault) -> Sightings {
        Sightings { relief: Some(self.relief(fault)), ..self.sightings(0.0) }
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

fn miss(part: &Part) -> f64 {
    DVec3::from_slice(&DOOR.errors(part)).length()
}

fn lifted(fault: Fault, photo: Photo) -> Scene {
    lift_photo(&DOOR.seen_with(fault), None, &Photo { lens: DOOR.lens(), ..photo }, None).unwrap()
}

fn measured_door() -> Scene {
    let (ground, corners_px) = (Ground::CameraHeight(DOOR.eye.z), Some(DOOR.outline().corners_px));
    lifted(Fault { scale: 0.1, yaw: 0.1, ..EXACT }, Photo { ground, front_width: Some(DOOR.width), corners_px, ..BARE })
}

#[test]
fn exact_predictions_give_the_front_the_camera_and_the_obstacles() {
    let scene = lifted(EXACT, BARE);
    let [part] = &scene.parts[..] else { panic!("{scene:?}") };
    assert!(DOOR.errors(part).iter().all(|error| error.abs() < 0.025), "{:?}", DOOR.errors(part));
    assert!((scene.camera.unwrap().pose().translation.z - DOOR.eye.z).abs() < 0.01);
    assert!(scene.is_plain_photo() && scene.check().is_ok() && scene.floor.free.as_ref().unwrap().cells.is_empty());
    let places: Vec<DVec3> = scene
        .points
        .iter()
        .map(|&it| part.closed().affine().inverse().transform_point3(glam::Vec3::from(it).into()))
        .collect();
    assert!(places.iter().all(|place| place.x < -0.02), "neither the floor nor a stray point is before the front");
    assert!(places.iter().any(|place| (place.x + 0.3).abs() < 0.05 && (place.z - 0.21).abs() < 0.02), "the worktop");
}

#[test]
fn each_length_mends_a_wrong_scale_and_narrows_the_error_and_all_count_together() {
    let fault = Fault { scale: 0.25, ..EXACT };
    let guess = lifted(fault, BARE);
    assert!(miss(&guess.parts[0]) < 0.8 * 1.5 * 0.25_f64.exp_m1(), "the usual worktop already helps");
    let lengths = [
        Length::FrontWidth(0, 0.5),
        Length::FrontHeight(0, 0.73),
        Length::CameraHeight(1.35),
        Length::WorktopHeight(0.91),
    ];
    let out = |scene: &Scene| scene.parts[0].sigma.unwrap().out;
    let mut all = guess.clone();
    for length in lengths {
        let one = with_length(&guess, length).unwrap();
        assert!(miss(&one.parts[0]) < miss(&guess.parts[0]) && out(&one) < out(&guess), "{length:?}");
        assert!(!one.note_codes.contains(&NoteCode::NoLength));
        all = with_length(&all, length).unwrap();
        assert!(out(&all) < 1.05 * out(&one), "{length:?}");
    }
    assert!(miss(&all.parts[0]) < 0.03 && all.floor.source == FloorSource::Given, "{:?}", all.parts[0]);
    let panel = all.parts[0].panel;
    assert!((panel.left + panel.right - 0.5).abs() < 2e-4 && (panel.below + panel.above - 0.73).abs() < 2e-4);

    let retyped = with_length(&with_length(&guess, Length::FrontWidth(0, 1.5)).unwrap(), lengths[0]).unwrap();
    let direct = with_length(&guess, lengths[0]).unwrap();
    assert!(DVec3::from(retyped.parts[0].handle).distance(direct.parts[0].handle.into()) < 1e-3);
    assert!(glam::Vec3::from(retyped.points[99]).distance(direct.points[99].into()) < 4e-3);
    assert!((out(&retyped) / out(&direct) - 1.0).abs() < 0.03, "a length that was mistyped leaves no trace");
}

#[test]
fn a_close_up_has_a_less_certain_scale() {
    let scale_sigma = |focal_mm: f64| {
        let truth = Truth { focal_mm, ..DOOR };
        let photo = Photo { lens: truth.lens(), ..BARE };
        lift_photo(&truth.sightings(0.0), None, &photo, None).unwrap().photo.unwrap().scale_sigma
    };
    assert!((scale_sigma(18.0) - 0.08).abs() < 1e-4 && scale_sigma(50.0) > 0.16);
}

#[test]
fn a_length_that_is_far_from_the_prediction_wins() {
    let scene = lifted(Fault { scale: 1.0, ..EXACT }, Photo { front_width: Some(DOOR.width), ..BARE });
    assert!(miss(&scene.parts[0]) < 0.08, "{:?}", scene.parts[0]);
}

#[test]
fn lengths_that_contradict_the_photo_or_one_another_are_refused() {
    let refusal = |photo: Photo| lift_photo(&DOOR.sightings(0.0), None, &photo, None).unwrap_err().code();
    let photo = Photo { lens: DOOR.lens(), ..BARE };
    assert_eq!(refusal(Photo { front_width: Some(0.1), ..photo }), "lengths_against_photo");
    assert_eq!(refusal(Photo { ground: Ground::CameraHeight(4.9), ..photo }), "lengths_against_photo");
    let under_worktop = Photo { ground: Ground::CameraHeight(0.7), worktop_height: Some(0.9), ..photo };
    assert!(refusal(under_worktop).starts_with("lengths_"));
    assert_eq!(refusal(Photo { front_width: Some(0.5), front_height: Some(0.25), ..photo }), "lengths_disagree");
}

#[test]
fn exact_corners_and_lengths_give_the_front() {
    let scene = measured_door();
    let [part] = &scene.parts[..] else { panic!("{scene:?}") };
    assert!(DOOR.errors(part).iter().all(|error| error.abs() < 0.03), "{:?}", DOOR.errors(part));
    assert!((part.panel.left + part.panel.right - DOOR.width).abs() < 2e-4, "{part:?}");
    assert_eq!((part.kind, part.kind_source), (Kind::LeftHinged, KindSource::Inferred));
}

#[test]
fn dragging_turns_a_front_and_moves_no_other_and_leaving_it_alone_changes_nothing() {
    let (mut sightings, beside) = (DOOR.sightings(0.5), DOOR.seen_with(Fault { yaw: 0.2, ..EXACT }));
    sightings.handles.extend(beside.handles);
    sightings.panels.extend(beside.panels);
    sightings.relief = beside.relief;
    let photo = Photo { lens: DOOR.lens(), ..BARE };
    let guess = lift_photo(&sightings, None, &photo, Some(Kind::LeftHinged)).unwrap();
    assert!(guess.floor.source == FloorSource::Unknown && guess.note_codes.contains(&NoteCode::NoLength));
    let first = guess.parts[0].picture.unwrap().handle_px;
    assert_eq!(first, sightings.handles[1].bbox.center(), "the middle one is first");

    let untouched = corrected(&guess, 0, &outline(&guess, 0).unwrap()).unwrap();
    let ratios = sigmas(&untouched.parts[0]).into_iter().zip(sigmas(&guess.parts[0])).map(|(now, before)| now / before);
    assert!(ratios.clone().all(|ratio| (ratio - 1.0).abs() < 0.03), "{ratios:?}");

    let dragged = corrected(&guess, 0, &DOOR.outline()).unwrap();
    let part = &dragged.parts[0];
    assert!(DOOR.errors(part)[3].abs() < 0.05 && sigmas(part)[3] < sigmas(&guess.parts[0])[3], "{part:?}");
    assert!(part.kind_source == KindSource::Given && dragged.parts[1] == guess.parts[1]);

    let bare = Sightings { relief: Some(DOOR.relief(EXACT)), ..Sightings::default() };
    let empty = lift_photo(&bare, None, &photo, None).unwrap();
    assert!(empty.parts.is_empty() && empty.is_plain_photo() && empty.note_codes[0] == NoteCode::NoFront);
    assert!(miss(&corrected(&empty, 0, &DOOR.outline()).unwrap().parts[0]) < 0.02);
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
    let part = lift_photo(&DOOR.sightings(0.0), None, &photo, None).unwrap().parts.remove(0);
    assert!(DOOR.handle.distance(part.handle.into()) < 0.01 && part.yaw.abs() < 0.01, "{part:?}");
}

#[test]
fn outlines_and_lengths_that_no_front_has_are_refused() {
    let (scene, Outline { corners_px: [a, b, c, d], handle_px }) = (measured_door(), DOOR.outline());
    let drag = |part, corners_px, handle_px| {
        corrected(&scene, part, &Outline { corners_px, handle_px }).unwrap_err().sentence(Skin::Command)
    };
    let measure = |length| with_length(&scene, length).unwrap_err().sentence(Skin::Command);
    let no_handle = Photo { corners_px: Some([a, b, c, d]), ..BARE };
    let bare = Sightings { relief: Some(DOOR.relief(EXACT)), ..Sightings::default() };
    for (message, cause) in [
        (drag(0, [a, b, d, c], handle_px), "crossed"),
        (drag(0, [a, d, c, b], handle_px), "mirrored"),
        (drag(0, [c, d, a, b], handle_px), "upside down"),
        (drag(0, [a, b, b, a], handle_px), "too small"),
        (drag(0, [a, b, c, [f32::NAN; 2]], handle_px), "outside the picture"),
        (drag(0, [a, b, c, d], [50.0, 50.0]), "--handle"),
        (drag(2, [a, b, c, d], handle_px), "no part 2"),
        (measure(Length::FrontWidth(0, 500.0)), "--front-width"),
        (measure(Length::FrontHeight(1, 0.5)), "no part 1"),
        (measure(Length::CameraHeight(140.0)), "--camera-height"),
        (measure(Length::WorktopHeight(91.0)), "worktop"),
        (lift_photo(&bare, None, &no_handle, None).unwrap_err().sentence(Skin::Command), "--handle"),
        (lift_photo(&Sightings::default(), None, &BARE, None).unwrap_err().sentence(Skin::Command), "--depth"),
    ] {
        assert!(message.contains(cause), "{cause}: {message}");
    }
}
