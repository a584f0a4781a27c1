//! Graphs on the CPU through ONNX Runtime, whose library the user names.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail};
use ort::session::{Session, SessionInputValue};
use ort::value::{DynValue, TensorElementType, TensorRef};
use prost::Message;
use tract_linalg::multithread::current_executor_threads;
use tract_onnx::pb::ModelProto;
use tract_onnx::prelude::{Datum, DatumType, Tensor};

use super::{GraphSource, Network};

/// Loads the library, for the rest of the process.
pub fn load(library: &Path) -> Result<()> {
    ort::init_from(std::path::absolute(library)?)?.with_telemetry(false).commit();
    Ok(())
}

/// A session runs one picture at a time, on a number of threads that it is built with. So there is one for each
/// caller that runs at once.
pub struct Sessions {
    graph: Vec<u8>,
    /// Where a file's external weights lie.
    folder: Option<String>,
    /// Each with its threads.
    idle: Mutex<Vec<(usize, Session)>>,
}

impl Sessions {
    pub fn compile(graph: &ModelProto, source: GraphSource<'_>) -> Result<Self> {
        let folder = match source {
            GraphSource::BuiltIn => None,
            GraphSource::File(folder) => Some(Path::new(".").join(folder).display().to_string()),
        };
        Ok(Self { graph: graph.encode_to_vec(), folder, idle: Mutex::default() })
    }

    fn session(&self, threads: usize) -> ort::Result<Session> {
        // A memory pattern is kept for each size that was seen, and spinning threads would starve the other sessions.
        let mut builder = Session::builder()?.with_intra_threads(threads)?.with_memory_pattern(false)?;
        builder = builder.with_config_entry("session.force_spinning_stop", "1")?;
        if let Some(folder) = &self.folder {
            builder = builder.with_config_entry("session.model_external_initializers_file_folder_path", folder)?;
        }
        builder.commit_from_memory(&self.graph)
    }
}

impl Network for Sessions {
    fn run(&self, inputs: Vec<Tensor>) -> Result<Vec<Tensor>> {
        let threads = current_executor_threads();
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let known = idle().extract_if(.., |(own, _)| *own == threads).next();
        let mut session = match known {
            Some((_, session)) => session,
            None => self.session(threads).context("ONNX Runtime can't compile it")?,
        };
        let inputs: Vec<SessionInputValue<'_>> = inputs.iter().map(borrowed).collect::<Result<_>>()?;
        let outputs = session.run(&inputs[..])?.values().map(|output| copied(&output)).collect();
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
