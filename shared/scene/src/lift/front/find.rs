//! From the detected boxes to the fronts.

use super::{Front, boxed};
use crate::LeftOut;
use crate::lift::alignment::ColorImage;
use crate::lift::face::Surfaces;
use crate::lift::grip::Grip;
use crate::lift::sightings::Sightings;

/// Each front that has a handle, and how many handles have no front. Without `color`, the boxes give the edges.
pub fn find(sightings: &Sightings, _color: Option<ColorImage<'_>>, surfaces: &dyn Surfaces) -> (Vec<Front>, LeftOut) {
    let mut fronts: Vec<Front> = Vec::new();
    let mut left_out = LeftOut::default();
    for (handle, panel) in sightings.pairs() {
        let Some(panel) = panel else {
            left_out.no_front += 1;
            continue;
        };
        if let Some(front) = fronts.iter_mut().find(|front| front.panel == *panel) {
            front.grips.extend(Grip::on(&front.face, handle, surfaces));
            continue;
        }
        let front = surfaces.face(panel.bbox, handle.bbox).and_then(|face| {
            let grip = Grip::on(&face, handle, surfaces)?;
            boxed::front(face, panel, grip, surfaces)
        });
        left_out.no_plane += usize::from(front.is_none());
        fronts.extend(front);
    }
    (fronts, left_out)
}
