//! Which of the images are judged: those with no label file, those that aren't at hand, and those of the training split.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use leeway_shared::calibrate::labels::LabelledImage;
use leeway_shared::calibrate::results::Results;

use super::Labelled;

pub(super) const BACKGROUND: &str = "count as holding no object";
pub(super) const LEFT_OUT: &str = "are left out";

/// What an image with no label file means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MissingLabels {
    /// It holds no object, so every box in it is false
    Background,
    /// Nobody has labelled it, so it is left out
    Skip,
}

/// The flag that says so.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct UnlabelledFlag {
    /// What an image with no file in a folder of YOLO or Pascal VOC labels is [default: refused; under data.yaml, background]
    #[arg(long, value_name = "WHAT")]
    pub missing_labels: Option<MissingLabels>,
}

/// A note on the images with no label file, if there are any.
pub(super) fn without_label_file<'a>(mut files: impl Iterator<Item = &'a String>, fate: &str) -> Option<String> {
    let first = files.next()?;
    Some(format!("{} images have no label file, such as {first}, and {fate}.", files.count() + 1))
}

impl Labelled {
    /// Records a note that comes after the labels were read.
    pub fn note(&mut self, note: String) {
        tracing::warn!("{note}");
        self.notes.push(note);
    }

    /// Settles what becomes of the images with no label file, and of labelled images that aren't at hand.
    /// `results` are `None` where a model is to be run.
    pub fn settle(&mut self, missing: Option<MissingLabels>, results: Option<&Results>) -> Result<()> {
        let has_rows_on = |images| results.map(|results| results.has_rows_on(images, &self.labels.images));
        let (keeps_absent, has_boxes) = (has_rows_on(&self.absent) == Some(true), has_rows_on(&self.unlabelled));
        // Images on which the results have no box change no count of boxes, whatever they are.
        let missing = missing.or((has_boxes == Some(false)).then_some(MissingLabels::Skip));
        if missing.is_none() {
            self.check_settled()?;
        }
        let mut unlabelled = std::mem::take(&mut self.unlabelled);
        let is_background = missing == Some(MissingLabels::Background);
        let fate = if is_background { BACKGROUND } else { LEFT_OUT };
        without_label_file(unlabelled.iter().map(|image| &image.file), fate)
            .into_iter()
            .for_each(|note| self.note(note));
        if is_background {
            self.labels.images.append(&mut unlabelled);
        }
        if let Some(first) = self.absent.first() {
            let (lacking, name) = (self.absent.len(), first.name());
            let (all, fate) =
                (lacking + self.labels.images.len(), if keeps_absent { "get no crops" } else { LEFT_OUT });
            self.note(format!(
                "The images' folder lacks {lacking} of the {all} labelled images, such as {name}; they {fate}."
            ));
        }
        if keeps_absent {
            self.labels.images.extend_from_slice(&self.absent);
        } else {
            self.absent.clear();
        }
        Ok(())
    }

    /// Refuses images with no label file of which nobody has said what they are. Leaving out background images would
    /// overstate the precision, and counting unlabelled ones would understate it.
    pub(super) fn check_settled(&self) -> Result<()> {
        let Some(first) = self.unlabelled.first() else { return Ok(()) };
        bail!(
            "{} of the {} images have no label file, such as {}. If they hold no object, give --missing-labels background; \
             if nobody has labelled them, give --missing-labels skip",
            self.unlabelled.len(),
            self.unlabelled.len() + self.labels.images.len(),
            first.file
        )
    }

    /// The labelled images that are in [`Self::folder`]. They come before any others.
    pub fn at_hand(&self) -> &[LabelledImage] {
        &self.labels.images[..self.labels.images.len().saturating_sub(self.absent.len())]
    }

    /// Leaves out the images of these files, which are at hand.
    pub fn leave_out(&mut self, files: &[String]) {
        let files: BTreeSet<&String> = files.iter().collect();
        self.labels.images.retain(|image| !files.contains(&image.file));
    }

    /// Leaves out the images that `data.yaml` also trains on, and says how many. If that is all of them, the file has no
    /// real split, as sample sets don't, and says nothing of what the detector saw: they stay, with a note.
    pub fn without_train_split(&mut self) -> usize {
        let (shared, all) = (std::mem::take(&mut self.in_train_split), self.labels.images.len());
        let Some(first) = shared.first() else { return 0 };
        if shared.len() == all {
            self.note(format!(
                "The `val` and `train` splits of data.yaml overlap in all {all} images. If the detector was trained on \
                 them, the figures flatter it and the budget will not hold on new images: calibrate on others."
            ));
            return 0;
        }
        self.note(format!(
            "The `val` and `train` splits of data.yaml overlap in {} of the {all} images, such as {first}, which are left out. \
             If the detector wasn't trained on them, take `train` out of the file.",
            shared.len()
        ));
        self.leave_out(&shared);
        shared.len()
    }
}
