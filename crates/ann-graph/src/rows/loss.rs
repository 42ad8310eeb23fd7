//! The losses on a block of rows, with their first and second derivatives by the outputs.

use serde::{Deserialize, Serialize};

use super::Block;
use crate::maths::{self, Exp};

/// How a network's outputs are compared with the targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// The mean over rows and outputs. Classes are one-hot targets.
    SquaredError,
    /// Of the outputs' softmax, in nats a row. For classes only.
    CrossEntropy,
    /// The Poisson deviance of targets from 0 up, whose logarithms the outputs are.
    Poisson,
    /// The pinball loss, which is lowest at the quantile of this many ten-thousandths.
    Quantile(u16),
}

impl Loss {
    /// The share of targets that a quantile has below it.
    pub fn quantile(self) -> Option<f64> {
        if let Self::Quantile(level) = self { Some(f64::from(level) / 1e4) } else { None }
    }

    /// For a quantile, the scale of the asymmetric Laplace distribution that has this mean loss. The
    /// loss times half of that, with its gradient times all of it, can be trained as a squared error.
    pub fn laplace_scale(self, mean_loss: f64) -> Option<f64> {
        self.quantile().map(|level| mean_loss / (level * (1.0 - level)))
    }

    /// About how dense Gaussian errors are at a quantile, over what that distribution takes them to be.
    pub(super) fn density(self) -> f32 {
        self.quantile()
            .map_or(1.0, |level| maths::exp(0.6 * maths::ln((level * (1.0 - level)) as f32)) / 0.68)
    }

    /// Each row's loss, of which squared error and deviance are halved. The outputs become what gives
    /// it the slope `output − target`, such as probabilities.
    #[inline(always)]
    pub(super) fn of_rows(self, outputs: &mut [Block], targets: &[Block]) -> Block {
        match self {
            Self::SquaredError => squared_errors(outputs, targets),
            Self::CrossEntropy => match outputs {
                [first, second] => binary_cross_entropies([first, second], targets),
                _ => cross_entropies(outputs, targets),
            },
            Self::Poisson => deviances(outputs, targets),
            Self::Quantile(level) => pinballs(f32::from(level) / 1e4, outputs, targets),
        }
    }

    /// The second derivative by an output, as [`of_rows`](Self::of_rows) has left it. The pinball loss
    /// has none, so it gets what it has on average.
    #[inline(always)]
    pub(super) fn curvatures(self, output: &Block) -> Block {
        let mut block = *output;
        match self {
            Self::SquaredError | Self::Quantile(_) => block.0.fill(self.density()),
            Self::CrossEntropy => block.map(|p| p * (1.0 - p)),
            Self::Poisson => {}
        }
        block
    }

    /// How many directions make up the loss's Hessian by the outputs exactly.
    pub(super) fn rank(self, outputs: usize) -> usize {
        match (self, outputs) {
            (Self::CrossEntropy, 2) => 1,
            _ => outputs,
        }
    }

    /// Writes one of `count` directions `v`, whose products `v·vᵀ` sum to that Hessian: exactly if
    /// there are [`rank`](Self::rank) of them, and otherwise on average over the rows. Outputs then
    /// share a direction, with signs that are random but fixed by `band`.
    #[inline(always)]
    pub(super) fn direction(
        self,
        outputs: &[Block],
        (index, count): (usize, usize),
        band: usize,
        into: &mut [Block],
    ) {
        match (self, outputs) {
            (Self::SquaredError, _) => share((index, count), band, into),
            (Self::Poisson | Self::Quantile(_), _) => {
                share((index, count), band, into);
                for (block, output) in into.iter_mut().zip(outputs) {
                    block.zip(&self.curvatures(output), |sign, it| sign * it.sqrt());
                }
            }
            (Self::CrossEntropy, [p, q]) => {
                into[1].zip2(p, q, |_, p, q| (p * q).sqrt());
                into[0] = into[1];
                into[0].map(|value| -value);
            }
            (Self::CrossEntropy, _) => {
                // diag(p) − p·pᵀ is B·Bᵀ for B = diag(√p) − p·√pᵀ.
                share((index, count), band, into);
                let mut total = Block::ZERO;
                for (block, p) in into.iter_mut().zip(outputs).skip(index).step_by(count) {
                    block.zip(p, |sign, p| sign * p.sqrt());
                    total.zip(block, |total, value| total + value);
                }
                for (block, p) in into.iter_mut().zip(outputs) {
                    block.zip2(p, &total, |value, p, total| value - p * total);
                }
            }
        }
    }
}

#[inline(always)]
fn squared_errors(outputs: &[Block], targets: &[Block]) -> Block {
    let mut losses = Block::ZERO;
    for (output, target) in outputs.iter().zip(targets) {
        losses.zip2(output, target, |loss, y, t| loss + 0.5 * (y - t) * (y - t));
    }
    losses
}

#[inline(always)]
fn deviances(outputs: &mut [Block], targets: &[Block]) -> Block {
    let mut losses = Block::ZERO;
    for (output, target) in outputs.iter_mut().zip(targets) {
        output.map(|log| maths::clamp(log, 25.0));
        losses.zip2(output, target, |loss, log, t| loss + t * (maths::ln(t.max(1e-30)) - log));
        output.map_exp(1.0, Exp::value);
        losses.zip2(output, target, |loss, mean, t| loss + (mean - t));
    }
    losses
}

#[inline(always)]
fn pinballs(level: f32, outputs: &mut [Block], targets: &[Block]) -> Block {
    let slope = |y: f32, t: f32| f32::from(y > t) - level;
    let mut losses = Block::ZERO;
    for (output, target) in outputs.iter_mut().zip(targets) {
        losses.zip2(output, target, |loss, y, t| loss + slope(y, t) * (y - t));
        output.zip(target, |y, t| t + slope(y, t));
    }
    losses
}

#[inline(always)]
fn cross_entropies(outputs: &mut [Block], targets: &[Block]) -> Block {
    let (mut top, mut total, mut losses) = (outputs[0], Block::ZERO, Block::ZERO);
    for output in &outputs[1..] {
        top.zip(output, |top, value| if value > top { value } else { top });
    }
    for (output, target) in outputs.iter_mut().zip(targets) {
        output.zip(&top, |value, top| value - top);
        losses.zip2(target, output, |loss, target, below_top| loss - target * below_top);
        // Far below this, products of probabilities would be subnormal, and very slow.
        output.map(|below_top| maths::clamp(below_top, 25.0));
        output.map_exp(1.0, Exp::value);
        total.zip(output, |total, odds| total + odds);
    }
    losses.zip(&total, |loss, total| loss + maths::ln(total));
    total.map(f32::recip);
    for output in outputs {
        output.zip(&total, |odds, inverse| odds * inverse);
    }
    losses
}

/// The same with one exponential.
#[inline(always)]
fn binary_cross_entropies([first, second]: [&mut Block; 2], targets: &[Block]) -> Block {
    let (mut odds, mut losses) = (Block::ZERO, Block::ZERO);
    second.zip(first, |second, first| second - first);
    odds.zip(second, |_, logit| maths::exp(-maths::clamp(logit.abs(), 25.0)));
    losses.zip2(second, &targets[1], |_, logit, t| (f32::from(logit > 0.0) - t) * logit);
    losses.zip(&odds, |loss, odds| loss + maths::ln(1.0 + odds));
    for row in 0..odds.0.len() {
        let likelier = (1.0 + odds.0[row]).recip();
        let other = odds.0[row] * likelier;
        (first.0[row], second.0[row]) =
            if second.0[row] > 0.0 { (other, likelier) } else { (likelier, other) };
    }
    losses
}

/// Random signs for the outputs that share a direction, and 0 for the others.
#[inline(always)]
fn share((index, count): (usize, usize), band: usize, into: &mut [Block]) {
    for (output, block) in into.iter_mut().enumerate() {
        *block = if output % count == index { signs(band, output) } else { Block::ZERO };
    }
}

/// ±1 for each row, from the top bit of a hash.
#[inline(always)]
fn signs(band: usize, output: usize) -> Block {
    let base = (band as u32).wrapping_mul(0x9e37_79b9) ^ (output as u32).wrapping_mul(0x85eb_ca6b);
    Block(std::array::from_fn(|row| {
        let hash = base.wrapping_add(row as u32).wrapping_mul(0x7feb_352d);
        let hash = (hash ^ (hash >> 15)).wrapping_mul(0x846c_a68b);
        f32::from_bits(1.0_f32.to_bits() | (hash & 1 << 31))
    }))
}
