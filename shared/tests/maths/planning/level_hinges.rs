//! Ovens and flaps, against plain trigonometry.

use std::f64::consts::FRAC_PI_2;

use glam::{DVec2, DVec3};
use leeway_shared::plan::robot::Robot;
use leeway_shared::plan::{PlanOptions, Verdict};
use leeway_shared::scene::{HandleAxis, Kind, Panel, Part, Sigma, THICKNESS};

use super::{kitchen, plan, posture, spheres, world_from_base};

const KINDS: [Kind; 2] = [Kind::BottomHinged, Kind::TopHinged];

/// A front that faces along x, seen from its side: x and z.
struct Leaf {
    hinge: DVec2,
    /// From the hinge to the free edge.
    along: DVec2,
    /// Out of the face.
    normal: DVec2,
    radius: f64,
}

impl Leaf {
    fn new(part: &Part, angle: f64) -> Self {
        let (up, radius) =
            if part.kind == Kind::BottomHinged { (1.0, part.panel.below) } else { (-1.0, part.panel.above) };
        Self {
            hinge: DVec2::new(part.handle[0] - part.standoff, part.handle[2] - up * radius),
            along: DVec2::new(angle.sin(), up * angle.cos()),
            normal: DVec2::new(angle.cos(), -up * angle.sin()),
            radius,
        }
    }

    fn handle(&self, part: &Part) -> DVec3 {
        in_space(self.hinge + self.along * self.radius + self.normal * part.standoff)
    }

    fn distance(&self, part: &Part, point: DVec3) -> f64 {
        let Panel { left, right, below, above } = part.panel;
        let offset = DVec2::new(point.x, point.z) - self.hinge;
        let local = DVec3::new(offset.dot(self.normal), point.y, offset.dot(self.along));
        local.distance(local.clamp(DVec3::new(-THICKNESS, -left, 0.0), DVec3::new(0.0, right, below + above)))
    }
}

fn in_space(side_view: DVec2) -> DVec3 {
    DVec3::new(side_view.x, 0.0, side_view.y)
}

#[test]
fn the_hand_follows_the_arc_across_the_bar_and_the_arm_clears_the_front() {
    for kind in KINDS {
        for handle_axis in [HandleAxis::Horizontal, HandleAxis::Vertical] {
            let mut planned = 0;
            for seed in 0..5 {
                let mut scene = kitchen(kind, seed);
                scene.parts[0].handle_axis = handle_axis;
                let part = &scene.parts[0];
                let Some(plan) = plan(&scene, PlanOptions::default()).plans.into_iter().next() else { continue };
                planned += 1;
                let spheres = spheres(&plan);
                let rows = plan.joints.iter().zip(spheres.chunks(spheres.len() / plan.joints.len()));
                for (waypoint, (joints, spheres)) in rows.enumerate() {
                    let leaf = Leaf::new(part, FRAC_PI_2 * waypoint as f64 / 9.0);
                    let hand = (world_from_base(&plan) * posture(joints).base_from_hand).as_daffine3();
                    let across = if handle_axis == HandleAxis::Vertical { DVec3::Y } else { in_space(leaf.along) };
                    assert!(
                        hand.transform_point3(DVec3::Z * f64::from(Robot::panda().tool_offset))
                            .distance(leaf.handle(part))
                            < 0.015
                    );
                    assert!(hand.z_axis.distance(-in_space(leaf.normal)) < 2e-3);
                    assert!(hand.y_axis.cross(across).length() < 2e-3);
                    for &(center, radius) in spheres {
                        assert!(leaf.distance(part, center.into()) > f64::from(radius) - 1e-4);
                    }
                }
            }
            assert!(planned >= 4, "{kind:?}, {handle_axis:?}: {planned} of 5");
        }
    }
}

#[test]
fn the_frame_turns_about_the_edge_that_the_radius_moves() {
    for kind in KINDS {
        let part = Part { sigma: Some(Sigma { radius: 0.02, ..Sigma::default() }), ..kitchen(kind, 0).parts.remove(0) };
        let truth = part.shifted([0.0, 0.0, 0.0, 0.0, 3.0]);
        assert!((Leaf::new(&truth, 0.0).radius - Leaf::new(&part, 0.0).radius - 0.06).abs() < 1e-12);
        for opened in [0.0, 0.3, 1.0] {
            let leaf = Leaf::new(&truth, opened * FRAC_PI_2);
            assert!(truth.frame(opened).translation.distance(leaf.handle(&truth)) < 1e-12);
            assert!(truth.frame(opened).x_axis.distance(in_space(leaf.normal)) < 1e-12);
            assert_eq!(leaf.distance(&truth, truth.solid(opened).frame.translation), 0.0);
        }
    }
}

#[test]
fn a_dishwasher_opens_until_the_hand_under_its_door_nears_the_floor() {
    let mut scene = kitchen(Kind::BottomHinged, 0);
    scene.boxes.truncate(2);
    let part = &mut scene.parts[0];
    part.handle[2] = 0.78;
    part.panel = Panel { left: 0.3, right: 0.3, below: 0.66, above: 0.06 };
    let answer = plan(&scene, PlanOptions::default());
    let can_open = answer.can_open.unwrap();
    assert!(answer.verdict == Verdict::Infeasible && (0.7..0.95).contains(&can_open), "{}", answer.reason);
    assert!(!plan(&scene, PlanOptions { opening: Some(can_open), ..PlanOptions::default() }).plans.is_empty());
}
