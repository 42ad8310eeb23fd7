//! Fitting a circuit's numbers to its precision.
//!
//! In `i16` each value has a step of its own, from the range that interval arithmetic gives it.
//! A node's weights are then as large as they can be while no inputs at all can overflow its sum.

use std::iter;

use super::{
    circuit::{Circuit, Derived, Outcome},
    ports::{LARGEST, Port, Unit},
    short::{ENTRY_STEP, LARGEST_SHORT},
    transfer::{HEADROOM, ONE, Transfer},
};
use crate::{Error, Precision, export::affine::Affine, program::Decision};

/// 1 in Q14, for derived values.
const FLAG: f64 = 16_384.0;
/// A node in a cycle is taken to stay within this, since intervals around a loop may only grow.
const CYCLIC_BOUND: f64 = 32.0;
/// Where the kernel of `f32` saturates.
const LARGEST_SINGLE: f64 = 1e18;
/// A whole turn of a wave, in fixed point.
const TURN: f64 = 4_294_967_296.0;
/// A state may go as far as it saturates, as when a run starts far from rest.
const STATE_RANGE: [f64; 2] = [-1.0 / HEADROOM, 1.0 / HEADROOM];
/// Room for the scores that a softmax would take, to two decimals.
const LOG_ODDS: [f64; 2] = [-200.0, 200.0];
/// In C, the low bits of a bias hold the rest of its node. They are worth half a step of its strongest source.
pub(super) const BIAS_STEP: f64 = 8192.0;
const SWEEPS: usize = 24;

pub(super) fn quantise(circuit: &mut Circuit) -> Result<(), Error> {
    let is_fixed = circuit.precision == Precision::I16;
    circuit.units = vec![Unit::default(); circuit.outputs.len()];
    if is_fixed {
        to_fixed_point(circuit);
    }
    let far = if is_fixed { LARGEST } else { 1e38 };
    for outcome in &mut circuit.outputs {
        match outcome {
            Outcome::Value { limits: Some([low, high]), .. } => {
                *low = low.clamp(-far, far);
                *high = high.clamp(*low, far);
            }
            &mut Outcome::Largest { first, count, .. }
                if f64::from(first) < -far || f64::from(first) + (count - 1) as f64 > far =>
            {
                return Err(Error::Overflow);
            }
            _ => {}
        }
    }
    let ranges = circuit.inputs.iter().map(|port| port.range);
    let ends = ranges.chain(circuit.finals.iter().flatten().copied()).flatten();
    let weights = circuit.edges().map(|edge| edge.1.abs()).sum();
    let mut numbers = circuit.nodes.iter().map(|it| it.sum.constant).chain(ends).chain([weights]);
    let limit = if is_fixed { f64::MAX } else { LARGEST_SINGLE };
    numbers.all(|it| it.abs() <= limit).then_some(()).ok_or(Error::Overflow)
}

fn to_fixed_point(circuit: &mut Circuit) {
    let (ranges, usual) = (ranges(circuit), usual_values(circuit));
    let (inner, short) = (circuit.first_final() - circuit.first_node(), circuit.short());
    let (most, grain) = if short.is_some() { (LARGEST_SHORT, ENTRY_STEP) } else { (LARGEST, 1.0) };
    let round = |it: f64| short.map_or(it.round(), |short| short.round(it));
    circuit.entries.iter_mut().for_each(|it| *it = (*it * FLAG / grain).round() * grain);
    let bias_step = if circuit.has_exact_biases() { 1.0 } else { BIAS_STEP };
    let finals = inner..inner + circuit.finals.len();
    let sums = Vec::from_iter(circuit.nodes.iter().map(|node| range(&node.sum, &ranges)));
    let scales = final_scales(circuit, &sums[finals.clone()]);

    // For each node, the steps of its sum and of its value, and its `bits`.
    let mut plans =
        Vec::from_iter(circuit.nodes.iter().zip(sums).map(|(it, sum)| it.transfer.steps(sum)));
    plans.splice(finals.clone(), scales.iter().map(|&(step, _)| (step, step, 0)));
    let errors = scales.iter().map(|it| it.0).take(circuit.errors.len());
    let memory =
        errors.chain(iter::repeat(LARGEST.recip())).take(circuit.len() - circuit.first_error());
    let inputs = circuit.inputs.iter().map(|port| (port.unit.step(), ONE));
    let derived = circuit.derived.iter().map(|_| (FLAG.recip(), FLAG + 2.0));
    let (steps, bounds): (Vec<f64>, Vec<f64>) = inputs
        .chain(derived)
        .chain(plans.iter().map(|it| it.1).chain(memory).map(|step| (step, ONE)))
        .unzip();
    for (size, (step, _)) in circuit.errors.iter_mut().zip(&scales) {
        *size = (*size / step).round().min(LARGEST);
    }

    for (index, (node, (mut step, _, mut bits))) in circuit.nodes.iter_mut().zip(plans).enumerate()
    {
        let sum = &mut node.sum;
        sum.constant -= if finals.contains(&index) { scales[index - inner].1 } else { 0.0 };
        let largest = |step: f64| {
            let weights = sum.terms.iter().map(|&(at, it)| ((it * steps[at] / step).abs(), at));
            let reach = weights.clone().map(|(weight, at)| weight * bounds[at]).sum::<f64>()
                + (sum.constant / step).abs();
            // Each weight may be rounded up, and so may the bias, twice.
            let spare = 0.49 * f64::from(i32::MAX) - ONE * sum.terms.len() as f64 / 4.0;
            (2.0 * spare / (reach + 1.0)).min(most / weights.map(|it| it.0).fold(0.0, f64::max))
        };
        while matches!(node.transfer, Transfer::Log | Transfer::Warp)
            && bits > 0
            && largest(step) < 1.0
        {
            (step, bits) = (2.0 * step, bits - 1);
        }
        // A sum that is too steep even without a shift is flattened, and still saturates at once.
        let shift = libm::log2(largest(step)).floor().clamp(0.0, 30.0);
        let factor = libm::exp2(shift).min(largest(step)) / step;
        // A carry keeps 15 of the bits that it drops, and so rounds only the rest.
        let rounded = if node.transfer.carries() { (shift - 15.0).max(0.0) } else { shift };
        let mut bias = sum.constant * factor + (libm::exp2(rounded) / 2.0).floor();
        let is_sharp = matches!(node.transfer, Transfer::Clamp | Transfer::Relu);
        let (is_step, constant) = (is_sharp && sum.terms.len() == 1, sum.constant);
        for (at, weight) in &mut sum.terms {
            let exact = *weight * steps[*at] * factor;
            // The bias makes up for the rounding, at a step's threshold or else where the value usually is.
            let anchor = if is_step { -constant / *weight } else { usual[*at] };
            *weight = round(exact);
            bias += (exact - *weight) * (anchor / steps[*at]).clamp(-LARGEST, LARGEST);
        }
        sum.terms.retain(|term| term.1 != 0.0);
        sum.constant = (bias / bias_step).round() * bias_step;
        (node.shift, node.bits) = (shift as u8, bits);
        if node.transfer.carries() {
            (node.shift, node.bits) = ((shift - rounded) as u8, rounded as u8);
        }
    }
    for derived in &mut circuit.derived {
        if let Derived::Wave(_, turns) = derived {
            *turns = turns.map(|it| (it.rem_euclid(1.0) * TURN).round() % TURN);
        }
    }
}

/// The step and the origin of each of the last nodes, whose sums have these ranges. This also gives
/// the outputs their units, and their limits in fixed point.
fn final_scales(circuit: &mut Circuit, sums: &[[f64; 2]]) -> Vec<(f64, f64)> {
    let size =
        |sums: &[[f64; 2]]| sums.as_flattened().iter().fold(1e-9, |size, it| it.abs().max(size));
    let (mut scales, mut shared) = (vec![(1.0, 0.0); sums.len()], None);
    if let Some(Decision { hysteresis: Some((_, lead)), .. }) = &mut circuit.decision {
        *lead = Unit::covering(LOG_ODDS).whole(*lead);
    }
    match &mut circuit.decision {
        Some(Decision { softmax: true, .. }) => {
            let shift = libm::log2(HEADROOM * size(sums)).ceil().clamp(0.0, 15.0);
            circuit.softmax_shift = shift as u8;
            circuit.units.fill(Unit::PROBABILITY);
            return vec![(libm::exp2(shift) / ONE, 0.0); sums.len()];
        }
        Some(Decision { threshold: Some((_, least)), .. }) => {
            *least = Unit::PROBABILITY.whole(*least).max(1.0);
        }
        Some(_) if circuit.gives_scores => shared = Some(LOG_ODDS),
        // Scores are compared, so they have one unit.
        Some(_) => shared = Some([-size(sums), size(sums)]),
        None => {}
    }
    for (outcome, unit) in circuit.outputs.iter_mut().zip(&mut circuit.units) {
        match *outcome {
            Outcome::Value { at, ref mut limits } => {
                *unit = Unit::covering(shared.or(circuit.finals[at]).unwrap_or(sums[at]));
                // Limits are rounded inwards, so that a positive floor stays above 0.
                let inwards = |end: f64, by: f64| unit.whole(end + by * 0.499 * unit.step());
                *limits = limits.map(|[low, high]| [inwards(low, 1.0), inwards(high, -1.0)]);
                scales[at] = (unit.step(), unit.value(0.0));
            }
            Outcome::Largest { at, count, .. } => {
                scales[at..][..count].fill((HEADROOM * size(&sums[at..][..count]) / LARGEST, 0.0));
            }
            // Only the sign matters, so it may saturate early.
            Outcome::Switch { at } => scales[at].0 = size(&sums[at..=at]) / 16.0 / LARGEST,
        }
    }
    scales
}

/// The lowest and the highest of each value, while the inputs keep to their ranges.
fn ranges(circuit: &Circuit) -> Vec<[f64; 2]> {
    let input = |port: &Port| port.range.map(|end| end - port.origin(Precision::I16));
    let derived = |it: &Derived| match it {
        Derived::Wave(..) | Derived::Entry(..) => [-1.0, 1.0],
        Derived::Flag(..) | Derived::Multiple(..) => [0.0, 1.0],
    };
    let mut ranges = Vec::from_iter(circuit.inputs.iter().map(input));
    ranges.extend(circuit.derived.iter().map(derived));
    let first_state = circuit.first_error() - circuit.states;
    ranges.resize(first_state, [0.0; 2]);
    ranges.resize(circuit.first_error(), STATE_RANGE);
    ranges.extend(circuit.errors.iter().map(|size| STATE_RANGE.map(|end| end * size)));
    ranges.resize(circuit.len(), STATE_RANGE);
    for _ in 0..if circuit.nodes.iter().any(|node| node.cycle.is_some()) { SWEEPS } else { 1 } {
        for (at, node) in (circuit.first_node()..first_state).zip(&circuit.nodes) {
            let found = node.transfer.range(range(&node.sum, &ranges));
            let grown = [found[0].min(ranges[at][0]), found[1].max(ranges[at][1])];
            let bounded = grown.map(|end| end.clamp(-CYCLIC_BOUND, CYCLIC_BOUND));
            ranges[at] = if node.cycle.is_some() { bounded } else { found };
        }
    }
    ranges
}

/// Each value when every number is at its mean, and no flag or state is set.
fn usual_values(circuit: &Circuit) -> Vec<f64> {
    let mean = |port: &Port| [port.fill - port.origin(Precision::I16); 2];
    let mut values = Vec::from_iter(circuit.inputs.iter().map(mean));
    values.resize(circuit.len(), [0.0; 2]);
    let first_state = circuit.first_error() - circuit.states;
    for (at, node) in (circuit.first_node()..first_state).zip(&circuit.nodes) {
        values[at] = node.transfer.range(range(&node.sum, &values));
    }
    values.into_iter().map(|[low, high]| low.midpoint(high)).collect()
}

/// The lowest and the highest that a sum can be, given those of each value.
fn range(sum: &Affine<usize>, ranges: &[[f64; 2]]) -> [f64; 2] {
    sum.terms.iter().fold([sum.constant; 2], |[low, high], &(value, weight)| {
        let [a, b] = ranges[value].map(|end| end * weight);
        [low + a.min(b), high + a.max(b)]
    })
}
