//! From pointers to taps, drags and pinches.

use glam::Vec2;

use crate::messages::Phase;

/// A pointer that has strayed less than this many CSS pixels is tapping.
const SLOP: f32 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gesture {
    Tap(Vec2),
    /// The first of a drag has `previous` at `from`.
    Drag {
        from: Vec2,
        previous: Vec2,
        to: Vec2,
        is_first: bool,
    },
    /// A drag ends.
    Drop,
    /// A drag is broken off.
    Abandon,
    /// The middle of two fingers has moved `by` this much to `at`, and their distance has grown by `factor`.
    Pinch {
        at: Vec2,
        by: Vec2,
        factor: f32,
    },
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Idle,
    Pressed(Vec2),
    Dragging(Vec2),
    /// It lasts until every finger is lifted.
    Pinching,
}

#[derive(Default)]
pub struct Gestures {
    /// Those that are down, by their numbers.
    pointers: Vec<(i32, Vec2)>,
    state: State,
}

impl Gestures {
    pub fn follow(&mut self, phase: Phase, id: i32, at: Vec2) -> Option<Gesture> {
        match phase {
            Phase::Down => self.press(id, at),
            Phase::Move => self.slide(id, at),
            Phase::Up | Phase::Cancel => {
                self.pointers.remove(self.pointers.iter().position(|it| it.0 == id)?);
                let next = if self.pointers.is_empty() { State::Idle } else { State::Pinching };
                match (std::mem::replace(&mut self.state, next), phase) {
                    (State::Pressed(from), Phase::Up) => Some(Gesture::Tap(from)),
                    (State::Dragging(_), Phase::Up) => Some(Gesture::Drop),
                    (State::Dragging(_), _) => Some(Gesture::Abandon),
                    _ => None,
                }
            }
        }
    }

    /// Where the drag that is under way began, and where it is.
    pub fn stroke(&self) -> Option<[Vec2; 2]> {
        let State::Dragging(from) = self.state else { return None };
        Some([from, self.pointers.first()?.1])
    }

    fn press(&mut self, id: i32, at: Vec2) -> Option<Gesture> {
        self.pointers.retain(|it| it.0 != id);
        self.pointers.push((id, at));
        let next = if self.pointers.len() == 1 { State::Pressed(at) } else { State::Pinching };
        matches!(std::mem::replace(&mut self.state, next), State::Dragging(_)).then_some(Gesture::Abandon)
    }

    fn slide(&mut self, id: i32, to: Vec2) -> Option<Gesture> {
        let previous = std::mem::replace(&mut self.pointers.iter_mut().find(|it| it.0 == id)?.1, to);
        match self.state {
            State::Pressed(from) if from.distance(to) >= SLOP => {
                self.state = State::Dragging(from);
                Some(Gesture::Drag { from, previous: from, to, is_first: true })
            }
            State::Dragging(from) => Some(Gesture::Drag { from, previous, to, is_first: false }),
            State::Pinching => {
                let (_, other) = *self.pointers.iter().find(|it| it.0 != id)?;
                let factor = to.distance(other).max(SLOP) / previous.distance(other).max(SLOP);
                Some(Gesture::Pinch { at: to.midpoint(other), by: (to - previous) / 2.0, factor })
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::*;

    #[test]
    fn a_shaky_tap_is_a_tap_and_a_second_finger_breaks_off_a_drag() {
        let mut gestures = Gestures::default();
        let mut follow = |phase, id, x| gestures.follow(phase, id, vec2(x, 0.0));
        assert_eq!(
            [follow(Phase::Move, 1, 0.0), follow(Phase::Down, 1, 10.0), follow(Phase::Move, 1, 12.0)],
            [None; 3]
        );
        assert_eq!(follow(Phase::Up, 1, 12.0), Some(Gesture::Tap(vec2(10.0, 0.0))));

        follow(Phase::Down, 1, 10.0);
        assert!(matches!(follow(Phase::Move, 1, 20.0), Some(Gesture::Drag { is_first: true, .. })));
        assert_eq!(follow(Phase::Down, 2, 40.0), Some(Gesture::Abandon));
        let pinch = Gesture::Pinch { at: vec2(40.0, 0.0), by: vec2(10.0, 0.0), factor: 2.0 };
        assert_eq!(follow(Phase::Move, 2, 60.0), Some(pinch));
        assert_eq!([follow(Phase::Up, 2, 60.0), follow(Phase::Move, 1, 90.0), follow(Phase::Up, 1, 90.0)], [None; 3]);
    }
}
