//! The room that the `i16` export takes on a Cortex-M0, without a compiler.
//!
//! The tables are counted exactly. The code is what `arm-none-eabi-gcc -Os` makes of each part, with a margin.

use serde::Serialize;

use super::{
    circuit::{Circuit, Derived, Outcome, bytes_for},
    transfer::Transfer,
};
use crate::{Error, Model, Precision, program::Program};

/// An upper bound on what a model's `i16` export takes on a Cortex-M0, in bytes, with all that it calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Footprint {
    /// Its code and its tables.
    pub flash: usize,
    /// Its state and its stack.
    pub ram: usize,
}

impl Model {
    /// The flash and RAM of its `i16` export on a Cortex-M0.
    ///
    /// An edge counts even if its weight is 0, so that training does not add to it.
    pub fn footprint(&self) -> Result<Footprint, Error> {
        Ok(Footprint::of(&self.unpruned()?))
    }

    /// The same with short weights if they save flash, and are off by no more than this share.
    pub fn footprint_within(&self, tolerance: f64) -> Result<Footprint, Error> {
        let mut circuit = Circuit { short_weights: false, ..self.unpruned()? };
        let wide = Footprint::of(&circuit);
        circuit.short_weights = true;
        let is_close = circuit.short().is_some_and(|it| it.error() <= tolerance);
        Ok(Some(Footprint::of(&circuit))
            .filter(|it| is_close && it.flash < wide.flash)
            .unwrap_or(wide))
    }

    fn unpruned(&self) -> Result<Circuit, Error> {
        let mut network = self.network().clone();
        for (at, _) in self.network().edges().iter().enumerate().filter(|it| it.1.weight == 0.0) {
            network.set_weight(at, 1e-9);
        }
        let model = Self::new(&network, self.coding().clone(), self.mode())?
            .with_short_weights(self.has_short_weights());
        model.folded(&Program::of(&model), Precision::I16)
    }
}

impl Footprint {
    fn of(circuit: &Circuit) -> Self {
        let (index, flags) = (bytes_for(circuit.len()), circuit.flags());
        let tables = 2 * circuit.inputs.len()
            + flags.len() * bytes_for(flags.iter().copied().max().unwrap_or(0))
            + (4 + index + 2 * usize::from(circuit.has_exact_biases())) * circuit.nodes.len()
            + index * circuit.edges().count()
            + (2 - usize::from(circuit.short_weights)) * circuit.weights().count();
        let copy = if circuit.sentinels.is_empty() { 0 } else { circuit.inputs.len() };
        let is_one_frame = circuit.derived.is_empty() && circuit.passes().count() == 1;
        let stack = if is_one_frame { 104 } else { 160 } + 24 * circuit.errors.len().min(1);
        let ram = 2 * (circuit.len() + copy) + stack;
        Self { flash: tables + kernel(circuit) + statements(circuit), ram }
    }
}

/// The loop over the nodes, and the helpers that their functions call.
fn kernel(circuit: &Circuit) -> usize {
    use Transfer::*;
    // Each part, with the functions that need it.
    const PARTS: [(&[Transfer], usize); 12] = [
        (&[Add], 36),
        (&[SlowAdd], 40),
        (&[Carry], 32),
        (&[Relu], 8),
        (&[Square], 40),
        (&[Decay], 12),
        (&[Log, Warp], 60),
        (&[Log], 36),
        (&[Warp], 52),
        (&[Sigmoid, Tanh, Silu], 180),
        (&[Tanh], 16),
        (&[Silu], 36),
    ];
    let has = |any: &[Transfer]| circuit.nodes.iter().any(|it| any.contains(&it.transfer));
    let softmax = circuit.decision.is_some_and(|it| it.softmax);
    176 + PARTS.iter().filter(|it| has(it.0)).map(|it| it.1).sum::<usize>()
        + 16 * usize::from(circuit.short_weights)
        + 24 * usize::from(circuit.inputs.len() > 1)
        + 40 * usize::from(circuit.holds)
        + 56 * usize::from(softmax || has(&[Decay]))
        + 52 * usize::from(softmax)
}

/// All that the function does before and after that loop. The first statement of a kind brings its helper.
fn statements(circuit: &Circuit) -> usize {
    let each = |count: usize, [helper, call]: [usize; 2]| helper * count.min(1) + call * count;
    // A place past the reach of an instruction takes another.
    let far = 2 * usize::from(circuit.len() > 32) + 4 * usize::from(circuit.len() > 127);
    let derived = |is: fn(&Derived) -> bool| circuit.derived.iter().filter(|it| is(it)).count();
    let inputs = each(circuit.sentinels.len(), [40, 44])
        + each(derived(|it| matches!(it, Derived::Flag(..))), [68 + far, 0])
        + each(derived(|it| matches!(it, Derived::Entry(..))), [28, 24 + far])
        + each(derived(|it| matches!(it, Derived::Wave(..))), [120, 24 + far])
        + each(derived(|it| matches!(it, Derived::Multiple(..))), [52, 16 + far]);

    let swept = circuit.passes().filter(|it| it[3] > 1).map(|it| 8 + 4 * it[2]);
    let memory = each(circuit.passes().count() - 1, [24, 20])
        + swept.sum::<usize>()
        + each(circuit.delays.len(), [8, 16 + far])
        + each(circuit.errors.len(), [44, 52 + far]);

    let outcome = |it: &Outcome| match it {
        Outcome::Value { limits: None, .. } => 0,
        Outcome::Value { .. } => 36,
        Outcome::Largest { .. } => 44,
        Outcome::Switch { .. } => 12,
    };
    let (worked, count) =
        (circuit.outputs.iter().map(outcome).sum::<usize>(), circuit.outputs.len());
    let decision = circuit.decision.map_or(0, |it| {
        36 + 56 * usize::from(it.softmax) + 24 * usize::from(it.hysteresis.is_some())
    });
    inputs
        + memory
        + worked
        + (8 + far) * if circuit.copies_in_a_loop() { 3 } else { count }
        + decision
}
