//! The clock of the motion. It plays its rounds once, so that a page that is left open costs nothing.

/// A round waits, opens the front, and shows how that ended.
const WAIT_MS: f32 = 350.0;
const OPENING_MS: f32 = 1700.0;
const LINGER_MS: f32 = 700.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Playback {
    rounds: usize,
    pub round: usize,
    /// Since that round began.
    ms: f32,
    pub is_playing: bool,
}

impl Playback {
    /// At the start if it `plays`, and else with the first round's front open.
    pub fn new(rounds: usize, plays: bool) -> Self {
        Self { rounds, round: 0, ms: if plays { 0.0 } else { WAIT_MS + OPENING_MS }, is_playing: plays && rounds > 0 }
    }

    /// The share of the round's motion that is done.
    pub fn opened(&self) -> f32 {
        ((self.ms - WAIT_MS) / OPENING_MS).clamp(0.0, 1.0)
    }

    pub fn scrub(&mut self, opened: f32) {
        self.ms = WAIT_MS + opened * OPENING_MS;
        self.is_playing = false;
    }

    pub fn toggle(&mut self) {
        self.is_playing = !self.is_playing && self.rounds > 0;
        if self.is_playing && self.opened() == 1.0 {
            self.round = (self.round + 1) % self.rounds;
            self.ms = 0.0;
        }
    }

    pub fn advance(&mut self, ms: f32) {
        if !self.is_playing {
            return;
        }
        self.ms += ms;
        if self.round + 1 == self.rounds {
            self.is_playing = self.opened() < 1.0;
        } else if self.ms > WAIT_MS + OPENING_MS + LINGER_MS {
            self.round += 1;
            self.ms = 0.0;
        }
    }
}
