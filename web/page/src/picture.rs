//! A picture, decoded and ready to draw.

use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, HtmlCanvasElement, ImageBitmap};

use crate::{dom, worker};

/// The longest side that is kept.
const SIDE: f64 = 2000.0;
/// A larger file may be a camera's whole picture, which a worker shrinks.
const MAX_SMALL_BYTES: f64 = 200e3;

/// The picture, upright and on white. `None` if the browser can't decode it.
pub async fn decode(file: &Blob) -> Option<HtmlCanvasElement> {
    let bitmap: ImageBitmap = match file.size() > MAX_SMALL_BYTES {
        true => worker::chore("shrink", &[file.into(), SIDE.into()]).await.ok()?.into(),
        false => JsFuture::from(dom::window().create_image_bitmap_with_blob(file).ok()?).await.ok()?.into(),
    };
    dom::pause(0).await;
    let size = [bitmap.width(), bitmap.height()].map(f64::from);
    let [width, height] = size.map(|side| (side * (SIDE / size[0].max(size[1])).min(1.0)).ceil());
    let canvas = blank([width as u32, height as u32]);
    let pen = dom::context(&canvas);
    pen.set_fill_style_str("#fff");
    pen.fill_rect(0.0, 0.0, width, height);
    pen.draw_image_with_image_bitmap_and_dw_and_dh(&bitmap, 0.0, 0.0, width, height).ok()?;
    bitmap.close();
    Some(canvas)
}

pub fn blank(size: [u32; 2]) -> HtmlCanvasElement {
    let canvas = dom::create("canvas");
    resize(&canvas, size);
    canvas
}

/// Sets its size, which also clears it.
pub fn resize(canvas: &HtmlCanvasElement, [width, height]: [u32; 2]) {
    canvas.set_width(width);
    canvas.set_height(height);
}

/// Every browser shows a JPEG file as the detectors read it. Other formats it may lack, or not turn by their EXIF.
pub async fn is_jpeg(file: &Blob) -> bool {
    let start = JsFuture::from(file.slice_with_i32_and_i32(0, 2).unwrap_throw().array_buffer()).await;
    start.is_ok_and(|start| js_sys::Uint8Array::new(&start).to_vec() == [0xFF, 0xD8])
}
