//! The flags that name labelled images.

use std::path::PathBuf;

use anyhow::{Context, Result};
use leeway_engine::dataset::{Labelled, read_labels};
use leeway_engine::files::read_text;
use leeway_shared::calibrate::labels::{ClassMap, GroupBy};
use leeway_shared::core::message::{Explain, Skin};

#[derive(Debug, clap::Args)]
pub struct Data {
    /// A COCO or CVAT file, a YOLO data.yaml, or a folder of YOLO, KITTI, Pascal VOC, LabelMe or plain text files
    #[arg(long, value_name = "PATH")]
    pub labels: PathBuf,
    /// The folder that holds the images [default: with data.yaml, its val split]
    #[arg(long, value_name = "DIR")]
    pub images: Option<PathBuf>,
    /// Labels' names with the detector's, such as Pedestrian=person,Van=car,Misc=ignore; or a file of such pairs
    #[arg(long, value_name = "PAIRS")]
    class_map: Option<String>,
    /// What marks the frames of one video: folder, prefix, none, or a field of COCO's images [default: video_id, else
    /// clips are found from the boxes]
    #[arg(long, value_name = "WHAT")]
    group_by: Option<GroupBy>,
}

impl Data {
    /// Refuses a call that names no images. `or` is what else would do.
    pub fn need_images(&self, or: &str) -> Result<()> {
        if self.images.is_none() && !leeway_engine::dataset::names_its_images(&self.labels) {
            return Err(super::WrongCall(format!("give --images DIR{or}")).into());
        }
        Ok(())
    }

    pub fn read(&self) -> Result<Labelled> {
        read_labels(&self.labels, self.images.as_deref(), &self.group_by())
    }

    pub fn group_by(&self) -> GroupBy {
        self.group_by.clone().unwrap_or_default()
    }

    pub fn class_map(&self) -> Result<ClassMap> {
        Ok(match &self.class_map {
            None => ClassMap::default(),
            Some(pairs) if pairs.contains(['=', '{']) => {
                ClassMap::parse(pairs).map_err(|why| super::WrongCall(why.sentence(Skin::Command)))?
            }
            Some(path) => ClassMap::parse(
                &read_text(path.as_ref()).context("--class-map takes LABEL=CLASS,... or a file of such pairs")?,
            )?,
        })
    }
}
