//! The files that `triage` writes, and the care that no earlier answer is lost.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use leeway_engine::output::OwnedFolder;
use leeway_shared::calibrate::triage::ImageVerdict;
use leeway_shared::core::json_scalar::Id;
use leeway_shared::gate::detection::Detections;
use leeway_shared::gate::export;
use serde::Serialize;

use super::source::JudgedImages;

const MANIFEST: &str = ".leeway-written.json";
const ACCEPTED: &str = "accepted.json";
const CLASSES: &str = "classes.txt";
const VERDICTS: &str = "images.json";
const QUEUE: &str = "review/queue.txt";
/// These need the images' sizes.
const TASKS: [&str; 4] =
    ["review/label-studio.json", "review/label-studio.xml", "review/cvat.xml", "review/cvat-labels.json"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum LabelsFormat {
    /// accepted.json
    Coco,
    /// classes.txt, and labels/ with a text file for each image
    Yolo,
}

#[derive(Debug, clap::Args)]
pub struct OutputFlags {
    /// The folder for the accepted labels and the review queue
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Of the accepted labels
    #[arg(long, value_enum, default_value_t = LabelsFormat::Coco)]
    format: LabelsFormat,
    /// Replace the files of an earlier run in --out, unless they were changed since
    #[arg(long)]
    overwrite: bool,
    /// What stands before an image's path within IMAGES, in its address for Label Studio [default: /data/local-files/?d=NAME/, with the folder's own name]
    #[arg(long, value_name = "PREFIX")]
    image_url: Option<String>,
}

/// One line of [`VERDICTS`].
#[derive(Serialize)]
struct ImageRow<'a> {
    image: Option<&'a str>,
    #[serde(flatten)]
    verdict: ImageVerdict,
}

fn label_file(image: &str) -> PathBuf {
    Path::new("labels").join(image).with_extension("txt")
}

impl OutputFlags {
    /// Fails if a file that a run on images of these names might write is taken.
    pub fn claim<'a>(&self, names: impl Iterator<Item = &'a String>) -> Result<OwnedFolder> {
        let mut paths: BTreeSet<PathBuf> = TASKS.iter().chain(&[QUEUE, VERDICTS]).map(PathBuf::from).collect();
        paths.insert(if self.format == LabelsFormat::Coco { ACCEPTED } else { CLASSES }.into());
        for name in names.filter(|_| self.format == LabelsFormat::Yolo) {
            let is_within = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
            ensure!(
                is_within,
                "{name} is not a path within a folder, so it has no place in labels/; give the images' folder"
            );
            ensure!(
                paths.insert(label_file(name)),
                "{name} and another image would share {}; rename one",
                label_file(name).display()
            );
        }
        OwnedFolder::claim(&self.out, MANIFEST, &paths, self.overwrite)
    }

    /// `verdicts` has one for each of the images, which are in `folder` if that is known.
    pub fn write(&self, judged: &JudgedImages<'_>, verdicts: &[ImageVerdict], folder: Option<&Path>) -> Result<()> {
        let names = judged.images.iter().filter_map(|image| image.image.as_ref());
        let owned = self.claim(names.chain(&judged.failed))?;
        let files = self.files(judged, verdicts, folder)?;
        if self.overwrite {
            self.check_nothing_is_lost(&owned, &judged.failed)?;
        }
        owned.replace(&files)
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
    fn image_url(&self, folder: Option<&Path>) -> Result<String> {
        if let Some(prefix) = &self.image_url {
            return Ok(prefix.clone());
        }
        let Some(given) = folder else { return Ok(export::LABEL_STUDIO_FILES.into()) };
        let folder = std::path::absolute(given).and_then(|path| match path.file_name() {
            Some(_) => Ok(path),
            None => path.canonicalize(),
        });
        let folder = folder.with_context(|| format!("can't read {}", given.display()))?;
        let name = export::url_path(&folder.file_name().unwrap_or_default().to_string_lossy());
        Ok(format!("{}{name}/", export::LABEL_STUDIO_FILES))
    }

    /// Each file's text, by its path. A class that no box may have isn't listed, except by YOLO, which counts places.
    fn files(
        &self,
        judged: &JudgedImages<'_>,
        verdicts: &[ImageVerdict],
        folder: Option<&Path>,
    ) -> Result<BTreeMap<PathBuf, String>> {
        let JudgedImages { images, profile, gate, category_ids, .. } = judged;
        let all = export::Categories { names: &profile.evidence.classes, ids: category_ids };
        let listed = (0..all.names.len()).filter(|&class| profile.evidence.judges(class) || gate.keep_unjudged);
        let (names, ids): (Vec<String>, Vec<usize>) =
            listed.map(|class| (all.names[class].clone(), all.ids[class])).unzip();
        let (accepted, mut review): (Vec<usize>, Vec<usize>) =
            (0..images.len()).partition(|&place| verdicts[place].accepted);
        review.sort_by(|&a, &b| verdicts[b].uncertainty.total_cmp(&verdicts[a].uncertainty));
        let rows = review
            .iter()
            .chain(&accepted)
            .map(|&place| ImageRow { image: images[place].image.as_deref(), verdict: verdicts[place] });
        let mut files = BTreeMap::from([(VERDICTS.into(), serde_json::to_string(&rows.collect::<Vec<_>>())?)]);

        let sizeless = images.iter().find(|image| image.width == 0).and_then(|image| image.image.as_ref());
        if self.format == LabelsFormat::Coco {
            let id =
                |place: usize, number: i64| judged.ids.as_ref().map_or(Id::Whole(number), |ids| ids[place].clone());
            let accepted: Vec<(Id, &Detections)> =
                accepted.iter().zip(1..).map(|(&place, number)| (id(place, number), &images[place])).collect();
            let labels = export::coco_labels(&accepted, export::Categories { names: &names, ids: &ids });
            files.insert(ACCEPTED.into(), labels.to_string());
        } else if let Some(name) = sizeless {
            bail!("--format yolo needs the images' sizes, and nothing gives that of {name}; give the images' folder");
        } else {
            let labels =
                |image: &Detections| (label_file(image.image.as_deref().unwrap_or_default()), export::yolo(image, all));
            files.extend(accepted.iter().map(|&place| labels(&images[place])));
            files.insert(CLASSES.into(), export::lines(all.names));
        }

        files.insert(QUEUE.into(), export::lines(review.iter().filter_map(|&place| images[place].image.as_ref())));
        if let Some(name) = sizeless {
            tracing::warn!(
                "Nothing gives the size of {name}, so there are no files for Label Studio and CVAT. Give the images' folder for those."
            );
            return Ok(files);
        }
        let review: Vec<Detections> = review.iter().map(|&place| judged.for_review(place)).collect();
        let prefix = self.image_url(folder)?;
        let tasks: serde_json::Value = review.iter().map(|image| export::label_studio_task(image, &prefix)).collect();
        let texts = [
            tasks.to_string(),
            export::label_studio_interface(&names),
            export::cvat(&review.iter().collect::<Vec<_>>(), &names),
            export::cvat_labels(&names).to_string(),
        ];
        files.extend(TASKS.map(PathBuf::from).into_iter().zip(texts));
        Ok(files)
    }
}
