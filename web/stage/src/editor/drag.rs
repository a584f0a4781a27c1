//! Draws and moves fronts. Each move refits the front from the scene as it was when the drag began.

use glam::{UVec2, Vec2};
use leeway_scene::lift::{Tracing, outline, spanned, traced};
use leeway_scene::{Scene, SceneError};

use super::{Draft, Editor, FrontMemory, Refusal};
use crate::messages::Grip;
use crate::photo::likely_handle;

/// A corner that was placed earlier is let go if the front would miss any by this share of the picture's longer side.
const MAX_MISS: f32 = 0.008;

pub(super) struct Drag {
    /// `None` draws a new front.
    grip: Option<Grip>,
    pub before: Draft,
    from_px: Vec2,
    /// Why the last move gave no front, if it didn't.
    refusal: Option<Refusal>,
    has_fitted: bool,
}

impl Editor {
    /// Takes hold of the picked front at a pixel, or with no grip, begins a new front there.
    pub fn grab(&mut self, grip: Option<Grip>, from_px: Vec2) {
        self.cancel();
        self.drag = Some(Drag { grip, before: self.now.clone(), from_px, refusal: None, has_fitted: false });
    }

    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    /// Whether a drag is under way that has no front where it is now.
    pub fn is_astray(&self) -> bool {
        self.drag.as_ref().is_some_and(|drag| drag.refusal.is_some())
    }

    /// Where no front fits, one that is being moved stays where one last did.
    pub fn drag_to(&mut self, to_px: Vec2) {
        let Some(drag) = &mut self.drag else { return };
        let fitted = drag.fitted(to_px);
        drag.refusal = fitted.as_ref().err().cloned().map(Refusal::from);
        match fitted {
            Ok(draft) => {
                self.now = draft;
                drag.has_fitted = true;
            }
            Err(_) if drag.grip.is_none() => {
                self.now = drag.before.clone();
                drag.has_fitted = false;
            }
            Err(_) => {}
        }
    }

    /// Keeps what the drag has come to, and says why if that isn't where it ended.
    pub fn release(&mut self) -> Result<(), Refusal> {
        let Some(Drag { before, refusal, has_fitted, .. }) = self.drag.take() else { return Ok(()) };
        let after = std::mem::replace(&mut self.now, before);
        if has_fitted {
            self.commit(after);
        }
        refusal.map_or(Ok(()), Err)
    }

    /// Ends any drag without its effect.
    pub fn cancel(&mut self) {
        if let Some(drag) = self.drag.take() {
            self.now = drag.before;
        }
    }

    /// A whole drag at once.
    pub fn stroke(&mut self, grip: Option<Grip>, from_px: Vec2, to_px: Vec2) -> Result<(), Refusal> {
        self.grab(grip, from_px);
        self.drag_to(to_px);
        self.release()
    }

    /// One step of an arrow key.
    pub fn nudge(&mut self, grip: Grip, by_px: Vec2) -> Result<(), Refusal> {
        let continues = self.nudged == Some(grip);
        self.stroke(Some(grip), Vec2::ZERO, by_px)?;
        if continues {
            self.history.pop();
        }
        self.nudged = Some(grip);
        Ok(())
    }
}

impl Drag {
    fn fitted(&self, to_px: Vec2) -> Result<Draft, SceneError> {
        let Draft { scene, picked, fronts, .. } = &self.before;
        let Some(grip) = self.grip else {
            return self.traced(scene.parts.len(), spanned(scene, [self.from_px.into(), to_px.into()])?);
        };
        let shown = outline(scene, *picked).ok_or(SceneError::OutlineOutsidePicture)?;
        let moved = |pixel: [f32; 2]| (Vec2::from(pixel) + to_px - self.from_px).to_array();
        let placed = fronts[*picked].placed_px;
        match grip {
            Grip::Front => self.traced(*picked, spanned(scene, [0, 2].map(|n| moved(shown.corners_px[n])))?),
            Grip::Handle => {
                // A front whose handle was only a guess is made anew, from the corners that it was drawn by.
                let corners_px = if scene.parts[*picked].is_handle_guessed() { placed } else { [None; 4] };
                let tracing = Tracing { corners_px, handle_px: Some(moved(shown.handle_px)), guess_px: None };
                let mut draft = self.traced(*picked, tracing)?;
                draft.fronts[*picked].placed_px = placed;
                Ok(draft)
            }
            Grip::Corner(corner) => {
                let keeping = |is_kept: &dyn Fn(usize) -> bool| {
                    let mut corners_px = [0, 1, 2, 3].map(|n| placed[n].filter(|_| is_kept(n)));
                    corners_px[corner] = Some(moved(shown.corners_px[corner]));
                    self.traced(*picked, Tracing { corners_px, ..Tracing::default() })
                };
                let with_all = keeping(&|_| true).ok().filter(meets_its_corners);
                with_all.map_or_else(|| keeping(&|n| n == (corner + 2) % 4), Ok)
            }
        }
    }

    /// With that front picked. A handle that nobody has seen is put where the photo suggests one.
    fn traced(&self, index: usize, tracing: Tracing) -> Result<Draft, SceneError> {
        let mut scene = traced(&self.before.scene, index, &tracing)?;
        if scene.parts[index].is_handle_guessed() {
            let guess_px = self.guess(&scene, index);
            scene = traced(&self.before.scene, index, &Tracing { guess_px, ..tracing })?;
        }
        scene.check()?;
        let mut draft = Draft { picked: index, ..self.before.with_scene(scene) };
        draft.fronts.resize(draft.scene.parts.len(), FrontMemory::default());
        draft.fronts[index].placed_px = tracing.corners_px;
        Ok(draft)
    }

    fn guess(&self, scene: &Scene, index: usize) -> Option<[f32; 2]> {
        likely_handle(self.before.photo.as_deref()?, &scene.camera?, &scene.parts[index]).map(Vec2::into)
    }
}

/// Whether the picked front passes through every corner that was placed.
fn meets_its_corners(Draft { scene, picked, fronts, .. }: &Draft) -> bool {
    scene.camera.zip(outline(scene, *picked)).is_some_and(|(camera, shown)| {
        let bound = MAX_MISS * UVec2::from(camera.size).max_element() as f32;
        let mut corners = fronts[*picked].placed_px.into_iter().zip(shown.corners_px);
        corners.all(|(placed, shown)| placed.is_none_or(|placed| Vec2::from(placed).distance(shown.into()) < bound))
    })
}
