//! Depth files as people bring them, each made here from a sample's.

use std::fs::File;

use exr::prelude::{Image, SpecificChannels, Vec2, WritableImage};
use glam::{DVec3, Vec3};
use image::{ImageBuffer, Luma};
use leeway_shared::scene::Scene;
use ndarray_npy::write_npy;

use super::world_from_camera;
use crate::support::{INTRINSICS, Ran, Scratch, leeway, own};

type Millimetres = ImageBuffer<Luma<u16>, Vec<u16>>;

fn sample() -> Millimetres {
    image::open(own("static/samples/kitchen-1.depth.png")).unwrap().into_luma16()
}

fn run(depth: &str, flags: &[&str]) -> Ran {
    leeway(
        &[&["scene", &own("static/samples/kitchen-1.jpg"), "--depth", depth, "--intrinsics", INTRINSICS], flags]
            .concat(),
    )
}

fn lifted(depth: &str, flags: &[&str]) -> Scene {
    serde_json::from_value(run(depth, flags).json()).unwrap()
}

#[track_caller]
fn assert_same_parts(found: &Scene, expected: &Scene, within: f64) {
    assert!(
        found.parts.len() == expected.parts.len()
            && !found.parts.is_empty()
            && found.floor.source == expected.floor.source
    );
    for (found, expected) in found.parts.iter().zip(&expected.parts) {
        let miss = DVec3::from(found.handle).distance(expected.handle.into());
        assert!(miss < within && found.kind == expected.kind, "{found:?} against {expected:?}");
    }
}

#[test]
fn every_format_unit_and_mark_for_unknown_gives_the_same_scene() {
    let (scratch, mut depth) = (Scratch::new(), sample());
    let whole = lifted(&own("static/samples/kitchen-1.depth.png"), &[]);
    let handles: Vec<[f32; 2]> = whole.parts.iter().map(|part| part.picture.unwrap().handle_px).collect();
    for (x, y, pixel) in depth.enumerate_pixels_mut() {
        if handles.iter().any(|handle| (handle[0] - x as f32).hypot(handle[1] - y as f32) < 12.0) {
            pixel.0 = [0];
        }
    }
    let [width, height] = [depth.width(), depth.height()].map(|side| side as usize);
    let floats = |unknown: f32, unit: f32| -> Vec<f32> {
        depth.iter().map(|&mm| if mm == 0 { unknown } else { f32::from(mm) / unit }).collect()
    };
    let [png, fifths, tiff, exr, npy] = ["a.png", "b.png", "c.tiff", "d.exr", "e.npy"].map(|name| scratch.path(name));
    depth.save(&png).unwrap();
    let units = floats(65535.0, 0.2).iter().map(|units| units.round() as u16).collect();
    Millimetres::from_raw(depth.width(), depth.height(), units).unwrap().save(&fifths).unwrap();
    let metres = floats(f32::NAN, 1e3);
    let mut encoder = tiff::encoder::TiffEncoder::new(File::create(&tiff).unwrap()).unwrap();
    encoder.write_image::<tiff::encoder::colortype::Gray32Float>(depth.width(), depth.height(), &metres).unwrap();
    let channel = SpecificChannels::build().with_channel("Z").with_pixel_fn(|Vec2(x, y)| (metres[width * y + x],));
    Image::from_channels((width, height), channel).write().non_parallel().to_file(&exr).unwrap();
    write_npy(&npy, &ndarray::Array::from_shape_vec((height, width), floats(65535.0, 1e3)).unwrap()).unwrap();

    let expected = lifted(&png, &[]);
    // With no depth on a handle, its standoff is the usual one.
    assert_same_parts(&expected, &whole, 0.01);
    let eye = world_from_camera(&expected).w_axis.truncate().as_vec3();
    assert!(expected.points.iter().all(|&point| Vec3::from(point).distance(eye) > 1.0));
    for found in
        [lifted(&fifths, &["--depth-scale", "0.0002"]), lifted(&tiff, &[]), lifted(&exr, &[]), lifted(&npy, &[])]
    {
        assert_same_parts(&found, &expected, 0.001);
        assert!(found.points.len().abs_diff(expected.points.len()) < 10);
    }
    run(&png, &["--depth-scale", "1"]).refused(1, "--depth-scale");
    run(&npy, &["--depth-scale", "0.001"]).refused(1, "--depth-scale");
}

#[test]
fn smaller_depth_is_lifted_with_or_without_intrinsics_of_its_own() {
    let (scratch, depth) = (Scratch::new(), sample());
    let [small, cropped] = ["small.png", "cropped.png"].map(|name| scratch.path(name));
    Millimetres::from_fn(160, 120, |x, y| depth[(5 * x + 2, 5 * y + 2)]).save(&small).unwrap();
    Millimetres::from_fn(350, 300, |x, y| depth[(2 * x + 60, 2 * y)]).save(&cropped).unwrap();
    let expected = lifted(&own("static/samples/kitchen-1.depth.png"), &[]);
    assert_same_parts(&lifted(&small, &[]), &expected, 0.015);
    assert_same_parts(&lifted(&cropped, &["--depth-intrinsics", "280,280,169.75,149.75"]), &expected, 0.015);
    run(&cropped, &[]).refused(1, "--depth-intrinsics");
}

#[test]
fn a_picture_of_depth_and_flags_that_do_not_go_together_are_refused() {
    let [color, depth] = ["jpg", "depth.png"].map(|ending| own(&format!("static/samples/kitchen-1.{ending}")));
    run(&color, &[]).refused(1, "holds no distances");
    leeway(&["scene", &color, "--depth", &depth]).refused(2, "--intrinsics");
    leeway(&["scene", &color, "--depth-scale", "0.001"]).refused(2, "--depth is missing");
    run(&depth, &["--front-width", "0.5"]).refused(2, "plain photo");
}

#[test]
fn depth_that_may_not_lie_as_the_colour_image_is_displayed_is_refused() {
    let (scratch, depth) = (Scratch::new(), own("static/samples/kitchen-1.depth.png"));
    let picture = image::open(own("static/samples/kitchen-1.jpg")).unwrap().into_rgb8();
    for (orientation, intrinsics) in [(3, INTRINSICS), (6, INTRINSICS), (6, "560,560,299.5,399.5")] {
        let mut bytes = Vec::new();
        let mut encoder = image::codecs::png::PngEncoder::new(&mut bytes);
        let tag =
            [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0".as_slice(), &[orientation, 0, 0, 0, 0, 0, 0, 0]].concat();
        image::ImageEncoder::set_exif_metadata(&mut encoder, tag).unwrap();
        picture.write_with_encoder(encoder).unwrap();
        leeway(&["scene", &scratch.write("turned.png", bytes), "--depth", &depth, "--intrinsics", intrinsics])
            .refused(1, "EXIF");
    }
}
