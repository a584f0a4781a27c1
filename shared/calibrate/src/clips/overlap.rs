//! Evidence of video from geometry: a frame's boxes overlap the next frame's more than a stranger's.

use std::collections::BTreeMap;
use std::ops::Range;

use leeway_core::statistics::mean;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{Frame, runs};

/// A gain in overlap counts when it is this many standard errors above zero...
const MIN_Z_SCORE: f64 = 4.0;
/// ...and this large, so that a huge set of stills isn't grouped for a trifle.
const MIN_GAIN: f64 = 0.03;
/// Stills in folders by subject overlap a little more within a folder, so without motion it takes this much.
const MIN_GAIN_OVER_FOLDERS: f64 = 0.2;
/// With this much gain, neighbours are near-equal pictures.
const STILL_CAMERA_GAIN: f64 = 0.4;
/// Boxes may be lost for a moment, so a run goes on if any pair this near across the gap is alike.
const LINK_WINDOW: usize = 4;
/// A sequence with fewer pairs of neighbours can't be shown to be stills.
const MIN_PAIRS_OF_STILLS: usize = 20;
/// A sequence is stills if its neighbours surely gain less than this share of what linked frames do.
const MAX_GAIN_OF_STILLS: f64 = 0.1;

/// A frame's overlap with the next frame, and with two random images as controls: one of its own sequence, and one from
/// anywhere. A control's first box has the same class as the next frame's.
struct NeighbourPair {
    sequence: usize,
    has_objects: bool,
    next: f64,
    in_sequence: f64,
    anywhere: f64,
}

pub struct NeighbourOverlaps<'a> {
    frames: &'a [&'a Frame<'a>],
    sequences: &'a [Range<usize>],
    /// In the order of the sequences.
    pairs: Vec<NeighbourPair>,
}

impl<'a> NeighbourOverlaps<'a> {
    pub fn measure(frames: &'a [&'a Frame<'a>], sequences: &'a [Range<usize>]) -> Self {
        let lead = |place: usize| frames[place].boxes.first().map(|first| first.0);
        let mut by_class: BTreeMap<Option<usize>, Vec<usize>> = BTreeMap::new();
        (0..frames.len()).for_each(|place| by_class.entry(lead(place)).or_default().push(place));
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut pairs = Vec::new();
        for (sequence, range) in sequences.iter().enumerate() {
            for next in (range.start + 1..range.end).filter(|&next| lead(next - 1).and(lead(next)).is_some()) {
                let own = frames[next - 1];
                let all = &by_class[&lead(next)];
                let [start, end] = [range.start, range.end].map(|end| all.partition_point(|&place| place < end));
                let [in_sequence, anywhere] = [&all[start..end], all].map(|pool| {
                    let drawn = pool[random.random_range(0..pool.len())];
                    overlap(own, frames[if drawn == next - 1 { next } else { drawn }])
                });
                let has_objects = own.has_objects && frames[next].has_objects;
                pairs.push(NeighbourPair {
                    sequence,
                    has_objects,
                    next: overlap(own, frames[next]),
                    in_sequence,
                    anywhere,
                });
            }
        }
        Self { frames, sequences, pairs }
    }

    /// Whether neighbours are more alike than other images of their own sequence.
    pub fn show_motion(&self) -> bool {
        self.gain(|pair| pair.in_sequence) > MIN_GAIN
    }

    /// Whether they are more alike than images from anywhere.
    pub fn differ(&self) -> bool {
        self.gain(|pair| pair.anywhere) > MIN_GAIN_OVER_FOLDERS
    }

    pub fn show_still_cameras(&self) -> bool {
        self.gain(|pair| pair.anywhere) > STILL_CAMERA_GAIN
    }

    /// The mean by which neighbours lead strangers, or 0 if chance could give it.
    fn gain(&self, stranger: impl Fn(&NeighbourPair) -> f64) -> f64 {
        let [gain, error] = mean_and_error(self.pairs.iter().map(|pair| pair.next - stranger(pair)));
        if gain > MIN_Z_SCORE * error { gain } else { 0.0 }
    }

    /// The sequences that aren't stills. Where names mark no ends, or mark them within clips, the boxes do.
    pub fn clips(&self) -> Vec<Range<usize>> {
        let chance = mean(self.pairs.iter().map(|pair| pair.anywhere)).unwrap_or(0.0);
        // The typical gain of a linked pair: a mean weighted by the gain, so that stills, which gain nothing, don't count.
        let gains = || self.pairs.iter().map(|pair| (pair.next - chance).max(0.0));
        let linked_gain = gains().map(|gain| gain * gain).sum::<f64>() / gains().sum::<f64>();
        let is_linked = |a: usize, b: usize| overlap(self.frames[a], self.frames[b]) > chance + linked_gain / 2.0;

        let mut are_stills = vec![false; self.sequences.len()];
        // False boxes come and go even in a video, so only frames with objects can show that a sequence is none.
        let informative: Vec<&NeighbourPair> = self.pairs.iter().filter(|pair| pair.has_objects).collect();
        for own in informative.chunk_by(|a, b| a.sequence == b.sequence).filter(|own| own.len() >= MIN_PAIRS_OF_STILLS)
        {
            let [next, _] = mean_and_error(own.iter().map(|pair| pair.next));
            let [gain, error] = mean_and_error(own.iter().map(|pair| pair.next - pair.anywhere));
            are_stills[own[0].sequence] =
                gain < 2.0 * error && gain < MAX_GAIN_OF_STILLS * linked_gain && next < chance + linked_gain / 2.0;
        }
        let named = self.sequences.iter().zip(are_stills).filter(|(_, stills)| !stills).map(|(range, _)| range.clone());
        let named: Vec<Range<usize>> = named.collect();

        if let [only] = &named[..] {
            let is_bridged = |place: usize| {
                let mut before = place.saturating_sub(LINK_WINDOW).max(only.start)..place;
                before.any(|a| (place..(a + LINK_WINDOW + 1).min(only.end)).any(|b| is_linked(a, b)))
            };
            return runs(only.clone(), |place| !self.frames[place].has_objects || is_bridged(place));
        }
        // Names that hold a time, as in 12-30-59.jpg, change their prefix within a clip.
        let goes_on = |clip: usize| is_linked(named[clip - 1].end - 1, named[clip].start);
        let ends_are_false = 3 * (1..named.len()).filter(|&clip| goes_on(clip)).count() > named.len();
        let merged = runs(0..named.len(), |clip| ends_are_false && goes_on(clip));
        merged.into_iter().map(|clips| named[clips.start].start..named[clips.end - 1].end).collect()
    }
}

/// The mean, over both frames' boxes, of the best IoU with a box of the same class in the other frame.
fn overlap(a: &Frame<'_>, b: &Frame<'_>) -> f64 {
    let best = [(a, b), (b, a)].into_iter().flat_map(|(own, other)| {
        own.boxes.iter().map(|&(class, bbox)| {
            let rivals = other.boxes.iter().filter(|rival| rival.0 == class);
            f64::from(rivals.map(|rival| bbox.iou(rival.1)).fold(0.0, f32::max))
        })
    });
    mean(best).unwrap_or(0.0)
}

/// The mean and its standard error, which is infinite for fewer than two values.
fn mean_and_error(values: impl Iterator<Item = f64> + Clone) -> [f64; 2] {
    let count = values.clone().count() as f64;
    let center = mean(values.clone()).unwrap_or(0.0);
    let variance = mean(values.map(|value| (value - center).powi(2))).unwrap_or(0.0);
    [center, if count > 1.0 { (variance / (count - 1.0)).sqrt() } else { f64::INFINITY }]
}
