//! What a promise gives on the measured images, at IoU 0.5. Recall and the error rate are of the kept boxes matched anew,
//! as someone would score them who saw only those.

use leeway_shared::calibrate::corpus::Example;
use leeway_shared::calibrate::matching::judge;
use leeway_shared::calibrate::triage::{Triage, labelling_gate};
use leeway_shared::core::message::Skin;
use leeway_shared::gate::candidate::Candidate;
use leeway_shared::gate::detection::{Detection, Detections, Uncertainty};
use leeway_shared::gate::profile::Profile;
use leeway_shared::gate::{Budget, Evidence, GateRequest, KeptLabels};

#[derive(Clone, Copy)]
pub enum Promise {
    Gate(Budget),
    /// Of `triage`.
    ErrorRate(f64),
}

pub struct Outcome {
    /// By how much the promise is met; under 0 if it isn't.
    pub spare: f64,
    /// The standard error of that, with images as clusters.
    pub error: f64,
    /// The share of false boxes removed, or of images accepted.
    pub gain: f64,
}

/// A measured image, with each box's risk.
pub struct Image<'a> {
    pub example: &'a Example,
    pub risks: Vec<f32>,
}

impl Promise {
    pub fn setting(self) -> String {
        match self {
            Self::Gate(budget) => budget.setting(Skin::Command),
            Self::ErrorRate(rate) => Skin::Command.setting("error-rate", rate),
        }
    }

    /// `None` if the profile refuses it.
    pub fn outcome(self, profile: &Profile, images: &[Image<'_>]) -> Option<Outcome> {
        match self {
            Self::Gate(budget) => of_gate(budget, &profile.evidence, images),
            Self::ErrorRate(rate) => of_triage(rate, profile, images),
        }
    }
}

fn of_gate(budget: Budget, evidence: &Evidence, images: &[Image<'_>]) -> Option<Outcome> {
    let threshold = evidence.gate(&GateRequest { budget, ..Default::default() }).ok()?.threshold;
    let of_boxes = |image: &Image<'_>, hit: &dyn Fn(bool, bool) -> Option<bool>| {
        let hits = image.judged().filter_map(|(risk, is_correct)| hit(risk <= threshold, is_correct));
        hits.fold([0, 0], |[hits, trials], hit| [hits + usize::from(hit), trials + 1])
    };
    let removed = |image: &Image<'_>| of_boxes(image, &|is_kept, is_correct| (!is_correct).then_some(!is_kept));
    let counts = |image: &Image<'_>| match budget {
        Budget::Keep(_) => of_boxes(image, &|is_kept, is_correct| is_correct.then_some(is_kept)),
        Budget::Remove(_) => removed(image),
        Budget::Recall(_) => [image.labels(evidence, threshold).correct, image.objects()],
        Budget::ImageRecall(_) => {
            let trials = image.objects().min(1);
            [image.kept(evidence, threshold).len().min(trials), trials]
        }
        _ => of_boxes(image, &|is_kept, is_correct| is_kept.then_some(is_correct)),
    };
    let (share, error) = pooled(images.iter().map(counts).collect());
    Some(Outcome { spare: share - budget.value(), error, gain: pooled(images.iter().map(removed).collect()).0 })
}

fn of_triage(rate: f64, profile: &Profile, images: &[Image<'_>]) -> Option<Outcome> {
    let evidence = &profile.evidence;
    let gate = labelling_gate(profile, Default::default(), Some(rate)).ok()?;
    let rule = Triage::new(profile, &gate, Some(rate)).ok()?;
    let verdicts =
        rule.sort(&images.iter().map(|image| image.detections(evidence, gate.threshold)).collect::<Vec<_>>());
    let accepted = images.iter().zip(verdicts).filter(|(_, verdict)| verdict.accepted);
    let counts: Vec<_> =
        accepted.map(|(image, _)| [usize::from(!image.labels(evidence, gate.threshold).have_error()), 1]).collect();
    let gain = counts.len() as f64 / images.len() as f64;
    let (share, error) = pooled(counts);
    Some(Outcome { spare: share - (1.0 - rate), error, gain })
}

impl Image<'_> {
    /// Each judged box's risk, and whether it is correct among all the boxes.
    pub fn judged(&self) -> impl Iterator<Item = (f32, bool)> {
        self.risks
            .iter()
            .zip(&self.example.verdicts)
            .filter_map(|(&risk, verdict)| Some((risk, verdict.is_correct(0)?)))
    }

    fn objects(&self) -> usize {
        self.example.objects.iter().filter(|object| object.is_truth()).count()
    }

    fn boxes(&self, evidence: &Evidence) -> impl Iterator<Item = (&Candidate, &f32)> {
        self.example.found.items.iter().zip(&self.risks).filter(|(item, _)| evidence.judges(item.class))
    }

    fn kept(&self, evidence: &Evidence, threshold: f32) -> Vec<Candidate> {
        let kept = self.boxes(evidence).filter(|&(_, &risk)| risk <= threshold);
        kept.map(|(item, _)| Candidate::from_score(item.class, item.score, item.bbox)).collect()
    }

    fn labels(&self, evidence: &Evidence, threshold: f32) -> KeptLabels {
        let verdicts = judge(&self.kept(evidence, threshold), &self.example.objects);
        let count = |kind: bool| verdicts.iter().filter(|verdict| verdict.is_correct(0) == Some(kind)).count();
        KeptLabels { correct: count(true), wrong: count(false), objects: self.objects() }
    }

    fn detections(&self, evidence: &Evidence, threshold: f32) -> Detections {
        let detection = |(item, &risk): (&Candidate, &f32)| Detection {
            label: evidence.classes[item.class].clone(),
            score: item.score,
            bbox: item.bbox,
            sigma: None,
            interval: None,
            uncertainty: Uncertainty { entropy: item.entropy, aleatoric: None },
            risk: Some(risk),
            keep: Some(risk <= threshold),
        };
        Detections { detections: self.boxes(evidence).map(detection).collect(), ..Detections::default() }
    }
}

/// From each image's hits and trials, the share of hits and its standard error.
fn pooled(images: Vec<[usize; 2]>) -> (f64, f64) {
    let [hits, trials] = [0, 1].map(|column| images.iter().map(|own| own[column]).sum::<usize>() as f64);
    let share = if trials > 0.0 { hits / trials } else { 1.0 };
    let scatter: f64 = images.iter().map(|&[hits, trials]| (hits as f64 - share * trials as f64).powi(2)).sum();
    (share, scatter.sqrt() / trials.max(1.0))
}
