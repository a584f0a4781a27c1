//! Several depth frames of one room.

use glam::{DAffine3, DVec3, Vec3, dvec3};
use leeway_shared::plan::robot::Robot;
use leeway_shared::plan::{Answer, Parked, PlanOptions, Untimed, Verdict, plan, plan_with};
use leeway_shared::scene::fuse::{Mismatch, fuse};
use leeway_shared::scene::lift::Ground;
use leeway_shared::scene::{Finding, HandleAxis, Obstacle, Part, Scene};

use super::Shot;

const STOOL: [DVec3; 2] = [dvec3(0.5, 0.7, 0.0), dvec3(0.7, 0.9, 0.6)];

fn posed(shot: &Shot) -> Scene {
    shot.lift(&shot.door(), Ground::CameraPose(shot.world_from_camera)).unwrap()
}

/// So near the handle that the door's hinge, its lower edge and the stool are outside the picture.
fn close_up() -> Scene {
    let shot = Shot::new(dvec3(0.42, 0.2, 0.76), dvec3(0.0, 0.2, 0.7), 0.0, &[]);
    let mut sightings = shot.door();
    let [left, top, right, bottom] = sightings.panels[0].bbox.0;
    sightings.panels[0].bbox.0 = [left.max(0.0), top.max(0.0), right.min(640.0), bottom.min(480.0)];
    shot.lift(&sightings, Ground::CameraPose(shot.world_from_camera)).unwrap()
}

fn points_on_stool(scene: &Scene) -> usize {
    let is_on =
        |point: DVec3| point.cmpgt(STOOL[0] - 0.03).all() && point.cmplt(STOOL[1] + 0.03).all() && point.z > 0.15;
    scene.points.iter().filter(|&&point| is_on(Vec3::from(point).into())).count()
}

fn from(scene: &Scene, earlier: &Answer) -> Answer {
    let parked = Parked::from_json(&serde_json::to_string(earlier).unwrap()).unwrap();
    // So that what was seen decides the verdict, and not the odds.
    let options = PlanOptions { min_success: 0.7, ..PlanOptions::default() };
    plan_with(Robot::panda(), scene, options, Some(&parked), &Untimed).unwrap()
}

#[test]
fn a_close_up_sharpens_the_handle_and_leaves_the_hinge_where_it_was_seen() {
    let near = close_up();
    assert!(near.parts[0].panel.left < 0.3 && near.parts[0].panel.below < 0.3);
    // From afar the handle is detected 2 cm from where it is, and the door's edges where they are.
    let shot = Shot::usual(&[]);
    let mut sightings = shot.front([[-0.25, 0.25], [0.15, 0.85]], [0.18, 0.7], HandleAxis::Vertical);
    sightings.handles[0].scale_px = [5.0; 2];
    let far = shot.lift(&sightings, Ground::CameraPose(shot.world_from_camera)).unwrap();
    for looks in [[far.clone(), near.clone()], [near, far]] {
        let both = fuse(&looks).unwrap();
        let [door] = &both.parts[..] else { panic!("{:?}", both.parts) };
        assert!(
            (door.handle[1] - 0.2).abs() < 0.003 && (door.handle[1] - door.panel.left + 0.25).abs() < 0.006,
            "{door:?}"
        );
        assert!((door.panel.below - 0.55).abs() < 0.02 && door.sigma.unwrap().radius < 0.03, "{door:?}");
    }
}

#[test]
fn an_obstacle_stays_until_a_camera_sees_through_it() {
    let mut with_stool = posed(&Shot::usual(&[STOOL]));
    with_stool.boxes.push(Obstacle { center: [0.7, -0.2, 0.25], size: [0.15, 0.15, 0.5], yaw: 0.3 });
    let before = points_on_stool(&with_stool);
    assert!(before > 300);
    let written = Scene { parts: with_stool.parts.clone(), ..Scene::default() };
    let mut dark = Shot::usual(&[]);
    dark.depth.metres.iter_mut().enumerate().filter(|(place, _)| place % 320 > 200).for_each(|(_, z)| *z = 0.0);
    for blind in [close_up(), written.clone(), posed(&dark)] {
        assert_eq!(points_on_stool(&fuse(&[with_stool.clone(), blind]).unwrap()), before);
    }
    assert_eq!(fuse(&[with_stool.clone(), close_up(), written]).unwrap().boxes.len(), 1);

    let cleared =
        fuse(&[with_stool, posed(&Shot::new(dvec3(2.2, -0.3, 1.3), dvec3(0.0, 0.2, 0.3), 0.0, &[]))]).unwrap();
    assert_eq!((points_on_stool(&cleared), cleared.boxes.len(), cleared.findings.len()), (0, 0, 0));
}

#[test]
fn floor_and_seen_space_build_up_but_not_under_what_has_come() {
    let cells = |scene: &Scene| scene.floor.free.clone().unwrap().cells;
    let [left, right] = [-1.0, 1.2].map(|y| posed(&Shot::new(dvec3(2.0, y, 1.4), dvec3(0.0, y / 2.0, 0.2), 0.0, &[])));
    let both = fuse(&[left.clone(), right.clone()]).unwrap();
    assert!(cells(&both).len() > cells(&left).len().max(cells(&right).len()) + 200);

    let under_stool = [12, 16];
    let came = fuse(&[right.clone(), posed(&Shot::usual(&[STOOL]))]).unwrap();
    assert!(cells(&right).contains(&under_stool) && !cells(&came).contains(&under_stool));

    let has_unseen_way =
        |scene: &Scene| plan(scene, PlanOptions::default()).unwrap().reason_codes.contains(&"unseen_way".into());
    assert!(has_unseen_way(&close_up()));
    assert!(!has_unseen_way(&fuse(&[left, right, close_up()]).unwrap()));
}

#[test]
fn one_cameras_views_never_shrink_the_error_that_they_share() {
    let view =
        |step: i32| posed(&Shot::new(dvec3(1.8, -0.3 + 0.05 * f64::from(step), 1.4), dvec3(0.0, 0.0, 0.4), 0.0, &[]));
    let views: Vec<Scene> = (0..10).map(view).collect();
    let one = views[5].parts[0].sigma.unwrap();
    let all = fuse(&views).unwrap().parts[0].sigma.unwrap();
    assert!((0.5..0.75).contains(&(all.up / one.up)) && all.out >= 0.007, "{all:?} of {one:?}");
}

#[test]
fn a_camera_that_moved_with_no_pose_is_found_by_its_depth_alone() {
    let unposed = |eye: DVec3| {
        Shot::new(eye, eye + dvec3(-1.9, 0.8, -1.0), 0.0, &[STOOL]).lift(&<_>::default(), Ground::Search).unwrap()
    };
    let sign = |looks: [Scene; 2]| match fuse(&looks).unwrap().findings[..] {
        [Finding::OtherFrame { scene: 1, sign }] => Some(sign),
        _ => None,
    };
    let first = dvec3(1.9, -0.8, 1.4);
    assert_eq!(sign([unposed(first), unposed(first + 0.002)]), None);
    assert_eq!(sign([unposed(first), unposed(first - DVec3::X * 0.25)]), Some(Mismatch::UnmovedCamera));

    let shot = Shot::usual(&[]);
    let wrong = DAffine3::from_translation(DVec3::X * 0.4) * shot.world_from_camera;
    let [right, wrong] =
        [shot.world_from_camera, wrong].map(|pose| shot.lift(&<_>::default(), Ground::CameraPose(pose)).unwrap());
    assert_eq!(sign([right, wrong]), Some(Mismatch::Surfaces));
}

#[test]
fn a_plan_carries_a_thinned_scene_that_a_close_up_builds_on() {
    let far = posed(&Shot::usual(&[STOOL]));
    let first = plan(&far, PlanOptions::default()).unwrap();
    let carried = first.scene.as_ref().unwrap();
    assert!(carried.points.len() < far.points.len() / 3 && points_on_stool(carried) > 50, "{}", carried.points.len());

    let second = from(&close_up(), &first);
    assert_eq!(second.verdict, Verdict::Go, "{:?} after {:?}", second.reasons, first.reasons);
    let belief = second.scene.as_ref().unwrap();
    assert!((belief.parts[0].panel.left - 0.45).abs() < 0.02 && points_on_stool(belief) > 50);
    assert_eq!(from(&close_up(), &second).scene.unwrap().parts, belief.parts);
}

#[test]
fn the_earlier_points_of_a_front_go_with_it() {
    let mut far = posed(&Shot::usual(&[]));
    let truth = Scene { parts: vec![Part { sigma: None, ..far.parts[0].clone() }], ..Scene::default() };
    // A vague look has put the door, and its points, 9 cm too near.
    let is_on_door = |&[x, y, z]: &[f32; 3]| x > -0.02 && y.abs() < 0.24 && (0.16..0.84).contains(&z);
    far.points.iter_mut().filter(|point| is_on_door(point)).for_each(|point| point[0] += 0.09);
    far.parts[0].handle[0] += 0.09;
    far.parts[0].sigma.as_mut().unwrap().out = 0.05;
    let on_door: Vec<[f32; 3]> = fuse(&[far, truth]).unwrap().points.into_iter().filter(is_on_door).collect();
    assert!(on_door.len() > 500 && on_door.iter().all(|point| point[0] < 0.03));
}
