//! Tells a drawer from a door by where the handle sits on its front.

use super::front::Front;
use super::wall::reaches;
use crate::{HandleAxis, Kind, KindSource};

/// A front no taller than this is too low for a door.
const MAX_LOW_FRONT: f64 = 0.33;
/// Wide, low fronts above this are flaps.
const MAX_DRAWER_HANDLE_HEIGHT: f64 = 1.3;

/// `off_center` is the handle's place from -1 at the front's left edge to 1 at its right. A low front with two handles
/// is a drawer wherever they sit.
pub fn is_door(off_center: f64, is_low_with_two: bool) -> bool {
    off_center.abs() > 0.4 && !is_low_with_two
}

/// What is known of how one front opens.
#[derive(Clone, Copy, Debug)]
pub(super) struct KindEstimate {
    /// The likeliest.
    pub kind: Kind,
    pub source: KindSource,
}

impl KindEstimate {
    pub fn given(kind: Kind) -> Self {
        Self { kind, source: KindSource::Given }
    }
}

/// The kind of each front of one picture.
pub(super) fn infer(fronts: &[Front]) -> Vec<KindEstimate> {
    fronts.iter().map(by_handle).collect()
}

/// A handle near one side of a tall front means a hinge on the other. One in the middle of a low front means a drawer.
/// One in the middle of a tall front may be a deep drawer, a dishwasher or a door of either hand.
fn by_handle(front: &Front) -> KindEstimate {
    let grip = &front.grips[0];
    let shared = front.grips.len() > 1;
    let handle_height = front.face.wall.pose.position[2] + grip.place.z;
    let [left, above, right, below] = reaches(grip.place, front.sides);
    let [left_unseen, top_unseen, right_unseen, bottom_unseen] = front.unseen;
    let (width, height) = (left + right, below + above);
    let off_center = (left - right) / width;
    let is_low = height <= MAX_LOW_FRONT;
    let (kind, settled) = if is_door(off_center, is_low && shared) {
        let (kind, handle_side_unseen) =
            if off_center > 0.0 { (Kind::LeftHinged, right_unseen) } else { (Kind::RightHinged, left_unseen) };
        // In an oblique view a handle at the top middle can seem to be at the side, but then its bar runs across.
        let plainly_at_side = grip.axis == HandleAxis::Vertical || off_center.abs() > 0.6;
        (kind, !is_low && !handle_side_unseen && plainly_at_side)
    } else {
        let drawer_shaped =
            is_low && width > height && off_center.abs() < 0.3 && handle_height < MAX_DRAWER_HANDLE_HEIGHT;
        // A handle along the top edge looks the same whether the front ends where its box does or goes on down.
        // One along the bottom edge may be a flap's.
        let is_centered = above > 0.5 * below && below > 0.3 * above;
        (Kind::Drawer, drawer_shaped && is_centered && !top_unseen && !bottom_unseen)
    };
    let is_settled = settled && !shared && front.panel.is_trusted();
    KindEstimate { kind, source: if is_settled { KindSource::Inferred } else { KindSource::Ambiguous } }
}
