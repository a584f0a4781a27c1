//! The paper's Tables I to IV and its cumulative plot, each with drawers and doors apart.

use leeway_shared::report::cumulative::{Distributions, cumulative};

use super::ablation::{Case, Model, Study};
use super::bootstrap::{Bootstrap, Values};
use super::coverage::{Measured, Subject};
use super::table::{Cell, Table};
use super::{Handles, Yaws, handles, yaws};

const HANDLE: Subject =
    Subject { name: "Handle", unit: "px", per_unit: 1.0, axes: &[" across", " up"], views: &handles::VIEWS };
const YAW: Subject = Subject { name: "Yaw", unit: "mrad", per_unit: 1e3, axes: &[""], views: &yaws::VIEWS };

/// What a row of a table with a column for each kind shows.
#[derive(Clone, Copy)]
enum Line {
    Count,
    MedianError,
    MeanError,
    Far,
    Nll(Model),
    /// Over the cases that the ensemble has a spread for.
    TestNll(Model),
    TestCount,
    Covered(f64),
}

impl<const N: usize> Measured<'_, N> {
    fn cell(&self, line: Line, is_door: bool) -> Cell {
        let is_tested = matches!(line, Line::TestNll(_) | Line::TestCount);
        let counts = |case: &Case<N>| case.is_door == is_door && (case.spread.is_some() || !is_tested);
        let cases = || self.study.cases.iter().filter(|case| counts(case));
        let sizes = || {
            let size = |case: &Case<N>| case.error.iter().map(|error| error * error).sum::<f32>().sqrt();
            Values::new(cases().map(|case| (self.subject.per_unit * size(case), case.image)))
        };
        match line {
            Line::Count | Line::TestCount => Cell::Count(cases().count()),
            Line::MedianError => Cell::Number(self.bootstrap.median(&sizes())),
            Line::MeanError => Cell::Number(self.bootstrap.mean(&sizes())),
            Line::Far if self.study.cases.iter().all(|case| case.is_near) => Cell::Share(None),
            Line::Far => Cell::Share(
                self.bootstrap.mean(&Values::new(cases().map(|case| (f32::from(!case.is_near), case.image)))),
            ),
            Line::Nll(model) | Line::TestNll(model) => Cell::Number(self.bootstrap.median(&self.nll(model, counts))),
            Line::Covered(level) => self.covered(self.study.deployed, level, counts),
        }
    }
}

/// Every table of the handle's and the yaw's errors. With no handles, their columns are left out.
pub fn paper_tables(handles: Option<&Handles>, yaws: &Yaws, seed: u64) -> Vec<Table> {
    let of_handles = handles.map(|Handles { study, .. }| Measured {
        subject: HANDLE,
        study,
        bootstrap: Bootstrap::new(study.images(), seed),
    });
    let of_yaws = Measured { subject: YAW, study: &yaws.study, bootstrap: Bootstrap::new(yaws.study.images(), seed) };
    let names = handles.map(|_| HANDLE.name).into_iter().chain([YAW.name]);
    let columns: Vec<String> =
        names.flat_map(|name| ["drawers", "doors"].map(|kind| format!("{name}, {kind}"))).collect();
    let table = |title: &str, lines: &[(&str, Line)]| {
        let cells = |line: Line| {
            let first = of_handles.iter().flat_map(|own| [false, true].map(|is_door| own.cell(line, is_door)));
            first.chain([false, true].map(|is_door| of_yaws.cell(line, is_door))).collect()
        };
        Table::new(title, &columns, lines.iter().map(|&(name, line)| (name, cells(line))))
    };
    let nll = |model: Model| (model.name(), Line::Nll(model));
    let usual = |name| (name, Line::Nll(Model::Ufc));
    let labelled = handles.map_or(String::new(), |handles| format!("{} labelled handles and ", handles.labelled));
    let mut tables = vec![
        table(
            &format!("Errors in px and mrad, of {labelled}{} rendered fronts", yaws.rendered),
            &[
                ("Found", Line::Count),
                ("Median", Line::MedianError),
                ("Mean", Line::MeanError),
                ("Past 16 px", Line::Far),
            ],
        ),
        table(
            "Table I: median NLL against an ensemble, on the test fold",
            &[
                ("Errors", Line::TestCount),
                ("Ensemble of five", Line::TestNll(Model::Ensemble)),
                ("UfC", Line::TestNll(Model::Ufc)),
            ],
        ),
        table(
            "Table II: median NLL by input",
            &[nll(Model::NoInput), nll(Model::Location), nll(Model::Features), usual("Appearance (UfC)")],
        ),
        table(
            "Table III: median NLL by output",
            &[nll(Model::MeanOnly), nll(Model::MeanAndDeviation), usual("Deviation only (UfC)")],
        ),
        table(
            "Table IV: median NLL with and without outliers",
            &[nll(Model::Outliers), nll(Model::CappedOutliers), usual("Without outliers (UfC)")],
        ),
        table(
            "Errors inside the intervals of the Student t",
            &[("50%", Line::Covered(0.5)), ("90%", Line::Covered(0.9)), ("99%", Line::Covered(0.99))],
        ),
    ];
    tables.extend(of_handles.iter().map(Measured::by_model).chain([of_yaws.by_model()]));
    tables.extend(of_handles.iter().map(Measured::by_view).chain([of_yaws.by_view()]));
    tables.extend(handles.map(|handles| handles.widths.clone()));
    tables
}

/// The paper's Figure 3, as an SVG file: the share of errors with at most each NLL.
pub fn plot(handles: Option<&Handles>, yaws: &Yaws) -> String {
    fn kinds<const N: usize>(study: &Study<N>, axes: [&'static str; 2]) -> [Distributions; 2] {
        [false, true].map(|is_door| {
            let sets = [Model::Ufc, Model::Location, Model::NoInput, Model::Ensemble].map(|model| {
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
