//! Which images are frames of one video, and so must never straddle a split.

use super::{LabelError, Labels};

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

/// What `--group-by` names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum GroupBy {
    /// The `video_id` of COCO's images, where they have one.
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

impl GroupBy {
    /// The field that a COCO file's reader takes groups from.
    pub(super) fn field(&self) -> Option<&str> {
        match self {
            Self::Video => Some("video_id"),
            Self::Field(name) => Some(name),
            _ => None,
        }
    }

    /// Gives each image its group.
    pub fn apply(&self, labels: &mut Labels) -> Result<(), LabelError> {
        for image in &mut labels.images {
            let (folder, name) = image.file.split_at(image.file.rfind('/').map_or(0, |slash| slash + 1));
            let stem = super::stem(name);
            let before_number = stem
                .rfind(|letter: char| letter.is_ascii_digit())
                .map_or(stem, |last| stem[..last].trim_end_matches(|letter: char| letter.is_ascii_digit()));
            match self {
                Self::Folder | Self::Prefix if name.is_empty() => {
                    return Err(LabelError(format!("image {} has no file_name to group it by", image.name())));
                }
                Self::Folder => image.group = Group::Named(folder.into()),
                Self::Prefix => image.group = Group::Named(format!("{folder}{before_number}")),
                Self::Nothing => image.group = Group::Alone,
                _ => {}
            }
        }
        match self {
            Self::Field(name) if labels.images.iter().all(|image| image.group.name().is_none()) => {
                Err(LabelError(format!(
                    "no image has the field `{name}`; --group-by takes folder, prefix, none or a field of COCO's images"
                )))
            }
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::labels::coco;

    #[test]
    fn groups_come_from_a_field_the_folder_or_the_prefix() {
        let json = r#"{"annotations": [], "categories": [], "images": [
            {"id": 1, "file_name": "a/cam2_0017.jpg", "video_id": 4}, {"id": 2, "file_name": "a\\clip.mp4-3_jpg.png"}]}"#;
        let groups = |by: GroupBy| {
            coco::parse(json, &by).map(|labels| {
                labels
                    .images
                    .into_iter()
                    .map(|image| image.group.name().unwrap_or_default().to_owned())
                    .collect::<Vec<_>>()
            })
        };
        assert_eq!(groups(GroupBy::Video).unwrap(), ["4", ""]);
        assert_eq!(groups("none".into()).unwrap(), ["", ""]);
        assert_eq!(groups("folder".into()).unwrap(), ["a/", "a/"]);
        assert_eq!(groups("prefix".into()).unwrap(), ["a/cam2_", "a/clip.mp4-"]);
        assert!(groups("scene".into()).unwrap_err().0.contains("`scene`"));
    }
}
