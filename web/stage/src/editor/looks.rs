//! A second look. One in the first's frame is fused with it at once. For any other, the visitor says which front is the same.

use std::rc::Rc;

use leeway_raster::Texture;
use leeway_scene::Scene;
use leeway_scene::fuse::{Comparison, fuse, fuse_by_part};

use super::first_choice::first_choice;
use super::{Draft, Editor, Refusal};

impl Editor {
    /// Takes another look at the picked front, which has passed its check.
    pub fn add_look(&mut self, look: Scene, photo: Option<Rc<Texture>>) -> Result<(), Refusal> {
        self.cancel();
        let (earlier, known) = self.now.unjoined.clone().unwrap_or((self.now.scene.clone(), self.now.picked));
        if known >= earlier.parts.len() {
            return Err(Refusal("the first look has no front to look at again: add one first".into()));
        }
        if look.is_plain_photo() && !earlier.is_plain_photo() {
            return Err(Refusal("a photo without depth adds nothing to a look that has depth".into()));
        }
        let draft = if is_in_one_frame(&earlier, known, &look) {
            let fused = fuse(&[Scene::clone(&earlier), look.clone()])?;
            let kept = self.now.photo.clone().filter(|_| fused.camera == self.now.scene.camera);
            let photo = photo.filter(|_| fused.camera == look.camera).or(kept);
            Draft::new(fused, known, photo)
        } else {
            let picked = look.picked.unwrap_or_else(|| first_choice(&look));
            Draft { unjoined: Some((earlier, known)), ..Draft::new(look, picked, photo) }
        };
        // A look that was never joined is replaced.
        let before_look = self.now.before_look.clone().filter(|_| self.now.unjoined.is_some());
        self.commit(Draft { before_look: before_look.or_else(|| Some(self.now.clone().into())), ..draft });
        Ok(())
    }

    /// Goes back to before the last look, which can be undone.
    pub fn drop_look(&mut self) {
        self.cancel();
        if let Some(before) = self.now.before_look.clone() {
            self.commit(Draft::clone(&before));
        }
    }

    /// The earlier look's front is this one. Undoing the look undoes this too.
    pub(super) fn join(&mut self, front: usize) -> Result<(), Refusal> {
        let Some((scene, picked)) = self.now.unjoined.clone() else { return Ok(()) };
        let joined = fuse_by_part(&scene, picked, &self.now.scene, front)?;
        let draft = Draft { picked: front, unjoined: None, ..self.now.with_scene(joined) };
        self.switch_to(draft.with_lengths_of(&Draft { scene, picked, ..Draft::default() }));
        Ok(())
    }
}

/// Without poses every camera stands at the origin, and a photo is too rough to show that it has moved.
fn is_in_one_frame(earlier: &Scene, known: usize, look: &Scene) -> bool {
    let comparison = Comparison::new(earlier, look);
    comparison.mismatch().is_none()
        && comparison.counterpart(known).is_some()
        && comparison.rivals(known).is_none()
        && !(comparison.stood_still() && earlier.is_plain_photo())
}
