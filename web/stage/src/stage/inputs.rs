//! What each of the visitor's inputs does.

use std::rc::Rc;

use glam::Vec2;
use leeway_scene::lift::outline;
use leeway_scene::{Kind, Part};

use super::Stage;
use crate::editor::{Editor, Refusal};
use crate::gestures::Gesture;
use crate::messages::{Grip, Input, Mode, Phase};
use crate::photo;

/// An arrow key moves a grip by this many CSS pixels, and drags the picture by this many.
const NUDGE: f32 = 2.0;
const KEY_DRAG: f32 = 30.0;
/// Half the sides of a front that the keyboard adds, as shares of the stage.
const NEW_FRONT: Vec2 = Vec2::new(0.07, 0.1);

impl Stage {
    /// Of a run of one pointer's moves, only the last counts.
    pub(super) fn take(&mut self, inputs: Vec<Input>) {
        let mover = |input: &Input| if let Input::Pointer(Phase::Move, id, _) = input { Some(*id) } else { None };
        let mut inputs = inputs.into_iter().peekable();
        while let Some(input) = inputs.next() {
            if mover(&input).is_some() && inputs.peek().and_then(mover) == mover(&input) {
                continue;
            }
            let revision = self.editor.revision();
            let outcome = self.follow(input);
            if self.editor.revision() != revision {
                self.refusal = None;
                self.replay();
            }
            self.refusal = outcome.err().or(self.refusal.take());
        }
    }

    fn follow(&mut self, input: Input) -> Result<(), Refusal> {
        match input {
            Input::Pointer(phase, id, at) => {
                return self.gestures.follow(phase, id, at.into()).map_or(Ok(()), |it| self.gesture(it));
            }
            Input::Zoom(factor, at) => {
                let at = at.map_or_else(|| self.focus(), Vec2::from);
                self.viewpoint.zoom(factor, at, &self.subject(), self.size());
            }
            Input::Arrow(Some(grip), way) => {
                return self.editor.nudge(grip, self.pixel(Vec2::from(way) * NUDGE) - self.pixel(Vec2::ZERO));
            }
            Input::Arrow(None, way) => {
                self.steer(Vec2::from(way) * if self.viewpoint.is_zoomed() { -KEY_DRAG } else { KEY_DRAG })
            }
            Input::Enter if self.is_adding => {
                let [from, to] = [0.5 - NEW_FRONT, 0.5 + NEW_FRONT].map(|share| self.pixel(share * self.size()));
                self.editor.stroke(None, from, to)?;
                self.is_adding = false;
            }
            Input::Enter | Input::Play => self.playback.toggle(),
            Input::Escape if self.editor.now().unjoined.is_some() && !self.is_adding => self.go_back(Editor::drop_look),
            Input::Escape => {
                self.editor.cancel();
                self.is_adding = false;
            }
            Input::Room(true) => {
                if self.mode == Mode::Correct {
                    self.set_mode(Mode::Watch);
                }
                self.enter_room();
            }
            Input::Room(false) => self.viewpoint.leave_room(),
            Input::Mode(mode) => {
                self.refusal = None;
                self.set_mode(mode);
            }
            Input::Scrub(opened) => self.playback.scrub(opened),
            Input::Pick(front) => {
                self.is_adding = false;
                return self.editor.pick(front);
            }
            Input::Add => {
                self.refusal = None;
                self.is_adding = !self.is_adding && self.editor.now().scene.camera.is_some();
                self.set_mode(Mode::Correct);
            }
            Input::Remove => return self.editor.remove(),
            Input::Undo => self.go_back(Editor::undo),
            Input::DropLook => self.go_back(Editor::drop_look),
            Input::Kind(choice) => {
                self.editor.set_kind(choice.checked_sub(1).and_then(|it| Kind::ALL.get(it).copied()))
            }
            Input::Length(front, measure, typed) => {
                self.refusal = None;
                return self.editor.set_length(front, measure, &typed);
            }
            Input::Unplan => {
                self.cast = None;
                self.changes += 1;
                self.replay();
            }
        }
        Ok(())
    }

    /// To an earlier state, which may be of another look.
    fn go_back(&mut self, step: fn(&mut Editor)) {
        let photo = self.editor.now().photo.as_ref().map(Rc::as_ptr);
        step(&mut self.editor);
        if self.editor.now().photo.as_ref().map(Rc::as_ptr) != photo {
            self.face_look();
        }
    }

    fn gesture(&mut self, gesture: Gesture) -> Result<(), Refusal> {
        match gesture {
            Gesture::Tap(at) => return self.tap(at),
            Gesture::Drag { from, previous, to, is_first } => {
                let grip = self.overlay.grip_at(from);
                if is_first && (self.is_adding || grip.is_some()) {
                    self.editor.grab(grip.filter(|_| !self.is_adding), self.pixel(from));
                }
                match self.editor.is_dragging() {
                    true => self.editor.drag_to(self.pixel(to)),
                    false => self.steer(to - previous),
                }
            }
            Gesture::Drop if self.editor.is_dragging() => {
                self.editor.release()?;
                self.is_adding = false;
            }
            Gesture::Drop => {}
            Gesture::Abandon => self.editor.cancel(),
            Gesture::Pinch { at, by, factor } => {
                self.viewpoint.drag(by, &self.subject(), self.size());
                self.viewpoint.zoom(factor, at, &self.subject(), self.size());
            }
        }
        Ok(())
    }

    /// Picks a front. On the picked one it places a handle that was only a guess, or else plays the motion again.
    fn tap(&mut self, at: Vec2) -> Result<(), Refusal> {
        let draft = self.editor.now();
        let awaits_handle = draft.part().is_some_and(Part::is_handle_guessed) && self.overlay.grip_at(at).is_some();
        if let Some(shown) = awaits_handle.then(|| outline(&draft.scene, draft.picked)).flatten() {
            return self.editor.stroke(Some(Grip::Handle), shown.handle_px.into(), self.pixel(at));
        }
        match self.overlay.front_at(at).filter(|_| !self.is_adding) {
            Some(front) if front == draft.picked && draft.unjoined.is_none() => self.replay(),
            Some(front) => self.editor.pick(Some(front))?,
            None => {}
        }
        Ok(())
    }

    /// A drag that holds nothing slides a zoomed photo, and else turns the photo into the room.
    fn steer(&mut self, by: Vec2) {
        if self.mode != Mode::Correct && !self.viewpoint.is_zoomed() && !self.viewpoint.is_room() {
            self.viewpoint.enter_room(self.take_of(0).camera_heading());
        }
        self.viewpoint.drag(by, &self.subject(), self.size());
    }

    /// Where a zoom with no pointer closes in: on the picked front's handle, if the stage shows it.
    fn focus(&self) -> Vec2 {
        let picked = self.overlay.fronts.iter().find(|mark| mark.is_picked);
        picked.map_or(self.size() / 2.0, |mark| Vec2::from(mark.handle).clamp(Vec2::ZERO, self.size()))
    }

    /// The pixel of the camera's picture that is at a place of the stage.
    fn pixel(&self, at: Vec2) -> Vec2 {
        self.editor.now().scene.camera.map_or(at, |camera| {
            photo::taken_px(&camera, self.viewpoint.in_photo(at, photo::size(&camera), self.size()))
        })
    }
}
