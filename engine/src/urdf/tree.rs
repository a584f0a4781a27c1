//! A URDF's links as a tree, and which of them is the arm's tip.

use anyhow::{Result, bail, ensure};
use urdf_rs::{Joint, JointType, Link, Robot};

use super::error::UrdfError;

/// The most links that a file may have.
const MAX_LINKS: usize = 1000;
/// Endings of the names that makers give the point between the fingers.
const GRASP_POINTS: [&str; 5] = ["grasptarget", "grasp_target", "grasp_frame", "grasp_link", "tcp"];

/// Every link hangs from the root, by one joint.
pub struct Tree<'a> {
    pub urdf: &'a Robot,
    pub root: &'a Link,
}

/// The end of the arm.
pub struct Tip<'a> {
    pub link: &'a Link,
    /// From the root to it.
    pub joints: Vec<&'a Joint>,
    /// Whether its name says that it lies between the fingers.
    pub is_grasp_point: bool,
}

pub fn moves(joint: &Joint) -> bool {
    joint.joint_type != JointType::Fixed
}

/// Whether a joint drives a finger. This goes by its name, since a gripper with one jaw doesn't branch.
fn is_finger(joint: &Joint) -> bool {
    let name = format!("{} {}", joint.name, joint.child.link).to_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    moves(joint) && has(&["gripper", "jaw", "finger", "knuckle", "claw"]) && !has(&["wrist", "roll", "rotat"])
}

fn is_grasp_point(link: &Link) -> bool {
    GRASP_POINTS.iter().any(|ending| link.name.to_lowercase().ends_with(ending))
}

impl<'a> Tree<'a> {
    pub fn new(urdf: &'a Robot) -> Result<Self> {
        ensure!(!urdf.links.is_empty(), "it has no links; give the robot's whole URDF, with a <link> for each body");
        ensure!(urdf.links.len().max(urdf.joints.len()) <= MAX_LINKS, "a robot may have at most {MAX_LINKS} links");
        let count = |name: &str| urdf.links.iter().filter(|link| link.name == name).count();
        for joint in &urdf.joints {
            for name in [&joint.parent.link, &joint.child.link] {
                ensure!(
                    count(name) == 1,
                    "joint `{}` needs one link called `{name}`, and there are {}",
                    joint.name,
                    count(name)
                );
            }
        }
        let parents = |link: &Link| urdf.joints.iter().filter(|joint| joint.child.link == link.name).count();
        if let Some(link) = urdf.links.iter().find(|link| parents(link) > 1) {
            bail!("link `{}` is the child of several joints, and a URDF is a tree", link.name);
        }
        let roots: Vec<&Link> = urdf.links.iter().filter(|link| parents(link) == 0).collect();
        let [root] = roots[..] else {
            bail!(
                "its joints must join all links into one tree, and these have no parent: {}",
                names(roots.into_iter())
            );
        };
        let tree = Self { urdf, root };
        ensure!(tree.below(root).len() == urdf.links.len(), "some of its joints form a loop, and a URDF is a tree");
        Ok(tree)
    }

    /// Each joint that hangs from this link, with its child.
    pub fn children(&self, link: &Link) -> Vec<(&'a Joint, &'a Link)> {
        let joints = self.urdf.joints.iter().filter(|joint| joint.parent.link == link.name);
        joints.filter_map(|joint| Some((joint, self.link(&joint.child.link)?))).collect()
    }

    /// The link and all that hang from it.
    pub fn below(&self, link: &'a Link) -> Vec<&'a Link> {
        std::iter::once(link).chain(self.children(link).into_iter().flat_map(|(_, child)| self.below(child))).collect()
    }

    fn link(&self, name: &str) -> Option<&'a Link> {
        self.urdf.links.iter().find(|link| link.name == name)
    }

    fn joints_to(&self, link: &Link) -> Vec<&'a Joint> {
        let parent = |name: &str| self.urdf.joints.iter().find(|joint| joint.child.link == name);
        let mut joints: Vec<_> =
            std::iter::successors(parent(&link.name), |joint| parent(&joint.parent.link)).collect();
        joints.reverse();
        joints
    }

    /// The link of this name, or else the end of the arm.
    pub fn tip(&self, name: Option<&str>) -> Result<Tip<'a>> {
        let link = match name {
            Some(name) => self
                .link(name)
                .ok_or_else(|| UrdfError::UnknownTip { name: name.into(), links: names(self.urdf.links.iter()) })?,
            None => self.end(),
        };
        Ok(Tip { link, joints: self.joints_to(link), is_grasp_point: is_grasp_point(link) })
    }

    /// Follows the most joints, up to where fingers branch or nothing moves. A grasp point or `tool0` on that body is
    /// taken in its place.
    fn end(&self) -> &'a Link {
        let depth = |link: &Link| self.joints_to(link).into_iter().filter(|joint| moves(joint)).count();
        let depths: Vec<usize> = self.urdf.links.iter().map(depth).collect();
        let deepest = self.urdf.links.iter().zip(&depths).filter(|(_, depth)| Some(*depth) == depths.iter().max());
        let mut ways = deepest.map(|(link, _)| self.joints_to(link));
        let mut shared = ways.next().unwrap_or_default();
        ways.for_each(|way| shared.truncate(shared.iter().zip(way).take_while(|(a, b)| a.name == b.name).count()));
        shared.truncate(shared.iter().position(|joint| is_finger(joint)).unwrap_or(shared.len()));
        let child = |joint: &&Joint| self.link(&joint.child.link);
        let end = shared.last().and_then(child).unwrap_or(self.root);
        let wrist = shared.iter().rfind(|joint| moves(joint)).and_then(child).unwrap_or(self.root);
        let rigid: Vec<&Link> = self.below(wrist).into_iter().filter(|link| depth(link) == depth(end)).collect();
        let is_tool = |link: &Link| link.name.ends_with("tool0") && self.below(wrist).len() == rigid.len();
        let named = |test: &dyn Fn(&Link) -> bool| rigid.iter().copied().find(|link| test(link));
        named(&is_grasp_point).or(named(&is_tool)).unwrap_or(end)
    }
}

fn names<'a>(links: impl Iterator<Item = &'a Link>) -> String {
    links.map(|link| link.name.as_str()).collect::<Vec<_>>().join(", ")
}
