//! Deals images into folds, so that dependent images never straddle a split.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use crate::corpus::{Example, Origin};
use crate::labels::FrameName;

/// How many parts the images are split into.
pub const FOLDS: usize = 5;

/// Each key's place among the distinct ones, and how many those are.
pub fn ranks<K: Ord + Copy>(keys: impl Iterator<Item = K> + Clone) -> (Vec<usize>, usize) {
    let mut distinct: Vec<K> = keys.clone().collect();
    distinct.sort();
    distinct.dedup();
    (keys.map(|key| distinct.partition_point(|&other| other < key)).collect(), distinct.len())
}

/// Each image's fold, at random. Images with one [`Origin::key`] share a fold.
pub fn folds<'a>(origins: impl Iterator<Item = &'a Origin> + Clone, seed: u64) -> Vec<usize> {
    let (ranks, distinct) = ranks(origins.map(Origin::key));
    let mut folds: Vec<usize> = (0..distinct).map(|place| place % FOLDS).collect();
    folds.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
    ranks.into_iter().map(|rank| folds[rank]).collect()
}

/// Each example's fold, such that the other folds hold a correct box. `origins` has the examples' groups.
pub(crate) fn folds_of_examples(examples: &[Example], origins: &[Origin], seed: u64) -> Vec<usize> {
    let mut dealt = vec![0; examples.len()];
    let mut deal = |is_in: &dyn Fn(usize) -> bool| {
        let places = (0..examples.len()).filter(|&place| is_in(place));
        let folds = folds(places.clone().map(|place| &origins[place]), seed);
        places.zip(folds).for_each(|(place, fold)| dealt[place] = fold);
    };
    // An image with no box needs no fold, and so can't shift the others'.
    deal(&|place| !examples[place].verdicts.is_empty());
    let informative: Vec<usize> = (0..examples.len()).filter(|&place| examples[place].correct_boxes() > 0).collect();
    let groups = groups_with_correct_boxes(examples, origins);
    let is_lopsided = informative.iter().all(|&place| dealt[place] == dealt[informative[0]]);
    if groups > 1 && is_lopsided {
        let moved = origins[informative[0]].key();
        let fold = (dealt[informative[0]] + 1) % FOLDS;
        (0..examples.len()).filter(|&place| origins[place].key() == moved).for_each(|place| dealt[place] = fold);
    } else if is_lopsided {
        // One clip backs no threshold, but its error bars still need held-out boxes: it is cut into stretches.
        let mut frames = informative;
        let name = |place: usize| FrameName::new(&origins[place].name);
        frames.sort_by(|&a, &b| name(a).natural_order(name(b)));
        frames.iter().enumerate().for_each(|(rank, &place)| dealt[place] = rank * FOLDS / frames.len());
    }
    dealt
}

pub(crate) fn groups_with_correct_boxes(examples: &[Example], origins: &[Origin]) -> usize {
    let informative = examples.iter().zip(origins).filter(|(example, _)| example.correct_boxes() > 0);
    ranks(informative.map(|(_, origin)| origin.key())).1
}
