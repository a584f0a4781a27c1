//! What has arrived of a file, kept on disk so that a later run can go on from there.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;

/// The start of a file. One process at a time keeps it on disk, and any other that downloads meanwhile holds its own in
/// memory: none waits for a process that may be stuck, and a file system without locks works too.
pub struct Partial {
    bytes: Vec<u8>,
    path: PathBuf,
    /// Locked, until it is dropped or the process ends.
    file: Option<File>,
}

impl Partial {
    /// With whatever an earlier run left at `path`, up to one byte more than the file's `length`.
    pub fn open(path: PathBuf, length: u64) -> io::Result<Self> {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let file = File::options().read(true).write(true).create(true).truncate(false).open(&path)?;
        let file = file.try_lock().is_ok().then_some(file);
        let mut bytes = Vec::with_capacity(length as usize);
        if let Some(file) = &file {
            file.take(length + 1).read_to_end(&mut bytes)?;
        }
        Ok(Self { bytes, path, file })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn length(&self) -> u64 {
        self.bytes.len() as u64
    }

    pub(super) fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.bytes.extend_from_slice(bytes);
        self.file.as_mut().map_or(Ok(()), |file| file.write_all(bytes))
    }

    pub fn truncate(&mut self, length: u64) -> io::Result<()> {
        self.bytes.truncate(length as usize);
        let Some(file) = &mut self.file else { return Ok(()) };
        file.set_len(length)?;
        file.seek(io::SeekFrom::Start(length)).map(drop)
    }

    /// Gives the bytes, and leaves nothing on disk.
    pub fn take(mut self) -> Vec<u8> {
        std::mem::take(&mut self.bytes)
    }
}

impl Drop for Partial {
    fn drop(&mut self) {
        let Some(file) = &self.file else { return };
        if self.bytes.is_empty() {
            fs::remove_file(&self.path).ok();
        }
        // Closing it is not enough while a child that another thread has just forked holds it too.
        file.unlock().ok();
    }
}
