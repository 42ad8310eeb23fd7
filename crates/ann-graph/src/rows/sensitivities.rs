//! Derivatives through time, by forward sensitivities (Williams and Zipser, 1989).
//!
//! Beside each value runs its derivative by each weight. That takes edges × weights a step, and gives
//! the whole Jacobian, which backpropagation through time does not.

use fearless_simd::{f32x16, prelude::*};

use super::{
    Block,
    lanes::LANES,
    segments::{Band, STEPS},
    simulation::{Lanes, Simulation, load},
};
use crate::{
    Activation, Aggregation, MAX_VALUE, maths,
    memory::Memory,
    schedule::{Link, Place, Schedule},
};

/// The weights that are followed together.
const WIDTH: usize = 8;
/// Smaller derivatives count as 0. They would decay until they were subnormal, and very slow.
const NEGLIGIBLE: f32 = 1e-15;

/// One value's derivatives by [`WIDTH`] weights.
type Tangent = [Lanes; WIDTH];
const ZERO: Tangent = [Lanes::ZERO; WIDTH];

#[derive(Default)]
pub(super) struct Sensitivities {
    /// The units whose changes can reach an output, each with the number of its links.
    units: Vec<(usize, usize)>,
    /// Their links that carry a derivative.
    links: Vec<Link>,
    /// The slot of the first value that has derivatives: the first of the feedback, or the bias.
    first_slot: usize,
    /// Each place with its index, in the order of the units.
    places: Vec<(Place, usize)>,
    groups: Vec<Group>,
    /// For each output and weight, the derivatives in the last band.
    columns: Vec<Block>,
}

/// The derivatives by some of the weights.
#[derive(Default)]
struct Group {
    tangents: Vec<Tangent>,
    memory: Memory<Tangent>,
}

impl Sensitivities {
    pub(super) fn prepare(&mut self, schedule: &Schedule, places: &[Place], first_slot: usize) {
        let carries = |unit: usize| {
            let sums = schedule.units[unit].activation.aggregation() == Aggregation::WeightedSum;
            schedule.links_of(schedule.units[unit]).iter().filter(move |link| {
                let slot = link.slot as usize;
                slot >= first_slot && slot != schedule.inputs && (link.weight != 0.0 || !sums)
            })
        };
        // A candidate for a new node hangs by weights of 0, and costs nothing here.
        let (mut matters, base) = (vec![false; schedule.units.len()], schedule.first_unit_slot());
        let mut open = Vec::from_iter(schedule.output_units().iter().map(|&unit| unit as usize));
        while let Some(unit) = open.pop() {
            if !std::mem::replace(&mut matters[unit], true) {
                open.extend(
                    carries(unit).filter_map(|link| (link.slot as usize).checked_sub(base)),
                );
            }
        }
        self.units.clear();
        self.links.clear();
        for unit in (0..matters.len()).filter(|&unit| matters[unit]) {
            self.units.push((unit, carries(unit).count()));
            self.links.extend(carries(unit));
        }
        self.places.clear();
        self.places.extend(places.iter().copied().zip(0..).filter(|it| matters[it.0.unit]));
        self.places.sort_by_key(|it| it.0.unit);
        self.groups.resize_with(self.places.len().div_ceil(WIDTH), Group::default);
        self.columns.clear();
        self.columns.resize(schedule.outputs * places.len(), Block::ZERO);
        self.first_slot = first_slot;
    }

    pub(super) fn reset(&mut self, schedule: &Schedule) {
        for Group { tangents, memory } in &mut self.groups {
            tangents.clear();
            tangents
                .resize(schedule.first_unit_slot() + schedule.units.len() - self.first_slot, ZERO);
            memory.reset(schedule, ZERO);
        }
    }

    /// Follows the band that has just been simulated. Gives for each output a block for each weight.
    #[inline(always)]
    pub(super) fn run<S: Simd>(
        &mut self,
        simd: S,
        schedule: &Schedule,
        run: &Simulation,
        band: Band,
    ) -> &[Block] {
        let Self { units, links, first_slot, places, groups, columns } = self;
        let (base, weights) =
            (schedule.first_unit_slot() - *first_slot, columns.len() / schedule.outputs);
        for (Group { tangents, memory }, places) in groups.iter_mut().zip(places.chunks(WIDTH)) {
            for step in 0..STEPS {
                let (mut links, mut next, slopes) = (&links[..], 0, run.slopes(step));
                for &(index, count) in units.iter() {
                    let (own, activation) = (&links[..count], schedule.units[index].activation);
                    links = &links[count..];
                    let start = if activation == Activation::Integrator {
                        &tangents[base + index]
                    } else {
                        &ZERO
                    };
                    let mut sums = [f32x16::splat(simd, 0.0); WIDTH];
                    for (sum, lanes) in sums.iter_mut().zip(start) {
                        *sum = load(simd, lanes);
                    }
                    for link in own {
                        let (slot, mut factor) =
                            (link.slot as usize, f32x16::splat(simd, link.weight));
                        if activation.aggregation() == Aggregation::SquaredDistance {
                            factor -= load(
                                simd,
                                &run.values(step, schedule.looks_back(index, slot))[slot],
                            );
                        }
                        for (sum, lanes) in sums.iter_mut().zip(&tangents[slot - *first_slot]) {
                            *sum += load(simd, lanes) * factor;
                        }
                    }
                    let into = match index.checked_sub(schedule.first_state) {
                        Some(state) => memory.newest(state),
                        None => &mut tangents[base + index],
                    };
                    let slope = load(simd, &slopes[index]);
                    for (lanes, sum) in into.iter_mut().zip(sums) {
                        lanes.0 = (sum * slope).to_array();
                    }
                    while let Some((place, _)) = places.get(next).filter(|it| it.0.unit == index) {
                        let source = load(simd, &run.values(step, place.is_backward)[place.slot]);
                        into[next].0 =
                            (load(simd, &into[next]) + (source - place.centre) * slope).to_array();
                        next += 1;
                    }
                }
                memory.advance(schedule, &mut tangents[base + schedule.first_state..]);
                for (at, &unit) in schedule.output_units().iter().enumerate() {
                    let (feedback, of_units) = tangents.split_at_mut(base);
                    let output = &of_units[unit as usize];
                    for (lanes, &(_, weight)) in output.iter().zip(places) {
                        *columns[at * weights + weight].at_mut(step) = lanes.0;
                    }
                    if base > 1 {
                        let factor = -f32x16::load_array_ref(simd, band.measured[at].at(step));
                        for (lanes, output) in feedback[at].iter_mut().zip(output) {
                            lanes.0 = (load(simd, output) * factor).to_array();
                        }
                    }
                }
            }
            tame(&mut tangents[base..]);
        }
        columns
    }
}

/// Flushes what is negligible, and limits what an unstable loop has blown up.
#[inline(always)]
fn tame(tangents: &mut [Tangent]) {
    for lanes in tangents.as_flattened_mut() {
        for lane in 0..LANES {
            let value = maths::clamp(lanes.0[lane], MAX_VALUE);
            lanes.0[lane] = if value.abs() < NEGLIGIBLE { 0.0 } else { value };
        }
    }
}
