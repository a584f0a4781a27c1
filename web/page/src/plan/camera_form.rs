//! The form for a frame with depth. Its numbers are of one camera, so no picture takes them unless the visitor says so.

use std::cell::{Cell, RefCell};

use wasm_bindgen::UnwrapThrowExt;
use web_sys::{DataTransfer, File};

use super::scene_source::SceneSource;
use crate::dom::{self, Page};
use crate::source::{self, Source};
use crate::{address, uploads};

/// The fields, whose ids are the route's parameters. A plain photo takes the first three.
const NUMBERS: [&str; 6] =
    ["intrinsics", "camera-height", "off-center", "depth-intrinsics", "color-offset", "depth-scale"];
const FILES: [&str; 2] = ["color-file", "depth-file"];

pub struct CameraForm {
    page: Page,
    /// What the fields held when they were last sent with depth.
    sent_with_depth: RefCell<Vec<String>>,
    /// Whether the look that is being opened came from here.
    is_sent: Cell<bool>,
}

impl CameraForm {
    pub fn new(page: &Page) -> Self {
        Self { page: page.clone(), sent_with_depth: RefCell::default(), is_sent: Cell::default() }
    }

    pub fn show(&self) {
        dom::flag(&self.page.get("own"), "open", true);
        dom::focus(&self.page.get(FILES[0]));
    }

    pub fn is_second(&self) -> bool {
        self.page.input("as-second").checked()
    }

    /// A look has been opened. If it was this form's, that has served.
    pub fn done(&self) {
        if self.is_sent.take() {
            FILES.iter().for_each(|id| self.page.set_value(id, ""));
            self.page.input("as-second").set_checked(false);
            dom::flag(&self.page.get("own"), "open", false);
        }
    }

    /// What it holds. With no depth, it first drops the numbers that are left from a depth camera.
    pub fn entered(&self) -> Result<SceneSource, String> {
        let page = &self.page;
        let [photo, depth] = FILES.map(|id| dom::files(page.input(id).files()).pop());
        let photo = Source::File(photo.ok_or("Choose a photo first.")?);
        if depth.is_none() {
            let left =
                NUMBERS.into_iter().zip(self.sent_with_depth.take()).filter(|(id, sent)| page.value(id) == *sent);
            left.for_each(|(id, _)| page.set_value(id, ""));
        } else if page.value(NUMBERS[0]).trim().is_empty() {
            dom::focus(&page.get(NUMBERS[0]));
            return Err("Depth needs the camera's intrinsics. Enter them, then press Find drawers and doors.".into());
        } else {
            self.sent_with_depth.replace(NUMBERS.map(|id| page.value(id)).into());
        }
        self.is_sent.set(true);
        let fields = NUMBERS.into_iter().take(if depth.is_some() { NUMBERS.len() } else { 3 });
        Ok(SceneSource::Photo { photo, camera: fields.map(|id| (id, page.value(id))).collect(), depth })
    }

    /// A photo, a scene with or without its photo, or a photo and its depth. The last goes into the form.
    pub fn source_of(&self, files: &[File], is_second: bool) -> Result<SceneSource, String> {
        let page = &self.page;
        let is_named =
            |file: &File, words: &[&str]| words.iter().any(|word| file.name().to_ascii_lowercase().contains(word));
        let is_depth = |file: &File| is_named(file, &["depth", ".npy", ".exr"]);
        let is_color = |file: &File| !is_depth(file) && is_named(file, &["color", "colour", "rgb", ".jpg", ".jpeg"]);
        let own = |file: &File| Source::File(file.clone());
        match files {
            [scene] if source::is_json(scene) => Ok(SceneSource::Scene { scene: own(scene), photo: None }),
            [scene, photo] | [photo, scene] if source::is_json(scene) => {
                Ok(SceneSource::Scene { scene: own(scene), photo: Some(own(photo)) })
            }
            _ if address::api(page).is_err() => Err(uploads::note(page)),
            [photo] if !is_depth(photo) => {
                Ok(SceneSource::Photo { photo: own(photo), depth: None, camera: Vec::new() })
            }
            [a, b] | [b, a] if is_color(a) && !is_color(b) || is_depth(b) && !is_depth(a) => {
                self.fill([a, b], is_second)
            }
            _ => {
                self.show();
                Err("Give a photo, a scene, or a photo and a depth file with “depth” in its name; or use the form."
                    .into())
            }
        }
    }

    fn fill(&self, files: [&File; 2], is_second: bool) -> Result<SceneSource, String> {
        for (file, id) in files.into_iter().zip(FILES) {
            let list = DataTransfer::new().unwrap_throw();
            drop(list.items().add_with_file(file));
            self.page.input(id).set_files(list.files().as_ref());
        }
        self.page.input("as-second").set_checked(is_second);
        self.show();
        if self.sent_with_depth.borrow().first() == Some(&self.page.value(NUMBERS[0])) {
            return Err(
                "These numbers are from the last frame. If they hold for this one, press Find drawers and doors."
                    .into(),
            );
        }
        self.entered()
    }
}
