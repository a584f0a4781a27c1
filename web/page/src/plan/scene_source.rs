//! Where a scene comes from: the site, a file, or a picture that the server lifts.

use leeway_core::message::{Explain, Skin};
use leeway_scene::{Scene, SceneError};
use wasm_bindgen::UnwrapThrowExt;
use web_sys::{DataTransfer, File, HtmlCanvasElement};

use crate::address;
use crate::blob;
use crate::dom::Page;
use crate::source::Source;
use crate::status::Task;
use crate::{dom, net, picture, source, uploads};

/// The form's fields, whose ids are the route's parameters. A plain photo takes the first three.
const CAMERA_FIELDS: [&str; 6] =
    ["intrinsics", "camera-height", "off-center", "depth-intrinsics", "color-offset", "depth-scale"];

#[derive(Clone)]
pub enum SceneSource {
    /// One that is already lifted.
    Scene { scene: Source, photo: Option<Source> },
    /// With the route's parameters.
    Photo { photo: Source, depth: Option<File>, camera: Vec<(&'static str, String)> },
}

pub struct Lifted {
    pub picture: Option<HtmlCanvasElement>,
    pub scene: Scene,
    /// The length that it was lifted with, if any, by its parameter's name.
    pub length: Option<(&'static str, String)>,
}

impl SceneSource {
    pub fn sample(page: &Page, index: usize) -> Option<Self> {
        let sample = page.site.scenes.get(index)?;
        let at = |path: &String| Source::Address(page.url(path));
        Some(Self::Scene { scene: at(&sample.result), photo: sample.picture.as_ref().map(at) })
    }

    /// The scene and the photo that the element's attributes name.
    pub fn addresses(page: &Page) -> [Option<String>; 2] {
        let [_, photo] = page.photos();
        [page.address("scene"), photo]
    }

    /// What those name, or else the first sample.
    pub fn asked(page: &Page) -> Option<Self> {
        let [scene, photo] = Self::addresses(page).map(|address| address.map(Source::Address));
        match (scene, photo) {
            (Some(scene), photo) => {
                let frame = Self::Scene { scene, photo };
                frame.place(page).map_or(Some(frame), |index| Self::sample(page, index))
            }
            (None, Some(photo)) => {
                let worked = photo.among(page, &page.site.scenes, |sample| sample.picture.as_ref());
                worked.map_or(Some(Self::Photo { photo, depth: None, camera: Vec::new() }), |index| {
                    Self::sample(page, index)
                })
            }
            (None, None) => Self::sample(page, 0),
        }
    }

    /// What the form holds.
    pub fn entered(page: &Page) -> Result<Self, String> {
        let [photo, depth] = ["color-file", "depth-file"].map(|id| dom::files(page.input(id).files()).pop());
        let photo = Source::File(photo.ok_or("Choose a photo first.")?);
        if depth.is_some() && page.value("intrinsics").trim().is_empty() {
            dom::focus(&page.get("intrinsics"));
            return Err("Depth needs the camera's intrinsics. Enter them, then press Find drawers and doors.".into());
        }
        let fields = CAMERA_FIELDS.into_iter().take(if depth.is_some() { CAMERA_FIELDS.len() } else { 3 });
        Ok(Self::Photo { photo, camera: fields.map(|id| (id, page.value(id))).collect(), depth })
    }

    /// A photo, a photo and its depth, or a scene with or without its photo. The first two go by way of the form.
    pub fn of_files(page: &Page, files: &[File]) -> Result<Self, String> {
        let is_named =
            |file: &File, words: &[&str]| words.iter().any(|word| file.name().to_ascii_lowercase().contains(word));
        let is_depth = |file: &File| is_named(file, &["depth", ".npy", ".exr"]);
        let is_color = |file: &File| !is_depth(file) && is_named(file, &["color", "colour", "rgb", ".jpg", ".jpeg"]);
        let own = |file: &File| Source::File(file.clone());
        let pair = match files {
            [scene] if source::is_json(scene) => return Ok(Self::Scene { scene: own(scene), photo: None }),
            [scene, photo] | [photo, scene] if source::is_json(scene) => {
                return Ok(Self::Scene { scene: own(scene), photo: Some(own(photo)) });
            }
            _ if address::api(page).is_err() => return Err(uploads::note(page)),
            [photo] if !is_depth(photo) => [Some(photo), None],
            [a, b] | [b, a] if is_color(a) && !is_color(b) || is_depth(b) && !is_depth(a) => [Some(a), Some(b)],
            _ => {
                dom::flag(&page.get("own"), "open", true);
                return Err(
                    "Give a photo, a scene, or a photo and a depth file with “depth” in its name; or use the form."
                        .into(),
                );
            }
        };
        for (file, id) in pair.into_iter().zip(["color-file", "depth-file"]) {
            let list = DataTransfer::new().unwrap_throw();
            file.iter().for_each(|file| drop(list.items().add_with_file(file)));
            page.input(id).set_files(list.files().as_ref());
        }
        // The form's numbers are of another camera, unless they are there to be seen.
        if pair[1].is_none() && !page.get("own").has_attribute("open") {
            CAMERA_FIELDS.iter().for_each(|id| page.set_value(id, ""));
        } else {
            dom::flag(&page.get("own"), "open", true);
        }
        Self::entered(page)
    }

    /// Among the site's scenes.
    pub fn place(&self, page: &Page) -> Option<usize> {
        let Self::Scene { scene, .. } = self else { return None };
        scene.among(page, &page.site.scenes, |sample| Some(&sample.result))
    }

    pub async fn lift(&self, page: &Page, task: &Task) -> Result<Lifted, String> {
        match self {
            Self::Scene { scene: source, photo } => {
                let scene = Scene::from_json(&source.text(task).await?).and_then(|scene| scene.check().map(|()| scene));
                let advice = |why: SceneError| {
                    format!("{}: {}. “leeway scene” makes one.", source.name(), why.sentence(Skin::Page))
                };
                let scene = scene.map_err(advice)?;
                let picture =
                    if let Some(photo) = photo { picture::decode(&photo.blob(task).await?).await } else { None };
                let shape = |[width, height]: [u32; 2]| f64::from(width) / f64::from(height);
                let fits = picture
                    .as_ref()
                    .zip(scene.camera)
                    .map(|(it, camera)| shape([it.width(), it.height()]) / shape(camera.size));
                if let Some(photo) = photo.as_ref().filter(|_| !fits.is_some_and(|ratio| (0.99..1.01).contains(&ratio)))
                {
                    return Err(format!(
                        "{} is not this scene's photo. Give its own as JPEG or PNG, or none.",
                        photo.name()
                    ));
                }
                let width = self.place(page).and_then(|index| page.site.scenes[index].front_width);
                Ok(Lifted { picture, scene, length: width.map(|metres| ("front-width", metres.to_string())) })
            }
            Self::Photo { photo, depth, camera } => {
                let api = address::api(page)?;
                let image = photo.blob(task).await?;
                task.progress("Finding drawers and doors on the server", 0, 0);
                let fields =
                    Vec::from_iter([("image", &image)].into_iter().chain(depth.iter().map(|it| ("depth", &**it))));
                let answer = net::fetch(task, &address::with_query(&format!("{api}v1/scene"), camera), &fields).await;
                let scene =
                    Scene::from_json(&blob::text_of(&answer?).await?).map_err(|why| why.sentence(Skin::Page))?;
                let length = camera.iter().find(|(name, value)| *name == "camera-height" && !value.trim().is_empty());
                let length = length.map(|(name, value)| (*name, value.trim().to_owned()));
                Ok(Lifted { picture: uploads::picture(task, &api, image).await?, scene, length })
            }
        }
    }
}
