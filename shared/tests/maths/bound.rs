//! How often `keep` holds where boxes are dependent, against the exact share that a threshold keeps.

use leeway_shared::gate::{Budget, Evidence, GateRequest, HeldOutBox};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use statrs::distribution::{ContinuousCDF, Normal};

const FITS: u64 = 300;

/// The thresholds of many samples. `risks` draws one sample: each group's images, and each image's correct boxes.
fn thresholds(risks: impl Fn(&mut Xoshiro256PlusPlus) -> Vec<Vec<Vec<f32>>>) -> Vec<f64> {
    let fit = |seed| {
        let mut evidence = Evidence { classes: vec!["a".into()], ..Default::default() };
        for (group, images) in risks(&mut Xoshiro256PlusPlus::seed_from_u64(seed)).into_iter().enumerate() {
            for boxes in images {
                let image = evidence.groups.len() as u32;
                evidence.rows.extend(boxes.iter().map(|&risk| HeldOutBox {
                    image,
                    class: 0,
                    risk,
                    correct: 1,
                    ..HeldOutBox::default()
                }));
                evidence.groups.push(group);
            }
        }
        evidence.images = evidence.groups.len();
        if evidence.groups.last() == Some(&(evidence.images - 1)) {
            evidence.groups.clear();
        }
        f64::from(evidence.gate(&GateRequest { budget: Budget::Keep(0.95), ..Default::default() }).unwrap().threshold)
    };
    (0..FITS).map(fit).collect()
}

/// The share of fits that fall short, and the mean share of correct boxes that they lose.
fn short_and_lost(thresholds: &[f64], kept: impl Fn(f64) -> f64) -> (f64, f64) {
    let short = thresholds.iter().filter(|&&threshold| kept(threshold) < 0.95).count();
    (short as f64 / FITS as f64, thresholds.iter().map(|&threshold| 1.0 - kept(threshold)).sum::<f64>() / FITS as f64)
}

#[test]
fn keep_allows_for_a_wholly_hard_image_that_the_sample_lacks() {
    for hard in [0.0, 0.005, 0.01, 0.015, 0.02] {
        let found = thresholds(|random| {
            let image = |_| {
                let risks = if random.random_bool(hard) { 0.9..0.99 } else { 0.0..0.5 };
                vec![(0..30).map(|_| random.random_range(risks.clone())).collect()]
            };
            (0..100).map(image).collect()
        });
        let kept = |t: f64| (1.0 - hard) * (t / 0.5).min(1.0) + hard * ((t - 0.9) / 0.09).clamp(0.0, 1.0);
        let (short, lost) = short_and_lost(&found, kept);
        println!("{hard} hard: {short} fall short, {lost} lost");
        assert!(short <= 0.12 && lost > 0.02, "{hard} hard: {short} fall short, {lost} lost");
    }
}

/// Clips of 100 frames whose boxes' probits are normal about the clip's own, which has the deviation `between`.
fn of_clips(clips: usize, between: f64) -> (f64, f64) {
    let population = Normal::new(0.0, between.hypot(1.0)).unwrap();
    let found = thresholds(|random| {
        let clip = |_| {
            let level = between * random.sample::<f64, _>(StandardNormal);
            let mut risk = || (0.999 * population.cdf(level + random.sample::<f64, _>(StandardNormal))) as f32;
            (0..100).map(|_| vec![risk(), risk()]).collect()
        };
        (0..clips).map(clip).collect()
    });
    short_and_lost(&found, |threshold| (threshold / 0.999).min(1.0))
}

#[test]
fn a_few_clips_get_a_useful_threshold_that_mostly_holds() {
    for (clips, between, max_short) in [(8, 0.1, 0.14), (8, 0.4, 0.2), (8, 0.8, 0.2), (3, 0.4, 0.2), (30, 0.4, 0.15)] {
        let (short, lost) = of_clips(clips, between);
        println!("{clips} clips, {between} apart: {short} fall short, {lost} lost");
        assert!(short <= max_short && lost > 0.015, "{clips} clips, {between} apart: {short} fall short, {lost} lost");
    }
    assert_eq!(of_clips(1, 0.4), (0.0, 0.0));
}

#[test]
fn a_still_cameras_frames_count_each_object_once() {
    let found = thresholds(|random| {
        let clip = |_| {
            let objects: [f32; 2] = std::array::from_fn(|_| random.random_range(0.001..0.999));
            (0..30).map(|_| objects.map(|risk| risk + random.random_range(-0.001..0.001)).into()).collect()
        };
        (0..10).map(clip).collect()
    });
    assert!(short_and_lost(&found, |threshold| threshold).0 <= 0.1);
}
