//! How a module is compiled and bound to JavaScript. A change to this file makes every module stale.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Cmd, Shell, cmd};

use super::unfuse::unfuse;
use crate::tools::{folder, has};

pub const WASM: &str = "wasm32-unknown-unknown";
/// A release for which conda-forge has the wasm standard library.
const CONDA_RUST: &str = "1.96.0";

/// The crate `leeway-NAME` of `web/`. Each of its files in the bundle starts with its name.
pub struct Module {
    pub name: &'static str,
    pub profile: Profile,
}

const PLANNER: Module = Module { name: "planner", profile: Profile::Fast };
pub const MODULES: [Module; 5] = [
    Module { name: "page", profile: Profile::Small },
    Module { name: "viewer", profile: Profile::Small },
    PLANNER,
    Module { name: "fitter", profile: Profile::Fast },
    Module { name: "detector", profile: Profile::Small },
];

impl Module {
    /// Compiles it, and writes its wasm, its JavaScript and its types into `folder`.
    pub fn build(&self, shell: &Shell, toolchain: &WasmToolchain, folder: &Path) -> Result<()> {
        let name = self.name;
        toolchain.cargo(shell, "build", self.profile, &[name])?.run()?;
        let compiled = shell.current_dir().join(self.profile.folder()).join(format!("leeway_{name}.wasm"));
        let mut config = walrus::ModuleConfig::new();
        let module = config.generate_name_section(false).generate_producers_section(false).parse_file(compiled)?;
        let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
        bindgen.input_module(name, module).web(true)?.typescript(true).omit_default_module_path(true);
        let mut output = bindgen.generate_output()?;
        if name == PLANNER.name {
            shell.write_file(folder.join(format!("{name}_fused.wasm")), output.wasm_mut().emit_wasm())?;
        }
        unfuse(output.wasm_mut())?;
        output.emit(folder)?;
        Ok(shell.remove_path(folder.join(format!("{name}_bg.wasm.d.ts")))?)
    }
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
    /// Its name in the root manifest.
    pub fn name(self) -> &'static str {
        if self == Self::Fast { "wasm-fast" } else { "wasm" }
    }

    /// Where Cargo puts its modules.
    fn folder(self) -> PathBuf {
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
        let profile = profile.name();
        let packages = names.iter().map(|name| format!("--package=leeway-{name}"));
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
