//! A handle's shape on its face.

use std::ops::RangeInclusive;

use glam::{DVec2, DVec3, Vec2};

use crate::lift::camera::rounded;
use crate::lift::seen_shape::SeenShape;
use crate::lift::sightings::Sighting;
use crate::lift::wall::Wall;
use crate::{HandleAxis, HandleShape};

/// A knob is a few pixels wide, too few to measure.
const USUAL_KNOB_DIAMETER: f64 = 0.03;
/// A length outside these is a mistake.
const BAR_LENGTHS: RangeInclusive<f64> = 0.05..=1.5;

/// How the handle at `place` runs, and its size if it has a likely one. `None` if it is behind the camera.
pub(super) fn measure(wall: &Wall, sighting: &Sighting, place: DVec3) -> Option<(HandleAxis, Option<HandleShape>)> {
    let axis = |[right, up]: [f64; 2]| if up > right { HandleAxis::Vertical } else { HandleAxis::Horizontal };
    Some(match sighting.shape {
        // Fingers above and below a knob keep clear of its twin on a double door.
        Some(SeenShape::Knob) => (HandleAxis::Horizontal, Some(HandleShape::Knob { diameter: USUAL_KNOB_DIAMETER })),
        Some(SeenShape::Bar { half_px }) => {
            let end = |way: f32| Vec2::from(sighting.bbox.center()) + way * Vec2::from(half_px);
            let [first, last] = [-1.0, 1.0].map(|way| wall.meet(end(way).as_dvec2(), place.x));
            let span = (last - first).abs();
            // A bar is level or upright. In an oblique view a slight slant in the picture is a long way on the face, so
            // the nearer of the two is chosen in the picture.
            let gradient = wall.gradient(place)?;
            let fit = |way: DVec2| way.normalize().dot(Vec2::from(half_px).as_dvec2()).abs();
            let axis = axis([fit(gradient.x_axis), fit(gradient.y_axis)]);
            let length = if axis == HandleAxis::Vertical { span.z } else { span.y };
            (axis, BAR_LENGTHS.contains(&length).then(|| HandleShape::bar(rounded(length))))
        }
        Some(SeenShape::Unclear) | None => {
            // The handle's box is what a bar of this length and height would fill.
            let size_px = Vec2::new(sighting.bbox.width(), sighting.bbox.height()).as_dvec2();
            (axis((wall.gradient(place.with_x(0.0))?.abs().inverse() * size_px).into()), None)
        }
    })
}
