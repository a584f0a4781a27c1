//! Whether two back ends find the same boxes, with the same risks.

use anyhow::{Result, ensure};
use image::RgbImage;
use image::imageops::{crop_imm, rotate180};
use leeway_shared::core::bbox::BBox;
use leeway_shared::gate::profile::Profile;
use leeway_vision::picture;
use serde::Serialize;
use tract_onnx::prelude::Tensor;

use super::cache::OutputCache;
use super::detector::Detector;
use super::runtime::{Dtype, Network, floats};

/// The most by which a box's risk may differ; or its score, where no profile gives it a risk.
const MAX_RISK_GAP: f32 = 0.01;
/// Two boxes are the same if no edge is further off than this share of the side, or than a pixel.
const MAX_EDGE_SHARE: f32 = 0.02;
/// Fewer boxes say too little of a back end, and its outputs are compared in their place.
const MIN_BOXES: usize = 5;
/// What rounding in float32 may do to an output, as a share of its largest number.
const MAX_OUTPUT_GAP: f32 = 1e-3;
/// What any rounding may do to it, as a share of its root mean square. More is a fault.
const MAX_OUTPUT_RMS: f32 = 0.05;

const KITCHEN: &[u8] = include_bytes!("../../assets/probe.jpg");
const OTHER_PHOTOS: [&[u8]; 3] = [
    include_bytes!("../../assets/astronaut.jpg"),
    include_bytes!("../../assets/cat.jpg"),
    include_bytes!("../../assets/coffee.jpg"),
];

/// Two different photos of one size, which DETR takes at 1066x800.
pub fn samples() -> Result<[RgbImage; 2]> {
    let photo = picture::decode(KITCHEN)?;
    Ok([rotate180(&photo), photo])
}

/// The photos whose boxes are compared.
pub fn test_photos() -> Result<Vec<RgbImage>> {
    [KITCHEN].into_iter().chain(OTHER_PHOTOS).map(picture::decode).collect()
}

/// What a back end makes of test photos.
#[derive(Default)]
pub struct Probe {
    outputs: Vec<Tensor>,
    /// Of each photo.
    boxes: Vec<Vec<ProbedBox>>,
}

#[derive(Clone, Copy)]
struct ProbedBox {
    class: usize,
    bbox: BBox,
    score: f32,
    risk: Option<f32>,
    /// Whether its score is so near the floor that rounding may drop it.
    is_marginal: bool,
}

impl Probe {
    /// The outputs of two pictures, alone and then at once, which fails if those differ. `inputs` makes a picture ready.
    /// The pictures are narrow bands, which DETR runs in a fifth of the time.
    pub fn of_network(network: &dyn Network, inputs: impl Fn(&RgbImage) -> Result<Vec<Tensor>>) -> Result<Self> {
        let [first, second] = samples()?.map(|photo| inputs(&crop_imm(&photo, 0, 240, 800, 120).to_image()));
        let jobs = vec![first?, second?];
        let alone = [network.run(jobs[0].clone())?, network.run(jobs[1].clone())?].concat();
        let batched = network.run_all(jobs)?.concat();
        ensure!(OutputGap::of(&batched, &alone)?.rms <= MAX_OUTPUT_RMS, "a batch changes its pictures' outputs");
        Ok(Self { outputs: [alone, batched].concat(), boxes: Vec::new() })
    }

    /// With what a detector finds in these photos, and the risks that `profile` gives if it is this detector's.
    pub fn with_boxes(self, detector: &dyn Detector, profile: Option<&Profile>, photos: &[RgbImage]) -> Result<Self> {
        let model = detector.description();
        let profile = profile.filter(|profile| profile.check_model(&model.identity, &model.classes).is_ok());
        let second_look = profile.and_then(|profile| profile.second_look.as_ref());
        let boxes_of = |photo: &RgbImage| {
            let found = detector.detect(photo, &OutputCache(None))?;
            let (found, _) = detector.look_again(second_look, photo, found, &OutputCache(None))?;
            let assessments = profile.map(|profile| profile.assess(&found)).unwrap_or_default();
            let boxes = found.items.iter().enumerate().map(|(place, it)| ProbedBox {
                class: it.class,
                bbox: it.bbox,
                score: it.score,
                risk: assessments.get(place).map(|assessment| assessment.risk),
                is_marginal: it.score < model.score_floor + MAX_RISK_GAP,
            });
            Ok(boxes.collect())
        };
        Ok(Self { boxes: photos.iter().map(boxes_of).collect::<Result<_>>()?, ..self })
    }

    /// Whether it has the boxes to judge another back end by. If not, only float32 can agree with it.
    pub fn has_boxes(&self) -> bool {
        self.boxes.iter().flatten().count() >= MIN_BOXES
    }
}

/// How far one back end's answers lie from another's. Each gap is the largest.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Agreement {
    /// How many boxes the reference found.
    pub boxes: usize,
    /// How many boxes only one of the two found, but for those at the score floor.
    pub unmatched: usize,
    /// Between risks; `None` with no profile.
    pub risk: Option<f32>,
    /// Between scores.
    pub score: f32,
    /// Between edges.
    pub edge_px: f32,
    /// Between the networks' outputs.
    pub outputs: OutputGap,
}

impl Agreement {
    /// Of `found` with the reference's probe of the same photos.
    pub fn of(found: &Probe, expected: &Probe) -> Result<Self> {
        let mut all = Self { outputs: OutputGap::of(&found.outputs, &expected.outputs)?, ..Self::default() };
        for (found, expected) in found.boxes.iter().zip(&expected.boxes) {
            let mut left = found.clone();
            for expected in expected {
                all.boxes += 1;
                let same = (0..left.len()).filter(|&place| left[place].is_same(expected));
                match same.min_by(|&a, &b| left[a].edge_gap(expected).total_cmp(&left[b].edge_gap(expected))) {
                    Some(place) => all.add(&left.swap_remove(place), expected),
                    None => all.unmatched += usize::from(!expected.is_marginal),
                }
            }
            all.unmatched += left.iter().filter(|extra| !extra.is_marginal).count();
        }
        Ok(all)
    }

    fn add(&mut self, found: &ProbedBox, expected: &ProbedBox) {
        self.score = self.score.max(distance(found.score, expected.score));
        self.edge_px = self.edge_px.max(found.edge_gap(expected));
        if let Some(risk) = expected.risk {
            let gap = found.risk.map_or(f32::INFINITY, |found| distance(found, risk));
            self.risk = Some(gap.max(self.risk.unwrap_or_default()));
        }
    }

    /// Fails, with the reason, unless one back end may stand for the other.
    pub fn check(&self) -> Result<()> {
        if self.boxes < MIN_BOXES {
            return self.outputs.check(Dtype::Float32);
        }
        let Self { boxes, unmatched, .. } = self;
        let (what, gap) = self.risk.map_or(("scores", self.score), |risk| ("risks", risk));
        ensure!(*unmatched == 0, "{unmatched} boxes have no twin, where the CPU finds {boxes}");
        ensure!(gap <= MAX_RISK_GAP, "its {what} differ from the CPU's by {gap:.3}, and may by {MAX_RISK_GAP}");
        Ok(())
    }
}

impl ProbedBox {
    fn is_same(&self, other: &Self) -> bool {
        let sides = [other.bbox.width(), other.bbox.height()];
        let is_near = |edge: usize| {
            distance(self.bbox.0[edge], other.bbox.0[edge]) <= (MAX_EDGE_SHARE * sides[edge % 2]).max(1.0)
        };
        self.class == other.class && (0..4).all(is_near)
    }

    fn edge_gap(&self, other: &Self) -> f32 {
        self.bbox.0.into_iter().zip(other.bbox.0).map(|(a, b)| distance(a, b)).fold(0.0, f32::max)
    }
}

/// How far a network's outputs lie from those expected, in the output where that is furthest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct OutputGap {
    /// The largest difference, as a share of the largest expected number.
    pub max: f32,
    /// The root mean square of the differences, as a share of that of the expected numbers.
    pub rms: f32,
}

impl OutputGap {
    /// Infinite if their shapes differ.
    pub fn of(found: &[Tensor], expected: &[Tensor]) -> Result<Self> {
        if !found.iter().map(Tensor::shape).eq(expected.iter().map(Tensor::shape)) {
            return Ok(Self { max: f32::INFINITY, rms: f32::INFINITY });
        }
        let mut worst = Self::default();
        for (found, expected) in found.chunks(1).zip(expected.chunks(1)) {
            let [found, expected] = [floats(found)?, floats(expected)?];
            let gaps = norms(found.iter().zip(&expected).map(|(&a, &b)| distance(a, b)));
            let sizes = norms(expected.iter().filter(|value| value.is_finite()).map(|value| value.abs()));
            let [max, rms] = [0, 1].map(|norm| gaps[norm] / sizes[norm].max(f32::MIN_POSITIVE));
            worst = Self { max: worst.max.max(max), rms: worst.rms.max(rms) };
        }
        Ok(worst)
    }

    /// Fails if rounding in these numbers can't explain it.
    pub fn check(self, dtype: Dtype) -> Result<()> {
        let (gap, limit) =
            if dtype == Dtype::Float32 { (self.max, MAX_OUTPUT_GAP) } else { (self.rms, MAX_OUTPUT_RMS) };
        ensure!(gap <= limit, "its outputs are off by {gap:.1e}, and may be by {limit:.0e}");
        Ok(())
    }
}

/// The largest of some magnitudes, and their Euclidean norm.
fn norms(magnitudes: impl Iterator<Item = f32>) -> [f32; 2] {
    let (max, squares) = magnitudes.fold((0.0_f32, 0.0), |(max, sum), it| (max.max(it), sum + f64::from(it).powi(2)));
    [max, squares.sqrt() as f32]
}

/// A NaN is infinitely far from every number.
fn distance(a: f32, b: f32) -> f32 {
    match (a - b).abs() {
        _ if a == b || a.is_nan() && b.is_nan() => 0.0,
        gap if gap.is_nan() => f32::INFINITY,
        gap => gap,
    }
}

#[cfg(test)]
mod tests {
    use tract_onnx::prelude::tensor1;

    use super::*;

    #[test]
    fn each_output_is_held_to_its_own_scale_and_a_nan_is_near_no_number() {
        let expected = [tensor1(&[1024.0, f32::INFINITY, f32::NAN]), tensor1(&[0.5_f32, 0.0])];
        let passes = |large: f32, small: &[f32]| {
            let gap = OutputGap::of(&[tensor1(&[large, f32::INFINITY, f32::NAN]), tensor1(small)], &expected).unwrap();
            [Dtype::Float32, Dtype::Float16].map(|dtype| gap.check(dtype).is_ok())
        };
        assert_eq!(passes(1024.5, &[0.5, 0.0]), [true, true]);
        assert_eq!(passes(1024.0, &[0.5, 0.001]), [false, true]);
        assert_eq!(passes(1024.0, &[0.5, 0.03]), [false, false]);
        assert_eq!(passes(f32::NAN, &[0.5, 0.0]), [false, false]);
        assert_eq!(passes(1024.0, &[0.5]), [false, false]);
    }

    /// Whether a back end agrees whose outputs are 1% off, and whose boxes are changed so.
    fn agrees(count: usize, risk: Option<f32>, change: fn(&mut Vec<ProbedBox>)) -> bool {
        let at = |place: usize| BBox::from_center([300.0 * place as f32, 100.0], [200.0, 20.0]);
        let one = |place| ProbedBox { class: 1, bbox: at(place), score: 0.8, risk, is_marginal: place == 1 };
        let expected = Probe { outputs: vec![tensor1(&[1.0_f32])], boxes: vec![(0..count).map(one).collect()] };
        let mut found = Probe { outputs: vec![tensor1(&[1.01_f32])], boxes: expected.boxes.clone() };
        change(&mut found.boxes[0]);
        Agreement::of(&found, &expected).unwrap().check().is_ok()
    }

    #[test]
    fn back_ends_agree_by_their_boxes_and_risks() {
        let harmless: [fn(&mut Vec<ProbedBox>); 6] = [
            |boxes| boxes.reverse(),
            |boxes| boxes[0].risk = Some(0.209),
            |boxes| boxes[0].score = 0.7,
            |boxes| boxes[0].bbox.0[0] += 3.0,
            |boxes| boxes[0].bbox.0[1] += 0.9,
            |boxes| boxes.retain(|it| !it.is_marginal),
        ];
        let harmful: [fn(&mut Vec<ProbedBox>); 7] = [
            |boxes| boxes[0].risk = Some(0.211),
            |boxes| boxes[0].risk = Some(f32::NAN),
            |boxes| boxes[0].risk = None,
            |boxes| boxes[0].class = 2,
            |boxes| boxes[0].bbox.0[1] += 3.0,
            |boxes| boxes.push(boxes[0]),
            |boxes| boxes.truncate(4),
        ];
        assert_eq!(harmless.map(|change| agrees(5, Some(0.2), change)), [true; 6]);
        assert_eq!(harmful.map(|change| agrees(5, Some(0.2), change)), [false; 7]);
        assert!(agrees(5, None, |boxes| boxes[0].score = 0.805) && !agrees(5, None, |boxes| boxes[0].score = 0.7));
        assert!(!agrees(4, Some(0.2), |_| ()), "with so few boxes, the outputs count");
    }
}
