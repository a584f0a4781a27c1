//! Matching and the paper's fit beside pycocotools, scikit-learn and Optuna, each on one thread.

use leeway_shared::calibrate::corpus::{Example, Origin};
use leeway_shared::calibrate::fit::failure_recognition;
use leeway_shared::calibrate::labels::{Object, Role};
use leeway_shared::core::bbox::BBox;
use leeway_shared::core::probability::{entropy_bits, softmax};
use leeway_shared::core::statistics::{false_removed, mean};
use leeway_shared::gate::candidate::{Candidate, Candidates, Epistemic};
use leeway_shared::gate::failure_recognition::{FailureRecognition, Observed, Scaling, SumOptions};
use leeway_shared::gate::matching::Matching;
use leeway_shared::gate::{Budget, IouLevels};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use serde_json::{Value, json};

use crate::support::{Ran, Scratch, leeway, number, numbers, own, python};
use crate::table::{Goal, Paired, median, rounded, row, time, timed};

const IMAGES: usize = 10_000;
const BOXES: usize = 10;
const OBJECTS: usize = 8;
const CLASSES: usize = 10;
const KEEP: f64 = 0.95;
const ROUNDS: usize = 3;

type Image = (Vec<Candidate>, Vec<Object>);

pub fn run() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let images: Vec<Image> = (0..IMAGES).map(|_| image(&mut random)).collect();
    let scratch = Scratch::new();
    let [labels, results] = write(&images, &scratch);
    beside_the_peer(&images, [&labels, &results]);

    let out = scratch.path("profile.json");
    let command = ["calibrate", "--labels", &labels, "--detections", &results, "--gate", "optimised", "--out", &out];
    let seconds = median((0..ROUNDS).map(|_| timed(|| leeway(&command).json())));
    let case = "All of `leeway calibrate --gate optimised` on those files, with its networks and figures, all cores";
    row(case, &time(seconds), "", seconds, " s", Goal::None);
}

fn beside_the_peer(images: &[Image], files: [&str; 2]) {
    let (examples, sums) = fit(images.to_vec());
    let ours = |_| {
        let images = images.to_vec();
        let mut fitted = None;
        timed(|| fitted = Some(fit(images)))
    };
    let mut answer = Value::Null;
    let peer = |_| {
        let mut python = python().unwrap();
        python
            .arg(own("tools/peers/sklearn_fit.py"))
            .args(files)
            .args(sums.weights.pooled.weights.map(|it| it.to_string()));
        answer = Ran::of(python.env("OMP_NUM_THREADS", "1").env("OPENBLAS_NUM_THREADS", "1")).json();
        answer["seconds"].as_object().unwrap().values().map(number).sum()
    };
    let times = Paired::of(ROUNDS, ours, peer);

    let verdicts = || examples.iter().flat_map(|example| &example.verdicts);
    let six = |bits: u16| f64::from(bits % (1 << IouLevels::PAPER.indices().len()));
    assert!(verdicts().map(|it| six(it.correct)).eq(numbers(&answer["correct"])), "the correct boxes differ");
    assert!(verdicts().map(|it| six(it.ignored)).eq(numbers(&answer["ignored"])), "the ignored boxes differ");
    let [ours, ours_by_peer, optunas] =
        [objective(&examples, &sums), number(&answer["false_removed_by_given"]), number(&answer["false_removed"])];
    assert!((ours - ours_by_peer).abs() < 0.001, "the calibrated signals differ: {ours} and {ours_by_peer}");
    assert!(ours > optunas - 0.005, "Optuna's weights are better: {optunas} against {ours}");

    let case = "Matching at six levels and fitting the paper's weights, 100,000 detections, one thread";
    row(case, &time(times.ours), &time(times.peer), times.ratio.recip(), "x", Goal::AtLeast(50.0));
    let [shown, peers] = [ours, optunas].map(|share| format!("{}%", rounded(100.0 * share)));
    row("FD@CD95 with those weights", &shown, &peers, ours / optunas, "x", Goal::None);
}

/// What `calibrate` does for the paper's sums. That is more than the peer does: all ten levels, temperatures too, and
/// each class's own scalings and weights.
fn fit(images: Vec<Image>) -> (Vec<Example>, FailureRecognition) {
    let judged = |(items, objects): Image| {
        let found = Candidates { size: None, items };
        Example::matched(Origin::default(), found, (objects, Vec::new()), &[true; CLASSES], Matching::Coco)
    };
    let examples: Vec<Example> = images.into_iter().map(judged).collect();
    let rows = examples.iter().flat_map(|example| {
        (0..BOXES).map(|index| (observed(example, index), example.verdicts[index], example.is_on_own_class(index)))
    });
    let options = SumOptions { scaling: Scaling::Isotonic, ..SumOptions::default() };
    let sums = failure_recognition::fit(&rows.collect::<Vec<_>>(), options, Budget::Keep(KEEP));
    (examples, sums)
}

fn observed(example: &Example, index: usize) -> Observed<'_> {
    let candidate = &example.found.items[index];
    Observed { candidate, sigma_px: candidate.deviation_px.unwrap() }
}

/// FD@CD on every box, averaged over the six levels.
fn objective(examples: &[Example], sums: &FailureRecognition) -> f64 {
    let at = |level: isize| {
        let boxes = examples.iter().flat_map(|example| (0..BOXES).map(move |index| (example, index)));
        let rows = boxes.filter_map(|(example, index)| {
            Some((sums.optimised(false, observed(example, index)), example.verdicts[index].is_correct(level)?))
        });
        false_removed(&rows.collect::<Vec<_>>(), KEEP).unwrap()
    };
    mean(IouLevels::PAPER.indices().map(at)).unwrap()
}

/// A made-up image. Its boxes lie on objects, on an object again, and on nothing. Each signal is a noisy view of how
/// hard a box was, and the deviations are too small, so calibration and weights both have work to do.
fn image(random: &mut Xoshiro256PlusPlus) -> Image {
    let object = |random: &mut Xoshiro256PlusPlus| Object {
        class: random.random_range(0..CLASSES),
        bbox: on_quarters(BBox::from_center(
            [(); 2].map(|()| random.random_range(150.0..650.0)),
            [(); 2].map(|()| random.random_range(30.0..200.0)),
        )),
        role: if random.random_bool(0.02) { Role::Crowd } else { Role::Truth },
    };
    let objects: Vec<Object> = (0..OBJECTS).map(|_| object(random)).collect();
    let candidate = |place: usize| {
        let (target, harder) = match place.checked_sub(OBJECTS) {
            None => (objects[place], 0.0),
            Some(0) => (objects[0], 0.8),
            Some(_) => (object(random), 1.2),
        };
        let mut normal = || random.sample::<f32, _>(StandardNormal);
        let [of_box, of_class] = [(); 2].map(|()| harder + 0.6 * normal());
        let sigma_px = target.bbox.edge_scales().map(|scale| (0.05 * of_box.exp()).min(0.15) * scale);
        let [left, top, right, bottom] = std::array::from_fn(|edge| target.bbox.0[edge] + sigma_px[edge] * normal());
        let mut logits: [f32; CLASSES] = std::array::from_fn(|_| normal());
        logits[target.class] += 4.5 - 1.5 * of_class;
        let class = (0..CLASSES).max_by(|&a, &b| logits[a].total_cmp(&logits[b])).unwrap();
        logits.sort_by(|a, b| b.total_cmp(a));
        let probabilities = softmax(&logits);
        let mut seen = |factor: f32, noise: f32| sigma_px.map(|sigma| factor * sigma * (noise * normal()).exp());
        let (deviation_px, box_px) = (seen(0.7, 0.4), seen(0.3, 0.9));
        Candidate {
            class,
            score: probabilities[0],
            bbox: on_quarters(BBox([left, top, right.max(left + 2.0), bottom.max(top + 2.0)])),
            entropy: entropy_bits(&probabilities),
            probabilities,
            deviation_px: Some(deviation_px),
            epistemic: Some(Epistemic { box_px, class: 0.02 * (0.7 * of_class + 0.5 * normal()).exp() }),
            ..Candidate::default()
        }
    };
    let mut candidates: Vec<Candidate> = (0..BOXES).map(candidate).collect();
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    (candidates, objects)
}

/// Areas on quarter pixels are exact in Leeway's single precision, as in the peer's double.
fn on_quarters(bbox: BBox) -> BBox {
    BBox(bbox.0.map(|edge| (4.0 * edge).round() / 4.0))
}

/// The labels and the results, as COCO files.
fn write(images: &[Image], scratch: &Scratch) -> [String; 2] {
    let coco = |bbox: BBox| [bbox.0[0], bbox.0[1], bbox.width(), bbox.height()];
    let (mut annotations, mut results) = (Vec::new(), Vec::new());
    for (image, (candidates, objects)) in (1..).zip(images) {
        for object in objects {
            annotations.push(json!({
                "id": annotations.len() + 1, "image_id": image, "category_id": object.class + 1,
                "bbox": coco(object.bbox), "area": object.bbox.area(), "iscrowd": u8::from(!object.is_truth()),
            }));
        }
        results.extend(candidates.iter().map(|it| {
            json!({
                "image_id": image, "category_id": it.class + 1, "bbox": coco(it.bbox), "score": it.score,
                "class_scores": it.probabilities, "sigma": it.deviation_px,
                "dropout_sigma": it.epistemic.unwrap().box_px, "dropout_class": it.epistemic.unwrap().class,
            })
        }));
    }
    let labels = json!({
        "info": {},
        "images": (1..=IMAGES).map(|id| json!({ "id": id })).collect::<Value>(),
        "categories": (1..=CLASSES).map(|id| json!({ "id": id, "name": format!("class {id}") })).collect::<Value>(),
        "annotations": annotations,
    });
    [scratch.write("labels.json", labels.to_string()), scratch.write("results.json", Value::from(results).to_string())]
}
