//! The flags that say how to plan.

use clap::Args;
use leeway_shared::plan::{Method, PlanOptions};
use leeway_shared::scene::Kind;

use super::{named, numbers};

/// How to plan.
#[derive(Clone, Debug, Args)]
pub struct PlanFlags {
    /// Which of the scene's parts, from 0 [default: the scene's picked one, else 0; with --from, the one nearest that
    /// plan's]
    #[arg(long, value_name = "N")]
    part: Option<usize>,
    /// robust searches the whole grid against the full error; uap re-ranks the top 100 on Gaussian samples; mpao trusts
    /// the estimate [default: robust, or uap with --lambda]
    #[arg(long, value_parser = named::<Method>)]
    method: Option<Method>,
    /// Scales the deviation that uap samples [default: the one fitted for the kind]
    #[arg(long, value_name = "X")]
    lambda: Option<f64>,
    /// Replaces the part's kind: drawer, left_hinged, right_hinged, bottom_hinged or top_hinged
    #[arg(long, value_parser = named::<Kind>)]
    kind: Option<Kind>,
    /// Opens only this share of the part's travel or swing [default: 1, or with --from that plan's]
    #[arg(long, value_name = "SHARE")]
    opening: Option<f64>,
    /// The deviation of where the robot parks, along each axis of the floor
    #[arg(long, value_name = "METRES", default_value_t = 0.0)]
    parking_sigma: f64,
    /// The deviation of its heading
    #[arg(long, value_name = "RADIANS", default_value_t = 0.0)]
    parking_yaw_sigma: f64,
    /// The least lower bound on `opens` for `go`
    #[arg(long, value_name = "CHANCE", default_value_t = PlanOptions::default().min_success)]
    min_success: f64,
    /// Also list every strategy that was ranked
    #[arg(long)]
    strategies: bool,
    /// Also give the best plan as a ROS 2 JointTrajectory, with the approach to the handle
    #[arg(long)]
    trajectory: bool,
    /// The arm's posture now; the trajectory begins there, and its way to the handle is planned
    #[arg(long, value_name = "J1,J2,...", allow_hyphen_values = true, value_parser = posture)]
    start: Option<Posture>,
    /// The trajectory goes on to let go of the handle and back away
    #[arg(long)]
    release: bool,
    /// With --from, where the base really stands [default: as that plan has it]
    #[arg(long, value_name = "X,Y,Z,YAW", allow_hyphen_values = true, value_parser = numbers::<4>)]
    parked: Option<[f64; 4]>,
}

/// A position for each joint. clap would take a bare `Vec` for a flag that repeats.
#[derive(Clone, Debug)]
struct Posture(Vec<f64>);

fn posture(text: &str) -> Result<Posture, &'static str> {
    let positions = text.split(',').map(|it| it.trim().parse().ok().filter(|number: &f64| number.is_finite()));
    positions.collect::<Option<_>>().map(Posture).ok_or("it takes a number for each joint, with commas between")
}

impl PlanFlags {
    /// With the seed of the samples.
    pub fn options(self, seed: u64) -> PlanOptions {
        PlanOptions {
            part: self.part,
            method: self.method,
            lambda: self.lambda,
            kind: self.kind,
            opening: self.opening,
            min_success: self.min_success,
            parking_sigma: self.parking_sigma,
            parking_yaw_sigma: self.parking_yaw_sigma,
            strategies: self.strategies,
            trajectory: self.trajectory,
            start: self.start.map(|posture| posture.0),
            release: self.release,
            parked: self.parked,
            seed,
        }
    }
}
