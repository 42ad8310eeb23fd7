//! The Pareto front: the best network of each size, as charts and a table.

use crate::{Axis, Chart, Page, Table, number};

/// The most columns that a row of the table names.
const NAMED_COLUMNS: usize = 6;
/// Past this size, a linear axis would hide the small networks.
const LINEAR_EDGES: usize = 400;

/// Networks of rising size, the last of which is the winner.
#[derive(Clone, Debug, PartialEq)]
pub struct Front {
    /// What each network's figures are.
    pub labels: [String; 3],
    /// The networks.
    pub points: Vec<FrontPoint>,
}

/// One network of a [`Front`].
#[derive(Clone, Debug, PartialEq)]
pub struct FrontPoint {
    /// Its edges.
    pub edges: usize,
    /// Its bytes of flash and of RAM.
    pub bytes: Option<[usize; 2]>,
    /// The columns that it reads.
    pub columns: Vec<String>,
    /// Its score on the validation rows, and one or two on the test rows.
    pub figures: [Option<f64>; 3],
}

impl Front {
    /// Adds its section to a page.
    pub fn add_to(&self, page: &mut Page) {
        let (mut table, mut charts) = (Table::default(), Vec::new());
        table.column("Edges", self.points.iter().map(|it| it.edges));
        for (at, label) in ["Flash", "RAM"].into_iter().enumerate() {
            table.column(
                label,
                self.points
                    .iter()
                    .map(|it| it.bytes.map_or(String::new(), |it| number(it[at] as f64))),
            );
        }
        // A search within a limit of bytes orders its front by those.
        let by_edges = self.points.is_sorted_by_key(|it| it.edges);
        let size = |it: &FrontPoint| if by_edges { Some(it.edges) } else { Some(it.bytes?[0]) };
        let unit = if by_edges { "Edges" } else { "Bytes of flash" };
        for (at, label) in self.labels.iter().enumerate() {
            let scores = self.points.iter().map(|it| it.figures[at]);
            let points = self.points.iter().zip(scores.clone());
            let points = points.filter_map(|(it, score)| Some((size(it)? as f64, score?)));
            if scores.clone().any(|score| score.is_some()) {
                table.column(label, scores.map(|score| score.map(number).unwrap_or_default()));
                let is_wide = self.points.last().is_some_and(|it| it.edges > LINEAR_EDGES);
                let axis = if is_wide { Axis::log(unit) } else { Axis::count(unit) };
                let points = points.filter(|it| !is_wide || it.0 > 0.0);
                let chart = Chart::new(&format!("{label} by size"), axis, &label[..]);
                charts.push(chart.line("", points.clone()).scatter("", points).svg());
            }
        }
        let columns = |point: &FrontPoint| match point.columns.len() {
            0 => "none".to_owned(),
            1..=NAMED_COLUMNS => point.columns.join(", "),
            count => count.to_string(),
        };
        table.column("Columns", self.points.iter().map(columns));
        page.heading("The Pareto front")
            .text(
                "The best network of each size, up to the winner. The validation rows helped to \
                 choose these, and the test rows did not. Flash and RAM are the most bytes that the i16 export \
                 takes on a Cortex-M0.",
            )
            .figures(charts)
            .fold(Page::new("Every network of the front").table(&table));
    }
}
