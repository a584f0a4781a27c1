//! Where `triage` gets its judged boxes: from a model that it runs, or from results.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use leeway_engine::batch::Cores;
use leeway_engine::dataset::{images_in, results, within};
use leeway_engine::engine::Engine;
use leeway_engine::files;
use leeway_engine::model::cache::OutputCache;
use leeway_shared::calibrate::results::{FilterWarning, JudgedBatch, ListedImage, MissingResults, judge_unlabelled};
use leeway_shared::core::json_scalar::Id;
use leeway_shared::core::message::Skin;
use leeway_shared::core::runner::Runner;
use leeway_shared::gate::detection::Detections;
use leeway_shared::gate::profile::Profile;
use leeway_shared::gate::{Drift, Gate, Warning};
use leeway_shared::report::filter;
use leeway_vision::picture;

use crate::cli::detect::warn;

/// A reviewer isn't shown a rejected box of a results file that scores less. Such files often hold hundreds an image.
const MIN_REVIEWED_SCORE: f32 = 0.1;

/// The images of one run.
pub struct JudgedImages<'a> {
    pub images: Vec<Detections>,
    /// Their own ids, if each has one and no two are the same.
    pub ids: Option<Vec<Id>>,
    /// The names of those that got no answer.
    pub failed: Vec<String>,
    /// What judged the boxes, which a score cut may have changed.
    pub profile: Cow<'a, Profile>,
    pub gate: Gate,
    /// Each of the profile's classes' id in COCO files.
    pub category_ids: Vec<usize>,
    pub drift: Option<Drift>,
}

/// Each image of a folder, with its path within that.
pub fn named_images(folder: &Path) -> Result<Vec<(PathBuf, String)>> {
    Ok(images_in(folder)?.into_iter().map(|path| (path.clone(), within(&path, folder))).collect())
}

impl<'a> JudgedImages<'a> {
    /// `profile` is the engine's.
    pub fn of_model(
        engine: &Engine,
        profile: &'a Profile,
        gate: Gate,
        named: &[(PathBuf, String)],
        cache: &OutputCache,
    ) -> Result<Self> {
        let mut images = Vec::new();
        let batch = engine.detect_all(named, Some(&gate), cache, |_, image| {
            images.push(image);
            Ok(())
        })?;
        batch.warnings.iter().for_each(warn);
        Ok(Self {
            images,
            ids: None,
            failed: batch.failed,
            profile: Cow::Borrowed(profile),
            gate,
            category_ids: engine.detector.description().category_ids.clone(),
            drift: batch.drift,
        })
    }

    /// `images` is a folder, or a COCO file that lists them.
    pub fn of_results(
        paths: &[PathBuf],
        missing: Option<MissingResults>,
        images: Option<&Path>,
        profile: &'a Profile,
        gate: &Gate,
    ) -> Result<Self> {
        let results = results::read(paths)?.with_missing(missing);
        let mut failed = Vec::new();
        let listed = match images {
            Some(folder) if folder.is_dir() => Some(on_disk(folder, &mut failed)?),
            Some(list) => Some(files::parsed(list, ListedImage::all_in)?),
            None => listed_in_results(paths),
        };
        let JudgedBatch { images, ids, profile, gate, warnings } =
            judge_unlabelled(results, listed.as_deref(), profile, gate, &Cores)
                .with_context(|| paths[0].display().to_string())?;
        let mut drift = None;
        for warning in &warnings {
            match warning {
                FilterWarning::Gate(Warning::Drift(found)) => drift = Some(*found),
                _ => tracing::warn!("{}", filter::message(warning, Skin::Command).text),
            }
        }
        let ids: Option<Vec<Id>> = ids.into_iter().collect();
        let ids = ids.filter(|ids| BTreeSet::from_iter(ids).len() == ids.len());
        Ok(Self { images, ids, failed, category_ids: category_ids(&profile), profile, gate, drift })
    }

    /// Leaves out the boxes that weren't judged, unless the gate keeps them. Gives how many there were.
    pub fn settle_unjudged(&mut self) -> usize {
        let unjudged = self.images.iter().map(Detections::unjudged).sum();
        for image in &mut self.images {
            image.detections.retain(|detection| detection.keep.is_some() || self.gate.keep_unjudged);
        }
        unjudged
    }

    /// The image at this place, with the boxes that a person should see.
    pub fn for_review(&self, place: usize) -> Detections {
        let mut image = self.images[place].clone();
        if self.profile.results.is_some() {
            image.detections.retain(|detection| detection.keep != Some(false) || detection.score >= MIN_REVIEWED_SCORE);
        }
        image
    }
}

/// An image whose size can't be read is logged, and goes to `failed`.
fn on_disk(folder: &Path, failed: &mut Vec<String>) -> Result<Vec<ListedImage>> {
    let named = named_images(folder)?;
    let sizes =
        Cores.each("image sizes", &named, |(path, _)| picture::size(path).with_context(|| path.display().to_string()));
    let mut listed = Vec::new();
    for ((_, file), size) in named.into_iter().zip(sizes) {
        match size {
            Ok(size) => listed.push(ListedImage { id: None, file, size: Some(size) }),
            Err(why) => {
                tracing::error!("{}", crate::errors::sentence(&why, Skin::Command));
                failed.push(file);
            }
        }
    }
    Ok(listed)
}

/// Results in COCO's layout for labels list their images, blank ones too.
fn listed_in_results(paths: &[PathBuf]) -> Option<Vec<ListedImage>> {
    let lists = paths.iter().map(|path| files::parsed(path, ListedImage::all_in).ok().filter(|list| !list.is_empty()));
    let mut listed = lists.collect::<Option<Vec<_>>>()?.concat();
    let mut seen = BTreeSet::new();
    listed.retain(|image| seen.insert(image.id.clone()));
    Some(listed)
}

/// The results' own ids where each class has a number, and otherwise the classes' places from 1.
fn category_ids(profile: &Profile) -> Vec<usize> {
    let known = || profile.results.iter().flat_map(|kind| &kind.category_ids);
    let own = |class: usize| match known().find(|known| known.1 == class)?.0 {
        Id::Whole(id) => usize::try_from(id).ok(),
        Id::Text(_) => None,
    };
    let classes = profile.evidence.classes.len();
    (0..classes).map(own).collect::<Option<_>>().unwrap_or_else(|| (1..=classes).collect())
}
