//! The command line. Results go to standard output and all else to standard error. It exits 0 with any answer, 1 on
//! a failure, and 2 on a wrong call.

mod bench;
mod calibrate;
mod data;
mod detect;
mod experiments;
mod export;
mod filter;
mod fuse;
mod log;
pub mod machine;
mod plan;
mod robot;
mod scene;
mod serve;
mod train;
mod triage;

use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::error::{ContextKind, ContextValue};
use clap::{CommandFactory, Parser, Subcommand};
use leeway_engine::engine::{Engine, read_profile};
use leeway_engine::model::choice::ModelChoice;
use leeway_engine::model::download::SecretUrl;
use leeway_engine::model::runtime::keep_gpu_files_in;
use leeway_shared::core::message::Skin;
use serde::Serialize;

use self::log::printable;
use self::machine::{Machine, MachineFlags};
use crate::flags::gate::ViewsFlag;

/// How far to trust each detection, and robot plans that still work when the estimate is off
#[derive(Debug, Parser)]
#[command(name = "leeway", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    machine: MachineFlags,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Serve the page and the API (the default)
    Serve(serve::Serve),
    /// Find objects, with error bars, a risk and a verdict for each
    Detect(detect::DetectCommand),
    /// Find the drawers and doors in an RGB-D frame or a plain photo, and print a scene
    Scene(scene::SceneCommand),
    /// Combine scenes of one room, in one frame, into one scene
    Fuse(fuse::FuseCommand),
    /// Rank strategies for opening a scene's part, and print a plan
    Plan(plan::PlanCommand),
    /// Say what a URDF was understood as, draw it, and save it as a prepared robot
    Robot(robot::RobotCommand),
    /// Fit a profile of a detector, or of its results file, on labelled images
    Calibrate(calibrate::Calibrate),
    /// Measure a profile on other labelled images
    Evaluate(calibrate::Evaluate),
    /// Add a risk, a verdict and error bars to each row of a results file
    Filter(filter::Filter),
    /// Split unlabelled images into accepted labels and a queue for review
    Triage(triage::Triage),
    /// Train the model of panels and handles, and its profile
    Train(train::Train),
    /// Write the demo as a static site
    Export(export::Export),
    /// Repeat the UfC paper's experiments, and write their tables
    Experiments(experiments::Experiments),
    /// Time a network on this machine, and compare its boxes and risks with tract's on the CPU
    Bench(bench::Bench),
    /// Print a script that completes Leeway's commands and flags in a shell
    Completions {
        /// Which shell
        shell: clap_complete::Shell,
    },
}

/// A detector and its profile.
#[derive(Debug, clap::Args)]
struct ModelOptions {
    /// detr, parts, an ONNX file, or a file from `leeway train`
    #[arg(long, default_value = "detr")]
    model: ModelChoice,
    /// A profile of that model [default: the built-in one]
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    #[command(flatten)]
    views: ViewsFlag,
}

impl ModelOptions {
    fn load(&self, machine: &Machine) -> Result<Engine> {
        let profile = self.model.profile(self.profile.as_deref().map(read_profile).transpose()?, self.views.views)?;
        Engine::load(&self.model, profile, &machine.weights()?, &machine.device)
    }
}

/// A call that is wrong in a way that the flags' definitions can't say.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct WrongCall(String);

/// Runs the command in the process's arguments. Call it before any thread is started.
pub fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|why| exit_with(why));
    let Err(why) = run(cli) else { return ExitCode::SUCCESS };
    if is_closed_output(&why) {
        return ExitCode::SUCCESS;
    }
    log::say(&format!("error: {}", crate::errors::sentence(&why, Skin::Command)));
    let wrong_call = why.is::<WrongCall>() || crate::errors::cause(&why).is_some_and(|cause| cause.is_wrong_call());
    ExitCode::from(if wrong_call { 2 } else { 1 })
}

/// Prints clap's error or help, and exits. What it quotes of the call shows no password and no control character.
fn exit_with(mut why: clap::Error) -> ! {
    for kind in [ContextKind::InvalidValue, ContextKind::InvalidArg, ContextKind::InvalidSubcommand] {
        if let Some(ContextValue::String(quoted)) = why.get(kind) {
            let shown = printable(&SecretUrl::from(quoted.clone()).to_string());
            why.insert(kind, ContextValue::String(shown));
        }
    }
    why.exit()
}

/// Whether the reader of standard output has gone, as `head` does. A write to anything else fails with a context that
/// names its file or URL.
fn is_closed_output(why: &anyhow::Error) -> bool {
    why.chain().len() == 1
        && why.downcast_ref::<std::io::Error>().is_some_and(|why| why.kind() == ErrorKind::BrokenPipe)
}

fn run(Cli { command, machine }: Cli) -> Result<()> {
    let machine = Machine::from(machine);
    if let Ok(cache) = machine.cache() {
        #[expect(unsafe_code, reason = "tract takes its folders only from variables")]
        // SAFETY: no thread has been started yet.
        unsafe {
            keep_gpu_files_in(&cache.join("gpu"));
        }
    }
    leeway_engine::error::set_log_skin(Skin::Command);
    rayon::ThreadPoolBuilder::new().num_threads(machine.threads.map_or(0, usize::from)).build_global()?;
    let command = command.unwrap_or_else(|| {
        Command::Serve(serve::Serve::try_parse_from(["leeway"]).unwrap_or_else(|why| exit_with(why)))
    });
    let _log = if let Command::Serve(serve) = &command {
        Some(log::start_serving(serve.log_format))
    } else {
        log::start();
        None
    };
    match command {
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "leeway", &mut script);
            Ok(std::io::stdout().write_all(&script)?)
        }
        Command::Serve(serve) => serve.run(&machine),
        Command::Scene(scene) => scene.run(&machine),
        Command::Fuse(fuse) => fuse.run(),
        Command::Plan(plan) => plan.run(&machine),
        Command::Robot(robot) => robot.run(),
        Command::Detect(detect) => detect.run(&machine),
        Command::Calibrate(calibrate) => calibrate.run(&machine),
        Command::Evaluate(evaluate) => evaluate.run(&machine),
        Command::Filter(filter) => filter.run(),
        Command::Triage(triage) => triage.run(&machine),
        Command::Train(train) => train.run(&machine),
        Command::Export(export) => export.run(&machine),
        Command::Experiments(experiments) => experiments.run(&machine),
        Command::Bench(bench) => bench.run(&machine),
    }
}

/// Prints one line.
fn print_json(value: &impl Serialize) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", serde_json::to_string(value)?)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_broken_pipe_on_standard_output_is_no_failure() {
        let broken = || anyhow::Error::from(std::io::Error::from(ErrorKind::BrokenPipe));
        assert!(is_closed_output(&broken()));
        assert!(!is_closed_output(&broken().context("can't fetch the weights")));
    }
}
