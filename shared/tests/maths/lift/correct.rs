//! Corrections to a scene with depth.

use glam::{DVec3, dvec3};
use leeway_shared::core::message::{Explain, Skin};
use leeway_shared::scene::lift::{Ground, Outline, Sightings, corrected, outline};
use leeway_shared::scene::{Kind, KindSource, Part};

use super::Shot;

impl Shot {
    /// Of a front in x = 0 with its handle at this y and z.
    fn outline(&self, [[left, right], [bottom, top]]: [[f64; 2]; 2], [y, z]: [f64; 2]) -> Outline {
        let pixel = |x, y, z| self.sighting(x, [y; 2], [z; 2]).bbox.center();
        let corners = [(left, top), (right, top), (right, bottom), (left, bottom)];
        Outline { corners_px: corners.map(|(y, z)| pixel(0.0, y, z)), handle_px: pixel(0.04, y, z) }
    }
}

fn is_near(part: &Part, [y, z]: [f64; 2], panel: [f64; 4]) -> bool {
    let found = [part.panel.left, part.panel.right, part.panel.below, part.panel.above];
    DVec3::from(part.handle).distance(dvec3(0.04, y, z)) < 0.006
        && part.yaw.abs() < 0.02
        && found.iter().zip(panel).all(|(found, truth)| (found - truth).abs() < 0.006)
}

#[test]
fn an_outline_shows_a_part_and_dragging_it_moves_the_part_in_its_plane() {
    let shot = Shot::usual(&[]);
    let mut scene = shot.lift(&shot.door(), Ground::CameraPose(shot.world_from_camera)).unwrap();
    let (shown, truth) = (outline(&scene, 0).unwrap(), shot.outline([[-0.25, 0.25], [0.15, 0.85]], [0.2, 0.7]));
    assert!(
        shown.corners_px.as_flattened().iter().zip(truth.corners_px.as_flattened()).all(|(a, b)| (a - b).abs() < 2.0)
    );
    assert!(!scene.is_plain_photo() && outline(&scene, 1).is_none());
    let same = corrected(&scene, 0, &shown).unwrap().parts.remove(0);
    assert!(
        same.handle == scene.parts[0].handle && same.panel == scene.parts[0].panel && same.kind == Kind::LeftHinged
    );

    let drawer = shot.outline([[-0.3, 0.3], [0.5, 0.7]], [0.0, 0.6]);
    let after = corrected(&scene, 0, &drawer).unwrap();
    let part = &after.parts[0];
    assert!(is_near(part, [0.0, 0.6], [0.3, 0.3, 0.1, 0.1]) && part.yaw == scene.parts[0].yaw, "{part:?}");
    assert!((part.kind, part.kind_source) == (Kind::Drawer, KindSource::Inferred) && after.points == scene.points);
    scene.parts[0].kind_source = KindSource::Given;
    assert_eq!(corrected(&scene, 0, &drawer).unwrap().parts[0].kind, Kind::LeftHinged);
}

#[test]
fn a_front_that_was_missed_is_added_where_the_depth_shows_one() {
    let shot = Shot::usual(&[]);
    let scene = shot.lift(&Sightings::default(), Ground::CameraPose(shot.world_from_camera)).unwrap();
    let added = corrected(&scene, 0, &shot.outline([[-0.25, 0.25], [0.15, 0.85]], [-0.2, 0.7])).unwrap();
    assert!(is_near(&added.parts[0], [-0.2, 0.7], [0.05, 0.45, 0.55, 0.15]), "{:?}", added.parts);
    assert!(added.parts[0].kind == Kind::RightHinged && added.note_codes.is_empty() && !scene.note_codes.is_empty());
    let on_floor = shot.outline([[-0.25, 0.25], [-0.6, -0.2]], [0.0, -0.4]);
    assert!(corrected(&scene, 0, &on_floor).unwrap_err().sentence(Skin::Command).contains("no upright front"));
}
