//! Finds or installs what the checks need, or says exactly what to install.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use xshell::{Cmd, Shell, cmd};

const WASM: &str = "wasm32-unknown-unknown";
/// A release for which conda-forge has the wasm standard library.
const CONDA_RUST: &str = "1.96.0";
/// The compiler and Node's types for the type check, and what the tests run the page, the library and the API with.
const NPM_PACKAGES: [&str; 5] =
    ["@huggingface/inference@4.13.30", "typescript@5.9.3", "@types/node@20.19.25", "axe-core@4.14.1", "vite@8.3.4"];

fn has(program: &str) -> bool {
    which::which(program).is_ok()
}

fn folder(shell: &Shell, name: &str) -> PathBuf {
    shell.current_dir().join("target/tools").join(name)
}

/// How a wasm module is compiled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Profile {
    /// For size.
    Small,
    /// With the shared mathematics built for speed, and with relaxed SIMD.
    Fast,
}

impl Profile {
    fn name(self) -> &'static str {
        if self == Self::Fast { "wasm-fast" } else { "wasm" }
    }

    /// Where Cargo puts its modules.
    pub fn folder(self) -> PathBuf {
        ["target/wasm", WASM, self.name()].iter().collect()
    }
}

/// A Rust that compiles to wasm.
pub struct WasmToolchain {
    /// Where its programs are, unless it is the usual one.
    programs: Option<PathBuf>,
}

impl WasmToolchain {
    /// The installed target, else one from micromamba, else one from rustup.
    pub fn find(shell: &Shell) -> Result<Self> {
        if shell.path_exists(cmd!(shell, "rustc --print target-libdir --target {WASM}").read()?) {
            return Ok(Self { programs: None });
        }
        let prefix = folder(shell, "wasm-rust");
        if !shell.path_exists(prefix.join("lib/rustlib").join(WASM)) {
            if !has("micromamba") {
                let advice = format!("install Rust's {WASM} target, or micromamba, with which this task fetches it");
                cmd!(shell, "rustup target add {WASM}").run().context(advice)?;
                return Ok(Self { programs: None });
            }
            cmd!(
                shell,
                "micromamba create -q -y -p {prefix} -c conda-forge rust={CONDA_RUST} rust-std-{WASM}={CONDA_RUST}"
            )
            .run()?;
        }
        Ok(Self { programs: Some(prefix.join("bin")) })
    }

    /// A Cargo command on the crates of `web/` that have these names.
    pub fn cargo<'a>(&self, shell: &'a Shell, verb: &str, profile: Profile, names: &[&str]) -> Result<Cmd<'a>> {
        let relaxed = if profile == Profile::Fast { ",+relaxed-simd" } else { "" };
        let (profile, packages) = (profile.name(), names.iter().map(|name| format!("--package=leeway-{name}")));
        // Panic messages hold source paths, which must not name the machine that built the bundle.
        let mut flags = vec![format!("-Ctarget-feature=+simd128{relaxed}")];
        let home = shell.var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".cargo")));
        for registry in home.iter().flat_map(|home| shell.read_dir(home.join("registry/src"))).flatten() {
            flags.push(format!("--remap-path-prefix={}=crates", registry.display()));
        }
        let cargo = self.programs.as_ref().map_or("cargo".into(), |programs| programs.join("cargo"));
        let usual = shell.var_os("PATH").unwrap_or_default();
        let path = std::env::join_paths(self.programs.iter().cloned().chain(std::env::split_paths(&usual)))?;
        // Cargo looks in its home before PATH for subcommands, and would find the usual toolchain's clippy there.
        let program = if verb == "clippy" { cargo.with_file_name("cargo-clippy") } else { cargo.clone() };
        let command = cmd!(
            shell,
            "{program} {verb} --locked {packages...} --target {WASM} --profile {profile} --target-dir target/wasm"
        );
        Ok(command.env("PATH", path).env("CARGO", cargo).env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")))
    }
}

/// Installs Debian packages where this user may, and otherwise asks for them.
fn install(shell: &Shell, what: &str, packages: &[&str]) -> Result<()> {
    if !has("apt-get") || cmd!(shell, "id -u").read()? != "0" {
        bail!("this task needs {what} on PATH; on Debian: sudo apt-get install {}", packages.join(" "));
    }
    cmd!(shell, "apt-get update -qq").run()?;
    Ok(cmd!(shell, "apt-get install -qq -y {packages...}").env("DEBIAN_FRONTEND", "noninteractive").run()?)
}

pub fn browser(shell: &Shell) -> Result<()> {
    if has("chromedriver") {
        Ok(())
    } else {
        install(shell, "Chromium and chromedriver", &["chromium", "chromium-driver"])
    }
}

/// The folder that has [`NPM_PACKAGES`].
pub fn node_modules(shell: &Shell) -> Result<PathBuf> {
    let Ok(npm) = which::which("npm") else {
        install(shell, "Node.js and npm", &["nodejs", "npm"])?;
        which::which("npm")?;
        return node_modules(shell);
    };
    let prefix = folder(shell, "npm");
    cmd!(shell, "{npm} install --silent --save-exact --no-audit --prefer-offline --prefix {prefix} {NPM_PACKAGES...}")
        .run()?;
    Ok(prefix.join("node_modules"))
}

/// The list of the independent referee's packages, if the reference data is there.
pub fn referee_requirements(shell: &Shell) -> Option<PathBuf> {
    let reference = PathBuf::from(shell.var_os("LEEWAY_REFERENCE").unwrap_or("../shared".into()));
    Some(reference.join("tools/requirements.txt")).filter(|list| shell.path_exists(list))
}

/// A Python with the packages of these lists. The tests and the benchmark share it.
pub fn python(shell: &Shell, requirements: &[PathBuf]) -> Result<PathBuf> {
    let environment = folder(shell, "referee");
    let python = environment.join("bin/python");
    if !python.exists() {
        if cmd!(shell, "python3 -c 'import ensurepip'").quiet().run().is_err() {
            install(shell, "Python 3 with venv", &["python3-venv"])?;
        }
        cmd!(shell, "python3 -m venv {environment}").run()?;
    }
    let lists = requirements.iter().flat_map(|list| ["-r".as_ref(), list.as_os_str()]);
    cmd!(shell, "{python} -m pip install -q {lists...}").run()?;
    Ok(python)
}
