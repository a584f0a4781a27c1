//! Reads a file or a response's body.

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File};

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
