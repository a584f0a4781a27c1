//! What a picture didn't settle. `leeway-report` words these, and takes any numbers from the scene's other fields.

use serde::{Deserialize, Serialize};

use super::{Finding, Scene};

/// The cause of one of a scene's notes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum NoteCode {
    /// See [`Finding::WrongFocalLength`].
    WrongFocalLength,
    /// See [`Finding::UnalignedDepth`].
    UnalignedDepth,
    /// See [`Finding::OtherFrame`].
    OtherFrame,
    /// The depth shows no floor, so heights are a guess.
    FloorNotInView,
    /// The depth shows no floor, so heights are taken from a worktop.
    FloorFromWorktop,
    /// No handle was detected in an RGB-D frame.
    NoHandle,
    /// No front with a handle was detected in a plain photo.
    NoFront,
    /// The kind of some parts is a guess.
    AmbiguousKind,
    /// The looks that were fused differ on how the bar of some handles runs.
    DisputedAxis,
    /// Handles were left out because no front was detected around them.
    HandlesWithoutFront,
    /// Handles were left out because the depth shows no upright plane there.
    HandlesWithoutPlane,
    /// A length was given, and is taken to be of the measured one of several fronts.
    LengthOfMeasuredFront,
    /// No length was given, so a plain photo's scale is an estimate.
    NoLength,
    /// The focal length is estimated from the photo.
    FocalLengthEstimated,
    /// The focal length is from the photo's EXIF data.
    FocalLengthFromExif,
    /// A plain photo's floor is an estimate.
    FloorNotInPhoto,
    /// A plain photo's obstacles are estimates, and it shows no floor to be clear.
    ObstaclesAssumed,
    /// A note of the scene's writer, which has only its sentence.
    Custom,
}

impl NoteCode {
    /// As JSON has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::WrongFocalLength => "wrong_focal_length",
            Self::UnalignedDepth => "unaligned_depth",
            Self::OtherFrame => "other_frame",
            Self::FloorNotInView => "floor_not_in_view",
            Self::FloorFromWorktop => "floor_from_worktop",
            Self::NoHandle => "no_handle",
            Self::NoFront => "no_front",
            Self::AmbiguousKind => "ambiguous_kind",
            Self::DisputedAxis => "disputed_axis",
            Self::HandlesWithoutFront => "handles_without_front",
            Self::HandlesWithoutPlane => "handles_without_plane",
            Self::LengthOfMeasuredFront => "length_of_measured_front",
            Self::NoLength => "no_length",
            Self::FocalLengthEstimated => "focal_length_estimated",
            Self::FocalLengthFromExif => "focal_length_from_exif",
            Self::FloorNotInPhoto => "floor_not_in_photo",
            Self::ObstaclesAssumed => "obstacles_assumed",
            Self::Custom => "custom",
        }
    }

    /// The codes whose condition holds.
    pub(crate) fn that_apply(candidates: &[(bool, Self)]) -> impl Iterator<Item = Self> {
        candidates.iter().filter(|(applies, _)| *applies).map(|&(_, code)| code)
    }
}

impl From<Finding> for NoteCode {
    fn from(finding: Finding) -> Self {
        match finding {
            Finding::WrongFocalLength { .. } => Self::WrongFocalLength,
            Finding::UnalignedDepth { .. } => Self::UnalignedDepth,
            Finding::OtherFrame { .. } => Self::OtherFrame,
        }
    }
}

impl Scene {
    /// Adds a note, which has no sentence until the scene is worded.
    pub(crate) fn add_note(&mut self, cause: NoteCode) {
        self.note_codes.resize(self.note_codes.len().max(self.notes.len()), NoteCode::Custom);
        self.note_codes.push(cause);
    }

    /// Keeps the note on ambiguous kinds just if a part has one. It has no sentence until the scene is worded.
    pub fn note_ambiguous_kinds(&mut self) {
        self.drop_notes(&[NoteCode::AmbiguousKind]);
        if self.ambiguous_parts() > 0 {
            self.note_codes.push(NoteCode::AmbiguousKind);
        }
    }

    /// Drops the notes of these causes, each with its sentence. Afterwards every sentence has a code.
    pub(crate) fn drop_notes(&mut self, causes: &[NoteCode]) {
        self.note_codes.resize(self.note_codes.len().max(self.notes.len()), NoteCode::Custom);
        let mut codes = self.note_codes.iter();
        self.notes.retain(|_| codes.next().is_some_and(|code| !causes.contains(code)));
        self.note_codes.retain(|code| !causes.contains(code));
    }
}
