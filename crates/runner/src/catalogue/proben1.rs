//! A Proben1 file as a task, with the coding that makes its model stand alone.

use std::path::Path;

use model::{Classes, Coding, Input, InputType, Output, Scaling};
use tasks::{Dataset, Loss, Targets};

use super::Basis;
use crate::{Error, TaskSettings};

pub(crate) fn load(
    path: &Path,
    settings: &TaskSettings,
    basis: Basis,
) -> Result<(Dataset, Coding, Loss), Error> {
    let mut splits = tasks::proben1::read(path)?;
    let loss = settings.loss.on(&splits);
    let inputs = splits.training.inputs.ncols();
    let mut coding = match &splits.training.targets {
        Targets::Numbers(numbers) => Coding::plain(inputs, numbers.ncols()),
        Targets::Classes { count, .. } => Coding {
            output: Output::Classes(Classes::new(
                "class",
                (0..*count).map(|class| class.to_string()).collect(),
                loss == Loss::CrossEntropy,
            )),
            ..Coding::plain(inputs, *count)
        },
    };
    for (input, column) in coding.inputs.iter_mut().zip(splits.training.inputs.columns()) {
        let values = column.iter().map(|&it| f64::from(it));
        input.seen = values.clone().reduce(f64::min).zip(values.reduce(f64::max)).map(Into::into);
    }
    match basis {
        Basis::Stored(given) | Basis::Start(given) => {
            let scalings: Vec<Scaling> = given.inputs.iter().filter_map(scaling).collect();
            splits.scale(&scalings);
            set_scalings(&mut coding, scalings);
        }
        Basis::Rows if settings.standardise => set_scalings(&mut coding, splits.standardise()),
        Basis::Rows => {}
    }
    Ok((Dataset::new(&splits, loss)?, coding, loss))
}

fn scaling(input: &Input) -> Option<Scaling> {
    if let InputType::Number(scaling) = input.kind { Some(scaling) } else { None }
}

fn set_scalings(coding: &mut Coding, scalings: Vec<Scaling>) {
    for (input, scaling) in coding.inputs.iter_mut().zip(scalings) {
        input.kind = InputType::Number(scaling);
    }
}
