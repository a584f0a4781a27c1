//! Plain photos, against what depth shows of the same fronts.

use glam::{DVec2, DVec3};
use image::ImageEncoder;
use image::codecs::png::PngEncoder;
use leeway_shared::core::statistics::quantile;
use leeway_shared::scene::lift::outline;
use leeway_shared::scene::{FloorSource, Part, Scene};

use crate::support::{INTRINSICS, Scratch, leeway, own};

fn scene(image: &str, flags: &[&str]) -> Scene {
    serde_json::from_value(leeway(&[&["scene", image], flags].concat()).json()).unwrap()
}

/// The handle's distance from the truth, and its errors out, right and up and that of the yaw, in sigmas.
fn misses(part: &Part, truth: &Part) -> (f32, [f64; 4]) {
    let (miss, sigma) = (part.closed().affine().inverse().transform_point3(truth.handle.into()), part.sigma.unwrap());
    let yaw = DVec2::from_angle(part.yaw).angle_to(DVec2::from_angle(truth.yaw));
    (miss.length() as f32, [miss.x / sigma.out, miss.y / sigma.right, miss.z / sigma.up, yaw / sigma.yaw])
}

fn same_handle(part: &Part, other: &Scene) -> Option<usize> {
    let pixel = |part: &Part| glam::Vec2::from(part.picture.unwrap().handle_px);
    other.parts.iter().position(|other| pixel(other).distance(pixel(part)) < 3.0)
}

/// Lifts each photo with no length, with the width that depth gives its measured front, and with that front's corners too.
#[test]
fn plain_photos_of_the_rendered_kitchens_agree_with_their_depth() {
    let mut ways: [Vec<(f32, [f64; 4])>; 3] = Default::default();
    for number in 1..=3 {
        let [color, depth] =
            ["jpg", "depth.png"].map(|ending| own(&format!("static/samples/kitchen-{number}.{ending}")));
        let with_depth = scene(&color, &["--depth", &depth, "--intrinsics", INTRINSICS]);
        let same = |part: &Part| same_handle(part, &with_depth);
        let bare = scene(&color, &[]);
        let index = same(&bare.parts[0]).unwrap();
        let (panel, corners) = (with_depth.parts[index].panel, outline(&with_depth, index).unwrap().corners_px);
        let corners: Vec<String> = corners.as_flattened().iter().map(|x| x.round().to_string()).collect();
        let flags = ["--front-width", &(panel.left + panel.right).to_string(), "--corners", &corners.join(",")];
        for (rows, plain) in ways.iter_mut().zip([bare, scene(&color, &flags[..2]), scene(&color, &flags)]) {
            rows.extend(plain.parts.iter().filter_map(|part| Some(misses(part, &with_depth.parts[same(part)?]))));
        }
    }
    // With no length a photo's parts miss together, so three photos can only be held to the 99% interval.
    for (rows, (sigmas, metres)) in ways.iter().zip([(4.604, 0.35), (2.132, 0.15), (2.132, 0.1)]) {
        let covered = [0, 1, 2, 3].map(|n| rows.iter().filter(|row| row.1[n].abs() < sigmas).count());
        let median = quantile(rows.iter().map(|row| row.0).collect(), 0.5).unwrap();
        assert!(rows.len() >= 10 && median < metres, "{median} m over {} handles", rows.len());
        assert!(covered.iter().all(|&count| 10 * count >= 8 * rows.len()), "{covered:?} of {}", rows.len());
    }
}

#[test]
fn a_screenshot_gives_the_scene_of_the_photo_within_it() {
    let (scratch, color) = (Scratch::new(), own("static/samples/kitchen-2.jpg"));
    let mut screen = image::RgbImage::from_pixel(900, 1700, image::Rgb([250; 3]));
    image::imageops::overlay(&mut screen, &image::open(&color).unwrap().into_rgb8(), 30, 400);
    screen.save(scratch.path("screen.png")).unwrap();
    let [bare, framed] = [scene(&color, &[]), scene(&scratch.path("screen.png"), &[])];
    assert!(!bare.parts.is_empty() && bare.parts.len() == framed.parts.len());
    assert_eq!(framed.camera.unwrap().size, [900, 1700]);
    for index in 0..bare.parts.len() {
        assert_eq!(bare.parts[index].handle, framed.parts[index].handle);
        let [from, to] = [&bare, &framed].map(|scene| glam::Vec2::from(outline(scene, index).unwrap().handle_px));
        assert!((to - from).distance([30.0, 400.0].into()) < 0.1, "{from} {to}");
    }
}

#[test]
fn a_hole_in_the_depth_is_filled_and_its_front_is_never_go() {
    let (scratch, color) = (Scratch::new(), own("static/samples/kitchen-1.jpg"));
    let depth = own("static/samples/kitchen-1.depth.png");
    let whole = scene(&color, &["--depth", &depth, "--intrinsics", INTRINSICS]);
    let truth = &whole.parts[0];
    let [left, top, right, bottom] = truth.picture.unwrap().panel_px.0;
    let mut holed = image::open(&depth).unwrap().into_luma16();
    let scale = 800.0 / holed.width() as f32;
    for (x, y, reading) in holed.enumerate_pixels_mut() {
        if (left - 15.0..right + 15.0).contains(&(x as f32 * scale))
            && (top - 15.0..bottom + 15.0).contains(&(y as f32 * scale))
        {
            reading.0 = [0];
        }
    }
    holed.save(scratch.path("holed.png")).unwrap();
    let ran = leeway(&["scene", &color, "--depth", &scratch.path("holed.png"), "--intrinsics", INTRINSICS]);
    let filled: Scene = serde_json::from_value(ran.json()).unwrap();
    let index = same_handle(truth, &filled).unwrap();
    let (miss, in_sigmas) = misses(&filled.parts[index], truth);
    assert!(miss < 0.08 && in_sigmas.iter().all(|error| error.abs() < 2.132), "{miss} {in_sigmas:?}");
    assert!(filled.points.iter().any(|&point| DVec3::from(point.map(f64::from)).distance(truth.handle.into()) < 0.1));
    let plan = leeway(&["plan", &scratch.write("scene.json", &ran.out), "--part", &index.to_string()]).json();
    assert_eq!(plan["verdict"], "look_again", "{plan}");
}

#[test]
fn a_photos_exif_gives_its_focal_length_and_its_plan_is_never_go() {
    let (scratch, color) = (Scratch::new(), own("static/samples/kitchen-1.jpg"));
    let field = exif::Field {
        tag: exif::Tag::FocalLengthIn35mmFilm,
        ifd_num: exif::In::PRIMARY,
        value: exif::Value::Short(vec![24]),
    };
    let (mut writer, mut fields, mut png) =
        (exif::experimental::Writer::new(), std::io::Cursor::new(Vec::new()), Vec::new());
    writer.push_field(&field);
    writer.write(&mut fields, true).unwrap();
    let (mut encoder, pixels) = (PngEncoder::new(&mut png), image::open(&color).unwrap());
    encoder.set_exif_metadata(fields.into_inner()).unwrap();
    encoder.write_image(pixels.as_bytes(), pixels.width(), pixels.height(), pixels.color().into()).unwrap();

    let flags = ["--camera-height", "1.3", "--corners", "415,187,558,192,538,380,413,369"];
    let ran = leeway(&[&["scene", &scratch.write("photo.png", png)], &flags[..]].concat());
    let found: Scene = serde_json::from_value(ran.json()).unwrap();
    assert!(
        (found.camera.unwrap().intrinsics[0] - 24.0 / 35.0 * 800.0).abs() < 0.01 && ran.err.contains("EXIF"),
        "{}",
        ran.err
    );
    let handle = DVec3::from(found.parts[0].handle);
    assert!(found.floor.source == FloorSource::Given && (handle.z - 0.716).abs() < 0.05, "{handle}");
    let plan = leeway(&["plan", &scratch.write("scene.json", &ran.out)]).json();
    assert!(plan["verdict"] == "look_again" && plan["plans"][0].is_object(), "{plan}");
}
