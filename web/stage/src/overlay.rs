//! The fronts' outlines and grips on the stage, and what lies under a pointer.

use glam::{Vec2, Vec3};
use leeway_raster::View;
use leeway_scene::Part;

use crate::messages::{FrontMark, Grip, Overlay};
use crate::photo::on_face;

/// A grip or a handle is hit within this many CSS pixels, but on a small front only within this share of its shorter side.
const REACH: f32 = 22.0;
const MAX_REACH_SHARE: f32 = 0.4;
const MIN_REACH: f32 = 9.0;
/// A scene with more parts has marks for the first of them, and for the picked one.
pub const MAX_FRONTS: usize = 100;

impl FrontMark {
    /// `None` if some of it is behind the eye.
    pub(crate) fn of(index: usize, part: &Part, view: &View, stage: Vec2) -> Option<Self> {
        let at = |point: Vec3| Some((view.place(point)?.0 * stage).to_array());
        let corner = |x, y| at(on_face(part, Vec2::new(x, y)));
        Some(Self {
            index,
            corners: [corner(0.0, 0.0)?, corner(1.0, 0.0)?, corner(1.0, 1.0)?, corner(0.0, 1.0)?],
            handle: at(part.handle.map(|metres| metres as f32).into())?,
            is_picked: false,
            is_covered: false,
        })
    }

    /// In the order of [`Grip::ALL`]. One that lies off the stage can still be taken hold of, at the border.
    pub(crate) fn grips(&self, stage: Vec2) -> Vec<[f32; 2]> {
        let middle = self.corners.map(Vec2::from).iter().sum::<Vec2>() / 4.0;
        let places = self.corners.into_iter().chain([self.handle]).map(Vec2::from).chain([middle]);
        places.map(|place| place.min(stage - MIN_REACH).max(Vec2::splat(MIN_REACH)).into()).collect()
    }

    pub(crate) fn holds(&self, at: Vec2) -> bool {
        self.sides().all(|(from, to)| (to - from).perp_dot(at - from) >= 0.0)
    }

    fn sides(&self) -> impl Iterator<Item = (Vec2, Vec2)> {
        (0..4).map(|n| (self.corners[n].into(), self.corners[(n + 1) % 4].into()))
    }

    fn reach(&self) -> f32 {
        self.sides().map(|(from, to)| MAX_REACH_SHARE * from.distance(to)).fold(REACH, f32::min).max(MIN_REACH)
    }
}

impl Overlay {
    /// Of the fronts at a place, the one whose handle is nearest.
    pub(crate) fn front_at(&self, at: Vec2) -> Option<usize> {
        let distance = |mark: &FrontMark| at.distance(mark.handle.into());
        let hit = self.fronts.iter().filter(|mark| mark.holds(at) || distance(mark) < mark.reach());
        hit.min_by(|a, b| distance(a).total_cmp(&distance(b))).map(|mark| mark.index)
    }

    /// The nearest corner or handle of the picked front within reach, or else that front if the place is on it.
    pub(crate) fn grip_at(&self, at: Vec2) -> Option<Grip> {
        let mark = self.fronts.iter().find(|mark| mark.is_picked).filter(|_| !self.grips.is_empty())?;
        let distances = Grip::ALL.into_iter().zip(self.grips.iter().map(|&place| at.distance(place.into())));
        let near = distances.filter(|&(grip, distance)| grip != Grip::Front && distance < mark.reach());
        near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(grip, _)| grip).or(mark.holds(at).then_some(Grip::Front))
    }
}
