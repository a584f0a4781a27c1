//! `leeway triage`: unlabelled images into accepted labels and a queue for review.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use leeway_shared::detection::Detections;
use leeway_shared::export;
use leeway_shared::gate::{Acceptance, Drift, Gate, accepts};
use leeway_shared::matching::Matching;
use leeway_shared::report::words::bounded;
use serde::Serialize;

use super::machine::Machine;
use super::owned::OwnedFolder;
use super::{ModelOptions, WrongCall, print_json};
use crate::dataset::{images_in, within};

use crate::options::BudgetOptions;

const REVIEW: [&str; 5] = [
    "review/queue.txt",
    "review/label-studio.json",
    "review/label-studio.xml",
    "review/cvat.xml",
    "review/cvat-labels.json",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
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
    #[arg(long, value_enum, default_value_t = Format::Coco)]
    format: Format,
    /// Replace the files of an earlier run in --out, unless they were changed since
    #[arg(long)]
    overwrite: bool,
    /// What stands before an image's path within DIR, in its address for Label Studio
    #[arg(long, value_name = "PREFIX", default_value = export::LABEL_STUDIO_FILES)]
    image_url: String,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    budget: BudgetOptions,
}

#[derive(Serialize)]
struct Summary<'a> {
    images: usize,
    accepted: usize,
    review: usize,
    failed: usize,
    gate: &'a Gate,
    /// How many labelled images `measured` rests on.
    measured_on: usize,
    measured: Option<Acceptance>,
    drift: Option<Drift>,
}

fn label_file(image: &str) -> PathBuf {
    Path::new("labels").join(image).with_extension("txt")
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
            .zip(engine.gate(&self.budget)?)
            .ok_or(WrongCall("triage needs this model's --profile".into()))?;
        let mut found = Vec::new();
        let batch = engine.detect_all(&images, Some(&gate), &machine.outputs()?, |_, image| {
            found.push(image);
            Ok(())
        })?;
        let (accepted, mut review): (Vec<&Detections>, Vec<&Detections>) = found
            .iter()
            .partition(|image| accepts(image.detections.iter().map(|detection| detection.keep == Some(true))));
        let doubt =
            |image: &Detections| image.detections.iter().filter_map(|detection| detection.risk).fold(0.0, f32::max);
        review.sort_by(|a, b| doubt(b).total_cmp(&doubt(a)));
        // The folder is claimed anew, since the user may have worked in it meanwhile.
        let files = self.files(&accepted, &review, engine.detector.description().categories());
        OwnedFolder::claim(&self.out, MANIFEST, &paths, self.overwrite)?.replace(&files)?;

        let measured = profile.evidence.acceptance(&gate).filter(|_| profile.matching == Matching::Coco);
        eprintln!(
            "\n{} images are accepted, and {} wait for review in {}.",
            accepted.len(),
            review.len(),
            self.out.join("review").display()
        );
        match measured {
            Some(measured) if measured.error_rate.is_some() => eprintln!(
                "On the profile's {} labelled images, {} of those accepted had an error: {} a missed object, and {} a false box.\n",
                profile.evidence.images,
                bounded(measured.error_rate),
                bounded(measured.with_missed_object),
                bounded(measured.with_false_box)
            ),
            Some(_) => eprintln!(
                "This gate accepts none of the profile's labelled images, so the error rate of accepted ones is unknown.\n"
            ),
            None => eprintln!(
                "This profile can't tell the error rate of accepted images; calibrate again, with COCO's matching.\n"
            ),
        }
        let (accepted, review, measured_on) = (accepted.len(), review.len(), profile.evidence.images);
        print_json(&Summary {
            images: images.len(),
            accepted,
            review,
            failed: batch.failed,
            gate: &gate,
            measured_on,
            measured,
            drift: batch.drift,
        })?;
        batch.finish()
    }

    /// Every file that this run might write.
    fn paths(&self, images: &[(PathBuf, String)]) -> Result<BTreeSet<PathBuf>> {
        let mut paths: BTreeSet<PathBuf> = REVIEW.map(PathBuf::from).into();
        paths.insert(if self.format == Format::Coco { "accepted.json" } else { "classes.txt" }.into());
        for (_, name) in images.iter().filter(|_| self.format == Format::Yolo) {
            ensure!(
                paths.insert(label_file(name)),
                "{name} and another image would share {}; rename one",
                label_file(name).display()
            );
        }
        Ok(paths)
    }

    /// Each file's text, by its path.
    fn files(
        &self,
        accepted: &[&Detections],
        review: &[&Detections],
        categories: export::Categories<'_>,
    ) -> BTreeMap<PathBuf, String> {
        let name = |image: &Detections| image.image.clone().unwrap_or_default();
        let labels: Vec<(PathBuf, String)> = match self.format {
            Format::Coco => vec![("accepted.json".into(), export::coco_labels(accepted, categories).to_string())],
            Format::Yolo => (accepted.iter().map(|image| (label_file(&name(image)), export::yolo(image, categories))))
                .chain([("classes.txt".into(), categories.names.join("\n") + "\n")])
                .collect(),
        };
        let texts = [
            review.iter().map(|image| name(image) + "\n").collect(),
            review
                .iter()
                .map(|image| export::label_studio_task(image, &self.image_url))
                .collect::<serde_json::Value>()
                .to_string(),
            export::label_studio_interface(categories.names),
            export::cvat(review, categories.names),
            export::cvat_labels(categories.names).to_string(),
        ];
        REVIEW.map(PathBuf::from).into_iter().zip(texts).chain(labels).collect()
    }
}
