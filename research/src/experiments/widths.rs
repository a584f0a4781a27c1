//! Whether found fronts are as wide as labelled ones. A door's radius rests on that width.

use leeway_shared::calibrate::matching::judge;
use leeway_shared::gate::decode::parts::PANEL;

use super::bootstrap::{Bootstrap, SortedValues};
use super::table::{Cell, ResultTable};
use crate::train::HeldOutPhoto;

/// Of the fronts that are correct at IoU 0.5. `images` holds each photo's number.
pub fn widths(photos: &[HeldOutPhoto], images: &[usize], seed: u64) -> ResultTable {
    let ratios = photos.iter().zip(images).flat_map(|(photo, &image)| {
        let judged = photo.found.items.iter().zip(judge(&photo.found.items, &photo.objects));
        let fronts = judged.filter(|(item, _)| item.class == PANEL);
        fronts.filter_map(move |(item, verdict)| Some((item.bbox.width() / verdict.truth?.width(), image)))
    });
    let ratios: Vec<_> = ratios.collect();
    let bootstrap = Bootstrap::new(images.iter().max().map_or(0, |last| last + 1), seed);
    let count = Cell::Count(ratios.len());
    let ratios = SortedValues::new(ratios);
    let quantiles =
        [0.1, 0.5, 0.9].map(|share| Cell::Number(bootstrap.estimate(|drawn| ratios.quantile(drawn, share))));
    ResultTable::new(
        "Fronts: the found width over the labelled one",
        ["Fronts", "10th percentile", "Median", "90th percentile"],
        [("Correct at IoU 0.5", [count].into_iter().chain(quantiles).collect())],
    )
}
