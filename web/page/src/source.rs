//! The files that a view reads, and those that a visitor saves.

use js_sys::Array;
use leeway_report::site::Sample;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, BlobPropertyBag, File, HtmlCanvasElement, HtmlElement, Url};

use crate::blob::text_of;
use crate::dom::{Page, set};
use crate::status::Task;
use crate::{address, dom, net, worker};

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
                let path = address::public(url);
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

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_throw()
}

pub fn save(name: &str, file: &Blob) {
    let link = dom::create::<HtmlElement>("a");
    let url = Url::create_object_url_with_blob(file).unwrap_throw();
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
    let canvas = canvas.clone();
    wasm_bindgen_futures::spawn_local(async move {
        dom::pause(0).await;
        let picture =
            JsFuture::from(dom::window().create_image_bitmap_with_html_canvas_element(&canvas).unwrap_throw());
        let picture = picture.await.unwrap_throw();
        dom::pause(0).await;
        worker::chore("png", &[picture]).await.into_iter().for_each(|file| save(&name, &file.into()));
    });
}
