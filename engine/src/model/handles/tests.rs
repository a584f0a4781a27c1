//! The built-in network, on doors that are drawn here.

use glam::Vec2;
use image::{Rgb, RgbImage};
use leeway_shared::core::bbox::BBox;
use leeway_shared::scene::lift::{SeenShape, Sighting};

use super::Handles;

/// A rod from one place to another, and its radius. A knob's two places are one.
type Rod = (Vec2, Vec2, f32);

/// A pale double door of 640x480 times `zoom`, with its gap at x = 320, and dark rods with their shadows.
fn doors(rods: &[Rod], zoom: f32) -> RgbImage {
    let cover = |at: Vec2, softness: f32| {
        let of_rod = |&(from, to, radius): &Rod| {
            let along = ((at - from).dot(to - from) / (to - from).length_squared().max(1e-6)).clamp(0.0, 1.0);
            (0.5 + (radius - at.distance(from.lerp(to, along))) / softness).clamp(0.0, 1.0)
        };
        rods.iter().map(of_rod).fold(0.0, f32::max)
    };
    RgbImage::from_fn((640.0 * zoom) as u32, (480.0 * zoom) as u32, |x, y| {
        let at = (Vec2::new(x as f32, y as f32) + 0.5) / zoom;
        let gap = if (at.x - 320.0).abs() < 1.0 { 0.5 } else { 1.0 };
        let light = gap * (1.0 - 0.2 * cover(at - Vec2::new(1.0, 3.0), 4.0)) * (1.0 - 0.75 * cover(at, 1.0));
        Rgb([205.0, 180.0, 140.0].map(|level| (level * light) as u8))
    })
}

fn candidate(center: [f32; 2], size: [f32; 2], score: f32) -> Sighting {
    Sighting { bbox: BBox::from_center(center, size), score, risk: 0.3, scale_px: [3.0; 2], shape: None }
}

/// From left to right.
fn refined(picture: &RgbImage, candidates: &[Sighting]) -> Vec<Sighting> {
    let mut found = Handles::load().unwrap().refine(picture, candidates).unwrap();
    found.sort_by(|a, b| a.bbox.0[0].total_cmp(&b.bbox.0[0]));
    found
}

#[track_caller]
fn assert_finds(found: &[Sighting], rods: &[Rod], zoom: f32) {
    assert_eq!(found.len(), rods.len(), "{found:?}");
    for (found, &(from, to, _)) in found.iter().zip(rods) {
        let half = (to - from) / 2.0;
        let miss = Vec2::from(found.bbox.center()) / zoom - (from + half);
        assert!(miss.length() < 2.0 + 0.1 * half.length(), "{found:?}");
        match found.shape {
            Some(SeenShape::Bar { half_px }) => {
                let [along, back] = [1.0, -1.0].map(|way| half.distance(way * Vec2::from(half_px) / zoom));
                assert!(along.min(back) < 0.25 * half.length(), "{found:?}");
            }
            shape => assert!(shape == Some(SeenShape::Knob) && from == to, "{found:?}"),
        }
    }
}

#[test]
fn one_box_in_a_double_doors_gap_becomes_both_handles_at_any_resolution() {
    let pair =
        |half: f32, radius| [312.0, 328.0].map(|x| (Vec2::new(x, 240.0 - half), Vec2::new(x, 240.0 + half), radius));
    for zoom in [1.0, 2.5] {
        for (rods, height) in [(pair(0.0, 3.5), 18.0), (pair(14.0, 1.5), 36.0)] {
            let in_gap = candidate([320.0 * zoom, 240.0 * zoom], [22.0 * zoom, height * zoom], 0.7);
            assert_finds(&refined(&doors(&rods, zoom), &[in_gap]), &rods, zoom);
        }
    }
}

#[test]
fn a_long_slanted_bar_that_was_seen_twice_is_one() {
    let rods = [(Vec2::new(140.0, 230.0), Vec2::new(240.0, 250.0), 2.5)];
    let twice = [candidate([175.0, 237.0], [75.0, 26.0], 0.8), candidate([210.0, 244.0], [70.0, 26.0], 0.6)];
    assert_finds(&refined(&doors(&rods, 1.0), &twice), &rods, 1.0);
}

#[test]
fn a_box_on_a_bare_gap_is_dropped_unless_the_detector_is_sure() {
    let picture = doors(&[], 1.0);
    assert_eq!(refined(&picture, &[candidate([320.0, 240.0], [16.0, 30.0], 0.5)]), []);
    let sure = candidate([320.0, 240.0], [16.0, 30.0], 0.95);
    assert_eq!(refined(&picture, &[sure]), [sure]);
}

#[test]
fn a_knob_in_the_corner_is_found_and_any_picture_is_large_enough() {
    let rods = [(Vec2::new(630.0, 471.0), Vec2::new(630.0, 471.0), 4.0)];
    assert_finds(&refined(&doors(&rods, 1.0), &[candidate([631.0, 470.0], [18.0, 18.0], 0.7)]), &rods, 1.0);
    for [width, height] in [[1, 1], [300, 2], [3, 200]] {
        let whole =
            Sighting { bbox: BBox([0.0, 0.0, width as f32, height as f32]), ..candidate([0.0; 2], [0.0; 2], 0.3) };
        assert_eq!(refined(&RgbImage::new(width, height), &[whole]), []);
    }
}
