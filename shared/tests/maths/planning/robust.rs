use leeway_shared::core::pose::Pose;
use leeway_shared::plan::synthetic::{Sensor, partial_view};
use leeway_shared::plan::{PlanOptions, Planner, Untimed};
use leeway_shared::scene::{FreeFloor, Kind, Scene, Sigma};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use super::{KINDS, from, kitchen, plan};

#[test]
fn the_odds_with_parking_error_are_how_often_a_misparked_robot_succeeds() {
    let (mut scene, mut random) = (kitchen(Kind::LeftHinged, 1), Xoshiro256PlusPlus::seed_from_u64(2));
    scene.parts[0].sigma = None;
    let options = PlanOptions { parking_sigma: 0.12, parking_yaw_sigma: 0.1, ..PlanOptions::default() };
    let best = plan(&scene, options).plans.remove(0);
    let opened = (0..1000).filter(|_| {
        let [x, y, yaw] = [0.12, 0.12, 0.1].map(|sigma| sigma * random.sample::<f64, _>(StandardNormal));
        let (mut parked, [east, north, up]) = (best.strategy.clone(), best.strategy.base.position);
        parked.base = Pose { position: [east + x, north + y, up], yaw: parked.base.yaw + yaw };
        !from(&scene, &parked).plans.is_empty()
    });
    let happened = opened.count() as f64 / 1000.0;
    assert!(happened < 0.9 && (happened - best.success.estimate).abs() < 0.05, "{happened} {:?}", best.success);
}

#[test]
fn a_blind_grasp_lands_as_often_as_the_normal_law_says() {
    let mut scene = kitchen(Kind::Drawer, 4);
    scene.parts[0].handle_axis = leeway_shared::scene::HandleAxis::Horizontal;
    // One deviation across the bar, and two along it: 0.6827 x 0.9545.
    scene.parts[0].sigma = Some(Sigma { up: 0.014, right: 0.02, ..Sigma::default() });
    let best = plan(&scene, PlanOptions::default()).plans.remove(0);
    assert!((best.blind_success.estimate - 0.652).abs() < 0.03 && best.success.estimate > 0.95, "{best:?}");
}

#[test]
fn ties_go_to_clearance_and_joint_margin() {
    let (mut ours, mut papers) = (0.0, 0.0);
    for seed in 0..9 {
        let mut scene = kitchen(KINDS[seed as usize % 3], seed);
        scene.parts[0].sigma = None;
        let mpao = PlanOptions { method: Some(leeway_shared::plan::Method::Mpao), ..PlanOptions::default() };
        for (sum, options) in [(&mut ours, PlanOptions::default()), (&mut papers, mpao)] {
            let Some(best) = plan(&scene, options).plans.into_iter().next() else { continue };
            *sum += best.clearance / 0.1 + best.joint_margin.min(0.5) / 0.5;
        }
    }
    assert!(ours > papers + 1.0, "{ours} against {papers}");
}

#[test]
fn space_that_the_camera_saw_is_preferred() {
    let (mut random, mut unseen) = (Xoshiro256PlusPlus::seed_from_u64(3), [0.0; 2]);
    for seed in 0..9 {
        let mut view = partial_view(&kitchen(Kind::Drawer, seed), Sensor::USUAL, &mut random).unwrap();
        // Only the picture's left half counts as seen.
        view.camera.as_mut().unwrap().size[0] /= 2;
        for (sum, told) in unseen.iter_mut().zip([view.clone(), Scene { camera: None, ..view.clone() }]) {
            let best = plan(&told, PlanOptions::default()).plans.into_iter().next();
            *sum += best.map_or(0.0, |best| from(&view, &best.strategy).plans[0].unseen.unwrap());
        }
    }
    assert!(unseen[0] < 0.7 * unseen[1], "{unseen:?}");
}

#[test]
fn a_camera_that_faces_away_saw_none_of_the_sweep() {
    let mut view =
        partial_view(&kitchen(Kind::Drawer, 4), Sensor::USUAL, &mut Xoshiro256PlusPlus::seed_from_u64(3)).unwrap();
    let best = plan(&view, PlanOptions::default()).plans.remove(0);
    for row in &mut view.camera.as_mut().unwrap().world_from_camera[..3] {
        (row[0], row[2]) = (-row[0], -row[2]);
    }
    assert!(best.unseen.unwrap() < 0.2, "{:?}", best.unseen);
    assert_eq!(from(&view, &best.strategy).plans[0].unseen, Some(1.0));
}

#[test]
fn a_plain_photos_obstacles_are_wrong_with_its_part() {
    let (mut scene, mut random) = (kitchen(Kind::Drawer, 4), Xoshiro256PlusPlus::seed_from_u64(4));
    scene.boxes.truncate(2);
    scene.parts[0].sigma = Some(Sigma { out: 0.15, right: 0.1, yaw: 0.25, ..Sigma::default() });
    let measured = plan(&scene, PlanOptions::default()).plans.remove(0);
    scene.camera = partial_view(&scene, Sensor::USUAL, &mut random).unwrap().camera;
    scene.floor.free = Some(FreeFloor { cell: 0.05, cells: Vec::new() });
    assert!(scene.is_plain_photo());
    let best = plan(&scene, PlanOptions::default()).plans.remove(0);
    let opened = (0..1000).filter(|_| {
        let mut truth = Scene { parts: vec![scene.parts[0].draw(&mut random)], ..scene.clone() };
        let moved = truth.parts[0].closed().then(scene.parts[0].closed().inverse());
        for solid in &mut truth.boxes {
            Pose { position: solid.center, yaw: solid.yaw } =
                moved.then(Pose { position: solid.center, yaw: solid.yaw });
        }
        !from(&truth, &best.strategy).plans.is_empty()
    });
    let (happened, stated) = (opened.count() as f64 / 1000.0, best.success.estimate);
    assert!((happened - stated).abs() < 0.05 && stated > measured.success.estimate + 0.1, "{happened} {stated}");
}

#[test]
fn a_planner_that_has_planned_before_answers_a_new_sigma_as_a_fresh_one_does() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(5);
    let view = partial_view(&kitchen(Kind::LeftHinged, 1), Sensor::USUAL, &mut random).unwrap();
    let mut too_long = kitchen(Kind::Drawer, 4);
    too_long.parts[0].travel = 1.8;
    for (mut scene, is_partial) in [(view, false), (too_long, true)] {
        let used = Planner::new(&scene, PlanOptions::default()).unwrap();
        let before = used.plan(&Untimed);
        scene.parts[0].sigma = Some(Sigma { out: 0.015, right: 0.01, up: 0.005, yaw: 0.03, ..Sigma::default() });
        let again = used.with_sigma(scene.parts[0].sigma).unwrap().plan(&Untimed);
        assert_eq!(again, Planner::new(&scene, PlanOptions::default()).unwrap().plan(&Untimed));
        assert!(again != before && again.partial.is_some() == is_partial);
    }
}
