//! `leeway export`.

use std::cell::OnceCell;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use axum::http::Uri;
use leeway_engine::dataset::images_at;
use leeway_engine::engine::Engine;
use leeway_engine::model::choice::ModelChoice;
use leeway_engine::output::OwnedFolder;
use leeway_shared::gate::GateRequest;
use leeway_shared::report::site::{MANIFEST, Site};

use super::machine::Machine;
use super::{ModelOptions, WrongCall};
use crate::flags::gate::BudgetFlags;
use crate::site;
use crate::site::assets::Assets;
use crate::site::own::{DETECTOR, SiteFiles};
use crate::site::{OPENING_BUDGET, ResultMaker, SiteResult, assets};

const HASHES: &str = ".leeway-export.json";
/// The most photos, and the most scenes, that a site may have: each is a button on its page.
const MAX_SAMPLES: usize = 200;

#[derive(Debug, clap::Args)]
pub struct Export {
    /// The site's folder. An earlier export's files are replaced, and no others
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Photos, or folders of them, in place of the samples. They are published under their names, without their metadata
    #[arg(long, alias = "image", value_name = "IMAGE_OR_DIR", num_args = 1..)]
    images: Vec<PathBuf>,
    /// Scene files in place of the sample kitchens and, under the same names, their photos
    #[arg(long, alias = "scene", value_name = "FILE", num_args = 1..)]
    scenes: Vec<PathBuf>,
    /// A Leeway server that takes the visitors' uploads
    #[arg(long, value_name = "URL", value_parser = address)]
    api: Option<String>,
    /// Publish the ONNX file of --model and its profile, so that browsers detect in the visitors' uploads. Anyone can then download them
    #[arg(long)]
    publish_model: bool,
    /// Publish neither, which is the default
    #[arg(long, conflicts_with = "publish_model")]
    private_model: bool,
    #[command(flatten)]
    assets: Assets,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    budget: BudgetFlags,
}

impl Export {
    pub fn run(self, machine: &Machine) -> Result<()> {
        ensure!(
            self.model.profile.is_some() || !matches!(self.model.model, ModelChoice::File(_)),
            WrongCall("a demo of your own model needs its --profile, which `leeway calibrate` fits".into())
        );
        let earlier = OwnedFolder::claim(&self.folder, HASHES, &["index.html".into()], true)?;
        let mut photos = images_at(&self.images)?;
        // Where the site lies within a folder of photos, its copies would keep one published after its original has gone.
        photos.retain(|path| !earlier.wrote(path));
        ensure!(
            photos.len() <= MAX_SAMPLES && self.scenes.len() <= 2 * MAX_SAMPLES,
            "a site takes up to {MAX_SAMPLES} photos, and as many scenes"
        );
        let mut folder = SiteFiles::default();
        let scenes = folder.add_scenes(&self.scenes)?;
        let engine = self.model.load(machine)?;
        let mut profile = engine.profile.clone().context("this model has no profile")?;
        let opening = GateRequest { budget: OPENING_BUDGET, ..GateRequest::default() };
        profile.default =
            self.budget.options().request(if self.model.profile.is_some() { profile.default } else { opening })?;
        let maker = ResultMaker { detector: &engine, request: Some(profile.default) };
        maker.gate()?;

        let is_usual = self.model.profile.is_none() && self.model.views.views.is_none() && photos.is_empty();
        let tiles = if is_usual { self.model.model.built_in_profile_with_tiles()? } else { None };
        let tiles = tiles.filter(|tiles| tiles.evidence.gate(&profile.default).is_ok());
        let tiled = tiles.map(|tiles| Engine { detector: engine.detector.clone(), profile: Some(tiles) });

        let mut site = Site { api: self.api.clone(), has_tiles: tiled.is_some(), ..site::of_samples() };
        if self.publish_model {
            let (ModelChoice::File(path), Some(recipe)) = (&self.model.model, engine.detector.recipe()) else {
                bail!(WrongCall("--publish-model needs an ONNX file as --model".into()));
            };
            let advice = || format!("a browser can't run {}; export without --publish-model", path.display());
            site.detector = Some(folder.add_detector(path, recipe, &profile, &self.assets).with_context(advice)?);
            tracing::info!(
                "the site holds {} and its profile, which any visitor can download",
                self.model.model.name()
            );
        } else if engine.detector.recipe().is_some() && !self.private_model {
            tracing::info!("the site doesn't hold {}; --publish-model lets browsers run it", self.model.model.name());
        }
        if !photos.is_empty() {
            site.photos = folder.add_photos(&maker, &photos)?;
            photos.iter().for_each(|path| tracing::info!("the site holds a copy of {}", path.display()));
        }
        if !scenes.is_empty() {
            site.scenes = scenes;
        }
        self.add_page_and_samples(&mut folder, &site, &maker, tiled.as_ref(), machine)?;
        OwnedFolder::claim(&self.folder, HASHES, folder.0.keys(), true)?.replace(&folder.0)?;
        tracing::info!("wrote the site to {}; any file server can serve it", self.folder.display());
        Ok(())
    }

    /// The page, and the built-in samples that the site has kept. `tiled` is the same detector with tiles.
    fn add_page_and_samples(
        &self,
        folder: &mut SiteFiles,
        site: &Site,
        maker: &ResultMaker<'_>,
        tiled: Option<&Engine>,
        machine: &Machine,
    ) -> Result<()> {
        let built_in = OnceCell::new();
        let parts = || match built_in.get() {
            _ if maker.detector.finds_parts() => Ok(maker.detector),
            Some(engine) => Ok(engine),
            None => Engine::load(&ModelChoice::Parts, None, &machine.weights()?, &machine.device)
                .map(|engine| built_in.get_or_init(|| engine)),
        };
        for SiteResult { address, path, has_tiles } in site::results(site) {
            if !folder.0.contains_key(&PathBuf::from(&address)) {
                let detector = tiled.filter(|_| has_tiles).unwrap_or(maker.detector);
                folder.add(&address, ResultMaker { detector, ..*maker }.compute(path, parts)?);
            }
        }
        let is_used = |path: &String| match path.split_once('/') {
            Some(("samples", _)) => site.photos.iter().chain(&site.scenes).any(|it| it.picture.as_ref() == Some(path)),
            Some((_, "README.md" | "package.json" | "node.js")) => false,
            _ => site.detector.is_some() || !path.contains(DETECTOR),
        };
        for path in assets::paths().into_iter().filter(is_used) {
            folder.add(&path, self.assets.read(&path)?.into_owned());
        }
        folder.add(MANIFEST, serde_json::to_vec(site)?);
        Ok(())
    }
}

/// It will be public, so it may hold no password and no query.
fn address(text: &str) -> Result<String, &'static str> {
    let is_web = text.parse::<Uri>().is_ok_and(|address| matches!(address.scheme_str(), Some("http" | "https")));
    let is_plain = is_web && !text.contains(['@', '?', '#']);
    is_plain.then(|| text.into()).ok_or("it takes an address such as https://leeway.example.org, with no key in it")
}
