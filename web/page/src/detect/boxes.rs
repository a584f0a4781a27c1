//! One photo's boxes under a budget: their verdicts, their order, and the one that is explained.

use std::rc::Rc;

use leeway_gate::detection::{Detection, Detections};
use leeway_gate::{Budget, BudgetError, Evidence, Gate, GateRequest, Risks};

/// What the gate says of a box. With no profile, or a budget that can't be backed, it says nothing of any.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Kept,
    Rejected,
    Unjudged,
}

impl Verdict {
    pub const ALL: [Self; 3] = [Self::Kept, Self::Rejected, Self::Unjudged];

    pub fn of(detection: &Detection) -> Self {
        detection.keep.map_or(Self::Unjudged, |keep| if keep { Self::Kept } else { Self::Rejected })
    }

    pub fn word(self) -> &'static str {
        ["kept", "rejected", "not judged"][self as usize]
    }

    /// What it is shown by, beside its colour.
    pub fn sign(self) -> &'static str {
        ["✓ ", "✕ ", ""][self as usize]
    }
}

/// Which boxes the visitor wants to see.
pub struct Filter {
    /// Empty for all.
    pub class: String,
    pub with_rejected: bool,
}

pub struct Boxes {
    /// With the gate and the verdicts of [`Self::budget`].
    pub found: Detections,
    /// The one that they were last judged by; `None` with no profile.
    pub budget: Option<Budget>,
    /// Why that gives no gate.
    pub refusal: Option<BudgetError>,
    /// The boxes' places by rising risk, and then those with none.
    pub order: Vec<usize>,
    /// The visitor's pick.
    pub picked: Option<usize>,
    served: Option<GateRequest>,
    labelled: Option<(Rc<Evidence>, Risks)>,
}

impl Boxes {
    /// With the verdicts that they came with.
    pub fn new(found: Detections) -> Self {
        let served = found.gate.as_ref().map(Gate::request);
        let mut order: Vec<usize> = (0..found.detections.len()).collect();
        order.sort_by_cached_key(|&index| found.detections[index].risk.map_or(i32::MAX, leeway_core::order::rising));
        let budget = served.map(|served| served.budget);
        Self { found, budget, refusal: None, order, picked: None, served, labelled: None }
    }

    pub fn add_evidence(&mut self, evidence: Rc<Evidence>) {
        self.labelled = self.served.map(|served| (evidence.clone(), evidence.risks(served.iou)));
    }

    /// The labelled boxes' risks, once they have come. Until then no other budget can be applied.
    pub fn risks(&self) -> Option<&Risks> {
        self.labelled.as_ref().map(|(_, risks)| risks)
    }

    /// `None` takes the budget that they came with.
    pub fn judge(&mut self, budget: Option<Budget>) {
        let (Some(served), Some((evidence, _))) = (self.served, &self.labelled) else { return };
        let budget = budget.unwrap_or(served.budget);
        let gate = evidence.gate(&GateRequest { budget, ..served });
        for detection in &mut self.found.detections {
            detection.keep = gate.as_ref().ok().zip(detection.risk).map(|(it, risk)| it.keeps(&detection.label, risk));
        }
        self.budget = Some(budget);
        self.refusal = gate.as_ref().err().cloned();
        self.found.gate = gate.ok();
    }

    /// The places of those that pass, in [`Self::order`].
    pub fn visible(&self, filter: &Filter) -> Vec<usize> {
        let passes = |it: &Detection| {
            (filter.class.is_empty() || it.label == filter.class) && (filter.with_rejected || self.found.passes(it))
        };
        self.order.iter().copied().filter(|&index| passes(&self.found.detections[index])).collect()
    }

    /// Until the visitor picks one, the box that says most is the one that the detector trusts and the gate doesn't.
    pub fn explained(&self, visible: &[usize]) -> Option<usize> {
        let all = &self.found.detections;
        let surest_rejected = visible.iter().copied().filter(|&index| all[index].keep == Some(false)).min();
        let riskiest = visible.iter().rfind(|&&index| all[index].risk.is_some()).or(visible.first());
        self.picked.filter(|it| visible.contains(it)).or(surest_rejected).or(riskiest.copied())
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.found.detections.iter().filter(|it| Verdict::of(it) == verdict).count()
    }

    pub fn headline(&self) -> String {
        let all = self.found.detections.len();
        let kept = self.count(Verdict::Kept);
        let boxes = if all == 1 { "box" } else { "boxes" };
        match self.count(Verdict::Unjudged) {
            _ if all == 0 => "The detector found nothing".into(),
            0 => format!("{kept} of {all} {boxes} kept"),
            unjudged if unjudged == all => format!("{all} {boxes}, not judged"),
            unjudged => format!("{kept} of {all} {boxes} kept, {unjudged} not judged"),
        }
    }
}

#[cfg(test)]
mod tests {
    use leeway_core::bbox::BBox;
    use leeway_gate::HeldOutBox;
    use leeway_gate::detection::Uncertainty;

    use super::*;

    /// Boxes of risk 0.9, 0.1 and none. Of the labelled ones, those under 0.5 are correct, and find half of the objects.
    fn boxes() -> Boxes {
        let row = |image: u32| {
            let risk = (image as f32 + 0.5) / 400.0;
            HeldOutBox { image, risk, correct: if risk < 0.5 { u16::MAX } else { 0 }, ..HeldOutBox::default() }
        };
        let evidence = Evidence {
            classes: vec!["cat".into()],
            images: 400,
            objects: 400,
            objects_by_image: vec![1; 400],
            rows: (0..400).map(row).collect(),
            ..Evidence::default()
        };
        let detection = |(label, risk): (&str, Option<f32>)| Detection {
            label: label.into(),
            score: 0.9,
            bbox: BBox([0.0, 0.0, 9.0, 9.0]),
            sigma: None,
            interval: None,
            uncertainty: Uncertainty { entropy: 0.0, aleatoric: None },
            risk,
            keep: None,
        };
        let detections = [("cat", Some(0.9)), ("cat", Some(0.1)), ("kite", None)].map(detection).into();
        let gate = evidence.gate(&GateRequest::default()).ok();
        let mut boxes = Boxes::new(Detections { gate, detections, ..Detections::default() });
        boxes.add_evidence(Rc::new(evidence));
        boxes.judge(None);
        boxes
    }

    fn verdicts(boxes: &Boxes) -> Vec<Verdict> {
        boxes.found.detections.iter().map(Verdict::of).collect()
    }

    #[test]
    fn a_budget_that_cannot_be_backed_keeps_no_box_and_the_next_one_judges_again() {
        let mut boxes = boxes();
        boxes.judge(Some(Budget::Recall(0.9)));
        assert_eq!(verdicts(&boxes), [Verdict::Unjudged; 3]);
        assert!(boxes.refusal.is_some() && boxes.headline() == "3 boxes, not judged");
        boxes.judge(Some(Budget::Keep(0.9)));
        assert_eq!(verdicts(&boxes), [Verdict::Rejected, Verdict::Kept, Verdict::Unjudged]);
        assert!(boxes.refusal.is_none() && boxes.headline() == "1 of 3 boxes kept, 1 not judged");
    }

    #[test]
    fn the_rejected_box_is_explained_until_another_that_is_on_screen_is_picked() {
        let mut boxes = boxes();
        let all = boxes.visible(&Filter { class: String::new(), with_rejected: true });
        assert_eq!((&all[..], boxes.explained(&all)), (&[1, 0, 2][..], Some(0)));
        boxes.picked = Some(2);
        assert_eq!(boxes.explained(&all), Some(2));
        let kept_cats = boxes.visible(&Filter { class: "cat".into(), with_rejected: false });
        assert_eq!((&kept_cats[..], boxes.explained(&kept_cats)), (&[1][..], Some(1)));
    }
}
