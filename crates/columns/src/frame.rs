//! Columns that a program holds, read by the same rules as a file's.

use model::{Decimal, Input, InputType, Notation};

use crate::{Cause, Cells, Error, Fault, Field, Scalar, Spelling, UNKNOWN, label, limits, settle};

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
    pub(crate) fn cells(&self, decimal: Option<Decimal>) -> Result<Cells, Cause> {
        let mut cells = Cells::default();
        let mut push = |cell: &str| {
            limits::CELL.check(cell.len())?;
            cells.push(cell);
            limits::TEXT.check(cells.bytes())
        };
        match self {
            Self::Numbers(numbers) if decimal == Some(Decimal::Comma) => {
                numbers.iter().try_for_each(|&it| push(&written(it).replace('.', ",")))?;
            }
            Self::Numbers(numbers) => numbers.iter().try_for_each(|&it| push(&written(it)))?,
            Self::Texts(texts) | Self::Labels(texts) => texts.iter().try_for_each(|it| push(it))?,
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
pub(crate) fn without(mut numbers: Vec<f64>, words: &[String], sentinels: &[f64]) -> Vec<f64> {
    for gap in words.iter().filter_map(|it| label::value(it)).chain(sentinels.iter().copied()) {
        let is_gap = |it: f64| it == gap || is_rounded(it, gap) || is_rounded(gap, it);
        numbers.iter_mut().filter(|it| is_gap(**it)).for_each(|it| *it = f64::NAN);
    }
    numbers
}

/// The values that a model takes for these cells of one of its inputs, read as in training.
pub fn read_input(input: &Input, notation: &Notation, values: Values) -> Result<Vec<f64>, Error> {
    // A date that is given as a number counts days, unless it spells one as 20240131 does.
    let is_plain = |numbers: &[f64]| match input.kind {
        InputType::Number(_) | InputType::Time(_) => true,
        InputType::Date(_) => !numbers.iter().any(|&it| Scalar::Date.accepts(&written(it))),
        InputType::Categories(_) => false,
    };
    let cells = match values {
        Values::Numbers(numbers) if is_plain(&numbers) => {
            return Ok(without(numbers, &notation.missing, &input.sentinels));
        }
        values => values.cells(None)?,
    };
    let labels = if let InputType::Categories(all) = &input.kind { &all[..] } else { &[] };
    let values = Vec::from_iter(labels.iter().map(|it| it.label.parse().unwrap_or(f64::NAN)));
    let by_value = |cell: &str| {
        let number = cell.parse().ok()?;
        values.iter().position(|&it| is_rounded(it, number) || is_rounded(number, it))
    };
    let mut field = Field::of_input(input, notation);
    field.accept_any_yes_or_no();
    field.poll(cells.iter());
    settle([&mut field], &Spelling::default(), Some(','));
    cells
        .iter()
        .zip(1..)
        .map(|(cell, row)| match field.read(cell).map_err(|cause| cause.at(row))? {
            UNKNOWN => Ok(by_value(cell).map_or(UNKNOWN, |code| code as f64)),
            value if value.is_infinite() => {
                Err(Cause::cell(&input.name, cell, Fault::Not("number")).at(row))
            }
            value => Ok(value),
        })
        .collect()
}
