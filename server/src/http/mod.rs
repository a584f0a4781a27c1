//! The page and the API. The server keeps no upload and no state between requests.

mod api;
mod error;
mod fitting;
mod guard;
mod plan;
mod queue;
mod request;

use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{Method, StatusCode, Uri, header};
use axum::middleware::from_fn_with_state;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use leeway_shared::profile::Profile;
use leeway_shared::robot::Robot;

use self::error::ApiError;
use self::queue::Queue;
use crate::engine::Engine;
use crate::model::choice::STATIC;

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
    /// A folder to serve the wasm bundle from, in place of the built-in one.
    bundle: Option<PathBuf>,
    /// Networks, plans and results files wait apart, so that a plan never sits behind a photo.
    networks: Queue,
    plans: Queue,
    fits: Queue,
}

/// Serves until Ctrl-C. The first model and the first robot are the defaults.
pub fn serve(
    listener: TcpListener,
    models: Vec<Served>,
    for_results: Option<(String, Profile)>,
    robots: Vec<(String, Robot)>,
    seed: u64,
    bundle: Option<PathBuf>,
) -> Result<()> {
    let on_loopback = listener.local_addr()?.ip().is_loopback();
    // A model that fell back to the CPU would share its cores out among all the workers.
    let callers = models.iter().map(|served| served.engine.detector.description().device.runtime.callers()).min();
    let app = Arc::new(App {
        models,
        for_results,
        robots,
        seed,
        bundle,
        fits: Queue::start(1)?,
        networks: Queue::start(callers.unwrap_or(1))?,
        plans: Queue::start(1)?,
    });
    let router = Router::new()
        .route("/v1/detect", post(api::detect))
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
        .fallback(static_file)
        .layer(DefaultBodyLimit::max(MOST_BYTES))
        .layer(from_fn_with_state(on_loopback, guard::refuse_foreign))
        .with_state(app);
    listener.set_nonblocking(true)?;
    tokio::runtime::Runtime::new()?.block_on(async {
        tokio::select! {
            served = axum::serve(tokio::net::TcpListener::from_std(listener)?, router).into_future() => served?,
            interrupted = tokio::signal::ctrl_c() => interrupted?,
        }
        Ok(())
    })
}

async fn static_file(State(app): State<Arc<App>>, method: Method, uri: Uri) -> Result<Response, ApiError> {
    let path = Some(uri.path().trim_start_matches('/')).filter(|path| !path.is_empty()).unwrap_or("index.html");
    let file = STATIC.get_file(path).filter(|_| matches!(method, Method::GET | Method::HEAD));
    let file =
        file.ok_or_else(|| ApiError::new(StatusCode::NOT_FOUND, format!("there is no {method} {}", uri.path())))?;
    let kind = mime_guess::from_path(path).first_or_octet_stream();
    let headers = [
        (header::CONTENT_TYPE, kind.as_ref()),
        (header::CACHE_CONTROL, "no-cache"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    Ok(match app.bundle.as_ref().zip(file.path().strip_prefix("leeway/pkg").ok()) {
        Some((folder, name)) => (headers, crate::files::read(&folder.join(name))?).into_response(),
        None => (headers, file.contents()).into_response(),
    })
}
