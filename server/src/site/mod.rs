//! The demo's files, as the server sends them and as `leeway export` writes them.

pub mod assets;
pub mod own;
pub mod samples;
pub mod stored;

use anyhow::Result;
use image::RgbImage;
use leeway_engine::engine::Engine;
use leeway_engine::model::cache::OutputCache;
use leeway_shared::gate::profile::Profile;
use leeway_shared::gate::{Budget, Evidence, Gate, GateRequest};
use leeway_shared::report::site::{Site, with_tiles};
use leeway_vision::picture;

/// The folder of the built-in samples' results.
pub const RESULTS_FOLDER: &str = "worked/";
const MODEL: &str = "worked/model.json";
const EVIDENCE: &str = "worked/evidence.json";
/// What the page opens with on a built-in profile, since a visitor grasps a share sooner than a cost.
pub const OPENING_BUDGET: Budget = Budget::Remove(0.9);

/// What works out a site's results.
pub struct ResultMaker<'a> {
    /// What detects in the photos.
    pub detector: &'a Engine,
    /// The budget that the page opens with; `None` for the profile's own.
    pub request: Option<GateRequest>,
}

impl ResultMaker<'_> {
    /// The gate that the page opens with.
    pub fn gate(&self) -> Result<Option<Gate>> {
        let profile = self.detector.profile.as_ref();
        Ok(profile.map(|profile| profile.evidence.gate(&self.request.unwrap_or(profile.default))).transpose()?)
    }

    /// The detections in a picture whose file has this name.
    pub fn detections(&self, name: &str, picture: &RgbImage) -> Result<Vec<u8>> {
        let engine = self.detector;
        let gate = self.gate()?;
        let trust = engine.profile.as_ref().zip(gate.as_ref());
        Ok(serde_json::to_vec(&engine.detect(Some(name.into()), picture, trust, &OutputCache(None))?)?)
    }

    /// A result that [`of_samples`] names. `parts` is asked for the model that builds scenes, if it is needed.
    pub fn compute<'e>(&self, path: &str, parts: impl FnOnce() -> Result<&'e Engine>) -> Result<Vec<u8>> {
        if let Some(photo) = samples::PHOTOS.iter().find(|photo| photo.listed().result == path) {
            self.detections(photo.file, &picture::decode(photo.bytes()?)?)
        } else if let Some(kitchen) = samples::KITCHENS.iter().find(|kitchen| kitchen.listed().result == path) {
            Ok(serde_json::to_vec(&kitchen.scene(parts()?)?)?)
        } else if path == MODEL {
            Ok(serde_json::to_vec(&self.detector.detector.description().model())?)
        } else {
            anyhow::ensure!(path == EVIDENCE, "{path} is no sample's result");
            evidence(self.detector.profile.as_ref())
        }
    }
}

/// A profile's held-out boxes, without what only a score threshold needs.
fn evidence(profile: Option<&Profile>) -> Result<Vec<u8>> {
    let slim = |all: &Evidence| Evidence { scores: Vec::new(), ..all.clone() };
    Ok(serde_json::to_vec(&profile.map(|profile| slim(&profile.evidence)))?)
}

/// The site with the built-in samples, and nothing that takes uploads.
pub fn of_samples() -> Site {
    Site {
        api: None,
        model: MODEL.into(),
        evidence: EVIDENCE.into(),
        has_tiles: false,
        detector: None,
        photos: samples::PHOTOS.iter().map(samples::SamplePhoto::listed).collect(),
        scenes: samples::KITCHENS.iter().map(samples::SampleKitchen::listed).collect(),
    }
}

/// One of the files that a site has from its models.
pub struct SiteResult<'a> {
    /// Where the site has it.
    pub address: String,
    /// What [`ResultMaker::compute`] takes for it.
    pub path: &'a str,
    /// Whether it is by the profile with tiles.
    pub has_tiles: bool,
}

/// All of them.
pub fn results(site: &Site) -> impl Iterator<Item = SiteResult<'_>> {
    let of_profile = || site.photos.iter().map(|sample| &sample.result).chain([&site.evidence]);
    let usual = of_profile().chain(site.scenes.iter().map(|sample| &sample.result)).chain([&site.model]);
    let tiled = of_profile().filter(|_| site.has_tiles);
    let usual = usual.map(|path| SiteResult { address: path.clone(), path, has_tiles: false });
    usual.chain(tiled.map(|path| SiteResult { address: with_tiles(path), path, has_tiles: true }))
}
