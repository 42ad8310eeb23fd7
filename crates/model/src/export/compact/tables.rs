//! The numbers that a kernel runs on.

use super::{
    circuit::{Choice, Derived, Outcome},
    ports::{LARGEST, Port, Unit},
    transfer::Transfer,
};
use crate::Precision;

/// What an export holds. Every number in it is exact in the precision's own type.
#[derive(Clone, Debug)]
pub(in crate::export) struct Tables {
    pub(super) precision: Precision,
    pub(super) inputs: Vec<Port>,
    pub(in crate::export) outputs: Vec<Unit>,
    /// For each input, the value that stands for a missing one.
    pub(super) fills: Vec<f64>,
    /// The numbers that count as missing too, each after the index of its input.
    pub(super) sentinels: Vec<(usize, f64)>,
    /// The values that follow the inputs'. The nodes' follow these.
    pub(super) derived: Vec<Derived>,
    pub(super) nodes: Vec<Node>,
    /// Each node's edges in turn: the index of a value, and its weight.
    pub(super) edges: Vec<(usize, f64)>,
    /// How many nodes each pass takes, and how often it is repeated.
    pub(super) passes: Vec<(usize, usize)>,
    pub(super) results: Vec<Outcome>,
    pub(super) choice: Option<Choice>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub(super) kind: Transfer,
    pub(super) edges: usize,
    pub(super) bias: f64,
    /// The bits that are dropped from a fixed-point sum.
    pub(super) shift: u8,
    /// What else its transfer function needs to know of the fixed point.
    pub(super) bits: u8,
}

impl Tables {
    /// How many values the kernel holds.
    pub(in crate::export) fn len(&self) -> usize {
        self.first_node() + self.nodes.len()
    }

    /// Both limits of an output, of which one may be open.
    pub(super) fn limits(&self, [low, high]: [Option<f64>; 2]) -> [f64; 2] {
        let far = if self.precision == Precision::I16 { LARGEST } else { 1e38 };
        let low = low.map_or(-far, |it| it.clamp(-far, far));
        [low, high.map_or(far, |it| it.clamp(low, far))]
    }

    pub(super) fn first_node(&self) -> usize {
        self.inputs.len() + self.derived.len()
    }

    /// Each pass's first node and first edge, its nodes, and its repeats.
    pub(super) fn passes(&self) -> impl Iterator<Item = [usize; 4]> {
        self.passes.iter().scan((0, 0), |(node, edge), &(count, repeats)| {
            let pass = [*node, *edge, count, repeats];
            *edge += self.nodes[*node..][..count].iter().map(|it| it.edges).sum::<usize>();
            *node += count;
            Some(pass)
        })
    }
}
