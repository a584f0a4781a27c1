//! The two pinhole cameras of an RGB-D sensor, and the points that they saw.

use glam::{DAffine3, DMat4, DVec2, DVec3};

use crate::{Camera, DepthImage, IntrinsicsFault, SceneError};

/// Larger depth images are thinned to about this many pixels.
const WORKING_PIXELS: f64 = 640.0 * 480.0;
/// Farther readings are too coarse to use, and out of any arm's reach.
pub(super) const MAX_DEPTH: f64 = 8.0;
/// No depth camera works nearer than this, so a median below it is in another unit.
const MIN_MEDIAN_DEPTH: f32 = 0.07;
/// How far a principal point may lie from the middle, in shares of the width and the height.
pub(super) const MAX_OFFSET: DVec2 = DVec2::splat(0.06);
/// A depth camera's may lie lower: the Azure Kinect's narrow view has it near row 330 of 576.
const MAX_DEPTH_OFFSET: DVec2 = DVec2::new(0.06, 0.11);
const MAX_DIAGONAL_OFFSET: f64 = 0.04;

/// `[fx, fy, cx, cy]` in pixels, where the middle of the first pixel is at 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Intrinsics(pub [f64; 4]);

impl Intrinsics {
    /// The point at depth 1 behind a place in the image, which is measured from the image's corner, as boxes are.
    pub(super) fn ray(self, place: DVec2) -> DVec3 {
        let [fx, fy, cx, cy] = self.0;
        DVec3::new((place.x - 0.5 - cx) / fx, (place.y - 0.5 - cy) / fy, 1.0)
    }

    pub(super) fn project(self, point: DVec3) -> DVec2 {
        let [fx, fy, cx, cy] = self.0;
        DVec2::new(point.x / point.z * fx + cx + 0.5, point.y / point.z * fy + cy + 0.5)
    }

    /// Refuses those of an image of another size. The principal point lies near the middle, within `max_offset` of the
    /// width and the height, unless the user says that it doesn't and this is `None`.
    pub(super) fn check(
        self,
        option: &'static str,
        size: [u32; 2],
        max_offset: Option<DVec2>,
    ) -> Result<Self, SceneError> {
        let [fx, fy, cx, cy] = self.0;
        let sides = glam::UVec2::from(size).as_dvec2();
        let center = DVec2::new(cx, cy);
        let refuse = |fault| Err(SceneError::WrongIntrinsics { option, intrinsics: self.0, size, fault });
        let focal = DVec2::new(fx, fy) / sides;
        let offset = (center + 0.5) / sides - 0.5;
        // Another resolution moves it the same way along both axes.
        let is_rescaled = offset.x * offset.y > 0.0 && offset.abs().min_element() > MAX_DIAGONAL_OFFSET;
        let is_off_center = max_offset.is_some_and(|max| offset.abs().cmpgt(max).any() || is_rescaled);
        let off_middle = |point: DVec2| point.distance(sides / 2.0);
        if is_off_center && off_middle(center) > 0.05 * sides.max_element() + 3.0 * off_middle(DVec2::new(cy, cx)) {
            refuse(IntrinsicsFault::Rotated)
        } else if !focal.to_array().iter().all(|focal| (0.15..20.0).contains(focal)) || offset.length() > 10.0 {
            refuse(IntrinsicsFault::Implausible)
        } else if is_off_center {
            refuse(IntrinsicsFault::OffCenter)
        } else {
            Ok(self)
        }
    }
}

/// A sensor's calibration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rig {
    /// The colour image's width and height.
    pub color_size: [u32; 2],
    /// The colour camera's.
    pub color: Intrinsics,
    /// The depth camera's; `None` if the depth image shows the colour image's view, at any size.
    pub depth: Option<Intrinsics>,
    /// The colour camera's place in the depth camera's frame.
    pub color_offset: [f64; 3],
    /// Whether a principal point may lie far from its image's middle, as in a crop.
    pub off_center: bool,
}

impl Rig {
    /// The colour camera's intrinsics, if they can be those of its image.
    pub fn color_lens(&self) -> Result<Intrinsics, SceneError> {
        self.color.check("intrinsics", self.color_size, (!self.off_center).then_some(MAX_OFFSET))
    }

    /// Those of a depth image of this size, if it can go with the colour image.
    pub fn depth_lens(&self, size: [u32; 2]) -> Result<Intrinsics, SceneError> {
        let Intrinsics(color) = self.color_lens()?;
        let scale = [0, 1].map(|axis| f64::from(size[axis]) / f64::from(self.color_size[axis]));
        let slant = |[width, height]: [u32; 2]| width.cmp(&height) as i8;
        if slant(size) * slant(self.color_size) < 0 {
            return Err(SceneError::DepthOnItsSide);
        }
        match self.depth {
            Some(own) => own.check("depth-intrinsics", size, (!self.off_center).then_some(MAX_DEPTH_OFFSET)),
            None if (scale[0] / scale[1] - 1.0).abs() > 0.02 => {
                Err(SceneError::DifferentViews { depth: size, color: self.color_size })
            }
            None => Ok(Intrinsics(std::array::from_fn(|n| {
                if n < 2 { color[n] * scale[n] } else { (color[n] + 0.5) * scale[n - 2] - 0.5 }
            }))),
        }
    }
}

/// What the sensor saw, in the depth camera's frame.
pub(super) struct DepthView {
    pub columns: usize,
    /// Row by row.
    pub grid: Vec<Option<DVec3>>,
    /// Every reading, with the strays and those too far to use, which still show that the space before them is empty.
    pub readings: Vec<DVec3>,
    /// How many pixels of the colour image one reading covers.
    pub pixels_per_reading: f64,
    pub color_size: [u32; 2],
    pub color_origin: DVec3,
    pub color: Intrinsics,
}

impl DepthView {
    pub fn new(depth: &DepthImage, rig: &Rig) -> Result<Self, SceneError> {
        let color = rig.color_lens()?;
        let intrinsics = rig.depth_lens(depth.size)?;
        if DVec3::from(rig.color_offset).length() > 0.5 {
            return Err(SceneError::ColorOffsetTooLarge);
        }
        check_units(depth)?;
        let [width, height] = depth.size.map(|side| side as usize);
        let stride = (((width * height) as f64 / WORKING_PIXELS).sqrt().round() as usize).max(1);
        let point = |x: usize, y: usize| {
            let z = f64::from(depth.metres[y * width + x]);
            (z > 0.05 && z.is_finite()).then(|| intrinsics.ray(DVec2::new(x as f64, y as f64) + 0.5) * z)
        };
        let mut grid: Vec<Option<DVec3>> =
            (0..height).step_by(stride).flat_map(|y| (0..width).step_by(stride).map(move |x| point(x, y))).collect();
        let columns = width.div_ceil(stride);
        let readings = grid.iter().flatten().copied().collect();
        grid.iter_mut().for_each(|point| *point = point.filter(|point| point.z < MAX_DEPTH));
        Ok(Self {
            columns,
            grid: without_flying_pixels(grid, columns),
            readings,
            pixels_per_reading: (stride * stride) as f64 * color.0[0] * color.0[1]
                / (intrinsics.0[0] * intrinsics.0[1]),
            color_size: rig.color_size,
            color_origin: rig.color_offset.into(),
            color,
        })
    }

    pub fn points(&self) -> impl Iterator<Item = DVec3> {
        self.grid.iter().flatten().copied()
    }

    /// Where the colour image shows a point.
    pub fn pixel(&self, point: DVec3) -> DVec2 {
        self.color.project(point - self.color_origin)
    }

    /// The direction from the colour camera through a place in its image.
    pub fn ray(&self, pixel: DVec2) -> DVec3 {
        self.color.ray(pixel)
    }

    /// From the colour camera to the world, given the depth camera's pose.
    pub fn color_pose(&self, world_from_camera: &DAffine3) -> DAffine3 {
        *world_from_camera * DAffine3::from_translation(self.color_origin)
    }

    pub fn color_camera(&self, world_from_camera: &DAffine3) -> Camera {
        camera(self.color_size, self.color, &self.color_pose(world_from_camera))
    }
}

/// The camera as a scene stores it.
pub(super) fn camera(size: [u32; 2], lens: Intrinsics, world_from_camera: &DAffine3) -> Camera {
    let rows = DMat4::from(*world_from_camera).transpose().to_cols_array_2d();
    Camera {
        size,
        intrinsics: lens.0,
        distortion: None,
        world_from_camera: rows.map(|row| row.map(leeway_core::pose::rounded)),
    }
}

/// The deviation of a reading at this depth, as of a structured-light or stereo sensor (Khoshelham and Elberink, 2012).
pub(crate) fn depth_noise(z: f64) -> f64 {
    0.002 + 0.0015 * z * z
}

fn check_units(depth: &DepthImage) -> Result<(), SceneError> {
    let known = depth.metres.iter().copied().filter(|z| z.is_finite() && *z > 0.0).collect();
    match leeway_core::statistics::quantile(known, 0.5) {
        None => Err(SceneError::EmptyDepth),
        Some(median) if (MIN_MEDIAN_DEPTH..MAX_DEPTH as f32).contains(&median) => Ok(()),
        Some(median) => Err(SceneError::DepthOutOfRange { median }),
    }
}

/// Drops the readings that float between a near and a far surface: those that fewer than three neighbours agree with.
fn without_flying_pixels(grid: Vec<Option<DVec3>>, columns: usize) -> Vec<Option<DVec3>> {
    let supported = |index: usize, point: &DVec3| {
        let around = [1, columns - 1, columns, columns + 1]
            .into_iter()
            .flat_map(|step| [index.wrapping_sub(step), index + step]);
        around.filter_map(|other| *grid.get(other)?).filter(|other| other.distance(*point) < 0.025 * point.z).count()
            >= 3
    };
    grid.iter().enumerate().map(|(index, point)| point.filter(|point| supported(index, point))).collect()
}

/// A measurement as a scene stores it: to a tenth of a millimetre or milliradian.
pub(super) fn rounded(number: f64) -> f64 {
    (number * 1e4).round() / 1e4
}
