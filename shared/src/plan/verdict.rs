//! What to tell the user about a plan, or about the lack of one.

use statrs::function::beta::inv_beta_reg;

use super::decode::{Cause, Fault, WAYPOINTS};
use super::{Odds, Verdict};

/// A share of `draws` with its 90% Clopper-Pearson interval.
pub fn odds(share: f64, draws: usize) -> Odds {
    let (hits, misses) = (share * draws as f64, (1.0 - share) * draws as f64);
    let bound = |hits: f64, misses: f64| if hits > 0.0 { inv_beta_reg(hits, misses + 1.0, 0.05) } else { 0.0 };
    let [low, high] = [bound(hits, misses), 1.0 - bound(misses, hits)].map(|chance| (chance * 1e4).round() / 1e4);
    Odds { estimate: share, low, high }
}

/// Something that keeps a plan from being `go`.
#[derive(Clone, Copy, Debug)]
pub enum Doubt {
    OtherHandle,
    Kind,
    Floor,
    Stance,
    /// The part itself meets an obstacle with this share of its motion done.
    Obstructed(f64),
}

impl Doubt {
    fn sentence(self) -> String {
        match self {
            Self::OtherHandle => "This handle is far from the one that the plan was made for: check that both scenes are in one frame, or plan again.".into(),
            Self::Kind => "The picture doesn't settle whether this is a drawer or a door: give --kind.".into(),
            Self::Floor => "The floor is unknown: give the scene --camera-height or --camera-pose.".into(),
            Self::Stance => "The column would stand on floor that the camera didn't see: take a frame that shows the floor there.".into(),
            Self::Obstructed(opened) => format!("The part itself would hit an obstacle at {:.0}% open: clear its way, or give it less `travel` or `swing`.", 100.0 * opened),
        }
    }
}

/// From the best plan's odds, or why there is none. It is `go` only when nothing that the plan rests on is in doubt.
pub fn judge(
    best: Result<Odds, String>,
    min_success: f64,
    doubts: impl Iterator<Item = Doubt>,
    parked: bool,
) -> (Verdict, String) {
    let mut sentences: Vec<String> = doubts.map(Doubt::sentence).collect();
    let success = match best {
        Ok(success) => success,
        Err(why_none) => return (Verdict::Infeasible, [vec![why_none], sentences].concat().join(" ")),
    };
    let [estimate, low] = [success.estimate, success.low].map(|chance| 100.0 * chance);
    let odds = format!("The plan works for {estimate:.1}% of the estimate's likely errors (at least {low:.1}%)");
    if success.low < min_success {
        sentences.push(format!("{odds}, short of --min-success {min_success}: a closer look gives a smaller sigma."));
    }
    match (sentences.is_empty(), parked) {
        (true, true) => (Verdict::Go, format!("{odds}. Follow its joints.")),
        (true, false) => (Verdict::Go, format!("{odds}. Park there, look once more, and run --from.")),
        (false, _) => (Verdict::LookAgain, sentences.join(" ")),
    }
}

/// Why a search found nothing, from the faults of the strategies that got farthest.
pub fn nothing_found(faults: &[Fault]) -> String {
    let farthest = faults.iter().map(|fault| fault.waypoint).max();
    let last: Vec<Fault> = faults.iter().copied().filter(|fault| Some(fault.waypoint) == farthest).collect();
    // A strategy that only lacks reach says less about the scene than one that was blocked.
    let telling = |fault: &&Fault| (fault.cause != Cause::Reach, last.iter().filter(|other| other == fault).count());
    match last.iter().max_by_key(telling) {
        Some(&fault) => {
            format!("No strategy of the grid opens the part. In those that get farthest, {}.", describe(fault))
        }
        None => "There is no room for the column anywhere that the arm could reach the handle from.".into(),
    }
}

/// Why one given strategy fails.
pub fn strategy_failed(fault: Fault) -> String {
    format!("This base and seed don't open the part: {}. Plan again without --from.", describe(fault))
}

fn describe(Fault { waypoint, cause }: Fault) -> String {
    let what = match cause {
        Cause::Stance => return "the column touches an obstacle, or its height is outside 0.2 to 1.2".into(),
        Cause::Reach => "the hand can't reach the handle",
        Cause::Flip => "a joint flips and the hand leaves the handle",
        Cause::Part => "the moving part hits the robot",
        Cause::Obstacle => "the arm hits an obstacle",
        Cause::Itself => "the arm hits itself or its column",
    };
    match waypoint {
        0 => format!("{what} at the grasp"),
        _ => format!("{what} at {}% open", 100 * waypoint / (WAYPOINTS - 1)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odds_have_the_textbook_interval() {
        // scipy.stats.binomtest(1900, 2000).proportion_ci(0.9)
        assert_eq!(odds(0.95, 2000), Odds { estimate: 0.95, low: 0.9412, high: 0.9578 });
        assert_eq!(odds(1.0, 2000), Odds { estimate: 1.0, low: 0.9985, high: 1.0 });
    }
}
