//! Fetches a file from a hub, through the proxy that the environment names.

use std::fmt;
use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

use crate::progress::Progress;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// A download fails after this long without a byte, however long it takes in all.
const STALL_TIMEOUT: Duration = Duration::from_secs(60);
/// In the order in which ureq tries them.
const PROXY_VARIABLES: [&str; 6] = ["ALL_PROXY", "all_proxy", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];
const MEGABYTE: u64 = 1_000_000;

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
    pub(super) fn join(&self, path: &str) -> Self {
        Self(format!("{}/{path}", self.0.trim_end_matches('/')))
    }

    /// The file's bytes, up to one more than the `length` that it should have. `name` labels the progress.
    pub(super) fn download(&self, name: &str, length: u64) -> Result<Vec<u8>> {
        check_proxy()?;
        self.read(name, length, STALL_TIMEOUT).with_context(|| self.to_string())
    }

    fn read(&self, name: &str, length: u64, stall_timeout: Duration) -> Result<Vec<u8>> {
        let has_host = |uri: &Uri| uri.scheme().is_some() && uri.host().is_some_and(|host| !host.is_empty());
        let uri = self.0.parse().ok().filter(has_host);
        let uri = uri.context("a hub is https://HOST, or https://USER:PASSWORD@HOST with both percent-encoded")?;
        let explain = |why: ureq::Error| match why {
            ureq::Error::Timeout(ureq::Timeout::PerRead) => {
                anyhow!("the download stalled: nothing came for {} seconds", stall_timeout.as_secs())
            }
            _ => why.into(),
        };
        let response = agent(stall_timeout).get(uri).call().map_err(explain)?;
        let mut body = response.into_body().into_reader().take(length + 1);
        let progress = Progress::new(&format!("{name} (MB)"), length.div_ceil(MEGABYTE));
        let mut bytes = Vec::with_capacity(length as usize);
        while (&mut body).take(MEGABYTE).read_to_end(&mut bytes).map_err(|why| explain(why.into()))? > 0 {
            progress.advance();
        }
        Ok(bytes)
    }
}

/// ureq passes over a proxy that it can't parse, and would then connect directly.
fn check_proxy() -> Result<()> {
    let named = |variable| Some((variable, std::env::var_os(variable).filter(|url| !url.is_empty())?));
    let Some((variable, url)) = PROXY_VARIABLES.into_iter().find_map(named) else { return Ok(()) };
    ensure!(
        url.to_str().is_some_and(|url| ureq::Proxy::new(url).is_ok()),
        "{variable} is not the URL of an http, https, socks4, socks4a, socks5 or socks5h proxy"
    );
    Ok(())
}

#[expect(
    deprecated,
    reason = "the file is public and checked by its hash, and `ring` builds in a fraction of the time"
)]
fn agent(stall_timeout: Duration) -> ureq::Agent {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_per_read(Some(stall_timeout));
    config.build().new_agent()
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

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
    }

    #[test]
    fn a_hub_that_goes_silent_fails_the_download() {
        for sent in ["", "HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\nwei"] {
            let hub = TcpListener::bind("127.0.0.1:0").unwrap();
            let url = SecretUrl(format!("http://{}/file", hub.local_addr().unwrap()));
            let download = std::thread::spawn(move || url.read("file", 7, Duration::from_millis(200)));
            let mut stream = hub.accept().unwrap().0;
            BufReader::new(&stream).lines().map(Result::unwrap).find(String::is_empty);
            stream.write_all(sent.as_bytes()).unwrap();
            let why = download.join().unwrap().unwrap_err().to_string();
            assert!(why.contains("stalled"), "{why}");
        }
    }
}
