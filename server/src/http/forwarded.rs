//! The signs that a request to a loopback address came through a proxy or a tunnel.

use std::net::IpAddr;

use axum::extract::Request;
use axum::http::uri::Authority;
use axum::http::{Version, header};

/// How the headers start that proxies, CDNs and tunnels add.
const PROXY_HEADERS: [&str; 16] = [
    "forwarded",
    "x-forwarded",
    "x-original-",
    "via",
    "cdn-loop",
    "x-real-ip",
    "client-ip",
    "x-client-ip",
    "x-cluster-client-ip",
    "true-client-ip",
    "fastly-client-ip",
    "fly-client-ip",
    "cf-connecting-ip",
    "cf-ray",
    "x-envoy-",
    "tailscale-",
];

/// Whether a host, with or without a port, can only be this machine.
pub fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']).to_lowercase();
        name == "localhost" || name.parse::<IpAddr>().is_ok_and(|address| address.to_canonical().is_loopback())
    })
}

/// What shows that a request to this `port` was forwarded, if anything does. Where a proxy `is_expected`, weaker signs
/// count too.
pub fn sign(request: &Request, port: u16, is_expected: bool) -> Option<String> {
    let headers = request.headers();
    if let Some(name) = headers.keys().find(|name| PROXY_HEADERS.iter().any(|start| name.as_str().starts_with(start))) {
        return Some(format!("its {name} header"));
    }
    let is_own_port = |host: &str| host.parse::<Authority>().is_ok_and(|host| host.port_u16().unwrap_or(80) == port);
    let is_direct = |host: &str| is_loopback(host) && (!is_expected || is_own_port(host));
    if headers.get(header::HOST).is_some_and(|host| !host.to_str().is_ok_and(is_direct)) {
        return Some("its Host header".into());
    }
    // A bare `proxy_pass` of nginx adds no header and rewrites Host, but sends HTTP/1.0 with `Connection: close`.
    let closes = headers.get(header::CONNECTION).is_some_and(|value| value == "close");
    (request.version() == Version::HTTP_10 && (closes || is_expected)).then(|| "its use of HTTP/1.0".into())
}
