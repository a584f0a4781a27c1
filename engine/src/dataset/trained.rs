//! The images that a parts model was trained on, which would flatter a profile of it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use leeway_shared::gate::candidate::ModelIdentity;
use leeway_shared::gate::profile::Profile;
use leeway_shared::gate::profile::results_kind::ModelTag;
use serde::{Deserialize, Serialize};

use super::{Labelled, fingerprint, read_picture};
use crate::batch::each_image;
use crate::files;
use crate::progress::Progress;

/// Where `leeway train` puts the profile of a model.
pub fn profile_beside(model: &Path) -> PathBuf {
    let is_safetensors = model.extension().is_some_and(|extension| extension == "safetensors");
    let mut path = if is_safetensors { model.with_extension("") } else { model.to_owned() }.into_os_string();
    path.push(".profile.json");
    path.into()
}

/// The fingerprints of a model's training images, as far as Leeway knows them.
#[derive(Debug, Default)]
pub struct TrainingImages(BTreeSet<String>);

impl TrainingImages {
    /// Those of a model from `leeway train`, whose profile lies beside it and is cross-fitted on them.
    pub fn beside(model: &Path, identity: &ModelIdentity) -> Self {
        #[derive(Deserialize)]
        struct Record {
            model: ModelIdentity,
            fitted_on: BTreeSet<String>,
            trained_on: Option<BTreeSet<String>>,
        }
        let text = files::read_text(&profile_beside(model)).unwrap_or_default();
        let record = serde_json::from_str::<Record>(&text).ok().filter(|it| it.model.weights == identity.weights);
        Self(record.map(|record| record.trained_on.unwrap_or(record.fitted_on)).unwrap_or_default())
    }

    /// Those of the built-in parts model, if that is the model that some results name.
    pub fn of_results(model: Option<&ModelTag>) -> Result<Self> {
        let Some(model) = model else { return Ok(Self::default()) };
        let parts = Profile::from_json(leeway_models::PARTS_PROFILE)?;
        let is_parts = ModelTag::new(&parts.model).is_same(model);
        Ok(if is_parts { Self(parts.fitted_on.into_iter().collect()) } else { Self::default() })
    }

    /// The files of the labelled images that are among them.
    pub fn among(&self, labelled: &Labelled) -> Result<Vec<String>> {
        if self.0.is_empty() || labelled.folder.is_none() {
            return Ok(Vec::new());
        }
        let images = labelled.on_disk();
        let found = each_image(images.len(), &Progress::new("image hashes", images.len() as u64), |index| {
            let file = &images[index].file;
            Ok(self.0.contains(&fingerprint(&read_picture(labelled, file)?)).then(|| file.clone()))
        })?;
        Ok(found.into_iter().flatten().collect())
    }

    /// A calibrated profile as it is stored. One of a model from `leeway train` may replace the profile beside that model,
    /// so it keeps the training images, as `trained_on`, apart from those that it was fitted on.
    pub fn store(profile: &Profile, trained: Option<&Self>) -> Result<Vec<u8>> {
        #[derive(Serialize)]
        struct Stored<'a> {
            #[serde(flatten)]
            profile: &'a Profile,
            #[serde(skip_serializing_if = "Option::is_none")]
            trained_on: Option<&'a BTreeSet<String>>,
        }
        Ok(serde_json::to_vec(&Stored { profile, trained_on: trained.map(|images| &images.0) })?)
    }
}
