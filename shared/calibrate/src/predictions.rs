//! Every box of a corpus, with what a fit says of it.

use std::borrow::Cow;

use leeway_core::bbox::BBox;
use leeway_core::runner::Runner;
use leeway_gate::candidate::Candidate;
use leeway_gate::matching::MatchResult;
use leeway_gate::profile::Assessment;
use leeway_gate::profile::estimator::{BoxEstimate, Estimator};
use leeway_gate::profile::method::{GateMethod, RankingMethod};
use leeway_gate::{Evidence, HeldOutBox};

use crate::clips::{self, Frame, InferredGroups};
use crate::corpus::{Corpus, Example, Origin};
use crate::matching::CenterMatches;
use crate::split::ranks;

/// A row for each box of a corpus.
pub struct PredictionTable<'a> {
    pub corpus: &'a Corpus,
    /// Each image's group of dependent images.
    pub groups: Vec<usize>,
    pub group_count: usize,
    /// The groups among those that were inferred from the boxes.
    pub inferred_groups: Option<InferredGroups>,
    /// The class that is located by its centre.
    pub center_class: Option<usize>,
    pub fits: Fits<'a>,
    centers: Vec<CenterMatches>,
    estimates: Vec<Vec<BoxEstimate>>,
}

/// The estimators that judge a corpus.
pub struct Fits<'a> {
    pub estimators: Cow<'a, [Estimator]>,
    /// Each image's place among those: in cross-fitting, its fold.
    pub of_image: Vec<usize>,
}

/// What both fitting and measuring first work out of a corpus.
pub struct PreparedCorpus<'a> {
    pub corpus: &'a Corpus,
    /// Each example's origin, with the group that was inferred for it if it had none.
    pub origins: Vec<Origin>,
    /// One for each example.
    pub centers: Vec<CenterMatches>,
    inferred_groups: Option<InferredGroups>,
    center_class: Option<usize>,
}

impl<'a> PreparedCorpus<'a> {
    pub fn new(corpus: &'a Corpus, center_class: Option<usize>) -> Self {
        let frames: Vec<Frame<'_>> = corpus.examples.iter().map(Frame::detected).collect();
        let (origins, inferred_groups) = clips::group(&frames);
        let centers =
            corpus.examples.iter().map(|example| CenterMatches::new(&example.found, &example.objects, center_class));
        Self { corpus, origins, centers: centers.collect(), inferred_groups, center_class }
    }
}

/// One box.
#[derive(Clone, Copy)]
pub struct PredictionRow<'a> {
    pub example: &'a Example,
    /// The example's place in the corpus.
    pub image: usize,
    /// The box's place in the example.
    pub index: usize,
    pub group: usize,
    /// The place of its image's estimator.
    pub fold: usize,
    pub candidate: &'a Candidate,
    pub verdict: MatchResult,
    pub estimate: &'a BoxEstimate,
    fit: &'a Estimator,
    centers: &'a CenterMatches,
}

/// A row with what the profile and its gate say of it.
#[derive(Clone, Copy)]
pub struct Assessed<'a> {
    pub row: PredictionRow<'a>,
    pub assessment: &'a Assessment,
    pub is_kept: bool,
}

impl PredictionRow<'_> {
    /// The true box that it found by its centre, if it is of the centre class.
    pub fn center_truth(&self) -> Option<BBox> {
        self.centers.truth(self.index)
    }

    pub fn log_odds(&self, gate: GateMethod) -> f32 {
        self.fit.log_odds(gate, self.candidate, self.estimate)
    }

    pub fn uncertainty(&self, method: RankingMethod) -> f32 {
        self.fit.uncertainty(method, self.candidate, self.estimate)
    }
}

/// A table's rows. Unlike a `flat_map`, it is inlined within a `zip`, so that no one pays for the fields they don't read.
#[derive(Clone)]
struct Rows<'a> {
    table: &'a PredictionTable<'a>,
    next_image: usize,
    /// Those of the image's boxes that are still to come.
    estimates: &'a [BoxEstimate],
}

impl<'a> Iterator for Rows<'a> {
    type Item = PredictionRow<'a>;

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn next(&mut self) -> Option<Self::Item> {
        let PredictionTable { corpus, groups, fits, centers, estimates, .. } = self.table;
        while self.estimates.is_empty() {
            self.estimates = estimates.get(self.next_image)?;
            self.next_image += 1;
        }
        let image = self.next_image - 1;
        let (example, fold) = (&corpus.examples[image], fits.of_image[image]);
        let index = example.verdicts.len() - self.estimates.len();
        Some(PredictionRow {
            example,
            image,
            index,
            group: groups[image],
            fold,
            candidate: &example.found.items[index],
            verdict: example.verdicts[index],
            estimate: self.estimates.split_off_first()?,
            fit: &fits.estimators[fold],
            centers: &centers[image],
        })
    }
}

impl<'a> PredictionTable<'a> {
    pub fn new(prepared: PreparedCorpus<'a>, fits: Fits<'a>, runner: &impl Runner) -> Self {
        let PreparedCorpus { corpus, origins, centers, inferred_groups, center_class } = prepared;
        // Groups with boxes come first, so that the jackknife's parts don't depend on the others.
        let is_blank =
            |example: &Example, origin: &Origin| origin.group.name().is_none() && example.verdicts.is_empty();
        let images = corpus.examples.iter().zip(&origins);
        let (groups, group_count) = ranks(images.map(|(example, origin)| (is_blank(example, origin), origin.key())));
        let jobs: Vec<(&Example, &usize)> = corpus.examples.iter().zip(&fits.of_image).collect();
        let estimates = runner
            .each("boxes", &jobs, |&(example, &fit)| fits.estimators[fit].estimates(&example.found, center_class));
        Self { corpus, groups, group_count, inferred_groups, center_class, fits, centers, estimates }
    }

    pub fn rows(&self) -> impl Iterator<Item = PredictionRow<'_>> + Clone {
        Rows { table: self, next_image: 0, estimates: &[] }
    }

    /// `work` on the rows of each run of images, in order. A run's boxes stay in the processor's cache.
    pub fn in_blocks<T: Send>(&self, runner: &impl Runner, work: impl Fn(&[PredictionRow<'_>]) -> T + Sync) -> Vec<T> {
        runner.blocks("boxes", &self.estimates, |next_image, block| {
            let rows = Rows { table: self, next_image, estimates: &[] };
            work(&Vec::from_iter(rows.take(block.iter().map(Vec::len).sum())))
        })
    }

    /// Empty for a category that the profile has not seen.
    pub fn label(&self, row: &PredictionRow<'_>) -> &'a str {
        self.corpus.classes.get(row.candidate.class).map_or("", String::as_str)
    }

    /// `risks` has one entry for each row.
    pub fn evidence(&self, risks: impl Iterator<Item = f32>) -> Evidence {
        let rows = self.rows().zip(risks).map(|(PredictionRow { image, candidate, verdict, .. }, risk)| HeldOutBox {
            image: image as u32,
            class: candidate.class as u32,
            risk,
            correct: verdict.correct,
            ignored: verdict.ignored,
            loose: verdict.loose,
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
            object_classes: examples.iter().flat_map(Example::true_objects).map(|object| object.class).collect(),
            has_loose_levels: true,
            groups: if self.group_count < examples.len() { self.groups.clone() } else { Vec::new() },
        }
    }
}
