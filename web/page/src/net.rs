//! Requests, which carry no cookies. An error is a sentence for the visitor, and what the page's developer can do about
//! it goes to the console.

use leeway_report::site::PAGE_WORDING;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, FormData, Headers, RequestCredentials, RequestInit, Response, Url};

use crate::address::{is_mixed, mixed_content, public};
use crate::blob::text_of;
use crate::status::Task;
use crate::{dom, key};

/// How long a server that is loading or full is given.
const RETRY_MS: i32 = 2000;

/// Gets an address or, with `fields`, posts them to it.
pub async fn fetch(task: &Task, url: &str, fields: &[(&str, &Blob)]) -> Result<Blob, String> {
    #[derive(Deserialize)]
    struct Refusal {
        error: String,
        #[serde(default)]
        code: String,
    }
    let init = RequestInit::new();
    let headers = Headers::new().unwrap_throw();
    // A key that no header can hold is left out, and so refused.
    key::header(task.page(), url).inspect(|key| drop(headers.set("authorization", key)));
    headers.set("accept", PAGE_WORDING).unwrap_throw();
    init.set_headers(&headers);
    // A site may have been exported again, under the same names.
    js_sys::Reflect::set(&init, &"cache".into(), &"no-cache".into()).unwrap_throw();
    init.set_credentials(RequestCredentials::Omit);
    init.set_signal(Some(&task.signal));
    if !fields.is_empty() {
        let form = FormData::new().unwrap_throw();
        fields.iter().for_each(|(name, blob)| form.append_with_blob(name, blob).unwrap_throw());
        init.set_method("POST");
        init.set_body(&form);
    }
    loop {
        let asked = dom::window().fetch_with_str_and_init(url, &init);
        let silent = |_| no_answer(task, url);
        let response: Response = JsFuture::from(asked).await.map_err(silent)?.into();
        let body: Blob = JsFuture::from(response.blob().map_err(silent)?).await.map_err(silent)?.into();
        if response.ok() {
            return Ok(body);
        }
        let other = |_| {
            format!("{} can't be fetched (error {}). Reload the page, or try later.", public(url), response.status())
        };
        let Refusal { error, code } = json(&body).await.map_err(other)?;
        match response.status() {
            401 => return Err(key::ask(task.page(), url).unwrap_or(error)),
            429 => task.progress("Waiting for the server, which is busy", 0, 0),
            503 => task.progress("Waiting for the server to load its models", 0, 0),
            403 => return Err(advised(&error, "The demo's server isn't open to this page.")),
            404 if code == "not_loaded" => return Err(advised(&error, "The demo's server lacks the model for this.")),
            400 | 413 | 422 => return Err(task.refusal(error)),
            _ => return Err(error),
        }
        dom::pause(RETRY_MS).await;
    }
}

pub async fn json<T: DeserializeOwned>(body: &Blob) -> Result<T, String> {
    parse(&text_of(body).await?)
}

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_str(text).map_err(|why| {
        let advice = format!("An answer isn't what this release of Leeway reads: {why}");
        advised(&advice, "The answer can't be read. Reload the page.")
    })
}

/// Gives the visitor's sentence, once the console has the developer's.
pub fn advised(advice: &str, sentence: &str) -> String {
    dom::advise(advice);
    sentence.into()
}

/// A browser doesn't tell a page why a request failed, so the advice lists the causes that are possible.
fn no_answer(task: &Task, url: &str) -> String {
    let origin = Url::new(url).map(|url| url.origin()).unwrap_or_default();
    let own = dom::window().origin();
    match origin {
        _ if task.is_over() || origin == own => {}
        _ if is_mixed(url) => dom::advise(&mixed_content(url)),
        _ => dom::advise(&format!(
            "{} didn't answer. Check that it is running, that it allows requests from {own}, and that this page's \
             connect-src allows it.",
            public(url)
        )),
    }
    format!("{origin} didn't answer. Check your connection, and try again.")
}
