//! `leeway serve`.

use std::net::TcpListener;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use leeway_engine::dataset::extension;
use leeway_engine::engine::read_profile;
use leeway_engine::model::choice::ModelChoice;
use leeway_engine::profiled::{self, BUILT_IN, BUILT_IN_TILES};
use leeway_engine::urdf::RobotOptions;
use leeway_shared::gate::profile::{Profile, ProfileError};
use leeway_shared::report::site::Site;

use super::WrongCall;
use super::log::LogFormat;
use super::machine::Machine;
use crate::flags::robot::RobotFlags;
use crate::http;
use crate::http::{Access, Limits, Loaded, PageFiles, Served};
use crate::site;
use crate::site::assets::Assets;
use crate::site::stored::{StandIns, Stored};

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
    /// [default: detr and parts; none if every profile is of a results file]
    #[arg(long, value_delimiter = ',')]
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

/// Each with its file's name.
type Profiles = Vec<(String, Profile)>;

/// The page, with the samples that these models can work out or that are stored.
fn page(assets: Assets, models: &[ModelChoice], has_own_profile: bool) -> PageFiles {
    let first = models.first();
    let is_detr = first == Some(&ModelChoice::Detr) && !has_own_profile;
    let is_parts = first == Some(&ModelChoice::Parts) && !has_own_profile;
    // A model of parts that the user trained is no ONNX file.
    let is_trained = matches!(first, Some(ModelChoice::File(path)) if extension(path) != "onnx");
    let scenes = match is_trained || models.contains(&ModelChoice::Parts) {
        true if is_detr || is_parts => Stored::WhileLoading,
        true => Stored::Never,
        false => Stored::Always,
    };
    let photos = if is_detr { Stored::WhileLoading } else { Stored::Never };
    let mut site = Site { has_tiles: is_detr, ..site::of_samples() };
    site.photos.retain(|_| first.is_some());
    PageFiles::new(assets, site, StandIns { photos, scenes })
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
        let profiles = self.profile.iter().map(|path| Ok((file_name(path), read_profile(path)?)));
        let (for_results, profiles): (Profiles, Profiles) =
            profiles.collect::<Result<Profiles>>()?.into_iter().partition(|(_, profile)| profile.results.is_some());
        let models = self.models(!for_results.is_empty(), !profiles.is_empty());
        let advice =
            || format!("can't listen on {}:{}; `leeway serve --port N` takes another port", self.host, self.port);
        let listener = TcpListener::bind((self.host.as_str(), self.port)).with_context(advice)?;
        let access = self.access.clone();
        let limits = self.limits;
        let machine = machine.clone();
        let page = page(self.assets.clone(), &models, !profiles.is_empty());
        http::serve(listener, access, limits, page, move || self.load(&machine, &models, &profiles, for_results))
    }

    /// The models to load. Built-in ones need a download, so a server of the user's own files gets none unasked.
    fn models(&self, has_results_profile: bool, has_model_profile: bool) -> Vec<ModelChoice> {
        match &self.model[..] {
            [] if has_results_profile && !has_model_profile => Vec::new(),
            [] => vec![ModelChoice::Detr, ModelChoice::Parts],
            [ModelChoice::Detr] if !has_results_profile => vec![ModelChoice::Detr, ModelChoice::Parts],
            named => named.into(),
        }
    }

    fn load(
        &self,
        machine: &Machine,
        choices: &[ModelChoice],
        profiles: &Profiles,
        for_results: Profiles,
    ) -> Result<Loaded> {
        let robot = self.robot.options();
        let mut robots = vec![(robot.urdf.as_deref().map_or(BUILT_IN.into(), file_name), robot.load()?)];
        if robot.urdf.is_some() {
            robots.push((BUILT_IN.into(), RobotOptions::default().load()?));
        }
        let mut models = Vec::new();
        for model in choices {
            let engines = profiled::load(model, profiles, &machine.weights()?, &machine.device)?;
            models.extend(engines.into_iter().map(|engine| Served::new(model.name(), engine)));
        }
        if models.iter().any(|served| served.engine.finds_parts()) {
            leeway_engine::model::geometry::compile_ahead();
        }
        // Each model keeps the place in /v1/info that release 0.1.0 gave it.
        models.sort_by_key(|served| served.profile == BUILT_IN_TILES);
        if let Some((name, profile)) = profiles.iter().find(|(name, _)| models.iter().all(|it| it.profile != *name)) {
            let why = ProfileError::NotServed { fitted: profile.model.name.clone() };
            return Err(why).context(name.clone());
        }
        Ok(Loaded { models, for_results, robots, seed: machine.seed })
    }
}
