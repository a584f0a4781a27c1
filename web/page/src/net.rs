//! Requests, which carry no cookies. An error is a sentence for the visitor.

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
    }
    let init = RequestInit::new();
    let headers = Headers::new().unwrap_throw();
    // A key that no header can hold is left out, and so refused.
    key::header(task.page(), url).inspect(|key| drop(headers.set("authorization", key)));
    init.set_headers(&headers);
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
        let silent = |_| no_answer(url);
        let response: Response = JsFuture::from(asked).await.map_err(silent)?.into();
        let body: Blob = JsFuture::from(response.blob().map_err(silent)?).await.map_err(silent)?.into();
        if response.ok() {
            return Ok(body);
        }
        let other =
            |_| format!("{} answered {}. Check that address, or try again later.", public(url), response.status());
        let Refusal { error } = json(&body).await.map_err(other)?;
        match response.status() {
            401 => return Err(key::ask(task.page(), url).unwrap_or(error)),
            429 => task.progress("Waiting for the server, which is busy", 0, 0),
            503 => task.progress("Waiting for the server to load its models", 0, 0),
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
        format!("The answer isn't what this release of Leeway reads ({why}). Check the address, and reload the page.")
    })
}

/// A browser doesn't tell a page why a request failed, so this lists the causes that are possible.
fn no_answer(url: &str) -> String {
    let origin = Url::new(url).map(|url| url.origin()).unwrap_or_default();
    let own = dom::window().origin();
    match origin {
        _ if origin == own => "The server didn't answer. Check the connection and that it is still running.".into(),
        _ if is_mixed(url) => mixed_content(url),
        _ => format!(
            "{} didn't answer. Check that it is running, that it allows requests from {own}, and that this page's \
             connect-src allows it.",
            public(url)
        ),
    }
}
