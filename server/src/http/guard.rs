//! Who may call: those with the key or, if there is none, this machine alone; and no other site's page by way of a
//! visitor's browser.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, Method, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::Response;
use sha2::{Digest as _, Sha256};
use subtle::ConstantTimeEq;
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::error::ApiError;
use super::forwarded::is_loopback;
use super::{App, forwarded};

/// The flags that say who may call.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Access")]
pub struct Access {
    /// Callers must send this, as `Authorization: Bearer KEY`. Other users of a machine can read a flag: use the variable
    #[arg(long, value_name = "KEY", value_parser = key, hide_env_values = true)]
    api_key: Option<Digest>,
    /// With no key, answer other machines too, directly or through a proxy. Anyone who reaches it can use it
    #[arg(long, value_parser = clap::builder::BoolishValueParser::new())]
    public: bool,
    /// A site whose pages may use the API, such as https://example.org, or * for all. Repeat it for more
    #[arg(long, value_name = "ORIGIN", value_parser = origin, value_delimiter = ',')]
    allow_origin: Vec<String>,
}

impl Access {
    /// Whether only this machine may call.
    fn is_private(&self) -> bool {
        !self.public && self.api_key.is_none()
    }

    /// Whether a site on another machine is allowed, which is how a server behind a proxy is set up.
    fn expects_proxy(&self) -> bool {
        self.allow_origin.iter().any(|origin| origin.split_once("://").is_none_or(|(_, host)| !is_loopback(host)))
    }
}

pub struct Guard {
    access: Access,
    on_loopback: bool,
    port: u16,
}

/// Keys are compared by their SHA-256, so that not even their length shows in the time that it takes.
#[derive(Clone)]
struct Digest([u8; 32]);

impl std::fmt::Debug for Digest {
    /// A short key can be guessed from its hash.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("***")
    }
}

/// A secret's file often ends in a newline, which no header can hold.
fn key(text: &str) -> Result<Digest, &'static str> {
    Some(text.trim()).filter(|key| !key.is_empty()).map(|key| Digest(Sha256::digest(key).into())).ok_or("it is empty")
}

/// `*`, or an origin as a browser writes it.
fn origin(text: &str) -> Result<String, &'static str> {
    let address = text.to_lowercase().parse::<Uri>().ok();
    let plain = address.filter(|it| it.path() == "/" && !text.contains(['@', '?', '#', '*'])).and_then(|address| {
        let usual_port = [("http", ":80"), ("https", ":443")].into_iter().find(|it| Some(it.0) == address.scheme_str());
        let (scheme, port) = usual_port?;
        let site = address.authority()?.as_str();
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
    /// Refuses to stand unguarded where other machines can reach it, unless that was asked for.
    pub fn new(access: Access, address: SocketAddr) -> anyhow::Result<Self> {
        let on_loopback = address.ip().to_canonical().is_loopback();
        anyhow::ensure!(
            on_loopback || !access.is_private(),
            "other machines can reach {address}; set --api-key (LEEWAY_API_KEY), or add --public if anyone may use it"
        );
        if access.is_private() && access.expects_proxy() {
            tracing::warn!("with neither --api-key nor --public, requests that a proxy forwards are refused");
        }
        Ok(Self { access, on_loopback, port: address.port() })
    }

    pub fn has_key(&self) -> bool {
        self.access.api_key.is_some()
    }

    /// Refuses a caller without the key. A server that has none, and isn't public, refuses what a proxy forwards.
    pub fn check_caller(&self, request: &Request) -> Result<(), ApiError> {
        if self.access.is_private()
            && let Some(sign) = forwarded::sign(request, self.port, self.access.expects_proxy())
        {
            let advice = format!(
                "this request came through a proxy, as {sign} shows; start the server with --api-key (LEEWAY_API_KEY), \
                 or with --public if anyone may use it"
            );
            return Err(ApiError::new(StatusCode::FORBIDDEN, "forwarded_request", advice));
        }
        self.check_key(request.headers())
    }

    fn check_key(&self, headers: &HeaderMap) -> Result<(), ApiError> {
        let Some(own) = &self.access.api_key else { return Ok(()) };
        let sent =
            headers.get(header::AUTHORIZATION).and_then(|value| str::from_utf8(value.as_bytes()).ok()?.split_once(' '));
        let sent =
            sent.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).and_then(|(_, text)| key(text).ok());
        if sent.is_some_and(|sent| sent.0.ct_eq(&own.0).into()) {
            return Ok(());
        }
        Err(ApiError::new(
            StatusCode::UNAUTHORIZED,
            "api_key_needed",
            "this server needs its API key, as `Authorization: Bearer KEY`",
        ))
    }

    /// Refuses an `Origin` that is neither this server's nor allowed.
    pub fn check_origin(&self, headers: &HeaderMap) -> Result<(), ApiError> {
        let Some(origin) = value(headers, header::ORIGIN) else { return Ok(()) };
        let is_own =
            origin.split_once("://").is_some_and(|(_, site)| Some(site.into()) == value(headers, header::HOST));
        if is_own || self.access.allow_origin.iter().any(|allowed| allowed == "*" || *allowed == origin) {
            return Ok(());
        }
        let advice = format!("pages of other origins may not use this server; start it with --allow-origin {origin}");
        Err(ApiError::new(StatusCode::FORBIDDEN, "foreign_origin", advice))
    }
}

/// Lets a page read the answers. It goes inside [`refuse_foreign_origin`], and so only meets origins that are allowed.
pub fn cors() -> CorsLayer {
    CorsLayer::new()
        .allow_origin(AllowOrigin::mirror_request())
        .allow_methods([Method::GET, Method::POST])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([header::RETRY_AFTER, super::routes::WARNING, super::watch::REQUEST_ID])
}

pub async fn require_access(State(app): State<Arc<App>>, request: Request, next: Next) -> Result<Response, ApiError> {
    app.guard.check_caller(&request)?;
    Ok(next.run(request).await)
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
    let is_known = |host: &str| {
        is_loopback(host) || app.guard.access.allow_origin.iter().any(|it| it.ends_with(&format!("://{host}")))
    };
    if app.guard.on_loopback && !value(request.headers(), header::HOST).as_deref().is_none_or(is_known) {
        let advice = "this server answers only as localhost or a loopback address; behind a proxy, give --allow-origin its origin, and --api-key or --public";
        return Err(ApiError::new(StatusCode::FORBIDDEN, "foreign_host", advice));
    }
    Ok(next.run(request).await)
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
