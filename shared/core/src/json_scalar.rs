//! JSON scalars, however a tool spells them.

use std::fmt;

use serde::de::{Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;

/// An id. `3`, `3.0` and `"3"` are the same one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Id {
    /// A whole number.
    Whole(i64),
    /// Anything else.
    Text(Box<str>),
}

impl From<&str> for Id {
    fn from(text: &str) -> Self {
        let text = text.trim();
        text.strip_suffix(".0").unwrap_or(text).parse().map_or_else(|_| Self::Text(text.into()), Self::Whole)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole(whole) => whole.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Whole(whole) => whole.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Scalar {
            whole: Self::Whole,
            real: |real| real.to_string().as_str().into(),
            text: |text| text.into(),
        })
    }
}

/// A number that may be written as text, or as `true` for 1. It is NaN for any other text, and for `null`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number(pub f64);

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = |text: &str| Self(text.trim().parse().unwrap_or(f64::NAN));
        deserializer.deserialize_any(Scalar { whole: |whole| Self(whole as f64), real: Self, text })
    }
}

/// A list of four numbers, or `None` for an empty one.
pub struct FourOrNone(pub Option<[Number; 4]>);

impl<'de> Deserialize<'de> for FourOrNone {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self(None))
    }
}

impl<'de> Visitor<'de> for FourOrNone {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of four numbers")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self, A::Error> {
        let Some(first) = list.next_element()? else { return Ok(Self(None)) };
        let mut four = [first; 4];
        for (place, number) in four.iter_mut().enumerate().skip(1) {
            *number = list.next_element()?.ok_or_else(|| Error::invalid_length(place, &self))?;
        }
        Ok(Self(Some(four)))
    }
}

/// The value of one field of a JSON object, if it is an id. The other fields are passed over, and take no memory.
pub fn id_in(object: &RawValue, field: &str) -> Option<Id> {
    struct Field<'a>(&'a str);

    impl<'de> Visitor<'de> for Field<'_> {
        type Value = Option<&'de RawValue>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            let mut found = None;
            while let Some((name, value)) = map.next_entry::<String, &RawValue>()? {
                found = if name == self.0 { Some(value) } else { found };
            }
            Ok(found)
        }
    }
    serde_json::from_str(object.deserialize_map(Field(field)).ok()??.get()).ok()?
}

/// Whole numbers skip floats, which would merge long ids.
struct Scalar<T> {
    whole: fn(i64) -> T,
    real: fn(f64) -> T,
    text: fn(&str) -> T,
}

impl<T> Visitor<'_> for Scalar<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number or a text")
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<T, E> {
        Ok((self.whole)(value.into()))
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<T, E> {
        Ok((self.whole)(value))
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<T, E> {
        Ok(value.try_into().map_or_else(|_| (self.text)(&value.to_string()), self.whole))
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<T, E> {
        Ok((self.real)(value))
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<T, E> {
        Ok((self.text)(value))
    }

    fn visit_unit<E: Error>(self) -> Result<T, E> {
        Ok((self.text)("null"))
    }
}
