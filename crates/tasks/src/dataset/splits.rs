//! Examples as plain matrices, before they are laid out for evaluation.

use ann_graph::Scaling;
use ndarray::{Array2, ArrayView1};

use crate::Loss;

/// What a network should give for each row.
#[derive(Clone, Debug, PartialEq)]
pub enum Targets {
    /// One class a row. The network has an output for each class, and the largest wins.
    Classes {
        /// Each row's class, below `count`.
        labels: Vec<usize>,
        /// The number of classes.
        count: usize,
    },
    /// A column for each output.
    Numbers(Array2<f32>),
}

/// Rows of inputs with their targets.
#[derive(Clone, Debug, PartialEq)]
pub struct Examples {
    /// One row an example.
    pub inputs: Array2<f32>,
    /// One target an example.
    pub targets: Targets,
}

/// A data set in three parts. The validation and test parts may have no rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Splits {
    /// The rows that fitness is measured on.
    pub training: Examples,
    /// The rows that may choose the winner.
    pub validation: Examples,
    /// The rows that steer nothing.
    pub test: Examples,
}

impl Splits {
    /// Cross-entropy for classes, and squared error for numbers.
    pub fn suitable_loss(&self) -> Loss {
        match self.training.targets {
            Targets::Classes { .. } => Loss::CrossEntropy,
            Targets::Numbers(_) => Loss::SquaredError,
        }
    }

    /// Scales the inputs of all three parts by what the training rows show, and returns how.
    pub fn standardise(&mut self) -> Vec<Scaling> {
        let of = |column: ArrayView1<f32>| Scaling::of_input(&column.mapv(as_written).to_vec());
        let scalings: Vec<Scaling> = self.training.inputs.columns().into_iter().map(of).collect();
        self.scale(&scalings);
        scalings
    }

    /// Applies a scaling to each input of all three parts.
    pub fn scale(&mut self, scalings: &[Scaling]) {
        for part in [&mut self.training, &mut self.validation, &mut self.test] {
            for (mut column, scaling) in part.inputs.columns_mut().into_iter().zip(scalings) {
                if *scaling != Scaling::NONE {
                    column.mapv_inplace(|value| scaling.apply(as_written(value)));
                }
            }
        }
    }
}

/// The `f64` that a prediction reads from the same text, so that a saved model scores the same
/// bits: 0.1, where widening gives 0.10000000149.
fn as_written(value: f32) -> f64 {
    if value.fract() == 0.0 { value.into() } else { value.to_string().parse().unwrap_or(f64::NAN) }
}
