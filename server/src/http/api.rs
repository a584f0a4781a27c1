//! The routes' handlers.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Request, State};
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use leeway_shared::lift::Ground;
use leeway_shared::profile::Profile;
use serde_json::{Value, json};

use super::error::ApiError;
use super::request::{options, required, uploads};
use super::{App, Served};
use crate::model::cache::OutputCache;
use crate::options::{BudgetOptions, SceneOptions};
use crate::{depth, files};
use leeway_vision::picture;

/// Names among what the server has loaded, never paths.
#[derive(clap::Args)]
struct Which {
    #[arg(long)]
    model: Option<String>,
    #[arg(long)]
    profile: Option<String>,
}

/// A route's own options beside [`Which`].
#[derive(clap::Args)]
struct WithModel<T: clap::Args> {
    #[command(flatten)]
    which: Which,
    #[command(flatten)]
    own: T,
}

impl App {
    /// The place of the model that is named, or else of the first that `suits`.
    fn find(&self, which: &Which, suits: fn(&Served) -> bool) -> Result<usize, ApiError> {
        let matches = |served: &Served| {
            let names = [&served.name, &served.engine.detector.description().identity.name];
            let profile = served.engine.profile.as_ref().map(|_| &served.profile);
            suits(served)
                && which.model.as_ref().is_none_or(|model| names.contains(&model))
                && which.profile.as_ref().is_none_or(|name| Some(name) == profile)
        };
        self.models.iter().position(matches).ok_or_else(|| {
            let loaded = self.models.iter().filter(|served| suits(served));
            let loaded: Vec<String> =
                loaded.map(|served| format!("model={}&profile={}", served.name, served.profile)).collect();
            let loaded =
                if loaded.is_empty() { "none: start the server with --profile".into() } else { loaded.join(" and ") };
            ApiError::new(
                StatusCode::NOT_FOUND,
                format!("no such model and profile is loaded; this route has {loaded}"),
            )
        })
    }
}

pub async fn detect(State(app): State<Arc<App>>, request: Request) -> Result<Response, ApiError> {
    let WithModel::<BudgetOptions> { which, own: budget } = options(request.uri())?;
    let (model, place) = (app.find(&which, |_| true)?, app.networks.join()?);
    let [image, profile] = uploads(request, ["image", "profile"]).await?;
    let image = required(image, "image")?;
    let work = move || {
        let engine = &app.models[model].engine;
        let sent = profile.map(|profile| Profile::from_json(&files::text(&profile.bytes))).transpose()?;
        let gate = match &sent {
            Some(sent) => {
                sent.check_model(&engine.detector.description().identity, &engine.detector.description().classes)?;
                Some(budget.gate(sent)?)
            }
            None => engine.gate(&budget)?,
        };
        let trust = sent.as_ref().or(engine.profile.as_ref()).zip(gate.as_ref());
        let picture = picture::decode(&image.bytes).map_err(ApiError::bad_input)?;
        Ok(Json(engine.detect(image.file_name, &picture, trust, &OutputCache(None))?).into_response())
    };
    place.run(work).await
}

/// The picture as the detectors read it, for a format that browsers don't show, or don't turn upright.
pub async fn preview(State(app): State<Arc<App>>, request: Request) -> Result<Response, ApiError> {
    #[derive(clap::Args)]
    struct NoOptions {}
    let (NoOptions {}, place) = (options(request.uri())?, app.networks.join()?);
    let [image] = uploads(request, ["image"]).await?;
    let image = required(image, "image")?;
    let work = move || {
        let jpeg = picture::for_showing(&picture::decode(&image.bytes).map_err(ApiError::bad_input)?)?;
        Ok(([(header::CONTENT_TYPE, "image/jpeg")], jpeg).into_response())
    };
    place.run(work).await
}

pub async fn scene(State(app): State<Arc<App>>, request: Request) -> Result<Response, ApiError> {
    let WithModel::<SceneOptions> { which, own: options } = options(request.uri())?;
    let model = app.find(&which, Served::builds_scenes)?;
    let place = app.networks.join()?;
    let [image, depth, pose] = uploads(request, ["image", "depth", "camera-pose"]).await?;
    let image = required(image, "image")?;
    options.check(depth.is_some()).map_err(|why| ApiError::bad_request(why.replace("--", "")))?;
    if pose.is_some() && options.camera_height.is_some() {
        return Err(ApiError::bad_request("give camera-height or camera-pose, not both"));
    }
    let work = move || {
        let picture = picture::decode(&image.bytes).map_err(|why| ApiError::bad_input(why.context("image")))?;
        let depth = depth
            .map(|depth| {
                picture::check_turned_alike(&image.bytes, &depth.bytes)
                    .and_then(|()| depth::decode(&depth.bytes, options.depth_scale))
            })
            .transpose();
        let depth = depth.map_err(|why| ApiError::bad_input(why.context("depth")))?;
        let pose = pose.map(|pose| Ground::parse_pose(&files::text(&pose.bytes))).transpose()?;
        let (engine, focal_mm) = (&app.models[model].engine, picture::focal_mm(&image.bytes));
        Ok(Json(engine.scene(&picture, focal_mm, depth.as_ref(), &options, pose)?).into_response())
    };
    place.run(work).await
}

/// A profile's held-out boxes, from which a client works out any budget's gate by itself.
pub async fn evidence(State(app): State<Arc<App>>, uri: Uri) -> Result<Response, ApiError> {
    let model = app.find(&options(&uri)?, |served| served.engine.profile.is_some())?;
    Ok(Json(app.models[model].engine.profile.as_ref().map(|profile| &profile.evidence)).into_response())
}

pub async fn info(State(app): State<Arc<App>>) -> Json<Value> {
    let describe = |served: &Served| {
        let model = served.engine.detector.description();
        let profile = served.engine.profile.as_ref().map(
            |profile| json!({"name": served.profile, "images": profile.evidence.images, "default": profile.default}),
        );
        json!({
            "name": served.name, "id": model.identity.name, "classes": model.classes, "category_ids": model.category_ids,
            "device": model.device.name, "device_reason": model.device.reason, "profile": profile,
        })
    };
    let first = app.models[0].engine.detector.description();
    Json(json!({
        "version": env!("CARGO_PKG_VERSION"),
        "model": first.identity.name,
        "device": first.device.name,
        "device_reason": first.device.reason,
        "results_profile": app.for_results.as_ref().map(|loaded| &loaded.0),
        "robots": app.robots.iter().map(|(name, _)| name).collect::<Vec<_>>(),
        "threads": rayon::current_num_threads(),
        "models": app.models.iter().map(describe).collect::<Vec<_>>(),
    }))
}

/// The server listens only once its models are loaded, so to be live is to be ready.
pub async fn health() -> Json<Value> {
    Json(json!({"status": "ok"}))
}
