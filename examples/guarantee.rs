//! Measures how often budgets hold for the fit that is deployed: it calibrates on random images or clips, many times,
//! and gates the others.
//!
//!     cargo run --release --example guarantee -- --labels L --images DIR --model detr --sample 100
//!     cargo run --release --example guarantee -- --labels L --detections R --sample 8 --clips

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use leeway::cli::machine::{Machine, MachineFlags};
use leeway_engine::batch::Cores;
use leeway_engine::calibration;
use leeway_engine::dataset::{Dataset, Labelled};
use leeway_engine::model::choice::ModelChoice;
use leeway_shared::calibrate::corpus::{Corpus, Example, Subject};
use leeway_shared::calibrate::cross_fit;
use leeway_shared::calibrate::fit::Settings;
use leeway_shared::calibrate::labels::{ClassMap, FrameName, GroupBy};
use leeway_shared::calibrate::results::{Pairing, for_fitting};
use leeway_shared::core::message::Skin;
use leeway_shared::core::statistics::{false_removed, mean};
use leeway_shared::gate::matching::Matching;
use leeway_shared::gate::profile::method::GateMethod;
use leeway_shared::gate::{Budget, GateRequest};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rayon::prelude::*;

const BUDGETS: [Budget; 3] = [Budget::Keep(0.95), Budget::Remove(0.9), Budget::Precision(0.9)];

#[derive(Parser)]
struct Flags {
    #[arg(long)]
    labels: PathBuf,
    #[arg(long)]
    images: Option<PathBuf>,
    #[arg(long)]
    detections: Option<PathBuf>,
    #[arg(long, default_value = "detr")]
    model: ModelChoice,
    /// How many images, or clips, a profile is fitted on
    #[arg(long)]
    sample: usize,
    /// Draw whole folders, and measure on all of them. `calibrate` isn't told that they are clips
    #[arg(long)]
    clips: bool,
    #[arg(long, default_value_t = 100)]
    splits: u64,
    #[command(flatten)]
    machine: MachineFlags,
}

/// What one budget gave in one split, at IoU 0.5.
struct BudgetOutcome {
    share: f64,
    /// The share's standard error, with images as clusters.
    error: f64,
    false_removed: f64,
}

struct Split {
    /// For each of [`BUDGETS`]; `None` if it was refused.
    outcomes: Vec<Option<BudgetOutcome>>,
    /// The share of false boxes removed by the threshold on `risk` that keeps exactly 95% of the measured correct ones.
    hindsight: f64,
    method: GateMethod,
}

fn main() -> Result<()> {
    let flags = Flags::parse();
    let (corpus, subject) = read(&flags)?;
    let first = Machine::from(flags.machine.clone()).seed;
    let seeds = (first..first + flags.splits).into_par_iter();
    let splits: Vec<Split> = seeds.filter_map(|seed| split(&corpus, &subject, &flags, seed)).collect();
    let learned = splits.iter().filter(|split| split.method != GateMethod::Score).count();
    let hindsight = mean(splits.iter().map(|split| split.hindsight)).context("no split has boxes enough")?;
    println!("{} splits have boxes enough for a profile, and in {learned} the gate is not the score", splits.len());
    println!(
        "by hindsight, {} removes {:.1}% of the false boxes",
        BUDGETS[0].setting(Skin::Command),
        100.0 * hindsight
    );
    for (place, budget) in BUDGETS.into_iter().enumerate() {
        let backed: Vec<&BudgetOutcome> = splits.iter().filter_map(|split| split.outcomes[place].as_ref()).collect();
        let under =
            |errors: f64| backed.iter().filter(|own| Some(own.share + errors * own.error) < budget.share()).count();
        let removed = 100.0 * mean(backed.iter().map(|own| own.false_removed)).unwrap_or(0.0);
        let (count, short, failed) = (backed.len(), under(0.0), under(1.28));
        let budget = budget.setting(Skin::Command);
        println!("{budget}: backed in {count}, falls short in {short}, fails in {failed}, removes {removed:.1}%");
    }
    Ok(())
}

fn read(flags: &Flags) -> Result<(Corpus, Subject)> {
    let labelled = Labelled::read(&flags.labels, flags.images.as_deref(), &GroupBy::default())?;
    if let Some(path) = &flags.detections {
        let results = leeway_engine::dataset::results::read(std::slice::from_ref(path))?;
        return Ok(for_fitting(results, &labelled.labels, &[], &Pairing::default())?);
    }
    let machine = Machine::from(flags.machine.clone());
    let detector = flags.model.load(&machine.weights()?, 0, &machine.device)?;
    let model = detector.description();
    let dataset = Dataset::new(&labelled, &model.classes, |label| detector.class_of(label), &ClassMap::default())?;
    let corpus = calibration::corpus(&*detector, &dataset, Matching::Coco, &machine.outputs()?)?;
    Ok((
        corpus,
        Subject {
            model: model.identity.clone(),
            score_floor: model.score_floor,
            passes: 0,
            results: None,
            center_class: model.center_class,
        },
    ))
}

/// `None` if the sample has too few correct boxes for a profile.
fn split(corpus: &Corpus, subject: &Subject, flags: &Flags, seed: u64) -> Option<Split> {
    let unit = |example: &Example| {
        let name = &example.origin.name;
        if flags.clips { FrameName::new(name).folder().to_owned() } else { name.clone() }
    };
    let mut units = Vec::from_iter(corpus.examples.iter().map(unit).collect::<BTreeSet<String>>());
    units.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
    let drawn: BTreeSet<String> = units.into_iter().take(flags.sample).collect();
    let examples = corpus.examples.iter().filter(|example| drawn.contains(&unit(example))).cloned().collect();
    let sample =
        Corpus { examples, classes: corpus.classes.clone(), unjudged: corpus.unjudged.clone(), ..Corpus::default() };
    let settings = Settings { default: GateRequest { budget: BUDGETS[0], ..Default::default() }, ..Default::default() };
    let profile = cross_fit(&sample, subject.clone(), &settings, &Cores).ok()?.profile;

    // Each measured image's boxes: the risk, and whether it is correct.
    let measured = corpus.examples.iter().filter(|example| flags.clips || !drawn.contains(&unit(example)));
    let images: Vec<Vec<(f32, bool)>> = measured
        .map(|example| {
            let boxes = profile.assess(&example.found).into_iter().zip(&example.verdicts);
            boxes.filter_map(|(assessment, verdict)| Some((assessment.risk, verdict.is_correct(0)?))).collect()
        })
        .collect();
    let outcome = |budget: Budget| {
        let threshold = profile.evidence.gate(&GateRequest { budget, ..Default::default() }).ok()?.threshold;
        let (share, error) = pooled(&images, |risk, is_correct| match budget {
            Budget::Keep(_) => is_correct.then_some(risk <= threshold),
            Budget::Remove(_) => (!is_correct).then_some(risk > threshold),
            _ => (risk <= threshold).then_some(is_correct),
        });
        let (false_removed, _) = pooled(&images, |risk, is_correct| (!is_correct).then_some(risk > threshold));
        Some(BudgetOutcome { share, error, false_removed })
    };
    let hindsight = false_removed(&images.concat(), 0.95)?;
    Some(Split { outcomes: BUDGETS.map(outcome).into(), hindsight, method: profile.method })
}

/// The share of hits among the boxes that `hit` counts, and its standard error.
fn pooled(images: &[Vec<(f32, bool)>], hit: impl Fn(f32, bool) -> Option<bool>) -> (f64, f64) {
    let hits = |boxes: &Vec<(f32, bool)>| -> Vec<f64> {
        boxes.iter().filter_map(|&(risk, is_correct)| hit(risk, is_correct)).map(f64::from).collect()
    };
    let hits: Vec<Vec<f64>> = images.iter().map(hits).collect();
    let share = mean(hits.iter().flatten().copied()).unwrap_or(1.0);
    let scatter: f64 = hits.iter().map(|own| own.iter().map(|hit| hit - share).sum::<f64>().powi(2)).sum();
    (share, scatter.sqrt() / hits.iter().map(Vec::len).sum::<usize>().max(1) as f64)
}
