//! A network stepping through sixteen segments at once, with the bits of
//! [`Evaluator::step`](crate::Evaluator::step) in each lane.

use fearless_simd::{f32x16, prelude::*};

use super::{
    Block,
    lanes::LANES,
    segments::{Band, STEPS},
};
use crate::{
    Activation,
    Aggregation::{SquaredDistance, WeightedSum},
    MAX_STATE, maths,
    memory::Memory,
    schedule::Schedule,
};

pub(super) type Lanes = Block<LANES>;

/// The memory of sixteen runs, and a tape of the last band.
#[derive(Default)]
pub(super) struct Simulation {
    /// One for each slot.
    values: Vec<Lanes>,
    memory: Memory<Lanes>,
    /// All slots as they were read in each step of the band, after those of the step before it.
    tape: Vec<Lanes>,
    /// For each step and unit, the derivative of its new value by its sum.
    slopes: Vec<Lanes>,
    /// For each output, what it was less its target.
    pub(super) errors: Vec<Block>,
}

impl Simulation {
    pub(super) fn reset(&mut self, schedule: &Schedule) {
        let (slots, units) =
            (schedule.first_unit_slot() + schedule.units.len(), schedule.units.len());
        for (buffer, length) in [(&mut self.values, slots), (&mut self.tape, (STEPS + 1) * slots)] {
            buffer.clear();
            buffer.resize(length, Lanes::ZERO);
        }
        self.values[schedule.inputs] = Block([1.0; LANES]);
        self.memory.reset(schedule, Lanes::ZERO);
        self.slopes.resize(STEPS * units, Lanes::ZERO);
        self.errors.resize(schedule.outputs, Block::ZERO);
    }

    /// The slots at a step of the band, or at the one before it.
    #[inline(always)]
    pub(super) fn values(&self, step: usize, is_backward: bool) -> &[Lanes] {
        &self.tape[(step + usize::from(!is_backward)) * self.values.len()..][..self.values.len()]
    }

    #[inline(always)]
    pub(super) fn slopes(&self, step: usize) -> &[Lanes] {
        let units = self.slopes.len() / STEPS;
        &self.slopes[step * units..][..units]
    }

    /// Steps through a band. Any inputs past the band's own are the last step's measured errors.
    #[inline(always)]
    pub(super) fn run<S: Simd, const TAPED: bool>(
        &mut self,
        simd: S,
        schedule: &Schedule,
        band: Band,
    ) {
        let Self { values, memory, tape, slopes, errors } = self;
        let (base, slots) = (schedule.first_unit_slot(), values.len());
        if TAPED {
            tape.copy_within(STEPS * slots.., 0);
        }
        for step in 0..STEPS {
            for (value, input) in values.iter_mut().zip(band.inputs) {
                value.0 = *input.at(step);
            }
            for (index, &unit) in schedule.units.iter().enumerate() {
                let (links, mut sum) = (schedule.links_of(unit), f32x16::splat(simd, 0.0));
                // Each arm is a loop over a known term.
                match unit.activation.aggregation() {
                    WeightedSum => {
                        for link in links {
                            sum += WeightedSum
                                .term(load(simd, &values[link.slot as usize]), link.weight);
                        }
                    }
                    SquaredDistance => {
                        for link in links {
                            sum += SquaredDistance
                                .term(load(simd, &values[link.slot as usize]), link.weight);
                        }
                    }
                }
                if unit.activation == Activation::Integrator {
                    sum += load(simd, &values[base + index]);
                }
                let mut value = Block(sum.to_array());
                if TAPED {
                    let slope = &mut slopes[step * schedule.units.len() + index];
                    unit.activation.apply_with_slopes(&mut value, slope);
                } else {
                    unit.activation.apply_to(&mut value);
                }
                match index.checked_sub(schedule.first_state) {
                    Some(state) => *memory.newest(state) = value,
                    None => values[base + index] = value,
                }
            }
            if TAPED {
                tape[(step + 1) * slots..][..slots].copy_from_slice(values);
            }
            memory.advance(schedule, &mut values[base + schedule.first_state..]);
            for (at, &unit) in schedule.output_units().iter().enumerate() {
                let target = f32x16::load_array_ref(simd, band.targets[at].at(step));
                let error = load(simd, &values[base + unit as usize]) - target;
                *errors[at].at_mut(step) = error.to_array();
                if let Some(feedback) = values[..schedule.inputs].get_mut(band.inputs.len() + at) {
                    feedback.0 = (-error
                        * f32x16::load_array_ref(simd, band.measured[at].at(step)))
                    .to_array();
                    feedback.map(|it| maths::clamp(it, MAX_STATE));
                }
            }
        }
    }
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, lanes: &Lanes) -> f32x16<S> {
    f32x16::load_array_ref(simd, &lanes.0)
}
