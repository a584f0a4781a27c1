//! Learns each kind's seeds, order of strategies and lambda on generated kitchens, and prints them:
//!
//! `cargo run --release -p leeway-shared --example fit_strategies > priors.json && mv priors.json shared/plan/src/grid/`
//!
//! Given the names of kinds, as in `-- bottom_hinged`, it fits only those and prints the others as they are built in.

use fearless_simd::Level;
use leeway_shared::plan::World;
use leeway_shared::plan::grid::{Prior, STANCES, Seed, stances};
use leeway_shared::plan::robot::{Column, Robot};
use leeway_shared::plan::seq_ik::solve_all;
use leeway_shared::plan::synthetic::kitchen;
use leeway_shared::plan::trial::{Motion, Start};
use leeway_shared::plan::{Method, PlanOptions, Planner, Untimed};
use leeway_shared::scene::{Kind, Scene};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const SEEDS: usize = 10;
const LISTED: usize = 600;
const LAMBDAS: [f64; 7] = [0.2, 0.4, 0.7, 1.0, 1.5, 2.0, 3.0];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let named = std::env::args().skip(1).map(|name| serde_json::from_value(name.into()));
    let named: Vec<Kind> = named.collect::<Result<_, _>>()?;
    let mut lines = Vec::new();
    for kind in Kind::ALL {
        let prior = if named.is_empty() || named.contains(&kind) { fit(kind)? } else { Prior::of(kind).clone() };
        lines.push(serde_json::to_string(&prior)?);
    }
    println!("[\n{}\n]", lines.join(",\n"));
    Ok(())
}

fn fit(kind: Kind) -> Result<Prior, Box<dyn std::error::Error>> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(kind as u64);
    let scenes: Vec<Scene> = (0..600).map(|_| kitchen(kind, &mut random)).collect();
    let (training, validation) = scenes.split_at(400);
    let seeds = choose_seeds(&training[..60], &mut random);
    let order = choose_order(training, &seeds);
    let mut prior = Prior { lambda: 1.0, seeds, order };
    prior.lambda = choose_lambda(validation, &prior, &mut random)?;
    Ok(prior)
}

/// The stance and seed of each strategy that opens the scene's part, trying every `stride`th stance.
fn good(scene: &Scene, seeds: &[Seed], stride: usize) -> Vec<(usize, usize)> {
    let part = &scene.parts[0];
    let world = World::new(scene, part, Robot::panda());
    let motion = Motion::new(&world, part);
    let usable = stances(Robot::panda(), Column::USUAL, &world, part)
        .into_iter()
        .enumerate()
        .filter_map(|(index, stance)| Some((index, stance?)));
    let usable: Vec<_> = usable.step_by(stride).collect();
    let mut found = Vec::new();
    for (number, seed) in seeds.iter().enumerate() {
        let starts = usable.iter().map(|(_, stance)| Start::new(&world, stance.setup(*seed, part.handle_axis)));
        let results =
            solve_all(Level::new(), Robot::panda(), &world, &starts.map(|start| (start, &motion)).collect::<Vec<_>>());
        found.extend(
            usable
                .iter()
                .zip(results)
                .filter(|(_, result)| result.fault.is_none())
                .map(|((stance, _), _)| (*stance, number)),
        );
    }
    found
}

/// Picks `count` of the options, each time the one whose cases are worth most. A case that a pick covers is then worth
/// `discount` times as much, so that the picks spread over the cases.
fn pick(covers: &[Vec<usize>], mut worth: Vec<f64>, discount: f64, count: usize) -> Vec<usize> {
    let mut open: Vec<usize> = (0..covers.len()).filter(|&option| !covers[option].is_empty()).collect();
    let mut picks = Vec::new();
    while picks.len() < count {
        let values = open.iter().map(|&option| covers[option].iter().map(|&case| worth[case]).sum::<f64>());
        let Some((place, _)) = values.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        let option = open.remove(place);
        covers[option].iter().for_each(|&case| worth[case] *= discount);
        picks.push(option);
    }
    picks
}

/// Of 300 random postures, those that together open the most stances, each scene counting alike.
fn choose_seeds(scenes: &[Scene], random: &mut Xoshiro256PlusPlus) -> Vec<Seed> {
    let angle = |joint: usize, random: &mut Xoshiro256PlusPlus| {
        let [lower, upper] = Robot::panda().joints[joint].limits;
        let middle = (upper + lower) / 2.0;
        let half = 0.45 * (upper - lower);
        (100.0 * (middle + half * random.random_range(-1.0..1.0))).round() / 100.0
    };
    let postures: Vec<Seed> = (0..300).map(|_| std::array::from_fn(|joint| angle(joint, random))).collect();
    let mut covers = vec![Vec::new(); postures.len()];
    let mut worth = Vec::new();
    for scene in scenes {
        let found = good(scene, &postures, 5);
        found.iter().for_each(|&(stance, posture)| covers[posture].push(worth.len() + stance));
        worth.extend(vec![1.0 / (found.len() as f64 + 50.0); STANCES]);
    }
    pick(&covers, worth, 0.3, SEEDS).into_iter().map(|posture| postures[posture]).collect()
}

/// The grid by its success on the scenes, favouring scenes that earlier strategies don't open.
fn choose_order(scenes: &[Scene], seeds: &[Seed]) -> Vec<usize> {
    let mut covers = vec![Vec::new(); STANCES * seeds.len()];
    for (case, scene) in scenes.iter().enumerate() {
        good(scene, seeds, 1).into_iter().for_each(|(stance, seed)| covers[stance * seeds.len() + seed].push(case));
    }
    pick(&covers, vec![1.0; scenes.len()], 0.9, LISTED)
}

/// The lambda whose best plan, made for a noisy estimate, has the best odds on average.
fn choose_lambda(
    scenes: &[Scene],
    prior: &Prior,
    random: &mut Xoshiro256PlusPlus,
) -> Result<f64, Box<dyn std::error::Error>> {
    let mut means = [0.0; LAMBDAS.len()];
    for (seed, truth) in (0..).zip(scenes) {
        let mut seen = truth.clone();
        seen.parts[0] = truth.parts[0].draw(random);
        seen.parts[0].sigma = truth.parts[0].sigma;
        for (mean, lambda) in means.iter_mut().zip(LAMBDAS) {
            let options =
                PlanOptions { method: Some(Method::Uap), lambda: Some(lambda), seed, ..PlanOptions::default() };
            let plans = Planner::new(&seen, options)?.with_prior(prior).plan(&Untimed).plans;
            *mean += plans.first().map_or(0.0, |plan| plan.success.estimate) / scenes.len() as f64;
        }
    }
    eprintln!("mean odds at lambda {LAMBDAS:?}: {means:.3?}");
    Ok(LAMBDAS.into_iter().zip(means).max_by(|a, b| a.1.total_cmp(&b.1)).map_or(1.0, |(lambda, _)| lambda))
}
