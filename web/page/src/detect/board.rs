//! One photo's boxes on screen: the gate, which is worked out here with no request, and the list.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use leeway_gate::detection::{Detection, Detections};
use leeway_gate::{Budget, Evidence};
use leeway_report::site::Model;
use wasm_bindgen::prelude::*;
use web_sys::{HtmlCanvasElement, HtmlElement, HtmlInputElement, MouseEvent, ResizeObserver};

use super::boxes::{Boxes, Filter, Verdict};
use super::draw::Drawing;
use super::explain::short_chance;
use super::finder::DetectedPhoto;
use super::{explain, save, slider};
use crate::dom::{Page, act, add, set};
use crate::status::Status;
use crate::{dom, picture, source};

pub struct Board {
    page: Page,
    status: Rc<Status>,
    shown: RefCell<Option<ShownPhoto>>,
    /// `None` takes that of the next photo's gate, which then stays.
    pub budget: Cell<Option<Budget>>,
    /// Whether the slider has moved since the boxes were judged.
    is_due: Cell<bool>,
}

struct ShownPhoto {
    boxes: Boxes,
    picture: Option<HtmlCanvasElement>,
    model: Model,
}

impl Board {
    pub fn new(page: &Page, status: Rc<Status>) -> Rc<Self> {
        let (shown, budget, is_due) = Default::default();
        let board = Rc::new(Self { page: page.clone(), status, shown, budget, is_due });
        act(&board, &page.get("budget"), "input", |board| {
            board.budget.set(Some(slider::read(&board.page)));
            // Moves can come faster than gates are found, and only the last of a frame's is seen.
            if !board.is_due.replace(true) {
                let board = board.clone();
                dom::next_frame(move || {
                    board.is_due.set(false);
                    board.judge();
                });
            }
        });
        act(&board, &page.get("budget-kind"), "change", |board| {
            board.set_budget(slider::usual(&board.page.value("budget-kind")));
        });
        for id in ["class", "with-rejected"] {
            act(&board, &page.get(id), "change", |board| board.refresh());
        }
        let clicked = board.clone();
        dom::on(&page.get("photo"), "click", move |event: MouseEvent| {
            let at = |drawing: &Drawing<'_>, _: &ShownPhoto| {
                drawing.box_at(dom::pixel(&clicked.page.get("photo"), drawing.size(), &event))
            };
            clicked.with_drawing(at).flatten().into_iter().for_each(|index| clicked.pick(index));
        });
        let resized = board.clone();
        let on_resize = Closure::<dyn Fn()>::new(move || resized.paint()).into_js_value();
        let observer = ResizeObserver::new(on_resize.unchecked_ref()).unwrap_throw();
        observer.observe(&page.get("photo"));
        page.at_end(move || observer.disconnect());
        for (id, save) in save::BUTTONS {
            act(&board, &page.get(id), "click", move |board| {
                board.with_drawing(|drawing, shown| save(drawing, &shown.boxes, &shown.model));
            });
        }
        board
    }

    pub fn set_budget(&self, budget: Option<Budget>) {
        self.budget.set(budget);
        self.judge();
        self.judged_by().inspect(|&budget| slider::write(&self.page, budget));
    }

    /// The budget of the verdicts on screen.
    pub fn judged_by(&self) -> Option<Budget> {
        self.shown.borrow().as_ref()?.boxes.budget
    }

    /// Shows a photo with the verdicts that it came with.
    pub fn show(self: &Rc<Self>, DetectedPhoto { detections, picture, model, .. }: DetectedPhoto) {
        let page = &self.page;
        let boxes = Boxes::new(detections);
        let Detections { width, height, detections, .. } = &boxes.found;
        let shape = (f64::from(*width) / f64::from(*height)).clamp(0.75, 2.5).to_string();
        page.get("photo-frame").unchecked_into::<HtmlElement>().style().set_property("--shape", &shape).unwrap_throw();
        page.show("detect-result", true);
        page.show("gate", boxes.budget.is_some());
        page.show("no-gate", boxes.budget.is_none());
        boxes.budget.inspect(|&served| slider::write(page, served));
        dom::flag(&page.get("budget-controls"), "disabled", true);
        self.list(detections, &boxes.order);
        self.shown.replace(Some(ShownPhoto { boxes, picture, model }));
        self.refresh();
    }

    /// Makes the slider live, and judges the boxes by the budget that it shows.
    pub fn add_evidence(&self, evidence: Option<Rc<Evidence>>) {
        if let Some(ShownPhoto { boxes, .. }) = &mut *self.shown.borrow_mut() {
            evidence.into_iter().for_each(|evidence| boxes.add_evidence(evidence));
            boxes.picked = None;
            self.budget.set(self.budget.get().or(boxes.budget));
            dom::flag(&self.page.get("budget-controls"), "disabled", boxes.risks().is_none());
        }
        self.set_budget(self.budget.get());
    }

    fn list(self: &Rc<Self>, detections: &[Detection], order: &[usize]) {
        let rows = self.page.emptied("rows");
        let chosen = self.page.value("class");
        let classes = self.page.emptied("class");
        let mut labels = Vec::new();
        add(&classes, "option", &[("value", &"")], "All classes");
        for &index in order {
            let Detection { label, score, risk, interval, .. } = &detections[index];
            let row = add(&rows, "tr", &[], "");
            let name = add(&add(&row, "td", &[], ""), "label", &[], "");
            let choice = add(&name, "input", &[("type", &"radio"), ("name", &"box")], "");
            add(&name, "span", &[], label);
            let margin = interval.map(|it| format!("±{} px", (it.margin.iter().sum::<f32>() / 4.0).ceil()));
            for text in [None, Some(format!("{score:.2}")), risk.map(|risk| short_chance(risk.into())), margin] {
                add(&row, "td", &[], text.as_deref().unwrap_or("–"));
            }
            act(self, &row, "click", move |board| board.pick(index));
            act(self, &choice, "change", move |board| board.pick(index));
            if !labels.contains(&label) {
                labels.push(label);
                let count = detections.iter().filter(|other| other.label == *label).count();
                add(&classes, "option", &[("value", label)], &format!("{label} ({count})"));
            }
        }
        if labels.contains(&&chosen) {
            self.page.set_value("class", chosen);
        }
    }

    fn pick(&self, index: usize) {
        self.shown.borrow_mut().iter_mut().for_each(|shown| shown.boxes.picked = Some(index));
        self.refresh();
    }

    fn judge(&self) {
        let mut shown = self.shown.borrow_mut();
        let Some(ShownPhoto { boxes, .. }) = &mut *shown else { return };
        boxes.judge(self.budget.get());
        let result = source::json(&boxes.found);
        drop(shown);
        self.refresh();
        self.status.announce(&result);
    }

    /// What `read` makes of the boxes that the filters let through.
    fn with_drawing<T>(&self, read: impl FnOnce(&Drawing<'_>, &ShownPhoto) -> T) -> Option<T> {
        let shown = self.shown.borrow();
        let photo @ ShownPhoto { boxes, picture, .. } = shown.as_ref()?;
        let filter =
            Filter { class: self.page.value("class"), with_rejected: self.page.input("with-rejected").checked() };
        let shown = boxes.visible(&filter);
        let picked = boxes.explained(&shown);
        Some(read(&Drawing { picture: picture.as_ref(), found: &boxes.found, shown, picked }, photo))
    }

    pub fn refresh(&self) {
        let page = &self.page;
        let picked = self.with_drawing(|Drawing { found, shown, picked, .. }, ShownPhoto { boxes, .. }| {
            for (row, index) in dom::children(&page.get("rows")).zip(&boxes.order) {
                let verdict = Verdict::of(&found.detections[*index]);
                set(&row, "class", verdict.word());
                dom::flag(&row, "hidden", !shown.contains(index));
                let text = format!("{}{}", verdict.sign(), verdict.word());
                dom::children(&row).nth(1).inspect(|cell| cell.set_text_content(Some(&text)));
                let choice = row.query_selector("input").ok().flatten();
                choice.inspect(|it| it.unchecked_ref::<HtmlInputElement>().set_checked(*picked == Some(*index)));
            }
            let headline = boxes.headline();
            let gate = found.gate.as_ref();
            page.text("count", &headline);
            page.show("box-list", !boxes.order.is_empty());
            page.show("verdict-keys", gate.is_some());
            page.show("unjudged-key", boxes.count(Verdict::Unjudged) > 0);
            set(
                &page.get("photo"),
                "aria-label",
                format!("The photo and its boxes. {headline}. The table lists them."),
            );
            boxes.budget.inspect(|&budget| slider::describe(page, budget));
            page.text("outcome", gate.map(slider::outcome).unwrap_or_default());
            let warning = boxes.refusal.as_ref().map(slider::refusal).or_else(|| slider::warning(gate?));
            page.text("gate-warning", warning.unwrap_or_default());
            explain::show(page, found, *picked, gate, boxes.risks());
            *picked
        });
        // The box that is explained stays so while the slider moves.
        self.shown.borrow_mut().iter_mut().for_each(|shown| shown.boxes.picked = picked.flatten());
        self.paint();
    }

    fn paint(&self) {
        let canvas = self.page.canvas("photo");
        let density = dom::window().device_pixel_ratio();
        picture::resize(
            &canvas,
            [canvas.client_width(), canvas.client_height()].map(|side| (f64::from(side) * density) as u32),
        );
        self.with_drawing(|drawing, _| drawing.paint(&canvas, density, 0));
    }
}
