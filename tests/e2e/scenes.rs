//! `leeway scene`.

mod cameras;
mod depth;
mod photo;

use glam::{DMat4, DVec3, DVec4};
use leeway_shared::scene::{FloorSource, KindSource, Scene};
use serde_json::Value;

use crate::referee::Referee;
use crate::support::{INTRINSICS, Scratch, items, json_file, leeway, numbers, own, reference};

/// From the rows of a 3x4 or 4x4 matrix.
pub fn matrix(numbers: &[f64]) -> DMat4 {
    DMat4::from_cols_slice(&[&numbers[..12], &[0.0, 0.0, 0.0, 1.0]].concat()).transpose()
}

fn world_from_camera(scene: &Scene) -> DMat4 {
    matrix(scene.camera.unwrap().world_from_camera.as_flattened())
}

#[test]
fn the_rendered_kitchens_come_out_as_they_were_built() {
    for (number, kitchen) in (1..).zip(items(&json_file(&own("tests/fixtures/kitchens.json")))) {
        let [color, depth] =
            ["jpg", "depth.png"].map(|ending| own(&format!("static/samples/kitchen-{number}.{ending}")));
        let scene: Scene =
            serde_json::from_value(leeway(&["scene", &color, "--depth", &depth, "--intrinsics", INTRINSICS]).json())
                .unwrap();
        let pose = matrix(&items(&kitchen["world_from_camera"]).iter().flat_map(numbers).collect::<Vec<_>>());
        let truth_from_scene = pose * world_from_camera(&scene).inverse();
        assert!(scene.floor.source == FloorSource::Seen && truth_from_scene.w_axis.z.abs() < 0.015, "kitchen {number}");
        let mut settled = 0;
        for part in &scene.parts {
            let handle = truth_from_scene.transform_point3(part.handle.into());
            let miss = |truth: &Value| DVec3::from_slice(&numbers(&truth["handle"])).distance(handle);
            let truth = items(&kitchen["parts"]).iter().min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap();
            if part.kind_source == KindSource::Inferred {
                settled += 1;
                let out = truth_from_scene.transform_vector3(part.closed().affine().x_axis);
                assert!(
                    miss(truth) < 0.06 && out.distance(DVec3::X) < 0.03,
                    "kitchen {number}: {part:?} against {truth}"
                );
                assert_eq!(
                    serde_json::json!([part.kind, part.handle_axis]),
                    serde_json::json!([truth["kind"], truth["handle_axis"]])
                );
            }
        }
        assert!(settled >= 2, "kitchen {number}: {settled} settled parts");
    }
}

/// The floor of the RedKitchen sequence in the frame of its poses: a least-squares plane through the floor's points in
/// all 50 frames, fused by those poses.
pub const RED_FLOOR: DVec4 = DVec4::new(0.0187, -0.8895, -0.4565, 1.5473);

#[test]
fn a_real_kitchen_gives_its_floor_its_handles_and_plans_that_the_referee_passes() {
    let Some(folder) = reference("data/redkitchen") else { return };
    let (scratch, referee, mut floors, mut heights, mut judged) = (Scratch::new(), Referee::find(), 0, Vec::new(), 0);
    for frame in (0..1000).step_by(20) {
        let [color, depth, pose] =
            ["color.jpg", "depth.png", "pose.txt"].map(|ending| format!("{folder}/frame-{frame:06}.{ending}"));
        let camera =
            ["--intrinsics", "525,525,320,240", "--depth-intrinsics", "585,585,320,240", "--color-offset", "0.025,0,0"];
        let ran = leeway(&[&["scene", &color, "--depth", &depth], &camera[..]].concat());
        let (scene, path): (Scene, _) =
            (serde_json::from_value(ran.json()).unwrap(), scratch.write("scene.json", &ran.out));
        let pose: Vec<f64> =
            std::fs::read_to_string(pose).unwrap().split_whitespace().map(|word| word.parse().unwrap()).collect();
        let true_height =
            |point: DVec3| RED_FLOOR.dot(matrix(&pose) * world_from_camera(&scene).inverse() * point.extend(1.0));
        if scene.floor.source == FloorSource::Seen {
            floors += 1;
            assert!([0.0, 2.0].iter().all(|&ahead| true_height(DVec3::X * ahead).abs() < 0.1), "frame {frame}");
            let on_base_units = scene.parts.iter().filter(|part| (0.5..1.1).contains(&true_height(part.handle.into())));
            heights.extend(on_base_units.map(|part| part.handle[2]));
        }
        if !scene.parts.is_empty() {
            let plan = leeway(&["plan", &path]);
            // These handles sit top centre on tall fronts, which may be drawers or doors.
            let mut tall = scene.parts.iter().filter(|part| part.panel.above + part.panel.below > 0.15);
            assert!(tall.all(|part| part.kind_source == KindSource::Ambiguous), "frame {frame}");
            assert_ne!(plan.json()["verdict"], "go", "frame {frame}");
            if let Some(referee) = referee.as_ref().filter(|_| frame % 60 == 0 && plan.json()["plans"][0].is_object()) {
                referee.passes(&path, &scratch.write("plan.json", &plan.out), 0);
                judged += 1;
            }
        }
    }
    heights.sort_by(f64::total_cmp);
    println!("{floors} floors, {judged} plans judged, handles at {heights:.3?}");
    assert!(floors >= 22 && heights.len() >= 20 && (judged >= 5 || referee.is_none()));
    assert!(heights.iter().all(|height| (0.75..=0.87).contains(height)));
}
