//! An RGB-D sequence of 7-Scenes: `NAME.color.png` or `.jpg`, `NAME.depth.png` and `NAME.pose.txt` for each frame.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use glam::DAffine3;
use leeway_engine::batch::each_image;
use leeway_engine::engine::Engine;
use leeway_engine::model::cache::OutputCache;
use leeway_engine::options::SceneOptions;
use leeway_engine::progress::Progress;
use leeway_engine::{depth, files};
use leeway_shared::scene::lift::Ground;
use leeway_vision::picture;

use super::agreement::LiftedFrame;
use crate::ResearchError;

/// The data set's Kinect, whose depth isn't registered to its colour.
const SIZE: [u32; 2] = [640, 480];
const COLOR_INTRINSICS: [f64; 4] = [525.0, 525.0, 320.0, 240.0];
const DEPTH_INTRINSICS: [f64; 4] = [585.0, 585.0, 320.0, 240.0];
const COLOR_OFFSET: [f64; 3] = [0.025, 0.0, 0.0];

/// Each frame's colour and depth files, and its depth camera's pose, in the order of their names.
pub struct Sequence(Vec<([PathBuf; 2], DAffine3)>);

impl Sequence {
    /// Fails unless the folder holds two or more frames, each whole.
    pub fn find(folder: &Path) -> Result<Self> {
        let entries = std::fs::read_dir(folder)
            .map_err(|cause| ResearchError::UnreadableSequence { folder: folder.into(), cause })?;
        let stem = |entry: std::fs::DirEntry| Some(entry.file_name().to_str()?.strip_suffix(".pose.txt")?.to_owned());
        let mut stems: Vec<String> = entries.flatten().filter_map(stem).filter(|stem| !stem.starts_with('.')).collect();
        stems.sort_unstable();
        ensure!(stems.len() >= 2, ResearchError::TooFewFrames { folder: folder.into(), poses: stems.len() });
        let frame = |stem: &String| {
            let path = |ending: &str| folder.join(format!("{stem}.{ending}"));
            let present = |endings: &[&str]| {
                let found = endings.iter().map(|ending| path(ending)).find(|path| path.is_file());
                found.with_context(|| format!("{} is missing", path(endings[0]).display()))
            };
            let Ground::CameraPose(pose) = files::parsed(&path("pose.txt"), Ground::parse_pose)? else {
                bail!("{} holds no pose", path("pose.txt").display())
            };
            Ok(([present(&["color.png", "color.jpg"])?, present(&["depth.png"])?], pose))
        };
        Ok(Self(stems.iter().map(frame).collect::<Result<_>>()?))
    }

    /// What `leeway scene` makes of each frame alone, without its pose.
    pub fn lift(&self, engine: &Engine, cache: &OutputCache) -> Result<Vec<LiftedFrame>> {
        let options = SceneOptions {
            intrinsics: Some(COLOR_INTRINSICS),
            depth_intrinsics: Some(DEPTH_INTRINSICS),
            color_offset: Some(COLOR_OFFSET),
            ..SceneOptions::default()
        };
        each_image(self.0.len(), &Progress::new("frames", self.0.len() as u64), |index| {
            let ([color, depth], pose) = &self.0[index];
            let named = |path: &Path| path.display().to_string();
            let picture = picture::decode(&files::read(color)?).with_context(|| named(color))?;
            let metres = depth::decode(&files::read(depth)?, None).with_context(|| named(depth))?;
            ensure!(
                [picture.dimensions().into(), metres.size] == [SIZE; 2],
                "{} and its depth are not both 640x480, as the frames of 7-Scenes are",
                named(color)
            );
            let scene =
                engine.scene(&picture, None, Some(&metres), &options, None, cache).with_context(|| named(depth))?;
            Ok(LiftedFrame { scene, world_from_color: *pose * DAffine3::from_translation(COLOR_OFFSET.into()) })
        })
    }
}
