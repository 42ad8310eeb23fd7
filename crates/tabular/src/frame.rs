//! Columns that a program holds, read by the same rules as a file's.

use model::{Decimal, InputType, Model};

use crate::{
    Column, Error, Fault, Problem, Roles, Spelling, Table, infer, limits,
    predict::field,
    read::{
        Text, UNKNOWN,
        cell::{Scalar, label},
        file::Cells,
        settle,
    },
};

/// The cells of one column.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// With NaN where one is missing.
    Numbers(Vec<f64>),
    /// As a file would have them: labels, dates, times or written numbers. An empty one is missing.
    Texts(Vec<String>),
    /// Texts that are known to be labels, even if they spell numbers.
    Labels(Vec<String>),
}

impl Values {
    fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Texts(texts) | Self::Labels(texts) => texts.len(),
        }
    }

    fn cells(&self, decimal: Option<Decimal>) -> Result<Cells, Problem> {
        let mut cells = Cells::default();
        for row in 0..self.len() {
            match self {
                Self::Numbers(numbers) if decimal == Some(Decimal::Comma) => {
                    cells.push(&written(numbers[row]).replace('.', ","))
                }
                Self::Numbers(numbers) => cells.push(&written(numbers[row])),
                Self::Texts(texts) | Self::Labels(texts) => {
                    limits::CELL.check(texts[row].len())?;
                    cells.push(&texts[row]);
                }
            }
            limits::TEXT.check(cells.bytes())?;
        }
        Ok(cells)
    }
}

/// A text that reads back to the same bits.
fn written(number: f64) -> String {
    match number.abs() {
        size if size.is_nan() => String::new(),
        0.0 | 1e-5..1e15 => number.to_string(),
        _ => format!("{number:e}"),
    }
}

/// Whether `single` is what single precision makes of a fraction, as 0.10000000149 is of 0.1.
fn is_rounded(single: f64, fraction: f64) -> bool {
    single != fraction && single == f64::from(fraction as f32) && fraction.fract() != 0.0
}

/// Puts NaN for the numbers that stand for a missing value, in either precision.
fn blank(numbers: &mut [f64], words: &[String], sentinels: &[f64]) {
    for missing in words.iter().filter_map(|it| label::value(it)).chain(sentinels.iter().copied()) {
        let is_missing =
            |it: f64| it == missing || is_rounded(it, missing) || is_rounded(missing, it);
        numbers.iter_mut().filter(|it| is_missing(**it)).for_each(|it| *it = f64::NAN);
    }
}

impl Table {
    /// Decides what each named column is, as [`read`](Self::read) does. The targets are given apart
    /// and in every row, so `roles` names none.
    pub fn of_frame(
        columns: Vec<(String, Values)>,
        targets: Vec<Column>,
        spelling: &Spelling,
        roles: &Roles,
    ) -> Result<Self, Error> {
        let rows = targets.first().ok_or(Problem::NoTarget)?.values.len();
        limits::CELLS.check(rows * columns.len())?;
        let are_labels = Vec::from_iter(columns.iter().map(|it| matches!(it.1, Values::Labels(_))));
        let (mut names, mut cells) = (Vec::new(), Vec::new());
        for (name, mut values) in columns {
            if let Values::Numbers(numbers) = &mut values {
                blank(numbers, &spelling.missing, &[]);
            }
            if values.len() != rows {
                return Err(Problem::BadColumn(name).into());
            }
            cells.push(values.cells(spelling.decimal)?);
            names.push(name);
        }
        infer::with_targets(Text::of_columns(names, cells), &are_labels, targets, spelling, roles)
    }
}

/// The values that a model takes for these cells of one of its inputs, read as in training.
pub fn read_input(model: &Model, input: usize, values: Values) -> Result<Vec<f64>, Error> {
    let coding = model.coding();
    let Some(input) = coding.inputs.get(input) else { return Err(Problem::NoInputs.into()) };
    // A date that is given as a number counts days, unless it spells one as 20240131 does.
    let is_plain = |numbers: &[f64]| match input.kind {
        InputType::Number(_) | InputType::Time(_) => true,
        InputType::Date(_) => !numbers.iter().any(|&it| Scalar::Date.accepts(&written(it))),
        InputType::Categories(_) => false,
    };
    let cells = match values {
        Values::Numbers(mut numbers) if is_plain(&numbers) => {
            blank(&mut numbers, &coding.notation.missing, &input.sentinels);
            return Ok(numbers);
        }
        values => values.cells(None)?,
    };
    let labels = if let InputType::Categories(all) = &input.kind { &all[..] } else { &[] };
    let values = Vec::from_iter(labels.iter().map(|it| it.label.parse().unwrap_or(f64::NAN)));
    let by_value = |cell: &str| {
        let number = cell.parse().ok()?;
        values.iter().position(|&it| is_rounded(it, number) || is_rounded(number, it))
    };
    let mut field = field(input, &coding.notation);
    field.accept_any_yes_or_no();
    field.poll(cells.iter());
    settle([&mut field], &Spelling::default(), Some(','));
    cells
        .iter()
        .zip(1..)
        .map(|(cell, row)| match field.read(cell).map_err(|problem| problem.at(row))? {
            UNKNOWN => Ok(by_value(cell).map_or(UNKNOWN, |code| code as f64)),
            value if value.is_infinite() => {
                Err(Problem::cell(&input.name, cell, Fault::Not("number")).at(row))
            }
            value => Ok(value),
        })
        .collect()
}
