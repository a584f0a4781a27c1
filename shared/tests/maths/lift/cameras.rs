//! Cameras that are turned, distorted, close to a front, or blind to the floor.

use glam::{DAffine3, DVec2, DVec3, UVec2, Vec2, Vec3, dvec3};
use leeway_shared::core::bbox::BBox;
use leeway_shared::plan::{PlanOptions, Verdict, plan};
use leeway_shared::scene::fuse::fuse;
use leeway_shared::scene::lift::{
    Ground, Intrinsics, Sightings, Straightening, Undistortion, Up, corrected, levelled, outline,
};
use leeway_shared::scene::{Distortion, FloorSource, HandleAxis, Kind, KindSource, NoteCode, Scene, Sight};

use super::{COLOR, Shot};

const BARREL: Distortion = Distortion::PlumbBob([-0.25, 0.07, 0.002, -0.001, 0.0]);

#[test]
fn each_lens_model_agrees_with_opencv_both_ways_and_leaves_no_blank_pixel() {
    let cases: Vec<([f64; 4], Distortion, Vec<[f64; 4]>)> =
        serde_json::from_str(include_str!("distortion.json")).unwrap();
    for (lens, distortion, pixels) in cases {
        let straightening = Straightening::new([640, 480], Some((Intrinsics(lens), distortion))).unwrap();
        let Intrinsics([_, _, cx, cy]) = straightening.lens(Intrinsics(lens));
        for [x, y, bent_x, bent_y] in pixels {
            let straight = DVec2::new(x - lens[2] + cx, y - lens[3] + cy) + 0.5;
            let taken = DVec2::new(bent_x, bent_y) + 0.5;
            assert!(straightening.to_taken(straight).distance(taken) < 1e-5, "{distortion:?} at {x}, {y}");
            assert!(straightening.to_straight(taken).distance(straight) < 1e-4, "{distortion:?} at {x}, {y}");
        }
        let size = UVec2::from(straightening.size()).as_dvec2();
        let shares = (0..=100).map(|step| f64::from(step) / 100.0);
        let border = shares.flat_map(|at| [[at, 0.0], [at, 1.0], [0.0, at], [1.0, at]]);
        let taken = border.map(|at| straightening.to_taken(DVec2::from(at) * size));
        let margin = taken.map(|at| at.min(DVec2::new(640.0, 480.0) - at).min_element()).fold(f64::MAX, f64::min);
        assert!((0.0..3.0).contains(&margin), "{distortion:?}: {margin}");
        for far in [DVec2::new(-900.0, 200.0), DVec2::new(1500.0, 1400.0)] {
            assert!(straightening.to_straight(straightening.to_taken(far)).distance(far) < 1e-3, "{distortion:?}");
        }
    }
    assert_eq!(
        Undistortion::new([640, 480], Intrinsics(COLOR), Distortion::PlumbBob([-9.0, 0.0, 0.0, 0.0, 0.0])),
        None
    );
}

/// Where a stored camera shows a point, by the stored fields alone.
fn pixel(scene: &Scene, point: [f64; 3]) -> Vec2 {
    let camera = scene.camera.unwrap();
    let [fx, fy, cx, cy] = camera.intrinsics;
    let seen = camera.pose().inverse().transform_point3(point.into());
    let ideal = seen.truncate() / seen.z;
    let bent = camera.distortion.map_or(ideal, |distortion| distortion.bend(ideal));
    (bent * DVec2::new(fx, fy) + DVec2::new(cx, cy) + 0.5).as_vec2()
}

#[test]
fn a_turned_camera_sees_the_same_space_and_its_scene_is_corrected_in_its_own_pixels() {
    let shot = Shot::usual(&[[dvec3(0.5, -0.5, 0.0), dvec3(0.55, -0.3, 0.8)]]);
    let upright = shot.lift(&shot.door(), Ground::CameraPose(shot.world_from_camera)).unwrap();
    let seen = |scene: &Scene| {
        let sight = Sight::all(scene, DAffine3::IDENTITY).remove(0);
        let grid = (0..1000).map(|n| Vec3::new((n % 10) as f32, (n / 10 % 10) as f32 - 6.0, (n / 100) as f32) * 0.13);
        grid.map(|point| sight.saw(point + 0.02)).collect::<Vec<bool>>()
    };
    for (up, size) in [(Up::Right, [480, 640]), (Up::Bottom, [640, 480]), (Up::Left, [480, 640])] {
        let scene = Straightening::pinhole(size).turned(up).stored(upright.clone());
        assert!(scene.camera.unwrap().size == size && Up::of(&scene.camera.unwrap().pose()) == up);
        assert!(seen(&scene).iter().zip(seen(&upright)).filter(|(a, b)| **a != *b).count() < 15, "{up:?}");
        assert_corrects(&scene);
    }
    let mut bent = upright;
    bent.camera.as_mut().unwrap().distortion = Some(BARREL);
    bent.parts[0].picture.as_mut().unwrap().handle_px = pixel(&bent, bent.parts[0].handle).into();
    assert_corrects(&bent);
}

/// The door's left edge is dragged 5 cm in.
#[track_caller]
fn assert_corrects(scene: &Scene) {
    let door = &scene.parts[0];
    assert!(pixel(scene, door.handle).distance(door.picture.unwrap().handle_px.into()) < 0.1);
    let mut drawn = outline(scene, 0).unwrap();
    assert!(pixel(scene, door.handle).distance(drawn.handle_px.into()) < 0.1);
    drawn.corners_px[0] = pixel(scene, [0.0, -0.2, 0.85]).into();
    drawn.corners_px[3] = pixel(scene, [0.0, -0.2, 0.15]).into();
    let after = corrected(scene, 0, &drawn).unwrap();
    let new = &after.parts[0];
    assert!((new.panel.left - 0.4).abs() < 0.006 && (new.panel.below - 0.55).abs() < 0.01, "{new:?}");
    assert!(after.camera.unwrap().size == scene.camera.unwrap().size && after.seen_depth == scene.seen_depth);
    assert!(pixel(&after, new.handle).distance(drawn.handle_px.into()) < 0.1);
}

/// A drawer under the worktop, with the floor out of view.
fn over_worktop(eye_height: f64, ground: Ground) -> Scene {
    let shot = Shot::new(dvec3(1.1, 0.0, eye_height), dvec3(0.0, 0.0, 1.0), 0.0, &[]);
    shot.lift(&drawer(&shot), ground).unwrap()
}

fn drawer(shot: &Shot) -> Sightings {
    shot.front([[-0.25, 0.25], [0.66, 0.86]], [0.0, 0.76], HandleAxis::Horizontal)
}

#[test]
fn a_worktop_gives_the_height_with_an_error_that_all_looks_share_and_never_go() {
    let usual = over_worktop(1.5, Ground::Search);
    let given = over_worktop(1.5, Ground::WorktopHeight(0.9));
    for (scene, height) in [(&usual, 0.77), (&given, 0.76)] {
        let part = &scene.parts[0];
        let sigma = scene.floor.sigma.unwrap();
        assert!(scene.floor.source == FloorSource::Worktop && scene.note_codes.contains(&NoteCode::FloorFromWorktop));
        assert!((part.handle[2] - height).abs() < 0.006, "{part:?}");
        assert!(part.sigma.unwrap().up > sigma && part.shared_sigma.unwrap().up >= sigma, "{part:?}");
    }
    assert!(given.floor.sigma < usual.floor.sigma);
    let mut certain = given;
    (certain.parts[0].kind, certain.parts[0].kind_source) = (Kind::Drawer, KindSource::Given);
    certain.floor.free = None;
    certain.seen_depth = None;
    let verdict = |scene: &Scene| plan(scene, PlanOptions { min_success: 0.1, ..Default::default() }).unwrap().verdict;
    assert_eq!(verdict(&certain), Verdict::LookAgain);
    certain.floor.source = FloorSource::Given;
    assert_eq!(verdict(&certain), Verdict::Go);
}

#[test]
fn a_top_is_taken_for_a_kitchens_only_with_fronts_both_under_and_over_it() {
    let wall_unit = [dvec3(-0.6, -0.6, 1.3), dvec3(0.0, 0.6, 2.0)];
    let shot = Shot::new(dvec3(1.5, 0.0, 1.5), dvec3(0.0, 0.0, 1.15), 0.0, &[wall_unit]);
    let [under, over] = [drawer(&shot), shot.front([[-0.25, 0.25], [1.3, 1.8]], [0.2, 1.4], HandleAxis::Vertical)];
    let both = Sightings {
        handles: [&under.handles[..], &over.handles].concat(),
        panels: [&under.panels[..], &over.panels].concat(),
        ..Sightings::default()
    };
    let sigmas = [under, over, both].map(|fronts| shot.lift(&fronts, Ground::Search).unwrap().floor.sigma);
    assert_eq!(sigmas, [0.1, 0.1, 0.035].map(Some));
}

#[test]
fn a_look_with_no_floor_takes_it_from_another_in_either_order() {
    let shot = Shot::new(dvec3(1.1, 0.0, 1.3), dvec3(0.0, 0.0, 0.4), 0.0, &[]);
    let down = shot.lift(&drawer(&shot), Ground::Search).unwrap();
    assert_eq!(down.floor.source, FloorSource::Seen);
    let up = over_worktop(1.5, Ground::WorktopHeight(0.96));
    for looks in [[down.clone(), up.clone()], [up.clone(), down.clone()]] {
        let both = fuse(&looks).unwrap();
        assert!(both.findings.is_empty() && both.parts.len() == 1 && (both.parts[0].handle[2] - 0.76).abs() < 0.008);
        assert!(matches!(both.floor.source, FloorSource::Seen | FloorSource::EarlierLook));
    }
    let raised = levelled(&up, &down).unwrap();
    assert!((raised.camera.unwrap().pose().translation.z - 1.5).abs() < 0.01);
    assert!(raised.points.iter().filter(|point| (point[2] - 0.9).abs() < 0.015).count() > 500);

    // With a like drawer under it, only a camera that has kept its height tells which one is seen.
    let mut stack = down;
    stack.parts.push(stack.parts[0].clone());
    stack.parts[1].handle[2] -= 0.2;
    let lost = |mut scene: Scene| {
        (scene.floor.source, scene.floor.sigma) = (FloorSource::Unknown, None);
        levelled(&scene, &stack).map(|scene| scene.parts[0].handle[2])
    };
    assert_eq!(lost(over_worktop(1.4, Ground::Search)), None);
    assert!((lost(over_worktop(1.3, Ground::Search)).unwrap() - 0.76).abs() < 0.008);
}

#[test]
fn a_wrist_camera_gives_its_part_however_it_is_pitched_and_its_unit_is_checked() {
    for eye_height in [0.6, 0.69] {
        let mut shot = Shot::new(dvec3(0.16, -0.03, eye_height), dvec3(0.04, -0.03, 0.6), 0.0, &[]);
        let mut sightings = shot.front([[-0.3, 0.3], [0.5, 0.7]], [0.0, 0.6], HandleAxis::Horizontal);
        sightings.panels[0].bbox = BBox([0.0, 0.0, 640.0, 480.0]);
        let part = shot.part(&sightings);
        assert!(DVec3::from(part.handle).distance(dvec3(0.04, 0.0, 0.6)) < 0.006 && part.yaw.abs() < 0.02, "{part:?}");
        let unposed = shot.lift(&sightings, Ground::Search).unwrap();
        assert!((unposed.parts[0].handle[0] - 0.12).abs() < 0.006, "{:?}", unposed.parts);
        shot.depth.metres.iter_mut().for_each(|z| *z *= 10.0);
        assert!(shot.lift(&sightings, Ground::Search).unwrap_err().to_string().contains("D405"));
    }
}
