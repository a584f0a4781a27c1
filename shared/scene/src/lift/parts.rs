//! The parts of a scene, one for each handle of each measured front.

use super::camera::rounded;
use super::front::{Front, MIN_EDGE};
use super::grip::Grip;
use super::kind::{Appearance, KindEstimate, cues};
use super::wall::reaches;
use crate::{Kind, KindCues, Panel, Part, PartInPicture, Sigma};

/// No error is stated as larger than this.
const MAX_SIGMA: f64 = 2.0;

/// `given` is the kind of every part, if the user said it.
pub(super) fn parts(fronts: &[Front], appearance: Option<&Appearance>, given: Option<Kind>) -> Vec<Part> {
    let mut parts = Vec::new();
    for (index, front) in fronts.iter().enumerate() {
        let cues = cues::gather(index, fronts, appearance);
        let estimate = given.map_or_else(|| KindEstimate::of(front, &cues), KindEstimate::given);
        for grip in &front.grips {
            parts.push(part(
                front,
                grip,
                &estimate,
                KindCues { other_handle: cues::other_handle(front, grip), ..cues },
            ));
        }
    }
    parts
}

pub(super) fn part(front: &Front, grip: &Grip, estimate: &KindEstimate, cues: KindCues) -> Part {
    let radius = estimate.radius_sigma([0, 1, 2, 3].map(|edge| front.side_sigmas[edge].hypot(grip.blur[1 + edge % 2])));
    let pose = front.face.wall.pose;
    let [left, above, right, below] = reaches(grip.place, front.sides).map(|reach| rounded(reach.clamp(MIN_EDGE, 5.0)));
    Part {
        kind: estimate.kind,
        kind_source: estimate.source,
        kind_probabilities: estimate.probabilities,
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
            kind_cues: Some(cues),
        }),
    }
}

pub(super) fn stored(Sigma { out, right, up, yaw, radius, dof }: Sigma) -> Sigma {
    let [out, right, up, yaw, radius] = [out, right, up, yaw, radius].map(|sigma| rounded(sigma.min(MAX_SIGMA)));
    Sigma { out, right, up, yaw, radius, dof }
}
