//! Keeps other sites' pages from using the server through a visitor's browser.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, Method, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::Response;
use tower_http::cors::{AllowOrigin, CorsLayer};

use super::App;
use super::error::ApiError;

/// Who may call.
pub struct Guard {
    /// Whether the server listens on loopback alone.
    pub on_loopback: bool,
    /// The other sites that may, as [`origin`] gives them.
    pub origins: Vec<String>,
}

/// `*`, or an origin as a browser writes it.
pub fn origin(text: &str) -> Result<String, &'static str> {
    let address = text.to_lowercase().parse::<Uri>().ok();
    let plain = address.filter(|it| it.path() == "/" && !text.contains(['@', '?', '#', '*'])).and_then(|address| {
        let usual_port = [("http", ":80"), ("https", ":443")].into_iter().find(|it| Some(it.0) == address.scheme_str());
        let ((scheme, port), site) = (usual_port?, address.authority()?.as_str());
        Some(format!("{scheme}://{}", site.strip_suffix(port).unwrap_or(site)))
    });
    plain
        .or((text == "*").then(|| text.into()))
        .ok_or("it takes * or an origin with no path, such as https://example.org")
}

fn value(headers: &HeaderMap, name: HeaderName) -> Option<String> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default().to_lowercase())
}

impl Guard {
    /// Refuses an `Origin` that is neither this server's nor allowed.
    pub fn check_origin(&self, headers: &HeaderMap) -> Result<(), ApiError> {
        let Some(origin) = value(headers, header::ORIGIN) else { return Ok(()) };
        let is_own =
            origin.split_once("://").is_some_and(|(_, site)| Some(site.into()) == value(headers, header::HOST));
        if is_own || self.origins.iter().any(|allowed| allowed == "*" || *allowed == origin) {
            return Ok(());
        }
        let advice = format!("pages of other origins may not use this server; start it with --allow-origin {origin}");
        Err(ApiError::new(StatusCode::FORBIDDEN, advice))
    }
}

/// Lets a page read the answers. It goes inside [`refuse_foreign_origin`], and so only meets origins that are allowed.
pub fn cors() -> CorsLayer {
    CorsLayer::new()
        .allow_origin(AllowOrigin::mirror_request())
        .allow_methods([Method::GET, Method::POST])
        .allow_headers([header::CONTENT_TYPE])
        .expose_headers([header::RETRY_AFTER, HeaderName::from_static("leeway-warning")])
}

pub async fn refuse_foreign_origin(
    State(app): State<Arc<App>>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    app.guard.check_origin(request.headers())?;
    Ok(next.run(request).await)
}

/// On loopback, a foreign `Host` is how a site that has pointed its own name at this machine arrives. An allowed
/// origin's name passes, which is how a proxy does.
pub async fn refuse_foreign_host(
    State(app): State<Arc<App>>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let is_known =
        |host: &str| is_loopback(host) || app.guard.origins.iter().any(|it| it.ends_with(&format!("://{host}")));
    if app.guard.on_loopback && !value(request.headers(), header::HOST).as_deref().is_none_or(is_known) {
        let advice =
            "this server answers only as localhost or a loopback address; give --allow-origin a proxy's origin";
        return Err(ApiError::new(StatusCode::FORBIDDEN, advice));
    }
    Ok(next.run(request).await)
}

fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name == "localhost" || name.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    })
}

#[cfg(test)]
mod tests {
    use super::origin;

    #[test]
    fn an_origin_is_written_as_browsers_send_it() {
        for (given, sent) in [
            ("HTTPS://Example.org:443/", "https://example.org"),
            ("http://[::1]:5173", "http://[::1]:5173"),
            ("*", "*"),
        ] {
            assert_eq!(origin(given).as_deref(), Ok(sent));
        }
        for wrong in ["example.org", "https://example.org/project", "https://*.example.org", "null", "ftp://a", ""] {
            assert!(origin(wrong).is_err(), "{wrong}");
        }
    }
}
