//! A frame as the lift takes it: upright, and a pinhole's.

use std::borrow::Cow;

use anyhow::Result;
use glam::{DVec2, DVec3, UVec2};
use image::{RgbImage, imageops};
use leeway_shared::scene::lift::{Ground, Intrinsics, Straightening, Undistortion, Up};
use leeway_shared::scene::{DepthImage, Distortion};
use rayon::prelude::*;

use super::{CameraError, borders};
use crate::options::SceneOptions;

/// A picture with all that goes with it.
pub(crate) struct Frame<'a> {
    pub picture: Cow<'a, RgbImage>,
    pub depth: Option<Cow<'a, DepthImage>>,
    pub options: SceneOptions,
    pub ground: Ground,
    /// From the picture that the user gave to this one.
    pub straightening: Straightening,
}

impl<'a> Frame<'a> {
    /// With its calibration checked and its distortion taken out, but lying as it was taken.
    pub fn undistorted(
        picture: &'a RgbImage,
        depth: Option<&'a DepthImage>,
        given: &SceneOptions,
        ground: Ground,
    ) -> Result<Self> {
        let size = picture.dimensions().into();
        let mut options = given.with_files_read(size, depth.map(|depth| depth.size))?;
        // The checks come first, so that an error quotes the user's own numbers.
        if let Some(depth) = depth {
            let depth_lens = options.rig(size)?.depth_lens(depth.size)?;
            if options.depth_intrinsics.is_none() {
                options.depth_distortion = options.distortion;
            }
            options.depth_intrinsics = Some(depth_lens.0);
        } else if options.intrinsics.is_some() {
            options.rig(size)?.color_lens()?;
        }
        options.off_center = true;

        let option = if given.camera_info.is_some() { "camera-info" } else { "distortion" };
        let color = straightening(option, size, options.intrinsics, options.distortion)?;
        let depth_option = match (given.depth_camera_info, given.depth_distortion) {
            (Some(_), _) => "depth-camera-info",
            (_, Some(_)) => "depth-distortion",
            _ => option,
        };
        let of_depth = |depth: &DepthImage| {
            straightening(depth_option, depth.size, options.depth_intrinsics, options.depth_distortion)
        };
        let of_depth = depth.map(of_depth).transpose()?;
        let picture = color.undistortion().map_or(Cow::Borrowed(picture), |it| Cow::Owned(undistorted(picture, it)));
        let frame = Self { picture, depth: depth.map(Cow::Borrowed), options, ground, straightening: color };
        Ok(frame.with_lenses(&color, of_depth))
    }

    /// A plain photo without any bars around it.
    pub fn cropped(mut self) -> Self {
        if self.depth.is_some() || !self.straightening.changes_nothing() {
            return self;
        }
        let [columns, rows] = borders::photo_within(&self.picture);
        let size = [columns.end - columns.start, rows.end - rows.start];
        let step = self.straightening.cropped([columns.start, rows.start], size);
        if !step.changes_nothing() {
            let photo = imageops::crop_imm(&*self.picture, columns.start, rows.start, size[0], size[1]).to_image();
            self.picture = Cow::Owned(photo);
            self.straightening = step;
        }
        self.with_lenses(&step, None)
    }

    /// Turned so that this side comes to the top.
    pub fn upright(mut self, up: Up) -> Self {
        let turn = |size| Straightening::pinhole(size).turned(up);
        let color = turn(self.picture.dimensions().into());
        let of_depth = self.depth.as_ref().map(|depth| turn(depth.size));
        self.picture = upright(self.picture, up);
        self.straightening = self.straightening.turned(up);
        let turned_offset = |offset| (up.undone().rotation() * DVec3::from(offset)).into();
        self.options.color_offset = self.options.color_offset.map(turned_offset);
        if let Ground::CameraPose(pose) = &mut self.ground {
            *pose = color.pose(pose);
        }
        self.with_lenses(&color, of_depth)
    }

    /// The depth, the intrinsics and the given pixels after one step of straightening.
    fn with_lenses(mut self, color: &Straightening, of_depth: Option<Straightening>) -> Self {
        let options = &mut self.options;
        if !color.changes_nothing() {
            options.intrinsics = options.intrinsics.map(|lens| color.lens(Intrinsics(lens)).0);
            options.handle = options.handle.map(|handle| color.to_straight(handle.into()).into());
            options.corners = options.corners.map(|all| {
                let corners = color.corners([0, 2, 4, 6].map(|x| [all[x] as f32, all[x + 1] as f32]));
                std::array::from_fn(|n| corners[n / 2][n % 2].into())
            });
        }
        if let Some(step) = of_depth.filter(|step| !step.changes_nothing()) {
            options.depth_intrinsics = options.depth_intrinsics.map(|lens| step.lens(Intrinsics(lens)).0);
            self.depth = self.depth.map(|depth| Cow::Owned(step.depth(&depth)));
        }
        self
    }
}

fn straightening(
    option: &'static str,
    size: [u32; 2],
    lens: Option<[f64; 4]>,
    distortion: Option<Distortion>,
) -> Result<Straightening, CameraError> {
    Straightening::new(size, lens.map(Intrinsics).zip(distortion)).ok_or(CameraError::Folds { option })
}

/// The picture, turned so that this side comes to the top.
pub(crate) fn upright(picture: Cow<'_, RgbImage>, up: Up) -> Cow<'_, RgbImage> {
    match up {
        Up::Top => picture,
        Up::Right => Cow::Owned(imageops::rotate270(&*picture)),
        Up::Bottom => Cow::Owned(imageops::rotate180(&*picture)),
        Up::Left => Cow::Owned(imageops::rotate90(&*picture)),
    }
}

/// By bilinear interpolation.
fn undistorted(picture: &RgbImage, undistortion: &Undistortion) -> RgbImage {
    let [width, height] = undistortion.size;
    let last = UVec2::from(picture.dimensions()) - 1;
    let mut straight = RgbImage::new(width, height);
    straight.par_chunks_exact_mut(3 * width as usize).enumerate().for_each(|(y, row)| {
        for (x, rgb) in row.chunks_exact_mut(3).enumerate() {
            let place = undistortion.to_distorted(DVec2::new(x as f64, y as f64) + 0.5) - 0.5;
            let place = place.clamp(DVec2::ZERO, last.as_dvec2()).as_vec2();
            let pixel = imageops::interpolate_bilinear(picture, place.x, place.y);
            rgb.copy_from_slice(&pixel.map_or([0; 3], |pixel| pixel.0));
        }
    });
    straight
}
