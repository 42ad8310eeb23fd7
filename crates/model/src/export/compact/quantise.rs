//! From a circuit to the numbers of its tables.
//!
//! In `i16` each value has a step of its own, from the range that interval arithmetic gives it.
//! A node's weights are then as large as they can be while no inputs at all can overflow its sum.

use super::{
    circuit::{Choice, Circuit, Derived, Outcome},
    ports::{LARGEST, Port, Unit},
    tables::{Node, Tables},
    transfer::{HEADROOM, ONE, Transfer},
};
use crate::{Error, Precision, export::affine::Affine};

/// 1 in Q14, for derived values.
const FLAG: f64 = 16_384.0;
/// A node in a cycle is taken to stay within this, since intervals around a loop may only grow.
const CYCLIC_BOUND: f64 = 32.0;
/// Where the kernel of `f32` saturates.
const LARGEST_SINGLE: f64 = 1e18;
const SWEEPS: usize = 24;

pub(super) fn tables(
    circuit: &Circuit,
    inputs: Vec<Port>,
    precision: Precision,
) -> Result<Tables, Error> {
    let mut tables = Tables {
        precision,
        outputs: vec![Unit::default(); circuit.results.len()],
        fills: inputs.iter().map(|port| port.encode(port.fill, precision)).collect(),
        inputs,
        sentinels: Vec::new(),
        derived: circuit.derived.clone(),
        nodes: Vec::new(),
        edges: Vec::new(),
        passes: circuit.passes.clone(),
        results: circuit.results.clone(),
        choice: circuit.choice,
    };
    if precision == Precision::I16 {
        let fits = |first: i32, count: usize| {
            first >= -32_767 && i64::from(first) + count as i64 <= 32_768
        };
        if circuit
            .results
            .iter()
            .any(|it| matches!(*it, Outcome::Largest { first, count, .. } if !fits(first, count)))
        {
            return Err(Error::Overflow);
        }
        to_fixed_point(circuit, &mut tables);
    } else {
        let single = |number: f64| f64::from(number as f32);
        for (kind, Affine { constant, terms }) in &circuit.nodes {
            tables.nodes.push(Node {
                kind: *kind,
                edges: terms.len(),
                bias: single(*constant),
                shift: 0,
                bits: 0,
            });
            tables.edges.extend(terms.iter().map(|&(value, weight)| (value, single(weight))));
        }
    }
    let ranges =
        tables.inputs.iter().map(|port| port.range).chain(circuit.finals.iter().flatten().copied());
    let weights = tables.edges.iter().map(|edge| edge.1.abs()).sum();
    let mut numbers =
        tables.nodes.iter().map(|node| node.bias).chain(ranges.flatten()).chain([weights]);
    let limit = if precision == Precision::I16 { f64::MAX } else { LARGEST_SINGLE };
    numbers.all(|it| it.abs() <= limit).then_some(tables).ok_or(Error::Overflow)
}

fn to_fixed_point(circuit: &Circuit, tables: &mut Tables) {
    let (ranges, first) = (ranges(circuit, &tables.inputs), tables.first_node());
    let first_final = first + circuit.nodes.len() - circuit.finals.len();
    let sums = Vec::from_iter(circuit.nodes.iter().map(|(_, sum)| range(sum, &ranges)));
    let scales = final_scales(circuit, &sums[first_final - first..], first_final, tables);

    // For each node, the steps of its sum and of its value, and its `bits`.
    let mut plans = Vec::from_iter(
        circuit.nodes.iter().zip(&sums).map(|((kind, _), &range)| kind.steps(range)),
    );
    plans.truncate(first_final - first);
    plans.extend(scales.iter().map(|&(step, _)| (step, step, 0)));
    let inputs = tables.inputs.iter().map(|port| (port.unit.step(), ONE));
    let derived = tables.derived.iter().map(|_| (FLAG.recip(), FLAG + 2.0));
    let (steps, bounds): (Vec<f64>, Vec<f64>) =
        inputs.chain(derived).chain(plans.iter().map(|it| (it.1, ONE))).unzip();

    for (index, ((kind, sum), &(mut step, _, mut bits))) in
        circuit.nodes.iter().zip(&plans).enumerate()
    {
        let origin = (first + index).checked_sub(first_final).map_or(0.0, |at| scales[at].1);
        let largest = |step: f64| {
            let weights = sum
                .terms
                .iter()
                .map(|&(value, weight)| ((weight * steps[value] / step).abs(), bounds[value]));
            let reach = weights.clone().map(|(weight, bound)| weight * bound).sum::<f64>()
                + ((sum.constant - origin) / step).abs();
            // Each weight may be rounded up, and so may the bias, twice.
            let spare = 0.49 * f64::from(i32::MAX) - ONE * sum.terms.len() as f64 / 4.0;
            (2.0 * spare / (reach + 1.0)).min(LARGEST / weights.map(|it| it.0).fold(0.0, f64::max))
        };
        while *kind == Transfer::Log && bits > 0 && largest(step) < 1.0 {
            (step, bits) = (2.0 * step, bits - 1);
        }
        // A sum that is too steep even without a shift is flattened, and still saturates at once.
        let shift = libm::log2(largest(step)).floor().clamp(0.0, 30.0);
        let factor = libm::exp2(shift).min(largest(step)) / step;
        let mut bias = (sum.constant - origin) * factor + (libm::exp2(shift) / 2.0).floor();
        let before = tables.edges.len();
        for &(value, weight) in &sum.terms {
            let exact = weight * steps[value] * factor;
            // The bias makes up for the rounding, in the middle of the value's range.
            let middle = ((ranges[value][0] + ranges[value][1]) / 2.0 / steps[value])
                .clamp(-LARGEST, LARGEST);
            bias += (exact - exact.round()) * middle;
            tables.edges.extend((exact.round() != 0.0).then_some((value, exact.round())));
        }
        let edges = tables.edges.len() - before;
        tables.nodes.push(Node {
            kind: *kind,
            edges,
            bias: bias.round(),
            shift: shift as u8,
            bits,
        });
    }
}

/// The step and the origin of each of the last nodes, whose sums have these ranges and whose values
/// start at `first`. This also gives the outputs their units, and their limits in fixed point.
fn final_scales(
    circuit: &Circuit,
    sums: &[[f64; 2]],
    first: usize,
    tables: &mut Tables,
) -> Vec<(f64, f64)> {
    let size =
        |sums: &[[f64; 2]]| sums.as_flattened().iter().fold(1e-9, |size, it| it.abs().max(size));
    let mut scales = vec![(1.0, 0.0); sums.len()];
    if let Some(Choice::Softmax { shift }) = &mut tables.choice {
        *shift = libm::log2(HEADROOM * size(sums)).ceil().clamp(0.0, 15.0) as u8;
        tables.outputs.fill(Unit::PROBABILITY);
        return vec![(libm::exp2(f64::from(*shift)) / ONE, 0.0); sums.len()];
    }
    for (outcome, unit) in tables.results.iter_mut().zip(&mut tables.outputs) {
        match outcome {
            Outcome::Value { at, limits } => {
                let index = *at - first;
                *unit = match (circuit.choice, circuit.finals[index]) {
                    (Some(Choice::Largest { .. }), _) => Unit::covering([-size(sums), size(sums)]),
                    (_, known) => Unit::covering(known.unwrap_or(sums[index])),
                };
                // Limits are rounded inwards, so that a positive floor stays above 0.
                let inwards = |end: f64, by: f64| unit.whole(end + by * 0.499 * unit.step());
                *limits =
                    [limits[0].map(|it| inwards(it, 1.0)), limits[1].map(|it| inwards(it, -1.0))];
                scales[index] = (unit.step(), unit.value(0.0));
            }
            Outcome::Largest { at, count, .. } => {
                let own = *at - first..*at - first + *count;
                scales[own.clone()].fill((HEADROOM * size(&sums[own]) / LARGEST, 0.0));
            }
            // Only the sign matters, so it may saturate early.
            Outcome::Switch { at } => {
                scales[*at - first].0 = size(&sums[*at - first..][..1]) / 16.0 / LARGEST
            }
        }
    }
    if let Some(Choice::Threshold { least, .. }) = &mut tables.choice {
        *least = Unit::PROBABILITY.whole(*least).max(1.0);
    }
    scales
}

/// The lowest and the highest of each value, while the inputs keep to their ranges.
fn ranges(circuit: &Circuit, inputs: &[Port]) -> Vec<[f64; 2]> {
    let inputs = inputs.iter().map(|port| port.range.map(|end| end - port.origin(Precision::I16)));
    let derived = circuit
        .derived
        .iter()
        .map(|it| if matches!(it, Derived::Wave(..)) { [-1.0, 1.0] } else { [0.0, 1.0] });
    let mut ranges = Vec::from_iter(inputs.chain(derived));
    let first = ranges.len();
    ranges.resize(first + circuit.nodes.len(), [0.0; 2]);
    for _ in 0..if circuit.cyclic.is_empty() { 1 } else { SWEEPS } {
        for (index, (kind, sum)) in (first..).zip(&circuit.nodes) {
            let found = kind.range(range(sum, &ranges));
            ranges[index] = match circuit.cyclic.contains(&index) {
                true => [found[0].min(ranges[index][0]), found[1].max(ranges[index][1])]
                    .map(|it| it.clamp(-CYCLIC_BOUND, CYCLIC_BOUND)),
                false => found,
            };
        }
    }
    ranges
}

/// The lowest and the highest that a sum can be, given those of each value.
fn range(sum: &Affine<usize>, ranges: &[[f64; 2]]) -> [f64; 2] {
    sum.terms.iter().fold([sum.constant; 2], |[low, high], &(value, weight)| {
        let [a, b] = ranges[value].map(|end| end * weight);
        [low + a.min(b), high + a.max(b)]
    })
}
