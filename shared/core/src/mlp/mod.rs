//! The small network behind both UfC and the risk: one hidden layer over a box's signals, appearance and class.
//! It starts at zero output, so its users add it to a sound baseline, and little data leaves them near that.

mod fit;
mod units;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

pub use self::fit::Training;
use self::units::{HIDDEN, Row, Units};

const ZEROS: Row = [0.0; HIDDEN];
/// Standardised inputs are clamped to this, so that a strange box can't give a wild answer.
const INPUT_LIMIT: f32 = 6.0;

/// What the network reads of one box.
#[derive(Clone, Debug)]
pub struct Inputs<'a> {
    /// A few numbers that each say much, such as its score.
    pub signals: Vec<f32>,
    /// The detector's features there; empty if there are none.
    pub appearance: &'a [f32],
    /// Its class's place.
    pub class: usize,
}

/// A fitted network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mlp {
    mean: Vec<f32>,
    gain: Vec<f32>,
    classes: usize,
    outputs: usize,
    /// Rows of `HIDDEN`: one for each input, each class, the hidden bias and each output.
    /// The last hidden unit is always 1, which gives the outputs their bias.
    weights: Vec<f32>,
}

impl Mlp {
    /// The outputs for these boxes, box after box.
    pub fn predict(&self, rows: &[Inputs<'_>]) -> Vec<f32> {
        let layers = self.layers();
        let mut outputs = vec![0.0; rows.len() * self.outputs];
        let mut inputs = Vec::with_capacity(self.mean.len());
        let mut hidden = ZEROS;
        dispatch!(Level::new(), simd => {
            for (row, outputs) in rows.iter().zip(outputs.chunks_exact_mut(self.outputs)) {
                inputs.clear();
                self.standardise(row, &mut inputs);
                // A class that the fit never saw adds nothing, as one with no boxes does.
                layers.hidden(simd, &inputs, layers.classes.get(row.class).unwrap_or(&ZEROS), &mut hidden);
                layers.outputs(simd, &hidden, outputs);
            }
        });
        outputs
    }

    /// Whether a stored network has the sizes that it says and that its user needs.
    pub fn is_whole(&self, classes: usize, outputs: usize) -> bool {
        (self.classes, self.outputs, self.gain.len()) == (classes, outputs, self.mean.len())
            && self.weights.len() == (self.mean.len() + classes + 1 + outputs) * HIDDEN
    }

    /// Appends as many of a box's numbers as the network reads.
    #[inline(always)]
    fn standardise(&self, row: &Inputs<'_>, standard: &mut Vec<f32>) {
        let start = standard.len();
        for numbers in [&row.signals[..], row.appearance] {
            let room = start + self.mean.len() - standard.len();
            standard.extend_from_slice(&numbers[..room.min(numbers.len())]);
        }
        for (x, (mean, gain)) in standard[start..].iter_mut().zip(self.mean.iter().zip(&self.gain)) {
            *x = ((*x - mean) * gain).clamp(-INPUT_LIMIT, INPUT_LIMIT);
        }
    }

    #[inline(always)]
    fn layers(&self) -> Layers<'_> {
        let (inputs, rest) = self.weights.as_chunks().0.split_at(self.mean.len());
        let (classes, rest) = rest.split_at(self.classes);
        Layers { inputs, classes, bias: &rest[0], outputs: &rest[1..] }
    }
}

/// A network's weights.
#[derive(Clone, Copy)]
struct Layers<'a> {
    inputs: &'a [Row],
    classes: &'a [Row],
    bias: &'a Row,
    outputs: &'a [Row],
}

impl Layers<'_> {
    #[inline(always)]
    fn hidden<S: Simd>(self, simd: S, inputs: &[f32], embedding: &Row, hidden: &mut Row) {
        let of_class = Units::load(simd, self.bias).plus(simd, [1.0], std::slice::from_ref(embedding));
        let sums = of_class.plus(simd, inputs.iter().copied(), self.inputs);
        sums.where_positive(simd, sums).store(hidden);
        hidden[HIDDEN - 1] = 1.0;
    }

    #[inline(always)]
    fn outputs<S: Simd>(self, simd: S, hidden: &Row, outputs: &mut [f32]) {
        let hidden = Units::load(simd, hidden);
        for (output, row) in outputs.iter_mut().zip(self.outputs) {
            *output = hidden.dot(Units::load(simd, row));
        }
    }
}
