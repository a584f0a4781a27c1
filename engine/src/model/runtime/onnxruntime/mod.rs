//! Graphs through ONNX Runtime, whose library is loaded when the user asks for it.

mod library;
mod provider;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use ort::session::{Session, SessionInputValue};
use ort::value::{DynValue, TensorElementType, TensorRef};
use prost::Message;
use tract_linalg::multithread::current_executor_threads;
use tract_onnx::pb::tensor_shape_proto::dimension::Value::{DimParam, DimValue};
use tract_onnx::pb::type_proto::Value::TensorType;
use tract_onnx::pb::{ModelProto, tensor_shape_proto};
use tract_onnx::prelude::{Datum, DatumType, Tensor};

pub use self::library::load;
pub use self::provider::Provider;
use super::batcher::{Batcher, MAX_BATCHED, STREAMS};
use super::{BATCH, GraphSource, Network, Runtime, cuda};
use crate::files::sha256;

pub fn compile(graph: &ModelProto, source: GraphSource<'_>, provider: Provider) -> Result<Box<dyn Network>> {
    let is_fixed = |sizes: &[tensor_shape_proto::Dimension]| {
        sizes.iter().skip(1).all(|size| matches!(size.value, Some(DimValue(1..))))
    };
    ensure!(!provider.needs_fixed_size() || input_shapes(graph).all(is_fixed), "it takes only an input of fixed size");
    let builder = Builder::new(graph, source, provider)?;
    if provider == Provider::Cpu {
        return Ok(Box::new(Sessions { builder, idle: Mutex::default() }));
    }
    let first_size = input_shapes(graph).next().and_then(|sizes| sizes.first()?.value.clone());
    let takes_batches = matches!(source, GraphSource::BuiltIn) && first_size == Some(DimParam(BATCH.into()));
    let runner = || {
        let mut session = builder.session(1)?;
        Ok(move |inputs: Vec<Tensor>| run(&mut session, &inputs))
    };
    Ok(Box::new(Batcher::start(STREAMS, if takes_batches { MAX_BATCHED } else { 1 }, runner)?))
}

fn input_shapes(model: &ModelProto) -> impl Iterator<Item = &[tensor_shape_proto::Dimension]> {
    model.graph.iter().flat_map(|graph| &graph.input).filter_map(|input| {
        let TensorType(tensor) = input.r#type.as_ref()?.value.as_ref()?;
        Some(&tensor.shape.as_ref()?.dim[..])
    })
}

/// Makes sessions of one graph.
struct Builder {
    graph: Vec<u8>,
    /// Where a file's external weights lie.
    folder: Option<String>,
    provider: Provider,
    /// Where TensorRT keeps what it has compiled.
    engines: Option<PathBuf>,
}

impl Builder {
    fn new(model: &ModelProto, source: GraphSource<'_>, provider: Provider) -> Result<Self> {
        let graph = model.encode_to_vec();
        let folder = match source {
            GraphSource::BuiltIn => None,
            GraphSource::File(folder) => Some(Path::new(".").join(folder).display().to_string()),
        };
        // ONNX Runtime knows an engine by its graph's names alone, and would take it for a model that was trained anew.
        let is_whole = model.graph.iter().flat_map(|graph| &graph.initializer).all(|it| it.external_data.is_empty());
        let cache = cuda::folder().filter(|_| is_whole && matches!(provider, Provider::TensorRt(_)));
        let engines =
            cache.map(|cache| cache.join("tensorrt").join(Runtime::OnnxRuntime(provider).cache_key(&sha256(&graph))));
        if let Some(engines) = &engines {
            std::fs::create_dir_all(engines).with_context(|| format!("can't write {}", engines.display()))?;
            tracing::info!(
                "preparing an engine in {}; the first start builds it, which takes minutes",
                engines.display()
            );
        }
        Ok(Self { graph, folder, provider, engines })
    }

    fn session(&self, threads: usize) -> Result<Session> {
        let build = || -> ort::Result<Session> {
            // A memory pattern is kept for each size that was seen, and spinning threads would starve the other sessions.
            let mut builder = Session::builder()?.with_intra_threads(threads)?.with_memory_pattern(false)?;
            builder = builder.with_config_entry("session.force_spinning_stop", "1")?;
            if let Some(folder) = &self.folder {
                builder = builder.with_config_entry("session.model_external_initializers_file_folder_path", folder)?;
            }
            builder = builder.with_execution_providers(self.provider.registered(self.engines.as_deref()))?;
            builder.commit_from_memory(&self.graph)
        };
        build().context("ONNX Runtime can't compile it")
    }
}

fn run(session: &mut Session, inputs: &[Tensor]) -> Result<Vec<Tensor>> {
    let inputs: Vec<SessionInputValue<'_>> = inputs.iter().map(borrowed).collect::<Result<_>>()?;
    session.run(&inputs[..])?.values().map(|output| copied(&output)).collect()
}

/// A session on the CPU runs one picture at a time, on a number of threads that it is built with. So there is one for
/// each caller that runs at once.
struct Sessions {
    builder: Builder,
    /// Each with its threads.
    idle: Mutex<Vec<(usize, Session)>>,
}

impl Network for Sessions {
    fn run(&self, inputs: Vec<Tensor>) -> Result<Vec<Tensor>> {
        let threads = current_executor_threads();
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let known = idle().extract_if(.., |(own, _)| *own == threads).next();
        let mut session = known.map_or_else(|| self.builder.session(threads), |(_, session)| Ok(session))?;
        let outputs = run(&mut session, &inputs);
        idle().push((threads, session));
        outputs
    }
}

/// Calls `$convert::<$type>` for the `$pattern` that `$kind` matches.
macro_rules! by_kind {
    ($kind:expr, $convert:ident($value:expr), $($pattern:path => $type:ty),*) => {
        match $kind {
            $($pattern => $convert::<$type>($value),)*
            other => bail!("Leeway passes no tensor of {other:?} to or from ONNX Runtime"),
        }
    };
}

trait Element: Datum + Copy + ort::value::PrimitiveTensorElementType {}
impl<T: Datum + Copy + ort::value::PrimitiveTensorElementType> Element for T {}

fn borrowed(input: &Tensor) -> Result<SessionInputValue<'_>> {
    fn of<T: Element>(input: &Tensor) -> Result<SessionInputValue<'_>> {
        Ok(TensorRef::from_array_view((input.shape(), input.try_as_plain_ram()?.as_slice::<T>()?))?.into())
    }
    use DatumType as Kind;
    by_kind!(input.datum_type(), of(input), Kind::F16 => half::f16, Kind::F32 => f32, Kind::F64 => f64,
        Kind::U8 => u8, Kind::U16 => u16, Kind::U32 => u32, Kind::U64 => u64, Kind::Bool => bool,
        Kind::I8 => i8, Kind::I16 => i16, Kind::I32 => i32, Kind::I64 => i64)
}

fn copied(output: &DynValue) -> Result<Tensor> {
    fn of<T: Element>(output: &DynValue) -> Result<Tensor> {
        let (shape, values) = output.try_extract_tensor::<T>()?;
        Tensor::from_shape(&shape.iter().map(|&size| size as usize).collect::<Vec<_>>(), values)
    }
    use TensorElementType as Kind;
    let kind = output.dtype().tensor_type().context("an output is no tensor")?;
    by_kind!(kind, of(output), Kind::Float16 => half::f16, Kind::Float32 => f32, Kind::Float64 => f64,
        Kind::Uint8 => u8, Kind::Uint16 => u16, Kind::Uint32 => u32, Kind::Uint64 => u64, Kind::Bool => bool,
        Kind::Int8 => i8, Kind::Int16 => i16, Kind::Int32 => i32, Kind::Int64 => i64)
}
