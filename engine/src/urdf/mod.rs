//! The user's robot, from a URDF or from the prepared file that one was saved as.
//!
//! `reader.rs` has the steps. A robot is understood by its shapes and joints, and names serve only as hints: `base.rs`
//! finds the wheels, `arms.rs` the arms, `hand/` the gripper, and `pieces.rs` covers it all with spheres.

mod arms;
mod base;
mod chain;
mod clash;
mod collada;
mod controllers;
mod error;
mod hand;
mod meshes;
mod options;
mod picture;
mod pieces;
mod reader;
mod shapes;
mod srdf;
mod tree;
mod tuck;
mod xml;

use anyhow::{Context, Result};
use leeway_shared::plan::robot::Robot;

pub use self::error::{BaseDoubt, UrdfError};
pub use self::hand::Closing;
pub use self::options::{Hold, RobotOptions, ToolPoint};
use self::pieces::Cluster;
use crate::files;

/// A robot, and the shapes that it was made from.
pub struct Reading {
    /// What plans are made for.
    pub robot: Robot,
    /// How far its fingers close, if it was read from a URDF that has them.
    pub closing: Option<Closing>,
    /// Empty unless it was read from a URDF.
    clusters: Vec<Cluster>,
}

impl Reading {
    /// Whether it was read from a URDF, and so has meshes.
    pub fn is_from_urdf(&self) -> bool {
        !self.clusters.is_empty()
    }

    /// Its spheres and its tool frame over its meshes, from several sides.
    pub fn picture(&self) -> image::RgbImage {
        picture::draw(&self.robot, &self.clusters)
    }
}

impl RobotOptions {
    /// The robot that these options describe.
    pub fn load(&self) -> Result<Robot> {
        let reading = self.read()?;
        if reading.is_from_urdf() {
            let Robot { mount, joints, described, .. } = &reading.robot;
            tracing::info!(
                "the robot's base is {}, its arm has {} joints, and its tool is on {:?}; `leeway robot` shows more",
                mount.name(),
                joints.len(),
                described.tip
            );
        }
        Ok(reading.robot)
    }

    /// The same, with its shapes. A file that starts as JSON does is a prepared robot.
    pub fn read(&self) -> Result<Reading> {
        let remounted = |robot: Robot| {
            let mount = self.mount.unwrap_or(robot.mount);
            Reading { robot: robot.on(mount), closing: None, clusters: Vec::new() }
        };
        let Some(path) = &self.urdf else { return Ok(remounted(Robot::panda().clone())) };
        let text = files::read_xml(path)?;
        let reading = match self.first_for_urdf() {
            _ if !text.trim_start().starts_with('{') => {
                reader::read(&text, path, self).map(|(robot, clusters, closing)| Reading { robot, closing, clusters })
            }
            Some(option) => Err(UrdfError::AlreadyPrepared { option }.into()),
            None => Robot::from_json(&text).map(remounted).map_err(Into::into),
        };
        reading.with_context(|| path.display().to_string())
    }
}
