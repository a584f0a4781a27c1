//! The gripper and the tool frame, found from the hand's shape.

use glam::DVec3;
use serde_json::{Value, json};

use super::toy::{Joint, ORIGIN, PALM_END, Toy, X, Y, Z, block, finger, is_covered, joint_names, link, mimicking};
use super::toy::{palm, plain, sliding_fingers, tool, with_hand};
use crate::support::{items, number};

#[track_caller]
fn assert_grips(robot: &Value, at: [f64; 3], out: [f64; 3], across: [f64; 3], opening: f64) {
    let tool = tool(robot);
    assert_eq!(joint_names(robot).len(), 6);
    assert!(tool.translation.distance(at.into()) < 2e-3, "{tool}");
    assert!(tool.z_axis.dot(out.into()) > 0.9999 && tool.y_axis.dot(across.into()).abs() > 0.9999, "{tool}");
    assert!((number(&robot["gripper"]["opening"]) - opening).abs() < 2e-3, "{}", robot["gripper"]);
}

#[test]
fn sliding_fingers_are_measured_and_commanded_whatever_the_links_are_called() {
    let toy = Toy::new(&plain().replace("hand", "gripper"));
    let robot = toy.prepared(&[]);
    assert_grips(&robot, [0.141, 0.0, 0.0], X, Y, 0.04);
    let lengths =
        json!({"opening": 0.04, "depth": 0.041, "tip": 0.009, "finger_width": 0.02, "finger_thickness": 0.01});
    assert_eq!(robot["gripper"], lengths);
    let answer = toy.plan(&[]);
    assert_eq!(answer["verdict"], "go", "{}", answer["reason"]);
    assert_eq!(items(&answer["trajectory"]["joint_names"]).len(), 6);
    for joint in ["near_joint", "far_joint"] {
        let open = number(&answer["finger_joints"]["open"][joint]);
        assert!((open - number(&answer["execution"]["finger_opening"])).abs() < 1e-4);
        assert_eq!(answer["finger_joints"]["closed"][joint], 0.0);
    }
}

#[test]
fn fixed_fingers_give_the_axes_by_the_gap_between_them() {
    let prong =
        |name: &str, z: f64| link(name, "hand", [0.13, 0.0, z], Joint::Fixed, &block([0.06, 0.02, 0.01], ORIGIN));
    let cube = block([0.1, 0.1, 0.1], [0.05, 0.0, 0.0]);
    let robot = Toy::new(&with_hand(&cube, &(prong("a", 0.035) + &prong("b", -0.035)))).prepared(&[]);
    assert_grips(&robot, [0.151, 0.0, 0.0], X, Z, 0.03);
}

#[test]
fn a_linkage_keeps_its_pads_parallel_and_has_one_joint_to_command() {
    let side = |name: &str, side: f64| {
        let crank = link(
            name,
            "hand",
            [PALM_END, 0.005 * side, 0.0],
            Joint::Turns([0.0, 0.0, side], [0.0, 0.6]),
            &finger(side, 0.06),
        );
        let joint = Joint::Turns([0.0, 0.0, side], [-0.6, 0.0]);
        let pad = link(&format!("{name}_pad"), name, [0.06, 0.0, 0.0], joint, &finger(side, 0.04));
        (if side > 0.0 { crank } else { mimicking(&crank, "a", 1.0) }) + &mimicking(&pad, "a", -1.0)
    };
    let robot = Toy::new(&with_hand(&palm(), &(side("a", 1.0) + &side("b", -1.0)))).prepared(&[]);
    // The open pads draw back by 0.06 (1 - cos 0.6), so the tool point lies that much deeper.
    assert_grips(&robot, [0.2 - 0.019, 0.0, 0.0], X, Y, 0.005 + 0.06 * 0.6_f64.sin());
    assert_eq!(robot["description"]["fingers"]["joints"], json!(["a_joint"]));
}

#[test]
fn a_lone_jaw_is_told_from_a_wrist_by_what_it_closes_on() {
    let anvil = block([0.08, 0.01, 0.02], [PALM_END + 0.04, -0.025, 0.0]);
    let last = link("last", "hand", [PALM_END, -0.02, 0.0], Joint::Slides(Y, [0.0, 0.06]), &finger(1.0, 0.08));
    let robot = Toy::new(&with_hand(&(palm() + &anvil), &last)).prepared(&[]);
    assert_grips(&robot, [0.171, 0.0, 0.0], X, Y, 0.02);
    let robot = Toy::new(&with_hand(&palm(), &last)).prepared(&[]);
    assert_eq!((joint_names(&robot).len(), &robot["gripper"]), (7, &Value::Null));
}

#[test]
fn fingers_with_no_range_are_given_a_small_one_and_the_user_is_told() {
    let one = |name: &str, side: f64| {
        link(name, "hand", [PALM_END, 0.01 * side, 0.0], Joint::Turns(Z, [0.0; 2]), &finger(side, 0.1))
    };
    let toy = Toy::new(&with_hand(&palm(), &(one("a", 1.0) + &one("b", -1.0))));
    assert!(toy.prepare(&[]).out.contains("no range, so a small one is assumed"));
    assert!((0.03..0.04).contains(&number(&toy.prepared(&[])["gripper"]["opening"])));
}

#[test]
fn a_bare_flange_is_not_go_until_its_gripper_is_described() {
    let toy = Toy::new(&with_hand(&palm(), ""));
    let bare = toy.plan(&[]);
    assert_eq!((&bare["verdict"], &bare["reason_codes"][0]), (&json!("look_again"), &json!("no_gripper")));
    assert!(bare["reason"].as_str().unwrap().contains("--gripper and --tool"));
    assert!(tool(&toy.prepared(&[])).z_axis.dot(DVec3::X) > 0.9999);

    let gripper = ["--gripper", "0.04,0.04,0.01,0.02,0.01"];
    toy.prepare(&gripper).refused(1, "give --tool too");
    toy.prepare(&["--gripper", "40,40,10,20,10"]).refused(2, "metres");
    let tool = ["--tool", "0.22,0,0,0,1.5708,0"];
    assert_eq!(toy.plan(&tool)["verdict"], "look_again");
    let flags = [gripper, tool].concat();
    assert_eq!(toy.plan(&flags)["verdict"], "go");
    // The last link's z is the hand's x. These are on a fingertip, and on the gripper's body.
    let robot = toy.prepared(&flags);
    assert!(is_covered(&robot, 6, [0.0, 0.03, 0.23]) && is_covered(&robot, 6, [0.0, 0.05, 0.15]));
}

#[test]
fn fingers_that_the_palm_passes_are_no_gripper_and_the_tool_is_at_the_hands_end() {
    let robot = Toy::new(&with_hand(&block([0.5, 0.03, 0.03], [0.3, 0.0, 0.0]), &sliding_fingers(""))).prepared(&[]);
    assert!(robot["gripper"].is_null());
    assert!(tool(&robot).translation.distance(DVec3::X * 0.541) < 1e-3 && tool(&robot).z_axis.x > 0.9999);
}

#[test]
fn a_tool_point_that_is_not_between_the_fingers_is_not_go() {
    let toy = Toy::new(&plain());
    assert_eq!(toy.prepared(&["--tool", "0.13,0,0,0,1.5708,0"])["gripper"]["tip"], 0.02);
    for tool in ["0.3,0,0,0,1.5708,0", "0.14,0,0.05,0,1.5708,0", "0.14,0,0"] {
        assert!(toy.prepared(&["--tool", tool])["gripper"].is_null(), "{tool}");
    }
}
