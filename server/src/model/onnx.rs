//! A user's ONNX file as a detector.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use image::RgbImage;
use leeway_shared::candidate::{Candidates, ModelIdentity};
use leeway_shared::decode::detr::input_size;
use leeway_shared::decode::onnx::{Clues, Described, Letterbox, Output, Recipe, recognise};
use leeway_shared::labels::{coco, plain_name};
use tract_onnx::pb::tensor_shape_proto::dimension::Value::DimValue;
use tract_onnx::pb::type_proto::Value::TensorType;
use tract_onnx::pb::{ModelProto, NodeProto, ValueInfoProto};
use tract_onnx::prelude::{DatumType, Framework, Tensor};
use yaml_rust2::{Yaml, YamlLoader};

use super::cache::OutputCache;
use super::device::Device;
use super::pixels::Planes;
use super::runtime::{Network, Origin, floats};
use super::{Description, Detector};
use crate::dataset::yaml;
use crate::files::{read, read_text, sha256};

/// Profiles hold this text. Change it with anything that moves the boxes or the signals.
const SIGNALS: &str = "ONNX signals 1";
/// The blank picture's size, for a network that takes any.
const PROBE: [u32; 2] = [320; 2];
/// The longest side that an input may have.
const MOST_SIDE: u32 = 8192;

/// The network, and how to read it.
pub struct Onnx {
    description: Description,
    recipe: Recipe,
    runner: Runner,
}

/// The network and its inputs.
struct Runner {
    network: Box<dyn Network>,
    inputs: Vec<Input>,
    outputs: Vec<String>,
}

struct Input {
    is_mask: bool,
    kind: DatumType,
    /// Its last two sizes, where they are fixed: rows, then columns.
    fixed: Option<[usize; 2]>,
}

impl Input {
    fn shape(&self, width: usize, height: usize) -> Vec<usize> {
        if self.is_mask {
            [&[1][..], &self.fixed.unwrap_or([height, width])].concat()
        } else {
            vec![1, 3, height, width]
        }
    }

    fn of(input: &ValueInfoProto) -> Result<Self> {
        let Some(TensorType(tensor)) = input.r#type.as_ref().and_then(|kind| kind.value.as_ref()) else {
            bail!("its input `{}` is no tensor", input.name)
        };
        let sizes = tensor.shape.iter().flat_map(|shape| &shape.dim);
        let sizes: Vec<Option<usize>> = sizes
            .map(|size| if let Some(DimValue(size @ 1..)) = size.value { Some(size as usize) } else { None })
            .collect();
        let kind = tract_onnx::pb::tensor_proto::DataType::try_from(tensor.elem_type)?.try_into()?;
        match sizes[..] {
            [Some(1) | None, Some(3) | None, rows, columns] => {
                Ok(Self { is_mask: false, kind, fixed: rows.zip(columns).map(Into::into) })
            }
            [_, rows, columns] if input.name.contains("mask") => {
                Ok(Self { is_mask: true, kind, fixed: rows.zip(columns).map(Into::into) })
            }
            _ => bail!(
                "Leeway gives a network one picture as [1, 3, height, width], and a pixel_mask; this one has the input `{}` of [{}]",
                input.name,
                sizes
                    .iter()
                    .map(|size| size.map_or("?".into(), |size| size.to_string()))
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
        }
    }
}

impl Runner {
    fn new(proto: &ModelProto, folder: &Path, device: &Device) -> Result<Self> {
        let graph = proto.graph.as_ref().context("it holds no graph")?;
        let inputs =
            graph.input.iter().filter(|input| !graph.initializer.iter().any(|weight| weight.name == input.name));
        let inputs: Vec<Input> = inputs.map(Input::of).collect::<Result<_>>()?;
        ensure!(inputs.iter().filter(|input| !input.is_mask).count() == 1, "it must take just one picture");
        let network = device.runtime.compile(proto, Origin::File(folder))?;
        Ok(Self { network, inputs, outputs: graph.output.iter().map(|output| output.name.clone()).collect() })
    }

    fn tensors(&self, planes: &Planes) -> Result<Vec<Tensor>> {
        let tensor = |input: &Input| {
            let shape = input.shape(planes.width, planes.height);
            let ones = if input.is_mask { vec![1.0; shape.iter().product()] } else { Vec::new() };
            let tensor = Tensor::from_shape(&shape, if input.is_mask { &ones } else { &planes.values })?;
            Ok(if input.kind == DatumType::F32 { tensor } else { tensor.cast_to_dt(input.kind)?.into_owned() })
        };
        self.inputs.iter().map(tensor).collect()
    }

    fn run(&self, planes: &Planes) -> Result<Vec<Output>> {
        let output = |(tensor, name): (Tensor, &String)| {
            Ok(Output { name: name.clone(), shape: tensor.shape().to_vec(), values: floats(&[tensor])? })
        };
        self.network.run(self.tensors(planes)?)?.into_iter().zip(&self.outputs).map(output).collect()
    }
}

impl Onnx {
    /// `bytes` are those of `path`. Its description, if it needs one, lies beside it as `NAME.leeway.json`.
    pub fn load(name: &str, path: &Path, bytes: &[u8], device: &Device) -> Result<Self> {
        ensure!(!bytes.starts_with(b"PK"), "this is a PyTorch checkpoint; export it to ONNX");
        let proto = tract_onnx::onnx().proto_model_for_read(&mut &*bytes).ok().filter(|proto| proto.graph.is_some());
        let mut proto = proto.context("this is not a whole model: neither ONNX nor one from `leeway train`")?;
        stop_before_suppression(&mut proto);
        let (folder, described_in) = (path.parent().unwrap_or(Path::new("")), path.with_extension("leeway.json"));
        let described: Described = match described_in.exists() {
            true => {
                serde_json::from_str(&read_text(&described_in)?).with_context(|| described_in.display().to_string())?
            }
            false => Described::default(),
        };
        let runner = Runner::new(&proto, folder, device)?;
        let recipe = recognise(&clues(&proto, &runner, &described)?, &described)
            .map_err(|why| anyhow!("{why} (a description goes in {})", described_in.display()))?;
        let classes: Vec<String> = recipe.classes.iter().map(|(_, name)| name.clone()).collect();
        let is_coco = classes.iter().map(|name| plain_name(name)).eq(coco::CLASSES.map(|(_, name)| name));
        let description = Description {
            identity: ModelIdentity {
                name: name.into(),
                weights: weights_hash(&proto, bytes, folder)?,
                preprocessing: format!("{}, {SIGNALS}", serde_json::to_string(&recipe)?.replace('"', "")),
            },
            category_ids: if is_coco {
                coco::CLASSES.map(|(id, _)| id).into()
            } else {
                recipe.classes.iter().map(|(number, _)| *number).collect()
            },
            classes,
            score_floor: recipe.score_floor,
            device: device.clone(),
        };
        let own = if recipe.deviations.is_some() { " with its own deviations" } else { "" };
        tracing::info!(
            "{name} is read as {:?}{own}, with {} classes from `{}` on",
            recipe.layout,
            recipe.classes.len(),
            recipe.classes[0].1
        );
        Ok(Self { description, recipe, runner })
    }

    fn planes(&self, picture: &RgbImage) -> Result<(Letterbox, Planes)> {
        let (size, recipe) = ([picture.width(), picture.height()], &self.recipe);
        let letterbox = Letterbox::new(size, recipe.size.unwrap_or(input_size(size)), recipe.resize);
        Planes::letterboxed(picture, &letterbox, recipe.pixels).map(|planes| (letterbox, planes))
    }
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

fn clues(proto: &ModelProto, runner: &Runner, described: &Described) -> Result<Clues> {
    let entry = |key: &str| proto.metadata_props.iter().find(|entry| entry.key == key).map(|entry| entry.value.clone());
    let literal = |key: &str| YamlLoader::load_from_str(&entry(key)?).ok()?.into_iter().next();
    let trained_at =
        literal("imgsz").and_then(|size: Yaml| Some([size[1].as_i64()?, size[0].as_i64()?].map(|side| side as u32)));
    let fixed = runner.inputs.iter().find(|input| !input.is_mask).and_then(|input| input.fixed);
    let fixed = fixed.map(|[rows, columns]| [columns as u32, rows as u32]);
    ensure!(
        fixed.zip(described.size).is_none_or(|(own, given)| own == given),
        "its input has a fixed size, which is not the description's"
    );
    let size = fixed.or(described.size).or(trained_at);
    let input @ [width, height] = size.unwrap_or(PROBE);
    ensure!(
        input.iter().all(|side| (1..=MOST_SIDE).contains(side)),
        "its input is {width}x{height}, and a side may be 1 to {MOST_SIDE}"
    );
    Ok(Clues {
        input,
        is_fixed: size.is_some(),
        outputs: runner.run(&Planes::from_fn(width as usize, height as usize, |_, _, _| 0.0))?,
        names: literal("names").as_ref().and_then(yaml::names),
        task: entry("task"),
        is_rt_detr: ["head", "description"]
            .into_iter()
            .filter_map(entry)
            .any(|text| text.to_lowercase().replace('-', "").contains("rtdetr")),
    })
}

/// Of the file and, where it keeps its weights in others, of those too.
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
        let ((letterbox, input), recipe) = (self.planes(picture)?, &self.recipe);
        let ModelIdentity { weights, preprocessing, .. } = &self.description.identity;
        let table = cache.remember(&format!("{weights} {preprocessing} {}", recipe.classes.len()), &input, || {
            let outputs = self.runner.run(&input)?;
            let table = recipe.table(letterbox.input, |place, transposed| outputs[place].rows(transposed));
            table.context("the network's outputs don't fit its layout, or name a class that it has no name for")
        })?;
        Ok(recipe.candidates(&table, &letterbox))
    }

    fn network(&self) -> &dyn Network {
        &*self.runner.network
    }

    fn inputs(&self, picture: &RgbImage) -> Result<Vec<Tensor>> {
        self.runner.tensors(&self.planes(picture)?.1)
    }
}
