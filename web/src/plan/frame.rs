//! Where an RGB-D frame comes from: a sample, the form or a drop.

use std::rc::Rc;

use leeway_shared::scene::Scene;
use wasm_bindgen::UnwrapThrowExt;
use web_sys::{Blob, DataTransfer, Event, File};

use super::text;
use crate::api;
use crate::dom::{self, Page, State, act, add};

/// A button's text and the stem of its files.
const SAMPLES: [(&str, &str); 3] = [("Sage", "kitchen-1"), ("Oak", "kitchen-2"), ("Navy", "kitchen-3")];
const SAMPLE_INTRINSICS: &str = "560,560,399.5,299.5";
/// The form's fields, whose ids are the route's parameters.
const CAMERA_FIELDS: [&str; 5] = ["intrinsics", "depth-intrinsics", "color-offset", "depth-scale", "camera-height"];

pub enum Frame {
    Sample(&'static str),
    Own { color: File, depth: File },
}

impl Frame {
    /// The colour image, and the scene that the server finds in the frame.
    pub async fn lift(self, page: &Page) -> Result<(Blob, Scene), String> {
        let (color, depth, camera) = match self {
            Self::Sample(stem) => {
                let [color, depth] = ["jpg", "depth.png"].map(|ending| page.url(&format!("samples/{stem}.{ending}")));
                (
                    api::get_blob(&color).await?,
                    api::get_blob(&depth).await?,
                    vec![("intrinsics", SAMPLE_INTRINSICS.into())],
                )
            }
            Self::Own { color, depth } => {
                (color.into(), depth.into(), CAMERA_FIELDS.map(|id| (id, page.value(id))).into())
            }
        };
        let scene =
            api::post(&api::with_query(&page.url("v1/scene"), &camera), &[("image", &color), ("depth", &depth)]).await;
        Ok((color, scene.map_err(|why| text::for_page(&why))?))
    }
}

/// Wires the controls to `open`, and opens the first sample.
pub fn offer(page: &Page, open: impl Fn(Frame) + 'static) {
    let open = Rc::new(open);
    for (name, stem) in SAMPLES {
        act(&open, &add(&page.get("kitchen-samples"), "button", &[], name), "click", move |open| {
            open(Frame::Sample(stem))
        });
    }
    open(Frame::Sample(SAMPLES[0].1));
    let form = page.clone();
    let submit = move || {
        let [color, depth] = ["color-file", "depth-file"].map(|id| dom::files(form.input(id).files()).pop());
        match color.zip(depth) {
            Some((color, depth)) if !form.value("intrinsics").is_empty() => open(Frame::Own { color, depth }),
            Some(_) => form.status(
                "plan-status",
                State::Error,
                "Enter the camera's intrinsics, then press Find drawers and doors.",
            ),
            None => form.status("plan-status", State::Error, "A frame needs both its colour image and its depth file."),
        }
    };
    let (dropped, submit_dropped) = (page.clone(), submit.clone());
    page.on_drop("plan", move |files| {
        dom::set(&dropped.get("own"), "open", "");
        let is_named = |file: &File, words: &[&str]| words.iter().any(|word| file.name().to_lowercase().contains(word));
        let is_depth = |file: &File| is_named(file, &["depth", ".npy", ".exr"]);
        let is_color = |file: &File| !is_depth(file) && is_named(file, &["color", "colour", "rgb", ".jpg", ".jpeg"]);
        let pair = match &files[..] {
            [a, b] if is_color(a) && !is_color(b) || is_depth(b) && !is_depth(a) => [a, b],
            [a, b] if is_color(b) && !is_color(a) || is_depth(a) && !is_depth(b) => [b, a],
            _ => {
                let advice = "Drop both files at once, with \"depth\" in the depth file's name, or choose them above.";
                return dropped.status("plan-status", State::Error, advice);
            }
        };
        for (file, id) in pair.into_iter().zip(["color-file", "depth-file"]) {
            let list = DataTransfer::new().unwrap_throw();
            list.items().add_with_file(file).unwrap_throw();
            dropped.input(id).set_files(list.files().as_ref());
        }

        submit_dropped();
    });
    dom::on(&page.get("frame"), "submit", move |event: Event| {
        event.prevent_default();
        submit();
    });
}
