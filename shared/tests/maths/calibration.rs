use leeway_shared::bbox::BBox;
use leeway_shared::calibrate::{Calibration, CalibrationError, Example, Figures, folds};
use leeway_shared::candidate::{Candidate, Candidates, ModelIdentity};
use leeway_shared::gate::GateRequest;
use leeway_shared::labels::Object;
use leeway_shared::profile::{Profile, ProfileError};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

fn classes() -> Vec<String> {
    vec!["thing".into()]
}

fn identity() -> ModelIdentity {
    ModelIdentity { name: "simulated".into(), weights: "abc".into(), preprocessing: "none".into() }
}

fn true_sigma_px(candidate: &Candidate) -> f32 {
    1.5 * candidate.features[0].exp()
}

/// A detector whose first feature sets its boxes' error. With `telling`, its signal says which boxes are false.
/// Its score says nothing.
fn simulated(images: usize, telling: bool, seed: u64) -> Vec<Example> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let image = |image: usize| {
        let (mut items, mut objects) = (Vec::new(), Vec::new());
        for place in 0..8 {
            let bbox = BBox::from_center([100.0 + 150.0 * place as f32, 100.0], [100.0; 2]);
            let (features, signal) =
                ((0..16).map(|_| random.random_range(-1.0..1.0)).collect(), random.random::<f32>());
            let candidate = Candidate {
                class: 0,
                score: random.random_range(0.3..0.99),
                bbox,
                entropy: 1.0,
                signals: vec![signal],
                features,
            };
            if random.random::<f32>() > if telling { signal } else { 0.5 } {
                let truth =
                    bbox.0.map(|edge| edge + true_sigma_px(&candidate) * random.sample::<f32, _>(StandardNormal));
                objects.push(Object { class: 0, bbox: BBox(truth), ignore: false });
            }
            items.push(candidate);
        }
        items.sort_by(|a, b| b.score.total_cmp(&a.score));
        Example::new(format!("{seed}-{image}"), Candidates { size: [1300, 200], items }, objects, &classes(), &[true])
    };
    (0..images).map(image).collect()
}

fn fitted(examples: &[Example]) -> Result<(Profile, Figures), CalibrationError> {
    let classes = classes();
    let calibration = Calibration::new(examples, &classes, 0)?;
    let fits: Vec<_> = (0..Calibration::JOBS).map(|job| calibration.fit(job)).collect();
    calibration.finish(&fits, identity(), 0.3, GateRequest::default())
}

#[test]
fn a_profile_finds_the_true_errors_and_risks_of_fresh_images() {
    let (profile, _) = fitted(&simulated(600, true, 1)).unwrap();
    let fresh = simulated(600, true, 2);
    let assessments: Vec<_> = fresh.iter().flat_map(|example| profile.assess(&example.found)).collect();
    let gate = profile.evidence.gate(&profile.default).unwrap();
    assert!((gate.threshold - 0.5).abs() < 0.12, "equal costs meet at a risk of one half, not {}", gate.threshold);
    let figures = Figures::measure(&fresh, &assessments, &classes(), gate);
    assert!((0.88..0.92).contains(&figures.intervals.coverage.unwrap()), "{figures:?}");
    let pairs = || fresh.iter().flat_map(|example| &example.found.items).zip(&assessments);
    let count = assessments.len() as f32;
    let risk_error = pairs().map(|(item, assessment)| (assessment.risk - item.signals[0]).abs()).sum::<f32>() / count;
    let margin_error =
        pairs().map(|(item, it)| (it.margin_px[0] / (1.645 * true_sigma_px(item))).ln().abs()).sum::<f32>() / count;
    assert!(risk_error < 0.07 && margin_error < 0.2, "{risk_error}, {margin_error}");
}

#[test]
fn cross_fitted_figures_find_nothing_in_noise() {
    let (_, figures) = fitted(&simulated(150, false, 3)).unwrap();
    assert!((0.44..0.55).contains(&figures.signals["risk"].auroc.unwrap()), "{figures:?}");
}

#[test]
fn copies_of_a_picture_share_a_fold() {
    let names: Vec<String> = (0..100).map(|n| (n % 50).to_string()).collect();
    let folds = folds(names.iter().map(String::as_str), 7);
    assert_eq!(folds[..50], folds[50..]);
    assert!((0..5).all(|fold| folds.iter().filter(|&&other| other == fold).count() == 20));
}

#[test]
fn a_stored_profile_comes_back_and_keeps_to_its_model() {
    let (profile, _) = fitted(&simulated(20, true, 4)).unwrap();
    let json = serde_json::to_string(&profile).unwrap();
    assert!(Profile::from_json(&json).unwrap() == profile);
    assert_eq!(
        Profile::from_json(&json.replace(r#""leeway_profile":1"#, r#""leeway_profile":2"#)).unwrap_err(),
        ProfileError::Newer(2)
    );
    assert!(Profile::from_json(&json.replace(r#""outputs":4"#, r#""outputs":3"#)).is_err());
    assert!(profile.check_model(&ModelIdentity { name: "renamed".into(), ..identity() }, &classes()).is_ok());
    assert!(profile.check_model(&ModelIdentity { weights: "abd".into(), ..identity() }, &classes()).is_err());
    assert!(profile.check_model(&ModelIdentity { preprocessing: "some".into(), ..identity() }, &classes()).is_err());
}

#[test]
fn too_few_images_are_refused() {
    assert!(matches!(fitted(&simulated(9, true, 5)), Err(CalibrationError::TooFew { .. })));
}
