//! Python's columns as a table, and what is said about one in the words of its keywords.

use numpy::PyReadonlyArray1;
use pyo3::{exceptions::PyValueError, prelude::*};
use runner::Reading;
use tabular::{Column, Modelling, Role, Roles, Spelling, Table, Values};

use crate::error::{advice, raise};

/// One column's cells: numbers, or texts and whether those are known to be labels.
#[derive(FromPyObject)]
pub(crate) enum Cells<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    Texts(Vec<String>, bool),
}

impl From<Cells<'_>> for Values {
    fn from(cells: Cells) -> Self {
        match cells {
            Cells::Numbers(numbers) => Self::Numbers(numbers.as_array().to_vec()),
            Cells::Texts(texts, false) => Self::Texts(texts),
            Cells::Texts(labels, true) => Self::Labels(labels),
        }
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Given<'py> {
    columns: Vec<(String, Cells<'py>)>,
    targets: Vec<(String, PyReadonlyArray1<'py, f64>)>,
    /// If there are any, the target holds indices into them.
    labels: Option<Vec<String>>,
    weights: Option<PyReadonlyArray1<'py, f64>>,
    groups: Option<PyReadonlyArray1<'py, f64>>,
    /// Whether to decide what each column is. Otherwise all are inputs of numbers.
    infer: bool,
    /// JSON of the spelling, the roles and the modelling.
    options: String,
}

impl Given<'_> {
    pub(crate) fn into_table(self) -> PyResult<Table> {
        let (spelling, roles, modelling): (Spelling, Roles, Modelling) =
            serde_json::from_str(&self.options)
                .map_err(|it| PyValueError::new_err(it.to_string()))?;
        let target = |(name, values): (String, PyReadonlyArray1<f64>)| match &self.labels {
            Some(labels) => Column::categories(name, labels.clone(), values.as_array().to_vec()),
            None => Column::numbers(name, values.as_array().to_vec()),
        };
        let targets = self.targets.into_iter().map(target).collect();
        let columns = self.columns.into_iter().map(|(name, cells)| (name, cells.into()));
        let table = if self.infer {
            Table::of_frame(columns.collect(), targets, &spelling, &roles)
        } else {
            let numbers = |(name, values)| match values {
                Values::Numbers(numbers) => Some(Column::numbers(name, numbers)),
                _ => None,
            };
            let table = Table::with_targets(columns.filter_map(numbers).collect(), targets);
            table.map(|it| if roles.no_time_order { it.in_no_order() } else { it })
        };
        let weighted = |table: Table| match &self.weights {
            Some(weights) => table.with_weights(weights.as_array().to_vec()),
            None => Ok(table),
        };
        let grouped = |table: Table| match &self.groups {
            Some(groups) => table.with_groups(groups.as_array().to_vec()),
            None => Ok(table),
        };
        Ok(table.and_then(weighted).and_then(grouped).map_err(raise)?.with_modelling(modelling))
    }
}

/// The columns that were left out, and each choice that was made.
pub(crate) fn notes(reading: &Reading) -> Vec<String> {
    let is_left_out =
        |role| matches!(role, Role::Empty | Role::Constant | Role::Identifier | Role::FreeText);
    let left_out = reading.column_roles.iter().filter(|column| is_left_out(column.role));
    let choices = reading.notes.iter().map(|note| format!("{note}{}", advice(&note.remedies)));
    left_out.map(|it| format!("{:?} is {}.", it.name, it.role)).chain(choices).collect()
}
