//! Fronts that are painted on a wall at x = 0, seen by a pinhole camera. Rectangles are `[left, top, right, bottom]`
//! in the world's y and z.

use glam::{DAffine3, DMat3, DVec2, DVec3, Vec2, dvec2, dvec3};
use leeway_core::bbox::BBox;
use leeway_core::pose::Pose;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::elevation::around;
use super::{Front, find};
use crate::LeftOut;
use crate::lift::alignment::ColorImage;
use crate::lift::camera::Intrinsics;
use crate::lift::face::{DepthSource, Face, Surfaces};
use crate::lift::kind::cues;
use crate::lift::seen_shape::SeenShape;
use crate::lift::sightings::{Sighting, Sightings};
use crate::lift::wall::Wall;

const DOORS: [[f64; 4]; 3] = [[-0.7, 0.85, -0.25, 0.15], [-0.25, 0.85, 0.2, 0.15], [0.2, 0.85, 0.7, 0.15]];
const KNOBS: [[f64; 2]; 3] = [[-0.29, 0.77], [-0.21, 0.77], [0.66, 0.77]];
const STANDOFF: f64 = 0.022;

struct Room {
    wall: Wall,
    size: [u32; 2],
    fronts: Vec<[f64; 4]>,
    /// Whether each front has a sunken panel, whose edges are plainer than the gaps.
    is_framed: bool,
    /// A board that stands at x = 0.4.
    board: Option<[f64; 4]>,
    /// The error of every plane's heading. With one, the depth is as a photo's.
    turn: f64,
}

fn inset([left, top, right, bottom]: [f64; 4], at: DVec3) -> f64 {
    (at.y - left).min(right - at.y).min(top - at.z).min(at.z - bottom)
}

impl Room {
    fn new(eye: DVec3, target: DVec3, zoom: u32, fronts: &[[f64; 4]]) -> Self {
        let forward = (target - eye).normalize();
        let right = forward.cross(DVec3::Z).normalize();
        let camera = DAffine3::from_mat3_translation(DMat3::from_cols(right, forward.cross(right), forward), eye);
        let lens = Intrinsics([520.0, 520.0, 320.0, 240.0].map(|it| it * f64::from(zoom)));
        let wall = Wall::new(lens, camera, Pose { position: [0.0; 3], yaw: 0.0 });
        Self { wall, size: [640 * zoom, 480 * zoom], fronts: fronts.to_vec(), is_framed: false, board: None, turn: 0.0 }
    }

    fn usual(fronts: &[[f64; 4]]) -> Self {
        Self::new(dvec3(1.7, -0.8, 1.4), dvec3(0.0, 0.0, 0.5), 1, fronts)
    }

    fn hit(&self, pixel: DVec2) -> DVec3 {
        let near = self.wall.meet(pixel, 0.4);
        if self.board.is_some_and(|board| inset(board, near) > 0.0) { near } else { self.wall.meet(pixel, 0.0) }
    }

    fn grey(&self, at: DVec3) -> f64 {
        match self.fronts.iter().map(|&front| inset(front, at)).fold(-1.0, f64::max) {
            _ if at.x > 0.1 => 90.0,
            ..0.0 => 60.0,
            ..0.0015 => 70.0,
            0.06..0.066 if self.is_framed => 125.0,
            0.066.. if self.is_framed => 165.0,
            _ => 180.0,
        }
    }

    fn picture(&self) -> Vec<u8> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let [width, height] = self.size;
        let pixel = |index: u32| {
            let corner = dvec2((index % width).into(), (index / width).into());
            let offsets = [dvec2(0.125, 0.625), dvec2(0.375, 0.125), dvec2(0.625, 0.875), dvec2(0.875, 0.375)];
            let sum: f64 = offsets.iter().map(|offset| self.grey(self.hit(corner + *offset))).sum();
            [(sum / 4.0 + random.random_range(-4.0..4.0)) as u8; 3]
        };
        (0..width * height).flat_map(pixel).collect()
    }

    /// A box through the middles of a rectangle's sides.
    fn sighting(&self, x: f64, [left, top, right, bottom]: [f64; 4]) -> Sighting {
        let (y, z) = ((left + right) / 2.0, (top + bottom) / 2.0);
        let middles = [(left, z), (y, top), (right, z), (y, bottom)];
        let bbox = around(middles.map(|(y, z)| self.wall.pixel(dvec3(x, y, z)).unwrap().as_vec2()));
        let bbox = bbox.clipped(self.size.map(|side| side as f32));
        Sighting { bbox, score: 0.7, risk: 0.4, scale_px: [self.size[0] as f32 / 100.0; 2], shape: None }
    }

    fn find(&self, knobs: &[[f64; 2]], boxes: &[[f64; 4]]) -> (Vec<Front>, LeftOut) {
        let knob = |&[y, z]: &[f64; 2]| Sighting {
            shape: Some(SeenShape::Knob),
            scale_px: [1.0; 2],
            ..self.sighting(STANDOFF, [y - 0.015, z + 0.015, y + 0.015, z - 0.015])
        };
        let panels = boxes.iter().map(|&it| self.sighting(0.0, it)).collect();
        let sightings = Sightings { handles: knobs.iter().map(knob).collect(), panels, ..Sightings::default() };
        find(&sightings, Some(ColorImage { size: self.size, rgb: &self.picture() }), self)
    }

    /// The found front that is most like each painted one, and how far off each of its sides is.
    fn misses<'a>(&self, found: &'a [Front]) -> Vec<(&'a Front, [f64; 4])> {
        let nearest = |truth: &[f64; 4]| {
            let misses = found.iter().map(|front| {
                let miss = |edge: usize| {
                    let mut place = front.grips[0].place.with_x(0.0);
                    place[1 + edge % 2] = front.sides[edge];
                    (self.wall.meet(front.face.wall.pixel(place).unwrap(), 0.0)[1 + edge % 2] - truth[edge]).abs()
                };
                (front, [0, 1, 2, 3].map(miss))
            });
            misses.min_by(|a, b| a.1.iter().sum::<f64>().total_cmp(&b.1.iter().sum())).unwrap()
        };
        self.fronts.iter().map(nearest).collect()
    }

    #[track_caller]
    fn assert_finds_all(&self, found: &[Front]) {
        assert_eq!(found.len(), self.fronts.len());
        for (front, misses) in self.misses(found) {
            assert!(misses.iter().all(|&miss| miss < 0.01), "{misses:?}");
            assert!(front.unseen == [false; 4] && front.panel.is_trusted(), "{:?} {:?}", front.unseen, front.panel);
        }
    }
}

impl Surfaces for Room {
    fn size(&self) -> [u32; 2] {
        self.size
    }

    fn face(&self, _: BBox, handle: BBox) -> Option<Face> {
        let position = self.wall.meet(Vec2::from(handle.center()).as_dvec2(), 0.0).into();
        let wall = Wall::new(self.wall.lens, self.wall.world_from_camera, Pose { position, yaw: self.turn });
        let source = if self.turn == 0.0 { DepthSource::Sensor } else { DepthSource::Photo };
        Some(Face { wall, out_sigma: 0.002, yaw_sigma: self.turn.abs().max(0.01), source })
    }

    fn points(&self, BBox([left, top, right, bottom]): BBox) -> Vec<DVec3> {
        let step = self.size[0] as usize / 160;
        let row = |y: u32| (left as u32..right as u32).step_by(step).map(move |x| self.hit(dvec2(x.into(), y.into())));
        (top as u32..bottom as u32).step_by(step).flat_map(row).collect()
    }
}

/// Each side is up to 5 cm off.
fn sloppy(fronts: &[[f64; 4]]) -> Vec<[f64; 4]> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    fronts.iter().map(|front| front.map(|side| side + random.random_range(-0.05..0.05))).collect()
}

#[test]
fn plain_and_framed_doors_are_found_to_a_centimetre_from_any_side_and_at_any_resolution() {
    for (eye, zoom) in [(dvec3(1.7, -0.8, 1.4), 1), (dvec3(1.4, 1.2, 1.5), 1), (dvec3(2.0, 0.1, 0.9), 3)] {
        for is_framed in [false, true] {
            let room = Room { is_framed, ..Room::new(eye, dvec3(0.0, 0.0, 0.5), zoom, &DOORS) };
            room.assert_finds_all(&room.find(&KNOBS, &sloppy(&DOORS)).0);
        }
    }
}

#[test]
fn a_plane_that_is_turned_as_a_photos_may_be_still_gives_the_edges() {
    for turn in [-0.1, 0.1] {
        let room = Room { turn, ..Room::usual(&DOORS) };
        room.assert_finds_all(&room.find(&KNOBS, &sloppy(&DOORS)).0);
    }
}

#[test]
fn one_box_over_a_double_door_gives_two_leaves_and_a_door_with_no_box_is_found_too() {
    let room = Room::usual(&DOORS);
    let (found, left_out) = room.find(&KNOBS, &[[-0.7, 0.85, 0.2, 0.15]]);
    room.assert_finds_all(&found);
    assert_eq!(left_out, LeftOut::default());
}

#[test]
fn wide_drawers_keep_both_handles_however_they_were_boxed() {
    let drawers = [[-0.4, 0.85, 0.4, 0.65], [-0.4, 0.65, 0.4, 0.45], [-0.4, 0.45, 0.4, 0.25]];
    let knobs: Vec<[f64; 2]> = [0.75, 0.55, 0.35].into_iter().flat_map(|z| [[-0.22, z], [0.22, z]]).collect();
    let room = Room::usual(&drawers);
    let (found, _) = room.find(&knobs, &[[-0.4, 0.85, 0.0, 0.65], [-0.05, 0.83, 0.38, 0.62], [-0.4, 0.65, 0.4, 0.25]]);
    room.assert_finds_all(&found);
    assert!(found.iter().all(|front| front.grips.len() == 2));
}

#[test]
fn a_side_behind_a_board_is_unseen_and_lies_on_its_rows_line() {
    let room = Room { board: Some([-0.05, 0.7, 0.6, 0.0]), ..Room::usual(&DOORS) };
    let (found, _) = room.find(&KNOBS, &[DOORS[0], DOORS[1], [0.2, 0.85, 0.7, 0.5]]);
    let (front, misses) = room.misses(&found)[2];
    assert_eq!(front.unseen, [false, false, false, true]);
    assert!(misses.iter().all(|&miss| miss < 0.015) && front.side_sigmas[3] >= 0.08, "{misses:?}");
}

#[test]
fn a_side_out_of_the_picture_is_unseen_and_its_sigma_covers_it() {
    let room = Room::new(dvec3(1.2, -0.3, 0.6), dvec3(0.0, -0.3, 0.6), 1, &DOORS);
    let (found, _) = room.find(&[[0.24, 0.77]], &DOORS);
    let (front, misses) = room.misses(&found)[2];
    assert_eq!(front.unseen, [false, false, true, false]);
    assert!(misses[0] < 0.01 && misses[2] < 2.0 * front.side_sigmas[2], "{misses:?} {:?}", front.side_sigmas);
}

#[test]
fn a_handle_on_a_bare_wall_or_out_of_reach_is_left_out() {
    let (found, left_out) = Room::usual(&[]).find(&[[0.0, 0.5]], &[]);
    assert_eq!((found.len(), left_out.no_front), (0, 1));
    let high = [-0.2, 3.3, 0.2, 2.6];
    let (found, left_out) =
        Room::new(dvec3(2.0, 0.0, 1.6), dvec3(0.0, 0.0, 2.8), 1, &[high]).find(&[[0.15, 2.7]], &[high]);
    assert_eq!((found.len(), left_out.no_front), (0, 1));
}

#[test]
fn a_sliver_is_a_front_only_if_it_is_seen_from_the_front() {
    let narrow = [[-0.09, 1.2, 0.09, 0.3]];
    for (eye, counts) in [(dvec3(1.9, 0.5, 1.2), (1, 0)), (dvec3(0.9, 1.6, 1.2), (0, 1))] {
        let (found, left_out) = Room::new(eye, dvec3(0.0, 0.0, 0.75), 2, &narrow).find(&[[0.0, 0.9]], &narrow);
        assert_eq!((found.len(), left_out.no_front), counts);
    }
}

#[test]
fn only_a_fridges_lower_front_is_under_a_tall_door() {
    let fridge = [[-0.42, 1.75, 0.0, 0.72], [0.0, 1.75, 0.42, 0.72], [-0.42, 0.72, 0.42, 0.1]];
    let room = Room::new(dvec3(2.4, -0.5, 1.3), dvec3(0.0, 0.0, 0.9), 1, &fridge);
    let (found, _) = room.find(&[[-0.05, 1.1], [0.05, 1.1], [0.0, 0.65]], &fridge);
    let under_door: Vec<bool> = (0..found.len()).map(|front| cues::gather(front, &found, None).under_door).collect();
    assert_eq!(under_door, found.iter().map(|front| front.sides[1] - front.sides[3] < 0.7).collect::<Vec<_>>());
    assert_eq!(under_door.iter().filter(|&&it| it).count(), 1);
}
