//! Making and changing trees (Meuth, sections 4.1.2 and 4.1.3).

use std::ops::Range;

use rand::RngExt;
use rand_pcg::Pcg32;

use super::SearchSettings;
use crate::{
    Formula,
    formula::{Node, Operator, split_subtree},
};

/// The largest step of a constant's creep.
const CREEP: f32 = 0.1;

/// Every method returns a tree within the depth limit.
pub(super) struct Variation<'a> {
    pub(super) settings: &'a SearchSettings,
    pub(super) rng: &'a mut Pcg32,
}

impl Variation<'_> {
    /// A random tree. The root is an operator; below it, a node is a terminal half of the time.
    pub(super) fn grow(&mut self) -> Formula {
        let mut nodes = vec![self.binary()];
        self.grow_below(self.settings.max_depth - 1, &mut nodes);
        Formula { nodes }
    }

    /// Gives arguments of at most `depth` levels to the last of `nodes`.
    fn grow_below(&mut self, depth: usize, nodes: &mut Vec<Node>) {
        for _ in 0..nodes[nodes.len() - 1].arity() {
            let is_terminal = depth == 1 || self.rng.random();
            nodes.push(if is_terminal { self.terminal() } else { self.function() });
            self.grow_below(depth - 1, nodes);
        }
    }

    /// `mother`, with one of her subtrees swapped for one of `father`'s.
    pub(super) fn crossover(&mut self, mother: &Formula, father: &Formula) -> Formula {
        let (place, graft) = (self.any_subtree(mother), self.any_subtree(father));
        self.splice(mother, place, &father.nodes[graft])
    }

    /// Adds an operator a quarter of the time, deletes one as often, and otherwise changes a node.
    pub(super) fn mutate(&mut self, formula: &Formula) -> Formula {
        let place = self.any_subtree(formula);
        match self.rng.random_range(0..4) {
            0 => self.add_operator(formula, place),
            1 if formula.size() > 1 => self.delete_operator(formula, place),
            _ => {
                let mut changed = formula.clone();
                changed.nodes[place.start] = self.changed(formula.nodes[place.start]);
                changed
            }
        }
    }

    /// Puts a new operator above the subtree, with a new terminal on either side if it takes one.
    fn add_operator(&mut self, formula: &Formula, place: Range<usize>) -> Formula {
        let mut wrapped = [&[self.function()], &formula.nodes[place.clone()]].concat();
        if wrapped[0].arity() == 2 {
            let side = if self.rng.random() { 1 } else { wrapped.len() };
            wrapped.insert(side, self.terminal());
        }
        self.splice(formula, place, &wrapped)
    }

    /// An operator gives way to one of its arguments. A terminal goes together with the operator
    /// above it, if that has another argument.
    fn delete_operator(&mut self, formula: &Formula, place: Range<usize>) -> Formula {
        let subtree = |root| subtree(formula, root);
        let (gone, keep_first) = if place.len() > 1 {
            (place, self.rng.random())
        } else {
            let parent = (0..place.start).rev().map(subtree).find(|tree| tree.end >= place.end);
            let parent = parent.expect("a terminal that is not the root has a parent");
            let is_last = parent.end == place.end;
            (parent, is_last)
        };
        let (first, second) = split_subtree(&formula.nodes[gone.start + 1..gone.end]);
        self.splice(formula, gone, if keep_first || second.is_empty() { first } else { second })
    }

    /// A constant is as likely to creep as to be replaced. Other nodes are replaced by their like.
    fn changed(&mut self, node: Node) -> Node {
        match node {
            Node::Constant(value) if self.rng.random() => {
                Node::Constant(value + self.rng.random_range(-CREEP..CREEP))
            }
            Node::Constant(_) => self.constant(),
            Node::Weight | Node::Rand | Node::View(_) => self.terminal(),
            Node::Call(_) => self.call(),
            Node::Binary(_) => self.binary(),
        }
    }

    /// `formula` with `graft` in `place`, then repaired: a subtree that would pass the depth limit
    /// is cut back to its first terminal.
    fn splice(&self, formula: &Formula, place: Range<usize>, graft: &[Node]) -> Formula {
        let spliced = [&formula.nodes[..place.start], graft, &formula.nodes[place.end..]].concat();
        let mut nodes = Vec::with_capacity(spliced.len());
        repair(&spliced, self.settings.max_depth, &mut nodes);
        Formula { nodes }
    }

    fn any_subtree(&mut self, formula: &Formula) -> Range<usize> {
        subtree(formula, self.rng.random_range(0..formula.size()))
    }

    fn terminal(&mut self) -> Node {
        match self.rng.random_range(0..3 + self.settings.terminals.len() as i32) {
            0 => Node::Weight,
            1 => Node::Rand,
            2 => self.constant(),
            index => Node::View(self.settings.terminals[index as usize - 3]),
        }
    }

    fn constant(&mut self) -> Node {
        let listed = !self.settings.constants.is_empty() && self.rng.random_bool(0.25);
        Node::Constant(if listed {
            pick(&self.settings.constants, self.rng)
        } else {
            self.rng.random_range(-1.0..1.0)
        })
    }

    /// Functions of one argument get a quarter of the draws, however many there are: only the
    /// arithmetic operators can join a weight to a step.
    fn function(&mut self) -> Node {
        let is_call = !self.settings.functions.is_empty() && self.rng.random_bool(0.25);
        if is_call { self.call() } else { self.binary() }
    }

    fn call(&mut self) -> Node {
        Node::Call(pick(&self.settings.functions, self.rng))
    }

    fn binary(&mut self) -> Node {
        Node::Binary(pick(&Operator::ALL, self.rng))
    }
}

fn pick<T: Copy>(items: &[T], rng: &mut Pcg32) -> T {
    items[rng.random_range(0..items.len())]
}

fn subtree(formula: &Formula, root: usize) -> Range<usize> {
    root..root + split_subtree(&formula.nodes[root..]).0.len()
}

/// Copies at most `depth` levels of the tree that starts `nodes`.
fn repair(nodes: &[Node], depth: usize, repaired: &mut Vec<Node>) {
    if depth == 1 {
        return repaired.extend(nodes.iter().find(|node| node.arity() == 0));
    }
    repaired.push(nodes[0]);
    let mut arguments = &nodes[1..];
    for _ in 0..nodes[0].arity() {
        repair(arguments, depth - 1, repaired);
        arguments = split_subtree(arguments).1;
    }
}
