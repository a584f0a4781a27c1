//! What a file that is given to the page's Calibrate view is for. The fitter finds that out, and the page keeps it.

/// It crosses between the two as its place in [`FileRole::ALL`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileRole {
    /// A whole set's labels, or one image's among many.
    Labels,
    /// The class names of YOLO labels.
    Names,
    /// A list of images, which a `data.yaml` may name as a split.
    List,
    /// An image, of which only the size is read.
    Image,
    /// A detector's results, or a part of them.
    Results,
    /// A profile of a results file.
    Profile,
    /// A profile of a model, which is for Detect.
    ModelProfile,
    /// Anything else.
    Unused,
}

impl FileRole {
    /// In the order of their numbers.
    pub const ALL: [Self; 8] = [
        Self::Labels,
        Self::Names,
        Self::List,
        Self::Image,
        Self::Results,
        Self::Profile,
        Self::ModelProfile,
        Self::Unused,
    ];

    /// The one with this number.
    pub fn of(number: u8) -> Self {
        Self::ALL.get(usize::from(number)).copied().unwrap_or(Self::Unused)
    }
}
