//! What the built-in models find in the samples, as `cargo xtask samples` stored it. A server shows that while its
//! weights arrive, and for the kitchens also if it has no model of parts.

use anyhow::Result;
use leeway_engine::model::choice::ModelChoice;
use leeway_shared::report::site::{Site, with_tiles};

use super::assets::built_in;
use super::{EVIDENCE, RESULTS_FOLDER};

/// Where they lie within `static/`.
pub const FOLDER: &str = "samples/worked/";

/// When stored results are shown.
#[derive(Clone, Copy, Debug)]
pub enum Stored {
    /// The server's models would find something else.
    Never,
    /// Until the same models have loaded.
    WhileLoading,
    /// The server has no model for them.
    Always,
}

/// When a server shows the stored results of each view.
#[derive(Clone, Copy, Debug)]
pub struct StandIns {
    /// The photos' boxes, with their model and its evidence.
    pub photos: Stored,
    /// The kitchens.
    pub scenes: Stored,
}

impl StandIns {
    /// Whether they serve in place of what a site has at this address.
    pub fn serve(self, site: &Site, address: &str, has_loaded: bool) -> bool {
        let is_scene = site.scenes.iter().any(|scene| scene.result == address);
        match if is_scene { self.scenes } else { self.photos } {
            _ if !address.starts_with(RESULTS_FOLDER) => false,
            Stored::Never => false,
            Stored::WhileLoading => !has_loaded,
            Stored::Always => true,
        }
    }
}

/// Where the result that a site has at this address is stored.
pub fn path(address: &str) -> String {
    address.replacen(RESULTS_FOLDER, FOLDER, 1)
}

/// What is at such a path. The evidence comes from the built-in profiles.
pub fn read(stored: &str) -> Result<Vec<u8>> {
    if stored == path(EVIDENCE) {
        super::evidence(ModelChoice::Detr.built_in_profile()?.as_ref())
    } else if stored == path(&with_tiles(EVIDENCE)) {
        super::evidence(ModelChoice::Detr.built_in_profile_with_tiles()?.as_ref())
    } else {
        built_in(stored).map(Vec::from)
    }
}
