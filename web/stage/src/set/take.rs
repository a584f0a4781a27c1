//! A plan's cast, and where it is at one moment.

use std::cell::OnceCell;
use std::rc::Rc;

use glam::{Affine3A, DVec3, Vec2, Vec3, Vec4};
use leeway_plan::robot::{BaseKind, Figure};
use leeway_plan::trial::WAYPOINTS;
use leeway_plan::{Failure, MapCell};
use leeway_raster::{Mesh, View};
use leeway_report::robot::staging::{Performance, StagedPlan, Trial};
use leeway_scene::Part;

use super::puppet::{Posture, Puppet, posture};
use super::{floor, front};
use crate::editor::Draft;
use crate::photo;

/// The room is first seen from this many radians beside the camera, and from no farther than this off the front's normal.
const SIDESTEP: f32 = 0.45;
const MAX_OBLIQUE: f32 = 1.1;
/// A point is in the way of a look from this far off the target, this near the line of sight, and this high.
const SIGHT_LINE: [f32; 3] = [0.6, 0.3, 1.0];
/// With no robot, the orbit turns about a point this far before the handle.
const TARGET_OUT: f64 = 0.3;

/// What there is to draw of a plan.
pub struct Cast {
    pub(super) puppet: Puppet,
    performance: Performance,
    pub(super) parking: Option<Rc<Mesh>>,
    pub(super) map: Vec<MapCell>,
    /// The map's dots, once they have been drawn.
    pub(super) odds: OnceCell<Rc<Mesh>>,
    pub trial: Option<Trial>,
}

/// One moment of a scene, with or without a plan.
pub struct Take<'a> {
    pub(super) draft: &'a Draft,
    pub(super) cast: Option<&'a Cast>,
    /// The picked part, and the share of its motion that is done.
    pub(super) part: Option<Part>,
    pub(super) opened: f32,
    pub(super) posture: Option<Posture>,
    pub(super) is_replay: bool,
    /// Whether the robot has got as far as it does, and failed there.
    pub(super) has_failed: bool,
}

impl Cast {
    /// It keeps the `earlier` one's meshes if the robot is the same.
    pub fn new(StagedPlan { figure, performance }: StagedPlan, earlier: Option<Self>) -> Self {
        let root = performance.rows.first().map(|row| Affine3A::from_cols_array(&row[0]));
        let parking = root
            .filter(|_| figure.base != BaseKind::Fixed)
            .map(|root| floor::parking(&performance.part, root, &figure.outline));
        let puppet = earlier.filter(|it| it.has_figure(&figure)).map_or_else(|| Puppet::new(figure), |it| it.puppet);
        Self { puppet, performance, parking: parking.map(Rc::new), map: Vec::new(), odds: OnceCell::new(), trial: None }
    }

    pub fn has_figure(&self, figure: &Figure) -> bool {
        self.puppet.figure == *figure
    }

    /// Whether the robot opens anything.
    pub fn moves(&self) -> bool {
        self.performance.rows.len() > 1
    }

    pub fn set_map(&mut self, cells: &[MapCell]) {
        self.map = cells.into();
        self.odds = OnceCell::new();
    }
}

impl<'a> Take<'a> {
    /// With this share of the plan's time gone, or of one side's in a `replay` of the trial. The picture can't follow a
    /// truth, so there the robot is displaced by as much the other way.
    pub fn new(
        draft: &'a Draft,
        cast: Option<&'a Cast>,
        replay: Option<&(Performance, Option<Failure>)>,
        time: f32,
    ) -> Self {
        let still = Self {
            draft,
            cast,
            part: draft.part().cloned(),
            opened: 0.0,
            posture: None,
            is_replay: false,
            has_failed: false,
        };
        let Some(cast) = cast else { return still };
        let Performance { part, rows } = replay.map_or(&cast.performance, |(performance, _)| performance);
        let estimate = cast.performance.part.closed();
        let displacement = estimate.then(part.closed().inverse()).affine().as_affine3a();
        let end = rows.len().saturating_sub(1) as f32 / (WAYPOINTS - 1) as f32;
        let opened = leeway_raster::smoothstep([0.0, 1.0], time).min(end);
        let posture = posture(rows, opened).map(|links| {
            let mut displaced = Vec::from_iter(links.iter().map(|&link| displacement * link));
            if cast.puppet.figure.base == BaseKind::Wheeled {
                displaced[0].translation.z = links[0].translation.z;
            }
            displaced
        });
        Self {
            part: Some(Part { handle: estimate.position, yaw: estimate.yaw, ..part.clone() }),
            opened,
            posture,
            is_replay: replay.is_some(),
            has_failed: replay.is_some_and(|(_, failure)| failure.is_some()) && opened >= end && time > 0.0,
            ..still
        }
    }

    /// The middle of the action.
    pub fn target(&self) -> Vec3 {
        let Some(part) = &self.part else {
            return self.draft.scene.camera.map_or(Vec3::Z, |camera| photo::view(&camera).point(Vec2::splat(0.5), 2.0));
        };
        let before = part.closed().affine().transform_point3(DVec3::X * TARGET_OUT).as_vec3();
        let middle = self.root().map_or(before, |root| root.midpoint(DVec3::from(part.handle).as_vec3()));
        middle.with_z(0.3 + 0.45 * before.z)
    }

    /// The heading from the target to the photo's camera, or else straight out of the front.
    pub fn camera_heading(&self) -> f32 {
        let of_camera =
            self.draft.scene.camera.map(|it| (it.pose().translation.as_vec3() - self.target()).truncate().to_angle());
        of_camera.or(self.part.as_ref().map(|part| part.yaw as f32)).unwrap_or(0.0)
    }

    /// One from which the grasp shows: beside the camera, on the side away from the robot, unless that is into the units.
    pub fn best_heading(&self) -> f32 {
        let heading = self.camera_heading();
        let Some(part) = &self.part else { return heading };
        let to_robot = self.root().map(|root| (root - DVec3::from(part.handle).as_vec3()).truncate());
        let normal = Vec2::from_angle(part.yaw as f32);
        let oblique = normal.angle_to(Vec2::from_angle(heading));
        let side = match to_robot {
            Some(to_robot) if oblique.abs() < SIDESTEP => to_robot.perp_dot(Vec2::from_angle(heading)).signum(),
            _ => -oblique.signum(),
        };
        let is_blocked = |side: &f32| {
            let way = Vec2::from_angle(heading + side * SIDESTEP);
            let target = self.target();
            let is_in_way = |point: &[f32; 3]| {
                let place = Vec2::from_slice(point) - target.truncate();
                way.dot(place) > SIGHT_LINE[0] && way.perp_dot(place).abs() < SIGHT_LINE[1] && point[2] > SIGHT_LINE[2]
            };
            self.draft.scene.points.iter().any(is_in_way)
        };
        let side = [side, -side].into_iter().find(|side| !is_blocked(side)).unwrap_or(0.0);
        part.yaw as f32 + (oblique + side * SIDESTEP).clamp(-MAX_OBLIQUE, MAX_OBLIQUE)
    }

    /// Tells whether the robot or the open front is between `eye` and a part's handle.
    pub fn covers(&self, eye: Vec3) -> impl Fn(&Part) -> bool + use<> {
        let balls = self.robot_balls();
        let open = self.part.as_ref().filter(|_| self.opened > 0.0);
        let face_from_scene =
            open.map(|part| (part.frame(self.opened.into()).as_affine3a() * front::face(part)).inverse());
        move |part| {
            let handle = DVec3::from(part.handle).as_vec3();
            let ray = (handle - eye).normalize();
            let is_before = |ball: &Vec4| {
                let to_ball = ball.truncate() - eye;
                to_ball.dot(ray) < eye.distance(handle) && to_ball.reject_from_normalized(ray).length() < 1.3 * ball.w
            };
            let is_behind_front = face_from_scene.is_some_and(|face_from_scene| {
                let [from, to] = [eye, handle].map(|point| face_from_scene.transform_point3(point));
                let crossing = from.lerp(to, from.z / (from.z - to.z)).truncate();
                from.z * to.z < 0.0 && crossing == crossing.clamp(Vec2::ZERO, Vec2::ONE)
            });
            is_behind_front || balls.iter().any(is_before)
        }
    }

    /// The share of the robot that this view leaves out; 0 with no robot.
    pub fn share_out_of(&self, view: &View) -> f32 {
        let balls = self.robot_balls();
        let shows = |ball: &Vec4| view.place(ball.truncate()).is_some_and(|it| (it.0 - 0.5).abs().max_element() < 0.5);
        balls.iter().filter(|ball| !shows(ball)).count() as f32 / balls.len().max(1) as f32
    }

    /// Two corners of the box that holds this view's picture, and what of the robot is before the eye.
    pub fn bounds_with(&self, view: &View) -> [Vec2; 2] {
        let disc = |ball: Vec4| view.place(ball.truncate()).map(|(place, depth)| (place, view.focal * ball.w / depth));
        let discs = self.robot_balls().into_iter().filter_map(disc);
        discs.fold([Vec2::ZERO, Vec2::ONE], |[low, high], (place, radius)| {
            [low.min(place - radius), high.max(place + radius)]
        })
    }

    pub(super) fn robot_balls(&self) -> Vec<Vec4> {
        self.cast.zip(self.posture.as_ref()).map(|(cast, posture)| cast.puppet.balls(posture)).unwrap_or_default()
    }

    fn root(&self) -> Option<Vec3> {
        Some(self.posture.as_ref()?[0].translation.into())
    }
}
