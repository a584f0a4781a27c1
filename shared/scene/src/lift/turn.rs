//! A camera that is mounted on its side or upside down.

use glam::{DAffine3, DMat3, DVec2, DVec3};
use serde::Deserialize;

use super::camera::Intrinsics;

/// A camera that looks more nearly up or down than this sine has no up in its picture.
const MIN_UP_IN_PICTURE: f64 = 0.3;

/// The side of a picture that is up in the room. As a number, it is the quarter turns clockwise from an upright
/// picture to that one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names are the sides")]
pub enum Up {
    #[default]
    Top,
    Right,
    Bottom,
    Left,
}

impl Up {
    /// Each side, at its number.
    pub const ALL: [Self; 4] = [Self::Top, Self::Right, Self::Bottom, Self::Left];

    /// Of a camera with this pose in a world with z up.
    pub fn of(world_from_camera: &DAffine3) -> Self {
        let up = (world_from_camera.matrix3.transpose() * DVec3::Z).truncate();
        match up.x.abs() > up.y.abs() {
            _ if up.length() < MIN_UP_IN_PICTURE => Self::Top,
            true if up.x > 0.0 => Self::Right,
            true => Self::Left,
            false if up.y > 0.0 => Self::Bottom,
            false => Self::Top,
        }
    }

    /// The turn that undoes this one.
    pub fn undone(self) -> Self {
        Self::ALL[(4 - self as usize) % 4]
    }

    /// From the frame of the upright camera to that of the turned one.
    pub fn rotation(self) -> DMat3 {
        let x = [DVec3::X, DVec3::Y, DVec3::NEG_X, DVec3::NEG_Y][self as usize];
        DMat3::from_cols(x, DVec3::Z.cross(x), DVec3::Z)
    }

    /// Two things that go with a picture's axes, as its sides do, after the turn.
    pub(super) fn pair<T>(self, [across, down]: [T; 2]) -> [T; 2] {
        if matches!(self, Self::Top | Self::Bottom) { [across, down] } else { [down, across] }
    }

    /// Where the turn takes a place of a picture that has this size before it.
    pub(super) fn place(self, place: DVec2, size: [u32; 2]) -> DVec2 {
        let [width, height] = size.map(f64::from);
        match self {
            Self::Top => place,
            Self::Right => DVec2::new(height - place.y, place.x),
            Self::Bottom => DVec2::new(width - place.x, height - place.y),
            Self::Left => DVec2::new(place.y, width - place.x),
        }
    }

    /// The intrinsics after the turn, of a picture that has this size before it.
    pub(super) fn lens(self, Intrinsics([fx, fy, cx, cy]): Intrinsics, size: [u32; 2]) -> Intrinsics {
        let [fx, fy] = self.pair([fx, fy]);
        let principal = self.place(DVec2::new(cx, cy) + 0.5, size) - 0.5;
        Intrinsics([fx, fy, principal.x, principal.y])
    }
}
