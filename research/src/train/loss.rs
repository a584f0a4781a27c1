//! The head's loss on one picture, as its derivative by the outputs.
//!
//! Each object spreads a Gaussian over the cells around its centre. A cell's score is trained towards that Gaussian
//! times the quality of the cell's own box, by the quality focal loss (Li et al., 2020). Its box is trained towards
//! the object's by the Huber loss of each edge's log distance or, with loss attenuation (Kendall and Gal, 2017), by its
//! Gaussian likelihood under the deviation that the head outputs beside it.

use leeway_shared::calibrate::labels::Object;
use leeway_shared::core::bbox::BBox;
use leeway_shared::core::probability::sigmoid;
use leeway_shared::gate::decode::parts::{
    DISTANCE_OFFSET, HANDLE, PANEL, PER_CLASS, PLAIN_OUTPUTS, cell_box, cell_center,
};
use ndarray::Array2;

/// A cell belongs to an object where the Gaussian is at least this.
const REGION: f32 = 0.05;
const BACKGROUND_WEIGHT: f32 = 0.5;
const BOX_WEIGHT: f32 = 2.0;
/// A usual deviation of a log distance. Times this, the likelihood pulls about as hard as the Huber loss.
const USUAL_DEVIATION: f32 = 0.15;
const MIN_DEVIATION: f32 = 0.02;

/// A cell's object.
#[derive(Clone, Copy)]
struct CellTarget {
    bbox: BBox,
    /// The Gaussian here; 1 at the cell nearest the centre.
    nearness: f32,
    /// The sum of `nearness` over the object's cells.
    mass: f32,
}

/// `objects` are in cells of a grid that is `columns` wide.
pub fn gradient(outputs: &Array2<f32>, columns: usize, objects: &[Object]) -> Array2<f32> {
    let mut gradient = Array2::zeros(outputs.dim());
    let per_picture = (objects.len().max(2) as f32).sqrt().recip();
    for class in [PANEL, HANDLE] {
        let own = || objects.iter().filter(|object| object.class == class);
        let targets =
            targets(own().filter(|object| object.is_truth()).map(|object| object.bbox), outputs.nrows(), columns);
        for (cell, target) in targets.into_iter().enumerate() {
            let center = cell_center(cell, columns);
            let output: [f32; PER_CLASS] = std::array::from_fn(|slot| outputs[[cell, class * PER_CLASS + slot]]);
            let here = BBox::from_center(center, [1.0; 2]);
            let mut set = |slot: usize, derivative: f32| gradient[[cell, slot]] = per_picture * derivative;
            let Some(target) = target else {
                if !own().any(|object| !object.is_truth() && object.bbox.intersection(here) > 0.0) {
                    set(class * PER_CLASS, BACKGROUND_WEIGHT * focal_gradient(output[0], 0.0));
                }
                continue;
            };
            let quality = if class == PANEL { cell_box(&output, center).iou(target.bbox) } else { 1.0 };
            set(class * PER_CLASS, focal_gradient(output[0], target.nearness * quality) / target.mass.sqrt());
            for edge in 0..4 {
                let outwards = if edge < 2 { -1.0 } else { 1.0 };
                let distance = outwards * (target.bbox.0[edge] - center[edge % 2]);
                let miss = output[edge + 1] - (distance + DISTANCE_OFFSET).max(0.2).ln();
                let weighted = |derivative: f32| BOX_WEIGHT * derivative * target.nearness / target.mass;
                let by_distance = class * PER_CLASS + edge + 1;
                let by_deviation = PLAIN_OUTPUTS + 4 * class + edge;
                match outputs.get([cell, by_deviation]) {
                    None => set(by_distance, weighted((miss / 0.05).clamp(-1.0, 1.0))),
                    Some(&log_deviation) => {
                        let gradient = likelihood_gradient(miss, log_deviation);
                        set(by_distance, weighted(USUAL_DEVIATION * gradient[0]));
                        set(by_deviation, weighted(USUAL_DEVIATION * gradient[1]));
                    }
                }
            }
        }
    }
    gradient
}

fn targets(boxes: impl Iterator<Item = BBox>, cells: usize, columns: usize) -> Vec<Option<CellTarget>> {
    let mut targets: Vec<Option<CellTarget>> = vec![None; cells];
    for bbox in boxes {
        let sigma = [bbox.width(), bbox.height()].map(|side| (0.15 * side).max(0.55));
        let exponent = |[x, y]: [f32; 2]| {
            -0.5 * (((x - bbox.center()[0]) / sigma[0]).powi(2) + ((y - bbox.center()[1]) / sigma[1]).powi(2))
        };
        let peak = exponent(bbox.center().map(|place| place.floor() + 0.5));
        let exponents = (0..cells).map(|cell| (cell, exponent(cell_center(cell, columns)) - peak));
        let region: Vec<(usize, f32)> =
            exponents.filter(|&(_, x)| x >= REGION.ln()).map(|(cell, x)| (cell, x.exp())).collect();
        let mass = region.iter().map(|&(_, nearness)| nearness).sum::<f32>().max(1.0);
        for (cell, nearness) in region {
            if targets[cell].is_none_or(|other| other.nearness < nearness) {
                targets[cell] = Some(CellTarget { bbox, nearness, mass });
            }
        }
    }
    targets
}

/// The derivatives of `ln s + e^2 / (2 s^2)` by `e` and by `ln s`. One wild miss pulls only as three deviations do.
fn likelihood_gradient(miss: f32, log_deviation: f32) -> [f32; 2] {
    let deviation = log_deviation.exp();
    [(miss / deviation.max(MIN_DEVIATION)).clamp(-3.0, 3.0) / deviation.max(MIN_DEVIATION), {
        1.0 - (miss.hypot(MIN_DEVIATION) / deviation).powi(2).min(9.0)
    }]
}

/// The derivative by the logit of `(p - t)^2` times the cross-entropy of `p` against `t`.
fn focal_gradient(logit: f32, target: f32) -> f32 {
    let chance = sigmoid(logit);
    let cross_entropy = logit.max(0.0) - logit * target + (-logit.abs()).exp().ln_1p();
    let miss = chance - target;
    2.0 * miss * chance * (1.0 - chance) * cross_entropy + miss.powi(3)
}

#[cfg(test)]
mod tests {
    use leeway_shared::gate::decode::parts::candidates;

    use super::*;

    #[test]
    fn the_focal_gradient_is_the_derivative_of_its_loss() {
        let loss = |logit: f64, t: f64| {
            let p = 1.0 / (1.0 + (-logit).exp());
            -(p - t).powi(2) * (t * p.ln() + (1.0 - t) * (1.0 - p).ln())
        };
        for (logit, target) in [(-3.0, 0.0), (2.0, 0.0), (-1.0, 0.7), (4.0, 1.0)] {
            let measured = (loss(logit + 1e-5, target) - loss(logit - 1e-5, target)) / 2e-5;
            assert!((f64::from(focal_gradient(logit as f32, target as f32)) - measured).abs() < 1e-5);
        }
    }

    #[test]
    fn the_likelihoods_gradient_is_its_derivative() {
        let loss =
            |miss: f64, log: f64| log + (miss * miss + f64::from(MIN_DEVIATION).powi(2)) / (2.0 * (2.0 * log).exp());
        for (miss, log) in [(0.1, -1.0), (-0.3, -2.0)] {
            let measured =
                [loss(miss + 1e-6, log), loss(miss, log + 1e-6)].map(|moved| (moved - loss(miss, log)) / 1e-6);
            let gradient = likelihood_gradient(miss as f32, log as f32);
            assert!((0..2).all(|which| (f64::from(gradient[which]) - measured[which]).abs() < 1e-3), "{gradient:?}");
        }
    }

    #[test]
    fn descending_it_leaves_outputs_that_decode_to_the_objects() {
        let objects = [(PANEL, [1.0, 2.0, 9.0, 7.5]), (HANDLE, [7.2, 4.1, 8.0, 5.6])].map(|(class, edges)| Object {
            class,
            bbox: BBox(edges),
            role: leeway_shared::calibrate::labels::Role::Truth,
        });
        let mut outputs = Array2::zeros((12 * 10, 2 * PER_CLASS));
        for step in 0..2000 {
            let signs = gradient(&outputs, 12, &objects).mapv(|x| x / (x.abs() + 1e-9));
            outputs.scaled_add(-0.1 * 0.997_f32.powi(step), &signs);
        }
        let found = candidates(&[outputs.into_iter().collect()], [12, 10], [12, 10], |_| vec![]).items;
        assert_eq!(found.len(), 2);
        for item in found {
            assert!(item.score > 0.9 && item.bbox.iou(objects[item.class].bbox) > 0.97, "{item:?}");
        }
    }
}
