//! Gives each request an id, a line in the log and a count. Nothing that a caller sent is logged but that id.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderName, HeaderValue, Method, header};
use axum::middleware::Next;
use axum::response::Response;
use tracing::Instrument;

use super::App;

pub const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
/// As nginx logs a request whose caller went before its answer.
const GONE: u16 = 499;

/// Counts and logs when it is dropped, which is also how a caller's going shows.
struct Record {
    app: Arc<App>,
    id: String,
    method: Method,
    route: String,
    status: u16,
    began: Instant,
}

impl Drop for Record {
    fn drop(&mut self) {
        let Self { app, id, method, route, status, began } = &*self;
        let seconds = self.began.elapsed().as_secs_f64();
        app.metrics.count_request(route, *status, seconds);
        let is_routine =
            route.starts_with("/health") || ["/metrics", "files"].contains(&route.as_str()) && *status < 400;
        if !is_routine {
            let ms = (began.elapsed().as_secs_f64() * 1e4).round() / 10.0;
            tracing::info!(parent: None, request_id = id, %method, route, status, ms, "request");
        }
    }
}

pub async fn request(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let is_plain = |id: &&str| {
        (1..=64).contains(&id.len()) && id.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_.".contains(&it))
    };
    let given = request.headers().get(REQUEST_ID).and_then(|id| id.to_str().ok()).filter(is_plain);
    let mut record = Record {
        id: given.map_or_else(|| uuid::Uuid::new_v4().to_string(), str::to_owned),
        method: request.method().clone(),
        route: request.extensions().get::<MatchedPath>().map_or("files", MatchedPath::as_str).replace('*', ""),
        status: GONE,
        began: Instant::now(),
        app,
    };
    let mut response = next.run(request).instrument(tracing::info_span!("request", request_id = record.id)).await;
    record.status = response.status().as_u16();
    response.headers_mut().extend(HeaderValue::from_str(&record.id).map(|id| (REQUEST_ID, id)));
    if record.app.is_draining.load(Ordering::Relaxed) {
        response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    response
}
