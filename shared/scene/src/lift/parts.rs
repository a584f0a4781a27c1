//! The parts of a scene, one for each handle of each measured front.

use super::camera::rounded;
use super::front::{Front, MIN_EDGE};
use super::grip::Grip;
use super::kind::{self, KindEstimate};
use super::wall::reaches;
use crate::{Kind, KindSource, Panel, Part, PartInPicture, Sigma};

/// No error is stated as larger than this.
const MAX_SIGMA: f64 = 2.0;

/// `given` is the kind of every part, if the user said it.
pub(super) fn parts(fronts: &[Front], given: Option<Kind>) -> Vec<Part> {
    let kinds = given.map_or_else(|| kind::infer(fronts), |kind| vec![KindEstimate::given(kind); fronts.len()]);
    let of_front = fronts.iter().zip(&kinds);
    of_front.flat_map(|(front, kind)| front.grips.iter().map(move |grip| part(front, grip, kind))).collect()
}

pub(super) fn part(front: &Front, grip: &Grip, estimate: &KindEstimate) -> Part {
    let [left, top, right, bottom] = [0, 1, 2, 3].map(|edge| front.side_sigmas[edge].hypot(grip.blur[1 + edge % 2]));
    // A part that may yet be called another kind keeps the largest error of the hinges that it may have.
    let radius = match (estimate.kind, estimate.source) {
        (Kind::Drawer, KindSource::Ambiguous) => left.max(right).max(top).max(bottom),
        (Kind::Drawer, _) | (_, KindSource::Ambiguous) => left.max(right),
        (Kind::LeftHinged, _) => left,
        (Kind::RightHinged, _) => right,
        (Kind::BottomHinged, _) => bottom,
        (Kind::TopHinged, _) => top,
    };
    let pose = front.face.wall.pose;
    let [left, above, right, below] = reaches(grip.place, front.sides).map(|reach| rounded(reach.clamp(MIN_EDGE, 5.0)));
    Part {
        kind: estimate.kind,
        kind_source: estimate.source,
        kind_probabilities: None,
        handle: pose.affine().transform_point3(grip.place).to_array().map(rounded),
        yaw: rounded(glam::DVec2::from_angle(pose.yaw).to_angle()),
        handle_axis: grip.axis,
        axis_dissent: 0,
        handle_shape: grip.shape,
        panel: Panel { left, right, below, above },
        standoff: rounded(grip.place.x),
        travel: Part::default_travel(),
        swing: Part::default_swing(),
        sigma: Some(stored(Sigma { radius, ..grip.sigma })),
        shared_sigma: None,
        looks: Vec::new(),
        picture: Some(PartInPicture {
            handle_px: grip.sighting.bbox.center(),
            sigma_px: grip.sighting.scale_px,
            panel_px: front.panel.bbox,
            score: grip.sighting.score,
        }),
    }
}

pub(super) fn stored(Sigma { out, right, up, yaw, radius, dof }: Sigma) -> Sigma {
    let [out, right, up, yaw, radius] = [out, right, up, yaw, radius].map(|sigma| rounded(sigma.min(MAX_SIGMA)));
    Sigma { out, right, up, yaw, radius, dof }
}
