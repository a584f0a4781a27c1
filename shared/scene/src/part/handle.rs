//! The shape and size of a handle.

use serde::{Deserialize, Serialize};

use super::Part;

/// The thickness of a usual bar, in metres. A handle that wasn't measured is taken for one.
pub const USUAL_BAR_THICKNESS: f64 = 0.012;
/// Its length.
pub const USUAL_BAR_LENGTH: f64 = 0.1;

/// A handle as it was measured. The part's `handle` is its middle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum HandleShape {
    /// Round, on one stem.
    Knob {
        /// Across its head.
        diameter: f64,
    },
    /// Along the part's `handle_axis`.
    Bar {
        /// From end to end.
        length: f64,
        /// Across it.
        #[serde(default = "usual_bar_thickness")]
        thickness: f64,
    },
}

const fn usual_bar_thickness() -> f64 {
    USUAL_BAR_THICKNESS
}

impl HandleShape {
    /// A bar of this length and the usual thickness.
    pub const fn bar(length: f64) -> Self {
        Self::Bar { length, thickness: USUAL_BAR_THICKNESS }
    }

    /// Its length and its thickness. A knob's diameter is both.
    pub const fn size(self) -> [f64; 2] {
        match self {
            Self::Knob { diameter } => [diameter; 2],
            Self::Bar { length, thickness } => [length, thickness],
        }
    }
}

impl Part {
    /// Half the length and half the thickness of its handle, or of a usual bar if it wasn't measured.
    pub fn handle_half_size(&self) -> [f64; 2] {
        self.handle_shape.unwrap_or(HandleShape::bar(USUAL_BAR_LENGTH)).size().map(|size| size / 2.0)
    }

    /// Whether nobody has seen its handle, as on a front that was only outlined.
    pub fn is_handle_guessed(&self) -> bool {
        self.picture.is_some_and(|picture| picture.score == 0.0)
    }

    /// Whether its handle is known to be a knob.
    pub fn has_knob(&self) -> bool {
        matches!(self.handle_shape, Some(HandleShape::Knob { .. }))
    }
}
