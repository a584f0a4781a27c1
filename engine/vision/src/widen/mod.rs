//! Widens float16 and int8 graphs to float32, the one type that tract's CPU kernels are quick for.
//!
//! - `half` turns float16 weights and casts into float32.
//! - `lower` rewrites each QOperator node as a float node between `DequantizeLinear` and `QuantizeLinear`.
//! - `levels` rewrites those, and dynamic quantisation, so that floats hold the whole numbers of the int8 network.
//!   Every rounding stays, by the operators in `rounding`: without them it would be another detector.

mod constants;
mod half;
mod levels;
mod lower;
mod rounding;

use std::path::Path;

use anyhow::Result;
use tract_onnx::pb::ModelProto;

use self::constants::Constants;
pub use self::constants::scalar;
pub(crate) use self::rounding::register;

/// The same network in float32, with the same inputs. `folder` holds any weights that are in other files. A graph that is
/// quantised in some way that isn't known here keeps that, and is left to tract.
pub(crate) fn widened(model: &ModelProto, folder: &Path) -> Result<ModelProto> {
    let mut model = model.clone();
    if let Some(graph) = &mut model.graph {
        half::widen(graph, folder)?;
        let is_quantised = graph.node.iter().any(|node| node.op_type.ends_with("izeLinear"));
        let rewritten = || levels::rewrite(graph, lower::to_qdq(&graph.node)?, Constants::new(graph, folder));
        if let Some(wide) = is_quantised.then(rewritten).flatten() {
            *graph = wide;
        }
    }
    Ok(model)
}
