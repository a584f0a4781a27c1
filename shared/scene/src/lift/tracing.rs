//! What a person has marked of a front, and the whole outline that follows from it.

use glam::{DVec2, DVec3, Vec2};

use super::outline::{Outline, hand_sigma_px, outline};
use super::outlined_plane::within;
use super::wall::Wall;
use crate::{Camera, Scene, SceneError};

/// A point that has moved by less than this share of a hand's error hasn't been dragged.
const STILL: f32 = 0.05;
/// The points that give a diagonal its plane lie in a box at least this many errors of a hand across.
const MIN_BOX_SIDE: f32 = 8.0;

/// The points of a front that a person has placed, in pixels of the picture as it is displayed. The others follow from
/// those, and count as no evidence.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tracing {
    /// Top left, top right, bottom right, bottom left. A new front needs two that are opposite.
    pub corners_px: [Option<[f32; 2]>; 4],
    /// Without it a handle stays where it was. If that is off the front, it is a guess with a wide error.
    pub handle_px: Option<[f32; 2]>,
    /// What to guess then, in place of the usual place for a front of that shape.
    pub guess_px: Option<[f32; 2]>,
}

impl Tracing {
    /// The corners of `new` that aren't those of `old`, and its handle.
    pub(super) fn between(old: Option<Outline>, new: &Outline, size: [u32; 2]) -> Self {
        let corner = |n: usize| {
            Some(new.corners_px[n]).filter(|&to| old.is_none_or(|old| has_moved(old.corners_px[n], to, size)))
        };
        Self { corners_px: [0, 1, 2, 3].map(corner), handle_px: Some(new.handle_px), guess_px: None }
    }

    /// With each of its pixels mapped.
    pub(super) fn map(&self, to: impl Fn([f32; 2]) -> [f32; 2]) -> Self {
        Self {
            corners_px: self.corners_px.map(|corner| corner.map(&to)),
            handle_px: self.handle_px.map(&to),
            guess_px: self.guess_px.map(&to),
        }
    }

    /// How many corners were placed.
    pub(super) fn placed(&self) -> usize {
        self.corners_px.iter().flatten().count()
    }

    /// The placed corners at the ends of the left, top, right or bottom edge.
    pub(super) fn ends(&self, edge: usize) -> impl Iterator<Item = DVec2> + use<> {
        let ends = [self.corners_px[(edge + 3) % 4], self.corners_px[edge]];
        ends.into_iter().flatten().map(|corner| Vec2::from(corner).as_dvec2())
    }

    /// Whether each edge has a placed corner.
    pub(super) fn edges(&self) -> [bool; 4] {
        [0, 1, 2, 3].map(|edge| self.ends(edge).next().is_some())
    }

    /// Where on a wall each edge runs: through its placed corners, or else as in `outline`.
    pub(super) fn sides(&self, wall: &Wall, outline: &Outline) -> [f64; 4] {
        [0, 1, 2, 3].map(|edge| {
            let mut ends: Vec<DVec2> = self.ends(edge).collect();
            if ends.is_empty() {
                ends.extend([(edge + 3) % 4, edge].map(|corner| outline.corners()[corner]));
            }
            ends.iter().map(|&end| wall.meet(end, 0.0)[1 + edge % 2]).sum::<f64>() / ends.len() as f64
        })
    }

    /// All four corners, with the part's old handle unless one was placed. A new front's is in its middle.
    pub(super) fn completed(&self, scene: &Scene, index: usize, camera: &Camera) -> Result<Outline, SceneError> {
        let before = outline(scene, index);
        let placed = bounds(self.corners_px.iter().flatten().copied(), camera.size);
        let handle_px = self.handle_px.or(before.map(|before| before.handle_px)).unwrap_or(placed.handle_px);
        if let [Some(a), Some(b), Some(c), Some(d)] = self.corners_px {
            return Ok(Outline { corners_px: [a, b, c, d], handle_px });
        }
        let is_whole = !self.edges().contains(&false);
        let (wall, from) = match before.filter(|before| !is_whole || before.is_over(&placed)) {
            Some(before) => (Wall::of(&scene.parts[index], camera), before),
            None if is_whole => (within(scene, camera, &placed, index).ok_or(SceneError::NoPlaneInOutline)?.0, placed),
            None => return Err(SceneError::OutlineTooSmall),
        };
        let [left, top, right, bottom] = self.sides(&wall, &from);
        let places = [(left, top), (right, top), (right, bottom), (left, bottom)];
        let mut corners_px = from.corners_px;
        for (n, (y, z)) in places.into_iter().enumerate() {
            let followed = wall.pixel(DVec3::new(0.0, y, z)).map(|pixel| pixel.as_vec2().to_array());
            corners_px[n] = self.corners_px[n].or(followed).ok_or(SceneError::OutlineOffPlane)?;
        }
        Ok(Outline { corners_px, handle_px })
    }
}

/// [`spanned`](super::spanned) for a scene of a straight picture.
pub(super) fn spanned(scene: &Scene, ends_px: [[f32; 2]; 2]) -> Result<Tracing, SceneError> {
    let camera = scene.camera.ok_or(SceneError::NoCamera)?;
    let around = bounds(ends_px.into_iter(), camera.size);
    let (wall, _) = within(scene, &camera, &around, scene.parts.len()).ok_or(SceneError::NoPlaneInOutline)?;
    let [from, to] = ends_px.map(|end| wall.meet(Vec2::from(end).as_dvec2(), 0.0));
    let first = match (from.y < to.y, from.z > to.z) {
        (true, true) => 0,
        (false, true) => 1,
        (false, false) => 2,
        (true, false) => 3,
    };
    let mut tracing = Tracing::default();
    tracing.corners_px[first] = Some(ends_px[0]);
    tracing.corners_px[(first + 2) % 4] = Some(ends_px[1]);
    Ok(tracing)
}

pub(super) fn has_moved(from: [f32; 2], to: [f32; 2], size: [u32; 2]) -> bool {
    !Vec2::from(from).abs_diff_eq(to.into(), STILL * hand_sigma_px(size))
}

/// The box around some pixels of a picture of this size, with a handle in its middle.
fn bounds(pixels: impl Iterator<Item = [f32; 2]>, size: [u32; 2]) -> Outline {
    let widened = |(low, high): (Vec2, Vec2), pixel: [f32; 2]| (low.min(pixel.into()), high.max(pixel.into()));
    let (low, high) = pixels.fold((Vec2::MAX, Vec2::MIN), widened);
    let middle = low.midpoint(high);
    let half = (high - low).max(Vec2::splat(MIN_BOX_SIDE * hand_sigma_px(size))) / 2.0;
    let ways = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    Outline { corners_px: ways.map(|way| (middle + half * Vec2::from(way)).into()), handle_px: middle.into() }
}
