//! The orders in which images might be a video's frames.

use std::ops::Range;

use super::{Frame, runs};
use crate::labels::FrameName;

/// The frame's number is looked for among this many of a path's last numbers.
const MAX_NUMBERS_TRIED: usize = 3;
/// Label Studio starts an uploaded file's name with this many hexadecimal digits and a hyphen.
const UPLOAD_HASH_LENGTH: usize = 8;

/// One order of the images.
#[derive(Clone, PartialEq)]
pub struct FrameOrder {
    /// The images' places, in that order.
    pub places: Vec<usize>,
    /// The ranges of it that their names set apart.
    pub sequences: Vec<Range<usize>>,
}

/// The distinct orders, likeliest first. `frames` are in the natural order of their names.
pub fn candidates<'a>(frames: &'a [&Frame<'_>]) -> impl Iterator<Item = FrameOrder> + 'a {
    let by_name = FrameOrder { places: (0..frames.len()).collect(), sequences: named_sequences(frames) };
    let by_number = (0..MAX_NUMBERS_TRIED).filter_map(|from_last| by_number(frames, from_last));
    let mut tried = Vec::new();
    [by_name].into_iter().chain(by_number).chain(std::iter::once_with(|| by_id(frames)).flatten()).filter(
        move |order| {
            let is_new = !tried.contains(order);
            tried.push(order.clone());
            is_new
        },
    )
}

/// The runs of frames that share a prefix. Those whose prefix is their own run on within their folder.
fn named_sequences(frames: &[&Frame<'_>]) -> Vec<Range<usize>> {
    let names: Vec<FrameName<'_>> = frames.iter().map(|frame| frame.name()).collect();
    let shares_prefix = |a: usize, b: usize| names.get(b).is_some_and(|other| other.prefix() == names[a].prefix());
    let key = |place: usize| {
        let is_numbered = shares_prefix(place, place + 1) || shares_prefix(place, place.wrapping_sub(1));
        (is_numbered, if is_numbered { names[place].prefix() } else { names[place].folder() })
    };
    runs(0..frames.len(), |place| key(place - 1) == key(place))
}

/// Takes one number of each path as the frame's, and the rest as its clip's name, as in `run9/0096/rgb.png` or
/// `0096_clip9.png`. `None` unless most paths then share their clip.
fn by_number(frames: &[&Frame<'_>], from_last: usize) -> Option<FrameOrder> {
    let keys: Vec<(String, u128)> = frames.iter().map(|frame| clip_and_number(frame.name(), from_last)).collect();
    let mut places: Vec<usize> = (0..frames.len()).collect();
    places.sort_by_key(|&place| &keys[place]);
    let sequences = runs(0..places.len(), |rank| keys[places[rank - 1]].0 == keys[places[rank]].0);
    (2 * sequences.len() < places.len()).then_some(FrameOrder { places, sequences })
}

/// The path without one of its numbers, and that number. A path that lacks it stays whole.
fn clip_and_number(name: FrameName<'_>, from_last: usize) -> (String, u128) {
    let file = &name.source[name.folder().len()..];
    let is_upload_hash =
        |hash: &str| hash.len() == UPLOAD_HASH_LENGTH && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    let file = file.split_once('-').filter(|(hash, _)| is_upload_hash(hash)).map_or(file, |(_, rest)| rest);
    let mut path = format!("{}{file}", name.folder());
    let chunks =
        runs(0..path.len(), |at| path.as_bytes()[at - 1].is_ascii_digit() == path.as_bytes()[at].is_ascii_digit());
    let mut numbers = chunks.into_iter().rev().filter(|chunk| path.as_bytes()[chunk.start].is_ascii_digit());
    let Some(digits) = numbers.nth(from_last) else { return (path, 0) };
    let number = path[digits.clone()].parse().unwrap_or(u128::MAX);
    path.replace_range(digits, "#");
    (path, number)
}

/// The names may be hashes, and COCO's ids in the frames' order.
fn by_id(frames: &[&Frame<'_>]) -> Option<FrameOrder> {
    let ids = frames.iter().map(|frame| frame.origin.id.as_ref()).collect::<Option<Vec<_>>>()?;
    let mut places: Vec<usize> = (0..frames.len()).collect();
    places.sort_by_key(|&place| ids[place]);
    Some(FrameOrder { sequences: runs(0..places.len(), |_| true), places })
}
