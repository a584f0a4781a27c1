//! The grasp of a handle whose shape was measured.

use leeway_shared::plan::robot::Robot;
use leeway_shared::plan::{Answer, Method, PlanOptions, Verdict};
use leeway_shared::scene::{HandleAxis, HandleShape, Kind, Part, Scene, Sigma};
use statrs::distribution::{ContinuousCDF, Normal};

use super::{from, kitchen, plan};

fn drawer(handle_shape: Option<HandleShape>, sigma: Option<Sigma>) -> Scene {
    let mut scene = kitchen(Kind::Drawer, 4);
    scene.boxes.truncate(2);
    scene.parts[0] = Part { handle_shape, sigma, handle_axis: HandleAxis::Horizontal, ..scene.parts[0].clone() };
    scene
}

fn first(scene: &Scene) -> Answer {
    plan(scene, PlanOptions::default())
}

#[test]
fn the_room_along_a_handle_is_its_length_and_a_knob_has_little_more_than_the_pads() {
    let pad = Robot::panda().gripper.unwrap().finger_width;
    let sigma = Some(Sigma { right: 0.03, ..Sigma::default() });
    let strategy = first(&drawer(None, sigma)).plans.remove(0).strategy;
    let shapes = [HandleShape::Knob { diameter: 0.03 }, HandleShape::bar(0.05), HandleShape::bar(0.16)];
    for (shape, length) in shapes.into_iter().zip([0.009, 0.05, 0.16]) {
        let opens = from(&drawer(Some(shape), sigma), &strategy).plans[0].opens.estimate;
        let expected = 2.0 * Normal::new(0.0, 0.03).unwrap().cdf((length + pad) / 2.0) - 1.0;
        assert!((opens - expected).abs() < 0.03, "{shape:?}: {opens} for {expected}");
    }
}

#[test]
fn a_knob_that_is_wider_than_the_fingers_open_is_not_go() {
    let verdict = |diameter| {
        let answer = first(&drawer(Some(HandleShape::Knob { diameter }), None));
        (answer.verdict, answer.reason_codes.last().unwrap().clone())
    };
    assert_eq!(verdict(0.035), (Verdict::Go, "park_and_look".into()));
    assert_eq!(verdict(0.082), (Verdict::LookAgain, "gripper_does_not_fit".into()));
}

#[test]
fn a_handle_close_to_its_front_is_taken_less_deep_and_less_often() {
    let with = |standoff: f64| {
        let mut scene =
            drawer(Some(HandleShape::Knob { diameter: 0.03 }), Some(Sigma { out: 0.015, ..Sigma::default() }));
        scene.parts[0].handle[0] += standoff - scene.parts[0].standoff;
        scene.parts[0].standoff = standoff;
        let answer =
            plan(&scene, PlanOptions { trajectory: true, method: Some(Method::Mpao), ..PlanOptions::default() });
        (answer.execution.expect(&answer.reason).grasp_depth, answer.plans[0].opens.estimate)
    };
    let [close, far] = [0.02, 0.04].map(with);
    assert!(close.0 < far.0 && close.1 < far.1 - 0.03, "{close:?} {far:?}");
}

#[test]
fn a_standoff_that_is_measured_too_small_for_the_fingers_may_be_an_error() {
    let verdict = |out: f64| {
        let mut scene = drawer(Some(HandleShape::bar(0.1)), Some(Sigma { out, ..Sigma::default() }));
        (scene.parts[0].handle[0], scene.parts[0].standoff) = (0.012, 0.012);
        first(&scene).verdict
    };
    assert_eq!([0.001, 0.005].map(verdict), [Verdict::Infeasible, Verdict::LookAgain]);
}

#[test]
fn a_long_bar_beside_the_handle_narrows_the_fingers_where_a_knob_does_not() {
    let opening = |shape: HandleShape| {
        let mut scene = drawer(None, None);
        let [x, y, z] = scene.parts[0].handle;
        scene.parts.push(Part { handle: [x, y + 0.32, z - 0.05], handle_shape: Some(shape), ..scene.parts[0].clone() });
        plan(&scene, PlanOptions { trajectory: true, ..PlanOptions::default() }).execution.unwrap().finger_opening
    };
    assert!(opening(HandleShape::bar(0.7)) < 0.04 && opening(HandleShape::Knob { diameter: 0.03 }) == 0.04);
}
