//! A front's corners and handle in the picture, as a person draws or drags them.

use glam::{DVec2, DVec3, Vec2};
use leeway_core::bbox::BBox;

use super::marks::Marks;
use super::wall::{Wall, reaches};
use crate::{Panel, PartInPicture, Scene, SceneError};

/// A person misses a point by about this share of the picture's longer side.
const HAND_SIGMA: f32 = 0.003;
/// An outline's sides are at least this many such errors long.
const MIN_SIDE: f32 = 2.0;
/// In an oblique view a handle can seem to lie this far past its front's edge, in metres.
const OVERHANG: f64 = 0.1;

/// In pixels of the picture as it is displayed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outline {
    /// Top left, top right, bottom right, bottom left.
    pub corners_px: [[f32; 2]; 4],
    /// The grasp point.
    pub handle_px: [f32; 2],
}

/// [`outline`](super::outline()) for a scene of a straight picture.
pub(super) fn outline(scene: &Scene, part: usize) -> Option<Outline> {
    let part = scene.parts.get(part)?;
    let wall = Wall::of(part, &scene.camera?);
    let Panel { left, right, below, above } = part.panel;
    let pixel = |x, y, z| Some(wall.pixel(DVec3::new(x, y, z))?.as_vec2().to_array());
    Some(Outline {
        corners_px: [
            pixel(0.0, -left, above)?,
            pixel(0.0, right, above)?,
            pixel(0.0, right, -below)?,
            pixel(0.0, -left, -below)?,
        ],
        handle_px: pixel(part.standoff, 0.0, 0.0)?,
    })
}

/// The error of a point that a person marks in a picture of this size.
pub(super) fn hand_sigma_px([width, height]: [u32; 2]) -> f32 {
    HAND_SIGMA * width.max(height) as f32
}

impl Outline {
    pub(super) fn corners(&self) -> [DVec2; 4] {
        self.corners_px.map(|corner| Vec2::from(corner).as_dvec2())
    }

    pub(super) fn middle(&self) -> DVec2 {
        self.corners().iter().sum::<DVec2>() / 4.0
    }

    pub(super) fn handle(&self) -> DVec2 {
        Vec2::from(self.handle_px).as_dvec2()
    }

    /// How far inside the outline a pixel lies; below 0 outside.
    pub(super) fn inset_px(&self, pixel: [f32; 2]) -> f32 {
        let corner = |n: usize| Vec2::from(self.corners_px[n % 4]);
        let inset = |n: usize| (corner(n + 1) - corner(n)).normalize_or_zero().perp_dot(Vec2::from(pixel) - corner(n));
        (0..4).map(inset).fold(f32::INFINITY, f32::min)
    }

    /// Whether either holds the other's middle, as two outlines of one front do.
    pub(super) fn is_over(&self, other: &Self) -> bool {
        let holds = |outer: &Self, inner: &Self| outer.inset_px(inner.middle().as_vec2().into()) > 0.0;
        holds(self, other) || holds(other, self)
    }

    /// Refuses corners that no upright front has in a picture of this size.
    pub(super) fn check(&self, size: [u32; 2]) -> Result<(), SceneError> {
        let [a, b, c, d] = self.corners_px.map(Vec2::from);
        let size_px = glam::UVec2::from(size).as_vec2();
        let sides = [b - a, c - b, d - c, a - d];
        let least = MIN_SIDE * hand_sigma_px(size);
        let turns = [0, 1, 2, 3].map(|n| sides[n].normalize_or_zero().perp_dot(sides[(n + 1) % 4].normalize_or_zero()));
        if ![a, b, c, d, self.handle_px.into()]
            .iter()
            .all(|point| (point / size_px - 0.5).abs().cmplt(Vec2::ONE * 1.5).all())
        {
            Err(SceneError::OutlineOutsidePicture)
        } else if sides.iter().any(|side| side.length() < least) || turns.iter().any(|turn| turn.abs() < 0.1) {
            Err(SceneError::OutlineTooSmall)
        } else if turns.iter().any(|&turn| turn < 0.0) {
            Err(SceneError::OutlineNotConvex)
        } else if (sides[1] - sides[3]).normalize().y < 0.5 {
            Err(SceneError::OutlineNotUpright)
        } else {
            Ok(())
        }
    }

    /// The box and the handle that a detector would have given for this outline.
    pub(super) fn marks(&self, size: [u32; 2]) -> Marks {
        let middle = |edge: usize| (self.corners_px[(edge + 3) % 4][edge % 2] + self.corners_px[edge][edge % 2]) / 2.0;
        let sigma_px = [hand_sigma_px(size); 2];
        let panel_px = BBox([0, 1, 2, 3].map(middle));
        let picture = PartInPicture { handle_px: self.handle_px, sigma_px, panel_px, score: 1.0, kind_cues: None };
        Marks { picture, unseen: [false; 4], trusted: true, axis: None, shape: None, kind: None }
    }
}

/// Refuses a handle that lies well off its front.
pub(super) fn check_handle(handle: DVec3, sides: [f64; 4]) -> Result<(), SceneError> {
    reaches(handle, sides).iter().all(|&reach| reach > -OVERHANG).then_some(()).ok_or(SceneError::HandleOutsideFront)
}
