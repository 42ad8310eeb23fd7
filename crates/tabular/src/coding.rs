//! Learning a coding, from the training rows alone.

use model::{Category, Classes, Coding, Input, Kind, Output, Quantity, Scaling};

use crate::{
    Column, Table, limits,
    read::{Content, cell::Scalar},
    table::LARGEST,
};

pub(crate) fn learn(table: &Table, rows: &[usize]) -> Coding {
    let name = table.target.name.clone();
    let output = match table.target.labels() {
        Some(labels) => Output::Classes(Classes { name, labels: labels.into(), softmax: true }),
        None => {
            let Scaling { shift, scale, .. } =
                Scaling::standardising(&present(&table.target, rows));
            Output::Numbers(vec![Quantity { name, shift, scale }])
        }
    };
    let inputs = table.inputs.iter().map(|column| input(column, rows)).collect();
    Coding { inputs, output, notation: table.origin.notation.clone() }
}

fn present(column: &Column, rows: &[usize]) -> Vec<f64> {
    rows.iter().map(|&row| column.values[row]).filter(|value| !value.is_nan()).collect()
}

fn input(column: &Column, rows: &[usize]) -> Input {
    // An input that is on in only a row or two would let a weight learn those rows by heart.
    let enough = (rows.len() / 20).clamp(1, 3);
    let values = present(column, rows);
    let flag_missing = rows.len() - values.len() >= enough;
    let kind = match &column.content {
        Content::Scalars(Scalar::Number) => Kind::Number(scaling(values)),
        Content::Scalars(Scalar::Date) => Kind::Date(scaling(values)),
        Content::Scalars(Scalar::Time) => Kind::Time(scaling(values)),
        Content::Labels(labels) => Kind::Categories(categories(labels, &values, enough)),
    };
    Input { name: column.name.clone(), kind, flag_missing }
}

fn categories(labels: &[String], codes: &[f64], enough: usize) -> Vec<Category> {
    let mut counts = vec![0; labels.len()];
    codes.iter().for_each(|&code| counts[code as usize] += 1);
    let mut kept: Vec<usize> = (0..labels.len()).filter(|&code| counts[code] >= enough).collect();
    kept.sort_by_key(|&code| std::cmp::Reverse(counts[code]));
    kept.truncate(limits::CATEGORIES);
    kept.sort_unstable();
    let total: usize = kept.iter().map(|&code| counts[code]).sum();
    let category = |code: usize| Category {
        label: labels[code].clone(),
        share: counts[code] as f32 / total as f32,
    };
    kept.into_iter().map(category).collect()
}

/// Standardises, after limiting values to a generous range around the bulk of them. One mistyped
/// number then neither flattens the rest of its column nor drives a prediction far off.
fn scaling(mut values: Vec<f64>) -> Scaling {
    values.retain(|value| value.abs() <= LARGEST);
    values.sort_unstable_by(f64::total_cmp);
    let (Some(&lowest), Some(&highest)) = (values.first(), values.last()) else {
        return Scaling { shift: 0.0, scale: 1.0, range: Some([0.0, 0.0]) };
    };
    let tail = if values.len() < 20 { 0 } else { values.len().div_ceil(100) };
    let (low, high) = (values[tail], values[values.len() - 1 - tail]);
    let margin = 2.0 * (high - low);
    let range = if low < high { [low - margin, high + margin] } else { [lowest, highest] };
    values.iter_mut().for_each(|value| *value = value.clamp(range[0], range[1]));
    Scaling { range: Some(range), ..Scaling::of_input(&values) }
}
