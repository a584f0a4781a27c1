//! Leeway's development tasks. `cargo xtask` lists them, and docs/development.md describes them.

#[cfg(test)]
mod architecture;
mod bundle;
mod checks;
mod python;
mod tools;
mod workspace;

use anyhow::{Result, bail, ensure};
use xshell::{Shell, cmd};

use self::bundle::WasmToolchain;
use self::workspace::cargo;

const USAGE: &str = "usage: cargo xtask TASK

  quick [FILTER]     Lint and test the crates under shared/
  test [FILTER]      Run every lint and test, or only the tests whose names contain FILTER
  portable           Run the tests that need only Rust, as on macOS and Windows
  python [FILTER]    Lint and test the Python package
  bench [GROUP...]   Time Leeway beside its peers
  pack --model FILE  Pack the check of a GPU for a machine with no network; --help says more
  fuzz [TARGET...]   Fuzz the readers of files and queries
  dist [MODULE...]   Build the committed wasm modules that are stale, or those named
  dist --check       Fail if a committed wasm module is stale
  samples            Work out the samples' stored results again";

fn main() -> Result<()> {
    let shell = workspace::shell()?;
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["quick"] => checks::quick(&shell, None),
        ["quick", filter] if !filter.starts_with('-') => checks::quick(&shell, Some(filter)),
        ["test"] => checks::test(&shell, None),
        ["test", filter] if !filter.starts_with('-') => checks::test(&shell, Some(filter)),
        ["portable"] => checks::portable(&shell),
        ["python"] => checks::python(&shell, None),
        ["python", filter] if !filter.starts_with('-') => checks::python(&shell, Some(filter)),
        ["bench", ref groups @ ..] => bench(&shell, groups),
        ["pack", ref flags @ ..] => pack(&shell, flags),
        ["fuzz", ref targets @ ..] => fuzz(&shell, targets),
        ["dist", "--check"] => bundle::check(&shell),
        ["dist", ref modules @ ..] => bundle::dist(&shell, &WasmToolchain::find(&shell)?, modules),
        ["samples"] => samples(&shell),
        _ => bail!(USAGE),
    }
}

fn bench(shell: &Shell, groups: &[&str]) -> Result<()> {
    let python = tools::python(shell, &["tools/peers/requirements.txt".into()])?;
    // `--onnxruntime auto` asks the Python on PATH.
    let usual = shell.var_os("PATH").unwrap_or_default();
    let path = python.parent().map(Into::into).into_iter().chain(std::env::split_paths(&usual));
    shell.set_var("PATH", std::env::join_paths(path)?);
    shell.set_var("LEEWAY_PYTHON", python);
    if groups.is_empty() || groups.contains(&"python") {
        python::package(shell)?;
    }
    if groups != ["python"] {
        tools::browser(shell)?;
        shell.set_var("LEEWAY_BUNDLE", bundle::fresh(shell, &WasmToolchain::find(shell)?)?);
    }
    Ok(cargo(shell, "bench --locked --bench speed --").args(groups).run()?)
}

fn pack(shell: &Shell, flags: &[&str]) -> Result<()> {
    cargo(shell, "build --locked --release").run()?;
    let [script, binary] = ["tools/gpu/pack.py", "target/release/leeway"].map(|path| shell.current_dir().join(path));
    // The flags' paths start where the user is.
    let _within = shell.push_dir(std::env::current_dir()?);
    Ok(cmd!(shell, "python3 {script} --binary {binary} {flags...}").run()?)
}

/// Stores what an export holds of the samples, but for the evidence, which the server takes from its profiles.
fn samples(shell: &Shell) -> Result<()> {
    let site = shell.create_temp_dir()?;
    cargo(shell, "run --locked --release -- export --device cpu").arg(site.path()).run()?;
    shell.remove_path("static/samples/worked")?;
    let stored = shell.create_dir("static/samples/worked")?;
    let mut results = shell.read_dir(site.path().join("worked"))?;
    results.retain(|path| !path.file_name().unwrap_or_default().to_string_lossy().starts_with("evidence"));
    Ok(results.iter().try_for_each(|result| shell.copy_file(result, &stored))?)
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
