//! Which robot the Plan view plans for: the built-in one, or one that `leeway robot` has prepared.

use std::rc::Rc;

use web_sys::File;

use super::PlanView;
use super::request::RobotFile;
use super::scene_source::SceneSource;
use crate::blob;
use crate::dom::{self, act};

/// Among a prepared robot's first keys. A scene has no such key.
const ROBOT_KEY: &str = "\"mount\":";

impl PlanView {
    pub(super) fn offer_robots(self: &Rc<Self>) {
        self.page.on_choice(self, "robot-file", |view, files| view.take_files(files, true));
        act(self, &self.page.get("robot-remove"), "click", |view| {
            dom::focus(&view.page.get("robot-file"));
            view.choose_robot(None);
            view.plan_again();
        });
    }

    /// Takes a robot from among the files, and a scene from the others. `is_robot` says that the visitor calls them one.
    pub(super) fn take_files(self: Rc<Self>, files: Vec<File>, is_robot: bool) {
        self.status.begin("Reading the files").run(async move |task| {
            let mut others = Vec::new();
            for file in files {
                let name = file.name();
                let start = blob::start_of(&file).await;
                if name.ends_with(".urdf") || name.ends_with(".xacro") || is_robot && start.starts_with('<') {
                    return Err(format!(
                        "Prepare {name} first: “leeway robot” makes one file of a URDF and its meshes."
                    ));
                } else if is_robot || start.contains(ROBOT_KEY) {
                    let json = blob::text_of(&file).await?;
                    task.check()?;
                    self.choose_robot(Some(RobotFile { name, json }));
                } else {
                    others.push(file);
                }
            }
            task.check()?;
            match others.is_empty() {
                true => self.plan_again(),
                false => self.open(SceneSource::of_files(&self.page, &others), None),
            }
            Ok(String::new())
        });
    }

    fn choose_robot(&self, robot: Option<RobotFile>) {
        self.page.text("robot-name", robot.as_ref().map_or("Franka Panda on a column", |file| &file.name));
        self.page.show("robot-remove", robot.is_some());
        self.robot.replace(robot.map(Rc::new));
    }
}
