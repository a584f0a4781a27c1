//! The floor and the worktop in a photo's predicted depth, which tell the camera's height and check the scale.

use glam::{DVec3, Vec2};
use leeway_core::bbox::BBox;

use crate::lift::camera::rounded;
use crate::lift::predicted::weighted_median;
use crate::lift::relief::Seen;
use crate::lift::worktop::USUAL_WORKTOP_HEIGHT;
use crate::{Level, LevelOf};

/// The cosine within which a surface is level.
const LEVEL: f64 = 0.9;
/// The predicted heights of a floor's cells, and of a worktop's. A table is lower.
const FLOOR_HEIGHTS: std::ops::Range<f32> = -1.0..0.15;
const WORKTOP_HEIGHTS: std::ops::Range<f32> = 0.8..1.02;
/// A level surface farther than this from every front's middle may be a table, which adds this to its error.
const MAX_FROM_FRONT: f64 = 0.7;
const TABLE_SIGMA: f64 = 0.12;
/// Fewer cells than this are no floor or worktop.
const MIN_CELLS: usize = 8;

/// The room's own level, and then those of the floor and a worktop if they show.
pub(super) fn levels(seen: &Seen<'_>, up: DVec3, tilt_sigma: f64, panels: &[BBox]) -> Vec<Level> {
    let cells = &seen.relief.cells;
    let drop = |index: usize| -seen.point(index).dot(up);
    let drop_sigma = |index: usize| {
        let away = seen.point(index).reject_from_normalized(up).length();
        (f64::from(cells[index].range_sigma) * drop(index)).hypot(tilt_sigma * away).hypot(0.01)
    };
    let surface = |of: LevelOf, height: f64, heights: std::ops::Range<f32>, is_wanted: &dyn Fn(usize) -> bool| {
        let is_on = |&index: &usize| heights.contains(&cells[index].height) && seen.normal(index).dot(up) > LEVEL;
        let own: Vec<usize> = (0..cells.len()).filter(is_on).filter(|&index| is_wanted(index)).collect();
        let median =
            |of: &dyn Fn(usize) -> f64| weighted_median(own.iter().map(|&it| (drop_sigma(it).powi(-2), of(it))));
        let level = Level { of, height, is_given: false, drop: median(&drop)?, sigma: median(&drop_sigma)? };
        (own.len() >= MIN_CELLS).then_some(level)
    };
    let sigma = |index: usize| f64::from(cells[index].height_sigma).hypot(drop_sigma(index));
    let total: f64 = (0..cells.len()).map(|index| sigma(index).powi(-2)).sum();
    let mean = |of: &dyn Fn(usize) -> f64| (0..cells.len()).map(|it| of(it) / sigma(it).powi(2)).sum::<f64>() / total;
    let room = Level {
        of: LevelOf::Room,
        height: mean(&|index| cells[index].height.into()),
        is_given: false,
        drop: mean(&drop),
        sigma: mean(&sigma),
    };
    let floor = surface(LevelOf::Floor, 0.0, FLOOR_HEIGHTS, &|_| true);
    let middles = panels.iter().filter_map(|panel| seen.cell_at(Vec2::from(panel.center()).as_dvec2()));
    let fronts: Vec<DVec3> = middles.map(|cell| seen.point(cell)).collect();
    let is_by_front = |index: usize| fronts.iter().any(|front| front.distance(seen.point(index)) < MAX_FROM_FRONT);
    let worktop = surface(LevelOf::Worktop, USUAL_WORKTOP_HEIGHT, WORKTOP_HEIGHTS, &is_by_front).or_else(|| {
        let any = surface(LevelOf::Worktop, USUAL_WORKTOP_HEIGHT, WORKTOP_HEIGHTS, &|_| true)?;
        Some(Level { sigma: any.sigma.hypot(TABLE_SIGMA), ..any })
    });
    let stored =
        |it: Level| Level { height: rounded(it.height), drop: rounded(it.drop), sigma: rounded(it.sigma), ..it };
    [Some(room), floor, worktop].into_iter().flatten().map(stored).collect()
}
