//! A handle's shape and standoff, on depth that is rendered from known blocks.

use glam::{DVec3, Vec2, dvec3};
use leeway_shared::scene::lift::{Ground, SeenShape, Sighting, Sightings};
use leeway_shared::scene::{HandleAxis, HandleShape, Part};

use super::Shot;

const PANEL: [[f64; 2]; 2] = [[-0.2, 0.2], [0.55, 0.85]];

/// The part that a perfect look gives for a bar with this middle, and this vector to one end.
fn bar(shot: &Shot, middle: DVec3, half: DVec3) -> Part {
    let pixel = |at: DVec3| Vec2::from(shot.sighting(at.x, [at.y; 2], [at.z; 2]).bbox.center());
    let half_px = (pixel(middle + half) - pixel(middle - half)) / 2.0;
    seen(shot, middle, SeenShape::Bar { half_px: half_px.into() })
}

fn seen(shot: &Shot, middle: DVec3, shape: SeenShape) -> Part {
    let around = |at: f64| [at - 0.005, at + 0.005];
    let handle = Sighting { shape: Some(shape), ..shot.sighting(middle.x, around(middle.y), around(middle.z)) };
    shot.part(&Sightings {
        handles: vec![handle],
        panels: vec![shot.sighting(0.0, PANEL[0], PANEL[1])],
        ..Sightings::default()
    })
}

/// From 0.6 m, of a level bar of 12 mm with this standoff, and whatever else.
fn near(standoff: f64, extra: &[[DVec3; 2]]) -> Shot {
    let block = [dvec3(standoff - 0.006, -0.1, 0.694), dvec3(standoff + 0.006, 0.1, 0.706)];
    Shot::new(dvec3(0.6, -0.15, 0.85), dvec3(0.0, 0.0, 0.7), 0.0, &[&[block], extra].concat())
}

#[test]
fn a_bar_has_its_own_length_and_axis_from_any_side() {
    for eye in [dvec3(1.9, -0.8, 1.4), dvec3(0.8, 1.3, 1.6), dvec3(1.5, 0.0, 0.8)] {
        let shot = Shot::new(eye, dvec3(0.0, 0.0, 0.5), 0.06, &[]);
        for (half, axis) in [(DVec3::Y * 0.15, HandleAxis::Horizontal), (DVec3::Z * 0.05, HandleAxis::Vertical)] {
            let part = bar(&shot, dvec3(0.04, 0.0, 0.7), half);
            let Some(HandleShape::Bar { length, .. }) = part.handle_shape else { panic!("{part:?}") };
            assert!((length / (2.0 * half.length()) - 1.0).abs() < 0.03, "{part:?}");
            assert_eq!((part.handle_axis, part.standoff), (axis, Part::default_standoff()));
        }
    }
}

#[test]
fn a_knob_stands_nearer_than_a_bar_and_an_unclear_handle_has_no_shape() {
    let shot = Shot::usual(&[]);
    let middle = dvec3(0.022, 0.1, 0.7);
    let knob = seen(&shot, middle, SeenShape::Knob);
    assert!(knob.has_knob() && DVec3::from(knob.handle).distance(middle) < 0.004, "{knob:?}");
    assert_eq!(seen(&shot, middle, SeenShape::Unclear).handle_shape, None);
}

#[test]
fn near_depth_gives_the_standoff_with_a_smaller_sigma() {
    for standoff in [0.022, 0.03, 0.06] {
        let middle = dvec3(standoff, 0.0, 0.7);
        let part = bar(&near(standoff, &[]), middle, DVec3::Y * 0.1);
        let sigma = part.sigma.unwrap().out;
        assert!(sigma < 0.005 && DVec3::from(part.handle).distance(middle) < sigma, "{part:?}");
    }
}

#[test]
fn a_handle_that_depth_smears_or_misses_keeps_the_usual_standoff() {
    let mound = |height: f64, half: f64| [dvec3(0.0, -0.1, 0.7 - half), dvec3(height, 0.1, 0.7 + half)];
    let smeared = near(0.022, &[mound(0.016, 0.012), mound(0.011, 0.018)]);
    for shot in [smeared, near(-0.1, &[])] {
        let part = bar(&shot, dvec3(0.04, 0.0, 0.7), DVec3::Y * 0.1);
        assert!(part.standoff == Part::default_standoff() && part.sigma.unwrap().out > 0.007, "{part:?}");
    }
}

#[test]
fn a_bar_that_the_picture_cuts_off_has_no_length() {
    let shot = Shot::usual(&[]);
    let mut sightings = shot.door();
    let handle = &mut sightings.handles[0];
    let [x, y] = handle.bbox.center();
    handle.shape = Some(SeenShape::Bar { half_px: [0.0, y] });
    handle.bbox.0 = [x - 2.0, 0.0, x + 2.0, 2.0 * y];
    let scene = shot.lift(&sightings, Ground::CameraPose(shot.world_from_camera)).unwrap();
    assert_eq!((scene.parts[0].handle_shape, scene.parts[0].handle_axis), (None, HandleAxis::Vertical));
}
