//! Runs a detector, or reads its results, over labelled images.

use std::io::Cursor;
use std::path::PathBuf;

use anyhow::{Context, Result};
use base64::Engine;
use image::imageops::{FilterType, crop_imm, resize};
use leeway_shared::calibrate::corpus::{Corpus, Example};
use leeway_shared::calibrate::evaluation::WorstCase;
use leeway_shared::calibrate::results::Results;
use leeway_shared::core::bbox::BBox;
use leeway_shared::core::runner::Runner;
use leeway_shared::gate::matching::Matching;
use leeway_shared::report::evaluation::Crop;
use leeway_vision::picture;

use crate::batch::{Cores, each_image};
use crate::dataset::{Dataset, Labelled};
use crate::files;
use crate::model::Detector;
use crate::model::cache::OutputCache;
use crate::progress::Progress;

/// The long side of a report's crops, in pixels.
const CROP_SIDE: f32 = 240.0;

/// Detects in each image and judges the boxes.
pub fn corpus(
    detector: &dyn Detector,
    dataset: &Dataset<'_>,
    matching: Matching,
    cache: &OutputCache,
) -> Result<Corpus> {
    let classes = detector.description().classes.clone();
    let examples = each_image(dataset.count(), &Progress::new("images", dataset.count() as u64), |index| {
        let sample = dataset.sample(index)?;
        let found = detector.detect(&sample.picture, cache)?;
        Ok(Example::new(
            sample.origin,
            found,
            (sample.objects, sample.unknown),
            &classes,
            &dataset.classes.labelled,
            matching,
        ))
    })?;
    Ok(Corpus {
        examples,
        classes,
        unjudged: dataset.classes.unjudged(),
        matching,
        notes: dataset.notes.clone(),
        below_floor: 0,
    })
}

/// Reads a results file, or the shards of one.
pub fn results(paths: &[PathBuf]) -> Result<Results> {
    let texts: Vec<String> = paths.iter().map(|path| files::read_text(path)).collect::<Result<_>>()?;
    let names: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
    Ok(Results::of_shards(&names.iter().zip(&texts).map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>())?)
}

/// The size, as it is displayed, of each labelled image that is at hand.
pub fn sizes(labelled: &Labelled) -> Result<Vec<[u32; 2]>> {
    let Some(folder) = &labelled.folder else { return Ok(Vec::new()) };
    let size = |file: &str| picture::size(&folder.join(file)).with_context(|| folder.join(file).display().to_string());
    Cores.each("image sizes", labelled.at_hand(), |image| size(&image.file)).into_iter().collect()
}

/// A box's surroundings as a small JPEG; `None` if its image isn't at hand.
pub fn crop(labelled: &Labelled, specimen: &WorstCase) -> Option<Crop> {
    let picture = labelled.picture(&specimen.image).ok()?;
    let area =
        BBox(specimen.window().clipped([picture.width(), picture.height()].map(|side| side as f32)).0.map(f32::round));
    let part =
        crop_imm(&picture, area.0[0] as u32, area.0[1] as u32, area.width() as u32, area.height() as u32).to_image();
    let scale = (CROP_SIDE / specimen.window().width()).min(1.0);
    let [width, height] = [area.width(), area.height()].map(|side| (side * scale).ceil() as u32);
    let mut jpeg = Cursor::new(Vec::new());
    resize(&part, width, height, FilterType::Triangle).write_to(&mut jpeg, image::ImageFormat::Jpeg).ok()?;
    Some(Crop {
        url: format!("data:image/jpeg;base64,{}", base64::prelude::BASE64_STANDARD.encode(jpeg.into_inner())),
        area,
    })
}
