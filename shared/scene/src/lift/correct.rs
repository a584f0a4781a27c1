//! Corrects a scene's part by what a person has marked of it.

use glam::{DVec2, DVec3, Vec2};
use leeway_core::pose::Pose;
use leeway_core::statistics::SCENE_DOF;

use super::camera::depth_noise;
use super::grip::STANDOFF_SIGMA;
use super::marks::Marks;
use super::outline::{Outline, check_handle, hand_sigma_px, outline};
use super::outlined_plane::{PHOTO_YAW_SIGMA, within};
use super::predicted::lay_flat;
use super::scaling::Scaling;
use super::sightings::at_border;
use super::tracing::{Tracing, has_moved};
use super::wall::{Wall, reaches};
use super::{lengths, rectangle};
use crate::{Camera, KindCues, KindSource, NoteCode, Part, Scene, SceneError, Sigma};

/// A part keeps its plane while the points in its outline lie this near it, in metres and radians.
const SAME_PLANE: [f64; 2] = [0.04, 0.15];
/// In a plain photo, a new front's own error of range as a share of it. A scene that keeps no record of its scale has
/// no error to add to that, so the second stands for both.
const PHOTO_RANGE_SIGMA: f64 = 0.05;
const UNSCALED_RANGE_SIGMA: f64 = 0.12;
/// A handle that nobody saw errs by this share of its front's sides.
const GUESS_SIGMA: f64 = 0.25;
/// It is taken to be in the middle of a front that is lower than this, and else this far from the top and, on an upright
/// front, the right edge.
const MAX_DRAWER_HEIGHT: f64 = 0.25;
const HANDLE_INSET: DVec2 = DVec2::new(0.05, 0.1);

/// One correction, in a scene of a straight picture.
struct Correction<'a> {
    scene: &'a Scene,
    index: usize,
    camera: Camera,
    tracing: &'a Tracing,
    /// The tracing, completed.
    outline: Outline,
    /// The part as it was, unless the outline has left it for another front.
    stayed: Option<&'a Part>,
}

/// [`corrected`](super::corrected) for a scene of a straight picture.
pub(super) fn corrected(scene: &Scene, part: usize, new: &Outline) -> Result<Scene, SceneError> {
    let camera = scene.camera.ok_or(SceneError::NoCamera)?;
    new.check(camera.size)?;
    traced(scene, part, &Tracing::between(outline(scene, part), new, camera.size))
}

/// [`traced`](super::traced) for a scene of a straight picture.
pub(super) fn traced(scene: &Scene, index: usize, tracing: &Tracing) -> Result<Scene, SceneError> {
    let camera = scene.camera.ok_or(SceneError::NoCamera)?;
    if index > scene.parts.len() {
        return Err(SceneError::NoSuchPart { part: index, count: scene.parts.len() });
    }
    let completed = tracing.completed(scene, index, &camera)?;
    completed.check(camera.size)?;
    let old = scene.parts.get(index);
    let stayed = old.filter(|_| outline(scene, index).is_some_and(|before| before.is_over(&completed)));
    let mut new = Correction { scene, index, camera, tracing, outline: completed, stayed }.part()?;
    if let Some(record) = &scene.photo {
        let own = new.sigma.unwrap_or_default();
        lengths::state_errors(&mut new, own, &Scaling::of(record), &camera);
    }
    let mut scene = scene.clone();
    if scene.is_plain_photo() && stayed.is_none() {
        lay_flat(&mut scene.points, &new, &camera);
    }
    match old {
        Some(old) => scene.parts[index] = Part { standoff: old.standoff, travel: old.travel, swing: old.swing, ..new },
        None => scene.parts.push(new),
    }
    scene.drop_notes(&[NoteCode::NoHandle, NoteCode::NoFront]);
    scene.note_ambiguous_kinds();
    match old {
        Some(old) if stayed.is_none() => Ok(lengths::unmeasured(scene, old)),
        Some(old) if tracing.placed() > 0 => lengths::remeasured(scene, old, index),
        _ => Ok(scene),
    }
}

/// The scene without this part, and without the lengths that were given for its front alone.
pub fn removed(scene: &Scene, part: usize) -> Result<Scene, SceneError> {
    if part >= scene.parts.len() {
        return Err(SceneError::NoSuchPart { part, count: scene.parts.len() });
    }
    let mut scene = scene.clone();
    let old = scene.parts.remove(part);
    let renumbered = |index: usize| (index != part).then(|| index - usize::from(index > part));
    scene.picked = scene.picked.and_then(renumbered);
    if let Some(record) = &mut scene.photo {
        record.measured_part = renumbered(record.measured_part).unwrap_or(0);
    }
    scene.note_ambiguous_kinds();
    Ok(lengths::unmeasured(scene, &old))
}

impl Correction<'_> {
    /// In a plain photo it has only its own errors, without the scene's.
    fn part(&self) -> Result<Part, SceneError> {
        let (wall, measured) = self.plane().ok_or(SceneError::NoPlaneInOutline)?;
        let (wall, measured) = self.turned(wall, measured)?;
        if self.outline.corners().iter().any(|&corner| wall.meet(corner, 0.0).x.abs() > 1e-3) {
            return Err(SceneError::OutlineOffPlane);
        }
        let sides = self.tracing.sides(&wall, &self.outline);
        let standoff = self.scene.parts.get(self.index).map_or(Part::default_standoff(), |old| old.standoff);
        let known = self.known_handle(&wall, sides, standoff)?;
        let handle = known.unwrap_or_else(|| self.guessed_handle(&wall, sides, standoff));
        let handle_px = wall.pixel(handle).ok_or(SceneError::OutlineOffPlane)?;

        let by_hand = |pixel| wall.blur(pixel, [hand_sigma_px(self.camera.size); 2]);
        let blur = by_hand(handle_px);
        let [left, top, right, bottom] = sides;
        let doubt = if known.is_some() { blur } else { GUESS_SIGMA * DVec3::new(0.0, right - left, top - bottom) };
        let out = measured.out.hypot(measured.yaw * handle.y);
        let sigma = Sigma { out, right: measured.right.max(doubt.y), up: measured.up.max(doubt.z), ..measured };
        // Two corners that disagree on where their side is widen its error, and one alone doesn't narrow it.
        let radius = [0, 1, 2, 3].map(|edge| {
            let axis = 1 + edge % 2;
            let error = |end| by_hand(end)[axis].hypot(blur[axis]).hypot(wall.meet(end, 0.0)[axis] - sides[edge]);
            let drawn = self.tracing.ends(edge).map(error).fold(0.0, f64::max);
            if self.tracing.ends(edge).count() == 2 { drawn } else { drawn.max(measured.radius) }
        });
        let mut part =
            self.marks(handle_px.as_vec2().into(), known.is_some()).part(&wall, handle, sides, sigma, radius);
        if known.is_none() && part.kind_source == KindSource::Inferred {
            part.kind_source = KindSource::Ambiguous;
        }
        Ok(part)
    }

    /// The old part, if its handle was seen or placed and is still on this front.
    fn seen(&self) -> Option<&Part> {
        self.stayed.filter(|old| !old.is_handle_guessed())
    }

    /// The handle that was placed, or else the old one if the front still holds it.
    fn known_handle(&self, wall: &Wall, sides: [f64; 4], standoff: f64) -> Result<Option<DVec3>, SceneError> {
        let handle = wall.meet(self.outline.handle(), standoff);
        if self.tracing.handle_px.is_some() {
            return check_handle(handle, sides).map(|()| Some(handle));
        }
        Ok(self.seen().and(Some(handle)).filter(|&handle| is_on_front(handle, sides)))
    }

    fn guessed_handle(&self, wall: &Wall, sides: [f64; 4], standoff: f64) -> DVec3 {
        let [left, top, right, bottom] = sides;
        let across = if top - bottom > right - left { right - HANDLE_INSET.x } else { left.midpoint(right) };
        let up = if top - bottom > MAX_DRAWER_HEIGHT { top - HANDLE_INSET.y } else { bottom.midpoint(top) };
        let offered = self.tracing.guess_px.map(|pixel| wall.meet(Vec2::from(pixel).as_dvec2(), standoff));
        let usual = DVec3::new(standoff, across.max(left.midpoint(right)), up);
        offered.filter(|&handle| is_on_front(handle, sides)).unwrap_or(usual)
    }

    /// What the part is made from. Of the old one's doubts, only those of the edges that were placed are lifted.
    fn marks(&self, handle_px: [f32; 2], is_handle_known: bool) -> Marks {
        let size = self.camera.size;
        let mut marks = Outline { handle_px, ..self.outline }.marks(size);
        let old = self.scene.parts.get(self.index);
        marks.kind = old.filter(|old| old.kind_source == KindSource::Given).map(|old| old.kind);
        if !is_handle_known {
            marks.picture.score = 0.0;
        }
        let Some(old) = self.seen().filter(|_| is_handle_known) else { return marks };
        let before = old.picture.unwrap_or(marks.picture);
        let edges = self.tracing.edges();
        let still_unseen = |unseen: [bool; 4]| [0, 1, 2, 3].map(|edge| unseen[edge] && !edges[edge]);
        if edges.contains(&false) {
            marks.unseen = still_unseen(at_border(before.panel_px, size));
            marks.trusted = old.kind_source != KindSource::Ambiguous;
            marks.picture.kind_cues = before.kind_cues.map(|it| KindCues { unseen: still_unseen(it.unseen), ..it });
        } else {
            marks.picture.kind_cues = before.cues_within(marks.picture.panel_px);
        }
        if self.tracing.placed() == 0 {
            marks.picture.panel_px = before.panel_px;
        }
        if !has_moved(before.handle_px, handle_px, size) {
            marks.picture.sigma_px = before.sigma_px;
        }
        marks.picture.score = before.score;
        Marks { axis: Some(old.handle_axis), shape: old.handle_shape, ..marks }
    }

    /// The plane and its errors. A part keeps its own, unless two corners were placed and the points between them lie in
    /// another. One that has left its place never does.
    fn plane(&self) -> Option<(Wall, Sigma)> {
        let Self { scene, camera, outline, .. } = self;
        let errors =
            |part: &Part| if scene.photo.is_some() { lengths::own(part) } else { part.sigma.unwrap_or_default() };
        let of_part = |part: &Part| (Wall::of(part, camera), errors(part));
        let may_differ = self.tracing.placed() > 1 || self.seen().is_none();
        let found = may_differ.then(|| within(scene, camera, outline, self.index)).flatten();
        let is_same = |old: &&Part| {
            found.as_ref().is_none_or(|(wall, _)| {
                let apart = Wall::of(old, camera).pose.inverse().then(wall.pose);
                apart.position[0].abs() < SAME_PLANE[0] && DVec2::from_angle(apart.yaw).to_angle().abs() < SAME_PLANE[1]
            })
        };
        if let Some(old) = self.seen().filter(is_same) {
            return Some(of_part(old));
        }
        let Some((wall, yaw)) = found else {
            // A photo's scene of version 1 has no points, and all its fronts lie in one plane.
            return scene.parts.first().filter(|_| scene.photo.is_some() && scene.points.is_empty()).map(of_part);
        };
        let out = match scene.photo {
            Some(_) => PHOTO_RANGE_SIGMA * wall.eye().x,
            None if scene.is_plain_photo() => UNSCALED_RANGE_SIGMA * wall.eye().x,
            None => depth_noise(wall.eye().length()).hypot(STANDOFF_SIGMA),
        };
        let slide = wall.slide(wall.meet(outline.middle(), 0.0), out);
        let radius = self.stayed.map_or(0.0, |old| errors(old).radius);
        Some((wall, Sigma { out: slide.x, right: slide.y, up: slide.z, yaw, radius, dof: Some(SCENE_DOF) }))
    }

    /// In a plain photo, the plane as the corners turn it. It takes both ends of a level edge to tell a heading.
    fn turned(&self, wall: Wall, measured: Sigma) -> Result<(Wall, Sigma), SceneError> {
        let has_level_edge = [1, 3].into_iter().any(|edge| self.tracing.ends(edge).count() == 2);
        let Some(record) = self.scene.photo.as_ref().filter(|_| has_level_edge) else { return Ok((wall, measured)) };
        let corners = self.outline.corners();
        let by_camera = (record.tilt_sigma + record.focal_sigma / 8.0) * corners[0].distance(corners[2]) / 2.0;
        let placed_px = f64::from(hand_sigma_px(self.camera.size)).hypot(by_camera);
        // A corner that nobody placed only repeats the estimate, so it may be anywhere in the picture.
        let unplaced_px = f64::from(self.camera.size[0].max(self.camera.size[1]));
        let sigmas_px = self.tracing.corners_px.map(|corner| corner.map_or(unplaced_px, |_| placed_px));
        let middle = wall.pose.affine().transform_point3(wall.meet(self.outline.middle(), 0.0));
        let pivoted = Wall::new(wall.lens, wall.world_from_camera, Pose { position: middle.into(), ..wall.pose });
        // The old heading came from these same edges, so it counts only loosely.
        let prior = measured.yaw.max(PHOTO_YAW_SIGMA);
        let (turned, yaw) = rectangle::turned(&pivoted, prior, corners, sigmas_px).ok_or(SceneError::NoFrontFits)?;
        let is_same = (turned.pose.yaw - wall.pose.yaw).abs() < 2.0 * yaw && measured.yaw < yaw;
        Ok(if is_same { (wall, measured) } else { (turned, Sigma { yaw, ..measured }) })
    }
}

fn is_on_front(handle: DVec3, sides: [f64; 4]) -> bool {
    reaches(handle, sides).iter().all(|&reach| reach > 0.0)
}
