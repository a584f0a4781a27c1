//! The commands' flags, as JavaScript names them.

use leeway_calibrate::labels::{ClassMap, GroupBy, Labels, coco};
use leeway_calibrate::results::{MissingResults, Numbering, Pairing, Results};
use leeway_gate::GateRequest;
use leeway_gate::profile::method::GateMethod;
use serde::Deserialize;
use wasm_bindgen::JsError;

use crate::within;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Options {
    keep: Option<f64>,
    remove: Option<f64>,
    precision: Option<f64>,
    miss_cost: Option<f64>,
    iou: Option<String>,
    per_class: bool,
    pub gate: Option<GateMethod>,
    category_ids: Option<Numbering>,
    missing_results: Option<MissingResults>,
    class_map: String,
    group_by: String,
    pub seed: u64,
    pub kept_only: bool,
    pub keep_unjudged: bool,
}

impl Options {
    pub fn parse(json: &str) -> Result<Self, JsError> {
        serde_json::from_str(json).map_err(|why| within("options", why))
    }

    /// With no budget, the parts that aren't given come from `default`.
    pub fn request(&self, default: GateRequest) -> Result<GateRequest, JsError> {
        let iou = self.iou.as_deref().map(str::parse).transpose()?;
        Ok(default.changed([self.keep, self.remove, self.precision, self.miss_cost], iou, self.per_class)?)
    }

    pub fn labels(&self, json: &str) -> Result<Labels, JsError> {
        let group_by = Some(self.group_by.trim()).filter(|name| !name.is_empty()).map(GroupBy::from);
        coco::parse(json, &group_by.unwrap_or_default()).map_err(|why| within("labels", why))
    }

    pub fn results(&self, json: &str) -> Result<Results, JsError> {
        Ok(Results::parse(json).map_err(|why| within("results", why))?.with_missing(self.missing_results))
    }

    pub fn pairing(&self) -> Result<Pairing, JsError> {
        let class_map = ClassMap::parse(&self.class_map).map_err(|why| within("class map", why))?;
        Ok(Pairing { numbering: self.category_ids, class_map, ..Pairing::default() })
    }
}
