//! `cargo xtask test` runs every check. `cargo xtask bench` times Leeway beside its peers. `cargo xtask dist` refreshes
//! the committed wasm bundle, and with `--check` says whether it is fresh.

mod bundle;
mod tools;
mod unfuse;

use std::path::Path;

use anyhow::{Context, Result, bail};
use xshell::{Cmd, Shell, cmd};

use self::tools::WasmToolchain;

fn main() -> Result<()> {
    let shell = Shell::new()?;
    shell.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("xtask lies in the workspace")?);
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["test"] => test(&shell),
        ["bench", ref groups @ ..] => bench(&shell, groups),
        ["dist"] => bundle::dist(&shell, &WasmToolchain::find(&shell)?),
        ["dist", "--check"] => bundle::check(&shell),
        _ => bail!("usage: cargo xtask test | cargo xtask bench [GROUP...] | cargo xtask dist [--check]"),
    }
}

/// Native code is built in the release profile alone, which `cargo run --release` shares: tract takes minutes.
fn test(shell: &Shell) -> Result<()> {
    let wasm = WasmToolchain::find(shell)?;
    tools::browser(shell)?;
    let typescript = tools::typescript(shell)?;
    if let Some(referee) = tools::referee_requirements(shell) {
        shell.set_var("LEEWAY_PYTHON", tools::python(shell, &[referee, "tools/requirements.txt".into()])?);
    }
    cmd!(shell, "cargo fmt --all --check").run()?;
    cargo(shell, "clippy --locked --release --workspace --exclude leeway-web --all-targets -- -D warnings").run()?;
    wasm.cargo(shell, "clippy")?.args(["--all-targets", "--", "-D", "warnings"]).run()?;
    shell.set_var("LEEWAY_BUNDLE", bundle::fresh(shell, &wasm)?);
    for (script, library) in [("target/web/leeway.js", "es2022,dom"), ("target/web/worker.js", "es2022,webworker")] {
        let flags = "--noEmit --strict --allowJs --checkJs --skipLibCheck --target es2022 --module es2022 --moduleResolution bundler";
        cmd!(shell, "node {typescript} --lib {library} {script}").args(flags.split(' ')).run()?;
    }
    Ok(cargo(shell, "test --locked --release --no-fail-fast -p leeway -p leeway-shared").run()?)
}

fn bench(shell: &Shell, groups: &[&str]) -> Result<()> {
    tools::browser(shell)?;
    shell.set_var("LEEWAY_PYTHON", tools::python(shell, &["tools/peers/requirements.txt".into()])?);
    shell.set_var("LEEWAY_BUNDLE", bundle::fresh(shell, &WasmToolchain::find(shell)?)?);
    Ok(cargo(shell, "bench --locked --bench speed --").args(groups).run()?)
}

/// Cargo, without the variables that `cargo run` set for this program. ring's build script watches them, so each change
/// between a task and a plain `cargo build` would compile ring, and all that depends on it, again.
fn cargo<'a>(shell: &'a Shell, arguments: &str) -> Cmd<'a> {
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let own = names.filter(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"));
    own.fold(cmd!(shell, "cargo").args(arguments.split(' ')), Cmd::env_remove)
}
