//! The API's routes.

mod about;
mod fitting;
mod fuse;
mod hub;
mod pictures;
mod plan;

use std::sync::Arc;
use std::sync::atomic::Ordering;

use axum::extract::State;
use axum::http::{HeaderName, StatusCode};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

use super::App;
use super::call::{Call, handle};
use super::error::ApiError;
use super::openapi::OpenApiDocument;

/// What the commands print to standard error.
pub const WARNING: HeaderName = HeaderName::from_static("leeway-warning");

struct Api(Router<Arc<App>>, OpenApiDocument);

impl Api {
    fn with<C: Call>(mut self) -> Self {
        self.1.add::<C>();
        Self(self.0.route(C::PATH, if C::FIELDS.is_empty() { get(handle::<C>) } else { post(handle::<C>) }), self.1)
    }
}

/// The routes that a key guards, and the OpenAPI document.
pub fn all(app: &App) -> (Router<Arc<App>>, Value) {
    let Api(router, document) = Api(Router::new(), OpenApiDocument::new(app.guard.has_key()))
        .with::<pictures::Detect>()
        .with::<pictures::Preview>()
        .with::<pictures::Lift>()
        .with::<fuse::FuseCall>()
        .with::<plan::PlanCall>()
        .with::<fitting::CalibrateCall>()
        .with::<fitting::FilterCall>()
        .with::<hub::ObjectDetection>()
        .with::<about::Info>()
        .with::<about::HeldOut>()
        .with::<about::Prometheus>();
    (router, document.finish())
}

/// The probes, which need no key.
pub fn health() -> Router<Arc<App>> {
    let ok = || Json(json!({"status": "ok"}));
    let ready = async move |State(app): State<Arc<App>>| match app.is_draining.load(Ordering::Relaxed) {
        true => Err(ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "stopping", "the server is stopping")),
        false => app.ready().map(|_| ok()),
    };
    Router::new().route("/health/live", get(async move || ok())).route("/health/ready", get(ready))
}
