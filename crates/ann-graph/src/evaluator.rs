//! A compiled network, and the two ways to run it on one input at a time.

use crate::{
    Activation,
    Aggregation::{SquaredDistance, WeightedSum},
    Error, Network, Outputs, Rows, Size, Trace,
    maths::admit,
    memory::Memory,
    rows::Columns,
    schedule::{Change, Schedule, Unit},
};

/// A network's live part, compiled and ready to run.
///
/// It remembers each node's values from the last call of [`rows`](Self::rows). A clone shares
/// them, so scoring a mutated child costs only what lies downstream of the mutation.
#[derive(Debug, Default)]
pub struct Evaluator {
    pub(crate) schedule: Schedule,
    columns: Columns,
    /// One value a slot, or empty after a reset.
    values: Vec<f32>,
    memory: Memory<f32>,
    outputs: Vec<f32>,
    pub(crate) runs: u64,
    pub(crate) watched: Option<Trace>,
}

impl Evaluator {
    /// Compiles a network.
    pub fn new(network: &Network) -> Self {
        let mut evaluator = Self::default();
        evaluator.update(network);
        evaluator
    }

    /// Follows the network through any edits, and says whether its live part changed. A change
    /// of weights or activations is patched in; only new wiring is compiled. Memory is reset.
    pub fn update(&mut self, network: &Network) -> bool {
        self.reset();
        if (self.schedule.inputs, self.schedule.outputs) != (network.inputs(), network.outputs()) {
            self.columns = Columns::default();
            self.schedule.compile(network);
            return true;
        }
        let change = self.schedule.patch(network, |unit| self.columns.forget(unit));
        if change == Change::Wiring {
            self.columns.across_compile(&mut self.schedule, network);
        }
        change != Change::None
    }

    /// The size of the live part. All inputs count as nodes, connected or not.
    pub fn size(&self) -> Size {
        let Schedule { inputs, units, links, .. } = &self.schedule;
        let bias = usize::from(self.schedule.uses_bias());
        Size { nodes: inputs + bias + units.len(), edges: links.len() }
    }

    /// The outputs for one input, with no memory of earlier ones: nodes start from zero, and each
    /// cycle is swept [`SETTLE_SWEEPS`](crate::SETTLE_SWEEPS) times. A NaN input reads as 0.
    #[inline]
    pub fn settle(&mut self, inputs: &[f32]) -> Result<&[f32], Error> {
        self.load(inputs)?;
        let base = self.schedule.first_unit_slot();
        if !self.schedule.states().is_empty() {
            self.values[base + self.schedule.first_state..].fill(0.0);
        }
        for &group in &self.schedule.groups {
            if group.cyclic {
                self.values[base..][group.units()].fill(0.0);
            }
            for _ in 0..group.sweeps() {
                group.units().for_each(|unit| fire(&self.schedule, unit, &mut self.values));
            }
        }
        Ok(self.gather())
    }

    /// Advances one time step: a single sweep that keeps every node's value, so an edge that
    /// points backward carries the previous step's. Then the states move on. A NaN input reads as 0.
    #[inline]
    pub fn step(&mut self, inputs: &[f32]) -> Result<&[f32], Error> {
        self.load(inputs)?;
        (0..self.schedule.first_state)
            .for_each(|unit| fire(&self.schedule, unit, &mut self.values));
        if !self.schedule.states().is_empty() {
            self.advance();
        }
        Ok(self.gather())
    }

    /// A [`step`](Self::step) for a task with `memory`, and otherwise [`settle`](Self::settle).
    #[inline]
    pub fn respond(&mut self, inputs: &[f32], memory: bool) -> Result<&[f32], Error> {
        if memory { self.step(inputs) } else { self.settle(inputs) }
    }

    fn advance(&mut self) {
        let Self { schedule, values, memory, .. } = self;
        let first = schedule.first_unit_slot() + schedule.first_state;
        for (state, &unit) in schedule.states().iter().enumerate() {
            let kept =
                if unit.activation == Activation::Integrator { values[first + state] } else { 0.0 };
            *memory.newest(state) = unit.activation.apply(sum(schedule, unit, values) + kept);
        }
        memory.advance(schedule, &mut values[first..]);
    }

    /// Forgets what [`step`](Self::step) remembers. Call it between episodes.
    #[inline]
    pub fn reset(&mut self) {
        self.values.clear();
        self.watched.iter_mut().for_each(Trace::end_episode);
    }

    /// How often [`settle`](Self::settle) and [`step`](Self::step) have been called since this was
    /// last asked.
    pub fn take_runs(&mut self) -> u64 {
        std::mem::take(&mut self.runs)
    }

    /// From now on, notes the inputs of [`settle`](Self::settle) and [`step`](Self::step).
    pub fn watch_inputs(&mut self) {
        self.watched = Some(Trace::default());
    }

    /// Whether it [watches](Self::watch_inputs) its inputs, which [`Rows`](crate::Rows) do not pass through.
    pub fn is_watching(&self) -> bool {
        self.watched.is_some()
    }

    /// What has been noted since [`watch_inputs`](Self::watch_inputs), which this ends.
    pub fn take_inputs(&mut self) -> Trace {
        self.watched.take().unwrap_or_default()
    }

    /// Becomes a copy of `source` that remembers no values.
    pub fn copy_network(&mut self, source: &Self) {
        self.schedule.copy_from(&source.schedule);
        self.columns = Columns::default();
        self.reset();
    }

    /// Settles on every row of a table, with the same bits as [`settle`](Self::settle).
    pub fn rows(&mut self, rows: &Rows) -> Result<Outputs<'_>, Error> {
        Error::expect("inputs", self.schedule.inputs, rows.width())?;
        self.columns.refresh(&self.schedule, rows);
        let units = self.schedule.output_units();
        Ok(Outputs { columns: &mut self.columns, units, len: rows.len() })
    }

    #[inline(always)]
    fn load(&mut self, inputs: &[f32]) -> Result<(), Error> {
        Error::expect("inputs", self.schedule.inputs, inputs.len())?;
        self.runs += 1;
        if self.values.is_empty() {
            self.values.resize(self.schedule.first_unit_slot() + self.schedule.units.len(), 0.0);
            self.values[self.schedule.inputs] = 1.0;
            self.outputs.resize(self.schedule.outputs, 0.0);
            self.memory.reset(&self.schedule, 0.0);
        }
        self.values.iter_mut().zip(inputs).for_each(|(value, &input)| *value = admit(input));
        if let Some(trace) = &mut self.watched {
            trace.add(&self.values[..inputs.len()]);
        }
        Ok(())
    }

    #[inline(always)]
    fn gather(&mut self) -> &[f32] {
        let units = &self.values[self.schedule.first_unit_slot()..];
        for (output, &unit) in self.outputs.iter_mut().zip(self.schedule.output_units()) {
            *output = units[unit as usize];
        }
        &self.outputs
    }
}

#[inline(always)]
fn fire(schedule: &Schedule, index: usize, values: &mut [f32]) {
    let unit = schedule.units[index];
    values[schedule.first_unit_slot() + index] = unit.activation.apply(sum(schedule, unit, values));
}

#[inline(always)]
fn sum(schedule: &Schedule, unit: Unit, values: &[f32]) -> f32 {
    let terms =
        schedule.links_of(unit).iter().map(|link| (values[link.slot as usize], link.weight));
    match unit.activation.aggregation() {
        WeightedSum => terms.fold(0.0, |sum, (x, w)| sum + WeightedSum.term(x, w)),
        SquaredDistance => terms.fold(0.0, |sum, (x, w)| sum + SquaredDistance.term(x, w)),
    }
}

impl Clone for Evaluator {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    // Written out so that a child can take over a dead individual's buffers.
    fn clone_from(&mut self, source: &Self) {
        self.schedule.copy_from(&source.schedule);
        self.columns.share(&source.columns);
        self.values.clone_from(&source.values);
        if !source.schedule.states().is_empty() {
            self.memory.clone_from(&source.memory);
        }
        self.outputs.clone_from(&source.outputs);
    }
}
