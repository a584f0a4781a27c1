//! The page and the API. The server keeps no upload, and nothing else of a request.

mod api;
mod error;
mod fitting;
mod guard;
mod page;
mod plan;
mod queue;
mod request;

use std::net::TcpListener;
use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::handler::Handler;
use axum::http::{Method, StatusCode, Uri};
use axum::middleware::from_fn_with_state;
use axum::routing::{get, post};
use leeway_shared::profile::Profile;
use leeway_shared::robot::Robot;
use tower_http::compression::CompressionLayer;

use self::error::ApiError;
use self::guard::Guard;
pub use self::guard::origin;
use self::page::Page;
use self::queue::Queue;
use crate::engine::Engine;
use crate::site::assets::Assets;

/// The most bytes that a request's body may have.
const MOST_BYTES: usize = 128 << 20;

/// A model as requests name it.
pub struct Served {
    /// What `model` takes.
    pub name: String,
    /// What `profile` takes.
    pub profile: String,
    /// The detector and its profile.
    pub engine: Engine,
    /// Whether both are Leeway's own, and so no secret.
    pub is_built_in: bool,
}

impl Served {
    fn builds_scenes(&self) -> bool {
        self.engine.finds_parts() && self.engine.profile.is_some()
    }
}

struct App {
    /// The first is the default.
    models: Vec<Served>,
    /// A profile of a results file with its name, for a request to filter that sends none.
    for_results: Option<(String, Profile)>,
    /// Each with what `robot` takes. The first is the default.
    robots: Vec<(String, Robot)>,
    /// Where a request gives none.
    seed: u64,
    guard: Guard,
    page: Page,
    /// Networks, plans and results files wait apart, so that a plan never sits behind a photo.
    networks: Queue,
    plans: Queue,
    fits: Queue,
}

/// What the server is started with, beside its models.
pub struct Settings {
    /// A profile of a results file with its name, for a request to filter that sends none.
    pub for_results: Option<(String, Profile)>,
    /// Each with what `robot` takes. The first is the default.
    pub robots: Vec<(String, Robot)>,
    /// Where a request gives none.
    pub seed: u64,
    /// The other sites whose pages may use the API.
    pub origins: Vec<String>,
    /// The page's files.
    pub assets: Assets,
}

/// Serves until Ctrl-C. The first model is the default.
pub fn serve(listener: TcpListener, models: Vec<Served>, settings: Settings) -> Result<()> {
    let Settings { for_results, robots, seed, origins, assets } = settings;
    // A model that fell back to the CPU would share its cores out among all the workers.
    let callers = models.iter().map(|served| served.engine.detector.description().device.runtime.callers()).min();
    let app = Arc::new(App {
        guard: Guard { on_loopback: listener.local_addr()?.ip().is_loopback(), origins },
        page: Page::new(assets, &models[0]),
        models,
        for_results,
        robots,
        seed,
        fits: Queue::start(1)?,
        networks: Queue::start(callers.unwrap_or(1))?,
        plans: Queue::start(1)?,
    });
    let router = Router::new()
        .route("/v1/detect", post(api::detect))
        .route("/v1/preview", post(api::preview))
        .route("/v1/scene", post(api::scene))
        .route("/v1/plan", post(plan::plan))
        .route("/v1/calibrate", post(fitting::calibrate))
        .route("/v1/filter", post(fitting::filter))
        .route("/v1/info", get(api::info))
        .route("/v1/evidence", get(api::evidence))
        .route("/health/live", get(api::health))
        .route("/health/ready", get(api::health))
        .method_not_allowed_fallback(async |method: Method, uri: Uri| {
            ApiError::new(StatusCode::METHOD_NOT_ALLOWED, format!("{} doesn't take {method}", uri.path()))
        })
        .layer(DefaultBodyLimit::max(MOST_BYTES))
        .layer(guard::cors())
        .layer(from_fn_with_state(app.clone(), guard::refuse_foreign_origin))
        .fallback(page::file.layer(CompressionLayer::new()))
        .layer(from_fn_with_state(app.clone(), guard::refuse_foreign_host))
        .with_state(app.clone());
    listener.set_nonblocking(true)?;
    tokio::runtime::Runtime::new()?.block_on(async {
        tokio::spawn(page::prepare(app));
        tokio::select! {
            served = axum::serve(tokio::net::TcpListener::from_std(listener)?, router).into_future() => served?,
            interrupted = tokio::signal::ctrl_c() => interrupted?,
        }
        Ok(())
    })
}
