//! Boxes, poses, statistics and small networks, on which Leeway's other crates rest. Nothing here knows of detectors or
//! robots.
//!
//! - Geometry: [`bbox::BBox`] and [`pose::Pose`].
//! - Statistics: [`statistics`], [`probability`], and [`estimate::Estimate`] for a value with its interval.
//! - Learning: [`mlp::Mlp`], its optimiser [`adam::Adam`], and [`ufc::Ufc`], which predicts an estimator's errors.
//! - Errors: [`message::Explain`] gives each a code, and a sentence for each [`message::Skin`].
//! - Stored files: [`version`] and [`json_scalar`].
//! - Long work: [`runner::Runner`], through which a caller lends its cores.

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

explained_errors!(version::NewerVersion);
