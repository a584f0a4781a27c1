//! `leeway triage`: unlabelled images into accepted labels and a queue for review.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use leeway_shared::detection::Detections;
use leeway_shared::export;
use leeway_shared::gate::{Acceptance, Drift, Gate, accepts};
use leeway_shared::matching::Matching;
use leeway_shared::report::words::bounded;
use serde::Serialize;

use super::machine::Machine;
use super::{ModelOptions, WrongCall, print_json};
use crate::dataset::{images_in, within};
use crate::files::{temporary_beside, write_atomically};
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
    /// Replace the files of an earlier run in --out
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
        self.check_out(&images)?;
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
        self.write(&accepted, &review, engine.detector.description().categories())?;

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

    /// Fails before the long work if any file that this run might write is there.
    fn check_out(&self, images: &[(PathBuf, String)]) -> Result<()> {
        let mut paths: BTreeSet<PathBuf> = REVIEW.map(PathBuf::from).into();
        paths.insert(if self.format == Format::Coco { "accepted.json" } else { "classes.txt" }.into());
        for (_, name) in images.iter().filter(|_| self.format == Format::Yolo) {
            ensure!(
                paths.insert(label_file(name)),
                "{name} and another image would share {}; rename one",
                label_file(name).display()
            );
        }
        let taken = paths.iter().map(|path| self.out.join(path)).find(|path| path.symlink_metadata().is_ok());
        if let Some(path) = taken.filter(|_| !self.overwrite) {
            bail!("{} exists; choose another --out, or add --overwrite", path.display());
        }
        temporary_beside(&self.out.join("file"))
            .map(drop)
            .with_context(|| format!("can't write in {}", self.out.display()))
    }

    fn write(
        &self,
        accepted: &[&Detections],
        review: &[&Detections],
        categories: export::Categories<'_>,
    ) -> Result<()> {
        let write = |path: &Path, text: &str| write_atomically(&self.out.join(path), text.as_bytes());
        let name = |image: &Detections| image.image.clone().unwrap_or_default();
        match self.format {
            Format::Coco => write("accepted.json".as_ref(), &export::coco_labels(accepted, categories).to_string())?,
            Format::Yolo => {
                write("classes.txt".as_ref(), &(categories.names.join("\n") + "\n"))?;
                accepted
                    .iter()
                    .try_for_each(|image| write(&label_file(&name(image)), &export::yolo(image, categories)))?;
                // An earlier run may have accepted an image that this one doesn't.
                let stale = review.iter().map(|image| self.out.join(label_file(&name(image))));
                stale.filter(|path| self.overwrite && path.exists()).try_for_each(std::fs::remove_file)?;
            }
        }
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
        REVIEW.iter().zip(texts).try_for_each(|(path, text)| write(path.as_ref(), &text))
    }
}
