//! True objects, as labellers' tools write them.

pub mod coco;
pub mod yolo;

use crate::bbox::BBox;

/// A set of labelled images.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Labels {
    /// The names that objects refer to.
    pub classes: Vec<String>,
    /// Each image, also those with no object.
    pub images: Vec<LabelledImage>,
}

/// One image's objects.
#[derive(Clone, Debug, PartialEq)]
pub struct LabelledImage {
    /// The image's path within its folder.
    pub file: String,
    /// What the boxes are measured in.
    pub units: Units,
    /// All of them.
    pub objects: Vec<Object>,
}

/// What a label's coordinates mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Units {
    /// Pixels, of an image of this width and height if the labels say.
    Pixels(Option<[u32; 2]>),
    /// Shares of the image's width and height.
    Shares,
}

/// A true object, or a region to ignore.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Object {
    /// Its place in a list of class names.
    pub class: usize,
    /// Where it is.
    pub bbox: BBox,
    /// A box of its class that lies on it is neither correct nor false.
    pub ignore: bool,
}

/// What is wrong with some labels, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LabelError(pub String);

impl LabelledImage {
    /// The objects in pixels of the image, which is displayed at `size`.
    pub fn in_pixels(&self, size: [u32; 2]) -> Result<Vec<Object>, LabelError> {
        let pixels = size.map(|side| side as f32);
        let factors = match self.units {
            Units::Shares => pixels,
            Units::Pixels(Some(stated)) if stated != size => {
                let cause = if stated == [size[1], size[0]] {
                    "width and height are swapped, so it was labelled without its EXIF rotation"
                } else {
                    "it was resized after it was labelled, or it is another image"
                };
                let ([w, h], [width, height]) = (stated, size);
                return Err(LabelError(format!(
                    "{} is {width}x{height} but its labels say {w}x{h}: {cause}",
                    self.file
                )));
            }
            Units::Pixels(_) => [1.0; 2],
        };
        Ok(self
            .objects
            .iter()
            .map(|object| Object { bbox: object.bbox.scaled(factors).clipped(pixels), ..*object })
            .collect())
    }
}

/// A class name with case, underscores, hyphens and stray spaces levelled, for comparing.
pub fn plain_name(name: &str) -> String {
    name.to_lowercase().split([' ', '_', '-', '\t']).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_that_disagrees_is_refused_with_its_cause() {
        let image = LabelledImage { file: "a.jpg".into(), units: Units::Pixels(Some([30, 40])), objects: vec![] };
        assert!(image.in_pixels([30, 40]).is_ok());
        assert!(image.in_pixels([40, 30]).unwrap_err().0.contains("EXIF"));
        assert!(image.in_pixels([60, 80]).unwrap_err().0.contains("resized"));
    }
}
