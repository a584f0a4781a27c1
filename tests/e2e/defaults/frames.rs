//! Frames and scenes that can't be right.

use glam::{DMat4, DVec3};
use image::{ImageBuffer, Luma, imageops};
use leeway_shared::scene::{Finding, Scene};
use serde_json::{Value, json};

use crate::support::{INTRINSICS, Ran, Scratch, Server, json_file, leeway, own};

type Millimetres = ImageBuffer<Luma<u16>, Vec<u16>>;

fn color(kitchen: u32) -> String {
    own(&format!("static/samples/kitchen-{kitchen}.jpg"))
}

fn depth(kitchen: u32) -> Millimetres {
    image::open(own(&format!("static/samples/kitchen-{kitchen}.depth.png"))).unwrap().into_luma16()
}

fn lift(color: &str, depth: &Millimetres, intrinsics: &str, flags: &[&str]) -> Ran {
    let scratch = Scratch::new();
    depth.save(scratch.path("depth.png")).unwrap();
    leeway(&[&["scene", color, "--depth", &scratch.path("depth.png"), "--intrinsics", intrinsics], flags].concat())
}

fn scene(ran: &Ran) -> Scene {
    serde_json::from_value(ran.json()).unwrap()
}

fn plan(scene: &Scene, flags: &[&str]) -> Value {
    let scratch = Scratch::new();
    leeway(&[&["plan", &scratch.write("scene.json", serde_json::to_string(scene).unwrap())], flags].concat()).json()
}

#[track_caller]
fn assert_looks_again(answer: &Value, cause: &str) {
    let reason = answer["reason"].as_str().unwrap();
    assert!(answer["verdict"] == "look_again" && reason.contains(cause), "{reason}");
}

#[test]
fn a_bin_blocks_a_door_in_metres_and_is_refused_in_millimetres() {
    let scratch = Scratch::new();
    let with = |field: &str, obstacle: Value| {
        let mut scene = json_file(&own("tests/fixtures/scene.json"));
        scene[field].as_array_mut().unwrap().push(obstacle);
        leeway(&["plan", &scratch.write("scene.json", scene.to_string())])
    };
    assert_eq!(
        with("boxes", json!({"center": [0.9, 0.85, 0.4], "size": [0.6, 0.3, 0.8]})).json()["verdict"],
        "infeasible"
    );
    with("boxes", json!({"center": [900, 850, 400], "size": [600, 300, 800]})).refused(1, "millimetres");
    with("points", json!([900, 700, 400])).refused(1, "millimetres");
}

#[test]
fn intrinsics_of_another_size_are_refused_unless_the_picture_is_said_to_be_a_crop() {
    lift(&color(1), &depth(1), "525,525,320,240", &[]).refused(1, "--off-center");
    leeway(&["scene", &color(1), "--intrinsics", "525,525,320,240"]).refused(1, "--off-center");

    let (scratch, server) = (Scratch::new(), Server::start());
    let [picture, distances] = ["crop.png", "depth.png"].map(|name| scratch.path(name));
    image::open(color(1)).unwrap().crop_imm(0, 0, 640, 480).save(&picture).unwrap();
    imageops::crop_imm(&depth(1), 0, 0, 640, 480).to_image().save(&distances).unwrap();
    let files = [picture, distances].map(|path| std::fs::read(path).unwrap());
    let post = |more: &str| {
        let fields = [("image", &files[0][..]), ("depth", &files[1][..])];
        server.post_form(&format!("/v1/scene?intrinsics={INTRINSICS}{more}"), &fields)
    };
    let ((refused, _), (status, crop)) = (post(""), post("&off-center=true"));
    assert!((400..500).contains(&refused) && status == 200, "{refused} {status}");
    assert!(crop["findings"].is_null() && crop["parts"][0].is_object(), "{}", crop["notes"]);
}

#[test]
fn depth_in_quarter_millimetres_needs_its_scale() {
    let mut quarters = depth(1);
    // The room is shrunk a little, so that its median distance alone doesn't give the unit away.
    quarters.iter_mut().for_each(|reading| *reading = (f32::from(*reading) * 3.2) as u16);
    for flags in [&[][..], &["--camera-height", "1.3"], &["--camera-height", "4.2"]] {
        lift(&color(1), &quarters, INTRINSICS, flags).refused(1, "--depth-scale");
    }
    assert!(!scene(&lift(&color(1), &quarters, INTRINSICS, &["--depth-scale", "0.00025"])).parts.is_empty());
}

#[test]
fn a_wrong_focal_length_or_unaligned_depth_is_found_and_bars_go() {
    let scratch = Scratch::new();
    for (kitchen, focal, zoom, shift) in [(1, 420, 560.0 / 420.0, 0.0), (2, 700, 0.85, 0.0), (3, 470, 1.0, 30.0)] {
        let (color, depth) = (color(kitchen), depth(kitchen));
        let right = scene(&lift(&color, &depth, INTRINSICS, &[]));
        let first = plan(&right, &[]);
        assert!(right.findings.is_empty() && first["verdict"] == "go", "{}", first["reason"]);
        // The same look again is no nearer, and leaves the grasp under the usual bar.
        let from = ["--from", &scratch.write("plan.json", first.to_string()), "--min-success", "0.75"];
        assert_eq!(plan(&right, &from)["verdict"], "go");

        let ran = lift(&color, &depth, &format!("{focal},{focal},399.5,299.5"), &[]);
        let wrong = scene(&ran);
        assert!(matches!(wrong.findings[..], [Finding::WrongFocalLength { .. }]) && ran.err.contains("--intrinsics"));
        assert_looks_again(&plan(&wrong, &[]), "--intrinsics");
        assert_looks_again(&plan(&Scene { findings: wrong.findings, ..right }, &from), "--intrinsics");

        let moved = Millimetres::from_fn(800, 600, |x, y| {
            let [x, y] = [(x as f32 - 399.5) * zoom + 400.0 + shift, (y as f32 - 299.5) * zoom + 300.0];
            *depth.get_pixel_checked(x as i32 as u32, y as i32 as u32).unwrap_or(&Luma([0]))
        });
        let unaligned = scene(&lift(&color, &moved, INTRINSICS, &[]));
        assert!(matches!(unaligned.findings[..], [Finding::UnalignedDepth { .. }, ..]), "{:?}", unaligned.notes);
        assert_ne!(plan(&unaligned, &[])["verdict"], "go");
    }
}

#[test]
fn a_hole_in_the_depth_where_a_drawer_must_pass_bars_go() {
    let mut depth = depth(1);
    let clear = scene(&lift(&color(1), &depth, INTRINSICS, &[]));
    let lowest = (0..clear.parts.len()).min_by(|&a, &b| clear.parts[a].handle[2].total_cmp(&clear.parts[b].handle[2]));
    let (part, flags) = (&clear.parts[lowest.unwrap()], ["--part", &lowest.unwrap().to_string()]);
    assert_eq!(plan(&clear, &flags)["verdict"], "go");
    let [x, y] = part.picture.unwrap().handle_px.map(|at| at as u32);
    imageops::replace(&mut depth, &Millimetres::new(80, 80), (x - 50).into(), (y + 25).into());
    let dark = Scene { parts: clear.parts.clone(), ..scene(&lift(&color(1), &depth, INTRINSICS, &[])) };
    assert_looks_again(&plan(&dark, &flags), "hole");
}

#[test]
fn a_camera_on_its_side_finds_the_same_parts_by_its_pose() {
    let (scratch, picture, depth) = (Scratch::new(), image::open(color(1)).unwrap(), depth(1));
    let upright = scene(&lift(&color(1), &depth, INTRINSICS, &[]));
    for (turns, picture, depth, intrinsics) in [
        (1.0, picture.rotate90(), imageops::rotate90(&depth), "560,560,299.5,399.5"),
        (2.0, picture.rotate180(), imageops::rotate180(&depth), INTRINSICS),
        (3.0, picture.rotate270(), imageops::rotate270(&depth), "560,560,299.5,399.5"),
    ] {
        let pose = DMat4::from(upright.camera.unwrap().pose()) * DMat4::from_rotation_z(-turns * 90_f64.to_radians());
        let pose = scratch.write("pose.txt", format!("{:?}", pose.transpose().to_cols_array()));
        picture.save(scratch.path("turned.png")).unwrap();
        let turned = scene(&lift(&scratch.path("turned.png"), &depth, intrinsics, &["--camera-pose", &pose]));
        assert!(turned.parts.len() == upright.parts.len() && turned.findings.is_empty(), "{:?}", turned.notes);
        for (found, expected) in turned.parts.iter().zip(&upright.parts) {
            let miss = DVec3::from(found.handle).distance(expected.handle.into());
            let is_alike = found.kind == expected.kind && (found.panel.left - expected.panel.left).abs() < 0.01;
            assert!(miss < 0.005 && is_alike, "{found:?} against {expected:?}");
        }
    }
}
