//! Addresses: the API's, and what a browser allows or a snippet may show of one.

use wasm_bindgen::prelude::*;
use web_sys::{Url, UrlSearchParams};

use crate::dom::{self, Page};
use crate::snippet;

const NO_API: &str = "This demo has no server to send your pictures to, so it shows only its samples.";
const WRONG_API: &str = "This demo can't reach its server, so it shows only its samples.";

/// The address, ending in a slash, of the element's `api` or else the site's. Without one that works, what a visitor is
/// told.
pub fn api(page: &Page) -> Result<String, String> {
    checked_api(page).ok_or(NO_API)?.map_err(|_| WRONG_API.into())
}

/// Tells the page's developer what is wrong with that address, if anything is.
pub fn check_api(page: &Page) {
    checked_api(page).and_then(Result::err).inspect(|advice| dom::advise(advice));
}

fn checked_api(page: &Page) -> Option<Result<String, String>> {
    let given = page.address("api").or_else(|| page.site.api.as_ref().map(|api| page.url(api)))?;
    Some(match public(&given) {
        api if api.is_empty() => {
            Err("Leeway's api attribute must be an address, such as https://leeway.example.org.".into())
        }
        // Most browsers make an exception of the visitor's own machine.
        api if is_mixed(&api) && !is_loopback(&api) => Err(mixed_content(&api)),
        api => Ok(format!("{}/", api.trim_end_matches('/'))),
    })
}

/// Whether it is a plain `http:` address on an HTTPS page.
pub fn is_mixed(url: &str) -> bool {
    url.starts_with("http:") && dom::window().origin().starts_with("https:")
}

pub fn mixed_content(url: &str) -> String {
    format!(
        "This page is on HTTPS, so the browser blocks its requests to {}, which is not. Put that server behind HTTPS \
         and give its https: address, or open this page over http:.",
        public(url)
    )
}

fn host(url: &str) -> String {
    Url::new(url).map(|url| url.hostname()).unwrap_or_default()
}

/// Whether only this machine reaches it.
fn is_loopback(url: &str) -> bool {
    let host = host(url);
    ["localhost", "[::1]"].contains(&host.as_str()) || host.starts_with("127.")
}

/// Whether only this machine or its network does.
pub fn is_private(url: &str) -> bool {
    snippet::is_private_host(&host(url))
}

/// The address without the parts that can hold a key: its user, password, query and fragment. Empty if it isn't of the web.
pub fn public(url: &str) -> String {
    let on_web = Url::new(url).ok().filter(|url| url.protocol().starts_with("http"));
    on_web.map(|url| url.origin() + &url.pathname()).unwrap_or_default()
}

/// `path` with the parameters that have a value.
pub fn with_query(path: &str, parameters: &[(&str, String)]) -> String {
    let query = UrlSearchParams::new().unwrap_throw();
    parameters
        .iter()
        .filter(|(_, value)| !value.trim().is_empty())
        .for_each(|(name, value)| query.append(name, value.trim()));
    format!("{path}?{}", String::from(query.to_string()))
}
