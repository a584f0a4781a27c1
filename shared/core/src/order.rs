//! Integer keys that order floats, and a small `collect` for the wasm modules, whose size is capped.
//!
//! Each `sort_by` on a slice, and each `collect` into a `BTreeMap`, adds a sort of its own to a module,
//! while every `sort_by_cached_key` on one type of key shares one.

use std::collections::BTreeMap;

/// An integer that orders as [`f32::total_cmp`] does.
pub fn rising(value: f32) -> i32 {
    flip(value.to_bits().cast_signed())
}

/// The reverse of that order.
pub fn falling(value: f32) -> i32 {
    !rising(value)
}

/// An integer that orders as [`f64::total_cmp`] does, for any number that an `f64` holds.
pub fn wide(value: impl Into<f64>) -> i64 {
    let bits = value.into().to_bits().cast_signed();
    bits ^ (bits >> 63 & i64::MAX)
}

/// The value whose [`rising`] key this is.
pub fn value(key: i32) -> f32 {
    f32::from_bits(flip(key).cast_unsigned())
}

/// Inverts the magnitude of a negative number.
fn flip(bits: i32) -> i32 {
    bits ^ (bits >> 31 & i32::MAX)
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
            prop_assert!(a.is_nan() || b.is_nan() || wide(a).cmp(&wide(b)) == a.total_cmp(&b));
            prop_assert_eq!(value(rising(a)).to_bits(), a.to_bits());
        }
    }
}
