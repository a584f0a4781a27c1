//! The flags that say how to plan.

use clap::Args;
use leeway_shared::plan::{Method, PlanOptions};
use leeway_shared::scene::Kind;

use super::named;

/// How to plan.
#[derive(Clone, Copy, Debug, Args)]
pub struct PlanFlags {
    /// Which of the scene's parts, from 0 [default: 0, or with --from the one nearest that plan's]
    #[arg(long, value_name = "N")]
    part: Option<usize>,
    /// robust searches the whole grid against the full error; uap re-ranks the top 100 on Gaussian samples; mpao trusts
    /// the estimate [default: robust, or uap with --lambda]
    #[arg(long, value_parser = named::<Method>)]
    method: Option<Method>,
    /// Scales the deviation that uap samples [default: the one fitted for the kind]
    #[arg(long, value_name = "X")]
    lambda: Option<f64>,
    /// Replaces the part's kind: drawer, left_hinged or right_hinged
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
    /// The least lower bound on success for `go`
    #[arg(long, value_name = "CHANCE", default_value_t = PlanOptions::default().min_success)]
    min_success: f64,
    /// Also list every strategy that was ranked
    #[arg(long)]
    strategies: bool,
    /// Also give the best plan as a ROS 2 JointTrajectory, with the approach to the handle
    #[arg(long)]
    trajectory: bool,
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
            seed,
        }
    }
}
