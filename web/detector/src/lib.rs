//! An exported site's ONNX detector, which tract runs in a worker.

use anyhow::Result;
use leeway_core::message::Skin;
use leeway_gate::profile::Profile;
use leeway_vision::picture;
use leeway_vision::portable::Portable;
use wasm_bindgen::prelude::*;

/// The network and its profile.
#[wasm_bindgen(js_name = Detector)]
pub struct BrowserDetector {
    network: Portable,
    profile: Profile,
}

#[wasm_bindgen(js_class = Detector)]
impl BrowserDetector {
    /// From the three files that `leeway export` wrote.
    #[wasm_bindgen(constructor)]
    pub fn new(reading: &str, network: &[u8], profile: &str) -> Result<BrowserDetector, JsError> {
        for_javascript(|| {
            let network = Portable::new(serde_json::from_str(reading)?, network)?;
            Ok(Self { network, profile: Profile::from_json(profile)? })
        })
    }

    /// What `/v1/detect` answers for an image file and, if there is one, a visitor's own profile.
    pub fn detect(&self, name: String, image: &[u8], profile: Option<String>) -> Result<String, JsError> {
        for_javascript(|| {
            let own = profile.as_deref().map(Profile::from_json).transpose()?;
            let found = self.network.detect(name, &picture::decode(image)?, own.as_ref().unwrap_or(&self.profile))?;
            Ok(serde_json::to_string(&found)?)
        })
    }
}

/// What `/v1/preview` answers.
#[wasm_bindgen]
pub fn preview(image: &[u8]) -> Result<Vec<u8>, JsError> {
    for_javascript(|| picture::for_showing(&picture::decode(image)?))
}

/// Gives an error to JavaScript with all of its causes, in the page's words.
fn for_javascript<T>(work: impl FnOnce() -> Result<T>) -> Result<T, JsError> {
    work().map_err(|why| {
        let links = why
            .chain()
            .map(|link| leeway_gate::explained(link).map_or_else(|| link.to_string(), |own| own.sentence(Skin::Page)));
        JsError::new(&links.collect::<Vec<_>>().join(": "))
    })
}
