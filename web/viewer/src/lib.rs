//! The Plan view's [`Stage`] for `static/leeway/viewer-worker.js`. Arguments and answers are JSON text.

mod gpu;
mod uploads;

use glam::UVec2;
use leeway_core::message::{Explain, Skin};
use leeway_raster::{Frame, Texture};
use leeway_scene::Scene;
use leeway_stage::Stage;
use serde::de::DeserializeOwned;
use wasm_bindgen::Clamped;
use wasm_bindgen::prelude::*;
use web_sys::ImageData;

use self::gpu::Gpu;

/// A photo is its scene's if their shapes differ by less than this share.
const SAME_SHAPE: f64 = 0.01;

/// A stage and its renderer.
#[wasm_bindgen]
pub struct Viewer {
    stage: Stage,
    /// `None` where the browser has no WebGL2, or has taken it away.
    gpu: Option<Gpu>,
    /// What the last step gave to draw.
    frame: Option<Frame>,
}

#[wasm_bindgen]
impl Viewer {
    /// With nothing on its stage.
    #[wasm_bindgen(constructor)]
    #[expect(clippy::new_without_default, reason = "only JavaScript makes one")]
    pub fn new() -> Self {
        Self { stage: Stage::default(), gpu: Gpu::new(), frame: None }
    }

    /// Opens a scene with its photo, or adds it as a second look. An error names the files by these names.
    pub fn open(
        &mut self,
        scene: &str,
        photo: Option<ImageData>,
        names: Vec<String>,
        is_second: bool,
    ) -> Result<(), JsError> {
        let name = |place: usize| names.get(place).map_or("", String::as_str);
        let scene = Scene::from_json(scene).and_then(|scene| scene.check().map(|()| scene));
        let scene = scene.map_err(|why| JsError::new(&format!("{}: {}", name(0), why.sentence(Skin::Page))))?;
        let photo = photo.map(|photo| Texture {
            size: UVec2::new(photo.width(), photo.height()),
            cells: bytemuck::cast_slice(&photo.data()).to_vec(),
        });
        let shape = |size: UVec2| f64::from(size.x) / f64::from(size.y);
        let ratio =
            photo.as_ref().zip(scene.camera).map(|(photo, camera)| shape(photo.size) / shape(camera.size.into()));
        if !name(1).is_empty() && !ratio.is_some_and(|ratio| (ratio - 1.0).abs() < SAME_SHAPE) {
            return Err(JsError::new(&format!(
                "{} is not this scene's photo. Give its own as JPEG or PNG, or none.",
                name(1)
            )));
        }
        if is_second {
            return self.stage.add_look(scene, photo).map_err(|why| JsError::new(&why));
        }
        self.stage.open(scene, photo);
        Ok(())
    }

    /// The revision of what [`Self::scene`] gives.
    pub fn revision(&self) -> u32 {
        self.stage.revision()
    }

    /// The scene to plan for and to save.
    pub fn scene(&self) -> Result<String, JsError> {
        Ok(serde_json::to_string(&self.stage.scene())?)
    }

    /// Takes the planner's `staged` plan for this revision.
    pub fn show_plan(&mut self, revision: u32, plan: &str) -> Result<(), JsError> {
        parse(plan).map(|plan| self.stage.show_plan(revision, plan))
    }

    /// Takes that plan's `map`.
    pub fn show_map(&mut self, cells: &str) -> Result<(), JsError> {
        parse(cells).map(|cells| self.stage.show_map(cells))
    }

    /// Takes that plan's `trial`.
    pub fn show_trial(&mut self, trial: &str) -> Result<(), JsError> {
        parse(trial).map(|trial| self.stage.show_trial(trial))
    }

    /// From a `Tick` to a `Report`.
    pub fn step(&mut self, tick: &str) -> Result<String, JsError> {
        let (report, frame) = self.stage.step(parse(tick)?);
        self.frame = frame;
        Ok(serde_json::to_string(&report)?)
    }

    /// The last step's picture, if it gave one: a bitmap from WebGL2, or else pixels.
    #[wasm_bindgen(unchecked_return_type = "ImageBitmap | ImageData | undefined")]
    pub fn draw(&mut self) -> Result<JsValue, JsValue> {
        let Some(frame) = self.frame.take() else { return Ok(JsValue::UNDEFINED) };
        if let Some(bitmap) = self.gpu.as_mut().and_then(|gpu| gpu.render(&frame)) {
            return Ok(bitmap.into());
        }
        self.gpu = None;
        let picture = leeway_raster::render(&frame);
        ImageData::new_with_u8_clamped_array(Clamped(picture.cells.as_flattened()), picture.size.x).map(Into::into)
    }
}

fn parse<T: DeserializeOwned>(json: &str) -> Result<T, JsError> {
    Ok(serde_json::from_str(json)?)
}
