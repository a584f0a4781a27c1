//! Leeway's mathematics and the types that cross the wire. The same code runs on the server and in the browser, so
//! it uses no files, network, clock, threads or hash order.
//!
//! Readers of JSON are `inline` in wasm. They are then compiled with the page, for size, and share its copy of the parser.

pub mod adam;
pub mod bbox;
pub mod calibrate;
pub mod candidate;
pub mod decode;
pub mod detection;
pub mod experiments;
pub mod export;
pub mod figure;
pub mod figures;
pub mod gate;
pub mod labels;
pub mod lift;
pub mod matching;
pub mod metrics;
mod order;
pub mod paper;
pub mod plan;
pub mod profile;
pub mod report;
pub mod results;
pub mod robot;
pub mod scene;
pub mod site;
mod version;
