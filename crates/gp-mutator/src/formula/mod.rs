//! A mutation operator as a parse tree.

mod node;
mod parse;
mod print;
mod simplify;

use ann_graph::{SearchView, WeightMutation};
use serde::{Deserialize, Serialize};

pub use node::{Function, Terminal};
pub(crate) use node::{Node, Operator};
pub use parse::ParseError;

/// A rule that gives a weight's new value, such as `WEIGHT + 0.5 * RAND`.
///
/// | Text | Meaning |
/// |---|---|
/// | `WEIGHT` | The weight before the mutation |
/// | `RAND` | Uniform in ±1, drawn anew at each place where it stands |
/// | `OTHER`, `BEST`, `LEFT`, `STEP` | See [`Terminal`] |
/// | `0.5`, `-2e-3`, `PI` | Constants |
/// | `+ - * /` or `+ − × ÷`, brackets | As usual |
/// | `sin cos tan ln exp sqrt` | See [`Function`] |
///
/// The word `evolved` alone stands for the champion of the extended study. Letter case does not
/// matter. Where the result is not finite, the weight stays as it was.
///
/// ```
/// use ann_graph::WeightMutation;
/// use gp_mutator::Formula;
///
/// let formula: Formula = "(WEIGHT + (1 ÷ RAND))".parse()?;
/// assert_eq!(formula.to_string(), "WEIGHT + 1 / RAND");
/// assert_eq!(formula.mutate(3.0, &mut || 0.5), 5.0);
/// assert_eq!(formula.mutate(3.0, &mut || 0.0), 3.0);
/// # Ok::<(), gp_mutator::ParseError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Formula {
    /// In prefix order, so that every subtree is a slice.
    pub(crate) nodes: Vec<Node>,
}

impl Formula {
    /// The most levels that a formula may have.
    pub const MAX_DEPTH: usize = 200;

    /// The most nodes that a formula may have.
    pub const MAX_SIZE: usize = 10_000;

    /// The champion of the study `operators-extended`.
    const EVOLVED: &str = include_str!("evolved.txt");

    /// The number of nodes.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// The number of levels; a lone terminal has one.
    pub fn depth(&self) -> usize {
        // Read backwards, a node's arguments are the top of the stack.
        let mut depths = Vec::new();
        for node in self.nodes.iter().rev() {
            let deepest = depths.drain(depths.len() - node.arity()..).max();
            depths.push(deepest.unwrap_or(0) + 1);
        }
        depths[0]
    }
}

impl WeightMutation for Formula {
    /// As at the start of a search with one member, whose steps are of size 1.
    fn mutate(&self, weight: f32, rand: &mut dyn FnMut() -> f32) -> f32 {
        apply(&self.nodes, weight, |leaf| match leaf {
            Node::View(Terminal::Other | Terminal::Best) => weight,
            Node::View(Terminal::Left | Terminal::Step) => 1.0,
            _ => rand(),
        })
    }

    fn mutate_in(&self, weight: f32, view: &mut dyn SearchView) -> f32 {
        apply(&self.nodes, weight, |leaf| match leaf {
            Node::View(Terminal::Other) => view.other(),
            Node::View(Terminal::Best) => view.best(),
            Node::View(Terminal::Left) => view.left(),
            Node::View(Terminal::Step) => view.step(),
            _ => view.rand(),
        })
    }
}

/// The new weight. `read` gives the value of `RAND` and of each [`Terminal`].
fn apply(mut nodes: &[Node], weight: f32, mut read: impl FnMut(Node) -> f32) -> f32 {
    let result = evaluate(&mut nodes, weight, &mut read);
    if result.is_finite() { result } else { weight }
}

/// The value of the first subtree of `nodes`, which is moved past it.
fn evaluate(nodes: &mut &[Node], weight: f32, read: &mut impl FnMut(Node) -> f32) -> f32 {
    let root = nodes[0];
    *nodes = &nodes[1..];
    match root {
        Node::Weight => weight,
        Node::Rand | Node::View(_) => read(root),
        Node::Constant(value) => value,
        Node::Call(function) => function.apply(evaluate(nodes, weight, read)),
        Node::Binary(operator) => {
            let left = evaluate(nodes, weight, read);
            operator.apply(left, evaluate(nodes, weight, read))
        }
    }
}

/// The subtree whose root is `nodes[0]`, and whatever follows it.
pub(crate) fn split_subtree(nodes: &[Node]) -> (&[Node], &[Node]) {
    let (mut end, mut missing) = (0, 1);
    while missing > 0 {
        missing = missing - 1 + nodes[end].arity();
        end += 1;
    }
    nodes.split_at(end)
}
