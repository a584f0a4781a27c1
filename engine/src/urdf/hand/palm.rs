//! The last body of an arm, and where on it a tool point goes.

use glam::{Affine3A, Mat3, Vec3};

use super::pinch::Pinch;
use crate::urdf::shapes::{Shapes, corners, points};
use crate::urdf::tree::Tree;

/// The tool point lies this far short of the fingertips, in metres, unless the file marks one.
pub const FINGERTIP: f32 = 0.009;
/// A frame marks the tool point if it lies between the fingers, and so far short of their tips.
const MARKED_FINGERTIP: std::ops::Range<f32> = 0.005..0.035;
/// The tool point lies no deeper than this, so that the hand clears the front behind a handle.
const MAX_FINGERTIP: f32 = 0.019;

/// Everything is in the frame of the body's first link, at the wrist.
pub struct Palm<'a> {
    pub tree: &'a Tree<'a>,
    pub shapes: &'a Shapes,
    /// That link.
    pub body: usize,
    /// The frames of the links below it, with their joints at neutral.
    pub frames: Vec<Affine3A>,
    /// The tool's frame, if the user gave one.
    pub given: Option<Affine3A>,
}

impl Palm<'_> {
    /// Points all over these links.
    pub fn points(&self, nodes: impl IntoIterator<Item = usize>) -> Vec<Vec3> {
        points(&self.shapes.placed(nodes, &self.frames))
    }

    /// Points all over what is fixed to it. A link that encloses the `tool` point is a keep-out zone, and no solid.
    pub fn solid_points(&self, tool: Vec3) -> Vec<Vec3> {
        let is_solid = |&node: &usize| !self.shapes.placed([node], &self.frames).iter().any(|it| it.contains(tool));
        self.points(self.tree.rigid_with(self.body).filter(is_solid))
    }

    /// The greatest z of what is fixed to it, in the frame with these axes.
    pub fn foremost(&self, axes: Mat3) -> f32 {
        let shapes = self.shapes.placed(self.tree.rigid_with(self.body), &self.frames);
        corners(&shapes).map(|corner| corner.dot(axes.z_axis)).fold(f32::MIN, f32::max)
    }

    /// The tool point in the frame with these axes. The shorter jaw reaches z = `end`, and some of the hand reaches
    /// `foremost`. It lies deeper for fingers that `retreat` as they open.
    pub fn tool_point(&self, axes: Mat3, pinch: &Pinch, [end, foremost]: [f32; 2], retreat: f32) -> Vec3 {
        let origin = |frame: Affine3A| axes.transpose() * Vec3::from(frame.translation);
        let bare = self.tree.rigid_with(self.body).filter(|&node| !self.shapes.any(self.tree.below(node)));
        let mut marks = bare.map(|node| origin(self.frames[node]));
        let mark = marks.find(|&mark| pinch.holds(mark) && MARKED_FINGERTIP.contains(&(end - mark.z)));
        let z = mark
            .map_or(end - FINGERTIP - retreat, |mark| mark.z)
            .max((foremost - MAX_FINGERTIP).min(end - MARKED_FINGERTIP.start));
        self.given.map_or_else(|| pinch.middle(z), origin)
    }

    /// The direction of the link's axis that is nearest to `direction` if it is within `angle`, and otherwise itself.
    pub fn snapped(&self, direction: Vec3, link: usize, angle: f32) -> Vec3 {
        let axes = Vec3::AXES.map(|axis| self.frames[link].transform_vector3(axis));
        let signed = axes.into_iter().flat_map(|axis| [axis, -axis]);
        let nearest = signed.max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)));
        nearest
            .filter(|axis| axis.dot(direction) > angle.cos() * direction.length())
            .unwrap_or(direction.normalize_or_zero())
    }
}

/// The axes with this z, and with y as near to this one as it can be.
pub fn axes(z: Vec3, y: Vec3) -> Option<Mat3> {
    let z = z.try_normalize()?;
    let x = Some(y.cross(z)).filter(|x| x.length() > 0.5 * y.length())?.normalize();
    Some(Mat3::from_cols(x, z.cross(x), z))
}

/// The points in the frame with these axes.
pub fn along(axes: Mat3, points: &[Vec3]) -> Vec<Vec3> {
    let inverse = axes.transpose();
    points.iter().map(|&point| inverse * point).collect()
}

/// Zero if there are none.
pub fn mean(points: impl IntoIterator<Item = Vec3>) -> Vec3 {
    let (sum, count) = points.into_iter().fold((Vec3::ZERO, 0_f32), |(sum, count), point| (sum + point, count + 1.0));
    sum / count.max(1.0)
}
