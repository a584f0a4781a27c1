//! The budgets on what is missed.

use leeway_shared::calibrate::labels::{Object, Role};
use leeway_shared::calibrate::matching::judge;
use leeway_shared::core::bbox::BBox;
use leeway_shared::gate::candidate::Candidate;
use leeway_shared::gate::{Budget, BudgetError, Evidence, Gate, GateRequest, GateWarning, HeldOutBox, IouLevels};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::request;

/// A third of the images hold no object. In the others, a hard one's objects are more often missed, and look riskier.
/// Class 1's are missed twice as often.
fn with_misses(images: usize, seed: u64) -> Evidence {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut evidence = Evidence { classes: vec!["a".into(), "b".into()], images, ..Default::default() };
    for image in 0..images as u32 {
        let hardness = random.random::<f64>().powi(2);
        let objects = if random.random_bool(1.0 / 3.0) { 0 } else { random.random_range(1..7) };
        for place in 0..=objects {
            let class = usize::from(random.random_bool(0.3));
            let is_object = place < objects;
            evidence.object_classes.extend(is_object.then_some(class));
            let chance_unseen = if is_object { 0.3 * hardness * (1 + class) as f64 } else { 0.5 };
            let risk = if is_object {
                random.random::<f32>() * (0.4 + 0.5 * hardness as f32) + 0.01
            } else {
                random.random_range(0.2..0.99)
            };
            let row = HeldOutBox { image, class: class as u32, risk, correct: is_object.into(), ..Default::default() };
            evidence.rows.extend((!random.random_bool(chance_unseen)).then_some(row));
        }
        evidence.objects_by_image.push(objects);
    }
    evidence.objects = evidence.object_classes.len();
    evidence
}

/// The recall and the image recall of one class or of all, by counting.
fn counted(evidence: &Evidence, gate: &Gate, class: Option<usize>) -> [f64; 2] {
    let is_in = |own: usize| class.is_none_or(|class| class == own);
    let mut kept = vec![[0; 2]; evidence.images];
    for row in evidence.rows.iter().filter(|row| is_in(row.class as usize)) {
        if gate.keeps(&evidence.classes[row.class as usize], row.risk) {
            kept[row.image as usize] = [kept[row.image as usize][0] + usize::from(row.correct & 1), 1];
        }
    }
    let mut classes = evidence.object_classes.iter();
    let objects =
        evidence.objects_by_image.iter().map(|&count| classes.by_ref().take(count).filter(|&&own| is_in(own)).count());
    let images: Vec<(usize, [usize; 2])> = objects.zip(kept).filter(|image| image.0 > 0).collect();
    let sum = |of: fn(&(usize, [usize; 2])) -> usize| images.iter().map(of).sum::<usize>() as f64;
    [sum(|image| image.1[0]) / sum(|image| image.0), sum(|image| image.1[1]) / images.len() as f64]
}

#[test]
fn both_hold_on_fresh_images_about_nine_times_in_ten_and_waste_little() {
    let population = with_misses(20_000, 0);
    for (kind, budget) in [Budget::Recall(0.75), Budget::ImageRecall(0.9)].into_iter().enumerate() {
        let gates = (1..=200).map(|seed| with_misses(1000, seed).gate(&request(budget)).unwrap());
        let spare: Vec<f64> = gates.map(|gate| counted(&population, &gate, None)[kind] - budget.value()).collect();
        let failed = spare.iter().filter(|&&spare| spare < 0.0).count();
        let mean = spare.iter().sum::<f64>() / 200.0;
        assert!(failed <= 28 && mean < 0.025, "{budget:?}: {failed} failed, {mean} spare");
    }
}

#[test]
fn what_a_gate_says_that_it_leaves_is_what_counting_gives() {
    let evidence = with_misses(300, 1);
    let gate = evidence.gate(&request(Budget::Remove(0.8))).unwrap();
    let said = [gate.held_out.recall, gate.held_out.image_recall].map(Option::unwrap);
    let counted = counted(&evidence, &gate, None);
    assert!(
        (0..2).all(|kind| (said[kind] - counted[kind]).abs() < 1e-12 && said[kind] < 0.95),
        "{said:?}, {counted:?}"
    );
}

#[test]
fn one_that_the_detector_cannot_reach_names_the_most_that_it_can() {
    let evidence = with_misses(400, 2);
    for kind in [Budget::Recall, Budget::ImageRecall] {
        let Err(BudgetError::Unreachable { best, reached, .. }) = evidence.gate(&request(kind(0.999))) else {
            panic!()
        };
        assert!(best.value() < reached && evidence.gate(&request(best)).is_ok(), "{best:?}");
        // Between the two, the detector is good enough and the images are too few.
        let between = evidence.gate(&request(kind(best.value().midpoint(reached))));
        assert!(matches!(between, Err(BudgetError::Unbacked { needed: Some(401..), .. })), "{between:?}");
    }
}

#[test]
fn each_class_gets_its_own_or_keeps_every_box_and_is_counted() {
    let evidence = with_misses(3000, 3);
    let each = |budget| evidence.gate(&GateRequest { per_class: true, ..request(budget) }).unwrap();
    for (kind, budget) in [Budget::Recall(0.7), Budget::ImageRecall(0.7)].into_iter().enumerate() {
        let shares = [0, 1].map(|class| counted(&evidence, &each(budget), Some(class))[kind]);
        assert!(shares.iter().all(|share| (0.7..0.74).contains(share)), "{budget:?}: {shares:?}");
    }
    let gate = each(Budget::Recall(0.84));
    assert!(gate.keeps("b", 0.999) && !gate.keeps("a", 0.999));
    assert!(matches!(gate.warning(), Some(GateWarning::UnbackedClasses { unbacked: 1, classes: 2, .. })));
}

#[test]
fn evidence_of_version_2_refuses_only_what_it_lacks() {
    let evidence = Evidence { object_classes: Vec::new(), ..with_misses(300, 4) };
    let pooled = request(Budget::Recall(0.7));
    assert_eq!(evidence.gate(&pooled), with_misses(300, 4).gate(&pooled));
    assert!(matches!(evidence.gate(&GateRequest { per_class: true, ..pooled }), Err(BudgetError::NoObjects(_))));
    assert_eq!(evidence.gate(&GateRequest { iou: "0.3".parse().unwrap(), ..pooled }), Err(BudgetError::NoLooseLevels));
}

#[test]
fn each_level_is_a_greedy_matching_whose_correct_boxes_stay_so_among_fewer() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(5);
    for _ in 0..200 {
        let mut bbox = || BBox::from_center([0, 1].map(|_| random.random_range(0.0..14.0)), [10.0, 10.0]);
        let objects: Vec<Object> = (0..5).map(|_| Object { class: 0, bbox: bbox(), role: Role::Truth }).collect();
        let boxes: Vec<Candidate> = (0..8).map(|_| Candidate { bbox: bbox(), ..Default::default() }).collect();
        let kept: Vec<usize> = (0..8).filter(|_| random.random_bool(0.6)).collect();
        let among_all = judge(&boxes, &objects);
        let among_kept = judge(&kept.iter().map(|&place| boxes[place].clone()).collect::<Vec<_>>(), &objects);
        for level in IouLevels::WITH_LOOSE.indices() {
            let mut free: Vec<BBox> = objects.iter().map(|object| object.bbox).collect();
            for (item, verdict) in boxes.iter().zip(&among_all) {
                free.sort_by(|a, b| item.bbox.iou(*a).total_cmp(&item.bbox.iou(*b)));
                let taken = free.pop_if(|best| item.bbox.iou(*best) >= 0.5 + 0.05 * level as f32);
                assert_eq!(verdict.is_correct(level), Some(taken.is_some()), "at {level}");
            }
            assert!(
                kept.iter()
                    .zip(&among_kept)
                    .all(|(&place, own)| own.is_correct(level) >= among_all[place].is_correct(level))
            );
        }
    }
}
