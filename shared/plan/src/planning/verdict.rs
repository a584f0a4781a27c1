//! What to tell the user about a plan, or about the lack of one.

use leeway_scene::{Finding, Kind, Part};

use super::unseen::UnseenWay;
use super::visibility::Blind;
use super::{ErrorSource, Limit, Plan, Verdict};

/// Something that keeps a plan from being `go`.
#[derive(Clone, Copy, Debug)]
pub enum Doubt {
    Calibration(Finding),
    OtherHandle,
    Kind,
    Floor,
    Stance,
    Way(UnseenWay),
    /// A trajectory was asked for, and the arm can't follow the handle between waypoints.
    Route,
    /// A trajectory was asked for, and the hand has only this much room to come in.
    Approach(f64),
}

impl Doubt {
    fn sentence(self) -> String {
        match self {
            Self::Calibration(finding) => format!("{finding} Until then the handle's place can't be trusted."),
            Self::Way(UnseenWay { place: [x, y, z], why }) => {
                let why = match why {
                    Blind::OutOfView => "that is outside the picture. Look from farther back",
                    Blind::NoReturn => "the depth has a hole there, as a black or shiny object leaves. Clear the way, or look from another side",
                    Blind::Occluded => "something nearer hides it. Look from another side",
                };
                format!("The camera didn't see the part's own way at ({x:.2}, {y:.2}, {z:.2}): {why}.")
            }
            Self::OtherHandle => "This handle is far from the one that the plan was made for: check that both scenes are in one frame, or plan again.".into(),
            Self::Kind => "The picture doesn't settle whether this is a drawer or a door: give --kind.".into(),
            Self::Floor => "The floor is unknown: give the scene --camera-height or --camera-pose.".into(),
            Self::Stance => "The column would stand on floor that the camera didn't see: give the scene a --depth frame that shows the floor there.".into(),
            Self::Route => "There is no trajectory, since the arm would graze something or lose the handle between two waypoints: plan again without --from.".into(),
            Self::Approach(metres) => format!("The hand has room to approach from only {:.0} mm: plan again without --from.", 1e3 * metres),
        }
    }
}

/// It is `go` only when nothing that the plan rests on is in doubt.
pub fn judge(plan: &Plan, min_success: f64, limit: Option<Limit>, doubts: &[Doubt], parked: bool) -> (Verdict, String) {
    let mut sentences: Vec<String> = doubts.iter().copied().map(Doubt::sentence).collect();
    let Plan { success, blind_success, .. } = plan;
    let [estimate, low] = [success.estimate, success.low].map(|chance| (1e3 * chance + 1e-6).floor() / 10.0);
    let odds = format!("The plan works for {estimate:.1}% of the estimate's likely errors (at least {low:.1}%)");
    if success.low < min_success {
        sentences.push(format!("{odds}, short of --min-success {min_success}."));
        sentences.push(limit.map_or("No draw failed, but so few can't back so high a bar.".into(), advice));
    }
    match (sentences.is_empty(), parked) {
        (true, true) if blind_success.estimate < min_success => {
            let lands = format!("lands on the handle only {:.0}% of the time", 100.0 * blind_success.estimate);
            (
                Verdict::Go,
                format!(
                    "{odds}. Follow its joints; but with this sigma their grasp {lands}, so look closer first if you can."
                ),
            )
        }
        (true, true) => (Verdict::Go, format!("{odds}. Follow its joints.")),
        (true, false) => (Verdict::Go, format!("{odds}. Park there, look once more, and run --from.")),
        (false, _) => (Verdict::LookAgain, sentences.join(" ")),
    }
}

fn advice(Limit { error, success_without, sigma_factor }: Limit) -> String {
    let name = match error {
        ErrorSource::Out => "the handle's distance (sigma.out)",
        ErrorSource::Right => "the handle's place across the front (sigma.right)",
        ErrorSource::Up => "the handle's height (sigma.up)",
        ErrorSource::Yaw => "the front's heading (sigma.yaw)",
        ErrorSource::Radius => "the hinge's place (sigma.radius)",
        ErrorSource::Parking => "parking (--parking-sigma)",
    };
    let look = match sigma_factor {
        Some(factor) => format!("A closer look that brings sigma down to {factor} of its size would do."),
        None if error == ErrorSource::Parking => "A closer look would not do.".into(),
        None => "This plan has so little room that even a tenth of this sigma would not do.".into(),
    };
    format!(
        "The error in {name} matters most: without it the odds would be about {:.0}%. {look}",
        100.0 * success_without
    )
}

/// `can_open` is a share of `part`'s motion, which is the share `opening` of the whole.
pub fn infeasible(why: String, part: &Part, can_open: f64, opening: f64, doubts: &[Doubt], parked: bool) -> String {
    let how_far = match part.kind {
        _ if can_open == 0.0 => if parked { "Plan again without --from." } else { "It can't be opened at all." }.into(),
        Kind::Drawer => format!("It can be pulled out {:.2} m, with --opening {opening}.", can_open * part.travel),
        _ => format!(
            "It can be opened to {:.0} degrees, with --opening {opening}.",
            (can_open * part.swing).to_degrees()
        ),
    };
    let again = (parked && can_open > 0.0).then(|| "Planning again without --from may open it farther.".into());
    [why, how_far]
        .into_iter()
        .chain(again)
        .chain(doubts.iter().copied().map(Doubt::sentence))
        .collect::<Vec<_>>()
        .join(" ")
}
