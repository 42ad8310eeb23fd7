//! The Pareto front: the best network of each size, as charts and a table.

use crate::{Axis, Chart, Page, Table, number};

/// The most columns that a row of the table names.
const NAMED_COLUMNS: usize = 6;

/// Networks of rising size, the last of which is the winner.
#[derive(Clone, Debug, PartialEq)]
pub struct Front {
    /// What the validation and the test figures are.
    pub labels: [String; 2],
    /// The networks.
    pub points: Vec<FrontPoint>,
}

/// One network of a [`Front`].
#[derive(Clone, Debug, PartialEq)]
pub struct FrontPoint {
    /// Its edges.
    pub edges: usize,
    /// The columns that it reads.
    pub columns: Vec<String>,
    /// Its score on the validation rows.
    pub validation: Option<f64>,
    /// Its score on the test rows.
    pub test: Option<f64>,
}

impl Front {
    /// Adds its section to a page.
    pub fn add_to(&self, page: &mut Page) {
        let scores = |point: &FrontPoint| [point.validation, point.test];
        let known: Vec<usize> =
            (0..2).filter(|&at| self.points.iter().any(|it| scores(it)[at].is_some())).collect();
        let chart = |&at: &usize| {
            let label = &self.labels[at][..];
            let points =
                self.points.iter().filter_map(|it| Some((it.edges as f64, scores(it)[at]?)));
            let chart = Chart::new(&format!("{label} by size"), Axis::count("Edges"), label);
            chart.line("", points.clone()).scatter("", points).svg()
        };
        let header = ["Edges"].into_iter().chain(known.iter().map(|&at| &self.labels[at][..]));
        let mut table = Table::new(header.chain(["Columns"]));
        for point in &self.points {
            let figures = known.iter().map(|&at| scores(point)[at].map(number).unwrap_or_default());
            let columns = match point.columns.len() {
                0 => "none".to_owned(),
                1..=NAMED_COLUMNS => point.columns.join(", "),
                count => count.to_string(),
            };
            table.row([point.edges.to_string()].into_iter().chain(figures).chain([columns]));
        }
        page.heading("The Pareto front")
            .text(
                "The best network of each size, up to the winner. The validation rows helped to \
                 choose these, and the test rows did not.",
            )
            .figures(known.iter().map(chart))
            .fold(Page::new("Every network of the front").table(&table));
    }
}
