//! The kinds of part, and the joint by which each opens.
//!
//! To add a kind, add it at the end of [`Kind`] and give it a joint in [`Part::articulation`]. Then:
//!
//! - The compiler names each `match` that needs it: its hinge's error (`motion.rs`, `lift/front.rs`), the generated
//!   kitchens in `leeway-plan`, and its names in the page.
//! - `lift/kind.rs` guesses a kind from a picture. Until it knows the new one, users must give it.
//! - `leeway-plan` keeps one prior for each kind, by its place here. Add the kind to `examples/fit_strategies.rs` in
//!   `leeway-shared`, lengthen `PRIORS` in `grid/mod.rs`, and remake `priors.json`.
//! - The planner takes a part to be a [`Kind::Drawer`], or else a door with an upright hinge. Any other joint needs a
//!   wider [`Articulation`], and changes wherever that is read: [`Part::pose`], and `trial.rs`, `collision/sweep.rs`
//!   and `planner/assess/unseen.rs` in `leeway-plan`.
//! - Add its name to the help of the `kind` flags in the server, to the page's `KINDS` and to `index.d.ts`.

use serde::{Deserialize, Serialize};

use super::Part;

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

/// A part's joint: revolute about an upright hinge, or prismatic out of the face.
#[derive(Clone, Copy, Debug)]
pub struct Articulation {
    /// How far the hinge lies to the right of the handle.
    pub side: f64,
    /// The whole turn about the hinge, anticlockwise from above.
    pub turn: f64,
    /// The whole slide.
    pub pull: f64,
}

impl Part {
    /// The joint by which it opens.
    pub fn articulation(&self) -> Articulation {
        match self.kind {
            Kind::Drawer => Articulation { side: 0.0, turn: 0.0, pull: self.travel },
            Kind::LeftHinged => Articulation { side: -self.panel.left, turn: -self.swing, pull: 0.0 },
            Kind::RightHinged => Articulation { side: self.panel.right, turn: self.swing, pull: 0.0 },
        }
    }
}
