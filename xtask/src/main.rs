//! `cargo xtask test` runs every check. `cargo xtask bench` times Leeway beside its peers. `cargo xtask fuzz` fuzzes
//! its readers. `cargo xtask dist` refreshes the committed wasm bundle, and with `--check` says whether it is fresh.

mod bundle;
mod tools;
mod unfuse;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use xshell::{Cmd, Shell, cmd};

use self::tools::{Profile, WasmToolchain};

fn main() -> Result<()> {
    let shell = Shell::new()?;
    shell.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("xtask lies in the workspace")?);
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["test"] => test(&shell),
        ["bench", ref groups @ ..] => bench(&shell, groups),
        ["fuzz", ref targets @ ..] => fuzz(&shell, targets),
        ["dist", "--check"] => bundle::check(&shell),
        ["dist", ref modules @ ..] => bundle::dist(&shell, &WasmToolchain::find(&shell)?, modules),
        _ => bail!("usage: cargo xtask test | bench [GROUP...] | fuzz [TARGET...] | dist [--check | MODULE...]"),
    }
}

/// Native code is built in the release profile alone, which `cargo run --release` shares: tract takes minutes.
fn test(shell: &Shell) -> Result<()> {
    let wasm = WasmToolchain::find(shell)?;
    tools::browser(shell)?;
    let node_modules = tools::node_modules(shell)?;
    let lists = Vec::from_iter(tools::referee_requirements(shell).into_iter().chain(["tools/requirements.txt".into()]));
    shell.set_var("LEEWAY_PYTHON", tools::python(shell, &lists)?);
    cmd!(shell, "cargo fmt --all --check").run()?;
    let native = "-p leeway -p leeway-shared -p leeway-vision -p leeway-engine -p leeway-research -p leeway-core -p leeway-gate -p leeway-calibrate -p leeway-scene -p leeway-plan -p leeway-report";
    let others = "-p leeway-detector -p leeway-fuzz --no-default-features -p xtask";
    cargo(shell, &format!("clippy --locked --release {native} {others} --all-targets -- -D warnings")).run()?;
    // The detector's code is the same for every target, and to check it for wasm would check all of tract again.
    let modules = ["page", "planner", "fitter"];
    wasm.cargo(shell, "clippy", Profile::Small, &modules)?.args(["--all-targets", "--", "-D", "warnings"]).run()?;
    shell.set_var("LEEWAY_BUNDLE", bundle::fresh(shell, &wasm)?);
    check_types(shell, &node_modules)?;
    shell.set_var("LEEWAY_NODE_MODULES", node_modules);
    Ok(cargo(shell, &format!("test --locked --release --no-fail-fast {native}")).run()?)
}

/// Of every script, from those that nothing imports, against the bundle that was just built.
fn check_types(shell: &Shell, node_modules: &Path) -> Result<()> {
    let (compiler, types) = (node_modules.join("typescript/bin/tsc"), node_modules.join("@types"));
    let flags = "--noEmit --strict --allowJs --checkJs --target es2022 --module es2022 --moduleResolution bundler";
    let _within = shell.push_dir("target/web");
    for (library, scripts) in [
        ("esnext,dom,dom.iterable", "embed.js leeway/line.js leeway/index.js leeway/index.d.ts"),
        ("esnext,webworker", "leeway/worker.js leeway/detector-worker.js"),
        ("esnext,dom", "leeway/node.js --types node --skipLibCheck"),
    ] {
        let command = cmd!(shell, "node {compiler} --lib {library} --typeRoots {types}");
        command.args(flags.split(' ').chain(scripts.split(' '))).run()?;
    }
    Ok(())
}

fn bench(shell: &Shell, groups: &[&str]) -> Result<()> {
    tools::browser(shell)?;
    shell.set_var("LEEWAY_PYTHON", tools::python(shell, &["tools/peers/requirements.txt".into()])?);
    shell.set_var("LEEWAY_BUNDLE", bundle::fresh(shell, &WasmToolchain::find(shell)?)?);
    Ok(cargo(shell, "bench --locked --bench speed --").args(groups).run()?)
}

/// Ten minutes on each of these targets, or on all. What was found worth keeping is in `target/fuzz`, for the next run.
fn fuzz(shell: &Shell, targets: &[&str]) -> Result<()> {
    let wrapper = shell.current_dir().join("fuzz/instrument.sh");
    cargo(shell, "build --locked --release -p leeway-fuzz").env("RUSTC_WORKSPACE_WRAPPER", wrapper).run()?;
    let folders = shell.read_dir("fuzz/seeds")?;
    let all: Vec<&str> = folders.iter().filter_map(|folder| folder.file_name()?.to_str()).collect();
    ensure!(targets.iter().all(|target| all.contains(target)), "the targets are {}", all.join(", "));
    let effort = "-max_total_time=600 -timeout=60 -entropic_scale_per_exec_time=1 -len_control=100";
    for target in if targets.is_empty() { &all } else { targets } {
        let corpus = shell.create_dir(format!("target/fuzz/{target}"))?;
        cmd!(shell, "target/release/leeway-fuzz --target={target} -artifact_prefix={corpus}- {corpus}")
            .args(effort.split(' ').chain(["-dict=fuzz/words.dict", "-verbosity=0", "-print_final_stats=1"]))
            .arg(format!("fuzz/seeds/{target}"))
            .run()?;
    }
    Ok(())
}

/// Cargo, without the variables that `cargo run` set for this program. ring's build script watches them, so each change
/// between a task and a plain `cargo build` would compile ring, and all that depends on it, again.
fn cargo<'a>(shell: &'a Shell, arguments: &str) -> Cmd<'a> {
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let own = names.filter(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"));
    own.fold(cmd!(shell, "cargo").args(arguments.split(' ')), Cmd::env_remove)
}
