//! Controls that each mirror one of the element's attributes, so that a snippet or a reload shows the same.

use crate::dom::{self, Page};
use crate::embed::OnScreen;

/// A control's id, and its attribute. A checkbox's `value` is what the attribute holds once the box has been toggled.
pub type Mirrored = (&'static str, &'static str);

/// Sets the controls whose attributes are new, and says whether any is.
pub fn follow(page: &Page, controls: &[Mirrored], is_new: &dyn Fn(&str) -> bool) -> bool {
    let new = Vec::from_iter(controls.iter().filter(|(_, attribute)| is_new(attribute)));
    for &&(id, attribute) in &new {
        let value = page.attribute(attribute).unwrap_or_default();
        if is_checkbox(page, id) {
            page.input(id).set_checked(page.get(id).has_attribute("checked") != (value == page.value(id)));
        } else {
            choose(page, id, &value);
        }
    }
    !new.is_empty()
}

/// Sets a control. A list whose choices aren't fixed gains the value if it lacks it.
pub fn choose(page: &Page, id: &str, value: &str) {
    page.set_value(id, value);
    if page.value(id) != value && page.get(id).has_attribute("data-open") {
        dom::add(&page.get(id), "option", &[("value", &value)], value);
        page.set_value(id, value);
    }
}

/// Adds those that aren't as they start.
pub fn on_screen(page: &Page, controls: &[Mirrored], shown: &mut OnScreen) {
    for &(id, attribute) in controls {
        if !is_checkbox(page, id) || page.input(id).checked() != page.get(id).has_attribute("checked") {
            shown.add(attribute, page.value(id));
        }
    }
}

fn is_checkbox(page: &Page, id: &str) -> bool {
    page.get(id).get_attribute("type").is_some_and(|kind| kind == "checkbox")
}
