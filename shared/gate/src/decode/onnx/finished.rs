//! Recognises networks that finish their own boxes, and give each one's class and score in outputs of their own: D-FINE,
//! DEIM, RT-DETR, torchvision's detectors and MMDeploy's.

use super::{Clues, OutputTensor};

/// The places of such a network's outputs.
#[derive(Clone, Copy)]
pub(super) struct Finished {
    pub boxes: usize,
    /// `None` if the scores are a fifth column of the boxes, as in MMDeploy.
    pub scores: Option<usize>,
    pub labels: usize,
}

impl Finished {
    /// torchvision's outputs often have only numbers for names, so shapes and types come first. A blank picture may have
    /// no box at all.
    pub fn find(clues: &Clues) -> Option<Self> {
        let outputs = || clues.outputs.iter().enumerate();
        outputs().filter(|(_, output)| !output.is_whole).find_map(|(boxes, output)| {
            let ([1, count, columns @ (4 | 5)] | [count, columns @ (4 | 5)]) = output.shape[..] else { return None };
            let lists = || {
                outputs().filter(|(place, it)| *place != boxes && [&[count][..], &[1, count]].contains(&&it.shape[..]))
            };
            let (labels, _) = lists().filter(|(_, it)| are_classes(it)).min_by_key(|(_, it)| !is_named_labels(it))?;
            let are_scores = |it: &OutputTensor| !it.is_whole && it.values.iter().all(|x| (0.0..=1.0).contains(x));
            let scores = lists().find(|(place, it)| *place != labels && are_scores(it)).map(|(place, _)| place);
            if columns == 5 {
                Some(Self { boxes, scores: None, labels })
            } else {
                Some(Self { boxes, scores: Some(scores?), labels })
            }
        })
    }
}

fn is_named_labels(output: &OutputTensor) -> bool {
    ["label", "class"].iter().any(|word| output.name.to_lowercase().contains(word))
}

fn are_classes(output: &OutputTensor) -> bool {
    let is_a_count = output.name.to_lowercase().contains("num");
    !is_a_count && (output.is_whole || (is_named_labels(output) && output.values.iter().all(|x| x.fract() == 0.0)))
}
