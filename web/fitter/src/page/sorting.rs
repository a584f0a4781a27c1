//! Gives each file of one drop its role. A folder may hold other things too, but a file that was chosen by itself must be
//! of use.

use std::collections::BTreeMap;
use std::path::Path;

use leeway_calibrate::results::text::{TextFile, rows_as_json};
use leeway_core::message::Explain;
use leeway_dataset::is_list;
use leeway_dataset::tree::extension;
use leeway_report::role::FileRole;

use super::dropped::Contents;
use super::kind::{Kind, not_rows};

/// So many of a folder's files of one extension are read to tell what all of them are.
const SAMPLED_FILES: usize = 25;

type Kinds<'a> = Vec<(&'a Path, Kind)>;

/// Each file's role, and why some can't be used.
pub fn sort(paths: &[String], contents: &dyn Contents) -> (Vec<FileRole>, Option<String>) {
    let mut files = kinds(paths, contents);
    drop_copies(&mut files);
    name_strays(&mut files);
    let mut refusals = Vec::from_iter(files.iter().filter_map(refusal).take(1));
    let has_names = files.iter().any(|(_, kind)| *kind == Kind::Names);
    let mut roles = Vec::from_iter(files.iter().map(|(_, kind)| role(kind, has_names)));
    let of_kind = |own: Kind| files.iter().filter(move |(_, kind)| *kind == own).map(|&(path, _)| path);
    let folder_of_labels = of_kind(Kind::ImageLabels).take(1);
    let label_sets = Vec::from_iter(of_kind(Kind::SetLabels).chain(folder_of_labels));
    for (role, found, what) in [
        (FileRole::Labels, label_sets, "labels, as neither has scores. Drop the ones that the results are of"),
        (FileRole::Profile, of_kind(Kind::Profile).collect(), "profiles. Drop one of them"),
    ] {
        if let [first, second, ..] = found[..] {
            refusals.push(format!("{} and {} are both {what}", first.display(), second.display()));
            roles.iter_mut().filter(|own| **own == role).for_each(|own| *own = FileRole::Unused);
        }
    }
    let has_labels = roles.contains(&FileRole::Labels);
    let foreign = files.iter().find_map(|(path, kind)| match kind {
        Kind::Foreign(why) if !has_labels => Some(format!("{}: {why}", path.display())),
        _ => None,
    });
    let is_useless = roles.iter().all(|role| matches!(role, FileRole::Unused | FileRole::ModelProfile));
    let useless = is_useless.then(|| "there are no labels, results or profile in that folder".into());
    (roles, refusals.into_iter().next().or(foreign).or(useless))
}

fn is_loose(path: &Path) -> bool {
    path.parent() == Some(Path::new(""))
}

/// What was dropped is meant, whatever its own name.
fn is_hidden(path: &Path) -> bool {
    path.iter().skip(1).any(|name| name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX")
}

fn kinds<'a>(paths: &'a [String], contents: &dyn Contents) -> Kinds<'a> {
    let hidden = Kind::Other(String::new());
    let mut files = Kinds::from_iter(paths.iter().map(|path| (Path::new(path), hidden.clone())));
    let mut siblings: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (place, &(path, _)) in files.iter().enumerate().filter(|(_, (path, _))| !is_hidden(path)) {
        let folder = path.parent().unwrap_or(path).display();
        siblings.entry(format!("{folder}/{}", extension(path))).or_default().push(place);
    }
    for places in siblings.values() {
        // Once many are rows of text, the rest needn't be read.
        let mut with_rows = 0;
        for &place in places {
            let (path, kind) = &mut files[place];
            *kind =
                if with_rows < SAMPLED_FILES || is_list(path) { Kind::of(path, place, contents) } else { Kind::Rows };
            with_rows += usize::from(*kind == Kind::Rows);
        }
        let rows = Vec::from_iter(places.iter().copied().filter(|&place| files[place].1 == Kind::Rows));
        let kind = kind_of_rows(&rows, contents);
        rows.into_iter().for_each(|place| files[place].1 = kind.clone());
    }
    files
}

/// Text files are results if their rows have a score.
fn kind_of_rows(places: &[usize], contents: &dyn Contents) -> Kind {
    let texts = places.iter().filter_map(|&place| contents.text(place).ok()).filter(|text| !text.trim().is_empty());
    let texts = Vec::from_iter(texts.take(SAMPLED_FILES));
    let kind = |texts: &[String]| {
        let files = Vec::from_iter(texts.iter().map(|text| TextFile { path: "", stem: "", text }));
        match rows_as_json(&files) {
            Ok(_) => Some(Kind::TextResults),
            Err(why) => (why.code() == "no_score").then_some(Kind::ImageLabels),
        }
    };
    let Some(first) = texts.first() else { return not_rows() };
    // One wrong row says nothing of the others, and the reader names it.
    let by_lines = || {
        let lines = texts.iter().flat_map(|text| text.lines()).filter(|line| !line.trim().is_empty());
        lines.take(SAMPLED_FILES).find_map(|line| kind(&[line.into()]))
    };
    Kind::foreign(first).or_else(|| kind(&texts)).or_else(by_lines).unwrap_or_else(not_rows)
}

/// A folder may hold the same twice: a run's results as JSON and as text, or a set's labels in one file and in many.
fn drop_copies(files: &mut Kinds<'_>) {
    for (whole, copy) in [(Kind::JsonResults, Kind::TextResults), (Kind::SetLabels, Kind::ImageLabels)] {
        let wholes = files.iter().filter(|(path, kind)| *kind == whole && !is_loose(path));
        let tops = Vec::from_iter(wholes.map(|&(path, _)| path.iter().next()));
        for (_, kind) in files.iter_mut().filter(|(path, kind)| *kind == copy && tops.contains(&path.iter().next())) {
            *kind = Kind::Other(String::new());
        }
    }
}

/// Files that are of use only among many of their kind.
fn name_strays(files: &mut Kinds<'_>) {
    let count = |own: Kind| files.iter().filter(|(_, kind)| *kind == own).count();
    let is_one_label_file = count(Kind::ImageLabels) == 1;
    let has_names = count(Kind::Names) > 0;
    let is_alone = files.len() == 1;
    for (_, kind) in files.iter_mut().filter(|(path, _)| is_loose(path)) {
        *kind = match kind {
            Kind::Image if is_alone => Kind::Other("is a photo. Drop it on Detect".into()),
            Kind::ImageLabels if is_one_label_file => {
                Kind::Other("holds one image's boxes, with no scores. Drop the whole folder of labels".into())
            }
            Kind::List if !has_names => not_rows(),
            _ => continue,
        };
    }
}

fn refusal((path, kind): &(&Path, Kind)) -> Option<String> {
    match kind {
        Kind::Unreadable(why) => Some(why.clone()),
        _ if !is_loose(path) => None,
        Kind::Foreign(why) => Some(format!("{}: {why}", path.display())),
        Kind::Other(what) => Some(format!("{} {what}", path.display())),
        Kind::ModelProfile => {
            Some(format!("{} is a profile of a model, and not of a results file. Drop it on Detect", path.display()))
        }
        _ => None,
    }
}

fn role(kind: &Kind, has_names: bool) -> FileRole {
    match kind {
        Kind::SetLabels | Kind::ImageLabels => FileRole::Labels,
        Kind::JsonResults | Kind::TextResults => FileRole::Results,
        Kind::Profile => FileRole::Profile,
        Kind::ModelProfile => FileRole::ModelProfile,
        Kind::Names => FileRole::Names,
        Kind::List if has_names => FileRole::List,
        Kind::Image => FileRole::Image,
        Kind::List | Kind::Rows | Kind::Foreign(_) | Kind::Unreadable(_) | Kind::Other(_) => FileRole::Unused,
    }
}
