//! Where depth shows something before a run's plane, or behind it.

use glam::{DVec3, Vec2};

use super::elevation::{CELL, Elevation};
use super::run::Run;
use crate::lift::face::Surfaces;

/// The side of a tile in metres, unless the points lie farther apart.
const MIN_TILE: f32 = 0.02;
const MAX_TILE: f32 = 0.1;
/// What hides a front stands this much farther out than the plane's tolerance, which a worktop's rim doesn't.
const MIN_STANDOUT: f64 = 0.05;
/// About this many points are used.
const MAX_POINTS: usize = 60_000;

/// The shares of a tile's points that lie off the plane. Both are 0 where there is no depth.
#[derive(Clone, Copy, Default)]
pub(super) struct Tile {
    pub before: f32,
    pub behind: f32,
}

/// The tiles of an elevation.
pub(super) struct Occlusion {
    side: f32,
    columns: usize,
    tiles: Vec<Tile>,
}

impl Occlusion {
    pub fn new(run: &Run, elevation: &Elevation, surfaces: &dyn Surfaces) -> Self {
        let footprint = elevation.footprint();
        let points = surfaces.points(footprint);
        let spacing_px = (footprint.area() / points.len().max(1) as f32).sqrt();
        let side =
            (0.7 * spacing_px * elevation.pixel_size(elevation.middle()).max_element()).clamp(MIN_TILE, MAX_TILE);
        let [columns, rows] = elevation.size.map(|cells| (cells as f32 * CELL / side) as usize + 1);
        let tolerance = run.seeds[0].plane_tolerance();
        let wall_from_world = run.wall.pose.affine().inverse();
        let tile_of = |point: DVec3| {
            let place = elevation.place(run.wall.pixel(point)?.as_vec2())? / side;
            let (column, row) = (place.x as usize, place.y as usize);
            (place.min_element() >= 0.0 && column < columns && row < rows).then_some(row * columns + column)
        };
        let mut counts = vec![(0.0, Tile::default()); columns * rows];
        for &point in points.iter().step_by(points.len() / MAX_POINTS + 1) {
            let point = wall_from_world.transform_point3(point);
            if let Some((all, tile)) = tile_of(point).map(|tile| &mut counts[tile]) {
                *all += 1.0;
                tile.before += f32::from(point.x > tolerance + MIN_STANDOUT);
                tile.behind += f32::from(point.x < -tolerance);
            }
        }
        // Coarse depth leaves tiles empty, which take after their neighbours.
        let shares = |at: usize| {
            let near = [0, 1, columns, columns + 1].into_iter().flat_map(|step| [at + step, at.wrapping_sub(step)]);
            let filled = near.filter_map(|at| counts.get(at)).find(|(all, _)| *all > 0.0);
            filled.map_or_else(Tile::default, |(all, it)| Tile { before: it.before / all, behind: it.behind / all })
        };
        Self { side, columns, tiles: (0..counts.len()).map(shares).collect() }
    }

    /// `place` lies in one of the elevation's cells.
    pub fn at(&self, place: Vec2) -> Tile {
        self.tiles[(place.y / self.side) as usize * self.columns + (place.x / self.side) as usize]
    }
}
