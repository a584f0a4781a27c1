//! Which robot the Plan view plans for: one of the two that it offers, or one that the visitor has prepared.

use std::cell::RefCell;
use std::rc::Rc;

use wasm_bindgen::JsValue;
use web_sys::File;

use super::PlanView;
use crate::blob;
use crate::dom::{self, act};
use crate::source::Source;
use crate::status::Task;

/// Among a prepared robot's first keys. A scene has no such key.
const ROBOT_KEY: &str = "\"mount\":";
/// Among a scene's first keys, and those of the files that are Calibrate's.
const SCENE_KEY: &str = "\"parts\":";
const DETECTORS_KEYS: [&str; 4] = ["\"image_id\":", "\"images\":", "\"categories\":", "\"leeway_profile\":"];
/// The mobile robot's prepared file, within the site.
const ROVER: &str = "leeway/rover.robot.json";

#[derive(Clone, Default, PartialEq)]
pub enum RobotChoice {
    #[default]
    Panda,
    Rover,
    /// The text of a prepared robot. Only the worker reads it.
    Own(Rc<str>),
}

#[derive(Default)]
pub struct Robots {
    chosen: RefCell<RobotChoice>,
    /// The visitor's last, and the rover's once it has been fetched.
    own: RefCell<Option<Rc<str>>>,
    rover: RefCell<Option<String>>,
}

impl Robots {
    pub fn chosen(&self) -> RobotChoice {
        self.chosen.borrow().clone()
    }

    /// Its prepared file, or undefined for the planner's built-in robot.
    pub async fn file(&self, robot: &RobotChoice, task: &Task) -> Result<JsValue, String> {
        if *robot == RobotChoice::Rover && self.rover.borrow().is_none() {
            self.rover.replace(Some(Source::Address(task.page().url(ROVER)).text(task).await?));
        }
        Ok(match robot {
            RobotChoice::Panda => JsValue::UNDEFINED,
            RobotChoice::Rover => self.rover.borrow().as_deref().into(),
            RobotChoice::Own(text) => JsValue::from_str(text),
        })
    }
}

impl PlanView {
    pub(super) fn offer_robots(self: &Rc<Self>) {
        self.page.on_choice(self, "robot-file", |view, files| view.take_files(files, true, false));
        for (index, button) in dom::children(&self.page.get("robots")).enumerate() {
            act(self, &button, "click", move |view| {
                let own = view.ranker.robots.own.borrow().clone().map(RobotChoice::Own);
                view.choose_robot(
                    [RobotChoice::Panda, RobotChoice::Rover].into_iter().chain(own).nth(index).unwrap_or_default(),
                );
                view.plan();
            });
        }
    }

    /// Takes a robot from among the files, and a look from the others. `is_robot` says that the visitor calls them one.
    pub(super) fn take_files(self: Rc<Self>, files: Vec<File>, is_robot: bool, is_second: bool) {
        if files.is_empty() {
            return;
        }
        self.status.begin("Reading the files").run(async move |task| {
            let mut others = Vec::new();
            for file in files {
                let name = file.name();
                let start = blob::start_of(&file).await;
                if name.ends_with(".urdf") || name.ends_with(".xacro") || is_robot && start.starts_with('<') {
                    let why = format!("Prepare {name} first: “leeway robot” makes one file of a URDF and its meshes.");
                    return Err(task.refusal(why));
                } else if DETECTORS_KEYS.iter().any(|key| start.contains(key)) {
                    let why = format!("That is a detector's file, not a kitchen's: drop {name} on Calibrate.");
                    return Err(task.refusal(why));
                } else if is_robot && start.contains(SCENE_KEY) {
                    return Err(task.refusal(format!("That is a scene, not a robot: drop {name} on the picture.")));
                } else if is_robot || start.contains(ROBOT_KEY) {
                    // A file that is no text is no robot either, and the planner says so.
                    let text: Rc<str> = if start.starts_with('{') { blob::text_of(&file).await? } else { start }.into();
                    self.ranker.check_robot(&text).await.map_err(|why| task.refusal(why))?;
                    task.check()?;
                    self.page.text("robot-name", name);
                    self.page.show("robot-name", true);
                    self.ranker.robots.own.replace(Some(text.clone()));
                    self.choose_robot(RobotChoice::Own(text));
                } else {
                    others.push(file);
                }
            }
            task.check()?;
            match others.is_empty() {
                true if self.viewer.is_open() => self.plan(),
                true => self.try_again(),
                false => self.open(self.form.source_of(&others, is_second), is_second, None),
            }
            Ok(String::new())
        });
    }

    pub(super) fn choose_robot(&self, robot: RobotChoice) {
        let place = match robot {
            RobotChoice::Panda => 0,
            RobotChoice::Rover => 1,
            RobotChoice::Own(_) => 2,
        };
        self.page.press("robots", Some(place));
        self.ranker.robots.chosen.replace(robot);
    }
}
