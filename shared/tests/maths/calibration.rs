use leeway_shared::calibrate::corpus::{Corpus, Example, Origin, Subject};
use leeway_shared::calibrate::evaluation::Evaluation;
use leeway_shared::calibrate::fit::Settings;
use leeway_shared::calibrate::labels::{Object, Role};
use leeway_shared::calibrate::split::folds;
use leeway_shared::calibrate::{CalibrationError, calibrate, evaluate};
use leeway_shared::core::bbox::BBox;
use leeway_shared::core::runner::{Quietly, Runner};
use leeway_shared::core::version::NewerVersion;
use leeway_shared::gate::candidate::{Candidate, Candidates, Epistemic, ModelIdentity};
use leeway_shared::gate::failure_recognition::Scaling;
use leeway_shared::gate::matching::Matching;
use leeway_shared::gate::profile::method::{GateMethod, RankingMethod};
use leeway_shared::gate::profile::{Profile, ProfileError};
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

/// A detector whose first feature sets its boxes' error. With `informative`, its signal says which boxes are false.
/// Its score says nothing.
fn simulated(images: usize, informative: bool, seed: u64) -> Corpus {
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
                ..Default::default()
            };
            if random.random::<f32>() > if informative { signal } else { 0.5 } {
                let truth =
                    bbox.0.map(|edge| edge + true_sigma_px(&candidate) * random.sample::<f32, _>(StandardNormal));
                objects.push(Object { class: 0, bbox: BBox(truth), role: Role::Truth });
            }
            items.push(candidate);
        }
        items.sort_by(|a, b| b.score.total_cmp(&a.score));
        let (origin, found) = (
            Origin { fingerprint: format!("{seed}-{image}"), ..Default::default() },
            Candidates { size: Some([1300, 200]), items },
        );
        Example::matched(origin, found, (objects, vec![]), &[true], Matching::Coco)
    };
    Corpus { examples: (0..images).map(image).collect(), classes: classes(), ..Default::default() }
}

pub fn quietly() -> impl Runner {
    Quietly
}

fn fitted_with(corpus: &Corpus, settings: Settings) -> Result<(Profile, Evaluation), CalibrationError> {
    calibrate(
        corpus,
        Subject {
            model: identity(),
            score_floor: 0.3,
            passes: 0,
            second_look: None,
            results: None,
            center_class: None,
        },
        &settings,
        &quietly(),
    )
}

fn fitted(corpus: &Corpus) -> Result<(Profile, Evaluation), CalibrationError> {
    fitted_with(corpus, Settings::default())
}

/// A profile that reads only boxes and scores, as one of a results file does.
pub fn bare_profile(gate: GateMethod) -> Profile {
    let mut corpus = changed(simulated(30, true, 9), |item| *item = Candidate::from_score(0, item.score, item.bbox));
    corpus.examples.iter_mut().for_each(|example| example.found.size = None);
    fitted_with(&corpus, Settings { gate: Some(gate), ..Default::default() }).unwrap().0
}

fn auroc(evaluation: &Evaluation, method: RankingMethod) -> f64 {
    evaluation.signals.of(method).auroc.unwrap().estimate
}

fn changed(mut corpus: Corpus, change: impl Fn(&mut Candidate)) -> Corpus {
    corpus.examples.iter_mut().flat_map(|example| &mut example.found.items).for_each(change);
    corpus
}

#[test]
fn a_profile_finds_the_true_errors_and_risks_of_fresh_images() {
    let (profile, _) = fitted(&simulated(600, true, 1)).unwrap();
    let fresh = simulated(600, true, 2);
    let assessments: Vec<_> = fresh.examples.iter().flat_map(|example| profile.assess(&example.found)).collect();
    let evaluation = evaluate(&fresh, &profile, &profile.default, Default::default(), &quietly()).unwrap();
    assert!(
        (evaluation.gate.threshold - 0.5).abs() < 0.12,
        "equal costs meet at a risk of one half, not {}",
        evaluation.gate.threshold
    );
    assert!((0.88..0.92).contains(&evaluation.intervals.coverage.unwrap()), "{:?}", evaluation.intervals);
    assert_eq!(
        (evaluation.method, evaluation.images_fitted_on, evaluation.drift),
        (GateMethod::Learned, Some(0), None)
    );
    let pairs = || fresh.examples.iter().flat_map(|example| &example.found.items).zip(&assessments);
    let count = assessments.len() as f32;
    let risk_error = pairs().map(|(item, assessment)| (assessment.risk - item.signals[0]).abs()).sum::<f32>() / count;
    let margin_error =
        pairs().map(|(item, it)| (it.margin_px[0] / (1.645 * true_sigma_px(item))).ln().abs()).sum::<f32>() / count;
    assert!(risk_error < 0.07 && margin_error < 0.2, "{risk_error}, {margin_error}");
}

#[test]
fn the_gate_stays_the_score_where_nothing_beats_it() {
    let methods = (0..8).map(|seed| {
        let corpus = changed(simulated(60, true, seed), |item| item.score = 1.0 - item.signals[0]);
        fitted(&corpus).unwrap().0.method
    });
    assert!(methods.filter(|&method| method == GateMethod::Score).count() >= 7);
}

#[test]
fn the_optimised_sum_finds_the_one_signal_that_tells_and_the_plain_sum_drowns_it() {
    let corpus = changed(simulated(200, true, 6), |item| {
        (item.entropy, item.probabilities) = (3.0 + 3.0 * item.features[1], vec![0.5; 2]);
        item.epistemic = Some(Epistemic { box_px: [2.0 + item.features[2]; 4], class: 0.1 * item.signals[0] });
    });
    let (_, evaluation) =
        fitted_with(&corpus, Settings { gate: Some(GateMethod::Optimised), ..Default::default() }).unwrap();
    let [best, own, plain] = [RankingMethod::EpistemicClass, RankingMethod::Risk, RankingMethod::Sum]
        .map(|method| auroc(&evaluation, method));
    assert!(best > 0.8 && own > best - 0.03 && plain < 0.6, "{best}, {own}, {plain}");
    assert!(auroc(&evaluation, RankingMethod::Entropy(Scaling::None)) < 0.56);
}

#[test]
fn a_detectors_own_deviations_are_used_if_they_tell_and_do_no_harm_if_not() {
    let width = |own: fn(&Candidate) -> Option<f32>| {
        let corpus = changed(simulated(40, true, 7), |item| {
            (item.deviation_px, item.features) = (own(item).map(|own| [own; 4]), vec![])
        });
        fitted(&corpus).unwrap().1.intervals.half_width.unwrap()
    };
    let (none, informative, noise) = (
        width(|_| None),
        width(|item| Some(5.0 * true_sigma_px(item))),
        width(|item| Some((2.0 * item.features[3]).exp())),
    );
    assert!(informative < 0.9 * none && noise < 1.08 * none, "{none}, {informative}, {noise}");
}

#[test]
fn intervals_of_estimates_hold_the_truth_about_nine_times_in_ten() {
    let (profile, _) = fitted(&simulated(100, true, 8)).unwrap();
    let measure = |images, seed| {
        let evaluation =
            evaluate(&simulated(images, true, seed), &profile, &profile.default, Default::default(), &quietly())
                .unwrap();
        let (ranking, shares) = (evaluation.signals.of(RankingMethod::Risk), evaluation.outcome.shares);
        [ranking.auroc, ranking.fd_at_cd95, ranking.gain, shares.precision, shares.correct_kept].map(Option::unwrap)
    };
    let (truth, samples): (_, Vec<_>) = (measure(10_000, 100), (101..161).map(|seed| measure(80, seed)).collect());
    for (place, truth) in truth.iter().enumerate() {
        let held = samples
            .iter()
            .filter(|sample| (sample[place].bounds[0]..=sample[place].bounds[1]).contains(&truth.estimate))
            .count();
        assert!((47..=59).contains(&held), "figure {place}: {held} of 60");
    }
}

#[test]
fn cross_validation_finds_nothing_in_noise() {
    let (_, evaluation) = fitted(&simulated(150, false, 3)).unwrap();
    assert!((0.44..0.55).contains(&auroc(&evaluation, RankingMethod::Learned)), "{:?}", evaluation.signals);
}

#[test]
fn copies_of_a_picture_and_frames_of_a_video_share_a_fold() {
    let origin = |n: usize| match n % 2 {
        0 => Origin { fingerprint: (n % 50).to_string(), ..Default::default() },
        _ => {
            Origin { fingerprint: format!("frame {n}"), group: Some((n % 50).to_string()).into(), ..Default::default() }
        }
    };
    let folds = folds((0..100).map(origin).collect::<Vec<_>>().iter(), 7);
    assert_eq!(folds[..50], folds[50..]);
    assert!((0..5).all(|fold| folds.iter().filter(|&&other| other == fold).count() == 20));
}

#[test]
fn a_stored_profile_comes_back_and_keeps_to_its_model() {
    let (profile, _) = fitted(&simulated(20, true, 4)).unwrap();
    let json = serde_json::to_string(&profile).unwrap();
    assert!(Profile::from_json(&json).unwrap() == profile);
    assert_eq!(
        Profile::from_json(&json.replace(r#""leeway_profile":3"#, r#""leeway_profile":4"#)).unwrap_err(),
        ProfileError::Newer(NewerVersion { kind: "profile", found: 4, newest: 3 })
    );
    assert_eq!(Profile::from_json(r#"{"leeway_profile":1}"#).unwrap_err(), ProfileError::Obsolete(1));
    assert!(Profile::from_json(&json.replace(r#""outputs":4"#, r#""outputs":3"#)).is_err());
    assert!(profile.check_model(&ModelIdentity { name: "renamed".into(), ..identity() }, &classes()).is_ok());
    assert!(profile.check_model(&ModelIdentity { weights: "abd".into(), ..identity() }, &classes()).is_err());
    assert!(profile.check_model(&ModelIdentity { preprocessing: "some".into(), ..identity() }, &classes()).is_err());
}

#[test]
fn too_few_images_are_refused() {
    assert!(matches!(fitted(&simulated(9, true, 5)), Err(CalibrationError::TooFew { .. })));
}

#[test]
fn only_a_declared_class_is_located_by_its_centre() {
    let fitted = |name: &str, center_class: Option<usize>| {
        let corpus = Corpus { classes: vec![name.into()], ..simulated(20, true, 10) };
        let subject =
            Subject { model: identity(), score_floor: 0.3, passes: 0, second_look: None, results: None, center_class };
        let (profile, evaluation) = calibrate(&corpus, subject, &Settings::default(), &quietly()).unwrap();
        let json = serde_json::to_string(&profile).unwrap();
        let assessments = Profile::from_json(&json).unwrap().assess(&corpus.examples[0].found);
        [assessments[0].center_scale_px.is_some(), evaluation.centers.is_some(), json.contains("center_class")]
    };
    assert_eq!(fitted("handle", None), [false; 3]);
    assert_eq!(fitted("nose", Some(0)), [true; 3]);
    // The parts model's profiles keep the form that release 0.1.0 wrote.
    assert_eq!(fitted("handle", Some(0)), [true, true, false]);
}
