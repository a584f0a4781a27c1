//! `leeway fuse`, and a second look from pixels.

use std::collections::BTreeSet;

use glam::{DMat3, DMat4, DVec2, DVec3, dvec3};
use image::imageops::interpolate_bilinear;
use image::{ImageBuffer, Luma, Rgb, RgbImage};
use leeway_shared::scene::fuse::fuse;
use leeway_shared::scene::{Finding, Part, Scene};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use serde_json::json;

use crate::scenes::{RED_FLOOR, matrix};
use crate::support::{INTRINSICS, Ran, Scratch, Server, json_file, leeway, number, own, reference, unworded};

fn scene(ran: &Ran) -> Scene {
    serde_json::from_value(ran.json()).unwrap()
}

fn write_pose(scratch: &Scratch, world_from_camera: DMat4) -> String {
    scratch.write("pose.txt", world_from_camera.transpose().to_cols_array().map(|it| it.to_string()).join(" "))
}

#[test]
fn the_command_and_the_route_fuse_alike_and_name_what_is_wrong() {
    let (scratch, server) = (Scratch::new(), Server::start());
    let look = |shift: f64| {
        let mut scene = json_file(&own("tests/fixtures/scene.json"));
        scene["parts"][0]["handle"][2] = json!(number(&scene["parts"][0]["handle"][2]) + shift);
        scene.to_string()
    };
    let looks = [look(0.0), look(0.01), look(0.115)];
    let files = [0, 1, 2].map(|index| scratch.write(&format!("{index}.json"), &looks[index]));
    let ran = leeway(&["fuse", &files[0], &files[1], &files[2]]);
    let fused = scene(&ran);
    assert!(fused.parts[0].looks.len() == 2 && matches!(fused.findings[..], [Finding::OtherFrame { scene: 2, .. }]));
    assert!(ran.err.contains("Scene 2") && ran.err.contains("--camera-pose"), "{}", ran.err);
    let planned = leeway(&["plan", &scratch.write("fused.json", &ran.out)]).json();
    assert!(planned["verdict"] == "look_again" && planned["reason_codes"][0] == "other_frame");

    let list = format!("[{}]", looks.join(","));
    let form = looks.each_ref().map(|look| ("scene", look.as_bytes()));
    for (status, answer) in [server.post("/v1/fuse", list.as_bytes()), server.post_form("/v1/fuse", &form)] {
        assert_eq!((status, unworded(answer, "notes")), (200, unworded(ran.json(), "notes")));
    }
    assert_eq!(leeway(&["fuse", &scratch.write("list.json", &list)]).out, ran.out);

    leeway(&["fuse", &files[0], &scratch.write("bad.json", "{}")]).refused(1, "bad.json");
    assert_eq!(server.post("/v1/fuse", b"[]").1["code"], "nothing_to_fuse");
    leeway(&["plan", &files[0], "--parked", "1,1,0.5,0"]).refused(2, "--from");
}

/// The first sample's surfaces as a camera of 640 by 480 pixels and a focal length of 600 sees them from this pose.
fn seen_from(world_from_sample: DMat4, world_from_camera: DMat4) -> (RgbImage, ImageBuffer<Luma<u16>, Vec<u16>>) {
    const FINER: u32 = 8;
    let color = image::open(own("static/samples/kitchen-1.jpg")).unwrap().into_rgb8();
    let depth = image::open(own("static/samples/kitchen-1.depth.png")).unwrap().into_luma16();
    let camera_from_sample = world_from_camera.inverse() * world_from_sample;
    let mut near_color = RgbImage::from_pixel(640, 480, Rgb([150; 3]));
    let mut near_depth = ImageBuffer::<Luma<u16>, _>::new(640, 480);
    for (u, v) in (80 * FINER..420 * FINER).flat_map(|u| (110 * FINER..450 * FINER).map(move |v| (u, v))) {
        let place = (DVec2::new(u.into(), v.into()) / f64::from(FINER)).as_vec2();
        let z = f64::from(interpolate_bilinear(&depth, place.x, place.y).unwrap()[0]) / 1e3;
        let ray = ((place.as_dvec2() - DVec2::new(399.5, 299.5)) / 560.0).extend(1.0);
        let point = camera_from_sample.transform_point3(ray * z);
        let [x, y] = (point.truncate() / point.z * 600.0 + DVec2::new(320.0, 240.0)).floor().as_ivec2().to_array();
        let millimetres = (point.z * 1e3) as u16;
        if let Some(Luma([nearest])) = near_depth.get_pixel_mut_checked(x as u32, y as u32)
            && millimetres > 100
            && (*nearest == 0 || millimetres < *nearest)
        {
            *nearest = millimetres;
            near_color[(x as u32, y as u32)] = interpolate_bilinear(&color, place.x, place.y).unwrap();
        }
    }
    (near_color, near_depth)
}

#[test]
fn a_near_frame_that_cuts_the_hinge_off_keeps_the_far_frames_hinge() {
    let scratch = Scratch::new();
    let [color, depth] = ["jpg", "depth.png"].map(|ending| own(&format!("static/samples/kitchen-1.{ending}")));
    let ran = leeway(&["scene", &color, "--depth", &depth, "--intrinsics", INTRINSICS]);
    let far = scene(&ran);
    let is_door = |part: &Part| DVec3::from(part.handle).distance(dvec3(2.05, 0.6, 0.7)) < 0.05;
    let door = far.parts.iter().position(is_door).unwrap();
    let first = leeway(&["plan", &scratch.write("far.json", &ran.out), "--part", &door.to_string()]);
    assert!(first.out.len() < ran.out.len() / 4);

    let handle = DVec3::from(far.parts[door].handle);
    let eye = handle + dvec3(-0.45, 0.07, 0.11);
    let ahead = (handle - eye).normalize();
    let right = ahead.cross(DVec3::Z).normalize();
    let pose = DMat4::from_mat3_translation(DMat3::from_cols(right, ahead.cross(right), ahead), eye);
    let (near_color, near_depth) = seen_from(far.camera.unwrap().pose().into(), pose);
    let [color, depth] = ["near.png", "near.depth.png"].map(|name| scratch.path(name));
    near_color.save(&color).unwrap();
    near_depth.save(&depth).unwrap();
    let pose = write_pose(&scratch, pose);
    let ran =
        leeway(&["scene", &color, "--depth", &depth, "--intrinsics", "600,600,319.5,239.5", "--camera-pose", &pose]);
    let cut = scene(&ran).parts.into_iter().find(is_door).unwrap();

    let near = scratch.write("near.json", &ran.out);
    let second = leeway(&["plan", &near, "--from", &scratch.write("plan.json", &first.out)]).json();
    let belief: Part = serde_json::from_value(second["scene"]["parts"][0].clone()).unwrap();
    let seen = &far.parts[door];
    assert!(
        cut.panel.left < seen.panel.left - 0.08 && (belief.panel.left - seen.panel.left).abs() < 0.02,
        "{belief:?}"
    );
    assert!(belief.sigma.unwrap().right < 0.5 * seen.sigma.unwrap().right);
}

/// For the handle's place (out, right, up) and the heading: how far apart two estimates are, and the share of honest
/// pairs that would be nearer.
fn differences(one: &Part, other: &Part, random: &mut Xoshiro256PlusPlus) -> [(f64, f64); 4] {
    let apart = |from: &Part, to: &Part| {
        let pose = from.closed().inverse().then(to.closed());
        DVec3::from(pose.position).extend(DVec2::from_angle(pose.yaw).to_angle()).abs().to_array()
    };
    let twin = Part { handle: one.handle, yaw: one.yaw, ..other.clone() };
    let honest: Vec<[f64; 4]> = (0..400).map(|_| apart(&one.draw(random), &twin.draw(random))).collect();
    let found = apart(one, other);
    std::array::from_fn(|axis| (found[axis], honest.iter().filter(|it| it[axis] < found[axis]).count() as f64 / 400.0))
}

#[test]
fn real_frames_fuse_with_honest_errors_and_only_with_their_poses() {
    let Some(folder) = reference("data/redkitchen") else { return };
    let scratch = Scratch::new();
    let up = RED_FLOOR.truncate().normalize();
    let level = up.any_orthonormal_vector();
    let world_from_data =
        DMat4::from_mat3_translation(DMat3::from_cols(level, up.cross(level), up).transpose(), DVec3::Z * RED_FLOOR.w);
    let lifted = |frame: usize, is_posed: bool| {
        let [color, depth, pose] =
            ["color.jpg", "depth.png", "pose.txt"].map(|ending| format!("{folder}/frame-{frame:06}.{ending}"));
        let pose: Vec<f64> =
            std::fs::read_to_string(pose).unwrap().split_whitespace().map(|word| word.parse().unwrap()).collect();
        let pose = write_pose(&scratch, world_from_data * matrix(&pose));
        let camera =
            ["--intrinsics", "525,525,320,240", "--depth-intrinsics", "585,585,320,240", "--color-offset", "0.025,0,0"];
        let posed = if is_posed { &["--camera-pose", &pose][..] } else { &[] };
        scene(&leeway(&[&["scene", &color, "--depth", &depth], &camera[..], posed].concat()))
    };
    let posed: Vec<Scene> = (0..1000).step_by(20).map(|frame| lifted(frame, true)).collect();
    let unposed: Vec<Scene> = (0..1000).step_by(100).map(|frame| lifted(frame, false)).collect();
    let refused = |scenes: &[Scene]| {
        let pairs = (0..scenes.len()).flat_map(|newer| (0..newer).map(move |earlier| [earlier, newer]));
        let is_refused =
            |pair: [usize; 2]| !fuse(&pair.map(|index| scenes[index].clone())).unwrap().findings.is_empty();
        (pairs.clone().filter(|&pair| is_refused(pair)).count(), pairs.count())
    };
    let [with_poses, without] = [refused(&posed), refused(&unposed)];
    let all = fuse(&posed).unwrap();
    let sightings: usize = posed.iter().map(|scene| scene.parts.len()).sum();
    println!(
        "refused {with_poses:?} with poses, {without:?} without; {sightings} sightings, {} parts",
        all.parts.len()
    );
    assert!(50 * with_poses.0 < with_poses.1 && 10 * without.0 > 9 * without.1);
    assert!(all.findings.is_empty() && all.parts.len() < 20);

    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    for frames in [1_usize, 2, 4, 8] {
        let mut rows = Vec::new();
        for _ in 0..100 {
            let [one, other] = [0, 25].map(|first| {
                let picked: BTreeSet<usize> =
                    Vec::from_iter(first..first + 25).sample(&mut random, frames).copied().collect();
                let mut parts =
                    fuse(&picked.into_iter().map(|index| posed[index].clone()).collect::<Vec<_>>()).unwrap().parts;
                parts.retain(|part| part.looks.len().max(1) >= frames.div_ceil(2));
                parts
            });
            for part in &one {
                let twins = other.iter().filter(|it| DVec3::from(it.handle).distance(part.handle.into()) < 0.2);
                rows.extend(twins.map(|twin| differences(part, twin, &mut random)));
            }
        }
        let medians = [0, 1, 2, 3].map(|axis| {
            let mut apart: Vec<f64> = rows.iter().map(|row| 1e3 * row[axis].0).collect();
            *apart.select_nth_unstable_by(rows.len() / 2, f64::total_cmp).1
        });
        let covered =
            [0, 1, 2, 3].map(|axis| rows.iter().filter(|row| row[axis].1 < 0.9).count() as f64 / rows.len() as f64);
        println!("{frames} frames, {} pairs: median {medians:.0?}, in the 90% interval {covered:.2?}", rows.len());
        assert!(covered.iter().all(|&share| share > 0.8));
    }
}
