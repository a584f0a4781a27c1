mod misses;
mod triage;

use leeway_shared::gate::{Budget, BudgetError, Evidence, Gate, GateRequest, HeldOutBox, IouLevels};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// Images of 1 to 15 boxes whose risks, and whose luck, go together. Class 1's risks run high.
fn simulated(images: usize, seed: u64) -> Evidence {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut rows = Vec::new();
    for image in 0..images as u32 {
        let (hardness, luck) = (random.random_range(0.3..3.0), random.random::<f32>());
        for _ in 0..random.random_range(1..16) {
            let (class, chance) =
                (u32::from(random.random_bool(0.3)), random.random_range(0.01_f32..0.99).powf(hardness));
            let draw = if random.random_bool(0.5) { luck } else { random.random() };
            let levels = (0..10).filter(|&level| draw > chance * (1.0 + 0.05 * level as f32)).count();
            rows.push(HeldOutBox {
                image,
                class,
                risk: chance.powf(1.0 / (1.0 + class as f32)),
                correct: (1 << levels) - 1,
                ..HeldOutBox::default()
            });
        }
    }
    Evidence {
        classes: vec!["a".into(), "b".into()],
        images,
        objects: rows.len(),
        scores: rows.iter().map(|row| 1.0 - row.risk * row.risk).collect(),
        rows,
        ..Default::default()
    }
}

fn request(budget: Budget) -> GateRequest {
    GateRequest { budget, ..GateRequest::default() }
}

fn achieved(population: &Evidence, gate: &Gate) -> f64 {
    let outcome = population.outcome(gate);
    match gate.budget {
        Budget::Keep(_) => outcome.correct_kept,
        Budget::Remove(_) => outcome.false_removed,
        _ => outcome.precision,
    }
    .unwrap()
}

#[test]
fn each_budget_holds_on_fresh_images_about_nine_times_in_ten_and_wastes_little() {
    let population = simulated(20_000, 0);
    for (budget, target) in [(Budget::Keep(0.95), 0.95), (Budget::Remove(0.9), 0.9), (Budget::Precision(0.8), 0.8)] {
        let gates = (1..=300).filter_map(|seed| simulated(200, seed).gate(&request(budget)).ok());
        let shares: Vec<f64> = gates.map(|gate| achieved(&population, &gate)).collect();
        let failed = shares.iter().filter(|&&share| share < target).count() as f64 / shares.len() as f64;
        let spare = shares.iter().sum::<f64>() / shares.len() as f64 - target;
        assert!(
            shares.len() >= 285 && failed <= 0.14 && spare < 0.04,
            "{budget:?}: {} gates, {failed} failed, {spare} spare",
            shares.len()
        );
    }
}

#[test]
fn a_range_of_levels_holds_at_each() {
    let evidence = simulated(500, 1);
    for budget in [Budget::Keep(0.9), Budget::Remove(0.9), Budget::Precision(0.9)] {
        let gate = evidence.gate(&GateRequest { iou: IouLevels::PAPER, ..request(budget) }).unwrap();
        for level in ["0.5", "0.55", "0.6", "0.65", "0.7", "0.75"] {
            assert!(
                achieved(&evidence, &Gate { iou: level.parse().unwrap(), ..gate.clone() }) > 0.9,
                "{budget:?} at {level}"
            );
        }
    }
}

#[test]
fn per_class_holds_for_the_class_that_pooling_fails() {
    let evidence = simulated(1000, 2);
    let second =
        Evidence { rows: evidence.rows.iter().filter(|row| row.class == 1).copied().collect(), ..evidence.clone() };
    let kept = |per_class| {
        achieved(&second, &evidence.gate(&GateRequest { per_class, ..request(Budget::Keep(0.9)) }).unwrap())
    };
    assert!(kept(false) < 0.9 && kept(true) > 0.9);
}

#[test]
fn no_threshold_costs_less_than_the_cheapest() {
    let evidence = simulated(40, 3);
    for miss_cost in [0.2, 1.0, 3.0] {
        let cost = |threshold: f32| -> f64 {
            let each = |row: &HeldOutBox| match (row.correct & 1 == 1, row.risk <= threshold) {
                (true, false) => miss_cost,
                (false, true) => 1.0,
                _ => 0.0,
            };
            evidence.rows.iter().map(each).sum()
        };
        let chosen = cost(evidence.gate(&request(Budget::MissCost(miss_cost))).unwrap().threshold);
        assert!(evidence.rows.iter().all(|row| cost(row.risk) >= chosen - 1e-9));
    }
}

#[test]
fn what_the_data_cannot_back_is_refused_with_what_it_can() {
    let evidence = simulated(30, 4);
    for budget in [Budget::Remove(0.999), Budget::Precision(0.999)] {
        let Err(BudgetError::Unbacked { best, needed, .. }) = evidence.gate(&request(budget)) else {
            panic!("{budget:?} was backed")
        };
        assert!(evidence.gate(&request(best)).is_ok(), "{best:?}");
        assert!(needed.is_none_or(|images| images > 300), "{needed:?}");
    }
    assert!(evidence.gate(&request(Budget::Keep(0.999))).unwrap().keeps_all());
    assert!(matches!(evidence.gate(&request(Budget::Keep(95.0))), Err(BudgetError::ShareOutOfRange(_))));
}

#[test]
fn a_score_that_ranks_as_the_risk_does_keeps_the_same_boxes() {
    let evidence = simulated(300, 5);
    for budget in [Budget::Keep(0.9), Budget::Remove(0.9), Budget::Precision(0.8), Budget::MissCost(2.0)] {
        let request = GateRequest { per_class: true, ..request(budget) };
        let (gate, by_score) = (evidence.gate(&request).unwrap(), evidence.score_threshold(&request).unwrap());
        for (row, &score) in evidence.rows.iter().zip(&evidence.scores) {
            let label = &evidence.classes[row.class as usize];
            assert_eq!(gate.keeps(label, row.risk), by_score.keeps(label, score), "{budget:?}");
        }
    }
}

#[test]
fn frames_of_a_video_add_no_confidence_once_they_are_grouped() {
    let population = simulated(20_000, 0);
    let failures = |is_grouped: bool| {
        let failed = (1..=150).filter(|&seed| {
            let videos = simulated(25, seed);
            let frames = (0..8).flat_map(|frame| {
                videos.rows.iter().map(move |row| HeldOutBox { image: row.image + 25 * frame, ..*row })
            });
            let groups = (0..200).map(|image| image % 25).filter(|_| is_grouped).collect();
            let gate = Evidence { images: 200, rows: frames.collect(), groups, ..videos.clone() }
                .gate(&request(Budget::Keep(0.9)));
            gate.is_ok_and(|gate| achieved(&population, &gate) < 0.9)
        });
        failed.count()
    };
    assert!(failures(true) <= 18 && failures(false) > 30, "{} and {} of 150", failures(true), failures(false));
}

#[test]
fn drift_is_flagged_when_risks_shift_and_hardly_ever_otherwise() {
    let evidence = simulated(500, 6);
    let flagged = |images: usize, power: f32| {
        let batch = |seed| {
            let rows = simulated(images, seed).rows;
            rows.chunk_by(|a, b| a.image == b.image)
                .map(|rows| rows.iter().map(|row| row.risk.powf(power)).collect())
                .collect::<Vec<_>>()
        };
        (100..300).filter(|&seed| evidence.drift(&batch(seed)).is_some()).count()
    };
    assert!(flagged(12, 1.0) <= 5 && flagged(100, 1.0) <= 3, "{}, {}", flagged(12, 1.0), flagged(100, 1.0));
    assert!(flagged(100, 0.5) >= 195 && flagged(100, 2.0) >= 195 && flagged(9, 0.1) == 0);
}

#[test]
fn a_few_videos_like_the_calibrations_are_no_drift() {
    let frames = |videos: &Evidence| {
        (0..20)
            .flat_map(|frame| {
                videos
                    .rows
                    .iter()
                    .map(move |row| HeldOutBox { image: row.image + videos.images as u32 * frame, ..*row })
            })
            .collect::<Vec<_>>()
    };
    let videos = simulated(100, 7);
    let evidence = Evidence {
        images: 2000,
        rows: frames(&videos),
        groups: (0..2000).map(|image| image % 100).collect(),
        ..videos
    };
    let batch = |seed| {
        frames(&simulated(6, seed))
            .chunk_by(|a, b| a.image == b.image)
            .map(|rows| rows.iter().map(|row| row.risk).collect())
            .collect::<Vec<_>>()
    };
    assert!((100..160).filter(|&seed| evidence.drift(&batch(seed)).is_some()).count() <= 5);
}

#[test]
fn a_boxs_percentile_is_what_a_count_of_the_rows_gives() {
    let evidence = simulated(600, 9);
    let risks = evidence.risks("0.6:0.75".parse().unwrap());
    let sides = [true, false].map(|side| move |row: &&HeldOutBox| (row.correct & 0b100 != 0) == side);
    for risk in [0.0, 0.13, 0.5, 0.97] {
        let mut rows = evidence.rows.clone();
        rows.sort_by(|a, b| (a.risk - risk).abs().total_cmp(&(b.risk - risk).abs()));
        let percentile = risks.percentile(risk);
        assert_eq!(percentile.nearest, sides.map(|side| rows[..200].iter().filter(side).count()));
        let share = |side| {
            let own: Vec<&HeldOutBox> = rows.iter().filter(side).collect();
            own.iter().filter(|row| row.risk < risk).count() as f64 / own.len() as f64
        };
        assert_eq!(percentile.safer, sides.map(share));
    }
    let in_second_quarter =
        |side| evidence.rows.iter().filter(side).filter(|row| (0.25..0.5).contains(&row.risk)).count();
    assert_eq!(risks.histograms::<4>().map(|counts| counts[1]), sides.map(in_second_quarter));
    assert_eq!(Evidence::default().risks(IouLevels::HALF).percentile(0.5).nearest, [0, 0]);
}
