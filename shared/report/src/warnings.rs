//! Words the warnings that come with a gate's answers.

use leeway_calibrate::clips::InferredGroups;
use leeway_core::message::{Explain, Message, Skin};
use leeway_gate::{Drift, GateWarning, Unjudged, Warning};

/// Any warning's code and sentence. The sentence holds none of the user's text, so it may stand in an HTTP header.
pub fn message(warning: &Warning, skin: Skin) -> Message {
    match warning {
        Warning::Gate(warning) => gate(*warning, skin),
        Warning::Unjudged(boxes) => unjudged(*boxes, skin),
        Warning::Drift(shift) => drift(*shift),
        Warning::ScoreCut(cut) => cut.message(skin),
        Warning::SuspectedCut(cut) => cut.message(skin),
    }
}

/// That the labelled images are too few for the budget.
pub fn gate(warning: GateWarning, skin: Skin) -> Message {
    match warning {
        GateWarning::KeepsAll(budget) => Message {
            code: "gate_keeps_all",
            text: format!(
                "The labelled images can't back removing any box at {}, so all are kept. {}",
                budget.setting(skin),
                if budget.value() < 1.0 {
                    "More labelled images or videos would help."
                } else {
                    "No number of them could: ask for a little less."
                }
            ),
        },
        GateWarning::UnbackedClasses { unbacked, classes, budget } => Message {
            code: "gate_unbacked_classes",
            text: format!(
                "{unbacked} of the {classes} classes can't back {} even with every box kept: the detector misses too \
                 much of them, or they have too few labels. All of their boxes are kept, with no guarantee.",
                budget.setting(skin)
            ),
        },
        GateWarning::EmptiesClasses { emptied, classes, budget } => Message {
            code: "gate_empties_classes",
            text: format!(
                "{emptied} of the {classes} classes can't back {} on their own labelled boxes, so all of their \
                 boxes are rejected.",
                budget.setting(skin)
            ),
        },
    }
}

fn unjudged(Unjudged { boxes, are_kept }: Unjudged, skin: Skin) -> Message {
    let subject = if boxes == 1 { "box is" } else { "boxes are" };
    let fate = match skin {
        _ if are_kept => "They are let through as asked, and the budget says nothing of them.".into(),
        Skin::Page => "They don't count as kept.".into(),
        Skin::Python => "They don't count as kept, unless you give keep_unjudged=True.".into(),
        _ => format!("They don't count as kept, unless you add {}.", skin.option("keep-unjudged")),
    };
    let effect =
        if matches!(skin, Skin::Python | Skin::Page) { "they have no risk" } else { "their risk and keep are null" };
    let text =
        format!("{boxes} {subject} not judged: the profile has not seen labels of their class, so {effect}. {fate}");
    Message { code: "unjudged_boxes", text }
}

fn drift(Drift { risk, expected, found }: Drift) -> Message {
    let text = format!(
        "Drift: these risks no longer look like the calibration's, so the budget's guarantee has lapsed. {:.0}% of the boxes \
         have a risk above {risk:.3}, against {:.0}% there. Calibrate on labelled images like these.",
        100.0 * found,
        100.0 * expected
    );
    Message { code: "drift", text }
}

/// That some images were taken as frames of a video, or as copies of a picture.
pub fn grouping(InferredGroups { clips, frames, augmented }: InferredGroups, skin: Skin) -> Message {
    let mut text = String::new();
    if clips > 0 {
        let unit = if clips == 1 { "video clip" } else { "video clips" };
        text += &format!(
            "Neighbouring images' boxes are alike, so {frames} images are taken as frames of {clips} {unit}. "
        );
    }
    if augmented > 0 {
        text += &format!("{augmented} images are Roboflow's copies of fewer pictures. ");
    }
    let option = skin.option("group-by");
    text += &format!("Each such group counts once in the guarantee. {option} names other groups, or none.");
    Message { code: "inferred_groups", text }
}
