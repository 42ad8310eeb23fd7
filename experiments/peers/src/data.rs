//! The Proben1 problems, and their training rows in the form that the peers take.

use std::path::Path;

use anyhow::{Context, Result};
use ndarray::Array2;
use tasks::{Splits, Targets};

/// Few rows and few inputs, few rows and many inputs, and many rows.
pub const PROBLEMS: [&str; 3] = ["cancer1", "card1", "thyroid1"];

pub fn load(name: &str) -> Result<Splits> {
    let folder = Path::new("datasets").join(name.trim_end_matches(char::is_numeric));
    tasks::proben1::read(&folder.join(format!("{name}.dt")))
        .with_context(|| format!("cannot read {name}, which `cargo xtask fetch-data` downloads"))
}

/// Training rows, each contiguous in memory, with classes as one-hot targets.
pub struct Training {
    pub inputs: Array2<f64>,
    pub targets: Array2<f64>,
}

impl Training {
    pub fn of(splits: &Splits) -> Self {
        let targets = match &splits.training.targets {
            Targets::Numbers(numbers) => numbers.mapv(f64::from),
            Targets::Classes { labels, count } => {
                Array2::from_shape_fn((labels.len(), *count), |(row, class)| {
                    f64::from(labels[row] == class)
                })
            }
        };
        Self { inputs: splits.training.inputs.mapv(f64::from), targets }
    }

    /// The mean over rows and outputs, as in [`tasks::Loss::SquaredError`].
    pub fn squared_error(&self, mut network: impl FnMut(&[f64], &mut [f64])) -> f64 {
        let mut outputs = vec![0.0; self.targets.ncols()];
        let mut total = 0.0;
        for (inputs, targets) in rows(&self.inputs).zip(rows(&self.targets)) {
            network(inputs, &mut outputs);
            total += outputs.iter().zip(targets).map(|(y, t)| (y - t) * (y - t)).sum::<f64>();
        }
        total / self.targets.len() as f64
    }
}

pub fn rows(matrix: &Array2<f64>) -> impl Iterator<Item = &[f64]> {
    matrix.as_slice().expect("matrices are stored row by row").chunks_exact(matrix.ncols())
}
