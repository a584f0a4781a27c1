//! Small ONNX networks that find one red patch, and pictures for them.

use image::{Rgb, RgbImage};
use prost::Message;
use tract_onnx::pb;
use tract_onnx::pb::tensor_shape_proto::{Dimension, dimension};
use tract_onnx::pb::type_proto;

use crate::support::Scratch;

const SIDE: usize = 64;
/// Cells at strides 8, 16 and 32.
pub const CELLS: usize = 84;
/// In a picture of 200x100.
pub const PATCH: [f32; 4] = [50.0, 25.0, 100.0, 75.0];
pub const NAMES: (&str, &str) = ("names", "{0: 'dog', 1: \"cat's <toy>\"}");

pub fn picture(scratch: &Scratch, name: &str, red: u8, mark: u8) -> String {
    let is_patch = |x: u32, y: u32| (50..100).contains(&x) && (25..75).contains(&y);
    let path = scratch.write(name, "");
    RgbImage::from_fn(200, 100, |x, y| Rgb(if is_patch(x, y) { [red, 0, 50] } else { [0, mark, 0] }))
        .save(&path)
        .unwrap();
    path
}

/// An output: its name, its shape, its constant rows, and the row, column and factor by which the probe is added.
pub struct Output(pub &'static str, pub [usize; 2], pub Vec<(usize, Vec<f32>)>, pub Option<(usize, usize, f32)>);

impl Output {
    pub fn transposed(self) -> Self {
        let Self(name, [rows, columns], own, probe) = self;
        let at = |row: usize, column: usize| own.iter().find(|own| own.0 == row).map_or(0.0, |own| own.1[column]);
        let own = (0..columns).map(|column| (column, (0..rows).map(|row| at(row, column)).collect())).collect();
        Self(name, [columns, rows], own, probe.map(|(row, column, factor)| (column, row, factor)))
    }
}

/// A network whose score is one number of its input, at `[plane, y, x]`. So it is right only if the channels' order,
/// their scale and the picture's place are.
pub fn network(probe: [usize; 3], outputs: Vec<Output>, metadata: &[(&str, &str)]) -> Vec<u8> {
    let mut graph = pb::GraphProto::default();
    let node = |kind: &str, inputs: &[&str], output: &str| pb::NodeProto {
        op_type: kind.into(),
        input: inputs.iter().map(|&name| name.into()).collect(),
        output: vec![output.into()],
        ..Default::default()
    };
    let constant = |name: &str, shape: &[usize], float_data: Vec<f32>| pb::TensorProto {
        name: name.into(),
        dims: shape.iter().map(|&size| size as i64).collect(),
        data_type: 1,
        float_data,
        ..Default::default()
    };
    let dim = [1, 3, SIDE, SIDE]
        .map(|size| Dimension { value: Some(dimension::Value::DimValue(size as i64)), ..Default::default() })
        .into();
    let kind =
        type_proto::Value::TensorType(type_proto::Tensor { elem_type: 1, shape: Some(pb::TensorShapeProto { dim }) });
    graph.input.push(pb::ValueInfoProto {
        name: "images".into(),
        r#type: Some(pb::TypeProto { value: Some(kind), ..Default::default() }),
        ..Default::default()
    });
    let picked =
        (0..3 * SIDE * SIDE).map(|at| f32::from(at == (probe[0] * SIDE + probe[1]) * SIDE + probe[2])).collect();
    graph.initializer.push(constant("pick", &[3 * SIDE * SIDE, 1], picked));
    graph.node.extend([node("Flatten", &["images"], "flat"), node("MatMul", &["flat", "pick"], "probe")]);
    for Output(name, [rows, columns], own, probe) in outputs {
        let (mut base, mut factors) = (vec![0.0; rows * columns], vec![0.0; rows * columns]);
        own.iter().for_each(|(row, values)| base[row * columns..][..columns].copy_from_slice(values));
        probe.inspect(|&(row, column, factor)| factors[row * columns + column] = factor);
        let [base_name, factors_name, scaled] = ["base", "factors", "scaled"].map(|part| format!("{name}.{part}"));
        graph.initializer.extend([
            constant(&base_name, &[1, rows, columns], base),
            constant(&factors_name, &[1, rows, columns], factors),
        ]);
        graph.node.extend([node("Mul", &["probe", &factors_name], &scaled), node("Add", &[&base_name, &scaled], name)]);
        graph.output.push(pb::ValueInfoProto { name: name.into(), ..Default::default() });
    }
    let metadata_props = metadata
        .iter()
        .map(|&(key, value)| pb::StringStringEntryProto { key: key.into(), value: value.into() })
        .collect();
    let opset_import = vec![pb::OperatorSetIdProto { domain: String::new(), version: 13 }];
    pb::ModelProto { ir_version: 8, opset_import, graph: Some(graph), metadata_props, ..Default::default() }
        .encode_to_vec()
}

/// The patch, padded on both sides, with a weaker box on it that suppression must remove.
pub fn yolov8() -> Output {
    let rows = vec![(5, vec![24.0, 32.0, 16.0, 16.0, 0.0, 0.0]), (6, vec![24.5, 32.0, 16.0, 16.0, 0.0, 0.15])];
    Output("output0", [CELLS, 6], rows, Some((5, 5, 1.0))).transposed()
}

/// Writes a network with its own deviations, and `data.yaml` with 90 labelled images for each of `rounds`. Gives the network's path.
pub fn labelled_set(scratch: &Scratch, model: &str, folder: &str, rounds: u8, metadata: &[(&str, &str)]) -> String {
    let deviations = Output("box_std", [CELLS, 4], vec![(5, vec![2.0, 0.2, 0.0, 0.0])], Some((5, 0, -1.9)));
    let model = scratch.write(model, network([0, 38, 24], vec![yolov8(), deviations], metadata));
    scratch.write(&format!("{folder}data.yaml"), "val: images\nnames: [dog, \"cat's <toy>\"]");
    // A patch is real if it is bright, and its label then strays by the network's deviation. Every tenth has a dog too.
    for (image, round) in (0..90_u8).flat_map(|image| (0..rounds).map(move |round| (image, round))) {
        let name = usize::from(image) + 90 * usize::from(round);
        let red = 70 + 2 * image;
        picture(scratch, &format!("{folder}images/{name}.png"), red, image + 40 * round);
        let stray = (2.0 - 1.9 * f64::from(red) / 255.0) / 64.0 * [-1.0, 1.0][usize::from(image % 2)];
        let patch = if red > 130 { format!("1 {} 0.5 0.25 0.5\n", 0.375 + stray) } else { String::new() };
        scratch.write(
            &format!("{folder}labels/{name}.txt"),
            patch + if image % 10 == 0 { "0 0.8 0.5 0.1 0.1" } else { "" },
        );
    }
    model
}
