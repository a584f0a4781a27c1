//! `leeway triage`: unlabelled images into accepted labels and a queue for review.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use leeway_engine::dataset::{images_in, within};
use leeway_engine::output::OwnedFolder;
use leeway_shared::gate::detection::Detections;
use leeway_shared::gate::export;
use leeway_shared::gate::matching::Matching;
use leeway_shared::gate::{Acceptance, Drift, Evidence, Gate, accepts};
use leeway_shared::report::numbers::bounded;
use serde::Serialize;

use super::detect::{finish, warn};
use super::log::say;
use super::machine::Machine;
use super::{ModelOptions, WrongCall, print_json};
use crate::flags::gate::{BudgetFlags, UnjudgedFlag};

const ACCEPTED: &str = "accepted.json";
const CLASSES: &str = "classes.txt";
const QUEUE: &str = "review/queue.txt";
const REVIEW: [&str; 5] =
    [QUEUE, "review/label-studio.json", "review/label-studio.xml", "review/cvat.xml", "review/cvat-labels.json"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum LabelsFormat {
    /// accepted.json
    Coco,
    /// classes.txt, and labels/ with a text file for each image
    Yolo,
}

const MANIFEST: &str = ".leeway-written.json";

#[derive(Debug, clap::Args)]
pub struct Triage {
    /// A folder of unlabelled images
    #[arg(value_name = "DIR")]
    images: PathBuf,
    /// The folder for the accepted labels and the review queue
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Of the accepted labels
    #[arg(long, value_enum, default_value_t = LabelsFormat::Coco)]
    format: LabelsFormat,
    /// Replace the files of an earlier run in --out, unless they were changed since
    #[arg(long)]
    overwrite: bool,
    /// What stands before an image's path within DIR, in its address for Label Studio [default: /data/local-files/?d=NAME/, with DIR's own name]
    #[arg(long, value_name = "PREFIX")]
    image_url: Option<String>,
    #[command(flatten)]
    unjudged: UnjudgedFlag,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    budget: BudgetFlags,
}

#[derive(Serialize)]
struct TriageSummary<'a> {
    images: usize,
    accepted: usize,
    review: usize,
    failed: usize,
    /// How many boxes are of classes that the profile's labels lack.
    unjudged: usize,
    gate: &'a Gate,
    /// How many labelled images `measured` rests on.
    measured_on: usize,
    measured: Option<Acceptance>,
    drift: Option<Drift>,
}

fn label_file(image: &str) -> PathBuf {
    Path::new("labels").join(image).with_extension("txt")
}

/// How often the same rule was wrong on the labelled images, in a sentence.
fn error_rate(measured: Option<Acceptance>, evidence: &Evidence) -> String {
    match measured {
        Some(measured) if measured.error_rate.is_some() => format!(
            "On the profile's {} labelled images, {} of those accepted had an error: {} a missed object, and {} a false box.",
            evidence.images,
            bounded(measured.error_rate),
            bounded(measured.with_missed_object),
            bounded(measured.with_false_box)
        ),
        Some(_) => {
            "This gate accepts none of the profile's labelled images, so the error rate of accepted ones is unknown."
                .into()
        }
        None => {
            "This profile can't tell the error rate of accepted images; calibrate again, with COCO's matching.".into()
        }
    }
}

impl Triage {
    pub fn run(self, machine: &Machine) -> Result<()> {
        ensure!(self.images.is_dir(), "{} is not a folder", self.images.display());
        let images: Vec<(PathBuf, String)> =
            images_in(&self.images)?.into_iter().map(|path| (path.clone(), within(&path, &self.images))).collect();
        let paths = self.paths(&images)?;
        OwnedFolder::claim(&self.out, MANIFEST, &paths, self.overwrite)?;
        let engine = self.model.load(machine)?;
        let (profile, gate) = engine
            .profile
            .as_ref()
            .zip(engine.gate(&self.budget)?.map(|gate| self.unjudged.apply(gate)))
            .ok_or(WrongCall("triage needs this model's --profile".into()))?;
        let mut found = Vec::new();
        let batch = engine.detect_all(&images, Some(&gate), &machine.outputs()?, |_, mut image| {
            image.detections.retain(|detection| detection.keep.is_some() || gate.keep_unjudged);
            found.push(image);
            Ok(())
        })?;
        batch.warnings.iter().for_each(warn);
        ensure!(
            !found.is_empty(),
            "all {} images failed, so nothing in {} is changed",
            images.len(),
            self.out.display()
        );
        let (accepted, mut review): (Vec<&Detections>, Vec<&Detections>) =
            found.iter().partition(|image| accepts(image.detections.iter().map(|detection| detection.keep)));
        let worst_risk =
            |image: &Detections| image.detections.iter().filter_map(|detection| detection.risk).fold(0.0, f32::max);
        review.sort_by(|a, b| worst_risk(b).total_cmp(&worst_risk(a)));
        let is_listed = |class: usize| profile.evidence.judges(class) || gate.keep_unjudged;
        let files = self.files(&accepted, &review, engine.detector.description().categories(), is_listed)?;
        // The folder is claimed anew, since the user may have worked in it meanwhile.
        let folder = OwnedFolder::claim(&self.out, MANIFEST, &paths, self.overwrite)?;
        if self.overwrite {
            self.check_nothing_is_lost(&folder, &batch.failed)?;
        }
        folder.replace(&files)?;

        let measured = profile.evidence.acceptance(&gate).filter(|_| profile.matching == Matching::Coco);
        say(&format!(
            "{} images are accepted, and {} wait for review in {}.",
            accepted.len(),
            review.len(),
            self.out.join("review").display()
        ));
        say(&error_rate(measured, &profile.evidence));
        print_json(&TriageSummary {
            images: images.len(),
            accepted: accepted.len(),
            review: review.len(),
            failed: batch.failed.len(),
            unjudged: batch.unjudged,
            gate: &gate,
            measured_on: profile.evidence.images,
            measured,
            drift: batch.drift,
        })?;
        finish(batch)
    }

    /// Every file that this run might write.
    fn paths(&self, images: &[(PathBuf, String)]) -> Result<BTreeSet<PathBuf>> {
        let mut paths: BTreeSet<PathBuf> = REVIEW.map(PathBuf::from).into();
        paths.insert(if self.format == LabelsFormat::Coco { ACCEPTED } else { CLASSES }.into());
        for (_, name) in images.iter().filter(|_| self.format == LabelsFormat::Yolo) {
            ensure!(
                paths.insert(label_file(name)),
                "{name} and another image would share {}; rename one",
                label_file(name).display()
            );
        }
        Ok(paths)
    }

    /// Fails if the earlier run has an answer for an image that failed in this one.
    fn check_nothing_is_lost(&self, folder: &OwnedFolder, failed: &[String]) -> Result<()> {
        let [queue, accepted] = [QUEUE, ACCEPTED].map(|path| folder.earlier_text(path.as_ref()).unwrap_or_default());
        let accepted: serde_json::Value = serde_json::from_str(&accepted).unwrap_or_default();
        let accepted =
            accepted["images"].as_array().into_iter().flatten().filter_map(|image| image["file_name"].as_str());
        let answered: BTreeSet<String> = queue.lines().chain(accepted).map(export::legible).collect();
        let is_answered = |name: &&String| {
            answered.contains(&export::legible(name)) || folder.wrote(&self.out.join(label_file(name)))
        };
        if let Some(name) = failed.iter().find(is_answered) {
            bail!(
                "{name} failed, and the earlier run has an answer for it, so nothing in {} is changed; mend or remove the \
                 images that failed, or choose another --out",
                self.out.display()
            );
        }
        Ok(())
    }

    /// Label Studio serves files only from a storage that lies below its document root. So the root is the folder above
    /// the images' own, whose name starts each address.
    fn image_url(&self) -> Result<String> {
        if let Some(prefix) = &self.image_url {
            return Ok(prefix.clone());
        }
        let folder = std::path::absolute(&self.images).and_then(|path| match path.file_name() {
            Some(_) => Ok(path),
            None => path.canonicalize(),
        });
        let folder = folder.with_context(|| format!("can't read {}", self.images.display()))?;
        let name = export::url_path(&folder.file_name().unwrap_or_default().to_string_lossy());
        Ok(format!("{}{name}/", export::LABEL_STUDIO_FILES))
    }

    /// Each file's text, by its path. A class that no box may have isn't listed, except by YOLO, which counts places.
    fn files(
        &self,
        accepted: &[&Detections],
        review: &[&Detections],
        all: export::Categories<'_>,
        is_listed: impl Fn(usize) -> bool,
    ) -> Result<BTreeMap<PathBuf, String>> {
        let listed = (0..all.names.len()).filter(|&class| is_listed(class));
        let (names, ids): (Vec<String>, Vec<usize>) =
            listed.map(|class| (all.names[class].clone(), all.ids[class])).unzip();
        let labels: Vec<(PathBuf, String)> = match self.format {
            LabelsFormat::Coco => {
                let labels = export::coco_labels(accepted, export::Categories { names: &names, ids: &ids });
                vec![(ACCEPTED.into(), labels.to_string())]
            }
            LabelsFormat::Yolo => (accepted.iter())
                .map(|image| (label_file(image.image.as_deref().unwrap_or_default()), export::yolo(image, all)))
                .chain([(CLASSES.into(), export::lines(all.names))])
                .collect(),
        };
        let prefix = self.image_url()?;
        let tasks: serde_json::Value = review.iter().map(|image| export::label_studio_task(image, &prefix)).collect();
        let texts = [
            export::lines(review.iter().filter_map(|image| image.image.as_ref())),
            tasks.to_string(),
            export::label_studio_interface(&names),
            export::cvat(review, &names),
            export::cvat_labels(&names).to_string(),
        ];
        Ok(REVIEW.map(PathBuf::from).into_iter().zip(texts).chain(labels).collect())
    }
}
