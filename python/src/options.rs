//! Keyword arguments as the option types that the flags fill.

use std::collections::BTreeMap;

use leeway_shared::core::message::Skin;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::{Raised, Result};

/// Each argument's JSON, by its name in kebab case.
pub type Arguments = BTreeMap<String, String>;

/// `T`'s own JSON has JavaScript's keys.
pub fn read<T: DeserializeOwned>(arguments: &Arguments) -> Result<T> {
    let mut all = Map::new();
    for (name, json) in arguments {
        all.insert(Skin::JavaScript.option(name), serde_json::from_str(json)?);
        // One more at a time, so that an error can name its argument.
        serde_json::from_value::<T>(Value::Object(all.clone())).map_err(|why| Raised::bad_option(name, why))?;
    }
    Ok(serde_json::from_value(Value::Object(all))?)
}

/// Takes out an argument that is no field of the option type.
pub fn take<T: DeserializeOwned>(arguments: &mut Arguments, name: &str) -> Result<Option<T>> {
    let value: Option<Value> = arguments.remove(name).as_deref().map(serde_json::from_str).transpose()?;
    value.map(serde_json::from_value).transpose().map_err(|why| Raised::bad_option(name, why))
}
