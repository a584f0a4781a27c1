//! Labels that are one file an image: YOLO, KITTI and Pascal VOC, told apart by content.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use leeway_shared::labels::yolo::Scheme;
use leeway_shared::labels::{Id, LabelledImage, Labels, Units, kitti, voc, yolo};

use super::walk::{extension, files_in, images_in, within};
use super::{Labelled, yaml};
use crate::files::read_text;

/// The folders that part a data set's images from its labels. A label file's path is its image's but for these.
const SIDES: [&str; 6] = ["images", "labels", "image_2", "label_2", "jpegimages", "annotations"];
/// Text files that lie among labels and are none, unless an image has their name.
const LISTS: [&str; 7] = ["classes", "labels", "train", "val", "valid", "test", "trainval"];

/// Each image's name with its label file.
type Pairs = Vec<(String, PathBuf)>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Yolo,
    Kitti,
    Voc,
}

/// Reads the labels in `folder`. YOLO's `scheme` is looked for if it isn't given.
pub fn read(folder: &Path, images: Option<&Path>, scheme: Option<Scheme>) -> Result<Labelled> {
    // Splits may share file names, so of a whole data set only the images' own split is read.
    let split = images.and_then(|images| other_side(images, "images", "labels"));
    let split = split.filter(|split| std::path::absolute(folder).is_ok_and(|folder| split.starts_with(folder)));
    let (top, folder) = (folder, split.as_deref().unwrap_or(folder));
    let (format, files) = recognise(folder)?;
    // YOLO's boxes mean nothing without the images' sizes.
    let images =
        images.map(PathBuf::from).or_else(|| other_side(folder, "labels", "images").filter(|_| format == Format::Yolo));
    let (pairs, notes) = match &images {
        Some(images) => pair(folder, files, images, images_in(images)?)?,
        None => {
            let own = files.into_iter().filter(|path| !is_list(path));
            (own.map(|path| (within(&path.with_extension(""), folder), path)).collect(), Vec::new())
        }
    };
    let labels = match format {
        Format::Yolo => as_yolo(pairs, scheme.map_or_else(|| scheme_near(top, folder), Ok)?)?,
        _ => {
            let images = pairs.into_iter().map(|(image, path)| {
                let text = read_text(&path)?;
                let read = match format {
                    Format::Voc => voc::parse(&text).map(|annotation| (annotation.units, annotation.objects)),
                    _ => kitti::parse(&text).map(|objects| (Units::Pixels(None), objects)),
                };
                read.map(|(units, objects)| (image, units, objects)).with_context(|| path.display().to_string())
            });
            Labels::from_named(images.collect::<Result<_>>()?).with_context(|| folder.display().to_string())?
        }
    };
    Ok(Labelled { labels, folder: images, notes })
}

/// Reads each label file as YOLO's.
pub fn as_yolo(pairs: Pairs, scheme: Scheme) -> Result<Labels> {
    let images = pairs.into_iter().map(|(image, path)| {
        let objects = yolo::parse(&read_text(&path)?, &scheme).with_context(|| path.display().to_string())?;
        Ok(LabelledImage::new(image, Units::Shares, objects))
    });
    let images = images.collect::<Result<_>>()?;
    Ok(Labels { class_ids: (0..).map(Id::Whole).take(scheme.classes.len()).collect(), classes: scheme.classes, images })
}

fn is_list(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    LISTS.contains(&stem.as_str()) || stem.starts_with("readme")
}

fn recognise(folder: &Path) -> Result<(Format, Vec<PathBuf>)> {
    let all = files_in(folder);
    let of_kind = |kind: &str| all.iter().filter(|path| extension(path) == kind).cloned().collect::<Vec<_>>();
    let (texts, xmls) = (of_kind("txt"), of_kind("xml"));
    let is_voc = |path: &PathBuf| {
        read_text(path).is_ok_and(|text| text.contains("<annotation>") || text.contains("<annotation "))
    };
    if xmls.iter().take(20).any(is_voc) {
        return Ok((Format::Voc, xmls));
    }
    if texts.iter().all(|path| is_list(path)) {
        let hint =
            of_kind("json").first().map(|json| format!("; for COCO labels, name the file, such as {}", json.display()));
        bail!("{} holds no YOLO, KITTI or Pascal VOC labels{}", folder.display(), hint.unwrap_or_default());
    }
    let votes: Vec<bool> = texts
        .iter()
        .filter(|path| !is_list(path))
        .filter_map(|path| kitti::is_kitti(&read_text(path).ok()?))
        .take(25)
        .collect();
    Ok((
        if 2 * votes.iter().filter(|&&is_kitti| is_kitti).count() > votes.len() { Format::Kitti } else { Format::Yolo },
        texts,
    ))
}

/// The same path with its last part that is `from` replaced, if that is a folder: Ultralytics' rule.
pub fn other_side(path: &Path, from: &str, to: &str) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    let side = path.ancestors().find(|folder| folder.file_name().is_some_and(|name| name == from))?;
    Some(side.with_file_name(to).join(path.strip_prefix(side).ok()?)).filter(|other| other.is_dir())
}

/// Gives each image the label file at its own path or else, if there is just one of each, the one with its name.
pub fn pair(labels: &Path, files: Vec<PathBuf>, root: &Path, images: Vec<PathBuf>) -> Result<(Pairs, Vec<String>)> {
    let keys = |path: &Path, root: &Path| {
        let path = within(&path.with_extension(""), root);
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", &path));
        let folders: Vec<&str> =
            folders.split('/').filter(|part| !SIDES.contains(&part.to_lowercase().as_str())).collect();
        [format!("{}/{name}", folders.join("/")), name.to_owned()]
    };
    let index = |paths: &[PathBuf], root: &Path| {
        let mut index: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        paths.iter().enumerate().for_each(|(place, path)| {
            keys(path, root).into_iter().for_each(|key| index.entry(key).or_default().push(place))
        });
        index
    };
    let (by_file, by_image) = (index(&files, labels), index(&images, root));
    let (mut pairs, mut used, mut missing) = (Vec::new(), BTreeSet::new(), Vec::new());
    for image in &images {
        let [path, name] = keys(image, root);
        let own = by_file
            .get(&path)
            .or_else(|| by_file.get(&name).filter(|own| own.len() == 1 && by_image[&name].len() == 1));
        match own.and_then(|own| own.first()) {
            Some(&place) => {
                ensure!(
                    used.insert(place),
                    "{} labels two images, of which one is {}; rename it",
                    files[place].display(),
                    image.display()
                );
                pairs.push((within(image, root), files[place].clone()));
            }
            None => missing.push(within(image, root)),
        }
    }
    let spare: Vec<String> = (0..files.len())
        .filter(|place| !used.contains(place) && !is_list(&files[*place]))
        .map(|place| within(&files[place], labels))
        .collect();
    let notes = [
        (missing, "images have no label file", " An empty file marks an image with no objects."),
        (spare, "label files have no image", ""),
    ];
    let notes = notes.into_iter().filter_map(|(names, what, advice)| {
        Some(format!("{} {what}, such as {}, and are left out.{advice}", names.len(), names.first()?))
    });
    Ok((pairs, notes.collect()))
}

/// From `classes.txt`, a `.names` file or a `data.yaml`, in the labels' folder or near it.
fn scheme_near(given: &Path, labels: &Path) -> Result<Scheme> {
    for folder in [labels.to_owned(), given.into(), given.join("labels"), labels.join(".."), labels.join("../..")] {
        let entries = walkdir::WalkDir::new(folder).max_depth(1).sort_by_file_name().into_iter().flatten();
        let near: Vec<PathBuf> = entries
            .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
            .map(|entry| entry.into_path())
            .collect();
        let is_names = |path: &&PathBuf| {
            extension(path) == "names" || path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("classes.txt"))
        };
        if let Some(path) = near.iter().find(is_names) {
            return Ok(Scheme { classes: yolo::parse_names(&read_text(path)?), has_key_points: false });
        }
        let mut found = near
            .iter()
            .filter(|path| super::names_its_images(path))
            .filter_map(|path| Some((path, yaml::scheme_in(&read_text(path).ok()?)?)));
        if let Some((first, names)) = found.next() {
            if let Some((second, _)) = found.find(|other| other.1 != names) {
                bail!(
                    "{} and {} name different classes; give the right one as --labels",
                    first.display(),
                    second.display()
                );
            }
            return Ok(names);
        }
    }
    bail!(
        "YOLO labels need their class names in classes.txt, a .names file or data.yaml, in or above {}",
        labels.display()
    )
}
