//! A scene from a photo with no depth. One front is measured, and the others are laid in its plane.

use glam::DVec3;
use leeway_core::bbox::BBox;
use leeway_core::pose::Pose;
use leeway_core::statistics::SCENE_DOF;

use super::camera::{Intrinsics, MAX_OFFSET, camera, rounded};
use super::floor::{Ground, check_height};
use super::front::UNSEEN_EDGE_SIGMA;
use super::grip::STANDOFF_SIGMA;
use super::marks::Marks;
use super::obstacles;
use super::outline::{Outline, check_handle, hand_sigma_px};
use super::rectangle::{Fit, Known, Observation, Placed};
use super::sightings::{Sighting, Sightings, at_border};
use super::wall::reaches;
use crate::{
    Floor, FloorSource, FocalSource, HandleAxis, Kind, LeftOut, NoteCode, Part, PartInPicture, PhotoRecord,
    SCENE_VERSION, Scene, SceneError, Sigma,
};

/// The longer side of the frame that "35 mm equivalent" means: 34.6 mm for a 4:3 sensor, and 36 for 3:2.
pub(super) const FRAME_MM: f64 = 35.0;
/// A phone's main camera.
const USUAL_FOCAL_MM: f64 = 26.0;
/// A box's edges err by this share of its side; by more if it is doubtful, or where the picture cuts it off.
const EDGE_SHARE: f64 = 0.05;
const UNTRUSTED_EDGE_SHARE: f64 = 0.2;
const UNSEEN_EDGE_SHARE: f64 = 0.3;
/// For each metre from the measured front, another may leave its plane by this many metres and turn by this many
/// radians, since a run of units can go round a corner.
const DRIFT: f64 = 0.3;
const TURN: f64 = 0.7;
/// A fit that costs more is of something else than an upright rectangle.
const MAX_COST: f64 = 150.0;

/// What is known of a photo's focal length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lens {
    /// The camera's calibration.
    Calibrated(Intrinsics),
    /// The 35 mm equivalent in millimetres, as EXIF gives it.
    Equivalent(f64),
    /// Nothing.
    Unknown,
}

/// What is known of a plain photo. The lengths are of the front at `corners_px`, else of the one nearest the middle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Photo {
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// Its focal length.
    pub lens: Lens,
    /// Whether a calibrated principal point may lie far from the middle, as in a crop.
    pub off_center: bool,
    /// Where the floor is.
    pub ground: Ground,
    /// In metres.
    pub front_width: Option<f64>,
    /// In metres.
    pub front_height: Option<f64>,
    /// As in an [`Outline`].
    pub corners_px: Option<[[f32; 2]; 4]>,
    /// The handle within those corners; without it, the best that was detected there.
    pub handle_px: Option<[f32; 2]>,
}

/// Builds the scene, with the measured front first. `kind`, if given, is that of every part.
pub fn lift_photo(sightings: &Sightings, photo: &Photo, kind: Option<Kind>) -> Result<Scene, SceneError> {
    let axis = |bar: &Sighting| {
        if bar.bbox.height() > bar.bbox.width() { HandleAxis::Vertical } else { HandleAxis::Horizontal }
    };
    let pairs = sightings.pairs();
    let mut fronts = Vec::new();
    for &(handle, panel) in &pairs {
        fronts.extend(panel.map(|panel| Marks {
            picture: PartInPicture {
                handle_px: handle.bbox.center(),
                sigma_px: handle.scale_px,
                panel_px: panel.bbox,
                score: handle.score,
            },
            unseen: at_border(panel.bbox, photo.size),
            trusted: panel.is_trusted(),
            axis: Some(axis(handle)),
            kind,
        }));
    }
    let unpaired = pairs.len() - fronts.len();
    if let Some(corners_px) = photo.corners_px {
        let mut outline = Outline { corners_px, handle_px: photo.handle_px.unwrap_or_default() };
        outline.check(photo.size)?;
        // In an oblique view a handle can lie past its front's edge, and a neighbour's within it.
        let holds = |found: &Sighting| outline.inset_px(found.bbox.center()) > 0.0;
        let of_front = pairs.iter().find(|(_, panel)| panel.is_some_and(holds)).map(|(handle, _)| *handle);
        let found = of_front.or(sightings.handles.iter().find(|handle| holds(handle)));

        outline.handle_px =
            photo.handle_px.or(found.map(|handle| handle.bbox.center())).ok_or(SceneError::NoHandleInOutline)?;
        let mut marks = Marks { kind, ..outline.marks(photo.size) };
        if let Some(found) = found.filter(|_| photo.handle_px.is_none()) {
            (marks.picture.sigma_px, marks.picture.score, marks.axis) =
                (found.scale_px, found.score, Some(axis(found)));
        }
        let is_same = |other: &PartInPicture| {
            other.handle_px == outline.handle_px || outline.inset_px(other.panel_px.center()) > 0.0
        };
        fronts.retain(|other| !is_same(&other.picture));
        fronts.insert(0, marks);
        return photo.scene(&fronts, 0, Some(&outline));
    }
    let whole = BBox([0, 0, photo.size[0], photo.size[1]].map(|edge| edge as f32));
    let off_center = |index: &usize| fronts[*index].picture.panel_px.center_distance(whole);
    if let Some(nearest) = (0..fronts.len()).min_by(|a, b| off_center(a).total_cmp(&off_center(b))) {
        fronts[..=nearest].rotate_right(1);
    }
    let mut scene = photo.scene(&fronts, 0, None)?;
    scene.left_out = LeftOut { no_front: unpaired, no_plane: 0 }.if_any();
    scene.note_codes.extend((unpaired > 0).then_some(NoteCode::HandlesWithoutFront));
    Ok(scene)
}

fn edge_sigma_px(marks: &Marks) -> [f64; 4] {
    let seen = if marks.trusted { EDGE_SHARE } else { UNTRUSTED_EDGE_SHARE };
    let sides = marks.picture.panel_px.edge_scales();
    std::array::from_fn(|edge| f64::from(sides[edge]) * if marks.unseen[edge] { UNSEEN_EDGE_SHARE } else { seen })
}

impl Photo {
    /// The scene of these fronts. The one at `measured` is fitted, by its outline or else by its box.
    pub(super) fn scene(
        &self,
        fronts: &[Marks],
        measured: usize,
        outline: Option<&Outline>,
    ) -> Result<Scene, SceneError> {
        let known = self.known()?;
        let mut parts = Vec::new();
        let wall = if let Some(marks) = fronts.get(measured) {
            let shape = outline.map_or_else(
                || Observation::Box(marks.picture.panel_px, edge_sigma_px(marks)),
                |outline| Observation::Corners(outline.corners(), hand_sigma_px(self.size).into()),
            );
            let PartInPicture { panel_px, handle_px, .. } = marks.picture;
            let grip = (panel_px.0[3] - handle_px[1]) / panel_px.edge_scales()[1];
            let fit = known.fit(&shape, grip.clamp(0.0, 1.0).into());
            if fit.cost.is_nan() || fit.cost > MAX_COST {
                return Err(SceneError::NoFrontFits);
            }
            if outline.is_some() {
                check_handle(fit.best.0.meet(marks.handle_px(), Part::default_standoff()), fit.best.1)?;
            }
            for (index, marks) in fronts.iter().enumerate() {
                parts.push(part(&fit, marks, index == measured));
            }
            fit.best.0
        } else {
            known.usual()
        };
        let source = if known.camera_height.is_some() { FloorSource::Given } else { FloorSource::Unknown };
        let from_box = measured < fronts.len() && outline.is_none();
        let focal_source = match self.lens {
            Lens::Calibrated(_) => FocalSource::Given,
            Lens::Equivalent(_) => FocalSource::Exif,
            Lens::Unknown => FocalSource::Guessed,
        };
        let mut scene = Scene {
            version: Some(SCENE_VERSION),
            boxes: parts.get(measured).map_or_else(Vec::new, |part| obstacles::units(part, &parts)),
            points: Vec::new(),
            floor: Floor { source, free: Some(obstacles::no_free_floor()) },
            camera: Some(camera(self.size, Intrinsics(wall.lens.0.map(rounded)), &wall.world_from_camera)),
            photo: Some(PhotoRecord { focal_source, measured_part: measured, from_box }),
            parts,
            ..Scene::default()
        };
        scene.note_codes = self.notes(&scene, from_box);
        Ok(scene)
    }

    /// What the photo leaves open in its scene.
    fn notes(&self, scene: &Scene, from_box: bool) -> Vec<NoteCode> {
        let has_floor = self.ground != Ground::Search;
        let has_side = self.front_width.or(self.front_height).is_some();
        let parts = scene.parts.len();
        NoteCode::that_apply(&[
            (from_box && has_side && parts > 1, NoteCode::LengthOfMeasuredFront),
            (parts == 0, NoteCode::NoFront),
            (parts > 0 && !has_side && !has_floor, NoteCode::NoLength),
            (from_box, NoteCode::HeadingFromBox),
            (self.lens == Lens::Unknown, NoteCode::FocalLengthGuessed),
            (matches!(self.lens, Lens::Equivalent(_)), NoteCode::FocalLengthFromExif),
            (!has_floor, NoteCode::FloorNotInPhoto),
            (has_floor && from_box, NoteCode::TiltFromBox),
            (parts > 1, NoteCode::OneFrontMeasured),
            (parts > 0, NoteCode::ObstaclesAssumed),
            (scene.ambiguous_parts() > 0, NoteCode::AmbiguousKind),
        ])
        .collect()
    }

    fn known(&self) -> Result<Known, SceneError> {
        for (option, side) in [("front-width", self.front_width), ("front-height", self.front_height)] {
            if let Some(side) = side.filter(|side| !(0.05..=3.0).contains(side)) {
                return Err(SceneError::FrontSideOutOfRange { option, side });
            }
        }
        let [width, height] = self.size.map(f64::from);
        let centered = |mm: f64| {
            let focal = mm / FRAME_MM * width.max(height);
            Intrinsics([focal, focal, (width - 1.0) / 2.0, (height - 1.0) / 2.0])
        };
        let (lens, focal_sigma) = match self.lens {
            Lens::Calibrated(lens) => {
                (lens.check("intrinsics", self.size, (!self.off_center).then_some(MAX_OFFSET))?, 0.01)
            }
            Lens::Equivalent(mm) => (centered(mm), 0.05),
            Lens::Unknown => (centered(USUAL_FOCAL_MM), 0.25),
        };
        let mut stand = Pose { position: [0.0; 3], yaw: 0.0 };
        let mut tilt = None;
        let camera_height = match self.ground {
            Ground::Search => None,
            Ground::CameraHeight(height) => Some(check_height("camera-height", height)?),
            Ground::CameraPose(pose) => {
                let (right, down, forward) = (pose.x_axis, pose.y_axis, pose.z_axis);
                if down.z > -0.2 {
                    return Err(SceneError::CameraNotUpright);
                }
                stand = Pose { position: pose.translation.with_z(0.0).into(), yaw: forward.y.atan2(forward.x) };
                tilt = Some([(-forward.z).atan2(forward.truncate().length()), (-right.z).atan2(-down.z)]);
                Some(check_height("camera-pose", pose.translation.z)?)
            }
        };
        let has_focal = self.lens != Lens::Unknown;
        let size = [self.front_width, self.front_height];
        Ok(Known { lens, focal_sigma, has_focal, stand, tilt, camera_height, size })
    }
}

/// A front in the fitted plane, with all of the fit's spread as its error.
fn part(fit: &Fit, marks: &Marks, is_measured: bool) -> Part {
    let wall = &fit.best.0;
    let pixel = marks.handle_px();
    let lay = |(wall, own): &Placed| {
        (
            wall.meet(pixel, Part::default_standoff()),
            if is_measured { *own } else { wall.sides(marks.picture.panel_px) },
        )
    };
    let best_from_world = wall.pose.inverse();
    let [out, right, up, yaw, of_sides @ ..] = fit.spread(|placed| {
        let (handle, sides) = lay(placed);
        let pose = best_from_world.then(placed.0.pose).then(Pose { position: handle.into(), yaw: 0.0 });
        let [out, right, up] = pose.position;
        let [left_side, top_side, right_side, bottom_side] = reaches(handle, sides);
        [out, right, up, pose.yaw, left_side, top_side, right_side, bottom_side]
    });
    let (handle, sides) = lay(&fit.best);
    let gap = reaches(handle, fit.best.1).iter().fold(0.0, |gap, reach| (-reach).max(gap));
    let apart = if is_measured { 0.0 } else { gap + 0.1 };
    let drift = DRIFT * apart;
    let yaw = yaw.hypot(TURN * apart.min(1.0));
    let blur = wall.blur(pixel, marks.picture.sigma_px);
    let slide = wall.slide(handle, drift.hypot(STANDOFF_SIGMA));
    let error = (DVec3::new(out, right, up).powf(2.0) + blur * blur + slide * slide).map(f64::sqrt);
    let radius = [0, 1, 2, 3].map(|edge| {
        let axis = edge % 2;
        let by_box = wall.blur(pixel, [[1.0, 0.0], [0.0, 1.0]][axis])[1 + axis] * edge_sigma_px(marks)[edge];
        let by_box = if is_measured { 0.0 } else { by_box.hypot(drift * (sides[axis + 2] - sides[axis])) };
        of_sides[edge].hypot(by_box).hypot(blur[1 + axis]).max(if marks.unseen[edge] { UNSEEN_EDGE_SIGMA } else { 0.0 })
    });
    let sigma = Sigma { out: error.x, right: error.y, up: error.z, yaw, radius: 0.0, dof: Some(SCENE_DOF) };
    marks.part(wall, handle, sides, sigma, radius)
}
