//! A model as plain nodes, each a weighted sum and a function of it, in real numbers.

use super::transfer::Transfer;
use crate::export::affine::Affine;

/// Values are numbered: the inputs, then what is derived from them, then the nodes.
#[derive(Default)]
pub(super) struct Circuit {
    pub(super) derived: Vec<Derived>,
    pub(super) nodes: Vec<(Transfer, Affine<usize>)>,
    /// How many nodes each pass takes, and how often it is repeated.
    pub(super) passes: Vec<(usize, usize)>,
    /// The nodes in cycles, by their values' indices. Their sums may never settle.
    pub(super) cyclic: Vec<usize>,
    /// The last nodes, which are linear, each with its known range.
    pub(super) finals: Vec<Option<[f64; 2]>>,
    pub(super) results: Vec<Outcome>,
    pub(super) choice: Option<Choice>,
}

/// A value that a helper makes of one input. It is 0 for a missing input, except the first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Derived {
    Missing(usize),
    /// Whether the input is from the first number up to, and not including, the second.
    Between(usize, [usize; 2]),
    /// Whether the input plus the first number is a multiple of the second.
    Multiple(usize, [u16; 2]),
    /// The sine of as many turns as the input times the first number, plus the second.
    Wave(usize, [f64; 2]),
}

/// One output, by the indices of the values that it is made from.
#[derive(Clone, Copy, Debug)]
pub(super) enum Outcome {
    /// A value, within any limits.
    Value { at: usize, limits: [Option<f64>; 2] },
    /// `first` plus the index of the largest of some values.
    Largest { at: usize, count: usize, first: i32 },
    /// Whether a value is above 0.
    Switch { at: usize },
}

/// How a class is chosen from the outputs.
#[derive(Clone, Copy, Debug)]
pub(super) enum Choice {
    Largest {
        first: i32,
    },
    /// The outputs are logarithms to base 2 and become probabilities. In fixed point, they have
    /// this many bits fewer than 15 after the point.
    Softmax {
        shift: u8,
    },
    Threshold {
        positive: usize,
        least: f64,
    },
}
