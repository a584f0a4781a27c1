//! Mends boxes that have a negative width or height.

use leeway_core::bbox::BBox;

use super::{LabelError, Labels};
use crate::notes::InputNote;

/// So many boxes with a negative size, if they are also over a quarter of all, show another format and not a slip.
const MIN_BACKWARDS_FOR_A_FORMAT: usize = 10;

impl Labels {
    /// Turns over the boxes that were dragged up or to the left, which labelling tools save with a negative size.
    pub fn turned_over(mut self) -> Result<Self, LabelError> {
        let mut all = 0;
        let mut turned = 0;
        let mut first = None;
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
            return Err(LabelError::ManyNegativeSizes { boxes: turned, all, example: self.images[place].name() });
        }
        self.notes.extend(first.map(|_| InputNote::BoxesTurnedOver { count: turned }));
        Ok(self)
    }
}
