//! The files that a view reads, and those that a visitor saves.

use js_sys::{Array, Uint8Array};
use leeway_report::site::Sample;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, BlobPropertyBag, File, HtmlCanvasElement, HtmlElement, Url};

use crate::dom::{Page, set};
use crate::status::Task;
use crate::{dom, net};

/// A browser may read a download's blob for a while after the click.
const SAVING_MS: i32 = 60_000;

#[derive(Clone, PartialEq)]
pub enum Source {
    Address(String),
    /// The visitor's own.
    File(File),
}

impl Source {
    pub async fn blob(&self, task: &Task) -> Result<Blob, String> {
        match self {
            Self::Address(url) => net::fetch(task, url, &[]).await,
            Self::File(file) => Ok(file.clone().into()),
        }
    }

    pub async fn text(&self, task: &Task) -> Result<String, String> {
        text_of(&self.blob(task).await?).await
    }

    pub fn name(&self) -> String {
        match self {
            Self::Address(url) => {
                let path = net::public(url);
                let last = path.rsplit('/').next().filter(|last| !last.is_empty()).unwrap_or("file");
                js_sys::decode_uri_component(last).map_or_else(|_| last.into(), String::from)
            }
            Self::File(file) => file.name(),
        }
    }

    pub fn address(&self) -> Option<&str> {
        if let Self::Address(url) = self { Some(url) } else { None }
    }

    /// Its place among these samples, whose addresses `path` gives.
    pub fn among(&self, page: &Page, samples: &[Sample], path: fn(&Sample) -> Option<&String>) -> Option<usize> {
        let address = self.address()?;
        samples.iter().position(|sample| path(sample).is_some_and(|path| page.url(path) == address))
    }
}

pub fn is_json(file: &File) -> bool {
    file.name().to_ascii_lowercase().ends_with(".json")
}

#[wasm_bindgen(raw_module = "../text.js")]
extern "C" {
    #[wasm_bindgen(catch)]
    fn decode(bytes: &Uint8Array, name: &str) -> Result<String, js_sys::Error>;
}

async fn bytes_of(file: &Blob) -> Result<Uint8Array, String> {
    let advice = "The file can't be read: it may be a folder, or have changed or moved. Choose it again.";
    JsFuture::from(file.array_buffer()).await.map(|buffer| Uint8Array::new(&buffer)).map_err(|_| advice.into())
}

/// A file as text, by its byte-order mark or else as UTF-8. An error names the first line that isn't.
pub async fn text_of(file: &Blob) -> Result<String, String> {
    let name = file.dyn_ref::<File>().map_or_else(|| "The file".into(), File::name);
    decode(&bytes_of(file).await?, &name).map_err(|why| why.message().into())
}

/// The visible ASCII among a file's first bytes.
pub async fn start_of(file: &Blob) -> String {
    let start = bytes_of(&file.slice_with_i32_and_i32(0, 200).unwrap_throw()).await.map(|bytes| bytes.to_vec());
    start.unwrap_or_default().into_iter().filter(u8::is_ascii_graphic).map(char::from).collect()
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_throw()
}

pub fn save(name: &str, file: &Blob) {
    let (link, url) = (dom::create::<HtmlElement>("a"), Url::create_object_url_with_blob(file).unwrap_throw());
    set(&link, "href", &url);
    set(&link, "download", name);
    link.click();
    let free = Closure::once_into_js(move || drop(Url::revoke_object_url(&url)));
    drop(dom::window().set_timeout_with_callback_and_timeout_and_arguments_0(free.unchecked_ref(), SAVING_MS));
}

pub fn save_json(name: &str, text: &str) {
    let kind = BlobPropertyBag::new();
    kind.set_type("application/json");
    save(name, &Blob::new_with_str_sequence_and_options(&Array::of1(&text.into()), &kind).unwrap_throw());
}

pub fn save_png(name: String, canvas: &HtmlCanvasElement) {
    canvas.to_blob(Closure::once_into_js(move |file: Blob| save(&name, &file)).unchecked_ref()).unwrap_throw();
}
