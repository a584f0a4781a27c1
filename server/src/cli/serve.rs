//! `leeway serve`.

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use leeway_engine::engine::{Engine, read_profile};
use leeway_engine::model::choice::ModelChoice;
use leeway_engine::model::{Detector, MAX_PASSES};
use leeway_engine::urdf::RobotFlags;
use leeway_shared::gate::profile::{Profile, ProfileError};

use super::WrongCall;
use super::log::LogFormat;
use super::machine::Machine;
use crate::http;
use crate::http::{Access, Limits, Loaded, Served};
use crate::site::assets::Assets;

const BUILT_IN: &str = "built-in";

#[derive(Debug, clap::Parser)]
#[command(mut_args = with_variable)]
pub struct Serve {
    /// The address to listen on
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// The port to listen on; 0 takes a free one
    #[arg(long, default_value_t = 8080)]
    port: u16,
    /// detr, parts, an ONNX file, or a file from `leeway train`. Repeat it for more; the first is the default
    #[arg(long, default_value = "detr", value_delimiter = ',')]
    model: Vec<ModelChoice>,
    /// A profile of one of those, or of a results file. Repeat it for more; a model's first is its default
    #[arg(long, value_name = "FILE", value_delimiter = ',')]
    profile: Vec<PathBuf>,
    /// How the log is written [default: text on a terminal, and otherwise json]
    #[arg(long, value_enum, value_name = "FORMAT")]
    pub log_format: Option<LogFormat>,
    #[command(flatten)]
    assets: Assets,
    #[command(flatten)]
    access: Access,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    robot: RobotFlags,
}

/// `--max-body` is also `LEEWAY_MAX_BODY`.
fn with_variable(flag: clap::Arg) -> clap::Arg {
    let name = format!("LEEWAY_{}", flag.get_id().as_str().to_uppercase());
    flag.env(name)
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl Serve {
    pub fn run(self, machine: &Machine) -> Result<()> {
        for names in [
            Vec::from_iter(self.model.iter().map(ModelChoice::name)),
            self.profile.iter().map(|it| file_name(it)).collect(),
        ] {
            let twice = names.iter().enumerate().find(|(place, name)| names[..*place].contains(name));
            twice.map_or(Ok(()), |(_, name)| {
                Err(WrongCall(format!("two are named {name}, and requests choose by name")))
            })?;
        }
        let advice =
            || format!("can't listen on {}:{}; `leeway serve --port N` takes another port", self.host, self.port);
        let listener = TcpListener::bind((self.host.as_str(), self.port)).with_context(advice)?;
        let (access, limits, assets, machine) =
            (self.access.clone(), self.limits, self.assets.clone(), machine.clone());
        http::serve(listener, access, limits, assets, move || self.load(&machine))
    }

    fn load(&self, machine: &Machine) -> Result<Loaded> {
        let mut robots = vec![(self.robot.robot.as_deref().map_or(BUILT_IN.into(), file_name), self.robot.load()?)];
        if self.robot.robot.is_some() {
            robots.push((BUILT_IN.into(), RobotFlags::default().load()?));
        }
        let profiles = self.profile.iter().map(|path| Ok((file_name(path), read_profile(path)?)));
        let (for_results, profiles): (Vec<_>, Vec<_>) =
            profiles.collect::<Result<Vec<_>>>()?.into_iter().partition(|(_, profile)| profile.results.is_some());
        let mut models = Vec::new();
        for model in &self.model {
            models.extend(with_profiles(model, &profiles, machine)?);
        }
        // Scenes need a parts model, and the samples of a server that is open to all need the built-in one.
        if !self.model.contains(&ModelChoice::Parts) {
            models.extend(with_profiles(&ModelChoice::Parts, &profiles, machine)?);
        }
        if let Some((name, profile)) = profiles.iter().find(|(name, _)| models.iter().all(|it| it.profile != *name)) {
            let why =
                ProfileError::OtherModel(format!("{}, whose weights are those of no --model", profile.model.name));
            return Err(why).context(name.clone());
        }
        Ok(Loaded { models, for_results, robots, seed: machine.seed })
    }
}

/// A model under each of these profiles that is its own, and then under its built-in one. They share its network,
/// unless they ask for other dropout passes.
fn with_profiles(model: &ModelChoice, given: &[(String, Profile)], machine: &Machine) -> Result<Vec<Served>> {
    let load = |passes: usize| model.load(&machine.weights()?, passes, &machine.device).map(Arc::<dyn Detector>::from);
    let (mut networks, mut served) = (vec![(0, load(0)?)], Vec::new());
    let built_in = model.built_in_profile()?.map(|profile| (BUILT_IN.to_owned(), profile));
    let weights = networks[0].1.description().identity.weights.clone();
    for (place, (name, profile)) in
        given.iter().chain(&built_in).enumerate().filter(|(_, it)| it.1.model.weights == weights)
    {
        let passes = profile.passes.min(MAX_PASSES.into());
        let detector = networks.iter().find(|it| it.0 == passes).map_or_else(|| load(passes), |it| Ok(it.1.clone()))?;
        networks.push((passes, detector.clone()));
        profile
            .check_model(&detector.description().identity, &detector.description().classes)
            .with_context(|| name.clone())?;
        let engine = Engine { detector, profile: Some(profile.clone()) };
        served.push(Served::new(model.name(), name.clone(), engine, place == given.len()));
    }
    if served.is_empty() {
        let engine = Engine { detector: networks.swap_remove(0).1, profile: None };
        served.push(Served::new(model.name(), "none".into(), engine, false));
    }
    Ok(served)
}
