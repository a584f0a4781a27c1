//! Telescopes, two arms, links that follow the arm, held joints and the SRDF.

use serde_json::{Value, json};

use super::toy::{Joint, ORIGIN, Toy, X, Y, Z, arm, block, is_covered, joint_names, link, mimicking, root, spheres};
use crate::support::{items, number, numbers};

/// A lift, a boom of so many nested tubes that points along -y, a wrist and two fingers.
fn boom(stages: u8) -> Toy {
    let mut text = root("cart", &block([0.3, 0.3, 0.14], [0.0, 0.0, 0.09]));
    text += &link(
        "s0",
        "cart",
        [0.0, 0.0, 0.28],
        Joint::Slides(Z, [0.0, 0.8]),
        &block([0.09, 0.22, 0.09], [0.0, -0.09, 0.0]),
    );
    for stage in 1..=stages {
        let side = 0.08 - 0.01 * f64::from(stage);
        let joint = Joint::Slides([0.0, -1.0, 0.0], [0.0, 0.6 / f64::from(stages)]);
        let tube = block([side, 0.22, side], [0.0, -0.1, 0.0]);
        text += &link(&format!("s{stage}"), &format!("s{}", stage - 1), [0.0, -0.005, 0.0], joint, &tube);
    }
    let cube = block([0.03; 3], ORIGIN);
    text += &link("pan", &format!("s{stages}"), [0.0, -0.25, 0.0], Joint::Turns(Z, [-1.8, 1.8]), &cube);
    text += &link("tilt", "pan", [0.0, -0.05, 0.0], Joint::Turns(X, [-1.0, 1.0]), &cube);
    text += &link("twist", "tilt", [0.0, -0.05, 0.0], Joint::Turns(Y, [-2.0, 2.0]), &cube);
    for (name, side) in [("a", 1.0), ("b", -1.0)] {
        let pad = block([0.01, 0.08, 0.02], [0.005 * side, -0.04, 0.0]);
        text += &link(name, "twist", [0.0, -0.02, 0.0], Joint::Slides([side, 0.0, 0.0], [0.0, 0.04]), &pad);
    }
    Toy::new(&text)
}

fn twins() -> Toy {
    let stand = root("stand", &block([0.25, 0.25, 0.2], [0.0, 0.0, 0.1]));
    let torso = link("torso", "stand", [0.0, 0.0, 0.3], Joint::Slides(Z, [0.0, 0.3]), &block([0.12, 0.6, 0.1], ORIGIN));
    let head = link("head", "torso", [0.0, 0.0, 0.15], Joint::Turns(Z, [-1.0, 2.0]), &block([0.1; 3], [0.1, 0.0, 0.0]));
    Toy::new(
        &(stand
            + &torso
            + &head
            + &arm("port_", "torso", [0.0, 0.25, 0.05])
            + &arm("star_", "torso", [0.0, -0.25, 0.05])),
    )
}

#[test]
fn a_sideways_boom_plans_and_its_nested_tubes_extend_equally() {
    for stages in [1, 4] {
        for mount in [["--column", "0.17,0,0"], ["--mount", "0.95,0,0,-1.570796"]] {
            let answer = boom(stages).plan(&mount);
            assert_eq!(
                items(&answer["trajectory"]["joint_names"]).len(),
                usize::from(stages) + 4,
                "{}",
                answer["reason"]
            );
            for point in items(&answer["trajectory"]["points"]) {
                let tubes = &numbers(&point["positions"])[1..=usize::from(stages)];
                assert!(tubes.iter().all(|tube| (tube - tubes[0]).abs() < 1e-4), "{tubes:?}");
            }
        }
    }
}

#[test]
fn of_two_arms_one_is_asked_for_and_the_other_is_folded_and_stated() {
    let toy = twins();
    toy.prepare(&[]).refused(1, "--arm left (which ends at `port_hand`) or --arm right (which ends at `star_hand`)");
    toy.prepare(&["--arm", "hand"]).refused(1, "`hand` names no one arm");
    for name in ["left", "port_elbow_joint"] {
        assert_eq!(joint_names(&toy.prepared(&["--arm", name]))[..2], ["torso_joint", "port_waist_joint"]);
    }
    let robot = toy.prepared(&["--arm", "right"]);
    // Stretched out, the idle arm would reach 1.1 m from the torso's axis.
    let farthest =
        spheres(&robot, 1).iter().map(|(center, radius)| center.truncate().length() + radius).fold(0.0, f64::max);
    assert!(farthest < 0.5, "{farthest}");
    let controllers = &robot["description"]["controllers"];
    assert_eq!(
        (&controllers[0], items(&controllers[1]["joints"]).len()),
        (&json!({"name": "torso", "joints": ["torso_joint"]}), 6)
    );

    let answer = toy.plan(&["--arm", "right"]);
    assert_eq!(answer["verdict"], "go", "{}", answer["reason"]);
    assert_eq!(answer["held"], robot["description"]["held"]);
    assert!(answer["held"]["head_joint"] == 0.0 && number(&answer["held"]["port_elbow_joint"]).is_finite());
}

#[test]
fn a_held_joint_leaves_the_chain_and_puts_its_shapes_where_it_is_held() {
    let toy = twins();
    let hold = |what: &str| toy.prepare(&["--arm", "left", "--hold", what]);
    let robot = toy.prepared(&[
        "--arm",
        "left",
        "--hold",
        "torso_joint=0.2,head_joint=1.5708",
        "--hold",
        "star_upper_joint=-1.5",
    ]);
    assert_eq!(joint_names(&robot).len(), 6);
    assert_eq!(robot["description"]["held"]["star_upper_joint"], -1.5);
    assert!(is_covered(&robot, 0, [0.0, 0.15, 0.7]) && !is_covered(&robot, 0, [0.15, 0.0, 0.7]));
    hold("torso_joint=20").refused(1, "only from 0 to 0.3");
    hold("neck=0").refused(1, "it takes torso_joint, head_joint");
    hold("head_joint=up").refused(2, "a number");
    hold("folded").refused(1, "--srdf");
}

#[test]
fn a_link_that_mimics_the_arm_off_its_chain_is_covered_wherever_it_goes() {
    let stand = root("stand", &block([0.2, 0.2, 0.2], [0.0, 0.0, 0.1]));
    let lift = link("lift", "stand", [0.0, 0.0, 0.25], Joint::Slides(Z, [0.0, 0.4]), &block([0.1; 3], ORIGIN));
    let camera = link("camera", "stand", [-0.3, 0.0, 0.6], Joint::Slides(Z, [0.0, 1.0]), &block([0.06; 3], ORIGIN));
    let toy = Toy::new(&(stand + &lift + &arm("", "lift", [0.0, 0.0, 0.05]) + &mimicking(&camera, "lift", 0.5)));
    let robot = toy.prepared(&[]);
    assert_eq!(joint_names(&robot).len(), 7);
    assert!((0..=26).all(|step| is_covered(&robot, 0, [-0.33, 0.03, 0.57 + 0.01 * f64::from(step)])));
    assert!(!is_covered(&robot, 0, [-0.3, 0.0, 0.95]));
    assert_eq!(toy.plan(&[])["verdict"], "go");
}

#[test]
fn an_srdf_gives_groups_postures_and_pairs_that_need_no_check() {
    let toy = twins();
    let text = r#"<robot name="toy">
        <group name="all"><group name="reach"/><group name="spine"/></group>
        <group name="reach"><chain base_link="torso" tip_link="port_hand"/></group>
        <group name="spine"><joint name="torso_joint"/><joint name="gone"/></group>
        <group_state name="aside" group="all"><joint name="head_joint" value="0.7"/><joint name="port_waist_joint" value="1"/>
          <joint name="port_upper_joint" value="-1"/><joint name="port_elbow_joint" value="2"/><joint name="port_wrist_joint" value="0.5"/></group_state>
        <disable_collisions link1="stand" link2="port_forearm" reason="Never"/></robot>"#;
    let srdf = toy.scratch.write("toy.srdf", text);
    let checks_forearm = |robot: &Value| {
        let link = |group: &Value| &robot["groups"][number(group) as usize]["link"];
        items(&robot["pairs"]).iter().any(|pair| link(&pair[0]) == 0 && link(&pair[1]) == 5)
    };
    let robot = toy.prepared(&["--srdf", &srdf, "--arm", "all", "--hold", "aside"]);
    let described = &robot["description"];
    assert_eq!(joint_names(&robot).len(), 7);
    assert_eq!([&described["controllers"][0]["name"], &described["controllers"][1]["name"]], ["spine", "reach"]);
    assert_eq!(described["postures"], json!([{"name": "aside", "positions": [0.0, 1.0, -1.0, 2.0, 0.0, 0.5, 0.0]}]));
    assert_eq!(described["held"]["head_joint"], 0.7);
    assert!(!checks_forearm(&robot) && checks_forearm(&toy.prepared(&["--arm", "left"])));
    assert_eq!(toy.prepared(&["--srdf", &srdf, "--arm", "reach"])["description"]["held"]["torso_joint"], 0.0);

    toy.prepare(&["--srdf", &toy.urdf]).refused(1, "not an SRDF");
    let other = toy.scratch.write("other.srdf", r#"<robot><group name="g"><joint name="gone"/></group></robot>"#);
    toy.prepare(&["--srdf", &other]).refused(1, "names none of this robot's");
}

#[test]
fn an_idle_arm_is_not_held_in_the_body_or_under_the_floor() {
    let hold = |waist: f64, upper: f64| {
        let joints = format!("star_waist_joint={waist},star_upper_joint={upper},star_elbow_joint=0");
        twins().prepare(&["--arm", "left", "--mount", "0,0,0,0", "--hold", &joints])
    };
    hold(1.57, 0.9).refused(1, "inside `");
    hold(-1.57, 1.2).refused(1, "under the floor");
    assert_eq!(hold(-1.57, -0.5).code, 0);
}

#[test]
fn what_is_left_of_a_group_does_not_get_its_name() {
    let toy = twins();
    let text = r#"<robot name="toy"><group name="reach"><chain base_link="torso" tip_link="port_hand"/></group>
        <group name="all"><group name="reach"/><joint name="torso_joint"/></group></robot>"#;
    let robot = toy.prepared(&["--srdf", &toy.scratch.write("toy.srdf", text), "--arm", "left"]);
    assert_eq!(robot["description"]["controllers"][0], json!({"name": "torso", "joints": ["torso_joint"]}));
}
