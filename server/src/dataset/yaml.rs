//! Ultralytics' `data.yaml`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use leeway_shared::labels::yolo::Scheme;
use yaml_rust2::Yaml;

use super::walk::{extension, files_in, images_in};
use super::{Labelled, folder};
use crate::files::read_text;
use crate::nesting;

/// A list of names, or a map from 0, 1, ... to them. An ONNX export's metadata has the same, as a Python literal.
pub fn names(yaml: &Yaml) -> Option<Vec<String>> {
    let text = |name: &Yaml| match name {
        Yaml::String(text) | Yaml::Real(text) => Some(text.clone()),
        Yaml::Integer(number) => Some(number.to_string()),
        Yaml::Boolean(flag) => Some(flag.to_string()),
        _ => None,
    };
    match yaml {
        Yaml::Array(names) => names.iter().map(text).collect(),
        Yaml::Hash(names) => {
            let name = |place: i64| {
                text(names.get(&Yaml::Integer(place)).or_else(|| names.get(&Yaml::String(place.to_string())))?)
            };
            (0..names.len() as i64).map(name).collect()
        }
        _ => None,
    }
}

/// What a `data.yaml`'s text says of its labels.
pub fn scheme_in(text: &str) -> Option<Scheme> {
    scheme(nesting::yaml(text).ok()?.first()?)
}

fn scheme(data: &Yaml) -> Option<Scheme> {
    Some(Scheme { classes: names(&data["names"])?, has_key_points: data["kpt_shape"].is_array() })
}

/// The labels of `images`, or else of the file's `val` split, which the detector wasn't trained on.
pub fn read(path: &Path, images: Option<&Path>) -> Result<Labelled> {
    let documents = nesting::yaml(&read_text(path)?)?;
    let data = documents.first().context("the file is empty")?;
    let scheme = scheme(data).context("it needs `names`: a list, or a map from 0, 1, ... with no gaps")?;
    let beside = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let labels_of = |images: &Path| folder::other_side(images, "images", "labels").unwrap_or(images.into());
    if let Some(images) = images {
        return folder::read(&labels_of(images), Some(images), Some(scheme));
    }
    // `path` is often that of another machine, and Roboflow's splits start with a `../` too many.
    let root =
        data["path"].as_str().map(|root| beside.join(root)).filter(|root| root.is_dir()).unwrap_or(beside.into());
    let split = [&data["val"], &data["validation"]].into_iter().find(|split| !split.is_badvalue() && !split.is_null());
    let split = split.context("it has no `val` split; --images DIR names the images to use")?;
    let mut listed: Vec<PathBuf> = Vec::new();
    for entry in split.as_vec().map_or(std::slice::from_ref(split), Vec::as_slice) {
        let entry = entry.as_str().context("`val` takes a path, or a list of them")?.replace('\\', "/");
        let places = [root.join(&entry), root.join(entry.trim_start_matches("../")), beside.join(&entry)];
        let place = places.into_iter().find(|place| place.exists());
        let place = place.with_context(|| {
            format!("its `val`, {entry}, is not in {}; --images DIR names the images to use", root.display())
        })?;
        if place.is_dir() {
            listed.extend(images_in(&place)?);
        } else {
            let folder = place.parent().unwrap_or(&root);
            listed.extend(
                read_text(&place)?
                    .lines()
                    .map(str::trim)
                    .filter(|line| !line.is_empty())
                    .map(|line| folder.join(line.trim_start_matches("./"))),
            );
        }
    }
    ensure!(!listed.is_empty(), "its `val` split holds no images");
    let root = std::path::absolute(root)?;
    let mut listed = listed.into_iter().map(std::path::absolute).collect::<Result<Vec<_>, _>>()?;
    listed.sort();
    listed.dedup();
    let mut folders: Vec<PathBuf> = listed.iter().filter_map(|image| image.parent()).map(PathBuf::from).collect();
    folders.dedup();
    let mut files: Vec<PathBuf> = folders
        .iter()
        .flat_map(|images| files_in(&labels_of(images)))
        .filter(|file| extension(file) == "txt")
        .collect();
    files.sort();
    files.dedup();
    let (pairs, notes) = folder::pair(&root, files, &root, listed)?;
    Ok(Labelled { labels: folder::as_yolo(pairs, scheme)?, folder: Some(root), notes })
}
