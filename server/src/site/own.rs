//! A user's photos, scenes and detector, made fit to publish: no metadata of theirs and no path goes along.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use image::RgbImage;
use leeway_engine::dataset::extension;
use leeway_engine::files;
use leeway_engine::model::onnx;
use leeway_engine::progress::Progress;
use leeway_shared::gate::decode::onnx::OnnxReading;
use leeway_shared::gate::decode::onnx::Recipe;
use leeway_shared::gate::profile::Profile;
use leeway_shared::report::site::{DetectorFiles, Sample};
use leeway_shared::scene::Scene;
use leeway_vision::picture;
use leeway_vision::portable::Portable;

use super::ResultMaker;
use super::assets::Assets;

/// The most that a network may have, which is also the most that GitHub takes in one file.
const MAX_NETWORK_BYTES: usize = 100 << 20;
/// The wasm module and the scripts that only a site with a detector needs have this in their names.
pub const DETECTOR: &str = "detector";

/// A site's files, by their paths within it.
#[derive(Default)]
pub struct SiteFiles(pub BTreeMap<PathBuf, Vec<u8>>);

impl SiteFiles {
    /// Adds a file, and gives its address.
    pub fn add(&mut self, path: &str, bytes: Vec<u8>) -> String {
        self.0.insert(path.into(), bytes);
        path.into()
    }

    /// Adds a sample under its file's stem. Its addresses are in plain letters, and no other sample's.
    fn add_sample(&mut self, folder: &str, file: &Path, picture: Option<&RgbImage>, result: Vec<u8>) -> Result<Sample> {
        let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let plain: String = name.to_lowercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
        let stem = |count: usize| match count {
            1 => format!("{folder}/{plain:.80}"),
            _ => format!("{folder}/{plain:.80}-{count}"),
        };
        let stem = (1..).map(stem).find(|stem| !self.0.contains_key(Path::new(&format!("{stem}.json"))));
        let stem = stem.context("no name is free")?;
        let picture = picture.map(picture::for_showing).transpose()?;
        Ok(Sample {
            picture: picture.map(|jpeg| self.add(&format!("{stem}.jpg"), jpeg)),
            result: self.add(&format!("{stem}.json"), result),
            name,
            ..Sample::default()
        })
    }

    /// Adds each photo with its detections.
    pub fn add_photos(&mut self, maker: &ResultMaker<'_>, paths: &[PathBuf]) -> Result<Vec<Sample>> {
        let progress = Progress::new("images", paths.len() as u64);
        let add = |path: &PathBuf| {
            let picture = read_picture(path)?;
            let found = maker.detections(&path.file_name().unwrap_or_default().to_string_lossy(), &picture)?;
            progress.advance();
            self.add_sample("photos", path, Some(&picture), found)
        };
        paths.iter().map(add).collect()
    }

    /// Adds the scene files among `paths`. The others are their photos, paired by name unless there is one of each.
    pub fn add_scenes(&mut self, paths: &[PathBuf]) -> Result<Vec<Sample>> {
        let (scenes, photos): (Vec<&PathBuf>, Vec<&PathBuf>) = paths.iter().partition(|path| extension(path) == "json");
        let are_paired = |scene: &Path, photo: &Path| paths.len() == 2 || scene.file_stem() == photo.file_stem();
        if let Some(lone) = photos.iter().find(|photo| !scenes.iter().any(|scene| are_paired(scene, photo))) {
            bail!(
                "{} belongs to no scene: --scenes takes NAME.json files, and photos of the same NAME",
                lone.display()
            );
        }
        let add = |path: &&PathBuf| {
            let scene = files::parsed(path, Scene::from_json)?;
            let own: Vec<&&PathBuf> = photos.iter().filter(|photo| are_paired(path, photo)).collect();
            let beside = own.iter().find(|photo| photo.parent() == path.parent());
            let picture = beside.or(own.first()).map(|photo| read_picture(photo)).transpose()?;
            let size = picture.as_ref().map(|picture| [picture.width(), picture.height()]);
            ensure!(
                size.is_none() || size == scene.camera.map(|camera| camera.size),
                "{} was not made from a photo of that size; give its own photo, or none",
                path.display()
            );
            self.add_sample("scenes", path, picture.as_ref(), serde_json::to_vec(&scene)?)
        };
        scenes.iter().map(add).collect()
    }

    /// Adds an ONNX file and its profile, once they have run here as they will in a browser.
    pub fn add_detector(
        &mut self,
        path: &Path,
        recipe: &Recipe,
        profile: &Profile,
        assets: &Assets,
    ) -> Result<DetectorFiles> {
        let network = onnx::bare_graph(&files::read(path)?)?;
        ensure!(network.len() <= MAX_NETWORK_BYTES, "it has over {} MB", MAX_NETWORK_BYTES >> 20);
        let reading =
            OnnxReading { identity: profile.model.clone(), recipe: recipe.clone(), classes: recipe.classes.clone() };
        Portable::new(reading.clone(), &network)?.detect(String::new(), &RgbImage::new(640, 480), profile)?;
        let (reading, profile) = (serde_json::to_vec(&reading)?, serde_json::to_vec(profile)?);
        Ok(DetectorFiles {
            bytes: assets.read("leeway/pkg/detector_bg.wasm")?.len() + reading.len() + network.len() + profile.len(),
            reading: self.add("model/reading.json", reading),
            network: self.add("model/network.onnx", network),
            profile: self.add("model/profile.json", profile),
        })
    }
}

fn read_picture(path: &Path) -> Result<RgbImage> {
    picture::decode(&files::read(path)?).with_context(|| path.display().to_string())
}
