//! The UfC paper's Tables I to IV and its cumulative plot, each with drawers and doors apart.

use leeway_shared::report::cumulative::{Distributions, cumulative};

use super::ablation::{ErrorModel, ErrorSample, Study};
use super::bootstrap::{Bootstrap, SortedValues};
use super::coverage::{Quantity, StudyTables};
use super::handles::{self, HandleStudy};
use super::table::{Cell, ResultTable};
use super::yaws::{self, YawStudy};

const HANDLE: Quantity =
    Quantity { name: "Handle", unit: "px", per_unit: 1.0, axes: &[" across", " up"], views: &handles::VIEWS };
const YAW: Quantity = Quantity { name: "Yaw", unit: "mrad", per_unit: 1e3, axes: &[""], views: &yaws::VIEWS };

/// What a row of a table with a column for each kind shows.
#[derive(Clone, Copy)]
enum Statistic {
    Count,
    MedianError,
    MeanError,
    Far,
    Nll(ErrorModel),
    /// Over the cases that the ensemble has a spread for.
    TestNll(ErrorModel),
    TestCount,
    Covered(f64),
}

impl<const N: usize> StudyTables<'_, N> {
    fn cell(&self, line: Statistic, is_door: bool) -> Cell {
        let is_tested = matches!(line, Statistic::TestNll(_) | Statistic::TestCount);
        let counts = |case: &ErrorSample<N>| case.is_door == is_door && (case.spread.is_some() || !is_tested);
        let cases = || self.study.cases.iter().filter(|case| counts(case));
        let sizes = || {
            let size = |case: &ErrorSample<N>| case.error.iter().map(|error| error * error).sum::<f32>().sqrt();
            SortedValues::new(cases().map(|case| (self.quantity.per_unit * size(case), case.image)))
        };
        match line {
            Statistic::Count | Statistic::TestCount => Cell::Count(cases().count()),
            Statistic::MedianError => Cell::Number(self.bootstrap.median(&sizes())),
            Statistic::MeanError => Cell::Number(self.bootstrap.mean(&sizes())),
            Statistic::Far if self.study.cases.iter().all(|case| case.is_near) => Cell::Share(None),
            Statistic::Far => Cell::Share(
                self.bootstrap.mean(&SortedValues::new(cases().map(|case| (f32::from(!case.is_near), case.image)))),
            ),
            Statistic::Nll(model) | Statistic::TestNll(model) => {
                Cell::Number(self.bootstrap.median(&self.nll(model, counts)))
            }
            Statistic::Covered(level) => self.covered(self.study.deployed, level, counts),
        }
    }
}

/// Every table of the handle's and the yaw's errors. With no handles, their columns are left out.
pub fn ufc_tables(handles: Option<&HandleStudy>, yaws: &YawStudy, seed: u64) -> Vec<ResultTable> {
    let of_handles = handles.map(|HandleStudy { study, .. }| StudyTables {
        quantity: HANDLE,
        study,
        bootstrap: Bootstrap::new(study.images(), seed),
    });
    let of_yaws =
        StudyTables { quantity: YAW, study: &yaws.study, bootstrap: Bootstrap::new(yaws.study.images(), seed) };
    let names = handles.map(|_| HANDLE.name).into_iter().chain([YAW.name]);
    let columns: Vec<String> =
        names.flat_map(|name| ["drawers", "doors"].map(|kind| format!("{name}, {kind}"))).collect();
    let table = |title: &str, lines: &[(&str, Statistic)]| {
        let cells = |line: Statistic| {
            let first = of_handles.iter().flat_map(|own| [false, true].map(|is_door| own.cell(line, is_door)));
            first.chain([false, true].map(|is_door| of_yaws.cell(line, is_door))).collect()
        };
        ResultTable::new(title, &columns, lines.iter().map(|&(name, line)| (name, cells(line))))
    };
    let nll = |model: ErrorModel| (model.name(), Statistic::Nll(model));
    let usual = |name| (name, Statistic::Nll(ErrorModel::Ufc));
    let labelled = handles.map_or(String::new(), |handles| format!("{} labelled handles and ", handles.labelled));
    let mut tables = vec![
        table(
            &format!("Errors in px and mrad, of {labelled}{} rendered fronts", yaws.rendered),
            &[
                ("Found", Statistic::Count),
                ("Median", Statistic::MedianError),
                ("Mean", Statistic::MeanError),
                ("Past 16 px", Statistic::Far),
            ],
        ),
        table(
            "Table I: median NLL against an ensemble, on the test fold",
            &[
                ("Errors", Statistic::TestCount),
                ("Ensemble of five", Statistic::TestNll(ErrorModel::Ensemble)),
                ("UfC", Statistic::TestNll(ErrorModel::Ufc)),
            ],
        ),
        table(
            "Table II: median NLL by input",
            &[
                nll(ErrorModel::NoInput),
                nll(ErrorModel::Location),
                nll(ErrorModel::Features),
                usual("Appearance (UfC)"),
            ],
        ),
        table(
            "Table III: median NLL by output",
            &[nll(ErrorModel::MeanOnly), nll(ErrorModel::MeanAndDeviation), usual("Deviation only (UfC)")],
        ),
        table(
            "Table IV: median NLL with and without outliers",
            &[nll(ErrorModel::Outliers), nll(ErrorModel::CappedOutliers), usual("Without outliers (UfC)")],
        ),
        table(
            "Errors inside the intervals of the Student t",
            &[("50%", Statistic::Covered(0.5)), ("90%", Statistic::Covered(0.9)), ("99%", Statistic::Covered(0.99))],
        ),
    ];
    tables.extend(of_handles.iter().map(StudyTables::by_model).chain([of_yaws.by_model()]));
    tables.extend(of_handles.iter().map(StudyTables::by_view).chain([of_yaws.by_view()]));
    tables.extend(handles.map(|handles| handles.widths.clone()));
    tables
}

/// The paper's Figure 3, as an SVG file: the share of errors with at most each NLL.
pub fn plot(handles: Option<&HandleStudy>, yaws: &YawStudy) -> String {
    fn kinds<const N: usize>(study: &Study<N>, axes: [&'static str; 2]) -> [Distributions; 2] {
        [false, true].map(|is_door| {
            let sets =
                [ErrorModel::Ufc, ErrorModel::Location, ErrorModel::NoInput, ErrorModel::Ensemble].map(|model| {
                    let own = study.of(model).filter(|(case, _)| case.is_door == is_door);
                    (model.name(), own.map(|(_, prediction)| prediction.nll()).collect())
                });
            Distributions { axis: axes[usize::from(is_door)], sets: sets.into() }
        })
    }
    let first = handles.map(|own| kinds(&own.study, ["NLL of the handle, drawers", "NLL of the handle, doors"]));
    let second = kinds(&yaws.study, ["NLL of the yaw, drawers", "NLL of the yaw, doors"]);
    cumulative(&first.into_iter().flatten().chain(second).collect::<Vec<_>>())
}
