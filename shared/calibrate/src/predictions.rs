//! Every box of a corpus, with what a fit says of it.

use leeway_core::runner::Runner;
use leeway_gate::candidate::Candidate;
use leeway_gate::decode::parts::handle_among;
use leeway_gate::matching::MatchResult;
use leeway_gate::profile::estimator::{BoxEstimate, Estimator};
use leeway_gate::profile::method::{GateMethod, RankingMethod};
use leeway_gate::{Evidence, HeldOutBox};

use crate::corpus::{Corpus, Example, Origin};
use crate::split::ranks;

pub struct PredictionTable<'a> {
    pub corpus: &'a Corpus,
    /// Each image's group of dependent images.
    pub groups: Vec<usize>,
    pub group_count: usize,
    /// Each image's fit.
    pub fits: Vec<&'a Estimator>,
    estimates: Vec<Vec<BoxEstimate>>,
}

/// One box.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub example: &'a Example,
    /// The example's place in the corpus.
    pub image: usize,
    /// The box's place in the example.
    pub index: usize,
    pub group: usize,
    pub candidate: &'a Candidate,
    pub verdict: MatchResult,
    pub estimate: &'a BoxEstimate,
    fit: &'a Estimator,
}

impl Row<'_> {
    pub fn doubt(&self, method: RankingMethod) -> f32 {
        self.fit.doubt(method, self.candidate, self.estimate)
    }

    pub fn log_odds(&self, gate: GateMethod) -> f32 {
        self.fit.log_odds(gate, self.candidate, self.estimate)
    }
}

impl<'a> PredictionTable<'a> {
    /// `origins` has each example's group.
    pub fn new(corpus: &'a Corpus, origins: &[Origin], fits: Vec<&'a Estimator>, runner: &impl Runner) -> Self {
        // Groups with boxes come first, so that the jackknife's parts don't depend on the others.
        let is_blank =
            |example: &Example, origin: &Origin| origin.group.name().is_none() && example.verdicts.is_empty();
        let images = corpus.examples.iter().zip(origins);
        let (groups, group_count) = ranks(images.map(|(example, origin)| (is_blank(example, origin), origin.key())));
        let (jobs, handle): (Vec<_>, _) = (corpus.examples.iter().zip(&fits).collect(), handle_among(&corpus.classes));
        let estimates = runner.each("boxes", &jobs, |(example, fit)| fit.estimates(&example.found, handle));
        Self { corpus, groups, group_count, fits, estimates }
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> + Clone {
        self.corpus.examples.iter().zip(&self.estimates).enumerate().flat_map(move |(image, (example, estimates))| {
            let (group, fit) = (self.groups[image], self.fits[image]);
            estimates.iter().enumerate().map(move |(index, estimate)| Row {
                example,
                image,
                index,
                group,
                candidate: &example.found.items[index],
                verdict: example.verdicts[index],
                estimate,
                fit,
            })
        })
    }

    /// Empty for a category that the profile has not seen.
    pub fn label(&self, row: &Row<'_>) -> &'a str {
        self.corpus.classes.get(row.candidate.class).map_or("", String::as_str)
    }

    /// `risks` has one entry for each row.
    pub fn evidence(&self, risks: impl Iterator<Item = f32>) -> Evidence {
        let rows = self.rows().zip(risks).map(|(Row { image, candidate, verdict, .. }, risk)| HeldOutBox {
            image: image as u32,
            class: candidate.class as u32,
            risk,
            correct: verdict.correct,
            ignored: verdict.ignored,
        });
        let examples = &self.corpus.examples;
        let objects_by_image: Vec<usize> = examples.iter().map(|example| example.true_objects().count()).collect();
        Evidence {
            classes: self.corpus.classes.clone(),
            unjudged: Some(self.corpus.unjudged.clone()),
            images: examples.len(),
            objects: objects_by_image.iter().sum(),
            rows: rows.collect(),
            scores: self.rows().map(|row| row.candidate.score).collect(),
            objects_by_image,
            groups: if self.group_count < examples.len() { self.groups.clone() } else { Vec::new() },
        }
    }
}
