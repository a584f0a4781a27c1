//! Auto-labelling at an error rate.

use leeway_shared::calibrate::triage::{ImageVerdict, Triage, TriageError};
use leeway_shared::core::bbox::BBox;
use leeway_shared::gate::detection::{Detection, Detections, Uncertainty};
use leeway_shared::gate::profile::Profile;
use leeway_shared::gate::{Evidence, Gate, GateRequest, HeldOutBox};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// An image's boxes, each with its risk and whether it is correct, and how many of its objects have none.
type Image = (Vec<(f32, bool)>, usize);

/// Images with up to four boxes, which are false as often as their risks say. Crowded ones hide more objects.
fn simulated(images: usize, blank_share: f64, seed: u64) -> Vec<Image> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let image = |_| {
        let count = if random.random_bool(blank_share) { 0 } else { random.random_range(1..5) };
        let unseen = random.random_bool(0.01 + 0.02 * f64::from(count * count));
        let boxes = (0..count).map(|_| {
            let risk = random.random_range(0.3_f32..0.99).powi(6);
            (risk, random.random::<f32>() > risk)
        });
        (boxes.collect(), usize::from(unseen))
    };
    (0..images).map(image).collect()
}

fn has_error((boxes, unseen): &Image) -> bool {
    *unseen > 0 || boxes.iter().any(|&(risk, is_correct)| (risk <= 0.5) != is_correct)
}

/// The rule for a gate at a risk of 0.5.
fn rule(labelled: &[Image], rate: Option<f64>) -> Result<Triage, TriageError> {
    let mut evidence = Evidence { classes: vec!["a".into()], images: labelled.len(), ..Default::default() };
    for (image, (boxes, unseen)) in (0..).zip(labelled) {
        for &(risk, is_correct) in boxes {
            evidence.rows.push(HeldOutBox { image, risk, correct: is_correct.into(), ..Default::default() });
            evidence.scores.push(1.0 - risk);
        }
        evidence.objects_by_image.push(unseen + boxes.iter().filter(|own| own.1).count());
    }
    let gate = Gate { threshold: 0.5, ..evidence.gate(&GateRequest::default()).unwrap() };
    let stored = Profile::from_json(include_str!("../../../../tests/fixtures/v2/results.profile.json")).unwrap();
    Triage::new(&Profile { evidence, ..stored }, &gate, rate)
}

fn sorted(rule: &Triage, images: &[Image]) -> Vec<ImageVerdict> {
    let detection = |&(risk, _): &(f32, bool)| Detection {
        label: "a".into(),
        score: 1.0 - risk,
        bbox: BBox::default(),
        sigma: None,
        interval: None,
        uncertainty: Uncertainty { entropy: 0.0, aleatoric: None },
        risk: Some(risk),
        keep: Some(risk <= 0.5),
    };
    let found =
        |image: &Image| Detections { detections: image.0.iter().map(detection).collect(), ..Default::default() };
    rule.sort(&images.iter().map(found).collect::<Vec<_>>())
}

/// The share that is accepted, and the error rate among those.
fn outcome(rule: &Triage, images: &[Image]) -> [f64; 2] {
    let accepted: Vec<&Image> =
        images.iter().zip(sorted(rule, images)).filter(|own| own.1.accepted).map(|own| own.0).collect();
    let wrong = accepted.iter().filter(|image| has_error(image)).count();
    [accepted.len() as f64 / images.len() as f64, wrong as f64 / accepted.len().max(1) as f64]
}

#[test]
fn the_rate_holds_on_fresh_images_about_nine_times_in_ten_and_is_nearly_used_up() {
    let fresh = simulated(10_000, 0.2, 0);
    let rules = (1..=60).map(|seed| rule(&simulated(600, 0.2, seed), Some(0.15)).unwrap());
    let rates: Vec<f64> = rules.map(|rule| outcome(&rule, &fresh)[1]).collect();
    let failed = rates.iter().filter(|&&rate| rate > 0.15).count();
    let mean = rates.iter().sum::<f64>() / 60.0;
    assert!(failed <= 10 && mean > 0.11, "{failed} failed, and the mean rate is {mean}");
}

#[test]
fn an_images_chance_is_how_often_such_images_are_wrong() {
    let fresh = simulated(20_000, 0.1, 1);
    let verdicts = sorted(&rule(&simulated(4000, 0.1, 2), None).unwrap(), &fresh);
    let mut rows: Vec<(f32, bool)> =
        verdicts.iter().zip(&fresh).map(|(own, image)| (own.error_chance.unwrap(), has_error(image))).collect();
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    for fifth in rows.chunks(4000) {
        let gap = fifth.iter().map(|row| row.0 - f32::from(row.1)).sum::<f32>() / 4000.0;
        assert!(gap.abs() < 0.04, "{gap} from {}", fifth[0].0);
    }
    assert!(rows[4000].0 < 0.2 && rows[16_000].0 > 0.5);
}

#[test]
fn a_blank_image_is_accepted_only_where_labelled_ones_were_seldom_wrong() {
    let is_accepted = |labelled: &[Image]| sorted(&rule(labelled, Some(0.3)).unwrap(), &[(Vec::new(), 0)])[0].accepted;
    let mut labelled = simulated(1000, 0.2, 3);
    assert!(is_accepted(&labelled));
    labelled.iter_mut().filter(|image| image.0.is_empty()).for_each(|image| image.1 = 1);
    assert!(!is_accepted(&labelled));
    assert!(!is_accepted(&simulated(1000, 0.0, 3)));
}

#[test]
fn easy_images_make_no_room_for_hard_ones_in_a_batch_that_lacks_them() {
    let rule = rule(&simulated(3000, 0.7, 4), Some(0.12)).unwrap();
    let [accepted, rate] = outcome(&rule, &simulated(10_000, 0.0, 5));
    assert!(rule.budget.unwrap().threshold > 0.4 && accepted > 0.1 && rate < 0.15, "{accepted} accepted at {rate}");
}

#[test]
fn a_rate_that_cannot_be_backed_names_one_that_can() {
    let labelled = simulated(200, 0.0, 6);
    let Err(TriageError::RateUnbacked { best: Some(best), .. }) = rule(&labelled, Some(0.01)) else { panic!() };
    assert!(rule(&labelled, Some(best)).is_ok() && rule(&labelled, Some(best - 0.01)).is_err(), "{best}");
    assert!(matches!(rule(&labelled, Some(5.0)), Err(TriageError::RateOutOfRange(_))));
}

#[test]
fn with_no_rate_an_image_whose_boxes_all_pass_is_accepted_and_its_misses_count() {
    // Right; a missed object; a false box; a surely false box; a toss-up; no box.
    let sure = (0.1, true);
    let images = [
        (vec![sure], 0),
        (vec![sure], 1),
        (vec![sure, (0.2, false)], 0),
        (vec![sure, (0.99, false)], 0),
        (vec![sure, (0.55, false)], 0),
        (Vec::new(), 1),
    ];
    let rule = rule(&images, None).unwrap();
    let measured = rule.measured.unwrap();
    let shares =
        [measured.accepted, measured.error_rate, measured.with_missed_object, measured.precision, measured.recall];
    assert_eq!(shares.map(|estimate| estimate.unwrap().estimate), [0.5, 2.0 / 3.0, 1.0 / 3.0, 0.75, 0.75]);
    let verdicts = sorted(&rule, &images);
    assert!(verdicts[4].uncertainty > verdicts[3].uncertainty);
}
