//! What the element needs of each view.

use std::rc::Rc;

use web_sys::File;

use crate::embed::OnScreen;

/// One of the demo's tabs.
pub trait DemoView {
    /// Opens what the element's attributes name. `is_new` tells those that it hasn't seen yet.
    fn follow(self: Rc<Self>, is_new: &dyn Fn(&str) -> bool);

    /// Takes files that were dropped or pasted.
    fn take(self: Rc<Self>, files: Vec<File>);

    /// What an embed needs to show the same.
    fn on_screen(&self) -> OnScreen;

    /// Ends its work and its workers.
    fn stop(&self);
}
