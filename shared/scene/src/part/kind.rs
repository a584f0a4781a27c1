//! The kinds of part, and the joint by which each opens.
//!
//! To add a kind, add it at the end of [`Kind`] and of [`Kind::ALL`], and give it a joint in [`Part::articulation`]. Then:
//!
//! - The compiler names each `match` that needs it: its hinge's error (`lift/kind/mod.rs`), the generated kitchens in
//!   `leeway-plan`, and its names in the page.
//! - `lift/kind/model.rs` gives each kind's probability in a picture. It needs an output for the new one, which
//!   `tools/heads/kinds` fits from labels and generated fronts.
//! - `leeway-plan` keeps one prior for each kind, by its place here. `examples/fit_strategies.rs` in `leeway-shared` fits it.
//! - The planner takes a part to slide out of its face, or to turn about an edge of it. Any other joint needs a wider
//!   [`Articulation`], and changes wherever that is read: [`Part::frame`], and `trial.rs` and `collision/sweep.rs` in
//!   `leeway-plan`.
//! - Add its name to the help of the `kind` flags in the server, and to `index.d.ts`.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Panel, Part};

/// How a part opens. A hinge is that edge of the panel, on the face.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Slides out.
    Drawer,
    /// Turns about its left edge.
    LeftHinged,
    /// Turns about its right edge.
    RightHinged,
    /// Turns about its bottom edge, as the door of an oven or a dishwasher does.
    BottomHinged,
    /// Turns about its top edge: a flap.
    TopHinged,
}

impl Kind {
    /// Every kind, in the order of its number.
    pub const ALL: [Self; 5] = [Self::Drawer, Self::LeftHinged, Self::RightHinged, Self::BottomHinged, Self::TopHinged];

    /// The direction from the handle to the hinge, in the part's frame. A drawer has none.
    pub fn towards_hinge(self) -> Option<DVec3> {
        match self {
            Self::Drawer => None,
            Self::LeftHinged => Some(DVec3::NEG_Y),
            Self::RightHinged => Some(DVec3::Y),
            Self::BottomHinged => Some(DVec3::NEG_Z),
            Self::TopHinged => Some(DVec3::Z),
        }
    }

    /// Whether it tilts as it opens.
    pub fn has_level_hinge(self) -> bool {
        matches!(self, Self::BottomHinged | Self::TopHinged)
    }
}

/// How far a part's kind is settled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum KindSource {
    /// The user said so.
    #[default]
    Given,
    /// The picture settles it.
    Inferred,
    /// A guess.
    Ambiguous,
}

/// A part's joint: revolute about an upright or a level hinge, or prismatic out of the face.
/// Of `turn`, `tilt` and `pull`, two are zero.
#[derive(Clone, Copy, Debug)]
pub struct Articulation {
    /// The point of the hinge that is nearest the handle, in the closed part's frame. A drawer's is behind its handle.
    pub hinge: DVec3,
    /// The whole turn about z, anticlockwise from above.
    pub turn: f64,
    /// The whole turn about the part's y, which takes the top of the front outwards.
    pub tilt: f64,
    /// The whole slide.
    pub pull: f64,
}

impl Part {
    /// The joint by which it opens.
    pub fn articulation(&self) -> Articulation {
        let behind_handle = DVec3::NEG_X * self.standoff;
        match self.kind.towards_hinge().zip(self.radius()) {
            Some((towards, radius)) => {
                let rotation = DVec3::X.cross(towards) * self.swing;
                Articulation { hinge: behind_handle + towards * radius, turn: rotation.z, tilt: rotation.y, pull: 0.0 }
            }
            None => Articulation { hinge: behind_handle, turn: 0.0, tilt: 0.0, pull: self.travel },
        }
    }

    /// The distance along the face from the handle to the hinge. A drawer has none.
    pub fn radius(&self) -> Option<f64> {
        let mut panel = self.panel;
        panel.hinge_edge(self.kind).copied()
    }

    /// Moves the hinge's edge to this distance from the handle. A drawer stays as it is.
    pub fn set_radius(&mut self, radius: f64) {
        if let Some(edge) = self.panel.hinge_edge(self.kind) {
            *edge = radius;
        }
    }
}

impl Panel {
    fn hinge_edge(&mut self, kind: Kind) -> Option<&mut f64> {
        match kind {
            Kind::Drawer => None,
            Kind::LeftHinged => Some(&mut self.left),
            Kind::RightHinged => Some(&mut self.right),
            Kind::BottomHinged => Some(&mut self.below),
            Kind::TopHinged => Some(&mut self.above),
        }
    }
}
