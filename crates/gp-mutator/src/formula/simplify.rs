//! Rewrites that keep a formula's distribution, for every value of `WEIGHT`.
//!
//! School algebra does not apply: `RAND - RAND` is not 0, and neither is `0 * (1 / WEIGHT)`.

use super::{
    Formula, Function,
    Node::{self, Binary, Call, Constant, Rand, Weight},
    Operator::{self, Add, Divide, Multiply, Subtract},
    print::text,
    split_subtree,
};

impl Formula {
    /// A formula with the same distribution and no more nodes, in a standard order. Many that act
    /// alike become equal.
    ///
    /// ```
    /// let formula: gp_mutator::Formula = "WEIGHT - (1 - 3) * RAND".parse()?;
    /// assert_eq!(formula.simplified().to_string(), "WEIGHT + RAND * 2");
    /// # Ok::<(), gp_mutator::ParseError>(())
    /// ```
    pub fn simplified(&self) -> Self {
        Self { nodes: simplify(&self.nodes) }
    }
}

fn simplify(nodes: &[Node]) -> Vec<Node> {
    match nodes[0] {
        Call(function) => match simplify(&nodes[1..])[..] {
            [Constant(x)] if function.apply(x).is_finite() => vec![Constant(function.apply(x))],
            ref argument => [&nodes[..1], argument].concat(),
        },
        Binary(operator) => {
            let (left, right) = split_subtree(&nodes[1..]);
            join(operator, &simplify(left), &simplify(right))
        }
        terminal => vec![terminal],
    }
}

/// The simplest form of `left operator right`, given that both sides are simplified.
fn join(operator: Operator, left: &[Node], right: &[Node]) -> Vec<Node> {
    match (operator, left, right) {
        (_, &[Constant(a)], &[Constant(b)]) if operator.apply(a, b).is_finite() => {
            vec![Constant(operator.apply(a, b))]
        }
        (Add | Multiply, ..) if order(right) < order(left) => join(operator, right, left),
        (Add | Subtract, _, [Constant(0.0)]) | (Multiply | Divide, _, [Constant(1.0)]) => {
            left.to_vec()
        }
        (Subtract, [Weight], [Weight]) | (Multiply, [Weight | Rand], [Constant(0.0)]) => {
            vec![Constant(0.0)]
        }
        (Add, _, &[Constant(b)]) if b < 0.0 => join(Subtract, left, &[Constant(-b)]),
        (Subtract, _, &[Constant(b)]) if b < 0.0 => join(Add, left, &[Constant(-b)]),
        (Subtract, ..) if is_symmetric(right) => join(Add, left, right),
        (Multiply | Divide, _, &[Constant(b)]) if b < 0.0 && is_symmetric(left) => {
            join(operator, left, &[Constant(-b)])
        }
        (Divide, &[Constant(a)], _) if a < 0.0 && is_symmetric(right) => {
            join(Divide, &[Constant(-a)], right)
        }
        _ => [&[Binary(operator)], left, right].concat(),
    }
}

/// Terms in `WEIGHT` come first, then those in `RAND`, then constants.
fn order(nodes: &[Node]) -> impl Ord + use<> {
    (!nodes.contains(&Weight), !nodes.contains(&Rand), nodes.len(), text(nodes, 0))
}

/// Whether the tree is sure to be distributed as its negative. No two subtrees share a draw, so
/// one symmetric factor is enough.
fn is_symmetric(nodes: &[Node]) -> bool {
    match nodes[0] {
        Rand => true,
        Call(Function::Sin | Function::Tan) => is_symmetric(&nodes[1..]),
        Binary(operator) => {
            let (left, right) = split_subtree(&nodes[1..]);
            match operator {
                Add | Subtract => is_symmetric(left) && is_symmetric(right),
                Multiply | Divide => is_symmetric(left) || is_symmetric(right),
            }
        }
        Weight | Node::View(_) | Constant(_) | Call(_) => false,
    }
}
