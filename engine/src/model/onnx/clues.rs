//! Works out how to read a network, from its outputs on a blank picture, its graph and its exporter's notes.

use std::path::Path;

use anyhow::{Result, ensure};
use leeway_shared::gate::decode::onnx::{Clues, Described, Pixels, Recipe, recognise};
use leeway_vision::pixels::Planes;
use leeway_vision::runner::OnnxRunner;
use tract_onnx::pb::ModelProto;
use yaml_rust2::Yaml;

use super::exporters::{Pipeline, RfDetrMetadata};
use super::graph;
use crate::model::ModelError;
use crate::ultralytics;

/// The blank picture's size, for a network that takes any.
const PROBE: [u32; 2] = [320; 2];
/// The longest side that an input may have.
const MAX_SIDE: u32 = 8192;

/// A loaded network.
pub struct Subject<'a> {
    pub proto: &'a ModelProto,
    pub runner: &'a OnnxRunner,
    /// The one that its file lies in.
    pub folder: &'a Path,
    /// That of the suppression that was cut from an MMDeploy export.
    pub suppression_iou: Option<f32>,
}

impl Subject<'_> {
    /// What the description leaves open is taken from the exporter's notes, and then recognised.
    pub fn recipe(&self, mut described: Described) -> Result<Recipe> {
        let graph = self.proto.graph.as_ref().ok_or(ModelError::NotAModel)?;
        let rf_detr = RfDetrMetadata::of(self.proto)?;
        rf_detr.iter().try_for_each(|metadata| metadata.complete(&mut described))?;
        let has_dets = self.suppression_iou.is_some() || graph.output.iter().any(|output| output.name == "dets");
        let pipeline = if has_dets && rf_detr.is_none() { Pipeline::in_folder(self.folder)? } else { None };
        pipeline.iter().try_for_each(|pipeline| pipeline.complete(&mut described))?;
        if self.runner.takes_size() && graph::has_dinov3(graph) {
            described.pixels.get_or_insert(Pixels::Imagenet);
        }
        let noted_size = rf_detr.as_ref().and_then(RfDetrMetadata::size).or(pipeline.as_ref().and_then(Pipeline::size));
        let clues = Clues {
            numbered_names: rf_detr.map(|metadata| metadata.class_id_to_name.into_iter().collect()),
            class_count: self.runner.takes_size().then(|| graph::class_count(graph)).flatten(),
            ..self.clues(&described, noted_size)?
        };
        let recipe = recognise(&clues, &described)?;
        let is_mmdeploy = self.suppression_iou.is_some() || (recipe.labels.is_some() && recipe.logits.is_none());
        if is_mmdeploy && described.pixels.is_none() {
            tracing::warn!(
                "MMDeploy's file doesn't say how its pixels are prepared, so ImageNet's normalisation is assumed; put \
                 its pipeline.json beside it"
            );
        }
        Ok(Recipe { height_first: self.takes_height_first(&clues, &recipe)?, ..recipe })
    }

    fn clues(&self, described: &Described, noted_size: Option<[u32; 2]>) -> Result<Clues> {
        let &Self { proto, runner, suppression_iou, .. } = self;
        let entry =
            |key: &str| proto.metadata_props.iter().find(|entry| entry.key == key).map(|entry| entry.value.clone());
        let literal = |key: &str| crate::nesting::yaml(&entry(key)?).ok()?.into_iter().next();
        let trained_at = literal("imgsz")
            .and_then(|size: Yaml| Some([size[1].as_i64()?, size[0].as_i64()?].map(|side| side as u32)));
        let fixed = runner.fixed_size();
        ensure!(fixed.zip(described.size).is_none_or(|(own, given)| own == given), ModelError::FixedSizeConflict);
        let size = fixed.or(described.size).or(trained_at).or(noted_size);
        let input = size.unwrap_or(PROBE);
        ensure!(
            input.iter().all(|side| (1..=MAX_SIDE).contains(side)),
            ModelError::InputSize { size: input, max_side: MAX_SIDE }
        );
        // Older exports name no head. Their description names the network, and then the path of its training data.
        let network = entry("head").or_else(|| Some(entry("description")?.split("trained on").next()?.into()));
        Ok(Clues {
            input,
            is_fixed: size.is_some(),
            inputs: runner.input_names(),
            outputs: runner.run(&blank(input), input)?,
            names: literal("names").as_ref().and_then(ultralytics::class_names),
            task: entry("task"),
            is_rt_detr: network.is_some_and(|name| name.to_lowercase().replace(['-', '_'], "").contains("rtdetr")),
            is_grey: runner.is_grey(),
            takes_size: runner.takes_size(),
            suppression_iou,
            ..Clues::default()
        })
    }

    /// D-FINE's second input is a width and a height, and DETR's own post-processing takes them the other way round. So
    /// the first of the two is doubled, to see which edges move.
    fn takes_height_first(&self, clues: &Clues, recipe: &Recipe) -> Result<bool> {
        if !clues.takes_size || recipe.labels.is_none() {
            return Ok(false);
        }
        let [width, height] = clues.input;
        let doubled = self.runner.run(&blank(clues.input), [2 * width, height])?;
        let [before, after] = [&clues.outputs, &doubled].map(|outputs| &outputs[recipe.boxes].values);
        let moved = |edge: usize| before.get(edge).zip(after.get(edge)).map_or(0.0, |(a, b)| (a - b).abs());
        Ok(moved(3) > moved(2))
    }
}

fn blank([width, height]: [u32; 2]) -> Planes {
    Planes::from_fn(width as usize, height as usize, |_, _, _| 0.0)
}
