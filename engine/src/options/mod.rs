//! The flags that are also the routes' query parameters.

mod scene;

use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};

pub use self::scene::SceneOptions;

/// Exactly `N` finite numbers, with commas between them.
pub fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let numbers: Option<Vec<f64>> =
        text.split(',').map(|word| word.trim().parse().ok().filter(|x: &f64| x.is_finite())).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or(format!("it takes {N} numbers with commas between them"))
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|x: &f64| x.is_finite() && *x > 0.0).ok_or("it takes a number above 0")
}

/// A choice by the name that it has in JSON. The error lists the valid ones.
pub fn named<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    T::deserialize(StrDeserializer::new(&text.replace('-', "_")))
}
