//! The flags that are also the routes' query parameters, and the parsers of their values.

pub mod gate;
pub mod plan;
pub mod robot;
pub mod scene;

use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};

/// Exactly `N` finite numbers, with commas between them, or else spaces.
pub fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let words: Vec<&str> =
        if text.contains(',') { text.split(',').collect() } else { text.split_whitespace().collect() };
    let numbers: Option<Vec<f64>> =
        words.iter().map(|word| word.trim().parse().ok().filter(|x: &f64| x.is_finite())).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or(format!("it takes {N} numbers with commas between them"))
}

/// A finite length above 0.
pub fn metres(text: &str) -> Result<f64, &'static str> {
    let length = text.parse().ok().filter(|x: &f64| x.is_finite() && *x > 0.0);
    length.ok_or("it takes a number above 0, in metres and with no unit, such as 0.45")
}

/// A choice by the name that it has in JSON. The error lists the valid ones.
pub fn named<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    T::deserialize(StrDeserializer::new(&text.replace('-', "_")))
}
