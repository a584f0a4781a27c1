//! The page and the API. The server keeps no upload, and only a warning of drift depends on earlier requests.

mod body;
mod call;
mod connections;
mod error;
mod forwarded;
mod guard;
mod loaded;
mod metrics;
mod openapi;
mod page;
mod query;
mod queue;
mod routes;
mod watch;

use std::io::Write;
use std::net::TcpListener;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use axum::Router;
use axum::http::{Method, StatusCode, Uri};
use axum::middleware::from_fn_with_state;
use axum::response::IntoResponse;
use tower_http::catch_panic::CatchPanicLayer;

use self::body::Bodies;
pub use self::body::Limits;
use self::error::ApiError;
pub use self::guard::Access;
use self::guard::Guard;
pub use self::loaded::{Loaded, Served};
use self::metrics::Metrics;
pub use self::page::PageFiles;
pub use self::query::options as query_options;
use self::queue::Queues;

struct App {
    guard: Guard,
    bodies: Bodies,
    page: PageFiles,
    metrics: Metrics,
    /// Set once the models have loaded.
    ready: OnceLock<Ready>,
    is_draining: AtomicBool,
}

struct Ready {
    loaded: Loaded,
    queues: Queues,
}

impl App {
    fn ready(&self) -> Result<&Ready, ApiError> {
        let loading = || {
            ApiError::new(
                StatusCode::SERVICE_UNAVAILABLE,
                "models_loading",
                "the models are loading, which takes a download at the first start; try again shortly",
            )
        };
        self.ready.get().ok_or_else(loading)
    }
}

/// Serves the page at once, and the API once `load` has returned, until SIGTERM or Ctrl-C.
pub fn serve(
    listener: TcpListener,
    access: Access,
    limits: Limits,
    page: PageFiles,
    load: impl FnOnce() -> Result<Loaded> + Send + 'static,
) -> Result<()> {
    let address = listener.local_addr()?;
    let app = Arc::new(App {
        guard: Guard::new(access, address)?,
        bodies: Bodies::new(limits),
        page,
        metrics: Metrics::new(),
        ready: OnceLock::new(),
        is_draining: AtomicBool::new(false),
    });
    tracing::info!(%address, "the page is at http://{address}, and the models are loading");
    let runtime = tokio::runtime::Runtime::new()?;
    let loading = async {
        let loaded = tokio::task::spawn_blocking(load).await.context("the models failed to load")??;
        let queues = Queues::start(loaded.callers(), limits.max_waiting.into())?;
        app.ready.get_or_init(|| Ready { loaded, queues });
        tokio::spawn(page::prepare(app.clone()));
        // The server is of use whether or not anyone reads this.
        writeln!(std::io::stdout(), "Leeway is at http://{address}").ok();
        std::future::pending().await
    };
    let outcome = runtime.block_on(async {
        tokio::select! {
            served = connections::serve(listener, router(&app), &app, limits) => served,
            failed = loading => failed,
        }
    });
    // A download that is under way needn't finish.
    runtime.shutdown_background();
    outcome
}

/// Each layer wraps all that stands above it.
fn router(app: &Arc<App>) -> Router {
    let (api, document) = routes::all(app);
    api.route_layer(from_fn_with_state(app.clone(), guard::require_access))
        .merge(routes::health())
        .method_not_allowed_fallback(async |method: Method, uri: Uri| {
            ApiError::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "wrong_method",
                format!("{} doesn't take {method}", uri.path()),
            )
        })
        .layer(guard::cors())
        .layer(from_fn_with_state(app.clone(), guard::refuse_foreign_origin))
        .merge(page::results(app))
        .merge(openapi::pages(&document))
        .fallback(page::open_files())
        .layer(from_fn_with_state(app.clone(), guard::refuse_foreign_host))
        .layer(CatchPanicLayer::custom(|_| ApiError::panicked().into_response()))
        .layer(from_fn_with_state(app.clone(), watch::request))
        .with_state(app.clone())
}
