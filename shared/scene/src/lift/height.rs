//! Heights in a scene that didn't show its floor: their error, and taking them from an earlier look.

use glam::{DVec2, DVec3};

use super::camera::rounded;
use super::grip::STANDOFF_SIGMA;
use crate::{Floor, FloorSource, NoteCode, Part, Scene, Sigma};

/// The share of each scale that all of one depth camera's views have in common.
pub(crate) const SHARED_BY_VIEWS: f64 = 0.5;
/// Two parts may be one if their handles are this near on the floor's plan, they face alike within this angle, and
/// their fronts' tops are alike within this length.
const MAX_APART: f64 = 0.12;
const MAX_TURN: f64 = 0.3;
const MAX_REACH_GAP: f64 = 0.1;
/// Two rises agree within this.
const SAME_RISE: f64 = 0.04;
/// A camera's height seldom changes between looks, which counts as so many pairs of parts.
const STEADY_CAMERA_VOTES: f64 = 1.5;
/// A rise must lead every other by so many.
const MIN_LEAD: f64 = 1.0;
/// A floor from a worktop is moved by at most so many of its sigmas.
const MAX_SIGMAS: f64 = 6.0;
/// Points under this height are the floor itself.
const FLOOR_THICKNESS: f32 = 0.04;
/// Only so many parts of a scene vote.
const MAX_VOTERS: usize = 40;

/// Replaces the floor's error within each part's. All of them share it, and so do other looks that rest on that floor.
pub(super) fn restate(parts: &mut [Part], old_sigma: Option<f64>, new_sigma: Option<f64>) {
    if old_sigma == new_sigma {
        return;
    }
    let [old, new] = [old_sigma, new_sigma].map(Option::unwrap_or_default);
    let replaced = |up: f64| rounded((up * up - old * old).max(0.0).sqrt().hypot(new));
    for part in parts {
        let Some(sigma) = part.sigma else { continue };
        let [out, right, up, yaw, radius] =
            [sigma.out, sigma.right, sigma.up, sigma.yaw, sigma.radius].map(|scale| rounded(SHARED_BY_VIEWS * scale));
        let usual = Sigma { out: out.max(STANDOFF_SIGMA.min(sigma.out)), right, up, yaw, radius, dof: None };
        let shared = part.shared_sigma.unwrap_or(usual);
        part.sigma = Some(Sigma { up: replaced(sigma.up), ..sigma });
        part.shared_sigma = Some(Sigma { up: replaced(shared.up), ..shared });
    }
}

/// `look`, raised or lowered so that the handles that it has in common with `reference` are as high as they are there.
/// `None` unless it is a depth frame that knows its floor less well, and one such rise stands out.
pub fn levelled(look: &Scene, reference: &Scene) -> Option<Scene> {
    let source = match (look.floor.source, reference.floor.source) {
        _ if look.is_plain_photo() || reference.is_plain_photo() => return None,
        (FloorSource::Unknown, FloorSource::Worktop) => FloorSource::Worktop,
        (_, FloorSource::Unknown | FloorSource::Worktop) => return None,
        (FloorSource::Unknown | FloorSource::Worktop, _) => FloorSource::EarlierLook,
        _ => return None,
    };
    let (rise, sigma) = rise(look, reference)?;
    let floor = Floor { source, sigma: Some(rounded(sigma)), ..look.floor.clone() };
    let mut scene = Scene { floor, ..look.clone() };
    restate(&mut scene.parts, look.floor.sigma, scene.floor.sigma);
    let part_heights = scene.parts.iter_mut().map(|part| &mut part.handle[2]);
    let box_heights = scene.boxes.iter_mut().map(|obstacle| &mut obstacle.center[2]);
    let cameras = scene.camera.iter_mut().chain(scene.earlier_views.iter_mut().map(|view| &mut view.camera));
    let camera_heights = cameras.map(|camera| &mut camera.world_from_camera[2][3]);
    part_heights.chain(box_heights).chain(camera_heights).for_each(|z| *z = rounded(*z + rise));
    scene.points.iter_mut().for_each(|point| point[2] += rise as f32);
    scene.points.retain(|point| point[2] > FLOOR_THICKNESS);
    scene.drop_notes(&[NoteCode::FloorNotInView, NoteCode::FloorFromWorktop]);
    Some(scene)
}

/// The rise that the most pairs of parts vote for, to the millimetre, and its error. In a stack of like drawers, several
/// may tie.
fn rise(look: &Scene, reference: &Scene) -> Option<(f64, f64)> {
    let floor_sigma = look.floor.sigma.unwrap_or_default();
    let max_rise = look.floor.sigma.map_or(f64::INFINITY, |sigma| MAX_SIGMAS * sigma);
    let variance = |part: &Part| part.sigma.unwrap_or_default().up.powi(2);
    let [seen, known] = [look, reference].map(|scene| &scene.parts[..scene.parts.len().min(MAX_VOTERS)]);
    let pairs = seen.iter().flat_map(|seen| known.iter().map(move |known| (seen, known)));
    let votes: Vec<(f64, f64)> = (pairs.filter(|(seen, known)| may_be_one(seen, known)))
        .map(|(seen, known)| (known.handle[2] - seen.handle[2], variance(known) + variance(seen) - floor_sigma.powi(2)))
        .filter(|(rise, _)| rise.abs() < max_rise)
        .collect();
    let steady = reference.camera.zip(look.camera).map(|(it, own)| (it.pose().translation - own.pose().translation).z);
    let agreeing = |rise: f64| votes.iter().filter(move |(other, _)| (other - rise).abs() < SAME_RISE);
    let score = |rise: f64| {
        let is_steady = steady.is_some_and(|steady| (steady - rise).abs() < SAME_RISE);
        agreeing(rise).count() as f64 + f64::from(is_steady) * STEADY_CAMERA_VOTES
    };
    let (lead, best) = votes.iter().map(|&(rise, _)| (score(rise), rise)).max_by(|a, b| a.0.total_cmp(&b.0))?;
    let mut rivals = votes.iter().filter(|(rise, _)| (rise - best).abs() > 2.0 * SAME_RISE);
    if rivals.any(|&(rise, _)| score(rise) > lead - MIN_LEAD) {
        return None;
    }
    // One picture misplaces all its handles alike, so more of them don't narrow the error.
    let mean = |of: fn(&(f64, f64)) -> f64| leeway_core::statistics::mean(agreeing(best).map(of));
    Some(((mean(|vote| vote.0)? * 1e3).round() / 1e3, mean(|vote| vote.1)?.max(0.0).sqrt()))
}

fn may_be_one(seen: &Part, known: &Part) -> bool {
    (DVec3::from(seen.handle) - DVec3::from(known.handle)).truncate().length() < MAX_APART
        && DVec2::from_angle(seen.yaw - known.yaw).to_angle().abs() < MAX_TURN
        && (seen.panel.above - known.panel.above).abs() < MAX_REACH_GAP
}
