use leeway_core::bbox::BBox;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::HandleAxis::{Horizontal, Vertical};
use crate::{HandleAxis, HandleShape};

const KNOB: HandleShape = HandleShape::Knob { diameter: 0.03 };
const LIKE_DRAWER: [f32; 3] = [0.95, 0.02, 0.01];
const LIKE_DOOR: [f32; 3] = [0.02, 0.95, 0.01];
const LIKE_APPLIANCE: [f32; 3] = [0.02, 0.02, 0.94];

fn front(reaches: [f64; 4], handle_height: f64, axis: HandleAxis, shape: HandleShape) -> Geometry {
    Geometry { reaches, handle_height, axis, shape: Some(shape) }
}

fn estimate(geometry: Geometry, cues: KindCues) -> KindEstimate {
    KindEstimate::likeliest(model::probabilities(&geometry, &cues))
}

fn settled(geometry: Geometry, cues: KindCues) -> Option<Kind> {
    Some(estimate(geometry, cues)).filter(|it| it.source == KindSource::Inferred).map(|it| it.kind)
}

fn looking(appearance: [f32; 3]) -> KindCues {
    KindCues { appearance, ..KindCues::default() }
}

#[test]
fn geometry_alone_settles_plain_fronts_at_any_guess_of_the_floor() {
    let bar = HandleShape::bar(0.13);
    for off in [-0.4, 0.0, 0.4] {
        for (geometry, kind) in [
            (front([0.25, 0.08, 0.25, 0.08], 0.75 + off, Horizontal, bar), Kind::Drawer),
            (front([0.4, 0.13, 0.4, 0.15], 0.45 + off, Vertical, KNOB), Kind::Drawer),
            (front([0.4, 0.12, 0.05, 0.58], 0.7 + off, Vertical, bar), Kind::LeftHinged),
            (front([0.04, 0.65, 0.36, 0.05], 1.45 + off, Horizontal, KNOB), Kind::RightHinged),
            (front([0.4, 0.05, 0.1, 0.65], 0.8 + off, Horizontal, bar), Kind::LeftHinged),
        ] {
            assert_eq!(settled(geometry, KindCues::default()), Some(kind), "{geometry:?}");
        }
    }
}

#[test]
fn a_wide_drawer_is_the_same_drawer_from_either_handle() {
    let by = |reaches, across| {
        let cues = KindCues { other_handle: [across, 0.0], ..KindCues::default() };
        estimate(front(reaches, 0.6, Horizontal, KNOB), cues)
    };
    let [left, right] = [by([0.15, 0.1, 0.75, 0.1], 0.6), by([0.75, 0.1, 0.15, 0.1], -0.6)];
    assert_eq!((left.kind, left.source), (Kind::Drawer, KindSource::Inferred));
    assert_eq!(left.probabilities, right.probabilities);
}

#[test]
fn a_tall_front_with_a_bar_at_the_top_middle_is_settled_only_as_an_appliance() {
    let tall = front([0.3, 0.06, 0.3, 0.64], 0.78, Horizontal, HandleShape::bar(0.15));
    for appearance in [[0.0; 3], LIKE_DOOR, [0.6, 0.35, 0.03]] {
        assert_eq!(settled(tall, looking(appearance)), None, "{appearance:?}");
    }
    let dishwasher = Geometry { shape: Some(HandleShape::bar(0.5)), ..tall };
    assert_eq!(settled(dishwasher, looking(LIKE_APPLIANCE)), Some(Kind::BottomHinged));
}

#[test]
fn what_looks_like_a_dishwasher_under_a_tall_door_is_likelier_a_freezers_drawer() {
    let steel = front([0.4, 0.06, 0.4, 0.6], 0.72, Horizontal, HandleShape::bar(0.65));
    let under = |under_door| estimate(steel, KindCues { under_door, ..looking(LIKE_APPLIANCE) });
    assert_eq!(under(false).kind, Kind::BottomHinged);
    assert_eq!((under(true).kind, under(true).source), (Kind::Drawer, KindSource::Ambiguous));
}

#[test]
fn a_double_door_that_is_outlined_as_one_has_no_hand() {
    let both = front([0.37, 0.1, 0.43, 0.6], 0.7, Vertical, HandleShape::bar(0.12));
    assert_eq!(settled(both, KindCues { other_handle: [0.06, 0.0], ..looking(LIKE_DOOR) }), None);
}

#[test]
fn appearance_tells_a_drawer_from_the_top_of_a_hidden_door() {
    let cut = front([0.25, 0.05, 0.25, 0.15], 0.78, Horizontal, HandleShape::bar(0.13));
    let cues = |appearance| KindCues { unseen: [false, false, false, true], ..looking(appearance) };
    assert_eq!(settled(cut, cues(LIKE_DOOR)), None);
    assert_eq!(settled(cut, cues([0.0; 3])), None);
    let drawer = |appearance| model::probabilities(&cut, &cues(appearance)).drawer;
    assert!(drawer(LIKE_DRAWER) > drawer([0.0; 3]) && drawer([0.0; 3]) > drawer(LIKE_DOOR));
}

#[test]
fn a_mirrored_front_gets_the_mirrored_probabilities() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..200 {
        let reaches = [(); 4].map(|()| random.random_range(-0.05..1.0));
        let geometry = front(reaches, random.random_range(-1.0..3.0), Vertical, HandleShape::bar(0.1));
        let cues = KindCues {
            appearance: [(); 3].map(|()| random.random_range(0.0..0.33)),
            unseen: random.random(),
            neighbours: random.random(),
            under_drawer: random.random(),
            under_door: random.random(),
            other_handle: [(); 2].map(|()| random.random_range(-0.5..0.5)),
            outline_risk: random.random(),
        };
        let mut mirrored = (geometry, cues);
        mirrored.0.reaches.swap(0, 2);
        mirrored.1.unseen.swap(0, 2);
        mirrored.1.neighbours.swap(0, 2);
        mirrored.1.other_handle[0] *= -1.0;
        let mut expected = model::probabilities(&geometry, &cues).to_array();
        expected.swap(1, 2);
        let found = model::probabilities(&mirrored.0, &mirrored.1).to_array();
        assert!((0..5).all(|kind| (found[kind] - expected[kind]).abs() < 2e-4), "{found:?} {expected:?}");
    }
}

#[test]
fn appearance_is_pooled_over_the_front_and_by_its_handle() {
    let cells = vec![[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let map = Appearance { size: [30, 10], grid: [3, 1], cells };
    assert_eq!(map.of(BBox([-5.0, 0.0, 20.0, 10.0]), &[[15.0, 5.0]]), [0.25, 0.75, 0.0]);
}
