//! Where a photo or an RGB-D frame comes from: a sample, the form or a drop.

use std::rc::Rc;

use leeway_shared::scene::Scene;
use wasm_bindgen::UnwrapThrowExt;
use web_sys::{Blob, DataTransfer, Event, File};

use super::text;
use crate::api;
use crate::dom::{self, Page, State, act, add};

/// A button's text, the stem of its files, and whether to use the depth.
const SAMPLES: [(&str, &str, bool); 4] = [
    ("Navy", "kitchen-3", true),
    ("Sage", "kitchen-1", true),
    ("Oak", "kitchen-2", true),
    ("Sage, photo only", "kitchen-1", false),
];
/// What a visitor would say of that photo's leftmost door.
const SAMPLE_FRONT: [(&str, &str); 2] = [("front-width", "0.49"), ("corners", "133,177,253,182,272,356,166,347")];
const SAMPLE_INTRINSICS: &str = "560,560,399.5,299.5";
/// The form's fields, whose ids are the route's parameters. A plain photo takes the first two.
const CAMERA_FIELDS: [&str; 5] = ["intrinsics", "camera-height", "depth-intrinsics", "color-offset", "depth-scale"];

pub enum Frame {
    Sample { stem: &'static str, has_depth: bool },
    Own { color: File, depth: Option<File> },
}

pub struct Lifted {
    pub picture: Blob,
    pub scene: Scene,
    /// The length that the server was given, if any, by its parameter's name.
    pub length: Option<(&'static str, String)>,
}

impl Frame {
    /// Has the server find the scene in it.
    pub async fn lift(self, page: &Page) -> Result<Lifted, String> {
        let (color, depth, camera) = match self {
            Self::Sample { stem, has_depth } => {
                let [color, depth] = ["jpg", "depth.png"].map(|ending| page.url(&format!("samples/{stem}.{ending}")));
                let depth = if has_depth { Some(api::get_blob(&depth).await?) } else { None };
                let front = SAMPLE_FRONT.into_iter().filter(|_| !has_depth);
                let camera =
                    front.chain([("intrinsics", SAMPLE_INTRINSICS)]).map(|(name, value)| (name, value.to_owned()));
                (api::get_blob(&color).await?, depth, camera.collect())
            }
            Self::Own { color, depth } => {
                let fields = CAMERA_FIELDS.into_iter().take(if depth.is_some() { CAMERA_FIELDS.len() } else { 2 });
                (color.into(), depth.map(Blob::from), fields.map(|id| (id, page.value(id))).collect::<Vec<_>>())
            }
        };
        let is_length = |(name, value): &&(&str, String)| {
            ["front-width", "camera-height"].contains(name) && !value.trim().is_empty()
        };
        let length = camera.iter().find(is_length).map(|(name, value)| (*name, value.trim().to_owned()));
        let fields: Vec<(&str, &Blob)> =
            [("image", &color)].into_iter().chain(depth.iter().map(|it| ("depth", it))).collect();
        let scene = api::post(&api::with_query(&page.url("v1/scene"), &camera), &fields).await;
        Ok(Lifted { picture: color, scene: scene.map_err(|why| text::for_page(&why))?, length })
    }
}

/// Wires the controls to `open`, and opens the first sample.
pub fn offer(page: &Page, open: impl Fn(Frame) + 'static) {
    let open = Rc::new(open);
    for (name, stem, has_depth) in SAMPLES {
        act(&open, &add(&page.get("kitchen-samples"), "button", &[], name), "click", move |open| {
            open(Frame::Sample { stem, has_depth })
        });
    }
    open(Frame::Sample { stem: SAMPLES[0].1, has_depth: true });
    let form = page.clone();
    let submit = move || {
        let [color, depth] = ["color-file", "depth-file"].map(|id| dom::files(form.input(id).files()).pop());
        match color {
            Some(_) if depth.is_some() && form.value("intrinsics").is_empty() => {
                let advice = "Depth needs the camera's intrinsics. Enter them, then press Find drawers and doors.";
                form.status("plan-status", State::Error, advice);
            }
            Some(color) => open(Frame::Own { color, depth }),
            None => form.status("plan-status", State::Error, "Choose a photo first."),
        }
    };
    let (dropped, submit_dropped) = (page.clone(), submit.clone());
    page.on_drop("plan", move |files| {
        dom::set(&dropped.get("own"), "open", "");
        let is_named = |file: &File, words: &[&str]| words.iter().any(|word| file.name().to_lowercase().contains(word));
        let is_depth = |file: &File| is_named(file, &["depth", ".npy", ".exr"]);
        let is_color = |file: &File| !is_depth(file) && is_named(file, &["color", "colour", "rgb", ".jpg", ".jpeg"]);
        let pair = match &files[..] {
            [photo] if !is_depth(photo) => [Some(photo), None],
            [a, b] if is_color(a) && !is_color(b) || is_depth(b) && !is_depth(a) => [Some(a), Some(b)],
            [a, b] if is_color(b) && !is_color(a) || is_depth(a) && !is_depth(b) => [Some(b), Some(a)],
            _ => {
                let advice = "Drop a photo alone, or with a depth file that has \"depth\" in its name.";
                return dropped.status("plan-status", State::Error, advice);
            }
        };
        for (file, id) in pair.into_iter().zip(["color-file", "depth-file"]) {
            let list = DataTransfer::new().unwrap_throw();
            file.iter().for_each(|file| drop(list.items().add_with_file(file)));
            dropped.input(id).set_files(list.files().as_ref());
        }

        submit_dropped();
    });
    dom::on(&page.get("frame"), "submit", move |event: Event| {
        event.prevent_default();
        submit();
    });
}
