//! A front as a picture shows it, and the part that it makes on a plane.

use glam::DVec3;
use leeway_core::bbox::BBox;

use super::face::{DepthSource, Face};
use super::front::Front;
use super::grip::Grip;
use super::kind::KindEstimate;
use super::parts::part;
use super::sightings::Sighting;
use super::wall::{Wall, reaches};
use crate::{HandleAxis, HandleShape, Kind, KindCues, Part, PartInPicture, Sigma};

#[derive(Clone, Copy)]
pub(super) struct Marks {
    pub picture: PartInPicture,
    /// Whether the left, top, right and bottom edges are out of the picture.
    pub unseen: [bool; 4],
    /// Whether the panel's shape may settle the kind.
    pub trusted: bool,
    /// Without it, a bar at a front's side is taken to stand upright.
    pub axis: Option<HandleAxis>,
    pub shape: Option<HandleShape>,
    /// If it was given.
    pub kind: Option<Kind>,
}

impl Marks {
    /// The part with this handle and these sides. `side_sigmas` is the error of each side.
    pub fn part(&self, wall: &Wall, handle: DVec3, sides: [f64; 4], sigma: Sigma, side_sigmas: [f64; 4]) -> Part {
        let [left, _, right, _] = reaches(handle, sides);
        let at_side = (left - right).abs() > 0.4 * (left + right);
        let PartInPicture { handle_px: [x, y], sigma_px, panel_px, score, kind_cues } = self.picture;
        let grip = Grip {
            sighting: Sighting { bbox: BBox([x, y, x, y]), score, risk: 0.0, scale_px: sigma_px, shape: None },
            place: handle,
            axis: self.axis.unwrap_or(if at_side { HandleAxis::Vertical } else { HandleAxis::Horizontal }),
            shape: self.shape,
            blur: DVec3::ZERO,
            sigma,
        };
        let front = Front {
            face: Face { wall: wall.clone(), out_sigma: sigma.out, yaw_sigma: sigma.yaw, source: DepthSource::Photo },
            panel: Sighting { bbox: panel_px, score, risk: f32::from(!self.trusted), scale_px: sigma_px, shape: None },
            sides,
            side_sigmas,
            unseen: self.unseen,
            grips: vec![grip],
        };
        let outlined = KindCues { unseen: front.unseen, outline_risk: front.panel.risk, ..KindCues::default() };
        let cues = kind_cues.unwrap_or(outlined);
        let estimate = self.kind.map_or_else(|| KindEstimate::of(&front, &cues), KindEstimate::given);
        part(&front, &front.grips[0], &estimate, cues)
    }
}
