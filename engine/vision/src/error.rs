//! Why a picture can't be read, or a network can't be run.

use image::ImageFormat;
use leeway_core::message::{Explain, Skin};

/// Why an image file is refused.
#[derive(Debug)]
#[expect(missing_docs, reason = "`sentence` says what each variant and field means")]
pub enum PictureError {
    Empty,
    Pdf,
    HeicOrVideo,
    UnknownFormat,
    Damaged { format: ImageFormat, cause: Option<anyhow::Error> },
    UnsupportedVariant { cause: anyhow::Error },
    UnreadableTiff { cause: anyhow::Error },
    PixelCount { size: [u32; 2], max_pixels: u64 },
    SideTooLong { size: [u32; 2], max_side: u32 },
    OrientationsDiffer,
}

impl Explain for PictureError {
    fn code(&self) -> &'static str {
        match self {
            Self::Empty => "empty_image",
            Self::Pdf => "image_is_pdf",
            Self::HeicOrVideo => "image_is_heic_or_video",
            Self::UnknownFormat => "unknown_image_format",
            Self::Damaged { .. } => "damaged_image",
            Self::UnsupportedVariant { .. } => "unsupported_image_variant",
            Self::UnreadableTiff { .. } => "unreadable_tiff",
            Self::PixelCount { .. } => "image_pixel_count",
            Self::SideTooLong { .. } => "image_side_too_long",
            Self::OrientationsDiffer => "orientations_differ",
        }
    }

    fn sentence(&self, _: Skin) -> String {
        match self {
            Self::Empty => "the file is empty".into(),
            Self::Pdf => "this is a PDF, not an image; save its page as JPEG or PNG".into(),
            Self::HeicOrVideo => {
                "this is HEIC, AVIF or a video, which Leeway can't read; save it as JPEG or PNG".into()
            }
            Self::UnknownFormat => "this is not an image that Leeway reads (JPEG, PNG, WebP, BMP, GIF or TIFF)".into(),
            Self::Damaged { format, cause } => {
                let cause = cause.as_ref().map(|cause| format!(": {cause:#}")).unwrap_or_default();
                format!("the {} file is cut off or damaged{cause}", format!("{format:?}").to_uppercase())
            }
            Self::UnsupportedVariant { cause } => {
                format!("Leeway can't read this variant of its format; save it as PNG: {cause:#}")
            }
            Self::UnreadableTiff { cause } => format!("the TIFF file can't be read; save it as PNG: {cause:#}"),
            Self::PixelCount { size: [width, height], max_pixels } => {
                let megapixels = max_pixels / 1_000_000;
                format!("the image is {width}x{height}, and Leeway takes 1 pixel to {megapixels} megapixels")
            }
            Self::SideTooLong { size: [width, height], max_side } => {
                format!("the image is {width}x{height}, and a side may have {max_side} pixels")
            }
            Self::OrientationsDiffer => "EXIF turns the colour and depth images differently, so they may not line up: \
                save both upright, with no orientation tag"
                .into(),
        }
    }
}

/// What is wrong within a TIFF file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "`sentence` says what each variant and field means")]
pub enum TiffError {
    TooLarge { channels: u64, bits: u64, max_channels: u64, max_bytes: u64 },
    Truncated,
    OversizedChunks,
    BitDepth(usize),
    PaletteLength,
    SampleFormat,
    NoDirectory,
    NoPhotometricTag,
}

impl Explain for TiffError {
    fn code(&self) -> &'static str {
        match self {
            Self::TooLarge { .. } => "tiff_too_large",
            Self::Truncated => "tiff_truncated",
            Self::OversizedChunks => "tiff_oversized_chunks",
            Self::BitDepth(_) => "tiff_bit_depth",
            Self::PaletteLength => "tiff_palette_length",
            Self::SampleFormat => "tiff_sample_format",
            Self::NoDirectory => "tiff_without_directory",
            Self::NoPhotometricTag => "tiff_without_photometric_tag",
        }
    }

    fn sentence(&self, _: Skin) -> String {
        match self {
            Self::TooLarge { channels, bits, max_channels, max_bytes } => format!(
                "it has {channels} channels of {bits} bits, and may have {max_channels}, in {} MB unpacked",
                max_bytes / 1_000_000
            ),
            Self::Truncated => "it is cut off".into(),
            Self::OversizedChunks => "its strips or tiles hold far more than its picture".into(),
            Self::BitDepth(bits) => format!("its samples have {bits} bits"),
            Self::PaletteLength => "its palette has the wrong length".into(),
            Self::SampleFormat => "its samples are not whole numbers from 0".into(),
            Self::NoDirectory => "it has no directory".into(),
            Self::NoPhotometricTag => "its colours aren't named".into(),
        }
    }
}

/// Why an ONNX graph can't be run as a detector. It is the model's fault, and never the picture's.
#[derive(Debug)]
#[expect(missing_docs, reason = "`sentence` says what each variant and field means")]
pub enum NetworkError {
    Damaged { cause: anyhow::Error },
    NoGraph,
    InputIsNoTensor { name: String },
    InputShape { name: String, sizes: Vec<Option<usize>> },
    NotOnePicture,
    Compilation { cause: anyhow::Error },
    OutputsDontFitLayout,
}

impl Explain for NetworkError {
    fn code(&self) -> &'static str {
        match self {
            Self::Damaged { .. } => "damaged_network",
            Self::NoGraph => "network_without_graph",
            Self::InputIsNoTensor { .. } => "network_input_type",
            Self::InputShape { .. } => "network_input_shape",
            Self::NotOnePicture => "network_input_count",
            Self::Compilation { .. } => "network_compilation",
            Self::OutputsDontFitLayout => "network_outputs",
        }
    }

    fn sentence(&self, _: Skin) -> String {
        match self {
            Self::Damaged { cause } => format!("the model's file is damaged: {cause:#}"),
            Self::NoGraph => "it holds no graph".into(),
            Self::InputIsNoTensor { name } => format!("its input `{name}` is no tensor"),
            Self::InputShape { name, sizes } => {
                let sizes: Vec<String> =
                    sizes.iter().map(|size| size.map_or("?".into(), |size| size.to_string())).collect();
                format!(
                    "Leeway gives a network pictures as [batch, 1 or 3, height, width] with a batch of up to 64, and a \
                     pixel_mask or the picture's size; this one has the input `{name}` of [{}]",
                    sizes.join(", ")
                )
            }
            Self::NotOnePicture => "it must take just one picture".into(),
            Self::Compilation { cause } => format!(
                "tract, Leeway's runtime, can't compile it, though ONNX Runtime may (start Leeway with --onnxruntime): \
                 {cause:#}"
            ),
            Self::OutputsDontFitLayout => {
                "the network's outputs don't fit its layout, or name a class that it has no name for".into()
            }
        }
    }
}
