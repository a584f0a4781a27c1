//! Labels with their images, and the choice of which are judged: those with no label file, those that the folder lacks,
//! and those of the training split.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use leeway_calibrate::InputNote;
use leeway_calibrate::labels::{LabelledImage, Labels};
use leeway_calibrate::results::Results;
use serde::Deserialize;

use super::error::DatasetError;

/// Labels in any format, and where their images are.
#[derive(Default)]
pub struct Labelled {
    /// Each image's `file` is within [`Self::folder`].
    pub labels: Labels,
    /// The images' folder.
    pub folder: Option<PathBuf>,
    /// What was left out.
    pub notes: Vec<InputNote>,
    /// The images with no label file, until [`Self::settle`] is told what they are.
    pub(super) unlabelled: Vec<LabelledImage>,
    /// The labelled images that the folder lacks. [`Self::settle`] puts them last among the labels, or forgets them.
    pub(super) absent: Vec<LabelledImage>,
    /// The files that are also in the `train` split of a `data.yaml`.
    pub(super) in_train_split: Vec<String>,
    /// Whether that is all of them, though the file has a `val` split of other images.
    pub(super) is_train_split: bool,
    /// Hears of each note as it is made.
    pub(super) listener: Option<fn(&InputNote)>,
}

/// What an image with no label file means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MissingLabels {
    /// It holds no object, so every box in it is false.
    Background,
    /// Nobody has labelled it, so it is left out.
    Skip,
}

impl MissingLabels {
    /// The note that this becomes of these files, if there are any.
    pub(super) fn note<'a>(self, mut files: impl Iterator<Item = &'a String>) -> Option<InputNote> {
        let example = files.next()?.clone();
        let count = files.count() + 1;
        Some(match self {
            Self::Background => InputNote::NoLabelFileBackground { count, example },
            Self::Skip => InputNote::NoLabelFileSkipped { count, example },
        })
    }
}

impl Labelled {
    /// Has `listener` told of the notes so far, and of each later one.
    pub fn telling(self, listener: fn(&InputNote)) -> Self {
        self.notes.iter().for_each(listener);
        Self { listener: Some(listener), ..self }
    }

    /// Records a note that comes after the labels were read.
    pub fn note(&mut self, note: InputNote) {
        self.listener.inspect(|listener| listener(&note));
        self.notes.push(note);
    }

    /// Settles what becomes of the images with no label file, and of labelled images that the folder lacks.
    /// `results` are `None` where a model is to be run.
    pub fn settle(&mut self, missing: Option<MissingLabels>, results: Option<&Results>) -> Result<()> {
        let has_rows_on = |images| results.map(|results| results.has_rows_on(images, &self.labels.images));
        let keeps_absent = has_rows_on(&self.absent) == Some(true);
        // Images on which the results have no box change no count of boxes, whatever they are.
        if missing.is_none() && has_rows_on(&self.unlabelled) != Some(false) {
            self.check_settled()?;
        }
        let missing = missing.unwrap_or(MissingLabels::Skip);
        let mut unlabelled = std::mem::take(&mut self.unlabelled);
        if let Some(note) = missing.note(unlabelled.iter().map(|image| &image.file)) {
            self.note(note);
        }
        if missing == MissingLabels::Background {
            self.labels.images.append(&mut unlabelled);
        }
        let Some(example) = self.absent.first().map(LabelledImage::name) else { return Ok(()) };
        let count = self.absent.len();
        let all = count + self.labels.images.len();
        if keeps_absent {
            self.note(InputNote::AbsentImagesKept { count, all, example });
            self.labels.images.extend_from_slice(&self.absent);
        } else {
            self.note(InputNote::AbsentImagesSkipped { count, all, example });
            self.absent.clear();
        }
        Ok(())
    }

    /// Refuses images with no label file of which nobody has said what they are. Leaving out background images would
    /// overstate the precision, and counting unlabelled ones would understate it.
    pub fn check_settled(&self) -> Result<(), DatasetError> {
        let Some(first) = self.unlabelled.first() else { return Ok(()) };
        let count = self.unlabelled.len();
        Err(DatasetError::UnlabelledImages {
            count,
            all: count + self.labels.images.len(),
            example: first.file.clone(),
        })
    }

    /// The labelled images that are in [`Self::folder`]. They come before any others.
    pub fn on_disk(&self) -> &[LabelledImage] {
        &self.labels.images[..self.labels.images.len().saturating_sub(self.absent.len())]
    }

    /// Refuses to fit a profile on the `train` split of a `data.yaml` that has another for validation.
    pub fn check_not_train_split(&self) -> Result<(), DatasetError> {
        if self.is_train_split {
            Err(DatasetError::ImagesOfTrainSplit { all: self.labels.images.len() })
        } else {
            Ok(())
        }
    }

    /// Leaves out the images of these files, which are on disk.
    pub fn leave_out(&mut self, files: &[String]) {
        let files: BTreeSet<&String> = files.iter().collect();
        self.labels.images.retain(|image| !files.contains(&image.file));
    }

    /// Leaves out the images that `data.yaml` also trains on, and says how many. If that is all of them, they stay, with a
    /// note: sample sets have no real split, and say nothing of what the detector saw.
    pub fn without_train_split(&mut self) -> usize {
        let shared = std::mem::take(&mut self.in_train_split);
        let all = self.labels.images.len();
        let Some(first) = shared.first() else { return 0 };
        if shared.len() == all {
            self.note(if self.is_train_split {
                InputNote::TrainSplitMeasured { all }
            } else {
                InputNote::SplitsIdentical { all }
            });
            return 0;
        }
        self.note(InputNote::SplitsOverlap { count: shared.len(), all, example: first.clone() });
        self.leave_out(&shared);
        shared.len()
    }
}
