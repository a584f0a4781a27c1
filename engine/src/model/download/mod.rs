//! Fetches a file from a hub, through the proxy that the environment names. A try that fails is made again, from the
//! byte that the last one reached.

mod partial;
mod retry;
mod url;

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use ureq::http::{Response, StatusCode, Uri, header};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

pub(super) use self::partial::Partial;
pub use self::retry::Patience;
use self::retry::{Failure, MAX_FRUITLESS_TRIES, MAX_PAUSE};
pub use self::url::{SecretUrl, Token};
use super::error::ModelError;
use crate::progress::Progress;

const MAX_REDIRECTS: usize = 10;
/// In the order in which ureq tries them.
const PROXY_VARIABLES: [&str; 6] = ["ALL_PROXY", "all_proxy", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];
pub(super) const MEGABYTE: u64 = 1_000_000;
const READ_BYTES: usize = 64 << 10;

/// One file on a hub.
pub(super) struct Download<'a> {
    pub url: SecretUrl,
    /// What the progress and the log call it.
    pub name: &'a str,
    /// How long it should be.
    pub length: u64,
    pub token: Option<&'a Token>,
    pub patience: Patience,
}

impl Download<'_> {
    /// Fetches what `partial` lacks.
    pub fn complete(&mut self, partial: &mut Partial) -> Result<()> {
        check_proxy()?;
        let uri = self.url.parse().with_context(|| self.url.to_string())?;
        let mut patience = self.patience;
        let mut fruitless_tries = 0;
        // A hub that ignores `Range` starts again each time, and only getting further than ever is progress.
        let mut furthest = partial.length();
        while partial.length() < self.length {
            let (cause, asked_pause) = match self.try_once(&agent(patience.silence), &uri, partial) {
                Ok(()) => continue,
                Err(Failure::Permanent(cause)) if cause.is::<ModelError>() => return Err(cause),
                Err(Failure::Permanent(cause)) => return Err(cause.context(self.url.to_string())),
                Err(Failure::Transient(cause, pause)) => (cause, pause),
            };
            let is_fruitless = partial.length() <= furthest;
            furthest = furthest.max(partial.length());
            fruitless_tries = if is_fruitless { fruitless_tries + 1 } else { 0 };
            patience = if is_fruitless { patience } else { self.patience };
            let url = &self.url;
            ensure!(fruitless_tries < MAX_FRUITLESS_TRIES, "{url}: {cause:#}, at the last of {fruitless_tries} tries");
            ensure!(asked_pause <= MAX_PAUSE, "{url}: {cause:#}, and asks to wait {} s", asked_pause.as_secs());
            let pause = patience.pause.max(asked_pause);
            tracing::warn!("{}: {cause:#}; trying again in {:.1} s", self.name, pause.as_secs_f32());
            std::thread::sleep(pause);
            patience = if is_fruitless { patience.doubled() } else { patience };
        }
        Ok(())
    }

    fn try_once(&mut self, agent: &Agent, uri: &Uri, partial: &mut Partial) -> Result<(), Failure> {
        let response = self.request(agent, uri, partial.length())?;
        let (start, length) = match response.status() {
            StatusCode::OK => (0, response.body().content_length()),
            StatusCode::PARTIAL_CONTENT => content_range(&response).unwrap_or((u64::MAX, None)),
            StatusCode::RANGE_NOT_SATISFIABLE => (u64::MAX, None),
            status => return Err(Failure::of_status(status, response.headers())),
        };
        if let Some(found) = length.filter(|&found| found != self.length) {
            let cause = ModelError::WeightsLength { found, expected: self.length }.into();
            return Err(Failure::Permanent(ModelError::WrongDownload { url: self.url.clone(), cause }.into()));
        }
        if start > partial.length() {
            partial.truncate(0).map_err(not_kept)?;
            return Err(Failure::transient(anyhow!("the hub can't go on from where the download stopped")));
        }
        partial.truncate(start).map_err(not_kept)?;
        self.receive(response.into_body(), partial)?;
        match partial.length() < self.length {
            true => Err(Failure::transient(anyhow!("the download was cut off"))),
            false => Ok(()),
        }
    }

    /// Asks for the bytes from `start` on. It follows redirects itself, since ureq would either drop the token on the hub
    /// or pass it to the host's other ports.
    fn request(&mut self, agent: &Agent, hub: &Uri, start: u64) -> Result<Response<Body>, Failure> {
        let mut uri = hub.clone();
        for _ in 0..=MAX_REDIRECTS {
            let mut request = agent.get(&uri);
            if start > 0 {
                request = request.header(header::RANGE, format!("bytes={start}-"));
            }
            let token = self.token.filter(|_| url::takes_token(hub, &uri));
            if let Some(Token(token)) = token {
                request = request.header(header::AUTHORIZATION, token);
            }
            let response = request.call().map_err(Failure::of_request)?;
            let location = response.headers().get(header::LOCATION).and_then(|location| location.to_str().ok());
            if let Some(location) = location.filter(|_| response.status().is_redirection()) {
                let broken = || Failure::Permanent(anyhow!("the hub redirects to what is no URL"));
                uri = url::redirected(&uri, location).ok_or_else(broken)?;
            } else if response.status() == StatusCode::UNAUTHORIZED && token.is_some() {
                tracing::warn!("the hub refuses HF_TOKEN; going on without it, since the weights are public");
                self.token = None;
            } else {
                return Ok(response);
            }
        }
        Err(Failure::Permanent(anyhow!("the hub redirects more than {MAX_REDIRECTS} times")))
    }

    /// Appends a body, up to one byte more than the file should have.
    fn receive(&self, body: Body, partial: &mut Partial) -> Result<(), Failure> {
        let start = partial.length();
        let mut body = body.into_reader().take(self.length - start + 1);
        let progress = Progress::new(&format!("{} (MB)", self.name), (self.length - start).div_ceil(MEGABYTE));
        let mut buffer = vec![0; READ_BYTES];
        loop {
            let count = body.read(&mut buffer).map_err(Failure::of_body)?;
            if count == 0 {
                return Ok(());
            }
            let megabytes = (partial.length() - start) / MEGABYTE;
            partial.append(&buffer[..count]).map_err(not_kept)?;
            if (partial.length() - start) / MEGABYTE > megabytes {
                progress.advance();
            }
        }
    }
}

fn not_kept(why: std::io::Error) -> Failure {
    Failure::Permanent(ModelError::WeightsNotCached { cause: why.into() }.into())
}

/// The first byte and the whole file's length, from `Content-Range: bytes FIRST-LAST/LENGTH`.
fn content_range(response: &Response<Body>) -> Option<(u64, Option<u64>)> {
    let range = response.headers().get(header::CONTENT_RANGE)?.to_str().ok()?;
    let (first, rest) = range.strip_prefix("bytes ")?.split_once('-')?;
    Some((first.parse().ok()?, rest.split_once('/')?.1.parse().ok()))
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

/// It gives up on any step after this much `silence`, however long the download takes in all.
#[expect(
    deprecated,
    reason = "the file is public and checked by its hash, and `ring` builds in a fraction of the time"
)]
fn agent(silence: Duration) -> Agent {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_resolve(Some(silence))
        .timeout_connect(Some(silence))
        .timeout_per_read(Some(silence));
    config.build().new_agent()
}
