//! The scene with the visitor's corrections, each of which can be undone.

mod drag;
mod first_choice;
mod lengths;
mod looks;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use leeway_core::message::{Explain, Skin};
use leeway_raster::Texture;
use leeway_report::robot::word_scene;
use leeway_scene::lift::removed;
use leeway_scene::{Kind, KindProbabilities, KindSource, Part, Scene, SceneError};

use self::drag::Drag;
use self::first_choice::{first_choice, shortlist};
use crate::messages::Grip;

/// This many corrections can be undone.
const MAX_HISTORY: usize = 50;

/// Why a correction changed nothing, in the page's words.
#[derive(Clone, Debug, PartialEq)]
pub struct Refusal(pub String);

impl From<SceneError> for Refusal {
    fn from(why: SceneError) -> Self {
        Self(why.sentence(Skin::Page))
    }
}

/// One state of the visitor's work.
#[derive(Clone, Default)]
pub struct Draft {
    /// Its own `picked` is not used.
    pub scene: Rc<Scene>,
    /// As a pinhole camera would have taken it.
    pub photo: Option<Rc<Texture>>,
    /// Past the last part only if there is none.
    pub picked: usize,
    /// An earlier look and its picked part, until the visitor says which front of this one that is.
    pub unjoined: Option<(Rc<Scene>, usize)>,
    /// The work as it stood when this look was added to it.
    pub before_look: Option<Rc<Draft>>,
    /// One for each part.
    fronts: Vec<FrontMemory>,
}

/// What the scene doesn't keep of a front.
#[derive(Clone, Copy, Default)]
struct FrontMemory {
    /// The corners that the visitor has placed.
    placed_px: [Option<[f32; 2]>; 4],
    /// Its kind before the visitor chose one.
    seen: Option<(Kind, KindSource, Option<KindProbabilities>)>,
}

#[derive(Default)]
pub struct Editor {
    /// During a drag, as it would be if that ended now.
    now: Draft,
    opened: Draft,
    /// The fronts that it might have opened on, best first.
    pub shortlist: Vec<usize>,
    history: Vec<Draft>,
    drag: Option<Drag>,
    /// What the arrow keys last moved. A run of such steps is undone as one.
    nudged: Option<Grip>,
    revision: u32,
}

impl Draft {
    fn new(scene: Scene, picked: usize, photo: Option<Rc<Texture>>) -> Self {
        Self {
            picked,
            fronts: vec![FrontMemory::default(); scene.parts.len()],
            scene: Rc::new(scene),
            photo,
            unjoined: None,
            before_look: None,
        }
    }

    pub fn part(&self) -> Option<&Part> {
        self.scene.parts.get(self.picked)
    }

    /// The picked part as it was before the visitor chose its kind, if they have.
    pub fn part_as_seen(&self) -> Option<Part> {
        let (kind, kind_source, kind_probabilities) = self.fronts.get(self.picked)?.seen?;
        Some(Part { kind, kind_source, kind_probabilities, ..self.part()?.clone() })
    }

    fn with_scene(&self, scene: Scene) -> Self {
        Self { scene: Rc::new(scene), ..self.clone() }
    }
}

impl Editor {
    /// Starts anew with a scene that has passed its check.
    pub fn open(&mut self, scene: Scene, photo: Option<Rc<Texture>>) {
        let shortlist = shortlist(&scene);
        let picked = scene.picked.or(shortlist.first().copied()).unwrap_or(0);
        let opened = Draft::new(scene, picked, photo);
        *self = Self { now: opened.clone(), opened, shortlist, revision: self.revision + 1, ..Self::default() };
    }

    pub fn now(&self) -> &Draft {
        &self.now
    }

    /// Changes whenever [`Self::to_save`] does.
    pub fn revision(&self) -> u32 {
        self.revision
    }

    pub fn can_undo(&self) -> bool {
        !self.history.is_empty()
    }

    pub fn is_corrected(&self) -> bool {
        !Rc::ptr_eq(&self.now.scene, &self.opened.scene)
    }

    /// The scene to plan for and to save, without a drag that hasn't ended.
    pub fn to_save(&self) -> Scene {
        let draft = self.drag.as_ref().map_or(&self.now, |drag| &drag.before);
        let picked = draft.part().map(|_| draft.picked);
        word_scene(Scene { picked, ..Scene::clone(&draft.scene) }, Skin::Page)
    }

    /// Picks a front, or if the scene has no such one, the one that it opened on. After a second look, this says which
    /// front is the earlier one's.
    pub fn pick(&mut self, front: Option<usize>) -> Result<(), Refusal> {
        self.cancel();
        let is_there = |front: &usize| *front < self.now.scene.parts.len();
        let Some(front) = front.filter(is_there).or(Some(self.opened.picked).filter(is_there)) else { return Ok(()) };
        if self.now.unjoined.is_some() {
            return self.join(front);
        }
        if front != self.now.picked {
            self.switch_to(Draft { picked: front, ..self.now.clone() });
        }
        Ok(())
    }

    /// Says how the picked front opens, or with `None`, leaves that to the picture again.
    pub fn set_kind(&mut self, kind: Option<Kind>) {
        self.cancel();
        let Some(seen) = self.now.part_as_seen().or(self.now.part().cloned()) else { return };
        let mut draft = self.now.clone();
        draft.fronts[draft.picked].seen = kind.map(|_| (seen.kind, seen.kind_source, seen.kind_probabilities));
        let scene = Rc::make_mut(&mut draft.scene);
        scene.parts[draft.picked] = match kind {
            Some(kind) => Part { kind, kind_source: KindSource::Given, ..seen },
            None => seen,
        };
        scene.note_ambiguous_kinds();
        self.commit(draft);
    }

    /// Deletes the picked front.
    pub fn remove(&mut self) -> Result<(), Refusal> {
        self.cancel();
        let mut draft = self.now.with_scene(removed(&self.now.scene, self.now.picked)?);
        draft.fronts.remove(draft.picked);
        draft.picked = first_choice(&draft.scene);
        self.commit(draft);
        Ok(())
    }

    pub fn undo(&mut self) {
        self.cancel();
        if let Some(earlier) = self.history.pop() {
            self.switch_to(earlier);
        }
    }

    fn commit(&mut self, draft: Draft) {
        if self.history.len() == MAX_HISTORY {
            self.history.remove(0);
        }
        self.history.push(self.now.clone());
        self.switch_to(draft);
    }

    fn switch_to(&mut self, draft: Draft) {
        self.now = draft;
        self.nudged = None;
        self.revision += 1;
    }
}
