//! Parts whose kind is unsettled, estimates too rough to rule a part out, and plain photos.

use glam::{DVec3, Vec3};
use leeway_shared::plan::robot::Robot;
use leeway_shared::plan::synthetic::{Sensor, partial_view};
use leeway_shared::plan::{Answer, Parked, PlanOptions, Verdict};
use leeway_shared::scene::fuse::fuse;
use leeway_shared::scene::{
    FloorSource, Kind, KindProbabilities, KindSource, NoteCode, Obstacle, Panel, Part, Scene, Sigma,
};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::{from, from_parked, plan};

const SHARP: Sigma = Sigma { out: 0.003, right: 0.006, up: 0.006, yaw: 0.015, radius: 0.01, dof: Some(4.0) };

/// A run of units with a tall front, whose handle is at its top and right of its middle.
fn unit() -> Scene {
    let mut scene = Scene::from_json(
        r#"{"parts": [{"kind": "drawer", "handle": [0.04, 0, 0.72], "yaw": 0, "handle_axis": "horizontal",
                       "panel": {"left": 0.35, "right": 0.15, "below": 0.3, "above": 0.08}}],
            "boxes": [{"center": [-0.33, 0, 0.44], "size": [0.62, 4, 0.88]}]}"#,
    )
    .unwrap();
    scene.parts[0].sigma = Some(SHARP);
    scene
}

fn with_kinds(mut scene: Scene, weights: [f64; 5], source: KindSource) -> Scene {
    let probabilities = KindProbabilities::from_weights(weights);
    let part = &mut scene.parts[0];
    (part.kind, part.kind_source, part.kind_probabilities) = (probabilities.likeliest(), source, Some(probabilities));
    scene
}

fn drawer_or_door() -> Scene {
    with_kinds(unit(), [0.55, 0.4, 0.0, 0.05, 0.0], KindSource::Ambiguous)
}

fn given(scene: &Scene, kind: Kind) -> Scene {
    Scene { parts: vec![Part { kind, kind_source: KindSource::Given, ..scene.parts[0].clone() }], ..scene.clone() }
}

fn first(scene: &Scene) -> Answer {
    plan(scene, PlanOptions::default())
}

fn after(earlier: &Answer, scene: &Scene) -> Answer {
    from_parked(scene, &Parked::from_json(&serde_json::to_string(earlier).unwrap()).unwrap())
}

#[track_caller]
fn assert_is(answer: &Answer, verdict: Verdict, code: &str) {
    assert!(answer.verdict == verdict && answer.reason_codes.iter().any(|it| it == code), "{}", answer.reason);
}

#[test]
fn one_strategy_serves_both_likely_kinds_and_a_second_look_may_settle_either() {
    let scene = drawer_or_door();
    let answer = first(&scene);
    assert_is(&answer, Verdict::LookAgain, "look_at_edge");
    assert!(answer.reason.contains("55% likely") && answer.reason.contains("left edge"), "{}", answer.reason);
    assert_eq!(answer.kinds.iter().map(|it| it.kind).collect::<Vec<_>>(), [Kind::Drawer, Kind::LeftHinged]);
    for likely in &answer.kinds {
        let plan = likely.plan.as_ref().unwrap();
        assert!(likely.shares_strategy && plan.opens.estimate > 0.9, "{likely:?}");
        assert_eq!(from(&given(&scene, likely.kind), &answer.plans[0].strategy).plans[0].joints, plan.joints);

        let mut nearer =
            with_kinds(unit(), Kind::ALL.map(|it| if it == likely.kind { 99.0 } else { 1.0 }), KindSource::Inferred);
        nearer.parts[0].handle[1] += 0.001;
        let second = after(&answer, &nearer);
        assert!(second.verdict == Verdict::Go && second.part.kind == likely.kind, "{}", second.reason);
    }
    let still_unsure = after(&answer, &scene);
    assert!(still_unsure.verdict == Verdict::LookAgain && still_unsure.kinds.iter().all(|it| it.shares_strategy));
    let settled = plan(&scene, PlanOptions { kind: Some(Kind::LeftHinged), ..PlanOptions::default() });
    assert!(settled.verdict == Verdict::Go && settled.kinds.is_empty(), "{}", settled.reason);
}

#[test]
fn the_signs_of_a_kind_are_what_its_motion_shows() {
    let mut scene = with_kinds(unit(), [1.0; 5], KindSource::Ambiguous);
    (scene.parts[0].yaw, scene.parts[0].sigma, scene.boxes) = (2.0, None, Vec::new());
    let answer = first(&scene);
    assert_eq!(answer.kinds.len(), 5);
    for likely in answer.kinds {
        let part = Part { kind: likely.kind, ..scene.parts[0].clone() };
        let shares = (0..10_000).map(|step| f64::from(step) / 1e4);
        let mut frames = shares.map(|opened| part.frame(opened));
        let pulled = frames.find(|it| it.translation.distance(part.handle.into()) >= likely.signs.pull).unwrap();
        let motion = pulled * part.frame(0.0).inverse();
        let turn = motion.to_scale_rotation_translation().1.to_scaled_axis();
        assert!(turn.distance(likely.signs.turn.into()) < 3e-3, "{turn} {likely:?}");
        assert_eq!(likely.signs.hinge.is_some(), likely.kind != Kind::Drawer);
        for end in likely.signs.hinge.into_iter().flatten().map(DVec3::from) {
            assert!(motion.transform_point3(end).distance(end) < 1e-5);
            assert!(part.corners().iter().any(|&corner| part.frame(0.0).transform_point3(corner).distance(end) < 1e-5));
        }
    }
}

#[test]
fn a_part_that_another_likely_kind_would_open_is_not_infeasible() {
    // A post that the door's edge would hit, beside the drawer's way.
    let mut scene = with_kinds(unit(), [0.3, 0.7, 0.0, 0.0, 0.0], KindSource::Ambiguous);
    scene.parts[0].travel = 0.2;
    scene.boxes.push(Obstacle { center: [0.36, -0.28, 0.25], size: [0.05, 0.05, 0.5], yaw: 0.0 });
    assert_is(&first(&given(&scene, Kind::LeftHinged)), Verdict::Infeasible, "part_blocked");
    for has_probabilities in [true, false] {
        scene.parts[0].kind_probabilities = scene.parts[0].kind_probabilities.filter(|_| has_probabilities);
        let answer = first(&scene);
        assert_is(&answer, Verdict::LookAgain, "opens_as_other_kind");
        assert!(answer.plans.is_empty() && answer.tentative.as_ref().unwrap().part.kind == Kind::Drawer);
        assert_is(&after(&answer, &given(&scene, Kind::Drawer)), Verdict::Go, "follow_joints");
    }
}

#[test]
fn infeasible_needs_the_part_shut_over_the_likely_range_of_its_errors() {
    let with = |change: &dyn Fn(&mut Scene), sigma: Option<Sigma>| {
        let mut scene = unit();
        change(&mut scene);
        scene.parts[0].sigma = sigma;
        first(&scene)
    };
    let too_high = |scene: &mut Scene| scene.parts[0].handle[2] = 2.6;
    let grazed = |scene: &mut Scene| scene.points = vec![[0.2, 0.08, 0.6]];
    let in_cloud = |scene: &mut Scene| {
        let grid = (-40..40).flat_map(|y| (5..44).map(move |z| [0.12, 0.02 * y as f32, 0.02 * z as f32]));
        scene.points = grid.collect();
    };
    let cases = [
        (&too_high as &dyn Fn(&mut Scene), Sigma { up: 0.5, ..SHARP }),
        (&grazed, Sigma { right: 0.04, ..SHARP }),
        (&in_cloud, Sigma { out: 0.05, ..SHARP }),
    ];
    for (change, rough) in cases {
        assert_eq!(with(change, Some(SHARP)).verdict, Verdict::Infeasible);
        let answer = with(change, Some(rough));
        assert_is(&answer, Verdict::LookAgain, "too_rough");
        let tentative = answer.tentative.unwrap();
        assert!(answer.plans.is_empty() && !answer.reason.contains("can't be opened"), "{}", answer.reason);
        assert!(tentative.plan.success.estimate < 0.5, "{:?}", tentative.plan.success);
    }
    let buried = |scene: &mut Scene| scene.parts[0].handle[0] = -0.15;
    assert_is(&with(&buried, Some(SHARP)), Verdict::LookAgain, "too_rough");
    assert_eq!(with(&buried, None).verdict, Verdict::Infeasible);

    // The floor's height explains a handle out of reach, and not an obstacle in the way.
    let floorless = |change: &dyn Fn(&mut Scene)| {
        let both = |scene: &mut Scene| {
            change(scene);
            scene.floor.source = FloorSource::Unknown;
        };
        with(&both, Some(SHARP)).verdict
    };
    assert_eq!([floorless(&too_high), floorless(&grazed)], [Verdict::LookAgain, Verdict::Infeasible]);
}

/// A depth frame of three drawers in a row, and a photo from the same place whose distances are all `scale` times too large.
fn frame_and_photo(scale: f64) -> [Scene; 2] {
    let mut room = unit();
    let panel = Panel { left: 0.25, right: 0.25, below: 0.1, above: 0.08 };
    room.parts = [0.0, -0.52, 0.52].map(|y| Part { handle: [0.04, y, 0.72], panel, ..room.parts[0].clone() }).into();
    let frame = partial_view(&room, Sensor::USUAL, &mut Xoshiro256PlusPlus::seed_from_u64(3)).unwrap();
    let eye = frame.camera.unwrap().pose().translation;
    let scaled = |place: DVec3| eye + (place - eye) * scale;
    let mut photo = frame.clone();
    photo.points.iter_mut().for_each(|point| *point = scaled(Vec3::from(*point).into()).as_vec3().into());
    for part in &mut photo.parts {
        part.handle = scaled(part.handle.into()).into();
        part.sigma = Some(Sigma { out: 0.14, right: 0.05, up: 0.05, yaw: 0.05, radius: 0.03, dof: Some(4.0) });
        part.shared_sigma = Some(Sigma { out: 0.13, right: 0.045, up: 0.047, ..Sigma::default() });
    }
    photo.floor.free.as_mut().unwrap().cells.clear();
    photo.note_codes = vec![NoteCode::ObstaclesAssumed];
    [frame, photo]
}

#[test]
fn a_photo_gives_a_place_to_park_and_a_depth_frame_replaces_its_scale_and_its_obstacles() {
    for scale in [0.91, 1.09] {
        let [frame, mut photo] = frame_and_photo(scale);
        let ghost = Part { handle: [0.5, 0.2, 0.3], ..photo.parts[0].clone() };
        photo.parts.push(ghost);
        let answer = first(&photo);
        assert_is(&answer, Verdict::LookAgain, "photo_only");
        assert!(answer.plans[0].success.estimate > 0.6 && answer.plans[0].opens.high < 0.5, "{}", answer.reason);

        let second = after(&answer, &frame);
        assert_is(&second, Verdict::Go, "follow_joints");
        let belief = second.scene.unwrap();
        assert!(DVec3::from(belief.parts[0].handle).distance(frame.parts[0].handle.into()) < 0.002);
        assert!(
            (belief.parts[0].panel.left - 0.25).abs() < 0.002 && belief.parts.len() == 3 && !belief.is_plain_photo()
        );
        for scenes in [[photo.clone(), frame.clone()], [frame.clone(), photo.clone()]] {
            let both = fuse(&scenes).unwrap();
            assert!(both.findings.is_empty() && !both.is_plain_photo() && both.floor == frame.floor);
            assert_eq!(both.points.len(), frame.points.len());
        }
        let photos = fuse(&[frame_and_photo(1.0)[1].clone(), photo.clone()]).unwrap();
        assert!(photos.is_plain_photo() && photos.points.len() == photo.points.len());
    }
}

#[test]
fn a_photo_is_neither_go_nor_infeasible() {
    let [_, mut photo] = frame_and_photo(1.0);
    photo.parts[0].sigma = None;
    let answer = first(&photo);
    let base = answer.plans[0].strategy.base;
    let [x, y, z] = base.position;
    let options = PlanOptions { parked: Some([x, y, z, base.yaw]), ..PlanOptions::default() };
    let parked = Parked::from_answer(&answer);
    let again = leeway_shared::plan::plan_with(Robot::panda(), &photo, options, parked.as_ref(), &super::Untimed);
    assert_is(&again.unwrap(), Verdict::LookAgain, "photo_only");
    photo.parts[0].handle[2] = 3.0;
    assert_is(&first(&photo), Verdict::LookAgain, "too_rough");
}
