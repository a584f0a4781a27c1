//! Integer keys that order floats, and sorts for the page's main wasm module, whose size is capped.
//!
//! Each `sort_by` on a slice, and each `collect` into a `BTreeMap`, adds a sort of its own to that module,
//! while every `sort_by_cached_key` on one type of key shares one.

use std::cmp::Ordering;
use std::collections::BTreeMap;

/// An integer that orders as [`f32::total_cmp`] does.
pub fn rising(value: f32) -> i32 {
    flip(value.to_bits().cast_signed())
}

/// The reverse of that order.
pub fn falling(value: f32) -> i32 {
    !rising(value)
}

/// The value whose [`rising`] key this is.
pub fn value(key: i32) -> f32 {
    f32::from_bits(flip(key).cast_unsigned())
}

/// Inverts the magnitude of a negative number.
fn flip(bits: i32) -> i32 {
    bits ^ (bits >> 31 & i32::MAX)
}

/// A stable sort, for keys that are no numbers.
pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let mut sources = sorted_places(items.len(), &|a, b| compare(&items[a], &items[b]));
    for place in 0..items.len() {
        // An item that lay before this place has been swapped to where that place's own came from.
        while sources[place] < place {
            sources[place] = sources[sources[place]];
        }
        items.swap(place, sources[place]);
    }
}

fn sorted_places(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut places: Vec<usize> = (0..count).collect();
    places.sort_by(|&a, &b| compare(a, b));
    places
}

/// As `collect` gives it: of equal keys, the last one's value stays.
pub fn map<K: Ord, V>(pairs: impl IntoIterator<Item = (K, V)>) -> BTreeMap<K, V> {
    let mut map = BTreeMap::new();
    map.extend(pairs);
    map
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn keys_keep_the_order_and_the_value(a in prop::num::f32::ANY, b in prop::num::f32::ANY) {
            prop_assert_eq!(rising(a).cmp(&rising(b)), a.total_cmp(&b));
            prop_assert_eq!(falling(a).cmp(&falling(b)), b.total_cmp(&a));
            prop_assert_eq!(value(rising(a)).to_bits(), a.to_bits());
        }

        #[test]
        fn the_sort_is_the_standard_stable_one(mut items in prop::collection::vec((0_u8..9, any::<u16>()), 0..100)) {
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            sort_by(&mut items, |a, b| a.0.cmp(&b.0));
            prop_assert_eq!(items, expected);
        }
    }
}
