//! Rooms of tiled walls, ray-traced, so that the truth is known.

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DMat3, DVec2, DVec3};
use leeway_core::bbox::BBox;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{Heading, Perspective, Prior, Segment, perspective, segments};
use crate::lift::{ColorImage, Intrinsics};

const SIZE: [u32; 2] = [400, 300];

/// The edges of a grey picture, given the level at each place. Each pixel has nine samples and some noise.
fn edges(level: impl Fn(DVec2) -> f64) -> Vec<Segment> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut rgb = Vec::new();
    for corner in (0..SIZE[1]).flat_map(|y| (0..SIZE[0]).map(move |x| DVec2::new(x.into(), y.into()))) {
        let samples = (0..9).map(|n| level(corner + (DVec2::new(n.into(), (n * 4 % 9).into()) + 0.5) / 9.0));
        rgb.extend([(samples.sum::<f64>() / 9.0 + random.random_range(-2.0..2.0)) as u8; 3]);
    }
    segments(ColorImage { size: SIZE, rgb: &rgb })
}

fn lens(focal: f64) -> Intrinsics {
    Intrinsics([focal, focal, 199.5, 149.5])
}

/// A camera at the origin that looks along `yaw`, and down by `pitch`.
fn world_from_camera(yaw: f64, pitch: f64, roll: f64) -> DMat3 {
    let level = DMat3::from_cols(-DVec3::Y, -DVec3::Z, DVec3::X);
    DMat3::from_rotation_z(yaw) * DMat3::from_rotation_y(pitch) * level * DMat3::from_rotation_z(roll)
}

/// The level that a ray meets in a room with walls at x = 3 and y = 3, and a floor 1.4 m down.
fn room(ray: DVec3) -> f64 {
    let reaches = (DVec3::new(3.0, 3.0, -1.4) / ray).to_array().map(|reach| if reach > 0.0 { reach } else { 1e3 });
    let tile = ((ray * DVec3::from(reaches).min_element() + 0.13) / 0.6).floor();
    70.0 + 50.0 * (tile.x + tile.y + tile.z).rem_euclid(3.0)
}

fn ray(pose: DMat3, focal: f64, place: DVec2) -> DVec3 {
    pose * ((place - DVec2::new(200.0, 150.0)) / focal).extend(1.0)
}

fn unknown_lens(up: DVec3, up_sigma: f64) -> Prior {
    Prior { up, up_sigma, lens: lens(330.0), focal_sigma: 0.25 }
}

#[test]
fn an_edge_is_found_whole_and_within_a_tenth_of_a_pixel() {
    for angle in [0.02, 0.5, 0.79, 1.3, 2.4, 4.0] {
        let height = |place: DVec2| (place - DVec2::new(203.3, 141.7)).dot(DVec2::from_angle(angle));
        let found = edges(|place| if height(place) > 0.0 { 150.0 } else { 120.0 });
        assert!(found.len() == 1 && found[0].length() > 280.0, "{angle}: {found:?}");
        assert!(found[0].ends.iter().all(|&end| height(end).abs() < 0.1), "{angle}: {found:?}");
    }
}

#[test]
fn a_letterbox_and_jpeg_blocks_are_no_lines() {
    let blocks = |place: DVec2| 100.0 + 7.0 * ((place.x / 16.0).floor() % 2.0 + (place.y / 24.0).floor() % 2.0);
    assert_eq!(edges(|place| if place.y < 37.0 { 5.0 } else { blocks(place) + place.x / 10.0 }), []);
    for size in [[0, 0], [1, 1], [3000, 2], [9, 9]] {
        assert_eq!(segments(ColorImage { size, rgb: &vec![7; (3 * size[0] * size[1]) as usize] }), []);
    }
}

#[test]
fn a_corner_gives_gravity_and_the_focal_length_through_a_bent_lens() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    for _ in 0..5 {
        let focal = random.random_range(230.0..480.0);
        let [yaw, pitch, roll] = [0.5..1.1, 0.0..0.5, -0.1..0.1].map(|range| random.random_range(range));
        let pose = world_from_camera(yaw, pitch, roll);
        let middle = DVec2::new(200.0, 150.0);
        let bent = |place: DVec2| place + (place - middle) * 0.02 * (place.distance(middle) / 250.0).powi(2);
        let lines = edges(|place| room(ray(pose, focal, bent(place))));
        let found = perspective(&lines, SIZE, &unknown_lens(-DVec3::Y, 0.3));
        let miss = (found.lens.0[0] / focal).ln().abs();
        assert!(miss < 0.03 && miss < 2.0 * found.focal_sigma && found.focal_sigma < 0.08, "{focal}: {found:?}");
        assert!((pose * found.up).angle_between(DVec3::Z) < 0.012, "{found:?}");
        assert_eq!(found.directions.len(), 2);
        assert!(found.directions.iter().all(|direction| (pose * direction.along).abs().max_element() > 0.9998));
    }
}

#[test]
fn a_cropped_picture_gives_its_principal_point() {
    let pose = world_from_camera(0.7, 0.0, 0.0);
    let lines = edges(|place| room(ray(pose, 300.0, place + DVec2::Y * 60.0)));
    let Intrinsics([focal, _, _, cy]) = perspective(&lines, SIZE, &unknown_lens(-DVec3::Y, 0.1)).lens;
    assert!((focal - 300.0).abs() < 10.0 && (cy - 89.5).abs() < 8.0, "{focal} {cy}");
}

#[test]
fn with_no_evidence_the_prior_stands() {
    let prior = unknown_lens(-DVec3::Y, 0.05);
    let Prior { up, lens, focal_sigma, .. } = prior;
    let same = Perspective { up, pitch_sigma: 0.05, roll_sigma: 0.05, lens, focal_sigma, directions: Vec::new() };
    assert_eq!(perspective(&[], SIZE, &prior), same);
    let square_on = edges(|place| room(ray(world_from_camera(0.0, 0.0, 0.0), 500.0, place)));
    let found = perspective(&square_on, SIZE, &prior);
    assert!((found.lens.0[0] / 330.0).ln().abs() < 0.08 && found.focal_sigma > 0.22, "{found:?}");
}

#[test]
fn a_front_follows_the_room_only_if_its_own_edges_do() {
    let pose = world_from_camera(0.6, 0.35, 0.03);
    let middle = ray(pose, 330.0, DVec2::new(200.0, 170.0)) * 1.6;
    for turn in [0.0, 0.2, FRAC_PI_2 / 2.0] {
        // A chest of four drawers, 0.5 m each way.
        let normal = -DVec2::from_angle(turn).extend(0.0);
        let lines = edges(|place| {
            let ray = ray(pose, 330.0, place);
            let on = ray * middle.dot(normal) / ray.dot(normal) - middle;
            let is_on = on.truncate().length().max(on.z.abs()) < 0.25;
            if is_on { 20.0 + 210.0 * (on.z / 0.125).floor().rem_euclid(2.0) } else { room(ray) }
        });
        let seen = perspective(&lines, SIZE, &unknown_lens(pose.transpose() * DVec3::Z, 0.05));
        let truth = normal.truncate().to_angle();
        let prior = Heading { yaw: truth - 0.12, sigma: 0.12 };
        let found = seen.heading(&lines, &DAffine3::from_mat3(pose), BBox([150.0, 115.0, 250.0, 220.0]), prior);
        assert!((found.yaw - truth).abs() < 0.025 && found.sigma < 0.06, "{turn}: {found:?} for {truth}");
    }
}
