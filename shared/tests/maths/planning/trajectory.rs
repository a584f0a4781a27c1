//! Trajectories, followed as a controller follows them and measured with no help from the planner's own checks.

mod way;

use glam::{Affine3A, DVec3, Vec3};
use leeway_shared::core::pose::Pose;
use leeway_shared::plan::robot::{Controller, Drive, Footprint, Mount, Robot, Wheels};
use leeway_shared::plan::{Answer, JointTrajectory, Method, Parked, PlanOptions, Point, Untimed, plan_with};
use leeway_shared::scene::{Kind, Scene};

use super::{KINDS, kitchen, plan};

/// One joint's position, velocity and acceleration.
type State = [f64; 3];

/// Every joint at 20 moments of each span, by ros2_control's cubics and then by its quintics.
fn followed(trajectory: &JointTrajectory) -> Vec<(f64, Vec<State>)> {
    let mut moments = Vec::new();
    for is_quintic in [false, true] {
        for pair in trajectory.points.windows(2) {
            let began = pair[0].time_from_start.seconds();
            let span = pair[1].time_from_start.seconds() - began;
            assert!(span > 0.0);
            for t in (0..20).map(|step| span * f64::from(step) / 19.0) {
                let state = |joint: usize| {
                    let terms = polynomial(&pair[0], &pair[1], joint, span, is_quintic);
                    terms.iter().rfold([0.0; 3], |[p, v, a], next| [p * t + next, v * t + p, a * t + 2.0 * v])
                };
                moments.push((began + t, (0..trajectory.joint_names.len()).map(state).collect()));
            }
        }
    }
    moments
}

fn polynomial(from: &Point, to: &Point, joint: usize, t: f64, is_quintic: bool) -> Vec<f64> {
    let [(p, v, a), (q, w, b)] =
        [from, to].map(|it| (it.positions[joint], it.velocities[joint], it.accelerations[joint]));
    let d = q - p;
    if !is_quintic {
        return vec![p, v, (3.0 * d - (2.0 * v + w) * t) / t.powi(2), ((v + w) * t - 2.0 * d) / t.powi(3)];
    }
    let third = (20.0 * d - (12.0 * v + 8.0 * w) * t - (3.0 * a - b) * t * t) / (2.0 * t.powi(3));
    let fourth = (-30.0 * d + (16.0 * v + 14.0 * w) * t + (3.0 * a - 2.0 * b) * t * t) / (2.0 * t.powi(4));
    let fifth = (12.0 * d - 6.0 * (v + w) * t - (a - b) * t * t) / (2.0 * t.powi(5));
    vec![p, v, a / 2.0, third, fourth, fifth]
}

#[track_caller]
fn assert_keeps_limits(robot: &Robot, trajectory: &JointTrajectory) {
    for (time, states) in followed(trajectory) {
        for (&[position, velocity, acceleration], joint) in states.iter().zip(&robot.joints) {
            let [lower, upper] = joint.limits.map(f64::from);
            assert!((lower - 1e-6..upper + 1e-6).contains(&position), "{} at {time}", joint.name);
            assert!(velocity.abs() < f64::from(joint.velocity), "{} at {time}", joint.name);
            assert!(acceleration.abs() < f64::from(joint.acceleration), "{} at {time}", joint.name);
        }
    }
}

/// The links' frames in the scene, and the tool point.
fn placed(robot: &Robot, base: Pose, positions: impl IntoIterator<Item = f64>) -> (Vec<Affine3A>, DVec3) {
    let posture = robot.posture(&robot.with_arm(positions.into_iter().map(|at| at as f32)));
    let base = base.affine().as_affine3a();
    let tool = (base * posture.base_from_hand).transform_point3(Vec3::Z * robot.tool_offset);
    (posture.base_from_link.iter().map(|&link| base * link).collect(), tool.as_dvec3())
}

fn tool(answer: &Answer, positions: impl IntoIterator<Item = f64>) -> DVec3 {
    placed(Robot::panda(), answer.plans[0].strategy.base, positions).1
}

fn timed() -> PlanOptions {
    PlanOptions { trajectory: true, ..PlanOptions::default() }
}

fn plan_for(robot: &Robot, scene: &Scene, options: PlanOptions, from: Option<&Answer>) -> Answer {
    plan_with(robot, scene, options, from.and_then(Parked::from_answer).as_ref(), &Untimed).unwrap()
}

#[test]
fn the_hand_comes_straight_in_rests_while_it_closes_and_follows_the_handle() {
    let mut count = 0;
    for seed in 0..15 {
        let scene = kitchen(Kind::ALL[seed as usize % 5], seed);
        let answer = plan(&scene, timed());
        let (Some(trajectory), Some(execution)) = (&answer.trajectory, &answer.execution) else { continue };
        assert_keeps_limits(Robot::panda(), trajectory);
        let part = &scene.parts[0];
        let grasp = DVec3::NEG_X * execution.grasp_depth;
        let pull: Vec<DVec3> =
            (0..=800).map(|step| part.frame(f64::from(step) / 800.0).transform_point3(grasp)).collect();
        let points = &trajectory.points;
        assert!(points[0].time_from_start.seconds() >= 2.0);
        assert!(tool(&answer, points[points.len() - 37].positions.clone()).distance(pull[0]) < 2e-3);
        assert!(tool(&answer, points[points.len() - 1].positions.clone()).distance(pull[800]) < 2e-3);
        let closed_from_scene = part.closed().inverse().affine();
        let first = closed_from_scene.transform_point3(tool(&answer, points[0].positions.clone()));
        assert!(first.x - grasp.x > 0.098, "kitchen {seed}");
        for (time, states) in followed(trajectory) {
            let at = tool(&answer, states.iter().map(|state| state[0]));
            if time < execution.close_s {
                assert!((closed_from_scene.transform_point3(at) - first).with_x(0.0).length() < 3e-3, "kitchen {seed}");
            } else if time < execution.close_s + 0.999 {
                assert!(states.iter().all(|state| state[1].abs() < 1e-6));
            } else if time > points[points.len() - 37].time_from_start.seconds() {
                assert!(pull.iter().any(|place| place.distance(at) < 3e-3), "kitchen {seed}");
            }
        }
        assert!(points[points.len() - 1].time_from_start.seconds() - execution.close_s < 9.0);
        count += 1;
    }
    assert!(count >= 12, "{count}");
}

/// `mpao` parks with no room to spare, so a second look often puts the arm next to a singularity, where joints race.
#[test]
fn a_door_that_a_second_look_has_moved_keeps_even_a_weak_arms_accelerations() {
    let mut weak = Robot::panda().clone();
    weak.joints.iter_mut().for_each(|joint| joint.acceleration /= 30.0);
    let mut count = 0;
    for (seed, robot) in (0..40).zip([Robot::panda(), &weak].into_iter().cycle()) {
        let first = kitchen(KINDS[1 + seed as usize / 2 % 2], seed);
        let parked = plan_for(robot, &first, PlanOptions { method: Some(Method::Mpao), ..timed() }, None);
        let second = Scene { parts: vec![first.parts[0].shifted([0.5, -0.5, 0.5, 0.5, 0.5])], ..first };
        let answer = (!parked.plans.is_empty()).then(|| plan_for(robot, &second, timed(), Some(&parked)));
        if let Some(trajectory) = answer.and_then(|answer| answer.trajectory) {
            assert_keeps_limits(robot, &trajectory);
            count += 1;
        }
    }
    assert!(count >= 20, "{count}");
}

#[test]
fn a_grasp_that_is_out_of_reach_at_its_full_depth_is_made_shallower() {
    let mut scene = kitchen(Kind::Drawer, 0);
    let parked = plan(&scene, timed());
    let full = parked.execution.unwrap().grasp_depth;
    let alone = Parked::from(parked.plans[0].strategy.clone());
    // The drawer moves away until the arm can't reach its handle.
    let answers = std::iter::repeat_with(|| {
        scene.parts[0].handle[0] -= 0.002;
        scene.boxes.clear();
        plan_with(Robot::panda(), &scene, timed(), Some(&alone), &Untimed).unwrap()
    });
    let depths: Vec<f64> =
        answers.take_while(|it| !it.plans.is_empty()).filter_map(|it| Some(it.execution?.grasp_depth)).collect();
    assert!(full > 0.005 && depths[0] > 0.005 && depths[depths.len() - 1] < depths[0] / 2.0 + 1e-9, "{depths:?}");
}

#[test]
fn each_controller_gets_its_own_joints_on_the_same_clock() {
    let scene = kitchen(Kind::Drawer, 0);
    assert!(plan(&scene, timed()).controllers.is_none());
    let mut robot = Robot::panda().clone();
    let names: Vec<String> = robot.joints.iter().map(|joint| joint.name.clone()).collect();
    robot.described.controllers = [("torso", &names[..1]), ("arm", &names[1..])]
        .map(|(name, joints)| Controller { name: name.into(), joints: joints.into() })
        .into();
    let answer = plan_for(&robot, &scene, timed(), None);
    let [torso, arm] = &answer.controllers.unwrap()[..] else { panic!("there are two") };
    assert_eq!((&torso.name[..], &arm.trajectory.joint_names[..]), ("torso", &names[1..]));
    let join = |(first, rest): (&Point, &Point)| Point {
        positions: [&first.positions[..], &rest.positions].concat(),
        velocities: [&first.velocities[..], &rest.velocities].concat(),
        accelerations: [&first.accelerations[..], &rest.accelerations].concat(),
        ..rest.clone()
    };
    let joined: Vec<Point> = torso.trajectory.points.iter().zip(&arm.trajectory.points).map(join).collect();
    assert_eq!(joined, answer.trajectory.unwrap().points);
}

#[test]
fn a_moving_base_has_a_pose_and_a_velocity_at_every_point_that_keep_the_hand_on_the_handle() {
    let footprint = Footprint::around([(glam::Vec2::ZERO, 0.15)]);
    let wheels = Wheels { drive: Drive::Differential, height: 0.4, center: [0.0; 2], forward: 0.0, footprint };
    let robot = Robot { mount: Mount::Wheeled(wheels), name: Some("wheeled".into()), ..Robot::panda().clone() };
    let mut scene = kitchen(Kind::Drawer, 0);
    scene.boxes.truncate(4);
    // No arm pulls so far from where it stands.
    scene.parts[0].travel = 1.3;
    let answer = plan_for(&robot, &scene, PlanOptions { method: Some(Method::Mpao), ..timed() }, None);
    let (points, bases) = (answer.trajectory.unwrap().points, answer.base_trajectory.unwrap());
    let depth = answer.execution.unwrap().grasp_depth;
    assert_eq!(points.len(), bases.len());
    assert!(bases[0].base.affine().abs_diff_eq(answer.plans[0].strategy.base.affine(), 1e-5));
    for (row, (point, base)) in points.iter().zip(&bases).skip(points.len() - 37).enumerate() {
        let handle = scene.parts[0].frame(row as f64 / 36.0).transform_point3(DVec3::NEG_X * depth);
        assert!(placed(&robot, base.base, point.positions.clone()).1.distance(handle) < 3e-3);
        assert_eq!(point.time_from_start, base.time_from_start);
    }
    let mut driven = DVec3::ZERO;
    for pair in bases.windows(2) {
        let seconds = pair[1].time_from_start.seconds() - pair[0].time_from_start.seconds();
        driven += DVec3::from(pair[0].velocity).midpoint(pair[1].velocity.into()) * seconds;
    }
    let moved = bases[0].base.inverse().then(bases[bases.len() - 1].base);
    assert!(driven.length() > 0.1 && driven.distance(DVec3::from(moved.position).with_z(moved.yaw)) < 0.02, "{driven}");
}
