//! Builds and tests the Python package.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::workspace::cargo;

/// Puts the package together in `target/python`, and gives that folder.
///
/// maturin would compile `shared` again, since the module alone turns on fewer features. Built beside the binary, it shares
/// all that is compiled. One of the tests then has maturin build the real wheel, unoptimised.
pub fn package(shell: &Shell) -> Result<PathBuf> {
    cargo(shell, "build --locked --release -p leeway -p leeway-python").run()?;
    let folder = shell.current_dir().join("target/python");
    shell.remove_path(&folder)?;
    let package = shell.create_dir(folder.join("leeway"))?;
    for file in shell.read_dir("python/package/leeway")?.iter().filter(|path| path.is_file()) {
        shell.copy_file(file, &package)?;
    }
    let module = if cfg!(windows) { "_native.pyd" } else { "_native.abi3.so" };
    shell.copy_file(format!("target/release/{DLL_PREFIX}leeway_native{DLL_SUFFIX}"), package.join(module))?;
    Ok(folder)
}

/// Checks the stubs against the module, and runs the tests whose names contain `filter`.
pub fn test(shell: &Shell, python: &Path, filter: Option<&str>) -> Result<()> {
    let _path = shell.push_env("PYTHONPATH", package(shell)?);
    let _binary = shell.push_env("LEEWAY_BINARY", shell.current_dir().join("target/release/leeway"));
    cmd!(shell, "{python} -m mypy.stubtest --mypy-config-file mypy.ini leeway._native").run()?;
    let filter = filter.into_iter().flat_map(|filter| ["-k", filter]);
    Ok(cmd!(shell, "{python} -m pytest -q python {filter...}").run()?)
}

#[test]
fn the_package_holds_no_network_runtime_http_or_tls() -> Result<()> {
    let shell = crate::workspace::shell()?;
    let holds_one = |package: &str| -> Result<Vec<String>> {
        let all = crate::workspace::dependencies(&shell, &format!("-p {package} --edges normal"))?;
        let is_barred = |name: &String| {
            name.starts_with("tract") || ["ort", "ureq", "hyper", "http", "rustls", "ring"].contains(&name.as_str())
        };
        Ok(all.into_iter().map(|dependency| dependency.name).filter(is_barred).collect())
    };
    assert_eq!(holds_one("leeway-python")?, [""; 0]);
    assert!(holds_one("leeway")?.len() > 6);
    Ok(())
}

#[test]
fn the_binary_needs_no_python() -> Result<()> {
    let all = crate::workspace::dependencies(&crate::workspace::shell()?, "--edges normal,build")?;
    assert!(all.iter().any(|it| it.name == "axum") && all.iter().all(|it| !it.name.starts_with("pyo3")));
    Ok(())
}
