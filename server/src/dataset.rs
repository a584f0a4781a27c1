//! Finds images in folders, and reads the labels that go with them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use image::RgbImage;
use leeway_shared::labels::{LabelledImage, Labels, Object, Units, coco, yolo};
use walkdir::WalkDir;

use crate::{files, picture};

const IMAGE_EXTENSIONS: [&str; 14] =
    ["jpg", "jpeg", "jpe", "jfif", "png", "webp", "bmp", "gif", "tif", "tiff", "heic", "heif", "avif", "pdf"];

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The files at any depth of a folder, by name, leaving out hidden ones. An entry that can't be listed, such as a
/// dangling link, stays in, so that reading it names the fault and the rest go on.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let shown = |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(shown);
    let path = |entry: walkdir::Result<walkdir::DirEntry>| match entry {
        Ok(entry) => entry.file_type().is_file().then(|| entry.into_path()),
        Err(why) => why.path().inspect(|_| tracing::warn!("{why}")).map(Path::to_owned),
    };
    entries.filter_map(path).collect()
}

/// The images at any depth of a folder: files with an image's extension, or with an image's content under any name.
pub fn images_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let has_image_content = |path: &Path| {
        let reader = std::fs::File::open(path).map(|file| image::ImageReader::new(std::io::BufReader::new(file)));
        reader.and_then(image::ImageReader::with_guessed_format).is_ok_and(|reader| reader.into_dimensions().is_ok())
    };
    let mut paths = files_in(folder);
    paths.retain(|path| IMAGE_EXTENSIONS.contains(&extension(path).as_str()) || has_image_content(path));
    ensure!(!paths.is_empty(), "{} holds no images", folder.display());
    Ok(paths)
}

/// Labelled images on disk, with the labels' classes turned into a detector's.
pub struct Dataset {
    folder: PathBuf,
    images: Vec<LabelledImage>,
    /// For each of the detector's classes, whether the labels cover it.
    pub labelled: Vec<bool>,
}

/// One image of a [`Dataset`].
pub struct Sample {
    /// A short hash of its pixels.
    pub fingerprint: String,
    /// Upright.
    pub picture: RgbImage,
    /// In pixels.
    pub objects: Vec<Object>,
}

impl Dataset {
    /// `labels` is a COCO file or a folder of YOLO files. `class_of` places a label's name among `classes`.
    pub fn open(
        labels: &Path,
        folder: &Path,
        classes: &[String],
        class_of: impl Fn(&str) -> Option<usize>,
    ) -> Result<Self> {
        ensure!(folder.is_dir(), "--images {} is not a folder", folder.display());
        let Labels { classes: names, mut images } = if labels.is_dir() {
            yolo_folder(labels, folder)?
        } else {
            coco::parse(&files::read_text(labels)?).with_context(|| labels.display().to_string())?
        };
        ensure!(!images.is_empty(), "{} labels no images", labels.display());
        let absent: Vec<&str> =
            images.iter().map(|image| &*image.file).filter(|file| !folder.join(file).is_file()).collect();
        if let Some(first) = absent.first() {
            let message = format!(
                "{} lacks {} of the {} labelled images, such as {first}",
                folder.display(),
                absent.len(),
                images.len()
            );
            ensure!(absent.len() < images.len(), message);
            tracing::warn!("{message}; they are left out");
        }
        images.retain(|image| folder.join(&image.file).is_file());

        let places: Vec<Option<usize>> = names.iter().map(|name| class_of(name)).collect();
        let unknown: Vec<&str> =
            names.iter().zip(&places).filter(|(_, place)| place.is_none()).map(|(name, _)| &**name).collect();
        ensure!(
            unknown.len() < names.len(),
            "none of the labels' classes ({}) is one of the detector's ({})",
            unknown.join(", "),
            classes.join(", ")
        );
        if !unknown.is_empty() {
            tracing::warn!("the detector has no class for these labels, which are left out: {}", unknown.join(", "));
        }
        let labelled: Vec<bool> = (0..classes.len()).map(|class| places.contains(&Some(class))).collect();
        if labelled.contains(&false) {
            let count = labelled.iter().filter(|&&labelled| !labelled).count();
            tracing::warn!(
                "the labels lack {count} of the detector's classes, whose boxes count as neither correct nor false"
            );
        }
        for image in &mut images {
            image.objects.retain_mut(|object| places[object.class].map(|class| object.class = class).is_some());
        }
        Ok(Self { folder: folder.into(), images, labelled })
    }

    /// How many images there are; at least one.
    pub fn count(&self) -> usize {
        self.images.len()
    }

    /// Reads and decodes one.
    pub fn sample(&self, index: usize) -> Result<Sample> {
        let path = self.folder.join(&self.images[index].file);
        let picture = picture::decode(&files::read(&path)?).with_context(|| path.display().to_string())?;
        let objects = self.images[index].in_pixels([picture.width(), picture.height()])?;
        Ok(Sample { fingerprint: files::sha256(picture.as_raw())[..12].into(), picture, objects })
    }
}

/// Pairs each image with the text file of the same name. The class names lie in the labels' folder or the one above.
fn yolo_folder(labels: &Path, images: &Path) -> Result<Labels> {
    let is_names = |path: &PathBuf| {
        extension(path) == "names" || path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("classes.txt"))
    };
    let listing = |folder: PathBuf| WalkDir::new(folder).max_depth(1).sort_by_file_name().into_iter().flatten();
    let near = [labels.to_owned(), labels.join("..")].into_iter().flat_map(listing);
    let shown = near.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let Some(names) = shown.map(walkdir::DirEntry::into_path).find(is_names) else {
        bail!(
            "YOLO labels need their class names, one a line, in classes.txt or a .names file in or beside {}",
            labels.display()
        );
    };
    let classes = yolo::parse_names(&files::read_text(&names)?);
    let within = |path: &Path, folder: &Path| path.strip_prefix(folder).unwrap_or(path).to_owned();
    let texts = files_in(labels).into_iter().filter(|path| extension(path) == "txt");
    let texts: BTreeMap<PathBuf, PathBuf> =
        texts.map(|path| (within(&path, labels).with_extension(""), path)).collect();
    let (mut labelled, mut missing) = (Vec::new(), 0);
    for image in images_in(images)?.iter().map(|path| within(path, images)) {
        let stem = image.with_extension("");
        let Some(path) = texts.get(&stem).or_else(|| texts.get(&Path::new("labels").join(&stem))) else {
            missing += 1;
            continue;
        };
        let objects =
            yolo::parse(&files::read_text(path)?, classes.len()).with_context(|| path.display().to_string())?;
        labelled.push(LabelledImage { file: image.to_string_lossy().into(), units: Units::Shares, objects });
    }
    if missing > 0 {
        tracing::warn!(
            "{missing} images have no label file and are left out; an empty file marks an image with no objects"
        );
    }
    Ok(Labels { classes, images: labelled })
}
