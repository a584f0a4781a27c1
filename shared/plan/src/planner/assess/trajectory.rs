//! A plan as a controller takes it: with the approach to the handle, close rows, and times.

use leeway_core::pose::Pose;

use crate::answer::{Duration, Header, JointTrajectory, Point};
use crate::planner::Planner;
use crate::robot::{Joints, Robot};
use crate::seq_ik::Path;
use crate::trial::{Motion, Setup, WAYPOINTS};

/// The hand comes straight in from this far out, in metres.
const APPROACH: f64 = 0.1;
/// Rows for each step between a plan's waypoints.
const FINER: usize = 4;
/// The share of each joint's greatest speed that is used between rows.
const PACE: f64 = 0.4;
/// The approach and the opening take this long at least, and the fingers have this long to close, in seconds.
const MIN_SECONDS: [f64; 2] = [1.0, 3.0];
const GRASP_SECONDS: f64 = 1.0;

/// Rows that were each solved and checked for collision.
pub(crate) struct Route {
    /// Up to the grasp.
    approach: Vec<Joints>,
    /// From the grasp on. The plan's own rows are among them.
    opening: Vec<Joints>,
}

impl Planner<'_> {
    /// `None` if the arm can't follow the handle somewhere between the waypoints.
    pub(crate) fn route(&self, base: Pose, path: &Path) -> Option<Route> {
        let rows = FINER * (WAYPOINTS - 1);
        let stop = |row: usize| {
            let from = path[row / FINER];
            let to = path[row.div_ceil(FINER)];
            let along = (row % FINER) as f32 / FINER as f32;
            let seed = std::array::from_fn(|joint| from[joint] + (to[joint] - from[joint]) * along);
            (Setup { base, seed }, Motion::over(&self.world, &self.part, [row as f64 / rows as f64; 2], 0.0))
        };
        let backing = (Setup { base, seed: path[0] }, Motion::over(&self.world, &self.part, [0.0; 2], APPROACH));
        let stops: Vec<(Setup, Motion)> = (0..=rows).map(stop).chain([backing]).collect();
        let mut outcomes =
            self.seq_ik(&stops.iter().map(|(setup, motion)| (self.start(*setup), motion)).collect::<Vec<_>>());
        let backed = outcomes.pop()?;
        let approach =
            backed.path[..backed.fault.map_or(WAYPOINTS, |fault| fault.waypoint)].iter().rev().copied().collect();
        let opening = outcomes.iter().map(|it| it.fault.is_none().then_some(it.path[0])).collect::<Option<_>>()?;
        Some(Route { approach, opening })
    }
}

impl Route {
    pub fn has_whole_approach(&self) -> bool {
        self.approach.len() == WAYPOINTS
    }

    /// In metres.
    pub fn approach_length(&self) -> f64 {
        APPROACH * self.approach.len().saturating_sub(1) as f64 / (WAYPOINTS - 1) as f64
    }

    /// The arm is at rest at the start, through the grasp, and at the end.
    pub fn timed(&self, robot: &Robot) -> JointTrajectory {
        let mut points = Vec::new();
        let mut now = 0.0;
        for (rows, least) in [&self.approach, &self.opening].into_iter().zip(MIN_SECONDS) {
            let speeds = |step: usize, seconds: f64| {
                (0..robot.joints.len()).map(move |joint| f64::from(rows[step + 1][joint] - rows[step][joint]) / seconds)
            };
            // Along the rows, 3 u^2 - 2 u^3 of the way is done at the share u of the time, which starts and stops gently.
            let steps = rows.len().saturating_sub(1);
            let share = |row: usize| 0.5 - ((1.0 - 2.0 * row as f64 / steps as f64).asin() / 3.0).sin();
            let seconds = |step: usize| {
                let paced =
                    speeds(step, 1.0).zip(&robot.joints).map(|(by, joint)| by.abs() / f64::from(joint.velocity) / PACE);
                paced.fold(least * (share(step + 1) - share(step)), f64::max)
            };
            for (row, joints) in rows.iter().enumerate() {
                let velocities = if row == 0 || row == steps {
                    vec![0.0; robot.joints.len()]
                } else {
                    // The harmonic mean of the speeds on either side keeps a controller's cubic from overshooting a row.
                    let sides = speeds(row - 1, seconds(row - 1)).zip(speeds(row, seconds(row)));
                    sides.map(|(a, b)| if a * b > 0.0 { 2.0 * a * b / (a + b) } else { 0.0 }).collect()
                };
                let time = std::time::Duration::from_secs_f64(now);
                points.push(Point {
                    positions: joints[..robot.joints.len()].iter().map(|&position| position.into()).collect(),
                    velocities,
                    accelerations: Vec::new(),
                    effort: Vec::new(),
                    time_from_start: Duration { sec: time.as_secs() as i32, nanosec: time.subsec_nanos() },
                });
                now += if row < steps { seconds(row) } else { GRASP_SECONDS };
            }
        }
        let joint_names = robot.joints.iter().map(|joint| joint.name.clone()).collect();
        JointTrajectory { header: Header::default(), joint_names, points }
    }
}
