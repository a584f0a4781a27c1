//! What a picture says of a front's kind, besides its size and its handle.

use leeway_core::bbox::BBox;
use serde::{Deserialize, Serialize};

use super::PartInPicture;

/// Two outlines are of one front if this share of either lies within the other.
const MIN_SHARE_SAME: f32 = 0.5;
/// An outline that keeps less of the old one may have been drawn to part two fronts, each with one of the handles.
const MIN_SHARE_KEPT: f32 = 0.7;

/// The evidence that a part's other fields don't hold. A correction weighs it again, so it needs no network.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct KindCues {
    /// How much it looks like a drawer, a door hinged at a side, and an oven or a dishwasher. What they lack of a sum
    /// of 1 looks like no front, and all are 0 if nothing looked.
    pub appearance: [f32; 3],
    /// Whether its left, top, right and bottom edge are hidden or out of the picture.
    pub unseen: [bool; 4],
    /// Whether another front's handle is in line with its own: to the left, above, to the right and below.
    pub neighbours: [bool; 4],
    /// Whether a low front lies on top of it, as a drawer does on a base unit's door.
    pub under_drawer: bool,
    /// Whether a tall front stands on it, as a fridge's door does on its freezer.
    pub under_door: bool,
    /// How far right and up another handle on the same front is, in metres; 0 if it has only one.
    pub other_handle: [f32; 2],
    /// The chance that its outline is wrong.
    pub outline_risk: f32,
}

impl PartInPicture {
    /// The cues that still hold once a person has drawn the front's outline in this box. If that is mostly off the old
    /// one, it is another front.
    pub(crate) fn cues_within(&self, outline: BBox) -> Option<KindCues> {
        let is_same = outline.share_inside(self.panel_px).max(self.panel_px.share_inside(outline)) > MIN_SHARE_SAME;
        let cues = self.kind_cues.filter(|_| is_same)?;
        let keeps_handles = self.panel_px.share_inside(outline) > MIN_SHARE_KEPT;
        let other_handle = if keeps_handles { cues.other_handle } else { [0.0; 2] };
        Some(KindCues { unseen: [false; 4], outline_risk: 0.0, other_handle, ..cues })
    }
}
