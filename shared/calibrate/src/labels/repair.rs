//! Odd annotations in good labels: boxes that were dragged backwards, and annotations with no box.

use std::fmt;

use leeway_core::bbox::BBox;

use super::{LabelError, Labels};

/// So many boxes with a negative size, if they are also over a quarter of all, show another format and not a slip.
const MIN_BACKWARDS_FOR_A_FORMAT: usize = 10;

/// What was mended or set aside while labels were read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelNote {
    /// So many boxes had a negative width or height.
    TurnedOver(usize),
    /// So many annotations had no box.
    NoBox(usize),
    /// In so many cases, an image had no box of such an annotation's class.
    Unplaced(usize),
}

impl fmt::Display for LabelNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TurnedOver(count) => {
                write!(f, "{count} of the labels' boxes have a negative width or height, and are turned over.")
            }
            Self::NoBox(count) => write!(f, "{count} of the labels' annotations have no box, and are set aside."),
            Self::Unplaced(count) => write!(
                f,
                "{count} of those name a class that has no box in their image, where boxes of that class are neither correct nor false."
            ),
        }
    }
}

impl Labels {
    /// Turns over the boxes that were dragged up or to the left, which labelling tools save with a negative size.
    pub fn turned_over(mut self) -> Result<Self, LabelError> {
        let (mut all, mut turned, mut first) = (0, 0, None);
        for (place, image) in self.images.iter_mut().enumerate() {
            all += image.objects.len();
            for bbox in image.objects.iter_mut().map(|object| &mut object.bbox) {
                if bbox.width() < 0.0 || bbox.height() < 0.0 {
                    let [left, top, right, bottom] = bbox.0;
                    *bbox = BBox([left.min(right), top.min(bottom), left.max(right), top.max(bottom)]);
                    turned += 1;
                    first = first.or(Some(place));
                }
            }
        }
        if let Some(place) = first.filter(|_| turned >= MIN_BACKWARDS_FOR_A_FORMAT && 4 * turned > all) {
            return Err(LabelError(format!(
                "{turned} of the {all} boxes have a negative size, such as one in {}, so their four numbers may be in another order",
                self.images[place].name()
            )));
        }
        self.notes.extend(first.map(|_| LabelNote::TurnedOver(turned)));
        Ok(self)
    }
}
