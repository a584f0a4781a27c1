//! The Plan view as a whole: it takes the visitor's inputs and the planner's answers, and says what to show.

mod inputs;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use glam::{UVec2, Vec2};
use leeway_plan::MapCell;
use leeway_raster::{Frame, Texture};
use leeway_report::robot::staging::{StagedPlan, Trial};
use leeway_scene::Scene;

use crate::editor::{Editor, Refusal};
use crate::gestures::Gestures;
use crate::messages::{FrontMark, Mode, Overlay, Panel, Report, Tick};
use crate::overlay::MAX_FRONTS;
use crate::pace::Pace;
use crate::playback::Playback;
use crate::set::{BACKGROUND, Cast, Set, Take};
use crate::viewpoint::{Subject, Viewpoint};
use crate::{panel, photo};

/// A longer gap between two ticks was spent out of sight, or at rest.
const LONGEST_TICK_MS: f32 = 250.0;
/// The view widens if the photo leaves out this share of the robot. If it still leaves out the second, the hint says so.
const CUT_OFF: f32 = 0.2;
const OUT_OF_SIGHT: f32 = 0.7;

/// The Plan view's state.
#[derive(Default)]
pub struct Stage {
    editor: Editor,
    mode: Mode,
    /// Whether the next drag draws a front.
    is_adding: bool,
    refusal: Option<Refusal>,
    gestures: Gestures,
    viewpoint: Viewpoint,
    playback: Playback,
    /// The plan, and the editor's revision that it is for.
    cast: Option<(u32, Cast)>,
    set: Set,
    pace: Pace,
    /// The last tick, without its inputs.
    screen: Tick,
    was_moving: bool,
    /// What the page was last told.
    panel: Option<Panel>,
    overlay: Overlay,
    drawn: Option<Drawn>,
    /// Counts the changes to the picture that [`Drawn`] doesn't otherwise show.
    changes: u32,
}

/// All that a frame depends on.
#[derive(PartialEq)]
struct Drawn {
    pixels: UVec2,
    viewpoint: Viewpoint,
    mode: Mode,
    moment: (usize, f32),
    revision: u32,
    changes: u32,
}

impl Stage {
    /// Starts anew with a scene that has passed its check, and the picture that its camera took.
    pub fn open(&mut self, scene: Scene, picture: Option<Texture>) {
        let photo = pinhole_photo(&scene, picture);
        self.editor.open(scene, photo);
        self.refusal = None;
        if self.mode == Mode::Correct {
            self.mode = Mode::Watch;
        }
        self.face_look();
    }

    /// Takes a second look at the picked front, or says why not.
    pub fn add_look(&mut self, scene: Scene, picture: Option<Texture>) -> Result<(), String> {
        let photo = pinhole_photo(&scene, picture);
        self.editor.add_look(scene, photo).map_err(|Refusal(why)| why)?;
        self.refusal = None;
        self.mode = Mode::Watch;
        self.face_look();
        Ok(())
    }

    /// The scene to plan for and to save, with its picked front.
    pub fn scene(&self) -> Scene {
        self.editor.to_save()
    }

    /// Changes whenever that does.
    pub fn revision(&self) -> u32 {
        self.editor.revision()
    }

    /// Shows a plan for this revision. One for another front or another robot plays once.
    pub fn show_plan(&mut self, revision: u32, plan: StagedPlan) {
        let mut earlier = self.cast.take();
        let is_new = earlier.as_ref().is_none_or(|(of, cast)| *of != revision || !cast.has_figure(&plan.figure));
        // Until its own trial comes, the last one keeps the stage split.
        let trial = earlier.as_mut().and_then(|(_, cast)| cast.trial.take()).filter(|_| !is_new);
        let mut cast = Cast::new(plan, earlier.map(|(_, cast)| cast));
        cast.trial = trial;
        self.cast = Some((revision, cast));
        self.changes += 1;
        if is_new {
            self.replay();
        }
        // A front that is being corrected must stay under the finger.
        if is_new && self.mode != Mode::Correct {
            self.frame_robot();
        }
        if is_new && self.editor.now().photo.is_none() && self.mode != Mode::Correct {
            self.enter_room();
        }
    }

    /// Lays the last plan's odds on the floor.
    pub fn show_map(&mut self, cells: Vec<MapCell>) {
        self.cast.iter_mut().for_each(|(_, cast)| cast.set_map(&cells));
        self.changes += 1;
    }

    /// Takes the last plan's trial.
    pub fn show_trial(&mut self, trial: Option<Trial>) {
        self.cast.iter_mut().zip([trial]).for_each(|((_, cast), trial)| cast.trial = trial);
        self.changes += 1;
        if self.mode == Mode::Compare {
            self.replay();
        }
    }

    /// Takes what has happened. It gives a frame if the picture has changed and is in sight.
    pub fn step(&mut self, mut tick: Tick) -> (Report, Option<Frame>) {
        let elapsed_ms = if self.was_moving { ((tick.now_ms - self.screen.now_ms) as f32).max(0.0) } else { 0.0 };
        let inputs = std::mem::take(&mut tick.inputs);
        // A stage that is hidden has no size.
        let has_room = tick.size.iter().all(|&side| side >= 1.0);
        self.screen =
            Tick { is_in_sight: tick.is_in_sight && has_room, size: tick.size.map(|side| side.max(1.0)), ..tick };
        let viewpoint = self.viewpoint;
        self.take(inputs);
        let is_steered = self.viewpoint != viewpoint;

        if self.was_moving {
            self.pace.learn(elapsed_ms);
        }
        let elapsed_ms = elapsed_ms.min(LONGEST_TICK_MS);
        let jumps = self.screen.wants_stillness || self.editor.now().photo.is_none();
        let is_flying = self.viewpoint.advance(if jumps { f32::INFINITY } else { elapsed_ms });
        self.playback.advance(elapsed_ms);
        self.was_moving = self.screen.is_in_sight && (is_flying || is_steered || self.playback.is_playing);

        let frame = self.frame();
        let panel = Some(self.current_panel()).filter(|panel| Some(panel) != self.panel.as_ref());
        let overlay = Some(self.current_overlay()).filter(|overlay| *overlay != self.overlay);
        panel.iter().for_each(|panel| self.panel = Some(panel.clone()));
        overlay.iter().for_each(|overlay| self.overlay = overlay.clone());
        (Report { panel, overlay, opened: self.playback.opened(), is_moving: self.was_moving }, frame)
    }

    /// Turns to a look that is new on the stage.
    fn face_look(&mut self) {
        let draft = self.editor.now();
        self.is_adding = draft.part().is_none() && draft.scene.camera.is_some();
        self.viewpoint = Viewpoint::default();
        self.playback = Playback::default();
        self.set_mode(if self.is_adding { Mode::Correct } else { self.mode });
    }

    /// Without a photo, only corrections are made from where the camera stood.
    fn set_mode(&mut self, mode: Mode) {
        let was_correcting = std::mem::replace(&mut self.mode, mode) == Mode::Correct;
        self.is_adding &= mode == Mode::Correct;
        if mode == Mode::Correct && self.editor.now().scene.camera.is_some() {
            self.viewpoint.leave_room();
        } else if self.editor.now().photo.is_none() {
            self.enter_room();
        }
        self.replay();
        if was_correcting != (mode == Mode::Correct) {
            self.frame_robot();
        }
    }

    /// Zooms out to take in a robot that stands beside the photo, and back in for one that doesn't, or for none.
    fn frame_robot(&mut self) {
        let Some((camera, _)) = self.subject().photo else { return };
        let opened = Take::new(self.editor.now(), self.cast().filter(|_| self.mode != Mode::Correct), None, 1.0);
        let is_cut = opened.share_out_of(&camera) > CUT_OFF;
        self.viewpoint.reframe(if is_cut { opened.bounds_with(&camera) } else { [Vec2::ZERO, Vec2::ONE] });
    }

    fn enter_room(&mut self) {
        self.viewpoint.enter_room(self.take_of(0).best_heading());
    }

    fn replay(&mut self) {
        let rounds = match self.mode {
            Mode::Correct => 0,
            _ => self.trial().map_or(usize::from(self.cast().is_some_and(Cast::moves)), |trial| trial.replays.len()),
        };
        self.playback = Playback::new(rounds, rounds > 0 && !self.screen.wants_stillness);
    }

    /// The plan, if it is for the scene as it is now.
    fn cast(&self) -> Option<&Cast> {
        self.cast.as_ref().filter(|(revision, _)| *revision == self.editor.revision()).map(|(_, cast)| cast)
    }

    /// The trial, if it is on the stage.
    fn trial(&self) -> Option<&Trial> {
        self.cast()?.trial.as_ref().filter(|_| self.mode == Mode::Compare)
    }

    /// What one side of the stage shows now.
    fn take_of(&self, side: usize) -> Take<'_> {
        let cast = self.cast().filter(|_| self.mode != Mode::Correct);
        let replay = self.trial().and_then(|trial| trial.replays.get(self.playback.round));
        Take::new(self.editor.now(), cast, replay.map(|replay| &replay.sides[side]), self.playback.opened())
    }

    fn size(&self) -> Vec2 {
        self.screen.size.into()
    }

    fn subject(&self) -> Subject {
        let draft = self.editor.now();
        let photo = draft.scene.camera.map(|camera| (photo::view(&camera), photo::size(&camera)));
        Subject { photo, target: Take::new(draft, self.cast(), None, 0.0).target() }
    }

    fn frame(&mut self) -> Option<Frame> {
        let pixels = self.pace.pixels(self.size(), self.screen.density, self.was_moving);
        let drawn = Some(Drawn {
            pixels,
            viewpoint: self.viewpoint,
            mode: self.mode,
            moment: (self.playback.round, self.playback.opened()),
            revision: self.editor.revision(),
            changes: self.changes,
        });
        if !self.screen.is_in_sight || drawn == self.drawn {
            return None;
        }
        self.drawn = drawn;
        let sides = if self.trial().is_some() { 2 } else { 1 };
        let view = self.viewpoint.view(&self.subject(), self.size(), sides);
        self.set.follow(self.editor.revision());
        let shots = (0..sides).map(|side| self.set.shot(&self.take_of(side), view, self.viewpoint.departure()));
        Some(Frame { size: pixels, background: BACKGROUND, shots: shots.collect() })
    }

    fn current_panel(&self) -> Panel {
        let mut panel = Panel {
            mode: self.mode,
            is_room: self.viewpoint.is_room(),
            takes_swipes: self.is_adding || self.mode == Mode::Correct || self.viewpoint.is_zoomed(),
            is_playing: self.playback.is_playing,
            is_adding: self.is_adding,
            refusal: self.refusal.clone().map(|Refusal(why)| why).unwrap_or_default(),
            trial: self.trial().map(|trial| panel::trial(trial, self.playback.round)).unwrap_or_default(),
            ..panel::of_editor(&self.editor)
        };
        let view = self.viewpoint.view(&self.subject(), self.size(), 1);
        panel.hint = panel::hint(self.editor.now(), &panel, self.take_of(0).share_out_of(&view) > OUT_OF_SIGHT).into();
        panel
    }

    fn current_overlay(&self) -> Overlay {
        if self.trial().is_some() {
            return Overlay::default();
        }
        let draft = self.editor.now();
        let view = self.viewpoint.view(&self.subject(), self.size(), 1);
        let covers = self.take_of(0).covers(view.eye());
        let parts =
            draft.scene.parts.iter().enumerate().filter(|(index, _)| *index < MAX_FRONTS || *index == draft.picked);
        let fronts = parts.filter_map(|(index, part)| {
            let is_picked = index == draft.picked && draft.unjoined.is_none();
            Some(FrontMark { is_picked, is_covered: covers(part), ..FrontMark::of(index, part, &view, self.size())? })
        });
        let fronts = Vec::from_iter(fronts);
        let has_grips = self.mode == Mode::Correct && !self.is_adding && self.viewpoint.departure() == 0.0;
        let picked = fronts.iter().find(|mark| has_grips && mark.is_picked);
        Overlay {
            grips: picked.map(|mark| mark.grips(self.size())).unwrap_or_default(),
            stroke: self
                .gestures
                .stroke()
                .filter(|_| self.is_adding && self.editor.is_astray())
                .map(|it| it.map(Vec2::into)),
            fronts,
        }
    }
}

fn pinhole_photo(scene: &Scene, picture: Option<Texture>) -> Option<Rc<Texture>> {
    Some(Rc::new(photo::undistorted(picture?, &scene.camera?)))
}
