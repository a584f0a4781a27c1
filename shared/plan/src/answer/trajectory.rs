//! The ROS 2 messages in which a controller takes a plan.

use leeway_core::pose::Pose;
use serde::{Deserialize, Serialize};

/// ROS 2's `trajectory_msgs/msg/JointTrajectory`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[expect(missing_docs, reason = "the message's own fields")]
pub struct JointTrajectory {
    pub header: Header,
    pub joint_names: Vec<String>,
    pub points: Vec<Point>,
}

/// `std_msgs/msg/Header`. A stamp of zero asks a controller to start at once.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[expect(missing_docs, reason = "the message's own fields")]
pub struct Header {
    pub stamp: Duration,
    pub frame_id: String,
}

/// `trajectory_msgs/msg/JointTrajectoryPoint`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[expect(missing_docs, reason = "the message's own fields")]
pub struct Point {
    pub positions: Vec<f64>,
    pub velocities: Vec<f64>,
    pub accelerations: Vec<f64>,
    pub effort: Vec<f64>,
    pub time_from_start: Duration,
}

/// One controller's share of a trajectory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ControllerTrajectory {
    /// As the robot's files call the controller.
    pub name: String,
    /// Its own joints, at all of the trajectory's times.
    pub trajectory: JointTrajectory,
}

/// A wheeled base at one of a trajectory's points.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct BasePoint {
    /// The root link, in the scene's frame.
    pub base: Pose,
    /// In that link's own frame, as `linear.x`, `linear.y` and `angular.z` of a `geometry_msgs/msg/Twist`.
    pub velocity: [f64; 3],
    /// On the trajectory's clock.
    pub time_from_start: Duration,
}

/// `builtin_interfaces/msg/Duration`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[expect(missing_docs, reason = "the message's own fields")]
pub struct Duration {
    pub sec: i32,
    pub nanosec: u32,
}

impl From<f64> for Duration {
    /// From seconds.
    fn from(seconds: f64) -> Self {
        Self { sec: seconds as i32, nanosec: (seconds.fract() * 1e9) as u32 }
    }
}

impl Duration {
    /// In seconds.
    pub fn seconds(self) -> f64 {
        f64::from(self.sec) + 1e-9 * f64::from(self.nanosec)
    }
}
