//! Shows the stage's [`Panel`] on the controls.

use leeway_stage::{Mode, Panel};
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use crate::dom::{self, Page, add, set};

pub const MODE_BUTTONS: [(&str, Mode); 3] =
    [("mode-watch", Mode::Watch), ("mode-correct", Mode::Correct), ("mode-compare", Mode::Compare)];
/// In the order of `Measure::ALL`.
pub const LENGTH_FIELDS: [&str; 4] = ["front-width", "front-height", "worktop-height", "eye-height"];

/// `old` is what they show now.
pub fn show(page: &Page, old: &Panel, new: &Panel) {
    let is_compared = !new.trial.is_empty();
    let has_front = !new.fronts.is_empty();
    // With nothing else to say, the verdict's place says why.
    let is_bare = !has_front && new.looks.is_empty();
    for (id, is_shown) in [
        ("no-front", is_bare),
        ("notes", !is_bare),
        ("watch-tools", new.mode == Mode::Watch),
        ("correct-tools", new.mode == Mode::Correct),
        ("compare-tools", new.mode == Mode::Compare),
        ("duel", is_compared),
        ("no-duel", !is_compared),
        ("legend", new.mode == Mode::Watch && has_front),
        ("player", new.mode != Mode::Correct && has_front),
        ("views", new.has_photo),
        ("add-part", new.can_correct),
        ("part-options", has_front),
        ("remove-part", has_front),
        ("look-note", !new.looks.is_empty()),
        ("lengths", new.lengths.is_some()),
    ] {
        page.show(id, is_shown);
    }
    let pressed = [("show-photo", !new.is_room), ("show-room", new.is_room), ("add-part", new.is_adding)];
    for (id, is_pressed) in pressed.into_iter().chain(MODE_BUTTONS.map(|(id, mode)| (id, mode == new.mode))) {
        set(&page.get(id), "aria-pressed", is_pressed);
    }
    set(&page.get("undo"), "aria-disabled", !new.can_undo);
    let frame = page.get("stage-frame");
    set(
        &frame,
        "data-mode",
        if new.is_adding {
            "add"
        } else if new.mode == Mode::Correct {
            "correct"
        } else {
            "watch"
        },
    );
    dom::flag(&frame, "data-swipes", new.takes_swipes);
    drop(
        page.get("scene-result").unchecked_ref::<HtmlElement>().style().set_property("--shape", &new.shape.to_string()),
    );
    let refusal = if new.refusal.is_empty() { String::new() } else { dom::sentence(&new.refusal) };
    let play = if new.is_playing { "Pause" } else { "Play" };
    for (id, text) in [
        ("hint", &*new.hint),
        ("refusal", &refusal),
        ("notes", &new.notes),
        ("no-front", &new.notes),
        ("part-text", &new.about),
        ("look-text", &new.looks),
        ("play", play),
    ] {
        // A screen reader reads out a text again whenever it is set.
        if page.get(id).text_content().as_deref() != Some(text) {
            page.text(id, text);
        }
    }
    show_choices(page, old, new);
    if new.trial != old.trial {
        show_trial(page, new);
    }
}

/// The controls that the visitor also sets. A field that is being typed in is left alone.
pub fn show_entries(page: &Page, panel: &Panel, opened: f32) {
    page.set_value("opened", opened);
    page.set_value("kind", panel.kind);
    for (id, length) in LENGTH_FIELDS.into_iter().zip(panel.lengths.iter().flatten()) {
        if page.get(id).matches(":focus") != Ok(true) {
            page.set_value(id, length);
        }
    }
}

/// A button stays where it can, and so keeps the focus.
fn show_choices(page: &Page, old: &Panel, new: &Panel) {
    if new.fronts.len() != old.fronts.len() {
        let buttons = page.emptied("parts");
        new.fronts.iter().for_each(|_| drop(add(&buttons, "button", &[], "")));
    }
    if new.fronts != old.fronts {
        dom::children(&page.get("parts"))
            .zip(&new.fronts)
            .for_each(|(button, name)| button.set_text_content(Some(name)));
    }
    page.press("parts", new.can_plan.then_some(new.picked));
    if new.revision != old.revision {
        scroll_to_picked(page, new);
    }
    if new.kinds != old.kinds {
        let list = page.emptied("kind");
        new.kinds.iter().enumerate().for_each(|(index, kind)| drop(add(&list, "option", &[("value", &index)], kind)));
    }
}

/// Brings the picked front's button into sight. That takes no effect while the buttons are hidden.
pub fn scroll_to_picked(page: &Page, panel: &Panel) {
    let list = page.get("parts");
    if let Some(button) = dom::children(&list).nth(panel.picked) {
        list.set_scroll_left(button.unchecked_ref::<HtmlElement>().offset_left() - list.client_width() / 3);
    }
}

fn show_trial(page: &Page, panel: &Panel) {
    for (number, side) in panel.trial.iter().enumerate() {
        page.text(&format!("duel-count-{number}"), &side.count);
        page.text(&format!("duel-text-{number}"), &side.outcome);
        let ticks = page.emptied(&format!("duel-ticks-{number}"));
        side.ticks
            .iter()
            .for_each(|&opens| drop(add(&ticks, "i", &[("class", &if opens { "" } else { "failed" })], "")));
    }
}
