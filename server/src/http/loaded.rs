//! The models, profiles and robots that requests choose among.

use axum::http::StatusCode;
use leeway_engine::Engine;
use leeway_engine::profiled::ProfiledEngine;
use leeway_shared::gate::profile::Profile;
use leeway_shared::gate::views::Views;
use leeway_shared::plan::robot::Robot;

use super::error::ApiError;
use super::metrics::Recent;
use crate::flags::gate::ViewsFlag;

/// A model with one profile, as requests name them.
pub struct Served {
    /// What `model` takes.
    pub name: String,
    /// What `profile` takes.
    pub profile: String,
    /// The detector and that profile.
    pub engine: Engine,
    /// Whether both are Leeway's own, and so no secret.
    pub is_built_in: bool,
    pub(super) recent: Recent,
}

/// In each list the first is the default.
pub struct Loaded {
    /// A model is listed once for each of its profiles.
    pub models: Vec<Served>,
    /// Profiles of results files, by name, for requests to filter that send none.
    pub for_results: Vec<(String, Profile)>,
    /// Each with what `robot` takes.
    pub robots: Vec<(String, Robot)>,
    /// Where a request gives none.
    pub seed: u64,
}

/// Names among what the server has loaded, never paths.
#[derive(Clone, Default, clap::Args)]
pub struct Which {
    /// A model that /v1/info lists, by its name or its id [default: the first]
    #[arg(long)]
    pub model: Option<String>,
    /// One of that model's profiles [default: its first]
    #[arg(long)]
    pub profile: Option<String>,
    #[command(flatten)]
    pub views: ViewsFlag,
}

impl Served {
    /// A model of this name, with no requests counted yet.
    pub fn new(name: String, ProfiledEngine { profile_name, is_built_in, engine }: ProfiledEngine) -> Self {
        let profile = profile_name.unwrap_or("none".into());
        Self { name, profile, engine, is_built_in, recent: Recent::default() }
    }

    /// Those of its profile.
    pub fn views(&self) -> Option<Views> {
        self.engine.profile.as_ref()?.views()
    }

    /// Whether it finds panels and handles, and knows their errors.
    pub fn builds_scenes(&self) -> bool {
        self.engine.finds_parts() && self.engine.profile.is_some()
    }
}

impl Loaded {
    /// How many requests at once keep the networks busy. A model that fell back to the CPU would share its cores out
    /// among all of them.
    pub(super) fn callers(&self) -> usize {
        self.models.iter().map(|served| served.engine.detector.description().device.callers).min().unwrap_or(1)
    }

    /// The model that is named, or else the first that `suits`.
    pub(super) fn find(&self, which: &Which, suits: fn(&Served) -> bool) -> Result<&Served, ApiError> {
        let suitable = || self.models.iter().filter(|served| suits(served));
        let matches = |served: &&Served| {
            let names = [&served.name, &served.engine.detector.description().identity.name];
            let profile = served.engine.profile.as_ref().map(|_| &served.profile);
            which.model.as_ref().is_none_or(|model| names.contains(&model))
                && which.profile.as_ref().is_none_or(|name| Some(name) == profile)
                && which.views.views.is_none_or(|views| served.views() == Some(views))
        };
        suitable().find(matches).ok_or_else(|| {
            let named = |served: &Served| match (&served.engine.profile, served.views()) {
                (_, Some(views)) => format!("model={}&profile={}&views={}", served.name, served.profile, views.name()),
                (Some(_), None) => format!("model={}&profile={}", served.name, served.profile),
                (None, None) => format!("model={}", served.name),
            };
            missing("model and profile", suitable().map(named))
        })
    }
}

/// The one of this name, or else the first.
pub fn named<'a, T>(all: &'a [(String, T)], name: Option<&String>, what: &str) -> Result<&'a T, ApiError> {
    let found = all.iter().find(|(own, _)| name.is_none_or(|name| name == own));
    found.map(|(_, it)| it).ok_or_else(|| missing(what, all.iter().map(|(name, _)| name.clone())))
}

fn missing(what: &str, loaded: impl Iterator<Item = String>) -> ApiError {
    let loaded = Some(loaded.collect::<Vec<_>>().join(" and ")).filter(|list| !list.is_empty());
    let flag = if what == "profile" { "--profile" } else { "--model (parts, for scenes) or --profile" };
    let loaded = loaded.unwrap_or(format!("none: start the server with {flag}"));
    ApiError::new(StatusCode::NOT_FOUND, "not_loaded", format!("no such {what} is loaded; this route has {loaded}"))
}
