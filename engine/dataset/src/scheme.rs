//! What Ultralytics' YAML says of the classes of YOLO labels.

use leeway_calibrate::labels::yolo::{self, Scheme};
use yaml_rust2::Yaml;

use crate::nesting;
use crate::ultralytics::class_names;

/// The most classes that `nc` may ask for.
const MAX_UNNAMED_CLASSES: i64 = 100_000;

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
        listed => class_names(listed)?,
    };
    Some(Scheme { classes, has_key_points: data["kpt_shape"].is_array() })
}
