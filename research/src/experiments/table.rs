//! A table of estimates, as JSON and as Markdown.

use leeway_shared::core::estimate::Estimate;
use leeway_shared::report::numbers;
use serde::Serialize;

/// Estimates under headings.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ResultTable {
    /// What it shows.
    pub title: String,
    /// The heading of each row's cells.
    pub columns: Vec<String>,
    /// From the top.
    pub rows: Vec<TableRow>,
}

/// One line of a [`ResultTable`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TableRow {
    /// Its heading.
    pub name: String,
    /// One for each column.
    pub cells: Vec<Cell>,
}

/// One estimate; `None` where it has nothing to rest on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Cell {
    /// How many there are.
    Count(usize),
    /// Shown with two decimals.
    Number(Option<Estimate>),
    /// Shown in percent.
    Share(Option<Estimate>),
}

impl ResultTable {
    /// From each row's name and cells.
    pub fn new(
        title: impl Into<String>,
        columns: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = (impl Into<String>, Vec<Cell>)>,
    ) -> Self {
        let rows = rows.into_iter().map(|(name, cells)| TableRow { name: name.into(), cells }).collect();
        Self { title: title.into(), columns: columns.into_iter().map(Into::into).collect(), rows }
    }
}

impl Cell {
    fn text(&self) -> String {
        match *self {
            Self::Count(count) => numbers::count(count as f64),
            Self::Number(None) | Self::Share(None) => String::new(),
            Self::Number(Some(Estimate { estimate, bounds: [low, high] })) => {
                format!("{estimate:.2} ({low:.2} to {high:.2})")
            }
            Self::Share(estimate) => numbers::bounded(estimate),
        }
    }
}

/// Each table under its title.
pub fn markdown(tables: &[ResultTable]) -> String {
    let line = |name: &str, cells: &[String]| format!("| {name} | {} |\n", cells.join(" | "));
    let table = |ResultTable { title, columns, rows }: &ResultTable| {
        let body = rows.iter().map(|row| line(&row.name, &row.cells.iter().map(Cell::text).collect::<Vec<_>>()));
        format!(
            "### {title}\n\n{}{}|\n{}",
            line("", columns),
            "|---".repeat(columns.len() + 1),
            String::from_iter(body)
        )
    };
    tables.iter().map(table).collect::<Vec<_>>().join("\n")
}
