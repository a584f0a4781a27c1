//! Pictures, depth, networks, robots and queries.

use std::sync::LazyLock;

use leeway::flags::gate::{BudgetFlags, FitFlags};
use leeway::flags::plan::PlanFlags;
use leeway::flags::robot::RobotFlags;
use leeway::flags::scene::SceneFlags;
use leeway::http::query_options;
use leeway_engine::options::SceneOptions;
use leeway_engine::urdf::RobotOptions;
use leeway_shared::gate::GateRequest;
use leeway_shared::gate::decode::onnx::{Clues, Described, Letterbox, OutputTensor, recognise};
use leeway_shared::scene::lift::{Cell, Ground, Intrinsics, Relief, Rig, Sightings, lift, lift_photo};
use leeway_vision::picture;
use leeway_vision::picture::MAX_PIXELS;
use serde::Deserialize;
use tempfile::NamedTempFile;

/// A picture within the limit may rightly take gigabytes and seconds.
fn is_large(bytes: &[u8]) -> bool {
    let layers = exr::meta::MetaData::read_from_buffered(bytes, false).into_iter().flat_map(|file| file.headers);
    let mut pixels = layers.map(|layer| layer.layer_size.area() as u64).chain([picture::pixels(bytes)]);
    pixels.any(|pixels| (1_000_000..=MAX_PIXELS).contains(&pixels))
}

pub fn picture(bytes: &[u8]) -> Option<()> {
    picture::focal_mm(bytes);
    picture::check_turned_alike(bytes, &[]).ok();
    (!is_large(bytes)).then(|| picture::decode(bytes).ok())?.map(drop)
}

pub fn depth(bytes: &[u8]) -> Option<()> {
    let depth = (!is_large(bytes)).then(|| leeway_engine::depth::decode(bytes, None).ok())??;
    let [width, height] = depth.size.map(f64::from);
    let color = Intrinsics([width, height, width / 2.0, height / 2.0]);
    let rig = Rig { color_size: depth.size, color, depth: None, color_offset: [0.0; 3], off_center: false };
    lift(&Sightings::default(), None, &depth, &rig, &Ground::Search, None).ok();
    Some(())
}

/// A description file, and what a network shows of itself. The graph is read by tract.
#[derive(Deserialize)]
struct Network {
    description: Described,
    input: [std::num::NonZeroU8; 2],
    is_fixed: bool,
    /// Each has a name, a shape, and values that repeat to fill it, where `null` is NaN.
    outputs: Vec<(String, Vec<u8>, Vec<Option<f32>>)>,
    names: Option<Vec<String>>,
    task: Option<String>,
    is_rt_detr: bool,
}

pub fn onnx(bytes: &[u8]) -> Option<()> {
    let Network { description, input, is_fixed, outputs, names, task, is_rt_detr } =
        serde_json::from_slice(bytes).ok()?;
    let output = |(name, shape, values): (String, Vec<u8>, Vec<Option<f32>>)| {
        let shape: Vec<usize> = shape.into_iter().map(usize::from).collect();
        let count = shape.iter().try_fold(1, |count, side| Some(count * side).filter(|count| *count < 1 << 16))?;
        let values: Vec<f32> = values.iter().map(|value| value.unwrap_or(f32::NAN)).cycle().take(count).collect();
        (values.len() == count).then_some(OutputTensor { is_whole: name == "labels", name, shape, values })
    };
    let input = input.map(|side| side.get().into());
    let outputs = outputs.into_iter().map(output).collect::<Option<_>>()?;
    let clues = Clues { input, is_fixed, outputs, names, task, is_rt_detr, ..Clues::default() };
    let recipe = recognise(&clues, &description).ok()?;
    let table = recipe.table(input, |place, transposed| clues.outputs[place].rows(transposed))?;
    recipe.candidates(&table, &Letterbox::new([640, 480], input, recipe.resize));
    Some(())
}

/// A mesh would name a path to open, and its reader is a library's.
pub fn urdf(bytes: &[u8]) -> Option<()> {
    static FILE: LazyLock<NamedTempFile> = LazyLock::new(|| NamedTempFile::new().expect("a temporary file"));
    (!String::from_utf8_lossy(bytes).replace('\0', "").contains("mesh"))
        .then(|| std::fs::write(FILE.path(), bytes).ok())??;
    RobotOptions { urdf: Some(FILE.path().into()), ..RobotOptions::default() }.load().ok().map(drop)
}

/// The parameters that are also the commands' flags.
pub fn query(bytes: &[u8]) -> Option<()> {
    let uri = [b"/?", bytes].concat().try_into().ok()?;
    let photo = |options: SceneOptions| {
        let [normal, up] = [[0.0, 0.0, -1.0], [0.0, -1.0, 0.0]];
        let cell =
            Cell { footprint: 0.5, normal, up, height: 1.0, range_sigma: 0.05, normal_sigma: 0.1, height_sigma: 0.1 };
        let relief = Some(Relief { grid: [4, 3], cells: vec![cell; 12], log_focal: 0.0, scale_sigma: 0.1 });
        lift_photo(
            &Sightings { relief, ..Sightings::default() },
            None,
            &options.photo([800, 600], None, Ground::Search),
            options.kind,
        )
        .ok();
    };
    let read = [
        query_options::<BudgetFlags>(&uri).is_ok_and(|budget| budget.options().request(GateRequest::default()).is_ok()),
        query_options::<FitFlags>(&uri).is_ok(),
        query_options::<SceneFlags>(&uri).map(SceneFlags::options).map(photo).is_ok(),
        query_options::<PlanFlags>(&uri).is_ok(),
        query_options::<RobotFlags>(&uri).is_ok(),
    ];
    read.contains(&true).then_some(())
}
