//! Plain photos, against what depth shows of the same fronts.

use glam::{DVec2, DVec3};
use image::ImageEncoder;
use image::codecs::png::PngEncoder;
use leeway_shared::core::statistics::quantile;
use leeway_shared::scene::lift::outline;
use leeway_shared::scene::{FloorSource, Part, Scene};

use crate::support::{INTRINSICS, Scratch, leeway, own, reference};

fn scene(image: &str, flags: &[&str]) -> Scene {
    serde_json::from_value(leeway(&[&["scene", image], flags].concat()).json()).unwrap()
}

/// The handle's distance from the truth, and its errors out, right and up and that of the yaw, in sigmas.
fn misses(part: &Part, truth: &Part) -> (f32, [f64; 4]) {
    let (miss, sigma) = (part.closed().affine().inverse().transform_point3(truth.handle.into()), part.sigma.unwrap());
    let yaw = DVec2::from_angle(part.yaw).angle_to(DVec2::from_angle(truth.yaw));
    (miss.length() as f32, [miss.x / sigma.out, miss.y / sigma.right, miss.z / sigma.up, yaw / sigma.yaw])
}

/// Lifts each photo with no length, with the width that depth gives its measured front, and with that front's corners
/// too. Gives each way's median miss, after it checks that the 90% intervals cover.
fn compare(frames: &[(String, Scene)], rounds: usize) -> Vec<f32> {
    let mut rows = vec![Vec::new(); rounds];
    for (image, with_depth) in frames {
        let same = |part: &Part| {
            with_depth
                .parts
                .iter()
                .position(|other| other.picture.unwrap().handle_px == part.picture.unwrap().handle_px)
        };
        let mut plain = vec![scene(image, &[])];
        if let Some(index) = plain[0].parts.first().and_then(same) {
            let (panel, corners) = (with_depth.parts[index].panel, outline(with_depth, index).unwrap().corners_px);
            let corners: Vec<String> = corners.as_flattened().iter().map(|x| x.round().to_string()).collect();
            let flags = ["--front-width", &(panel.left + panel.right).to_string(), "--corners", &corners.join(",")];
            plain.extend((1..rounds).map(|round| scene(image, &flags[..2 * round])));
        }
        for (rows, plain) in rows.iter_mut().zip(&plain) {
            rows.extend(plain.parts.iter().filter_map(|part| Some(misses(part, &with_depth.parts[same(part)?]))));
        }
    }
    let summary = |(rows, way): (&Vec<(f32, [f64; 4])>, &str)| {
        let covered = [0, 1, 2, 3].map(|n| rows.iter().filter(|row| row.1[n].abs() < 2.132).count());
        let median = quantile(rows.iter().map(|row| row.0).collect(), 0.5).unwrap();
        println!("{way}: {} handles, median miss {median:.3} m, within 90% {covered:?}", rows.len());
        (median, rows.len() >= 10 && covered.iter().all(|&count| count as f64 >= 0.8 * rows.len() as f64))
    };
    let results: Vec<(f32, bool)> = rows.iter().zip(["no length", "width", "width and corners"]).map(summary).collect();
    assert!(results.iter().all(|result| result.1));
    results.iter().map(|result| result.0).collect()
}

#[test]
fn plain_photos_of_the_rendered_kitchens_agree_with_their_depth() {
    let frames = [1, 2, 3].map(|number| {
        let [color, depth] =
            ["jpg", "depth.png"].map(|ending| own(&format!("static/samples/kitchen-{number}.{ending}")));
        let with_depth = scene(&color, &["--depth", &depth, "--intrinsics", INTRINSICS]);
        (color, with_depth)
    });
    let medians = compare(&frames, 3);
    assert!(medians[2] < 0.15 && medians[2] < medians[0]);
}

#[test]
fn plain_photos_of_a_real_kitchen_agree_with_its_depth() {
    let Some(folder) = reference("data/redkitchen") else { return };
    let frames = (20..1000).step_by(40).map(|frame| {
        let [color, depth] = ["color.jpg", "depth.png"].map(|ending| format!("{folder}/frame-{frame:06}.{ending}"));
        let camera =
            ["--intrinsics", "525,525,320,240", "--depth-intrinsics", "585,585,320,240", "--color-offset", "0.025,0,0"];
        let with_depth = scene(&color, &[&["--depth", &depth], &camera[..]].concat());
        (color, with_depth)
    });
    // Its fronts are partly hidden, so they have no corners to give.
    let usable = frames.filter(|(_, scene)| scene.floor.source == FloorSource::Seen && !scene.parts.is_empty());
    compare(&usable.collect::<Vec<_>>(), 2);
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
