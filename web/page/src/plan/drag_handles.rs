//! The picked front's four corners and its handle, which a pointer or the arrow keys move.

use std::cell::Cell;
use std::rc::Rc;

use glam::{UVec2, Vec2};
use leeway_scene::lift::Outline;
use web_sys::{Element, Event, KeyboardEvent, PointerEvent};

use crate::dom;
use crate::dom::{Page, add, set};

const NAMES: [&str; 5] = ["Top left corner", "Top right corner", "Bottom right corner", "Bottom left corner", "Handle"];
/// A drag handle's radius and one key's step, as shares of the picture's longer side.
const RADIUS: f32 = 0.011;
const STEP: f32 = 0.003;

pub struct DragHandles {
    page: Page,
    polygon: Element,
    circles: [Element; 5],
    size: Cell<Vec2>,
    /// Where the scene has them, and where they are shown.
    settled: Cell<[Vec2; 5]>,
    places: Cell<[Vec2; 5]>,
    /// During a drag, from the pointer to the drag handle.
    held: Cell<Option<Vec2>>,
}

impl DragHandles {
    pub fn new(page: &Page) -> Rc<Self> {
        let group = page.get("grips");
        let polygon = add(&group, "polygon", &[], "");
        let circle = |name: &str| {
            let label = format!("{name}: the arrow keys move it");
            add(&group, "circle", &[("tabindex", &0), ("role", &"application"), ("aria-label", &label)], "")
        };
        let (size, settled, places, held) = Default::default();
        Rc::new(Self { page: page.clone(), polygon, circles: NAMES.map(circle), size, settled, places, held })
    }

    /// Calls `done` whenever a drag handle has been put down in a new place.
    pub fn listen(self: &Rc<Self>, done: impl Fn(Outline) + 'static) {
        let drag_handles = self.clone();
        let finish = Rc::new(move || {
            let [corners @ .., handle] = drag_handles.places.get();
            if drag_handles.places != drag_handles.settled {
                done(Outline { corners_px: corners.map(Into::into), handle_px: handle.into() });
            }
        });
        for (index, circle) in self.circles.iter().enumerate() {
            let [pressed, moved, lifted, lost, keyed] = [(); 5].map(|()| self.clone());
            let on_lift = finish.clone();
            let on_key = finish.clone();
            dom::on(circle, "pointerdown", move |event: PointerEvent| {
                drop(pressed.circles[index].set_pointer_capture(event.pointer_id()));
                pressed.held.set(Some(pressed.places.get()[index] - pressed.pixel(&event)));
            });
            dom::on(circle, "pointermove", move |event: PointerEvent| {
                moved.held.get().into_iter().for_each(|offset| moved.put(index, moved.pixel(&event) + offset));
            });
            dom::on(circle, "pointerup", move |_: Event| lifted.held.take().into_iter().for_each(|_| on_lift()));
            dom::on(circle, "pointercancel", move |_: Event| lost.restore());
            // Otherwise a finger would scroll the page.
            dom::on(circle, "touchstart", |event: Event| event.prevent_default());
            dom::on(circle, "keydown", move |event: KeyboardEvent| {
                if let Some(way) = dom::arrow(&event) {
                    keyed.put(index, keyed.places.get()[index] + way * STEP * keyed.size.get().max_element());
                    on_key();
                }
            });
        }
    }

    /// In a picture of this size.
    pub fn show(&self, outline: Option<Outline>, size: [u32; 2]) {
        self.size.set(UVec2::from(size).as_vec2());
        self.page.show("grips", outline.is_some());
        if let Some(Outline { corners_px: [a, b, c, d], handle_px }) = outline {
            self.settled.set([a, b, c, d, handle_px].map(Vec2::from));
            self.restore();
        }
    }

    /// Puts them back where the scene has them.
    pub fn restore(&self) {
        self.held.set(None);
        self.places.set(self.settled.get());
        self.draw();
    }

    fn put(&self, index: usize, place: Vec2) {
        let mut places = self.places.get();
        places[index] = place;
        self.places.set(places);
        self.draw();
    }

    fn draw(&self) {
        let places = self.places.get();
        let size = self.size.get();
        set(&self.polygon, "points", String::from_iter(places[..4].iter().map(|at| format!("{},{} ", at.x, at.y))));
        for (circle, place) in self.circles.iter().zip(places) {
            // A corner that lies outside the picture can still be taken hold of, at the border.
            let shown = place.clamp(Vec2::ZERO, size);
            for (name, value) in [("cx", shown.x), ("cy", shown.y), ("r", RADIUS * size.max_element())] {
                set(circle, name, value);
            }
        }
    }

    fn pixel(&self, event: &PointerEvent) -> Vec2 {
        dom::pixel(&self.page.get("handles"), self.size.get(), event)
    }
}
