//! A corner of two walls of units, with a drawer and a door on the one that faces the camera.

use std::f64::consts::PI;

use glam::{DMat3, DMat4, DVec3, UVec2, Vec2, Vec3, Vec4};
use leeway_raster::{Grid, Texture};
use leeway_scene::{Camera, Scene};
use serde_json::json;

use crate::photo;

/// The far wall is at this x, and the left one at this y.
pub const FAR: f32 = 2.4;
pub const LEFT: f32 = 1.0;
const EYE_HEIGHT: f64 = 1.3;
/// The photo shows a dark knob here, on the left wall.
pub const KNOB: Vec3 = Vec3::new(1.9, LEFT - 0.04, 0.62);

pub fn camera() -> Camera {
    let turn = DMat3::from_rotation_z(0.2) * DMat3::from_rotation_y(0.3);
    let axes = DMat3::from_cols(-turn.y_axis, -turn.z_axis, turn.x_axis);
    let world_from_camera = DMat4::from_mat3_translation(axes, DVec3::Z * EYE_HEIGHT).transpose().to_cols_array_2d();
    Camera { size: [800, 600], intrinsics: [600.0, 600.0, 400.0, 300.0], distortion: None, world_from_camera }
}

pub fn pixel(point: impl Into<Vec3>) -> Vec2 {
    photo::view(&camera()).place(point.into()).unwrap().0 * photo::size(&camera())
}

/// As a depth camera gives it.
pub fn measured() -> Scene {
    let part = |kind: &str, [y, z]: [f64; 2], [left, right, below, above]: [f64; 4]| {
        json!({"kind": kind, "kind_source": "inferred", "handle": [f64::from(FAR) - 0.04, y, z], "yaw": PI,
               "handle_axis": if kind == "drawer" { "horizontal" } else { "vertical" },
               "panel": {"left": left, "right": right, "below": below, "above": above},
               "sigma": {"out": 0.01, "right": 0.01, "up": 0.01, "yaw": 0.03, "radius": 0.03, "dof": 4}})
    };
    let parts =
        [part("drawer", [0.3, 0.7], [0.25, 0.25, 0.1, 0.1]), part("left_hinged", [-0.5, 0.7], [0.35, 0.05, 0.55, 0.1])];
    let steps = |from: f32, count: u8| (0..count).map(move |step| from + 0.02 * f32::from(step));
    let at_height = |z| steps(-1.0, 100).map(move |y| [FAR, y, z]).chain(steps(1.2, 60).map(move |x| [x, LEFT, z]));
    let points = Vec::from_iter(steps(0.06, 45).flat_map(at_height));
    Scene { points, camera: Some(camera()), ..Scene::from_json(&json!({"parts": parts}).to_string()).unwrap() }
}

/// As a photo alone gives it.
pub fn estimated() -> Scene {
    let level = |of: &str, height: f64| json!({"of": of, "height": height, "is_given": false, "drop": EYE_HEIGHT - height, "sigma": 0.08});
    let record = json!({"focal_source": "given", "focal_sigma": 0.0, "tilt_sigma": 0.005, "scale_sigma": 0.15,
                        "measured_part": 0, "levels": [level("floor", 0.0), level("worktop", 0.91)]});
    let mut scene = Scene { photo: Some(serde_json::from_value(record).unwrap()), ..measured() };
    for sigma in scene.parts.iter_mut().filter_map(|part| part.sigma.as_mut()) {
        *sigma = leeway_scene::Sigma { out: 0.2, right: 0.1, up: 0.1, yaw: 0.3, radius: 0.1, ..*sigma };
    }
    scene
}

/// Green, but for the knob.
pub fn picture() -> Texture {
    let knob = pixel(KNOB);
    Grid::from_fn(UVec2::new(400, 300), |place| {
        let is_knob = (place * photo::size(&camera())).distance(knob) < 6.0;
        Texture::pixel(Vec4::new(0.2, if is_knob { 0.1 } else { 0.8 }, 0.2, 1.0))
    })
}
