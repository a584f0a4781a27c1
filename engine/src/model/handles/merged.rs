//! From the peaks of windows that overlap to one sighting for each handle.

use std::ops::RangeInclusive;

use glam::Vec2;
use leeway_shared::core::bbox::BBox;
use leeway_shared::core::probability::sigmoid;
use leeway_shared::scene::lift::{MIN_HANDLE_SCORE, SeenShape, Sighting};

use super::peaks::Peak;

/// A handle reaches this many of the network's pixels from its line, and a bar this share of its half-length farther.
const RADIUS: f32 = 3.0;
const RADIUS_PER_HALF: f32 = 0.08;
/// What touches a bar and is under this share of its length is one of its posts.
const MAX_POST_SHARE: f32 = 0.6;
/// Two bars that one window shows side by side are a pair if each has this share of the other's heat.
const MIN_PAIR_HEAT_SHARE: f32 = 0.8;
/// Peaks agree on a bar's middle if they are within this share of its half-length.
const MAX_SLIP: f32 = 0.4;
/// A candidate's support falls to half at this share of the picture's longer side from its box.
const SUPPORT_REACH: f32 = 0.016;
/// A handle's log odds, from 1 and the logarithms of its heat and support. Fitted on NYU's validation frames.
const LOG_ODDS: [f32; 3] = [6.75, 5.37, 3.05];
const MIN_CHANCE: f32 = 0.2;
/// A candidate of this score stays if no likely handle is found in it. It may be a recess, or what a user trained for.
const MIN_LONE_SCORE: f32 = 0.7;
/// The scale of the centre's error at a heat of 1, in the network's pixels. Fitted on the same frames.
const CENTER_SCALE: f32 = 0.45;
/// Along a bar, this share of its half-length is added.
const SCALE_PER_HALF: f32 = 0.03;
/// These chances of a bar settle nothing.
const UNCLEAR: RangeInclusive<f32> = 0.3..=0.7;

/// By falling score.
pub fn sightings(peaks: Vec<Peak>, candidates: &[Sighting], picture_size: [u32; 2]) -> Vec<Sighting> {
    let reach = SUPPORT_REACH * picture_size[0].max(picture_size[1]) as f32;
    let mut found = Vec::new();
    for handle in handles(peaks) {
        let vouches =
            |candidate: &Sighting| candidate.score / (1.0 + (gap(candidate.bbox, handle.center) / reach).powi(2));
        let support = candidates.iter().map(vouches).fold(0.0, f32::max);
        let chance = sigmoid(LOG_ODDS[0] + LOG_ODDS[1] * handle.heat.ln() + LOG_ODDS[2] * support.ln());
        found.extend((chance >= MIN_CHANCE).then(|| sighting(&handle, chance)));
    }
    for candidate in candidates.iter().filter(|candidate| candidate.score >= MIN_LONE_SCORE) {
        let is_apart = |other: &Sighting| other.bbox.intersection(candidate.bbox) <= 0.0;
        if found.iter().all(|other| is_apart(other) || other.score < MIN_HANDLE_SCORE) {
            found.retain(is_apart);
            found.push(*candidate);
        }
    }
    found.sort_by(|a, b| b.score.total_cmp(&a.score));
    found
}

/// Groups the peaks around the weightiest ones, and averages each group.
fn handles(mut peaks: Vec<Peak>) -> Vec<Peak> {
    peaks.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let mut handles = Vec::new();
    while !peaks.is_empty() {
        let rest = peaks.clone();
        let leader = peaks.remove(0);
        let group = peaks.extract_if(.., |peak| is_same(&leader, peak) && !is_second_of_pair(&leader, peak, &rest));
        let slip = RADIUS * leader.zoom.min_element() + MAX_SLIP * leader.half.length();
        let agrees = |peak: &Peak| {
            (peak.half == Vec2::ZERO) == (leader.half == Vec2::ZERO) && peak.center.distance(leader.center) < slip
        };
        let agreeing: Vec<Peak> = group.filter(agrees).chain([leader]).collect();
        let total: f32 = agreeing.iter().map(|peak| peak.weight.powi(2)).sum();
        let shares = || agreeing.iter().map(|peak| (peak.weight.powi(2) / total, peak));
        handles.push(Peak {
            center: shares().map(|(share, peak)| share * peak.center).sum(),
            half: shares().map(|(share, peak)| share * peak.half * peak.half.dot(leader.half).signum()).sum(),
            heat: shares().map(|(share, peak)| share * peak.heat).sum(),
            bar_chance: shares().map(|(share, peak)| share * peak.bar_chance).sum(),
            zoom: shares().map(|(share, peak)| share * peak.zoom).sum(),
            ..leader
        });
    }
    handles
}

/// Whether its own window shows a like bar beside it that is nearer to the leader's line. A fridge's two handles are
/// closer together than two windows' guesses at one long bar may be.
fn is_second_of_pair(leader: &Peak, peak: &Peak, all: &[Peak]) -> bool {
    let Some(along) = leader.half.try_normalize() else { return false };
    let off_line = |it: &Peak| along.perp_dot(it.center - leader.center).abs();
    let is_long = |it: &Peak| it.half.length() > MAX_POST_SHARE * leader.half.length();
    let is_first = |other: &Peak| {
        other.window == peak.window
            && is_long(other)
            && off_line(other) < off_line(peak)
            && along.dot(other.center - peak.center).abs() < MAX_SLIP * leader.half.length()
            && other.heat.min(peak.heat) > MIN_PAIR_HEAT_SHARE * other.heat.max(peak.heat)
    };
    is_long(peak) && off_line(peak) > RADIUS * leader.zoom.min(peak.zoom).min_element() && all.iter().any(is_first)
}

/// Whether one lies on the other.
fn is_same(leader: &Peak, other: &Peak) -> bool {
    let radius = RADIUS * leader.zoom.min(other.zoom).min_element();
    let covers = |peak: &Peak, place: Vec2| {
        let offset = place - peak.center;
        let along = (offset.dot(peak.half) / peak.half.length_squared().max(f32::EPSILON)).clamp(-1.0, 1.0);
        offset.distance(along * peak.half) < radius + RADIUS_PER_HALF * peak.half.length()
    };
    let is_post = other.half.length() < MAX_POST_SHARE * leader.half.length()
        && (covers(leader, other.center + other.half) || covers(leader, other.center - other.half));
    is_post || covers(leader, other.center) || covers(other, leader.center)
}

/// How far a place is outside a box.
fn gap(BBox([left, top, right, bottom]): BBox, place: Vec2) -> f32 {
    (Vec2::new(left, top) - place).max(place - Vec2::new(right, bottom)).max(Vec2::ZERO).length()
}

fn sighting(handle: &Peak, chance: f32) -> Sighting {
    let shape = match handle.bar_chance {
        bar_chance if UNCLEAR.contains(&bar_chance) => SeenShape::Unclear,
        _ if handle.half == Vec2::ZERO => SeenShape::Knob,
        _ => SeenShape::Bar { half_px: handle.half.into() },
    };
    let size = 2.0 * handle.half.abs().max(Vec2::splat(RADIUS * handle.zoom.min_element()));
    let by_heat = CENTER_SCALE * handle.zoom / handle.heat;
    let by_length = SCALE_PER_HALF * handle.half;
    Sighting {
        bbox: BBox::from_center(handle.center.into(), size.into()),
        score: chance,
        risk: 1.0 - chance,
        scale_px: [by_heat.x.hypot(by_length.x), by_heat.y.hypot(by_length.y)],
        shape: Some(shape),
    }
}

#[cfg(test)]
mod tests {
    use glam::UVec2;

    use super::super::window::Window;
    use super::*;

    #[test]
    fn two_long_bars_side_by_side_are_a_pair_only_if_one_window_shows_both() {
        let bar = |x: f32, box_width: f32| {
            let window = Window::about(BBox([0.0, 0.0, box_width, 200.0]), UVec2::splat(640));
            let [center, half] = [Vec2::new(x, 100.0), 90.0 * Vec2::Y];
            Peak { window, center, half, heat: 0.6, bar_chance: 1.0, zoom: Vec2::ONE, weight: 0.5 }
        };
        assert_eq!(handles(vec![bar(20.0, 40.0), bar(27.0, 40.0)]).len(), 2);
        assert_eq!(handles(vec![bar(20.0, 40.0), bar(27.0, 60.0)]).len(), 1);
    }
}
