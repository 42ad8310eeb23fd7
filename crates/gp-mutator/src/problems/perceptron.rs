//! A linear classifier of many weights, whose error has a floor.

use fearless_simd::{Level, dispatch};

use crate::{Lanes, Problem};

/// The mean squared error of a weighted sum against labels of 0 and 1.
pub(crate) struct Perceptron {
    /// Each is its inputs and its label.
    pub(crate) examples: Vec<(Vec<f32>, f32)>,
}

impl Perceptron {
    #[inline(always)]
    fn mean_squared_errors(&self, weights: &[Lanes]) -> Lanes {
        let mut errors = Lanes::ZERO;
        for (inputs, label) in &self.examples {
            let mut miss = Lanes([-label; crate::LANES]);
            for (input, weights) in inputs.iter().zip(weights) {
                miss.update(|lane, sum| sum + input * weights[lane]);
            }
            errors.update(|lane, sum| sum + miss[lane] * miss[lane] / self.examples.len() as f32);
        }
        errors
    }
}

impl Problem for Perceptron {
    fn weights(&self) -> usize {
        self.examples[0].0.len()
    }

    fn errors(&self, weights: &[Lanes]) -> Lanes {
        dispatch!(Level::new(), _ => self.mean_squared_errors(weights))
    }
}
