//! The way from a starting posture to the handle, and back.

use std::f64::consts::TAU;
use std::ops::Range;

use glam::{DAffine3, DVec3};
use leeway_shared::core::message::{Explain, Skin};
use leeway_shared::core::pose::Pose;
use leeway_shared::plan::robot::{Mount, Robot};
use leeway_shared::plan::seq_ik::Cause;
use leeway_shared::plan::{Answer, Method, Obstruction, PlanOptions, PlanReason, Verdict};
use leeway_shared::scene::{Kind, Obstacle, Scene};

use super::{KINDS, assert_keeps_limits, followed, kitchen, placed, plan, plan_for, timed, tool};

const FOLDED: [f64; 7] = [0.0, -1.2, 0.0, -2.7, 0.0, 1.6, 0.785];
/// The arm lies out level, to one side.
const STRETCHED: [f64; 7] = [1.6, 1.2, 0.0, -0.6, 0.0, 1.8, 0.785];

fn starting(posture: [f64; 7]) -> PlanOptions {
    PlanOptions { start: Some(posture.into()), ..timed() }
}

/// A box by its frame and its size.
type Block = (DAffine3, DVec3);

fn block(obstacle: &Obstacle) -> Block {
    (Pose { position: obstacle.center, yaw: obstacle.yaw }.affine(), obstacle.size.into())
}

/// The part's solid, and the middle of its bar.
fn part_blocks(scene: &Scene, opened: f64) -> [Block; 2] {
    let solid = scene.parts[0].solid(opened);
    [(solid.frame, solid.size), (scene.parts[0].frame(opened), DVec3::splat(0.012))]
}

/// Between the moving links' spheres and these boxes, by trying every pair.
fn gap(base: Pose, positions: impl IntoIterator<Item = f64>, blocks: &[Block]) -> f64 {
    let links = placed(Robot::panda(), base, positions).0;
    let mut least = f64::MAX;
    for (frame, size) in blocks {
        let inverse = frame.inverse();
        for group in Robot::panda().groups.iter().filter(|group| group.link > 0) {
            for sphere in &group.spheres {
                let center = inverse.transform_point3(links[group.link].transform_point3(sphere.center.into()).into());
                least = least.min((center.abs() - size / 2.0).max(DVec3::ZERO).length() - f64::from(sphere.radius));
            }
        }
    }
    least
}

fn least_gap(answer: &Answer, times: Range<f64>, blocks: &[Block]) -> f64 {
    let moments = followed(answer.trajectory.as_ref().unwrap()).into_iter().filter(|(time, _)| times.contains(time));
    let gaps = moments.map(|(_, states)| gap(answer.plans[0].strategy.base, states.iter().map(|it| it[0]), blocks));
    gaps.reduce(f64::min).unwrap()
}

/// When and where the approach begins.
fn way_end(answer: &Answer) -> (f64, Vec<f64>) {
    let close_s = answer.execution.unwrap().close_s;
    let points = answer.trajectory.as_ref().unwrap().points.iter();
    let end = points.filter(|it| it.velocities == [0.0; 7]).rfind(|it| it.time_from_start.seconds() < close_s - 1e-6);
    end.map(|end| (end.time_from_start.seconds(), end.positions.clone())).unwrap()
}

/// The scene with one more box, for the robot that has parked by this answer.
fn with_box(scene: &Scene, parked: &Answer, obstacle: Obstacle, start: [f64; 7]) -> Answer {
    let scene = Scene { boxes: [&scene.boxes[..], &[obstacle]].concat(), ..scene.clone() };
    plan_for(Robot::panda(), &scene, starting(start), Some(&Answer { scene: None, ..parked.clone() }))
}

fn open_drawer() -> Scene {
    let mut scene = kitchen(Kind::Drawer, 0);
    scene.boxes.truncate(4);
    scene
}

#[test]
fn the_curves_go_round_a_box_on_the_straight_line_with_room_to_spare() {
    let mut count = 0;
    for seed in 0..18 {
        let scene = kitchen(KINDS[seed as usize % 3], seed);
        let parked = plan(&scene, starting(STRETCHED));
        if parked.trajectory.is_none() {
            continue;
        }
        let base = parked.plans[0].strategy.base;
        let goal = way_end(&parked).1;
        let halfway = tool(&parked, STRETCHED.iter().zip(&goal).map(|(from, to)| from.midpoint(*to)));
        let obstacle = Obstacle { center: halfway.into(), size: [0.15; 3], yaw: 0.3 };
        let answer = with_box(&scene, &parked, obstacle, STRETCHED);
        let ends = [gap(base, STRETCHED, &[block(&obstacle)]), gap(base, goal, &[block(&obstacle)])];
        if answer.plans.is_empty() || ends.iter().any(|&gap| gap < 0.06) {
            continue;
        }
        let trajectory = answer.trajectory.as_ref().unwrap_or_else(|| panic!("{seed}: {:?}", answer.reasons));
        assert_keeps_limits(Robot::panda(), trajectory);
        assert_eq!(
            (&trajectory.points[0].positions[..], trajectory.points[0].time_from_start.seconds()),
            (&STRETCHED[..], 0.0)
        );
        let way = 0.0..way_end(&answer).0;
        let others: Vec<Block> = scene.boxes.iter().map(block).chain(part_blocks(&scene, 0.0)).collect();
        assert!(least_gap(&answer, way.clone(), &[block(&obstacle)]) > 0.005, "kitchen {seed}");
        assert!(least_gap(&answer, way.clone(), &others) > 0.0, "kitchen {seed}");
        assert!(way.end < 8.0, "kitchen {seed}");
        assert_eq!(with_box(&scene, &parked, obstacle, STRETCHED).trajectory, answer.trajectory);
        count += 1;
    }
    assert!(count >= 8, "{count}");
}

#[test]
fn a_start_that_nearly_touches_a_box_leaves_it_and_one_that_touches_names_it() {
    let scene = open_drawer();
    let parked = plan(&scene, starting(STRETCHED));
    let base = parked.plans[0].strategy.base;
    let over_the_hand = |height: f64| {
        let center = tool(&parked, STRETCHED) + DVec3::Z * height;
        Obstacle { center: center.into(), size: [0.3, 0.3, 0.02], yaw: 0.0 }
    };
    let heights = (0..600).rev().map(|step| f64::from(step) * 1e-3);
    let touching =
        heights.clone().find(|&height| gap(base, STRETCHED, &[block(&over_the_hand(height))]) < 0.0).unwrap();

    let near = over_the_hand(touching + 0.003);
    let answer = with_box(&scene, &parked, near, STRETCHED);
    assert!(least_gap(&answer, 0.0..way_end(&answer).0, &[block(&near)]) > -1e-4);

    let answer = with_box(&scene, &parked, over_the_hand(touching - 0.003), STRETCHED);
    let named = PlanReason::StartCollides { cause: Cause::Obstacle, obstacle: Some(Obstruction::Box(4)) };
    assert!(answer.verdict == Verdict::LookAgain && answer.reasons.contains(&named) && answer.trajectory.is_none());
}

#[test]
fn an_arm_that_is_folded_into_itself_is_no_start() {
    let answer = plan(&open_drawer(), starting([0.0, 1.0, 0.0, -3.0, 0.0, 1.0, 0.0]));
    assert!(answer.reasons.contains(&PlanReason::StartCollides { cause: Cause::Itself, obstacle: None }), "{answer:?}");
    assert_eq!(answer.verdict, Verdict::LookAgain);
}

#[test]
fn a_wrist_that_is_tucked_just_inside_the_forearms_spheres_moves_out_and_never_farther_in() {
    let overlap = |positions: &[f64]| {
        let links = placed(Robot::panda(), Pose { position: [0.0; 3], yaw: 0.0 }, positions.to_vec()).0;
        let of_link = |link: usize| {
            let spheres = Robot::panda().groups.iter().filter(|group| group.link == link).flat_map(|it| &it.spheres);
            spheres.map(|it| (links[link].transform_point3(it.center.into()), it.radius)).collect::<Vec<_>>()
        };
        let hand = of_link(7);
        let pairs = of_link(5).into_iter().flat_map(|one| hand.iter().map(move |other| (one, other)));
        pairs.map(|((a, r), (b, s))| r + s - a.distance(*b)).fold(f32::MIN, f32::max)
    };
    let tucking = |roll: f64| (0..70).rev().map(move |step| [0.0, -0.8, 0.0, -2.0, 0.0, 0.01 * f64::from(step), roll]);
    let start = [0.0, 0.785, 1.57, 2.356].into_iter().flat_map(tucking).find(|it| overlap(it) > 0.01).unwrap();
    let trajectory = plan(&open_drawer(), starting(start)).trajectory.unwrap();
    assert!(trajectory.points[0].positions.iter().zip(start).all(|(a, b)| (a - b).abs() < 1e-6));
    let mut tucked = trajectory.points.iter().take_while(|point| point.positions[5] < 0.8);
    assert!(tucked.all(|point| overlap(&point.positions) < overlap(&start) + 1e-3));
}

/// Only the first joint moves far, and a screen stands in its way.
#[test]
fn no_way_is_no_go_even_when_no_trajectory_was_asked_for() {
    let mut scene = open_drawer();
    let parked = plan(&scene, timed());
    let base = parked.plans[0].strategy.base;
    let points = &parked.trajectory.as_ref().unwrap().points;
    let mut robot = Robot { mount: Mount::Fixed(base), ..Robot::panda().clone() };
    for (index, joint) in robot.joints.iter_mut().enumerate().skip(1) {
        let positions = || points.iter().map(|point| point.positions[index] as f32);
        joint.limits = [positions().fold(f32::MAX, f32::min) - 0.05, positions().fold(f32::MIN, f32::max) + 0.05];
    }
    let mut start: [f64; 7] = points[points.len() - 1].positions.clone().try_into().unwrap();
    let ahead = (tool(&parked, start) - DVec3::from(base.position)).truncate().to_angle();
    let turn = -2.0 * ahead.signum();
    robot.joints[0].limits = [-6.0, 6.0];
    scene.boxes.clear();
    start[0] += turn;
    let from = Answer { scene: None, ..parked.clone() };
    let solve = |scene: &Scene| {
        plan_for(&robot, scene, PlanOptions { trajectory: false, opening: Some(0.8), ..starting(start) }, Some(&from))
    };
    assert!(!solve(&scene).reasons.contains(&PlanReason::NoWay));
    let heading = ahead + turn / 2.0;
    let center = DVec3::from(base.position) + 0.8 * DVec3::new(heading.cos(), heading.sin(), 0.0);
    scene.boxes.push(Obstacle { center: center.into(), size: [1.0, 0.01, 4.0], yaw: heading });
    let answer = solve(&scene);
    assert!(
        answer.verdict == Verdict::LookAgain && answer.reasons.contains(&PlanReason::NoWay),
        "{:?}",
        answer.reasons
    );
}

#[test]
fn every_method_parks_where_the_posture_has_room() {
    let mut would_not_fit = 0;
    for (seed, method) in (0..12).zip([Method::Robust, Method::Uap, Method::Mpao].into_iter().cycle()) {
        let scene = kitchen(KINDS[seed as usize / 4], seed);
        let posture = [0.0, 1.2, 0.0, -0.6, 0.0, 1.8, 0.785];
        let blocks: Vec<Block> = scene.boxes.iter().map(block).chain(part_blocks(&scene, 0.0)).collect();
        let room =
            |answer: &Answer| answer.plans.iter().map(|it| gap(it.strategy.base, posture, &blocks)).fold(1.0, f64::min);
        let answer = plan(&scene, PlanOptions { method: Some(method), ..starting(posture) });
        if answer.trajectory.is_some() {
            assert!(room(&answer) > 0.024, "kitchen {seed}");
            would_not_fit += usize::from(room(&plan(&scene, PlanOptions { method: Some(method), ..timed() })) < 0.0);
        }
    }
    assert!(would_not_fit >= 4, "{would_not_fit}");
}

#[test]
fn the_release_backs_away_and_returns_past_the_open_part() {
    let mut returned = 0;
    for seed in 0..15 {
        let scene = kitchen(Kind::ALL[seed as usize % 5], seed);
        let answer = plan(&scene, PlanOptions { release: true, trajectory: false, ..starting(FOLDED) });
        let Some(execution) = answer.execution else { continue };
        let Some((release_s, clear_s)) = execution.release_s.zip(execution.clear_s) else {
            assert!(answer.reasons.contains(&PlanReason::NoRetreat));
            continue;
        };
        let trajectory = answer.trajectory.as_ref().unwrap();
        assert_keeps_limits(Robot::panda(), trajectory);
        let from_handle = |time: f64| {
            let point = trajectory.points.iter().find(|it| (it.time_from_start.seconds() - time).abs() < 1e-6).unwrap();
            assert_eq!(point.velocities, [0.0; 7]);
            scene.parts[0].frame(1.0).inverse().transform_point3(tool(&answer, point.positions.clone()))
        };
        assert!(from_handle(release_s).distance(DVec3::NEG_X * execution.grasp_depth) < 2e-3);
        assert!(from_handle(clear_s).x > 0.029 && from_handle(clear_s).with_x(0.0).length() < 2e-3);
        if execution.ends_at_start {
            let blocks: Vec<Block> = scene.boxes.iter().map(block).chain(part_blocks(&scene, 1.0)).collect();
            assert!(least_gap(&answer, clear_s..f64::MAX, &blocks) > 0.0, "kitchen {seed}");
            assert_eq!(trajectory.points[trajectory.points.len() - 1].positions, FOLDED);
            returned += 1;
        }
    }
    assert!(returned >= 10, "{returned}");
}

#[test]
fn a_continuous_joint_takes_the_short_way_round() {
    let mut robot = Robot::panda().clone();
    robot.joints[6].limits = [f32::NEG_INFINITY, f32::INFINITY];
    for turns in [-3.0, 0.0, 2.0] {
        let mut start = FOLDED;
        start[6] += turns * TAU;
        let answer = plan_for(&robot, &open_drawer(), starting(start), None);
        assert!((way_end(&answer).1[6] - start[6]).abs() <= TAU / 2.0);
        assert_keeps_limits(&robot, &answer.trajectory.unwrap());
    }
}

#[test]
fn a_start_is_refused_unless_it_has_each_joint_within_its_limits() {
    let refusal = |start: &[f64]| {
        let options = PlanOptions { start: Some(start.into()), ..timed() };
        leeway_shared::plan::plan(&open_drawer(), options).err().map(|error| error.sentence(Skin::Command))
    };
    assert!(refusal(&FOLDED[..6]).unwrap().starts_with("--start has 6 numbers, and takes one for each of these 7"));
    let with_elbow = |position: f64| refusal(&[0.0, -1.2, 0.0, position, 0.0, 1.6, 0.785]);
    assert!(with_elbow(0.0).unwrap().contains("`panda_joint4` at 0, outside its limits of -3.0718 to -0.0698"));
    assert!(with_elbow(f64::NAN).is_some() && with_elbow(-0.065).is_none());
}
