//! Running tables here, by the kernels that the Rust export embeds.

use super::{
    circuit::{Choice, Derived, Outcome},
    tables::{self, Tables},
};
use crate::{Mode, Precision};

/// The tables in the kernel's own types, and its values.
#[derive(Clone, Debug)]
pub(super) enum State {
    Single(single::Machine),
    Fixed(fixed::Machine),
}

impl State {
    pub(super) fn new(tables: &Tables) -> Self {
        match tables.precision {
            Precision::I16 => Self::Fixed(fixed::Machine::new(tables)),
            _ => Self::Single(single::Machine::new(tables)),
        }
    }

    /// The index of the class, and the outputs.
    pub(super) fn run(
        &mut self,
        tables: &Tables,
        inputs: &[f64],
        mode: Mode,
    ) -> (Option<usize>, Vec<f64>) {
        match self {
            Self::Single(machine) => machine.run(tables, inputs, mode),
            Self::Fixed(machine) => machine.run(tables, inputs, mode),
        }
    }
}

/// A share of a turn, as the fixed-point kernel takes it.
pub(super) fn turns(share: f64) -> u32 {
    (share.rem_euclid(1.0) * 4_294_967_296.0).round() as u64 as u32
}

/// What [`super::source`] writes out as statements, for either kernel.
macro_rules! machine {
    ($value:ty) => {
        use super::{Choice, Derived, Mode, Outcome, Tables, tables};
        use crate::export::compact::transfer::Transfer as Kind;

        type Index = u32;

        #[derive(Clone, Debug)]
        pub(in crate::export::compact) struct Machine {
            values: Vec<$value>,
            fills: Vec<$value>,
            nodes: Vec<Node>,
            sources: Vec<Index>,
            weights: Vec<$value>,
        }

        impl Machine {
            pub(super) fn new(tables: &Tables) -> Self {
                let (sources, weights) =
                    tables.edges.iter().map(|&(at, it)| (at as Index, it as $value)).unzip();
                let fills = tables.fills.iter().map(|&it| it as $value).collect();
                let nodes = tables.nodes.iter().map(node).collect();
                Self { values: vec![0 as $value; tables.len()], fills, nodes, sources, weights }
            }

            pub(super) fn run(
                &mut self,
                tables: &Tables,
                inputs: &[f64],
                mode: Mode,
            ) -> (Option<usize>, Vec<f64>) {
                let Self { values, fills, nodes, sources, weights } = self;
                let mut inputs = Vec::from_iter(inputs.iter().map(|&it| it as $value));
                for &(at, sentinel) in &tables.sentinels {
                    unmask(&mut inputs[at], sentinel as $value);
                }
                if mode == Mode::Settle {
                    values.fill(0 as $value);
                }
                load(values, &inputs, fills);
                for (value, &derived) in values[inputs.len()..].iter_mut().zip(&tables.derived) {
                    *value = match derived {
                        Derived::Missing(at) => missing(inputs[at]),
                        Derived::Between(at, [start, end]) => {
                            between(inputs[at], start as _, end as _)
                        }
                        Derived::Multiple(at, [shift, by]) => {
                            multiple(inputs[at], shift.into(), by.into())
                        }
                        Derived::Wave(at, [rate, phase]) => {
                            wave(inputs[at], turns(rate), turns(phase))
                        }
                    };
                }
                for [node, edge, count, repeats] in tables.passes() {
                    let (first, own) = (tables.first_node() + node, &nodes[node..][..count]);
                    (0..repeats)
                        .for_each(|_| run(values, first, own, &sources[edge..], &weights[edge..]));
                }
                let output = |outcome: &Outcome| match *outcome {
                    Outcome::Value { at, limits: [None, None] } => values[at],
                    Outcome::Value { at, limits } => {
                        let [low, high] = tables.limits(limits);
                        within(values[at], low as $value, high as $value)
                    }
                    Outcome::Largest { at, count, first } => {
                        (first + largest(&values[at..][..count]) as i32) as $value
                    }
                    Outcome::Switch { at } => <$value>::from(values[at] > 0 as $value),
                };
                let mut outputs = Vec::from_iter(tables.results.iter().map(output));
                let class = tables.choice.map(|choice| match choice {
                    Choice::Largest { .. } => largest(&outputs),
                    Choice::Softmax { shift } => probabilities(&mut outputs, shift),
                    Choice::Threshold { positive, least }
                        if outputs[positive] >= least as $value =>
                    {
                        positive
                    }
                    Choice::Threshold { positive, .. } => 1 - positive,
                });
                (class, outputs.into_iter().map(f64::from).collect())
            }
        }
    };
}

mod single {
    include!("f32.rs.in");
    machine!(f32);

    fn node(&tables::Node { kind, edges, bias, .. }: &tables::Node) -> Node {
        Node { bias: bias as f32, kind, edges: edges as Index }
    }

    fn turns(share: f64) -> f32 {
        share as f32
    }

    fn probabilities(scores: &mut [f32], _: u8) -> usize {
        softmax(scores)
    }
}

mod fixed {
    use self::softmax as probabilities;
    use super::turns;

    include!("i16.rs.in");
    machine!(i16);

    fn node(&tables::Node { kind, edges, bias, shift, bits }: &tables::Node) -> Node {
        Node { bias: bias as i32, kind, edges: edges as Index, shift, bits }
    }
}
