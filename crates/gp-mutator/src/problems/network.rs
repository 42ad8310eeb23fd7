//! The paper's networks. Scoring them is most of the test bed's work.

use ann_graph::maths::clamp;
use fearless_simd::{Level, dispatch};

use crate::{LANES, Lanes, Problem};

const HIDDEN: usize = 3;

/// The logistic function within 3e-5, as a minimax ratio of polynomials. That error is far below
/// any that these networks reach, and the chain of dependent steps is half that of `exp`.
#[inline(always)]
fn sigmoid(x: f32) -> f32 {
    let x = clamp(x, 10.0);
    let q = x * x;
    let numerator = (0.012_954_498 * x) * (24_425.477 + q * (621.274_05 + q));
    0.5 + numerator / (1_265.919_6 + q * (137.511_61 + q))
}

/// The mean squared error, on a sequence of examples, of a network with one input, three sigmoid
/// hidden nodes and a linear output. The hidden nodes also see the last `DELAYS` outputs.
///
/// The first weight is the output's bias. Then each hidden node has its weight to the output, its
/// bias, its weight from the input, and one for each delay, the shortest first.
#[derive(Clone, Debug)]
pub struct NetworkFit<const DELAYS: usize> {
    examples: Vec<(f32, f32)>,
}

impl<const DELAYS: usize> NetworkFit<DELAYS> {
    const NODE_WEIGHTS: usize = 3 + DELAYS;

    /// Each example is an input and the output wanted for it.
    pub fn new(examples: impl IntoIterator<Item = (f32, f32)>) -> Self {
        Self { examples: examples.into_iter().collect() }
    }

    #[inline(always)]
    fn mean_squared_errors(&self, weights: &[Lanes]) -> Lanes {
        let weights = &weights[..self.weights()];
        let (mut past, mut errors) = ([Lanes::ZERO; DELAYS], Lanes::ZERO);
        for &(input, target) in &self.examples {
            for lane in 0..LANES {
                let mut output = weights[0][lane];
                for node in weights[1..].chunks_exact(Self::NODE_WEIGHTS) {
                    let mut sum = node[1][lane] + node[2][lane] * input;
                    for delay in 0..DELAYS {
                        sum += node[3 + delay][lane] * past[delay][lane];
                    }
                    output += node[0][lane] * sigmoid(sum);
                }
                errors[lane] += (output - target) * (output - target);
                for delayed in &mut past {
                    std::mem::swap(&mut delayed[lane], &mut output);
                }
            }
        }
        errors.update(|_, sum| sum / self.examples.len() as f32);
        errors
    }
}

impl<const DELAYS: usize> Problem for NetworkFit<DELAYS> {
    fn weights(&self) -> usize {
        1 + HIDDEN * Self::NODE_WEIGHTS
    }

    fn errors(&self, weights: &[Lanes]) -> Lanes {
        dispatch!(Level::new(), _ => self.mean_squared_errors(weights))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_sigmoid_is_within_its_stated_error() {
        for x in (-30_000..=30_000).map(|i| i as f32 / 1000.0) {
            assert!((super::sigmoid(x) - 1.0 / (1.0 + libm::expf(-x))).abs() < 3e-5, "{x}");
        }
    }
}
