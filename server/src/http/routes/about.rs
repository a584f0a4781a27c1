//! The routes that tell of the server itself.

use axum::Json;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use leeway_shared::core::message::{Explain, Skin};
use leeway_shared::gate::views::Views;
use leeway_shared::gate::{Evidence, GateRequest};
use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::http::call::{Call, Context, Reply};
use crate::http::error::ApiError;
use crate::http::loaded::{Served, Which};

#[derive(clap::Args)]
pub struct Info {}

#[derive(Serialize, JsonSchema)]
pub struct Server {
    version: &'static str,
    /// The default model's id. This and the next three are null on a server that has no model.
    model: Option<String>,
    /// Where that runs.
    device: Option<&'static str>,
    /// Why it runs there, in the words of the server's command line.
    device_reason: Option<String>,
    /// The same, for programs.
    device_reason_code: Option<&'static str>,
    /// The first of `results_profiles`.
    results_profile: Option<String>,
    /// What `/v1/filter`'s `profile` takes.
    results_profiles: Vec<String>,
    /// What `robot` takes.
    robots: Vec<String>,
    threads: usize,
    /// A model is listed once for each of its profiles. The first is the default.
    models: Vec<ServedModel>,
}

#[derive(Serialize, JsonSchema)]
struct ServedModel {
    /// `model` takes this, or `id`.
    name: String,
    id: String,
    classes: Vec<String>,
    /// Each class's id in COCO results.
    category_ids: Vec<usize>,
    device: &'static str,
    /// Why it runs there, in the words of the server's command line.
    device_reason: String,
    /// The same, for programs.
    device_reason_code: &'static str,
    profile: Option<ServedProfile>,
}

#[derive(Serialize, JsonSchema)]
struct ServedProfile {
    /// What `profile` takes.
    name: String,
    /// How many labelled images it rests on.
    images: usize,
    /// What `views` takes for it; null for one pass.
    views: Option<Views>,
    /// Its own budget.
    default: GateRequest,
}

impl ServedModel {
    fn of(served: &Served) -> Self {
        let model = served.engine.detector.description();
        Self {
            name: served.name.clone(),
            id: model.identity.name.clone(),
            classes: model.classes.clone(),
            category_ids: model.category_ids.clone(),
            device: model.device.name,
            device_reason: model.device.reason.sentence(Skin::Command),
            device_reason_code: model.device.reason.code(),
            profile: served.engine.profile.as_ref().map(|profile| ServedProfile {
                name: served.profile.clone(),
                images: profile.evidence.images,
                views: profile.views(),
                default: profile.default,
            }),
        }
    }
}

impl Call for Info {
    const PATH: &str = "/v1/info";
    const SUMMARY: &str = "The version, the device, and the models, profiles and robots that are loaded";
    const EXAMPLE: &str = r#"curl "$LEEWAY/v1/info""#;
    type Answer = Json<Server>;

    fn answer(self, Context { loaded, .. }: &Context<'_>) -> Result<Self::Answer, ApiError> {
        let models: Vec<ServedModel> = loaded.models.iter().map(ServedModel::of).collect();
        let first = models.first();
        let results_profiles: Vec<String> = loaded.for_results.iter().map(|(name, _)| name.clone()).collect();
        Ok(Json(Server {
            version: env!("CARGO_PKG_VERSION"),
            model: first.map(|it| it.id.clone()),
            device: first.map(|it| it.device),
            device_reason: first.map(|it| it.device_reason.clone()),
            device_reason_code: first.map(|it| it.device_reason_code),
            results_profile: results_profiles.first().cloned(),
            results_profiles,
            robots: loaded.robots.iter().map(|(name, _)| name.clone()).collect(),
            threads: rayon::current_num_threads(),
            models,
        }))
    }
}

#[derive(clap::Args)]
pub struct HeldOut {
    #[command(flatten)]
    which: Which,
}

/// A profile's `evidence`.
#[derive(Serialize, JsonSchema)]
pub struct LabelledBoxes(#[schemars(with = "Map<String, Value>")] Option<Evidence>);

impl Call for HeldOut {
    const PATH: &str = "/v1/evidence";
    const SUMMARY: &str = "A profile's held-out boxes, from which a client works out any budget's gate";
    const EXAMPLE: &str = r#"curl "$LEEWAY/v1/evidence?model=detr""#;
    type Answer = Json<LabelledBoxes>;

    fn answer(self, context: &Context<'_>) -> Result<Self::Answer, ApiError> {
        let served = context.loaded.find(&self.which, |served| served.engine.profile.is_some())?;
        Ok(Json(LabelledBoxes(served.engine.profile.as_ref().map(|profile| profile.evidence.clone()))))
    }
}

#[derive(clap::Args)]
pub struct Prometheus {}

pub struct OpenMetrics(String);

impl IntoResponse for OpenMetrics {
    fn into_response(self) -> Response {
        ([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], self.0).into_response()
    }
}

impl Reply for OpenMetrics {
    fn content(_: &mut SchemaGenerator) -> Value {
        json!({"application/openmetrics-text": {}})
    }
}

impl Call for Prometheus {
    const PATH: &str = "/metrics";
    const SUMMARY: &str = "For Prometheus: requests, queues, the share of boxes rejected and the drift of risk";
    const EXAMPLE: &str = r#"curl "$LEEWAY/metrics""#;
    type Answer = OpenMetrics;

    fn answer(self, Context { app, .. }: &Context<'_>) -> Result<OpenMetrics, ApiError> {
        Ok(OpenMetrics(app.metrics.text(app.ready()?, app.bodies.bytes_held())?))
    }
}
