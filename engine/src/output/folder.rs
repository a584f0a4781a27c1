//! An output folder in which only Leeway's own, unchanged files are ever replaced.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::error::OutputError;
use crate::files::{read, read_text, sha256, temporary_beside, write_atomically};

/// A folder that has been checked, and is ready for [`Self::replace`].
pub struct OwnedFolder {
    folder: PathBuf,
    /// Holds the SHA-256 of each file that the command's last run wrote, by its path within the folder. While
    /// files are being replaced it holds the old hashes too, so that a run that was killed can be repeated.
    manifest: &'static str,
    earlier: BTreeMap<PathBuf, String>,
}

impl OwnedFolder {
    /// Fails if any of `paths` is taken. With `overwrite`, an earlier run's files don't count while they are as it left them.
    pub fn claim<'a>(
        folder: &Path,
        manifest: &'static str,
        paths: impl IntoIterator<Item = &'a PathBuf>,
        overwrite: bool,
    ) -> Result<Self> {
        let earlier = read(&folder.join(manifest)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let own = Self { folder: folder.into(), manifest, earlier: earlier.unwrap_or_default() };
        for path in paths.into_iter().filter(|path| folder.join(path).symlink_metadata().is_ok()) {
            match (own.is_unchanged(path), overwrite) {
                (true, true) => {}
                (true, false) => bail!(OutputError::EarlierRun(folder.join(path))),
                (false, _) => bail!(OutputError::Modified(folder.join(path))),
            }
        }
        temporary_beside(&folder.join(manifest)).with_context(|| format!("can't write in {}", folder.display()))?;
        Ok(own)
    }

    /// Whether the earlier run wrote the file at this path, which needn't be relative to the folder.
    pub fn wrote(&self, path: &Path) -> bool {
        let within = || Some(path.canonicalize().ok()?.strip_prefix(self.folder.canonicalize().ok()?).ok()?.to_owned());
        within().is_some_and(|path| self.earlier.contains_key(&path))
    }

    fn is_unchanged(&self, path: &Path) -> bool {
        self.earlier
            .get(path)
            .is_some_and(|hashes| read(&self.folder.join(path)).is_ok_and(|bytes| hashes.contains(&sha256(&bytes))))
    }

    /// The text of a file that the earlier run wrote, while it is as that run left it.
    pub fn earlier_text(&self, path: &Path) -> Option<String> {
        self.is_unchanged(path).then(|| read_text(&self.folder.join(path)).ok()).flatten()
    }

    /// Where a file waits until all are written. The name follows from the path, so the next run finds a killed one's.
    fn staged(&self, path: &Path) -> PathBuf {
        self.folder.join(path).with_file_name(format!(".leeway-{}", sha256(path.as_os_str().as_encoded_bytes())))
    }

    /// Writes these files, and removes the earlier run's others, which would contradict them. No file is replaced until
    /// all are on the disk.
    pub fn replace<B: AsRef<[u8]>>(self, files: &BTreeMap<PathBuf, B>) -> Result<()> {
        let hashes: BTreeMap<&PathBuf, String> =
            files.iter().map(|(path, bytes)| (path, sha256(bytes.as_ref()))).collect();
        let mut both = self.earlier.clone();
        let manifest = self.folder.join(self.manifest);
        hashes.iter().for_each(|(&path, hash)| *both.entry(path.clone()).or_default() += &format!(" {hash}"));
        write_atomically(&manifest, &serde_json::to_vec(&both)?)?;
        let advice = |path: &Path| format!("can't write {}", self.folder.join(path).display());
        let stage = |(path, bytes): (&PathBuf, &B)| {
            write_atomically(&self.staged(path), bytes.as_ref()).with_context(|| advice(path))
        };
        let commit =
            |path: &PathBuf| fs::rename(self.staged(path), self.folder.join(path)).with_context(|| advice(path));
        let written = files.iter().try_for_each(stage).and_then(|()| files.keys().try_for_each(commit));
        let is_within = |path: &Path| path.components().all(|part| matches!(part, std::path::Component::Normal(_)));
        both.keys().filter(|path| is_within(path)).for_each(|path| drop(fs::remove_file(self.staged(path))));
        written?;
        for path in
            self.earlier.keys().filter(|path| !files.contains_key(*path) && is_within(path) && self.is_unchanged(path))
        {
            fs::remove_file(self.folder.join(path))?;
        }
        write_atomically(&manifest, &serde_json::to_vec(&hashes)?)
    }
}
