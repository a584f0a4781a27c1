//! Reading and writing whole files.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use leeway_shared::labels::LabelError;
use sha2::{Digest, Sha256};

/// The file's bytes, or an error that names it.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("can't read {}", path.display()))
}

/// The file as text, by its byte-order mark or else as UTF-8.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = read(path)?;
    if bytes.len() > 50 << 20 {
        tracing::info!("reading {} ({} MB)", path.display(), bytes.len() >> 20);
    }
    text(&bytes).with_context(|| path.display().to_string())
}

/// Bytes as text, by their byte-order mark or else as UTF-8.
pub fn text(bytes: &[u8]) -> Result<String, LabelError> {
    Ok(encoding_rs::UTF_8.decode(bytes).0.into_owned())
}

/// Replaces the file in one step, so that a reader or a crash finds the old file or the new one, whole.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    write_together(&[(path, bytes)])
}

/// The same for files that belong together. None is replaced until all are on the disk.
pub fn write_together(files: &[(&Path, &[u8])]) -> Result<()> {
    let advice = |path: &Path| format!("can't write {}", path.display());
    let stage = |&(path, bytes): &(&Path, &[u8])| {
        let file = temporary_beside(path)?;
        file.as_file().write_all(bytes)?;
        file.as_file().sync_all().map(|()| file)
    };
    let staged: Vec<_> = files.iter().map(|file| stage(file).with_context(|| advice(file.0))).collect::<Result<_>>()?;
    for (file, &(path, _)) in staged.into_iter().zip(files) {
        file.persist(path).map_err(|why| why.error).with_context(|| advice(path))?;
    }
    Ok(())
}

/// A new file in the folder of `path`, with the usual permissions, which goes when it is dropped.
pub fn temporary_beside(path: &Path) -> std::io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))
}

/// In lower-case hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// What `parse` makes of the file, or of standard input for `-`. An error names the file.
pub fn parsed<T, E: std::error::Error + Send + Sync + 'static>(
    path: &Path,
    parse: fn(&str) -> Result<T, E>,
) -> Result<T> {
    let text = if path == "-" { std::io::read_to_string(std::io::stdin())? } else { read_text(path)? };
    parse(&text).with_context(|| path.display().to_string())
}
