//! Fused estimates against closed forms, a sampled posterior, and simulated looks whose truth is known.

use leeway_shared::core::message::{Explain, Skin};
use leeway_shared::report::robot::word_scene;
use leeway_shared::scene::fuse::{Mismatch, fuse};
use leeway_shared::scene::{
    Finding, HandleAxis, HandleShape, Kind, KindProbabilities, KindSource, Obstacle, Panel, Part, Scene, Sigma,
};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StudentT;
use statrs::distribution::{Continuous, ContinuousCDF, StudentsT};

const FAR: Sigma = Sigma { out: 0.006, right: 0.015, up: 0.015, yaw: 0.025, radius: 0.015, dof: Some(4.0) };
const NEAR: Sigma = Sigma { out: 0.003, right: 0.0075, up: 0.0075, yaw: 0.0125, radius: 0.06, dof: Some(4.0) };

/// A door whose handle is `y` to the right.
fn door(y: f64, sigma: Sigma) -> Part {
    let json = r#"{"kind": "right_hinged", "handle": [0, 0, 0], "yaw": 0, "handle_axis": "vertical",
                   "panel": {"left": 0.05, "right": 0.4, "below": 0.5, "above": 0.1}}"#;
    Part { handle: [0.04, y, 0.7], sigma: Some(sigma), ..serde_json::from_str(json).unwrap() }
}

fn scene(parts: &[Part]) -> Scene {
    Scene { parts: parts.to_vec(), ..Scene::default() }
}

fn fused_scene(looks: &[Part]) -> Scene {
    fuse(&looks.chunks(1).map(scene).collect::<Vec<_>>()).unwrap()
}

#[track_caller]
fn fused(looks: &[Part]) -> Part {
    let Scene { mut parts, findings, .. } = fused_scene(looks);
    assert!(parts.len() == 1 && findings.is_empty(), "{parts:?} {findings:?}");
    parts.remove(0)
}

/// The chance of an error over so many scales.
fn tail(sigma: Sigma, scales: f64) -> f64 {
    2.0 * StudentsT::new(0.0, 1.0, sigma.dof.unwrap_or(1e4)).unwrap().sf(scales)
}

#[test]
fn gaussian_looks_are_weighted_by_inverse_variances() {
    let gaussian = |right| Sigma { right, dof: None, ..FAR };
    let both = fused(&[door(0.0, gaussian(0.04)), door(0.025, gaussian(0.03))]);
    let sigma = both.sigma.unwrap();
    assert!((both.handle[1] - 0.016).abs() < 1e-6 && (sigma.right - 0.024).abs() < 1e-6 && sigma.dof.is_none());
}

#[test]
fn heavy_tailed_looks_give_the_sampled_posterior_which_widens_as_they_disagree() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut last_scale = 0.0;
    for apart in [0.0, 0.03, 0.06] {
        let both = fused(&[door(0.0, FAR), door(apart, NEAR)]);
        let sigma = both.sigma.unwrap();
        // Importance sampling: truths are drawn around the far look, and weighted by the near one's likelihood.
        let likelihood = StudentsT::new(apart, NEAR.right, 4.0).unwrap();
        let truths = (0..400_000).map(|_| FAR.right * random.sample(StudentT::new(4.0).unwrap()));
        let errors: Vec<(f64, f64)> = truths.map(|y| (y - both.handle[1], likelihood.pdf(y))).collect();
        let share = |holds: &dyn Fn(f64) -> bool| {
            errors.iter().filter(|it| holds(it.0)).map(|it| it.1).sum::<f64>()
                / errors.iter().map(|it| it.1).sum::<f64>()
        };
        assert!((share(&|error| error < 0.0) - 0.5).abs() < 0.01, "{apart}");
        for scales in [2.0, 3.0, 4.0] {
            let ratio = share(&|error| error.abs() > scales * sigma.right) / tail(sigma, scales);
            assert!((0.5..2.0).contains(&ratio), "{ratio} at {scales} scales, {apart} apart");
        }
        assert!(sigma.right > last_scale);
        last_scale = sigma.right;
    }
    assert!(last_scale > NEAR.right);
}

#[test]
fn fused_errors_cover_the_truth_and_honest_looks_are_seldom_taken_for_another_frame() {
    const RUNS: usize = 3000;
    const SCALES: [f64; 4] = [1.0, 2.0, 4.0, 6.0];
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    for sigmas in [&[FAR, NEAR][..], &[FAR, FAR, NEAR, FAR]] {
        let mut missed = [0.0; 4];
        let mut stated = [0.0; 4];
        let mut refused = 0;
        for _ in 0..RUNS {
            let look = |&sigma: &Sigma| Part { sigma: Some(sigma), ..door(0.0, sigma).draw(&mut random) };
            let all = fused_scene(&sigmas.iter().map(look).collect::<Vec<_>>());
            if !all.findings.is_empty() || all.parts.len() > 1 {
                refused += 1;
                continue;
            }
            let Part { handle: [x, y, z], yaw, panel, sigma, .. } = all.parts[0];
            let sigma = sigma.unwrap();
            let radius = (panel.right - 0.4) / sigma.radius;
            let errors = [(x - 0.04) / sigma.out, y / sigma.right, (z - 0.7) / sigma.up, yaw / sigma.yaw, radius];
            for (level, scales) in SCALES.into_iter().enumerate() {
                missed[level] += errors.iter().filter(|error| error.abs() > scales).count() as f64;
                stated[level] += 5.0 * tail(sigma, scales);
            }
        }
        let refused = refused as f64 / (RUNS * (sigmas.len() - 1)) as f64;
        println!(
            "{} looks: {missed:?} errors past {SCALES:?} scales, {stated:.0?} stated; {refused:.4} refused",
            sigmas.len()
        );
        assert!((0.004..0.02).contains(&refused));
        // Counts are Poisson. A sequence of fits may err a little more, on the wide side.
        let slack = if sigmas.len() == 2 { 0.08 } else { 0.25 };
        for (missed, stated) in missed.into_iter().zip(stated) {
            let noise = 3.0 * stated.sqrt();
            assert!(((1.0 - slack) * stated - noise..1.08 * stated + noise).contains(&missed), "{missed} for {stated}");
        }
    }
}

#[test]
fn a_shared_error_does_not_shrink_with_more_looks() {
    let looks = |shared_sigma| -> Vec<Part> {
        let sigma = Sigma { dof: None, ..FAR };
        (0..25).map(|look| Part { shared_sigma, ..door(1e-4 * f64::from(look), sigma) }).collect()
    };
    let apart = fused(&looks(None)).sigma.unwrap();
    let shared = fused(&looks(Some(Sigma { right: 0.009, ..Sigma::default() }))).sigma.unwrap();
    assert!((apart.right - 0.015 / 5.0).abs() < 1e-4 && shared.up == apart.up);
    assert!((shared.right - 0.009_f64.hypot(0.012 / 5.0)).abs() < 2e-4, "{shared:?}");
}

#[test]
fn no_look_counts_twice_and_an_exact_one_replaces_the_rest() {
    let [far, near] = [door(0.0, FAR), door(0.01, NEAR)];
    let both = fused(&[far.clone(), near.clone()]);
    assert_eq!(fused(&[far.clone(), far.clone()]), far);
    assert_eq!(fused(&[far.clone(), near.clone(), far.clone(), near.clone()]), both);
    assert_eq!(fused(&[near.clone(), both.clone(), both.clone()]), both);

    let exact = |y| Part { sigma: None, ..door(y, FAR) };
    assert_eq!(fused(&[far.clone(), exact(0.02)]), exact(0.02));
    assert_eq!(fused(&[exact(0.0), exact(0.02)]), exact(0.02));
    assert_eq!(fused(&[exact(0.02), far]), exact(0.02));
}

#[test]
fn the_kind_with_better_grounds_stands_and_a_double_door_stays_two() {
    use KindSource::{Ambiguous, Given, Inferred};
    let look = |y, kind, kind_source| Part { kind, kind_source, ..door(y, FAR) };
    for ([first, second], expected) in [
        ([Inferred, Ambiguous], (Kind::RightHinged, Inferred)),
        ([Ambiguous, Inferred], (Kind::Drawer, Inferred)),
        ([Given, Inferred], (Kind::RightHinged, Given)),
        ([Inferred, Inferred], (Kind::Drawer, Ambiguous)),
        ([Given, Given], (Kind::Drawer, Ambiguous)),
    ] {
        let both = fused(&[look(0.0, Kind::RightHinged, first), look(0.01, Kind::Drawer, second)]);
        assert_eq!((both.kind, both.kind_source), expected);
    }
    let panel = Panel { left: 0.4, right: 0.05, below: 0.5, above: 0.1 };
    let other_leaf = Part { panel, ..look(-0.09, Kind::LeftHinged, Inferred) };
    assert_eq!(
        fused_scene(&[door(0.0, FAR), other_leaf.clone()]),
        Scene { version: Some(2), ..scene(&[door(0.0, FAR), other_leaf]) }
    );
}

#[test]
fn probabilities_are_pooled_in_any_order_and_like_looks_never_settle_a_kind() {
    let look = |y, drawer: f64, kind_source| {
        let probabilities = KindProbabilities::from_weights([drawer, 0.0, 1.0 - drawer, 0.0, 0.0]);
        Part { kind: probabilities.likeliest(), kind_source, kind_probabilities: Some(probabilities), ..door(y, FAR) }
    };
    let guess = |y, drawer| look(y, drawer, KindSource::Ambiguous);
    let odds = |part: &Part| part.kind_probabilities.map(|it| it.drawer / it.right_hinged).unwrap();
    // Three looks with a correlation of 0.8 count as 3 / 2.6 independent ones.
    let looks = [guess(0.0, 0.8), guess(0.001, 0.6), guess(0.002, 0.3)];
    let expected = (4.0 * 1.5 * 3.0 / 7.0_f64).powf(1.0 / 2.6);
    for order in [[0, 1, 2], [2, 0, 1]] {
        let all = fused(&order.map(|place| looks[place].clone()));
        assert!((odds(&all) - expected).abs() < 1e-3 && all.kind == Kind::Drawer, "{all:?}");
    }
    assert!((odds(&fused(&[looks[0].clone(), looks[0].clone()])) - 4.0).abs() < 1e-6);
    let many = fused(&(0..20).map(|number| guess(1e-4 * f64::from(number), 0.8)).collect::<Vec<_>>());
    assert!(many.kind_source == KindSource::Ambiguous && (4.0..5.7).contains(&odds(&many)), "{many:?}");

    let sure = look(0.001, 0.03, KindSource::Inferred);
    assert_eq!(fused(&[guess(0.0, 0.6), sure.clone()]).kind_source, KindSource::Inferred);
    assert_eq!(fused(&[guess(0.0, 0.99), sure]).kind_source, KindSource::Ambiguous);
}

#[test]
fn a_handles_size_is_a_weighted_mean_and_the_sharper_look_tells_a_knob() {
    let look = |y, sigma, handle_shape| Part { handle_shape, ..door(y, sigma) };
    let shape = |far, near| fused(&[look(0.0, NEAR, near), look(0.001, FAR, far)]).handle_shape;
    let [short, long, knob] =
        [HandleShape::bar(0.1), HandleShape::bar(0.2), HandleShape::Knob { diameter: 0.03 }].map(Some);
    assert_eq!(shape(long, short), Some(HandleShape::bar(0.12)));
    assert_eq!([shape(long, knob), shape(knob, long), shape(knob, None)], [knob, long, knob]);
    let near = Part { standoff: 0.031, ..look(0.0, NEAR, short) };
    assert_eq!(fused(&[near, Part { standoff: 0.05, ..look(0.001, FAR, short) }]).standoff, 0.031);
}

#[test]
fn probabilities_and_sizes_that_no_part_has_are_refused() {
    let refusal = |part: Part| scene(&[part]).check().unwrap_err().sentence(Skin::Command);
    let percentages = KindProbabilities { drawer: 60.0, left_hinged: 40.0, ..KindProbabilities::default() };
    assert!(refusal(Part { kind_probabilities: Some(percentages), ..door(0.0, FAR) }).contains("sum to 1"));
    assert!(
        refusal(Part { handle_shape: Some(HandleShape::bar(128.0)), ..door(0.0, FAR) }).contains("bar.length is 128")
    );
}

#[test]
fn a_bar_that_the_looks_differ_on_is_noted_until_two_in_three_agree() {
    let level = |y| Part { handle_axis: HandleAxis::Horizontal, ..door(y, NEAR) };
    let split = word_scene(fused_scene(&[door(0.0, FAR), level(0.001)]), Skin::Command);
    assert!(split.parts[0].is_axis_disputed() && split.notes[0].contains("handle_axis"), "{:?}", split.notes);
    let most = fused(&[door(0.0, FAR), level(0.001), door(0.002, FAR)]);
    assert!(most.handle_axis == HandleAxis::Vertical && !most.is_axis_disputed());
    assert!(fused(&[most, level(0.003)]).is_axis_disputed());
}

#[test]
fn an_ovens_radius_is_fused_at_its_lower_edge() {
    let oven = |below, sigma| Part {
        kind: Kind::BottomHinged,
        handle_axis: HandleAxis::Horizontal,
        panel: Panel { left: 0.3, right: 0.3, below, above: 0.05 },
        ..door(0.0, sigma)
    };
    let both = fused(&[oven(0.45, FAR), oven(0.6, NEAR)]);
    assert!((0.45..0.46).contains(&both.panel.below), "{both:?}");
}

#[test]
fn a_shifted_row_is_left_out_and_a_row_that_goes_on_is_not() {
    let row = |from: f64| scene(&[0.0, 0.5, 1.0].map(|y| door(from + y, Sigma { right: 0.01, ..FAR })));
    let longer = fuse(&[row(0.0), row(0.505)]).unwrap();
    assert!(longer.findings.is_empty() && longer.parts.len() == 4);

    let shifted = word_scene(fuse(&[row(0.0), row(0.45), row(0.002), row(-0.45)]).unwrap(), Skin::Command);
    assert_eq!(shifted.findings, [1, 3].map(|scene| Finding::OtherFrame { scene, sign: Mismatch::Parts }));
    assert!(
        shifted.parts.len() == 3
            && shifted.notes[1].starts_with("Scene 3")
            && shifted.notes[1].contains("--camera-pose")
    );

    let units =
        |y| Scene { boxes: vec![Obstacle { center: [-0.3, y, 0.45], size: [0.6, 3.0, 0.9], yaw: 0.0 }], ..row(0.0) };
    assert_eq!(fuse(&[units(0.0), units(0.0)]).unwrap().boxes.len(), 1);
    let moved = fuse(&[units(0.0), units(0.5)]).unwrap();
    assert_eq!(moved.findings, [Finding::OtherFrame { scene: 1, sign: Mismatch::Boxes }]);
}

#[test]
fn a_bad_scene_is_named_by_its_place() {
    let bad = Part { yaw: 90.0, ..door(0.0, FAR) };
    let why = fuse(&[scene(&[]), scene(&[bad])]).unwrap_err().sentence(Skin::Command);
    assert!(why.starts_with("scene 1") && why.contains("parts[0].yaw"), "{why}");
    let why = Scene::list_from_json(r#"[{"parts": []}, {"version": 9}]"#).unwrap_err().sentence(Skin::Command);
    assert!(why.starts_with("scene 1") && why.contains("version 9"), "{why}");
    assert_eq!(fuse(&[]).unwrap_err().code(), "nothing_to_fuse");
    assert_eq!(fuse(&vec![scene(&[]); 1001]).unwrap_err().code(), "too_many_scenes");
}
