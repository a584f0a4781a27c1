//! An exported site's ONNX detector, which tract runs in a worker.

use anyhow::Result;
use leeway_gate::profile::Profile;
use leeway_vision::picture;
use leeway_vision::portable::Portable;
use wasm_bindgen::prelude::*;

/// The network and its profile.
#[wasm_bindgen]
pub struct Detector {
    network: Portable,
    profile: Profile,
}

#[wasm_bindgen]
impl Detector {
    /// From the three files that `leeway export` wrote.
    #[wasm_bindgen(constructor)]
    pub fn new(reading: &str, network: &[u8], profile: &str) -> Result<Detector, JsError> {
        told(|| {
            let network = Portable::new(serde_json::from_str(reading)?, network)?;
            Ok(Self { network, profile: Profile::from_json(profile)? })
        })
    }

    /// What `/v1/detect` answers for an image file and, if there is one, a visitor's own profile.
    pub fn detect(&self, name: String, image: &[u8], profile: Option<String>) -> Result<String, JsError> {
        told(|| {
            let own = profile.as_deref().map(Profile::from_json).transpose()?;
            let found = self.network.detect(name, &picture::decode(image)?, own.as_ref().unwrap_or(&self.profile))?;
            Ok(serde_json::to_string(&found)?)
        })
    }
}

/// What `/v1/preview` answers.
#[wasm_bindgen]
pub fn preview(image: &[u8]) -> Result<Vec<u8>, JsError> {
    told(|| picture::for_showing(&picture::decode(image)?))
}

/// An error with all of its causes.
fn told<T>(work: impl FnOnce() -> Result<T>) -> Result<T, JsError> {
    work().map_err(|why| JsError::new(&format!("{why:#}")))
}
