//! Which of an arm's joints each of the robot's controllers drives.

use leeway_shared::plan::robot::Controller;

use super::srdf::Srdf;
use super::tree::Tree;

/// By the SRDF's groups, or else the `hardware` of ros2_control, or else by which joints carry other `limbs` too, as a
/// torso does. `leaders` are the arm's joints. Empty if none of those tells them apart.
pub fn find(tree: &Tree, leaders: &[usize], srdf: &Srdf, hardware: &[Controller], limbs: &[usize]) -> Vec<Controller> {
    let by_group = |joint: usize| {
        let holding = srdf.groups.iter().filter(|(_, nodes)| nodes.contains(&joint));
        let moving = |nodes: &std::collections::BTreeSet<usize>| nodes.iter().filter(|&&node| tree.leads(node)).count();
        holding.min_by_key(|(_, nodes)| moving(nodes)).map(|(name, _)| name.as_str())
    };
    let by_hardware = |joint: usize| {
        let holding = hardware.iter().find(|it| it.joints.iter().any(|name| name == tree[joint].joint_name()));
        holding.map(|it| it.name.as_str())
    };
    let by_limbs =
        |joint: usize| Some(if limbs.iter().any(|end| tree.below(joint).contains(end)) { "torso" } else { "arm" });
    // What smaller groups leave of a group isn't that group, and so doesn't get its name.
    let renamed = |controller: Controller| {
        let in_group = |joint: &&usize| srdf.group(&controller.name).is_some_and(|group| group.contains(*joint));
        let is_whole = leaders.iter().filter(in_group).count() == controller.joints.len();
        let is_torso = |joint: &String| tree.joint_called(joint).and_then(by_limbs) == Some("torso");
        let name = match (is_whole, controller.joints.iter().all(is_torso)) {
            (true, _) => controller.name.clone(),
            (false, true) => "torso".into(),
            (false, false) => controller.joints.join("+"),
        };
        Controller { name, ..controller }
    };
    let grouped = split(tree, leaders, by_group).map(|controllers| controllers.into_iter().map(renamed).collect());
    let splits = [grouped, split(tree, leaders, by_hardware), split(tree, leaders, by_limbs)];
    splits.into_iter().flatten().find(|controllers| controllers.len() > 1).unwrap_or_default()
}

/// `None` unless each joint has an owner.
fn split<'a>(tree: &Tree, leaders: &[usize], owner: impl Fn(usize) -> Option<&'a str>) -> Option<Vec<Controller>> {
    let mut controllers: Vec<Controller> = Vec::new();
    for &joint in leaders {
        let name = owner(joint)?;
        let joint = tree[joint].joint_name().into();
        match controllers.iter_mut().find(|controller| controller.name == name) {
            Some(controller) => controller.joints.push(joint),
            None => controllers.push(Controller { name: name.into(), joints: vec![joint] }),
        }
    }
    Some(controllers)
}
