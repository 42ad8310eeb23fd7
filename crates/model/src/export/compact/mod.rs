//! A model as a few small tables and one loop, in single precision or in fixed point.
//!
//! [`ports`] says what a caller passes. [`fold`] turns the model's program into a [`circuit`] of plain
//! nodes, and [`quantise`] turns that into the [`Tables`] that a [`kernel`] runs. The Rust export
//! embeds the very kernel that runs here, and the C export has a twin of it.

mod circuit;
mod fold;
mod kernel;
mod ports;
mod quantise;
pub(super) mod source;
mod tables;
mod transfer;

pub use self::ports::{Part, Port, Unit};
pub(super) use self::{ports::inputs as input_ports, tables::Tables};
use crate::{Error, Model, Precision, Prediction, program::Program};

/// A model in `f32` or `i16`. It gives the same bits here as its C and Rust exports do.
#[derive(Clone, Debug)]
pub struct Compact<'a> {
    model: &'a Model,
    tables: Tables,
    /// All that the kernel computes, which for a model that steps is also its memory.
    state: kernel::State,
    values: Vec<f64>,
}

impl Model {
    /// The model in a small precision. `f64` is none of them.
    pub fn compact(&self, precision: Precision) -> Result<Compact<'_>, Error> {
        if precision == Precision::F64 {
            return Err(Error::Precision("a compact model", "f32 or i16"));
        }
        let tables = tables(self, &Program::of(self), precision)?;
        Ok(Compact { model: self, state: kernel::State::new(&tables), tables, values: Vec::new() })
    }

    /// The model that takes this for the range of every input that it reads and knows none for.
    pub fn with_other_ranges(self, range: [f64; 2]) -> Result<Self, Error> {
        let names = Vec::from_iter(ports::unranged(&self).map(String::from));
        names.iter().try_fold(self, |model, name| model.with_range(name, range))
    }
}

pub(super) fn tables(
    model: &Model,
    program: &Program,
    precision: Precision,
) -> Result<Tables, Error> {
    if let Some(name) = ports::unranged(model).next().filter(|_| precision == Precision::I16) {
        return Err(Error::NoRange(name.into()));
    }
    let inputs = ports::inputs(model, precision);
    let sentinels = Vec::from_iter(inputs.iter().enumerate().flat_map(|(at, port)| {
        let all = model.sentinels(port.input).into_iter();
        all.filter_map(move |it| Some((at, port.sentinel(it, precision)?)))
    }));
    let circuit =
        fold::circuit(program, &inputs, precision).ok_or(Error::Precision("this model", "f64"))?;
    Ok(Tables { sentinels, ..quantise::tables(&circuit, inputs, precision)? })
}

impl Compact<'_> {
    /// What the export takes, in order.
    pub fn inputs(&self) -> &[Port] {
        &self.tables.inputs
    }

    /// The unit of each value that it gives.
    pub fn outputs(&self) -> &[Unit] {
        &self.tables.outputs
    }

    /// What the export is to be given for a row of the whole model.
    pub fn encode(&self, row: &[f64]) -> Result<Vec<f64>, Error> {
        Error::count("values in a row", self.model.coding().inputs.len(), row.len())?;
        let encode = |port: &Port| {
            let (value, precision) = (row[port.input], self.tables.precision);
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
        (class, self.values) = self.state.run(&self.tables, &inputs, self.model.mode());
        self.values
            .iter_mut()
            .zip(&self.tables.outputs)
            .for_each(|(it, unit)| *it = unit.value(*it));
        Ok(Prediction { class, values: &self.values })
    }

    /// Empties the memory of a model that steps.
    pub fn reset(&mut self) {
        self.state = kernel::State::new(&self.tables);
    }
}
