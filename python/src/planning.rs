//! Plans, and fused scenes. Both take and give JSON text.

use anyhow::Context;
use leeway_engine::planning;
use leeway_shared::core::message::Skin;
use leeway_shared::plan::Parked;
use leeway_shared::plan::robot::Robot;
use leeway_shared::report::robot::{word_answer, word_scene};
use leeway_shared::scene::{self, Scene};
use pyo3::prelude::*;

use crate::error::Result;
use crate::options::{self, Arguments};
use crate::threads::detached;

#[pyfunction]
pub fn plan(
    py: Python<'_>,
    scene: &str,
    earlier: Option<&str>,
    robot: Option<&str>,
    arguments: Arguments,
) -> Result<String> {
    detached(py, arguments, |arguments| {
        let options = options::read(&arguments)?;
        let scene = Scene::from_json(scene).context("`scene`")?;
        let earlier = earlier.map(Parked::from_json).transpose().context("`from_`")?;
        let robot = robot.map(Robot::from_json).transpose().context("`robot` takes what `leeway robot` prepares")?;
        let robot = robot.as_ref().unwrap_or_else(|| Robot::panda());
        let answer = planning::plan(robot, &scene, options, earlier.as_ref())?;
        Ok(serde_json::to_string(&word_answer(answer, Skin::Python))?)
    })
}

#[pyfunction]
pub fn fuse(py: Python<'_>, scenes: &str) -> Result<String> {
    py.detach(|| {
        let fused = scene::fuse::fuse(&Scene::list_from_json(scenes)?)?;
        Ok(serde_json::to_string(&word_scene(fused, Skin::Python))?)
    })
}
