//! What the page reads at its start: the samples that are worked out, and what detects a visitor's own photo.
//!
//! The server and `leeway export` write these for the page of their own release, so they have no version. Addresses are
//! relative to the site.

use serde::{Deserialize, Serialize};

/// Where a site has its [`Site`].
pub const MANIFEST: &str = "site.json";

/// The `Accept` of the page's requests, by which a server words its errors for a visitor. It causes no preflight.
pub const PAGE_WORDING: &str = "*/*;wording=page";

/// The demo's contents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Site {
    /// The server that takes uploads where the element names none.
    pub api: Option<String>,
    /// The [`Model`] that found the photos' boxes. It lies apart, since a server may keep it from strangers.
    pub model: String,
    /// Its profile's `Evidence`, or null if it has no profile.
    pub evidence: String,
    /// Whether the evidence and each photo's result are also there [`with_tiles`], by a profile with those views.
    pub has_tiles: bool,
    /// Set if that model also runs in the browser.
    pub detector: Option<DetectorFiles>,
    /// For the Detect view.
    pub photos: Vec<Sample>,
    /// For the Plan view.
    pub scenes: Vec<Sample>,
}

/// Where a site that [has tiles](Site::has_tiles) keeps that profile's counterpart of a result.
pub fn with_tiles(address: &str) -> String {
    format!("{}.tiles.json", address.strip_suffix(".json").unwrap_or(address))
}

/// A detector, as the page and `/v1/info` name it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    /// What a request's `model` takes.
    pub name: String,
    /// What its answers and profiles call it.
    pub id: String,
    /// The labels that it gives.
    pub classes: Vec<String>,
    /// Each one's id in COCO results.
    pub category_ids: Vec<usize>,
}

/// A picture and what was found in it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// Its button's text.
    pub name: String,
    /// Whose picture it is.
    pub credit: String,
    /// A scene may have none.
    pub picture: Option<String>,
    /// Its detections or its scene.
    pub result: String,
    /// For a plain photo's scene, the width that its front was given.
    pub front_width: Option<f64>,
}

/// The addresses of a detector that runs in the browser.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DetectorFiles {
    /// Its `OnnxReading`.
    pub reading: String,
    /// Its ONNX graph.
    pub network: String,
    /// Its profile.
    pub profile: String,
    /// Of those and the wasm module together, by which their download shows its progress.
    pub bytes: usize,
}
