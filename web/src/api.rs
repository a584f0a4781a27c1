//! Requests to the server. An error is a sentence for the user.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, FormData, RequestInit, Response, UrlSearchParams};

const UNREACHABLE: &str = "The server didn't answer. Check that Leeway is still running, and try again.";

async fn settle<T: JsCast>(promise: Result<js_sys::Promise, JsValue>) -> Result<T, String> {
    let value = JsFuture::from(promise.map_err(|_| UNREACHABLE)?).await.map_err(|_| UNREACHABLE)?;
    Ok(value.unchecked_into())
}

async fn send(url: &str, init: &RequestInit) -> Result<Response, String> {
    #[derive(Deserialize)]
    struct Refusal {
        error: String,
    }
    let response: Response = settle(Ok(crate::dom::window().fetch_with_str_and_init(url, init))).await?;
    if response.ok() {
        return Ok(response);
    }
    let refusal = json::<Refusal>(&response).await;
    Err(refusal.map_or_else(|_| format!("The server answered {}.", response.status()), |refusal| refusal.error))
}

async fn json<T: DeserializeOwned>(response: &Response) -> Result<T, String> {
    let text: js_sys::JsString = settle(response.text()).await?;
    serde_json::from_str(&String::from(text)).map_err(|why| format!("The server's answer can't be read: {why}"))
}

pub async fn get<T: DeserializeOwned>(url: &str) -> Result<T, String> {
    json(&send(url, &RequestInit::new()).await?).await
}

pub async fn get_blob(url: &str) -> Result<Blob, String> {
    settle(send(url, &RequestInit::new()).await?.blob()).await
}

/// Posts multipart fields.
pub async fn post<T: DeserializeOwned>(url: &str, fields: &[(&str, &Blob)]) -> Result<T, String> {
    let (form, init) = (FormData::new().unwrap_throw(), RequestInit::new());
    fields.iter().for_each(|(name, blob)| form.append_with_blob(name, blob).unwrap_throw());
    init.set_method("POST");
    init.set_body(&form);
    json(&send(url, &init).await?).await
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
