//! Finds each image of a results file among the labelled ones.

use std::collections::BTreeMap;

use leeway_core::json_scalar::Id;

use super::file::ResultImage;
use crate::error::ResultsError;
use crate::labels::{LabelledImage, stem};

/// So many parts of a path, from its end, are compared.
const DEPTH: usize = 8;

/// Each image's place among the labelled ones.
pub type Places = Vec<Option<usize>>;

/// The ways to pair the images; at least one. The whole file goes by one key: its file names if they match, or else its
/// ids, or its ids as file names, which is how Ultralytics writes them.
pub fn pairings(images: &[ResultImage], labelled: &[LabelledImage]) -> Result<Vec<Places>, ResultsError> {
    let ids: BTreeMap<&Id, usize> =
        labelled.iter().enumerate().filter_map(|(place, image)| Some((image.id.as_ref()?, place))).collect();
    let names = Names::new(labelled);
    let is_some = |places: &Places| places.iter().any(Option::is_some);
    let by_file = names.places(&images.iter().map(|image| image.file.clone()).collect::<Vec<_>>());
    if images.iter().all(|image| image.file.is_some()) && by_file.as_ref().is_ok_and(is_some) {
        return Ok(vec![by_file?]);
    }
    let by_id = images.iter().map(|image| ids.get(image.id.as_ref()?).copied()).collect();
    let by_stem = names.places(&images.iter().map(|image| image.id.as_ref().map(Id::to_string)).collect::<Vec<_>>());
    let keys = [Ok(by_id), by_file, by_stem];
    // Where file names are ambiguous, ids that are only those names again don't settle it.
    let is_unsettled = keys[1].is_err()
        && images.iter().all(|image| image.id == image.file.as_deref().map(|file| endings(file)[0].0.clone()));
    let mut found: Vec<Places> =
        keys.iter().flatten().filter(|places| is_some(places) && !is_unsettled).cloned().collect();
    found.dedup();
    if !found.is_empty() {
        return Ok(found);
    }
    Err(keys.into_iter().find_map(Result::err).unwrap_or_else(|| {
        let own = images.iter().take(3).filter_map(|image| image.id.as_ref().map(Id::to_string).or(image.file.clone()));
        let theirs = labelled.iter().take(3).map(|image| image.id.as_ref().map_or_else(|| image.name(), Id::to_string));
        ResultsError::NoCommonImage { results: own.collect(), labels: theirs.collect() }
    }))
}

/// A file's name with no extension, in which `000139` is 139, and some of its folders, from the nearest.
type Ending<'a> = (Id, Vec<&'a str>);

/// With none of its folders, then one, and so on.
fn endings(path: &str) -> Vec<Ending<'_>> {
    let parts: Vec<&str> = stem(path).rsplit('/').take(DEPTH).collect();
    (1..=parts.len()).map(|depth| (parts[0].into(), parts[1..depth].to_vec())).collect()
}

/// The labelled images, by how their paths end.
struct Names<'a> {
    labelled: &'a [LabelledImage],
    /// The first and the last image with each ending.
    endings: BTreeMap<Ending<'a>, [usize; 2]>,
}

impl<'a> Names<'a> {
    fn new(labelled: &'a [LabelledImage]) -> Self {
        let mut all = BTreeMap::new();
        for (place, image) in labelled.iter().enumerate().filter(|(_, image)| !image.file.is_empty()) {
            endings(&image.file).into_iter().for_each(|ending| all.entry(ending).or_insert([place; 2])[1] = place);
        }
        Self { labelled, endings: all }
    }

    /// Each path goes to the image whose path ends most like it. Where names repeat across folders, on either side, all
    /// must agree in as many folders as it takes to tell them apart.
    fn places(&self, paths: &[Option<String>]) -> Result<Places, ResultsError> {
        let longest = |path: &Option<String>| {
            endings(path.as_ref()?).iter().rev().find_map(|ending| Some((ending.1.len(), *self.endings.get(ending)?)))
        };
        let matches: Vec<_> = paths.iter().map(longest).collect();
        let mut fault = None;
        for least in 0..DEPTH {
            let deep: Vec<Option<[usize; 2]>> =
                matches.iter().map(|own| own.filter(|own| own.0 >= least).map(|own| own.1)).collect();
            let mut taken = BTreeMap::new();
            let clash = paths.iter().zip(&deep).find_map(|(path, own)| {
                let (path, [first, last]) = (path.as_ref()?, (*own)?);
                let other = *taken.entry(first).or_insert(path);
                let file = |place: usize| self.labelled[place].file.clone();
                if first != last {
                    return Some(ResultsError::AmbiguousImage {
                        path: path.clone(),
                        first: file(first),
                        second: file(last),
                    });
                }
                (other != path).then(|| ResultsError::ImageClaimedTwice {
                    first: other.clone(),
                    second: path.clone(),
                    labelled: file(first),
                })
            });
            match clash {
                None if fault.is_none() || deep.iter().any(Option::is_some) => {
                    return Ok(deep.iter().map(|own| Some((*own)?[0])).collect());
                }
                _ => fault = fault.or(clash),
            }
        }
        Err(fault.expect("the first depth has returned, or found a clash"))
    }
}
