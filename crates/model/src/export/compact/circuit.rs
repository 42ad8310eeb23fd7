//! A model as plain nodes, each a weighted sum and a function of it: the tables that a kernel runs.

use std::ops::Range;

use super::{
    ports::{Port, Unit},
    short::Short,
    transfer::Transfer,
};
use crate::{Precision, export::affine::Affine, program::Decision};

/// Values are numbered: the inputs, then what is derived from them, then the nodes, then the
/// memory. Its numbers are real until it is quantised.
#[derive(Clone, Debug, Default)]
pub(in crate::export) struct Circuit {
    pub(super) precision: Precision,
    pub(super) inputs: Vec<Port>,
    /// The numbers that count as missing too, each after the index of its input.
    pub(super) sentinels: Vec<(usize, f64)>,
    /// The flags come first.
    pub(super) derived: Vec<Derived>,
    /// Those of all look-up tables, within ±1.
    pub(super) entries: Vec<f64>,
    /// Whether each weight and entry is stored in a byte.
    pub(super) short_weights: bool,
    pub(super) nodes: Vec<Node>,
    /// The nodes that give the outputs, which are linear, each with its known range.
    pub(super) finals: Vec<Option<[f64; 2]>>,
    /// How many nodes follow those. Each is a state, within ±1, that is moved on in its place.
    pub(super) states: usize,
    /// Whether a missing input holds its last value.
    pub(super) holds: bool,
    /// For a classifier of signals, the most steps that a state has to remember.
    pub(super) window: Option<usize>,
    /// Whether it leaves out its softmax, which at every sample would cost more than the filters do.
    pub(in crate::export) gives_scores: bool,
    /// The memory begins with each target's measured error, in its own units and within this size.
    pub(super) errors: Vec<f64>,
    /// In `f32`, the numbers that count as no measurement, each after the index of its target.
    pub(super) unmeasured: Vec<(usize, f64)>,
    /// Then come the cells of each delay: its node, and how many they are.
    pub(super) delays: Vec<(usize, usize)>,
    pub(super) outputs: Vec<Outcome>,
    pub(in crate::export) units: Vec<Unit>,
    /// A softmax takes logarithms to base 2. Two classes need none, since a node gives their odds.
    pub(super) decision: Option<Decision>,
    /// In fixed point, those logarithms have this many bits fewer than 15 after the point.
    pub(super) softmax_shift: u8,
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub(super) transfer: Transfer,
    pub(super) sum: Affine<usize>,
    /// The first node of the cycle that it is in, and how often that is swept.
    pub(super) cycle: Option<(usize, usize)>,
    /// The bits that are dropped from a fixed-point sum.
    pub(super) shift: u8,
    /// What else its transfer function needs to know of the fixed point.
    pub(super) bits: u8,
}

/// A value that a helper makes of one input. It is 0 for a missing input, unless it asks for one.
#[derive(Clone, Copy, Debug)]
pub(super) enum Derived {
    /// Whether the input is from the first number up to, and not including, the second. Equal
    /// numbers ask whether it is missing.
    Flag(usize, [usize; 2]),
    /// The entry whose index it is, in a table of the circuit's that has this first entry and length.
    Entry(usize, [usize; 2]),
    /// Whether the input plus the first number is a multiple of the second.
    Multiple(usize, [u16; 2]),
    /// The sine of as many turns as the input times the first number, plus the second.
    Wave(usize, [f64; 2]),
}

/// One output, by the places among the last nodes of those that it is made from.
#[derive(Clone, Copy, Debug)]
pub(super) enum Outcome {
    /// A value, within any limits.
    Value { at: usize, limits: Option<[f64; 2]> },
    /// `first` plus the index of the largest of some values.
    Largest { at: usize, count: usize, first: i32 },
    /// Whether a value is above 0.
    Switch { at: usize },
}

impl Circuit {
    /// How many values the kernel holds. In fixed point the last are what each integrator carries, and
    /// then whether inputs have been held yet.
    pub(in crate::export) fn len(&self) -> usize {
        let carries = self.nodes.iter().filter(|it| it.transfer.carries()).count();
        let flag = self.precision == Precision::I16 && (self.holds || carries > 0);
        let class = self.decision.is_some_and(|it| it.hysteresis.is_some());
        self.last_class() + usize::from(class) + carries + usize::from(flag)
    }

    /// A state would add up what rounding took from a bias, so C then keeps the remainders in a table.
    pub(super) fn has_exact_biases(&self) -> bool {
        self.states > 0
    }

    pub(super) fn short(&self) -> Option<Short> {
        self.short_weights.then(|| Short::beside(bytes_for(self.len()), self.len()))
    }

    /// The cell of a hysteresis, which follows the delays.
    pub(super) fn last_class(&self) -> usize {
        self.first_delay() + self.delays.iter().map(|it| it.1).sum::<usize>()
    }

    /// Whether the outputs are the last nodes as they are, and enough for a loop to take less flash.
    pub(super) fn copies_in_a_loop(&self) -> bool {
        self.outputs.len() > 3
            && self.outputs.iter().all(|it| matches!(it, Outcome::Value { limits: None, .. }))
    }

    pub(super) fn first_error(&self) -> usize {
        self.first_node() + self.nodes.len()
    }

    fn first_delay(&self) -> usize {
        self.first_error() + self.errors.len()
    }

    /// Each delay's newest value, and its cells. The first of those is the one that is read.
    pub(super) fn lines(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        self.delays.iter().scan(self.first_delay(), |first, &(node, steps)| {
            *first += steps;
            Some((self.first_node() + node, *first - steps..*first))
        })
    }

    pub(super) fn first_node(&self) -> usize {
        self.inputs.len() + self.derived.len()
    }

    pub(super) fn first_final(&self) -> usize {
        self.first_error() - self.states - self.finals.len()
    }

    /// Each flag's input and its two numbers.
    pub(super) fn flags(&self) -> Vec<usize> {
        let flag = |it: &Derived| match *it {
            Derived::Flag(input, [start, end]) => Some([input, start, end]),
            _ => None,
        };
        self.derived.iter().map_while(flag).flatten().collect()
    }

    /// The edges' weights, and then the entries.
    pub(super) fn weights(&self) -> impl Iterator<Item = f64> {
        self.edges().map(|it| it.1).chain(self.entries.iter().copied())
    }

    /// For each input, the value that stands for a missing one.
    pub(super) fn fills(&self) -> impl Iterator<Item = f64> {
        self.inputs.iter().map(|port| port.encode(port.fill, self.precision))
    }

    /// Each node's edges in turn: the index of a value, and its weight.
    pub(super) fn edges(&self) -> impl Iterator<Item = (usize, f64)> {
        self.nodes.iter().flat_map(|node| node.sum.terms.iter().copied())
    }

    /// Each run of nodes that are swept together: its first node and edge, its nodes and its sweeps.
    pub(super) fn passes(&self) -> impl Iterator<Item = [usize; 4]> {
        let swept = |node: &Node| node.cycle.filter(|&(_, sweeps)| sweeps > 1);
        let passes = self.nodes.chunk_by(move |a, b| swept(a) == swept(b));
        passes.scan((0, 0), move |(node, edge), nodes| {
            let pass = [*node, *edge, nodes.len(), swept(&nodes[0]).map_or(1, |it| it.1)];
            *node += nodes.len();
            *edge += nodes.iter().map(|it| it.sum.terms.len()).sum::<usize>();
            Some(pass)
        })
    }
}

/// The bytes of the smallest unsigned integer that holds this number.
pub(super) fn bytes_for(number: usize) -> usize {
    [1, 2].into_iter().find(|bytes| number < 1 << (8 * bytes)).unwrap_or(4)
}
