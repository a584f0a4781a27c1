//! Which images are frames of one video, and so must never straddle a split.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use serde::{Deserialize, Deserializer};

use super::{IMAGE_EXTENSIONS, LabelError, Labels};

/// What the labels or the user say of the video that an image is a frame of.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Group {
    /// Nothing, so the boxes must tell.
    #[default]
    Unknown,
    /// It is no frame of a video.
    Alone,
    /// It belongs with the other images of this name.
    Named(String),
}

impl Group {
    /// Its name, if it has one.
    pub fn name(&self) -> Option<&str> {
        if let Self::Named(name) = self { Some(name) } else { None }
    }
}

impl From<Option<String>> for Group {
    fn from(name: Option<String>) -> Self {
        name.map_or(Self::Unknown, Self::Named)
    }
}

/// What marks the frames of one video.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum GroupBy {
    /// The `video_id` of COCO's images, where they have one. Other clips are found from their boxes.
    #[default]
    Video,
    /// Nothing: every image stands alone.
    Nothing,
    /// The image's folder.
    Folder,
    /// The image's path up to its last number: `cam2_0017.jpg` is of `cam2_`.
    Prefix,
    /// A field of COCO's images.
    Field(String),
}

impl From<&str> for GroupBy {
    fn from(name: &str) -> Self {
        match name {
            "none" => Self::Nothing,
            "folder" => Self::Folder,
            "prefix" => Self::Prefix,
            _ => Self::Field(name.into()),
        }
    }
}

/// From its name. A blank one, as from an empty form field, is the default.
impl<'de> Deserialize<'de> for GroupBy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Ok(Some(name.trim()).filter(|name| !name.is_empty()).map(Self::from).unwrap_or_default())
    }
}

impl GroupBy {
    /// The field that a COCO file's reader takes groups from.
    pub(super) fn field(&self) -> Option<&str> {
        match self {
            Self::Video => Some("video_id"),
            Self::Field(name) => Some(name),
            _ => None,
        }
    }

    /// Gives each image its group. Refuses a choice that leaves every image alone, since it would only seem to guard.
    pub fn apply(&self, labels: &mut Labels) -> Result<(), LabelError> {
        for image in &mut labels.images {
            match self {
                Self::Folder | Self::Prefix if image.file.is_empty() => {
                    return Err(LabelError::NoFileName { image: image.name() });
                }
                Self::Folder => image.group = Group::Named(FrameName::new(&image.file).folder().into()),
                Self::Prefix => image.group = Group::Named(FrameName::new(&image.file).prefix().into()),
                Self::Nothing => image.group = Group::Alone,
                Self::Video | Self::Field(_) => {}
            }
        }
        let by = match self {
            Self::Video | Self::Nothing => return Ok(()),
            Self::Folder => "folder",
            Self::Prefix => "prefix",
            Self::Field(name) => name,
        };
        let names: Vec<&str> = labels.images.iter().filter_map(|image| image.group.name()).collect();
        let mut seen = BTreeSet::new();
        if names.is_empty() {
            Err(LabelError::NoGroupField { field: by.into() })
        } else if names.iter().all(|name| seen.insert(name)) {
            Err(LabelError::GroupsNothing { by: by.into(), images: labels.images.len(), example: names[0].into() })
        } else {
            Ok(())
        }
    }
}

/// An image's path as its source named it: with no extension, and without the `_jpg.rf.HASH` that Roboflow appends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameName<'a> {
    /// What is left of the path.
    pub source: &'a str,
    /// Whether Roboflow exported it, so that others with this source are augmented copies.
    pub is_roboflows: bool,
}

impl<'a> FrameName<'a> {
    /// Reads a path whose folders are parted by slashes.
    pub fn new(path: &'a str) -> Self {
        let mut name = Self { source: super::stem(path), is_roboflows: false };
        // A set that was uploaded again has the mark twice, the first with underscores or hyphens.
        while let Some(source) = without_roboflow_mark(name.source) {
            name = Self { source, is_roboflows: true };
        }
        name
    }

    /// With its last slash.
    pub fn folder(self) -> &'a str {
        &self.source[..self.source.rfind('/').map_or(0, |slash| slash + 1)]
    }

    /// The path up to the file name's last number.
    pub fn prefix(self) -> &'a str {
        let is_digit = |letter: char| letter.is_ascii_digit();
        let last = self.source.rfind(is_digit).filter(|&last| last >= self.folder().len());
        last.map_or(self.source, |last| self.source[..last].trim_end_matches(is_digit))
    }

    /// The natural sort order, in which `frame9` comes before `frame10`.
    pub fn natural_order(self, other: Self) -> Ordering {
        let chunks = |name: Self| {
            name.source.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(|chunk| {
                let chunk = &chunk[chunk.iter().take_while(|&&byte| byte == b'0').count()..];
                (if chunk.iter().all(u8::is_ascii_digit) { chunk.len() } else { usize::MAX }, chunk)
            })
        };
        chunks(self).cmp(chunks(other))
    }
}

fn without_roboflow_mark(stem: &str) -> Option<&str> {
    const SEPARATORS: [char; 3] = ['.', '_', '-'];
    let (rest, hash) = stem.rsplit_once(SEPARATORS)?;
    let rest = rest.strip_suffix("rf")?.strip_suffix(SEPARATORS)?;
    let is_extension = |word: &str| IMAGE_EXTENSIONS.iter().any(|extension| extension.eq_ignore_ascii_case(word));
    let source = rest.rsplit_once('_').filter(|(_, word)| is_extension(word)).map_or(rest, |(source, _)| source);
    (hash.len() >= 8 && hash.bytes().all(|byte| byte.is_ascii_alphanumeric())).then_some(source)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::labels::coco;

    #[test]
    fn groups_come_from_a_field_the_folder_or_the_prefix() {
        let json = r#"{"annotations": [], "categories": [], "images": [
            {"id": 1, "file_name": "a/cam2_0017.jpg", "video_id": 4, "take": 1},
            {"id": 2, "file_name": "a\\clip.mp4-3_jpg.png", "take": 2},
            {"id": 3, "file_name": "a/cam2_0018_jpg.rf.0c1d2e3f4a5b6c7d8e9f0a1b2c3d4e5f.jpg", "take": 3}]}"#;
        let groups = |by: GroupBy| {
            let images = coco::parse(json, &by)?.images.into_iter();
            Ok::<Vec<_>, LabelError>(images.map(|image| image.group.name().unwrap_or_default().to_owned()).collect())
        };
        assert_eq!(groups(GroupBy::Video).unwrap(), ["4", "", ""]);
        assert_eq!(groups("none".into()).unwrap(), ["", "", ""]);
        assert_eq!(groups("folder".into()).unwrap(), ["a/", "a/", "a/"]);
        assert_eq!(groups("prefix".into()).unwrap(), ["a/cam2_", "a/clip.mp4-", "a/cam2_"]);
        assert!(groups("scene".into()).unwrap_err().to_string().contains("`scene`"));
        assert!(groups("take".into()).unwrap_err().to_string().contains("groups nothing"));
    }

    #[test]
    fn names_are_read_through_roboflows_marks_and_sorted_by_their_numbers() {
        let twice = "v2/cam_7_PNG_jpg-rf-0123456789abcdef_jpg.rf.Ab3dEf6hIj9kLm2nOp5q.jpg";
        assert_eq!(FrameName::new(twice).source, "v2/cam_7_PNG");
        assert_eq!(
            FrameName::new("v2/surf.20240101.jpg"),
            FrameName { source: "v2/surf.20240101", is_roboflows: false }
        );
        assert_eq!(FrameName::new("v2/photo.jpg").prefix(), "v2/photo");
        let mut names = ["b1", "a10", "a009", "a0", "a10b"];
        names.sort_by(|a, b| FrameName::new(a).natural_order(FrameName::new(b)));
        assert_eq!(names, ["a0", "a009", "a10", "a10b", "b1"]);
    }
}
