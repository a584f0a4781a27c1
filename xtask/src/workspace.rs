//! What Cargo knows of the workspace, so that no task keeps a list of crates.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use xshell::{Cmd, Shell, cmd};

/// A shell in the workspace's root.
pub fn shell() -> Result<Shell> {
    let shell = Shell::new()?;
    shell.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("xtask lies in the workspace")?);
    Ok(shell)
}

/// Cargo, without the variables that `cargo run` set for this program. ring's build script watches them, so each change
/// between a task and a plain `cargo build` would compile ring, and all that depends on it, again.
pub fn cargo<'a>(shell: &'a Shell, arguments: &str) -> Cmd<'a> {
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let own = names.filter(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"));
    own.fold(cmd!(shell, "cargo").args(arguments.split_whitespace()), Cmd::env_remove)
}

/// A crate of the workspace, as `cargo metadata` describes it.
#[derive(Deserialize)]
pub struct Member {
    pub name: String,
    pub edition: String,
    pub manifest_path: PathBuf,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
}

impl Member {
    /// The root file of its first target of one of these kinds.
    pub fn target(&self, kinds: &[&str]) -> Option<&Path> {
        let target = self.targets.iter().find(|target| target.kind.iter().any(|kind| kinds.contains(&kind.as_str())));
        target.map(|target| target.src_path.as_path())
    }

    /// The names of its integration tests.
    pub fn test_targets(&self) -> impl Iterator<Item = &str> {
        self.targets.iter().filter(|target| target.kind == ["test"]).map(|target| target.name.as_str())
    }

    /// Whether it is a module of the wasm bundle.
    pub fn is_wasm_module(&self) -> bool {
        self.target(&["cdylib"]).is_some() && self.name != "leeway-python"
    }

    /// Whether it serves development alone.
    pub fn is_tool(&self) -> bool {
        ["xtask", "leeway-fuzz"].contains(&self.name.as_str())
    }
}

/// The output of `cargo metadata` for the workspace's own crates.
pub fn metadata(shell: &Shell) -> Result<String> {
    Ok(cargo(shell, "metadata --format-version 1 --no-deps").read()?)
}

pub fn members(shell: &Shell) -> Result<Vec<Member>> {
    #[derive(Deserialize)]
    struct Metadata {
        packages: Vec<Member>,
    }
    Ok(serde_json::from_str::<Metadata>(&metadata(shell)?)?.packages)
}

/// Cargo's flags that select the members that pass the test.
pub fn select(shell: &Shell, is_wanted: impl Fn(&Member) -> bool) -> Result<String> {
    let wanted = members(shell)?.into_iter().filter(is_wanted);
    Ok(Vec::from_iter(wanted.map(|member| format!("-p {}", member.name))).join(" "))
}

/// A crate as one build compiles it.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dependency {
    pub name: String,
    version: String,
    features: String,
    /// Whether a procedural macro depends on it, so that it is compiled for the host.
    pub is_under_macro: bool,
}

impl Dependency {
    pub fn line(&self) -> String {
        format!("{} {} [{}]\n", self.name, self.version, self.features)
    }
}

/// The crates that `cargo tree` lists for these flags. Unlike `cargo metadata`, it resolves features as a build of
/// only the selected packages would.
pub fn dependencies(shell: &Shell, flags: &str) -> Result<BTreeSet<Dependency>> {
    let tree = "tree --locked --color never --no-dedupe --prefix depth --format |{f}|{p}";
    let mut dependencies = BTreeSet::new();
    let mut macro_depth = None;
    for line in cargo(shell, &format!("{tree} {flags}")).read()?.lines().filter(|line| !line.is_empty()) {
        let (depth, features, name, version) =
            parse_tree_line(line).with_context(|| format!("`cargo tree` printed {line}"))?;
        macro_depth = macro_depth.filter(|&above| above < depth);
        let is_under_macro = macro_depth.is_some();
        if !is_under_macro && line.contains("(proc-macro)") {
            macro_depth = Some(depth);
        }
        dependencies.insert(Dependency {
            name: name.into(),
            version: version.into(),
            features: features.into(),
            is_under_macro,
        });
    }
    Ok(dependencies)
}

/// The depth, features, name and version in a line such as `2|default,std|serde v1.0.0 (/its/folder)`.
fn parse_tree_line(line: &str) -> Option<(usize, &str, &str, &str)> {
    let (depth, rest) = line.split_once('|')?;
    let (features, package) = rest.split_once('|')?;
    let mut words = package.split(' ');
    Some((depth.parse().ok()?, features, words.next()?, words.next()?))
}
