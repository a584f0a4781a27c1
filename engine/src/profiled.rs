//! One model under several profiles, as a server offers it.

use std::sync::Arc;

use anyhow::{Context, Result};
use leeway_shared::gate::profile::Profile;

use crate::engine::Engine;
use crate::model::choice::ModelChoice;
use crate::model::device::DeviceOptions;
use crate::model::weights::WeightSource;
use crate::model::{Detector, MAX_PASSES, NetworkDetector};

/// What a model's built-in profile is called.
pub const BUILT_IN: &str = "built-in";
/// What its built-in profile with tiles is called.
pub const BUILT_IN_TILES: &str = "built-in-tiles";

/// A model with one of its profiles.
pub struct ProfiledEngine {
    /// The profile's name; `None` if the model has no profile.
    pub profile_name: Option<String>,
    /// Whether both the model and the profile are Leeway's own.
    pub is_built_in: bool,
    /// The two, loaded.
    pub engine: Engine,
}

/// The model under each of the named profiles that was fitted on its weights, and then under its built-in ones. They
/// share its network, unless they ask for other dropout passes. A model with no profile is listed once.
pub fn load(
    model: &ModelChoice,
    named: &[(String, Profile)],
    source: &WeightSource,
    device: &DeviceOptions,
) -> Result<Vec<ProfiledEngine>> {
    let profiles: Vec<&Profile> = named.iter().map(|(_, profile)| profile).collect();
    let load = |passes: usize| -> Result<Arc<dyn Detector>> {
        Ok(Arc::<dyn NetworkDetector>::from(model.load_for(&profiles, source, passes, device)?))
    };
    let plain = load(0)?;
    let built_in = model.built_in_profile()?.map(|profile| (BUILT_IN.to_owned(), profile));
    let with_tiles = model.built_in_profile_with_tiles()?.map(|profile| (BUILT_IN_TILES.to_owned(), profile));
    let mut by_passes = vec![(0, plain.clone())];
    let mut engines = Vec::new();
    for (place, (name, profile)) in named.iter().chain(&built_in).chain(&with_tiles).enumerate() {
        if profile.model.weights != plain.description().identity.weights {
            continue;
        }
        let passes = profile.passes.min(MAX_PASSES.into());
        let loaded = by_passes.iter().find(|(own, _)| *own == passes);
        let detector = loaded.map_or_else(|| load(passes), |(_, detector)| Ok(detector.clone()))?;
        by_passes.push((passes, detector.clone()));
        let description = detector.description();
        profile.check_model(&description.identity, &description.classes).with_context(|| name.clone())?;
        let engine = Engine { detector, profile: Some(profile.clone()) };
        engines.push(ProfiledEngine { profile_name: Some(name.clone()), is_built_in: place >= named.len(), engine });
    }
    if engines.is_empty() {
        let engine = Engine { detector: plain, profile: None };
        engines.push(ProfiledEngine { profile_name: None, is_built_in: false, engine });
    }
    Ok(engines)
}
