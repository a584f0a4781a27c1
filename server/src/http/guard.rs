//! Keeps other sites' pages from using the server through a visitor's browser.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;

use super::error::ApiError;

/// Refuses an `Origin` that isn't this server's. On loopback it also refuses a foreign `Host`, which is how a site
/// that has pointed its own name at this machine arrives.
pub async fn refuse_foreign(
    State(on_loopback): State<bool>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let [host, origin] = [header::HOST, header::ORIGIN]
        .map(|name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default().to_lowercase()));
    if on_loopback && !host.as_deref().is_none_or(is_loopback) {
        return Err(ApiError::new(
            StatusCode::FORBIDDEN,
            "this server answers only as localhost or a loopback address",
        ));
    }
    if origin.is_some_and(|origin| origin.split_once("://").is_none_or(|(_, site)| Some(site) != host.as_deref())) {
        return Err(ApiError::new(StatusCode::FORBIDDEN, "pages of other origins may not use this server"));
    }
    Ok(next.run(request).await)
}

fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name == "localhost" || name.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    })
}
