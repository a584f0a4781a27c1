//! The addresses and the token of a hub, which no message shows whole.

use std::fmt;

use anyhow::{Context, Result};
use ureq::http::{HeaderValue, Uri};

/// A URL that may hold a user and a password, which neither `Display` nor `Debug` shows.
#[derive(Clone)]
pub struct SecretUrl(String);

impl From<String> for SecretUrl {
    fn from(url: String) -> Self {
        Self(url)
    }
}

impl fmt::Display for SecretUrl {
    /// It isn't parsed, since a URL that an unescaped password has broken must hide that password too.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((secret, rest)) = self.0.rsplit_once('@') else { return f.write_str(&self.0) };
        let scheme = ["https://", "http://"].into_iter().find(|scheme| secret.starts_with(scheme));
        write!(f, "{}***@{rest}", scheme.unwrap_or_default())
    }
}

impl fmt::Debug for SecretUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl SecretUrl {
    /// The URL of a path below this one.
    pub(crate) fn join(&self, path: &str) -> Self {
        Self(format!("{}/{path}", self.0.trim_end_matches('/')))
    }

    pub(super) fn parse(&self) -> Result<Uri> {
        absolute(&self.0).context("a hub is https://HOST, or https://USER:PASSWORD@HOST with both percent-encoded")
    }
}

/// A hub's access token, which `Debug` doesn't show.
#[derive(Clone, Debug)]
pub struct Token(pub(super) HeaderValue);

impl Token {
    /// `None` if the text is blank, or isn't one that a header can hold.
    pub fn new(text: &str) -> Option<Self> {
        let text = Some(text.trim()).filter(|text| !text.is_empty())?;
        let mut header = HeaderValue::from_str(&format!("Bearer {text}")).ok()?;
        header.set_sensitive(true);
        Some(Self(header))
    }
}

fn absolute(url: &str) -> Option<Uri> {
    let has_host = |uri: &Uri| uri.scheme().is_some() && uri.host().is_some_and(|host| !host.is_empty());
    url.parse().ok().filter(has_host)
}

/// Where a redirect from `base` leads. A server resolves any dots in the path.
pub(super) fn redirected(base: &Uri, location: &str) -> Option<Uri> {
    let scheme = base.scheme()?;
    let authority = base.authority()?;
    let folder = base.path().rsplit_once('/')?.0;
    match location {
        _ if location.starts_with("//") => absolute(&format!("{scheme}:{location}")),
        _ if location.starts_with('/') => absolute(&format!("{scheme}://{authority}{location}")),
        _ => absolute(location).or_else(|| absolute(&format!("{scheme}://{authority}{folder}/{location}"))),
    }
}

/// Whether a request for `uri` may carry the token of `hub`. It goes to that scheme, host and port alone, never in the
/// clear to another machine, and never in place of a user and password.
pub(super) fn takes_token(hub: &Uri, uri: &Uri) -> bool {
    let host = hub.host().unwrap_or_default().trim_matches(['[', ']']);
    let is_local = host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|address| address.is_loopback());
    let has_user = hub.authority().is_some_and(|authority| authority.as_str().contains('@'));
    let is_hub = uri.scheme() == hub.scheme() && uri.authority() == hub.authority();
    is_hub && !has_user && (is_local || hub.scheme_str() == Some("https"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_form_of_a_url_shows_its_user_or_password() {
        for (url, shown) in [
            ("https://me:s3cret@hub.test/a", "https://***@hub.test/a"),
            ("http://token@hub.test", "http://***@hub.test"),
            ("https://me:s/3@c#r://et@hub.test", "https://***@hub.test"),
            ("me:s3cret@hub.test", "***@hub.test"),
            ("https://hub.test", "https://hub.test"),
        ] {
            let url = SecretUrl::from(url.to_owned());
            assert_eq!([format!("{url}"), format!("{url:?}")], [shown; 2]);
        }
        assert!(!format!("{:?}", Token::new("s3cret").unwrap()).contains("s3cret"));
    }

    #[test]
    fn a_token_follows_no_redirect_to_another_scheme_host_or_port() {
        let hub: Uri = "https://hub.test/a/b?c".parse().unwrap();
        for (location, leads_to, has_token) in [
            ("/d?e", "https://hub.test/d?e", true),
            ("d", "https://hub.test/a/d", true),
            ("https://hub.test/d", "https://hub.test/d", true),
            ("//cdn.hub.test/d", "https://cdn.hub.test/d", false),
            ("https://hub.test:8443/d", "https://hub.test:8443/d", false),
            ("https://hub.test@cdn.test/d", "https://hub.test@cdn.test/d", false),
            ("http://hub.test/d", "http://hub.test/d", false),
        ] {
            let uri = redirected(&hub, location).unwrap();
            assert_eq!((uri.to_string().as_str(), takes_token(&hub, &uri)), (leads_to, has_token));
        }
        let takes = |url: &str| takes_token(&url.parse().unwrap(), &url.parse().unwrap());
        assert_eq!(["http://[::1]:8/", "http://hub.test/", "https://me:pw@hub.test/"].map(takes), [true, false, false]);
    }
}
