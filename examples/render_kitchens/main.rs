//! Renders the page's sample RGB-D frames, and their truth for the tests: `cargo run --release --example render_kitchens`

mod kitchens;
mod tracer;

use anyhow::{Context, Result};
use glam::{Mat3, Vec3, vec3};
use image::codecs::jpeg::JpegEncoder;
use image::{ImageBuffer, Luma, RgbImage};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rayon::prelude::*;

const SIZE: [u32; 2] = [800, 600];
const FOCAL: f32 = 560.0;
const SAMPLES: u32 = 128;
/// A structured-light sensor measures inverse depth, in steps of about this many reciprocal metres.
const DISPARITY_STEP: f32 = 0.00285;

fn main() -> Result<()> {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let [width, height] = SIZE;
    let mut truths = Vec::new();
    for (number, kitchen) in (1..).zip(kitchens::all()) {
        let forward = (kitchen.target - kitchen.eye).normalize();
        let right = forward.cross(Vec3::Z).normalize();
        let world_from_camera = Mat3::from_cols(right, forward.cross(right), forward);
        let ray = |x: f32, y: f32| {
            world_from_camera * vec3((x - width as f32 / 2.0) / FOCAL, (y - height as f32 / 2.0) / FOCAL, 1.0)
        };
        let pixel = |index: u32| {
            let mut random = Xoshiro256PlusPlus::seed_from_u64(index.into());
            let x = (index % width) as f32;
            let y = (index / width) as f32;
            let sample = |_| {
                let through = ray(x + random.random::<f32>(), y + random.random::<f32>());
                tracer::light(&kitchen.blocks, kitchen.eye, through, 1, &mut random)
            };
            let light = (0..SAMPLES).map(sample).sum::<Vec3>() / SAMPLES as f32;
            let depth = tracer::hit(&kitchen.blocks, kitchen.eye, ray(x + 0.5, y + 0.5)).map_or(0.0, |(depth, _)| {
                let steps = depth.recip() / DISPARITY_STEP + 0.25 * random.sample::<f32, _>(StandardNormal);
                1e3 / (steps.round() * DISPARITY_STEP)
            });
            (
                (1.0 - (-1.5 * light).exp()).powf(1.0 / 1.9).to_array().map(|channel| (255.0 * channel) as u8),
                depth.round() as u16,
            )
        };
        let (colors, depths): (Vec<[u8; 3]>, Vec<u16>) = (0..width * height).into_par_iter().map(pixel).unzip();
        let stem = root.join(format!("static/samples/kitchen-{number}"));
        let color = RgbImage::from_raw(width, height, colors.into_flattened()).context("a whole image")?;
        JpegEncoder::new_with_quality(std::fs::File::create(stem.with_extension("jpg"))?, 85).encode_image(&color)?;
        ImageBuffer::<Luma<u16>, _>::from_raw(width, height, depths)
            .context("a whole image")?
            .save(stem.with_extension("depth.png"))?;
        let pose: Vec<[f32; 4]> =
            (0..3).map(|row| world_from_camera.row(row).extend(kitchen.eye[row]).into()).collect();
        truths.push(format!(
            "{{\"world_from_camera\":{},\"parts\":{}}}",
            serde_json::to_string(&pose)?,
            serde_json::to_string(&kitchen.truths)?
        ));
    }
    Ok(std::fs::write(root.join("tests/fixtures/kitchens.json"), format!("[\n{}\n]\n", truths.join(",\n")))?)
}
