//! What Ultralytics writes alike in a data set's `data.yaml` and in an ONNX file's metadata.

use yaml_rust2::Yaml;

/// The class names in a `names` entry: a list, or a map from 0, 1, 2 and so on.
pub fn class_names(yaml: &Yaml) -> Option<Vec<String>> {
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
