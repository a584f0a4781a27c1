//! The Plan view as one of the element's: what it takes from the attributes, and what it gives to a snippet.

use std::rc::Rc;

use leeway_stage::Input;
use web_sys::File;

use super::PlanView;
use super::robot_choice::RobotChoice;
use super::scene_source::SceneSource;
use crate::address;
use crate::embed::OnScreen;
use crate::uploads;
use crate::view::DemoView;

/// The `robot` attribute's name for the rover.
const MOBILE: &str = "mobile";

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
        if is_new("robot") {
            let is_mobile = page.attribute("robot").as_deref() == Some(MOBILE);
            self.choose_robot(if is_mobile { RobotChoice::Rover } else { RobotChoice::Panda });
        }
        if is_new("sigma") {
            self.reset_sigma();
        }
        let front = page.attribute("front").and_then(|front| front.parse().ok());
        let addresses = SceneSource::addresses(page);
        if self.asked.replace(Some(addresses.clone())) != Some(addresses) {
            SceneSource::asked(page).into_iter().for_each(|source| self.open(Ok(source), false, front));
        } else if is_new("front") && !self.viewer.is_open() {
            self.pending.borrow_mut().iter_mut().for_each(|look| look.front = front);
        } else if is_new("front") {
            self.edit(Input::Pick(front));
        } else if ["method", "sigma", "robot"].into_iter().any(is_new) {
            self.plan();
        }
    }

    fn take(self: Rc<Self>, files: Vec<File>) {
        self.take_files(files, false, false);
    }

    fn on_screen(&self) -> OnScreen {
        let mut shown = OnScreen::default();
        match &*self.source.borrow() {
            Some(frame @ SceneSource::Scene { scene, photo }) => {
                shown.add_file("scene", scene);
                photo.iter().filter(|_| frame.place(&self.page).is_none()).for_each(|it| shown.add_file("src", it));
            }
            Some(SceneSource::Photo { photo, .. }) => shown.add_file("src", photo),
            None => {}
        }
        let panel = self.viewer.panel();
        shown.is_corrected = self.viewer.is_open() && panel.is_corrected;
        if self.viewer.is_open() && !shown.has_own && panel.can_plan {
            shown.add("front", panel.picked.to_string());
        }
        match self.ranker.robots.chosen() {
            RobotChoice::Panda => {}
            RobotChoice::Rover => shown.add("robot", MOBILE.into()),
            RobotChoice::Own(_) => shown.has_own = true,
        }
        let method = self.page.value("method");
        let doublings = self.page.number("sigma").filter(|&it| it != 0.0);
        shown.add("method", if method == "robust" { String::new() } else { method });
        shown.add("sigma", doublings.map(|it| format!("{:.2}", it.exp2())).unwrap_or_default());
        shown
    }

    fn stop(&self) {
        self.status.end();
        self.ranker.stop();
        self.viewer.stop();
    }
}
