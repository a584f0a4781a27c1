//! The built-in sample pictures.

use anyhow::Result;
use leeway_engine::depth;
use leeway_engine::engine::Engine;
use leeway_engine::model::cache::OutputCache;
use leeway_engine::options::SceneOptions;
use leeway_shared::core::message::Skin;
use leeway_shared::report::robot::word_scene;
use leeway_shared::report::site::Sample;
use leeway_shared::scene::Scene;
use leeway_vision::picture;

use super::RESULTS_FOLDER;
use super::assets::built_in;

const RENDERED: &str = "A rendered kitchen.";
const INTRINSICS: [f64; 4] = [560.0, 560.0, 399.5, 299.5];

/// A sample for the Detect view.
pub struct SamplePhoto {
    name: &'static str,
    /// Its name among the samples.
    pub file: &'static str,
    credit: &'static str,
}

/// The page opens on the first.
pub const PHOTOS: [SamplePhoto; 4] = [
    SamplePhoto { name: "Astronaut", file: "astronaut.jpg", credit: "Photo: NASA, public domain." },
    SamplePhoto { name: "Coffee", file: "coffee.jpg", credit: "Photo: Rachel Michetti, CC0." },
    SamplePhoto { name: "Cat", file: "cat.jpg", credit: "Photo: Stéfan van der Walt, CC0." },
    SamplePhoto { name: "Kitchen", file: "kitchen-1.jpg", credit: RENDERED },
];

impl SamplePhoto {
    /// Its entry in the site.
    pub fn listed(&self) -> Sample {
        Sample {
            name: self.name.into(),
            credit: self.credit.into(),
            picture: Some(format!("samples/{}", self.file)),
            result: format!("{RESULTS_FOLDER}{}.json", self.file),
            front_width: None,
        }
    }

    /// Its file.
    pub fn bytes(&self) -> Result<&'static [u8]> {
        built_in(&format!("samples/{}", self.file))
    }
}

/// A sample for the Plan view.
pub struct SampleKitchen {
    name: &'static str,
    stem: &'static str,
    /// In place of the depth, what a visitor would say of one front: its width and its corners.
    front: Option<(f64, [f64; 8])>,
}

/// The page opens on the first.
pub const KITCHENS: [SampleKitchen; 4] = [
    SampleKitchen { name: "Navy", stem: "kitchen-3", front: None },
    SampleKitchen { name: "Sage", stem: "kitchen-1", front: None },
    SampleKitchen { name: "Oak", stem: "kitchen-2", front: None },
    SampleKitchen {
        name: "Sage, no depth",
        stem: "kitchen-1",
        front: Some((0.49, [133., 177., 253., 182., 272., 356., 166., 347.])),
    },
];

impl SampleKitchen {
    /// Its entry in the site.
    pub fn listed(&self) -> Sample {
        Sample {
            name: self.name.into(),
            credit: RENDERED.into(),
            picture: Some(format!("samples/{}.jpg", self.stem)),
            result: format!(
                "{RESULTS_FOLDER}{}{}.scene.json",
                self.stem,
                if self.front.is_some() { "-photo" } else { "" }
            ),
            front_width: self.front.map(|(width, _)| width),
        }
    }

    /// What a parts model finds in it.
    pub fn scene(&self, parts: &Engine) -> Result<Scene> {
        let file = |ending: &str| built_in(&format!("samples/{}.{ending}", self.stem));
        let depth = if self.front.is_none() { Some(depth::decode(file("depth.png")?, None)?) } else { None };
        let (front_width, corners) = self.front.unzip();
        let options = SceneOptions { intrinsics: Some(INTRINSICS), front_width, corners, ..SceneOptions::default() };
        let scene =
            parts.scene(&picture::decode(file("jpg")?)?, None, depth.as_ref(), &options, None, &OutputCache(None))?;
        Ok(word_scene(scene, Skin::Command))
    }
}
