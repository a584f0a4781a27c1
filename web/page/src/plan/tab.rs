//! The Plan view as one of the element's: what it takes from the attributes, and what it gives to a snippet.

use std::rc::Rc;

use web_sys::File;

use super::PlanView;
use super::scene_source::SceneSource;
use crate::address;
use crate::embed::OnScreen;
use crate::uploads;
use crate::view::DemoView;

impl DemoView for PlanView {
    fn follow(self: Rc<Self>, is_new: &dyn Fn(&str) -> bool) {
        let page = &self.page;
        let has_api = address::api(&self.page).is_ok();
        page.text("frame-note", uploads::note(page) + " A scene file stays in this browser.");
        ["frame-camera-button", "with-depth", "own"].iter().for_each(|id| page.show(id, has_api));
        page.text("frame-file-text", if has_api { "Your photo or scene…" } else { "Your scene…" });
        if is_new("method") {
            let known = page.attribute("method").filter(|method| method == "uap" || method == "mpao");
            page.set_value("method", known.as_deref().unwrap_or("robust"));
        }
        if is_new("sigma") {
            self.reset_sigma();
        }
        let front = page.attribute("front").and_then(|front| front.parse().ok());
        let addresses = SceneSource::addresses(page);
        if self.asked.replace(Some(addresses.clone())) != Some(addresses) {
            SceneSource::asked(page).into_iter().for_each(|frame| self.open(Ok(frame), front));
        } else if is_new("front") {
            self.frame.borrow_mut().iter_mut().for_each(|(_, asked)| *asked = front);
            self.show_found(front);
        } else if (is_new("method") || is_new("sigma")) && self.found.borrow().is_some() {
            self.plan();
        }
    }

    fn take(self: Rc<Self>, files: Vec<File>) {
        self.take_files(files, false);
    }

    fn on_screen(&self) -> OnScreen {
        let mut shown = OnScreen::default();
        let frame = self.frame.borrow();
        match frame.as_ref().map(|(frame, _)| frame) {
            Some(frame @ SceneSource::Scene { scene, photo }) => {
                shown.add_file("scene", scene);
                photo.iter().filter(|_| frame.place(&self.page).is_none()).for_each(|it| shown.add_file("src", it));
            }
            Some(SceneSource::Photo { photo, .. }) => shown.add_file("src", photo),
            None => {}
        }
        let found = self.found.borrow();
        shown.is_corrected =
            found.as_ref().is_some_and(|it| it.scene != *self.scene.borrow()) || !self.page.value("kind").is_empty();
        if !shown.has_own && found.as_ref().is_some_and(|it| self.picked.get() < it.scene.parts.len()) {
            shown.add("front", self.picked.get().to_string());
        }
        shown.has_own |= self.robot.borrow().is_some();
        let method = self.page.value("method");
        let doublings = self.page.number("sigma").filter(|&it| it != 0.0);
        shown.add("method", if method == "robust" { String::new() } else { method });
        shown.add("sigma", doublings.map(|it| format!("{:.2}", it.exp2())).unwrap_or_default());
        shown
    }

    fn stop(&self) {
        self.status.end();
        self.ranker.stop();
    }
}
