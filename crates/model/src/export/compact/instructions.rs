//! How long the `i16` export takes on a Cortex-M0, without a compiler or an emulator.
//!
//! The counts are those of what `arm-none-eabi-gcc -Os` makes of each part, on values in the training ranges.

use super::{
    circuit::{Circuit, Derived, Node},
    transfer::Transfer::*,
};
use crate::{Error, Model, Precision, program::Program};

impl Model {
    /// About how many instructions one prediction or step of its `i16` export takes on a Cortex-M0.
    pub fn instructions(&self) -> Result<usize, Error> {
        Ok(count(&self.circuit(&Program::of(self), Precision::I16)?))
    }
}

fn count(circuit: &Circuit) -> usize {
    let node = |Node { transfer, sum, .. }: &Node| {
        let function = match transfer {
            Linear | Clamp | Relu | Add => 0,
            Square | Warp => 10,
            Decay => 20,
            Log | Carry | SlowAdd => 36,
            Sigmoid | Tanh | Silu => 58,
        };
        48 + function + sum.terms.len() * if circuit.short_weights { 20 } else { 10 }
    };
    let pass = |[first, _, count, sweeps]: [usize; 4]| {
        sweeps * (24 + circuit.nodes[first..][..count].iter().map(node).sum::<usize>())
    };
    let derived = |it: &Derived| match it {
        Derived::Entry(..) => 10,
        Derived::Flag(..) => 22,
        Derived::Wave(..) | Derived::Multiple(..) => 40,
    };
    let softmax = circuit.decision.is_some_and(|it| it.softmax);
    circuit.inputs.len() * if circuit.holds { 40 } else { 7 }
        + circuit.derived.iter().map(derived).sum::<usize>()
        + circuit.passes().map(pass).sum::<usize>()
        + circuit.delays.iter().map(|it| 10 + 7 * it.1).sum::<usize>()
        + circuit.outputs.len() * if softmax { 120 } else { 2 }
}
