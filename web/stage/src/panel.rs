//! The words on the page's controls.

use leeway_core::message::Skin;
use leeway_core::statistics::T4_AT_90;
use leeway_plan::Failure;
use leeway_plan::seq_ik::Cause;
use leeway_report::robot::staging::Trial;
use leeway_report::robot::{kind_label, note_sentences};
use leeway_scene::{Kind, KindSource, Part, Scene};

use crate::editor::{Draft, Editor};
use crate::messages::{Measure, Mode, Panel, TrialSide};
use crate::overlay::MAX_FRONTS;

/// The least and the greatest width of the stage over its height, and that of one with no photo.
const SHAPES: [f32; 2] = [0.75, 1.8];
const USUAL_SHAPE: f32 = 4.0 / 3.0;
/// How many of a trial's truths have a tick.
const TICKS: usize = 100;

/// All that follows from the scene and its corrections.
pub fn of_editor(editor: &Editor) -> Panel {
    let draft = editor.now();
    let scene = &*draft.scene;
    let chosen = draft.part_as_seen().and(draft.part()).map(|part| 1 + part.kind as usize);
    let as_seen = draft.part_as_seen().as_ref().or(draft.part()).map(kind_as_seen);
    let length = |measure| draft.length(measure).map(|metres| metres.to_string()).unwrap_or_default();
    let shape = scene.camera.map_or(USUAL_SHAPE, |camera| camera.size[0] as f32 / camera.size[1].max(1) as f32);
    Panel {
        revision: editor.revision(),
        can_plan: draft.part().is_some() && draft.unjoined.is_none(),
        shape: shape.clamp(SHAPES[0], SHAPES[1]),
        has_photo: draft.photo.is_some(),
        can_correct: scene.camera.is_some(),
        is_corrected: editor.is_corrected(),
        can_undo: editor.can_undo(),
        looks: looks(draft),
        notes: notes(scene),
        fronts: scene.parts.iter().enumerate().take(MAX_FRONTS).map(name).collect(),
        picked: draft.picked,
        shortlist: editor.shortlist.clone(),
        about: draft.part().map(about).unwrap_or_default(),
        kinds: as_seen.into_iter().chain(Kind::ALL.map(|kind| kind_label(kind).into())).collect(),
        kind: chosen.unwrap_or(0),
        lengths: scene.photo.as_ref().and(draft.part()).map(|_| Measure::ALL.map(length)),
        ..Panel::default()
    }
}

/// What can be done on the stage now.
pub fn hint(draft: &Draft, panel: &Panel, is_robot_off_photo: bool) -> &'static str {
    match panel.mode {
        _ if panel.is_adding => "Drag from one corner of the front to the opposite one",
        _ if draft.unjoined.is_some() => "Tap the front that you picked in the first look",
        _ if draft.part().is_none() => "",
        Mode::Correct if !panel.can_correct => "",
        Mode::Correct if draft.part().is_some_and(Part::is_handle_guessed) => "Now tap its handle",
        Mode::Correct => "Drag a corner, the handle or the whole front",
        Mode::Compare => "",
        Mode::Watch if panel.is_room => "Drag to turn the room",
        Mode::Watch if panel.takes_swipes => "Tap a front to open it",
        Mode::Watch if is_robot_off_photo => "The robot is outside the photo: drag to see it",
        Mode::Watch => "Tap a front to open it, or drag for 3D",
    }
}

/// Both sides, while the replay of this `round` is shown.
pub fn trial(Trial { opened, replays }: &Trial, round: usize) -> Vec<TrialSide> {
    let side = |side: usize| {
        let outcome = replays.get(round).map(|replay| {
            let (performance, failure) = &replay.sides[side];
            let outcome =
                if performance.rows.is_empty() { "it has no plan" } else { failure.map_or("it opens", cause) };
            format!("Try {}: {outcome}.", replay.number + 1)
        });
        TrialSide {
            count: format!("opens {} of {}", opened.iter().filter(|it| it[side]).count(), opened.len()),
            ticks: opened.iter().take(TICKS).map(|it| it[side]).collect(),
            outcome: outcome.unwrap_or_default(),
        }
    };
    vec![side(0), side(1)]
}

fn cause(failure: Failure) -> &'static str {
    let Failure::Motion(cause) = failure else { return "the grasp misses" };
    match cause {
        Cause::Stance => "there is no room to park",
        Cause::Reach => "the handle gets out of reach",
        Cause::Flip => "a joint flips",
        Cause::Part => "the front hits the robot",
        Cause::Obstacle => "it hits an obstacle",
        Cause::Itself => "the arm hits itself",
    }
}

fn name((index, part): (usize, &Part)) -> String {
    let unsure = if part.kind_source == KindSource::Ambiguous { "?" } else { "" };
    let short = match part.kind {
        Kind::Drawer => "drawer",
        Kind::LeftHinged | Kind::RightHinged => "door",
        Kind::BottomHinged => "oven",
        Kind::TopHinged => "flap",
    };
    format!("{} {short}{unsure}", index + 1)
}

fn kind_as_seen(part: &Part) -> String {
    let grounds = match (part.kind_source, part.kind_probabilities) {
        (KindSource::Ambiguous, Some(all)) if !part.is_handle_guessed() => {
            format!("{:.0}% likely", 100.0 * all.of(part.kind))
        }
        (KindSource::Ambiguous, _) => "a guess".into(),
        (KindSource::Given, _) => "as given".into(),
        (KindSource::Inferred, _) => "as seen".into(),
    };
    format!("{} ({grounds})", kind_label(part.kind))
}

fn about(part: &Part) -> String {
    let leeway_scene::Panel { left, right, below, above } = part.panel;
    let [width, height, handle] = [left + right, below + above, part.handle[2]].map(|metres| 100.0 * metres);
    let error = part.sigma.map_or("Its place counts as exact.".into(), |sigma| {
        let [out, right, up] = [sigma.out, sigma.right, sigma.up].map(|it| (100.0 * f64::from(T4_AT_90) * it).ceil());
        format!("That may be off by {out} cm in depth, {right} cm across and {up} cm in height.")
    });
    format!("{width:.0} by {height:.0} cm, with its handle {handle:.0} cm above the floor. {error}")
}

fn looks(draft: &Draft) -> String {
    match (&draft.unjoined, &draft.before_look) {
        (Some((scene, picked)), _) => {
            format!("Tap the front that was “{}” in the first look.", name((*picked, &scene.parts[*picked])))
        }
        (None, Some(before)) if draft.scene.is_plain_photo() && before.has_front_length() => {
            "This rests on two looks, and the length that you gave in the first sizes this photo.".into()
        }
        (None, Some(_)) => "This rests on two looks.".into(),
        (None, None) => String::new(),
    }
}

/// A plain photo's many notes come down to what the page's controls can do.
fn notes(scene: &Scene) -> String {
    match (scene.parts.is_empty(), &scene.photo) {
        (true, _) if scene.camera.is_some() => "No drawer or door was found. You can draw one on the picture.".into(),
        (true, _) => "This scene has no drawer or door.".into(),
        (false, Some(record)) if record.has_length() => "Each further length narrows the error.".into(),
        (false, Some(_)) => "Sizes are estimated from the photo. Any length that you know narrows the error.".into(),
        (false, None) if scene.is_plain_photo() => "Sizes are estimated from photos.".into(),
        (false, None) => note_sentences(scene, Skin::Page).join(" "),
    }
}
