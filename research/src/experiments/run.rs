//! All the experiments in turn, and the files that they fill.

use anyhow::Result;
use leeway_shared::core::runner::Runner;

use super::agreement::{LiftedFrame, agreement};
use super::errors::HeldOutErrors;
use super::handles::HandleStudy;
use super::planning::planning_tables;
use super::table::markdown;
use super::ufc_tables::{plot, ufc_tables};
use super::yaws::YawStudy;
use crate::train::HeldOutPhoto;

/// The names of [`ExperimentResults::contents`].
pub const FILES: [&str; 5] = ["tables.md", "tables.json", "nll.svg", "errors.json", "yaw.json"];

/// How large the simulated experiments are.
#[derive(Clone, Copy, Debug)]
pub struct ExperimentOptions {
    /// How many fronts are rendered for the yaw.
    pub fronts: usize,
    /// How many kitchens Table V plans in.
    pub kitchens: usize,
    /// Seeds the rendering, the fits and the bootstrap.
    pub seed: u64,
}

/// What the experiments found.
#[derive(Clone, Debug)]
pub struct ExperimentResults {
    /// Every table.
    pub markdown: String,
    /// The text of each of [`FILES`].
    pub contents: [String; 5],
}

/// Without `photos`, the handle's errors and the planning tables are left out. `frames` lifts an RGB-D sequence, if
/// there is one, for the tables of agreement between frames.
pub fn run(
    photos: Option<&[HeldOutPhoto]>,
    frames: impl FnOnce() -> Result<Option<Vec<LiftedFrame>>>,
    ExperimentOptions { fronts, kitchens, seed }: ExperimentOptions,
    runner: &impl Runner,
) -> Result<ExperimentResults> {
    let handles = photos.map(|photos| HandleStudy::measure(photos, seed, runner)).transpose()?;
    let yaws = YawStudy::measure(fronts, seed, runner)?;
    let mut tables = ufc_tables(handles.as_ref(), &yaws, seed);
    if let Some(frames) = frames()? {
        tables.extend(agreement(&frames, seed)?);
    }
    let errors = HeldOutErrors::new(handles.as_ref(), &yaws);
    tables.extend(planning_tables(&errors, kitchens, seed, runner));
    let markdown = markdown(&tables);
    let contents = [
        markdown.clone(),
        serde_json::to_string(&tables)?,
        plot(handles.as_ref(), &yaws),
        serde_json::to_string(&errors)?,
        serde_json::to_string(&yaws.model)?,
    ];
    Ok(ExperimentResults { markdown, contents })
}
