//! Holds the picture in ARCHITECTURE.md to the crates' real dependencies.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::Shell;

use crate::workspace;

/// From a crate to one that it depends on.
type Edges = BTreeSet<(String, String)>;

fn short_name(package: &str) -> String {
    if package == "leeway" { "server" } else { package.trim_start_matches("leeway-") }.to_owned()
}

/// The direct dependencies among the library, server and web crates. Those of tests and build scripts don't count.
fn real_edges(shell: &Shell) -> Result<Edges> {
    let members = workspace::members(shell)?;
    let pictured = |name: &Value| {
        let member = members.iter().find(|member| !member.is_tool() && *name == member.name)?;
        Some(short_name(&member.name))
    };
    let metadata: Value = serde_json::from_str(&workspace::metadata(shell)?)?;
    let mut edges = Edges::new();
    for package in metadata["packages"].as_array().context("packages")? {
        let dependencies = package["dependencies"].as_array().context("dependencies")?;
        let normal = dependencies.iter().filter(|dependency| dependency["kind"].is_null());
        edges.extend(normal.filter_map(|dependency| pictured(&package["name"]).zip(pictured(&dependency["name"]))));
    }
    Ok(edges)
}

fn successors<'a>(edges: &'a Edges, node: &'a str) -> impl Iterator<Item = &'a str> {
    edges.iter().filter(move |(from, _)| from == node).map(|(_, to)| to.as_str())
}

fn has_path(edges: &Edges, from: &str, to: &str) -> bool {
    successors(edges, from).any(|next| next == to || has_path(edges, next, to))
}

/// Without the edges that a longer path implies.
fn transitive_reduction(edges: &Edges) -> Edges {
    let is_implied = |from: &str, to: &str| successors(edges, from).any(|next| has_path(edges, next, to));
    edges.iter().filter(|(from, to)| !is_implied(from, to)).cloned().collect()
}

/// The lines `a --> b` of a page's first Mermaid block.
fn drawn_edges(page: &str) -> Edges {
    let block = page.split("```mermaid").nth(1).and_then(|rest| rest.split("```").next()).unwrap_or_default();
    let arrows = block.lines().filter_map(|line| line.split_once("-->"));
    arrows.map(|(from, to)| (from.trim().to_owned(), to.trim().to_owned())).collect()
}

#[test]
fn the_picture_shows_the_crates_real_dependencies() -> Result<()> {
    let shell = workspace::shell()?;
    let real = transitive_reduction(&real_edges(&shell)?);
    let lines = Vec::from_iter(real.iter().map(|(from, to)| format!("    {from} --> {to}"))).join("\n");
    let drawn = drawn_edges(&shell.read_file("ARCHITECTURE.md")?);
    assert!(drawn == real, "the mermaid block of ARCHITECTURE.md should have these lines:\n{lines}");
    Ok(())
}

#[test]
fn an_edge_that_a_longer_path_implies_is_not_drawn() {
    let edges = |lines: &str| drawn_edges(&format!("x --> y\n```mermaid\ngraph TD\n{lines}\n```\ny --> z"));
    let reduced = transitive_reduction(&edges("a --> b\nb --> c\nc --> d\na --> d\ne --> d"));
    assert_eq!(reduced, edges("a --> b\nb --> c\nc --> d\ne --> d"));
    assert_eq!(reduced.len(), 4);
}
