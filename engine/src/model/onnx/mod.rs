//! A user's ONNX file as a detector.

mod clues;
mod exporters;
mod graph;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use image::RgbImage;
use leeway_shared::gate::candidate::{Candidates, ModelIdentity};
use leeway_shared::gate::class_names::{COCO_CLASSES, plain_name};
use leeway_shared::gate::decode::onnx::{Described, Letterbox, Recipe, RecipeError};
use leeway_shared::gate::views::{View, Vote};
use leeway_vision::runner::{OnnxRunner, planes};
use tract_onnx::pb::ModelProto;
use tract_onnx::prelude::{Framework, Tensor};

use self::clues::Subject;
pub use self::graph::bare_graph;
use super::cache::OutputCache;
use super::device::Backend;
use super::runtime::{GraphSource, Network, Runtime};
use super::{Description, Detector, ModelError, NetworkDetector};
use crate::files::{read, read_text, sha256};

/// Profiles hold this text. Change it with anything that moves the boxes or the signals.
const SIGNALS: &str = "ONNX signals 1";

/// The network, and how to read it.
pub struct Onnx {
    description: Description,
    runtime: Runtime,
    recipe: Recipe,
    runner: OnnxRunner,
}

impl Onnx {
    /// `bytes` are those of `path`. Its description, if it needs one, lies beside it as `NAME.leeway.json`.
    pub fn load(name: &str, path: &Path, bytes: &[u8], backend: &Backend) -> Result<Self> {
        ensure!(!bytes.starts_with(b"PK"), ModelError::PyTorchCheckpoint);
        let proto = tract_onnx::onnx().proto_model_for_read(&mut &*bytes).ok().filter(|proto| proto.graph.is_some());
        let mut proto = proto.ok_or(ModelError::NotAModel)?;
        let suppression_iou = graph::stop_before_suppression(&mut proto);
        let folder = path.parent().unwrap_or(Path::new(""));
        let described_in = path.with_extension("leeway.json");
        let described: Described = match described_in.exists() {
            true => {
                serde_json::from_str(&read_text(&described_in)?).with_context(|| described_in.display().to_string())?
            }
            false => Described::default(),
        };
        let runner = OnnxRunner::new(&proto, || backend.runtime.compile(&proto, GraphSource::File(folder)))?;
        let subject = Subject { proto: &proto, runner: &runner, folder, suppression_iou };
        let recipe = subject.recipe(described).map_err(|why| {
            match why.downcast_ref().is_some_and(RecipeError::needs_description) {
                true => ModelError::NeedsDescription { cause: why, path: described_in }.into(),
                false => why,
            }
        })?;
        let classes: Vec<String> = recipe.classes.iter().map(|(_, name)| name.clone()).collect();
        let is_coco = classes.iter().map(|name| plain_name(name)).eq(COCO_CLASSES.map(|(_, name)| name));
        let description = Description {
            identity: ModelIdentity {
                name: name.into(),
                weights: weights_hash(&proto, bytes, folder)?,
                preprocessing: format!("{}, {SIGNALS}", serde_json::to_string(&recipe)?.replace('"', "")),
            },
            category_ids: if is_coco {
                COCO_CLASSES.map(|(id, _)| id).into()
            } else {
                recipe.classes.iter().map(|(number, _)| *number).collect()
            },
            classes,
            center_class: None,
            score_floor: recipe.score_floor,
            device: backend.device.clone(),
        };
        tracing::info!("{name} is read as {}", summary(&recipe)?);
        if runner.batch() > 1 {
            tracing::warn!("{name} has a fixed batch of {}, so a batch of 1 would be that much faster", runner.batch());
        }
        Ok(Self { description, runtime: backend.runtime, recipe, runner })
    }

    /// A picture's proposals, and where it lay in the input.
    fn table(&self, picture: &RgbImage, cache: &OutputCache) -> Result<(Vec<f32>, Letterbox)> {
        let (letterbox, input) = planes(&self.recipe, picture)?;
        let recipe = &self.recipe;
        let ModelIdentity { weights, preprocessing, .. } = &self.description.identity;
        let mut key = self.runtime.cache_key(&format!("{weights} {preprocessing} {}", recipe.classes.len()));
        if self.runner.takes_size() {
            key += &format!(" {:?}", letterbox.picture);
        }
        Ok((cache.remember(&key, &input, || self.runner.table(recipe, &letterbox, &input))?, letterbox))
    }
}

/// How a network is read, in the words of a description file.
fn summary(recipe: &Recipe) -> Result<String> {
    let fields = serde_json::to_value(recipe)?;
    let [layout, resize, pixels] = ["layout", "resize", "pixels"].map(|key| fields[key].as_str().unwrap_or_default());
    let size = recipe.size.map_or("800 px on the short side".into(), |[width, height]| format!("{width}x{height}"));
    let deviations = if recipe.deviations.is_some() { " with its own deviations" } else { "" };
    let grey = if recipe.grey { " in grey" } else { "" };
    let score = if recipe.objectness_alone { ", scored by objectness alone" } else { "" };
    let (count, first) = (recipe.classes.len(), &recipe.classes[0].1);
    Ok(format!(
        "{layout}{deviations}: size {size}, resize {resize}, pixels {pixels}{grey}, {count} classes from `{first}` on{score}"
    ))
}

/// The hash of the file and, where it keeps its weights in others, of those too.
fn weights_hash(proto: &ModelProto, bytes: &[u8], folder: &Path) -> Result<String> {
    let entries = proto.graph.iter().flat_map(|graph| &graph.initializer).flat_map(|weight| &weight.external_data);
    let files: std::collections::BTreeSet<&String> =
        entries.filter(|entry| entry.key == "location").map(|entry| &entry.value).collect();
    files
        .into_iter()
        .try_fold(sha256(bytes), |hash, file| Ok(sha256((hash + &sha256(&read(&folder.join(file))?)).as_bytes())))
}

impl Detector for Onnx {
    fn description(&self) -> &Description {
        &self.description
    }

    fn detect(&self, picture: &RgbImage, cache: &OutputCache) -> Result<Candidates> {
        let (table, letterbox) = self.table(picture, cache)?;
        Ok(self.recipe.candidates(&table, &letterbox))
    }

    fn votes(&self, pixels: &RgbImage, _: View, cache: &OutputCache) -> Result<Vec<Vote>> {
        let (table, letterbox) = self.table(pixels, cache)?;
        Ok(self.recipe.votes(&table, &letterbox))
    }

    fn recipe(&self) -> Option<&Recipe> {
        Some(&self.recipe)
    }
}

impl NetworkDetector for Onnx {
    fn runtime(&self) -> Runtime {
        self.runtime
    }

    fn network(&self) -> &dyn Network {
        &*self.runner.network
    }

    fn inputs(&self, picture: &RgbImage) -> Result<Vec<Tensor>> {
        self.runner.tensors(&planes(&self.recipe, picture)?.1, picture.dimensions().into())
    }
}
