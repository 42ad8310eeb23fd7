//! What the reports of plants and of signals share.

use model::{Format, Model, Precision, Sequence};
use report::{Axis, Page, Table};

use super::explanation::{FORMULA_EDGES, add_code};

/// How long a step is, and in what.
pub(super) struct Time {
    pub(super) step: f64,
    pub(super) unit: String,
}

impl Time {
    pub(super) fn of(sequence: &Sequence) -> Self {
        let Some(clock) = &sequence.clock else { return Self { step: 1.0, unit: "row".into() } };
        let Some(seconds) = clock.seconds_per_unit().map(|it| it * clock.period) else {
            return Self { step: clock.period, unit: format!("unit of {}", clock.column.name) };
        };
        let mut units = [("day", 86_400.0), ("hour", 3600.0), ("minute", 60.0)].into_iter();
        let (unit, size) = units.find(|it| 30.0 * seconds >= it.1).unwrap_or(("second", 1.0));
        Self { step: seconds / size, unit: unit.into() }
    }

    pub(super) fn units(&self) -> String {
        let (unit, of) = self.unit.split_at(self.unit.find(' ').unwrap_or(self.unit.len()));
        format!("{unit}s{of}")
    }

    pub(super) fn axis(&self) -> Axis {
        Axis::from(&format!("Time in {}", self.units())[..])
    }
}

pub(super) fn add_choice(page: &mut Page, runs: usize, seed: u64) {
    if runs > 1 {
        page.text(&format!(
            "This is the model of seed {seed}, which has the lowest loss on its training rows."
        ));
    }
}

pub(super) fn add_equations(page: &mut Page, model: &Model) {
    let edges = model.network().edges().len();
    if let Some(text) = model
        .export(Precision::F64, Format::Text, "model")
        .ok()
        .filter(|_| edges <= FORMULA_EDGES[1])
    {
        page.heading("The difference equations").text("The whole model, in the log's own units.");
        add_code(page, &String::from_utf8_lossy(&text), edges);
    }
}

pub(super) fn states(model: &Model) -> usize {
    model.network().hidden().iter().filter(|node| node.activation.is_state()).count()
}

/// Of a header and its rows.
pub(super) fn table<const N: usize>(lines: Vec<[String; N]>) -> Table {
    let mut lines = lines.into_iter();
    let mut table = Table::new(lines.next().into_iter().flatten());
    lines.for_each(|line| _ = table.row(line));
    table
}
