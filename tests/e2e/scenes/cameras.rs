//! Real cameras: turned, distorted, described by a ROS file, or on a wrist.

#[path = "../../../examples/render_kitchens/kitchens.rs"]
#[expect(dead_code, reason = "the example reads the rest")]
mod kitchens;
#[path = "../../../examples/render_kitchens/tracer.rs"]
mod tracer;

use glam::{DVec2, DVec3, Mat3, Vec2, Vec3, vec3};
use image::{ImageBuffer, Luma, Rgb, RgbImage, imageops};
use leeway_shared::core::statistics::T4_AT_90;
use leeway_shared::scene::lift::outline;
use leeway_shared::scene::{Distortion, Scene};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use serde_json::json;

use crate::support::{INTRINSICS, Scratch, Server, leeway, own};

type Depth = ImageBuffer<Luma<u16>, Vec<u16>>;

fn sample() -> (RgbImage, Depth) {
    let open = |ending: &str| image::open(own(&format!("static/samples/kitchen-1.{ending}"))).unwrap();
    (open("jpg").into_rgb8(), open("depth.png").into_luma16())
}

fn pgm(depth: &Depth) -> Vec<u8> {
    let header = format!("P5\n{} {}\n65535\n", depth.width(), depth.height());
    header.bytes().chain(depth.iter().flat_map(|units| units.to_be_bytes())).collect()
}

fn lift(scratch: &Scratch, picture: &RgbImage, depth: Option<&Depth>, flags: &[&str]) -> Scene {
    let path = scratch.path("color.png");
    picture.save(&path).unwrap();
    let depth = depth.map(|depth| format!("--depth={}", scratch.write("depth.pgm", pgm(depth))));
    let arguments: Vec<&str> =
        ["scene", &path].into_iter().chain(depth.as_deref()).chain(flags.iter().copied()).collect();
    serde_json::from_value(leeway(&arguments).json()).unwrap()
}

#[test]
fn a_turned_camera_needs_no_pose_and_no_flag_and_its_pixels_stay_its_own() {
    let (scratch, (picture, depth)) = (Scratch::new(), sample());
    let upright = lift(&scratch, &picture, Some(&depth), &["--intrinsics", INTRINSICS, "--color-offset=0.004,0,0"]);
    let flags = ["--intrinsics", "560,560,299.5,399.5", "--color-offset=0,0.004,0"];
    let sideways = lift(&scratch, &imageops::rotate90(&picture), Some(&imageops::rotate90(&depth)), &flags);
    assert!(upright.parts.len() >= 5 && sideways.parts.len() == upright.parts.len() && sideways.findings.is_empty());
    assert_eq!(sideways.camera.unwrap().size, [600, 800]);
    for (index, (found, expected)) in sideways.parts.iter().zip(&upright.parts).enumerate() {
        let [x, y] = expected.picture.unwrap().handle_px;
        assert!(DVec3::from(found.handle).distance(expected.handle.into()) < 1e-3 && found.kind == expected.kind);
        assert!(Vec2::from(found.picture.unwrap().handle_px).distance(Vec2::new(600.0 - y, x)) < 0.01);
        assert!(Vec2::from(outline(&sideways, index).unwrap().handle_px).distance(Vec2::new(600.0 - y, x)) < 0.5);
    }

    let photo = lift(&scratch, &picture, None, &[]);
    assert!(
        !photo.parts.is_empty() && lift(&scratch, &imageops::rotate180(&picture), None, &[]).points == photo.points
    );
    let stated = lift(&scratch, &imageops::rotate270(&picture), None, &["--up", "left"]);
    assert!(stated.parts.iter().map(|part| part.handle).eq(photo.parts.iter().map(|part| part.handle)));
}

#[test]
fn a_camera_info_takes_the_distortion_out_on_the_command_line_and_the_route() {
    let (scratch, (picture, depth)) = (Scratch::new(), sample());
    let coefficients = [-0.3, 0.1, 0.002, -0.002, 0.0];
    // A longer lens, so that all it sees is in the sample.
    let source = |x: u32, y: u32| {
        let bent = (DVec2::new(x.into(), y.into()) - DVec2::new(399.5, 299.5)) / 700.0;
        let ideal = (0..30).fold(bent, |ideal, _| ideal + bent - Distortion::PlumbBob(coefficients).bend(ideal));
        (ideal * 560.0 + DVec2::new(399.5, 299.5)).as_vec2()
    };
    let color = |x, y| imageops::interpolate_bilinear(&picture, source(x, y).x, source(x, y).y).unwrap();
    let reading = |x, y| depth[source(x, y).round().as_uvec2().into()];
    let (bent, bent_depth) = (RgbImage::from_fn(800, 600, color), Depth::from_fn(800, 600, reading));
    let matrix = [700.0, 0.0, 399.5, 0.0, 700.0, 299.5, 0.0, 0.0, 1.0];
    let info =
        format!("height: 600\nwidth: 800\ndistortion_model: plumb_bob\nd: {coefficients:?}\nk: {matrix:?}\n---\n");
    let file = scratch.write("info.yaml", &info);

    let straight = lift(&scratch, &picture, Some(&depth), &["--intrinsics", INTRINSICS]);
    let found = lift(&scratch, &bent, Some(&bent_depth), &["--intrinsics", &file]);
    assert!(found.parts.len() >= 5 && found.findings.is_empty(), "{:?}", found.notes);
    for part in &found.parts {
        let miss = |other: &&leeway_shared::scene::Part| DVec3::from(part.handle).distance(other.handle.into());
        let same = straight.parts.iter().min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap();
        let [x, y] = part.picture.unwrap().handle_px.map(|place| place as u32);
        let miss_px = (source(x, y) + 0.5).distance(same.picture.unwrap().handle_px.into());
        assert!(miss(&same) < 0.02 && miss_px < 5.0, "{part:?} against {same:?}");
    }

    let server = Server::start();
    let files = ["color.png", "depth.pgm"].map(|name| std::fs::read(scratch.path(name)).unwrap());
    let fields = [("image", &files[0][..]), ("depth", &files[1][..]), ("camera-info", info.as_bytes())];
    let by_numbers = "/v1/scene?intrinsics=700,700,399.5,299.5&distortion=-0.3,0.1,0.002,-0.002";
    for (path, fields) in [("/v1/scene", &fields[..]), (by_numbers, &fields[..2])] {
        let (status, scene) = server.post_form(path, fields);
        assert_eq!(status, 200, "{path}");
        let scene: Scene = serde_json::from_value(scene).unwrap();
        assert_eq!((&scene.parts, scene.camera), (&found.parts, found.camera), "{path}");
    }
    assert_eq!(server.post_form(by_numbers, &fields).0, 400);
    assert_eq!(server.post_form(&format!("/v1/scene?intrinsics={file}"), &fields[..2]).0, 400);

    let refused = |flags: &[&str]| leeway(&[&["scene", &scratch.path("color.png")], flags].concat());
    refused(&["--distortion=-0.3,0.1,0,0"]).refused(2, "--intrinsics");
    refused(&["--camera-info", &file, "--distortion=0.1"]).refused(2, "not both");
    refused(&["--intrinsics", INTRINSICS, "--distortion=-30"]).refused(1, "folds");
    refused(&["--camera-info", &scratch.write("wide.yaml", info.replace("600", "450"))]).refused(1, "800x450");
}

/// What a camera with a D405's view and unit sees of the first kitchen, with its pose's text. It has no depth within
/// 0.12 m.
fn wrist_frame(eye: Vec3, target: Vec3) -> (RgbImage, Depth, String) {
    let [kitchen, ..] = kitchens::all();
    let forward = (target - eye).normalize();
    let right = forward.cross(Vec3::Z).normalize();
    let turn = Mat3::from_cols(right, forward.cross(right), forward);
    let ray = |x: u32, y: u32| turn * vec3((x as f32 - 159.5) / 190.0, (y as f32 - 119.5) / 190.0, 1.0);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let picture = RgbImage::from_fn(320, 240, |x, y| {
        let light =
            (0..16).map(|_| tracer::light(&kitchen.blocks, eye, ray(x, y), 1, &mut random)).sum::<Vec3>() / 16.0;
        Rgb((1.0 - (-1.5 * light).exp()).powf(1.0 / 1.9).to_array().map(|channel| (255.0 * channel) as u8))
    });
    let depth = Depth::from_fn(320, 240, |x, y| {
        let z = tracer::hit(&kitchen.blocks, eye, ray(x, y)).map(|(z, _)| z).filter(|&z| z > 0.12);
        Luma([(z.unwrap_or(0.0) * 1e4) as u16])
    });
    let pose: Vec<[f32; 4]> = (0..3).map(|row| turn.row(row).extend(eye[row]).into()).collect();
    (picture, depth, format!("{pose:?}"))
}

#[test]
fn a_wrist_camera_finds_its_handle_and_serves_as_the_second_look() {
    let (scratch, (picture, depth)) = (Scratch::new(), sample());
    let truth = crate::support::json_file(&own("tests/fixtures/kitchens.json"));
    let pose = scratch.write("pose.txt", truth[0]["world_from_camera"].to_string());
    let far = lift(&scratch, &picture, Some(&depth), &["--intrinsics", INTRINSICS, "--camera-pose", &pose]);
    let far_file = scratch.write("far.json", json!(far).to_string());
    for handle in [vec3(0.04, -0.25, 0.54), vec3(0.04, 0.501, 0.716)] {
        let (picture, depth, pose) = wrist_frame(handle + vec3(0.11, 0.01, 0.01), handle);
        let pose = scratch.write("pose.txt", pose);
        let flags = ["--intrinsics", "190,190,159.5,119.5", "--depth-scale", "0.0001", "--camera-pose", &pose];
        let near = lift(&scratch, &picture, Some(&depth), &flags);
        // A double door's other handle shows at the border.
        let own: Vec<_> =
            near.parts.iter().filter(|it| DVec3::from(it.handle).distance(handle.as_dvec3()) < 0.06).collect();
        let [part] = own[..] else { panic!("{:?} {:?}", near.parts, near.notes) };
        let sigma = part.sigma.unwrap();
        let bound = DVec3::new(sigma.out, sigma.right, sigma.up) * f64::from(T4_AT_90);
        let miss = (DVec3::from(part.handle) - handle.as_dvec3()).abs();
        assert!(miss.cmplt(bound).all() && miss.length() < 0.015, "{part:?}");

        let index = far.parts.iter().position(|it| DVec3::from(it.handle).distance(handle.as_dvec3()) < 0.05).unwrap();
        let first = leeway(&["plan", &far_file, "--part", &index.to_string()]).json();
        let near_file = scratch.write("near.json", json!(near).to_string());
        let second = leeway(&["plan", &near_file, "--from", &scratch.write("plan.json", first.to_string())]).json();
        let fused: Scene = serde_json::from_value(second["scene"].clone()).unwrap();
        assert!(fused.parts[0].looks.len() == 2, "{}", second["reason"]);
        assert!((fused.parts[0].panel.right - far.parts[index].panel.right).abs() < 0.03, "{:?}", fused.parts[0]);
    }
}
