//! Words what was understood of a user's robot.

use leeway_core::message::Skin;
use leeway_plan::robot::{Description, Fingers, Gripper, Mount, Robot};

/// A heading and a sentence for each of the robot's base, arm, tool, gripper and held joints.
pub fn describe(robot: &Robot, skin: Skin) -> Vec<(&'static str, String)> {
    let Description { tip, tool, held, telescopes, controllers, fingers, postures } = &robot.described;
    let names: Vec<&str> = robot.joints.iter().map(|joint| joint.name.as_str()).collect();
    let spheres = robot.groups.iter().map(|group| group.spheres.len()).sum::<usize>();
    let mut rows = vec![
        ("robot", format!("{}, as {spheres} spheres", robot.name.as_deref().unwrap_or("the built-in Panda"))),
        ("base", base(&robot.mount, skin)),
        ("arm", names.join(", ")),
    ];
    for stages in telescopes {
        rows.push(("telescope", format!("{} extend equally", names[stages.clone()].join(", "))));
    }
    for controller in controllers {
        rows.push(("controller", format!("{} drives {}", controller.name, controller.joints.join(", "))));
    }
    let [x, y, z, roll, pitch, yaw] = tool;
    rows.push(("tool", format!("at {x},{y},{z} in {tip}, with a roll, pitch and yaw of {roll},{pitch},{yaw}")));
    rows.push(("gripper", robot.gripper.map_or_else(|| no_gripper(skin), gripper)));
    rows.extend(fingers.as_ref().zip(robot.gripper).map(|(it, gripper)| ("fingers", finger_joints(it, gripper))));
    if !postures.is_empty() {
        rows.push(("postures", Vec::from_iter(postures.iter().map(|it| it.name.as_str())).join(", ")));
    }
    let held = if held.is_empty() { "no joint".into() } else { settings(held.iter().map(|(name, at)| (name, *at))) };
    rows.push(("held", held));
    rows
}

fn base(mount: &Mount, skin: Skin) -> String {
    match mount {
        Mount::Fixed(pose) => {
            let [x, y, z] = pose.position;
            format!("fixed at {x},{y},{z}, with a yaw of {}", pose.yaw)
        }
        Mount::Column(column) => {
            let [lowest, highest] = column.heights;
            let height = if lowest == highest { format!("{lowest}") } else { format!("{lowest} to {highest}") };
            format!(
                "column, {} m in radius and {height} m high, that parks anywhere; {} bolts it in place, and {} gives it wheels",
                column.radius,
                skin.option("mount"),
                skin.option("drive")
            )
        }
        Mount::Wheeled(wheels) => {
            let [x, y] = wheels.center;
            format!(
                "{}, with its root link {} m over the floor; it turns about {x},{y}, rolls at {:.0} degrees to x, and \
                 covers the floor out to {:.2} m",
                mount.name(),
                wheels.height,
                wheels.forward.to_degrees(),
                wheels.footprint.radius()
            )
        }
    }
}

fn no_gripper(skin: Skin) -> String {
    format!(
        "none was found, so the tool point is a guess and no plan is `go`; describe yours with {} and {}",
        skin.option("gripper"),
        skin.option("tool")
    )
}

fn gripper(gripper: Gripper) -> String {
    let Gripper { opening, depth, tip, finger_width, finger_thickness } = gripper;
    format!(
        "each finger opens {opening} m from the axis; the palm is {depth} behind the tool point, and the tips are {tip} \
         past it, {finger_width} wide and {finger_thickness} thick"
    )
}

fn finger_joints(fingers: &Fingers, gripper: Gripper) -> String {
    let at = |positions: &[f32]| settings(fingers.joints.iter().zip(positions.iter().copied()));
    let doubt =
        if fingers.is_range_assumed { "; the file gives these joints no range, so a small one is assumed" } else { "" };
    format!("open at {}; closed at {}{doubt}", at(&fingers.positions(gripper.opening)), at(&fingers.closed))
}

fn settings<'a>(joints: impl Iterator<Item = (&'a String, f32)>) -> String {
    let setting = |(name, position): (&String, f32)| format!("{name}={}", (position * 1e3).round() / 1e3 + 0.0);
    joints.map(setting).collect::<Vec<_>>().join(",")
}
