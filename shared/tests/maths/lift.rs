mod cameras;
mod caveats;
mod correct;
mod grips;
mod looks;
mod photo;
mod stored;

use glam::{DAffine3, DMat3, DVec2, DVec3, dvec3};
use leeway_shared::core::bbox::BBox;
use leeway_shared::core::message::{Explain, Skin};
use leeway_shared::scene::lift::{DepthImage, Ground, Intrinsics, Rig, Sighting, Sightings, lift};
use leeway_shared::scene::{FloorSource, HandleAxis, Kind, KindSource, NoteCode, Part, Scene, SceneError};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

const COLOR: [f64; 4] = [520.0, 520.0, 319.5, 239.5];
const DEPTH: [f64; 4] = [290.0, 290.0, 159.5, 119.5];
const OFFSET: [f64; 3] = [0.03, 0.0, 0.0];
const RIG: Rig = Rig {
    color_size: [640, 480],
    color: Intrinsics(COLOR),
    depth: Some(Intrinsics(DEPTH)),
    color_offset: OFFSET,
    off_center: false,
};

/// A floor, a wall, and units whose fronts lie in x = 0.
const ROOM: [[DVec3; 2]; 3] = [
    [dvec3(-1.0, -4.0, -1.0), dvec3(5.0, 4.0, 0.0)],
    [dvec3(-1.0, -4.0, 0.0), dvec3(-0.6, 4.0, 2.6)],
    [dvec3(-0.6, -4.0, 0.0), dvec3(0.0, 4.0, 0.9)],
];

struct Shot {
    world_from_camera: DAffine3,
    depth: DepthImage,
}

impl Shot {
    fn new(eye: DVec3, target: DVec3, roll: f64, extra: &[[DVec3; 2]]) -> Self {
        let forward = (target - eye).normalize();
        let right = forward.cross(DVec3::Z).normalize();
        let turn = DMat3::from_cols(right, forward.cross(right), forward) * DMat3::from_rotation_z(roll);
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let reading = |index: u32| {
            let ray = turn
                * dvec3(
                    (f64::from(index % 320) - DEPTH[2]) / DEPTH[0],
                    (f64::from(index / 320) - DEPTH[3]) / DEPTH[1],
                    1.0,
                );
            let hits = ROOM.iter().chain(extra).filter_map(|corners| {
                let [a, b] = corners.map(|corner| (corner - eye) / ray);
                Some(a.min(b).max_element()).filter(|&enter| enter > 0.0 && enter < a.max(b).min_element())
            });
            hits.reduce(f64::min)
                .map_or(f32::NAN, |z| (z + 0.0015 * z * z * random.sample::<f64, _>(StandardNormal)) as f32)
        };
        let depth = DepthImage { size: [320, 240], metres: (0..320 * 240).map(reading).collect() };
        Self { world_from_camera: DAffine3::from_mat3_translation(turn, eye), depth }
    }

    fn usual(extra: &[[DVec3; 2]]) -> Self {
        Self::new(dvec3(1.9, -0.8, 1.4), dvec3(0.0, 0.0, 0.4), 0.06, extra)
    }

    /// What a perfect detector gives for an upright rectangle at this x: a box through its sides' middles.
    fn sighting(&self, x: f64, y: [f64; 2], z: [f64; 2]) -> Sighting {
        let mid = |[low, high]: [f64; 2]| (low + high) / 2.0;
        let pixels = [(y[0], mid(z)), (y[1], mid(z)), (mid(y), z[0]), (mid(y), z[1])].map(|(y, z)| {
            let seen = self.world_from_camera.inverse().transform_point3(dvec3(x, y, z)) - DVec3::from(OFFSET);
            seen.truncate() / seen.z * COLOR[0] + DVec2::new(COLOR[2], COLOR[3]) + 0.5
        });
        let (low, high) =
            (pixels.into_iter().fold(DVec2::MAX, DVec2::min), pixels.into_iter().fold(DVec2::MIN, DVec2::max));
        Sighting {
            bbox: BBox([low.x, low.y, high.x, high.y].map(|edge| edge as f32)),
            score: 0.9,
            risk: 0.1,
            scale_px: [2.0; 2],
            shape: None,
        }
    }

    fn front(&self, panel: [[f64; 2]; 2], [y, z]: [f64; 2], axis: HandleAxis) -> Sightings {
        let [across, up] = if axis == HandleAxis::Vertical { [0.01, 0.06] } else { [0.06, 0.01] };
        Sightings {
            handles: vec![self.sighting(0.04, [y - across, y + across], [z - up, z + up])],
            panels: vec![self.sighting(0.0, panel[0], panel[1])],
            ..Sightings::default()
        }
    }

    fn door(&self) -> Sightings {
        self.front([[-0.25, 0.25], [0.15, 0.85]], [0.2, 0.7], HandleAxis::Vertical)
    }

    fn lift(&self, sightings: &Sightings, ground: Ground) -> Result<Scene, SceneError> {
        lift(sightings, None, &self.depth, &RIG, &ground, None)
    }

    fn part(&self, sightings: &Sightings) -> Part {
        self.lift(sightings, Ground::CameraPose(self.world_from_camera)).unwrap().parts.remove(0)
    }
}

#[test]
fn a_door_comes_out_where_it_is_even_behind_a_chair_and_with_no_depth_at_its_handle() {
    let mut shot = Shot::usual(&[[dvec3(0.5, -0.5, 0.0), dvec3(0.55, -0.3, 0.8)]]);
    let seen = shot.world_from_camera.inverse().transform_point3(dvec3(0.0, 0.2, 0.7));
    let (x, y) = ((seen.x / seen.z * DEPTH[0] + DEPTH[2]) as usize, (seen.y / seen.z * DEPTH[1] + DEPTH[3]) as usize);
    (y - 8..y + 8).for_each(|y| shot.depth.metres[y * 320 + x - 5..][..10].fill(0.0));
    let part = shot.part(&shot.door());
    assert!(DVec3::from(part.handle).distance(dvec3(0.04, 0.2, 0.7)) < 0.005 && part.yaw.abs() < 0.01, "{part:?}");
    for (found, truth) in
        [(part.panel.left, 0.45), (part.panel.right, 0.05), (part.panel.below, 0.55), (part.panel.above, 0.15)]
    {
        assert!((found - truth).abs() < 0.01, "{part:?}");
    }
    assert_eq!(
        (part.kind, part.kind_source, part.handle_axis),
        (Kind::LeftHinged, KindSource::Inferred, HandleAxis::Vertical)
    );
}

#[test]
fn a_smaller_depth_image_of_the_same_view_needs_no_intrinsics_of_its_own() {
    let (shot, color) = (Shot::usual(&[]), Intrinsics([1160.0, 1160.0, 639.5, 479.5]));
    let lifted = |depth| {
        let (rig, ground) =
            (Rig { color_size: [1280, 960], color, depth, color_offset: [0.0; 3], ..RIG }, Ground::Search);
        lift(&Sightings::default(), None, &shot.depth, &rig, &ground, None).unwrap()
    };
    assert!(lifted(None) == lifted(RIG.depth) && lifted(None).points.len() > 1000);
}

#[test]
fn sigma_is_the_spread_that_pixel_errors_cause() {
    let shot = Shot::usual(&[]);
    let mut sightings = shot.door();
    sightings.handles[0].scale_px = [6.0, 12.0];
    let (exact, Sighting { bbox, scale_px, .. }) = (shot.part(&sightings), sightings.handles[0]);
    sightings.panels[0] = shot.sighting(0.0, [-0.25, 0.5], [0.15, 0.9]);
    let mut squares = DVec3::ZERO;
    // These four shifts have the mean and the covariance of the pixel's error.
    for signs in [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]] {
        let shift = [0, 1].map(|axis| signs[axis] * scale_px[axis]);
        sightings.handles[0].bbox = BBox(std::array::from_fn(|edge| bbox.0[edge] + shift[edge % 2]));
        squares += (DVec3::from(shot.part(&sightings).handle) - DVec3::from(exact.handle)).powf(2.0) / 4.0;
    }
    let sigma = exact.sigma.unwrap();
    assert!(
        (sigma.right / squares.y.sqrt() - 1.0).abs() < 0.2 && (sigma.up / squares.z.sqrt() - 1.0).abs() < 0.2,
        "{sigma:?} {squares}"
    );
}

#[test]
fn a_kind_is_inferred_only_where_the_picture_settles_it() {
    let (open, table) = (Shot::usual(&[]), Shot::usual(&[[dvec3(0.4, -0.9, 0.0), dvec3(0.45, 0.4, 0.79)]]));
    let (tall, low) = ([[-0.25, 0.25], [0.15, 0.85]], [[-0.25, 0.25], [0.62, 0.85]]);
    for (shot, panel, handle, axis, kind, source) in [
        (&open, tall, [-0.2, 0.7], HandleAxis::Vertical, Kind::RightHinged, KindSource::Inferred),
        (&open, low, [0.0, 0.75], HandleAxis::Horizontal, Kind::Drawer, KindSource::Inferred),
        (&open, low, [0.0, 0.81], HandleAxis::Horizontal, Kind::Drawer, KindSource::Inferred),
        (&open, low, [0.0, 0.66], HandleAxis::Horizontal, Kind::Drawer, KindSource::Ambiguous),
        (&open, tall, [0.0, 0.78], HandleAxis::Horizontal, Kind::BottomHinged, KindSource::Ambiguous),
        (&table, low, [0.0, 0.75], HandleAxis::Horizontal, Kind::Drawer, KindSource::Ambiguous),
    ] {
        let part = shot.part(&shot.front(panel, handle, axis));
        assert_eq!((part.kind, part.kind_source, part.handle_axis), (kind, source, axis), "{panel:?} {handle:?}");
    }
}

#[test]
fn the_floor_is_found_under_a_larger_table_and_only_seen_cells_are_free() {
    let shot = Shot::usual(&[[dvec3(0.9, -0.6, 0.7), dvec3(1.7, 1.5, 0.75)]]);
    let scene = shot.lift(&shot.door(), Ground::Search).unwrap();
    assert_eq!(scene.floor.source, FloorSource::Seen);
    assert!((scene.parts[0].handle[2] - 0.7).abs() < 0.015, "{:?}", scene.parts);
    assert!(
        scene.points.iter().all(|point| point[2] > 0.02)
            && scene.points.iter().any(|point| (point[2] - 0.75).abs() < 0.01)
    );
    let free = shot.lift(&shot.door(), Ground::CameraPose(shot.world_from_camera)).unwrap().floor.free.unwrap().cells;
    assert!(
        free.contains(&[6, -12]) && !free.contains(&[-4, 0]) && !free.contains(&[22, 0]) && !free.contains(&[60, 0])
    );
}

#[test]
fn a_table_or_a_worktop_is_never_taken_for_the_floor() {
    let over_table =
        Shot::new(dvec3(2.6, 0.0, 1.9), dvec3(0.0, 0.0, 0.9), 0.0, &[[dvec3(0.5, -3.0, 0.7), dvec3(2.5, 3.0, 0.75)]]);
    let over_worktop = Shot::new(dvec3(0.7, 0.0, 1.5), dvec3(-0.6, 0.0, 1.25), 0.0, &[]);
    for shot in [over_table, over_worktop] {
        let scene = shot.lift(&Sightings::default(), Ground::Search).unwrap();
        assert!(scene.floor.source == FloorSource::Unknown && scene.note_codes[0] == NoteCode::FloorNotInView);
        let given =
            shot.lift(&Sightings::default(), Ground::CameraHeight(shot.world_from_camera.translation.z)).unwrap();
        assert_eq!(given.floor.source, FloorSource::Given);
        assert!(given.points.iter().filter(|point| (point[2] - 0.9).abs() < 0.015).count() > 500);
    }
}

#[test]
fn wrong_units_and_frames_are_refused_by_their_flag() {
    let shot = Shot::usual(&[]);
    let scaled = |factor: f32| DepthImage {
        metres: shot.depth.metres.iter().map(|z| z * factor).collect(),
        ..shot.depth.clone()
    };
    let with = |depth: &DepthImage, rig: Rig, ground: Ground| {
        lift(&Sightings::default(), None, depth, &rig, &ground, None).unwrap_err().sentence(Skin::Command)
    };
    for (message, flag) in [
        (with(&scaled(1e3), RIG, Ground::Search), "--depth-scale"),
        (with(&scaled(1e-3), RIG, Ground::Search), "--depth-scale"),
        (with(&shot.depth, Rig { color_size: [1920, 1440], ..RIG }, Ground::Search), "--intrinsics"),
        (with(&shot.depth, Rig { color_size: [640, 450], depth: None, ..RIG }, Ground::Search), "--depth-intrinsics"),
        (with(&shot.depth, RIG, Ground::CameraHeight(0.6)), "--camera-height"),
        (with(&shot.depth, RIG, Ground::CameraHeight(140.0)), "--camera-height"),
        (with(&shot.depth, RIG, Ground::CameraPose(DAffine3::IDENTITY)), "--camera-pose"),
        (Ground::parse_pose("1 0 0 0\n0 2 0 0\n0 0 1 0").unwrap_err().sentence(Skin::Command), "not a rotation"),
    ] {
        assert!(message.contains(flag), "{message}");
    }
    assert_eq!(
        Ground::parse_pose("[[1,0,0,2],\r\n[0,1,0,3],[0,0,1,4],[0,0,0,1]]"),
        Ground::parse_pose("1 0 0 2\n0 1 0 3\n0 0 1 4")
    );
}

#[test]
fn a_doubtful_panel_yields_to_a_likely_one_and_has_a_less_sure_kind() {
    let shot = Shot::usual(&[]);
    let mut sightings = shot.front([[-0.25, 0.25], [0.62, 0.85]], [0.0, 0.78], HandleAxis::Horizontal);
    let trusted = shot.part(&sightings);
    sightings.panels[0].risk = 0.85;
    let doubtful = shot.part(&sightings);
    let doubt = |part: &Part| 1.0 - part.kind_probabilities.unwrap().drawer;
    assert!(doubt(&doubtful) > 2.0 * doubt(&trusted) && doubtful.sigma.unwrap().radius >= 0.08, "{doubtful:?}");
    sightings.panels.push(Sighting { scale_px: [8.0; 2], ..shot.sighting(0.0, [-0.25, 0.25], [0.15, 0.76]) });
    sightings.handles.push(shot.sighting(0.04, [0.0, 0.1], [0.77, 0.79]));
    let parts = shot.lift(&sightings, Ground::Search).unwrap().parts;
    assert!(parts.len() == 1 && parts[0].panel.below > 0.6, "{parts:?}");
}
