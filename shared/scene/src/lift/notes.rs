//! What a picture didn't settle, and the flag that supplies it.

use leeway_core::bbox::BBox;

use super::floor::Ground;
use super::photo::{Lens, Photo};
use crate::format::{KindSource, Part};

// A scene has no other record of these three, so a correction reads them back.
pub(super) const USUAL_FOCAL: &str = "The focal length is a guess, from a usual phone's: give --intrinsics.";
pub(super) const EXIF_FOCAL: &str = "The focal length is from the photo's EXIF data: --intrinsics is more exact.";
pub(super) const FROM_BOX: &str = "A box hardly shows which way a front faces: give --corners.";

pub(super) const NO_HANDLE: &str = "No handle was found: try a nearer view that shows a whole front.";
pub(super) const AMBIGUOUS: &str = "The picture doesn't settle the kind";

pub(super) fn ambiguous(parts: &[Part]) -> Option<String> {
    let count = parts.iter().filter(|part| part.kind_source == KindSource::Ambiguous).count();
    (count > 0).then(|| format!("{AMBIGUOUS} of {count} of the {} parts: give --kind.", parts.len()))
}

pub(super) fn unpaired(count: usize) -> String {
    format!("Handles left out because no front was found around them: {count}.")
}

/// `from_box` is the measured front's box, unless its corners were given.
pub(super) fn of_photo(photo: &Photo, from_box: Option<BBox>, parts: &[Part]) -> Vec<String> {
    let (has_floor, has_parts) = (photo.ground != Ground::Search, !parts.is_empty());
    let has_side = photo.front_width.or(photo.front_height).is_some();
    let notes = [
        (!has_parts, "No front with a handle was found: give --corners and --handle, or try a nearer view."),
        (
            has_parts && !has_side && !has_floor,
            "No length was given, so the front has a usual size: give --front-width, --front-height or --camera-height.",
        ),
        (from_box.is_some(), FROM_BOX),
        (photo.lens == Lens::Unknown, USUAL_FOCAL),
        (matches!(photo.lens, Lens::Equivalent(_)), EXIF_FOCAL),
        (!has_floor, "A plain photo doesn't show the floor's height, so heights are a guess: give --camera-height."),
        (
            has_floor && from_box.is_some(),
            "A box hardly shows the camera's tilt, so heights are rough: give --corners.",
        ),
        (parts.len() > 1, "One front is measured, and the others are taken to lie in its plane: --corners picks it."),
        (
            has_parts,
            "Nothing but the units behind the front is an obstacle, and no floor is known to be clear: give --depth.",
        ),
    ];
    let which = from_box.filter(|_| has_side && parts.len() > 1).map(|bbox| {
        let [x, y] = bbox.center().map(|middle| middle as i32);
        format!("The length is taken to be of the front around pixel {x},{y}.")
    });
    let notes = notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.into());
    which.into_iter().chain(notes).chain(ambiguous(parts)).collect()
}
