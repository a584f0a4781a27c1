//! Gives what the scorer of fronts' edges reads in RGB-D frames, for `python -m tools.heads.fronts`.
//!
//! Each job on the standard input is a line of JSON, the picture's RGB bytes, and its depth as little-endian `f32`s in
//! metres. The answer is a line with the number of handles, and for each a line of JSON and its signals as bytes.

use std::error::Error;
use std::io::{BufRead, BufWriter, Read, Write};

use leeway_shared::core::bbox::BBox;
use leeway_shared::scene::lift::{
    ColorImage, DepthImage, Intrinsics, PlaneError, Rig, SeenShape, Sighting, Sightings, edge_choices,
};
use serde::Deserialize;
use serde_json::json;

/// Signals are written in steps of one part in this many.
const LEVELS: f32 = 80.0;

#[derive(Deserialize)]
struct Job {
    size: [u32; 2],
    depth_size: [u32; 2],
    intrinsics: [f64; 4],
    depth_intrinsics: Option<[f64; 4]>,
    color_offset: [f64; 3],
    handles: Vec<Found>,
    panels: Vec<Found>,
    /// The factor on each plane's distance, and the turn of its heading.
    plane_error: Option<(f64, f64)>,
}

#[derive(Deserialize)]
struct Found {
    bbox: [f32; 4],
    score: f32,
    risk: f32,
    scale_px: [f32; 2],
    is_knob: Option<bool>,
}

fn sighting(&Found { bbox, score, risk, scale_px, is_knob }: &Found) -> Sighting {
    let shape = is_knob.map(|is_knob| if is_knob { SeenShape::Knob } else { SeenShape::Unclear });
    Sighting { bbox: BBox(bbox), score, risk, scale_px, shape }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut input = std::io::stdin().lock();
    let mut output = BufWriter::new(std::io::stdout().lock());
    while let Some(line) = input.by_ref().lines().next() {
        let job: Job = serde_json::from_str(&line?)?;
        let mut rgb = vec![0; 3 * (job.size[0] * job.size[1]) as usize];
        input.read_exact(&mut rgb)?;
        let mut bytes = vec![0; 4 * (job.depth_size[0] * job.depth_size[1]) as usize];
        input.read_exact(&mut bytes)?;
        let metres = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        let depth = DepthImage { size: job.depth_size, metres };
        let rig = Rig {
            color_size: job.size,
            color: Intrinsics(job.intrinsics),
            depth: job.depth_intrinsics.map(Intrinsics),
            color_offset: job.color_offset,
            off_center: false,
        };
        let [handles, panels] = [&job.handles, &job.panels].map(|found| found.iter().map(sighting).collect());
        let sightings = Sightings { handles, panels, ..Sightings::default() };
        let error = job.plane_error.map(|(factor, turn)| PlaneError { factor, turn });
        let all = edge_choices(&sightings, ColorImage { size: job.size, rgb: &rgb }, &depth, &rig, error)?;
        writeln!(output, "{}", all.len())?;
        for it in all {
            writeln!(
                output,
                "{}",
                json!({"pixel_from_place": it.pixel_from_place, "foot": it.foot, "places": it.places})
            )?;
            let signals = it.side_signals.iter().flatten().chain(&it.shape_signals);
            output.write_all(&signals.map(|signal| (signal * LEVELS).round() as i8 as u8).collect::<Vec<u8>>())?;
        }
        output.flush()?;
    }
    Ok(())
}
