//! Runs setups against truths, in jobs that the host can spread over threads.

use std::ops::Range;

use fearless_simd::Level;
use leeway_core::pose::{Pose, rounded};

use crate::answer::Strategy;
use crate::host::Host;
use crate::planner::Planner;
use crate::planner::draws::Draw;
use crate::robot::simd::MAX_LANES;
use crate::seq_ik::{Cause, Checks, Fault, Outcome, Path, solve_with};
use crate::trial::{Motion, Setup, Start};

/// The fewest trials that are worth a job, and the most. Large jobs keep more lanes filled as trials fail.
const JOB: [usize; 2] = [MAX_LANES, 256];

impl Planner<'_> {
    /// A printed strategy's setup.
    pub(crate) fn setup(&self, strategy: &Strategy) -> Setup {
        Setup { base: strategy.base, seed: self.robot.with_arm(strategy.seed.iter().map(|&position| position as f32)) }
    }

    /// A setup as it is printed.
    pub(crate) fn strategy(&self, Setup { mut base, seed }: Setup) -> Strategy {
        if self.robot.mount.parks() {
            (base.position, base.yaw) = (base.position.map(rounded), rounded(base.yaw));
        }
        let seed = seed[self.robot.arm()].iter().map(|&at| rounded(at.into())).collect();
        Strategy { base, seed, gait: self.robot.gait }
    }

    /// Where the base stands at each waypoint, as it is printed; `None` if it stays parked.
    pub(crate) fn bases(&self, parked: Pose, path: &Path) -> Option<Vec<Pose>> {
        let bases = path.iter().map(|joints| self.robot.base_at(parked, joints));
        let tidy = |base: Pose| Pose { position: base.position.map(rounded), yaw: rounded(base.yaw) };
        (!self.robot.gait.is_parked()).then(|| bases.map(tidy).collect())
    }

    pub(crate) fn start(&self, setup: Setup) -> Start {
        Start::new(&self.world, setup)
    }

    pub(crate) fn fits(&self, start: &Start) -> bool {
        let mut top = glam::Vec3::from(start.top);
        // A start that stands for a photo's error of height is really on the floor.
        if self.is_plain_photo {
            let [lowest, highest] = self.robot.mount.heights();
            top.z = top.z.clamp(lowest as f32, highest as f32);
        }
        self.world.base_fits(self.robot, top, start.heading)
    }

    pub(crate) fn seq_ik(&self, trials: &[(Start, &Motion)]) -> Vec<Outcome> {
        self.seq_ik_with(trials, Checks::All)
    }

    pub(crate) fn seq_ik_with(&self, trials: &[(Start, &Motion)], checks: Checks) -> Vec<Outcome> {
        solve_with(Level::new(), self.robot, &self.world, trials, checks)
    }

    /// One start for one motion, with its base's room checked.
    pub(crate) fn outcome(&self, start: Start, motion: &Motion) -> Outcome {
        let outcome = self.seq_ik(&[(start, motion)])[0];
        let no_room = (!self.fits(&start)).then_some(Fault { waypoint: 0, cause: Cause::Stance });
        Outcome { fault: no_room.or(outcome.fault), ..outcome }
    }

    /// Whether each setup opens each draw, setup by setup.
    pub(crate) fn opened(&self, host: &impl Host, setups: &[Setup], draws: &[Draw]) -> Vec<bool> {
        self.opened_with(host, setups, draws, Checks::All)
    }

    pub(crate) fn opened_with(&self, host: &impl Host, setups: &[Setup], draws: &[Draw], checks: Checks) -> Vec<bool> {
        let starts: Vec<Start> = setups.iter().map(|&setup| self.start(setup)).collect();
        in_jobs(host, starts.len() * draws.len(), |numbers| {
            let mut motions_tried = Vec::new();
            let mut trials = Vec::new();
            for number in numbers {
                let start = starts[number / draws.len()];
                let draw = &draws[number % draws.len()];
                let start = draw.displacement.map_or(start, |by| start.displaced(by));
                let can_try = draw.stop.is_none() && (draw.displacement.is_none() || self.fits(&start));
                motions_tried.push(if can_try { draw.motions().count() } else { 0 });
                trials.extend(draw.motions().filter(|_| can_try).map(|motion| (start, motion)));
            }
            let mut good = self.seq_ik_with(&trials, checks).into_iter().map(|outcome| outcome.fault.is_none());
            let all_good = |count: usize| count > 0 && good.by_ref().take(count).filter(|&good| good).count() == count;
            motions_tried.into_iter().map(all_good).collect()
        })
    }

    /// The weighted share of `draws` that each setup opens.
    pub(crate) fn shares(&self, host: &impl Host, setups: &[Setup], draws: &[Draw]) -> Vec<f64> {
        self.opened(host, setups, draws).chunks(draws.len()).map(|opened| share(opened, draws)).collect()
    }
}

/// The weighted share of these draws that were opened.
pub(crate) fn share(opened: &[bool], draws: &[Draw]) -> f64 {
    let won = opened.iter().zip(draws).map(|(&opened, draw)| f64::from(opened) * draw.weight);
    won.sum::<f64>() / weight(draws)
}

/// How many plain draws these stand for.
pub(crate) fn weight(draws: &[Draw]) -> f64 {
    draws.iter().map(|draw| draw.weight).sum()
}

/// What `job` gives for each run of the numbers under `total`, joined.
pub(crate) fn in_jobs<T: Send>(host: &impl Host, total: usize, job: impl Fn(Range<usize>) -> Vec<T> + Sync) -> Vec<T> {
    let runs = runs(total, host.threads());
    let jobs = host.run("trials", runs.len(), |number| job(runs[number].clone()));
    let mut joined = Vec::with_capacity(total);
    joined.extend(jobs.into_iter().flatten());
    joined
}

/// With several threads the runs shrink towards the end, so that all threads finish together.
fn runs(total: usize, threads: usize) -> Vec<Range<usize>> {
    let run_from = |start: usize| {
        let share = if threads > 1 { (total - start) / threads } else { total };
        (start < total).then(|| start..total.min(start + share.next_multiple_of(MAX_LANES).clamp(JOB[0], JOB[1])))
    };
    std::iter::successors(run_from(0), |last| run_from(last.end)).collect()
}
