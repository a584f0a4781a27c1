//! Brings every layout to one table of proposals.

use leeway_core::bbox::BBox;
use leeway_core::probability::{sigmoid, softmax};

use super::{DeviationForm, Layout, Recipe};

/// A proposal that scores less says nothing even as a vote for another.
const MIN_VOTE: f32 = 0.01;
/// The numbers in a row of the table before its class probabilities: a box, its deviations, objectness, and the class
/// and score.
const HEAD: usize = 11;

/// The cells of a grid detector with this input, as `[x, y, stride]`, if there are `count`: strides from 8 or 4, to 32 or 64.
pub(super) fn cells([width, height]: [u32; 2], count: usize) -> Option<Vec<[f32; 3]>> {
    let grid = |stride: u32| {
        (0..height.div_ceil(stride))
            .flat_map(move |y| (0..width.div_ceil(stride)).map(move |x| [x, y, stride].map(|n| n as f32)))
    };
    [&[8, 16, 32][..], &[8, 16, 32, 64], &[4, 8, 16, 32]]
        .into_iter()
        .map(|strides| strides.iter().copied().flat_map(grid).collect::<Vec<_>>())
        .find(|cells| cells.len() == count)
}

/// One output of a network, with a row for each box.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    values: &'a [f32],
    /// Rows and columns.
    pub shape: [usize; 2],
    transposed: bool,
}

impl<'a> Rows<'a> {
    /// From a tensor of shape `[1, a, b]` or `[a, b]`, or as one row from `[b]`; `None` of any other.
    pub fn new(values: &'a [f32], shape: &[usize], transposed: bool) -> Option<Self> {
        let [a, b] = match *shape {
            [1, a, b] | [a, b] => [a, b],
            [b] => [1, b],
            _ => return None,
        };
        Some(Self { values, shape: if transposed { [b, a] } else { [a, b] }, transposed })
    }

    pub(super) fn at(&self, row: usize, column: usize) -> f32 {
        self.values[if self.transposed { column * self.shape[0] + row } else { row * self.shape[1] + column }]
    }

    pub(super) fn column(self, column: usize) -> impl Iterator<Item = f32> {
        (0..self.shape[0]).map(move |row| self.at(row, column))
    }
}

/// One box before suppression, in pixels of the input.
pub(super) struct Proposal<'a> {
    pub bbox: BBox,
    pub deviation_px: [f32; 4],
    pub objectness: f32,
    pub class: usize,
    pub score: f32,
    /// Each class's, before objectness; then DETR's "no object". Empty for an end-to-end layout.
    pub probabilities: &'a [f32],
}

impl Recipe {
    fn probability_count(&self) -> usize {
        if self.layout.is_end_to_end() { 0 } else { self.classes.len() + usize::from(self.layout == Layout::Detr) }
    }

    /// The proposals worth keeping, flat, for an input of this size. `output(place, transposed)` is one of the network's.
    /// `None` if those don't fit the layout.
    pub fn table<'a>(&self, input: [u32; 2], output: impl Fn(usize, bool) -> Option<Rows<'a>>) -> Option<Vec<f32>> {
        let boxes = output(self.boxes, self.transposed)?;
        let beside = |place: usize, columns: Option<usize>| {
            [false, true]
                .into_iter()
                .filter_map(|transposed| output(place, transposed))
                .find(|rows| rows.shape == [boxes.shape[0], columns.unwrap_or(rows.shape[1])])
        };
        let labels = self.labels.map_or(Some(None), |place| beside(place, Some(1)).map(Some))?;
        let logits = self.logits.map_or(Some(boxes), |place| beside(place, labels.map(|_| 1)))?;
        // The score and the class's number of a row that has only its own class's.
        let own_score = |row: usize| if self.logits.is_some() { logits.at(row, 0) } else { boxes.at(row, 4) };
        let own_class = |row: usize| labels.map_or_else(|| boxes.at(row, 5), |labels| labels.at(row, 0));
        let deviations =
            self.deviations.map_or(Some(None), |(place, form)| Some(Some((beside(place, Some(4))?, form))))?;
        let cells = if self.layout == Layout::Yolox { cells(input, boxes.shape[0])? } else { Vec::new() };
        let mut table = Vec::new();
        for row in 0..boxes.shape[0] {
            let objectness = if self.layout.has_objectness() { boxes.at(row, 4) } else { 1.0 };
            let probabilities = if objectness >= MIN_VOTE { self.probabilities(logits, row) } else { continue };
            let best =
                probabilities.iter().take(self.classes.len()).map(|probability| probability * objectness).enumerate();
            let (class, score) = match best.rev().max_by(|a, b| a.1.total_cmp(&b.1)) {
                Some(best) => best,
                None if own_score(row) < MIN_VOTE => continue,
                None => (self.classes.iter().position(|class| class.0 as f32 == own_class(row))?, own_score(row)),
            };
            if score > 1.01 {
                return None;
            }
            let own = deviations
                .map_or([0.0; 4], |(rows, form)| std::array::from_fn(|column| form.sigma(rows.at(row, column))));
            let (bbox, deviation_px) =
                self.in_pixels(std::array::from_fn(|column| boxes.at(row, column)), own, input, cells.get(row));
            if score >= MIN_VOTE && bbox.0.iter().chain(&deviation_px).all(|x| x.is_finite()) {
                table.extend(
                    bbox.0
                        .into_iter()
                        .chain(deviation_px)
                        .chain([objectness, class as f32, score.min(1.0)])
                        .chain(probabilities),
                );
            }
        }
        Some(table)
    }

    fn probabilities(&self, rows: Rows<'_>, row: usize) -> Vec<f32> {
        let own = |first: usize| self.classes.iter().map(move |class| rows.at(row, first + class.0));
        match self.layout {
            _ if self.objectness_alone => vec![1.0],
            Layout::Yolox | Layout::Yolov5 => own(5).collect(),
            Layout::Yolov8 | Layout::RtDetrScores => own(4).collect(),
            Layout::EndToEnd | Layout::RtDetr | Layout::Finished => Vec::new(),
            Layout::DetrSigmoid => own(0).map(sigmoid).collect(),
            Layout::Detr => {
                let all = softmax(&(0..rows.shape[1]).map(|column| rows.at(row, column)).collect::<Vec<_>>());
                self.classes.iter().map(|class| all[class.0]).chain(all.last().copied()).collect()
            }
        }
    }

    /// A box's four numbers and their deviations, as edges and theirs. A centre and a size err independently.
    fn in_pixels(
        &self,
        [x, y, width, height]: [f32; 4],
        sigma: [f32; 4],
        input: [u32; 2],
        cell: Option<&[f32; 3]>,
    ) -> (BBox, [f32; 4]) {
        let (center, size, per_unit) = match (self.layout, cell) {
            _ if self.corners => return (BBox([x, y, width, height]), sigma),
            (_, Some(&[column, row, stride])) => {
                let size = [width, height].map(|log| log.exp() * stride);
                ([(x + column) * stride, (y + row) * stride], size, [stride, stride, size[0], size[1]])
            }
            (Layout::RtDetr | Layout::RtDetrScores | Layout::Detr | Layout::DetrSigmoid, _) => {
                let [across, down] = input.map(|side| side as f32);
                ([x * across, y * down], [width * across, height * down], [across, down, across, down])
            }
            _ => ([x, y], [width, height], [1.0; 4]),
        };
        let edge = |edge: usize| {
            (sigma[edge % 2] * per_unit[edge % 2]).hypot(sigma[2 + edge % 2] * per_unit[2 + edge % 2] / 2.0)
        };
        (BBox::from_center(center, size), std::array::from_fn(edge))
    }

    pub(super) fn proposals<'a>(&self, table: &'a [f32]) -> Vec<Proposal<'a>> {
        let proposal = |row: &'a [f32]| Proposal {
            bbox: BBox(std::array::from_fn(|edge| row[edge])),
            deviation_px: std::array::from_fn(|edge| row[4 + edge]),
            objectness: row[8],
            class: row[9] as usize,
            score: row[10],
            probabilities: &row[HEAD..],
        };
        table.chunks(HEAD + self.probability_count()).map(proposal).collect()
    }
}

impl DeviationForm {
    fn sigma(self, value: f32) -> f32 {
        match self {
            Self::Sigma => value.abs(),
            Self::Variance => value.abs().sqrt(),
            Self::LogSigma => value.exp(),
            Self::LogVariance => (value / 2.0).exp(),
        }
    }
}
