//! A model as a few small tables and one loop, in single precision or in whole numbers.
//!
//! [`ports`] says what a caller passes. [`lower`] turns the network and all of its coding into a
//! [`circuit`] of plain nodes, and [`quantise`] turns that into the [`Program`] that a [`kernel`]
//! runs. The Rust export embeds the very kernel that runs here, and the C export has a twin of it.

mod circuit;
mod kernel;
mod lower;
mod ports;
mod quantise;
pub(super) mod source;

use self::circuit::{Choice, Derived, Kind, Outcome};
pub(super) use self::ports::inputs as input_ports;
pub use self::ports::{Part, Port, Unit};
use crate::{Error, Model, Precision, Prediction};

/// A model in `f32` or `i16`. It gives the same bits here as its C and Rust exports do.
#[derive(Clone, Debug)]
pub struct Compact<'a> {
    model: &'a Model,
    program: Program,
    /// All that the kernel computes, which for a model that steps is also its memory.
    state: kernel::State,
    values: Vec<f64>,
}

/// What an export holds. Every number in it is exact in the precision's own type.
#[derive(Clone, Debug)]
pub(super) struct Program {
    precision: Precision,
    pub(super) inputs: Vec<Port>,
    pub(super) outputs: Vec<Unit>,
    /// For each input, the value that stands for a missing one.
    fills: Vec<f64>,
    /// The numbers that count as missing too, each after the index of its input.
    sentinels: Vec<(usize, f64)>,
    /// The values that follow the inputs'. The nodes' follow these.
    derived: Vec<Derived>,
    nodes: Vec<Node>,
    /// Each node's edges in turn: the index of a value, and its weight.
    edges: Vec<(usize, f64)>,
    /// How many nodes each pass takes, and how often it is repeated.
    passes: Vec<(usize, usize)>,
    results: Vec<Outcome>,
    choice: Option<Choice>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    kind: Kind,
    edges: usize,
    bias: f64,
    /// The bits that are dropped from a whole sum.
    shift: u8,
    /// Those that a SiLU drops for its factor, or those that a logarithm's sum has after the point.
    bits: u8,
}

impl Program {
    /// How many values the kernel holds.
    pub(super) fn len(&self) -> usize {
        self.first_node() + self.nodes.len()
    }

    /// Both limits of an output, of which one may be open.
    fn limits(&self, [low, high]: [Option<f64>; 2]) -> [f64; 2] {
        let far = if self.precision == Precision::I16 { ports::LARGEST } else { 1e38 };
        let low = low.map_or(-far, |it| it.clamp(-far, far));
        [low, high.map_or(far, |it| it.clamp(low, far))]
    }

    fn first_node(&self) -> usize {
        self.inputs.len() + self.derived.len()
    }

    /// Each pass's first node and first edge, its nodes, and its repeats.
    fn passes(&self) -> impl Iterator<Item = [usize; 4]> {
        self.passes.iter().scan((0, 0), |(node, edge), &(count, repeats)| {
            let pass = [*node, *edge, count, repeats];
            *edge += self.nodes[*node..][..count].iter().map(|it| it.edges).sum::<usize>();
            *node += count;
            Some(pass)
        })
    }
}

impl Model {
    /// The model in a small precision. `f64` is none of them.
    pub fn compact(&self, precision: Precision) -> Result<Compact<'_>, Error> {
        let program =
            self.program(precision)?.ok_or(Error::Precision("a compact model", "f32 or i16"))?;
        Ok(Compact {
            model: self,
            state: kernel::State::new(&program),
            program,
            values: Vec::new(),
        })
    }

    /// The model that takes this for the range of every input that it reads and knows none for.
    pub fn with_other_ranges(self, range: [f64; 2]) -> Result<Self, Error> {
        let names = Vec::from_iter(ports::unranged(&self).map(String::from));
        names.iter().try_fold(self, |model, name| model.with_range(name, range))
    }

    pub(super) fn program(&self, precision: Precision) -> Result<Option<Program>, Error> {
        if precision == Precision::F64 {
            return Ok(None);
        }
        if let Some(name) = ports::unranged(self).next().filter(|_| precision == Precision::I16) {
            return Err(Error::NoRange(name.into()));
        }
        let inputs = ports::inputs(self, precision);
        let sentinels = Vec::from_iter(inputs.iter().enumerate().flat_map(|(at, port)| {
            let all = self.sentinels(port.input).into_iter();
            all.filter_map(move |it| Some((at, port.sentinel(it, precision)?)))
        }));
        let circuit = lower::circuit(self, &inputs, precision);
        Ok(Some(Program { sentinels, ..quantise::program(&circuit, inputs, precision)? }))
    }
}

impl Compact<'_> {
    /// What the export takes, in order.
    pub fn inputs(&self) -> &[Port] {
        &self.program.inputs
    }

    /// The unit of each value that it gives.
    pub fn outputs(&self) -> &[Unit] {
        &self.program.outputs
    }

    /// What the export is to be given for a row of the whole model.
    pub fn encode(&self, row: &[f64]) -> Result<Vec<f64>, Error> {
        Error::count("values in a row", self.model.coding().inputs.len(), row.len())?;
        let encode = |port: &Port| {
            let (value, precision) = (row[port.input], self.program.precision);
            let is_lost = self.model.sentinels(port.input).contains(&value)
                && port.sentinel(value, precision).is_none();
            port.encode(if is_lost { f64::NAN } else { value }, precision)
        };
        Ok(self.inputs().iter().map(encode).collect())
    }

    /// As [`Predictor::predict`](crate::Predictor::predict), by way of the export's own numbers.
    pub fn predict(&mut self, row: &[f64]) -> Result<Prediction<'_>, Error> {
        let class;
        let inputs = self.encode(row)?;
        (class, self.values) = self.state.run(&self.program, &inputs, self.model.mode());
        self.values
            .iter_mut()
            .zip(&self.program.outputs)
            .for_each(|(it, unit)| *it = unit.value(*it));
        Ok(Prediction { class, values: &self.values })
    }

    /// Empties the memory of a model that steps.
    pub fn reset(&mut self) {
        self.state = kernel::State::new(&self.program);
    }
}
