//! Finds gravity, the focal length and fronts' headings from a picture's lines, for `python -m tools.cameras.lines`.
//!
//! Each job on the standard input is a line of JSON and then the picture's RGB bytes. Each answer is a line of JSON.

use std::error::Error;
use std::io::{BufRead, Read};

use glam::{DAffine3, DMat3, DVec3};
use leeway_shared::core::bbox::BBox;
use leeway_shared::scene::lift::lines::{Heading, Prior, perspective, segments};
use leeway_shared::scene::lift::{ColorImage, Intrinsics};
use serde_json::json;

/// The picture's size; the prior's up, its sigma, the lens and its sigma; and each front's box, normal and sigma.
type Job = ([u32; 2], [f64; 3], f64, [f64; 4], f64, Vec<([f32; 4], [f64; 3], f64)>);

fn main() -> Result<(), Box<dyn Error>> {
    let mut input = std::io::stdin().lock();
    while let Some(line) = input.by_ref().lines().next() {
        let (size, up, up_sigma, lens, focal_sigma, fronts): Job = serde_json::from_str(&line?)?;
        let mut rgb = vec![0; 3 * (size[0] * size[1]) as usize];
        input.read_exact(&mut rgb)?;
        let segments = segments(ColorImage { size, rgb: &rgb });
        let found =
            perspective(&segments, size, &Prior { up: up.into(), up_sigma, lens: Intrinsics(lens), focal_sigma });
        let ahead = DVec3::Z.reject_from(found.up).normalize();
        let axes = DMat3::from_cols(ahead, found.up.cross(ahead), found.up);
        let world_from_camera = DAffine3::from_mat3(axes.transpose());
        let heading = |&(panel, normal, sigma): &([f32; 4], [f64; 3], f64)| {
            let prior =
                Heading { yaw: world_from_camera.transform_vector3(normal.into()).truncate().to_angle(), sigma };
            let Heading { yaw, sigma } = found.heading(&segments, &world_from_camera, BBox(panel), prior);
            ((axes * DVec3::new(yaw.cos(), yaw.sin(), 0.0)).to_array(), sigma)
        };
        let answer = json!({
            "segments": segments.iter().map(|segment| segment.ends.map(|end| end.to_array())).collect::<Vec<_>>(),
            "up": found.up.to_array(),
            "sigmas": [found.pitch_sigma, found.roll_sigma, found.focal_sigma],
            "lens": found.lens.0,
            "directions": found.directions.iter().map(|direction| direction.along.to_array()).collect::<Vec<_>>(),
            "headings": fronts.iter().map(heading).collect::<Vec<_>>(),
        });
        println!("{answer}");
    }
    Ok(())
}
