//! Networks of one wiring, run side by side in SIMD lanes.

use fearless_simd::{f32x16, prelude::*};

use crate::{
    Activation, Error, Evaluator, MAX_VALUE, block::Block, memory::Memory, schedule::Schedule,
};

const WIDTH: usize = 16;

/// Networks that differ only in their weights, as the samples of a covariance search do. One call
/// runs them all in about the time of one, and each gets the bits that its own evaluator gives.
///
/// Use it within [`fearless_simd::dispatch`], from functions that are all inlined.
pub struct Lockstep<'a, S: Simd> {
    simd: S,
    networks: &'a mut [Evaluator],
    weights: Vec<f32x16<S>>,
    values: Vec<f32x16<S>>,
    memory: Memory<f32x16<S>>,
    outputs: Vec<f32x16<S>>,
    runs: u64,
    /// The lanes that still play, and whose networks watch their inputs.
    watching: Vec<usize>,
}

impl<'a, S: Simd> Lockstep<'a, S> {
    /// Takes from the front of `networks` as many as can run together, which is up to 16, with empty memories.
    #[inline(always)]
    pub fn take(simd: S, networks: &mut &'a mut [Evaluator]) -> Option<Self> {
        let first = &networks.first()?.schedule;
        let alike = networks.iter().take_while(|it| it.schedule.is_wired_as(first));
        let count = alike.take(WIDTH).count();
        let networks = networks.split_off_mut(..count)?;
        let (schedule, zero) = (&networks[0].schedule, f32x16::splat(simd, 0.0));
        let mut weights = vec![zero; schedule.links.len()];
        for (lane, network) in networks.iter().enumerate() {
            for (lanes, link) in weights.iter_mut().zip(&network.schedule.links) {
                lanes[lane] = link.weight;
            }
        }
        let mut values = vec![zero; schedule.first_unit_slot() + schedule.units.len()];
        values[schedule.inputs] = f32x16::splat(simd, 1.0);
        let (outputs, mut memory) = (vec![zero; schedule.outputs], Memory::default());
        memory.reset(schedule, zero);
        let watching = (0..count).filter(|&lane| networks[lane].is_watching()).collect();
        Some(Self { simd, networks, weights, values, memory, outputs, runs: 0, watching })
    }

    /// How many lanes, from the first, hold a network. The others mean nothing.
    pub fn count(&self) -> usize {
        self.networks.len()
    }

    /// As [`Evaluator::settle`].
    #[inline(always)]
    pub fn settle(&mut self, inputs: &[f32x16<S>]) -> Result<&[f32x16<S>], Error> {
        self.load(inputs)?;
        let schedule = &self.networks[0].schedule;
        for &group in &schedule.groups {
            if group.cyclic {
                self.values[schedule.first_unit_slot()..][group.units()]
                    .fill(f32x16::splat(self.simd, 0.0));
            }
            for _ in 0..group.sweeps() {
                for unit in group.units() {
                    self.values[schedule.first_unit_slot() + unit] =
                        value(self.simd, schedule, unit, &self.weights, &self.values);
                }
            }
        }
        Ok(self.gather())
    }

    /// As [`Evaluator::step`].
    #[inline(always)]
    pub fn step(&mut self, inputs: &[f32x16<S>]) -> Result<&[f32x16<S>], Error> {
        self.load(inputs)?;
        let schedule = &self.networks[0].schedule;
        let base = schedule.first_unit_slot();
        for unit in 0..schedule.units.len() {
            let value = value(self.simd, schedule, unit, &self.weights, &self.values);
            match unit.checked_sub(schedule.first_state) {
                Some(state) => *self.memory.newest(state) = value,
                None => self.values[base + unit] = value,
            }
        }
        self.memory.advance(schedule, &mut self.values[base + schedule.first_state..]);
        Ok(self.gather())
    }

    /// Says that a lane's episode is over. The runs so far count as its network's.
    pub fn finish(&mut self, lane: usize) {
        self.watching.retain(|&other| other != lane);
        if let Some(network) = self.networks.get_mut(lane) {
            network.runs += self.runs;
        }
    }

    #[inline(always)]
    fn load(&mut self, inputs: &[f32x16<S>]) -> Result<(), Error> {
        Error::expect("inputs", self.networks[0].schedule.inputs, inputs.len())?;
        self.runs += 1;
        for (value, &input) in self.values.iter_mut().zip(inputs) {
            let zero = f32x16::splat(self.simd, 0.0);
            *value = input.is_nan().select(zero, input.max(-MAX_VALUE).min(MAX_VALUE));
        }
        for &lane in &self.watching {
            let row = Vec::from_iter(self.values[..inputs.len()].iter().map(|lanes| lanes[lane]));
            self.networks[lane].watched.iter_mut().for_each(|trace| trace.add(&row));
        }
        Ok(())
    }

    #[inline(always)]
    fn gather(&mut self) -> &[f32x16<S>] {
        let schedule = &self.networks[0].schedule;
        for (output, &unit) in self.outputs.iter_mut().zip(schedule.output_units()) {
            *output = self.values[schedule.first_unit_slot() + unit as usize];
        }
        &self.outputs
    }
}

#[inline(always)]
fn value<S: Simd>(
    simd: S,
    schedule: &Schedule,
    index: usize,
    weights: &[f32x16<S>],
    values: &[f32x16<S>],
) -> f32x16<S> {
    let (unit, mut sums) = (schedule.units[index], f32x16::splat(simd, 0.0));
    for (link, &weight) in schedule.links_of(unit).iter().zip(&weights[unit.links()]) {
        sums += unit.activation.aggregation().term(values[link.slot as usize], weight);
    }
    if unit.activation == Activation::Integrator {
        sums += values[schedule.first_unit_slot() + index];
    }
    let mut lanes = Block(sums.to_array());
    unit.activation.apply_to(&mut lanes);
    f32x16::load_array(simd, lanes.0)
}
