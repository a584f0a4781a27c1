//! An SRDF's groups, named postures and pairs of links that need no check. Names that the URDF lacks are skipped, as
//! MoveIt skips them.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use roxmltree::{Document, Node};

use super::error::UrdfError;
use super::tree::Tree;

/// Everything is by node. The default says nothing.
#[derive(Default)]
pub struct Srdf {
    /// Each with its name.
    pub groups: Vec<(String, BTreeSet<usize>)>,
    /// Each with its name, and the positions of its leading joints.
    pub postures: Vec<(String, Vec<(usize, f32)>)>,
    /// Both ways round.
    apart: BTreeSet<[usize; 2]>,
}

impl Srdf {
    pub fn parse(text: &str, tree: &Tree) -> Result<Self> {
        crate::nesting::check_xml(text)?;
        let document = Document::parse(text.trim_start()).map_err(|why| UrdfError::NotSrdf { why: why.to_string() })?;
        let root = document.root_element();
        let all = |name: &'static str| root.children().filter(move |it| it.has_tag_name(name));
        ensure!(
            root.has_tag_name("robot")
                && all("link")
                    .all(|link| !link.children().any(|it| it.has_tag_name("visual") || it.has_tag_name("collision"))),
            UrdfError::NotSrdf { why: "it must be a <robot> that holds groups, postures and pairs of links".into() }
        );
        let link = |element: Node, key: &str| tree.link_called(element.attribute(key)?);
        let mut srdf = Self::default();
        for group in all("group") {
            let members = group.children().flat_map(|member| match member.tag_name().name() {
                "joint" => Vec::from_iter(tree.joint_called(name(member))),
                "link" => Vec::from_iter(link(member, "name")),
                "chain" => link(member, "base_link").zip(link(member, "tip_link")).map_or(Vec::new(), |(base, tip)| {
                    tree.above(tip).take_while(|&node| !tree.below(node).contains(&base)).collect()
                }),
                _ => Vec::new(),
            });
            srdf.groups.push((name(group).into(), members.collect()));
        }
        // A group may hold others that come later, so they are merged until none grows.
        let size = |srdf: &Self| srdf.groups.iter().map(|(_, nodes)| nodes.len()).sum::<usize>();
        let mut before = 0;
        while size(&srdf) > before {
            before = size(&srdf);
            for (place, group) in all("group").enumerate() {
                let inner =
                    group.children().filter(|it| it.has_tag_name("group")).filter_map(|it| srdf.group(name(it)));
                let nodes: Vec<usize> = inner.flatten().copied().collect();
                srdf.groups[place].1.extend(nodes);
            }
        }
        for state in all("group_state") {
            srdf.postures.push((name(state).into(), posture(state, tree)?));
        }
        for [a, b] in all("disable_collisions").filter_map(|it| Some([link(it, "link1")?, link(it, "link2")?])) {
            srdf.apart.extend([[a, b], [b, a]]);
        }
        srdf.postures.retain(|(_, positions)| !positions.is_empty());
        let names_any = all("group").chain(all("group_state")).chain(all("disable_collisions")).next().is_some();
        ensure!(!names_any || before + srdf.postures.len() + srdf.apart.len() > 0, UrdfError::OtherSrdf);
        Ok(srdf)
    }

    pub fn group(&self, name: &str) -> Option<&BTreeSet<usize>> {
        self.groups.iter().find(|(called, _)| called == name).map(|(_, nodes)| nodes)
    }

    /// Whether no link of one set needs a check against any of the other.
    pub fn are_apart(&self, some: &[usize], others: &[usize]) -> bool {
        !some.is_empty()
            && !others.is_empty()
            && some.iter().all(|&a| others.iter().all(|&b| self.apart.contains(&[a, b])))
    }
}

fn name<'a>(element: Node<'a, '_>) -> &'a str {
    element.attribute("name").unwrap_or_default()
}

/// Within the joints' limits.
fn posture(state: Node, tree: &Tree) -> Result<Vec<(usize, f32)>, UrdfError> {
    let mut positions = Vec::new();
    for joint in state.children().filter(|it| it.has_tag_name("joint")) {
        let Some(node) = tree.joint_called(name(joint)).filter(|&node| tree.leads(node)) else { continue };
        let value = joint.attribute("value").and_then(|it| it.trim().parse::<f32>().ok()).filter(|it| it.is_finite());
        let why = || format!("posture `{}` gives joint `{}` no number", name(state), name(joint));
        let [lower, upper] = tree[node].limits();
        positions.push((node, value.ok_or_else(|| UrdfError::NotSrdf { why: why() })?.clamp(lower, upper)));
    }
    Ok(positions)
}
