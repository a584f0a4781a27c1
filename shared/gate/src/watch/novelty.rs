//! Which frames of a stream count as new draws. A scene that stays in view is one draw, however many frames show it.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::layout::Layout;

/// A frame continues a scene if it resembles one of the latest frames this much, which few unrelated photos do.
const MIN_CONTINUING: f32 = 0.25;
/// So many cameras may take turns.
const LATEST_FRAMES: usize = 16;
/// A frame repeats a scene if it resembles any remembered one this much.
const MIN_REPEATING: f32 = 0.7;
const REMEMBERED_SCENES: usize = 256;
/// A scene that changes gradually counts again after this many frames, once it no longer resembles what was counted.
const FRAMES_PER_CLIP: u64 = 1_000;
/// However long the labelled videos were, a new scene may count after this many frames.
const MAX_FRAMES_PER_DRAW: u64 = 100;

/// The latest frames, and the latest of those that counted. The newest are first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Novelty {
    frames: VecDeque<Layout>,
    scenes: VecDeque<Layout>,
    frames_since_scene: u64,
    min_frames_per_scene: u64,
}

impl Novelty {
    /// If the labelled images were videos, whose frames were worth one draw in so many, the stream's count no more often.
    pub fn new(frames_per_draw: f64) -> Self {
        let min_frames_per_scene = (frames_per_draw.round() as u64).min(MAX_FRAMES_PER_DRAW);
        let frames_since_scene = FRAMES_PER_CLIP;
        Self { frames: VecDeque::new(), scenes: VecDeque::new(), frames_since_scene, min_frames_per_scene }
    }

    /// Takes the next frame, and says whether it counts.
    pub fn is_new(&mut self, frame: Layout) -> bool {
        self.frames_since_scene += 1;
        let continues = |earlier: &Layout| frame.resemblance(earlier) >= MIN_CONTINUING;
        let is_new = self.frames_since_scene >= self.min_frames_per_scene
            && (self.frames_since_scene >= FRAMES_PER_CLIP || !self.frames.iter().any(continues))
            && !self.scenes.iter().take(LATEST_FRAMES).any(continues)
            && !self.scenes.iter().any(|earlier| frame.resemblance(earlier) >= MIN_REPEATING);
        if is_new {
            self.frames_since_scene = 0;
            self.scenes.push_front(frame.clone());
            self.scenes.truncate(REMEMBERED_SCENES);
        }
        self.frames.push_front(frame);
        self.frames.truncate(LATEST_FRAMES);
        is_new
    }
}
