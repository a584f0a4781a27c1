//! The 3D picture: the depth cloud in colour, the part, and the robot following its plan.

use std::rc::Rc;

use glam::{DVec3, Vec2, Vec3};
use leeway_core::pose::Pose;
use leeway_plan::Truth;
use leeway_plan::robot::{BaseKind, Figure};
use leeway_raster::Raster;
use leeway_scene::{Camera, HandleAxis, Kind, Part, Scene};
use wasm_bindgen::{Clamped, UnwrapThrowExt};
use web_sys::{HtmlCanvasElement, ImageData};

use super::actor::{Actor, FAILED, METAL};
use crate::dom;

const PART: Vec3 = Vec3::new(240.0, 130.0, 60.0);
const HANDLE: Vec3 = Vec3::new(255.0, 240.0, 80.0);
const OPENED: Vec3 = Vec3::new(46.0, 230.0, 200.0);
const SEEN_FLOOR: Vec3 = Vec3::new(84.0, 98.0, 104.0);
const EYE_DISTANCE: f32 = 3.0;

/// A denser cloud is thinned to this, since it looks no different.
const MAX_POINTS: usize = 30_000;

/// What stands around a part, whatever its sigma.
pub struct Scenery {
    /// Each with its colour.
    points: Vec<(Vec3, Vec3)>,
    /// The corner of each cell of seen floor, and their side.
    floor: (Vec<Vec3>, f32),
}

/// What there is to draw.
pub struct Stage {
    pub scenery: Rc<Scenery>,
    pub part: Part,
    pub figure: Rc<Figure>,
}

/// Where the stage is seen from.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Orbit {
    pub heading: f32,
    pub elevation: f32,
    /// From 0, which shows all of the robot, to 1, close to the handle.
    pub zoom: f32,
}

impl Scenery {
    /// `picture` gives the points their colours.
    pub fn new(scene: &Scene, part: &Part, picture: Option<&HtmlCanvasElement>) -> Self {
        let part_from_scene = part.closed().inverse().affine();
        let colors = scene.camera.and_then(|camera| colors(camera, picture?));
        let obstacles = obstacle_points(scene, part);
        let obstacles = obstacles.iter().copied().step_by(obstacles.len().div_ceil(MAX_POINTS).max(1));
        let obstacles = obstacles.filter(|&point| !part.owns(part_from_scene.transform_point3(point.into())));
        let points = obstacles
            .map(|point| (point, colors.as_ref().and_then(|color| color(point)).unwrap_or_else(|| unpainted(point))))
            .collect();
        let floor = scene.floor.free.as_ref().map_or((Vec::new(), 0.0), |free| {
            let corner = |&[i, j]: &[i32; 2]| Vec3::new(i as f32, j as f32, 0.0) * free.cell as f32;
            (free.cells.iter().map(corner).collect(), free.cell as f32)
        });
        Self { points, floor }
    }
}

impl Stage {
    /// One from which the grasp shows: a door's hinge side, or the side that the robot isn't on. A wheeled robot is tall,
    /// so it is seen from farther away, and never from behind.
    pub fn first_orbit(&self, base: Option<Vec3>) -> Orbit {
        let base_side = |base: Vec3| self.part.closed().inverse().affine().transform_point3(base.into()).y;
        let is_tall = self.figure.base == BaseKind::Wheeled;
        let side = match self.part.kind {
            Kind::LeftHinged if !is_tall => 1.0,
            Kind::RightHinged if !is_tall => -1.0,
            _ => base.map_or(1.0, base_side),
        };
        let zoom = if is_tall { -0.2 } else { 0.0 };
        Orbit { heading: (self.part.yaw - 0.9 * side.signum()) as f32, elevation: 0.42, zoom }
    }

    /// What stands still.
    pub fn backdrop(&self, canvas: &HtmlCanvasElement, orbit: Orbit) -> Raster {
        let target = self.part.frame(0.7).translation.as_vec3();
        let handle = DVec3::from(self.part.handle).as_vec3();
        let target = target.with_z(0.35 + 0.45 * target.z).lerp(handle, orbit.zoom.max(0.0));
        let towards_eye = (Vec2::from_angle(orbit.heading) * orbit.elevation.cos()).extend(orbit.elevation.sin());
        let distance = EYE_DISTANCE * 0.3_f32.powf(orbit.zoom);
        let mut raster = Raster::new(
            [canvas.width(), canvas.height()].map(|side| side as usize),
            target + towards_eye * distance,
            target,
        );
        let Scenery { points, floor: (cells, side) } = &*self.scenery;
        cells
            .iter()
            .for_each(|&corner| raster.face(corner, [Vec3::X * *side * 0.94, Vec3::Y * *side * 0.94], SEEN_FLOOR));
        // Points well in front of the part would hide it.
        let shown = points.iter().filter(|(point, _)| (*point - target).dot(towards_eye) < 0.45 * distance);
        shown.for_each(|&(point, color)| raster.ball(point, 0.019, color, 0.0));
        raster
    }

    /// The front at steps of its motion, as glass, and the paths of its corners and its handle.
    pub fn draw_sweep(&self, raster: &mut Raster) {
        const STEPS: u8 = 9;
        let corners = self.part.corners();
        let at = |opened: f64, point: DVec3| self.part.frame(opened).transform_point3(point).as_vec3();
        for step in 0..=STEPS {
            let [a, b, c, d] = corners.map(|corner| at(f64::from(step) / f64::from(STEPS), corner));
            raster.glass(a, [b - a, d - a], PART, 0.09);
            for share in (0..=200_u8).map(|step| f32::from(step) / 200.0) {
                [a.lerp(b, share), d.lerp(c, share)].into_iter().for_each(|point| raster.ball(point, 0.002, PART, 0.0));
            }
        }
        for share in (0..=200).map(|step| f64::from(step) / 200.0) {
            let rim = (0..4).map(|corner| at(0.0, corners[corner].lerp(corners[(corner + 1) % 4], share)));
            rim.chain(corners.map(|corner| at(share, corner))).for_each(|point| raster.ball(point, 0.003, PART, 0.0));
            raster.ball(at(share, DVec3::ZERO), 0.003, HANDLE, 0.0);
        }
    }
}

/// Puts it on the canvas that its backdrop was made for.
pub fn show(raster: &Raster, canvas: &HtmlCanvasElement) {
    let image = ImageData::new_with_u8_clamped_array(Clamped(raster.bytes()), canvas.width());
    dom::context(canvas).put_image_data(&image.unwrap_throw(), 0.0, 0.0).unwrap_throw();
}

/// Where the closed part's handle may really be: a dot where the plan opens it, and a cross where it doesn't.
pub fn draw_handles(raster: &mut Raster, truths: &[Truth]) {
    for (is_opened, color) in [(true, OPENED), (false, FAILED)] {
        for truth in truths.iter().filter(|truth| truth.opened[1] == is_opened) {
            raster.mark(truth.handle.into(), color, |offset| match is_opened {
                true => offset.length() < 2.0,
                false => (offset.x.abs() - offset.y.abs()).abs() < 1.3,
            });
        }
    }
}

/// Adds a part and the arm, with this share of the motion done, or as much of it as the arm gets through.
pub fn draw_motion(raster: &mut Raster, part: &Part, actor: Option<&Actor>, opened: f64) {
    let opened = opened.min(actor.map_or(1.0, Actor::progress));
    let solid = part.solid(opened);
    raster.cuboid(solid.frame.as_affine3a(), solid.size.as_vec3(), PART);
    let bar = if part.handle_axis == HandleAxis::Vertical { Vec3::Z } else { Vec3::Y };
    raster.cuboid(part.frame(opened).as_affine3a(), bar * 0.13 + 0.014, HANDLE);
    if let Some(actor) = actor {
        actor.draw(raster, opened);
    }
}

/// For a point that no picture shows: lighter with height, and in bands by which shapes can be made out.
fn unpainted(point: Vec3) -> Vec3 {
    let band = ((point * 5.0).floor().element_sum() * 0.5).fract().abs();
    METAL * (0.75 + 0.45 * point.z.clamp(0.0, 2.0) + 0.25 * band)
}

/// The scene's points, and more on the face of each box that is turned to the part's way, as a plain photo's wall is.
fn obstacle_points(scene: &Scene, part: &Part) -> Vec<Vec3> {
    const STEPS: i32 = 60;
    const STEP: f64 = 0.022;
    let mut points: Vec<Vec3> = scene.points.iter().map(|&point| point.into()).collect();
    for solid in &scene.boxes {
        let frame = Pose { position: solid.center, yaw: solid.yaw }.affine();
        let half = DVec3::from(solid.size) / 2.0;
        let from = frame.inverse().transform_point3(part.frame(1.0).translation);
        let nearest = from.clamp(-half, half);
        let out = (from.abs() - half).max_position();
        let [(u, across), (v, along)] = [1, 2].map(|next| {
            let axis = DVec3::AXES[(out + next) % 3];
            let side = solid.size[(out + next) % 3];
            (axis * STEP, STEPS.min((side / STEP) as i32 + 1))
        });
        let lattice =
            (-across..across).flat_map(|i| (-along..along).map(move |j| nearest + u * f64::from(i) + v * f64::from(j)));
        let on_face = lattice.filter(|point| point.abs().cmple(half).all()).map(|point| frame.transform_point3(point));
        points.extend(on_face.filter(|point| point.z > 0.0).map(|point| point.as_vec3()));
    }
    points
}

/// The picture's colour at each point of the scene that it shows.
fn colors(camera: Camera, picture: &HtmlCanvasElement) -> Option<impl Fn(Vec3) -> Option<Vec3> + use<>> {
    const SIDE: u32 = 512;
    let canvas = crate::picture::blank([SIDE; 2]);
    let pen = dom::context(&canvas);
    let side = f64::from(SIDE);
    pen.draw_image_with_html_canvas_element_and_dw_and_dh(picture, 0.0, 0.0, side, side).ok()?;
    let bytes = pen.get_image_data(0.0, 0.0, side, side).ok()?.data();
    let camera_from_world = camera.pose().inverse();
    Some(move |point: Vec3| {
        let seen = camera_from_world.transform_point3(point.into());
        let [fx, fy, cx, cy] = camera.intrinsics;
        let shares = [
            (seen.x / seen.z * fx + cx) / f64::from(camera.size[0]),
            (seen.y / seen.z * fy + cy) / f64::from(camera.size[1]),
        ];
        let [x, y] = shares.map(|share| (0.0..1.0).contains(&share).then_some((share * side) as usize));
        let pixel = &bytes[4 * (y? * SIDE as usize + x?)..];
        Some(Vec3::new(pixel[0].into(), pixel[1].into(), pixel[2].into()))
    })
}
