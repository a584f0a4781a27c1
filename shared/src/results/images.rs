//! Finds each image of a results file among the labelled ones.

use std::collections::BTreeMap;

use super::file::Image;
use crate::labels::{Id, LabelError, LabelledImage, list, stem};

/// Each image's place in `labelled`. The whole file goes by one key, the one that places the most images: its file
/// names, its ids, or its ids as file names, which is how Ultralytics and `leeway detect` write them.
pub fn places(images: &[Image], labelled: &[LabelledImage]) -> Result<Vec<Option<usize>>, LabelError> {
    let ids: BTreeMap<&Id, usize> =
        labelled.iter().enumerate().filter_map(|(place, image)| Some((image.id.as_ref()?, place))).collect();
    let mut names: BTreeMap<Id, Vec<usize>> = BTreeMap::new();
    for (place, image) in labelled.iter().enumerate().filter(|(_, image)| !image.file.is_empty()) {
        names.entry(last_name(&image.file)).or_default().push(place);
    }
    let by_name = |path: &str| match names.get(&last_name(path)).map_or(&[][..], Vec::as_slice) {
        [] => Ok(None),
        &[only] => Ok(Some(only)),
        several => {
            let shared = |place: usize| {
                stem(path).rsplit('/').zip(stem(&labelled[place].file).rsplit('/')).take_while(|(a, b)| a == b).count()
            };
            let most = several.iter().map(|&place| shared(place)).max();
            match several.iter().copied().filter(|&place| Some(shared(place)) == most).collect::<Vec<_>>()[..] {
                [first, second, ..] => Err(LabelError(format!(
                    "the results' image {path} could be {} or {}; give each row a file_name with its folder",
                    labelled[first].file, labelled[second].file
                ))),
                ref one => Ok(one.first().copied()),
            }
        }
    };
    let keys: [Result<Vec<Option<usize>>, LabelError>; 3] = [
        images.iter().map(|image| image.file.as_deref().map_or(Ok(None), by_name)).collect(),
        Ok(images.iter().map(|image| ids.get(image.id.as_ref()?).copied()).collect()),
        images.iter().map(|image| image.id.as_ref().map_or(Ok(None), |id| by_name(&id.to_string()))).collect(),
    ];
    let placed = |places: &[Option<usize>]| places.iter().flatten().count();
    // Names that match say more than ids, which two files may share by chance.
    let best = match &keys[0] {
        Ok(places) if placed(places) > 0 && images.iter().all(|image| image.file.is_some()) => Some(places),
        _ => keys.iter().flatten().rev().max_by_key(|places| placed(places)).filter(|places| placed(places) > 0),
    };
    best.cloned().ok_or_else(|| {
        keys.into_iter().find_map(Result::err).unwrap_or_else(|| {
            let own =
                images.iter().take(3).filter_map(|image| image.id.as_ref().map(Id::to_string).or(image.file.clone()));
            let theirs =
                labelled.iter().take(3).map(|image| image.id.as_ref().map_or_else(|| image.name(), Id::to_string));
            LabelError(format!(
                "none of the results' images (such as {}) is among the labels' (such as {})",
                list(&own.collect::<Vec<_>>()),
                list(&theirs.collect::<Vec<_>>())
            ))
        })
    })
}

/// A file's name with no folder or extension. `000139` is 139.
fn last_name(path: &str) -> Id {
    stem(path).rsplit('/').next().unwrap_or_default().into()
}
