//! Detected handles and panels, and which handle lies on which panel.

use leeway_core::bbox::BBox;
use leeway_core::probability::sigmoid;

use super::kind::Appearance;
use super::relief::Relief;
use super::seen_shape::SeenShape;

/// Handles that score less are passed over. A handle vouches for the panel that it lies on, so all panels count.
pub const MIN_HANDLE_SCORE: f32 = 0.3;

/// A panel that is less likely than this to hold a handle is not its panel.
const MIN_CHANCE_TO_HOLD: f32 = 0.1;

/// A detected handle or panel, in pixels of the colour image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sighting {
    /// Where it is.
    pub bbox: BBox,
    /// The detector's confidence.
    pub score: f32,
    /// The chance that the box is false.
    pub risk: f32,
    /// The scale of its error as a Student t with 4 degrees of freedom: a handle's centre, or a panel's sides.
    pub scale_px: [f32; 2],
    /// Of a handle that was looked at closely. Its box is then tight, and no other sighting is the same handle.
    pub shape: Option<SeenShape>,
}

impl Sighting {
    /// Whether the box is more likely right than wrong.
    pub(super) fn is_trusted(&self) -> bool {
        self.risk < 0.5
    }

    /// The detector's boxes of handles are loose, and two that overlap are one long handle, seen twice.
    pub(super) fn repeats(&self, other: &Self) -> bool {
        self.shape.and(other.shape).is_none() && self.bbox.intersection(other.bbox) > 0.0
    }
}

/// The parts model's boxes that are worth lifting.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sightings {
    /// By falling score.
    pub handles: Vec<Sighting>,
    /// In any order.
    pub panels: Vec<Sighting>,
    /// The depth and normals that are predicted from the same picture.
    pub relief: Option<Relief>,
    /// What the picture's fronts look like. Without it, geometry alone gives their kinds.
    pub appearance: Option<Appearance>,
}

impl Sightings {
    /// The panel that is likeliest both to be real and, given its edges' errors, to hold this handle.
    fn panel_of(&self, handle: &Sighting) -> Option<&Sighting> {
        let chances = self.panels.iter().map(|panel| {
            let inside = |edge: usize| {
                let depth_px =
                    (handle.bbox.center()[edge % 2] - panel.bbox.0[edge]) * if edge < 2 { 1.0 } else { -1.0 };
                sigmoid(1.5 * depth_px / panel.scale_px[edge % 2])
            };
            (panel, (0..4).map(inside).product::<f32>())
        });
        let holders = chances.filter(|&(_, holds)| holds >= MIN_CHANCE_TO_HOLD);
        holders
            .map(|(panel, holds)| (panel, holds * (1.0 - panel.risk)))
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(panel, _)| panel)
    }

    /// Each handle with its panel, if it has one. One that repeats a better one on that panel is passed over.
    pub(super) fn pairs(&self) -> Vec<(&Sighting, Option<&Sighting>)> {
        let mut pairs: Vec<(&Sighting, Option<&Sighting>)> = Vec::new();
        for handle in &self.handles {
            let panel = self.panel_of(handle);
            if !pairs.iter().any(|&(other, its)| its == panel && handle.repeats(other)) {
                pairs.push((handle, panel));
            }
        }
        pairs
    }
}

/// Whether each edge of a box lies within this share of the picture's side from its border.
pub(super) fn near_border(bbox: BBox, size: [u32; 2], share: f32) -> [bool; 4] {
    std::array::from_fn(|edge| !(share..1.0 - share).contains(&(bbox.0[edge] / size[edge % 2] as f32)))
}

/// Whether each edge of a box is at the picture's border.
pub(super) fn at_border(bbox: BBox, size: [u32; 2]) -> [bool; 4] {
    near_border(bbox, size, 0.01)
}
