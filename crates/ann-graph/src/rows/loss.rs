//! The two losses on a block of rows, with their first and second derivatives by the outputs.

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
}

impl Loss {
    /// Each row's loss: half its squared error, or its cross-entropy. Under cross-entropy the
    /// outputs become probabilities, so that either loss has the slope `output − target`.
    #[inline(always)]
    pub(super) fn of_rows(self, outputs: &mut [Block], targets: &[Block]) -> Block {
        match self {
            Self::SquaredError => squared_errors(outputs, targets),
            Self::CrossEntropy => cross_entropies(outputs, targets),
        }
    }

    /// How many directions make up the loss's Hessian by the outputs exactly.
    pub(super) fn rank(self, outputs: usize) -> usize {
        match (self, outputs) {
            (Self::CrossEntropy, 2) => 1,
            (Self::CrossEntropy | Self::SquaredError, _) => outputs,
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
