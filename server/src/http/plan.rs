//! The route that plans.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use leeway_shared::plan::Parked;
use leeway_shared::scene::Scene;

use super::App;
use super::error::ApiError;
use super::request::{options, required, uploads};
use crate::files;
use crate::planning::{self, PlanFlags};

pub async fn plan(State(app): State<Arc<App>>, request: Request) -> Result<Response, ApiError> {
    #[derive(clap::Args)]
    struct Seeded {
        #[command(flatten)]
        flags: PlanFlags,
        #[arg(long)]
        seed: Option<u64>,
        #[arg(long)]
        robot: Option<String>,
    }
    let Seeded { flags, seed, robot } = options(request.uri())?;
    let names: Vec<&str> = app.robots.iter().map(|(name, _)| name.as_str()).collect();
    let robot = robot.map_or(Some(0), |asked| names.iter().position(|name| *name == asked)).ok_or_else(|| {
        ApiError::bad_request(format!("robot must be one that the server has loaded: {}", names.join(", ")))
    })?;
    let (options, place) = (flags.options(seed.unwrap_or(app.seed)), app.plans.join()?);
    let [scene, from] = uploads(request, ["scene", "from"]).await?;
    let scene = required(scene, "scene")?;
    let work = move || {
        let scene = Scene::from_json(&files::text(&scene.bytes))?;
        let from = from.map(|from| Parked::from_json(&files::text(&from.bytes))).transpose()?;
        Ok(Json(planning::plan(&app.robots[robot].1, &scene, options, from.as_ref())?).into_response())
    };
    place.run(work).await
}
