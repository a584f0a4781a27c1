//! When the 3D pictures are drawn.

use std::cell::Cell;
use std::rc::Rc;

use crate::dom;

/// A picture of something that moves before a backdrop. A backdrop takes longer than a frame, so each is made in a task
/// of its own, and the visitor's input gets in between.
pub trait Animation: 'static {
    fn is_frame_requested(&self) -> &Cell<bool>;

    /// Whether any is missing or out of date.
    fn lacks_backdrop(&self) -> bool;

    /// Makes one of those.
    fn make_backdrop(&self);

    fn draw(self: &Rc<Self>);

    fn request_frame(self: &Rc<Self>) {
        if self.is_frame_requested().replace(true) {
            return;
        }
        let picture = self.clone();
        wasm_bindgen_futures::spawn_local(async move {
            while picture.lacks_backdrop() {
                dom::pause(0).await;
                picture.make_backdrop();
            }
            dom::next_frame(move || {
                picture.is_frame_requested().set(false);
                picture.draw();
                if picture.lacks_backdrop() {
                    picture.request_frame();
                }
            });
        });
    }
}
