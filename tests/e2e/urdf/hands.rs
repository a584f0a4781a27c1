//! The gripper and the tool frame, found from the hand's shape.

use glam::DVec3;
use serde_json::{Value, json};

use super::toy::{
    Joint, ORIGIN, PALM_END, Toy, X, Y, Z, block, collision, finger, is_covered, joint_names, link, mimicking,
};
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
fn a_tool_point_that_is_not_between_the_fingers_is_refused() {
    let toy = Toy::new(&plain());
    assert_eq!(toy.prepared(&["--tool", "0.13,0,0,0,1.5708,0"])["gripper"]["tip"], 0.02);
    for tool in ["0.3,0,0,0,1.5708,0", "0.14,0,0.05,0,1.5708,0", "0.14,0,0"] {
        toy.prepare(&["--tool", tool]).refused(1, "isn't between this robot's fingers");
        toy.prepare(&["--tool", tool, "--gripper", "0.04,0.04,0.01,0.02,0.01"]).refused(1, "--tool 0.141,0,0,");
    }
}

#[test]
fn the_closed_gap_is_stated_and_fingers_that_stay_open_are_refused() {
    let closing_to = |each: &str| {
        Toy::new(&plain().replace("lower=\"0\" upper=\"0.04\"", &format!("lower=\"{each}\" upper=\"0.04\"")))
            .prepare(&[])
    };
    assert!(closing_to("0.002").out.contains("close to a gap of 4 mm\n"));
    assert!(closing_to("0.01").out.contains("20 mm, so they hold a 12 mm bar only with pads"));
    closing_to("0.02").refused(1, "closed fingers are 40 mm apart");
}

#[test]
fn flags_that_contradict_the_files_fingers_are_refused() {
    let toy = Toy::new(&plain());
    toy.prepare(&["--gripper", "0.08,0.04,0.01,0.02,0.01"]).refused(1, "each finger's");
    assert_eq!(toy.prepared(&["--gripper", "0.03,0.04,0.01,0.02,0.01"])["gripper"]["opening"], 0.03);
    toy.prepare(&["--hold", "near_joint=0"]).refused(1, "finger of the working hand");
    toy.prepare(&["--tip", "near"]).refused(1, "--tip hand");
}

#[test]
fn suction_cups_are_no_fingers_by_their_shape_or_their_name() {
    let pair = |name: &str, shape: &str| {
        let one = |side: &str, y: f64| link(&format!("{name}_{side}"), "hand", [0.125, y, 0.0], Joint::Fixed, shape);
        Toy::new(&with_hand(&palm(), &(one("a", 0.03) + &one("b", -0.03))))
    };
    let cup = collision(r#"<cylinder radius="0.012" length="0.05"/>"#, ORIGIN);
    let prong = block([0.05, 0.01, 0.02], ORIGIN);
    assert!(pair("end", &cup.replace("<origin", r#"<origin rpy="0 1.5707963 0""#)).prepared(&[])["gripper"].is_null());
    assert!(pair("suction", &prong).prepared(&[])["gripper"].is_null());
    assert!(pair("end", &prong).prepare(&[]).out.contains("assumed to close"));
}

#[test]
fn whatever_the_palm_carries_in_a_bars_way_limits_the_depth() {
    let gripper = |length: f64| {
        let shape = block([length, 0.01, 0.01], [length / 2.0, 0.0, 0.0]);
        let probe = link("probe", "hand", [PALM_END, 0.0, 0.04], Joint::Fixed, &shape);
        Toy::new(&(plain() + &probe)).prepared(&[])["gripper"].clone()
    };
    assert_eq!(gripper(0.02)["depth"], 0.021);
    assert!(gripper(0.08).is_null());
}

#[test]
fn a_link_that_is_only_drawn_counts_unless_it_is_a_marker_or_cannot_be_read() {
    let with = |name: &str, shape: String| {
        let drawn = link(name, "hand", [0.05, 0.0, 0.1], Joint::Fixed, &shape.replace("collision>", "visual>"));
        Toy::new(&(plain() + &drawn)).prepared(&[])
    };
    let bare = Toy::new(&plain()).prepared(&[]);
    let camera = with("camera", block([0.04; 3], ORIGIN));
    // The last link's z is the hand's x, and its x is the hand's -z.
    assert!(is_covered(&camera, 6, [-0.12, 0.0, 0.05]) && !is_covered(&bare, 6, [-0.12, 0.0, 0.05]));
    assert!(with("optical_frame", block([0.04; 3], ORIGIN)) == bare);
    assert!(with("camera", collision(r#"<mesh filename="gone.glb"/>"#, ORIGIN)) == bare);
}
