//! Exact boxes in the part's way, and obstacles in the wrong unit.

use leeway_shared::core::message::{Explain, Skin};
use leeway_shared::plan::{Method, PlanOptions, Verdict};
use leeway_shared::scene::{Kind, Obstacle, Scene, Sigma};

use super::{kitchen, plan};

fn block([x, y, z]: [[f64; 2]; 3]) -> Obstacle {
    let spans = [x, y, z];
    Obstacle {
        center: spans.map(|[low, high]| (low + high) / 2.0),
        size: spans.map(|[low, high]| high - low),
        yaw: 0.0,
    }
}

/// A base unit's part, with the wall, the units and the worktop. Its face lies in x = 0.
fn bare(kind: Kind) -> Scene {
    let mut scene = (0..).map(|seed| kitchen(kind, seed)).find(|scene| scene.parts[0].handle[2] < 1.0).unwrap();
    scene.boxes.truncate(3);
    scene
}

fn is_blocked(scene: &Scene, extra: &[Obstacle]) -> bool {
    let scene = Scene { boxes: [&scene.boxes, extra].concat(), ..scene.clone() };
    let answer = plan(&scene, PlanOptions { method: Some(Method::Mpao), ..PlanOptions::default() });
    answer.plans.is_empty() && answer.verdict != Verdict::Go && answer.reason.contains("itself would hit")
}

#[test]
fn a_box_blocks_a_part_just_when_it_reaches_into_its_way() {
    for is_exact in [false, true] {
        let [mut drawer, mut door] = [Kind::Drawer, Kind::RightHinged].map(bare);
        for scene in [&mut drawer, &mut door] {
            scene.parts[0].sigma = scene.parts[0].sigma.filter(|_| !is_exact);
        }
        let (edges, z) = (drawer.parts[0].panel, drawer.parts[0].handle[2]);
        let (leaf, height) = (door.parts[0].panel, door.parts[0].handle[2]);
        for overlap in [-0.005, 0.0, 0.005, 0.015] {
            let beside = block([[0.15, 0.5], [edges.right - overlap, 0.6], [z - 0.01, z + 0.01]]);
            let below = block([[0.1, 0.2], [-0.1, 0.1], [0.0, z - edges.below + overlap]]);
            let next_run = block([[-0.6, 2.0], [-1.0, overlap - edges.left], [0.0, 0.9]]);
            for obstacle in [beside, below, next_run] {
                assert_eq!(is_blocked(&drawer, &[obstacle]), overlap > 0.0, "{obstacle:?}");
            }
            let past_edge = [leaf.left + leaf.right - overlap, 0.9];
            let in_arc = block([past_edge, [leaf.right - 0.2, leaf.right - 0.01], [height - 0.3, height - 0.29]]);
            assert_eq!(is_blocked(&door, &[in_arc]), overlap > 0.0, "{in_arc:?}");
        }
        assert!(is_blocked(&door, &[block([[0.01, 0.06], [0.05, 0.2], [0.0, 0.5]])]), "a step that leans on it");
    }
}

#[test]
fn the_units_around_an_estimate_that_errs_do_not_block_it() {
    for kind in [Kind::Drawer, Kind::LeftHinged] {
        let mut scene = bare(kind);
        let part = &mut scene.parts[0];
        let next_unit = block([[-0.6, 0.0], [part.panel.right, 1.5], [0.0, 0.85]]);
        // Into the units, the next one and the worktop.
        (part.handle, part.yaw) = ([0.01, 0.03, 0.95 - part.panel.above], 0.05);
        part.sigma = Some(Sigma { out: 0.012, right: 0.014, up: 0.03, yaw: 0.02, radius: 0.018, dof: Some(4.0) });
        assert!(!is_blocked(&scene, &[next_unit]), "{kind:?}");
    }
}

#[test]
fn a_double_doors_other_handle_does_not_block_an_estimate_that_overlaps_it() {
    let mut scene = bare(Kind::LeftHinged);
    let (edge, z) = (scene.parts[0].panel.right, scene.parts[0].handle[2]);
    let across = [edge - 0.02, edge - 0.008];
    let handle = block([[0.0, 0.046], across, [z - 0.07, z + 0.07]]);
    scene.parts[0].sigma = Some(Sigma { out: 0.005, right: 0.02, up: 0.02, yaw: 0.01, radius: 0.02, dof: Some(4.0) });
    assert!(!is_blocked(&scene, &[handle]));
    assert!(is_blocked(&scene, &[block([[0.0, 0.046], across, [0.0, z]])]), "a broom that leans on it");
    assert!(is_blocked(&scene, &[block([[0.0, 0.046], [-0.16, -0.15], [z - 0.2, z - 0.1]])]), "not at its edge");
    scene.parts[0].sigma = None;
    assert!(is_blocked(&scene, &[handle]));
}

#[test]
fn a_box_that_stands_out_by_more_than_the_error_explains_blocks_the_part() {
    let mut scene = bare(Kind::Drawer);
    let edges = scene.parts[0].panel;
    let top = scene.parts[0].handle[2] + edges.above;
    let fridge = |into_way: f64| block([[-0.6, 0.08], [edges.right - into_way, 1.0], [0.0, 1.8]]);
    let lip = |out: f64| block([[-0.6, out], [-1.5, 1.5], [top - 0.015, top + 0.025]]);
    for sigma in [None, Some(Sigma { out: 0.005, right: 0.008, up: 0.01, yaw: 0.015, radius: 0.0, dof: Some(4.0) })] {
        scene.parts[0].sigma = sigma;
        for obstacle in [fridge(0.1), fridge(0.015), lip(0.08)] {
            assert!(is_blocked(&scene, &[obstacle]), "{obstacle:?} with {sigma:?}");
        }
        assert!(!is_blocked(&scene, &[fridge(-0.005)]));
        assert_eq!(is_blocked(&scene, &[lip(0.02)]), sigma.is_none());
    }
}

#[test]
fn obstacles_in_a_smaller_unit_are_refused_and_a_large_room_is_not() {
    let scene = bare(Kind::Drawer);
    let with = |extra: Obstacle, points: &[[f32; 3]]| {
        Scene { boxes: [&scene.boxes[..], &[extra]].concat(), points: points.to_vec(), ..scene.clone() }.check()
    };
    let [bin, shoe, tray] = [
        [[0.2, 0.5], [0.1, 0.7], [0.0, 0.8]],
        [[0.6, 0.9], [0.1, 0.2], [0.0, 0.1]],
        [[0.0, 0.3], [0.1, 0.5], [0.9, 0.91]],
    ];
    for unit in [100.0, 1000.0] {
        for spans in [bin, shoe, tray] {
            let why =
                with(block(spans.map(|span| span.map(|end| end * unit))), &[]).unwrap_err().sentence(Skin::Command);
            assert!(why.contains("boxes[3]") && why.contains("metres"), "{why}");
        }
        let why = with(block(bin), &[[1.0, 1.0, 0.5], [0.3, 0.1, 0.4].map(|it| it * unit as f32)])
            .unwrap_err()
            .sentence(Skin::Command);
        assert!(why.contains("points[1]"), "{why}");
    }
    let far_wall = [[80.0, 80.5], [-100.0, 100.0], [0.0, 30.0]];
    let ground = [[-200.0, 200.0], [-200.0, 200.0], [-50.0, 0.0]];
    let roof = [[-40.0, 40.0], [-40.0, 40.0], [14.0, 15.0]];
    let thick_wall = [[-10.6, -0.6], [-5.0, 5.0], [0.0, 10.0]];
    for spans in [far_wall, ground, roof, thick_wall] {
        assert_eq!(with(block(spans), &[[60.0, -70.0, 12.0]]), Ok(()), "{spans:?}");
    }
    let on_floor = Obstacle { center: [1000.0, 700.0, 0.0], size: [0.3, 0.2, 1.6], yaw: 0.0 };
    assert_eq!(with(on_floor, &[]).unwrap_err().code(), "box_in_wrong_unit");
    assert_eq!(with(block(bin), &[[100.0, 70.0, 5.0]]).unwrap_err().code(), "point_far_away");
}
