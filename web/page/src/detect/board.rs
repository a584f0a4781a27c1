//! One photo's boxes on screen: the gate, which is worked out here with no request, and the list.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use leeway_gate::detection::{Detection, Detections};
use leeway_gate::{Budget, Evidence, Gate, GateRequest, Risks};
use wasm_bindgen::prelude::*;
use web_sys::{HtmlElement, HtmlInputElement, MouseEvent, ResizeObserver};

use super::draw::Drawing;
use super::explain::{short_chance, sign};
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
    picked: Cell<Option<usize>>,
}

struct ShownPhoto {
    /// With the gate and the verdicts of the budget on screen.
    found: DetectedPhoto,
    /// The served gate's, where it has one.
    request: Option<GateRequest>,
    labelled: Option<(Rc<Evidence>, Risks)>,
    /// The boxes' places, as the list has them: by rising risk, and then those with none.
    order: Vec<usize>,
}

impl Board {
    pub fn new(page: &Page, status: Rc<Status>) -> Rc<Self> {
        let (shown, budget, is_due, picked) = Default::default();
        let board = Rc::new(Self { page: page.clone(), status, shown, budget, is_due, picked });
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
            let at =
                |drawing: &Drawing<'_>| drawing.box_at(dom::pixel(&clicked.page.get("photo"), drawing.size(), &event));
            clicked.with_drawing(at).flatten().into_iter().for_each(|index| clicked.pick(index));
        });
        let resized = board.clone();
        let on_resize = Closure::<dyn Fn()>::new(move || resized.paint()).into_js_value();
        let observer = ResizeObserver::new(on_resize.unchecked_ref()).unwrap_throw();
        observer.observe(&page.get("photo"));
        page.at_end(move || observer.disconnect());
        for (id, save) in save::BUTTONS {
            act(&board, &page.get(id), "click", move |board| {
                board
                    .shown
                    .borrow()
                    .as_ref()
                    .and_then(|it| board.with_drawing(|drawing| save(drawing, &it.found.model)));
            });
        }
        board
    }

    pub fn set_budget(&self, budget: Option<Budget>) {
        let served = self.shown.borrow().as_ref().and_then(|shown| shown.request).map(|served| served.budget);
        self.budget.set(budget);
        budget.or(served).inspect(|&budget| slider::write(&self.page, budget));
        self.judge();
    }

    /// Shows a photo with the verdicts that it came with.
    pub fn show(self: &Rc<Self>, found: DetectedPhoto) {
        let page = &self.page;
        let Detections { width, height, gate, detections, .. } = &found.detections;
        let request = gate.as_ref().map(Gate::request);
        let mut order: Vec<usize> = (0..detections.len()).collect();
        order.sort_by_cached_key(|&index| detections[index].risk.map_or(i32::MAX, |risk| risk.to_bits().cast_signed()));
        let shape = (f64::from(*width) / f64::from(*height)).clamp(0.75, 2.5).to_string();
        page.get("photo-frame").unchecked_into::<HtmlElement>().style().set_property("--shape", &shape).unwrap_throw();
        page.show("detect-result", true);
        ["gate", "verdict-keys"].iter().for_each(|id| page.show(id, request.is_some()));
        page.show("no-gate", request.is_none());
        request.inspect(|served| {
            slider::write(page, served.budget);
            slider::describe(page, served.budget);
        });
        page.text("outcome", gate.as_ref().map(slider::outcome).unwrap_or_default());
        dom::flag(&page.get("budget-controls"), "disabled", true);
        self.list(detections, &order);
        self.picked.set(None);
        self.shown.replace(Some(ShownPhoto { found, request, labelled: None, order }));
        self.refresh();
    }

    /// Makes the slider live, and judges the boxes by the budget that it shows.
    pub fn add_evidence(&self, evidence: Option<Rc<Evidence>>) {
        if let Some(shown) = &mut *self.shown.borrow_mut() {
            shown.labelled =
                evidence.zip(shown.request).map(|(evidence, served)| (evidence.clone(), evidence.risks(served.iou)));
            self.budget.set(self.budget.get().or(shown.request.map(|served| served.budget)));
            dom::flag(&self.page.get("budget-controls"), "disabled", shown.labelled.is_none());
        }
        self.picked.set(None);
        self.set_budget(self.budget.get());
    }

    fn list(self: &Rc<Self>, detections: &[Detection], order: &[usize]) {
        let rows = self.page.emptied("rows");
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
    }

    fn pick(&self, index: usize) {
        self.picked.set(Some(index));
        self.refresh();
    }

    fn judge(&self) {
        let mut shown = self.shown.borrow_mut();
        let Some(ShownPhoto { found: DetectedPhoto { detections: found, .. }, request, labelled, .. }) = &mut *shown
        else {
            return;
        };
        if let (Some(served), Some((evidence, _))) = (request, labelled) {
            let budget = self.budget.get().unwrap_or(served.budget);
            let gate = evidence.gate(&GateRequest { budget, ..*served });
            slider::describe(&self.page, budget);
            self.page.text("outcome", gate.as_ref().map_or_else(slider::refusal, slider::outcome));
            found.gate = gate.ok();
            for detection in &mut found.detections {
                detection.keep =
                    found.gate.as_ref().zip(detection.risk).map(|(it, risk)| it.keeps(&detection.label, risk));
            }
        }
        let result = source::json(found);
        drop(shown);
        self.refresh();
        self.status.announce(&result);
    }

    /// What `read` makes of the boxes that the filters let through.
    fn with_drawing<T>(&self, read: impl FnOnce(&Drawing<'_>) -> T) -> Option<T> {
        let shown = self.shown.borrow();
        let ShownPhoto { found: DetectedPhoto { detections: found, picture, .. }, order, .. } = shown.as_ref()?;
        let class = self.page.value("class");
        let with_rejected = self.page.input("with-rejected").checked();
        let passes = |it: &Detection| (class.is_empty() || it.label == class) && (with_rejected || found.passes(it));
        let shown: Vec<usize> = order.iter().copied().filter(|&index| passes(&found.detections[index])).collect();
        // Until the visitor picks one, the box that says most is the one that the detector trusts and the gate doesn't.
        let surest_rejected = shown.iter().copied().filter(|&index| found.detections[index].keep == Some(false)).min();
        let riskiest = shown.iter().rfind(|&&index| !found.is_unjudged(&found.detections[index])).or(shown.first());
        let picked = self.picked.get().filter(|it| shown.contains(it)).or(surest_rejected).or(riskiest.copied());
        Some(read(&Drawing { picture: picture.as_ref(), found, shown, picked }))
    }

    fn refresh(&self) {
        let page = &self.page;
        self.with_drawing(|Drawing { found, shown, picked, .. }| {
            let Some(ShownPhoto { labelled, order, .. }) = &*self.shown.borrow() else { return };
            self.picked.set(*picked);
            for (row, index) in dom::children(&page.get("rows")).zip(order) {
                let keep = found.detections[*index].keep;
                let no_verdict = if found.is_unjudged(&found.detections[*index]) { "not judged" } else { "–" };
                let verdict = keep.map_or(no_verdict, |keep| if keep { "kept" } else { "rejected" });
                set(&row, "class", verdict);
                dom::flag(&row, "hidden", !shown.contains(index));
                dom::children(&row)
                    .nth(1)
                    .inspect(|cell| cell.set_text_content(Some(&format!("{}{verdict}", sign(keep)))));
                let choice = row.query_selector("input").ok().flatten();
                choice.inspect(|it| it.unchecked_ref::<HtmlInputElement>().set_checked(*picked == Some(*index)));
            }
            page.text("count", headline(found));
            page.show("box-list", !order.is_empty());
            set(
                &page.get("photo"),
                "aria-label",
                format!("The photo and its boxes. {}. The table lists them.", headline(found)),
            );
            explain::show(page, found, *picked, found.gate.as_ref(), labelled.as_ref().map(|(_, risks)| risks));
        });
        self.paint();
    }

    fn paint(&self) {
        let canvas = self.page.canvas("photo");
        let density = dom::window().device_pixel_ratio();
        picture::resize(
            &canvas,
            [canvas.client_width(), canvas.client_height()].map(|side| (f64::from(side) * density) as u32),
        );
        self.with_drawing(|drawing| drawing.paint(&canvas, density));
    }
}

fn headline(found: &Detections) -> String {
    let all = found.detections.len();
    let kept = found.detections.iter().filter(|it| it.keep == Some(true)).count();
    let boxes = if all == 1 { "box" } else { "boxes" };
    match found.gate {
        _ if all == 0 => "The detector found nothing".into(),
        None => format!("{all} {boxes}, not judged"),
        Some(_) if found.unjudged() > 0 => format!("{kept} of {all} {boxes} kept, {} not judged", found.unjudged()),
        Some(_) => format!("{kept} of {all} {boxes} kept"),
    }
}
