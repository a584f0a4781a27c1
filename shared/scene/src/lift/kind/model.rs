//! A small network gives each kind's probability from geometry, which is then pooled with the front's appearance.
//!
//! The network is asked about one side's hinge at a time, so a mirrored front gets exactly the mirrored answer.

use std::sync::LazyLock;

use leeway_core::probability::softmax;
use serde::Deserialize;

use crate::lift::front::MIN_EDGE;
use crate::{HandleAxis, HandleShape, KindCues, KindProbabilities};

/// Appearance counts as no surer than this against a class, which bounds what an unfamiliar front can do.
const MIN_APPEARANCE: f32 = 0.03;
/// A freezer's drawer looks like a dishwasher, but no oven or dishwasher lies right under a tall door. There, this share
/// of their probability goes to the drawer. It is a judgement, since the labels hold few freezers.
const FREEZER_SHARE: f32 = 0.8;
const SIGNALS: usize = 26;
/// Drawer, the side that is asked about, bottom and top.
const OUTPUTS: usize = 4;

/// `python -m tools.heads.kinds.fit` writes this file.
static BUILT_IN: LazyLock<Model> =
    LazyLock::new(|| serde_json::from_str(include_str!("model.json")).expect("the built-in model is valid"));

/// A front as it was measured, in metres.
#[derive(Clone, Copy, Debug)]
pub struct Geometry {
    /// From the handle to the left, top, right and bottom edge.
    pub reaches: [f64; 4],
    /// Above the floor, which may be a guess.
    pub handle_height: f64,
    pub axis: HandleAxis,
    pub shape: Option<HandleShape>,
}

#[derive(Deserialize)]
struct Model {
    /// For each hidden unit, its weight on each signal and then in each output. The first unit gives the biases.
    units: Vec<f32>,
    /// How much each of the two opinions counts.
    geometry_exponent: f32,
    appearance_exponent: f32,
    /// Added to an appliance's log odds.
    appliance_bias: f32,
    /// The share of the log odds that is lost if it looks wholly like no front.
    doubt: f32,
}

pub fn probabilities(geometry: &Geometry, cues: &KindCues) -> KindProbabilities {
    let model = &*BUILT_IN;
    let [by_left, by_right] = [0, 2].map(|side| model.logits(&signals(geometry, cues, side)));
    let both = |output: usize| (by_left[output] + by_right[output]) / 2.0;
    let by_geometry = softmax(&[both(0), by_left[1], by_right[1], both(2), both(3)]);
    let by_geometry = std::array::from_fn(|kind| by_geometry[kind].max(f32::MIN_POSITIVE));
    let was_seen = cues.appearance != [0.0; 3];
    let [drawer, left, right, appliance, flap] =
        if was_seen { model.pooled(by_geometry, cues.appearance) } else { by_geometry };
    let freezer = if cues.under_door { FREEZER_SHARE * appliance } else { 0.0 };
    KindProbabilities::from_weights([drawer + freezer, left, right, appliance - freezer, flap].map(f64::from))
}

impl Model {
    fn logits(&self, signals: &[f32; SIGNALS]) -> [f32; OUTPUTS] {
        let mut logits = [0.0; OUTPUTS];
        for unit in self.units.chunks_exact(SIGNALS + OUTPUTS) {
            let activation = unit.iter().zip(signals).map(|(weight, signal)| weight * signal).sum::<f32>().max(0.0);
            for (logit, weight) in logits.iter_mut().zip(&unit[SIGNALS..]) {
                *logit += weight * activation;
            }
        }
        logits
    }

    /// A logarithmic opinion pool over drawer, door and appliance. Appearance tells neither a door's hand nor a flap, so
    /// those keep the shares that geometry gave them.
    fn pooled(&self, [drawer, left, right, appliance, flap]: [f32; 5], appearance: [f32; 3]) -> [f32; 5] {
        let door = left + right;
        let trust = 1.0 - self.doubt * (1.0 - appearance.iter().sum::<f32>());
        let logit = |by_geometry: f32, class: usize, bias: f32| {
            let by_appearance = appearance[class] + MIN_APPEARANCE;
            trust * (self.geometry_exponent * by_geometry.ln() + self.appearance_exponent * by_appearance.ln() + bias)
        };
        let pool = softmax(&[logit(drawer, 0, 0.0), logit(door, 1, 0.0), logit(appliance, 2, self.appliance_bias)]);
        let share = |class: usize| pool[class] * (drawer + door + appliance);
        [share(0), share(1) * left / door, share(1) * right / door, share(2), flap]
    }
}

/// As `tools/heads/kinds/signals.py` has them. `side` is the edge whose hinge is asked about.
fn signals(geometry: &Geometry, cues: &KindCues, side: usize) -> [f32; SIGNALS] {
    // The reaches are from the middle between two handles.
    let [across, up] = cues.other_handle;
    let shifts = [across, -up, -across, up];
    let reach = |edge: usize| (geometry.reaches[edge].max(MIN_EDGE) as f32 + shifts[edge] / 2.0).max(MIN_EDGE as f32);
    let [own, above, other, below] = [side, 1, 2 - side, 3].map(reach);
    let [width, height] = [own + other, above + below];
    let upright = if geometry.axis == HandleAxis::Vertical { 1.0 } else { -1.0 };
    let (boxed_axis, bar_axis, bar_length) = match geometry.shape {
        None => (upright, 0.0, 0.0),
        Some(HandleShape::Knob { .. }) => (0.0, 0.0, 0.0),
        Some(HandleShape::Bar { length, .. }) => (0.0, upright, length as f32),
    };
    let log = |metres: f32| (metres.min(1.5) / 0.3).ln();
    [
        1.0,
        log(width),
        log(height),
        log(own),
        log(other),
        log(above),
        log(below),
        2.0 * (own - other) / width,
        2.0 * (below - above) / height,
        2.0 * (geometry.handle_height.clamp(0.0, 2.2) as f32 - 0.9),
        boxed_axis,
        bar_axis,
        matches!(geometry.shape, Some(HandleShape::Knob { .. })).into(),
        2.0 * bar_length.min(0.6),
        2.0 * (across.abs() / width).min(1.0),
        4.0 * up.abs().min(0.4),
        cues.unseen[side].into(),
        cues.unseen[2 - side].into(),
        cues.unseen[1].into(),
        cues.unseen[3].into(),
        cues.neighbours[side].into(),
        cues.neighbours[2 - side].into(),
        cues.neighbours[1].into(),
        cues.neighbours[3].into(),
        cues.under_drawer.into(),
        cues.outline_risk,
    ]
}
