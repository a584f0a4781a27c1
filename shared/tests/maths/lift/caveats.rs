//! Frames whose calibration or unit is wrong, and frames that don't show the part's way.

use glam::dvec3;
use leeway_shared::core::message::{Explain, Skin};
use leeway_shared::plan::robot::Robot;
use leeway_shared::plan::{Answer, Parked, PlanOptions, Untimed, Verdict, plan_with};
use leeway_shared::report::robot::word_answer;
use leeway_shared::scene::lift::{DepthImage, Ground, Intrinsics, Rig, Sightings, corrected, lift, outline};
use leeway_shared::scene::{Finding, HandleAxis, Kind, Scene};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{COLOR, DEPTH, RIG, Shot};

fn drawer(shot: &Shot) -> Sightings {
    shot.front([[-0.25, 0.25], [0.4, 0.62]], [0.0, 0.51], HandleAxis::Horizontal)
}

fn scene(shot: &Shot) -> Scene {
    let mut scene = shot.lift(&drawer(shot), Ground::CameraPose(shot.world_from_camera)).unwrap();
    // So that only the part's way is in doubt.
    (scene.floor.free, scene.parts[0].kind_source) = (None, Default::default());
    scene
}

fn plan(scene: &Scene) -> Answer {
    word_answer(leeway_shared::plan::plan(scene, PlanOptions::default()).unwrap(), Skin::Command)
}

fn from(scene: &Scene, earlier: &Answer) -> Answer {
    // One look leaves the grasp under the usual bar, and these tests are of what was seen.
    let options = PlanOptions { min_success: 0.7, ..PlanOptions::default() };
    let parked = Parked::from_answer(earlier).unwrap();
    word_answer(
        plan_with(Robot::panda(), scene, options, Some(&Parked { scene: None, ..parked }), &Untimed).unwrap(),
        Skin::Command,
    )
}

#[track_caller]
fn assert_looks_again(answer: &Answer, cause: &str) {
    assert!(answer.verdict == Verdict::LookAgain && answer.reason.contains(cause), "{}", answer.reason);
}

#[test]
fn a_wrong_focal_length_is_measured_and_outlasts_a_correction() {
    let shot = Shot::usual(&[]);
    let with = |wrong: f64| {
        let [color, depth] = [COLOR, DEPTH].map(|[fx, fy, cx, cy]| Intrinsics([fx * wrong, fy * wrong, cx, cy]));
        lift(&drawer(&shot), None, &shot.depth, &Rig { color, depth: Some(depth), ..RIG }, &Ground::Search, None)
    };
    assert!([0.97, 1.0, 1.03].iter().all(|&wrong| with(wrong).unwrap().findings.is_empty()));
    for wrong in [0.7, 0.8, 1.25, 1.4] {
        let findings = with(wrong).unwrap().findings;
        let is_right = |factor: f64| (factor * wrong - 1.0).abs() < 0.04;
        assert!(matches!(findings[..], [Finding::WrongFocalLength { factor }] if is_right(factor)), "{findings:?}");
    }
    let wrong = with(0.8).unwrap();
    let dragged = corrected(&wrong, 0, &outline(&wrong, 0).unwrap()).unwrap();
    assert_looks_again(&plan(&dragged), "--intrinsics");
}

#[test]
fn a_principal_point_far_from_the_middle_needs_the_flag() {
    let shot = Shot::usual(&[]);
    let with = |rig: Rig| lift(&Sightings::default(), None, &shot.depth, &rig, &Ground::Search, None).map(drop);
    for [cx, cy] in [[399.5, 299.5], [423.5, 239.5], [319.5, 179.5], [287.5, 215.5]] {
        let color = Rig { color: Intrinsics([520.0, 520.0, cx, cy]), ..RIG };
        let depth = Rig { depth: Some(Intrinsics([290.0, 290.0, cx / 2.0, cy / 2.0])), ..RIG };
        for (rig, flag) in [(color, "--intrinsics"), (depth, "--depth-intrinsics")] {
            let why = with(rig).unwrap_err().sentence(Skin::Command);
            assert!(why.starts_with(flag) && why.contains("--off-center"), "{why}");
            assert_eq!(with(Rig { off_center: true, ..rig }), Ok(()));
        }
    }
    assert_eq!(with(Rig { color: Intrinsics([520.0, 520.0, 331.0, 258.0]), ..RIG }), Ok(()));
}

#[test]
fn depth_in_another_unit_is_refused_and_a_high_or_a_near_camera_is_not() {
    let with = |shot: &Shot, unit: f32, ground: Ground| {
        let depth = DepthImage { metres: shot.depth.metres.iter().map(|z| z * unit).collect(), ..shot.depth.clone() };
        let (mut sightings, other) =
            (shot.door(), shot.front([[0.3, 0.8], [0.15, 0.85]], [0.35, 0.7], HandleAxis::Vertical));
        sightings.handles.extend(other.handles);
        sightings.panels.extend(other.panels);
        lift(&sightings, None, &depth, &RIG, &ground, None).map(drop)
    };
    let usual = Shot::usual(&[]);
    let low = Shot::new(dvec3(1.3, 0.2, 0.5), dvec3(0.0, 0.2, 0.4), 0.0, &[]);
    for (shot, unit, ground) in [
        (&usual, 3.0, Ground::Search),
        (&usual, 3.0, Ground::CameraHeight(1.4)),
        (&usual, 3.0, Ground::CameraHeight(4.2)),
        (&usual, 3.0, Ground::CameraPose(usual.world_from_camera)),
        (&usual, 0.1, Ground::Search),
        (&usual, 0.25, Ground::CameraHeight(1.4)),
        (&low, 4.0, Ground::Search),
    ] {
        let result = with(shot, unit, ground);
        assert!(
            result.as_ref().is_err_and(|why| why.sentence(Skin::Command).contains("--depth-scale")),
            "{unit} {ground:?}: {result:?}"
        );
    }
    let high = Shot::new(dvec3(2.5, 0.0, 2.8), dvec3(0.0, 0.0, 0.4), 0.0, &[]);
    assert_eq!([&usual, &low, &high].map(|shot| with(shot, 1.0, Ground::Search)), [Ok(()), Ok(()), Ok(())]);
    let wrist = Shot::new(dvec3(0.2, 0.0, 0.6), dvec3(0.0, 0.0, 0.58), 0.0, &[]);
    assert!(wrist.lift(&Sightings::default(), Ground::Search).is_ok());
}

#[test]
fn a_hole_in_the_depth_counts_where_an_oven_or_a_flap_swings() {
    let clear = Shot::usual(&[]);
    let mut dark = Shot::usual(&[[dvec3(0.15, -0.1, 0.52), dvec3(0.3, 0.1, 0.68)]]);
    let readings = dark.depth.metres.iter_mut().zip(&clear.depth.metres);
    readings.filter(|(z, all)| **z < **all - 0.03).for_each(|(z, _)| *z = 0.0);
    for (kind, height) in [(Kind::BottomHinged, 0.8), (Kind::TopHinged, 0.47)] {
        let is_unseen = |shot: &Shot| {
            let front = shot.front([[-0.25, 0.25], [0.42, 0.85]], [0.0, height], HandleAxis::Horizontal);
            let ground = Ground::CameraPose(shot.world_from_camera);
            let scene = lift(&front, None, &shot.depth, &RIG, &ground, Some(kind)).unwrap();
            plan(&scene).reason_codes.contains(&"unseen_way".into())
        };
        assert_eq!([&clear, &dark].map(is_unseen), [false, true], "{kind:?}");
    }
}

#[test]
fn the_radius_takes_the_error_of_the_edge_that_is_the_hinge() {
    // A low table hides the front's bottom edge.
    let shot = Shot::usual(&[[dvec3(0.3, -0.6, 0.0), dvec3(0.5, 0.5, 0.66)]]);
    let front = shot.front([[-0.25, 0.25], [0.42, 0.85]], [0.0, 0.78], HandleAxis::Horizontal);
    let [bottom, top] = [Kind::BottomHinged, Kind::TopHinged].map(|kind| {
        let scene = lift(&front, None, &shot.depth, &RIG, &Ground::CameraPose(shot.world_from_camera), Some(kind));
        scene.unwrap().parts[0].sigma.unwrap().radius
    });
    assert!(bottom > 0.07 && top < 0.03, "{bottom} {top}");
}

#[test]
fn go_needs_the_parts_way_seen() {
    let clear = Shot::usual(&[]);
    let first = plan(&scene(&clear));
    assert_eq!(first.verdict, Verdict::Go, "{}", first.reason);

    let (mut speckled, mut random) = (Shot::usual(&[]), Xoshiro256PlusPlus::seed_from_u64(2));
    speckled.depth.metres.iter_mut().filter(|_| random.random_bool(0.15)).for_each(|z| *z = 0.0);
    assert_eq!(plan(&scene(&speckled)).verdict, Verdict::Go);

    let mut dark = Shot::usual(&[[dvec3(0.15, -0.1, 0.35), dvec3(0.3, 0.1, 0.5)]]);
    dark.depth
        .metres
        .iter_mut()
        .zip(&clear.depth.metres)
        .filter(|(z, all)| **z < **all - 0.03)
        .for_each(|(z, _)| *z = 0.0);
    let dark = scene(&dark);
    assert_looks_again(&plan(&dark), "hole");
    assert_looks_again(&from(&dark, &first), "hole");
    assert_eq!(plan(&Scene { seen_depth: None, ..dark }).verdict, Verdict::Go, "a scene that keeps no depth");

    let hidden = scene(&Shot::usual(&[[dvec3(1.3, -0.7, 1.0), dvec3(1.32, -0.55, 1.08)]]));
    assert_looks_again(&plan(&hidden), "hides");
    let near = scene(&Shot::new(dvec3(0.55, 0.0, 0.7), dvec3(0.0, 0.0, 0.5), 0.0, &[]));
    assert_looks_again(&plan(&near), "outside the picture");
    for second in [hidden, near] {
        let answer = from(&second, &first);
        assert_eq!(answer.verdict, Verdict::Go, "{}", answer.reason);
    }
}
