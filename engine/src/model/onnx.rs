//! A user's ONNX file as a detector.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use image::RgbImage;
use leeway_shared::gate::candidate::{Candidates, ModelIdentity};
use leeway_shared::gate::class_names::{COCO_CLASSES, plain_name};
use leeway_shared::gate::decode::onnx::{Clues, Described, Recipe, recognise};
use leeway_vision::pixels::Planes;
use leeway_vision::runner::{OnnxRunner, planes};
use prost::Message;
use tract_onnx::pb::{GraphProto, ModelProto, NodeProto, ValueInfoProto};
use tract_onnx::prelude::{Framework, Tensor};
use yaml_rust2::Yaml;

use super::cache::OutputCache;
use super::device::Backend;
use super::runtime::{GraphSource, Network, Runtime};
use super::{Description, Detector, ModelError, NetworkDetector};
use crate::files::{read, read_text, sha256};
use crate::ultralytics;

/// Profiles hold this text. Change it with anything that moves the boxes or the signals.
const SIGNALS: &str = "ONNX signals 1";
/// The blank picture's size, for a network that takes any.
const PROBE: [u32; 2] = [320; 2];
/// The longest side that an input may have.
const MAX_SIDE: u32 = 8192;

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
        stop_before_suppression(&mut proto);
        let folder = path.parent().unwrap_or(Path::new(""));
        let described_in = path.with_extension("leeway.json");
        let described: Described = match described_in.exists() {
            true => {
                serde_json::from_str(&read_text(&described_in)?).with_context(|| described_in.display().to_string())?
            }
            false => Described::default(),
        };
        let runner = OnnxRunner::new(&proto, || backend.runtime.compile(&proto, GraphSource::File(folder)))?;
        let recipe = recognise(&clues(&proto, &runner, &described)?, &described).map_err(|why| {
            match why.needs_description() {
                true => ModelError::NeedsDescription { cause: why.into(), path: described_in }.into(),
                false => anyhow::Error::from(why),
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
        Ok(Self { description, runtime: backend.runtime, recipe, runner })
    }
}

/// How a network is read, in the words of a description file.
fn summary(recipe: &Recipe) -> Result<String> {
    let fields = serde_json::to_value(recipe)?;
    let [layout, resize, pixels] = ["layout", "resize", "pixels"].map(|key| fields[key].as_str().unwrap_or_default());
    let size = recipe.size.map_or("800 px on the short side".into(), |[width, height]| format!("{width}x{height}"));
    let deviations = if recipe.deviations.is_some() { " with its own deviations" } else { "" };
    let score = if recipe.objectness_alone { ", scored by objectness alone" } else { "" };
    let (count, first) = (recipe.classes.len(), &recipe.classes[0].1);
    Ok(format!(
        "{layout}{deviations}: size {size}, resize {resize}, pixels {pixels}, {count} classes from `{first}` on{score}"
    ))
}

/// The graph that [`Onnx`] runs, without the exporter's notes, which can name paths and people.
pub fn bare_graph(mut bytes: &[u8]) -> Result<Vec<u8>> {
    fn strip(graph: &mut GraphProto) {
        graph.doc_string.clear();
        graph.initializer.iter_mut().for_each(|weight| weight.doc_string.clear());
        let values = graph.input.iter_mut().chain(&mut graph.output).chain(&mut graph.value_info);
        values.for_each(|value| value.doc_string.clear());
        for node in &mut graph.node {
            node.doc_string.clear();
            for attribute in &mut node.attribute {
                attribute.doc_string.clear();
                attribute.t.iter_mut().for_each(|constant| constant.doc_string.clear());
                attribute.g.iter_mut().for_each(strip);
            }
        }
    }
    let mut proto = tract_onnx::onnx().proto_model_for_read(&mut bytes)?;
    stop_before_suppression(&mut proto);
    let ModelProto { ir_version, opset_import, mut graph, .. } = proto;
    let mut weights = graph.iter().flat_map(|graph| &graph.initializer);
    ensure!(weights.all(|weight| weight.external_data.is_empty()), ModelError::ExternalWeights);
    graph.iter_mut().for_each(strip);
    Ok(ModelProto { ir_version, opset_import, graph, ..Default::default() }.encode_to_vec())
}

/// Ultralytics' `nms=True` appends suppression to the network, starting with a transpose of the head's joined rows.
/// Those rows become the output: their spread is a signal, and tract can't slice the suppression's open count.
fn stop_before_suppression(proto: &mut ModelProto) -> Option<()> {
    let graph = proto.graph.as_mut().filter(|_| proto.metadata_props.iter().any(|entry| entry.key == "task"))?;
    let network = &graph.node[..graph.node.iter().position(|node| node.op_type == "NonMaxSuppression")?];
    let is_transposed =
        |rows: &NodeProto| network.iter().any(|node| node.op_type == "Transpose" && node.input == rows.output);
    let last = network.iter().rposition(|node| node.op_type == "Concat" && is_transposed(node))?;
    graph.output = vec![ValueInfoProto { name: network[last].output.first()?.clone(), ..Default::default() }];
    graph.node.truncate(last + 1);
    Some(())
}

/// What RF-DETR's exporter records of its classes.
#[derive(serde::Deserialize)]
struct RfDetrMetadata {
    #[serde(default)]
    class_id_to_name: BTreeMap<usize, String>,
}

fn clues(proto: &ModelProto, runner: &OnnxRunner, described: &Described) -> Result<Clues> {
    let entry = |key: &str| proto.metadata_props.iter().find(|entry| entry.key == key).map(|entry| entry.value.clone());
    let literal = |key: &str| crate::nesting::yaml(&entry(key)?).ok()?.into_iter().next();
    let trained_at =
        literal("imgsz").and_then(|size: Yaml| Some([size[1].as_i64()?, size[0].as_i64()?].map(|side| side as u32)));
    let fixed = runner.fixed_size();
    ensure!(fixed.zip(described.size).is_none_or(|(own, given)| own == given), ModelError::FixedSizeConflict);
    let size = fixed.or(described.size).or(trained_at);
    let input @ [width, height] = size.unwrap_or(PROBE);
    ensure!(
        input.iter().all(|side| (1..=MAX_SIDE).contains(side)),
        ModelError::InputSize { size: input, max_side: MAX_SIDE }
    );
    // Older exports name no head. Their description names the network, and then the path of its training data.
    let network = entry("head").or_else(|| Some(entry("description")?.split("trained on").next()?.into()));
    let rf_detr = entry("rfdetr_inference").map(|json| serde_json::from_str::<RfDetrMetadata>(&json));
    let rf_detr = rf_detr.transpose().context("its metadata `rfdetr_inference` can't be read")?;
    Ok(Clues {
        input,
        is_fixed: size.is_some(),
        inputs: runner.input_names(),
        outputs: runner.run(&Planes::from_fn(width as usize, height as usize, |_, _, _| 0.0))?,
        names: literal("names").as_ref().and_then(ultralytics::class_names),
        numbered_names: rf_detr.map(|metadata| metadata.class_id_to_name.into_iter().collect()),
        task: entry("task"),
        is_rt_detr: network.is_some_and(|name| name.to_lowercase().replace(['-', '_'], "").contains("rtdetr")),
    })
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
        let (letterbox, input) = planes(&self.recipe, picture)?;
        let recipe = &self.recipe;
        let ModelIdentity { weights, preprocessing, .. } = &self.description.identity;
        let key = format!("{weights} {preprocessing} {}", recipe.classes.len());
        let table = cache.remember(&key, &input, || self.runner.table(recipe, &letterbox, &input))?;
        Ok(recipe.candidates(&table, &letterbox))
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
        self.runner.tensors(&planes(&self.recipe, picture)?.1)
    }
}
