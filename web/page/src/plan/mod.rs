//! The Plan view's controls. Its state and its pictures are `leeway-stage`'s, in one worker, and another ranks the plans.

mod camera_form;
mod controls;
mod overlay;
mod panel;
mod ranker;
mod robot_choice;
mod scene_source;
mod tab;
mod viewer;

use std::cell::RefCell;
use std::rc::Rc;

use leeway_stage::Input;

use self::camera_form::CameraForm;
use self::ranker::Ranker;
use self::scene_source::SceneSource;
use self::viewer::{News, Viewer};
use crate::dom::{self, Page};
use crate::status::{Status, Task};
use crate::view::DemoView;

struct PlanView {
    page: Page,
    status: Rc<Status>,
    /// What the attributes last named, once they have been read.
    asked: RefCell<Option<[Option<String>; 2]>>,
    /// The newest first look that was asked for and not refused, and the one that was last put on the stage.
    source: RefCell<Option<SceneSource>>,
    staged: RefCell<Option<SceneSource>>,
    /// A look that isn't on the stage yet, or that failed to get there.
    pending: RefCell<Option<Look>>,
    form: CameraForm,
    viewer: Rc<Viewer>,
    ranker: Rc<Ranker>,
}

#[derive(Clone)]
struct Look {
    source: SceneSource,
    /// Whether it adds to the scene on the stage.
    is_second: bool,
    /// The part to pick, in place of the scene's own choice.
    front: Option<usize>,
}

pub fn start(page: &Page) -> Rc<dyn DemoView> {
    let status = Status::new(page, "plan");
    let viewer = Viewer::new(page);
    let view = Rc::new(PlanView {
        page: page.clone(),
        ranker: Ranker::new(page, status.clone(), viewer.clone()),
        status,
        asked: RefCell::default(),
        source: RefCell::default(),
        staged: RefCell::default(),
        pending: RefCell::default(),
        form: CameraForm::new(page),
        viewer,
    });
    view.offer_sources();
    view.offer_robots();
    view.offer_controls();
    let listener = Rc::downgrade(&view);
    view.viewer.listen(move |news| listener.upgrade().into_iter().for_each(|view| view.hear(&news)));
    view.status.on_retry(&view, PlanView::try_again);
    view
}

impl PlanView {
    fn open(self: &Rc<Self>, source: Result<SceneSource, String>, is_second: bool, front: Option<usize>) {
        match source {
            Ok(source) => self.lift(Look { source, is_second: is_second && self.viewer.is_open(), front }),
            Err(why) => self.status.refuse(why),
        }
    }

    /// Opens the last look first, if that was never finished.
    fn try_again(self: &Rc<Self>) {
        let pending = self.pending.borrow().clone();
        pending.map_or_else(|| self.plan(), |look| self.lift(look));
    }

    fn lift(self: &Rc<Self>, look: Look) {
        let page = &self.page;
        self.pending.replace(Some(look.clone()));
        if !look.is_second {
            self.source.replace(Some(look.source.clone()));
            self.viewer.forget();
            page.press("kitchen-samples", look.source.place(page));
            page.show("scene-result", false);
        }
        // A tap on the stage would start a plan, which would end this wait.
        dom::flag(&page.get("scene-result"), "inert", true);
        let view = self.clone();
        self.status.begin("Opening the scene").run(async move |task| {
            let outcome = view.stage(&look, task).await;
            if view.pending.borrow().as_ref().is_none_or(|newest| newest.source == look.source) {
                dom::flag(&view.page.get("scene-result"), "inert", false);
                if outcome.is_err() && !look.is_second {
                    view.bring_back();
                }
            }
            outcome?;
            view.pending.take();
            view.form.done();
            view.plan();
            Ok(String::new())
        });
    }

    async fn stage(&self, look: &Look, task: &Task) -> Result<(), String> {
        let page = &self.page;
        self.viewer.open(look.source.lift(page, task), look.is_second, task).await?;
        if !look.is_second {
            self.ranker.clear();
            self.staged.replace(Some(look.source.clone()));
        }
        page.text("kitchen-credit", look.source.place(page).map_or("", |it| &page.site.scenes[it].credit));
        let mut front = self.pending.borrow().as_ref().and_then(|look| look.front);
        if front.is_none() && !look.is_second && matches!(look.source, SceneSource::Photo { .. }) {
            // What keeps the planner from choosing will be said when it plans.
            front = self.ranker.likeliest(task).await.unwrap_or_default();
            task.check()?;
        }
        if front.is_some() {
            self.viewer.send(Input::Pick(front));
        }
        self.reset_sigma();
        page.show("scene-result", true);
        self.viewer.flush().await;
        panel::scroll_to_picked(page, &self.viewer.panel());
        task.check()
    }

    /// A look that failed costs the visitor none of their work on the one before it.
    fn bring_back(&self) {
        if self.viewer.resume() {
            let staged = self.staged.borrow().clone();
            self.page.press("kitchen-samples", staged.as_ref().and_then(|source| source.place(&self.page)));
            self.page.show("scene-result", true);
            self.source.replace(staged);
        }
    }

    fn hear(self: &Rc<Self>, news: &News) {
        match news {
            News::Revised => self.plan(),
            News::Lost(why) => {
                let source = self.source.borrow().clone();
                self.pending.replace(source.map(|source| Look { source, is_second: false, front: None }));
                self.page.show("scene-result", false);
                self.status.settle(Err(why.clone()));
            }
        }
    }

    /// Passes on something that may change the plan.
    fn edit(self: &Rc<Self>, input: Input) {
        self.viewer.send(input);
        self.plan();
    }

    /// Brings the plan up to date with the stage and the controls. A second look that failed is given up.
    fn plan(self: &Rc<Self>) {
        if self.viewer.is_open() {
            self.pending.take();
            self.ranker.update();
        }
    }

    /// To the element's `sigma`, or else to the scene's own.
    fn reset_sigma(&self) {
        let factor = self.page.attribute("sigma").as_deref().and_then(dom::number).filter(|&factor| factor > 0.0);
        self.page.set_value("sigma", factor.map_or(0.0, f64::log2));
    }
}
