//! A formula applied to many weights at once.

use rand_pcg::Pcg32;

use super::{noise::Noise, populations::Populations};
use crate::{
    Formula, Function, LANES, Lanes, Terminal,
    formula::{Node, Operator},
};

/// What a block of children can see of their runs.
pub(super) struct View<'a> {
    pub(super) parents: &'a Populations,
    /// The number of the first child.
    pub(super) first: usize,
    pub(super) left: f32,
    /// For each run.
    pub(super) steps: &'a [f32],
}

/// A stack machine whose every value is a whole block of candidates, so that the cost of reading a
/// node is spread over hundreds of weights.
pub(super) struct Mutation<'a> {
    formula: &'a Formula,
    stack: Vec<Vec<Lanes>>,
    draws: Vec<Noise>,
}

impl<'a> Mutation<'a> {
    pub(super) fn new(formula: &'a Formula, weights: usize) -> Self {
        let stack = vec![vec![Lanes::ZERO; weights]; formula.depth()];
        Self { formula, stack, draws: Vec::new() }
    }

    /// The formula's value for each weight, finite or not.
    #[inline(always)]
    pub(super) fn evaluate(&mut self, weights: &[Lanes], view: &View, rng: &mut Pcg32) -> &[Lanes] {
        // The n-th RAND gets the same numbers in every formula, which makes comparisons sharper.
        let leaves = self.formula.nodes.iter().filter(|node| **node == Node::Rand);
        self.draws.extend(leaves.map(|_| Noise::new(rng)));
        let (mut height, mut runs) = (0, None);
        for &node in self.formula.nodes.iter().rev() {
            height = height + 1 - node.arity();
            let (below, above) = self.stack.split_at_mut(height);
            let top = &mut below[height - 1][..];
            match node {
                Node::Weight => top.copy_from_slice(weights),
                Node::Constant(value) => top.fill(Lanes([value; LANES])),
                Node::Rand => {
                    let noise = self.draws.pop().expect("one was drawn for each RAND");
                    for (row, lanes) in top.iter_mut().enumerate() {
                        lanes.update(|lane, _| noise.uniform(row * LANES + lane));
                    }
                }
                Node::View(terminal) => {
                    let runs = runs.get_or_insert_with(|| view.parents.runs(view.first));
                    match terminal {
                        Terminal::Other => view.parents.copy(runs, Some(Noise::new(rng)), top),
                        Terminal::Best => view.parents.copy(runs, None, top),
                        Terminal::Left => top.fill(Lanes([view.left; LANES])),
                        Terminal::Step => top.fill(Lanes(runs.map(|run| view.steps[run]))),
                    }
                }
                // One arm each, so that every loop is compiled for a known function and vectorises.
                Node::Call(Function::Sin) => call(Function::Sin, top),
                Node::Call(Function::Cos) => call(Function::Cos, top),
                Node::Call(Function::Tan) => call(Function::Tan, top),
                Node::Call(Function::Ln) => call(Function::Ln, top),
                Node::Call(Function::Exp) => call(Function::Exp, top),
                Node::Call(Function::Sqrt) => call(Function::Sqrt, top),
                Node::Binary(Operator::Add) => combine(Operator::Add, &above[0], top),
                Node::Binary(Operator::Subtract) => combine(Operator::Subtract, &above[0], top),
                Node::Binary(Operator::Multiply) => combine(Operator::Multiply, &above[0], top),
                Node::Binary(Operator::Divide) => combine(Operator::Divide, &above[0], top),
            }
        }
        &self.stack[0]
    }
}

#[inline(always)]
fn call(function: Function, values: &mut [Lanes]) {
    for lanes in values {
        for value in lanes.iter_mut() {
            *value = function.apply(*value);
        }
    }
}

#[inline(always)]
fn combine(operator: Operator, left: &[Lanes], right: &mut [Lanes]) {
    for (left, right) in left.iter().zip(right) {
        right.update(|lane, value| operator.apply(left[lane], value));
    }
}

#[cfg(test)]
mod tests {
    use ann_graph::WeightMutation;

    use super::*;
    use crate::search::random_formulas;

    #[test]
    fn every_lane_equals_the_scalar_result() {
        let mut weights = [Lanes::ZERO];
        weights[0].update(|lane, _| (lane as f32 - 32.0) / 6.0);
        let view = View { parents: &Populations::new(1, 2, 1), first: 0, left: 1.0, steps: &[1.0] };
        for formula in random_formulas(500) {
            let mut mutation = Mutation::new(&formula, 1);
            let values = mutation.evaluate(&weights, &view, &mut Pcg32::new(7, 7))[0];
            for (lane, (&weight, &value)) in weights[0].iter().zip(values.iter()).enumerate() {
                let mut rng = Pcg32::new(7, 7);
                let scalar = formula.mutate(weight, &mut || Noise::new(&mut rng).uniform(lane));
                assert_eq!(if value.is_finite() { value } else { weight }, scalar, "{formula}");
            }
        }
    }
}
