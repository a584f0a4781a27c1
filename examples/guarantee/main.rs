//! Measures how often budgets hold for the fit that is deployed: it calibrates on random images or clips, many times,
//! and gates the others.
//!
//!     cargo run --release --example guarantee -- --labels L --images DIR --model detr --sample 100
//!     cargo run --release --example guarantee -- --labels L --detections R --sample 8 --clips
//!     cargo run --release --example guarantee -- --labels L --detections R --sample 1000 --recall 0.4 --error-rate 0.4

mod outcome;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use leeway::cli::machine::{Machine, MachineFlags};
use leeway_engine::batch::Cores;
use leeway_engine::calibration;
use leeway_engine::dataset::{Dataset, read_labels};
use leeway_engine::model::choice::ModelChoice;
use leeway_shared::calibrate::corpus::{Corpus, Example, Subject};
use leeway_shared::calibrate::cross_fit;
use leeway_shared::calibrate::fit::Settings;
use leeway_shared::calibrate::labels::{ClassMap, FrameName, GroupBy};
use leeway_shared::calibrate::results::{Pairing, for_fitting};
use leeway_shared::calibrate::split::ranks;
use leeway_shared::core::message::Skin;
use leeway_shared::core::statistics::{false_removed, mean, quantile};
use leeway_shared::gate::matching::Matching;
use leeway_shared::gate::profile::Profile;
use leeway_shared::gate::profile::method::GateMethod;
use leeway_shared::gate::{Budget, Evidence, GateRequest, HeldOutBox};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use self::outcome::{Image, Outcome, Promise};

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
    /// Fit one profile on all the images, and draw only the thresholds anew from its cross-fitted risks
    #[arg(long)]
    fit_once: bool,
    /// With any of these three, they are measured in place of keep, remove and precision
    #[arg(long, value_delimiter = ',')]
    recall: Vec<f64>,
    #[arg(long, value_delimiter = ',')]
    image_recall: Vec<f64>,
    #[arg(long, value_delimiter = ',')]
    error_rate: Vec<f64>,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Flags {
    fn promises(&self) -> Vec<Promise> {
        let recalls = self.recall.iter().map(|&share| Promise::Gate(Budget::Recall(share)));
        let image_recalls = self.image_recall.iter().map(|&share| Promise::Gate(Budget::ImageRecall(share)));
        let rates = self.error_rate.iter().map(|&rate| Promise::ErrorRate(rate));
        let given: Vec<Promise> = recalls.chain(image_recalls).chain(rates).collect();
        if given.is_empty() { BUDGETS.map(Promise::Gate).into() } else { given }
    }
}

struct Split {
    /// For each of the promises; `None` if it was refused.
    outcomes: Vec<Option<Outcome>>,
    /// The share of false boxes removed by the threshold on `risk` that keeps exactly 95% of the measured correct ones.
    hindsight: f64,
    method: GateMethod,
}

fn main() -> Result<()> {
    let flags = Flags::parse();
    let (corpus, subject) = read(&flags)?;
    let first = Machine::from(flags.machine.clone()).seed;
    let once = flags.fit_once.then(|| fit(&corpus, &subject).context("there are too few boxes")).transpose()?;
    let seeds = (first..first + flags.splits).into_par_iter();
    let splits: Vec<Split> = seeds.filter_map(|seed| split(&corpus, &subject, once.as_ref(), &flags, seed)).collect();
    let learned = splits.iter().filter(|split| split.method != GateMethod::Score).count();
    let hindsight = mean(splits.iter().map(|split| split.hindsight)).context("no split has boxes enough")?;
    println!("{} splits have boxes enough for a profile, and in {learned} the gate is not the score", splits.len());
    println!(
        "by hindsight, {} removes {:.1}% of the false boxes",
        BUDGETS[0].setting(Skin::Command),
        100.0 * hindsight
    );
    for (place, promise) in flags.promises().into_iter().enumerate() {
        let backed: Vec<&Outcome> = splits.iter().filter_map(|split| split.outcomes[place].as_ref()).collect();
        let under = |errors: f64| backed.iter().filter(|own| own.spare + errors * own.error < 0.0).count();
        let percent = |of: fn(&Outcome) -> f64| 100.0 * mean(backed.iter().map(|own| of(own))).unwrap_or(0.0);
        let high = quantile(backed.iter().map(|own| own.spare as f32).collect(), 0.9).unwrap_or(0.0);
        println!(
            "{}: backed in {}, falls short in {}, fails in {}, {} {:.1}%, spares {:.1} points (under {:.1} in nine of ten)",
            promise.setting(),
            backed.len(),
            under(0.0),
            under(1.28),
            if let Promise::Gate(_) = promise { "removes" } else { "accepts" },
            percent(|own| own.gain),
            percent(|own| own.spare),
            100.0 * high
        );
    }
    Ok(())
}

fn read(flags: &Flags) -> Result<(Corpus, Subject)> {
    let labelled = read_labels(&flags.labels, flags.images.as_deref(), &GroupBy::default())?;
    if let Some(path) = &flags.detections {
        let results = leeway_engine::dataset::results::read(std::slice::from_ref(path))?;
        return Ok(for_fitting(results, &labelled.labels, &[], &Pairing::default(), &Cores)?);
    }
    let machine = Machine::from(flags.machine.clone());
    let detector = flags.model.load(&machine.weights()?, 0, &machine.device)?;
    let model = detector.description();
    let dataset = Dataset::new(&labelled, &model.classes, |label| detector.class_of(label), &ClassMap::default())?;
    let corpus = calibration::corpus(&*detector, None, &dataset, Matching::Coco, &machine.outputs()?)?;
    Ok((
        corpus,
        Subject {
            model: model.identity.clone(),
            score_floor: model.score_floor,
            passes: 0,
            second_look: None,
            results: None,
            center_class: model.center_class,
        },
    ))
}

/// `None` if there are too few correct boxes for a profile.
fn fit(corpus: &Corpus, subject: &Subject) -> Option<Profile> {
    let settings = Settings { default: GateRequest { budget: BUDGETS[0], ..Default::default() }, ..Default::default() };
    Some(cross_fit(corpus, subject.clone(), &settings, &Cores).ok()?.profile)
}

/// The evidence as if only the images at these rising places had been labelled.
fn of_sample(all: &Evidence, places: &[usize]) -> Evidence {
    let renumbered = |(row, &score): (&HeldOutBox, &f32)| {
        Some((HeldOutBox { image: places.binary_search(&(row.image as usize)).ok()? as u32, ..*row }, score))
    };
    let (rows, scores) = all.rows.iter().zip(&all.scores).filter_map(renumbered).unzip();
    let objects_by_image: Vec<usize> = places.iter().map(|&place| all.objects_by_image[place]).collect();
    let groups = places.iter().filter_map(|&place| all.groups.get(place));
    Evidence {
        images: places.len(),
        objects: objects_by_image.iter().sum(),
        rows,
        scores,
        objects_by_image,
        object_classes: Vec::new(),
        groups: ranks(groups).0,
        ..all.clone()
    }
}

fn split(corpus: &Corpus, subject: &Subject, once: Option<&Profile>, flags: &Flags, seed: u64) -> Option<Split> {
    let unit = |example: &Example| {
        let name = &example.origin.name;
        if flags.clips { FrameName::new(name).folder().to_owned() } else { name.clone() }
    };
    let mut units = Vec::from_iter(corpus.examples.iter().map(unit).collect::<BTreeSet<String>>());
    units.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
    let drawn: BTreeSet<String> = units.into_iter().take(flags.sample).collect();
    let is_drawn: Vec<bool> = corpus.examples.iter().map(|example| drawn.contains(&unit(example))).collect();
    let places: Vec<usize> = (0..is_drawn.len()).filter(|&place| is_drawn[place]).collect();
    let profile = match once {
        Some(whole) => Profile { evidence: of_sample(&whole.evidence, &places), ..whole.clone() },
        None => {
            let examples = places.iter().map(|&place| corpus.examples[place].clone()).collect();
            let (classes, unjudged) = (corpus.classes.clone(), corpus.unjudged.clone());
            fit(&Corpus { examples, classes, unjudged, ..Corpus::default() }, subject)?
        }
    };

    let mut held_out = once.iter().flat_map(|whole| &whole.evidence.rows).map(|row| row.risk);
    let mut images = Vec::new();
    for (example, is_drawn) in corpus.examples.iter().zip(is_drawn) {
        let mut risks: Vec<f32> = held_out.by_ref().take(example.verdicts.len()).collect();
        if flags.clips || !is_drawn {
            if once.is_none() {
                risks = profile.assess(&example.found).iter().map(|assessment| assessment.risk).collect();
            }
            images.push(Image { example, risks });
        }
    }
    let hindsight = false_removed(&images.iter().flat_map(Image::judged).collect::<Vec<_>>(), 0.95)?;
    let outcomes = flags.promises().into_iter().map(|promise| promise.outcome(&profile, &images)).collect();
    Some(Split { outcomes, hindsight, method: profile.method })
}
