//! `leeway plan`.

use std::path::PathBuf;

use anyhow::Result;
use leeway_engine::files::parsed;
use leeway_engine::planning;
use leeway_shared::core::message::Skin;
use leeway_shared::plan::Parked;
use leeway_shared::report::robot::word_answer;
use leeway_shared::scene::Scene;

use super::machine::Machine;
use super::print_json;
use crate::flags::plan::PlanFlags;
use crate::flags::robot::RobotFlags;

#[derive(Debug, clap::Args)]
pub struct PlanCommand {
    /// A scene's JSON file, or - for standard input
    scene: PathBuf,
    /// An earlier answer: combine its scene with this one, and plan the motion for its part from its base
    #[arg(long, value_name = "PLAN")]
    from: Option<PathBuf>,
    #[command(flatten)]
    flags: PlanFlags,
    #[command(flatten)]
    robot: RobotFlags,
}

impl PlanCommand {
    pub fn run(self, machine: &Machine) -> Result<()> {
        let scene = parsed(&self.scene, Scene::from_json)?;
        let from = self.from.map(|path| parsed(&path, Parked::from_json)).transpose()?;
        let robot = self.robot.options().load()?;
        let answer = planning::plan(&robot, &scene, self.flags.options(machine.seed), from.as_ref())?;
        print_json(&word_answer(answer, Skin::Command))
    }
}
