//! Small robots to build on, and what `leeway robot` makes of them.

use glam::{DAffine3, DQuat, DVec3, EulerRot};
use serde_json::Value;

use crate::support::{Ran, Scratch, items, json_file, leeway, numbers, own};

pub const X: [f64; 3] = [1.0, 0.0, 0.0];
pub const Y: [f64; 3] = [0.0, 1.0, 0.0];
pub const Z: [f64; 3] = [0.0, 0.0, 1.0];
pub const ORIGIN: [f64; 3] = [0.0; 3];
/// The hand of [`arm`] points along x, and its palm ends here.
pub const PALM_END: f64 = 0.1;

fn words(numbers: [f64; 3]) -> String {
    numbers.map(|number| number.to_string()).join(" ")
}

pub fn collision(geometry: &str, at: [f64; 3]) -> String {
    format!(r#"<collision><origin xyz="{}"/><geometry>{geometry}</geometry></collision>"#, words(at))
}

pub fn block(size: [f64; 3], at: [f64; 3]) -> String {
    collision(&format!(r#"<box size="{}"/>"#, words(size)), at)
}

/// A wheel that turns about y.
pub fn disc(radius: f64) -> String {
    let cylinder = format!(r#"<cylinder radius="{radius}" length="{}"/>"#, radius / 2.0);
    collision(&cylinder, ORIGIN).replace("<origin", r#"<origin rpy="1.5707963 0 0""#)
}

pub fn root(name: &str, shapes: &str) -> String {
    format!("<link name=\"{name}\">{shapes}</link>\n")
}

/// How a link hangs from its parent.
pub enum Joint {
    Fixed,
    Turns([f64; 3], [f64; 2]),
    Slides([f64; 3], [f64; 2]),
    Rolls([f64; 3]),
}

/// A link with its joint, which is called `NAME_joint`.
pub fn link(name: &str, parent: &str, at: [f64; 3], joint: Joint, shapes: &str) -> String {
    let (kind, axis, [lower, upper]) = match joint {
        Joint::Fixed => ("fixed", X, [0.0; 2]),
        Joint::Turns(axis, limits) => ("revolute", axis, limits),
        Joint::Slides(axis, limits) => ("prismatic", axis, limits),
        Joint::Rolls(axis) => ("continuous", axis, [0.0; 2]),
    };
    let [at, axis] = [at, axis].map(words);
    format!(
        "{}<joint name=\"{name}_joint\" type=\"{kind}\"><parent link=\"{parent}\"/><child link=\"{name}\"/>\
         <origin xyz=\"{at}\"/><axis xyz=\"{axis}\"/><limit lower=\"{lower}\" upper=\"{upper}\" velocity=\"1.5\"/></joint>\n",
        root(name, shapes)
    )
}

/// The same link, with its joint following another.
pub fn mimicking(link: &str, leader: &str, multiplier: f64) -> String {
    link.replace("</joint>", &format!(r#"<mimic joint="{leader}_joint" multiplier="{multiplier}"/></joint>"#))
}

/// Six joints up to `{prefix}hand`, which has these shapes.
pub fn arm_to(prefix: &str, parent: &str, at: [f64; 3], hand: &str) -> String {
    let tube = |length: f64| block([length - 0.06, 0.04, 0.04], [length / 2.0, 0.0, 0.0]);
    let rows = [
        ("waist", at, Z, block([0.07, 0.07, 0.06], [0.0, 0.0, 0.04])),
        ("upper", [0.0, 0.0, 0.12], Y, tube(0.38)),
        ("elbow", [0.38, 0.0, 0.0], Y, tube(0.18)),
        ("forearm", [0.18, 0.0, 0.0], X, tube(0.18)),
        ("wrist", [0.18, 0.0, 0.0], Y, tube(0.11)),
        ("hand", [0.11, 0.0, 0.0], X, hand.into()),
    ];
    let mut parent = parent.to_owned();
    let mut text = String::new();
    for (name, at, axis, shapes) in rows {
        let name = format!("{prefix}{name}");
        text += &link(&name, &parent, at, Joint::Turns(axis, [-2.8, 2.8]), &shapes);
        parent = name;
    }
    text
}

pub fn palm() -> String {
    block([PALM_END, 0.08, 0.04], [PALM_END / 2.0, 0.0, 0.0])
}

/// A finger that points along x from its link's origin, with its inner face there. `side` is 1 or -1, along y.
pub fn finger(side: f64, length: f64) -> String {
    block([length, 0.01, 0.02], [length / 2.0, 0.005 * side, 0.0])
}

/// Two fingers of 0.05 on the palm, which each slide out to 0.04 along y.
pub fn sliding_fingers(prefix: &str) -> String {
    let one = |name: &str, side: f64| {
        let joint = Joint::Slides([0.0, side, 0.0], [0.0, 0.04]);
        link(&format!("{prefix}{name}"), &format!("{prefix}hand"), [PALM_END, 0.0, 0.0], joint, &finger(side, 0.05))
    };
    one("near", 1.0) + &one("far", -1.0)
}

/// With a palm and sliding fingers.
pub fn arm(prefix: &str, parent: &str, at: [f64; 3]) -> String {
    arm_to(prefix, parent, at, &palm()) + &sliding_fingers(prefix)
}

/// A small foot for an arm that starts at `[0, 0, 0.08]`.
pub fn foot() -> String {
    root("foot", &block([0.12, 0.12, 0.08], [0.0, 0.0, 0.04]))
}

/// That foot and an arm whose hand has these shapes and these links on it.
pub fn with_hand(shapes: &str, links: &str) -> String {
    foot() + &arm_to("", "foot", [0.0, 0.0, 0.08], shapes) + links
}

pub fn plain() -> String {
    with_hand(&palm(), &sliding_fingers(""))
}

/// A URDF in a folder of its own.
pub struct Toy {
    pub scratch: Scratch,
    pub urdf: String,
}

impl Toy {
    pub fn new(links: &str) -> Self {
        let scratch = Scratch::new();
        let urdf = scratch.write("toy.urdf", format!("<robot name=\"toy\">\n{links}</robot>\n"));
        Self { scratch, urdf }
    }

    /// Where [`Self::prepare`] saves it.
    pub fn saved(&self) -> String {
        self.scratch.path("toy.robot.json")
    }

    pub fn prepare(&self, flags: &[&str]) -> Ran {
        leeway(&[&["robot", &self.urdf, "--out", &self.saved()], flags].concat())
    }

    /// The prepared robot's file.
    #[track_caller]
    pub fn prepared(&self, flags: &[&str]) -> Value {
        let ran = self.prepare(flags);
        assert_eq!(ran.code, 0, "{}", ran.err);
        json_file(&self.saved())
    }

    /// The answer for a plain drawer.
    #[track_caller]
    pub fn plan(&self, flags: &[&str]) -> Value {
        let scene = own("tests/fixtures/drawer.json");
        leeway(&[&["plan", &scene, "--robot", &self.urdf, "--trajectory"], flags].concat()).json()
    }
}

/// A prepared robot's tool frame in its tip link.
pub fn tool(robot: &Value) -> DAffine3 {
    let [x, y, z, roll, pitch, yaw] = numbers(&robot["description"]["tool"])[..] else { panic!("{robot}") };
    DAffine3::from_rotation_translation(DQuat::from_euler(EulerRot::ZYX, yaw, pitch, roll), DVec3::new(x, y, z))
}

pub fn joint_names(robot: &Value) -> Vec<&str> {
    items(&robot["joints"]).iter().map(|joint| joint["name"].as_str().unwrap()).collect()
}

/// The spheres on one of a prepared robot's links, each with its radius.
pub fn spheres(robot: &Value, link: usize) -> Vec<(DVec3, f64)> {
    let groups = items(&robot["groups"]).iter().filter(|group| group["link"] == link);
    groups.flat_map(|group| items(&group["spheres"])).map(numbers).map(|it| (DVec3::from_slice(&it), it[3])).collect()
}

pub fn is_covered(robot: &Value, link: usize, point: [f64; 3]) -> bool {
    spheres(robot, link).iter().any(|(center, radius)| center.distance(point.into()) <= *radius)
}
