//! Boxes, poses, statistics and small networks, on which Leeway's other crates rest.

pub mod adam;
pub mod bbox;
pub mod estimate;
pub mod json_scalar;
pub mod message;
pub mod mlp;
pub mod order;
pub mod pose;
pub mod probability;
pub mod runner;
pub mod statistics;
pub mod ufc;
pub mod version;
