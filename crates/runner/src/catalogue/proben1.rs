//! A Proben1 file as a task, with the coding that makes its model stand alone.

use std::path::Path;

use model::{Classes, Coding, Input, Output};
use tasks::{Dataset, Loss, Scale, Splits, Targets};

use crate::{Error, TaskSettings};

pub(crate) fn load(path: &Path, settings: &TaskSettings) -> Result<(Dataset, Coding, Loss), Error> {
    let mut splits = tasks::proben1::read(path)?;
    let loss = settings.loss.on(&splits);
    let inputs = splits.training.inputs.ncols();
    let mut coding = match &splits.training.targets {
        Targets::Numbers(numbers) => Coding::plain(inputs, numbers.ncols()),
        Targets::Classes { count, .. } => Coding {
            output: Output::Classes(Classes {
                name: "class".into(),
                labels: (0..*count).map(|class| class.to_string()).collect(),
                softmax: loss == Loss::CrossEntropy,
            }),
            ..Coding::plain(inputs, *count)
        },
    };
    if settings.standardise {
        standardise(&mut splits, &mut coding)?;
    }
    Ok((Dataset::new(&splits, loss)?, coding, loss))
}

/// The rows pass through the model's own coding, so that the saved model scores the same bits.
fn standardise(splits: &mut Splits, coding: &mut Coding) -> Result<(), Error> {
    for (input, column) in coding.inputs.iter_mut().zip(splits.training.inputs.columns()) {
        let Scale { shift, factor } = Scale::of(column);
        let scale = if factor > 0.0 { 1.0 / factor } else { 1.0 };
        *input = Input::number(&input.name, as_written(shift), as_written(scale));
    }
    let mut features = Vec::new();
    for part in [&mut splits.training, &mut splits.validation, &mut splits.test] {
        for mut row in part.inputs.rows_mut() {
            features.clear();
            coding
                .encode(&row.iter().copied().map(as_written).collect::<Vec<_>>(), &mut features)?;
            row.iter_mut().zip(&features).for_each(|(value, feature)| *value = *feature);
        }
    }
    Ok(())
}

/// The `f64` that a prediction reads from the same text: 0.1, where widening gives 0.10000000149.
fn as_written(value: f32) -> f64 {
    if value.fract() == 0.0 { value.into() } else { value.to_string().parse().unwrap_or(f64::NAN) }
}
