//! A model as a few small tables and one loop, in single precision or in fixed point.
//!
//! [`ports`] says what a caller passes. [`fold`] turns the model's program into a [`circuit`] of plain
//! nodes, [`quantise`] fits its numbers to the precision, and a [`kernel`] runs it. The Rust export
//! embeds the very kernel that runs here, and the C export has a twin of it.

mod circuit;
mod fold;
mod footprint;
mod instructions;
mod kernel;
mod ports;
mod quantise;
mod short;
pub(super) mod source;
mod transfer;

use ann_graph::MAX_STATE;

pub(super) use self::{circuit::Circuit, ports::inputs as input_ports};
pub use self::{
    footprint::Footprint,
    ports::{Part, Port, Unit},
};
use crate::export::single;
use crate::{Error, Mode, Model, Precision, Prediction, program::Program};

/// A model in `f32` or `i16`. It gives the same bits here as its C and Rust exports do.
#[derive(Clone, Debug)]
pub struct Compact<'a> {
    model: &'a Model,
    circuit: Circuit,
    /// All that the kernel computes, which for a model that steps is also its memory.
    state: Vec<f64>,
    values: Vec<f64>,
}

impl Model {
    /// The model in a small precision. `f64` is none of them.
    pub fn compact(&self, precision: Precision) -> Result<Compact<'_>, Error> {
        if precision == Precision::F64 {
            return Err(Error::Precision("a compact model", "f32 or i16"));
        }
        let circuit = self.circuit(&Program::of(self), precision)?;
        Ok(Compact { model: self, state: vec![0.0; circuit.len()], circuit, values: Vec::new() })
    }

    pub(super) fn circuit(
        &self,
        program: &Program,
        precision: Precision,
    ) -> Result<Circuit, Error> {
        if let Some(&input) = self.unranged().first().filter(|_| precision == Precision::I16) {
            return Err(Error::NoRange(self.coding().inputs[input].name.clone()));
        }
        let mut circuit = self.folded(program, precision)?;
        quantise::quantise(&mut circuit).map(|()| circuit)
    }

    /// The circuit while its numbers are real.
    fn folded(&self, program: &Program, precision: Precision) -> Result<Circuit, Error> {
        let mut circuit = Circuit {
            precision,
            inputs: ports::inputs(self, precision),
            short_weights: self.has_short_weights() && precision == Precision::I16,
            holds: self.coding().sequence.is_some(),
            window: self.coding().framing().map(|it| it.window),
            gives_scores: self
                .coding()
                .framing()
                .and(program.decision)
                .is_some_and(|it| it.threshold.is_none()),
            errors: self
                .coding()
                .fed_back()
                .iter()
                .map(|it| f64::from(MAX_STATE) * it.scale)
                .collect(),
            ..Circuit::default()
        };
        for (at, port) in circuit.inputs.iter().enumerate() {
            let all = self.sentinels(port.input).into_iter();
            circuit
                .sentinels
                .extend(all.filter_map(|it| Some((at, port.sentinel(it, precision)?))));
        }
        for (at, target) in
            self.coding().fed_back().iter().enumerate().filter(|_| precision == Precision::F32)
        {
            let codes = self.coding().unmeasured(target).into_iter();
            circuit.unmeasured.extend(codes.map(|it| (at, single(it).into())));
        }
        let exposure = self.coding().output.quantities().iter().find_map(|it| it.exposure);
        fold::fill(&mut circuit, program, exposure).ok_or(Error::Precision("this model", "f64"))?;
        Ok(circuit)
    }
}

impl Compact<'_> {
    /// What the export takes, in order.
    pub fn inputs(&self) -> &[Port] {
        &self.circuit.inputs
    }

    /// The unit of each value that it gives.
    pub fn outputs(&self) -> &[Unit] {
        &self.circuit.units
    }

    /// What the export is to be given for a row of the whole model.
    pub fn encode(&self, row: &[f64]) -> Result<Vec<f64>, Error> {
        Error::count("values in a row", self.model.coding().inputs.len(), row.len())?;
        let encode = |port: &Port| {
            let (value, precision) = (row[port.input], self.circuit.precision);
            let is_lost = self.model.sentinels(port.input).contains(&value)
                && port.sentinel(value, precision).is_none();
            port.encode(if is_lost { f64::NAN } else { value }, precision)
        };
        Ok(self.inputs().iter().map(encode).collect())
    }

    /// As [`Predictor::predict`](crate::Predictor::predict), by way of the export's own numbers. A classifier of
    /// signals gives scores in place of probabilities.
    pub fn predict(&mut self, row: &[f64]) -> Result<Prediction<'_>, Error> {
        let inputs = self.encode(row)?;
        if self.model.mode() == Mode::Settle {
            self.reset();
        }
        let (class, outputs) = match self.circuit.precision {
            Precision::I16 => kernel::fixed::predict(&self.circuit, &mut self.state, &inputs),
            _ => kernel::single::predict(&self.circuit, &mut self.state, &inputs),
        };
        self.values = self.outputs().iter().zip(outputs).map(|(unit, it)| unit.value(it)).collect();
        Ok(Prediction { class, values: &self.values })
    }

    /// As [`Predictor::correct`](crate::Predictor::correct).
    pub fn correct(&mut self, measured: &[f64]) -> Result<(), Error> {
        Error::count("measured values", self.circuit.errors.len(), measured.len())?;
        let (coding, mut measured) = (self.model.coding(), measured.to_vec());
        let codes = measured
            .iter_mut()
            .zip(coding.fed_back())
            .filter(|(it, target)| coding.unmeasured(target).contains(it));
        codes.for_each(|(it, _)| *it = f64::NAN);
        let whole = |(&value, unit): (&f64, &Unit)| {
            if value.is_nan() { i16::MIN.into() } else { unit.whole(value) }
        };
        match self.circuit.precision {
            Precision::I16 => {
                let measured = Vec::from_iter(measured.iter().zip(self.outputs()).map(whole));
                kernel::fixed::correct(&self.circuit, &mut self.state, &measured);
            }
            _ => kernel::single::correct(&self.circuit, &mut self.state, &measured),
        }
        Ok(())
    }

    /// Empties the memory of a model that steps.
    pub fn reset(&mut self) {
        self.state.fill(0.0);
    }
}
