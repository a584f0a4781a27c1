//! Where a hand holds things, when the user doesn't say.

use glam::{Affine3A, Mat3, Vec3};

/// The tool point lies this far short of the fingertips.
const FINGERTIP: f32 = 0.009;

/// A joint of the hand, in the last body's frame.
pub struct Finger {
    pub place: Vec3,
    pub axis: Vec3,
    pub slides: bool,
}

/// The tool's frame in the tip link. Its z is the link's axis that points to the fingers, or with none, away from the
/// wrist. Its y is their travel. `shape` is the last body's corners and balls.
pub fn guess(
    last_from_tip: Affine3A,
    fingers: &[Finger],
    shape: impl Iterator<Item = (Vec3, f32)>,
    is_grasp_point: bool,
) -> Affine3A {
    let tip_from_last = last_from_tip.inverse();
    let outward = match fingers {
        [] if is_grasp_point => Vec3::ZERO,
        [] => last_from_tip.translation.into(),
        _ => fingers.iter().map(|finger| finger.place).sum(),
    };
    let towards = tip_from_last.transform_vector3(outward);
    let axis = towards.abs().max_position();
    let z = if towards.length() > 0.01 { Vec3::AXES[axis] * towards[axis].signum() } else { Vec3::Z };
    let travel = |finger: &Finger| {
        let axis = tip_from_last.transform_vector3(finger.axis);
        Some(if finger.slides { axis.reject_from_normalized(z) } else { z.cross(axis) }).filter(|it| it.length() > 0.5)
    };
    let y = fingers.iter().find_map(travel).map_or(if z.y == 0.0 { Vec3::Y } else { Vec3::Z }, Vec3::normalize);
    let fingertips =
        shape.map(|(point, radius)| tip_from_last.transform_point3(point).dot(z) + radius).fold(0.0, f32::max);
    let out = if is_grasp_point { 0.0 } else { (fingertips - FINGERTIP).max(0.0) };
    Affine3A::from_mat3_translation(Mat3::from_cols(y.cross(z), y, z), z * out)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hand_that_points_along_x_and_whose_fingers_turn_about_y_grips_along_z() {
        let fingers = [-0.02, 0.02].map(|z| Finger { place: Vec3::new(0.06, 0.0, z), axis: Vec3::Y, slides: false });
        let shape = [(Vec3::new(0.15, 0.0, 0.03), 0.0), (Vec3::new(0.0, 0.0, 0.2), 0.0)];
        let tool = guess(Affine3A::IDENTITY, &fingers, shape.into_iter(), false);
        assert!(Vec3::from(tool.translation).abs_diff_eq(Vec3::X * 0.141, 1e-6));
        assert_eq!([tool.z_axis.x, tool.y_axis.z.abs(), tool.matrix3.determinant()], [1.0; 3]);
        let flange = guess(Affine3A::from_translation(Vec3::X * 0.08), &[], std::iter::empty(), false);
        assert_eq!(flange.z_axis.x, 1.0);
    }
}
