//! What the paper leaves out or only shows: how often intervals cover, and how sigma follows the view.

use leeway_shared::gate::profile::INTERVAL_LEVEL;

use super::ablation::{ErrorModel, ErrorSample, Prediction, Study};
use super::bootstrap::{Bootstrap, SortedValues};
use super::student;
use super::student::half_width;
use super::table::{Cell, ResultTable};

/// A Gaussian's 90% interval reaches this many deviations.
const GAUSSIAN_HALF_WIDTH: f32 = 1.644_854;

/// What a study measures, as its tables name it.
pub struct Quantity {
    pub name: &'static str,
    pub unit: &'static str,
    /// So many of `unit` make an error of 1.
    pub per_unit: f32,
    /// What follows a heading, for each coordinate.
    pub axes: &'static [&'static str],
    pub views: &'static [&'static str],
}

/// A study, ready to give estimates with intervals.
pub struct StudyTables<'a, const N: usize> {
    pub quantity: Quantity,
    pub study: &'a Study<N>,
    pub bootstrap: Bootstrap,
}

impl<const N: usize> StudyTables<'_, N> {
    /// Under a model, of the cases that count.
    pub fn nll(&self, model: ErrorModel, counts: impl Fn(&ErrorSample<N>) -> bool) -> SortedValues {
        SortedValues::new(
            self.study.of(model).filter(|(case, _)| counts(case)).map(|(case, own)| (own.nll(), case.image)),
        )
    }

    /// What `value` gives for each coordinate of the cases that count.
    fn coordinates(
        &self,
        model: ErrorModel,
        counts: impl Fn(&ErrorSample<N>) -> bool,
        value: impl Fn(&Prediction<N>, usize) -> Option<f32>,
    ) -> SortedValues {
        let value = &value;
        let cases = self.study.of(model).filter(|(case, _)| counts(case));
        SortedValues::new(
            cases.flat_map(|(case, own)| (0..N).filter_map(move |axis| Some((value(&own, axis)?, case.image)))),
        )
    }

    /// The share of coordinates inside the Student t's interval at this level.
    pub fn covered(&self, model: ErrorModel, level: f64, counts: impl Fn(&ErrorSample<N>) -> bool) -> Cell {
        let half_width = half_width(level) as f32;
        let inside =
            |own: &Prediction<N>, axis: usize| Some((own.residual[axis].abs() <= half_width * own.scale?[axis]).into());
        Cell::Share(self.bootstrap.mean(&self.coordinates(model, counts, inside)))
    }

    /// Each model against UfC on the same resamples, and its 90% intervals. A median NLL rewards a sigma that is too
    /// small for the worse half of the errors, and a mean one doesn't.
    pub fn by_model(&self) -> ResultTable {
        let Quantity { name, unit, per_unit, .. } = self.quantity;
        let half_width = per_unit * half_width(INTERVAL_LEVEL) as f32;
        let row = |model: ErrorModel| {
            let shared = |case: &ErrorSample<N>| model != ErrorModel::Ensemble || case.spread.is_some();
            let [own, usual] = [model, ErrorModel::Ufc].map(|model| self.nll(model, shared));
            let gap = self.bootstrap.estimate(|drawn| Some(own.quantile(drawn, 0.5)? - usual.quantile(drawn, 0.5)?));
            let inside = self.coordinates(model, shared, |own, axis| {
                Some((own.residual[axis].abs() <= GAUSSIAN_HALF_WIDTH * own.sigma[axis]).into())
            });
            let widths = self.coordinates(model, shared, |own, axis| Some(half_width * own.scale?[axis]));
            let score = |own: Prediction<N>| {
                Some(
                    (0..N).zip(own.scale?).map(|(axis, scale)| student::nll(own.residual[axis], scale)).sum::<f32>()
                        / N as f32,
                )
            };
            let losses = self.study.cases.iter().enumerate().filter_map(|(index, case)| {
                let [own, usual] = [model, ErrorModel::Ufc].map(|model| score(self.study.prediction(model, index)?));
                Some((own? - usual?, case.image))
            });
            let cells = vec![
                Cell::Number(gap.filter(|_| model != ErrorModel::Ufc)),
                Cell::Number(self.bootstrap.mean(&SortedValues::new(losses)).filter(|_| model != ErrorModel::Ufc)),
                Cell::Share(self.bootstrap.mean(&inside)),
                self.covered(model, INTERVAL_LEVEL, shared),
                Cell::Number(self.bootstrap.median(&widths)),
            ];
            (model.name(), cells)
        };
        let width = format!("The t's median half-width, {unit}");
        ResultTable::new(
            format!("{name}: each model's 90% intervals"),
            ["Median NLL less UfC's", "The t's mean NLL less UfC's", "Inside the Gaussian's", "Inside the t's", &width],
            ErrorModel::ALL.into_iter().filter(|&model| self.study.of(model).next().is_some()).map(row),
        )
    }

    /// The deployed model's deviation beside the error, in each kind of view.
    pub fn by_view(&self) -> ResultTable {
        let Quantity { name, unit, per_unit, axes, views } = self.quantity;
        let deployed = self.study.deployed;
        let row = |&view: &&'static str| {
            let counts = |case: &ErrorSample<N>| case.views.contains(&view);
            let medians = |of: fn(&Prediction<N>) -> [f32; N]| {
                (0..N).map(move |wanted| {
                    let value =
                        |own: &Prediction<N>, axis: usize| (axis == wanted).then(|| per_unit * of(own)[axis].abs());
                    Cell::Number(self.bootstrap.median(&self.coordinates(deployed, counts, value)))
                })
            };
            let mut cells = vec![Cell::Count(self.study.cases.iter().filter(|case| counts(case)).count())];
            cells.extend(medians(|own| own.sigma).chain(medians(|own| own.residual)));
            cells.push(self.covered(deployed, INTERVAL_LEVEL, counts));
            (view, cells)
        };
        let medians =
            ["Sigma", "Error"].into_iter().flat_map(|what| axes.iter().map(move |axis| format!("{what}{axis}")));
        let columns = ["Errors".to_owned()].into_iter().chain(medians).chain(["Inside the t's 90%".to_owned()]);
        ResultTable::new(format!("{name}: medians by view, in {unit}"), columns, views.iter().map(row))
    }
}
