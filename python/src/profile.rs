//! A profile, and its file.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use leeway_engine::{files, output};
use leeway_shared::core::json_scalar::Id;
use leeway_shared::gate::profile;
use pyo3::prelude::*;

use crate::error::Result;

#[pyclass(frozen, module = "leeway._native")]
pub struct Profile {
    pub parsed: Arc<profile::Profile>,
    /// Its file, which may hold more than is parsed.
    #[pyo3(get)]
    pub text: String,
}

#[pymethods]
impl Profile {
    #[new]
    fn new(py: Python<'_>, text: String) -> Result<Self> {
        Ok(py.detach(|| Self::parse(text))?)
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> Result<Self> {
        Ok(py.detach(|| Self::parse(files::read_text(&path)?).with_context(|| path.display().to_string()))?)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        output::check(&path, output::PROFILE)?;
        Ok(py.detach(|| output::save(&path, self.text.as_bytes()))?)
    }

    #[getter]
    fn class_names(&self) -> BTreeMap<i64, &str> {
        let ids = self.parsed.results.iter().flat_map(|kind| &kind.category_ids);
        let named = |(id, class): &(Id, usize)| match *id {
            Id::Whole(id) => Some((id, self.parsed.evidence.classes[*class].as_str())),
            _ => None,
        };
        ids.filter_map(named).collect()
    }

    #[getter]
    fn score_floor(&self) -> f32 {
        self.parsed.own_score(self.parsed.score_floor)
    }

    #[getter]
    fn images(&self) -> usize {
        self.parsed.evidence.images
    }
}

impl Profile {
    fn parse(text: String) -> anyhow::Result<Self> {
        Ok(Self { parsed: Arc::new(profile::Profile::from_json(&text)?), text })
    }
}

/// A file's text, in any encoding that the command reads.
#[pyfunction]
pub fn read_text(py: Python<'_>, path: PathBuf) -> Result<String> {
    Ok(py.detach(|| files::read_text(&path))?)
}
