//! The gate for one frame after another.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use leeway_shared::calibrate::CalibrationOptions;
use leeway_shared::calibrate::stream::{Frame, History, StreamGate};
use leeway_shared::core::message::Skin;
use leeway_shared::gate::Warning;
use leeway_shared::gate::boxes::JudgedBox;
use leeway_shared::report::{filter, warnings};
use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::error::{Result, Told, told};
use crate::options::{self, Arguments};
use crate::profile::Profile;

/// The lock is taken only without the GIL, so that neither waits for the other.
#[pyclass(frozen, module = "leeway._native")]
pub struct Gate(Mutex<StreamGate>);

/// `keep`, `risk`, `sigma`, `margin` and the warnings.
type Verdicts<'py> = (
    Bound<'py, PyArray1<bool>>,
    Bound<'py, PyArray1<f32>>,
    Bound<'py, PyArray2<f32>>,
    Bound<'py, PyArray2<f32>>,
    Vec<Told>,
);

#[pymethods]
impl Gate {
    #[new]
    fn new(py: Python<'_>, profile: &Profile, mut arguments: Arguments) -> Result<Self> {
        let score_cut = options::take(&mut arguments, "score-cut")?;
        let options: CalibrationOptions = options::read(&arguments)?;
        let profile = &profile.parsed;
        py.detach(|| Ok(Self(Mutex::new(StreamGate::new(profile, options.gate_of(profile)?, score_cut)?))))
    }

    fn judge<'py>(
        &self,
        py: Python<'py>,
        corners: PyReadonlyArray2<'py, f32>,
        scores: PyReadonlyArray1<'py, f32>,
        class_ids: PyReadonlyArray1<'py, i64>,
        class_names: BTreeMap<i64, String>,
    ) -> Result<Verdicts<'py>> {
        // Copies, since another thread may write to the arrays once the GIL is released.
        let corners = corners.as_slice()?.as_chunks().0.to_vec();
        let scores = scores.as_slice()?.to_vec();
        let class_ids = class_ids.as_slice()?.to_vec();
        let frame = Frame { corners: &corners, scores: &scores, class_ids: &class_ids, class_names: &class_names };
        let (judged, keep) = py.detach(|| -> Result<_> {
            let mut stream = self.lock();
            let judged = stream.judge(frame)?;
            let keep: Vec<bool> = judged.boxes.iter().map(|own| stream.gate.passes(own.map(|own| own.keep))).collect();
            Ok((judged, keep))
        })?;
        let risk: Vec<f32> = judged.boxes.iter().map(|own| own.map_or(f32::NAN, |own| own.risk)).collect();
        let edges = |of: fn(JudgedBox) -> [f32; 4]| {
            let rows: Vec<[f32; 4]> = judged.boxes.iter().map(|own| own.map_or([f32::NAN; 4], of)).collect();
            Array2::from(rows).into_pyarray(py)
        };
        let warnings = judged.warnings.iter().map(|warning| told(filter::message(warning, Skin::Python))).collect();
        let [sigma, margin] = [edges(|own| own.sigma_px), edges(|own| own.margin_px)];
        Ok((keep.into_pyarray(py), risk.into_pyarray(py), sigma, margin, warnings))
    }

    /// The gate as JSON, and what a user should know before the first frame.
    fn describe(&self, py: Python<'_>) -> Result<(String, Vec<Told>)> {
        py.detach(|| {
            let stream = self.lock();
            Ok((serde_json::to_string(&stream.gate)?, worded(&stream.warnings)))
        })
    }

    /// How many scenes have counted, the gap in the share of risky boxes, and the warnings of drift.
    fn drift(&self, py: Python<'_>) -> (u64, f64, Vec<Told>) {
        py.detach(|| {
            let stream = self.lock();
            let watch = &stream.history.watch;
            let gap = watch.drift().map_or(0.0, |drift| drift.found - drift.expected);
            (watch.scenes(), gap, worded(&watch.warnings(&stream.profile)))
        })
    }

    fn history(&self, py: Python<'_>) -> Result<String> {
        Ok(py.detach(|| serde_json::to_string(&self.lock().history))?)
    }

    /// `None` forgets every frame.
    fn set_history(&self, py: Python<'_>, history: Option<&str>) -> Result<()> {
        py.detach(|| {
            let stored = history.map(serde_json::from_str).transpose()?;
            let mut stream = self.lock();
            stream.history = stored.unwrap_or_else(|| History::new(&stream.profile));
            Ok(())
        })
    }
}

impl Gate {
    fn lock(&self) -> MutexGuard<'_, StreamGate> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn worded(all: &[Warning]) -> Vec<Told> {
    all.iter().map(|warning| told(warnings::message(warning, Skin::Python))).collect()
}
