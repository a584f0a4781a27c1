//! The second look, with a simulated detector whose truth is known.

use std::convert::Infallible;

use leeway_shared::calibrate::corpus::{Corpus, Example, Origin, Subject};
use leeway_shared::calibrate::fit::{Settings, second_look};
use leeway_shared::calibrate::labels::{Object, Role};
use leeway_shared::calibrate::{calibrate, evaluate};
use leeway_shared::core::bbox::BBox;
use leeway_shared::gate::candidate::{Candidate, Candidates, ModelIdentity};
use leeway_shared::gate::matching::Matching;
use leeway_shared::gate::options::BudgetOptions;
use leeway_shared::gate::profile::method::RankingMethod;
use leeway_shared::gate::profile::{Profile, detections};
use leeway_shared::gate::views::{SecondLook, View, Views, Vote};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::calibration::quietly;

const SIZE: [u32; 2] = [1000, 500];
const EDGE_SIGMA_PX: f32 = 4.0;

fn tiles(sure_above: f32) -> SecondLook {
    SecondLook { views: Views::Tiles, sure_above, unjudged: vec![7] }
}

fn found(boxes: &[(usize, f32, [f32; 4])]) -> Candidates {
    let items = boxes.iter().map(|&(class, score, bbox)| Candidate::from_score(class, score, BBox(bbox)));
    Candidates { size: Some(SIZE), items: items.collect() }
}

/// What a view's own pixels show of a box of the picture.
fn in_view(view: View, BBox([left, top, right, bottom]): BBox) -> BBox {
    let (bbox, size) = match view {
        View::Mirror { size } => ([size[0] as f32 - right, top, size[0] as f32 - left, bottom], size),
        View::Tile { origin: [x, y], size } => {
            ([left - x as f32, top - y as f32, right - x as f32, bottom - y as f32], size)
        }
    };
    BBox(bbox).clipped(size.map(|side| side as f32))
}

/// After views that each propose these boxes of the picture.
fn after(rule: &SecondLook, found: Candidates, mut propose: impl FnMut() -> Vec<Vote>) -> Candidates {
    let votes = |view| Ok(propose().into_iter().map(|vote| Vote { bbox: in_view(view, vote.bbox), ..vote }).collect());
    rule.take::<Infallible>(found, votes).unwrap()
}

#[test]
fn only_the_views_that_hold_a_box_in_doubt_are_run() {
    let (corner, middle, whole) = ([10.0, 10.0, 90.0, 90.0], [450.0, 220.0, 550.0, 280.0], [0.0, 0.0, 1000.0, 500.0]);
    let views = |boxes: &[_]| tiles(0.9).views_for(&found(boxes));
    assert_eq!(views(&[]), []);
    assert_eq!(views(&[(0, 0.95, middle), (7, 0.5, corner)]), [], "one is sure, and the other gets no verdict");
    assert_eq!(views(&[(0, 0.5, whole)]), [View::Mirror { size: SIZE }]);
    let top_left = View::Tile { origin: [0, 0], size: [620, 310] };
    assert_eq!(views(&[(0, 0.95, middle), (0, 0.5, corner)]), [View::Mirror { size: SIZE }, top_left]);
    assert_eq!(views(&[(0, 0.5, middle)]).len(), 5);
    assert_eq!(SecondLook { views: Views::Mirror, ..tiles(0.9) }.views_for(&found(&[(0, 0.5, middle)])).len(), 1);
}

#[test]
fn an_edge_is_averaged_by_squared_score_over_the_views_that_show_it() {
    // The top left tile ends at x = 620, so it holds most of this box but not its right edge.
    let first = found(&[(0, 0.5, [300.0, 10.0, 700.0, 110.0])]);
    let vote = Vote { class: 0, score: 1.0, bbox: BBox([309.0, 10.0, 710.0, 110.0]) };
    let rival = Vote { class: 1, bbox: BBox([280.0, 0.0, 700.0, 110.0]), ..vote };
    let moved = after(&tiles(0.9), first, || vec![vote, rival]).items[0].bbox.0;
    // The top right tile starts at 380, so each of the two edges has the mirror and one tile.
    let expected = [300.0 + 9.0 * 2.0 / 2.25, 10.0, 700.0 + 10.0 * 2.0 / 2.25, 110.0];
    assert!(moved.iter().zip(expected).all(|(edge, expected)| (edge - expected).abs() < 1e-3), "{moved:?}");
}

#[test]
fn every_box_gains_as_many_finite_signals_whatever_was_seen() {
    let boxes =
        [(0, 0.95, [0.0, 0.0, 1000.0, 500.0]), (0, 0.5, [5.0, 5.0, 5.0, 9.0]), (1, 0.0, [9.0, 9.0, 50.0, 50.0])];
    let mut counts = Vec::new();
    for (boxes, votes) in [(&boxes[..1], Vec::new()), (&boxes, Vec::new()), (&boxes, Vote::of(&found(&boxes)))] {
        for (item, before) in after(&tiles(0.9), found(boxes), || votes.clone()).items.iter().zip(boxes) {
            assert!(item.signals.iter().all(|signal| signal.is_finite()), "{item:?}");
            assert_eq!((item.class, item.score, item.bbox.0), *before);
            counts.push(item.signals.len());
        }
    }
    assert!(counts[0] > 0 && counts.iter().all(|&count| count == counts[0]), "{counts:?}");
}

/// A third of the images hold only real objects, which score 0.99. In the rest, half of the boxes are ghosts, and no
/// score tells. A view finds four objects in five, and one ghost in five.
fn simulated(images: usize, seed: u64, rule: Option<&SecondLook>) -> Corpus {
    let image = |image: usize| {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1000 * seed + image as u64);
        let is_easy = image.is_multiple_of(3);
        let mut thing = |place: usize| {
            let center = [100.0 + 160.0 * place as f32, random.random_range(60.0..440.0)];
            let score = if is_easy { 0.99 } else { random.random_range(0.3..0.8) };
            (BBox::from_center(center, [80.0; 2]), score, is_easy || random.random::<bool>())
        };
        let things: Vec<(BBox, f32, bool)> = (0..6).map(&mut thing).collect();
        let mut propose = |chances: [f32; 2]| {
            let vote = |&(bbox, score, is_real): &(BBox, f32, bool)| {
                let bbox = BBox(bbox.0.map(|edge| edge + EDGE_SIGMA_PX * random.sample::<f32, _>(StandardNormal)));
                (random.random::<f32>() < chances[usize::from(is_real)]).then_some(Vote { class: 0, score, bbox })
            };
            things.iter().filter_map(vote).collect::<Vec<_>>()
        };
        let mut first = found(&Vec::from_iter(propose([1.0; 2]).iter().map(|vote| (0, vote.score, vote.bbox.0))));
        first.items.sort_by(|a, b| b.score.total_cmp(&a.score));
        let found = rule.map_or(first.clone(), |rule| after(rule, first, || propose([0.2, 0.8])));
        let real = things.iter().filter(|thing| thing.2);
        let objects = real.map(|thing| Object { class: 0, bbox: thing.0, role: Role::Truth }).collect();
        let origin = Origin { fingerprint: format!("{seed}-{image}"), ..Default::default() };
        Example::matched(origin, found, (objects, vec![]), &[true], Matching::Coco)
    };
    Corpus { examples: (0..images).map(image).collect(), classes: vec!["thing".into()], ..Default::default() }
}

/// Of the correct boxes' edges in the images that aren't easy.
fn rms_error_px(corpus: &Corpus) -> f32 {
    let boxes = corpus.examples.iter().flat_map(|example| example.found.items.iter().zip(&example.verdicts));
    let pairs = boxes.filter(|(item, _)| item.score < 0.9).filter_map(|(item, verdict)| Some((item, verdict.truth?)));
    let squares: Vec<f32> = pairs.map(|(item, truth)| (item.bbox.0[0] - truth.0[0]).powi(2)).collect();
    (squares.iter().sum::<f32>() / squares.len() as f32).sqrt()
}

#[test]
fn views_tell_ghosts_apart_and_tighten_boxes_and_every_budget_holds_under_the_rule() {
    let first_pass = simulated(300, 1, None);
    let rule = second_look::fit(Views::Tiles, &first_pass);
    let spared = first_pass.examples.iter().filter(|example| rule.views_for(&example.found).is_empty()).count();
    assert_eq!(spared, 100, "{rule:?}");

    let corpus = simulated(300, 1, Some(&rule));
    let [before, averaged] = [&first_pass, &corpus].map(rms_error_px);
    assert!((before - EDGE_SIGMA_PX).abs() < 0.4 && averaged < 0.7 * before, "{before} {averaged}");

    let model = ModelIdentity { name: "simulated".into(), weights: "abc".into(), preprocessing: "none".into() };
    let subject =
        Subject { model, score_floor: 0.3, passes: 0, second_look: Some(rule), results: None, center_class: None };
    let (profile, _) = calibrate(&corpus, subject, &Settings::default(), &quietly()).unwrap();
    let profile = Profile::from_json(&serde_json::to_string(&profile).unwrap()).unwrap();
    let fresh = simulated(600, 2, profile.second_look.as_ref());
    let evaluation = evaluate(&fresh, &profile, &profile.default, Default::default(), &quietly()).unwrap();
    let auroc = |method| evaluation.signals.of(method).auroc.unwrap().estimate;
    assert!(auroc(RankingMethod::Score) < 0.8 && auroc(RankingMethod::Risk) > 0.9);

    // The shares of correct boxes kept, of false ones removed, and of kept ones that are correct.
    let shares = |budget: BudgetOptions| {
        let gate = budget.gate(&profile).unwrap();
        let mut counts = [[0.0; 2]; 2];
        for example in &fresh.examples {
            let judged = detections(&example.found, &fresh.classes, Some((&profile, &gate)));
            for (own, verdict) in judged.iter().zip(&example.verdicts) {
                counts[usize::from(verdict.truth.is_some())][usize::from(own.keep.unwrap())] += 1.0;
            }
        }
        let [[removed, passed], [lost, kept]] = counts;
        [kept / (kept + lost), removed / (removed + passed), kept / (kept + passed)]
    };
    let none = BudgetOptions::default();
    for asked in [0.4, 0.9, 0.97] {
        let share = Some(asked);
        let budgets = [
            BudgetOptions { keep: share, ..none },
            BudgetOptions { remove: share, ..none },
            BudgetOptions { precision: share, ..none },
        ];
        for (kind, budget) in budgets.into_iter().enumerate() {
            assert!(shares(budget)[kind] > asked - 0.02, "{budget:?} gave {:?}", shares(budget));
        }
    }
}
