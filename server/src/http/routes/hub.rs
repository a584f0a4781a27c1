//! Hugging Face's object detection, as its clients send it and read it.

use axum::Json;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use leeway_shared::core::message::Skin;
use leeway_shared::gate::detection::{Detection, Interval};
use leeway_shared::report::warnings::message;
use schemars::{JsonSchema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::fitting::Warned;
use super::pictures::{Detect, IMAGE};
use crate::flags::gate::{BudgetFlags, UnjudgedFlag, ViewsFlag};
use crate::http::Loaded;
use crate::http::body::Field;
use crate::http::call::{Call, Context};
use crate::http::error::ApiError;
use crate::http::loaded::Which;

#[derive(clap::Args)]
pub struct ObjectDetection {
    #[arg(skip)]
    model: Option<String>,
    /// One of the model's profiles [default: its first]
    #[arg(long)]
    profile: Option<String>,
    #[command(flatten)]
    views: ViewsFlag,
    #[command(flatten)]
    unjudged: UnjudgedFlag,
    #[command(flatten)]
    budget: BudgetFlags,
}

/// What a client sends when it has parameters. Otherwise the body is the image.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct HubRequest {
    /// The image's file in base64, or as a `data:` URL.
    inputs: String,
    parameters: Option<HubParameters>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct HubParameters {
    /// Also leave out the boxes that score less. The budget's promise doesn't cover that.
    #[schemars(range(min = 0, max = 1))]
    threshold: Option<f32>,
}

/// A box that the gate kept.
#[derive(Serialize, JsonSchema)]
pub struct HubDetection {
    label: String,
    score: f32,
    #[serde(rename = "box")]
    bbox: HubBox,
    /// Leeway's own, as `/v1/detect` gives it.
    risk: Option<f32>,
    /// Likewise.
    interval: Option<Interval>,
}

/// In whole pixels.
#[derive(Serialize, JsonSchema)]
struct HubBox {
    xmin: i32,
    ymin: i32,
    xmax: i32,
    ymax: i32,
}

impl ObjectDetection {
    fn detect(&self) -> Detect {
        Detect {
            which: Which { model: self.model.clone(), profile: self.profile.clone(), views: self.views },
            budget: self.budget,
        }
    }
}

impl HubRequest {
    /// The image's file, and the least score.
    fn read(json: &[u8]) -> Result<(Vec<u8>, f32), ApiError> {
        let Self { inputs, parameters } = serde_json::from_slice(json)
            .map_err(|why| ApiError::wrong_call("bad_json_body", format!("{:.300}", why.to_string())))?;
        let threshold = parameters.and_then(|it| it.threshold).unwrap_or(0.0);
        if !(0.0..=1.0).contains(&threshold) {
            return Err(ApiError::wrong_call("threshold_out_of_range", "`threshold` is a score, from 0 to 1"));
        }
        let data = inputs.strip_prefix("data:").and_then(|url| url.split_once(";base64,")).map_or(&*inputs, |it| it.1);
        let advice = |_| {
            ApiError::unusable(
                "inputs_not_base64",
                "`inputs` must be the image in base64; the server fetches no URL and opens no path",
            )
        };
        Ok((BASE64_STANDARD.decode(data.replace(['\r', '\n'], "")).map_err(advice)?, threshold))
    }
}

impl Call for ObjectDetection {
    const PATH: &str = "/models/{*id}";
    const SUMMARY: &str = "The kept detections, for Hugging Face's clients";
    const EXAMPLE: &str = r#"curl --data-binary @photo.jpg "$LEEWAY/models/facebook/detr-resnet-50?keep=0.95""#;
    const FIELDS: &[Field] = &[IMAGE];
    type Answer = Warned<Json<Vec<HubDetection>>>;

    fn check(&mut self, loaded: &Loaded, id: Option<String>) -> Result<(), ApiError> {
        self.model = id;
        self.detect().check(loaded, None)
    }

    fn json_body(schemas: &mut SchemaGenerator) -> Option<Value> {
        let one_pixel = "R0lGODlhAQABAIAAAP///wAAACwAAAAAAQABAAACAkQBADs=";
        let example = json!({"inputs": one_pixel, "parameters": {"threshold": 0.5}});
        Some(json!({"schema": schemas.subschema_for::<HubRequest>(), "example": example}))
    }

    fn answer(self, context: &Context<'_>) -> Result<Self::Answer, ApiError> {
        let body = &context.uploads.required("image")?.bytes;
        let sent = body.trim_ascii_start().starts_with(b"{").then(|| HubRequest::read(body)).transpose()?;
        let (image, threshold) = sent.as_ref().map_or((&body[..], 0.0), |(image, threshold)| (image, *threshold));
        let mut found = self.detect().run(context, image, None)?;
        found.gate = found.gate.map(|gate| self.unjudged.apply(gate));
        let warnings = found.gate.iter().flat_map(|gate| gate.warnings(found.unjudged()));
        let warnings = warnings.map(|warning| message(&warning, Skin::Route).text);
        let kept = found.detections.iter().filter(|it| found.passes(it) && it.score >= threshold).cloned();
        let reply = |Detection { label, score, bbox, risk, interval, .. }| {
            let [xmin, ymin, xmax, ymax] = bbox.0.map(|edge| edge.round() as i32);
            HubDetection { label, score, bbox: HubBox { xmin, ymin, xmax, ymax }, risk, interval }
        };
        Ok(Warned(Json(kept.map(reply).collect()), warnings.collect()))
    }
}
