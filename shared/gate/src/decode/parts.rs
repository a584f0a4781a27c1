//! The parts model's input size, and its dense outputs as candidates.

use leeway_core::bbox::BBox;
use leeway_core::probability::{entropy_bits, sigmoid};

use crate::candidate::{Candidate, Candidates, Epistemic};
use crate::class_names::plain_name;

/// A drawer's or door's front.
pub const PANEL_LABEL: &str = "panel";
/// A handle or knob.
pub const HANDLE_LABEL: &str = "handle";
/// The classes, in the order of the outputs.
pub const CLASSES: [&str; 2] = [PANEL_LABEL, HANDLE_LABEL];
/// The place of panels in [`CLASSES`].
pub const PANEL: usize = 0;
/// The place of handles in [`CLASSES`].
pub const HANDLE: usize = 1;
/// Candidates that score less are dropped.
pub const SCORE_FLOOR: f32 = 0.1;
/// Cells along the image's long side.
pub const LONG_SIDE_CELLS: usize = 46;
/// A cell's outputs for one class: a logit, then the distances from its middle to the left, top, right and bottom.
pub const PER_CLASS: usize = 5;
/// A cell's outputs for all classes. A head with loss attenuation adds four more for each class: the logarithm of each
/// stored distance's deviation.
pub const PLAIN_OUTPUTS: usize = CLASSES.len() * PER_CLASS;
/// A distance is stored as `ln(cells + DISTANCE_OFFSET)`, so that a cell just outside a small box can vote for it.
pub const DISTANCE_OFFSET: f32 = 1.5;
/// At most this many candidates an image.
const MAX_CANDIDATES: usize = 100;

/// The class that a labeller's name stands for.
pub fn class_of(name: &str) -> Option<usize> {
    let name = plain_name(name);
    let is = |words: &[&str]| name.split(' ').any(|word| words.contains(&word.trim_end_matches('s')));
    is(&["handle", "knob"]).then_some(HANDLE).or(is(&["panel", "door", "drawer"]).then_some(PANEL))
}

/// The centre class of a profile that has a centre network and doesn't say for which class: the handles.
pub fn center_class_among(classes: &[String]) -> Option<usize> {
    classes.iter().position(|name| name == HANDLE_LABEL)
}

/// Columns and rows of cells for an image of this size. The whole image is stretched to fill them.
pub fn grid(size: [u32; 2], long_side_cells: usize) -> [usize; 2] {
    let long_side = f64::from(size[0].max(size[1]));
    size.map(|side| ((f64::from(side) / long_side * long_side_cells as f64).round() as usize).max(1))
}

/// The middle of a cell, in cells.
pub fn cell_center(cell: usize, columns: usize) -> [f32; 2] {
    [(cell % columns) as f32 + 0.5, (cell / columns) as f32 + 0.5]
}

/// The box that one cell's outputs for a class stand for, in cells.
pub fn cell_box(outputs: &[f32], [x, y]: [f32; 2]) -> BBox {
    let [left, top, right, bottom] = [1, 2, 3, 4].map(|slot| outputs[slot].min(6.0).exp() - DISTANCE_OFFSET);
    BBox([x - left, y - top, x + right, y + bottom])
}

struct Vote {
    cell: usize,
    score: f32,
    bbox: BBox,
}

/// Whether two votes are for one object. Handle boxes are small and loose, so near centres count too.
fn same_object(class: usize, a: BBox, b: BBox) -> bool {
    if class == HANDLE { a.center_distance(b) < 0.75 || a.iou(b) > 0.35 } else { a.iou(b) > 0.4 }
}

/// Groups the cells' votes around the strongest ones, and averages each group's boxes.
/// Each of `passes` is `[cells, outputs]`; several are dropout passes, whose mean is decoded. `features(cell)` is the
/// appearance there.
pub fn candidates(
    passes: &[Vec<f32>],
    [columns, rows]: [usize; 2],
    size: [u32; 2],
    features: impl Fn(usize) -> Vec<f32>,
) -> Candidates {
    let pixels = size.map(|side| side as f32);
    let to_pixels = [pixels[0] / columns as f32, pixels[1] / rows as f32];
    let mean = |at: usize| passes.iter().map(|pass| pass[at]).sum::<f32>() / passes.len() as f32;
    let outputs: Vec<f32> = (0..passes[0].len()).map(mean).collect();
    let width = outputs.len() / (columns * rows);
    let mut items = Vec::new();
    for class in [PANEL, HANDLE] {
        let deviation_px = |cell: usize| {
            let distances = cell * width + class * PER_CLASS + 1;
            let deviations = cell * width + PLAIN_OUTPUTS + 4 * class;
            // A distance is `exp(stored) - offset`, so its deviation is the stored one's times `exp(stored)`.
            std::array::from_fn(|edge| {
                (outputs[deviations + edge] + outputs[distances + edge]).min(6.0).exp() * to_pixels[edge % 2]
            })
        };
        let epistemic = |cell: usize| {
            let own = passes.iter().map(|pass| &pass[cell * width + class * PER_CLASS..]);
            let boxes = own.map(|own| (cell_box(own, cell_center(cell, columns)).scaled(to_pixels), sigmoid(own[0])));
            Epistemic::of(&boxes.collect::<Vec<_>>())
        };
        let votes = outputs.chunks(width).enumerate().map(|(cell, outputs)| {
            let own = &outputs[class * PER_CLASS..];
            Vote { cell, score: sigmoid(own[0]), bbox: cell_box(own, cell_center(cell, columns)) }
        });
        let mut votes: Vec<Vote> = votes
            .filter(|vote| vote.score > SCORE_FLOOR / 2.0 && vote.bbox.width() > 0.0 && vote.bbox.height() > 0.0)
            .collect();
        votes.sort_by(|a, b| b.score.total_cmp(&a.score));
        while let Some(&Vote { cell, score, bbox }) = votes.first().filter(|vote| vote.score >= SCORE_FLOOR) {
            let group: Vec<Vote> =
                votes.extract_if(.., |vote| vote.cell == cell || same_object(class, bbox, vote.bbox)).collect();
            let total: f32 = group.iter().map(|vote| vote.score.powi(2)).sum();
            let average = |of: &dyn Fn(BBox) -> f32| {
                group.iter().map(|vote| vote.score.powi(2) * of(vote.bbox)).sum::<f32>() / total
            };
            let merged = BBox(std::array::from_fn(|edge| average(&|bbox| bbox.0[edge])));
            let spread =
                (0..4).map(|edge| average(&|bbox| (bbox.0[edge] - merged.0[edge]).abs()) / merged.edge_scales()[edge]);
            let mut signals = vec![total.ln(), (group.len() as f32).ln()];
            signals.extend(spread.map(|spread| (spread + 0.01).ln()));
            items.push(Candidate {
                class,
                score,
                bbox: merged.scaled(to_pixels).clipped(pixels),
                entropy: entropy_bits(&[score, 1.0 - score]),
                signals,
                features: features(cell),
                probabilities: Vec::new(),
                deviation_px: (width > PLAIN_OUTPUTS).then(|| deviation_px(cell)),
                epistemic: (passes.len() > 1).then(|| epistemic(cell)),
            });
        }
    }
    items.retain(|item| item.bbox.area() > 0.0);
    items.sort_by(|a, b| b.score.total_cmp(&a.score));
    items.truncate(MAX_CANDIDATES);
    Candidates { size: Some(size), items }
}
