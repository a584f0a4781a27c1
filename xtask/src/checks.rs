//! The lints and the tests.

use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;
use xshell::{Shell, cmd};

use crate::bundle::{self, Profile, WasmToolchain};
use crate::tools;
use crate::workspace::{Member, cargo, members, select};

/// The wasm modules that are linted for wasm. The detector's code is the same for every target, and to lint it for wasm
/// would check all of tract again.
const LINTED_FOR_WASM: [&str; 4] = ["page", "viewer", "planner", "fitter"];

/// The modules of `tests/e2e` that need no browser, shell or Unix. A test in them that needs Python skips itself.
const PORTABLE: [&str; 10] =
    ["api", "back_ends", "calibrate", "detect", "fitting", "oracles", "robot", "scenes", "stored", "weights"];

/// Lints and tests the crates under `shared/`. The `quick` profile is optimised, since the tests fit and plan, and
/// incremental, so that an edit compiles little again.
pub fn quick(shell: &Shell, filter: Option<&str>) -> Result<()> {
    let folder = shell.current_dir().join("shared");
    let shared = select(shell, |member| member.manifest_path.starts_with(&folder))?;
    cargo(shell, &format!("fmt --check {shared}")).run()?;
    cargo(shell, &format!("clippy --locked --profile quick {shared} --all-features --all-targets -- -D warnings"))
        .run()?;
    // Two runs, because one that names no targets would also compile the examples, which clippy has checked.
    for targets in ["--tests", "--doc"] {
        cargo(shell, &format!("test --locked --quiet --profile quick {shared} {targets} --")).args(filter).run()?;
    }
    Ok(())
}

/// Runs every lint and test, or with a filter, only the Rust tests whose names contain it.
pub fn test(shell: &Shell, filter: Option<&str>) -> Result<()> {
    let wasm = WasmToolchain::find(shell)?;
    tools::browser(shell)?;
    let geckodriver = tools::firefox(shell)?;
    let node_modules = tools::node_modules(shell)?;
    let python = python_for_tests(shell)?;
    if filter.is_none() {
        lint_python(shell, &python)?;
        lint_rust(shell, &wasm)?;
    }
    shell.set_var("LEEWAY_BUNDLE", bundle::fresh(shell, &wasm)?);
    if filter.is_none() {
        check_javascript(shell, &node_modules)?;
    }
    shell.set_var("LEEWAY_GECKODRIVER", geckodriver);
    shell.set_var("LEEWAY_PYTHON", &python);
    shell.set_var("LEEWAY_NODE_MODULES", node_modules);
    // The filter follows `--`, since Cargo would otherwise leave out the doctests and the examples.
    let apart = select(shell, |member| !is_built_with_the_binary(member) && has_unit_tests(member))?;
    let tested_apart = cargo(shell, &format!("test --locked --no-fail-fast {apart} --")).args(filter).run();
    let together = select(shell, is_built_with_the_binary)?;
    let tested_together =
        cargo(shell, &format!("test --locked --no-fail-fast --release {together} --")).args(filter).run();
    if filter.is_none() {
        crate::python::test(shell, &python, None)?;
    }
    Ok(tested_apart.and(tested_together)?)
}

/// Runs the crates' own tests, and the [`PORTABLE`] ones of the whole program.
pub fn portable(shell: &Shell) -> Result<()> {
    let test = format!("test --locked --no-fail-fast --release {}", select(shell, is_built_with_the_binary)?);
    let members = members(shell)?;
    let own = members.iter().filter(|member| is_built_with_the_binary(member)).flat_map(Member::test_targets);
    let own = Vec::from_iter(own.filter(|&name| name != "e2e").map(|name| format!("--test {name}"))).join(" ");
    let tested_crates = cargo(shell, &format!("{test} --lib {own}")).run();
    // A filter matches anywhere in a name, and so would take `page::detect::` too.
    let listed = cargo(shell, &format!("{test} --test e2e -- --list --format terse")).read()?;
    let names = listed.lines().filter_map(|line| line.strip_suffix(": test"));
    let names = names.filter(|name| name.split_once("::").is_some_and(|(module, _)| PORTABLE.contains(&module)));
    let tested_program = cargo(shell, &format!("{test} --test e2e -- --exact")).args(names).run();
    Ok(tested_crates.and(tested_program)?)
}

/// Lints all Python, and tests the package; with a filter, only runs the tests whose names contain it.
pub fn python(shell: &Shell, filter: Option<&str>) -> Result<()> {
    let python = python_for_tests(shell)?;
    if filter.is_none() {
        lint_python(shell, &python)?;
    }
    crate::python::test(shell, &python, filter)
}

fn python_for_tests(shell: &Shell) -> Result<PathBuf> {
    let lists = Vec::from_iter(tools::referee_requirements(shell).into_iter().chain(["tools/requirements.txt".into()]));
    tools::python(shell, &lists)
}

/// Whether its tests can use what `cargo run --release` compiled. wasm-bindgen and the tools turn on more features of
/// common dependencies, and in one build with them Cargo would compile tract and the binary again.
fn is_built_with_the_binary(member: &Member) -> bool {
    !member.is_wasm_module() && !member.is_tool()
}

fn has_unit_tests(member: &Member) -> bool {
    let mut files = WalkDir::new(member.manifest_path.with_file_name("src")).into_iter().flatten();
    files.any(|file| std::fs::read_to_string(file.path()).is_ok_and(|text| text.contains("#[test]")))
}

fn lint_rust(shell: &Shell, wasm: &WasmToolchain) -> Result<()> {
    cargo(shell, "fmt --all --check").run()?;
    let native = select(shell, |member| !LINTED_FOR_WASM.contains(&member.name.trim_start_matches("leeway-")))?;
    // Without its default feature, the fuzzer compiles no C++.
    let features = "--no-default-features --features leeway/cuda-13";
    cargo(shell, &format!("clippy --locked --release {native} {features} --all-targets -- -D warnings")).run()?;
    let clippy = wasm.cargo(shell, "clippy", Profile::Small, &LINTED_FOR_WASM)?;
    Ok(clippy.args(["--all-targets", "--", "-D", "warnings"]).run()?)
}

/// Runs ruff on the Python files that `ruff.toml` doesn't exclude, and mypy on those of them that aren't tests.
fn lint_python(shell: &Shell, python: &Path) -> Result<()> {
    cmd!(shell, "{python} -m ruff format --check").run()?;
    cmd!(shell, "{python} -m ruff check").run()?;
    let files = cmd!(shell, "{python} -m ruff check --show-files").read()?;
    let relative = files.lines().filter_map(|line| Path::new(line).strip_prefix(shell.current_dir()).ok());
    let is_source = |path: &&Path| {
        path.extension().is_some_and(|extension| extension == "py") && path.iter().all(|part| part != "tests")
    };
    let sources: Vec<PathBuf> = relative.filter(is_source).map(Path::to_owned).collect();
    Ok(cmd!(shell, "{python} -m mypy {sources...}").run()?)
}

/// Checks the types of every script, from those that nothing imports, against the bundle that was just built.
fn check_javascript(shell: &Shell, node_modules: &Path) -> Result<()> {
    let compiler = node_modules.join("typescript/bin/tsc");
    let types = node_modules.join("@types");
    let flags = "--noEmit --strict --allowJs --checkJs --target es2022 --module es2022 --moduleResolution bundler";
    let _within = shell.push_dir("target/web");
    for (library, scripts) in [
        ("esnext,dom,dom.iterable", "docs.js embed.js full-page.js leeway/line.js leeway/index.js leeway/index.d.ts"),
        (
            "esnext,webworker",
            "leeway/worker.js leeway/viewer-worker.js leeway/chore-worker.js leeway/fitter-worker.js leeway/detector-worker.js",
        ),
        ("esnext,dom", "leeway/node.js --types node --skipLibCheck"),
    ] {
        let command = cmd!(shell, "node {compiler} --lib {library} --typeRoots {types}");
        command.args(flags.split(' ').chain(scripts.split(' '))).run()?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workspace::{dependencies, shell};

    #[test]
    fn the_tests_compile_none_of_the_binarys_crates_under_other_features() -> Result<()> {
        let shell = shell()?;
        let together = select(&shell, is_built_with_the_binary)?;
        // Without build dependencies first, since a crate's features on the host could hide a change on the target.
        for edges in ["normal", "normal,build"] {
            let binary = dependencies(&shell, &format!("-p leeway --edges {edges}"))?;
            let tests = dependencies(&shell, &format!("{together} --edges {edges},dev"))?;
            let changed = Vec::from_iter(binary.difference(&tests));
            assert!(changed.is_empty(), "a test or another crate turns on more features of {changed:#?}");
        }
        Ok(())
    }
}
