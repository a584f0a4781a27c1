//! The grasp, and the chance that a plan opens its part.

use leeway_shared::plan::robot::{Gripper, Robot};
use leeway_shared::plan::{Answer, Parked, PlanOptions, Untimed, Verdict, plan_with};
use leeway_shared::scene::{Obstacle, Panel, Part, Scene, Sigma};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use serde_json::json;

fn cupboard(kind: &str, sigma: Option<Sigma>) -> Scene {
    let (axis, panel) = match kind {
        "drawer" => ("horizontal", json!({"left": 0.3, "right": 0.3, "below": 0.1, "above": 0.1})),
        _ => ("vertical", json!({"left": 0.03, "right": 0.4, "below": 0.5, "above": 0.1})),
    };
    let part =
        json!({"kind": kind, "handle": [0.04, 0, 0.65], "yaw": 0, "handle_axis": axis, "panel": panel, "sigma": sigma});
    serde_json::from_value(json!({"parts": [part], "boxes": [{"center": [-0.33, 0, 0.44], "size": [0.6, 4, 0.88]}]}))
        .unwrap()
}

/// The answer for a robot that has parked by an exact plan which carries no scene, so that this look is the only one.
fn last_look(robot: &Robot, scene: &Scene) -> Answer {
    let exact = Scene { parts: vec![Part { sigma: None, ..scene.parts[0].clone() }], ..scene.clone() };
    let first = plan_with(robot, &exact, PlanOptions::default(), None, &Untimed).unwrap();
    let parked = Parked::from(first.plans[0].strategy.clone());
    plan_with(robot, scene, PlanOptions { trajectory: true, ..PlanOptions::default() }, Some(&parked), &Untimed)
        .unwrap()
}

fn opens(answer: &Answer) -> f64 {
    answer.plans[0].opens.estimate
}

#[test]
fn after_the_last_look_the_grasp_lands_as_often_as_the_normal_law_says() {
    // The window is 37 mm to each side across the bar, and 59 mm along it. One deviation and two: 0.6827 x 0.9545.
    let answer =
        last_look(Robot::panda(), &cupboard("drawer", Some(Sigma { up: 0.037, right: 0.0295, ..Sigma::default() })));
    assert!((opens(&answer) - 0.652).abs() < 0.03 && answer.plans[0].success.estimate > 0.95, "{:?}", answer.plans[0]);
    assert_eq!(answer.verdict, Verdict::LookAgain);
    assert_eq!(answer.execution.unwrap().finger_opening, 0.04);
}

#[test]
fn before_it_a_look_with_half_the_error_is_assumed() {
    // The two looks together have 1 / sqrt(5) of the first's deviation, which makes the window two deviations wide.
    let scene = cupboard("drawer", Some(Sigma { up: 0.0185 * 5.0_f64.sqrt(), ..Sigma::default() }));
    let answer = super::plan(&scene, PlanOptions::default());
    assert!((opens(&answer) - 0.9545).abs() < 0.015, "{:?}", answer.plans[0].opens);
}

#[test]
fn the_hand_goes_deeper_for_an_uncertain_distance_and_not_into_the_front() {
    let depth = |standoff: f64, out: f64| {
        let mut scene = cupboard("drawer", Some(Sigma { out, ..Sigma::default() }));
        (scene.parts[0].standoff, scene.parts[0].handle[0]) = (standoff, standoff);
        let answer = last_look(Robot::panda(), &scene);
        (answer.execution.unwrap().grasp_depth, opens(&answer))
    };
    assert_eq!(depth(0.04, 0.0), (0.0, 1.0));
    // From 9 mm too far to 34 mm too near. Aimed at its middle, that is two deviations to each side.
    let (deep, chance) = depth(0.04, 0.01075);
    assert!((deep - 0.0125).abs() < 1e-6 && (chance - 0.9545).abs() < 0.02, "{deep} {chance}");
    let (shallow, less) = depth(0.022, 0.01075);
    assert!(shallow < 0.004 && less < chance - 0.15, "{shallow} {less}");
}

#[test]
fn the_grippers_own_opening_sets_the_odds() {
    let scene = cupboard("drawer", Some(Sigma { up: 0.017, ..Sigma::default() }));
    let with = |opening: f64| {
        let gripper = Robot::panda().gripper.map(|gripper| Gripper { opening, ..gripper });
        last_look(&Robot { gripper, ..Robot::panda().clone() }, &scene)
    };
    // One deviation to each side, and three.
    assert!((opens(&with(0.02)) - 0.6827).abs() < 0.03 && opens(&with(0.054)) > 0.99);
    let too_narrow = with(0.002);
    assert_eq!((opens(&too_narrow), too_narrow.verdict), (0.0, Verdict::LookAgain));
}

/// The least and the greatest y that the open fingers' outer faces reach as they close.
fn fingers(answer: &Answer) -> [f64; 2] {
    let execution = answer.execution.unwrap();
    let seconds = |time: leeway_shared::plan::Duration| f64::from(time.sec) + 1e-9 * f64::from(time.nanosec);
    let points = &answer.trajectory.as_ref().unwrap().points;
    let at = points.iter().rfind(|point| seconds(point.time_from_start) <= execution.close_s + 1e-6).unwrap();
    let joints: Vec<f32> = at.positions.iter().map(|&position| position as f32).collect();
    let hand = super::world_from_base(&answer.plans[0]) * super::posture(&joints).base_from_hand;
    [-1.0, 1.0].map(|side| f64::from(hand.translation.y) + side * (execution.finger_opening + 0.017))
}

#[test]
fn the_fingers_keep_clear_of_a_double_doors_other_handle_and_open_wide_on_the_free_side() {
    let sigma = Sigma { out: 0.002, right: 0.011, up: 0.004, ..Sigma::default() };
    let alone = cupboard("right_hinged", Some(sigma));
    let mut with_part = alone.clone();
    with_part.parts.push(Part { handle: [0.04, -0.06, 0.65], sigma: None, ..alone.parts[0].clone() });
    let mut with_box = alone.clone();
    with_box.boxes.push(Obstacle { center: [0.02, -0.062, 0.65], size: [0.052, 0.012, 0.1], yaw: 0.0 });
    assert!(fingers(&last_look(Robot::panda(), &alone))[0] < -0.056);
    for scene in [with_part, with_box] {
        let answer = last_look(Robot::panda(), &scene);
        let [left, right] = fingers(&answer);
        assert!(left > -0.055 && right > 0.04 && answer.verdict == Verdict::Go, "{left} {right} {:?}", answer.reasons);
    }
}

#[test]
fn a_handle_with_no_room_for_a_finger_beside_it_is_not_go() {
    let mut scene = cupboard("right_hinged", None);
    scene.parts.push(Part { handle: [0.04, -0.024, 0.65], ..scene.parts[0].clone() });
    let answer = last_look(Robot::panda(), &scene);
    assert!(opens(&answer) < 0.5 && answer.reason_codes.contains(&"crowded_handle".into()), "{:?}", answer.reasons);
}

#[test]
fn the_hand_is_softer_across_the_pull_for_a_less_certain_hinge() {
    let stiffness = |radius: f64| {
        let scene = cupboard("right_hinged", Some(Sigma { radius, ..Sigma::default() }));
        last_look(Robot::panda(), &scene).execution.unwrap().stiffness.translation
    };
    let ([sure, _, pull], [unsure, ..], [vague, ..]) = (stiffness(0.002), stiffness(0.02), stiffness(0.2));
    assert!(pull > sure && sure > unsure && unsure > vague && vague >= 150.0);
}

#[test]
fn the_first_plans_odds_are_the_mean_of_those_after_the_second_look() {
    let sigma = Sigma { out: 0.012, right: 0.035, up: 0.035, yaw: 0.05, radius: 0.03, dof: Some(4.0) };
    let half = Sigma { out: 0.006, right: 0.0175, up: 0.0175, yaw: 0.025, radius: 0.015, dof: Some(4.0) };
    // With no boxes, no drawn front can lie within one.
    let scene = Scene { boxes: Vec::new(), ..cupboard("right_hinged", Some(sigma)) };
    let first = super::plan(&scene, PlanOptions::default());
    let parked = Parked::from_answer(&first).unwrap();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(5);
    let after = (0..60).map(|_| {
        let truth = Part { sigma: Some(half), ..scene.parts[0].draw(&mut random) };
        let second = Scene { parts: vec![Part { sigma: Some(half), ..truth.draw(&mut random) }], ..scene.clone() };
        super::from_parked(&second, &parked).plans.first().map_or(0.0, |plan| plan.opens.estimate)
    });
    let mean = after.sum::<f64>() / 60.0;
    assert!(opens(&first) < 0.93 && (opens(&first) - mean).abs() < 0.05, "{} {mean}", opens(&first));
}

#[test]
fn a_part_round_the_corner_is_an_obstacle_and_one_of_the_same_run_is_not() {
    let mut scene = cupboard("drawer", None);
    let own = scene.parts[0].clone();
    scene.parts.push(Part { handle: [0.04, 0.0, 0.45], ..own.clone() });
    assert_eq!(super::plan(&scene, PlanOptions::default()).verdict, Verdict::Go);
    // Its bar begins 0.194 m out, and stands 2 cm into the drawer's way.
    let panel = Panel { left: 0.1, right: 0.1, ..own.panel };
    scene.parts.push(Part { handle: [0.25, 0.28, 0.65], yaw: -std::f64::consts::FRAC_PI_2, panel, ..own });
    let answer = super::plan(&scene, PlanOptions::default());
    assert_eq!((&answer.reason_codes[0][..], answer.can_open), ("part_blocked", Some(0.6)), "{}", answer.reason);
    assert!(answer.reason.contains("at (0.25, 0.30, 0.65)"), "{}", answer.reason);
}

#[test]
fn a_measured_handle_close_by_leaves_the_first_plan_the_odds_of_the_last() {
    let sigma = Sigma { out: 0.004, right: 0.004, up: 0.004, ..Sigma::default() };
    let mut scene = cupboard("right_hinged", Some(sigma));
    scene.parts.push(Part { handle: [0.04, -0.065, 0.65], ..scene.parts[0].clone() });
    scene.points = (0..6).map(|step| [0.046, -0.065, 0.6 + 0.02 * step as f32]).collect();
    assert!(opens(&super::plan(&scene, PlanOptions::default())) > 0.97);

    let mut scene = cupboard("right_hinged", Some(Sigma { out: 4e-4, right: 4e-4, ..Sigma::default() }));
    scene.boxes.push(Obstacle { center: [0.023, -0.051, 0.65], size: [0.046, 0.012, 0.112], yaw: 0.0 });
    assert!(opens(&super::plan(&scene, PlanOptions::default())) > 0.9);
}
