//! The room's surfaces: a depth for each place of the photo, and from that a dense cloud in the photo's colours.

use std::rc::Rc;

use glam::{IVec2, UVec2, Vec2, Vec3, Vec4};
use leeway_raster::{Cloud, Dot, Grid, Texture, Veil, View};
use leeway_scene::{Part, Scene};

use crate::photo;

/// Cells along the photo's longer side: of its depth, of its cloud, and of the shadow on it.
const DEPTH_CELLS: f32 = 200.0;
const CLOUD_CELLS: f32 = 320.0;
const SHADOW_CELLS: f32 = 96.0;
/// A scene's point stands for a disc of this radius in metres, and of at least and at most this many cells.
const POINT_RADIUS: f32 = 0.02;
const SPLAT_RADII: [f32; 2] = [1.9, 8.0];
/// Depths within this share of each other are of one surface.
const SAME_SURFACE: f32 = 0.06;
/// The floor is taken to end at this depth.
const MAX_FLOOR_DEPTH: f32 = 8.0;
/// A thing shows until it is this share of a surface's distance behind it, if that was measured or else predicted.
const MARGINS: [f32; 2] = [0.035, 0.08];
/// The cloud's floor lies this far under the true one, so that what is drawn on the floor shows.
pub const FLOOR_SINK: f32 = 0.02;
/// A dot's radius over the distance to its neighbours, and that of a point which no photo shows, in metres.
const DOT_SIZE: f32 = 0.8;
const PLAIN_DOT_RADIUS: f32 = 0.011;
const MAX_PLAIN_DOTS: usize = 60_000;
const PLAIN: Vec3 = Vec3::new(0.45, 0.5, 0.55);

/// What a scene's camera shows.
pub struct Surfaces {
    pub veil: Veil,
    /// The point at each place, coarsely.
    pub points: Grid<Option<Vec3>>,
    photo_size: Vec2,
}

impl Surfaces {
    /// `None` without a camera.
    pub fn new(scene: &Scene) -> Option<Self> {
        let camera = scene.camera?;
        let view = photo::view(&camera);
        let photo_size = photo::size(&camera);
        let splatted = splatted(&scene.points, &view, cells(photo_size, DEPTH_CELLS));
        let seen = scene.seen_depth.as_ref().map(|depth| Grid { size: depth.size.into(), cells: depth.metres.clone() });
        // A scene has no points on its floor.
        let nearness = Grid::from_fn(splatted.size, |place| {
            let floor = (view.eye().z - view.point(place, 1.0).z) / view.eye().z;
            let is_seen = seen.as_ref().is_none_or(|seen| (seen.at(place) * floor - 1.0).abs() < 2.0 * SAME_SURFACE);
            splatted.at(place).max(if is_seen && floor * MAX_FLOOR_DEPTH > 1.0 { floor } else { 0.0 })
        });
        let point = |place| Some(nearness.at(place)).filter(|&it| it > 0.0).map(|it| view.point(place, it.recip()));
        let points = Grid::from_fn(cells(photo_size, SHADOW_CELLS), point);
        let margin = MARGINS[usize::from(scene.is_plain_photo())];
        Some(Self { veil: Veil { view, nearness: Rc::new(nearness), margin }, points, photo_size })
    }

    /// By what share of a surface's distance a point lies behind it. `None` outside the photo, or where it has no depth.
    pub fn behind(&self, point: Vec3) -> Option<f32> {
        let (place, depth) =
            self.veil.view.place(point).filter(|(place, _)| *place == place.clamp(Vec2::ZERO, Vec2::ONE))?;
        Some(self.veil.nearness.at(place)).filter(|&nearness| nearness > 0.0).map(|nearness| depth * nearness - 1.0)
    }

    fn dots(&self, photo: &Texture) -> impl Iterator<Item = Dot> {
        let Veil { view, nearness, .. } = &self.veil;
        let size = cells(self.photo_size, CLOUD_CELLS);
        let dot = |place: Vec2| {
            let nearest = Some(nearness.at(place)).filter(|&nearness| nearness > 0.0)?;
            let blended = nearness.blended(place, |nearness| nearness);
            // Between two surfaces there is nothing.
            let depth = if (blended / nearest - 1.0).abs() < SAME_SURFACE / 4.0 { blended } else { nearest }.recip();
            let point = view.point(place, depth);
            let position = if point.z < FLOOR_SINK { point.with_z(-FLOOR_SINK) } else { point };
            let radius = DOT_SIZE * depth / (view.focal.x * size.x as f32);
            Some(Dot { position, radius, color: Texture::pixel(photo.color(place)) })
        };
        Grid::from_fn(size, dot).cells.into_iter().flatten()
    }
}

/// The room without the front of the part that moves. What no photo shows is grey.
pub fn cloud(scene: &Scene, pictured: Option<(&Surfaces, &Texture)>, moving: Option<&Part>) -> Cloud {
    let is_unpictured =
        |point: &Vec3| pictured.is_none_or(|(it, _)| it.behind(*point).is_none_or(|by| by > 2.0 * SAME_SURFACE));
    let points = scene.points.iter().step_by(scene.points.len().div_ceil(MAX_PLAIN_DOTS).max(1));
    let plain = points.map(|&point| Vec3::from(point)).filter(is_unpictured).map(|position| Dot {
        position,
        radius: PLAIN_DOT_RADIUS,
        color: Texture::pixel(plain_color(position)),
    });
    let moving = moving.map(|part| (part, part.closed().inverse().affine()));
    let stays = |dot: &Dot| {
        moving.is_none_or(|(part, part_from_scene)| {
            let local = part_from_scene.transform_point3(dot.position.into());
            let [low, _, high, _] = part.corners();
            !part.owns(local) || local.with_x(low.x) != local.clamp(low, high)
        })
    };
    Cloud(pictured.into_iter().flat_map(|(surfaces, photo)| surfaces.dots(photo)).chain(plain).filter(stays).collect())
}

/// Lighter with height, and in bands by which shapes can be made out.
fn plain_color(point: Vec3) -> Vec4 {
    let band = ((point * 5.0).floor().element_sum() * 0.5).fract().abs();
    (PLAIN * (0.75 + 0.45 * point.z.clamp(0.0, 2.0) + 0.2 * band)).extend(1.0)
}

fn cells(photo_size: Vec2, along_longer_side: f32) -> UVec2 {
    (photo_size / photo_size.max_element() * along_longer_side).as_uvec2().max(UVec2::ONE)
}

/// Surface splatting: each cell has the weighted mean of the inverse depths of the nearest surface's points around it.
fn splatted(points: &[[f32; 3]], view: &View, size: UVec2) -> Grid<f32> {
    let each_splat = |reach: f32, visit: &mut dyn FnMut(usize, f32, f32)| {
        for (place, depth) in points.iter().filter_map(|&point| view.place(point.into())) {
            let middle = place * size.as_vec2() - 0.5;
            let radius =
                reach * (POINT_RADIUS * view.focal.x * size.x as f32 / depth).clamp(SPLAT_RADII[0], SPLAT_RADII[1]);
            let low = (middle - radius).ceil().as_ivec2().max(IVec2::ZERO);
            let high = (middle + radius).floor().as_ivec2().min(size.as_ivec2() - 1);
            for y in low.y..=high.y {
                for x in low.x..=high.x {
                    let weight = 1.0 - IVec2::new(x, y).as_vec2().distance_squared(middle) / (radius * radius);
                    if weight > 0.0 {
                        visit((y * size.x as i32 + x) as usize, depth.recip(), weight * weight);
                    }
                }
            }
        }
    };
    let mut nearest = vec![0.0_f32; size.element_product() as usize];
    each_splat(0.75, &mut |cell, nearness, _| nearest[cell] = nearest[cell].max(nearness));
    let mut sums = vec![Vec2::ZERO; nearest.len()];
    each_splat(1.0, &mut |cell, nearness, weight| {
        if nearest[cell] == 0.0 || (nearness / nearest[cell] - 1.0).abs() < SAME_SURFACE {
            sums[cell] += Vec2::new(nearness, 1.0) * weight;
        }
    });
    Grid { size, cells: sums.into_iter().map(|sum| if sum.y > 0.0 { sum.x / sum.y } else { 0.0 }).collect() }
}
