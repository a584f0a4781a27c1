//! Finds or installs what the checks need, or says exactly what to install.

use std::path::PathBuf;

use anyhow::{Result, bail};
use xshell::{Shell, cmd};

/// The compiler and Node's types for the type check, and what the tests run the page, the library and the API with.
const NPM_PACKAGES: [&str; 5] =
    ["@huggingface/inference@4.13.30", "typescript@5.9.3", "@types/node@20.19.25", "axe-core@4.14.1", "vite@8.3.4"];

pub fn has(program: &str) -> bool {
    which::which(program).is_ok()
}

/// Where the tool of this name is installed.
pub fn folder(shell: &Shell, name: &str) -> PathBuf {
    shell.current_dir().join("target/tools").join(name)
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

/// Sets up Firefox, and gives its driver: the installed one, else conda-forge's, else one built from its crate.
pub fn firefox(shell: &Shell) -> Result<PathBuf> {
    if !has("firefox") && !has("firefox-esr") {
        install(shell, "Firefox", &["firefox-esr"])?;
    }
    let prefix = folder(shell, "geckodriver");
    let driver = which::which("geckodriver").unwrap_or(prefix.join("bin/geckodriver"));
    if !driver.exists() && has("micromamba") {
        cmd!(shell, "micromamba create -q -y -p {prefix} -c conda-forge geckodriver").run()?;
    } else if !driver.exists() {
        cmd!(shell, "cargo install --debug --locked --root {prefix} geckodriver").run()?;
    }
    Ok(driver)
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
