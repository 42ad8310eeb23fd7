//! Learning a coding. Test rows have no say in it.

mod earlier;
mod input;
mod lookup;
mod pilot;
mod target;
mod trend;
mod warp;

use columns::Column;
use model::{Classes, Coding, Input, InputType, Output, Quantity};

pub(crate) use self::earlier::{Ranges, cover};
pub(super) use self::earlier::{adopt, changed_ranges, seen};
pub(super) use self::lookup::CrossFitted;
use self::pilot::Pilot;
use super::{
    encoding::{ModelRows, coded},
    split::Split,
};
use crate::{
    Cycle, Error, limits, parallel,
    statistics::{RESPONSES, class_flags, sample},
    table::{Table, Target},
};

/// The most values that a pilot is fitted to, and the fewest and the most rows.
const PILOT_VALUES: usize = 2_000_000;
const PILOT_ROWS: [usize; 2] = [200, 2000];

pub(super) fn learn(table: &Table, split: &Split) -> Result<Coding, Error> {
    let learned = split.learned();
    let (directions, exposure) = (table.directions()?, table.exposure()?);
    let drafts =
        parallel::map(table.inputs.iter().enumerate(), |(at, column)| match exposure == Some(at) {
            // The network does not see it, and a missing one counts as 1.
            true => vec![Input {
                aspects: Vec::new(),
                seen: column.range(&learned),
                ..Input::number(&column.name, 1.0, 1.0)
            }],
            false => input::candidates(table, split, at, &learned, directions[at] != 0),
        });
    let mut inputs = Vec::from_iter(drafts.iter().map(|all| all[0].clone()));
    let width = inputs.iter().map(|it| it.feature_aspects().len()).sum();
    limits::INPUTS.check(width)?;
    let rows = pilot_rows(&learned, width);
    let columns = ModelRows::new(table, &inputs).columns(&rows);

    let output = match table.target() {
        Target::Classes(labels) => {
            Output::Classes(Classes::new(&table.targets[0].name, labels.into(), true))
        }
        Target::Numbers if table.modelling.is_poisson() => {
            let all = table.targets.iter().map(|it| target::count(table, split, it));
            Output::Numbers(all.collect::<Result<_, _>>()?)
        }
        Target::Numbers => {
            let misses = |values| Pilot::fit(&inputs, &columns, vec![values]).residuals.remove(0);
            let all =
                table.targets.iter().map(|it| target::quantity(table, split, it, &rows, misses));
            Output::Numbers(all.collect())
        }
    };
    let responses = responses(table, &output, &rows);
    if drafts.iter().any(|all| all.len() > 1) {
        Pilot::fit(&inputs, &columns, responses.clone()).choose(&mut inputs, &columns, &drafts);
    }
    for at in (0..inputs.len()).filter(|&at| split.is_time(table, at) && Some(at) != exposure) {
        let fit = |inputs: &[_]| Pilot::fit(inputs, &columns, responses.clone());
        trend::settle(table, &mut inputs, at, &columns[at], split.time == Some(at), fit);
    }
    let mut coding = Coding::new(inputs, output);
    lookup::learn(table, &mut coding, &learned);
    finish(table, split, coding)
}

/// What a linear model is to explain in some rows: the first coded targets, or the commonest classes.
fn responses(table: &Table, output: &Output, rows: &[usize]) -> Vec<Vec<f64>> {
    let Output::Numbers(all) = output else { return class_flags(&table.targets[0], rows) };
    let of_target = |(target, quantity): (&Column, &Quantity)| {
        // Rates of short exposures would be mostly noise, so a count is taken less its expectation.
        let expected = |row| if quantity.poisson { table.exposure_of(output, row) } else { 0.0 };
        rows.iter().map(|&row| coded(quantity, target.values[row]) - expected(row)).collect()
    };
    table.targets.iter().zip(all).take(RESPONSES).map(of_target).collect()
}

/// The rows that a quick model with this many inputs is fitted to, in no order.
pub(super) fn pilot_rows(rows: &[usize], width: usize) -> Vec<usize> {
    sample(rows, (PILOT_VALUES / width.max(1)).clamp(PILOT_ROWS[0], PILOT_ROWS[1]))
}

/// Adds the positive class, and how the table is written and split as far as the inputs need it.
fn finish(table: &Table, split: &Split, mut coding: Coding) -> Result<Coding, Error> {
    target::choose_positive(table, &split.learned(), &mut coding.output)?;
    let Coding { inputs, notation, .. } = &mut coding;
    notation.clone_from(&table.origin.notation);
    notation.split.clone_from(&split.plan);
    for target in table.targets.iter().filter(|it| !it.sentinels.is_empty()) {
        let style = notation.styles.entry(target.name.clone()).or_default();
        style.sentinels.clone_from(&target.sentinels);
    }
    for (name, style) in &mut notation.styles {
        let input = inputs.iter().find(|it| it.name == *name);
        let mut cycles = input.iter().flat_map(|it| &it.aspects).filter_map(|&it| Cycle::of(it));
        style.zoned.take_if(|_| !cycles.any(|cycle| cycle.is_local));
        let kind = input.map(|it| &it.kind);
        let known = if let Some(InputType::Categories(all)) = kind { &all[..] } else { &[] };
        style.spellings.retain(|label, _| known.iter().any(|it| it.label == *label));
    }
    Ok(coding)
}
