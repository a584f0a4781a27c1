//! Leeway's mathematics.

pub use leeway_calibrate as calibrate;
pub use leeway_core as core;
pub use leeway_gate as gate;
pub use leeway_plan as plan;
pub use leeway_report as report;
pub use leeway_scene as scene;
