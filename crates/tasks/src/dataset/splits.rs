//! Examples as plain matrices, before they are laid out for evaluation.

use ndarray::{Array2, ArrayView1};
use serde::{Deserialize, Serialize};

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

/// The map `(x − shift) · factor` for one input.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    /// Subtracted first.
    pub shift: f32,
    /// Multiplied by second.
    pub factor: f32,
}

impl Scale {
    /// The scale that centres a column. A column of numbers also gets a standard deviation of 1.
    /// One that holds only two values gets them 2 apart instead: dividing a rare flag by its tiny
    /// deviation would let a small weight single out a few rows.
    pub fn of(column: ArrayView1<'_, f32>) -> Self {
        let values = || column.iter().map(|&x| f64::from(x));
        let count = column.len().max(1) as f64;
        let mean = values().sum::<f64>() / count;
        let deviation = (values().map(|x| (x - mean) * (x - mean)).sum::<f64>() / count).sqrt();
        let (low, high) = values().fold((mean, mean), |(low, high), x| (low.min(x), high.max(x)));
        let two_valued = values().all(|x| x == low || x == high);
        let factor = (1.0 / if two_valued { (high - low) / 2.0 } else { deviation }) as f32;
        Self { shift: mean as f32, factor: if factor.is_finite() { factor } else { 0.0 } }
    }
}

impl Splits {
    /// Cross-entropy for classes, and squared error for numbers.
    pub fn suitable_loss(&self) -> Loss {
        match self.training.targets {
            Targets::Classes { .. } => Loss::CrossEntropy,
            Targets::Numbers(_) => Loss::SquaredError,
        }
    }

    /// Scales the inputs of all three parts by what the training rows show, and returns the scales.
    pub fn standardise(&mut self) -> Vec<Scale> {
        let scales: Vec<Scale> =
            self.training.inputs.columns().into_iter().map(Scale::of).collect();
        for part in [&mut self.training, &mut self.validation, &mut self.test] {
            for (mut column, scale) in part.inputs.columns_mut().into_iter().zip(&scales) {
                column.mapv_inplace(|x| (x - scale.shift) * scale.factor);
            }
        }
        scales
    }
}
