//! What Ultralytics' YAML says of the classes of YOLO labels.

use leeway_shared::calibrate::labels::yolo::{self, Scheme};
use yaml_rust2::Yaml;

use crate::nesting;

/// The most classes that `nc` may ask for.
const MAX_UNNAMED_CLASSES: i64 = 100_000;

/// A list of names, or a map from 0, 1, ... to them. An ONNX export's metadata has the same, as a Python literal.
pub fn names(yaml: &Yaml) -> Option<Vec<String>> {
    let text = |name: &Yaml| match name {
        Yaml::String(text) | Yaml::Real(text) => Some(text.clone()),
        Yaml::Integer(number) => Some(number.to_string()),
        Yaml::Boolean(flag) => Some(flag.to_string()),
        _ => None,
    };
    match yaml {
        Yaml::Array(names) => names.iter().map(text).collect(),
        Yaml::Hash(names) => {
            let name = |place: i64| {
                text(names.get(&Yaml::Integer(place)).or_else(|| names.get(&Yaml::String(place.to_string())))?)
            };
            (0..names.len() as i64).map(name).collect()
        }
        _ => None,
    }
}

/// What a `data.yaml`'s text says of its labels.
pub fn scheme_in(text: &str) -> Option<Scheme> {
    // A network's own YAML has `nc` too, but no splits.
    let is_data = |data: &&Yaml| ["names", "train", "val"].iter().any(|key| !data[*key].is_badvalue());
    scheme(nesting::yaml(text).ok()?.first().filter(is_data)?)
}

pub(super) fn scheme(data: &Yaml) -> Option<Scheme> {
    let classes = match &data["names"] {
        Yaml::BadValue | Yaml::Null => {
            let count = data["nc"].as_i64().filter(|count| (1..=MAX_UNNAMED_CLASSES).contains(count))?;
            (0..count as usize).map(yolo::unnamed).collect()
        }
        listed => names(listed)?,
    };
    Some(Scheme { classes, has_key_points: data["kpt_shape"].is_array() })
}
