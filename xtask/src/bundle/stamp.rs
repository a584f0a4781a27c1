//! A hash of all that a module is built from, and of nothing else, which is the same on every machine.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use toml::{Table, Value};
use walkdir::WalkDir;
use xshell::Shell;

use super::build::{Module, WASM};
use crate::workspace::{self, Dependency, Member};

const BUILD_STEPS: [&str; 2] = ["xtask/src/bundle/build.rs", "xtask/src/bundle/unfuse.rs"];

/// The module's line in the bundle's list of stamps.
pub fn stamp(shell: &Shell, module: &Module) -> Result<String> {
    let mut hash = Sha256::new();
    for (name, bytes) in inputs(shell, module)? {
        hash.update(format!("{name} {}\n", bytes.len()));
        hash.update(bytes);
    }
    Ok(format!("{:x} {}\n", hash.finalize(), module.name))
}

/// What the module is built from, by name. A file's name is its path in the repository.
fn inputs(shell: &Shell, module: &Module) -> Result<BTreeMap<String, Vec<u8>>> {
    // What build scripts and macros depend on is left out, since that differs from host to host.
    let selection = format!("--package leeway-{} --target {WASM} --edges normal", module.name);
    let mut dependencies = workspace::dependencies(shell, &selection)?;
    dependencies.retain(|dependency| !dependency.is_under_macro);
    let crates: BTreeSet<&str> = dependencies.iter().map(|dependency| dependency.name.as_str()).collect();
    let root_manifest: Table = shell.read_file("Cargo.toml")?.parse()?;

    let mut inputs = BTreeMap::new();
    inputs.insert("dependencies".into(), Vec::from_iter(dependencies.iter().map(Dependency::line)).concat().into());
    inputs.insert("profiles".into(), profiles(&root_manifest, module.profile.name(), &crates).to_string().into());
    for path in BUILD_STEPS {
        inputs.insert(path.into(), shell.read_binary_file(path)?);
    }
    for member in workspace::members(shell)?.iter().filter(|member| crates.contains(member.name.as_str())) {
        let mut manifest: Table = shell.read_file(&member.manifest_path)?.parse()?;
        manifest.remove("dev-dependencies");
        inputs.insert(format!("{} manifest", member.name), format!("{}\n{manifest}", member.edition).into());
        for path in source_files(shell, member)? {
            let bytes = shell.read_binary_file(&path)?;
            let code = str::from_utf8(&bytes).map_or(&bytes[..], |text| without_unit_tests(text).as_bytes());
            inputs.insert(path.to_string_lossy().replace('\\', "/"), code.into());
        }
    }
    Ok(inputs)
}

/// The profile and those that it inherits from, without their overrides for other crates than these.
fn profiles(root_manifest: &Table, name: &str, crates: &BTreeSet<&str>) -> Table {
    let mut chain = Table::new();
    let mut next = Some(name);
    while let Some((name, profile)) =
        next.and_then(|name| root_manifest.get("profile")?.as_table()?.get_key_value(name))
    {
        next = profile.get("inherits").and_then(Value::as_str).filter(|parent| !chain.contains_key(*parent));
        let mut settings = profile.as_table().cloned().unwrap_or_default();
        settings.remove("build-override");
        if let Some(Value::Table(mut overrides)) = settings.remove("package") {
            overrides.retain(|spec, _| spec == "*" || spec.split('@').next().is_some_and(|name| crates.contains(name)));
            settings.extend(overrides.into_iter().map(|(spec, settings)| (format!("package {spec}"), settings)));
        }
        if !settings.is_empty() {
            chain.insert(name.clone(), settings.into());
        }
    }
    chain
}

/// The crate's build script and all files in its library's folder, but for tests and what editors leave behind.
fn source_files(shell: &Shell, member: &Member) -> Result<Vec<PathBuf>> {
    let is_source =
        |name: &str| !(name.starts_with('.') || name.ends_with('~') || ["tests", "tests.rs"].contains(&name));
    let build_script = member.target(&["custom-build"]);
    let library = member.target(&["lib", "cdylib"]).and_then(Path::parent).context("a dependency has a library")?;
    let mut files = Vec::new();
    for start in build_script.into_iter().chain([library]) {
        for entry in
            WalkDir::new(start).into_iter().filter_entry(|entry| is_source(&entry.file_name().to_string_lossy()))
        {
            let entry = entry?;
            if entry.file_type().is_file() {
                files.push(entry.path().strip_prefix(shell.current_dir())?.to_owned());
            }
        }
    }
    Ok(files)
}

/// Without a `tests` module that ends the file. One with code after it stays, since panics hold their line numbers.
fn without_unit_tests(source: &str) -> &str {
    match source.split_once("\n#[cfg(test)]\nmod tests {\n") {
        Some((code, tests)) if tests.split_once("\n}\n").is_some_and(|(_, rest)| rest.is_empty()) => code,
        _ => source,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bundle::build::MODULES;

    #[test]
    fn a_module_is_stamped_by_its_own_crates_and_no_path_of_the_machine() -> Result<()> {
        let shell = workspace::shell()?;
        let inputs_of = |name: &str| inputs(&shell, MODULES.iter().find(|module| module.name == name).context("name")?);
        let detector = inputs_of("detector")?;
        let planner = inputs_of("planner")?;
        assert!(planner.contains_key("shared/plan/src/lib.rs") && !detector.contains_key("shared/plan/src/lib.rs"));
        assert!(detector.contains_key("engine/vision/src/lib.rs") && !planner.contains_key("engine/vision/src/lib.rs"));
        assert!(detector.keys().all(|name| !name.starts_with("server") && !name.contains("tests")));
        let dependencies = str::from_utf8(&detector["dependencies"])?;
        assert!(dependencies.contains("tract-onnx v") && dependencies.contains("getrandom-js"), "{dependencies}");
        assert!(!dependencies.contains("axum") && !dependencies.contains(&*shell.current_dir().to_string_lossy()));
        Ok(())
    }

    #[test]
    fn only_the_profiles_that_apply_to_a_module_count() -> Result<()> {
        let base = "[profile.wasm]\ninherits = 'release'\n";
        let with = |more: &str| anyhow::Ok(profiles(&format!("{base}{more}").parse()?, "wasm", &["serde"].into()));
        assert_eq!(with("[profile.release.package.axum]\nopt-level = 1")?, with("")?);
        assert_eq!(with("[profile.dev]\nopt-level = 1")?, with("")?);
        assert_ne!(with("[profile.release.package.serde]\nopt-level = 1")?, with("")?);
        assert_ne!(with("[profile.release]\noverflow-checks = true")?, with("")?);
        Ok(())
    }

    #[test]
    fn unit_tests_are_left_out_only_where_they_end_a_file() {
        let tested = "fn a() {}\n\n#[cfg(test)]\nmod tests {\n    fn b() {\n    }\n}\n";
        assert_eq!(without_unit_tests(tested), "fn a() {}\n");
        let continued = format!("{tested}\nfn c() {{\n}}\n");
        assert_eq!(without_unit_tests(&continued), continued);
    }
}
