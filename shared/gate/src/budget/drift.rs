//! Whether a batch's risks still look like the calibration's. [`crate::watch`] asks the same of a stream.

use leeway_core::statistics::quantile;
use serde::Serialize;

use super::bound::Proportion;
use super::{Evidence, HeldOutBox};

/// A smaller batch says too little.
const MIN_IMAGES: usize = 10;

/// Where a batch's risks differ most from the calibration's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Drift {
    /// A quartile of the calibration's risks.
    pub risk: f32,
    /// The share of the calibration's boxes above it.
    pub expected: f64,
    /// The share of the batch's.
    pub found: f64,
}

impl Drift {
    /// Where the risks are compared.
    pub(crate) const QUARTILES: [f64; 3] = [0.25, 0.5, 0.75];

    /// The widest gap between two shares that is no drift, given its standard error.
    pub(crate) fn tolerance(error: f64) -> f64 {
        /// A gap counts when it is this many standard errors wide, which chance gives about once in 300 batches...
        const MIN_ERRORS: f64 = 3.3;
        /// ...and this wide in itself, so that a huge batch isn't flagged for a trifle.
        const MIN_GAP: f64 = 0.05;
        MIN_GAP.max(MIN_ERRORS * error)
    }
}

impl Evidence {
    /// Compares the shares of boxes above each quartile of the held-out risks, with each image's boxes as one cluster.
    /// `batch` has the risks of each image's judged boxes.
    /// If the calibration's images are frames of videos, the batch's count as equally dependent.
    pub fn drift(&self, batch: &[Vec<f32>]) -> Option<Drift> {
        if batch.iter().filter(|risks| !risks.is_empty()).count() < MIN_IMAGES {
            return None;
        }
        let at_quartile = |share: f64| {
            let risk = quantile(self.judged_rows().map(|row| row.risk).collect(), share)?;
            let by = |cluster: &dyn Fn(&HeldOutBox) -> usize| {
                Proportion::of(
                    self.images,
                    self.judged_rows().map(|row| (cluster(row), f64::from(row.risk > risk), 1.0)),
                )
            };
            let own = by(&|row| self.group(row));
            let independence = (own.size / by(&|row| row.image as usize).size).min(1.0);
            let boxes = batch
                .iter()
                .enumerate()
                .flat_map(|(image, risks)| risks.iter().map(move |&other| (image, f64::from(other > risk), 1.0)));
            let theirs = Proportion::of(batch.len(), boxes);
            let theirs = Proportion { size: theirs.size * independence, ..theirs };
            let both = (own.share * own.size + theirs.share * theirs.size) / (own.size + theirs.size);
            let spread = (both * (1.0 - both)).max(theirs.share * (1.0 - theirs.share));
            let error = (spread * (own.size.recip() + theirs.size.recip())).sqrt();
            let gap = (theirs.share - own.share).abs();
            (gap > Drift::tolerance(error)).then_some((gap, Drift { risk, expected: own.share, found: theirs.share }))
        };
        Some(Drift::QUARTILES.into_iter().filter_map(at_quartile).max_by(|a, b| a.0.total_cmp(&b.0))?.1)
    }
}
