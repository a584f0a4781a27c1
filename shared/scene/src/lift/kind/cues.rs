//! Gathers what a picture says of each front's kind.

use glam::{DVec2, DVec3, Vec2};

use super::Appearance;
use crate::KindCues;
use crate::lift::front::Front;
use crate::lift::grip::Grip;
use crate::lift::wall::{Wall, reaches};

/// Another front is in the same run if its handle's distance from the camera is within this share of what the plane
/// would give it. A photo's planes need that much room.
const MAX_SHARE_OFF_PLANE: f64 = 0.15;
/// Handles are in line within this many metres.
const MAX_MISALIGNMENT: f64 = 0.05;
/// The handles of a double door are at most this far apart, and those of stacked drawers this far.
const MAX_PAIR_SPACING: f64 = 0.2;
const MAX_STACK_SPACING: f64 = 0.42;
/// A drawer over a door is at most the first height, and a fridge's door at least the second.
const MAX_TOP_DRAWER_HEIGHT: f64 = 0.25;
const MIN_TALL_DOOR_HEIGHT: f64 = 0.8;
/// A front lies on another if it ends within this distance of the other's top.
const MAX_RAIL: f64 = 0.08;

/// The cues of one of a picture's `fronts`, at its first handle.
pub fn gather(index: usize, fronts: &[Front], appearance: Option<&Appearance>) -> KindCues {
    let front = &fronts[index];
    let wall = &front.face.wall;
    let handles_px: Vec<[f32; 2]> = front.grips.iter().map(|grip| grip.sighting.bbox.center()).collect();
    let hundredths = |share: f32| (share * 100.0).round() / 100.0;
    let mut cues = KindCues {
        appearance: appearance.map_or([0.0; 3], |map| map.of(front.panel.bbox, &handles_px).map(hundredths)),
        unseen: front.unseen,
        other_handle: other_handle(front, &front.grips[0]),
        outline_risk: hundredths(front.panel.risk),
        ..KindCues::default()
    };
    for (_, other) in fronts.iter().enumerate().filter(|&(other, _)| other != index) {
        for grip in &other.grips {
            let Some(place) = on_wall(wall, other, grip) else { continue };
            for edge in front.grips.iter().filter_map(|own| in_line(place - own.place)) {
                cues.neighbours[edge] = true;
            }
            let [left, above, right, below] = reaches(grip.place, other.sides);
            if (place.z - below - front.sides[1]).abs() < MAX_RAIL {
                let [start, end] = [front.sides[0], front.sides[2]].map(|side| side - place.y);
                cues.under_drawer |=
                    above + below < MAX_TOP_DRAWER_HEIGHT && (-left..right).contains(&start.midpoint(end));
                cues.under_door |=
                    above + below > MIN_TALL_DOOR_HEIGHT && (start..end).contains(&right.midpoint(-left));
            }
        }
    }
    cues
}

/// From this handle to the farthest one of its front, to the right and up.
pub fn other_handle(front: &Front, grip: &Grip) -> [f32; 2] {
    let offsets = front.grips.iter().map(|other| other.place - grip.place);
    let farthest = offsets.fold(DVec3::ZERO, |most, it| if it.length() > most.length() { it } else { most });
    [farthest.y, farthest.z].map(|metres| (metres * 1e3).round() as f32 / 1e3)
}

/// Where another front's handle is on this wall, if it is in the same run.
fn on_wall(wall: &Wall, other: &Front, grip: &Grip) -> Option<DVec3> {
    let pixel: DVec2 = Vec2::from(grip.sighting.bbox.center()).into();
    let place = wall.try_meet(pixel, grip.place.x)?;
    let ratio = other.face.wall.in_camera(grip.place).z / wall.in_camera(place).z;
    ((ratio - 1.0).abs() < MAX_SHARE_OFF_PLANE).then_some(place)
}

/// The edge beyond which a handle at this offset is a neighbour.
fn in_line(offset: DVec3) -> Option<usize> {
    let [across, up] = [offset.y.abs(), offset.z.abs()];
    if up < MAX_MISALIGNMENT && across < MAX_PAIR_SPACING {
        Some(if offset.y < 0.0 { 0 } else { 2 })
    } else if across < MAX_MISALIGNMENT && up < MAX_STACK_SPACING {
        Some(if offset.z > 0.0 { 1 } else { 3 })
    } else {
        None
    }
}
