//! Real robots, from their makers' files, judged by Pinocchio on their meshes: see `tools/robots`.

use serde_json::{Value, json};

use crate::support::{Ran, Scratch, items, json_file, leeway, number, own, python};

const PARTS: [&str; 2] = ["tests/fixtures/drawer.json", "tests/fixtures/scene.json"];

fn robots(arguments: &[&str]) -> Option<Value> {
    Some(Ran::of(python()?.current_dir(own("")).args(["-B", "-m", "tools.robots"]).args(arguments)).json())
}

/// One of the catalogue's robots, prepared with no flag but which arm.
struct Prepared {
    name: &'static str,
    scratch: Scratch,
}

impl Prepared {
    fn new(name: &'static str) -> Option<Self> {
        let scratch = Scratch::new();
        let all = robots(&["list"])?;
        let flags: Vec<&str> = items(&all[name]).iter().map(|flag| flag.as_str().unwrap()).collect();
        let ran = leeway(&[&["robot"], &flags[..], &["--out", &scratch.path("robot.json")]].concat());
        assert_eq!(ran.code, 0, "{ran:?}");
        Some(Self { name, scratch })
    }

    fn plan(&self, scene: &str) -> Value {
        leeway(&["plan", scene, "--robot", &self.scratch.path("robot.json"), "--trajectory"]).json()
    }

    fn judge(&self, scene: &Value, answer: &Value) -> Value {
        let files = [("scene.json", scene), ("answer.json", answer)];
        let [scene, answer] = files.map(|(name, value)| self.scratch.write(name, value.to_string()));
        robots(&["judge", self.name, &self.scratch.path("robot.json"), &scene, &answer]).unwrap()
    }
}

fn opens_a_drawer_and_a_door(name: &'static str) {
    let Some(robot) = Prepared::new(name) else { return };
    for scene in PARTS.map(own) {
        let answer = robot.plan(&scene);
        assert!(answer["trajectory"].is_object(), "{name}, {scene}: {}", answer["reason"]);
        let findings = robot.judge(&json_file(&scene), &answer);
        assert_eq!(findings["faults"], json!([]), "{name}, {scene}: {findings}");
        assert!(number(&findings["opened"]) > 0.98, "{name}, {scene}: {findings}");
    }
}

#[test]
fn stretch_3() {
    opens_a_drawer_and_a_door("Stretch 3");
}

#[test]
fn stretch_2() {
    opens_a_drawer_and_a_door("Stretch 2, dex wrist");
    opens_a_drawer_and_a_door("Stretch 2, plain gripper");
}

#[test]
fn tiago() {
    opens_a_drawer_and_a_door("TIAGo");
}

#[test]
fn pr2() {
    opens_a_drawer_and_a_door("PR2");
}

#[test]
fn arms_with_no_base() {
    for name in ["Panda, from its URDF", "Kinova Jaco 2", "xArm 6"] {
        opens_a_drawer_and_a_door(name);
    }
}

#[test]
fn the_judge_finds_a_base_that_floats_or_slips_a_missed_handle_and_a_contact() {
    let Some(robot) = Prepared::new("Stretch 3") else { return };
    let mut scene = json_file(&own(PARTS[1]));
    let mut answer = robot.plan(&own(PARTS[1]));
    let [x, y] = [0, 1].map(|axis| number(&answer["plans"][0]["base"]["position"][axis]));
    scene["boxes"].as_array_mut().unwrap().push(json!({"center": [x, y, 0.1], "size": [0.5, 0.05, 0.05]}));
    let sideways = glam::DVec2::from_angle(number(&answer["plans"][0]["base"]["yaw"])).perp().extend(1.0) * 0.2;
    for point in answer["base_trajectory"].as_array_mut().unwrap() {
        for (axis, by) in sideways.to_array().into_iter().enumerate() {
            point["base"]["position"][axis] = json!(number(&point["base"]["position"][axis]) + by);
        }
    }
    let faults = robot.judge(&scene, &answer)["faults"].to_string();
    for fault in ["off the floor", "slip sideways", "not between the fingers", "don't close on the bar"] {
        assert!(faults.contains(fault), "{faults}");
    }
    let faults = robot.judge(&scene, &robot.plan(&own(PARTS[1])))["faults"].to_string();
    assert!(faults.contains("base_link and boxes[1] touch"), "{faults}");
}
