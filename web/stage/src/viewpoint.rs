//! The eye: the photo's camera with its zoom, an orbit about the picked front, or on its way between the two.

use glam::{Affine3A, Quat, Vec2, Vec3};
use leeway_raster::{View, smoothstep};

/// The way from the photo to the room takes this long.
const TRANSITION_MS: f32 = 700.0;
const PHOTO_ZOOMS: [f32; 2] = [0.5, 8.0];
/// A change of framing covers half of what is left in this long, and ends when this little is.
const REFRAMING_HALF_LIFE_MS: f32 = 60.0;
const REFRAMED: f32 = 0.002;
/// The orbit's radius in metres, at first and at its ends, and its elevation in radians.
const DISTANCE: f32 = 2.9;
const DISTANCES: [f32; 2] = [0.8, 7.0];
const ELEVATION: f32 = 0.42;
const ELEVATIONS: [f32; 2] = [0.03, 1.5];
/// The orbit's focal length in heights of the picture, or in this many widths if that is less.
const FOCAL: f32 = 1.3;
const MAX_FOCAL_WIDTHS: f32 = 1.7;
/// A drag across the stage's width turns the room by this many radians.
const TURN_PER_WIDTH: f32 = 3.0;

/// What is looked at.
#[derive(Clone, Copy)]
pub struct Subject {
    /// The photo's camera and its size in pixels, if the scene has one.
    pub photo: Option<(View, Vec2)>,
    /// What the orbit turns about.
    pub target: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    /// 1 fits the photo to the stage.
    zoom: f32,
    /// The place of the photo that is in the stage's middle.
    middle: Vec2,
    /// The middle and the zoom that show the robot with the photo, and whether it is on its way to them.
    framing: (Vec2, f32),
    is_reframing: bool,
    is_room: bool,
    /// From 0 at the photo to 1 in the room.
    progress: f32,
    heading: f32,
    elevation: f32,
    distance: f32,
}

impl Default for Viewpoint {
    fn default() -> Self {
        Self {
            zoom: 1.0,
            middle: Vec2::splat(0.5),
            framing: (Vec2::splat(0.5), 1.0),
            is_reframing: false,
            is_room: false,
            progress: 0.0,
            heading: 0.0,
            elevation: ELEVATION,
            distance: DISTANCE,
        }
    }
}

impl Viewpoint {
    pub fn is_room(&self) -> bool {
        self.is_room
    }

    pub fn is_zoomed(&self) -> bool {
        self.zoom > 1.0
    }

    /// How far the eye has left the photo's camera, from 0 to 1.
    pub fn departure(&self) -> f32 {
        smoothstep([0.0, 1.0], self.progress)
    }

    /// Sets off for the room, to see it from this heading.
    pub fn enter_room(&mut self, heading: f32) {
        *self = Self { is_room: true, heading, elevation: ELEVATION, distance: DISTANCE, ..*self };
    }

    pub fn leave_room(&mut self) {
        self.is_room = false;
    }

    /// Sets off to show the box with these corners, in the photo's places, as far as the zoom allows. A visitor who has
    /// zoomed in keeps their view.
    pub fn reframe(&mut self, [low, high]: [Vec2; 2]) {
        let zoom = (high - low).max_element().recip().max(PHOTO_ZOOMS[0]);
        let slack = Vec2::splat((1.0 / zoom - 1.0) / 2.0);
        self.framing = (low.midpoint(high).min(0.5 + slack).max(0.5 - slack), zoom);
        self.is_reframing = !self.is_zoomed();
    }

    /// Goes on for this long, and says whether it is still on its way.
    pub fn advance(&mut self, ms: f32) -> bool {
        let goal = f32::from(self.is_room);
        let step = ms / TRANSITION_MS;
        self.progress = if (goal - self.progress).abs() <= step {
            goal
        } else {
            self.progress + step.copysign(goal - self.progress)
        };
        if self.is_reframing {
            let (middle, zoom) = self.framing;
            let left = (-ms / REFRAMING_HALF_LIFE_MS).exp2();
            let gap = (self.middle - middle).extend(self.zoom - zoom) * left;
            self.is_reframing = gap.length() > REFRAMED;
            let gap = if self.is_reframing { gap } else { Vec3::ZERO };
            (self.middle, self.zoom) = (middle + gap.truncate(), zoom + gap.z);
        }
        self.progress != goal || self.is_reframing
    }

    /// Turns the room, or slides the photo, by a drag across a stage of this size.
    pub fn drag(&mut self, by: Vec2, subject: &Subject, stage: Vec2) {
        match subject.photo.filter(|_| !self.is_room) {
            Some((_, photo)) => {
                let shown = self.shown(photo, stage);
                self.middle = self.within(self.middle - by / shown, shown, stage);
            }
            None => {
                let turn = by * TURN_PER_WIDTH / stage.x;
                self.heading -= turn.x;
                self.elevation = (self.elevation + turn.y).clamp(ELEVATIONS[0], ELEVATIONS[1]);
            }
        }
    }

    /// Comes closer. What a zoomed photo shows `at` this place of the stage stays there, and a smaller one makes room for
    /// the robot.
    pub fn zoom(&mut self, factor: f32, at: Vec2, subject: &Subject, stage: Vec2) {
        match subject.photo.filter(|_| !self.is_room) {
            Some((_, photo)) => {
                let held = self.in_photo(at, photo, stage);
                self.zoom = (self.zoom * factor).clamp(PHOTO_ZOOMS[0], PHOTO_ZOOMS[1]);
                let shown = self.shown(photo, stage);
                let middle = if self.is_zoomed() { held - (at - stage / 2.0) / shown } else { self.framing.0 };
                self.middle = self.within(middle, shown, stage);
                self.is_reframing = false;
            }
            None => self.distance = (self.distance / factor).clamp(DISTANCES[0], DISTANCES[1]),
        }
    }

    /// The place of the photo that is at this place of the stage.
    pub fn in_photo(&self, at: Vec2, photo: Vec2, stage: Vec2) -> Vec2 {
        let shown = self.shown(photo, stage);
        self.within(self.middle, shown, stage) + (at - stage / 2.0) / shown
    }

    /// For one of so many `shots` side by side. Several show the photo around the target.
    pub fn view(&self, subject: &Subject, stage: Vec2, shots: usize) -> View {
        let size = stage.with_x(stage.x / shots as f32);
        let towards_eye = (Vec2::from_angle(self.heading) * self.elevation.cos()).extend(self.elevation.sin());
        let right = Vec3::Z.cross(towards_eye).normalize();
        let eye = subject.target + towards_eye * self.distance;
        let orbit = View {
            world_from_camera: Affine3A::from_cols(
                right.into(),
                right.cross(towards_eye).into(),
                (-towards_eye).into(),
                eye.into(),
            ),
            focal: (FOCAL * size.y).min(MAX_FOCAL_WIDTHS * size.x) / size,
            center: Vec2::splat(0.5),
        };
        let Some((camera, photo)) = subject.photo else { return orbit };
        let shown = self.shown(photo, stage);
        let around = camera.place(subject.target).filter(|_| shots > 1).map_or(self.middle, |(place, _)| place);
        let middle = if shots > 1 && self.zoom < 1.0 { around } else { self.within(around, shown, size) };
        let framed = View {
            focal: camera.focal * shown / size,
            center: 0.5 + (camera.center - middle) * shown / size,
            ..camera
        };
        blended(&framed, &orbit, self.departure())
    }

    /// The photo's size on the stage.
    fn shown(&self, photo: Vec2, stage: Vec2) -> Vec2 {
        photo * (stage / photo).min_element() * self.zoom
    }

    /// The nearest middle at which the photo leaves no needless gap in the stage, or if it is zoomed out, stays whole in it.
    fn within(&self, middle: Vec2, shown: Vec2, stage: Vec2) -> Vec2 {
        let overhang = 0.5 - stage / shown / 2.0;
        let slack = if self.zoom < 1.0 { overhang.abs() } else { overhang.max(Vec2::ZERO) };
        middle.min(0.5 + slack).max(0.5 - slack)
    }
}

fn blended(from: &View, to: &View, share: f32) -> View {
    if share == 0.0 {
        return *from;
    }
    let rotation = |view: &View| Quat::from_mat3a(&view.world_from_camera.matrix3).normalize();
    let turned = rotation(from).slerp(rotation(to), share);
    View {
        world_from_camera: Affine3A::from_rotation_translation(turned, from.eye().lerp(to.eye(), share)),
        focal: from.focal.lerp(to.focal, share),
        center: from.center.lerp(to.center, share),
    }
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::*;
    use crate::{photo, test_kitchen};

    #[test]
    fn a_zoom_holds_its_place_and_the_orbit_looks_at_its_target_upright() {
        let camera = test_kitchen::camera();
        let (view, size) = (photo::view(&camera), photo::size(&camera));
        let subject = Subject { photo: Some((view, size)), target: view.point(vec2(0.3, 0.6), 2.0) };
        let stage = vec2(500.0, 300.0);
        let on_stage = |eye: &Viewpoint, point| eye.view(&subject, stage, 1).place(point).unwrap().0 * stage;
        let mut eye = Viewpoint::default();
        let at = on_stage(&eye, subject.target);
        assert!(at.distance(vec2(50.0 + 0.3 * 400.0, 180.0)) < 0.01, "{at}");
        eye.zoom(3.0, at, &subject, stage);
        assert!(on_stage(&eye, subject.target).distance(at) < 0.01);
        eye.drag(vec2(1e4, 0.0), &subject, stage);
        assert!(eye.in_photo(Vec2::ZERO, size, stage).x.abs() < 1e-5, "the photo's edge stops at the stage's");

        eye.enter_room(1.0);
        assert!(eye.advance(100.0) && !eye.advance(1e3));
        assert!(on_stage(&eye, subject.target).distance(stage / 2.0) < 0.01);
        let above = on_stage(&eye, subject.target + Vec3::Z) - stage / 2.0;
        assert!(above.x.abs() < 0.01 && above.y < 0.0);
        assert!((eye.view(&subject, stage, 1).world_from_camera.matrix3.determinant() - 1.0).abs() < 1e-4);
    }
}
