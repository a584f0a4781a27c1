//! The visitor's files, as a tree that the readers of data sets can walk.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use leeway_dataset::FileTree;
use leeway_report::role::FileRole;

/// A JPEG or PNG file nearly always states its size and orientation within so many bytes.
const HEADER_BYTES: usize = 128 << 10;
/// As many bytes as any file has that a browser can read.
const WHOLE: usize = i32::MAX as usize;

/// What is in the files, each of which goes by its place. An error names its file.
pub trait Contents {
    fn text(&self, place: usize) -> Result<String>;

    /// Up to so many bytes.
    fn start(&self, place: usize, bytes: usize) -> Result<Vec<u8>>;

    fn length(&self, place: usize) -> u64;
}

/// Files in UTF-8.
pub struct InMemory(pub Vec<Vec<u8>>);

impl Contents for InMemory {
    fn text(&self, place: usize) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.0[place]).into())
    }

    fn start(&self, place: usize, bytes: usize) -> Result<Vec<u8>> {
        Ok(self.0[place].iter().copied().take(bytes).collect())
    }

    fn length(&self, place: usize) -> u64 {
        self.0[place].len() as u64
    }
}

/// Files with their roles. Their paths start at what was dropped, so two may be the same.
pub struct Dropped<'a> {
    files: Vec<(PathBuf, FileRole)>,
    pub contents: &'a dyn Contents,
}

impl<'a> Dropped<'a> {
    pub fn new(paths: &[String], roles: &[FileRole], contents: &'a dyn Contents) -> Self {
        Self { files: paths.iter().map(PathBuf::from).zip(roles.iter().copied()).collect(), contents }
    }

    /// The place and the path of each file in this role.
    pub fn of(&self, role: FileRole) -> Vec<(usize, &Path)> {
        let files = self.files.iter().enumerate().filter(|(_, file)| file.1 == role);
        files.map(|(place, file)| (place, file.0.as_path())).collect()
    }

    /// The files in these roles.
    pub fn tree(&self, roles: &[FileRole]) -> Tree<'a> {
        Tree::new(&Vec::from_iter(roles.iter().flat_map(|&role| self.of(role))), self.contents)
    }
}

/// The deepest folder that holds all of these files; `None` of none.
pub fn common_folder<'p>(files: &[(usize, &'p Path)]) -> Option<&'p Path> {
    files.first()?.1.ancestors().skip(1).find(|folder| files.iter().all(|(_, path)| path.starts_with(folder)))
}

/// Its root is the empty path.
pub struct Tree<'a> {
    places: BTreeMap<PathBuf, usize>,
    contents: &'a dyn Contents,
}

/// Without `.` and `..`; `None` if it leaves the tree.
fn normal(path: &Path) -> Option<PathBuf> {
    path.components().try_fold(PathBuf::new(), |mut normal, part| match part {
        Component::CurDir => Some(normal),
        Component::Normal(name) => Some(normal.join(name)),
        Component::ParentDir => normal.pop().then_some(normal),
        Component::RootDir | Component::Prefix(_) => None,
    })
}

impl<'a> Tree<'a> {
    pub fn new(files: &[(usize, &Path)], contents: &'a dyn Contents) -> Self {
        Self { places: leeway_core::order::map(files.iter().map(|&(place, path)| (path.into(), place))), contents }
    }

    fn place(&self, path: &Path) -> Result<usize> {
        let place = normal(path).and_then(|path| self.places.get(&path).copied());
        place.with_context(|| format!("{} isn't among the files; add it", path.display()))
    }

    /// The files at any depth of a folder, by their paths within it.
    fn within(&self, folder: &Path) -> impl Iterator<Item = &Path> {
        normal(folder).into_iter().flat_map(|folder| {
            let later = self.places.range(folder.clone()..);
            later.map_while(move |(path, _)| path.strip_prefix(&folder).ok()).filter(|rest| *rest != Path::new(""))
        })
    }
}

impl FileTree for Tree<'_> {
    fn absolute(&self, path: &Path) -> Result<PathBuf> {
        Ok(normal(path).unwrap_or_else(|| path.into()))
    }

    fn is_dir(&self, path: &Path) -> bool {
        self.within(path).next().is_some()
    }

    fn length(&self, path: &Path) -> Option<u64> {
        Some(self.contents.length(self.place(path).ok()?))
    }

    fn files_in(&self, folder: &Path) -> Vec<PathBuf> {
        self.within(folder).map(|rest| folder.join(rest)).collect()
    }

    fn top_of(&self, folder: &Path) -> Vec<PathBuf> {
        self.within(folder).filter(|rest| rest.iter().count() == 1).map(|rest| folder.join(rest)).collect()
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>> {
        self.contents.start(self.place(path)?, WHOLE)
    }

    fn text(&self, path: &Path) -> Result<String> {
        self.contents.text(self.place(path)?)
    }

    fn xml(&self, path: &Path) -> Result<String> {
        self.text(path)
    }

    fn image_size(&self, path: &Path) -> Result<[u32; 2]> {
        let header = self.contents.start(self.place(path)?, HEADER_BYTES)?;
        // Other formats may keep their orientation at their end.
        let is_in_header = header.starts_with(b"\xFF\xD8") || header.starts_with(b"\x89PNG");
        let size = displayed_size(&header).filter(|_| is_in_header).or_else(|| displayed_size(&self.bytes(path).ok()?));
        size.with_context(|| format!("{} is damaged, or is no JPEG, PNG, WebP, BMP, GIF or TIFF file", path.display()))
    }
}

/// EXIF's orientations from 5 to 8 turn a picture on its side.
fn displayed_size(file: &[u8]) -> Option<[u32; 2]> {
    let stored = imagesize::blob_size(file).ok()?;
    let [width, height] = [stored.width, stored.height].map(|side| side as u32);
    let exif = exif::Reader::new().read_from_container(&mut Cursor::new(file)).ok();
    let orientation = exif.and_then(|exif| {
        exif.fields().find(|it| it.tag == exif::Tag::Orientation && it.ifd_num == exif::In::PRIMARY)?.value.get_uint(0)
    });
    Some(if matches!(orientation, Some(5..=8)) { [height, width] } else { [width, height] })
}
