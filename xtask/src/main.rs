//! `cargo xtask test` runs every check. `cargo xtask dist` refreshes the committed wasm bundle, and with `--check`
//! says whether it is fresh.

mod bundle;
mod tools;

use std::path::Path;

use anyhow::{Context, Result, bail};
use xshell::{Shell, cmd};

use self::tools::WasmToolchain;

fn main() -> Result<()> {
    let shell = Shell::new()?;
    shell.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("xtask lies in the workspace")?);
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["test"] => test(&shell),
        ["dist"] => bundle::dist(&shell, &WasmToolchain::find(&shell)?),
        ["dist", "--check"] => bundle::check(&shell),
        _ => bail!("usage: cargo xtask test | cargo xtask dist [--check]"),
    }
}

/// Native code is built in the release profile alone, which `cargo run --release` shares: tract takes minutes.
fn test(shell: &Shell) -> Result<()> {
    let wasm = WasmToolchain::find(shell)?;
    tools::browser(shell)?;
    let typescript = tools::typescript(shell)?;
    if let Some(python) = tools::peers_python(shell)? {
        shell.set_var("LEEWAY_PYTHON", python);
    }
    cmd!(shell, "cargo fmt --all --check").run()?;
    cmd!(shell, "cargo clippy --locked --release --workspace --exclude leeway-web --all-targets -- -D warnings")
        .run()?;
    wasm.cargo(shell, "clippy")?.args(["--all-targets", "--", "-D", "warnings"]).run()?;
    let bundle = shell.current_dir().join("target/web/pkg");
    bundle::build(shell, &wasm, &bundle)?;
    for script in ["leeway.js", "worker.js"] {
        shell.copy_file(Path::new("static/leeway").join(script), "target/web")?;
    }
    for (script, library) in [("target/web/leeway.js", "es2022,dom"), ("target/web/worker.js", "es2022,webworker")] {
        let flags = "--noEmit --strict --allowJs --checkJs --skipLibCheck --target es2022 --module es2022 --moduleResolution bundler";
        cmd!(shell, "node {typescript} --lib {library} {script}").args(flags.split(' ')).run()?;
    }
    shell.set_var("LEEWAY_BUNDLE", bundle);
    Ok(cmd!(shell, "cargo test --locked --release --no-fail-fast -p leeway -p leeway-shared").run()?)
}
