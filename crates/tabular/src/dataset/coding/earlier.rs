//! Fitting a coding that exists to other rows, so that its network computes the same function.

use std::mem::discriminant;

use model::{Calibration, Coding, InputType, Output};

use super::finish;
use crate::{
    Error,
    dataset::{encoding::has_link, split::Split},
    table::{Table, Target},
};

/// The lowest and the highest value of some columns, each by its index among the inputs and then
/// the targets.
pub(crate) type Ranges = Vec<(usize, [f64; 2])>;

/// The coding of a model to start from. It must have the table's columns and classes.
pub(in crate::dataset) fn adopt(
    table: &Table,
    split: &Split,
    earlier: &Coding,
) -> Result<Coding, Error> {
    let mut coding = earlier.clone();
    if table.inputs.len() != coding.inputs.len() {
        return Err(Error::OtherColumns);
    }
    for (input, column) in coding.inputs.iter_mut().zip(&table.inputs) {
        if input.name != column.name
            || discriminant(&column.content) != discriminant(&(&*input).into())
        {
            return Err(Error::OtherColumns);
        }
        input.sentinels.clone_from(&column.sentinels);
    }
    match (&mut coding.output, table.target()) {
        (Output::Classes(classes), Target::Classes(labels)) if classes.labels == labels => {
            classes.name.clone_from(&table.targets[0].name);
        }
        (Output::Numbers(all), Target::Numbers) if all.len() == table.targets.len() => {
            for (quantity, target) in all.iter_mut().zip(&table.targets) {
                (quantity.name, quantity.calibration) =
                    (target.name.clone(), Calibration::default());
                let [lowest, _] = target.range(&split.learned()).unwrap_or_default();
                let exposure = quantity.exposure.map(|it| it.input);
                quantity.quantile = table.modelling.quantile;
                if (quantity.poisson, exposure) != (table.modelling.is_poisson(), table.exposure()?)
                {
                    return Err(Error::OtherLoss);
                } else if !has_link(quantity, lowest) {
                    return Err(Error::BelowLogarithm(target.name.clone()));
                }
            }
        }
        _ => return Err(Error::OtherColumns),
    }
    let coding = finish(table, split, coding)?;
    Ok(cover(&coding, &changed_ranges(table, &split.learned(), &coding)))
}

/// The range that each input and then each target was trained on.
pub(in crate::dataset) fn seen(coding: &Coding) -> impl Iterator<Item = Option<[f64; 2]>> {
    let targets = coding.output.quantities().iter().map(|it| it.seen);
    coding.inputs.iter().map(|it| it.seen).chain(targets)
}

/// The ranges in these rows that are not those.
pub(in crate::dataset) fn changed_ranges(table: &Table, rows: &[usize], coding: &Coding) -> Ranges {
    let columns = table.columns().into_iter().zip(seen(coding)).enumerate();
    let scalars = columns.filter(|(_, (column, _))| column.labels().is_none());
    scalars
        .filter_map(|(at, (it, seen))| Some((at, it.range(rows).filter(|&it| Some(it) != seen)?)))
        .collect()
}

/// A time is held from the end of its new range, and a floor goes if a row lies below it.
pub(crate) fn cover(coding: &Coding, ranges: &Ranges) -> Coding {
    let mut coding = coding.clone();
    let (count, time) = (coding.inputs.len(), &coding.notation.split.time);
    for &(at, range) in ranges {
        if let Some(input) = coding.inputs.get_mut(at) {
            input.seen = Some(range);
            match (&mut input.kind, time.as_ref() == Some(&input.name)) {
                (InputType::Date(scaling), _)
                | (InputType::Number(scaling) | InputType::Time(scaling), true) => {
                    scaling.range = Some(range);
                }
                _ => {}
            }
        } else if let Output::Numbers(all) = &mut coding.output
            && let Some(quantity) = all.get_mut(at - count)
        {
            quantity.seen = Some(range);
            quantity.floor.take_if(|floor| *floor > range[0]);
        }
    }
    coding
}
