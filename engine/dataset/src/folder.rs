//! Labels that are one file an image: YOLO, KITTI, named corners, Pascal VOC and LabelMe, told apart by content.
//!
//! A new format of this kind is a variant of `LabelFormat`, with a test in `recognise` and a call of its parser in
//! `LabelFormat::parse`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use leeway_calibrate::InputNote;
use leeway_calibrate::labels::yolo::Scheme;
use leeway_calibrate::labels::{
    ForeignFormat, LabelError, LabelledImage, Labels, Named, Units, corners, kitti, labelme, stem, voc, yolo,
};
use serde::de::IgnoredAny;

use super::error::DatasetError;
use super::labelled::{Labelled, MissingLabels};
use super::scheme::scheme_in;
use super::tree::{FileTree, check_names, extension, images_in, names_its_images, within};

/// The folders that part a data set's images from its labels. A label file's path is its image's but for these.
const SIDES: [&str; 6] = ["images", "labels", "image_2", "label_2", "jpegimages", "annotations"];
/// Text files that lie among labels and are none, unless an image has their name.
const LISTS: [&str; 7] = ["classes", "labels", "train", "val", "valid", "test", "trainval"];

/// So many files of one kind are looked at to tell a folder's format.
const SAMPLED_FILES: usize = 25;

/// Each image's name with its label file, if it has one.
type Pairs = Vec<(String, Option<PathBuf>)>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum LabelFormat {
    Yolo,
    Kitti,
    Corners,
    Voc,
    LabelMe,
}

impl LabelFormat {
    /// Reads one file of a format that names its classes, and counts its shapes that have no box.
    fn parse(self, text: &str, without_box: &mut usize) -> Result<(Units, Vec<Named>), LabelError> {
        match self {
            Self::Voc => voc::parse(text).map(|annotation| (annotation.units, annotation.objects)),
            Self::LabelMe => labelme::parse(text).map(|annotation| {
                *without_box += annotation.without_box;
                (annotation.units, annotation.objects)
            }),
            Self::Corners => corners::parse(text).map(|objects| (Units::Pixels(None), objects)),
            // YOLO always has a scheme, and is read with it.
            Self::Kitti | Self::Yolo => kitti::parse(text).map(|objects| (Units::Pixels(None), objects)),
        }
    }
}

/// What the file of class names says of the tool that YOLO labels are for.
enum YoloTool {
    Ultralytics,
    Unknown,
}

/// Reads the labels in `folder`. YOLO's `scheme` is looked for unless a `data.yaml` gave it.
pub fn read(tree: &dyn FileTree, folder: &Path, images: Option<&Path>, scheme: Option<Scheme>) -> Result<Labelled> {
    // Splits may share file names, so of a whole data set only the images' own split is read.
    let split = images.and_then(|images| other_side(tree, images, "images", "labels"));
    let split = split.filter(|split| tree.absolute(folder).is_ok_and(|folder| split.starts_with(folder)));
    let top = folder;
    let folder = split.as_deref().unwrap_or(folder);
    let (format, files) = recognise(tree, folder)?;
    // YOLO's boxes mean nothing without the images' sizes.
    let images = images
        .map(PathBuf::from)
        .or_else(|| other_side(tree, folder, "labels", "images").filter(|_| format == LabelFormat::Yolo));
    check_names(&files, folder)?;
    let (mut pairs, mut notes) = match &images {
        Some(images) => pair(folder, files, images, images_in(tree, images)?)?,
        None => {
            let own = files.into_iter().filter(|path| !is_list(path));
            (own.map(|path| (within(&path.with_extension(""), folder), Some(path))).collect(), Vec::new())
        }
    };
    let scheme = match (format, scheme) {
        (LabelFormat::Yolo, None) => Some(scheme_near(tree, top, folder)?),
        (LabelFormat::Yolo, Some(scheme)) => Some((scheme, YoloTool::Ultralytics)),
        _ => None,
    };
    let mut unlabelled = Vec::new();
    if !matches!(scheme, Some((_, YoloTool::Ultralytics))) {
        let without_file = pairs.extract_if(.., |pair| pair.1.is_none());
        unlabelled.extend(without_file.map(|(image, _)| LabelledImage::new(image, Units::Pixels(None), Vec::new())));
    }
    // KITTI has a file for every labelled image, also for one with no objects.
    if format == LabelFormat::Kitti {
        notes.extend(MissingLabels::Skip.note(unlabelled.iter().map(|image| &image.file)));
        unlabelled.clear();
    }
    let labels = match scheme {
        Some((scheme, _)) => as_yolo(tree, pairs, scheme, &mut notes)?,
        None => {
            let mut without_box = 0;
            let images = pairs.into_iter().filter_map(|(image, path)| Some((image, path?))).map(|(image, path)| {
                let text = if format == LabelFormat::Voc { tree.xml(&path)? } else { tree.text(&path)? };
                let read = format.parse(&text, &mut without_box).map_err(|why| why.or_foreign(&text));
                read.map(|(units, objects)| (image, units, objects)).with_context(|| path.display().to_string())
            });
            let labels = Labels::from_named(images.collect::<Result<_>>()?);
            notes.extend((without_box > 0).then_some(InputNote::AnnotationsWithoutBox { count: without_box }));
            labels.with_context(|| folder.display().to_string())?
        }
    };
    Ok(Labelled { labels, folder: images, notes, unlabelled, ..Labelled::default() })
}

/// Reads each label file as YOLO's. An image with none holds no object, as in Ultralytics.
pub fn as_yolo(tree: &dyn FileTree, pairs: Pairs, scheme: Scheme, notes: &mut Vec<InputNote>) -> Result<Labels> {
    notes.extend(MissingLabels::Background.note(pairs.iter().filter(|pair| pair.1.is_none()).map(|pair| &pair.0)));
    let images = pairs.into_iter().map(|(image, path)| {
        let read = |path: PathBuf| yolo::parse(&tree.text(&path)?, &scheme).with_context(|| path.display().to_string());
        Ok(LabelledImage::new(image, Units::Shares, path.map(read).transpose()?.unwrap_or_default()))
    });
    let images = images.collect::<Result<_>>()?;
    Ok(yolo::labels(scheme.classes, images)?)
}

/// Whether a text file is, by its name, a list of classes or of images, or a note.
pub fn is_list(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    LISTS.contains(&stem.as_str()) || stem.starts_with("readme")
}

/// CVAT's one file for a whole set, if it lies at the top of the folder.
pub fn cvat_file(tree: &dyn FileTree, folder: &Path) -> Result<Option<PathBuf>> {
    let xmls = tree.top_of(folder).into_iter().filter(|path| extension(path) == "xml");
    let mut own = xmls.take(SAMPLED_FILES).filter(|path| mentions(tree, path, "<annotations"));
    match (own.next(), own.next()) {
        (Some(first), Some(second)) => bail!(DatasetError::SeveralCvatFiles { first, second }),
        (only, _) => Ok(only),
    }
}

/// Refuses by its format's name a file among the first of these that is in a known one.
fn refuse_foreign<'a>(tree: &dyn FileTree, paths: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
    for path in paths.take(SAMPLED_FILES) {
        if let Some(format) = tree.text(path).ok().and_then(|text| ForeignFormat::of(&text)) {
            return Err(LabelError::Foreign(format)).with_context(|| path.display().to_string());
        }
    }
    Ok(())
}

fn recognise(tree: &dyn FileTree, folder: &Path) -> Result<(LabelFormat, Vec<PathBuf>)> {
    let all = tree.files_in(folder);
    let of_kind = |kind: &str| all.iter().filter(|path| extension(path) == kind).cloned().collect::<Vec<_>>();
    let texts = of_kind("txt");
    let xmls = of_kind("xml");
    let is_voc = |path: &PathBuf| match tree.xml(path) {
        Ok(text) => text.contains("<annotation>") || text.contains("<annotation "),
        // Reading it as VOC then names the fault.
        Err(_) => mentions(tree, path, "<annotation"),
    };
    if xmls.iter().take(SAMPLED_FILES).any(is_voc) {
        return Ok((LabelFormat::Voc, xmls));
    }
    let jsons = of_kind("json");
    let is_labelme =
        |path: &PathBuf| tree.text(path).map_or(mentions(tree, path, "imagePath"), |it| labelme::is_labelme(&it));
    let rows = || texts.iter().filter(|path| !is_list(path));
    if rows().next().is_none() {
        if jsons.iter().take(SAMPLED_FILES).any(is_labelme) {
            // A damaged file stays in, so that reading it names the fault. Another tool's JSON doesn't.
            let is_other =
                |text: String| serde_json::from_str::<IgnoredAny>(&text).is_ok() && !text.contains("\"shapes\"");
            return Ok((
                LabelFormat::LabelMe,
                jsons.into_iter().filter(|it| !tree.text(it).is_ok_and(is_other)).collect(),
            ));
        }
        refuse_foreign(tree, of_kind("csv").iter().chain(&jsons))?;
        let file = jsons.into_iter().chain(xmls).next();
        bail!(DatasetError::NoLabelFiles { folder: folder.into(), file });
    }
    let vote = |path: &PathBuf| {
        let text = tree.text(path).or_else(|_| tree.bytes(path).map(|it| String::from_utf8_lossy(&it).into())).ok()?;
        Some(match kitti::is_kitti(&text)? {
            true if corners::is_corners(&text) => LabelFormat::Corners,
            true => LabelFormat::Kitti,
            false => LabelFormat::Yolo,
        })
    };
    refuse_foreign(tree, rows().take(1))?;
    let votes: Vec<LabelFormat> = rows().filter_map(vote).take(SAMPLED_FILES).collect();
    // The last wins a tie.
    let formats = [LabelFormat::Corners, LabelFormat::Kitti, LabelFormat::Yolo];
    let commonest = formats.into_iter().max_by_key(|format| votes.iter().filter(|vote| *vote == format).count());
    Ok((commonest.unwrap_or(LabelFormat::Yolo), texts))
}

/// Whether a file holds this ASCII, whatever the encoding of the rest.
fn mentions(tree: &dyn FileTree, path: &Path, word: &str) -> bool {
    tree.bytes(path).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(word))
}

/// The same path with its last part that is `from` replaced, if that is a folder: Ultralytics' rule.
pub fn other_side(tree: &dyn FileTree, path: &Path, from: &str, to: &str) -> Option<PathBuf> {
    let path = tree.absolute(path).ok()?;
    let side = path.ancestors().find(|folder| folder.file_name().is_some_and(|name| name == from))?;
    Some(side.with_file_name(to).join(path.strip_prefix(side).ok()?)).filter(|other| tree.is_dir(other))
}

/// Gives each image the label file at its own path or else, if there is just one of each, the one with its name.
pub fn pair(labels: &Path, files: Vec<PathBuf>, root: &Path, images: Vec<PathBuf>) -> Result<(Pairs, Vec<InputNote>)> {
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
    let by_file = index(&files, labels);
    let by_image = index(&images, root);
    let mut pairs = Pairs::new();
    let mut used = BTreeSet::new();
    for image in &images {
        let [path, name] = keys(image, root);
        let own = by_file
            .get(&path)
            .or_else(|| by_file.get(&name).filter(|own| own.len() == 1 && by_image[&name].len() == 1));
        match own.and_then(|own| own.first()) {
            Some(&place) => {
                ensure!(
                    used.insert(place),
                    DatasetError::SharedLabelFile { file: files[place].clone(), image: image.clone() }
                );
                pairs.push((within(image, root), Some(files[place].clone())));
            }
            None => pairs.push((within(image, root), None)),
        }
    }
    let spare: Vec<String> = (0..files.len())
        .filter(|place| !used.contains(place) && !is_list(&files[*place]))
        .map(|place| within(&files[place], labels))
        .collect();
    check_near_misses(&pairs, &spare)?;
    let note =
        spare.first().map(|first| InputNote::LabelFilesWithoutImage { count: spare.len(), example: first.clone() });
    Ok((pairs, note.into_iter().collect()))
}

/// Refuses what would make a labelled image pass for background: no label file at all, or one that is nearly its own.
fn check_near_misses(pairs: &Pairs, spare: &[String]) -> Result<()> {
    let loose = |path: &str| stem(path.rsplit('/').next().unwrap_or(path)).to_lowercase();
    let paired: BTreeSet<String> = pairs.iter().filter(|pair| pair.1.is_some()).map(|pair| loose(&pair.0)).collect();
    let without_extension = |file: &str| file.rsplit_once('.').map_or(file, |(rest, _)| rest).to_owned();
    let spare: BTreeMap<String, &String> = spare.iter().map(|file| (loose(&without_extension(file)), file)).collect();
    for (image, _) in pairs.iter().filter(|pair| pair.1.is_none()) {
        // Where splits share file names, an image's exact name in another folder is no near miss.
        let name = |path: &str| without_extension(path.rsplit('/').next().unwrap_or(path));
        if let Some(file) =
            spare.get(&loose(image)).filter(|file| name(file) != name(image) && !paired.contains(&loose(image)))
        {
            bail!(DatasetError::MisnamedLabelFile { image: image.clone(), file: String::clone(file) });
        }
    }
    match pairs.first() {
        Some((image, _)) if paired.is_empty() => {
            bail!(DatasetError::AllImagesUnlabelled { count: pairs.len(), example: image.clone() })
        }
        _ => Ok(()),
    }
}

/// From `classes.txt`, a `.names` file or a `data.yaml`, in the labels' folder or near it.
fn scheme_near(tree: &dyn FileTree, given: &Path, labels: &Path) -> Result<(Scheme, YoloTool)> {
    for folder in [labels.to_owned(), given.into(), given.join("labels"), labels.join(".."), labels.join("../..")] {
        let mut near = tree.top_of(&folder);
        near.retain(|path| !path.file_name().unwrap_or_default().to_string_lossy().starts_with('.'));
        let is_names = |path: &&PathBuf| {
            extension(path) == "names" || path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("classes.txt"))
        };
        if let Some(path) = near.iter().find(is_names) {
            return Ok((
                Scheme { classes: yolo::parse_names(&tree.text(path)?), has_key_points: false },
                YoloTool::Unknown,
            ));
        }
        let mut found = Vec::new();
        for path in near.iter().filter(|path| names_its_images(path)) {
            match tree.text(path) {
                Ok(text) => found.extend(scheme_in(&text).map(|scheme| (path, scheme))),
                Err(why) if mentions(tree, path, "names") => return Err(why),
                Err(_) => {}
            }
        }
        let mut found = found.into_iter();
        if let Some((first, names)) = found.next() {
            if let Some((second, _)) = found.find(|other| other.1 != names) {
                bail!(DatasetError::ConflictingClassNames { first: first.clone(), second: second.clone() });
            }
            return Ok((names, YoloTool::Ultralytics));
        }
    }
    bail!(DatasetError::NoClassNames { folder: labels.into() })
}
