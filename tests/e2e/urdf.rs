//! `--robot` and `leeway robot`.

mod arms;
mod bases;
mod files;
mod hands;
mod toy;

use glam::{DAffine3, DQuat, DVec3};
use serde_json::Value;

use crate::referee::Referee;
use crate::support::{Ran, Scratch, Server, items, leeway, number, numbers, own, python};

/// Each joint's type, origin, roll, pitch and yaw, axis, and what else its element holds. Link `n` is its child.
type Row = (&'static str, [f64; 3], [f64; 3], [f64; 3], &'static str);

const WIDE: &str = r#"<limit lower="-2.6" upper="2.6" velocity="1.5" effort="9"/>"#;
const ARM: [Row; 9] = [
    ("fixed", [0.0, 0.0, 0.02], [0.0, 0.0, 0.4], [1.0, 0.0, 0.0], ""),
    (
        "prismatic",
        [0.0, 0.0, 0.1],
        [0.0; 3],
        [0.0, 0.0, 2.0],
        r#"<limit lower="0" upper="0.2" velocity="0.1" effort="9"/>"#,
    ),
    (
        "continuous",
        [0.0, 0.0, 0.1],
        [0.0; 3],
        [0.0, 0.0, -1.0],
        r#"<limit lower="0" upper="0" velocity="1" effort="9"/>"#,
    ),
    ("revolute", [0.0, 0.0, 0.1], [0.1, 0.2, 0.3], [0.0, 1.0, 0.0], WIDE),
    ("revolute", [0.0, 0.0, 0.3], [0.0; 3], [0.0, 1.0, 0.0], WIDE),
    (
        "revolute",
        [0.0, 0.0, 0.14],
        [0.0; 3],
        [0.0, -1.0, 0.0],
        r#"<limit lower="-2" upper="2" velocity="2" effort="9"/><mimic joint="j5" multiplier="-0.3" offset="0.1"/>"#,
    ),
    ("continuous", [0.0, 0.0, 0.14], [0.0; 3], [0.0, 0.0, 1.0], ""),
    ("revolute", [0.0, 0.0, 0.1], [0.0; 3], [0.6, 0.8, 0.0], WIDE),
    ("continuous", [0.0, 0.0, 0.1], [0.0; 3], [0.0, 0.0, 1.0], ""),
];
const HAND: &str = r#"<box size="0.03 0.06 0.1"/>"#;

fn urdf() -> String {
    let words = |[x, y, z]: [f64; 3]| format!("{x} {y} {z}");
    let link = |n: usize| {
        let length = ARM.get(n).map_or(0.1, |next| next.1[2]);
        let shape =
            if n == ARM.len() { HAND.into() } else { format!(r#"<cylinder radius="0.025" length="{length}"/>"#) };
        format!(
            r#"<link name="l{n}"><collision><origin xyz="0 0 {}"/><geometry>{shape}</geometry></collision></link>"#,
            length / 2.0
        )
    };
    let joints = ARM.iter().enumerate().map(|(n, &(kind, xyz, rpy, axis, rest))| {
        let (child, [xyz, rpy, axis]) = (n + 1, [xyz, rpy, axis].map(words));
        format!(r#"<joint name="j{child}" type="{kind}"><parent link="l{n}"/><child link="l{child}"/><origin xyz="{xyz}" rpy="{rpy}"/><axis xyz="{axis}"/>{rest}</joint>"#)
    });
    format!(
        "<?xml version=\"1.0\"?>\n<robot name=\"odd\">\n{}\n</robot>",
        (0..=ARM.len()).map(link).chain(joints).collect::<Vec<_>>().join("\n")
    )
}

/// The last link in the scene, straight from the URDF's definition.
fn tip(plan: &Value, row: &Value) -> DAffine3 {
    let [a, b, c, d, e, f, g] = numbers(row)[..] else { panic!("{row}") };
    let place = DVec3::from_slice(&numbers(&plan["base"]["position"]));
    let base = DAffine3::from_rotation_translation(DQuat::from_rotation_z(number(&plan["base"]["yaw"])), place);
    ARM.iter().zip([0.0, a, b, c, d, 0.1 - 0.3 * d, e, f, g]).fold(
        base,
        |frame, (&(kind, xyz, [roll, pitch, yaw], axis, _), by)| {
            let turn = DQuat::from_rotation_z(yaw) * DQuat::from_rotation_y(pitch) * DQuat::from_rotation_x(roll);
            let axis = DVec3::from(axis).normalize();
            let moved = if kind == "prismatic" {
                DAffine3::from_translation(axis * by)
            } else {
                DAffine3::from_axis_angle(axis, by)
            };
            frame * DAffine3::from_rotation_translation(turn, xyz.into()) * moved
        },
    )
}

#[test]
fn every_kind_of_joint_moves_as_the_file_says_on_a_column_or_a_fixed_base() {
    let (scratch, scene) = (Scratch::new(), own("tests/fixtures/drawer.json"));
    let robot = scratch.write("odd.urdf", format!("\u{feff}{}", urdf().replace('\n', "\r\n")));
    for mount in [["--column", "0.1,0.2,0.8"], ["--mount", "0.75,-0.25,0.3,-1"]] {
        let flags = [&["plan", &scene, "--robot", &robot, "--trajectory"], &mount[..]].concat();
        let ran = leeway(&flags);
        let answer = ran.json();
        assert_eq!(
            answer["trajectory"]["joint_names"],
            serde_json::json!(["j2", "j3", "j4", "j5", "j7", "j8", "j9"]),
            "{}",
            answer["reason"]
        );
        for plan in items(&answer["plans"]) {
            for (waypoint, row) in items(&plan["joints"]).iter().enumerate() {
                let (tip, handle) = (tip(plan, row), DVec3::new(0.04 + 0.3 * waypoint as f64 / 9.0, 0.0, 0.65));
                assert!(tip.transform_point3(DVec3::Z * 0.091).distance(handle) < 2e-3);
                assert!(tip.z_axis.x < -0.9999 && tip.y_axis.z.abs() > 0.9999);
                assert!((0.0..=0.2001).contains(&number(&row[0])) && number(&row[1]) != 0.0);
            }
        }
        let printed = scratch.write("plan.json", &ran.out);
        assert_eq!(leeway(&[&flags[..], &["--from", &printed]].concat()).json()["plans"][0], answer["plans"][0]);
        leeway(&["plan", &scene, "--from", &printed]).refused(1, "the plan is for `odd`");
        leeway(&[&flags[..], &["--from", &printed, "--tool", "0,0,0.2"]].concat()).refused(1, "another tool point");
        assert_eq!(mount[0] == "--mount", numbers(&answer["plans"][0]["base"]["position"]) == [0.75, -0.25, 0.3]);
    }

    let (server, body) = (Server::with(&["--robot", &robot]), std::fs::read(&scene).unwrap());
    assert_eq!(server.post("/v1/plan?robot=odd.urdf", &body).1["robot"], "odd");
    assert!(server.post("/v1/plan?robot=built-in", &body).1["robot"].is_null());
    assert_eq!(server.post(&format!("/v1/plan?robot={robot}"), &body).0, 400);
}

#[test]
fn a_lone_jaw_is_held_and_a_hanging_arm_is_checked_from_end_to_end() {
    let (scratch, scene) = (Scratch::new(), own("tests/fixtures/drawer.json"));
    let jaw = r#"<link name="jaw"/><joint name="pinch" type="prismatic"><parent link="l9"/><child link="jaw"/>
        <origin xyz="0 0 0.05"/><axis xyz="0 1 0"/><limit lower="0" upper="0.02" velocity="1" effort="1"/></joint></robot>"#;
    let hanging = urdf().replace(r#"rpy="0 0 0.4""#, r#"rpy="3.1416 0 0""#).replace("</robot>", jaw);
    let flags = ["--robot", &scratch.write("odd.urdf", hanging), "--mount", "0.7,-0.3,1.3,0"];
    let ran = leeway(&[&["plan", &scene], &flags[..]].concat());
    assert_eq!(items(&ran.json()["plans"][0]["seed"]).len(), 7, "{}", ran.out);

    let mut blocked = crate::support::json_file(&scene);
    blocked["points"] = serde_json::json!([[0.7, -0.3, 1.05]]);
    let [blocked, plan] = [scratch.write("scene.json", blocked.to_string()), scratch.write("plan.json", &ran.out)];
    let answer = leeway(&[&["plan", &blocked, "--from", &plan], &flags[..]].concat()).json();
    assert!(
        answer["reason"].as_str().unwrap().contains("the arm hits the obstacle at (0.70, -0.30, 1.05)"),
        "{answer}"
    );
}

#[test]
fn what_a_file_lacks_is_named_with_the_way_to_supply_it() {
    let (scratch, scene) = (Scratch::new(), own("tests/fixtures/drawer.json"));
    let with = |text: String, flags: &[&str]| {
        leeway(&[&["plan", &scene, "--robot", &scratch.write("robot/odd.urdf", text)], flags].concat())
    };
    let meshed =
        urdf().replace(HAND, r#"<mesh filename="package://hands/meshes/hand.obj" scale="0.001 0.001 0.001"/>"#);
    with(meshed.clone(), &[]).refused(1, "package://hands/meshes/hand.obj is missing; give --package-path");
    scratch.write(
        "elsewhere/hands/meshes/hand.obj",
        "v -15 -30 -50\nv 15 -30 -50\nv 0 30 -50\nv 0 0 50\nf 1 2 3\nf 1 2 4\nf 2 3 4\nf 3 1 4\n",
    );
    let packages = ["--package-path", &scratch.path("elsewhere")];
    assert!(!items(&with(meshed.clone(), &packages).json()["plans"]).is_empty());
    with(meshed.replace("0.001", "1"), &packages).refused(1, "millimetres");

    let macros = r#"<robot name="odd" xmlns:xacro="http://www.ros.org/wiki/xacro"><xacro:include filename="arm.xacro"/></robot>"#;
    for (text, cause) in [
        (macros.into(), "`xacro FILE > robot.urdf`"),
        (urdf().replace("0.025", "${radius}"), "`${radius}`, which xacro"),
        (urdf().replace("0.025", "$(optenv R 0.025)"), "`$(optenv R 0.025)`"),
        (r#"<robot name="odd"/>"#.into(), "no links"),
        (urdf().replace("collision>", "sensor>"), "no collision shapes"),
        (urdf().replace(r#"<parent link="l3"/>"#, r#"<parent link="l7"/>"#), "loop"),
        (urdf().replace(r#"mimic joint="j5""#, r#"mimic joint="j55""#), "mimics `j55`"),
        (urdf().replace("prismatic", "planar"), "joint `j2`"),
        ("solid hand".into(), "not a URDF"),
    ] {
        with(text, &[]).refused(1, cause);
    }
    with(urdf(), &["--tip", "hand"]).refused(1, "l8, l9");
    with(urdf(), &["--mount", "1,2"]).refused(2, "4 numbers");
}

#[test]
fn the_pandas_urdf_and_a_six_axis_arm_plan_what_their_meshes_allow() {
    let Some(referee) = Referee::find() else { return };
    let (scratch, drawer) = (Scratch::new(), own("tests/fixtures/drawer.json"));
    let folder =
        Ran::of(python().unwrap().args(["-c", "import pybullet_data; print(pybullet_data.getDataPath())"])).out;
    let [panda, xarm] =
        ["franka_panda/panda.urdf", "xarm/xarm6_with_gripper.urdf"].map(|it| format!("{}/{it}", folder.trim()));
    for scene in [&drawer, &own("tests/fixtures/scene.json")] {
        let ran = leeway(&["plan", scene, "--robot", &panda]);
        assert_eq!(ran.json()["verdict"], "go", "{}", ran.json()["reason"]);
        referee.passes(scene, &scratch.write("plan.json", &ran.out), 0);
    }
    let ran = leeway(&["plan", &drawer, "--robot", &xarm, "--tool", "0,0,0.155", "--trajectory"]);
    assert_eq!(items(&ran.json()["plans"][0]["seed"]).len(), 6, "{}", ran.out);
    let arguments = [
        &own("tools/arm_oracle.py"),
        &xarm,
        "xarm_gripper_base_link",
        "0.155",
        &drawer,
        &scratch.write("plan.json", &ran.out),
    ];
    let judged = Ran::of(python().unwrap().args(arguments)).json();
    assert!(number(&judged["stray"]) < 2e-3 && number(&judged["gap"]) > 0.0, "{judged}");
}
